/* Runs a plan: keeps its streams full, polls their events, and feeds on what has finished. */
#ifndef CLGANTT_DEVICE_PUMP_H
#define CLGANTT_DEVICE_PUMP_H

#include "clgantt/device/plan.h"
#include "clgantt/device/quota.h"
#include "clgantt/trace/feed.h"

/* Asked between polls; `moved` says that a command has finished since the last time. */
struct overseer {
	bool (*carry_on)(void *context, bool moved);
	void *context;
};

/*
 * Announces the plan's segment under `number`, and returns once all its commands are in the feed.
 * After a failure, commands may be in flight still, and the plan and its rig must be left alone.
 */
bool pump_run(struct plan *plan, uint32_t number, struct quota quota, struct overseer overseer,
	      struct feed *feed, struct error *error);

#endif
