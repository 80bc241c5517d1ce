/* Enqueues one kernel or transfer, then reads its timestamps and checks its results. */
#include "clgantt/device/launch.h"

#include "clgantt/base/clock.h"
#include "clgantt/base/text.h"
#include "clgantt/device/expected.h"
#include "clgantt/device/stream_tables.h"

#include <inttypes.h>

struct value {
	size_t size;
	const void *bytes;
};

static bool is_builtin_kernel(const struct prepared_step *prepared)
{
	return prepared->kernel && prepared->step->type != STEP_USER;
}

/* The arguments that change with each launch. They come first in ARGUMENTS of kernels/frame.cl. */
enum { ARGUMENT_RECORDS, ARGUMENT_SEED, PER_LAUNCH_ARGUMENTS };
/* Where each stream has its own table, this one changes too. */
enum { ARGUMENT_TABLE = 5 };

bool launch_set_shared_arguments(const struct prepared_step *prepared, struct error *error)
{
	const uint32_t factor = CHAIN_FACTOR;
	cl_mem table = prepared->step->reads_table ? prepared->context->table : NULL;
	const struct value values[] = {
		{sizeof(uint32_t) * (prepared->local_size + 1), NULL},
		{sizeof(uint32_t), &prepared->iterations},
		{sizeof(uint32_t), &factor},
		{sizeof(cl_mem), &table},
		{sizeof(uint32_t), &prepared->table_mask},
	};
	size_t count = prepared->step->type == STEP_EMPTY ? 1 : COUNT_OF(values);
	cl_int status = CL_SUCCESS;

	for (cl_uint i = 0; is_builtin_kernel(prepared) && i < count && status == CL_SUCCESS; i++)
		status = clSetKernelArg(prepared->kernel, PER_LAUNCH_ARGUMENTS + i, values[i].size,
					values[i].bytes);
	return opencl_ok(status, error, "set the arguments of %s", prepared->step->name);
}

static cl_int set_builtin_arguments(const struct launch *launch)
{
	cl_kernel kernel = launch->prepared->kernel;
	cl_int status = clSetKernelArg(kernel, ARGUMENT_RECORDS, sizeof(cl_mem),
				       &launch->slot->block.buffer);

	if (status == CL_SUCCESS && launch->prepared->has_stream_tables)
		status = clSetKernelArg(kernel, ARGUMENT_TABLE, sizeof(cl_mem),
					stream_tables_of(&launch->prepared->context->stream_tables,
							 launch->slot->stream));
	return status == CL_SUCCESS
		       ? clSetKernelArg(kernel, ARGUMENT_SEED, sizeof(uint32_t), &launch->seed)
		       : status;
}

static bool set_user_arguments(const struct launch *launch, struct error *error)
{
	const struct prepared_step *prepared = launch->prepared;

	for (cl_uint i = 0; i < prepared->step->argument_count; i++) {
		const struct argument *argument = &prepared->arguments[i];
		struct value value = {sizeof(cl_mem), &launch->slot->arguments[i]};

		if (argument->type == ARGUMENT_LOCAL)
			value = (struct value){(size_t)(argument->bytes * prepared->local_growth),
					       NULL};
		if (argument->type == ARGUMENT_SCALAR)
			value = (struct value){(size_t)argument->bytes, argument->value};

		cl_int status = clSetKernelArg(prepared->kernel, i, value.size, value.bytes);

		if (status != CL_SUCCESS)
			return error_input(error,
					   "%s refuses argument %u (%s); make its 'arg' line match "
					   "the parameter's type",
					   prepared->step->kernel, i + 1, opencl_strerror(status));
	}
	return true;
}

/* Each transfer starts at a different offset, so data left by an earlier one fails the check. */
static size_t source_offset(const struct launch *launch)
{
	return (size_t)(launch->seed >> 16) % TRANSFER_SHIFTS * TRANSFER_SHIFT_BYTES;
}

static size_t sampled_word(const struct launch *launch)
{
	return launch->seed % ((size_t)launch->prepared->bytes / 4);
}

static cl_int enqueue_command(const struct launch *launch, cl_command_queue queue,
			      const struct wait_list *waits, cl_event *event)
{
	const struct prepared_step *prepared = launch->prepared;
	const struct block *block = &launch->slot->block;
	const cl_event *events = waits->count ? waits->events : NULL;
	const struct work_size *size = &prepared->size;
	size_t local_size[DIMENSIONS_MAX];
	size_t global_size[DIMENSIONS_MAX];

	if (prepared->step->type == STEP_UPLOAD)
		return clEnqueueWriteBuffer(
			queue, block->buffer, CL_FALSE, 0, (size_t)prepared->bytes,
			(const char *)prepared->source.host + source_offset(launch), waits->count,
			events, event);
	if (prepared->step->type == STEP_DOWNLOAD)
		return clEnqueueReadBuffer(queue, prepared->source.buffer, CL_FALSE,
					   source_offset(launch), (size_t)prepared->bytes,
					   block->host, waits->count, events, event);
	for (unsigned i = 0; i < DIMENSIONS_MAX; i++) {
		local_size[i] = (size_t)size->local.sides[i];
		global_size[i] = local_size[i] * (size_t)size->groups.sides[i];
	}
	return clEnqueueNDRangeKernel(queue, prepared->kernel, size->groups.dimensions, NULL,
				      global_size, local_size, waits->count, events, event);
}

