/*
 * libclgantt-layer.so: the functions by which a loader knows a layer. They are a library of their
 * own because every layer has these names, and a preloaded library's would replace the others'.
 */
#include "clgantt/watch/layer/layer.h"

#include <string.h>

/* From cl_layer.h, whose declarations differ between versions. */
enum { LAYER_API_VERSION = 0x4240, LAYER_API_VERSION_100 = 100 };

EXPORTED cl_int clGetLayerInfo(cl_uint name, size_t room, void *value, size_t *size);
EXPORTED cl_int clInitLayer(cl_uint count, const cl_icd_dispatch *target, cl_uint *own_count,
			    const cl_icd_dispatch **own);
EXPORTED cl_int clInitLayerWithProperties(cl_uint count, const cl_icd_dispatch *target,
					  cl_uint *own_count, const cl_icd_dispatch **own,
					  const cl_ulong *properties);
EXPORTED cl_int clDeinitLayer(void);

cl_int clGetLayerInfo(cl_uint name, size_t room, void *value, size_t *size)
{
	const cl_uint version = LAYER_API_VERSION_100;

	if (name != LAYER_API_VERSION || (value && room < sizeof(version)))
		return CL_INVALID_VALUE;
	if (value)
		memcpy(value, &version, sizeof(version));
	if (size)
		*size = sizeof(version);
	return CL_SUCCESS;
}

cl_int clInitLayer(cl_uint count, const cl_icd_dispatch *target, cl_uint *own_count,
		   const cl_icd_dispatch **own)
{
	return clgantt_install_layer(__builtin_return_address(0), count, target, own_count, own);
}

cl_int clInitLayerWithProperties(cl_uint count, const cl_icd_dispatch *target, cl_uint *own_count,
				 const cl_icd_dispatch **own, const cl_ulong *properties)
{
	return clgantt_install_layer(__builtin_return_address(0), count, target, own_count, own);
}

cl_int clDeinitLayer(void)
{
	clgantt_remove_layer();
	return CL_SUCCESS;
}
