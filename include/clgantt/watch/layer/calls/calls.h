/*
 * The one table of the OpenCL calls that the layer stands in for. Each row has the result's type,
 * the name, the parameters and the same as arguments. tests/unit/test_calls.c holds it against the
 * headers' dispatch table.
 */
#ifndef CLGANTT_WATCH_CALLS_H
#define CLGANTT_WATCH_CALLS_H

#include "clgantt/watch/layer/calls/wrappers.h"
#include "clgantt/watch/layer/failures.h"
#include "clgantt/watch/layer/trial_calls.h"

#define QUEUE cl_command_queue queue
#define WAITS cl_uint count, const cl_event *waits, cl_event *event
#define WAITED count, waits, event
#define STATUS cl_int *status
#define QUERY cl_uint name, size_t room, void *value, size_t *size
#define SIZES const size_t *
#define DEVICES cl_uint count, const cl_device_id *devices
#define NOTIFY void(CL_CALLBACK * notify)(cl_program, void *), void *data

#define TO_DEVICE(bytes, host) ((struct transfer){DIRECTION_TO_DEVICE, bytes, host})
#define TO_HOST(bytes, host)                                                                       \
	((struct transfer){DIRECTION_TO_HOST, bytes, host, address_range_at(host, bytes)})
/* The pitches are not read until the driver has accepted them. */
#define TO_ROWS(bytes, host)                                                                       \
	((struct transfer){DIRECTION_TO_HOST, bytes, host, address_range_at(host, SIZE_MAX)})
#define ON_DEVICE(bytes) ((struct transfer){DIRECTION_ON_DEVICE, bytes})
#define MAPPING(bytes) ((struct transfer){DIRECTION_MAP, bytes})
#define UNMAPPING(owner, mapped)                                                                   \
	((struct transfer){DIRECTION_MAP, .changed = mappings_range(owner, mapped)})

#define BYTES memory_range
#define AT memory_at
#define RECT memory_rectangle
#define PIXELS memory_pixels

