/* The verdict of a diagnosis. It rests on the figures as measured, and on no finding. */
#ifndef CLGANTT_ANALYSIS_VERDICT_H
#define CLGANTT_ANALYSIS_VERDICT_H

#include "clgantt/analysis/findings/diagnosis.h"

enum verdict verdict_of(const struct observation *seen);
/* Whether the kernels are slower for overlapping. `seen` has its verdict. */
bool verdict_is_loss(const struct observation *seen);
/*
 * Writes `outcome`, `aside` and `all_clear`, once the diagnosis has its verdict and overhead. The
 * verdict becomes unknown if --verify made most kernels run alone.
 */
void verdict_describe(const struct observation *seen, struct diagnosis *diagnosis);

/* Whether `watch` changed the order so much that the overlap says nothing about the program. */
bool added_order_dominates(const struct figures *figures);

#endif
