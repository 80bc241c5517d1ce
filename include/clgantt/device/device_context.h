/*
 * An OpenCL context on one device, with all that outlasts a change of settings: the built-in
 * programs, the tables that their kernels read, the clocks, and the kernels' measured speeds.
 * One thread owns it.
 */
#ifndef CLGANTT_DEVICE_DEVICE_CONTEXT_H
#define CLGANTT_DEVICE_DEVICE_CONTEXT_H

#include "clgantt/device/opencl.h"
#include "clgantt/device/witness.h"

enum { ITERATION_TIMES_MAX = 64 };

/* How long one iteration of a built-in kernel's loop takes, at one work size. */
struct iteration_time {
	enum step_type type;
	uint32_t groups, local_size, table_mask;
	double iteration_ns;
};

/* A callback that is told what a slow set-up step is doing. */
struct progress {
	void (*report)(void *user_data, const char *doing);
	void *user_data;
};

/* See stream_tables.h. */
struct stream_tables {
	int64_t bytes; /* of each */
	unsigned count;
	cl_mem each[QUEUES_MAX];
};

struct device_context {
	struct device_info device;
	struct progress progress;
	cl_context handle;
	cl_program programs[2]; /* without the witness, and with it */
	bool witness_unbuildable;
	cl_mem table;
	uint32_t table_mask;
	struct stream_tables stream_tables;
	uint32_t seed;
	struct timeline timeline;
	struct unit_map units;
	unsigned iteration_time_count; /* ever measured; only the latest are kept */
	struct iteration_time iteration_times[ITERATION_TIMES_MAX];
};

/* NULL on error. */
struct device_context *device_context_open(const struct device_info *device,
					   struct progress progress, struct error *error);
void device_context_close(struct device_context *context);
void device_context_drop_stream_tables(struct device_context *context);

void device_context_progress(const struct device_context *context, const char *format, ...)
	PRINTF_LIKE(2);

/*
 * Builds the built-in kernels with the witness, once. If the compiler refuses them, that is no
 * error: it sets `witness_unbuildable`.
 */
bool device_context_build_witness(struct device_context *context, struct error *error);

/* Each of these returns an object for the caller to release, or NULL on error. */
cl_command_queue device_context_new_queue(const struct device_context *context, bool out_of_order,
					  bool profiling, struct error *error);
cl_program device_context_build(const struct device_context *context, const char *what,
				const char **sources, cl_uint count, const char *options,
				struct error *error);
cl_kernel device_context_builtin_kernel(struct device_context *context, const struct step *step,
					bool witness, struct error *error);
cl_kernel device_context_user_kernel(const struct device_context *context, const struct step *step,
				     struct error *error);

/* A read-only buffer with the pattern of expected.h. The caller releases it. */
cl_mem device_context_pattern_buffer(const struct device_context *context, size_t bytes,
				     struct error *error);

/* A new seed for each launch, so that a result left by an earlier one fails the check. */
uint32_t device_context_next_seed(struct device_context *context);

#endif