/* clang-format off */
/* Each row ends with whether the call blocks, what it moves, what it reads and what it writes. */
#define TRANSFERS(X) \
	X(cl_int, clEnqueueReadBuffer, (QUEUE, cl_mem a, cl_bool b, size_t c, size_t d, void *e, \
	  WAITS), (queue, a, b, c, d, e, WAITED), b, TO_HOST(d, e), BYTES(a, c, d), AT(e, d)) \
	X(cl_int, clEnqueueWriteBuffer, (QUEUE, cl_mem a, cl_bool b, size_t c, size_t d, const \
	  void *e, WAITS), (queue, a, b, c, d, e, WAITED), b, TO_DEVICE(d, e), AT(e, d), BYTES(a, \
	  c, d)) \
	X(cl_int, clEnqueueCopyBuffer, (QUEUE, cl_mem a, cl_mem b, size_t c, size_t d, size_t e, \
	  WAITS), (queue, a, b, c, d, e, WAITED), false, ON_DEVICE(e), BYTES(a, c, e), BYTES(b, d, \
	  e)) \
	X(cl_int, clEnqueueFillBuffer, (QUEUE, cl_mem a, const void *b, size_t c, size_t d, \
	  size_t e, WAITS), (queue, a, b, c, d, e, WAITED), false, ON_DEVICE(e), NO_MEMORY, \
	  BYTES(a, d, e)) \
	X(cl_int, clEnqueueReadBufferRect, (QUEUE, cl_mem a, cl_bool b, SIZES c, SIZES d, SIZES \
	  e, size_t f, size_t g, size_t h, size_t i, void *j, WAITS), (queue, a, b, c, d, e, f, g, \
	  h, i, j, WAITED), b, TO_ROWS(volume(e), j), RECT(BYTES(a, 0, 0), c, e, f, g), RECT(AT(j, \
	  0), d, e, h, i)) \
	X(cl_int, clEnqueueWriteBufferRect, (QUEUE, cl_mem a, cl_bool b, SIZES c, SIZES d, SIZES \
	  e, size_t f, size_t g, size_t h, size_t i, const void *j, WAITS), (queue, a, b, c, d, e, \
	  f, g, h, i, j, WAITED), b, TO_DEVICE(volume(e), j), RECT(AT(j, 0), d, e, h, i), \
	  RECT(BYTES(a, 0, 0), c, e, f, g)) \
	X(cl_int, clEnqueueCopyBufferRect, (QUEUE, cl_mem a, cl_mem b, SIZES c, SIZES d, SIZES \
	  e, size_t f, size_t g, size_t h, size_t i, WAITS), (queue, a, b, c, d, e, f, g, h, i, \
	  WAITED), false, ON_DEVICE(volume(e)), RECT(BYTES(a, 0, 0), c, e, f, g), RECT(BYTES(b, 0, \
	  0), d, e, h, i)) \
	X(cl_int, clEnqueueReadImage, (QUEUE, cl_mem a, cl_bool b, SIZES c, SIZES d, size_t e, \
	  size_t f, void *g, WAITS), (queue, a, b, c, d, e, f, g, WAITED), b, \
	  TO_ROWS(image_bytes(a, d), g), PIXELS(a, c, d), host_pixels(a, g, d, e, f)) \
	X(cl_int, clEnqueueWriteImage, (QUEUE, cl_mem a, cl_bool b, SIZES c, SIZES d, size_t e, \
	  size_t f, const void *g, WAITS), (queue, a, b, c, d, e, f, g, WAITED), b, \
	  TO_DEVICE(image_bytes(a, d), g), host_pixels(a, g, d, e, f), PIXELS(a, c, d)) \
	X(cl_int, clEnqueueCopyImage, (QUEUE, cl_mem a, cl_mem b, SIZES c, SIZES d, SIZES e, \
	  WAITS), (queue, a, b, c, d, e, WAITED), false, ON_DEVICE(image_bytes(a, e)), PIXELS(a, \
	  c, e), PIXELS(b, d, e)) \
	X(cl_int, clEnqueueFillImage, (QUEUE, cl_mem a, const void *b, SIZES c, SIZES d, WAITS), \
	  (queue, a, b, c, d, WAITED), false, ON_DEVICE(image_bytes(a, d)), NO_MEMORY, PIXELS(a, \
	  c, d)) \
	X(cl_int, clEnqueueCopyImageToBuffer, (QUEUE, cl_mem a, cl_mem b, SIZES c, SIZES d, \
	  size_t e, WAITS), (queue, a, b, c, d, e, WAITED), false, ON_DEVICE(image_bytes(a, d)), \
	  PIXELS(a, c, d), BYTES(b, e, image_bytes(a, d))) \
	X(cl_int, clEnqueueCopyBufferToImage, (QUEUE, cl_mem a, cl_mem b, size_t c, SIZES d, \
	  SIZES e, WAITS), (queue, a, b, c, d, e, WAITED), false, ON_DEVICE(image_bytes(b, e)), \
	  BYTES(a, c, image_bytes(b, e)), PIXELS(b, d, e)) \
	X(cl_int, clEnqueueUnmapMemObject, (QUEUE, cl_mem a, void *b, WAITS), (queue, a, b, \
	  WAITED), false, UNMAPPING(a, b), NO_MEMORY, mappings_close(a, b)) \
	X(cl_int, clEnqueueMigrateMemObjects, (QUEUE, cl_uint a, const cl_mem *b, \
	  cl_mem_migration_flags c, WAITS), (queue, a, b, c, WAITED), false, MAPPING(0), \
	  NO_MEMORY, UNKNOWN_MEMORY) \
	X(cl_int, clEnqueueSVMMemcpy, (QUEUE, cl_bool a, void *b, const void *c, size_t d, \
	  WAITS), (queue, a, b, c, d, WAITED), a, transfer_between(b, c, d), AT(c, d), AT(b, d)) \
	X(cl_int, clEnqueueSVMMemFill, (QUEUE, void *a, const void *b, size_t c, size_t d, \
	  WAITS), (queue, a, b, c, d, WAITED), false, ON_DEVICE(d), NO_MEMORY, AT(a, d)) \
	X(cl_int, clEnqueueSVMMap, (QUEUE, cl_bool a, cl_map_flags b, void *c, size_t d, WAITS), \
	  (queue, a, b, c, d, WAITED), a, MAPPING(d), AT(c, d), mappings_open(entry, NULL, c, b, \
	  AT(c, d))) \
	X(cl_int, clEnqueueSVMUnmap, (QUEUE, void *a, WAITS), (queue, a, WAITED), false, \
	  MAPPING(0), NO_MEMORY, mappings_close(NULL, a)) \
	X(cl_int, clEnqueueSVMMigrateMem, (QUEUE, cl_uint a, const void **b, SIZES c, \
	  cl_mem_migration_flags d, WAITS), (queue, a, b, c, d, WAITED), false, MAPPING(0), \
	  NO_MEMORY, UNKNOWN_MEMORY)

