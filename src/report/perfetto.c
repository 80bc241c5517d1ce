/* Exports a trace as Chrome's trace JSON, which Perfetto opens. */
#include "clgantt/report/exports.h"

#include "clgantt/base/heap.h"
#include "clgantt/chart/gantt.h"
#include "clgantt/formats/chrome/chrome_events.h"
#include "clgantt/formats/table/columns.h"
#include "clgantt/report/json_report.h"

#include <inttypes.h>
#include <stdlib.h>

/* A longer pause between untimed commands is shown as one. */
#define STRETCH_GAP_NS MS

struct writer {
	FILE *stream;
	const struct trace *trace;
	unsigned pid;
	uint64_t arrows;
	int64_t origin_ns;
	const struct command *marked; /* the last wait that was given a mark */
};

static void print_text(FILE *stream, const char *text)
{
	json_t *value = report_json_text(text);

	json_dumpf(value, stream, JSON_ENCODE_ANY | JSON_ENSURE_ASCII);
	json_decref(value);
}

static void print_microseconds(FILE *stream, const char *key, int64_t time_ns)
{
	fprintf(stream, ",\"%s\":%" PRId64 ".%03d", key, time_ns / US, (int)(time_ns % US));
}

/* Complete events on one track must nest, and those of one sub-lane never overlap. */
static unsigned track_of(unsigned queue, unsigned track, unsigned row)
{
	return 1 + (queue * TRACKS + track) * SUB_LANES_MAX + row;
}

static void name_track(const struct writer *writer, const struct raster_row *row)
{
	unsigned tid = track_of(row->queue, row->kind, row->sub_lane);
	struct label queue = gantt_queue_title(row);

	fprintf(writer->stream,
		",\n{\"ph\":\"M\",\"name\":\"thread_name\",\"pid\":%u,\"tid\":%u,\"args\":{"
		"\"name\":\"%s%s%s\"}}",
		writer->pid, tid, queue.text, row->kind && row->queue != HOST_LANE ? " copy" : "",
		row->sub_lane ? units_label(" +%u", row->sub_lane).text : "");
	fprintf(writer->stream,
		",\n{\"ph\":\"M\",\"name\":\"thread_sort_index\",\"pid\":%u,\"tid\":%u,\"args\":{"
		"\"sort_index\":%u}}",
		writer->pid, tid, tid);
}

static void print_command(const struct writer *writer, const struct history *history,
			  const struct command *command)
{
	FILE *stream = writer->stream;
	bool untimed = command->flags & COMMAND_UNTIMED;
	struct command shown = *command;

	/* All that is known of an untimed command is the instant of its enqueue. */
	if (untimed)
		shown.start_ns = shown.end_ns = command_life(command).start_ns;

	struct span span = command_span(&shown);

	fprintf(stream, ",\n{\"ph\":%s,\"cat\":\"%s\",\"pid\":%u,\"tid\":%u,\"name\":",
		untimed ? "\"i\",\"s\":\"t\"" : "\"X\"", kind_names[command->kind], writer->pid,
		track_of(command->queue, command_track(command), command->row));
	print_text(stream, history_name_of(history, command->name));
	print_microseconds(stream, "ts", span.start_ns - writer->origin_ns);
	if (!untimed)
		print_microseconds(stream, "dur", span_length(span));
	fprintf(stream, ",\"args\":{\"evidence\":\"%s\"",
		untimed ? "none"
			: evidence_names[command_witnessed(command) ? EVIDENCE_DEVICE
					 : command_stamped(command) ? EVIDENCE_DRIVER
								    : EVIDENCE_WALL]);
	if (command->flags & COMMAND_RUNS_ALONE)
		fputs(",\"made_to_run_alone\":true", stream);
	if (command->flags & COMMAND_SPREAD)
		fprintf(stream, ",\"hidden_queue\":%u", command_stream(command));
	if (command->readiness.blocker)
		fprintf(stream, ",\"blocker\":\"%s\"", blocker_names[command->readiness.blocker]);
	chrome_args_write(&shown, trace_wait_list(writer->trace, command), stream);
	fputs("}}", stream);
}

/* Untimed commands that follow each other on one track. */
struct stretch {
	struct span span;
	unsigned track, count;
};

