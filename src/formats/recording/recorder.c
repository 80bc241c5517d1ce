/* Queues what it hears of a trace, and has a thread of its own write that to the file. */
#include "clgantt/formats/recording/recorder.h"

#include "clgantt/base/clock.h"
#include "clgantt/base/ring.h"
#include "clgantt/base/signals.h"
#include "clgantt/base/text.h"
#include "clgantt/formats/recording/metadata.h"
#include "clgantt/formats/recording/program_lines.h"
#include "clgantt/formats/recording/recording_row.h"

#include <errno.h>
#include <stdio_ext.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define NAP_NS (50 * MS)
#define CLOSING_NS SECOND
/* For a burst of commands, the listener waits this long for the writer to make room. */
#define PATIENCE_NS (4 * NAP_NS)

/* Part of the ring is kept free for comment lines, which must never be dropped. */
enum { RING_ITEMS = 1 << 16, LINES_RESERVE = 1024 };

/* A command, or else lines of text for the writer to free. Its ids count from 1 in the file. */
struct item {
	struct command command;
	const char *name, *device;
	char *lines;
	size_t wait_count;
	uint32_t few_waits[2], *many_waits; /* the latter for the writer to free */
	size_t access_count;
	struct access *accesses; /* for the writer to free */
};

/* What has been written about a device's current segment. */
struct heard {
	uint32_t segment;
	char device[sizeof(((struct device_facts *)NULL)->id)];
	struct health health, written;
	uint64_t lost;
};

struct recorder {
	struct recording_file file;
	pthread_t thread;
	struct ring ring;
	struct trace *trace;
	atomic_bool closing, closed;
	atomic_int failure; /* an errno */

	/* The listening thread's. */
	struct heard heard[TRACE_DEVICES_MAX];
	uint32_t first_id; /* 0 before the first command */
	bool stalled;      /* the ring stayed full for all of PATIENCE_NS, and still is */
	bool is_of_program;
	uint32_t described; /* the segment that the last lines were about */
	unsigned sites;     /* how many have been written */
	unsigned shapes;    /* the same */
	struct written_stacks stacks;
	unsigned outcomes; /* how many of a sweep's have been written */

	/* The writing thread's. */
	bool begun, has_header;
};

static void write_item(struct recorder *recorder, const struct item *item)
{
	FILE *file = recorder->file.stream;

	/* A pipe or a device cannot be emptied, and need not be. */
	if (!recorder->begun && (ftruncate(fileno(file), 0) == 0 || errno == EINVAL))
		fprintf(file, RECORDING_SIGNATURE "%d\n", RECORDING_FORMAT);
	recorder->begun = true;
	if (item->lines) {
		fputs(item->lines, file);
		return;
	}
	if (!recorder->has_header)
		recording_row_write_header(file);
	recorder->has_header = true;

	const uint32_t *ids = item->many_waits ? item->many_waits : item->few_waits;

	recording_row_write(&(struct recording_row){&item->command,
						    item->name,
						    item->device,
						    {item->wait_count, ids},
						    {item->access_count, item->accesses}},
			    file);
}

static void *write_all(void *context)
{
	struct recorder *recorder = context;
	const struct item *item = NULL;

	for (bool last = false; !last; clock_sleep(last ? 0 : NAP_NS)) {
		last = recorder->closing;
		for (; (item = ring_peek(&recorder->ring)); ring_pop(&recorder->ring)) {
			if (!recorder->failure)
				write_item(recorder, item);
			if (!recorder->failure && ferror_unlocked(recorder->file.stream))
				recorder->failure = errno;
			free(item->lines);
			free(item->many_waits);
			free(item->accesses);
		}
		if (!recorder->failure && fflush(recorder->file.stream) != 0)
			recorder->failure = errno;
	}
	/* After a failed write, what is left in the buffer would leave a gap in the file. */
	if (recorder->failure)
		__fpurge(recorder->file.stream);
	if (fclose(recorder->file.stream) != 0 && !recorder->failure)
		recorder->failure = errno;
	if (recorder->file.in_folder && !recorder->begun)
		unlink(recorder->file.path);
	recorder->closed = true;
	return NULL;
}

/* Lines of text on their way to the ring. */
struct lines {
	char *text;
	size_t size;
	FILE *stream;
};

static FILE *open_lines(struct lines *lines)
{
	lines->stream = memory_stream(&lines->text, &lines->size);
	return lines->stream;
}