/* The same, for calls that return a pointer. */
#define MAPS(X) \
	X(void *, clEnqueueMapBuffer, (QUEUE, cl_mem a, cl_bool b, cl_map_flags c, size_t d, \
	  size_t e, WAITS, STATUS), (queue, a, b, c, d, e, WAITED, status), b, MAPPING(e), \
	  BYTES(a, d, e), mappings_open(entry, a, mapped, c, BYTES(a, d, e))) \
	X(void *, clEnqueueMapImage, (QUEUE, cl_mem a, cl_bool b, cl_map_flags c, SIZES d, SIZES \
	  e, size_t *f, size_t *g, WAITS, STATUS), (queue, a, b, c, d, e, f, g, WAITED, status), \
	  b, MAPPING(image_bytes(a, e)), PIXELS(a, d, e), mappings_open(entry, a, mapped, c, \
	  PIXELS(a, d, e)))

/* Commands that are neither kernels nor transfers. A row may end with what to do first. */
#define OTHER_WORK(X) \
	X(cl_int, clEnqueueNativeKernel, (QUEUE, void(CL_CALLBACK *a)(void *), void *b, size_t c, \
	  cl_uint d, const cl_mem *e, const void **f, WAITS), (queue, a, b, c, d, e, f, WAITED),) \
	X(cl_int, clEnqueueSVMFree, (QUEUE, cl_uint a, void **b, void(CL_CALLBACK \
	  *c)(cl_command_queue, cl_uint, void **, void *), void *d, WAITS), (queue, a, b, c, d, \
	  WAITED), allocation_ends_later(a, b)) \
	X(cl_int, clEnqueueAcquireGLObjects, (QUEUE, cl_uint a, const cl_mem *b, WAITS), (queue, \
	  a, b, WAITED),) \
	X(cl_int, clEnqueueReleaseGLObjects, (QUEUE, cl_uint a, const cl_mem *b, WAITS), (queue, \
	  a, b, WAITED),) \
	X(cl_int, clEnqueueAcquireEGLObjectsKHR, (QUEUE, cl_uint a, const cl_mem *b, WAITS), \
	  (queue, a, b, WAITED),) \
	X(cl_int, clEnqueueReleaseEGLObjectsKHR, (QUEUE, cl_uint a, const cl_mem *b, WAITS), \
	  (queue, a, b, WAITED),)

/* Calls that make or release something, and may hold the host for a while. */
#define SETUP(X) \
	X(cl_int, clGetPlatformIDs, (cl_uint a, cl_platform_id *b, cl_uint *c), (a, b, c),) \
	X(cl_int, clGetDeviceIDs, (cl_platform_id a, cl_device_type b, cl_uint c, cl_device_id \
	  *d, cl_uint *e), (a, b, c, d, e),) \
	X(cl_int, clCreateSubDevices, (cl_device_id a, const cl_device_partition_property *b, \
	  cl_uint c, cl_device_id *d, cl_uint *e), (a, b, c, d, e),) \
	X(cl_program, clCreateProgramWithBuiltInKernels, (cl_context a, cl_uint b, const \
	  cl_device_id *c, const char *d, STATUS), (a, b, c, d, status),)

