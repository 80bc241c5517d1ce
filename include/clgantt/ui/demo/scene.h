/*
 * A scene of the demo runs the same work two or three times, as A, B and C, with one line of code
 * changed. This is what it is made of, and what is kept of its measurements.
 */
#ifndef CLGANTT_UI_DEMO_SCENE_H
#define CLGANTT_UI_DEMO_SCENE_H

#include "clgantt/base/units.h"
#include "clgantt/ui/common/comparison.h"

/* The third run is made only if the second brought no gain. */
enum { RUNS_USUAL = 2, RUNS_MAX = 3, BURST_KERNELS = 4 };

/* What a scene's runs are compared by. The first two need a burst, the others a steady flow. */
enum metric { BY_OVERTAKING, BY_TIME, BY_SPEEDUP, BY_RATE };

/* How a scene chooses its work-groups. */
enum scene_groups { GROUPS_ONE, GROUPS_RISING, GROUPS_FILLING, GROUPS_FILLING_TWICE };

/* A listing ends with a line that has no text. */
struct code_line {
	const char *text, *comment;
	char run; /* the letter of the one run that has this line; 0 if all have it */
};

struct scene_result;

struct scene {
	const char *title;
	const char *setup;
	const char *settings; /* of all its runs: key=value, with spaces between */
	struct run {
		const char *label; /* NULL where there is no third run */
		const char *settings;
	} runs[RUNS_MAX];
	const struct code_line *listing, *listing_of_three;
	enum metric metric;
	/* Appends what the runs that have been shown say. */
	void (*caption)(const struct scene_result *measured, char *text, size_t size);
	enum scene_groups groups;
	bool by_kernel; /* its bars are coloured by kernel, not by stream */
};

/* All that is drawn or said of a run comes from its one snapshot. */
struct run_result {
	struct snapshot snapshot; /* of bursts, it holds only the quickest, numbered from 1 */
	const struct mix *mix;
	unsigned bursts;   /* that it was chosen from */
	double other_load; /* the most cores that other programs took */
	char refusal[256]; /* why the device would not run it */
};

/* The runs pass through measuring and then showing, in their order. Zeroed, it is not begun. */
struct scene_result {
	const struct scene *scene;
	struct run_result runs[RUNS_MAX];
	unsigned run_count;
	unsigned measured, shown; /* the runs that are past each */
	int64_t replayed_ns;      /* how far the next run's replay has got, in the run's time */
	char speedups[256];       /* the speed-up at each count of work-groups */
};

/* What the changed line did, against the first run. */
enum effect { EFFECT_REFUSED, EFFECT_SPOILT, EFFECT_NONE, EFFECT_GAIN, EFFECT_LOSS };

static inline bool scene_has_bursts(const struct scene *scene)
{
	return scene->metric <= BY_TIME;
}

static inline char run_letter(unsigned run)
{
	return (char)('A' + run);
}

static inline bool scene_is_over(const struct scene_result *measured)
{
	return measured->shown == measured->run_count;
}

/* A scene that was left before its second run was measured has nothing to compare. */
static inline bool scene_was_skipped(const struct scene_result *measured)
{
	return measured->measured < RUNS_USUAL;
}

static inline unsigned scene_last_run(const struct scene_result *measured)
{
	return MAX(measured->measured, RUNS_USUAL) - 1;
}

/* The number of runs to draw. A third is left out until its turn has come. */
static inline unsigned scene_runs_in_sight(const struct scene_result *measured)
{
	return measured->shown < RUNS_USUAL ? RUNS_USUAL : measured->run_count;
}

const struct code_line *scene_listing(const struct scene_result *measured);
struct label scene_run_label(const struct scene_result *measured, unsigned run);

/* Renews a run's snapshot from the latest measurement. False if that holds no whole burst yet. */
bool scene_take(struct scene_result *measured, unsigned run, const struct view_context *context);
void scene_clear(struct scene_result *measured);

/* The most cores that other programs took during the runs that have been shown. */
double scene_other_load(const struct scene_result *measured);
enum effect scene_effect(const struct scene_result *measured, unsigned run);
/* A run's figure by the scene's metric, as its heading shows it. */
struct label scene_figure(const struct scene_result *measured, unsigned run);

#endif
