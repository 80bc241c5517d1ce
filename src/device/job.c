#include "clgantt/device/job.h"

#include "clgantt/base/units.h"
#include "clgantt/device/expected.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static int64_t kernel_limit(const struct job *job)
{
	const struct device_info *device = &job->rig->device;
	size_t limit = (size_t)device->largest_local_size;

	/*
	 * NVIDIA says 256 for every kernel, yet launches the built-in ones up to the device's
	 * limit.
	 */
	if (device->clock != WITNESS_PTX)
		clGetKernelWorkGroupInfo(job->kernel, device->handle, CL_KERNEL_WORK_GROUP_SIZE,
					 sizeof(limit), &limit, NULL);
	return (int64_t)MIN(limit, UINT16_MAX);
}

static bool settle_local_size(struct job *job, int64_t wanted, struct error *error)
{
	size_t required[3] = {0};
	int64_t limit = kernel_limit(job);

	clGetKernelWorkGroupInfo(job->kernel, job->rig->device.handle,
				 CL_KERNEL_COMPILE_WORK_GROUP_SIZE, sizeof(required), required,
				 NULL);
	if (!wanted)
		wanted = required[0] ? (int64_t)required[0]
				     : CLAMP(limit, 1, job->rig->device.facts.cpu ? 64 : 256);
	if (wanted > limit)
		return error_input(error,
				   "a local size of %" PRId64
				   " is too large for this device (CL_INVALID_WORK_GROUP_SIZE); "
				   "use at most %" PRId64,
				   wanted, limit);
	if (required[0] && wanted != (int64_t)required[0])
		return error_input(error, "the kernel requires a local size of %zu, not %" PRId64,
				   required[0], wanted);
	job->local_size = (uint32_t)wanted;
	return true;
}

/* A kernel that indexes by work-item must not run off its buffers when a key adds work-groups. */
static void settle_growth(struct job *job, const struct settings *stated)
{
	int64_t groups = job->step->groups ? job->step->groups : MAX(stated->groups, 1);
	int64_t local_size = job->step->local_size ? job->step->local_size : stated->local_size;

	job->local_growth = local_size ? (job->local_size + local_size - 1) / local_size : 1;
	job->growth = (job->groups + groups - 1) / groups * job->local_growth;
}

/* A driver checks only an argument's size, so it would read an int's bits as a float. */
static bool check_argument_type(const struct job *job, cl_uint index, struct error *error)
{
	const struct argument *argument = &job->step->arguments[index];
	cl_kernel_arg_address_qualifier space = 0;
	char type[128] = "";

	if (clGetKernelArgInfo(job->kernel, index, CL_KERNEL_ARG_ADDRESS_QUALIFIER, sizeof(space),
			       &space, NULL) != CL_SUCCESS)
		return true;
	clGetKernelArgInfo(job->kernel, index, CL_KERNEL_ARG_TYPE_NAME, sizeof(type) - 1, type,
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
			   job->step->kernel, type, opaque ? "a mix cannot supply one" : advice);
}

static bool check_arguments(const struct job *job, struct error *error)
{
	cl_uint count = 0;

	if (!opencl_ok(
		    clGetKernelInfo(job->kernel, CL_KERNEL_NUM_ARGS, sizeof(count), &count, NULL),
		    error, "count the kernel's arguments"))
		return false;
	if (count != job->step->argument_count)
		return error_input(
			error,
			"%s takes %u arguments and the step gives %u; write an 'arg' line for each",
			job->step->kernel, count, job->step->argument_count);
	for (cl_uint i = 0; i < count; i++)
		if (!check_argument_type(job, i, error))
			return false;
	return true;
}

bool job_open(struct job *job, struct rig *rig, const struct workload *workload,
	      const struct step *step, bool witness, struct error *error)
{
	bool own = step->type == STEP_OWN;

	*job = (struct job){
		.rig = rig, .step = step, .rounds = 1, .solo_ns = NO_TIME, .slots_per_stream = 1};
	if (step_is_transfer(step)) {
		job->bytes = MAX(step->bytes, 4);
		return true;
	}
	job->witness = witness;
	job->groups = (uint32_t)workload_groups(workload, step);
	job->kernel = own ? rig_own_kernel(rig, step, error)
			  : rig_builtin_kernel(rig, step->type, witness, error);
	if (!job->kernel || !settle_local_size(job, workload_local_size(workload, step), error))
		return false;
	settle_growth(job, &workload->mix->settings);
	return !own || check_arguments(job, error);
}

void job_free(struct job *job)
{
	if (job->kernel)
		clReleaseKernel(job->kernel);
	free(job->slots);
	*job = (struct job){0};
}

static bool is_private(const struct argument *argument)
{
	return argument->type == ARGUMENT_BUFFER && !*argument->name;
}

int64_t job_slot_bytes(const struct job *job)
{
	int64_t bytes = 0;

	if (job->step->type != STEP_OWN)
		return job->bytes + job->groups * (int64_t)sizeof(struct group_record);
	for (unsigned i = 0; i < job->step->argument_count; i++)
		bytes += is_private(&job->step->arguments[i])
				 ? job->step->arguments[i].bytes * job->growth
				 : 0;
	return bytes;
}

static enum block_kind host_kind(const struct step *step)
{
	return step->pageable ? BLOCK_PAGEABLE : BLOCK_PINNED;
}

static bool fill_slot(const struct job *job, struct slot *slot, struct pool *pool,
		      cl_command_queue queue, struct error *error)
{
	const struct step *step = job->step;

	if (step_is_transfer(step))
		return pool_take(pool, queue,
				 step->type == STEP_UPLOAD ? BLOCK_DEVICE : host_kind(step),
				 job->bytes, &slot->block, error);
	if (step->type != STEP_OWN)
		return pool_take(pool, queue, BLOCK_RECORDS, job_slot_bytes(job), &slot->block,
				 error);
	for (unsigned i = 0; i < step->argument_count; i++) {
		struct block block = {0};

		if (is_private(&step->arguments[i]) &&
		    !pool_take(pool, queue, BLOCK_DEVICE, step->arguments[i].bytes * job->growth,
			       &block, error))
			return false;
		slot->arguments[i] = block.buffer;
	}
	return true;
}

static bool take_source(struct job *job, struct pool *pool, cl_command_queue queue,
			struct error *error)
{
	bool upload = job->step->type == STEP_UPLOAD;
	int64_t bytes = job->bytes + TRANSFER_SHIFTS * TRANSFER_SHIFT_BYTES;

	if (!pool_take(pool, queue, upload ? host_kind(job->step) : BLOCK_PATTERN, bytes,
		       &job->source, error))
		return false;
	if (upload)
		expected_fill(job->source.host, (size_t)bytes / 4);
	return true;
}

bool job_allocate(struct job *job, struct pool *pool, cl_command_queue queue, unsigned streams,
		  struct error *error)
{
	size_t count = (size_t)streams * job->slots_per_stream;

	job->slots = memory_zeroed(count, sizeof(struct slot));
	for (size_t i = 0; i < count; i++)
		if (!fill_slot(job, &job->slots[i], pool, queue, error))
			return false;
	return !step_is_transfer(job->step) || take_source(job, pool, queue, error);
}
