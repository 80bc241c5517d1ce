/* What is known of each driver, overridden by what a check or the trace shows. */
#include "clgantt/analysis/replay/device_model.h"

#include <string.h>

/* A GPU's driver, by a word in the name of its vendor or its device. */
static const struct known_gpu {
	const char *word;
	unsigned at_once;
	bool ignores_out_of_order;
} known_gpus[] = {
	/* CUDA_DEVICE_MAX_CONNECTIONS is 8 unless it is set. */
	{"NVIDIA", 8, true},
	/* GPU_MAX_HW_QUEUES is 4 unless it is set, and ROCm drops the out-of-order flag. */
	{"Advanced Micro Devices", 4, true},
};

const struct checked_device *checked_devices_find(const struct checked_devices *checked,
						  const struct device_facts *device)
{
	const struct checked_device *found = NULL;

	if (!*device->name)
		return checked->count == 1 ? checked->each : NULL;
	for (const struct checked_device *each = checked->each;
	     each < checked->each + checked->count; each++)
		if (strcmp(each->name, device->name) == 0 &&
		    (!found || strcmp(each->platform, device->platform) == 0))
			found = each;
	return found;
}

static void add_known_driver(struct device_model *model, const struct device_facts *device)
{
	/* A CPU driver gives each work-group and each transfer to one of its threads. */
	if (device->cpu && device->compute_units) {
		model->facts[FACT_AT_ONCE] = (struct fact){device->compute_units, FROM_DRIVERS};
		return;
	}
	for (const struct known_gpu *gpu = known_gpus; gpu < known_gpus + COUNT_OF(known_gpus);
	     gpu++) {
		if (!strstr(device->vendor, gpu->word) && !strstr(device->name, gpu->word))
			continue;
		model->facts[FACT_AT_ONCE] = (struct fact){gpu->at_once, FROM_DRIVERS};
		model->facts[FACT_OUT_OF_ORDER] =
			(struct fact){!gpu->ignores_out_of_order, FROM_DRIVERS};
	}
}

struct device_model device_model_of(const struct segment *segment,
				    const struct checked_devices *checked)
{
	const struct checked_device *measured = checked_devices_find(checked, &segment->device);
	struct device_model model = {segment->device.cpu || (measured && measured->model.cpu),
				     segment->records};

	add_known_driver(&model, &segment->device);
	for (enum fact_id id = 0; measured && id < FACT_COUNT; id++)
		if (model_knows(&measured->model, id))
			model.facts[id] = measured->model.facts[id];
	if (segment->device.compute_units)
		model.facts[FACT_UNITS] = (struct fact){segment->device.compute_units, FROM_TRACE};
	return model;
}