/* The same, for contexts. */
#define CONTEXT_MAKERS(X) \
	X(cl_context, clCreateContext, (const cl_context_properties *a, cl_uint b, const \
	  cl_device_id *c, void(CL_CALLBACK *d)(const char *, const void *, size_t, void *), void \
	  *e, STATUS), (a, b, c, d, e, status),) \
	X(cl_context, clCreateContextFromType, (const cl_context_properties *a, cl_device_type \
	  b, void(CL_CALLBACK *c)(const char *, const void *, size_t, void *), void *d, STATUS), \
	  (a, b, c, d, status),)

/* The same, for memory objects. Each row ends with what the call says of the memory's origin. */
#define MEMORY_MAKERS(X) \
	X(cl_mem, clCreateBuffer, (cl_context a, cl_mem_flags b, size_t c, void *d, STATUS), (a, \
	  b, c, d, status), NEW_MEMORY) \
	X(cl_mem, clCreateBufferWithProperties, (cl_context a, const cl_mem_properties *b, \
	  cl_mem_flags c, size_t d, void *e, STATUS), (a, b, c, d, e, status), WITH(b)) \
	X(cl_mem, clCreateSubBuffer, (cl_mem a, cl_mem_flags b, cl_buffer_create_type c, const \
	  void *d, STATUS), (a, b, c, d, status), PART_OF(a, d)) \
	X(cl_mem, clCreateImage, (cl_context a, cl_mem_flags b, const cl_image_format *c, const \
	  cl_image_desc *d, void *e, STATUS), (a, b, c, d, e, status), NEW_MEMORY) \
	X(cl_mem, clCreateImageWithProperties, (cl_context a, const cl_mem_properties *b, \
	  cl_mem_flags c, const cl_image_format *d, const cl_image_desc *e, void *f, STATUS), (a, \
	  b, c, d, e, f, status), WITH(b)) \
	X(cl_mem, clCreateImage2D, (cl_context a, cl_mem_flags b, const cl_image_format *c, \
	  size_t d, size_t e, size_t f, void *g, STATUS), (a, b, c, d, e, f, g, status), \
	  NEW_MEMORY) \
	X(cl_mem, clCreateImage3D, (cl_context a, cl_mem_flags b, const cl_image_format *c, \
	  size_t d, size_t e, size_t f, size_t g, size_t h, void *i, STATUS), (a, b, c, d, e, f, \
	  g, h, i, status), NEW_MEMORY) \
	X(cl_mem, clCreatePipe, (cl_context a, cl_mem_flags b, cl_uint c, cl_uint d, const \
	  cl_pipe_properties *e, STATUS), (a, b, c, d, e, status), NEW_MEMORY) \
	X(cl_mem, clCreateFromGLBuffer, (cl_context a, cl_mem_flags b, cl_GLuint c, STATUS), (a, \
	  b, c, status), IMPORTED) \
	X(cl_mem, clCreateFromGLRenderbuffer, (cl_context a, cl_mem_flags b, cl_GLuint c, \
	  STATUS), (a, b, c, status), IMPORTED) \
	X(cl_mem, clCreateFromGLTexture, (cl_context a, cl_mem_flags b, cl_GLenum c, cl_GLint d, \
	  cl_GLuint e, STATUS), (a, b, c, d, e, status), IMPORTED) \
	X(cl_mem, clCreateFromGLTexture2D, (cl_context a, cl_mem_flags b, cl_GLenum c, cl_GLint \
	  d, cl_GLuint e, STATUS), (a, b, c, d, e, status), IMPORTED) \
	X(cl_mem, clCreateFromGLTexture3D, (cl_context a, cl_mem_flags b, cl_GLenum c, cl_GLint \
	  d, cl_GLuint e, STATUS), (a, b, c, d, e, status), IMPORTED) \
	X(cl_mem, clCreateFromEGLImageKHR, (cl_context a, CLeglDisplayKHR b, CLeglImageKHR c, \
	  cl_mem_flags d, const cl_egl_image_properties_khr *e, STATUS), (a, b, c, d, e, status), \
	  IMPORTED)

