/* Lists the OpenCL devices, recognises their drivers, and picks one by the device setting. */
#include "clgantt/device/discovery.h"

#include "clgantt/base/text.h"
#include "clgantt/device/amd_witness.h"
#include "clgantt/device/opencl.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { PLATFORMS_MAX = 32, DEVICE_DIMENSIONS_MAX = 32 };

enum { VENDOR_AMD = 0x1002, VENDOR_NVIDIA = 0x10de };

/* From cl_khr_kernel_clock, which older headers lack. */
enum { KERNEL_CLOCK_CAPABILITIES = 0x1076, KERNEL_CLOCK_SCOPE_DEVICE = 1 };

const char *const witness_clock_names[] = {NULL, "PTX global timer", "cycle counter",
					   "cl_khr_kernel_clock", "AMD real-time counter"};

/* The caller frees it. */
static char *device_text(cl_device_id device, cl_device_info name)
{
	size_t size = 0;

	clGetDeviceInfo(device, name, 0, NULL, &size);

	char *text = memory_zeroed(size + 1, 1);

	clGetDeviceInfo(device, name, size, text, NULL);
	return text;
}

static void copy_text(cl_device_id device, cl_device_info name, char *buffer, size_t size)
{
	char *text = device_text(device, name);

	text_clean(buffer, size, text_trim(text));
	free(text);
}

static void ask(struct device_info *info, cl_device_info name, size_t size, void *value)
{
	cl_int status = clGetDeviceInfo(info->handle, name, size, value, NULL);

	info->fault = info->fault ? info->fault : status;
}

static int64_t ask_long(struct device_info *info, cl_device_info name)
{
	cl_ulong value = 0;

	ask(info, name, sizeof(value), &value);
	return (int64_t)MIN(value, INT64_MAX);
}

static int64_t ask_size(struct device_info *info, cl_device_info name)
{
	size_t value = 0;

	ask(info, name, sizeof(value), &value);
	return (int64_t)MIN(value, INT32_MAX);
}

static void ask_local_sides(struct device_info *info)
{
	size_t sides[DEVICE_DIMENSIONS_MAX] = {0};

	ask(info, CL_DEVICE_MAX_WORK_ITEM_SIZES, sizeof(sides), sides);
	for (unsigned i = 0; i < DIMENSIONS_MAX; i++)
		info->longest_local_sides[i] = (int64_t)CLAMP(sides[i], 1, INT32_MAX);
}

static void ask_profile(struct device_info *info, const char *extensions)
{
	char profile[32];
	cl_bool compiler = CL_TRUE;

	copy_text(info->handle, CL_DEVICE_PROFILE, profile, sizeof(profile));
	ask(info, CL_DEVICE_COMPILER_AVAILABLE, sizeof(compiler), &compiler);
	info->has_compiler = compiler;
	info->has_64_bit_integers =
		strcmp(profile, "EMBEDDED_PROFILE") != 0 || strstr(extensions, "cles_khr_int64");
}

/*
 * NVIDIA's and AMD's drivers report only first-level caches, which kernels on different compute
 * units do not share. The last level grows with the number of units, to at most about this.
 */
static void ask_cache(struct device_info *info)
{
	cl_ulong bytes = 0;

	clGetDeviceInfo(info->handle, CL_DEVICE_GLOBAL_MEM_CACHE_SIZE, sizeof(bytes), &bytes, NULL);
	info->cache_bytes = (int64_t)MIN(bytes, INT64_MAX);
	if (info->gpu && (info->vendor_id == VENDOR_NVIDIA || info->vendor_id == VENDOR_AMD))
		info->cache_bytes = MAX(info->cache_bytes, info->facts.compute_units * MIB);
}

/* The server may have another kind of CPU, on which reading the cycle counter needs privileges. */
void discovery_set_remote(struct device_info *device)
{
	device->remote = true;
	device->shares_host_memory = false;
	device->readback = READBACK_COPY;
	if (device->clock == WITNESS_CYCLES)
		device->clock = device->has_kernel_clock ? WITNESS_KHR : WITNESS_NONE;
}

/*
 * Drivers are recognised by name, not by trying each clock: on rusticl, merely building a kernel
 * that reads the cycle counter ends the process.
 */
