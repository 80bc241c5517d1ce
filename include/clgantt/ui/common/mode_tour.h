/*
 * Runs each mode of a source in turn, for long enough to measure it, and ends with the one that was
 * running. Both Modes views use it: for the worker's queue modes, and for a watched program's.
 */
#ifndef CLGANTT_UI_COMMON_MODE_TOUR_H
#define CLGANTT_UI_COMMON_MODE_TOUR_H

#include "clgantt/ui/common/comparison.h"

enum { TOUR_MODES = 3 };

/* How a source is switched between its modes, which are numbered from 0. */
struct mode_switch {
	const char *const *names;
	int (*requested)(const struct view_context *context);
	int (*measured)(const struct view_context *context); /* the mode of the screen's figures */
	void (*request)(struct view_context *context, int mode);
	/* Whether it is known not to run, and so is not asked for. May be NULL. */
	bool (*is_refused)(const struct view_context *context, int mode);
};

/* Zeroed, it is at rest and has measured nothing. */
struct mode_tour {
	struct snapshot each[TOUR_MODES]; /* the view takes these, whether or not a tour is on */
	uint64_t serial;                  /* of the last measurement that the view has seen */
	bool refused[TOUR_MODES];         /* when each was last tried */
	int left;                         /* the modes still to be measured, with the present one */
	int mode;                         /* the present one */
	struct settings settings;         /* that the source had then; a change is the user's */
};

/* Forgets all snapshots and begins, unless a tour is on already. */
void mode_tour_start(struct mode_tour *tour, const struct mode_switch *modes,
		     struct view_context *context);
/* Goes on to the next mode when that is due. It stops if the user takes over or the source ends. */
void mode_tour_tick(struct mode_tour *tour, const struct mode_switch *modes,
		    struct view_context *context);

static inline bool mode_tour_is_at(const struct mode_tour *tour, int mode)
{
	return tour->left && tour->mode == mode;
}

/* The operation of a view whose state is a struct mode_tour. */
void mode_tour_free(void *state);

#endif
