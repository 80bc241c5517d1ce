/* Creates a step's kernel, checks its arguments, and allocates its slots. */
#include "clgantt/device/prepared_step.h"

#include "clgantt/base/units.h"
#include "clgantt/device/expected.h"
#include "clgantt/device/stream_tables.h"

#include <stdlib.h>
#include <string.h>

/* More than any device has, and small enough to multiply with a buffer's size. */
#define GROWTH_MAX (INT64_C(1) << 26)

/*
 * A user's kernel may index its buffers by work-item, so they must grow when a flag or key makes
 * the work size larger than the mix states.
 */
static void choose_growth(struct prepared_step *prepared)
{
	const struct work_size *size = &prepared->size;
	int64_t growth = grid_growth(&size->stated_groups, &size->groups);

	prepared->local_growth =
		size->stated_local.dimensions ? grid_growth(&size->stated_local, &size->local) : 1;
	prepared->growth = MIN(growth * prepared->local_growth, GROWTH_MAX);
}

bool prepared_step_set_groups(struct prepared_step *prepared, struct grid groups,
			      struct error *error)
{
	prepared->size.groups = groups;
	prepared->groups = (uint32_t)grid_total(&groups);
	for (unsigned i = 0; i < prepared->step->argument_count; i++) {
		struct argument *argument = &prepared->arguments[i];

		*argument = prepared->step->arguments[i];
		/* Buffers cannot follow the automatic local size, which differs by device. */
		if (argument->follows && argument->follows != FOLLOWS_GROUPS &&
		    !prepared->size.stated_local.dimensions)
			return error_input(
				error,
				"argument %u follows the work size; add the 'local-size' "
				"for which the buffers are sized",
				i + 1);
		if (!argument_follow(argument, &groups, &prepared->size.local, error))
			return false;
	}
	return true;
}

/* A driver checks only an argument's size, so it would read an int's bits as a float. */
static bool check_argument_type(const struct prepared_step *prepared, cl_uint index,
				struct error *error)
{
	const struct argument *argument = &prepared->step->arguments[index];
	cl_kernel_arg_address_qualifier space = 0;
	char type[128] = "";

	if (clGetKernelArgInfo(prepared->kernel, index, CL_KERNEL_ARG_ADDRESS_QUALIFIER,
			       sizeof(space), &space, NULL) != CL_SUCCESS)
		return true;
	clGetKernelArgInfo(prepared->kernel, index, CL_KERNEL_ARG_TYPE_NAME, sizeof(type) - 1, type,
			   NULL);

	bool scalar = space == CL_KERNEL_ARG_ADDRESS_PRIVATE;
	bool local = space == CL_KERNEL_ARG_ADDRESS_LOCAL;
	bool opaque = !strchr(type, '*') &&
		      (strncmp(type, "image", 5) == 0 || strcmp(type, "sampler_t") == 0);
	const char *advice = scalar  ? "give it a scalar of that sort and size"
			     : local ? "write: arg = local SIZE"
				     : "write: arg = buffer SIZE";

	if (!opaque && scalar == (argument->type == ARGUMENT_SCALAR) &&
	    local == (argument->type == ARGUMENT_LOCAL) &&
	    (!scalar || argument_suits(argument, type)))
		return true;
	return error_input(error, "parameter %u of %s has the type %s; %s", index + 1,
			   prepared->step->kernel, type,
			   opaque ? "a mix cannot supply one" : advice);
}

static bool check_arguments(const struct prepared_step *prepared, struct error *error)
{
	cl_uint count = 0;

	if (!opencl_ok(clGetKernelInfo(prepared->kernel, CL_KERNEL_NUM_ARGS, sizeof(count), &count,
				       NULL),
		       error, "count the kernel's arguments"))
		return false;
	if (count != prepared->step->argument_count)
		return error_input(
			error,
			"%s takes %u arguments and the step gives %u; write an 'arg' line for each",
			prepared->step->kernel, count, prepared->step->argument_count);
	for (cl_uint i = 0; i < count; i++)
		if (!check_argument_type(prepared, i, error))
			return false;
	return true;
}

bool prepared_step_open(struct prepared_step *prepared, struct device_context *context,
			const struct workload *workload, const struct step *step, bool witness,
			struct error *error)
{
	bool user_kernel = step->type == STEP_USER;

