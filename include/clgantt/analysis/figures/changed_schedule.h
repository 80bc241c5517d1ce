/*
 * What `watch --verify` and `watch -m in-order` did to a run, so that neither the program nor the
 * driver is held to account for it.
 */
#ifndef CLGANTT_ANALYSIS_CHANGED_SCHEDULE_H
#define CLGANTT_ANALYSIS_CHANGED_SCHEDULE_H

#include "clgantt/analysis/findings/diagnosis.h"

/* Takes work, of which `range` counts. */
void changed_schedule_count(struct added_figures *added, const struct command *command,
			    struct span range);
/* Takes the samples out of the concurrency and the speed-up, which are otherwise complete. */
void changed_schedule_discount(struct figures *figures);

/* Whether a finding must be left out, since the added order may be all that it shows. */
bool changed_schedule_hides(const struct figures *figures, enum finding_id id);
/* Where the added order decided how commands overlapped, corrects the verdict and its words. */
void changed_schedule_describe(const struct figures *figures, struct diagnosis *diagnosis);

#endif
