/* Chooses the reader for a file, sorts what it read, and hands that to a trace. */
#include "clgantt/formats/trace_file.h"

#include "clgantt/formats/loaded_trace.h"
#include "clgantt/formats/readers.h"
#include "clgantt/formats/recording/upgrade.h"
#include "clgantt/formats/table/columns.h"

#include <stdlib.h>
#include <string.h>

/* A program may print a size or two, as in "Global: 1024 1024", before its times. */
enum { STRAY_ROWS_MOST = 2 };

/*
 * The histories reuse the loaded array. Each command is stored at or before its old place, so it
 * overwrites only commands that have been added already.
 */
static void add_devices(struct trace *trace, const struct loaded_trace *loaded,
			struct device_trace *devices[TRACE_DEVICES_MAX])
{
	uint64_t first = 0;

	for (unsigned device = 0; device < loaded->device_count; device++) {
		uint64_t count = 0;

		for (size_t i = 0; i < loaded->segment_count; i++)
			count += loaded->segments[i].device == device ? loaded->segments[i].count
								      : 0;
		devices[device] = count ? trace_add_loaded_device(trace, loaded->commands + first,
								  count, &loaded->names)
					: NULL;
		first += count;
	}
}

static size_t run_length(const struct loaded_segment *first, const struct loaded_segment *end)
{
	size_t length = 1;

	while (first + length < end && first[length].run == first->run)
		length++;
	return length;
}

/* Adds the commands of segments that ran together, in the order of their ids. */
static void add_run(struct trace *trace, struct device_trace *const *devices,
		    const struct loaded_segment *run, size_t length)
{
	uint64_t added[TRACE_DEVICES_MAX] = {0};

	for (size_t i = 0; i < length; i++)
		if (run[i].count) {
			device_trace_open(devices[run[i].device], &run[i].segment);
			device_trace_note_health(devices[run[i].device], &run[i].health);
		}
	for (;;) {
		const struct command *next = NULL;
		size_t owner = 0;

		for (size_t i = 0; i < length; i++)
			if (added[i] < run[i].count &&
			    (!next || trace->commands[run[i].first + added[i]].id < next->id)) {
				next = &trace->commands[run[i].first + added[i]];
				owner = i;
			}
		if (!next)
			break;
		added[owner]++;
		device_trace_add_with_accesses(devices[run[owner].device], next,
					       trace_wait_list(trace, next),
					       trace_accesses(trace, next));
	}
	trace_close(trace);
}

static void hand_over(struct loaded_trace *loaded, struct trace *trace)
{
	const struct loaded_segment *end = loaded->segments + loaded->segment_count;
	struct device_trace *devices[TRACE_DEVICES_MAX] = {0};

	trace->reading = loaded->reading;
	trace->commands = loaded->commands;
	trace->wait_lists = loaded->wait_lists;
	add_devices(trace, loaded, devices);
	for (const struct loaded_segment *run = loaded->segments; run < end;
	     run += run_length(run, end))
		add_run(trace, devices, run, run_length(run, end));
	for (unsigned i = 0; i < loaded->note_count; i++)
		trace_note(trace, "%s", loaded->notes[i]);
	if (loaded->sweep.more)
		trace_note(trace, "%s holds several sweeps; only the first is shown as one",
			   loaded->path);
	trace->sweep = loaded->sweep.log;
	loaded->sweep.log = NULL;
	loaded->commands = NULL;
	loaded->wait_lists = NULL;
}

/*
 * Whether what the table reader found is a table, and not a line of a log that happens to hold two
 * numbers.
 */
static bool is_table(const struct loaded_trace *loaded, bool done)
{
	if (loaded->reading.format == FORMAT_NONE)
		return true;
	if (loaded->reading.format == FORMAT_TABLE)
		return loaded->count > 0;
	return loaded->count > loaded->reading.passed_over + (done ? 0 : STRAY_ROWS_MOST);
}

/* The table's result, or its error, stands unless the file has labelled times. */
static bool read_table_or_log(struct text_file *input, struct loaded_trace *loaded,
			      struct error *error)
{
	struct loaded_trace log = *loaded;
	struct text_file *again = text_file_copy(input);
	bool done = table_read(input, loaded, error);
	bool recognised = false;
	struct error log_error;

	if (!is_table(loaded, done) && input->fills == again->fills) {
		bool log_done = log_read(again, &log, &recognised, &log_error);

		if (recognised) {
			struct loaded_trace table = *loaded;

			*loaded = log;
			log = table;
			done = log_done;
			*error = done ? *error : log_error;
		}
	}
	loaded_trace_free(&log);
	free(again);
	return done;
}

static bool read_any(struct text_file *input, struct supplement supplement,
		     struct loaded_trace *loaded, struct error *error)
{
	const char *unit = supplement.time_unit;

	loaded->given_unit = unit ? cell_unit_named(unit, strlen(unit)) : UNIT_UNSTATED;
	if (unit && loaded->given_unit < 0)
		return error_input(error, "--time-unit: '%s' is not one of ns, us, ms and s", unit);
	if (!text_file_start(input, error))
		return false;
	if (chrome_recognises(input))
		return chrome_read(input, supplement.tracks, loaded, error);
	if (supplement.tracks)
		loaded_trace_note(loaded, "%s is no Chrome trace, so --tracks does nothing",
				  loaded->path);
	if (!read_table_or_log(input, loaded, error))
		return false;
	/* A recording holds nothing but commands, with exact times. */
	if (loaded->reading.format == FORMAT_NONE || !loaded->count)
		return true;
	drop_summary_rows(loaded);
	if (!drop_constant_times(loaded, error))
		return error_within(error, "%s", loaded->path);
	close_printing_errors(loaded);
	return true;
}

bool trace_file_read(FILE *file, const char *path, struct supplement supplement,
		     struct trace *trace, struct error *error)
{
	struct loaded_trace loaded = {.path = path, .program.trace = trace};
	struct text_file *input = text_file_open(file, path);
	bool done = read_any(input, supplement, &loaded, error);

	free(input);
	done = done && (sort_trace(&loaded, supplement, error) || error_within(error, "%s", path));
	if (done)
		upgrade_trace(&loaded);
	done = done &&
	       (cut_trace(&loaded, supplement.part, error) || error_within(error, "%s", path));
	if (done)
		hand_over(&loaded, trace);
	loaded_trace_free(&loaded);
	return done;
}