/* Each row ends with the kind of object. Only the slow releases are recorded as set-up. */
#define RETAINS(X) \
	X(cl_int, clRetainEvent, (cl_event a), (a), OBJECT_EVENT) \
	X(cl_int, clRetainMemObject, (cl_mem a), (a), OBJECT_MEMORY) \
	X(cl_int, clRetainKernel, (cl_kernel a), (a), OBJECT_KERNEL) \
	X(cl_int, clRetainCommandQueue, (cl_command_queue a), (a), OBJECT_QUEUE) \
	X(cl_int, clRetainContext, (cl_context a), (a), OBJECT_CONTEXT) \
	X(cl_int, clRetainProgram, (cl_program a), (a), OBJECT_PROGRAM)
#define QUICK_RELEASES(X) \
	X(cl_int, clReleaseEvent, (cl_event a), (a), OBJECT_EVENT) \
	X(cl_int, clReleaseKernel, (cl_kernel a), (a), OBJECT_KERNEL)
#define SLOW_RELEASES(X) \
	X(cl_int, clReleaseMemObject, (cl_mem a), (a), OBJECT_MEMORY) \
	X(cl_int, clReleaseProgram, (cl_program a), (a), OBJECT_PROGRAM)

/* Each has a function of its own, with watch_ before its name. */
#define OWN_WRAPPERS(X) \
	X(cl_int, clEnqueueNDRangeKernel, (QUEUE, cl_kernel kernel, cl_uint dimensions, SIZES \
	  offset, SIZES global, SIZES local, WAITS), (queue, kernel, dimensions, offset, global, \
	  local, WAITED),) \
	X(cl_int, clEnqueueTask, (QUEUE, cl_kernel kernel, WAITS), (queue, kernel, WAITED),) \
	X(cl_int, clEnqueueMarkerWithWaitList, (QUEUE, WAITS), (queue, WAITED),) \
	X(cl_int, clEnqueueBarrierWithWaitList, (QUEUE, WAITS), (queue, WAITED),) \
	X(cl_int, clEnqueueMarker, (QUEUE, cl_event *event), (queue, event),) \
	X(cl_int, clEnqueueBarrier, (QUEUE), (queue),) \
	X(cl_int, clEnqueueWaitForEvents, (QUEUE, cl_uint count, const cl_event *waits), (queue, \
	  count, waits),) \
	X(cl_int, clFlush, (QUEUE), (queue),) \
	X(cl_int, clFinish, (QUEUE), (queue),) \
	X(cl_int, clWaitForEvents, (cl_uint count, const cl_event *waits), (count, waits),) \
	X(cl_event, clCreateUserEvent, (cl_context context, STATUS), (context, status),) \
	X(cl_int, clSetUserEventStatus, (cl_event event, cl_int state), (event, state),) \
	X(cl_int, clGetEventInfo, (cl_event event, QUERY), (event, name, room, value, size),) \
	X(cl_int, clSetEventCallback, (cl_event event, cl_int state, event_callback *callback, \
	  void *data), (event, state, callback, data),) \
	X(cl_int, clSetMemObjectDestructorCallback, (cl_mem memory, void(CL_CALLBACK \
	  *callback)(cl_mem, void *), void *data), (memory, callback, data),) \
	X(cl_int, clSetContextDestructorCallback, (cl_context context, void(CL_CALLBACK \
	  *callback)(cl_context, void *), void *data), (context, callback, data),) \
	X(cl_command_queue, clCreateCommandQueue, (cl_context context, cl_device_id device, \
	  cl_command_queue_properties properties, STATUS), (context, device, properties, status),) \
	X(cl_command_queue, clCreateCommandQueueWithProperties, (cl_context context, \
	  cl_device_id device, const cl_queue_properties *properties, STATUS), (context, device, \
	  properties, status),) \
	X(cl_int, clReleaseCommandQueue, (QUEUE), (queue),) \
	X(cl_int, clReleaseContext, (cl_context context), (context),) \
	X(cl_int, clSetCommandQueueProperty, (QUEUE, cl_command_queue_properties properties, \
	  cl_bool enable, cl_command_queue_properties *before), (queue, properties, enable, \
	  before),) \
	X(cl_int, clGetCommandQueueInfo, (QUEUE, QUERY), (queue, name, room, value, size),) \
	X(cl_int, clGetEventProfilingInfo, (cl_event event, QUERY), (event, name, room, value, \
	  size),) \
	X(void *, clSVMAlloc, (cl_context context, cl_svm_mem_flags flags, size_t size, cl_uint \
	  alignment), (context, flags, size, alignment),) \
	X(cl_program, clCreateProgramWithSource, (cl_context context, cl_uint count, const char \
	  **texts, SIZES sizes, STATUS), (context, count, texts, sizes, status),) \
	X(cl_program, clCreateProgramWithBinary, (cl_context context, DEVICES, SIZES sizes, \
	  const unsigned char **binaries, cl_int *results, STATUS), (context, count, devices, \
	  sizes, binaries, results, status),) \
	X(cl_program, clCreateProgramWithIL, (cl_context context, const void *code, size_t size, \
	  STATUS), (context, code, size, status),) \
	X(cl_int, clBuildProgram, (cl_program program, DEVICES, const char *options, NOTIFY), \
	  (program, count, devices, options, notify, data),) \
	X(cl_int, clCompileProgram, (cl_program program, DEVICES, const char *options, cl_uint \
	  header_count, const cl_program *headers, const char **names, NOTIFY), (program, count, \
	  devices, options, header_count, headers, names, notify, data),) \
	X(cl_program, clLinkProgram, (cl_context context, DEVICES, const char *options, cl_uint \
	  input_count, const cl_program *inputs, NOTIFY, STATUS), (context, count, devices, \
	  options, input_count, inputs, notify, data, status),) \
	X(cl_int, clGetProgramInfo, (cl_program program, QUERY), (program, name, room, value, \
	  size),) \
	X(cl_kernel, clCreateKernel, (cl_program program, const char *name, STATUS), (program, \
	  name, status),) \
	X(cl_kernel, clCloneKernel, (cl_kernel kernel, STATUS), (kernel, status),) \
	X(cl_int, clCreateKernelsInProgram, (cl_program program, cl_uint room, cl_kernel \
	  *kernels, cl_uint *count), (program, room, kernels, count),) \
	X(cl_int, clSetKernelArg, (cl_kernel kernel, cl_uint index, size_t size, const void \
	  *value), (kernel, index, size, value),) \
	X(cl_int, clSetKernelArgSVMPointer, (cl_kernel kernel, cl_uint index, const void \
	  *pointer), (kernel, index, pointer),) \
	X(cl_int, clSetKernelExecInfo, (cl_kernel kernel, cl_kernel_exec_info name, size_t size, \
	  const void *value), (kernel, name, size, value),)

