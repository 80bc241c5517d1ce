/* Each call in the headers' dispatch table is either handled by the layer, or of no concern to it.
 */
#include "clgantt/watch/layer/calls/calls.h"

#include "../support/test.h"

/* clang-format off */
/* They ask, and change nothing that the layer knows or hides. */
#define QUERIES(X) \
	X(clGetPlatformInfo) X(clGetDeviceInfo) X(clGetContextInfo) X(clGetSupportedImageFormats) \
	X(clGetMemObjectInfo) X(clGetImageInfo) X(clGetPipeInfo) X(clGetSamplerInfo) \
	X(clGetKernelInfo) X(clGetKernelWorkGroupInfo) X(clGetKernelSubGroupInfo) \
	X(clGetKernelSubGroupInfoKHR) X(clGetGLObjectInfo) X(clGetGLTextureInfo) \
	X(clGetGLContextInfoKHR) X(clGetDeviceAndHostTimer) X(clGetHostTimer) \
	X(clGetProgramBuildInfo) X(clGetKernelArgInfo)

/* The layer keeps no count of samplers, contexts or devices; it meets a device at its queue. */
#define UNCOUNTED_OBJECTS(X) \
	X(clCreateSampler) X(clCreateSamplerWithProperties) X(clRetainSampler) X(clReleaseSampler) \
	X(clRetainDevice) X(clReleaseDevice) X(clCreateSubDevicesEXT) \
	X(clRetainDeviceEXT) X(clReleaseDeviceEXT)

/* They enqueue nothing, and wait for nothing. */
#define SETTINGS(X) \
	X(clUnloadCompiler) X(clUnloadPlatformCompiler) X(clSetDefaultDeviceCommandQueue) \
	X(clSetProgramReleaseCallback) X(clSetProgramSpecializationConstant)

/* A command that waits for an event of unknown origin is marked as such. */
#define FOREIGN_EVENTS(X) X(clCreateEventFromGLsyncKHR) X(clCreateEventFromEGLSyncKHR)

#define WINDOWS_ONLY(X) \
	X(clGetDeviceIDsFromD3D10KHR) X(clCreateFromD3D10BufferKHR) \
	X(clCreateFromD3D10Texture2DKHR) X(clCreateFromD3D10Texture3DKHR) \
	X(clEnqueueAcquireD3D10ObjectsKHR) X(clEnqueueReleaseD3D10ObjectsKHR) \
	X(clGetDeviceIDsFromD3D11KHR) X(clCreateFromD3D11BufferKHR) \
	X(clCreateFromD3D11Texture2DKHR) X(clCreateFromD3D11Texture3DKHR) \
	X(clEnqueueAcquireD3D11ObjectsKHR) X(clEnqueueReleaseD3D11ObjectsKHR) \
	X(clGetDeviceIDsFromDX9MediaAdapterKHR) X(clCreateFromDX9MediaSurfaceKHR) \
	X(clEnqueueAcquireDX9MediaSurfacesKHR) X(clEnqueueReleaseDX9MediaSurfacesKHR)
/* clang-format on */

enum { ENTRY_COUNT = sizeof(cl_icd_dispatch) / sizeof(void *) };

struct entry {
	const char *name;
	size_t index;
};

#define ENTRY(name) {#name, offsetof(cl_icd_dispatch, name) / sizeof(void *)},
#define HANDLED_ENTRY(type, name, ...) ENTRY(name)

static const struct entry listed[] = {
	/* clang-format off */
	ALL_CALLS(HANDLED_ENTRY)
	QUERIES(ENTRY) UNCOUNTED_OBJECTS(ENTRY) SETTINGS(ENTRY) FOREIGN_EVENTS(ENTRY)
	WINDOWS_ONLY(ENTRY)
	/* clang-format on */
};

static void each_entry_is_listed_once(void **state)
{
	const char *names[ENTRY_COUNT] = {0};

	for (size_t i = 0; i < COUNT_OF(listed); i++) {
		if (names[listed[i].index])
			fail_msg("%s is listed twice", listed[i].name);
		names[listed[i].index] = listed[i].name;
	}
	for (size_t i = 0; i < ENTRY_COUNT; i++)
		if (!names[i])
			fail_msg("the entry after %s in CL/cl_icd.h is neither handled in calls.h "
				 "nor "
				 "listed here as irrelevant",
				 i ? names[i - 1] : "none");
}

TEST_MAIN(TEST(each_entry_is_listed_once))
