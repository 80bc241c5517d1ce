/* Turns complete events, begin and end pairs, and the stages of one command into slices. */
#include "clgantt/formats/chrome/chrome_slices.h"

#include "clgantt/base/text.h"
#include "clgantt/formats/chrome/chrome_events.h"
#include "clgantt/formats/command_names.h"
#include "clgantt/formats/table/columns.h"

#include <stdlib.h>
#include <string.h>

/* Until the year 2096, with room to add a length. */
#define TIME_MOST_NS (4 * SECOND * SECOND)

/* An end event looks for its name among this many open slices, so that reading stays linear. */
enum { OPEN_SEARCHED = 64 };

enum stage { STAGE_NONE, STAGE_QUEUED, STAGE_SUBMITTED, STAGE_RUNNING };

/* One event, taken apart. */
struct event {
	const json_t *json, *args;
	const char *pid, *tid, *id;
	bool is_instant;
	uint64_t async_key; /* pairs an asynchronous begin with its end; else 0 */
	struct label rooms[4];
	char name[4 * NAME_BYTES_MAX];
	enum stage stage;
	int64_t time_ns;
	struct chrome_track *track;
};

/* Takes the stage off the end of a name. */
static enum stage cut_stage(char *name)
{
	static const struct {
		const char *ending;
		enum stage stage;
	} stages[] = {{" (Queued)", STAGE_QUEUED},
		      {" (Appended)", STAGE_QUEUED},
		      {" (Submitted)", STAGE_SUBMITTED},
		      {" (Execution)", STAGE_RUNNING},
		      {" (Executed)", STAGE_RUNNING}};
	char *last = strrchr(name, ' ');

	for (size_t i = 0; last && i < COUNT_OF(stages); i++)
		if (strcmp(last, stages[i].ending) == 0) {
			*last = '\0';
			return stages[i].stage;
		}
	return STAGE_NONE;
}

/* Commands in stages have a track each, called COUNT.QUEUE; cliloader calls that queue QUEUE.1. */
static bool find_track(struct chrome_slices *slices, struct event *event, struct error *error)
{
	const char *tid = event->tid;
	const char *dot = strrchr(tid, '.');
	char queue[CHROME_ID_SIZE];

	if (event->stage && dot && strcmp(tid, event->name) != 0) {
		TEXT_SET(queue, "%s%s", dot + 1,
			 dot[1 + strspn(dot + 1, "0123456789")] ? "" : ".1");
		tid = queue;
	}
	event->track = chrome_tracks_find(&slices->tracks, event->pid, tid, error);
	return event->track;
}

/* clgantt's own categories are the kinds of command. */
static enum slice_category categorise(const struct event *event, struct command *command)
{
	const char *category = chrome_text(event->json, "cat");
	bool exported = json_object_get(event->args, "evidence");
	char word[32];

	for (uint8_t kind = 0; exported && kind_names[kind]; kind++)
		if (strcmp(category, kind_names[kind]) == 0) {
			command->kind = kind;
			event->track->signs |= SIGN_EXPORTED;
			return command_on_host(command) ? CATEGORY_HOST : CATEGORY_DEVICE;
		}
	TEXT_SET(word, " %s ", category);
	if (strcasecmp(category, "kernel") != 0)
		command_name_classify(event->name, command);
	if (strcasestr(" gpu_memcpy gpu_memset memcpy memset transfer ", word)) {
		command->kind = COMMAND_TRANSFER;
		return CATEGORY_DEVICE;
	}
	if (strcasestr(" kernel gpu_op ", word))
		return CATEGORY_DEVICE;
	return strcasestr(" cpu_op host api runtime ", word) ? CATEGORY_HOST : CATEGORY_NONE;
}

static void note_signs(const struct event *event, const struct chrome_slice *slice,
		       enum command_kind kind)
{
	struct chrome_track *track = event->track;

	track->events++;
	TEXT_SET(track->sample, "%s", event->name);
	track->signs |=
		(slice->category == CATEGORY_DEVICE ? SIGN_DEVICE_CATEGORY : 0) |
		(slice->category == CATEGORY_HOST ? SIGN_HOST_CATEGORY : 0) |
		(event->stage ? SIGN_STAGES : 0) |
		(slice->key || event->async_key ? SIGN_COMMAND_ID : 0) |
		(slice->call_type > CALL_ENQUEUE ? SIGN_HOST_CALL : 0) |
		(strncmp(event->name, track->tid, sizeof(track->tid) - 1) ? SIGN_OTHER_NAME : 0);
	if (kind == COMMAND_TRANSFER)
		track->signs |= SIGN_TRANSFER;
	else if (kind == COMMAND_KERNEL)
		track->signs |= slice->call_type ? SIGN_LAUNCH : SIGN_OWN_NAME;
}

