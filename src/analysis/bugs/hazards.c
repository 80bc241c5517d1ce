/* Feeds the records to the graph, and its nodes to each check. */
#include "clgantt/analysis/bugs/hazards.h"

#include "clgantt/analysis/thresholds.h"

#include <stdlib.h>

struct hazards {
	struct happens_before *graph;
	struct races *races;
	struct independence *independence;
	struct wait_purposes purposes;
	/* Commands that may not have been flushed. A callback does not clear them. */
	struct record_set unflushed;
	struct missing_flush missing_flush;
	uint64_t checked, unchecked;
	const struct call_sites *sites;
	const struct suppressions *suppressions;
};

struct hazards *hazards_new(const struct call_sites *sites, const struct suppressions *suppressions)
{
	struct hazards *hazards = memory_zeroed(1, sizeof(*hazards));

	hazards->sites = sites;
	hazards->suppressions = suppressions;
	hazards->graph = happens_before_new();
	hazards->races = races_new(hazards->graph, sites, suppressions);
	hazards->independence = independence_new(hazards->graph);
	return hazards;
}

void hazards_free(struct hazards *hazards)
{
	independence_free(hazards->independence);
	races_free(hazards->races);
	happens_before_free(hazards->graph);
	free(hazards);
}

/* A single status query that finds a command complete has not waited for it. */
static bool has_waited(const struct node *call)
{
	return call->kind == COMMAND_WAIT || call->end_ns > call->start_ns;
}

static bool is_suppressed(const struct hazards *hazards, const struct node *node)
{
	return site_is_suppressed(hazards->suppressions, hazards->sites, node->site,
				  "missing-flush",
				  node->kind == COMMAND_KERNEL ? node->name : NULL);
}

/* Another thread's command is left alone, since that thread may be about to flush it. */
static void check_flushes(struct hazards *hazards, struct node *wait)
{
	struct happens_before *graph = hazards->graph;
	struct record_set awaited = hazards->unflushed;

	record_set_intersect(&awaited, wait->ancestors, graph->now);
	record_set_subtract(&hazards->unflushed, &awaited, graph->now);
	FOR_EACH_RECORD (number, &awaited, graph->now) {
		const struct node *node = happens_before_node(graph, number);

		if (!node || node->queue->flushed > number || node->thread != wait->thread ||
		    is_suppressed(hazards, node) || is_suppressed(hazards, wait))
			continue;
		if (has_waited(wait) && !hazards->missing_flush.count++)
			hazards->missing_flush = (struct missing_flush){
				1, wait->name, node->name, wait->site, node->site, node->lane};
		return;
	}
}

static bool is_call_for_completion(const struct node *wait)
{
	return (wait->kind == COMMAND_WAIT || wait->kind == COMMAND_QUERY) &&
	       !(wait->flags & COMMAND_IN_CALLBACK);
}

static void end_waits_before(struct hazards *hazards, const struct command *next)
{
	for (struct node *wait = NULL; (wait = happens_before_returned(hazards->graph, next));) {
		if (is_call_for_completion(wait)) {
			check_flushes(hazards, wait);
			if (has_waited(wait))
				wait_purposes_add_wait(&hazards->purposes, hazards->graph, wait);
		}
		independence_add_wait(hazards->independence, wait);
		happens_before_learn(hazards->graph, wait);
	}
}

void hazards_add(struct hazards *hazards, const struct ordered *ordered)
{
	const struct command *command = &ordered->command;

	end_waits_before(hazards, command);

	struct node *node = happens_before_add(hazards->graph, ordered);
	bool whole = node && !(command->flags & COMMAND_ACCESSES_UNKNOWN);

	hazards->checked += command_is_work(command) && whole;
	hazards->unchecked += command_is_work(command) && !whole;
	if (node && node->access_count && command_is_work(command))
		races_check(hazards->races, node);
	if (node && node->is_work)
		wait_purposes_add_work(&hazards->purposes, hazards->graph, node);
	if (node && node->queue) {
		independence_add(hazards->independence, node, ordered->edges);
		record_set_add(&hazards->unflushed, node->number);
	}
	if (happens_before_time(command) != NO_TIME)
		races_settle(hazards->races, happens_before_time(command) - ORDER_SLACK_NS);
}

void hazards_finish(struct hazards *hazards)
{
	end_waits_before(hazards, NULL);
	races_settle(hazards->races, INT64_MAX);
}

void hazards_read(const struct hazards *hazards, struct hazard_figures *figures)
{
	figures->known = true;
	races_read(hazards->races, &figures->races);
	figures->races.checked = hazards->checked;
	figures->races.unchecked = hazards->unchecked;
	independence_read(hazards->independence, &figures->independence);
	figures->purposes = hazards->purposes.figures;
	figures->missing_flush = hazards->missing_flush;
}
