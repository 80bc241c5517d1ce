/* Keeps the devices of all processes, and restores the order of the calls. */
#include "clgantt/watch/record_merger.h"

#include "clgantt/base/text.h"
#include "clgantt/watch/command_maker.h"
#include "clgantt/watch/reorder_buffer.h"
#include "clgantt/watch/watched_process.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* Records reach the charts some tens of ms late, so the clock follows only what lasts longer. */
#define OPEN_LONG_NS (200 * MS)

struct record_merger {
	struct trace *trace;
	struct reorder_buffer reorder;
	struct command_maker maker;
	unsigned device_count;
	struct id_map longest; /* by shape_key */
	int64_t seen_ns;       /* when work was last seen to end */
};

struct record_merger *merger_new(struct trace *trace)
{
	struct record_merger *merger = memory_zeroed(1, sizeof(*merger));

	merger->trace = trace;
	merger->longest.value_size = sizeof(int64_t);
	maker_start(&merger->maker);
	merger_name(merger, "others");
	return merger;
}

#define COPY_TEXT(to, from) shared_text_copy(to, sizeof(to), from, sizeof(from))

uint8_t merger_device(struct record_merger *merger, const struct shared_device *facts)
{
	unsigned index = 0;

	while (index < merger->device_count &&
	       memcmp(&merger->maker.devices[index]->facts, facts, sizeof(*facts)) != 0)
		index++;
	if (index == TRACE_DEVICES_MAX)
		return NO_DEVICE;
	if (index == merger->device_count) {
		merger->maker.devices[merger->device_count++] =
			memory_zeroed(1, sizeof(struct merged_device));
		merger->maker.devices[index]->facts = *facts;
	}
	return (uint8_t)index;
}

uint16_t merger_name(struct record_merger *merger, const char *name)
{
	int number = names_add(&merger->maker.names, name);

	return (uint16_t)MAX(number, 0);
}

/* A device on which a queue is only made, or a program only built, gets no segment. */
static void open_device(struct record_merger *merger, struct merged_device *device)
{
	const struct shared_device *shared = &device->facts;
	struct trace *trace = merger->trace;

	if (device->trace)
		return;

	struct segment segment = {
		.number = trace->device_count + 1,
		.device = {.compute_units = MIN(shared->compute_units, COMPUTE_UNITS_MAX),
			   .cpu = shared->cpu,
			   .shares_host_memory = shared->shares_host_memory},
		.records = RECORDS_WAIT_LISTS | RECORDS_WAITS | RECORDS_SETUP | RECORDS_ACCESSES,
		.evidence = EVIDENCE_DRIVER,
		.witness = "none: your own kernels run as written"};
	struct device_facts *facts = &segment.device;

	if (*shared->name)
		TEXT_SET(facts->id, "%u:%u", shared->place[0], shared->place[1]);
	if (shared->place[2])
		TEXT_APPEND(facts->id, "/%u", shared->place[2] - 1U);
	COPY_TEXT(facts->name, shared->name);
	COPY_TEXT(facts->platform, shared->platform);
	COPY_TEXT(facts->vendor, shared->vendor);
	COPY_TEXT(facts->driver, shared->driver);
	/* Processes that each see other devices may give them the same number. */
	for (unsigned i = 0; i < trace->device_count; i++) {
		const struct segment_range *other = history_current(&trace->devices[i]->history);

		if (other && strcmp(other->segment.device.id, facts->id) == 0)
			TEXT_APPEND(facts->id, ".%u", segment.number);
	}
	device->health.segment = segment.number;
	device->trace = trace_add_device(trace, HISTORY_COMMANDS);
	device->trace->history.enqueues_far_ahead = true;
	device_trace_open(device->trace, &segment);
	merger->maker.current = merger->maker.current ? merger->maker.current : device;
}

void merger_note_gap(struct record_merger *merger, int64_t until_ns)
{
	merger->maker.in_gap = true;
	merger->maker.gap_until_ns = MAX(merger->maker.gap_until_ns, until_ns);
}

static uint64_t shape_of(const struct shared_record *record)
{
	return shape_key(record->device, record->name, record->amount);
}

static void note_length(struct record_merger *merger, const struct shared_record *record)
{
	int64_t *longest_ns = id_map_add(&merger->longest, shape_of(record));
	uint64_t length_ns = record->stamps[STAMP_END] - record->stamps[STAMP_START];

	*longest_ns =
		MAX(*longest_ns,
		    (int64_t)CLAMP(length_ns, 1, (uint64_t)(record->seen_ns - record->called_ns)));
}

int64_t merger_longest_ns(const struct record_merger *merger, const struct shared_record *record)
{
	const int64_t *longest_ns = id_map_find(&merger->longest, shape_of(record));

	return longest_ns ? *longest_ns : 0;
}

