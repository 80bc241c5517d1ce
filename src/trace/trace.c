/* Keeps a trace's devices, listeners and notes, and names what else it may hold. */
#include "clgantt/trace/trace.h"

#include "clgantt/base/text.h"

#include <stdlib.h>
#include <string.h>

const char *const sweep_status_names[] = {"not-run",     "measured", "refused",
					  "interrupted", "failed",   NULL};

static struct device_trace *append_device(struct trace *trace)
{
	struct device_trace *device = memory_zeroed(1, sizeof(*device));

	device->index = trace->device_count;
	device->listeners = &trace->listeners;
	device->estimator = &trace->estimator;
	return trace->devices[trace->device_count++] = device;
}

struct device_trace *trace_add_device(struct trace *trace, uint64_t capacity)
{
	struct device_trace *device = append_device(trace);

	history_init(&device->history, capacity);
	return device;
}

struct device_trace *trace_add_loaded_device(struct trace *trace, struct command *commands,
					     uint64_t count, const struct names *names)
{
	struct device_trace *device = append_device(trace);

	device->history =
		(struct history){.commands = commands, .capacity = count, .borrowed = true};
	for (size_t i = 0; i < names->count; i++)
		names_add(&device->history.names, names->texts[i]);
	return device;
}

const struct command *trace_find(const struct trace *trace, uint32_t id,
				 const struct device_trace **device)
{
	uint64_t index = 0;

	for (unsigned i = 0; i < trace->device_count; i++)
		if (history_index_of(&trace->devices[i]->history, id, &index)) {
			if (device)
				*device = trace->devices[i];
			return history_at(&trace->devices[i]->history, index);
		}
	return NULL;
}

void trace_listen(struct trace *trace, struct listener listener)
{
	trace->listeners.each[trace->listeners.count++] = listener;
	for (unsigned i = 0; i < trace->device_count; i++)
		if (trace->devices[i]->in_segment)
			listener.segment_begins(listener.context, trace->devices[i]);
}

void trace_unlisten(struct trace *trace, const void *context)
{
	struct listeners *listeners = &trace->listeners;

	for (unsigned i = 0; i < listeners->count; i++)
		if (listeners->each[i].context == context)
			listeners->each[i] = listeners->each[--listeners->count];
}

static void add_note(struct trace *trace, const char *note, bool caveat)
{
	for (unsigned i = 0; i < trace->note_count; i++)
		if (strcmp(trace->notes[i], note) == 0)
			return;
	if (trace->note_count == NOTES_MAX)
		return;

	bool last = trace->note_count == NOTES_MAX - 1;

	trace->caveats[trace->note_count] = caveat || last;
	text_format(trace->notes[trace->note_count++], NOTE_SIZE, "%s",
		    last ? "there are more notes than these" : note);
}

void trace_note(struct trace *trace, const char *format, ...)
{
	char note[NOTE_SIZE];

	TEXT_VFORMAT(note, sizeof(note), format);
	add_note(trace, note, false);
}

void trace_caveat(struct trace *trace, const char *format, ...)
{
	char note[NOTE_SIZE];

	TEXT_VFORMAT(note, sizeof(note), format);
	add_note(trace, note, true);
}

void trace_missing(struct trace *trace, const char *format, ...)
{
	char note[NOTE_SIZE];

	TEXT_VFORMAT(note, sizeof(note), format);
	add_note(trace, note, true);
	trace->incomplete = true;
}

void trace_close(struct trace *trace)
{
	for (unsigned i = 0; i < trace->device_count; i++)
		device_trace_close(trace->devices[i]);
}

void trace_free(struct trace *trace)
{
	for (unsigned i = 0; i < trace->device_count; i++) {
		sub_lanes_clear(&trace->devices[i]->sub_lanes);
		history_free(&trace->devices[i]->history);
		free(trace->devices[i]);
	}
	free(trace->commands);
	free(trace->wait_lists);
	access_lists_free(&trace->access_lists);
	free(trace->sweep);
	call_sites_free(&trace->sites);
	call_stacks_free(&trace->stacks);
	launch_shapes_free(&trace->shapes);
	*trace = (struct trace){0};
}
