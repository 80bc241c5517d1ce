/* Numbers and describes the devices that the program makes queues on. */
#include "clgantt/watch/layer/objects/objects.h"

#include <stdlib.h>
#include <string.h>

enum { HANDLES_MAX = 64, PCI_BUS_INFO = 0x410f };

static struct devices {
	pthread_mutex_t lock;
	int count;
	uint8_t sub_devices;
	cl_device_id handles[SHARED_DEVICES];
} known = {PTHREAD_MUTEX_INITIALIZER};

static void forget_devices(void)
{
	known = (struct devices){PTHREAD_MUTEX_INITIALIZER};
}

ON_FORK(forget_devices)

static cl_device_id parent_of(cl_device_id device)
{
	cl_device_id parent = NULL;

	below.clGetDeviceInfo(device, CL_DEVICE_PARENT_DEVICE, sizeof(cl_device_id), &parent, NULL);
	return parent;
}

/* Too large for a coroutine's stack. */
struct description {
	struct shared_device facts;
	cl_platform_id platforms[HANDLES_MAX];
	cl_device_id devices[HANDLES_MAX];
};

/* A sub-device has the numbers of the device that it is part of. */
static void number_device(cl_device_id device, cl_platform_id platform, struct description *own)
{
	uint8_t *place = own->facts.place;

	while (parent_of(device))
		device = parent_of(device);
	below.clGetPlatformIDs(HANDLES_MAX, own->platforms, NULL);
	below.clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, HANDLES_MAX, own->devices, NULL);
	while (place[0] < HANDLES_MAX && own->platforms[place[0]] != platform)
		place[0]++;
	while (place[1] < HANDLES_MAX && own->devices[place[1]] != device)
		place[1]++;
}

/*
 * Asked before an extension's query, since one that fails may reach the program's error callback.
 */
static bool has_extension(cl_device_id device, const char *name)
{
	size_t size = 0;

	below.clGetDeviceInfo(device, CL_DEVICE_EXTENSIONS, 0, NULL, &size);

	char *list = calloc(size + 1, 1);
	bool has = list &&
		   below.clGetDeviceInfo(device, CL_DEVICE_EXTENSIONS, size, list, NULL) ==
			   CL_SUCCESS &&
		   strstr(list, name);

	free(list);
	return has;
}

static void describe(cl_device_id device, struct description *own)
{
	struct shared_device *facts = &own->facts;
	cl_platform_id platform = NULL;
	cl_device_type type = 0;

	below.clGetDeviceInfo(device, CL_DEVICE_PLATFORM, sizeof(cl_platform_id), &platform, NULL);
	below.clGetPlatformInfo(platform, CL_PLATFORM_NAME, sizeof(facts->platform),
				facts->platform, NULL);
	below.clGetDeviceInfo(device, CL_DEVICE_NAME, sizeof(facts->name), facts->name, NULL);
	below.clGetDeviceInfo(device, CL_DEVICE_VENDOR, sizeof(facts->vendor), facts->vendor, NULL);
	below.clGetDeviceInfo(device, CL_DRIVER_VERSION, sizeof(facts->driver), facts->driver,
			      NULL);
	below.clGetDeviceInfo(device, CL_DEVICE_MAX_COMPUTE_UNITS, sizeof(facts->compute_units),
			      &facts->compute_units, NULL);
	below.clGetDeviceInfo(device, CL_DEVICE_TYPE, sizeof(type), &type, NULL);
	facts->cpu = type & CL_DEVICE_TYPE_CPU && !(type & CL_DEVICE_TYPE_GPU);
	below.clGetDeviceInfo(device, CL_DEVICE_HOST_UNIFIED_MEMORY,
			      sizeof(facts->shares_host_memory), &facts->shares_host_memory, NULL);
	if (!facts->cpu && has_extension(device, "cl_khr_pci_bus_info"))
		below.clGetDeviceInfo(device, PCI_BUS_INFO, sizeof(facts->pci), facts->pci, NULL);
	number_device(device, platform, own);
}

/* The handle of a released sub-device may come back for one of another size. */
static int find_device(const struct shared_memory *shared, cl_device_id device,
		       uint32_t compute_units)
{
	int index = known.count - 1;

	while (index >= 0 && (known.handles[index] != device ||
			      shared->devices[index].compute_units != compute_units))
		index--;
	return index;
}

int devices_add(cl_device_id device)
{
	struct shared_memory *shared = connection_memory();
	struct description *own = shared ? calloc(1, sizeof(*own)) : NULL;

	if (!own)
		return -1;
	describe(device, own);

	bool is_part = parent_of(device);

	pthread_mutex_lock(&known.lock);

	int index = find_device(shared, device, own->facts.compute_units);

	if (index < 0 && known.count < SHARED_DEVICES) {
		own->facts.place[2] = is_part ? ++known.sub_devices : 0;
		index = known.count++;
		shared->devices[index] = own->facts;
		known.handles[index] = device;
	}
	pthread_mutex_unlock(&known.lock);
	free(own);
	return index;
}
