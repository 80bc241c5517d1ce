/* Asks a source for one mode after another, and waits for the figures of each. */
#include "clgantt/ui/common/mode_tour.h"

#include <string.h>

/* The first settled figures cover too little time to be compared. */
enum { ROUNDS_EACH = 3 };

static void try_next(struct mode_tour *tour, const struct mode_switch *modes,
		     struct view_context *context)
{
	tour->mode = (tour->mode + 1) % TOUR_MODES;
	if (tour->left > 1 && modes->is_refused && modes->is_refused(context, tour->mode)) {
		tour->mode = (tour->mode + 1) % TOUR_MODES;
		tour->left--;
	}
	modes->request(context, tour->mode);
	tour->settings = context->source->request.workload.settings;
}

void mode_tour_start(struct mode_tour *tour, const struct mode_switch *modes,
		     struct view_context *context)
{
	if (tour->left)
		return;
	mode_tour_free(tour);
	memset(tour->refused, 0, sizeof(tour->refused));
	tour->left = TOUR_MODES;
	tour->mode = modes->requested(context);
	try_next(tour, modes, context);
}

static bool has_user_taken_over(const struct mode_tour *tour, const struct mode_switch *modes,
				const struct view_context *context)
{
	const struct request *request = &context->source->request;

	return !request->refused &&
	       (modes->requested(context) != tour->mode ||
		settings_difference(&request->workload.settings, &tour->settings));
}

static bool has_measured_enough(const struct mode_tour *tour, const struct mode_switch *modes,
				const struct view_context *context)
{
	return !context_is_changing(context) && modes->measured(context) == tour->mode &&
	       tour->each[tour->mode].taken && context->measured.settled &&
	       context->measured.rounds >= ROUNDS_EACH;
}

void mode_tour_tick(struct mode_tour *tour, const struct mode_switch *modes,
		    struct view_context *context)
{
	bool refused = context->source->request.refused;

	if (tour->left &&
	    (context->source->state == SOURCE_ENDED || has_user_taken_over(tour, modes, context)))
		tour->left = 0;
	if (!tour->left || !(refused || has_measured_enough(tour, modes, context)))
		return;
	tour->refused[tour->mode] = refused;
	if (--tour->left)
		try_next(tour, modes, context);
	else
		context_notify(context, "Each mode has been tried; %s goes on running.",
			       modes->names[modes->requested(context)]);
}

void mode_tour_free(void *state)
{
	struct mode_tour *tour = state;

	for (int mode = 0; mode < TOUR_MODES; mode++)
		snapshot_clear(&tour->each[mode]);
}