static void queue_lines(struct recorder *recorder, struct lines *lines)
{
	fclose(lines->stream);
	if (!ring_push(&recorder->ring, &(struct item){.lines = lines->text})) {
		recorder->failure = ENOBUFS;
		free(lines->text);
	}
}

/* Begins them with their segment's number, unless the last lines were about that segment too. */
static FILE *open_lines_about(struct recorder *recorder, struct lines *lines, uint32_t segment)
{
	FILE *stream = open_lines(lines);

	if (recorder->described != segment)
		fprintf(stream, "# segment=%u\n", segment);
	recorder->described = segment;
	return stream;
}

/*
 * Comment lines are kept few, for the sake of spreadsheets: a segment's health is written as it
 * ends, and when it worsens.
 */
static void update_health(struct recorder *recorder, struct heard *heard, bool last)
{
	struct health health = heard->health;
	struct lines lines;

	health.dropped += heard->lost;
	if (!heard->segment || (!last && health.dropped == heard->written.dropped &&
				!health.mismatches == !heard->written.mismatches))
		return;
	metadata_write_health(&health, &heard->written,
			      open_lines_about(recorder, &lines, heard->segment));
	heard->written = health;
	queue_lines(recorder, &lines);
}

static struct heard *heard_of(struct recorder *recorder, uint32_t segment)
{
	struct heard *heard = recorder->heard;

	while (heard + 1 < recorder->heard + TRACE_DEVICES_MAX && heard->segment != segment)
		heard++;
	return heard;
}

static void write_outcomes(struct recorder *recorder, FILE *stream)
{
	const struct sweep_log *log = recorder->trace->sweep;

	while (log && recorder->outcomes < SWEEP_COMBINATIONS_MAX &&
	       log->outcomes[recorder->outcomes].status != SWEEP_NOT_RUN)
		sweep_lines_write_outcome(log, recorder->outcomes++, stream);
}

static void hear_segment(void *context, const struct device_trace *device)
{
	const struct history *history = &device->history;
	const struct segment *segment = &history->segments[history->segment_count - 1]->segment;
	struct lines lines;
	struct recorder *recorder = context;
	struct heard *heard = recorder->heard;
	bool first = !recorder->described;

	while (heard + 1 < recorder->heard + TRACE_DEVICES_MAX && heard->segment &&
	       strcmp(heard->device, segment->device.id) != 0)
		heard++;
	update_health(recorder, heard, true);
	/* The writer may be reading the device's name. */
	if (!heard->segment)
		TEXT_SET(heard->device, "%s", segment->device.id);
	heard->segment = segment->number;
	heard->health = heard->written = (struct health){0};
	heard->lost = 0;
	metadata_write_segment(segment, open_lines_about(recorder, &lines, segment->number));
	fputs("# dropped=0\n", lines.stream);
	recorder->is_of_program |= first && segment->records & RECORDS_SETUP;
	if (first && recorder->is_of_program)
		outcome_lines_write_opening(lines.stream);
	if (first && recorder->trace->sweep)
		sweep_lines_write(&recorder->trace->sweep->sweep, lines.stream);
	write_outcomes(recorder, lines.stream);
	queue_lines(recorder, &lines);
}

static bool await_room(struct recorder *recorder)
{
	for (int64_t waited_ns = 0; ring_room(&recorder->ring) <= LINES_RESERVE; waited_ns += MS) {
		recorder->stalled |= waited_ns >= PATIENCE_NS;
		if (recorder->stalled)
			return false;
		clock_sleep(MS);
	}
	recorder->stalled = recorder->stalled && ring_room(&recorder->ring) < RING_ITEMS / 2;
	return true;
}

/* What came before the recording began has no row to refer to. */
static void copy_wait_list(const struct recorder *recorder, struct item *item, struct id_list waits)
{
	uint32_t *ids = item->few_waits;

	if (waits.count > COUNT_OF(item->few_waits))
		ids = item->many_waits = memory_zeroed(waits.count, sizeof(*ids));
	for (size_t i = 0; i < waits.count; i++)
		if (id_precedes(waits.ids[i], recorder->first_id) ||
		    item->wait_count == WAITS_RECORDED_MAX)
			item->command.flags |= COMMAND_WAITS_UNKNOWN;
		else
			ids[item->wait_count++] = waits.ids[i] - recorder->first_id + 1;
}

