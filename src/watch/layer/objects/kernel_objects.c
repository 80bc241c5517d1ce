/* Follows kernels and their arguments, and tells what a launch may read and write. */
#include "clgantt/watch/layer/calls/calls.h"

#include <stdlib.h>
#include <string.h>

/* A larger argument is no count or size. */
enum { VALUE_BYTES_MAX = 64 };

struct argument {
	struct declaration declared;
	struct access given;
	uint64_t value; /* a hash, unless it is memory */
};

static void end_kernel(struct object *kernel, bool unlisted)
{
	free(kernel->kernel.arguments);
}

/* Without memory for the arguments, it may use any. */
static struct kernel_facts new_facts(uint16_t name, cl_uint count)
{
	struct argument *arguments = calloc((size_t)count + 1, sizeof(*arguments));

	return (struct kernel_facts){name, !arguments, arguments ? count : 0, arguments};
}

static struct kernel_facts facts_from(const struct learnt_kernel *learnt)
{
	struct kernel_facts facts = new_facts(learnt->name, learnt->argument_count);

	for (cl_uint i = 0; i < facts.argument_count; i++)
		facts.arguments[i] = (struct argument){learnt->arguments[i], UNKNOWN_MEMORY};
	return facts;
}

/* Some libraries make a kernel for each launch, so only the first of a name asks the driver. */
static struct kernel_facts facts_of(cl_kernel kernel, cl_program program, const char *function)
{
	uint64_t hash = hash_bytes(0, function, strlen(function));
	struct kernel_facts facts = {.indirect = true};

	objects_lock();

	struct program_facts *owner = program_find(program);
	struct learnt_kernel *learnt = owner ? owner->kernels : NULL;

	while (learnt && learnt->function != hash)
		learnt = learnt->next;
	if (learnt)
		facts = facts_from(learnt);
	objects_unlock();
	if (learnt || !(learnt = kernel_learn(kernel, program, function)))
		return facts;
	facts = facts_from(learnt);
	learnt->function = hash;
	objects_lock();
	if ((owner = program_find(program))) {
		learnt->next = owner->kernels;
		owner->kernels = learnt;
	} else {
		free(learnt);
	}
	objects_unlock();
	return facts;
}

// NOLINTBEGIN(clang-analyzer-unix.Malloc): objects_add takes the arguments over
/* `function` is NULL if the program did not name it. */
static void kernel_created(cl_kernel kernel, cl_program program, const char *function,
			   uint16_t stack)
{
	if (!kernel || !connection_memory())
		return;

	char *asked = function ? NULL : kernel_ask_function(kernel);

	if (function || asked)
		objects_add(&(struct object){
			kernel, OBJECT_KERNEL, stack, .end = end_kernel,
			.kernel = facts_of(kernel, program, function ? function : asked)});
	free(asked);
}

static void kernel_cloned(cl_kernel kernel, cl_kernel original, uint16_t stack)
{
	struct object object = {kernel, OBJECT_KERNEL, stack, .end = end_kernel};

	objects_lock();

	const struct object *source = kernel ? objects_find(original, OBJECT_KERNEL) : NULL;

	if (source) {
		object.kernel = new_facts(source->kernel.name, source->kernel.argument_count);
		object.kernel.indirect |= source->kernel.indirect;
		for (cl_uint i = 0; i < object.kernel.argument_count; i++)
			object.kernel.arguments[i] = source->kernel.arguments[i];
	}
	objects_unlock();
	if (source)
		objects_add(&object);
	else
		kernel_created(kernel, NULL, NULL, stack);
}
// NOLINTEND(clang-analyzer-unix.Malloc)

SETUP_WRAPPER(cl_kernel, clCreateKernel, (cl_program program, const char *name, STATUS),
	      (program, name, status),
	      kernel_created(result, program, name, call.report.record.stack))
SETUP_WRAPPER(cl_kernel, clCloneKernel, (cl_kernel kernel, STATUS), (kernel, status),
	      kernel_cloned(result, kernel, call.report.record.stack))

cl_int watch_clCreateKernelsInProgram(cl_program program, cl_uint room, cl_kernel *kernels,
				      cl_uint *count)
{
	struct host_call call = host_call_begin_setup("clCreateKernelsInProgram");
	cl_uint own_count = 0;

	count = count ? count : &own_count;

	cl_int status = below.clCreateKernelsInProgram(program, room, kernels, count);

	for (cl_uint i = 0; status == CL_SUCCESS && kernels && i < MIN(room, *count); i++)
		kernel_created(kernels[i], program, NULL, call.report.record.stack);
	host_call_end(&call);
	return status;
}

