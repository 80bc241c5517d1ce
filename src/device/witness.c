/* Turns the work-groups' records into a kernel's extent and its spans on compute units. */
#include "clgantt/device/witness.h"

#include "clgantt/device/amd_witness.h"

#include <stdlib.h>

/* Work-groups of one kernel that follow each other this closely on a unit merge into one span. */
#define MERGE_GAP_NS (3 * US)

struct ticks witness_extent(const struct group_record *records, uint32_t groups)
{
	struct ticks extent = {records[0].begin, records[0].end};

	for (uint32_t i = 1; i < groups; i++) {
		extent.first = MIN(extent.first, records[i].begin);
		extent.last = MAX(extent.last, records[i].end);
	}
	return extent;
}

struct tracer {
	struct unit_map *map;
	const struct foreign_clock *clock;
	struct command *command;
	struct ring *unit_spans;
	unsigned dropped;
};

/*
 * Identifies a CPU driver's thread by the address of its local memory. That address moves a little
 * from kernel to kernel, but another thread's is far away.
 */
static unsigned thread_number(struct unit_map *map, const struct device_info *device,
			      uint32_t address_kib)
{
	unsigned number = 0;

	while (number < map->thread_count &&
	       2048 * llabs((int64_t)map->threads[number] - address_kib) >= device->local_bytes)
		number++;
	if (number == map->thread_count && number < UNITS_MAX)
		map->threads[map->thread_count++] = address_kib;
	return number;
}

/*
 * Numbers the places in the order in which they are seen. More places than compute units show that
 * the register does not name a unit on this device.
 */
static bool number_places(struct unit_map *map, const struct device_info *device,
			  const struct group_record *records, uint32_t groups)
{
	for (uint32_t i = 0; i < groups; i++)
		if (!map->places[records[i].unit % AMD_PLACES])
			map->places[records[i].unit % AMD_PLACES] = (uint16_t)++map->place_count;
	return map->place_count <= device->facts.compute_units;
}

static unsigned unit_number(struct unit_map *map, const struct device_info *device,
			    uint32_t recorded)
{
	if (device->clock == WITNESS_AMD)
		return map->places[recorded % AMD_PLACES] - 1U;
	return device->facts.cpu ? thread_number(map, device, recorded) : recorded;
}

static void end_interval(struct tracer *tracer, unsigned unit)
{
	struct ticks *interval = &tracer->map->intervals[unit];
	struct command *command = tracer->command;
	struct unit_span span = {{timeline_ns(tracer->clock, interval->first),
				  timeline_ns(tracer->clock, interval->last)},
				 command->segment,
				 (uint16_t)unit,
				 .step = command->step,
				 .stream = command_stream(command)};

	*interval = (struct ticks){0, 0};
	if (span_length(span.span) < 0)
		return;
	command->unit_busy_ns += span_set_add(&tracer->map->busy[unit], span.span);
	tracer->dropped += !ring_push(tracer->unit_spans, &span);
}

unsigned witness_trace_units(struct unit_map *map, const struct device_info *device,
			     const struct foreign_clock *clock, const struct group_record *records,
			     struct command *command, struct ring *unit_spans)
{
	struct tracer tracer = {map, clock, command, unit_spans, 0};
	unsigned units = MIN(device->facts.compute_units, UNITS_MAX);
	uint64_t merge_gap = (uint64_t)(MERGE_GAP_NS / clock->ns_per_tick);
	unsigned lowest = units;
	unsigned highest = 0;

	if (device->clock == WITNESS_KHR || !device->facts.compute_units)
		return 0;
	if (device->clock == WITNESS_AMD && (!device->amd_witness->tells_units ||
					     !number_places(map, device, records, command->groups)))
		return 0;
	command->unit_busy_ns = 0;
	for (const struct group_record *record = records; record < records + command->groups;
	     record++) {
		unsigned unit = unit_number(map, device, record->unit) % units;
		struct ticks *interval = &map->intervals[unit];

		if (interval->last && (record->begin > interval->last + merge_gap ||
				       record->end + merge_gap < interval->first))
			end_interval(&tracer, unit);
		interval->first =
			interval->last ? MIN(interval->first, record->begin) : record->begin;
		interval->last = MAX(interval->last, record->end);
		lowest = MIN(lowest, unit);
		highest = MAX(highest, unit);
	}
	for (unsigned unit = lowest; unit <= highest; unit++)
		if (map->intervals[unit].last)
			end_interval(&tracer, unit);
	return tracer.dropped;
}