/* The sites, stacks and shapes that later rows refer to. */
static void queue_new_definitions(struct recorder *recorder)
{
	const struct call_sites *sites = &recorder->trace->sites;
	const struct call_stacks *stacks = &recorder->trace->stacks;
	const struct launch_shapes *shapes = &recorder->trace->shapes;
	struct lines lines;

	if (recorder->sites == sites->count && recorder->stacks.count == stacks->count &&
	    recorder->shapes == shapes->count)
		return;
	open_lines(&lines);
	while (recorder->shapes < shapes->count)
		program_lines_write_shape(shapes, ++recorder->shapes, lines.stream);
	while (recorder->sites < sites->count)
		program_lines_write_site(sites, ++recorder->sites, lines.stream);
	stack_lines_write_new(stacks, &recorder->stacks, lines.stream);
	queue_lines(recorder, &lines);
}

static void hear_command(void *context, const struct device_trace *device,
			 const struct command *command, struct id_list waits,
			 struct access_list accesses)
{
	struct recorder *recorder = context;
	struct heard *heard = heard_of(recorder, command->segment);
	struct item item = {*command, history_name_of(&device->history, command->name),
			    heard->device};

	if (!await_room(recorder)) {
		heard->lost++;
		return;
	}
	recorder->first_id = recorder->first_id ? recorder->first_id : command->id;
	item.command.id -= recorder->first_id - 1;
	if (command->flags & COMMAND_UNTIMED)
		item.command.start_ns = item.command.end_ns = NO_TIME;
	copy_wait_list(recorder, &item, waits);
	item.access_count = accesses.count;
	if (accesses.count)
		item.accesses = memory_copy(accesses.each, accesses.count, sizeof(*item.accesses));
	queue_new_definitions(recorder);
	ring_push(&recorder->ring, &item);
}

static void hear_health(void *context, const struct device_trace *device)
{
	const struct health *health = &history_current(&device->history)->health;
	struct recorder *recorder = context;
	struct heard *heard = heard_of(recorder, health->segment);

	heard->health = *health;
	if (ring_room(&recorder->ring) > LINES_RESERVE)
		update_health(recorder, heard, false);
}

struct recorder *recorder_open(struct trace *trace, const char *path, bool replace,
			       struct error *error)
{
	struct recorder *recorder = memory_zeroed(1, sizeof(*recorder));

	if (!recording_file_open(&recorder->file, path, replace, error)) {
		free(recorder);
		return NULL;
	}
	recorder->trace = trace;
	ring_init(&recorder->ring, sizeof(struct item), RING_ITEMS);
	signals_start_thread(&recorder->thread, write_all, recorder);
	trace_listen(trace, (struct listener){recorder, hear_segment, hear_command, hear_health});
	return recorder;
}

const char *recorder_path(const struct recorder *recorder)
{
	return recorder->file.path;
}

static void queue_last_lines(struct recorder *recorder)
{
	const struct trace *trace = recorder->trace;
	struct lines lines;

	queue_new_definitions(recorder);
	write_outcomes(recorder, open_lines(&lines));
	program_lines_write_state(trace, lines.stream);
	if (recorder->is_of_program)
		outcome_lines_write(&trace->outcome, lines.stream);
	for (unsigned i = 0; i < trace->note_count; i++)
		if (trace->caveats[i])
			metadata_write_note(trace->notes[i], lines.stream);
	queue_lines(recorder, &lines);
}

bool recorder_has_failed(const struct recorder *recorder)
{
	return recorder->failure;
}

bool recorder_close(struct recorder *recorder, struct error *error)
{
	trace_unlisten(recorder->trace, recorder);
	if (recorder->described)
		queue_last_lines(recorder);
	for (struct heard *heard = recorder->heard; heard < recorder->heard + TRACE_DEVICES_MAX;
	     heard++)
		update_health(recorder, heard, true);
	recorder->closing = true;

	/* Waits for as long as the disk keeps taking data. */
	size_t room = 0;

	for (int64_t until_ns = 0; !recorder->closed; clock_sleep(MS)) {
		if (!until_ns || ring_room(&recorder->ring) != room)
			until_ns = clock_now_ns() + CLOSING_NS;
		room = ring_room(&recorder->ring);
		if (clock_now_ns() > until_ns) {
			recorder->failure = ETIMEDOUT;
			return error_set(
				error,
				"the recording in %s is incomplete: the disk does not answer",
				recorder->file.path);
		}
	}

	bool done =
		!recorder->failure || error_set(error, "the recording in %s has stopped: %s",
						recorder->file.path, strerror(recorder->failure));

	pthread_join(recorder->thread, NULL);
	ring_free(&recorder->ring);
	free(recorder);
	return done;
}
