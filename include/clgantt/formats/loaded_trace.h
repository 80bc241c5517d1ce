/*
 * A trace file's rows in memory. A reader adds commands as they come, with the file's own times
 * and queue names. Zeroed but for `path` and `program.trace`, it is empty.
 */
#ifndef CLGANTT_FORMATS_LOADED_TRACE_H
#define CLGANTT_FORMATS_LOADED_TRACE_H

#include "clgantt/base/names.h"
#include "clgantt/formats/numbers.h"
#include "clgantt/formats/recording/metadata.h"
#include "clgantt/formats/recording/program_lines.h"
#include "clgantt/trace/trace.h"

enum { LOADED_SEGMENTS_MAX = 10000 };

#define LOADED_ROWS_MAX 100000000
#define LOADED_SPAN_MAX (INT64_C(1) << 56) /* over two years */

/* cliloader anchors each event to the host's clock anew, and is off by up to about this. */
#define ANCHOR_ERROR_NS (100 * US)

/* A segment, and where its commands are once they have been sorted. */
struct loaded_segment {
	struct segment segment;
	struct health health;
	unsigned device;
	unsigned recording; /* the recording that it belongs to, in a file that joins several */
	uint32_t run;       /* the index of the first of the segments that ran together */
	uint64_t first, count;
};

struct loaded_trace {
	const char *path;
	struct command *commands;
	size_t count, capacity;
	/*
	 * Laid out as in struct trace. Each entry is an id if the file `has_ids`, and else how many
	 * rows back the awaited command is. sort_trace turns them all into ids.
	 */
	uint32_t *wait_lists;
	size_t wait_count, wait_capacity;
	bool has_ids;
	bool needs_ids; /* ids are to be given by time; until then, entries are rows from 1 */
	bool one_run;   /* all devices belong to one program, though no `# records=` says so */
	struct file_reading reading;
	int given_unit; /* of times that name none, from --time-unit; else UNIT_UNSTATED */
	struct names names, queues;
	struct loaded_segment *segments;
	size_t segment_count, segment_capacity;
	unsigned device_count;
	struct loaded_sweep sweep;
	struct loaded_program program;
	bool has_origin;
	uint64_t origin;       /* the first time read: the others are kept as distances from it */
	bool loosely_anchored; /* small overlaps on an in-order queue are the tracer's doing */
	/* Of the starts and ends; and of the durations, where the file gives those for ends. */
	struct precision moments, lengths;
	unsigned note_count;
	char notes[NOTES_MAX][NOTE_SIZE];
};

static inline struct loaded_segment *loaded_trace_segment_of(const struct loaded_trace *loaded,
							     const struct command *command)
{
	return &loaded->segments[command->segment - 1];
}

void loaded_trace_free(struct loaded_trace *loaded);

void loaded_trace_note(struct loaded_trace *loaded, const char *format, ...) PRINTF_LIKE(2);

/* Whether a time of 0, in a command with this start and end, stands for no time. */
bool loaded_trace_zero_is_missing(uint64_t start, uint64_t end);

/* Each fails past a limit; the reader then adds the line to the message. */
bool loaded_trace_time(struct loaded_trace *loaded, uint64_t value, int64_t *time_ns,
		       struct error *error);
bool loaded_trace_add(struct loaded_trace *loaded, struct command *command, const char *name,
		      const char *queue, struct error *error);
/* Stores a command without a name or queue, which the reader gives it later. */
bool loaded_trace_append(struct loaded_trace *loaded, const struct command *command,
			 struct error *error);

/* The stated unit, or else the user's, or else ns. The choice is noted for the report. */
int loaded_trace_unit(struct loaded_trace *loaded, int stated);

/* Adds an entry to a command's wait list. One list must be finished before the next begins. */
void loaded_trace_add_wait(struct loaded_trace *loaded, struct command *command, uint32_t id);
/*
 * A new segment, on the device of `model` if that is not NULL; NULL past the limit. The pointer
 * lasts until the next call.
 */
struct loaded_segment *loaded_trace_add_segment(struct loaded_trace *loaded,
						const struct loaded_segment *model,
						struct error *error);
/* Keeps the first segment from counting as a device of its own if it has no commands. */
void loaded_trace_spare_first_segment(struct loaded_trace *loaded);

/* Leaves out the rows at either end of a table or a log that sum or average the others. */
void drop_summary_rows(struct loaded_trace *loaded);

/* Forgets a time that is the same in every row. Fails if that is the start. */
bool drop_constant_times(struct loaded_trace *loaded, struct error *error);

/* The widest overlap or gap that printing can have put after a command, by the file's own times. */
int64_t printing_error_ns(const struct loaded_trace *loaded, uint64_t start_ns, uint64_t end_ns);

/* Makes commands meet where they overlap, or lie apart, by no more than that. */
void close_printing_errors(struct loaded_trace *loaded);

/* What a file lacks and the user supplies; 0 for nothing. */
struct supplement {
	uint32_t groups;
	unsigned compute_units;
	struct span part;         /* the time to keep, as for cut_trace */
	const char *tracks;       /* of a Chrome trace */
	const char *time_unit;    /* of times that name none */
	const char *suppress;     /* the path of a file of suppressions */
	const char *device_facts; /* the path of a report of `check --json` */
};

/* Numbers the queues and devices, and sorts the commands by device, segment and time. */
bool sort_trace(struct loaded_trace *loaded, struct supplement supplement, struct error *error);

/*
 * Cuts a sorted file down to `part`, which counts from the file's first time. An end of 0 means the
 * file's end, so a zeroed part changes nothing. Fails if nothing happens in that part.
 */
bool cut_trace(struct loaded_trace *loaded, struct span part, struct error *error);

#endif
