/* Lays out the rows of a chart, and adds each command to the cells that it covers. */
#include "clgantt/chart/raster.h"

#include <stdlib.h>

/* More rows come only from times that are nonsense, and would take all memory. */
enum { ROWS_MAX = 4096, SUMMARIES_PAY_FROM = 20000 };

static void allocate(struct raster *raster, struct scale scale, int row_count)
{
	*raster = (struct raster){
		.scale = scale,
		.row_count = row_count,
		.rows = memory_zeroed((size_t)row_count, sizeof(struct raster_row)),
		.cells = memory_zeroed((size_t)row_count * (size_t)scale.columns,
				       sizeof(struct cell)),
		.at_once = memory_zeroed((size_t)scale.columns, sizeof(float)),
	};
}

void raster_free(struct raster *raster)
{
	free(raster->rows);
	free(raster->cells);
	free(raster->at_once);
	*raster = (struct raster){0};
}

bool raster_row_is_empty(const struct raster *raster, int row)
{
	for (int column = 0; column < raster->scale.columns; column++) {
		const struct cell *cell = raster_cell(raster, row, column);

		if (cell->owner || cell->short_count || cell->untimed || cell->bars > 0)
			return false;
	}
	return true;
}

bool raster_has_untimed(const struct raster *raster, int column)
{
	for (int row = 0; row < raster->row_count; row++)
		if (!raster->rows[row].kind && raster_cell(raster, row, column)->untimed)
			return true;
	return false;
}

struct columns {
	int first, end;
};

/* Exact below 2^53ns, and several times as quick as a 64-bit division on older processors. */
static int column_at(struct scale scale, int64_t time_ns)
{
	int column = (int)((double)(time_ns - scale.start_ns) / (double)scale.cell_ns);

	return MIN(column, scale.columns - 1);
}

/* A span of no length still has the column that it falls in. */
static struct columns columns_of(struct scale scale, struct span span)
{
	span.end_ns = MAX(span.end_ns, span.start_ns + 1);
	span = span_clip(span, scale_window(scale));
	if (span_length(span) <= 0)
		return (struct columns){0, 0};
	return (struct columns){column_at(scale, span.start_ns),
				column_at(scale, span.end_ns - 1) + 1};
}

struct mark {
	struct span span;
	uint64_t index;
	struct origin origin;
	uint8_t kind;
	bool only_seen;
	float weight;   /* the share of the span and of the row that is busy */
	uint32_t count; /* of the commands, if it sums up several */
	uint32_t number;
	bool runs_alone;
};

static void note_number(struct raster *raster, uint32_t number)
{
	raster->least_number = raster->least_number ? MIN(raster->least_number, number) : number;
	raster->greatest_number = MAX(raster->greatest_number, number);
}

static void add_mark(struct raster *raster, int row, const struct mark *mark)
{
	struct scale scale = raster->scale;
	struct columns columns = columns_of(scale, mark->span);
	bool is_bar = mark->weight >= 1 && 2 * span_length(mark->span) >= 3 * scale.cell_ns;

	if (is_bar && mark->number && columns.first < columns.end)
		note_number(raster, mark->number);
	for (int column = columns.first; column < columns.end; column++) {
		struct cell *cell = raster_cell(raster, row, column);
		int64_t left_ns = scale.start_ns + column * scale.cell_ns;
		struct span part =
			span_clip(mark->span, (struct span){left_ns, left_ns + scale.cell_ns});
		float share = mark->weight * (float)span_length(part) / (float)scale.cell_ns;
		bool owns = is_bar ? cell->bars <= 0 || share > cell->owned
				   : cell->bars <= 0 && share >= cell->owned;

		*(is_bar ? &cell->bars : &cell->density) += share;
		cell->short_count += is_bar ? 0 : MAX(mark->count, 1);
		if (mark->kind == COMMAND_KERNEL)
			raster->at_once[column] += share;
		if (!owns)
			continue;
		cell->owner = mark->index + 1;
		cell->owned = share;
		cell->lead = (float)(part.start_ns - left_ns) / (float)scale.cell_ns;
		cell->owner_starts = mark->span.start_ns >= left_ns - scale.cell_ns / 2;
		cell->number = mark->number;
		cell->origin = mark->origin;
		cell->kind = mark->kind;
		cell->only_seen = mark->only_seen;
		cell->runs_alone = mark->runs_alone;
	}
}

