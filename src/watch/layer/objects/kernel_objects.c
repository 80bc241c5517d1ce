/* Follows kernels and their arguments, and tells what a launch may read and write. */
#include "clgantt/watch/layer/calls/calls.h"

#include <malloc.h>
#include <stdlib.h>
#include <string.h>

/* The value of a larger argument is ignored: it is unlikely to be a count or a size. */
enum { VALUE_BYTES_MAX = 64 };

struct argument {
	struct declaration declared;
	bool holds_address;   /* its value has a pointer to SVM or USM in it */
	uint64_t value;       /* itself or a hash of it, unless it is memory */
	struct access *given; /* NULL unless it may be memory */
	struct argument_setter setter;
};

/* Libraries set a kernel's arguments one after another, so each thread keeps its last kernel. */
static _Thread_local struct last_kernel {
	// cppcheck-suppress unusedStructMember ; it does not follow _Thread_local
	struct object *object;
	cl_kernel handle;
	// cppcheck-suppress unusedStructMember
	uint64_t ended_before;
} last;
static _Atomic uint64_t kernels_ended;
static atomic_bool arguments_distrusted;

/*
 * The arguments of the kernel that was released last. Some libraries make a kernel for each launch,
 * and malloc is slow for blocks of over 1 KiB.
 */
static struct argument *_Atomic spare_arguments;

static struct argument *allocate_arguments(size_t bytes)
{
	struct argument *spare = atomic_exchange(&spare_arguments, NULL);

	if (spare && malloc_usable_size(spare) >= bytes)
		return spare;
	free(spare);
	return malloc(bytes);
}

static void end_kernel(struct object *kernel, bool unlisted)
{
	kernels_ended++;
	free(atomic_exchange(&spare_arguments, kernel->kernel.arguments));
}

static void forget_last_kernel(void)
{
	kernels_ended++;
}

ON_FORK(forget_last_kernel)

__attribute__((noinline)) static void look_up_kernel(cl_kernel kernel)
{
	uint64_t ended = kernels_ended;

	objects_lock();
	last = (struct last_kernel){objects_find(kernel, OBJECT_KERNEL), kernel, ended};
	objects_unlock();
}

static inline bool is_last(cl_kernel kernel)
{
	return last.object && last.handle == kernel && last.ended_before == kernels_ended;
}

/* It needs no lock from here on, since the caller holds the kernel. NULL if it is not listed. */
static inline struct kernel_facts *find_kernel(cl_kernel kernel)
{
	if (!is_last(kernel))
		look_up_kernel(kernel);
	return last.object ? &last.object->kernel : NULL;
}

/*
 * The arguments and their accesses are one allocation. If that fails, the kernel counts as one that
 * may use any memory.
 */
static struct kernel_facts new_facts(uint16_t name, cl_uint count, size_t memory_count)
{
	struct argument *arguments = allocate_arguments(count * sizeof(struct argument) +
							(memory_count + 1) * sizeof(struct access));

	return (struct kernel_facts){name, !arguments, arguments ? count : 0, arguments};
}

static struct access *accesses_of(const struct kernel_facts *facts)
{
	return (struct access *)(facts->arguments + facts->argument_count);
}

static struct kernel_facts facts_from(const struct learnt_kernel *learnt)
{
	size_t used = 0;

	for (cl_uint i = 0; i < learnt->argument_count; i++)
		used += learnt->arguments[i].is_memory;

	struct kernel_facts facts = new_facts(learnt->name, learnt->argument_count, used);

	facts.code = learnt->code;
	facts.indirect |= learnt->code.is_unbounded;
	for (cl_uint i = 0; i < facts.argument_count; i++) {
		facts.arguments[i] = (struct argument){learnt->arguments[i]};
		if (learnt->arguments[i].is_memory)
			*(facts.arguments[i].given = accesses_of(&facts) + --used) = UNKNOWN_MEMORY;
	}
	return facts;
}

static struct kernel_facts copy_facts(const struct kernel_facts *original)
{
	struct kernel_facts facts =
		new_facts(original->name, original->argument_count, original->argument_count);

	facts.code = original->code;
	facts.indirect |= original->indirect;
	for (cl_uint i = 0; i < facts.argument_count; i++) {
		facts.arguments[i] = original->arguments[i];
		facts.arguments[i].setter.thread = 0;
		if (facts.arguments[i].given)
			*(facts.arguments[i].given = accesses_of(&facts) + i) =
				*original->arguments[i].given;
	}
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
	const struct kernel_facts *source = kernel ? find_kernel(original) : NULL;