static void recognise_driver(struct device_info *info, const char *extensions)
{
	const char *platform = info->facts.platform;
	bool pocl = info->facts.cpu && strstr(platform, "Portable Computing Language");
	bool intel = info->facts.cpu && strstr(platform, "Intel");
	cl_bitfield clocks = 0;

	if (strstr(extensions, "cl_khr_kernel_clock"))
		clGetDeviceInfo(info->handle, KERNEL_CLOCK_CAPABILITIES, sizeof(clocks), &clocks,
				NULL);
	info->has_kernel_clock = clocks & KERNEL_CLOCK_SCOPE_DEVICE;
	if (info->has_kernel_clock)
		info->clock = WITNESS_KHR;
	if (strstr(platform, "NVIDIA CUDA")) {
		info->clock = WITNESS_PTX;
		info->readback =
			strstr(extensions, "cl_nv_create_buffer") ? READBACK_NVIDIA : READBACK_COPY;
	}
	if (info->gpu && strstr(platform, "AMD Accelerated Parallel Processing"))
		info->amd_witness = amd_witness_find(info->facts.name);
	if (info->amd_witness)
		info->clock = WITNESS_AMD;
	if (pocl || intel)
		info->readback = READBACK_HOST_POINTER;
#ifdef __x86_64__ /* elsewhere, reading the counter may need privileges */
	if (pocl || intel)
		info->clock = WITNESS_CYCLES;
#endif
	if (!info->has_64_bit_integers)
		info->clock = WITNESS_NONE;
	if (pocl && !info->shares_host_memory)
		discovery_set_remote(info);
	info->needs_waiter = intel;
	/* llvmpipe stops a kernel's loops after 65,535 iterations in all. */
	info->max_iterations = strstr(info->facts.name, "llvmpipe") ? 60000 : INT32_MAX;
}

static void find_pci_address(struct device_info *info, const char *extensions)
{
	cl_device_pci_bus_info_khr bus;

	if (strstr(extensions, "cl_khr_pci_bus_info") &&
	    clGetDeviceInfo(info->handle, CL_DEVICE_PCI_BUS_INFO_KHR, sizeof(bus), &bus, NULL) ==
		    CL_SUCCESS)
		TEXT_SET(info->pci_address, "%04x:%02x:%02x.%x", bus.pci_domain, bus.pci_bus,
			 bus.pci_device, bus.pci_function);
}

static void describe(struct device_info *info)
{
	struct device_facts *facts = &info->facts;
	cl_device_id device = info->handle;
	int64_t type = ask_long(info, CL_DEVICE_TYPE);
	char *extensions = device_text(device, CL_DEVICE_EXTENSIONS);
	cl_uint units = 0;
	cl_bool unified = CL_FALSE;

	copy_text(device, CL_DEVICE_NAME, facts->name, sizeof(facts->name));
	copy_text(device, CL_DEVICE_VENDOR, facts->vendor, sizeof(facts->vendor));
	copy_text(device, CL_DRIVER_VERSION, facts->driver, sizeof(facts->driver));
	copy_text(device, CL_DEVICE_VERSION, info->version, sizeof(info->version));
	ask(info, CL_DEVICE_MAX_COMPUTE_UNITS, sizeof(units), &units);
	clGetDeviceInfo(device, CL_DEVICE_VENDOR_ID, sizeof(info->vendor_id), &info->vendor_id,
			NULL);
	facts->compute_units = units;
	info->gpu = type & CL_DEVICE_TYPE_GPU;
	facts->cpu = !info->gpu && type & CL_DEVICE_TYPE_CPU;
	info->type = info->gpu ? "gpu" : facts->cpu ? "cpu" : "accelerator";
	clGetDeviceInfo(device, CL_DEVICE_HOST_UNIFIED_MEMORY, sizeof(unified), &unified, NULL);
	info->shares_host_memory = unified;
	info->memory_bytes = ask_long(info, CL_DEVICE_GLOBAL_MEM_SIZE);
	info->largest_buffer_bytes = ask_long(info, CL_DEVICE_MAX_MEM_ALLOC_SIZE);
	info->local_bytes = ask_long(info, CL_DEVICE_LOCAL_MEM_SIZE);
	info->largest_local_size = ask_size(info, CL_DEVICE_MAX_WORK_GROUP_SIZE);
	info->timer_resolution_ns = ask_size(info, CL_DEVICE_PROFILING_TIMER_RESOLUTION);
	info->advertises_out_of_order =
		ask_long(info, CL_DEVICE_QUEUE_PROPERTIES) & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE;
	ask_local_sides(info);
	ask_cache(info);
	ask_profile(info, extensions);
	recognise_driver(info, extensions);
	find_pci_address(info, extensions);
	free(extensions);
}

