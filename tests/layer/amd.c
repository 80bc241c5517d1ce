/* Makes PoCL pose as ROCm, with AMD's clock made from the CPU's cycle counter. */
#include "faults.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { SOURCES_MAX = 16 };

static cl_icd_dispatch inner;

static cl_int answer_text(const char *text, size_t room, void *value, size_t *size)
{
	if (value)
		snprintf(value, room, "%s", text);
	if (size)
		*size = strlen(text) + 1;
	return CL_SUCCESS;
}

static cl_int platform_info(cl_platform_id platform, cl_platform_info name, size_t room,
			    void *value, size_t *size)
{
	if (name == CL_PLATFORM_NAME)
		return answer_text("AMD Accelerated Parallel Processing", room, value, size);
	return inner.clGetPlatformInfo(platform, name, room, value, size);
}

static cl_int device_info(cl_device_id device, cl_device_info name, size_t room, void *value,
			  size_t *size)
{
	const char *wanted = getenv("AMD_NAME");

	if (name == CL_DEVICE_NAME && wanted)
		return answer_text(wanted, room, value, size);
	return inner.clGetDeviceInfo(device, name, room, value, size);
}

/* Rounded, so that PoCL finds the same source in its cache. */
static long cycle_mhz(void)
{
#ifdef __x86_64__
	const long step_mhz = 50;
	struct timespec times[2];
	unsigned long long cycles[2];

	for (int i = 0; i < 2; i++) {
		nanosleep(&(struct timespec){0, i * 50000000L}, NULL);
		clock_gettime(CLOCK_MONOTONIC, &times[i]);
		cycles[i] = __builtin_ia32_rdtsc();
	}

	long us = (times[1].tv_sec - times[0].tv_sec) * 1000000 +
		  (times[1].tv_nsec - times[0].tv_nsec) / 1000;

	return ((long)(cycles[1] - cycles[0]) / us + step_mhz / 2) / step_mhz * step_mhz;
#else
	return 1000;
#endif
}

/* The register is a hash of the thread's local memory, in bits that name a unit in each layout. */
static cl_program create_program(cl_context context, cl_uint count, const char **sources,
				 const size_t *lengths, cl_int *status)
{
	char builtins[512];
	const char *all[1 + SOURCES_MAX] = {builtins};

	snprintf(builtins, sizeof(builtins),
		 "ulong amd_clock(void) { ulong now = __builtin_readcyclecounter(); return now * "
		 "%ld / %ld; }\n"
		 "#define __builtin_amdgcn_s_memrealtime() amd_clock()\n"
		 "#define __builtin_amdgcn_s_sendmsg_rtnl(message) amd_clock()\n"
		 "#define __builtin_amdgcn_s_getreg(which) ((uint)(((size_t)scratch >> 12) %% 13) "
		 "<< 10)\n",
		 faults[FAULT_AMD_CLOCK], cycle_mhz());
	memcpy(all + 1, sources, count * sizeof(*sources));
	return inner.clCreateProgramWithSource(context, 1 + count, all, NULL, status);
}

void amd_install(cl_icd_dispatch *layer)
{
	if (!has(FAULT_AMD_CLOCK))
		return;
	inner = *layer;
	layer->clGetPlatformInfo = platform_info;
	layer->clGetDeviceInfo = device_info;
	layer->clCreateProgramWithSource = create_program;
}