static void end_stretch(const struct writer *writer, struct stretch *stretch)
{
	if (!stretch->count)
		return;
	fprintf(writer->stream,
		",\n{\"ph\":\"X\",\"cat\":\"" CHROME_STRETCH "\",\"name\":\"untimed commands\","
		"\"pid\":%u,\"tid\":%u",
		writer->pid, stretch->track);
	print_microseconds(writer->stream, "ts", stretch->span.start_ns - writer->origin_ns);
	print_microseconds(writer->stream, "dur", span_length(stretch->span));
	fprintf(writer->stream, ",\"args\":{\"commands\":%u}}", stretch->count);
	stretch->count = 0;
}

/* Marks where untimed commands ran, so that their lane does not look idle. */
static void print_stretches(const struct writer *writer, const struct history *history)
{
	struct stretch stretches[LANES_MAX] = {0};

	for (uint64_t index = history->first; index < history->end; index++) {
		const struct command *command = history_at(history, index);
		struct stretch *stretch = &stretches[command->queue];
		unsigned track = track_of(command->queue, command_track(command), command->row);
		struct span span = command_span(command);
		bool untimed = command->flags & COMMAND_UNTIMED;

		if (!untimed || track != stretch->track ||
		    span.start_ns - stretch->span.end_ns > STRETCH_GAP_NS)
			end_stretch(writer, stretch);
		if (untimed)
			*stretch = (struct stretch){stretch->count ? span_join(stretch->span, span)
								   : span,
						    track, stretch->count + 1};
	}
	for (unsigned queue = 0; queue < LANES_MAX; queue++)
		end_stretch(writer, &stretches[queue]);
}

static void print_arrow_end(const struct writer *writer, const char *phase, unsigned pid,
			    const struct command *command, int64_t time_ns)
{
	fprintf(writer->stream,
		",\n{%s,\"cat\":\"dependency\",\"name\":\"waits for\",\"id\":%" PRIu64
		",\"pid\":%u,\"tid\":%u",
		phase, writer->arrows, pid,
		track_of(command->queue, command_track(command), command->row));
	print_microseconds(writer->stream, "ts", time_ns - writer->origin_ns);
	fputc('}', writer->stream);
}

/*
 * Perfetto turns an arrow round if its target began before its source, as a wait on the host often
 * has. So the arrow ends at a mark inside that wait.
 */
static void print_return_mark(const struct writer *writer, const struct command *wait,
			      int64_t time_ns)
{
	fprintf(writer->stream,
		",\n{\"ph\":\"i\",\"s\":\"t\",\"name\":\"returns\",\"pid\":%u,\"tid\":%u",
		writer->pid, track_of(wait->queue, command_track(wait), wait->row));
	print_microseconds(writer->stream, "ts", time_ns - writer->origin_ns);
	fputc('}', writer->stream);
}

/* Each end must lie inside its slice, and the arrow must not point back in time. */
static void print_arrow(struct writer *writer, uint32_t from_id, const struct command *to)
{
	const struct device_trace *device = NULL;
	const struct command *from = trace_find(writer->trace, from_id, &device);

	if (!from || (from->flags | to->flags) & COMMAND_UNTIMED)
		return;

	struct span source = command_span(from);
	struct span target = command_span(to);
	int64_t to_ns =
		command_on_host(to) ? MAX(target.start_ns, target.end_ns - 1) : target.start_ns;

	if (to_ns < source.start_ns)
		return;
	if (target.start_ns < source.start_ns && writer->marked != to) {
		print_return_mark(writer, to, to_ns);
		writer->marked = to;
	}
	writer->arrows++;
	print_arrow_end(writer, "\"ph\":\"s\"", device->index + 1, from,
			CLAMP(source.end_ns - 1, source.start_ns, to_ns));
	print_arrow_end(writer, "\"ph\":\"f\",\"bp\":\"e\"", writer->pid, to, to_ns);
}