/* Leaves half a cell off each end, so that the ordinary latency of a launch is not drawn. */
static struct columns middles_of(struct scale scale, int64_t start_ns, int64_t end_ns)
{
	struct span span = {start_ns + scale.cell_ns / 2, end_ns - scale.cell_ns / 2};

	return span_length(span) > 0 ? columns_of(scale, span) : (struct columns){0, 0};
}

struct filler {
	struct raster *raster;
	const struct history *history;
	int first_rows[LANES_MAX][TRACKS];
	int *waiting_steps; /* for each cell, the change in the number of commands that wait */
	int64_t last_end_ns[LANES_MAX]; /* of the work that was added so far, by queue */
};

/* -1 past the last row shown. */
static int row_of(const struct filler *filler, const struct command *command)
{
	int row = filler->first_rows[command->queue][command_track(command)] + command->row;

	return row < filler->raster->row_count ? row : -1;
}

static void add_waiting(const struct filler *filler, int row, int64_t start_ns, int64_t end_ns)
{
	struct scale scale = filler->raster->scale;
	struct columns waiting = middles_of(scale, start_ns, end_ns);
	int *steps = &filler->waiting_steps[(size_t)row * (size_t)(scale.columns + 1)];

	steps[waiting.first]++;
	steps[waiting.end]--;
}

/*
 * Marks the stretch in which untimed work must have run: from its enqueue or the end of its queue's
 * earlier work, whichever is later. It owns only the cells that nothing measured does.
 */
static void add_untimed(const struct filler *filler, int row, const struct mark *mark,
			int64_t queued_ns)
{
	int64_t free_ns = MAX(queued_ns, filler->last_end_ns[filler->raster->rows[row].queue]);
	struct columns columns =
		columns_of(filler->raster->scale,
			   (struct span){MIN(free_ns, mark->span.start_ns), mark->span.end_ns});

	for (int column = columns.first; column < columns.end; column++) {
		struct cell *cell = raster_cell(filler->raster, row, column);

		cell->untimed = true;
		if (cell->bars <= 0 && !cell->short_count)
			cell->owner = mark->index + 1;
	}
}

static void note_end(struct filler *filler, uint16_t queue, const struct mark *mark)
{
	filler->last_end_ns[queue] = MAX(filler->last_end_ns[queue], mark->span.end_ns);
}

static void add_command(struct filler *filler, uint64_t index)
{
	const struct command *command = history_at(filler->history, index);
	struct raster *raster = filler->raster;
	struct mark mark = {.span = command_span(command),
			    .index = index,
			    .origin = {command->name, command_stream(command)},
			    .kind = command->kind,
			    .only_seen = !command_timed(command),
			    .weight = 1,
			    .number = command->number,
			    .runs_alone = command->flags & COMMAND_RUNS_ALONE};
	int64_t began_ns = command_stamped(command) ? command->start_ns : mark.span.start_ns;
	int row = row_of(filler, command);

	if (row < 0)
		return;
	if (command->flags & COMMAND_UNTIMED)
		add_untimed(filler, row, &mark, command_life(command).start_ns);
	else
		add_mark(raster, row, &mark);
	note_end(filler, command->queue, &mark);
	if (!command_measured(command))
		return;

	struct columns started_early = middles_of(raster->scale, began_ns, mark.span.start_ns);

	for (int column = started_early.first; column < started_early.end; column++) {
		raster_cell(raster, row, column)->started_early = true;
		raster_cell(raster, row, column)->early_origin = mark.origin;
	}
	if (command->queued_ns != NO_TIME)
		add_waiting(filler, row, command->queued_ns, began_ns);
}

/*
 * Adds a block as one mark for each row. If a row's commands cross a cell's edge, it adds
 * nothing and returns false.
 */
