/*
 * A step of a mix, made ready for one device: its kernel, its work size, and a slot of memory for
 * each of its commands that can be in flight at once.
 */
#ifndef CLGANTT_DEVICE_PREPARED_STEP_H
#define CLGANTT_DEVICE_PREPARED_STEP_H

#include "clgantt/device/plan_memory.h"
#include "clgantt/device/work_size.h"

/* A transfer starts at one of this many offsets in its source, this far apart. */
#define TRANSFER_SHIFTS 64
#define TRANSFER_SHIFT_BYTES INT64_C(4096)

struct slot {
	struct block block; /* a kernel's records, or where a transfer goes */
	cl_mem arguments[ARGUMENTS_MAX];
	unsigned stream;
};

struct prepared_step {
	struct device_context *context;
	const struct step *step;
	cl_kernel kernel; /* NULL for a transfer */
	struct work_size size;
	uint32_t groups, local_size; /* the totals of that */
	uint32_t iterations;
	uint32_t table_mask;    /* of the table that it reads, in units of four words */
	bool has_stream_tables; /* each stream reads a table of its own */
	struct argument
		arguments[ARGUMENTS_MAX]; /* the step's, with the values for this work size */
	int64_t bytes, solo_ns;
	/* Factors for a user kernel's buffers and local memory, if it runs larger than stated. */
	int64_t growth, local_growth;
	bool witness;
	struct block source; /* of a transfer */
	unsigned streams, slots_per_stream;
	struct slot *slots;
};

/* Builds the kernel and chooses its work size. Call prepared_step_free even if this fails. */
bool prepared_step_open(struct prepared_step *prepared, struct device_context *context,
			const struct workload *workload, const struct step *step, bool witness,
			struct error *error);
void prepared_step_free(struct prepared_step *prepared);

/* Changes the work-groups, to no more in any dimension than it was opened with. */
bool prepared_step_set_groups(struct prepared_step *prepared, struct grid groups,
			      struct error *error);

/* The memory that one slot needs. */
int64_t prepared_step_slot_bytes(const struct prepared_step *prepared);

/* Allocates the slots. Buffers that the mix names are shared, so the caller adds those. */
bool prepared_step_allocate(struct prepared_step *prepared, struct plan_memory *memory,
			    cl_command_queue queue, unsigned streams, struct error *error);

#endif
