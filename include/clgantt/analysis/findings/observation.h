/* What a diagnosis is made from. */
#ifndef CLGANTT_ANALYSIS_OBSERVATION_H
#define CLGANTT_ANALYSIS_OBSERVATION_H

#include "clgantt/analysis/bugs/hazards.h"
#include "clgantt/analysis/figures/call_stats.h"
#include "clgantt/analysis/figures/figures.h"
#include "clgantt/analysis/figures/site_stats.h"
#include "clgantt/analysis/figures/time_division.h"
#include "clgantt/trace/program_state.h"

enum verdict {
	VERDICT_UNKNOWN,
	VERDICT_SERIAL,
	VERDICT_NO_GAIN,
	VERDICT_UNVERIFIED,
	VERDICT_CONCURRENT
};

/* Of all the devices that a program used, and of its host. */
struct run_figures {
	struct run_time time;
	struct call_list calls;
	struct hazard_figures hazards;
	struct program_state program;
	struct site_figures site_uses;
	const struct call_sites *sites; /* the trace's; NULL where nothing has run */
	bool incomplete;                /* as in struct trace */
};

struct observation {
	const struct segment *segment;
	const struct health *health;
	const struct figures *figures;
	const struct run_figures *run;
	double twin_wall_speedup; /* of the same settings with profiling the other way, or NAN */
	enum verdict verdict;     /* set by diagnose, before it tries the findings */
};

#endif
