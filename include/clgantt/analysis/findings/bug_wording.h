/* What each finding about a bug in a watched program says. */
#ifndef CLGANTT_ANALYSIS_BUG_WORDING_H
#define CLGANTT_ANALYSIS_BUG_WORDING_H

#include "clgantt/analysis/findings/findings.h"

finding_words words_stuck, words_race, words_possible_race, words_missing_flush, words_leak,
	words_needless_dependency;

/* Also that of a program that is stuck for want of a flush. */
extern const char missing_flush_advice[];

/* Does nothing for site 0, or once the finding has as many as it can hold. */
void finding_add_site(struct finding *finding, uint16_t site, uint64_t count, const char *label);
/* "another " where both have one name, for "such as blur after another blur". */
const char *another_if_alike(const struct independent_pair *pair);

/* The words of `stuck` for a stall at STALL_ADDED_ORDER. */
void describe_added_order(const struct stall *stall, struct finding *finding);

#endif