/* One for each entry of the wait list, and one for any other blocker but the queue. */
static void print_arrows(struct writer *writer, const struct command *command)
{
	struct id_list waits = trace_wait_list(writer->trace, command);
	const struct readiness *readiness = &command->readiness;
	bool drawn = readiness->blocker == BLOCKER_QUEUE && !command_on_host(command);

	for (size_t i = 0; i < waits.count; i++) {
		print_arrow(writer, waits.ids[i], command);
		drawn |= waits.ids[i] == readiness->blocker_id;
	}
	if (!drawn && readiness->blocker_id)
		print_arrow(writer, readiness->blocker_id, command);
}

/* A counter cannot be unknown for a while, so with untimed commands there is none. */
static void print_counter(const struct writer *writer, const struct history *history)
{
	struct heap steps = {0};
	struct timed step;
	int64_t running = 0;

	for (uint64_t index = history->first; index < history->end; index++) {
		const struct command *command = history_at(history, index);

		if (command->flags & COMMAND_UNTIMED) {
			heap_free(&steps);
			return;
		}
		if (command->kind == COMMAND_KERNEL && command_timed(command)) {
			heap_push(&steps, command_span(command).start_ns, 1);
			heap_push(&steps, command_span(command).end_ns, -1);
		}
	}
	while (heap_pop_due(&steps, INT64_MAX, &step)) {
		running += step.value;
		if (steps.count && steps.items[0].time_ns == step.time_ns)
			continue;
		fprintf(writer->stream, ",\n{\"ph\":\"C\",\"name\":\"concurrency\",\"pid\":%u",
			writer->pid);
		print_microseconds(writer->stream, "ts", step.time_ns - writer->origin_ns);
		fprintf(writer->stream, ",\"args\":{\"kernels\":%" PRId64 "}}", running);
	}
	heap_free(&steps);
}

/*
 * Writes each segment's facts, so that the export reopens like its recording. They go into
 * process_sort_index events, because Chrome's viewer warns of metadata that it does not know.
 */
static void print_segments(const struct writer *writer, const struct history *history)
{
	for (unsigned i = 0; i < history->segment_count; i++) {
		const struct segment_range *range = history->segments[i];
		json_t *args = chrome_args_of_segment(&range->segment, &range->health,
						      !writer->trace->incomplete);

		json_object_set_new(args, "sort_index", json_integer(writer->pid));
		fprintf(writer->stream,
			",\n{\"ph\":\"M\",\"name\":\"process_sort_index\",\"pid\":%u,\"args\":",
			writer->pid);
		json_dumpf(args, writer->stream, JSON_COMPACT | JSON_ENSURE_ASCII);
		fputc('}', writer->stream);
		json_decref(args);
	}
}

static void print_device(struct writer *writer, const struct history *history)
{
	FILE *stream = writer->stream;
	unsigned pid = writer->pid;
	struct span whole = history_span(history);

	const char *device = history->segments[0]->segment.device.name;
	struct raster rows;

	fprintf(stream, "%s{\"ph\":\"M\",\"name\":\"process_name\",\"pid\":%u,\"args\":{\"name\":",
		pid > 1 ? ",\n" : "", pid);
	print_text(stream, *device ? device : "device");
	fputs("}}", stream);
	raster_of_queues(&rows, history, NULL,
			 (struct scale){whole.start_ns, span_length(whole) + 1, 1}, NULL);
	for (int row = 0; row < rows.row_count; row++)
		name_track(writer, &rows.rows[row]);
	raster_free(&rows);
	for (uint64_t index = history->first; index < history->end; index++) {
		print_command(writer, history, history_at(history, index));
		print_arrows(writer, history_at(history, index));
	}
	print_stretches(writer, history);
	print_counter(writer, history);
	print_segments(writer, history);
}

void export_perfetto(const struct analysis *analysis, FILE *stream)
{
	const struct trace *trace = analysis->trace;
	struct writer writer = {stream, trace, .origin_ns = INT64_MAX};

	for (unsigned i = 0; i < trace->device_count; i++)
		if (trace->devices[i]->history.end)
			writer.origin_ns = MIN(writer.origin_ns,
					       history_span(&trace->devices[i]->history).start_ns);

	fputs("{\"displayTimeUnit\":\"ns\",\"traceEvents\":[\n", stream);
	for (writer.pid = 1; writer.pid <= trace->device_count; writer.pid++)
		print_device(&writer, &trace->devices[writer.pid - 1]->history);
	fputs("\n]}\n", stream);
}