/* Each stage gives one time of a command, and they may come in any order. */
static bool join_stage(struct chrome_slices *slices, const struct event *event,
		       const struct chrome_slice *slice, struct command *command)
{
	uint64_t key = slice->key ? slice->key : id_map_hash(slice->name, event->tid);
	size_t *place = id_map_add(&slices->staged, key);
	struct command *known = *place ? &slices->loaded->commands[*place - 1] : NULL;
	const size_t offsets[] = {[STAGE_QUEUED] = offsetof(struct command, queued_ns),
				  [STAGE_SUBMITTED] = offsetof(struct command, submit_ns),
				  [STAGE_RUNNING] = offsetof(struct command, start_ns)};
	bool joins = known && *command_time_at(known, offsets[event->stage]) == NO_TIME;
	int64_t end_ns = command->end_ns;

	command->start_ns = command->end_ns = NO_TIME;
	command = joins ? known : command;
	*command_time_at(command, offsets[event->stage]) = event->time_ns;
	if (event->stage == STAGE_RUNNING)
		command->end_ns = end_ns;
	*place = joins ? *place : slices->loaded->count + 1;
	return joins;
}

/* Gives the number in the trace of an exported segment. The first is kept for unnamed devices. */
static bool find_segment(struct chrome_slices *slices, const json_t *args, uint32_t *number,
			 struct error *error)
{
	uint32_t *known =
		id_map_add(&slices->segments, id_map_hash(0, chrome_text(args, "segment")));

	if (!*known && !loaded_trace_add_segment(slices->loaded, NULL, error))
		return false;
	*number = *known = *known ? *known : (uint32_t)slices->loaded->segment_count;
	return true;
}

/*
 * A slice with an unusable time becomes an invalid command. If events have categories, an id is the
 * same in every process; otherwise each process has its own ids.
 */
static bool add_slice(struct chrome_slices *slices, struct event *event, bool complete,
		      struct error *error)
{
	struct loaded_trace *loaded = slices->loaded;
	const char *id = event->id;
	int64_t length_ns =
		event->is_instant ? 0 : chrome_time(event->json, "dur", US, LOADED_SPAN_MAX);
	struct command command = command_blank();
	struct chrome_slice slice = {.track = (uint16_t)(event->track - slices->tracks.each),
				     .category = (uint8_t)categorise(event, &command),
				     .open = !complete};
	uint8_t call_kind = 0;

	slice.call_type = (uint8_t)command_name_of_call(event->name, &call_kind);
	slice.blocking = slice.call_type == CALL_ENQUEUE && strstr(event->name, "blocking");
	if (*id)
		slice.key = id_map_hash(id_map_hash(0, slice.category ? "" : event->pid), id);
	note_signs(event, &slice, command.kind);

	int name = names_add(&slices->names, *event->name ? event->name : kind_names[command.kind]);

	slice.name = (uint16_t)(name < 0 ? NAMES_MAX : name);
	if (event->time_ns != NO_TIME && (!complete || length_ns != NO_TIME)) {
		command.start_ns = event->time_ns;
		command.end_ns = complete ? event->time_ns + length_ns : NO_TIME;
	}
	if (!(event->track->signs & SIGN_EXPORTED)) {
		precision_learn(&loaded->moments, chrome_text(event->json, "ts"), 3);
		precision_learn(&loaded->lengths, chrome_text(event->json, "dur"), 3);
	}
	if (event->stage && join_stage(slices, event, &slice, &command))
		return true;
	if (event->track->signs & SIGN_EXPORTED && complete)
		chrome_args_read(event->args, &command, loaded);
	if (command.id && !find_segment(slices, event->args, &command.segment, error))
		return false;
	if (!complete) {
		uint32_t *latest = event->async_key ? id_map_add(&slices->async, event->async_key)
						    : &event->track->open;

		slice.outer = *latest;
		*latest = (uint32_t)loaded->count + 1;
	}
	slices->each = memory_room(slices->each, loaded->count, &slices->capacity, sizeof(slice));
	slices->each[loaded->count] = slice;
	return loaded_trace_append(loaded, &command, error);
}

