/* How a kernel reads the clock and its compute unit on each generation of AMD GPU, with ROCm. */
#ifndef CLGANTT_DEVICE_AMD_WITNESS_H
#define CLGANTT_DEVICE_AMD_WITNESS_H

#include "clgantt/base/common.h"

struct amd_witness {
	const char *names;   /* a shell pattern */
	const char *options; /* for building kernels/frame.cl */
	bool tells_units;
};

/* By a device's name, such as "gfx90a:sramecc+:xnack-". NULL if it has no known clock. */
const struct amd_witness *amd_witness_find(const char *device_name);

#endif
