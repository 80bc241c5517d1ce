/* What the whole order and the accesses show: races, needless waits and missing flushes. */
#ifndef CLGANTT_ANALYSIS_HAZARDS_H
#define CLGANTT_ANALYSIS_HAZARDS_H

#include "clgantt/analysis/bugs/independence.h"
#include "clgantt/analysis/bugs/races.h"
#include "clgantt/analysis/bugs/wait_purposes.h"

/* Waits for a command whose queue nothing flushed. All but the count is of the first. */
struct missing_flush {
	uint64_t count;
	const char *wait_name, *name;
	uint16_t wait_site, site, queue;
};

struct hazard_figures {
	bool known; /* the source records accesses */
	struct race_figures races;
	struct independence_figures independence;
	struct purpose_figures purposes;
	struct missing_flush missing_flush;
};

struct hazards *hazards_new(const struct call_sites *sites,
			    const struct suppressions *suppressions);
/* Takes every record of a run, in the order of their calls. */
void hazards_add(struct hazards *hazards, const struct ordered *ordered);
/* Says that no record will follow. */
void hazards_finish(struct hazards *hazards);
void hazards_read(const struct hazards *hazards, struct hazard_figures *figures);
void hazards_free(struct hazards *hazards);

#endif
