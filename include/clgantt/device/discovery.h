/*
 * The machine's OpenCL devices, numbered as clinfo numbers them, with what each advertises and what
 * is known about its driver. This header needs none of OpenCL's.
 */
#ifndef CLGANTT_DEVICE_DISCOVERY_H
#define CLGANTT_DEVICE_DISCOVERY_H

#include "clgantt/trace/segment.h"

enum { DEVICES_MAX = 64 };

/* The clock that a kernel can read on this device, for the witness. */
enum witness_clock { WITNESS_NONE, WITNESS_PTX, WITNESS_CYCLES, WITNESS_KHR, WITNESS_AMD };

/* How the host gets at what a finished kernel wrote. */
enum readback {
	READBACK_COPY,         /* by a read on the kernel's own queue */
	READBACK_HOST_POINTER, /* the device works in the host's memory */
	READBACK_NVIDIA        /* the same, through cl_nv_create_buffer */
};

struct device_info {
	struct device_facts facts;
	struct _cl_platform_id *platform;
	struct _cl_device_id *handle;
	const char *type;
	unsigned vendor_id; /* as on the PCI bus */
	char version[128];
	char pci_address[16]; /* empty if unknown */
	int64_t memory_bytes, largest_buffer_bytes, local_bytes, largest_local_size;
	int64_t cache_bytes; /* of the last level; an estimate where the driver reports the first */
	int64_t longest_local_sides[DIMENSIONS_MAX];
	int64_t timer_resolution_ns;
	int fault; /* the first error from a required query, or 0 */
	bool shares_host_memory;
	bool gpu, advertises_out_of_order;
	bool has_compiler, has_64_bit_integers; /* an embedded-profile device may lack either */
	bool has_kernel_clock;                  /* cl_khr_kernel_clock, for the whole device */
	bool remote;                            /* a CPU device that is not this machine's CPU */
	enum witness_clock clock;
	const struct amd_witness *amd_witness; /* with WITNESS_AMD */
	enum readback readback;
	uint32_t max_iterations; /* of a loop in a kernel */
	bool needs_waiter;       /* kernels run only while a thread waits for one */
};

struct device_list {
	unsigned count;
	struct device_info devices[DEVICES_MAX];
	char empty_platforms[512]; /* the names of platforms with no device */
};

extern const char *const witness_clock_names[];

/* Fails, saying what to install, if there is no device at all. */
bool discovery_list(struct device_list *list, struct error *error);

/* Takes back what was assumed of a CPU device, once it is seen not to work in the host's memory. */
void discovery_set_remote(struct device_info *device);

/* `wanted` is the value of the device setting. NULL on error. */
const struct device_info *discovery_choose(const struct device_list *list, const char *wanted,
					   struct error *error);

#endif
