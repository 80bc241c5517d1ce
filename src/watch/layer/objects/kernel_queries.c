/* Learns a kernel's name, its arguments' declarations and its effects. */
#include "clgantt/watch/layer/objects/objects.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum { CUT_NAME_LENGTH = 200, HASH_DIGITS = 8 };

char *kernel_ask_function(cl_kernel kernel)
{
	size_t size = 0;

	below.clGetKernelInfo(kernel, CL_KERNEL_FUNCTION_NAME, 0, NULL, &size);

	char *function = calloc(size + 1, 1);

	if (function && size)
		below.clGetKernelInfo(kernel, CL_KERNEL_FUNCTION_NAME, size, function, NULL);
	return function;
}

/*
 * Names made by C++ templates run long and differ at the end, so a cut one gets a hash of the
 * whole. snprintf would need too much stack.
 */
uint16_t kernel_number_name(const char *function)
{
	size_t size = strlen(function) + 1;
	char *cut = size > SHARED_NAME_SIZE ? strndup(function, CUT_NAME_LENGTH + 1 + HASH_DIGITS)
					    : NULL;

	if (cut) {
		uint64_t hash = hash_bytes(0, function, size);

		cut[CUT_NAME_LENGTH] = '~';
		for (int i = HASH_DIGITS; i; i--, hash /= 16)
			cut[CUT_NAME_LENGTH + i] = "0123456789abcdef"[hash % 16];
	}

	uint16_t name = name_table_number(cut ? cut : function, true);

	free(cut);
	return name;
}

enum { VERSION_SIZE = 1024 };

/* A program's devices and the first one's version, which says whether newer queries exist. */
struct program_answers {
	cl_device_id devices[SHARED_DEVICES];
	char version[VERSION_SIZE];
};

/* The caller frees it. NULL on failure. */
static struct program_answers *ask_program(cl_program program)
{
	struct program_answers *asked = program ? calloc(1, sizeof(*asked)) : NULL;

	if (asked &&
	    below.clGetProgramInfo(program, CL_PROGRAM_DEVICES, sizeof(asked->devices),
				   asked->devices, NULL) == CL_SUCCESS &&
	    below.clGetDeviceInfo(asked->devices[0], CL_DEVICE_VERSION, VERSION_SIZE - 1,
				  asked->version, NULL) == CL_SUCCESS)
		return asked;
	free(asked);
	return NULL;
}

static bool is_since(const struct program_answers *asked, const char *version)
{
	return asked && strcmp(asked->version, version) >= 0;
}

/* With fine-grained system SVM, which needs OpenCL C 2.0, any address of the host's will do. */
static bool may_use_any_address(cl_program program, const struct program_answers *asked)
{
	cl_device_svm_capabilities svm = 0;
	size_t size = 0;

	below.clGetDeviceInfo(asked->devices[0], CL_DEVICE_SVM_CAPABILITIES, sizeof(svm), &svm,
			      NULL);
	if (!(svm & CL_DEVICE_SVM_FINE_GRAIN_SYSTEM))
		return false;
	below.clGetProgramBuildInfo(program, asked->devices[0], CL_PROGRAM_BUILD_OPTIONS, 0, NULL,
				    &size);

	char *options = calloc(size + 1, 1);

	if (options && size)
		below.clGetProgramBuildInfo(program, asked->devices[0], CL_PROGRAM_BUILD_OPTIONS,
					    size, options, NULL);

	bool may = !options || (strstr(options, "-cl-std=") && !strstr(options, "-cl-std=CL1"));

	free(options);
	return may;
}

static bool is_unbounded(cl_program program, const struct program_answers *asked, unsigned effects)
{
	size_t variable_bytes = 0;

	if (effects & EFFECT_ENQUEUES)
		return true;
	if (!is_since(asked, "OpenCL 2.0"))
		return false;
	if (effects & EFFECT_UNREAD)
		below.clGetProgramBuildInfo(program, asked->devices[0],
					    CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE,
					    sizeof(variable_bytes), &variable_bytes, NULL);
	return variable_bytes || (effects & (EFFECT_LOADS_POINTERS | EFFECT_UNREAD) &&
				  may_use_any_address(program, asked));
}