static bool needs_readback(const struct prepared_step *prepared)
{
	return prepared->step->type == STEP_UPLOAD ||
	       (is_builtin_kernel(prepared) && prepared->context->device.readback == READBACK_COPY);
}

static cl_int enqueue_readback(struct launch *launch, cl_command_queue queue)
{
	const struct block *block = &launch->slot->block;

	if (launch->prepared->step->type == STEP_UPLOAD)
		return clEnqueueReadBuffer(queue, block->buffer, CL_FALSE, 4 * sampled_word(launch),
					   4, &launch->sample, 1, &launch->event,
					   &launch->readback_event);
	return clEnqueueReadBuffer(queue, block->buffer, CL_FALSE, 0,
				   (size_t)prepared_step_slot_bytes(launch->prepared), block->host,
				   1, &launch->event, &launch->readback_event);
}

bool launch_enqueue(struct launch *launch, cl_command_queue queue, const struct wait_list *waits,
		    unsigned options, struct error *error)
{
	const struct prepared_step *prepared = launch->prepared;

	launch->seed = device_context_next_seed(prepared->context);
	if (prepared->step->type == STEP_USER && !set_user_arguments(launch, error))
		return false;

	cl_int status = is_builtin_kernel(prepared) ? set_builtin_arguments(launch) : CL_SUCCESS;

	launch->times = (struct raw_times){.host.start_ns = clock_now_ns()};
	bool reads_back =
		(options & LAUNCH_WITH_READBACK || prepared->witness) && needs_readback(prepared);

	if (status == CL_SUCCESS)
		status = enqueue_command(launch, queue, waits,
					 options & LAUNCH_WITH_EVENT || reads_back ? &launch->event
										   : NULL);
	if (status == CL_SUCCESS && reads_back)
		status = enqueue_readback(launch, queue);
	return opencl_ok(status, error, "enqueue %s", prepared->step->name);
}

static void compare(const struct launch *launch, const char *part, size_t index, uint32_t got,
		    uint32_t expected, struct health *health)
{
	health->checked++;
	if (got != expected && !health->mismatches++)
		TEXT_SET(health->mismatch,
			 "%s %zu of %s gave 0x%08" PRIx32 " in place of 0x%08" PRIx32, part, index,
			 launch->prepared->step->name, got, expected);
}

static void check_kernel(const struct launch *launch, struct health *health)
{
	const struct prepared_step *prepared = launch->prepared;
	const struct group_record *records = launch->slot->block.host;
	struct kernel_inputs inputs = {prepared->step->type, prepared->local_size,
				       prepared->iterations, launch->seed,
				       prepared->table_mask, prepared->groups};
	uint32_t group = (launch->seed >> 8) % prepared->groups;

	compare(launch, "work-group", group, records[group].sum, expected_sum(&inputs, group),
		health);
}

static void check_transfer(const struct launch *launch, struct health *health)
{
	const uint32_t *words = launch->slot->block.host;
	size_t word = sampled_word(launch);

	compare(launch, "word", word, words ? words[word] : launch->sample,
		expected_word(source_offset(launch) / 4 + word), health);
}

static bool read_stamps(struct launch *launch)
{
	for (unsigned i = 0; i < STAMP_COUNT; i++)
		if (clGetEventProfilingInfo(launch->event, CL_PROFILING_COMMAND_QUEUED + i,
					    sizeof(cl_ulong), &launch->times.stamps[i],
					    NULL) != CL_SUCCESS)
			return false;
	return true;
}

bool launch_wait(const struct launch *launch, struct error *error)
{
	cl_event last = launch_last_event(launch);
	cl_int status = clWaitForEvents(1, &last);

	if (status == CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST) {
		clGetEventInfo(launch->event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof(status),
			       &status, NULL);
		status = status < 0 ? status : CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
	}
	return opencl_ok(status, error, "run %s", launch->prepared->step->name);
}

void launch_read_results(struct launch *launch, bool profiling, struct health *health)
{
	const struct prepared_step *prepared = launch->prepared;

	launch->times.host.end_ns = clock_now_ns();
	launch->times.stamped = profiling && read_stamps(launch);
	launch->times.witnessed = prepared->witness;
	if (prepared->witness)
		launch->times.witness = witness_extent(launch->slot->block.host, prepared->groups);
	if (prepared->step->type == STEP_USER ||
	    (needs_readback(prepared) && !launch->readback_event))
		return;
	if (prepared->kernel)
		check_kernel(launch, health);
	else
		check_transfer(launch, health);
}

void launch_release_events(struct launch *launch)
{
	opencl_drop_event(&launch->event);
	opencl_drop_event(&launch->readback_event);
}