static void add_platform(struct device_list *list, cl_platform_id platform, unsigned number)
{
	cl_device_id devices[DEVICES_MAX];
	cl_uint count = 0;
	char raw[1024] = "";
	char name[sizeof(list->devices[0].facts.platform)];

	clGetPlatformInfo(platform, CL_PLATFORM_NAME, sizeof(raw) - 1, raw, NULL);
	text_clean(name, sizeof(name), raw);

	cl_int status = clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, DEVICES_MAX, devices, &count);

	if (status != CL_SUCCESS || !count) {
		text_list(list->empty_platforms, sizeof(list->empty_platforms), name);
		if (status != CL_SUCCESS && status != CL_DEVICE_NOT_FOUND)
			TEXT_APPEND(list->empty_platforms, " (%s)", opencl_strerror(status));
		return;
	}
	for (unsigned i = 0; i < count && list->count < DEVICES_MAX; i++) {
		struct device_info *info = &list->devices[list->count++];

		*info = (struct device_info){.platform = platform, .handle = devices[i]};
		TEXT_SET(info->facts.id, "%u:%u", number, i);
		TEXT_SET(info->facts.platform, "%s", name);
		describe(info);
	}
}

#define DRIVER_ADVICE                                                                              \
	"install your GPU's OpenCL driver, or PoCL for the CPU (pocl-opencl-icd on Debian and "    \
	"Ubuntu)"

bool discovery_list(struct device_list *list, struct error *error)
{
	cl_platform_id platforms[PLATFORMS_MAX];
	cl_uint count = 0;
	cl_int status = clGetPlatformIDs(PLATFORMS_MAX, platforms, &count);

	list->count = 0;
	*list->empty_platforms = '\0';
	if (status == CL_PLATFORM_NOT_FOUND_KHR || (status == CL_SUCCESS && !count))
		return error_set(error, "no OpenCL driver is registered in /etc/OpenCL/vendors "
					"(CL_PLATFORM_NOT_FOUND_KHR); " DRIVER_ADVICE);
	if (!opencl_ok(status, error, "list the OpenCL platforms"))
		return false;
	for (unsigned i = 0; i < MIN(count, PLATFORMS_MAX); i++)
		add_platform(list, platforms[i], i);
	if (list->count)
		return true;
	return error_set(error,
			 "there is no device on the OpenCL platforms here (%s); %s" DRIVER_ADVICE,
			 list->empty_platforms,
			 strstr(list->empty_platforms, "rusticl")
				 ? "name a Mesa driver in RUSTICL_ENABLE, or "
				 : "");
}

static bool is_type(const char *wanted)
{
	return strcasecmp(wanted, "gpu") == 0 || strcasecmp(wanted, "cpu") == 0;
}

static bool matches(const struct device_info *info, const char *wanted)
{
	if (strcasecmp(wanted, "auto") == 0)
		return info->gpu && info->has_compiler;
	if (is_type(wanted))
		return strcasecmp(wanted, info->type) == 0;
	/* One or two digits are taken as an id; a longer number, such as 4090, as a model. */
	if ((strchr(wanted, ':') || strlen(wanted) < 3) && !wanted[strspn(wanted, "0123456789:")])
		return strcmp(wanted, info->facts.id) == 0;
	/* "PoCL" appears only in its version string, not in its device or platform name. */
	return strcasestr(info->facts.name, wanted) || strcasestr(info->facts.platform, wanted) ||
	       (strcasecmp(wanted, "pocl") == 0 && strcasestr(info->version, wanted));
}

/* If there is none, the first device; opening it then says what it lacks. */
static const struct device_info *first_with_compiler(const struct device_list *list)
{
	for (unsigned i = 0; i < list->count; i++)
		if (list->devices[i].has_compiler)
			return &list->devices[i];
	return &list->devices[0];
}

const struct device_info *discovery_choose(const struct device_list *list, const char *wanted,
					   struct error *error)
{
	for (unsigned i = 0; i < list->count; i++)
		if (matches(&list->devices[i], wanted))
			return &list->devices[i];
	if (strcasecmp(wanted, "auto") == 0)
		return first_with_compiler(list);

	if (is_type(wanted))
		error_set(error, "there is no OpenCL %s device here", wanted);
	else
		error_input(error, "no device matches '%s'", wanted);
	if (*list->empty_platforms && strcasestr(list->empty_platforms, wanted))
		error_set(error, "the platform '%s' has no device", wanted);
	TEXT_APPEND(error->text, "; give --device one of these:");
	for (unsigned i = 0; i < list->count; i++)
		TEXT_APPEND(error->text, "\n  %s  %s", list->devices[i].facts.id,
			    list->devices[i].facts.name);
	return NULL;
}