static bool ask_declaration(cl_kernel kernel, cl_uint index, struct declaration *declared)
{
	cl_kernel_arg_address_qualifier space = 0;
	cl_kernel_arg_access_qualifier image = CL_KERNEL_ARG_ACCESS_NONE;
	cl_kernel_arg_type_qualifier qualifiers = 0;
	char type[32] = "";

	if (below.clGetKernelArgInfo(kernel, index, CL_KERNEL_ARG_ADDRESS_QUALIFIER, sizeof(space),
				     &space, NULL) != CL_SUCCESS)
		return false;
	below.clGetKernelArgInfo(kernel, index, CL_KERNEL_ARG_ACCESS_QUALIFIER, sizeof(image),
				 &image, NULL);
	below.clGetKernelArgInfo(kernel, index, CL_KERNEL_ARG_TYPE_QUALIFIER, sizeof(qualifiers),
				 &qualifiers, NULL);
	below.clGetKernelArgInfo(kernel, index, CL_KERNEL_ARG_TYPE_NAME, sizeof(type) - 1, type,
				 NULL);

	const char *star = strchr(type, '*');

	declared->is_memory = space == CL_KERNEL_ARG_ADDRESS_GLOBAL ||
			      space == CL_KERNEL_ARG_ADDRESS_CONSTANT ||
			      image != CL_KERNEL_ARG_ACCESS_NONE;
	declared->element_bytes = star ? declarations_type_bytes(type, (size_t)(star - type)) : 0;
	declared->mode = space == CL_KERNEL_ARG_ADDRESS_CONSTANT ||
					 image == CL_KERNEL_ARG_ACCESS_READ_ONLY ||
					 qualifiers & CL_KERNEL_ARG_TYPE_CONST
				 ? ACCESS_READ
			 : image == CL_KERNEL_ARG_ACCESS_WRITE_ONLY ? ACCESS_WRITE
								    : ACCESS_MAY_WRITE;
	return true;
}

/* False unless the driver tells them all. */
static bool ask_declarations(cl_kernel kernel, struct learnt_kernel *learnt)
{
	for (cl_uint i = 0; i < learnt->argument_count; i++)
		if (!ask_declaration(kernel, i, &learnt->arguments[i]))
			return false;
	return true;
}

static bool has_read_only(const struct learnt_kernel *learnt)
{
	for (cl_uint i = 0; i < learnt->argument_count; i++)
		if (learnt->arguments[i].mode == ACCESS_READ)
			return true;
	return false;
}

/*
 * Combines the driver's answers with what the source declares. For a binary without declarations,
 * Intel's driver invents some, in which nothing is const. So an answer with no const in it is
 * believed only for a program made from source, and only for arguments that the reader could not
 * tell.
 */
static void consult_source(cl_program program, const char *function, bool was_told,
			   struct learnt_kernel *learnt)
{
	bool stands = was_told && has_read_only(learnt);

	objects_lock();

	struct program_facts *facts = program_find(program);

	for (cl_uint i = 0; i < learnt->argument_count; i++) {
		uint64_t key = declarations_key(function, learnt->argument_count, i);
		struct declaration read =
			facts ? declarations_find(&facts->declared, key) : UNDECLARED;

		if (stands ? read.mode == ACCESS_WRITE &&
				     learnt->arguments[i].mode == ACCESS_MAY_WRITE
			   : read.mode != ACCESS_UNDECLARED || !was_told || !facts ||
				     !facts->from_source)
			learnt->arguments[i] = read;
	}
	if (facts) {
		facts->variables = facts->variables ? facts->variables : memory_new_object();
		learnt->code.variables = facts->variables;
		learnt->code.effects =
			declarations_effects(&facts->declared, function, learnt->argument_count);
	}
	objects_unlock();
}

struct learnt_kernel *kernel_learn(cl_kernel kernel, cl_program program, const char *function)
{
	int error = errno;
	cl_uint count = 0;

	if (below.clGetKernelInfo(kernel, CL_KERNEL_NUM_ARGS, sizeof(count), &count, NULL) !=
	    CL_SUCCESS)
		return NULL;

	struct learnt_kernel *learnt = malloc(sizeof(*learnt) + count * sizeof(struct declaration));

	if (!learnt)
		return NULL;
	*learnt = (struct learnt_kernel){.name = kernel_number_name(function),
					 .argument_count = count,
					 .code.effects = EFFECT_UNREAD};

	struct program_answers *asked = ask_program(program);

	consult_source(program, function,
		       is_since(asked, "OpenCL 1.2") && below.clGetKernelArgInfo &&
			       ask_declarations(kernel, learnt),
		       learnt);
	learnt->code.is_unbounded = is_unbounded(program, asked, learnt->code.effects);
	free(asked);
	errno = error;
	return learnt;
}
