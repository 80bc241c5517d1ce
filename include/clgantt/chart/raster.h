/* Commands sorted into the cells of a chart: what each column of each row holds. */
#ifndef CLGANTT_CHART_RASTER_H
#define CLGANTT_CHART_RASTER_H

#include "clgantt/chart/scale.h"
#include "clgantt/trace/history.h"

/*
 * Summaries of the history's commands, block by block, so that a chart of a million need not read
 * each one. A block is summed up when first asked for. Zeroed, there are none.
 */
enum { BLOCK_COMMANDS = 128 };

/* A block's commands on one row of the chart. Untimed ones have a summary of their own. */
struct row_summary {
	struct span hull;
	int64_t busy_ns;
	int64_t queued_ns; /* the earliest, or the hull's start */
	uint16_t count;
	uint16_t longest; /* its place in the block */
	/* Copied from that command, so that drawing need not fetch it. */
	uint16_t queue, row, name, stream;
	uint8_t kind;
	bool only_seen, untimed;
};

struct block_summary {
	uint64_t block; /* plus 1; 0 while it is not made */
	unsigned count;
	struct row_summary *entries;
};

/* They serve one history, and any copy of it. */
struct block_summaries {
	struct block_summary *blocks;
	size_t capacity;
};

/* Every command of the block must be held. */
const struct block_summary *block_summaries_get(struct block_summaries *summaries,
						const struct history *history, uint64_t block);
void block_summaries_free(struct block_summaries *summaries);

/* What a command's colour can stand for. */
struct origin {
	uint16_t name, stream;
};

/* Shares of the cell's time. A bar is wide enough to draw alone; shorter ones add to `density`. */
struct cell {
	float bars, density;
	float owned; /* by the owner: the bar, or else the short command, with the largest share */
	float lead;  /* the share before the owner starts */
	uint64_t owner;       /* its index, plus 1; 0 for none */
	uint32_t short_count; /* short commands, or completions whose times are not known */
	uint32_t number;      /* the owner's enqueue number; 0 for none */
	struct origin origin, early_origin;
	uint8_t kind;
	bool owner_starts, only_seen, runs_alone;
	bool untimed;       /* it holds commands that `watch` left untimed; they have no share */
	bool started_early; /* started by the driver's times, but not yet by the witness */
	bool ends_open;     /* a bar that is still growing ends here */
	bool waiting;       /* a command is enqueued and has not started */
};

struct raster_row {
	uint16_t queue, sub_lane;
	uint8_t kind;             /* its track */
	bool first, out_of_order; /* of its queue */
	bool hidden;              /* it holds the kernels of a hidden queue */
};

static inline bool raster_row_holds(const struct raster_row *row, const struct command *command)
{
	return command->queue == row->queue && command_track(command) == row->kind &&
	       command->row == row->sub_lane;
}

struct raster {
	struct scale scale;
	int row_count;
	struct raster_row *rows;
	struct cell *cells;
	float *at_once;                         /* kernels running, by column */
	uint32_t least_number, greatest_number; /* among the bars; 0 if none has one */
};

/*
 * A row for each sub-lane of the range, or if that is NULL of each one that the window shows.
 * With `summaries`, which may be NULL, a wide window is quick to draw again.
 */
void raster_of_queues(struct raster *raster, const struct history *history,
		      const struct segment_range *only, struct scale scale,
		      struct block_summaries *summaries);

/* A row for each `per_row` compute units, with shares taken over them all; `queue` is the first. */
void raster_of_units(struct raster *raster, const struct history *history, unsigned units,
		     unsigned per_row, struct scale scale);

void raster_free(struct raster *raster);

bool raster_row_is_empty(const struct raster *raster, int row);

/* Whether a column holds untimed kernels, so that its `at_once` is too low. */
bool raster_has_untimed(const struct raster *raster, int column);

static inline struct cell *raster_cell(const struct raster *raster, int row, int column)
{
	return &raster->cells[(size_t)row * (size_t)raster->scale.columns + (size_t)column];
}

#endif
