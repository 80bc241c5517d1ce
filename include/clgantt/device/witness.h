/* Reads the records that a kernel's work-groups left: when it ran, and on which compute units. */
#ifndef CLGANTT_DEVICE_WITNESS_H
#define CLGANTT_DEVICE_WITNESS_H

#include "clgantt/base/ring.h"
#include "clgantt/device/discovery.h"
#include "clgantt/trace/timeline.h"

/* Mirrors group_record in kernels/frame.cl. */
struct group_record {
	uint64_t begin, end;
	uint32_t unit, sum;
};

/* On AMD, a unit is named by its place on the chip: see witness_unit in kernels/frame.cl. */
enum { AMD_PLACES = 1 << 12 };

/* The compute units seen so far, and when each was busy. It starts as all zeros. */
struct unit_map {
	unsigned thread_count;
	uint32_t threads[UNITS_MAX]; /* of a CPU driver, by the address of their local memory */
	unsigned place_count;
	uint16_t places[AMD_PLACES]; /* 1 plus the number of the unit there; 0 if none was seen */
	struct span_set busy[UNITS_MAX];
	struct ticks intervals[UNITS_MAX]; /* of the current kernel; `last` is 0 if none */
};

/* From the first group's beginning to the last one's end. */
struct ticks witness_extent(const struct group_record *records, uint32_t groups);

/*
 * Sets the command's `unit_busy_ns` and pushes a span for each time that it occupied a compute
 * unit, if the device can tell its units apart. Returns how many spans did not fit in the ring.
 */
unsigned witness_trace_units(struct unit_map *map, const struct device_info *device,
			     const struct foreign_clock *clock, const struct group_record *records,
			     struct command *command, struct ring *unit_spans);

#endif