	if (source)
		objects_add(&(struct object){kernel, OBJECT_KERNEL, stack, .end = end_kernel,
					     .kernel = copy_facts(source)});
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

static struct argument *argument_of(const struct kernel_facts *facts, cl_uint index)
{
	return facts && index < facts->argument_count ? &facts->arguments[index] : NULL;
}

static inline void note_setter(struct kernel_facts *facts, cl_uint index)
{
	struct argument *argument = &facts->arguments[index];
	const struct access *given = argument->given;

	kernel_sharing_set(&facts->sharing, &argument->setter, index,
			   given && given->width ? given->object << 40 ^ given->start
						 : argument->value);
}

/* Without a declaration, a value is taken for a memory object if it could be the handle of one. */
static void give_memory(struct argument *argument, size_t size, const void *value)
{
	cl_mem memory = NULL;

	if (value && size == sizeof(cl_mem))
		memcpy(&memory, value, sizeof(cl_mem));
	*argument->given = NO_MEMORY;
	if (!memory)
		return;
	objects_lock();
	if (argument->declared.mode != ACCESS_UNDECLARED || objects_find(memory, OBJECT_MEMORY) ||
	    memory_may_be_handle(memory))
		*argument->given = memory_whole(memory);
	objects_unlock();
}

__attribute__((noinline)) static void set_argument(cl_kernel kernel, cl_uint index, size_t size,
						   const void *value)
{
	struct kernel_facts *facts = find_kernel(kernel);
	struct argument *argument = argument_of(facts, index);

	if (!argument)
		return;
	if (argument->given)
		give_memory(argument, size, value);
	argument->holds_address =
		value && size >= sizeof(void *) && svm_is_used() && svm_has_pointer_in(value, size);
	argument->value = 0;
	if (value && size == sizeof(uint32_t))
		memcpy(&argument->value, value, sizeof(uint32_t));
	else if (value && size <= VALUE_BYTES_MAX && !(argument->given && argument->given->width))
		argument->value = hash_bytes(0, value, size);
	note_setter(facts, index);
}

/* The quick path is for the commonest case: a 32-bit number, for the same kernel as last time. */
cl_int watch_clSetKernelArg(cl_kernel kernel, cl_uint index, size_t size, const void *value)
{
	cl_int status = FORWARD(below.clSetKernelArg(kernel, index, size, value));
	struct kernel_facts *facts = is_last(kernel) ? &last.object->kernel : NULL;
	uint32_t number = 0;

	if (status != CL_SUCCESS)
		return status;
	if (size != sizeof(number) || !value || !facts || index >= facts->argument_count ||
	    facts->arguments[index].given) {
		set_argument(kernel, index, size, value);
		return status;
	}
	memcpy(&number, value, sizeof(number));
	facts->arguments[index].value = number;
	kernel_sharing_set(&facts->sharing, &facts->arguments[index].setter, index, number);
	return status;
}

void kernel_set_pointer(cl_kernel kernel, cl_uint index, const void *pointer)
{
	struct kernel_facts *facts = find_kernel(kernel);
	struct argument *argument = argument_of(facts, index);

	if (pointer && svm_bytes_from(pointer).memory != MEMORY_SVM)
		uploads_allow_all_writes();
	if (!argument)
		return;
	argument->value = 0;
	argument->holds_address = pointer && !argument->given;
	if (argument->given)
		*argument->given = pointer ? svm_bytes_from(pointer) : NO_MEMORY;
	note_setter(facts, index);
}

cl_int watch_clSetKernelArgSVMPointer(cl_kernel kernel, cl_uint index, const void *pointer)
{
	cl_int status = FORWARD(below.clSetKernelArgSVMPointer(kernel, index, pointer));

	if (status == CL_SUCCESS)
		kernel_set_pointer(kernel, index, pointer);
	return status;
}

/* Any execution info may let it reach more memory, unless all of its bytes are zero. */
void kernel_set_information(cl_kernel kernel, size_t size, const void *value)
{
	struct kernel_facts *facts = find_kernel(kernel);

	for (size_t i = 0; facts && value && i < size; i++)
		facts->indirect |= ((const char *)value)[i] != 0;
}

cl_int watch_clSetKernelExecInfo(cl_kernel kernel, cl_kernel_exec_info name, size_t size,
				 const void *value)
{
	cl_int status = below.clSetKernelExecInfo(kernel, name, size, value);

	if (status == CL_SUCCESS)
		kernel_set_information(kernel, size, value);
	if (status == CL_SUCCESS && name == CL_KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM &&
	    *(const cl_bool *)value)
		uploads_allow_all_writes();
	return status;
}

void kernel_distrust_arguments(void)
{
	arguments_distrusted = true;
}

uint16_t kernel_name(cl_kernel kernel)
{
	const struct kernel_facts *facts = find_kernel(kernel);

	if (facts || !kernel || !connection_memory())
		return facts ? facts->name : 0;

	char *function = kernel_ask_function(kernel);
	uint16_t name = kernel_number_name(function ? function : "");

	free(function);
	return name;
}

uint64_t kernel_values(cl_kernel kernel)
{
	const struct kernel_facts *facts = find_kernel(kernel);
	uint64_t hash = 0;

	for (cl_uint i = 0; facts && i < facts->argument_count; i++)
		hash = hash_word(hash, facts->arguments[i].value);
	return hash;
}

/* Either the declaration or the memory's flags can rule out a write, or make it sure. */
static enum access_mode mode_of(const struct argument *argument)
{
	enum access_mode flagged = argument->given->mode;
	enum access_mode declared = argument->declared.mode;