/* Ends the open slice of the same name, since some tracers let slices cross; else the innermost. */
static void end_slice(struct chrome_slices *slices, const struct event *event)
{
	uint32_t *link = event->async_key ? id_map_find(&slices->async, event->async_key)
					  : &event->track->open;
	uint32_t *named = link;

	for (int depth = 0; *event->name && named && *named && depth < OPEN_SEARCHED; depth++) {
		struct chrome_slice *open = &slices->each[*named - 1];

		if (open->name < NAMES_MAX &&
		    strcmp(slices->names.texts[open->name], event->name) == 0) {
			link = named;
			break;
		}
		named = &open->outer;
	}
	if (!link || !*link) {
		slices->unpaired++;
		return;
	}

	struct chrome_slice *slice = &slices->each[*link - 1];
	struct command *command = &slices->loaded->commands[*link - 1];

	command->end_ns = command->start_ns == NO_TIME ? NO_TIME : event->time_ns;
	precision_learn(&slices->loaded->moments, chrome_text(event->json, "ts"), 3);
	slice->open = false;
	*link = slice->outer;
}

static uint64_t flow_place(size_t track, int64_t time_ns)
{
	return ((uint64_t)time_ns * CHROME_TRACKS_MAX + track) >> 1;
}

uint64_t chrome_slices_key(const struct chrome_slices *slices, size_t index)
{
	const struct chrome_slice *slice = &slices->each[index];
	const uint64_t *key = id_map_find(
		&slices->flows, flow_place(slice->track, slices->loaded->commands[index].start_ns));

	return slice->key || !key ? slice->key : *key;
}

static bool take_metadata(struct chrome_slices *slices, struct event *event, struct error *error)
{
	const char *title = chrome_text(event->args, "name");
	uint32_t segment = 0;

	if (strcmp(event->name, "process_name") == 0)
		return chrome_tracks_name_process(&slices->tracks, event->pid, title, error);
	/* PyTorch names every process "python", and tells its devices apart by these. */
	if (strcmp(event->name, "process_labels") == 0)
		return chrome_tracks_name_process(&slices->tracks, event->pid,
						  chrome_text(event->args, "labels"), error);
	if (json_object_get(event->args, "facts"))
		return find_segment(slices, event->args, &segment, error) &&
		       chrome_args_read_segment(event->args, slices->loaded, segment, error);
	if (strcmp(event->name, "thread_name") != 0)
		return true;
	if (!find_track(slices, event, error))
		return false;
	TEXT_SET(event->track->title, "%s", title + strspn(title, " "));
	return true;
}

bool chrome_slices_take(void *context, const json_t *json, struct error *error)
{
	struct chrome_slices *slices = context;
	const char *phase = chrome_text(json, "ph");
	struct event event = {json, json_object_get(json, "args"),
			      .time_ns = chrome_time(json, "ts", US, TIME_MOST_NS)};

	event.pid = chrome_id(json, "pid", &event.rooms[0]);
	event.tid = chrome_id(json, "tid", &event.rooms[1]);
	event.id = chrome_id(*phase == 's' ? json : event.args, "id", &event.rooms[2]);
	TEXT_SET(event.name, "%s", chrome_text(json, "name"));
	if (*phase == 'M')
		return take_metadata(slices, &event, error);
	/* An export gives an untimed command as an instant. It is read as a slice of no length. */
	event.is_instant = *phase == 'i' && json_object_get(event.args, "command_id");
	phase = event.is_instant ? "X" : phase;
	if (!*phase || !strchr("XBEbes", *phase) ||
	    strcmp(chrome_text(json, "cat"), CHROME_STRETCH) == 0)
		return true;
	if (strchr("be", *phase) && json_object_get(json, "id"))
		event.async_key = id_map_hash(id_map_hash(0, event.pid),
					      chrome_id(json, "id", &event.rooms[3]));
	command_name_shorten(event.name);
	event.stage = *phase == 'X' ? cut_stage(event.name) : STAGE_NONE;
	if (!find_track(slices, &event, error))
		return false;
	if (*phase == 'E' || *phase == 'e')
		end_slice(slices, &event);
	else if (*phase != 's')
		return add_slice(slices, &event, *phase == 'X', error);
	else if (!(event.track->signs & SIGN_EXPORTED) && slices->flows.count < LOADED_ROWS_MAX)
		*(uint64_t *)id_map_add(
			&slices->flows,
			flow_place((size_t)(event.track - slices->tracks.each), event.time_ns)) =
			id_map_hash(id_map_hash(0, ""), event.id);
	return true;
}

