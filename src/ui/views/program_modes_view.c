/* The Modes view of a watched program: its latest measurement in each mode. A key tries them all.
 */
#include "clgantt/ui/common/comparison.h"
#include "clgantt/watch/order_request.h"

#include <math.h>

/* The first settled figures cover too little time to be compared. */
enum { ROUNDS_EACH = 3 };
enum { NOTE_ROWS = 2, OBSTACLE_ROWS = 4 };

struct program_modes {
	uint64_t serial; /* of the last measurement taken */
	struct snapshot each[PROGRAM_MODE_COUNT];
	/* Each mode is tried in turn, ending with the one that was running. */
	int left; /* the modes still to be measured, with the present one; 0 at rest */
	enum program_mode asked;
};

static void try_next_mode(struct program_modes *modes, struct source *source)
{
	modes->asked = (order_mode(source->order) + 1) % PROGRAM_MODE_COUNT;
	source->order = order_with_mode(source->order, modes->asked);
}

static void tick(void *state, struct view_context *context)
{
	struct program_modes *modes = state;
	const struct measurement *measured = &context->measured;
	bool is_new = modes->serial != measured->serial && measured->settled;

	modes->serial = measured->serial;
	if (is_new && measured->mode == context_latest(context)->mode) {
		snapshot_take(&modes->each[measured->mode], context);
		history_keep_last_mode(&modes->each[measured->mode].history);
	}
	if (order_mode(context->source->order) != modes->asked)
		modes->left = 0; /* the user has taken over */
	if (!modes->left || !is_new || measured->mode != modes->asked ||
	    measured->rounds < ROUNDS_EACH)
		return;
	if (--modes->left)
		try_next_mode(modes, context->source);
	else
		context_notify(context, "Each mode has been tried; the program goes on %s.",
			       program_mode_names[modes->asked]);
}

static void clear_snapshots(void *state)
{
	struct program_modes *modes = state;

	for (int mode = 0; mode < PROGRAM_MODE_COUNT; mode++)
		snapshot_clear(&modes->each[mode]);
}

static bool key(void *state, struct view_context *context, enum action_id action, int argument)
{
	struct program_modes *modes = state;

	if (action == ACTION_TRY_MODES && !modes->left) {
		clear_snapshots(modes);
		modes->left = PROGRAM_MODE_COUNT;
		try_next_mode(modes, context->source);
	}
	return action == ACTION_TRY_MODES;
}

static void write_note(struct comparison_row *row, const struct program_modes *modes,
		       enum program_mode mode)
{
	const struct snapshot *written = &modes->each[PROGRAM_AS_WRITTEN];

	if (modes->left && mode == modes->asked)
		TEXT_SET(row->note, "measuring");
	else if (!row->snapshot->taken)
		TEXT_SET(row->note, "%s",
			 modes->left ? "waits for its turn"
				     : "not run yet: press m, or M to try each mode");
	else if (written->taken && written->result.figures.launches_per_second > 0)
		row->speedup = row->snapshot->result.figures.launches_per_second /
			       written->result.figures.launches_per_second;
}

static void draw(void *state, struct view_context *context, struct area area)
{
	const struct program_modes *modes = state;
	const char *obstacle = modes->each[PROGRAM_MULTI_QUEUE].result.run.spread_obstacle;
	struct comparison_row rows[PROGRAM_MODE_COUNT];

	for (enum program_mode mode = 0; mode < PROGRAM_MODE_COUNT; mode++) {
		rows[mode] = (struct comparison_row){program_mode_names[mode], &modes->each[mode],
						     .compares_rates = true, .speedup = NAN};
		write_note(&rows[mode], modes, mode);
	}

	int y = comparison_draw(
		area_part(area, 0, 0, area.box.width,
			  area.box.height - (*obstacle ? OBSTACLE_ROWS : NOTE_ROWS)),
		rows, PROGRAM_MODE_COUNT, &context->viewport);

	area_paragraph(
		area_part(area, 1, y, area.box.width - 2, area.box.height - y), 0, 0, ROLE_DIM,
		*obstacle ? obstacle
			  : "The speed-up compares rates, so it holds only while the program "
			    "repeats the same work. clgantt try compares whole runs.");
}

const struct view program_modes_view = {
	"Modes",    IN_WATCH,     sizeof(struct program_modes), .needs_room = true, .draw = draw,
	.key = key, .tick = tick, .free = clear_snapshots};
