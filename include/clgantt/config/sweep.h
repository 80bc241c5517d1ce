/*
 * A sweep: several values for each of some settings. Its combinations are numbered from 0, in the
 * order in which they run. Zeroed, it sweeps nothing.
 */
#ifndef CLGANTT_CONFIG_SWEEP_H
#define CLGANTT_CONFIG_SWEEP_H

#include "clgantt/config/settings.h"

enum { SWEEP_COMBINATIONS_MAX = 1000, SWEEP_VALUES_MAX = 256 };

struct sweep {
	struct sweep_axis {
		unsigned count; /* 0 if the setting is not swept */
		size_t used;
		char values[4 * PATH_SIZE]; /* one after another, each with its NUL */
	} axes[OPTION_COUNT];
};

/*
 * Reads a flag's value, which replaces any earlier one. It is one value, or a comma-separated list
 * of values and A..B ranges. `settings` gets the first value; the sweep gets all, if several.
 */
bool sweep_parse(struct sweep *sweep, struct settings *settings, enum option_id id,
		 const char *text, struct error *error);

/* Appends one value to a setting's. */
bool sweep_add_value(struct sweep *sweep, enum option_id id, const char *text, struct error *error);

/* Fails past SWEEP_COMBINATIONS_MAX. The functions below need a sweep that has passed. */
bool sweep_check_size(const struct sweep *sweep, struct error *error);

unsigned sweep_size(const struct sweep *sweep);

/* The OPTION_BITs of the swept settings. */
unsigned sweep_options(const struct sweep *sweep);

/* Whether a setting's values lie along a scale, so that they can make a curve. */
bool sweep_is_scale(enum option_id id);

/*
 * Lists the swept settings and returns their number. The last changes from each combination to the
 * next, and is the one to plot against.
 */
unsigned sweep_order(const struct sweep *sweep, enum option_id ids[OPTION_COUNT]);

const char *sweep_axis_value(const struct sweep_axis *axis, unsigned index);

/* Of a swept setting in a combination. */
const char *sweep_value(const struct sweep *sweep, unsigned combination, enum option_id id);

/* Lays a combination over the settings. */
void sweep_apply(const struct sweep *sweep, unsigned combination, struct settings *settings);

/* A combination's values for those of the OPTION_BITs that are swept: "mode=in-order groups=4". */
void sweep_describe(const struct sweep *sweep, unsigned combination, unsigned options, char *text,
		    size_t size);

#endif
