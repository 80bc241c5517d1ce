/* Adds up kernels' work in bins of time. */
#include "clgantt/trace/device_trace.h"

#include "clgantt/base/text.h"

#include <string.h>

static int64_t bin_of(int64_t time_ns)
{
	return MAX(time_ns, 0) / SPEEDUP_BIN_NS;
}

void speedup_log_add(struct speedup_log *speedups, const struct command *command)
{
	struct span span = command_span(command);
	int64_t work_ns = command->solo_ns == NO_TIME ? span_length(span) : command->solo_ns;

	if (command->kind != COMMAND_KERNEL || work_ns <= 0)
		return;
	if (!span_length(span))
		span.start_ns -= work_ns;

	int64_t last = bin_of(span.end_ns - 1);

	for (int64_t index = MAX(bin_of(span.start_ns), last - SPEEDUP_BINS + 1); index <= last;
	     index++) {
		struct speedup_bin *bin = &speedups->bins[index % SPEEDUP_BINS];
		struct span part = span_clip(
			span, (struct span){index * SPEEDUP_BIN_NS, (index + 1) * SPEEDUP_BIN_NS});

		if (bin->index != index)
			*bin = (struct speedup_bin){index, 0};
		bin->work_ns +=
			(double)work_ns * ratio(MAX(span_length(part), 0), span_length(span));
	}
}

void speedup_log_mark(struct speedup_log *speedups, int64_t time_ns, const char *label)
{
	if (speedups->mark_count == SPEEDUP_MARKS)
		memmove(speedups->marks, speedups->marks + 1,
			--speedups->mark_count * sizeof(speedups->marks[0]));

	struct speedup_mark *mark = &speedups->marks[speedups->mark_count++];

	mark->time_ns = time_ns;
	text_clean(mark->label, sizeof(mark->label), label);
}

double speedup_log_value(const struct speedup_log *speedups, struct span window)
{
	double work_ns = 0;
	int64_t active_ns = 0;

	for (int64_t index = bin_of(window.start_ns); index < bin_of(window.end_ns); index++) {
		const struct speedup_bin *bin = &speedups->bins[index % SPEEDUP_BINS];

		if (bin->index == index && bin->work_ns > 0) {
			work_ns += bin->work_ns;
			active_ns += SPEEDUP_BIN_NS;
		}
	}
	return work_ns * ratio(1, active_ns);
}
