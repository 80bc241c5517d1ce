/* What a replay takes a device to be like, and where each fact about it comes from. */
#ifndef CLGANTT_ANALYSIS_DEVICE_MODEL_H
#define CLGANTT_ANALYSIS_DEVICE_MODEL_H

#include "clgantt/trace/segment.h"

enum fact_id {
	FACT_UNITS,
	FACT_AT_ONCE,      /* the most kernels that the driver runs together */
	FACT_OUT_OF_ORDER, /* 1 if the commands of one out-of-order queue overlap, else 0 */
	FACT_COPY_ENGINES, /* 1 if a transfer can run beside a kernel, else 0 */
	FACT_LAUNCH_NS,    /* from an enqueue to the start, on an idle device */
	FACT_UPLOAD_RATE,  /* from pinned memory, in bytes a nanosecond */
	FACT_DOWNLOAD_RATE,
	FACT_COUNT
};

/* A later source overrides an earlier one. */
enum fact_source { FROM_NOWHERE, FROM_DRIVERS, FROM_CHECK, FROM_TRACE };

struct fact {
	double value;
	enum fact_source source;
};

struct device_model {
	bool cpu;
	unsigned records; /* as in its segment */
	struct fact facts[FACT_COUNT];
};

enum { CHECKED_DEVICES_MAX = 16 };

/* What `clgantt check` has measured. Zeroed, it has no device. */
struct checked_devices {
	unsigned count;
	struct checked_device {
		char name[128], platform[128];
		struct device_model model;
	} each[CHECKED_DEVICES_MAX];
};

/* The device of that name, or for a trace that names none the only one; else NULL. */
const struct checked_device *checked_devices_find(const struct checked_devices *checked,
						  const struct device_facts *device);

/* From the segment, the known drivers and the checked devices. */
struct device_model device_model_of(const struct segment *segment,
				    const struct checked_devices *checked);

static inline bool model_knows(const struct device_model *model, enum fact_id id)
{
	return model->facts[id].source != FROM_NOWHERE;
}

/* Whether it is known to be 0. */
static inline bool model_denies(const struct device_model *model, enum fact_id id)
{
	return model_knows(model, id) && model->facts[id].value <= 0;
}

#endif