/* Under the objects' lock. */
static struct argument *argument_of(cl_kernel kernel, cl_uint index)
{
	const struct object *object = objects_find(kernel, OBJECT_KERNEL);

	return object && index < object->kernel.argument_count ? &object->kernel.arguments[index]
							       : NULL;
}

/* Without a declaration, a value is taken for a memory object if it is the handle of one. */
cl_int watch_clSetKernelArg(cl_kernel kernel, cl_uint index, size_t size, const void *value)
{
	cl_int status = below.clSetKernelArg(kernel, index, size, value);
	cl_mem memory = NULL;

	if (status != CL_SUCCESS)
		return status;
	if (value && size == sizeof(cl_mem))
		memcpy(&memory, value, size);
	objects_lock();

	struct argument *argument = argument_of(kernel, index);

	if (argument && memory &&
	    (argument->declared.mode != ACCESS_UNDECLARED || objects_find(memory, OBJECT_MEMORY)))
		argument->given = memory_whole(memory);
	else if (argument)
		argument->given = NO_MEMORY;
	if (argument && size <= VALUE_BYTES_MAX)
		argument->value = value && !argument->given.width ? hash_bytes(0, value, size) : 0;
	objects_unlock();
	return status;
}

cl_int watch_clSetKernelArgSVMPointer(cl_kernel kernel, cl_uint index, const void *pointer)
{
	cl_int status = below.clSetKernelArgSVMPointer(kernel, index, pointer);
	struct access given = pointer ? memory_svm_from(pointer) : NO_MEMORY;

	objects_lock();

	struct argument *argument = argument_of(kernel, index);

	if (argument && status == CL_SUCCESS)
		argument->given = given;
	objects_unlock();
	return status;
}

cl_int watch_clSetKernelExecInfo(cl_kernel kernel, cl_kernel_exec_info name, size_t size,
				 const void *value)
{
	objects_lock();

	struct object *object = objects_find(kernel, OBJECT_KERNEL);

	if (object)
		object->kernel.indirect = true;
	objects_unlock();
	return below.clSetKernelExecInfo(kernel, name, size, value);
}

uint16_t kernel_name(cl_kernel kernel)
{
	objects_lock();

	const struct object *object = objects_find(kernel, OBJECT_KERNEL);
	uint16_t name = object ? object->kernel.name : 0;

	objects_unlock();
	if (object || !kernel || !connection_memory())
		return name;

	char *function = kernel_ask_function(kernel);

	name = kernel_number_name(function ? function : "");
	free(function);
	return name;
}

uint64_t kernel_values(cl_kernel kernel)
{
	uint64_t hash = 0;

	objects_lock();

	const struct object *object = objects_find(kernel, OBJECT_KERNEL);

	for (cl_uint i = 0; object && i < object->kernel.argument_count; i++)
		hash = hash_bytes(hash, &object->kernel.arguments[i].value, sizeof(uint64_t));
	objects_unlock();
	return hash;
}

/* Either the declaration or the memory's flags can rule out a write. */
static void add_argument(struct pending_entry *entry, const struct argument *argument,
			 struct item_range items)
{
	struct access access = argument->given;
	bool by_flags = access.mode == ACCESS_READ || argument->declared.mode == ACCESS_UNDECLARED;

	if (items.count && argument->declared.element_bytes &&
	    items.first + items.count <= access.width / argument->declared.element_bytes) {
		access.indexed_start =
			access.start + items.first * argument->declared.element_bytes;
		access.indexed_width = items.count * argument->declared.element_bytes;
	}
	if (argument->declared.is_memory)
		pending_add_access(entry, access, by_flags ? access.mode : argument->declared.mode);
}

void kernel_add_accesses(struct pending_entry *entry, cl_kernel kernel, struct item_range items)
{
	objects_lock();

	const struct object *object = objects_find(kernel, OBJECT_KERNEL);

	for (cl_uint i = 0; object && i < object->kernel.argument_count; i++)
		add_argument(entry, &object->kernel.arguments[i], items);
	if (!object || object->kernel.indirect)
		entry->report.record.flags |= COMMAND_ACCESSES_UNKNOWN;
	objects_unlock();
}