/* These hand out the other wrappers, and have no error to check. */
#define FETCHES(X) \
	X(void *, clGetExtensionFunctionAddress, (const char *name), (name),) \
	X(void *, clGetExtensionFunctionAddressForPlatform, (cl_platform_id platform, const char \
	  *name), (platform, name),)

/* As OWN_WRAPPERS, for a call that returns nothing. */
#define NO_RESULT(X) \
	X(void, clSVMFree, (cl_context context, void *memory), (context, memory),)

/* Transfers that a program can only reach through clGetExtensionFunctionAddress. */
#define EXTENSION_TRANSFERS(X) \
	X(cl_int, clEnqueueMigrateMemObjectEXT, (QUEUE, cl_uint a, const cl_mem *b, cl_bitfield \
	  c, WAITS), (queue, a, b, c, WAITED), false, MAPPING(0), NO_MEMORY, UNKNOWN_MEMORY) \
	X(cl_int, clEnqueueMemcpyINTEL, (QUEUE, cl_bool a, void *b, const void *c, size_t d, \
	  WAITS), (queue, a, b, c, d, WAITED), a, transfer_between(b, c, d), AT(c, d), AT(b, d)) \
	X(cl_int, clEnqueueMemFillINTEL, (QUEUE, void *a, const void *b, size_t c, size_t d, \
	  WAITS), (queue, a, b, c, d, WAITED), false, ON_DEVICE(d), NO_MEMORY, AT(a, d)) \
	X(cl_int, clEnqueueMemsetINTEL, (QUEUE, void *a, cl_int b, size_t c, WAITS), (queue, a, \
	  b, c, WAITED), false, ON_DEVICE(c), NO_MEMORY, AT(a, c)) \
	X(cl_int, clEnqueueMigrateMemINTEL, (QUEUE, const void *a, size_t b, cl_bitfield c, \
	  WAITS), (queue, a, b, c, WAITED), false, MAPPING(b), NO_MEMORY, UNKNOWN_MEMORY) \
	X(cl_int, clEnqueueSVMMemcpyARM, (QUEUE, cl_bool a, void *b, const void *c, size_t d, \
	  WAITS), (queue, a, b, c, d, WAITED), a, transfer_between(b, c, d), AT(c, d), AT(b, d)) \
	X(cl_int, clEnqueueSVMMemFillARM, (QUEUE, void *a, const void *b, size_t c, size_t d, \
	  WAITS), (queue, a, b, c, d, WAITED), false, ON_DEVICE(d), NO_MEMORY, AT(a, d)) \
	X(cl_int, clEnqueueSVMMapARM, (QUEUE, cl_bool a, cl_map_flags b, void *c, size_t d, \
	  WAITS), (queue, a, b, c, d, WAITED), a, MAPPING(d), AT(c, d), mappings_open(entry, NULL, \
	  c, b, AT(c, d))) \
	X(cl_int, clEnqueueSVMUnmapARM, (QUEUE, void *a, WAITS), (queue, a, WAITED), false, \
	  MAPPING(0), NO_MEMORY, mappings_close(NULL, a))

