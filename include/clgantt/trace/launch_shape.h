/* The sizes that a watched program launches its kernels with. Zeroed, the table is empty. */
#ifndef CLGANTT_TRACE_LAUNCH_SHAPE_H
#define CLGANTT_TRACE_LAUNCH_SHAPE_H

#include "clgantt/base/id_map.h"
#include "clgantt/base/units.h"

enum { LAUNCH_SHAPES_MAX = 16384, SHAPE_DIMENSIONS = 3 };

/* All numbers are from 0 to this, but for the sizes of memory, which are -1 if unknown. */
#define SHAPE_NUMBER_MAX (INT64_C(1) << 48)

struct launch_shape {
	int64_t dimensions;
	int64_t global[SHAPE_DIMENSIONS];
	int64_t local[SHAPE_DIMENSIONS]; /* 0 if the driver chose it */
	/* What the driver tells of the kernel. */
	int64_t preferred_multiple, largest_group; /* 0 if unknown */
	int64_t local_bytes, private_bytes;
};

struct launch_shapes {
	struct launch_shape *each;
	size_t count, capacity;
	struct id_map numbers; /* by a hash of the shape */
};

/* Equal shapes get the same number, from 1 up; 0 if there is no room, or it is impossible. */
uint16_t launch_shapes_add(struct launch_shapes *shapes, const struct launch_shape *shape);
/* NULL if there is no table, or no shape has that number. */
const struct launch_shape *launch_shapes_find(const struct launch_shapes *shapes, unsigned number);
void launch_shapes_free(struct launch_shapes *shapes);

/* `sizes` is the shape's global or local size. Such as "1024×768"; "auto" for the driver's. */
struct label launch_shape_text(const struct launch_shape *shape, const int64_t *sizes);
double launch_shape_items(const struct launch_shape *shape);

#endif
