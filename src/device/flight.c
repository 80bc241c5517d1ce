#include "clgantt/device/job.h"

#include "clgantt/base/clock.h"
#include "clgantt/base/text.h"
#include "clgantt/device/expected.h"

#include <inttypes.h>

struct value {
	size_t size;
	const void *bytes;
};

static bool is_builtin_kernel(const struct job *job)
{
	return job->kernel && job->step->type != STEP_OWN;
}

/* The first of ARGUMENTS in kernels/frame.cl. */
enum { ARGUMENT_RECORDS, ARGUMENT_SEED, ARGUMENTS_OF_FLIGHT };

bool job_bind(const struct job *job, struct error *error)
{
	const uint32_t factor = CHAIN_FACTOR;
	cl_mem table = job->step->type == STEP_MEMORY ? job->rig->table : NULL;
	const struct value values[] = {
		{sizeof(uint32_t) * (job->local_size + 1), NULL},
		{sizeof(uint32_t), &job->rounds},
		{sizeof(uint32_t), &factor},
		{sizeof(cl_mem), &table},
		{sizeof(uint32_t), &job->rig->table_mask},
	};
	size_t count = job->step->type == STEP_EMPTY ? 1 : COUNT_OF(values);
	cl_int status = CL_SUCCESS;

	for (cl_uint i = 0; is_builtin_kernel(job) && i < count && status == CL_SUCCESS; i++)
		status = clSetKernelArg(job->kernel, ARGUMENTS_OF_FLIGHT + i, values[i].size,
					values[i].bytes);
	return opencl_ok(status, error, "set the arguments of %s", job->step->name);
}

static cl_int set_builtin_arguments(const struct flight *flight)
{
	cl_kernel kernel = flight->job->kernel;
	cl_int status = clSetKernelArg(kernel, ARGUMENT_RECORDS, sizeof(cl_mem),
				       &flight->slot->block.buffer);

	return status == CL_SUCCESS
		       ? clSetKernelArg(kernel, ARGUMENT_SEED, sizeof(uint32_t), &flight->seed)
		       : status;
}

static bool set_own_arguments(const struct flight *flight, struct error *error)
{
	const struct job *job = flight->job;

	for (cl_uint i = 0; i < job->step->argument_count; i++) {
		const struct argument *argument = &job->step->arguments[i];
		struct value value = {sizeof(cl_mem), &flight->slot->arguments[i]};

		if (argument->type == ARGUMENT_LOCAL)
			value = (struct value){(size_t)(argument->bytes * job->local_growth), NULL};
		if (argument->type == ARGUMENT_SCALAR)
			value = (struct value){(size_t)argument->bytes, argument->value};

		cl_int status = clSetKernelArg(job->kernel, i, value.size, value.bytes);

		if (status != CL_SUCCESS)
			return error_input(error,
					   "%s refuses argument %u (%s); make its 'arg' line match "
					   "the parameter's type",
					   job->step->kernel, i + 1, opencl_strerror(status));
	}
	return true;
}

/* Each transfer starts at another place in its source, so that a stale copy is a wrong one. */
static size_t source_offset(const struct flight *flight)
{
	return (size_t)(flight->seed >> 16) % TRANSFER_SHIFTS * TRANSFER_SHIFT_BYTES;
}

static size_t sampled_word(const struct flight *flight)
{
	return flight->seed % ((size_t)flight->job->bytes / 4);
}

static cl_int enqueue_command(const struct flight *flight, cl_command_queue queue,
			      const struct wait_list *waits, cl_event *event)
{
	const struct job *job = flight->job;
	const struct block *block = &flight->slot->block;
	const cl_event *events = waits->count ? waits->events : NULL;
	size_t local_size = job->local_size;
	size_t global_size = local_size * job->groups;

	if (job->step->type == STEP_UPLOAD)
		return clEnqueueWriteBuffer(queue, block->buffer, CL_FALSE, 0, (size_t)job->bytes,
					    (const char *)job->source.host + source_offset(flight),
					    waits->count, events, event);
	if (job->step->type == STEP_DOWNLOAD)
		return clEnqueueReadBuffer(queue, job->source.buffer, CL_FALSE,
					   source_offset(flight), (size_t)job->bytes, block->host,
					   waits->count, events, event);
	return clEnqueueNDRangeKernel(queue, job->kernel, 1, NULL, &global_size, &local_size,
				      waits->count, events, event);
}