void chrome_slices_start(struct chrome_slices *slices, struct loaded_trace *loaded)
{
	*slices = (struct chrome_slices){
		loaded, .staged.value_size = sizeof(size_t), .flows.value_size = sizeof(uint64_t),
		.async.value_size = sizeof(uint32_t), .segments.value_size = sizeof(uint32_t)};
}

void chrome_slices_free(struct chrome_slices *slices)
{
	free(slices->each);
	names_free(&slices->names);
	chrome_tracks_free(&slices->tracks);
	id_map_clear(&slices->staged);
	id_map_clear(&slices->flows);
	id_map_clear(&slices->async);
	id_map_clear(&slices->segments);
}

struct bar {
	struct span span;
	uint32_t index;
	uint16_t track;
};

static int outer_first(const void *a, const void *b)
{
	const struct bar *first = a;
	const struct bar *second = b;

	if (first->track != second->track)
		return first->track - second->track;
	if (first->span.start_ns != second->span.start_ns)
		return first->span.start_ns < second->span.start_ns ? -1 : 1;
	return (first->span.end_ns < second->span.end_ns) -
	       (first->span.end_ns > second->span.end_ns);
}

/* A short slice at either end of a long one may lie there only by the rounding of their times. */
static bool encloses(const struct loaded_trace *loaded, const struct bar *bar,
		     const struct bar *end)
{
	struct span outer = bar->span;
	int64_t error_ns =
		printing_error_ns(loaded, (uint64_t)outer.start_ns, (uint64_t)outer.end_ns);

	for (const struct bar *inner = bar + 1;
	     inner < end && inner <= bar + OPEN_SEARCHED && inner->span.end_ns <= outer.end_ns &&
	     span_length(inner->span) < span_length(outer);
	     inner++)
		if (inner->span.end_ns - outer.start_ns > error_ns &&
		    outer.end_ns - inner->span.start_ns > error_ns)
			return true;
	return false;
}

/* If any slices cross, kernels overlap on this track, so an enclosing slice may be a kernel too. */
static uint64_t mark_track(struct chrome_slices *slices, const struct bar *first,
			   const struct bar *end)
{
	uint64_t groups = 0;

	for (const struct bar *bar = first; bar + 1 < end; bar++)
		if (bar[1].span.start_ns + US < bar->span.end_ns &&
		    bar[1].span.end_ns > bar->span.end_ns + US)
			return 0;
	for (const struct bar *bar = first; bar + 1 < end; bar++)
		if (encloses(slices->loaded, bar, end)) {
			slices->each[bar->index].is_group = true;
			groups++;
		}
	return groups;
}

/* Tracers that give ids, categories or queue modes write no groups, so skip their tracks. */
uint64_t chrome_slices_mark_groups(struct chrome_slices *slices)
{
	struct bar *bars = NULL;
	size_t capacity = 0;
	size_t count = 0;
	uint64_t groups = 0;

	for (uint32_t i = 0; i < slices->loaded->count; i++) {
		const struct command *command = &slices->loaded->commands[i];
		const struct chrome_track *track = &slices->tracks.each[slices->each[i].track];

		if (!track->on_device || track->queue_mode ||
		    track->signs & (SIGN_DEVICE_CATEGORY | SIGN_COMMAND_ID | SIGN_STAGES) ||
		    !command_stamped(command) || command->start_ns == command->end_ns)
			continue;
		bars = memory_room(bars, count, &capacity, sizeof(*bars));
		bars[count++] = (struct bar){command_span(command), i, slices->each[i].track};
	}
	if (count)
		qsort(bars, count, sizeof(*bars), outer_first);
	for (size_t first = 0, end = 0; first < count; first = end) {
		while (end < count && bars[end].track == bars[first].track)
			end++;
		groups += mark_track(slices, bars + first, bars + end);
	}
	free(bars);
	return groups;
}
