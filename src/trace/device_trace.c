/* Stores one device's commands, and tells the listeners of them. */
#include "clgantt/trace/device_trace.h"

#include <stdlib.h>

/* The first row in which a placed command fits. A spread kernel has the row of its stream. */
static uint16_t sub_lanes_place(struct sub_lanes *lanes, const struct command *command)
{
	struct lane *lane = &lanes->lanes[command->queue][command_track(command)];
	struct span span = command_span(command);
	size_t row = 0;

	if (command->flags & COMMAND_SPREAD && command->kind == COMMAND_KERNEL)
		return command_stream(command);
	if (!command_timed(command))
		return 0;
	while (row < MIN(lane->count, SUB_LANES_MAX - 1) &&
	       !span_set_is_free(&lane->rows[row], span))
		row++;
	if (row == lane->count) {
		lane->rows = memory_room(lane->rows, lane->count++, &lane->capacity,
					 sizeof(*lane->rows));
		lane->rows[row] = (struct span_set){0};
	}
	span_set_add(&lane->rows[row], span);
	return (uint16_t)row;
}

void sub_lanes_clear(struct sub_lanes *lanes)
{
	for (unsigned queue = 0; queue < LANES_MAX; queue++)
		for (unsigned track = 0; track < TRACKS; track++)
			if (lanes->lanes[queue][track].rows) {
				free(lanes->lanes[queue][track].rows);
				lanes->lanes[queue][track] = (struct lane){0};
			}
}

#define FOR_EACH_LISTENER(listener, device)                                                        \
	for (const struct listener *(listener) = (device)->listeners->each;                        \
	     (listener) < (device)->listeners->each + (device)->listeners->count; (listener)++)

void device_trace_close(struct device_trace *device)
{
	if (!device->in_segment)
		return;
	estimator_finish(device->estimator);
	device->in_segment = false;
	history_close(&device->history);
	sub_lanes_clear(&device->sub_lanes);
	FOR_EACH_LISTENER (listener, device)
		if (listener->segment_ends)
			listener->segment_ends(listener->context, device);
}

void device_trace_open(struct device_trace *device, const struct segment *segment)
{
	device->dropped_before = device_trace_dropped(device);
	device_trace_close(device);
	device->in_segment = true;
	device->enqueued = 0;
	history_open(&device->history, segment);

	for (unsigned i = 0; i < segment->step_count; i++)
		device->step_names[i] = history_name(&device->history, segment->steps[i].name);
	FOR_EACH_LISTENER (listener, device)
		listener->segment_begins(listener->context, device);
}

static void mark_change(struct device_trace *device, int64_t time_ns)
{
	const struct history *history = &device->history;
	const struct segment *before = NULL;
	char label[PATH_SIZE];

	for (unsigned i = history->segment_count; !before && i--;)
		if (history->segments[i]->first < history->segments[i]->end)
			before = &history->segments[i]->segment;
	segment_describe_change(before, &history_current(history)->segment, label, sizeof(label));
	if (*label)
		speedup_log_mark(&device->speedups, time_ns, label);
}

static void store(struct device_trace *device, struct command *command)
{
	const struct segment_range *range = history_current(&device->history);

	if (range->first == range->end && range->segment.has_settings)
		mark_change(device, command_life(command).start_ns);
	if (command_is_work(command) && range->has_work && program_mode_of(command) != range->mode)
		speedup_log_mark(&device->speedups, command_span(command).start_ns,
				 program_mode_names[program_mode_of(command)]);
	command->row = sub_lanes_place(&device->sub_lanes, command);
	history_add(&device->history, command);
	if (!device->history.borrowed)
		speedup_log_add(&device->speedups, command);
}

static void store_and_tell(struct device_trace *device, const struct command *command,
			   struct id_list waits, struct access_list accesses)
{
	struct command own = *command;

	own.number = command_is_work(&own) ? ++device->enqueued : 0;
	if (waits.count || own.flags & COMMAND_WAITS_UNKNOWN)
		own.flags |= COMMAND_HAS_WAIT_LIST;
	if (command_placed(&own))
		store(device, &own);
	FOR_EACH_LISTENER (listener, device)
		listener->command(listener->context, device, &own, waits, accesses);
}

/* Only a watched program, whose set-up is recorded too, can have untimed commands. */
void device_trace_add_with_accesses(struct device_trace *device, const struct command *command,
				    struct id_list waits, struct access_list accesses)
{
	device->estimator->output = store_and_tell;
	if (history_current(&device->history)->segment.records & RECORDS_SETUP ||
	    command->flags & COMMAND_UNTIMED || device->estimator->count)
		estimator_add(device->estimator, device, command, waits, accesses);
	else
		store_and_tell(device, command, waits, accesses);
}

void device_trace_add(struct device_trace *device, const struct command *command,
		      struct id_list waits)
{
	device_trace_add_with_accesses(device, command, waits, NO_ACCESSES);
}

void device_trace_note_health(struct device_trace *device, const struct health *health)
{
	history_current(&device->history)->health = *health;
	FOR_EACH_LISTENER (listener, device)
		if (listener->health_changes)
			listener->health_changes(listener->context, device);
}

uint64_t device_trace_dropped(const struct device_trace *device)
{
	const struct segment_range *range = history_current(&device->history);

	return device->dropped_before + (range ? range->health.dropped : 0);
}
