/* Moves what the worker's thread has pushed into a trace. */
#include "clgantt/trace/feed.h"

void feed_init(struct feed *feed)
{
	feed->last_id = 0;
	ring_init(&feed->segments, sizeof(struct segment), 64);
	/* A quarter of a second at the highest launch rates. */
	ring_init(&feed->commands, sizeof(struct command), 1 << 16);
	ring_init(&feed->wait_entries, sizeof(struct wait_entry), 1 << 18);
	ring_init(&feed->unit_spans, sizeof(struct unit_span), 1 << 17);
	ring_init(&feed->healths, sizeof(struct health), 256);
}

void feed_free(struct feed *feed)
{
	ring_free(&feed->segments);
	ring_free(&feed->commands);
	ring_free(&feed->wait_entries);
	ring_free(&feed->unit_spans);
	ring_free(&feed->healths);
}

/* Entries of commands that were dropped are passed over. */
static size_t take_wait_list(struct feed *feed, uint32_t waiter, uint32_t ids[DEPTH_MAX + 1])
{
	const struct wait_entry *entry = NULL;
	size_t count = 0;

	for (; (entry = ring_peek(&feed->wait_entries)) && !id_precedes(waiter, entry->waiter);
	     ring_pop(&feed->wait_entries))
		if (entry->waiter == waiter && count <= DEPTH_MAX)
			ids[count++] = entry->awaited;
	return count;
}

static void drain_current(struct device_trace *device, struct feed *feed)
{
	const struct segment_range *range = history_current(&device->history);
	uint32_t number = range ? range->segment.number : 0;
	const struct command *command = NULL;
	const struct unit_span *span = NULL;
	const struct health *health = NULL;
	uint32_t ids[DEPTH_MAX + 1];

	while ((command = ring_peek(&feed->commands)) && command->segment == number) {
		struct command named = *command;

		ring_pop(&feed->commands);
		named.name = command_is_work(&named)
				     ? device->step_names[named.step]
				     : history_name(&device->history,
						    named.kind == COMMAND_WAIT      ? "wait"
						    : named.kind == COMMAND_BARRIER ? "barrier"
										    : "marker");
		device_trace_add(device, &named,
				 (struct id_list){take_wait_list(feed, named.id, ids), ids});
	}
	while ((span = ring_peek(&feed->unit_spans)) && span->segment == number) {
		struct unit_span named = *span;

		ring_pop(&feed->unit_spans);
		named.name = device->step_names[named.step];
		history_add_unit_span(&device->history, &named);
	}
	while (range && (health = ring_peek(&feed->healths)) && health->segment == number) {
		device_trace_note_health(device, health);
		ring_pop(&feed->healths);
	}
}

void feed_drain(struct feed *feed, struct device_trace *device)
{
	for (;;) {
		/* Peek first: once a segment shows, all earlier commands are in their ring. */
		const struct segment *next = ring_peek(&feed->segments);

		drain_current(device, feed);
		if (!next)
			return;
		device_trace_open(device, next);
		ring_pop(&feed->segments);
	}
}
