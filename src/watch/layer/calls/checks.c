/* The outermost wrapper of each call, which notes an error that the program is about to get. */
#include "clgantt/watch/layer/calls/calls.h"

/*
 * What is done for particular calls: before them, after they have worked, and in place of simply
 * adding the failure. Each begins with a comma, by which HOOK tells that it is defined.
 */
#define SIZES_OF_LAUNCH ((struct launch_sizes){dimensions, global, local})

#define BEFORE_clSetUserEventStatus , state < CL_COMPLETE ? failures_note_cancel() : (void)0

#define WORKED_clEnqueueNDRangeKernel , launch_succeeded(kernel, SIZES_OF_LAUNCH)
#define WORKED_clSVMAlloc , result ? (void)0 : svm_failed("clSVMAlloc", context, size)
#define WORKED_clBuildProgram , build_succeeded(program)
#define WORKED_clCompileProgram , build_succeeded(program)

#define FAILED_clEnqueueNDRangeKernel , launch_failed(failed, queue, kernel, SIZES_OF_LAUNCH)
#define FAILED_clEnqueueTask , launch_failed(failed, queue, kernel, (struct launch_sizes){0})
#define FAILED_clSetKernelArg , argument_failed(failed, kernel, index, size)
#define FAILED_clSetKernelArgSVMPointer , argument_failed(failed, kernel, index, sizeof(pointer))
#define FAILED_clCreateKernel , kernel_failed(failed, program, name)
#define FAILED_clCreateKernelsInProgram , kernel_failed(failed, program, NULL)
#define FAILED_clCreateBuffer , buffer_failed(failed, a, c)
#define FAILED_clCreateBufferWithProperties , buffer_failed(failed, a, d)
#define FAILED_clBuildProgram , build_failed(failed, program, options)
#define FAILED_clCompileProgram , build_failed(failed, program, options)
#define FAILED_clLinkProgram , build_failed(failed, result, options)

#define SECOND_OF(first, second, ...) (second)
#define HOOK(hook, otherwise) SECOND_OF(hook, otherwise, )

/*
 * A call that returns an object puts its error where its parameter `status` points, and that may be
 * NULL. In all other calls the name means this function, which does not exist.
 */
void status(void);

#define STATUS_PARAMETER _Generic(status, cl_int * : &status, default : (cl_int **)NULL)

static cl_int *ask_for_status(cl_int **parameter, cl_int *own)
{
	if (!parameter)
		return own;
	return *parameter ? *parameter : (*parameter = own);
}

#define CHECK(type, call, parameters, arguments, ...)                                              \
	type check_##call parameters                                                               \
	{                                                                                          \
		cl_int own_status = CL_SUCCESS;                                                    \
		const cl_int *given_status = ask_for_status(STATUS_PARAMETER, &own_status);        \
                                                                                                   \
		HOOK(BEFORE_##call, (void)0);                                                      \
                                                                                                   \
		type result = watch_##call arguments;                                              \
		cl_int error = _Generic(result, cl_int : result, default : *given_status);         \
                                                                                                   \
		if (error == CL_SUCCESS) {                                                         \
			HOOK(WORKED_##call, (void)0);                                              \
			return result;                                                             \
		}                                                                                  \
                                                                                                   \
		struct failed_call failed = {#call, error, FIRST_ARGUMENT(arguments)};             \
                                                                                                   \
		HOOK(FAILED_##call, failures_add_call(&failed));                                   \
		return result;                                                                     \
	}
CALLS_WITH_RESULT(CHECK)

void check_clSVMFree(cl_context context, void *memory)
{
	watch_clSVMFree(context, memory);
}