/* Other such commands, with their flags. A semaphore is signalled from outside the trace. */
#define EXTENSION_WORK(X) \
	X(cl_int, clEnqueueWaitSemaphoresKHR, (QUEUE, cl_uint a, const void *b, const void *c, \
	  WAITS), (queue, a, b, c, WAITED), COMMAND_WAITS_UNKNOWN) \
	X(cl_int, clEnqueueSignalSemaphoresKHR, (QUEUE, cl_uint a, const void *b, const void *c, \
	  WAITS), (queue, a, b, c, WAITED), 0) \
	X(cl_int, clEnqueueMemAdviseINTEL, (QUEUE, const void *a, size_t b, cl_uint c, WAITS), \
	  (queue, a, b, c, WAITED), 0) \
	X(cl_int, clEnqueueSVMFreeARM, (QUEUE, cl_uint a, void **b, void(CL_CALLBACK \
	  *c)(cl_command_queue, cl_uint, void **, void *), void *d, WAITS), (queue, a, b, c, d, \
	  WAITED), allocation_ends_later(a, b)) \
	X(cl_int, clEnqueueAcquireExternalMemObjectsKHR, (QUEUE, cl_uint a, const cl_mem *b, \
	  WAITS), (queue, a, b, WAITED), 0) \
	X(cl_int, clEnqueueReleaseExternalMemObjectsKHR, (QUEUE, cl_uint a, const cl_mem *b, \
	  WAITS), (queue, a, b, WAITED), 0) \
	X(cl_int, clEnqueueAcquireVA_APIMediaSurfacesINTEL, (QUEUE, cl_uint a, const cl_mem *b, \
	  WAITS), (queue, a, b, WAITED), 0) \
	X(cl_int, clEnqueueReleaseVA_APIMediaSurfacesINTEL, (QUEUE, cl_uint a, const cl_mem *b, \
	  WAITS), (queue, a, b, WAITED), 0)

