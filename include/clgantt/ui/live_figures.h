/* Keeps the figures and the picture of a running source up to date. */
#ifndef CLGANTT_UI_LIVE_FIGURES_H
#define CLGANTT_UI_LIVE_FIGURES_H

#include "clgantt/analysis/findings/steady_diagnosis.h"
#include "clgantt/ui/common/view_context.h"

/* Zeroed, it is new. */
struct live_figures {
	int64_t measured_ns;
	struct result latest; /* shown only if its verdict is the steady one */
	struct steady_diagnosis steady;
	/* The last settled run with profiling off, and with it on. */
	struct profiling_run {
		bool known;
		struct settings settings;
		double wall_speedup;
	} runs[2];
};

/* Measures the last two seconds again, and moves the viewport on, if that is due. */
void live_figures_tick(struct live_figures *live, struct view_context *context);
void live_figures_free(struct live_figures *live);

#endif
