/*
 * A program that opens the loader itself, as many that make OpenCL optional do. It fills a buffer
 * 25 times.
 */
#include "plain.h"

#include <dlfcn.h>
#include <stdio.h>

#define CL(name) (__extension__(__typeof__(name) *) dlsym(loader, #name))

int main(void)
{
	void *loader = dlopen("libOpenCL.so.1", RTLD_NOW | RTLD_LOCAL);
	cl_platform_id platform = NULL;
	cl_device_id device = NULL;
	cl_uint word = 0;

	if (!loader || CL(clGetPlatformIDs)(1, &platform, NULL) != CL_SUCCESS ||
	    CL(clGetDeviceIDs)(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL) != CL_SUCCESS)
		return 1;

	cl_context context = CL(clCreateContext)(NULL, 1, &device, NULL, NULL, NULL);
	cl_command_queue queue = CL(clCreateCommandQueue)(context, device, 0, NULL);
	cl_mem buffer = CL(clCreateBuffer)(context, 0, 4096, NULL, NULL);

	for (cl_uint i = 1; i <= 25; i++)
		CL(clEnqueueFillBuffer)(queue, buffer, &i, sizeof(i), 0, 4096, 0, NULL, NULL);
	CL(clEnqueueReadBuffer)(queue, buffer, CL_TRUE, 0, sizeof(word), &word, 0, NULL, NULL);
	printf("filled with %u\n", word);
	return dlclose(loader);
}
