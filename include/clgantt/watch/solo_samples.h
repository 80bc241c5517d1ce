/* Estimates each launch's time alone, from launches that did run alone. Zeroed, it has none. */
#ifndef CLGANTT_WATCH_SOLO_SAMPLES_H
#define CLGANTT_WATCH_SOLO_SAMPLES_H

#include "clgantt/base/id_map.h"
#include "clgantt/trace/command.h"
#include "clgantt/trace/segment.h"

struct solo_samples {
	struct id_map kinds; /* by name and shape, and by those and the variant */
	struct span_set busy;
};

/* Takes the kernels in the order of their calls, and sets `solo_ns` where the samples tell it. */
void solo_samples_add(struct solo_samples *samples, const struct device_facts *device,
		      struct command *kernel, uint16_t variant);
void solo_samples_clear(struct solo_samples *samples);

#endif
