/* Makes commands of the slices on a device's tracks, and joins the host's calls to them. */
#include "clgantt/formats/readers.h"

#include "clgantt/base/text.h"
#include "clgantt/formats/chrome/chrome_slices.h"
#include "clgantt/formats/command_names.h"
#include "clgantt/formats/table/columns.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* The segment that a device's track belongs to, or the number of a host's thread. */
struct track_use {
	uint32_t segment; /* its index */
	uint16_t thread;
};

struct reader {
	struct loaded_trace *loaded;
	struct chrome_slices slices;
	struct track_use uses[CHROME_TRACKS_MAX];
	uint16_t threads;
	struct span work;      /* from the first command's start to the last one's end */
	uint32_t host_segment; /* that of the first command */
	bool has_waits;        /* the trace has the host's waits and its enqueue calls */
};

static const struct chrome_track *track_of(const struct reader *reader, size_t index)
{
	return &reader->slices.tracks.each[reader->slices.each[index].track];
}

/* Where commands have a category, whatever else is on their track is an annotation. */
static bool is_command(const struct reader *reader, size_t index)
{
	const struct chrome_slice *slice = &reader->slices.each[index];
	const struct chrome_track *track = track_of(reader, index);

	return track->on_device && !slice->open && !slice->is_group &&
	       !command_on_host(&reader->loaded->commands[index]) &&
	       (!(track->signs & SIGN_DEVICE_CATEGORY) || slice->category == CATEGORY_DEVICE);
}

static bool find_device(struct loaded_trace *loaded, const struct device_facts *device,
			uint32_t *segment, struct error *error)
{
	for (*segment = 0; *segment < loaded->segment_count; ++*segment)
		if (device_facts_same(&loaded->segments[*segment].segment.device, device))
			return true;
	if (loaded->segment_count > TRACE_DEVICES_MAX)
		return error_past_limit(error, TRACE_DEVICES_MAX, "devices");
	return loaded_trace_add_segment(loaded, &(struct loaded_segment){.segment.device = *device},
					error);
}

/* If the trace names only one device, tracks that name none belong to that device too. */
static bool find_devices(struct reader *reader, struct error *error)
{
	const struct chrome_tracks *tracks = &reader->slices.tracks;
	struct loaded_trace *loaded = reader->loaded;
	bool per_kernel = false;

	for (size_t i = 0; !reader->slices.segments.count && i < tracks->count; i++) {
		const struct chrome_track *track = &tracks->each[i];
		struct device_facts device;

		chrome_tracks_device(tracks, track, &device);
		if (!find_device(loaded, &device, &reader->uses[i].segment, error))
			return false;
		loaded->loosely_anchored |= track->queue_mode == QUEUE_IN_ORDER;
		per_kernel |= track->on_device && track->events && !*track->queue;
	}
	for (size_t i = 0; loaded->segment_count == 2 && i < tracks->count; i++)
		reader->uses[i].segment = 1;
	if (per_kernel)
		loaded_trace_note(loaded,
				  "%s has a track for each kernel and does not give their queues, "
				  "so all share one lane",
				  loaded->path);
	return true;
}

static void place_commands(struct reader *reader, struct id_map *by_key)
{
	bool first = true;

	reader->host_segment = 1;
	reader->work = (struct span){INT64_MAX, INT64_MIN};
	for (size_t i = 0; i < reader->loaded->count; i++) {
		struct command *command = &reader->loaded->commands[i];
		const struct chrome_slice *slice = &reader->slices.each[i];

		if (!command->segment)
			command->segment = reader->uses[slice->track].segment + 1;
		if (!is_command(reader, i))
			continue;
		reader->host_segment = first ? command->segment : reader->host_segment;
		first = false;
		if (!command->queue_mode)
			command->queue_mode = track_of(reader, i)->queue_mode;
		if (!command_stamped(command))
			continue;
		reader->work =
			span_join(reader->work, (struct span){command->start_ns, command->end_ns});
		if (slice->key)
			*(size_t *)id_map_add(by_key, slice->key) = i;
	}
}

static uint16_t thread_of(struct reader *reader, size_t index)
{
	uint16_t *thread = &reader->uses[reader->slices.each[index].track].thread;

	return *thread = *thread ? *thread : ++reader->threads;
}

/*
 * The call's start is its command's QUEUED. If the call blocked, it is kept as a wait. It blocked
 * if its name says so, or if its transfer ended before it returned.
 */
