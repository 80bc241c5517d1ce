/* The figures of a run: where its time went, the host's calls and their sites, and its bugs. */
#ifndef CLGANTT_ANALYSIS_RUN_FIGURES_H
#define CLGANTT_ANALYSIS_RUN_FIGURES_H

#include "clgantt/analysis/bugs/hazards.h"
#include "clgantt/analysis/figures/device_turns.h"
#include "clgantt/analysis/figures/memory_use.h"
#include "clgantt/analysis/figures/site_table.h"
#include "clgantt/analysis/figures/spread_obstacles.h"
#include "clgantt/analysis/figures/time_division.h"
#include "clgantt/analysis/loop/iterations.h"
#include "clgantt/trace/launch_shape.h"
#include "clgantt/trace/outcome.h"
#include "clgantt/trace/ownership.h"
#include "clgantt/trace/stall.h"

/*
 * The host's calls by name: how many, how long, and how many fell between kernels. Zeroed, there
 * are none.
 */
enum { CALLS_LISTED = 32 };

struct call_figures {
	char name[64];
	uint8_t kind;
	uint64_t count;
	int64_t total_ns;
	uint64_t made_between_kernels; /* the first kernel and the last */
	/* The same, but without the waits that found their work already done. */
	uint64_t between_kernels;
	int64_t between_kernels_ns;
};

struct call_list {
	unsigned count;
	struct call_figures *each; /* the longest in total first */
};

struct call_stats {
	struct id_map by_name; /* from a device's name to its place in `entries`, plus 1 */
	struct call_entry *entries;
	size_t count, capacity;
	uint64_t kernels;
};

/* Takes every record, in the order of their calls. */
void call_stats_add(struct call_stats *stats, const struct ordered *ordered);
/* Replaces what the list held. */
void call_stats_read(const struct call_stats *stats, struct call_list *list);
/* Leaves it empty. */
void call_stats_clear(struct call_stats *stats);

/* The call sites behind each kind of finding. Zeroed, there are none. */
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

/* Of all the devices that a program used, and of its host. It owns its lists. */
struct run_figures {
	/* These are of the span that is observed. */
	struct run_time time;
	struct device_shares devices;
	struct call_list calls;
	struct site_figures site_uses;
	struct site_table by_site;
	/* The rest is of the whole run so far, since a bug that was seen stays one. */
	struct run_time whole_time;
	struct device_shares whole_devices;
	struct iterations iterations; /* once the run has ended */
	struct hazard_figures hazards;
	char spread_obstacle[OBSTACLE_TEXT_SIZE];
	struct memory_figures memory;
	struct repeat_figures repeats;
	struct stall stall;
	const struct ownership *ownership;       /* the trace's; NULL where nothing has run */
	const struct outcome *outcome;           /* the same */
	const struct suppressions *suppressions; /* the analysis's; NULL for none */
	const struct call_sites *sites;          /* the trace's; NULL where nothing has run */
	const struct launch_shapes *shapes;      /* the same */
	bool incomplete;                         /* as in struct trace */
};

/* Replaces what `to` held. */
void run_figures_copy(struct run_figures *to, const struct run_figures *from);
void run_figures_free(struct run_figures *run);

/* Makes those of a run's figures that are of a span. Zeroed, it is empty. */
struct run_builder {
	struct time_division division;
	struct device_turns turns;
	struct call_stats calls;
	struct site_stats sites;
	struct site_table_builder by_site;
};

/* Takes every record, in the order of their calls. */
void run_builder_add(struct run_builder *builder, const struct ordered *ordered);
/* Replaces the figures that are of a span. `run` must have its `outcome`. */
void run_builder_read(const struct run_builder *builder, struct run_figures *run);
/* Leaves it empty. */
void run_builder_clear(struct run_builder *builder);

#endif
