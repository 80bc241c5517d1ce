/*
 * Runs a section through the simulation, as it was or with changes to the program. No command is
 * slowed by another, so where a change makes more of them overlap, the outcome is the best case.
 */
#ifndef CLGANTT_ANALYSIS_REPLAY_H
#define CLGANTT_ANALYSIS_REPLAY_H

#include "clgantt/analysis/replay/replay_overlap.h"
#include "clgantt/analysis/replay/saving.h"

/* Zeroed but for the models of its section, it is new. */
struct replay {
	struct section section;
	struct simulation simulation; /* of the latest run */
	int64_t launch_ns;            /* as from replay_costs_measure */
	/*
	 * If set, commands wait their turn for an engine, which gives a schedule that can be drawn.
	 * Else the engines' limits only delay the end, so that no order of turns could be quicker.
	 */
	bool takes_turns;
};

struct replay_outcome {
	int64_t length_ns; /* in place of the section's span; NO_TIME if it cannot be replayed */
	unsigned assumptions;
	struct replay_overlap overlap;
};

/* `first` and `end` are as for section_read. */
void replay_open(struct replay *replay, const struct replay_log *log, unsigned first, unsigned end,
		 unsigned device);
struct replay_outcome replay_run(struct replay *replay, unsigned changes);
/* A step's record, with the times that it had in the latest run. */
struct command replay_command(const struct replay *replay, uint32_t number);
void replay_close(struct replay *replay);

#endif