static void join_call(struct reader *reader, size_t index, size_t target)
{
	struct chrome_slice *slice = &reader->slices.each[index];
	struct command *call = &reader->loaded->commands[index];
	struct command *command = &reader->loaded->commands[target];

	if (call->start_ns > command->start_ns + ANCHOR_ERROR_NS)
		return;
	if (command->queued_ns == NO_TIME)
		command->queued_ns = MIN(call->start_ns, command->start_ns);
	if (slice->call_type != CALL_ENQUEUE)
		return;
	reader->has_waits = true;
	command->thread = call->thread;
	if (call->end_ns > command->queued_ns)
		command->enqueue_ns = (uint32_t)MIN(call->end_ns - command->queued_ns, UINT32_MAX);
	if (command->kind != COMMAND_TRANSFER ||
	    !(slice->blocking || command->end_ns <= call->end_ns))
		return;
	call->kind = COMMAND_WAIT;
	call->direction = DIRECTION_UNKNOWN;
	call->start_ns = MAX(call->start_ns, command->queued_ns + 1);
	call->end_ns = MAX(call->end_ns, call->start_ns);
	call->segment = command->segment;
	slice->track = reader->slices.each[target].track;
}

/* Without ids, a tracer writes a launch on the host and then the kernel, under one name. */
static bool find_target(const struct reader *reader, const struct id_map *by_key, size_t index,
			size_t *target)
{
	const struct chrome_slice *slice = &reader->slices.each[index];
	uint64_t key = chrome_slices_key(&reader->slices, index);
	const size_t *found = key ? id_map_find(by_key, key) : NULL;

	*target = found ? *found : index + 1;
	if (key)
		return found && slice->call_type == CALL_ENQUEUE;
	return *target < reader->loaded->count && is_command(reader, *target) &&
	       slice[1].name == slice->name && command_stamped(&reader->loaded->commands[*target]);
}

/* Marks each slice that is to be kept as a call on the host, by setting its kind. */
static void take_calls(struct reader *reader, const struct id_map *by_key)
{
	for (size_t i = 0; i < reader->loaded->count; i++) {
		struct command *call = &reader->loaded->commands[i];
		const struct chrome_slice *slice = &reader->slices.each[i];
		size_t target = 0;

		if (track_of(reader, i)->on_device || command_on_host(call) ||
		    !command_stamped(call))
			continue;
		call->segment = reader->host_segment;
		if (slice->call_type == CALL_ENQUEUE || slice->call_type == CALL_TIMED)
			call->thread = thread_of(reader, i);
		if (slice->call_type == CALL_TIMED && slice->name < NAMES_MAX) {
			command_name_of_call(reader->slices.names.texts[slice->name], &call->kind);
		} else if (find_target(reader, by_key, i, &target)) {
			join_call(reader, i, target);
			reader->loaded->reading.passed_over -= !command_on_host(call);
		}
	}
}

/* Calls that lie wholly apart from the commands were timed by another clock. */
static bool share_a_clock(const struct reader *reader)
{
	bool before_end = false;
	bool after_start = false;

	for (size_t i = 0; i < reader->loaded->count; i++) {
		const struct command *call = &reader->loaded->commands[i];

		if (!track_of(reader, i)->on_device && command_stamped(call)) {
			before_end |= call->start_ns <= reader->work.end_ns;
			after_start |= call->end_ns + SECOND >= reader->work.start_ns;
		}
	}
	return before_end && after_start;
}

static bool keep(struct reader *reader, size_t index, struct error *error)
{
	struct loaded_trace *loaded = reader->loaded;
	struct command command = loaded->commands[index];
	const struct chrome_track *track = track_of(reader, index);
	uint16_t number = reader->slices.each[index].name;
	char name[NAME_BYTES_MAX + 1];
	char queue[sizeof(track->queue)] = "";

	if (number == NAMES_MAX)
		return error_past_limit(error, NAMES_MAX, "different names");
	TEXT_SET(name, "%s", reader->slices.names.texts[number]);
	/* cliloader adds details, as in "clEnqueueReadBuffer( blocking )". */
	if (reader->slices.each[index].call_type && strstr(name, "( "))
		*strstr(name, "( ") = '\0';
	if (track->on_device)
		TEXT_SET(queue, "%s", track->queue);
	else if (command.host_queue)
		TEXT_SET(queue, "%d", command.host_queue - 1);
	for (enum column_id id = 0; id < COLUMN_COUNT; id++) {
		int64_t *time_ns = command_time_at(&command, column_specs[id].offset);

		if (column_specs[id].type == CELL_TIME && *time_ns != NO_TIME &&
		    !loaded_trace_time(loaded, (uint64_t)*time_ns, time_ns, error))
			return false;
	}
	reader->has_waits |=
		command.kind == COMMAND_WAIT && !command.id && track->signs & SIGN_EXPORTED;
	loaded->needs_ids |= !command.id;
	loaded->one_run |= command_on_host(&command) && !command.id;
	return loaded_trace_add(loaded, &command, name, queue, error);
}

