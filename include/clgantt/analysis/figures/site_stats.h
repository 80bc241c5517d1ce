/* The call sites behind each kind of finding. Zeroed, there are none. */
#ifndef CLGANTT_ANALYSIS_SITE_STATS_H
#define CLGANTT_ANALYSIS_SITE_STATS_H

#include "clgantt/analysis/order/order.h"
#include "clgantt/base/id_map.h"

enum site_role {
	SITES_NONE,
	SITES_OF_KERNELS,
	SITES_OF_TRANSFERS,
	SITES_OF_PAGEABLE,
	SITES_OF_QUEUES,       /* where those were made that have kernels */
	SITES_OF_DEPENDENCIES, /* of the wait lists, barriers and user events that held work back */
	SITES_OF_UNFLUSHED,
	SITES_AFTER_HOST, /* of kernels that the host was late with */
	/* These count from the first kernel on. */
	SITES_OF_WAITS,
	SITES_OF_BUILDS,
	SITES_OF_SETUP,
	SITE_ROLE_COUNT
};

enum { SITES_PER_ROLE = 3 };

/* For each role, the weightiest first. A count of 0 ends the list. */
struct site_figures {
	struct site_use {
		uint16_t site;
		uint64_t count;
		double weight_ns;
	} by_role[SITE_ROLE_COUNT][SITES_PER_ROLE];
};

struct site_stats {
	struct id_map uses;   /* by role and site */
	struct id_map queues; /* by device and lane */
	int64_t last_enqueue_ns;
	bool has_kernel;
};

/* Takes every record, in the order of their calls. */
void site_stats_add(struct site_stats *stats, const struct ordered *ordered);
void site_stats_read(const struct site_stats *stats, struct site_figures *figures);
/* Leaves it empty. */
void site_stats_clear(struct site_stats *stats);

#endif
