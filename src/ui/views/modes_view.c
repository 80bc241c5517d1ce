/* The Modes view: the latest measurement of each queue mode, side by side. A key tries them all. */
#include "clgantt/ui/common/mode_tour.h"
#include "clgantt/ui/common/panels.h"

_Static_assert((int)MODE_COUNT == TOUR_MODES, "a tour has a snapshot for each mode");

static int requested(const struct view_context *context)
{
	return (int)context->source->request.workload.settings.mode;
}

static int measured(const struct view_context *context)
{
	return (int)context->measured.result.segment.settings.mode;
}

static void request(struct view_context *context, int mode)
{
	struct settings change = {0};

	settings_set_number(&change, OPTION_MODE, mode);
	context_change(context, &change);
}

static bool is_refused(const struct view_context *context, int mode)
{
	return mode == MODE_OUT_OF_ORDER &&
	       context->measured.result.segment.device.refuses_out_of_order;
}

static const struct mode_switch modes = {mode_names, requested, measured, request, is_refused};

static void tick(void *state, struct view_context *context)
{
	struct mode_tour *tour = state;

	if (tour->serial != context->measured.serial)
		snapshot_take(&tour->each[measured(context)], context);
	tour->serial = context->measured.serial;
	mode_tour_tick(tour, &modes, context);
}

static bool key(void *state, struct view_context *context, enum action_id action, int argument)
{
	if (action == ACTION_TRY_MODES)
		mode_tour_start(state, &modes, context);
	return action == ACTION_TRY_MODES;
}

static void write_note(struct comparison_row *row, const struct mode_tour *tour,
		       const struct view_context *context, int mode)
{
	struct segment same = context->measured.result.segment;

	same.settings.mode = mode;
	if (mode_tour_is_at(tour, mode))
		TEXT_SET(row->note, "measuring");
	else if (row->snapshot->taken && row->snapshot->result.health.other_load > 0)
		TEXT_SET(row->note, "other load");
	else if (row->snapshot->taken)
		segment_describe_change(&same, &row->snapshot->result.segment, row->note,
					sizeof(row->note));
	else if (is_refused(context, mode) || tour->refused[mode])
		TEXT_SET(row->note, "this driver refuses it");
	else if (tour->left)
		TEXT_SET(row->note, "waits for its turn");
	else
		TEXT_SET(row->note, "not run yet: press %d, or M to try each mode", mode + 1);
}

static void draw(void *state, struct view_context *context, struct area area)
{
	const struct mode_tour *tour = state;
	struct comparison_row rows[MODE_COUNT];

	for (int mode = 0; mode < MODE_COUNT; mode++) {
		rows[mode] = (struct comparison_row){mode_names[mode], &tour->each[mode]};
		write_note(&rows[mode], tour, context, mode);
	}

	int y = comparison_draw(area, rows, MODE_COUNT, &context->viewport);

	panels_draw(area_part(area, 0, y, area.box.width, area.box.height), context, NULL);
}

const struct view modes_view = {
	"Modes",    IN_LIVE,      sizeof(struct mode_tour), .needs_room = true, .draw = draw,
	.key = key, .tick = tick, .free = mode_tour_free};