/* The commands are added anew, each at or before its old place. */
static bool keep_all(struct reader *reader, struct error *error)
{
	struct loaded_trace *loaded = reader->loaded;
	size_t count = loaded->count;
	uint64_t halves = reader->slices.unpaired;

	loaded->count = 0;
	loaded->has_ids = true;
	for (size_t i = 0; i < count; i++) {
		halves += reader->slices.each[i].open && track_of(reader, i)->on_device;
		if (!is_command(reader, i) && !command_on_host(&loaded->commands[i]))
			loaded->reading.passed_over++;
		else if (!keep(reader, i, error))
			return false;
	}
	loaded->reading.passed_over += reader->slices.unpaired;
	if (halves)
		loaded_trace_note(loaded,
				  "%s: events left out for lack of a begin or an end: %" PRIu64,
				  loaded->path, halves);
	loaded_trace_spare_first_segment(loaded);
	/* An export's wait lists mean nothing without all of its ids. */
	for (size_t i = 0; loaded->needs_ids && i < loaded->count; i++)
		loaded->commands[i].waits = 0;
	for (size_t i = 0; reader->has_waits && i < loaded->segment_count; i++)
		loaded->segments[i].segment.records |= RECORDS_WAITS;
	return true;
}

static bool make_commands(struct reader *reader, const char *tracks, struct error *error)
{
	struct loaded_trace *loaded = reader->loaded;
	struct id_map by_key = {.value_size = sizeof(size_t)};

	if (!loaded->count)
		return error_input(error, "it holds no event with a duration");
	if (!chrome_tracks_choose(&reader->slices.tracks, tracks, error) ||
	    !find_devices(reader, error))
		return false;

	const struct chrome_track *doubtful = chrome_tracks_doubtful(&reader->slices.tracks);
	uint64_t groups = chrome_slices_mark_groups(&reader->slices);

	if (doubtful && !tracks)
		loaded_trace_note(loaded,
				  "%s: a track with events such as '%s' is taken for the host's; "
				  "if they are kernels, choose it too with --tracks",
				  loaded->path, doubtful->sample);
	if (reader->slices.tracks.only_one)
		loaded_trace_note(loaded, "%s: its only track is taken to hold a device's work",
				  loaded->path);
	if (groups)
		loaded_trace_note(loaded,
				  "%s: events that enclose others on their track, left out as "
				  "groups (\"cat\": \"kernel\" would keep them): %" PRIu64,
				  loaded->path, groups);
	place_commands(reader, &by_key);
	if (share_a_clock(reader))
		take_calls(reader, &by_key);
	id_map_clear(&by_key);
	for (size_t i = 1; reader->slices.segments.count && i < loaded->segment_count; i++)
		if (loaded->segments[i].segment.records & RECORDS_SETUP)
			loaded_trace_note(loaded,
					  "%s is an export, without call sites, races, hangs or "
					  "leaks; its recording has those",
					  loaded->path);
	if (!keep_all(reader, error))
		return false;
	close_printing_errors(loaded);
	return true;
}

bool chrome_read(struct text_file *input, const char *tracks, struct loaded_trace *loaded,
		 struct error *error)
{
	struct reader *reader = memory_zeroed(1, sizeof(*reader));

	reader->loaded = loaded;
	chrome_slices_start(&reader->slices, loaded);
	loaded->reading = (struct file_reading){FORMAT_CHROME, 1 << 3};

	bool done =
		loaded_trace_add_segment(loaded, NULL, error) &&
		chrome_events_read(input, loaded, chrome_slices_take, &reader->slices, error) &&
		(make_commands(reader, tracks, error) || error_within(error, "%s", input->path));

	chrome_slices_free(&reader->slices);
	free(reader);
	return done;
}