static bool add_summary(struct filler *filler, const struct block_summary *summary, uint64_t first)
{
	const struct row_summary *end = summary->entries + summary->count;
	struct scale scale = filler->raster->scale;

	for (const struct row_summary *entry = summary->entries; entry < end; entry++) {
		struct columns columns = columns_of(scale, entry->hull);

		if (columns.end - columns.first > 1 ||
		    (columns.end && span_length(entry->hull) > scale.cell_ns))
			return false;
	}
	for (const struct row_summary *entry = summary->entries; entry < end; entry++) {
		float weight = (float)entry->busy_ns / (float)MAX(span_length(entry->hull), 1);
		int row = row_of(filler, &(struct command){.queue = entry->queue,
							   .row = entry->row,
							   .kind = entry->kind});
		struct mark mark = {
			entry->hull, first + entry->longest, {entry->name, entry->stream},
			entry->kind, entry->only_seen,       weight,
			entry->count};

		if (row < 0)
			continue;
		if (entry->untimed) {
			add_untimed(filler, row, &mark, entry->queued_ns);
		} else {
			add_mark(filler->raster, row, &mark);
			add_waiting(filler, row, entry->queued_ns, entry->hull.start_ns);
		}
		note_end(filler, entry->queue, &mark);
	}
	return true;
}

static void add_range(struct filler *filler, struct index_range range,
		      struct block_summaries *summaries)
{
	bool many = summaries && range.end - range.first > SUMMARIES_PAY_FROM;

	for (uint64_t index = range.first; index < range.end;)
		if (many && index % BLOCK_COMMANDS == 0 && index + BLOCK_COMMANDS <= range.end &&
		    add_summary(
			    filler,
			    block_summaries_get(summaries, filler->history, index / BLOCK_COMMANDS),
			    index))
			index += BLOCK_COMMANDS;
		else
			add_command(filler, index++);
}

static bool is_shown(const struct segment_range *range, const struct segment_range *only,
		     struct scale scale)
{
	struct span span = {range->with_host.start_ns, range->with_host.end_ns + 1};

	if (only)
		return range == only;
	return range->first < range->end && span_overlaps(span, scale_window(scale));
}

/* Bars that run at once on one track lie under each other. */
static uint16_t open_sub_lane(const struct open_bars *open, const struct open_bar *bar)
{
	uint16_t before = 0;

	for (const struct open_bar *other = open->each; other < bar; other++)
		if (bar->state == OPEN_RUNNING && other->state == OPEN_RUNNING &&
		    other->queue == bar->queue &&
		    (other->kind == COMMAND_KERNEL) == (bar->kind == COMMAND_KERNEL))
			before++;
	return before;
}

/* Makes the rows, and gives the first of each queue and kind. */
static void lay_out(struct raster *raster, const struct history *history,
		    const struct segment_range *only, struct scale scale,
		    int first_rows[LANES_MAX][TRACKS])
{
	uint16_t rows[LANES_MAX][TRACKS] = {{0}};
	bool out_of_order[LANES_MAX] = {0};
	bool has_hidden_queues = false;
	int count = 0;

	for (unsigned i = 0; i < (only ? 1 : history->segment_count); i++) {
		const struct segment_range *range = only ? only : history->segments[i];

		for (unsigned queue = 0; is_shown(range, only, scale) && queue < range->queues;
		     queue++) {
			out_of_order[queue] = range->out_of_order[queue];
			has_hidden_queues |= range->has_hidden_queues;
			for (unsigned kind = 0; kind < TRACKS; kind++) {
				int more = MAX(range->rows[queue][kind] - rows[queue][kind], 0);

				rows[queue][kind] = (uint16_t)(rows[queue][kind] + more);
				count += more;
			}
		}
	}
	for (unsigned i = 0; i < history->open.count; i++) {
		const struct open_bar *bar = &history->open.each[i];
		uint16_t *own = &rows[bar->queue][bar->kind != COMMAND_KERNEL];
		int more = MAX(open_sub_lane(&history->open, bar) + 1 - *own, 0);

		*own = (uint16_t)(*own + more);
		count += more;
	}
	allocate(raster, scale, MIN(count, ROWS_MAX));
	for (int queue = 0, row = 0; row < count; queue++)
		for (int kind = 0; kind < TRACKS; kind++) {
			first_rows[queue][kind] = row;
			for (uint16_t sub_lane = 0;
			     sub_lane < rows[queue][kind] && row + sub_lane < ROWS_MAX; sub_lane++)
				raster->rows[row + sub_lane] =
					(struct raster_row){(uint16_t)queue,
							    sub_lane,
							    (uint8_t)kind,
							    row + sub_lane == first_rows[queue][0],
							    out_of_order[queue],
							    has_hidden_queues && sub_lane && !kind};
			row += rows[queue][kind];
		}
}

