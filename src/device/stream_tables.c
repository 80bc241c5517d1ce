/* Sizes the cache kernel's tables, and fills each stream's table on the device. */
#include "clgantt/device/stream_tables.h"

#include "clgantt/base/units.h"

#define TABLE_BYTES_LEAST INT64_C(4096)
/* Where the driver reports no cache, or an implausible one, the size stays between these. */
#define AUTOMATIC_BYTES_LEAST (MIB / 4)
#define AUTOMATIC_BYTES_MOST (128 * MIB)
#define ALL_TABLES_BYTES_MOST (2048 * MIB)

static int64_t room_bytes(const struct device_info *device)
{
	return MIN(device->memory_bytes / 4, ALL_TABLES_BYTES_MOST);
}

int64_t stream_tables_bytes(const struct device_info *device, const struct step *step)
{
	int64_t most = MIN(CLAMP(device->cache_bytes, AUTOMATIC_BYTES_LEAST, AUTOMATIC_BYTES_MOST),
			   MIN(room_bytes(device) / 4, device->largest_buffer_bytes));
	int64_t bytes = TABLE_BYTES_LEAST;

	while (2 * bytes <= (step->bytes ? step->bytes : most))
		bytes *= 2;
	return bytes;
}

/* Copying on the device is far quicker than an upload for each. */
static bool add_copies(struct device_context *context, cl_command_queue queue, cl_mem pattern,
		       unsigned count, struct error *error)
{
	struct stream_tables *tables = &context->stream_tables;
	cl_int status = CL_SUCCESS;

	while (status == CL_SUCCESS && tables->count < count) {
		cl_event copied = NULL;
		cl_mem table = clCreateBuffer(context->handle, CL_MEM_READ_WRITE,
					      (size_t)tables->bytes, NULL, &status);

		if (status == CL_SUCCESS)
			status = clEnqueueCopyBuffer(queue, pattern, table, 0, 0,
						     (size_t)tables->bytes, 0, NULL, &copied);
		if (status == CL_SUCCESS)
			status = clWaitForEvents(1, &copied);
		opencl_drop_event(&copied);
		if (status == CL_SUCCESS)
			tables->each[tables->count++] = table;
		else if (table)
			clReleaseMemObject(table);
	}
	return opencl_ok(status, error, "fill a table of %s", units_bytes(tables->bytes).text);
}

bool stream_tables_provide(struct device_context *context, cl_command_queue queue, unsigned streams,
			   int64_t bytes, struct error *error)
{
	struct stream_tables *tables = &context->stream_tables;
	int64_t limit = MIN(room_bytes(&context->device) / 2, context->device.largest_buffer_bytes);

	if (bytes > limit)
		return error_input(error,
				   "a table of %s is too large for this device; use at most %s",
				   units_bytes(bytes).text, units_bytes(limit).text);
	if (bytes > tables->bytes) {
		device_context_drop_stream_tables(context);
		tables->bytes = bytes;
	}

	unsigned count = (unsigned)MIN(streams, room_bytes(&context->device) / tables->bytes);

	if (tables->count >= count)
		return true;
	device_context_progress(context, "filling the streams' tables");
	if (context->table && tables->bytes <= 16 * ((int64_t)context->table_mask + 1))
		return add_copies(context, queue, context->table, count, error);

	cl_mem pattern = device_context_pattern_buffer(context, (size_t)tables->bytes, error);
	bool done = pattern && add_copies(context, queue, pattern, count, error);

	if (pattern)
		clReleaseMemObject(pattern);
	return done;
}
