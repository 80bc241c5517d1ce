/* Calls a function that it fetches by name from small_loader.c. */
#include "../plain.h"

#include <CL/cl_egl.h>
#include <stdio.h>

int main(void)
{
	clEnqueueAcquireEGLObjectsKHR_fn acquire = __extension__(clEnqueueAcquireEGLObjectsKHR_fn)
		clGetExtensionFunctionAddress("clEnqueueAcquireEGLObjectsKHR");

	printf("status %d\n", acquire(NULL, 0, NULL, 0, NULL, NULL));
	return 0;
}