	return flagged == ACCESS_UNDECLARED || declared == ACCESS_READ ? declared : flagged;
}

static void add_precaution(struct pending_entry *entry, struct access access, enum access_mode mode)
{
	access.is_precaution = true;
	pending_add_access(entry, access, mode);
}

/*
 * A kernel may index backwards from a pointer into an allocation. Drivers also let it write where
 * it has dropped a const, or where only the memory's flags forbid it.
 */
static void add_argument(struct pending_entry *entry, const struct argument *argument,
			 unsigned effects, struct item_range items)
{
	enum access_mode mode = mode_of(argument);
	struct access access = *argument->given;
	struct access reachable = access;
	bool may_write = argument->declared.mode != ACCESS_READ ||
			 effects & (EFFECT_DROPS_CONST | EFFECT_UNREAD);

	if (access.memory == MEMORY_SVM) {
		reachable.width += reachable.start;
		reachable.start = 0;
	}
	if (items.count && argument->declared.element_bytes &&
	    items.first + items.count <= access.width / argument->declared.element_bytes) {
		access.indexed_start =
			access.start + items.first * argument->declared.element_bytes;
		access.indexed_width = items.count * argument->declared.element_bytes;
	}
	pending_add_access(entry, access, mode);
	if (reachable.width > access.width || (may_write && mode == ACCESS_READ))
		add_precaution(entry, reachable, may_write ? ACCESS_MAY_WRITE : ACCESS_READ);
}

/*
 * A kernel whose code is unknown may print, or use program-scope variables. An access to the output
 * keeps all such kernels in order, which covers both.
 */
static void add_effects(struct pending_entry *entry, struct kernel_code code)
{
	struct access variables = {code.variables, .width = 1, .rows = 1, .slices = 1,
				   .memory = MEMORY_VARIABLES};

	if (code.effects & (EFFECT_PRINTS | EFFECT_UNREAD))
		pending_add_access(entry, memory_output(),
				   code.effects & EFFECT_PRINTS ? ACCESS_MAY_WRITE
								: ACCESS_UNDECLARED);
	if (code.effects & EFFECT_ASSIGNS_VARIABLES) {
		pending_add_access(entry, variables, ACCESS_MAY_WRITE);
	} else if (code.effects & EFFECT_USES_VARIABLES) {
		pending_add_access(entry, variables, ACCESS_READ);
		add_precaution(entry, variables, ACCESS_MAY_WRITE);
	}
}

void kernel_add_accesses(struct pending_entry *entry, cl_kernel kernel, struct item_range items)
{
	struct kernel_facts *facts = arguments_distrusted ? NULL : find_kernel(kernel);

	if (!facts) {
		entry->report.record.flags |= COMMAND_ACCESSES_UNKNOWN;
		return;
	}
	kernel_sharing_launch(&facts->sharing, entry);

	const struct argument *end = facts->arguments + facts->argument_count;
	unsigned effects = facts->code.effects;
	bool indirect = facts->indirect ||
			(effects & (EFFECT_LOADS_POINTERS | EFFECT_UNREAD) && svm_is_used());

	for (const struct argument *each = facts->arguments; each < end; each++) {
		indirect |= each->holds_address;
		if (!each->given)
			continue;

		unsigned first = entry->report.record.access_count;

		add_argument(entry, each, effects, items);
		while (entry->placement.described && first < entry->report.record.access_count &&
		       each - facts->arguments < UINT8_MAX)
			entry->report.accesses[first++].argument =
				(uint8_t)(each - facts->arguments + 1);
	}
	add_effects(entry, facts->code);
	entry->report.record.flags |= indirect ? COMMAND_ACCESSES_UNKNOWN : 0;
}