void merger_add(struct record_merger *merger, const struct arrival *arrival)
{
	const struct shared_record *record = &arrival->record;
	struct host_times host = maker_host_times(record);

	reorder_buffer_add(&merger->reorder, arrival);
	if (record->kind >= COMMAND_FLUSH)
		return;

	struct merged_device *device = merger->maker.devices[record->device];

	if (!device->trace)
		open_device(merger, device);
	if (record->state & SHARED_STAMPED && record->kind <= COMMAND_OTHER) {
		if (!host.gate_ns)
			driver_clock_learn(&device->clock, record->stamps, &host);
		note_length(merger, record);
		maker_note_held(&merger->maker, arrival);
		merger->seen_ns = MAX(merger->seen_ns, record->seen_ns);
	}
	if (record->called_ns < merger->maker.released_ns) {
		merger_note_gap(merger, merger->maker.released_ns);
		device->health.late++;
		device_trace_note_health(device->trace, &device->health);
	}
	if (record->state & SHARED_UNPROFILED)
		trace_caveat(
			merger->trace,
			"the driver gives no profiling to a queue with the properties that the "
			"program asked for, so its commands are counted and checked, but not "
			"timed");
	if (record->state & SHARED_FORCED && record->queue_mode == QUEUE_OUT_OF_ORDER &&
	    !device->facts.cpu &&
	    memmem(device->facts.vendor, sizeof(device->facts.vendor), "Intel", strlen("Intel")))
		trace_caveat(merger->trace,
			     "watching turns profiling on, which serialises an out-of-order queue "
			     "on Intel's GPUs: these kernels may overlap when not watched");
}

void merger_count_lost(struct record_merger *merger, uint8_t device, uint64_t lost)
{
	struct merged_device *own = merger->maker.devices[device];

	open_device(merger, own);
	own->health.dropped += lost;
	device_trace_note_health(own->trace, &own->health);
}

void merger_add_cost(struct record_merger *merger, uint8_t device, uint64_t host_ns,
		     uint64_t device_ns)
{
	struct merged_device *own = merger->maker.devices[device];

	if (!own->trace || !(host_ns | device_ns))
		return;
	own->health.watching_host_ns += host_ns;
	own->health.watching_device_ns += device_ns;
	device_trace_note_health(own->trace, &own->health);
}

static bool is_used_cpu(const struct merged_device *device)
{
	return device->trace && device->facts.cpu;
}

bool merger_has_cpu(const struct record_merger *merger)
{
	for (unsigned i = 0; i < merger->device_count; i++)
		if (is_used_cpu(merger->maker.devices[i]))
			return true;
	return false;
}

void merger_note_load(struct record_merger *merger, double other_cores)
{
	for (unsigned i = 0; i < merger->device_count; i++) {
		struct merged_device *device = merger->maker.devices[i];

		if (!is_used_cpu(device) || device->health.other_load == other_cores)
			continue;
		device->health.other_load = other_cores;
		device_trace_note_health(device->trace, &device->health);
	}
}

void merger_begin(struct record_merger *merger)
{
	if (!merger->device_count)
		merger_device(merger, &(struct shared_device){0});
	if (!merger->maker.current)
		open_device(merger, merger->maker.devices[0]);
}

void merger_begin_if_known(struct record_merger *merger)
{
	if (merger->device_count)
		merger_begin(merger);
}

void merger_clear_open(struct record_merger *merger)
{
	for (unsigned i = 0; i < merger->device_count; i++)
		if (merger->maker.devices[i]->trace)
			merger->maker.devices[i]->trace->history.open = (struct open_bars){0};
}

void merger_show_open(struct record_merger *merger, const struct arrival *arrival)
{
	if (arrival->record.kind < COMMAND_FLUSH)
		open_device(merger, merger->maker.devices[arrival->record.device]);
	if (merger->maker.current)
		maker_show_open(&merger->maker, arrival);
}

/* A thread may be blocked for ever while others work, so a call counts only if no work ends. */
void merger_follow_open(struct record_merger *merger, int64_t now_ns)
{
	for (unsigned i = 0; i < merger->device_count; i++) {
		struct merged_device *device = merger->maker.devices[i];
		struct open_bars *open = device->trace ? &device->trace->history.open : NULL;

		for (unsigned at = 0; open && at < open->count; at++)
			if (open->each[at].state == OPEN_RUNNING &&
			    span_length(open->each[at].span) >= OPEN_LONG_NS &&
			    (open->each[at].queue != HOST_LANE ||
			     now_ns - merger->seen_ns >= OPEN_LONG_NS))
				open->now_ns = now_ns;
		if (open && open->now_ns)
			maker_show_held(&merger->maker, device);
	}
}

/* Calls on the host wait for the first command, whose device they are shown with. */
bool merger_release(struct record_merger *merger, int64_t until_ns)
{
	enum { BATCH = SHARED_SLOTS / 32 };

	if (!merger->maker.current && until_ns != INT64_MAX)
		until_ns = INT64_MIN;
	for (int i = 0; i < BATCH; i++) {
		const struct arrival *arrival = reorder_buffer_take(&merger->reorder, until_ns);

		if (!arrival)
			return false;
		merger_begin(merger);
		maker_add(&merger->maker, arrival);
	}
	return true;
}

bool merger_has_room(const struct record_merger *merger)
{
	return merger->reorder.order.count + SHARED_SLOTS <= ARRIVALS_HELD_MAX;
}

void merger_close(struct record_merger *merger)
{
	uint64_t late = 0;

	while (merger_release(merger, INT64_MAX))
		;
	merger_clear_open(merger);
	for (unsigned i = 0; i < merger->device_count; i++) {
		late += merger->maker.devices[i]->health.late;
		lanes_close(&merger->maker.devices[i]->lanes, merger->trace);
		solo_samples_clear(&merger->maker.devices[i]->samples);
		free(merger->maker.devices[i]);
	}
	if (late)
		trace_caveat(merger->trace,
			     "commands that finished long after later ones, so that their overlap "
			     "is understated and no cause of lost time is named: %" PRIu64,
			     late);
	trace_close(merger->trace);
	reorder_buffer_free(&merger->reorder);
	id_map_clear(&merger->longest);
	maker_free(&merger->maker);
	free(merger);
}
