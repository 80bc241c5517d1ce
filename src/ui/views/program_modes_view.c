/* The Modes view of a watched program: its latest measurement in each mode. */
#include "clgantt/ui/common/mode_tour.h"
#include "clgantt/watch/order_request.h"

#include <math.h>

_Static_assert((int)PROGRAM_MODE_COUNT == TOUR_MODES, "a tour has a snapshot for each mode");

enum { NOTE_ROWS = 2, OBSTACLE_ROWS = 4 };

static int requested(const struct view_context *context)
{
	return (int)order_mode(context->source->order);
}

static int measured(const struct view_context *context)
{
	return (int)context->measured.mode;
}

static void request(struct view_context *context, int mode)
{
	context->source->order = order_with_mode(context->source->order, (enum program_mode)mode);
}

static const struct mode_switch modes = {program_mode_names, requested, measured, request};

static void tick(void *state, struct view_context *context)
{
	struct mode_tour *tour = state;
	const struct measurement *latest = &context->measured;

	if (tour->serial != latest->serial && latest->settled &&
	    latest->mode == context_latest(context)->mode) {
		snapshot_take(&tour->each[latest->mode], context);
		history_keep_last_mode(&tour->each[latest->mode].history);
	}
	tour->serial = latest->serial;
	mode_tour_tick(tour, &modes, context);
}

static bool key(void *state, struct view_context *context, enum action_id action, int argument)
{
	if (action == ACTION_TRY_MODES)
		mode_tour_start(state, &modes, context);
	return action == ACTION_TRY_MODES;
}

static const char *why_not_measured(const struct mode_tour *tour,
				    const struct view_context *context)
{
	if (context->source->state == SOURCE_ENDED)
		return "not measured before the program ended; see clgantt try";
	return tour->left ? "waits for its turn" : "not run yet: press m, or M to try each mode";
}

static void write_note(struct comparison_row *row, const struct mode_tour *tour,
		       const struct view_context *context, enum program_mode mode)
{
	const struct snapshot *written = &tour->each[PROGRAM_AS_WRITTEN];

	/* A mode holds only for new commands, and a program may have enqueued far ahead. */
	if (mode_tour_is_at(tour, (int)mode))
		TEXT_SET(row->note, "%s",
			 context_latest(context)->mode == mode
				 ? "measuring"
				 : "waits for the commands that are enqueued already");
	else if (!row->snapshot->taken)
		TEXT_SET(row->note, "%s", why_not_measured(tour, context));
	else if (written->taken && written->result.figures.launches_per_second > 0)
		row->speedup = row->snapshot->result.figures.launches_per_second /
			       written->result.figures.launches_per_second;
}

static void draw(void *state, struct view_context *context, struct area area)
{
	const struct mode_tour *tour = state;
	const char *obstacle = tour->each[PROGRAM_MULTI_QUEUE].result.run.spread_obstacle;
	struct comparison_row rows[PROGRAM_MODE_COUNT];

	for (enum program_mode mode = 0; mode < PROGRAM_MODE_COUNT; mode++) {
		rows[mode] = (struct comparison_row){program_mode_names[mode], &tour->each[mode],
						     .compares_rates = true, .speedup = NAN};
		write_note(&rows[mode], tour, context, mode);
	}

	int y = comparison_draw(
		area_part(area, 0, 0, area.box.width,
			  area.box.height - (*obstacle ? OBSTACLE_ROWS : NOTE_ROWS)),
		rows, PROGRAM_MODE_COUNT, &context->viewport);

	area_paragraph(area_part(area, 1, y, area.box.width - 2, area.box.height - y), 0, 0,
		       ROLE_DIM,
		       *obstacle ? obstacle
				 : "The speed-up is the rate of launches against as-written, so it "
				   "holds only while the program repeats the same work. clgantt "
				   "try compares whole runs.");
}

const struct view program_modes_view = {
	"Modes",    IN_WATCH,     sizeof(struct mode_tour), .needs_room = true, .draw = draw,
	.key = key, .tick = tick, .free = mode_tour_free};
