/* What kept commands in order under `watch -m multi-queue`. Zeroed, nothing has. */
#ifndef CLGANTT_ANALYSIS_SPREAD_OBSTACLES_H
#define CLGANTT_ANALYSIS_SPREAD_OBSTACLES_H

#include "clgantt/trace/call_site.h"
#include "clgantt/trace/device_trace.h"

enum { OBSTACLE_TEXT_SIZE = 640 };

struct spread_obstacles {
	struct id_map tallies; /* by reason, kernel and argument */
	uint64_t kernels;
	/* The last kernel, and the last thing since then that ran as written or held the host. */
	struct access accesses[ACCESSES_MAX];
	size_t access_count;
	uint8_t last_stream;
	struct obstacle {
		const struct device_trace *device;
		uint16_t name, site;
		uint8_t reason, argument;
	} last, between;
};

/* Takes every record, in the order of their calls. */
void spread_obstacles_add(struct spread_obstacles *obstacles, const struct device_trace *device,
			  const struct command *command, struct access_list accesses);
/* A sentence on what held back most kernels; empty if most could run beside the one before. */
void spread_obstacles_describe(const struct spread_obstacles *obstacles,
			       const struct call_sites *sites, char text[OBSTACLE_TEXT_SIZE]);
/* Leaves it empty. */
void spread_obstacles_clear(struct spread_obstacles *obstacles);

#endif
