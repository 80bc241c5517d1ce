/* The figures of each kernel, by name. Zeroed, a roster is empty. */
#ifndef CLGANTT_ANALYSIS_ROSTER_H
#define CLGANTT_ANALYSIS_ROSTER_H

#include "clgantt/analysis/figures.h"

struct roster {
	struct roster_entry *entries;
	size_t count;
};

void roster_add(struct roster *roster, uint16_t name, int64_t length_ns);

/* Adds to the time for which kernels of that name had company. */
void roster_credit(struct roster *roster, uint16_t name, int64_t shared_ns);

/* Lists the longest in total, and frees what it held. */
void roster_finish(struct roster *roster, struct figures *figures);

#endif
