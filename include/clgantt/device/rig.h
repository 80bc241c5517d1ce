/*
 * An open device, with all that outlasts a change of settings: its context, the built-in programs,
 * the table that the memory kernel reads, its clocks, and how fast its kernels have proved to be.
 * One thread owns it.
 */
#ifndef CLGANTT_DEVICE_RIG_H
#define CLGANTT_DEVICE_RIG_H

#include "clgantt/device/opencl.h"
#include "clgantt/device/witness.h"

enum { PACES_MAX = 64 };

/* How long a built-in kernel takes per round, at one shape. */
struct pace {
	enum step_type type;
	uint32_t groups, local_size;
	double round_ns;
};

/* Hears what a slow preparation is doing. */
struct progress {
	void (*report)(void *context, const char *doing);
	void *context;
};

struct rig {
	struct device_info device;
	struct progress progress;
	cl_context context;
	cl_program programs[2]; /* without the witness, and with it */
	cl_mem table;
	uint32_t table_mask;
	uint32_t seed;
	struct timeline timeline;
	struct unit_map units;
	unsigned pace_count; /* ever measured; the latest are kept */
	struct pace paces[PACES_MAX];
};

/* NULL on error. */
struct rig *rig_open(const struct device_info *device, struct progress progress,
		     struct error *error);
void rig_close(struct rig *rig);

void rig_report(const struct rig *rig, const char *format, ...) PRINTF_LIKE(2);

/* Each returns NULL on error. The caller releases it. */
cl_command_queue rig_queue(const struct rig *rig, bool out_of_order, bool profiling,
			   struct error *error);
cl_program rig_build(const struct rig *rig, const char *what, const char **sources, cl_uint count,
		     const char *options, struct error *error);
cl_kernel rig_builtin_kernel(struct rig *rig, enum step_type type, bool witness,
			     struct error *error);
cl_kernel rig_own_kernel(const struct rig *rig, const struct step *step, struct error *error);

/*
 * A buffer that kernels can only read, holding the pattern of expected.h; the caller releases it.
 */
cl_mem rig_pattern(const struct rig *rig, size_t bytes, struct error *error);

/* A new value for each launch, so that a stale result is a wrong one. */
uint32_t rig_seed(struct rig *rig);

#endif
