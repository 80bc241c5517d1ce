/*
 * A table for each stream, for the cache and memory kernels: kernels that read one table would
 * fill the cache for each other. The tables belong to the device context, and outlast a plan.
 */
#ifndef CLGANTT_DEVICE_STREAM_TABLES_H
#define CLGANTT_DEVICE_STREAM_TABLES_H

#include "clgantt/device/device_context.h"

/* For a cache kernel. A power of two: at most the step's size, or else the device's cache. */
int64_t stream_tables_bytes(const struct device_info *device, const struct step *step);

/* Makes the tables that are missing or too small. No kernel may be reading one. */
bool stream_tables_provide(struct device_context *context, cl_command_queue queue, unsigned streams,
			   int64_t bytes, struct error *error);

/* Where memory is short, streams share the tables in turn. */
static inline const cl_mem *stream_tables_of(const struct stream_tables *tables, unsigned stream)
{
	return &tables->each[stream % tables->count];
}

#endif
