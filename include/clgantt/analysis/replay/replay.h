/* Runs a section through the simulation, as it was or with changes to the program. */
#ifndef CLGANTT_ANALYSIS_REPLAY_H
#define CLGANTT_ANALYSIS_REPLAY_H

#include "clgantt/analysis/replay/replay_steps.h"
#include "clgantt/analysis/replay/saving.h"

/* Zeroed but for the models of its section, it is new. */
struct replay {
	struct section section;
	struct simulation simulation; /* of the latest run */
	int64_t launch_ns;            /* as from replay_costs_measure */
};

struct replay_outcome {
	int64_t length_ns; /* in place of the section's span; NO_TIME if it cannot be replayed */
	unsigned assumptions;
};

/* `first` and `end` are as for section_read. */
void replay_open(struct replay *replay, const struct replay_log *log, unsigned first, unsigned end,
		 unsigned device);
struct replay_outcome replay_run(struct replay *replay, unsigned changes);
/* A step's record, with the times that it had in the latest run. */
struct command replay_command(const struct replay *replay, uint32_t number);
void replay_close(struct replay *replay);

#endif
