/* The outermost wrapper of each core call. */
#include "clgantt/watch/layer/calls/checks.h"

/* The hooks of particular calls; see checks.h. */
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

CHECKED_CALLS(CHECK)

void check_clSVMFree(cl_context context, void *memory)
{
	watch_clSVMFree(context, memory);
}