/* It has an index past the history's end, which no selection can have. */
static void add_open_bar(const struct filler *filler, unsigned number)
{
	const struct history *history = filler->history;
	const struct open_bar *bar = &history->open.each[number];
	struct raster *raster = filler->raster;
	int row = row_of(filler, &(struct command){.queue = bar->queue,
						   .kind = bar->kind,
						   .row = open_sub_lane(&history->open, bar)});
	struct mark mark = {
		bar->span, history->end + number, {bar->name, bar->queue}, bar->kind, false, 1};

	mark.span.end_ns = MIN(mark.span.end_ns, history_span(history).end_ns);

	struct columns columns = columns_of(raster->scale, mark.span);

	if (row < 0 || span_length(mark.span) <= 0 || columns.first == columns.end)
		return;
	if (bar->state == OPEN_WAITING) {
		add_waiting(filler, row, mark.span.start_ns, mark.span.end_ns);
	} else if (bar->state == OPEN_HELD) {
		add_untimed(filler, row, &mark, mark.span.start_ns);
	} else {
		add_mark(raster, row, &mark);
		raster_cell(raster, row, columns.end - 1)->ends_open =
			history->open.now_ns && mark.span.end_ns - raster->scale.cell_ns <=
							scale_window(raster->scale).end_ns;
	}
}

void raster_of_queues(struct raster *raster, const struct history *history,
		      const struct segment_range *only, struct scale scale,
		      struct block_summaries *summaries)
{
	struct filler filler = {raster, history};

	lay_out(raster, history, only, scale, filler.first_rows);
	for (int queue = 0; queue < LANES_MAX; queue++)
		filler.last_end_ns[queue] = NO_TIME;
	filler.waiting_steps =
		memory_zeroed((size_t)raster->row_count * (size_t)(scale.columns + 1), sizeof(int));
	for (unsigned i = 0; i < (only ? 1 : history->segment_count); i++) {
		const struct segment_range *range = only ? only : history->segments[i];

		if (is_shown(range, only, scale))
			add_range(&filler, history_find(history, range, scale_window(scale)),
				  summaries);
	}

	for (unsigned i = 0; i < history->open.count; i++)
		add_open_bar(&filler, i);

	const int *step = filler.waiting_steps;

	for (int row = 0; row < raster->row_count; row++, step++)
		for (int column = 0, waiting = 0; column < scale.columns; column++) {
			waiting += *step++;
			if (waiting > 0)
				raster_cell(raster, row, column)->waiting = true;
		}
	free(filler.waiting_steps);
}

void raster_of_units(struct raster *raster, const struct history *history, unsigned units,
		     unsigned per_row, struct scale scale)
{
	uint64_t end = history->unit_span_end;

	allocate(raster, scale, (int)((units + per_row - 1) / per_row));
	for (int row = 0; row < raster->row_count; row++)
		raster->rows[row] = (struct raster_row){
			.queue = (uint16_t)((unsigned)row * per_row), .first = true};
	for (uint64_t index = end - MIN(end, HISTORY_UNIT_SPANS); index < end; index++) {
		const struct unit_span *stay = &history->unit_spans[index % HISTORY_UNIT_SPANS];

		if (stay->unit >= units || !span_overlaps(stay->span, scale_window(scale)))
			continue;

		unsigned row = stay->unit / per_row;
		struct mark mark = {
			stay->span,     index, {stay->name, stay->stream},
			COMMAND_KERNEL, false, 1.0F / (float)MIN(per_row, units - row * per_row)};

		add_mark(raster, (int)row, &mark);
	}
}
