/*
 * The latest commands, grouped into segments, and the names that they refer to. A command keeps
 * its index for as long as it is held; the oldest make way for new ones.
 */
#ifndef CLGANTT_TRACE_HISTORY_H
#define CLGANTT_TRACE_HISTORY_H

#include "clgantt/base/names.h"
#include "clgantt/trace/program_mode.h"
#include "clgantt/trace/segment.h"

enum { HISTORY_COMMANDS = 400000, HISTORY_UNIT_SPANS = 1 << 17, HISTORY_SEGMENTS = 256 };

/* A segment, and which of the history's commands are its own. */
struct segment_range {
	struct segment segment;
	struct health health;
	uint64_t first, end; /* the indices of its commands, held or gone */
	/* From the first start to the last end of its work; without work, of its other records. */
	struct span span;
	bool has_work;
	struct span with_host; /* the same of all its records */
	int64_t horizon_ns;    /* no command still to come begins before this */
	int64_t longest_life_ns;
	enum program_mode mode; /* of its latest work */
	int64_t mode_since_ns; /* when the first work in that mode started; 0 if it never changed */
	bool has_hidden_queues; /* kernels' sub-lanes stand for those */
	unsigned queues;        /* the highest queue number plus 1, and the length of both arrays */
	uint16_t (*rows)[TRACKS]; /* sub-lanes in use */
	bool *out_of_order;
};

enum { OPEN_BARS_MAX = 64 };

enum open_state {
	OPEN_RUNNING, /* or, on the host's lane, a call that has not returned */
	OPEN_WAITING,
	OPEN_HELD /* work that has ended, and whose records wait for an earlier command's */
};

/* What a running program has begun, and the history has no record of yet. */
struct open_bars {
	int64_t now_ns; /* 0 unless something has been open for so long that the chart follows it */
	unsigned count;
	struct open_bar {
		struct span span;
		uint16_t queue, name;
		uint8_t kind, state;
	} each[OPEN_BARS_MAX];
};

enum { PLACES_IN_TURN = 64 };

struct history {
	struct command *commands;
	uint64_t capacity, first, end;
	struct unit_span *unit_spans;
	uint64_t unit_span_end;
	struct segment_range **segments; /* the latest HISTORY_SEGMENTS, or of a file all */
	unsigned segment_count;
	size_t segment_capacity;
	struct names names;
	/*
	 * The order in which names of work first came: kernels count from 1 up, other work from -1
	 * down, and 0 is not seen yet. The counts start again after PLACES_IN_TURN.
	 */
	int8_t name_places[NAMES_MAX];
	uint8_t names_placed[TRACKS];
	struct open_bars open;
	bool borrowed; /* the commands are a file's, and not its own to free */
	/* The source may enqueue far ahead of the device, so the present is the last END. */
	bool enqueues_far_ahead;
};

struct index_range {
	uint64_t first, end;
};

void history_init(struct history *history, uint64_t capacity);
void history_free(struct history *history);

/*
 * Makes `copy` a snapshot of the latest `most` commands, under the same indices; nothing may be
 * added to it. With `whole` it has every segment and the unit spans, else the current segment
 * alone.
 */
void history_copy(struct history *copy, const struct history *history, uint64_t most, bool whole);

/* Makes a snapshot forget the commands from before the last change of mode, and their rows. */
void history_keep_last_mode(struct history *copy);

/* Ends the current segment and begins the next. */
void history_open(struct history *history, const struct segment *segment);

/* Says that the current segment has all its commands. */
void history_close(struct history *history);

/* Adds a placed command to the current segment. */
void history_add(struct history *history, const struct command *command);
void history_add_unit_span(struct history *history, const struct unit_span *span);

/* The latest time up to which the segment can be shown and measured. */
static inline int64_t history_present(const struct history *history,
				      const struct segment_range *range)
{
	return history->enqueues_far_ahead ? range->span.end_ns : range->horizon_ns;
}

/* The latest time that a chart can show. The clock goes on while a command or a call is open. */
static inline int64_t history_now(const struct history *history, const struct segment_range *range)
{
	return MAX(history_present(history, range),
		   history->open.now_ns ? history->open.now_ns : INT64_MIN);
}

/* Of all the segments, with the host's calls. */
struct span history_span(const struct history *history);

static inline const char *history_name_of(const struct history *history, uint16_t name)
{
	return history->names.texts[name];
}

/* The same name always gets the same number; past the limit, they share the last. */
uint16_t history_name(struct history *history, const char *name);

static inline const struct command *history_at(const struct history *history, uint64_t index)
{
	return &history->commands[index % history->capacity];
}

static inline bool history_holds(const struct history *history, uint64_t index)
{
	return index >= history->first && index < history->end;
}

/* The index of the record with this id; false if it is not held. */
bool history_index_of(const struct history *history, uint32_t id, uint64_t *index);
/* Stores what the analysis has found out about a command, if that is still held. */
void history_annotate(const struct history *history, uint64_t index, struct readiness readiness);

/* NULL before the first. */
static inline struct segment_range *history_current(const struct history *history)
{
	return history->segment_count ? history->segments[history->segment_count - 1] : NULL;
}

/* The segment with this number, or NULL if it is gone. */
const struct segment_range *history_segment(const struct history *history, uint32_t segment);

/* The span in which the history still holds every command of the segment. */
struct span history_complete(const struct history *history, const struct segment_range *range);

/* A range that includes every held command of the segment whose life touches the window. */
struct index_range history_find(const struct history *history, const struct segment_range *range,
				struct span window);

#endif