/* Calls that the layer makes, and does not stand in for. */
#define OWN_QUERIES(X) \
	X(clGetPlatformInfo) X(clGetDeviceInfo) X(clGetKernelInfo) X(clGetKernelArgInfo) \
	X(clGetImageInfo) X(clGetMemObjectInfo) X(clGetKernelWorkGroupInfo) \
	X(clGetProgramBuildInfo) X(clGetContextInfo)

/* clang-format on */

#define CHECKED_CALLS(X)                                                                           \
	TRANSFERS(X)                                                                               \
	MAPS(X)                                                                                    \
	OTHER_WORK(X)                                                                              \
	SETUP(X)                                                                                   \
	CONTEXT_MAKERS(X)                                                                          \
	MEMORY_MAKERS(X) RETAINS(X) QUICK_RELEASES(X) SLOW_RELEASES(X) OWN_WRAPPERS(X)
#define CALLS_WITH_RESULT(X) CHECKED_CALLS(X) FETCHES(X)
#define ALL_CALLS(X) CALLS_WITH_RESULT(X) NO_RESULT(X)

typedef void CL_CALLBACK event_callback(cl_event event, cl_int state, void *data);

/* The program calls the check_ function, in checks.c, and that calls the watch_ function. */
#define DECLARE(type, name, parameters, ...)                                                       \
	type watch_##name parameters;                                                              \
	type check_##name parameters;
ALL_CALLS(DECLARE)

#define FIRST_OF(first, ...) first
#define WITH_SPARE(...) (__VA_ARGS__, 0)
#define APPLY(macro, arguments) macro arguments
/* For struct failed_call, from a row's arguments. */
#define FIRST_ARGUMENT(arguments) ((uintptr_t)APPLY(FIRST_OF, WITH_SPARE arguments))

/* Makes a queue with profiling on, through the core function or the KHR one. */
cl_command_queue make_profiled_queue(queue_maker *make, const char *name, cl_context context,
				     cl_device_id device, const cl_queue_properties *properties,
				     STATUS);

/* A wrapper of a call that is recorded as set-up. `then` may use the `call` and its `result`. */
#define SETUP_WRAPPER(type, name, parameters, arguments, then)                                     \
	type watch_##name parameters                                                               \
	{                                                                                          \
		struct host_call call = host_call_begin_setup(#name);                              \
		type result = FORWARD(below.name arguments);                                       \
                                                                                                   \
		then;                                                                              \
		host_call_end(&call);                                                              \
		return result;                                                                     \
	}

/*
 * The body of a wrapper that enqueues through `function`. `describe` runs if that succeeded, or
 * before it for a transfer that may be spread. What a map hands over is known only afterwards.
 */
#define ENQUEUE(function, arguments, kind, name, blocks, moves, describe)                          \
	struct pending_entry *entry =                                                              \
		enqueue_begin(queue, kind, #name, 0, blocks, (struct event_list){count, waits});   \
	__typeof__(*(function)) *const enqueue_function = (function);                              \
	cl_event *wanted = event;                                                                  \
                                                                                                   \
	if (entry && enqueue_begin_transfer(entry, moves))                                         \
		(describe);                                                                        \
	enqueue_schedule(entry, &queue, &count, &waits, wanted);                                   \
	event = enqueue_event(entry, wanted);                                                      \
                                                                                                   \
	cl_int result = FORWARD(enqueue_function arguments);                                       \
                                                                                                   \
	if (entry && result == CL_SUCCESS && !entry->placement.described)                          \
		(describe);                                                                        \
	trial_end_enqueue(entry, result, event);                                                   \
	return enqueue_end(entry, result, wanted)

#endif