static bool results_take_a_copy(const struct job *job)
{
	return job->step->type == STEP_UPLOAD ||
	       (is_builtin_kernel(job) && job->rig->device.readback == READBACK_COPY);
}

static cl_int enqueue_copy(struct flight *flight, cl_command_queue queue)
{
	const struct block *block = &flight->slot->block;

	if (flight->job->step->type == STEP_UPLOAD)
		return clEnqueueReadBuffer(queue, block->buffer, CL_FALSE, 4 * sampled_word(flight),
					   4, &flight->sample, 1, &flight->event, &flight->copied);
	return clEnqueueReadBuffer(queue, block->buffer, CL_FALSE, 0,
				   (size_t)job_slot_bytes(flight->job), block->host, 1,
				   &flight->event, &flight->copied);
}

bool flight_enqueue(struct flight *flight, cl_command_queue queue, const struct wait_list *waits,
		    unsigned wishes, struct error *error)
{
	const struct job *job = flight->job;

	flight->seed = rig_seed(job->rig);
	if (job->step->type == STEP_OWN && !set_own_arguments(flight, error))
		return false;

	cl_int status = is_builtin_kernel(job) ? set_builtin_arguments(flight) : CL_SUCCESS;

	flight->times = (struct raw_times){.host.start_ns = clock_now_ns()};
	bool copies = (wishes & WISH_COPY || job->witness) && results_take_a_copy(job);

	if (status == CL_SUCCESS)
		status = enqueue_command(flight, queue, waits,
					 wishes & WISH_EVENT || copies ? &flight->event : NULL);
	if (status == CL_SUCCESS && copies)
		status = enqueue_copy(flight, queue);
	return opencl_ok(status, error, "enqueue %s", job->step->name);
}

static void compare(const struct flight *flight, const char *part, size_t index, uint32_t got,
		    uint32_t expected, struct health *health)
{
	health->checked++;
	if (got != expected && !health->mismatches++)
		TEXT_SET(health->mismatch,
			 "%s %zu of %s gave 0x%08" PRIx32 " in place of 0x%08" PRIx32, part, index,
			 flight->job->step->name, got, expected);
}

static void check_kernel(const struct flight *flight, struct health *health)
{
	const struct job *job = flight->job;
	const struct group_record *records = flight->slot->block.host;
	struct launch launch = {job->step->type, job->local_size, job->rounds, flight->seed,
				job->rig->table_mask};
	uint32_t group = (flight->seed >> 8) % job->groups;

	compare(flight, "work-group", group, records[group].sum, expected_sum(&launch, group),
		health);
}

static void check_transfer(const struct flight *flight, struct health *health)
{
	const uint32_t *words = flight->slot->block.host;
	size_t word = sampled_word(flight);

	compare(flight, "word", word, words ? words[word] : flight->sample,
		expected_word(source_offset(flight) / 4 + word), health);
}

static bool read_stamps(struct flight *flight)
{
	for (unsigned i = 0; i < STAMP_COUNT; i++)
		if (clGetEventProfilingInfo(flight->event, CL_PROFILING_COMMAND_QUEUED + i,
					    sizeof(cl_ulong), &flight->times.stamps[i],
					    NULL) != CL_SUCCESS)
			return false;
	return true;
}

bool flight_await(const struct flight *flight, struct error *error)
{
	cl_event last = flight_last_event(flight);
	cl_int status = clWaitForEvents(1, &last);

	if (status == CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST) {
		clGetEventInfo(flight->event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof(status),
			       &status, NULL);
		status = status < 0 ? status : CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
	}
	return opencl_ok(status, error, "run %s", flight->job->step->name);
}

void flight_land(struct flight *flight, bool profiling, struct health *health)
{
	const struct job *job = flight->job;

	flight->times.host.end_ns = clock_now_ns();
	flight->times.stamped = profiling && read_stamps(flight);
	flight->times.witnessed = job->witness;
	if (job->witness)
		flight->times.witness = witness_extent(flight->slot->block.host, job->groups);
	if (job->step->type == STEP_OWN || (results_take_a_copy(job) && !flight->copied))
		return;
	if (job->kernel)
		check_kernel(flight, health);
	else
		check_transfer(flight, health);
}

void flight_drop(struct flight *flight)
{
	opencl_drop_event(&flight->event);
	opencl_drop_event(&flight->copied);
}
