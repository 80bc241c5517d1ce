/* OpenCL's headers, and its status codes as errors that name the call's purpose and the code. */
#ifndef CLGANTT_DEVICE_OPENCL_H
#define CLGANTT_DEVICE_OPENCL_H

#include "clgantt/base/error.h"

#include <CL/cl.h>
#include <CL/cl_ext.h>

const char *opencl_strerror(cl_int status);

/* True on CL_SUCCESS; otherwise sets the error to "cannot PURPOSE: CL_CODE". */
bool opencl_ok(cl_int status, struct error *error, const char *purpose, ...) PRINTF_LIKE(3);

/* Releases an event, if there is one, and forgets it. */
void opencl_drop_event(cl_event *event);

#endif
