/* A plug-in for host.c that opens the loader itself, and keeps a pointer with a function's name. */
#include <dlfcn.h>
#include <stdio.h>

typedef int platform_lister(unsigned room, void *platforms, unsigned *count);

platform_lister *clGetPlatformIDs;

void count_platforms(void);

void count_platforms(void)
{
	void *loader = dlopen("libOpenCL.so.1", RTLD_NOW);
	unsigned count = 0;

	clGetPlatformIDs = __extension__(platform_lister *) dlsym(loader, "clGetPlatformIDs");
	clGetPlatformIDs(0, NULL, &count);
	printf("platforms: %u\n", count);
}