	*prepared = (struct prepared_step){.context = context,
					   .step = step,
					   .iterations = 1,
					   .solo_ns = NO_TIME,
					   .slots_per_stream = 1};
	if (step_is_transfer(step)) {
		prepared->bytes = MAX(step->bytes, 4);
		return true;
	}
	prepared->witness = witness;
	prepared->kernel = user_kernel
				   ? device_context_user_kernel(context, step, error)
				   : device_context_builtin_kernel(context, step, witness, error);
	if (!prepared->kernel ||
	    !work_size_choose(&prepared->size, &context->device, prepared->kernel, workload, step,
			      error) ||
	    !prepared_step_set_groups(prepared, prepared->size.groups, error))
		return false;
	prepared->local_size = (uint32_t)grid_total(&prepared->size.local);
	prepared->table_mask =
		step->type == STEP_CACHE
			? (uint32_t)(stream_tables_bytes(&context->device, step) / 16 - 1)
			: context->table_mask;
	choose_growth(prepared);
	return !user_kernel || check_arguments(prepared, error);
}

void prepared_step_free(struct prepared_step *prepared)
{
	if (prepared->kernel)
		clReleaseKernel(prepared->kernel);
	free(prepared->slots);
	*prepared = (struct prepared_step){0};
}

static bool is_private(const struct argument *argument)
{
	return argument->type == ARGUMENT_BUFFER && !*argument->name;
}

int64_t prepared_step_slot_bytes(const struct prepared_step *prepared)
{
	int64_t bytes = 0;

	if (prepared->step->type != STEP_USER)
		return prepared->bytes + prepared->groups * (int64_t)sizeof(struct group_record);
	for (unsigned i = 0; i < prepared->step->argument_count; i++)
		bytes += is_private(&prepared->step->arguments[i])
				 ? prepared->step->arguments[i].bytes * prepared->growth
				 : 0;
	return bytes;
}

static enum block_kind host_kind(const struct step *step)
{
	return step->pageable ? BLOCK_PAGEABLE : BLOCK_PINNED;
}

static bool fill_slot(const struct prepared_step *prepared, struct slot *slot,
		      struct plan_memory *memory, cl_command_queue queue, struct error *error)
{
	const struct step *step = prepared->step;

	if (step_is_transfer(step))
		return plan_memory_allocate(
			memory, queue, step->type == STEP_UPLOAD ? BLOCK_DEVICE : host_kind(step),
			prepared->bytes, &slot->block, error);
	if (step->type != STEP_USER)
		return plan_memory_allocate(memory, queue, BLOCK_RECORDS,
					    prepared_step_slot_bytes(prepared), &slot->block,
					    error);
	for (unsigned i = 0; i < step->argument_count; i++) {
		struct block block = {0};

		if (is_private(&step->arguments[i]) &&
		    !plan_memory_allocate(memory, queue, BLOCK_DEVICE,
					  step->arguments[i].bytes * prepared->growth, &block,
					  error))
			return false;
		slot->arguments[i] = block.buffer;
	}
	return true;
}

static bool take_source(struct prepared_step *prepared, struct plan_memory *memory,
			cl_command_queue queue, struct error *error)
{
	bool upload = prepared->step->type == STEP_UPLOAD;
	int64_t bytes = prepared->bytes + TRANSFER_SHIFTS * TRANSFER_SHIFT_BYTES;

	if (!plan_memory_allocate(memory, queue, upload ? host_kind(prepared->step) : BLOCK_PATTERN,
				  bytes, &prepared->source, error))
		return false;
	if (upload)
		expected_fill(prepared->source.host, (size_t)bytes / 4);
	return true;
}

/*
 * Memory kernels that read one table find each other's data in the cache: on an H200, that turns a
 * gain of 1.1 into 1.5. The copies are not worth their memory where they would take the host's, or
 * for single work-groups, which start at random places with or without overlap.
 */
static bool needs_stream_tables(const struct prepared_step *prepared)
{
	return prepared->step->type == STEP_CACHE ||
	       (prepared->step->type == STEP_MEMORY && prepared->groups > 1 &&
		!prepared->context->device.shares_host_memory);
}

bool prepared_step_allocate(struct prepared_step *prepared, struct plan_memory *memory,
			    cl_command_queue queue, unsigned streams, struct error *error)
{
	size_t count = (size_t)streams * prepared->slots_per_stream;

	prepared->streams = streams;
	prepared->slots = memory_zeroed(count, sizeof(struct slot));
	for (size_t i = 0; i < count; i++) {
		prepared->slots[i].stream = (unsigned)(i / prepared->slots_per_stream);
		if (!fill_slot(prepared, &prepared->slots[i], memory, queue, error))
			return false;
	}
	prepared->has_stream_tables = needs_stream_tables(prepared);
	if (prepared->has_stream_tables)
		return stream_tables_provide(prepared->context, queue, streams,
					     16 * ((int64_t)prepared->table_mask + 1), error);
	return !step_is_transfer(prepared->step) || take_source(prepared, memory, queue, error);
}
