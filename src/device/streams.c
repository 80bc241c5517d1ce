/* Decides what each stream enqueues next, with which wait list, and when to flush. */
#include "clgantt/device/streams.h"

#include "clgantt/base/clock.h"

#include <stdlib.h>

/* How often a step's results are checked, on devices where that needs a read command. */
#define READBACK_PERIOD_NS (250 * MS)
/* Next to a kernel longer than this, the cost of an event and its polling is negligible. */
#define TINY_KERNEL_NS (100 * US)

/* A stream may start at a step if neither it nor any later step depends on an earlier one. */
static bool can_start_at(const struct plan *plan, unsigned step)
{
	for (unsigned later = step; later < plan->segment.step_count; later++)
		if (plan->follows[later] & ((1U << step) - 1))
			return false;
	return true;
}

/* Not with wall-clock evidence alone, where the host must see each command complete to time it. */
static bool can_poll_in_batches(const struct plan *plan)
{
	const struct settings *settings = &plan->workload.settings;

	for (unsigned i = 0; i < plan->segment.step_count; i++)
		if (!plan->prepared[i].kernel || plan->prepared[i].solo_ns >= TINY_KERNEL_NS)
			return false;
	return plan->segment.evidence != EVIDENCE_WALL &&
	       plan->context->device.readback != READBACK_COPY &&
	       settings->mode != MODE_OUT_OF_ORDER && settings->sync == SYNC_NONE;
}

/*
 * On NVIDIA an event costs more than the launch, so ask for as few as possible. A full stream must
 * still hold one flushed command with an event, or there would be nothing to poll.
 */
static uint64_t choose_event_interval(const struct streams *streams)
{
	const struct settings *settings = &streams->plan->workload.settings;
	uint64_t interval = (uint64_t)MAX(settings->flush, 1);
	uint64_t event_interval = MAX((streams->depth - interval + 1) / 2, 1);

	if (!streams->batch_polling || settings->profiling)
		return 1;
	return event_interval > interval ? event_interval - event_interval % interval
					 : event_interval;
}

struct streams *streams_new(struct plan *plan, struct feed *feed)
{
	struct streams *streams = memory_zeroed(1, sizeof(*streams));

	streams->plan = plan;
	streams->feed = feed;
	streams->now_ns = clock_now_ns();
	streams->count = (unsigned)plan->workload.settings.queues;
	streams->depth = (uint64_t)workload_depth(&plan->workload);
	streams->batch_polling = can_poll_in_batches(plan);
	streams->event_interval = choose_event_interval(streams);
	/* Streams start at different steps, so that different kernels run side by side. */
	for (unsigned i = 1, step = 0; i < streams->count; i++) {
		do
			step = (step + 1) % plan->segment.step_count;
		while (!can_start_at(plan, step));
		streams->each[i].step = step;
	}
	return streams;
}

void streams_free(struct streams *streams)
{
	if (streams->in_flight)
		return;
	opencl_drop_event(&streams->marker);
	free(streams);
}

static struct pending *pending_numbered(struct streams *streams, uint64_t number)
{
	return &streams->pending[(number - streams->first_pending) % PENDING_MAX];
}

static struct pending *pending_of(struct streams *streams, const struct stream *stream,
				  uint64_t position)
{
	return pending_numbered(streams, stream->numbers[position % DEPTH_MAX]);
}

static bool flush(struct streams *streams, unsigned queue, struct error *error)
{
	streams->queues[queue].unflushed = 0;
	streams->queues[queue].flushed_to = streams->enqueued;
	return opencl_ok(clFlush(streams->plan->queues[queue]), error, "flush queue %u", queue);
}

static bool flush_all(struct streams *streams, struct error *error)
{
	for (unsigned queue = 0; queue < streams->plan->queue_count; queue++)
		if (streams->queues[queue].unflushed && !flush(streams, queue, error))
			return false;
	return true;
}

static void record_wait(const struct streams *streams, struct command *command, uint32_t awaited)
{
	if (!ring_push(&streams->feed->wait_entries, &(struct wait_entry){command->id, awaited}))
		command->flags |= COMMAND_WAITS_UNKNOWN;
}

/* Gives an id to a barrier, a marker or a wait that follows the latest command. */
static uint32_t record_sync(struct streams *streams)
{
	return pending_numbered(streams, streams->enqueued - 1)->sync_id = streams->feed->last_id =
		       id_after(streams->feed->last_id);
}

/* An event can be waited for from another queue only once its own has been flushed. */
static bool end_round(struct streams *streams, struct error *error)
{
	cl_command_queue first = streams->plan->queues[0];
	struct wait_list waits = {0};
	uint32_t id = record_sync(streams);

	if (streams->plan->queue_count == 1)
		return opencl_ok(clEnqueueBarrierWithWaitList(first, 0, NULL, NULL), error,
				 "enqueue a barrier");
	for (const struct stream *stream = streams->each; stream < streams->each + streams->count;
	     stream++) {
		ring_push(&streams->feed->wait_entries, &(struct wait_entry){id, stream->last_id});
		if (stream->retired < stream->enqueued)
			waits.events[waits.count++] =
				pending_of(streams, stream, stream->enqueued - 1)->launch.event;
	}
	streams->marker_id = id;
	opencl_drop_event(&streams->marker);
	return flush_all(streams, error) &&
	       opencl_ok(clEnqueueMarkerWithWaitList(first, waits.count,
						     waits.count ? waits.events : NULL,
						     &streams->marker),
			 error, "enqueue a marker") &&
	       flush(streams, 0, error);
}

/* Recorded also where it needs no event, because it is complete or its queue is in order. */
static uint32_t latest_dependency(const struct streams *streams, const struct stream *stream)
{
	const struct plan *plan = streams->plan;
	unsigned follows =
		plan->workload.settings.sync == SYNC_CHAIN ? ~0U : plan->follows[stream->step];
	uint32_t latest = 0;

	for (unsigned step = 0; step < plan->segment.step_count; step++)
		if (follows & 1U << step && stream->latest_ids[step] &&
		    (!latest || id_precedes(latest, stream->latest_ids[step])))
			latest = stream->latest_ids[step];
	return latest;
}

/* Dependent steps need a wait list only on an out-of-order queue; sync=chain always has one. */
static void list_waits(struct streams *streams, const struct stream *stream,
		       struct command *command, struct wait_list *waits)
{
	const struct settings *settings = &streams->plan->workload.settings;
	unsigned follows =
		settings->mode == MODE_OUT_OF_ORDER ? streams->plan->follows[stream->step] : 0;

	uint32_t latest = latest_dependency(streams, stream);

	waits->count = 0;
	if (streams->marker) {
		waits->events[waits->count++] = streams->marker;
		record_wait(streams, command, streams->marker_id);
	}
	if (latest)
		record_wait(streams, command, latest);
	if (!follows && settings->sync != SYNC_CHAIN)
		return;
	for (uint64_t position = stream->retired; position < stream->enqueued; position++) {
		const struct pending *earlier = pending_of(streams, stream, position);

		if (follows & 1U << earlier->command.step ||
		    (settings->sync == SYNC_CHAIN && position + 1 == stream->enqueued)) {
			waits->events[waits->count++] = earlier->launch.event;
			if (earlier->command.id != latest)
				record_wait(streams, command, earlier->command.id);
		}
	}
}

static struct command describe(const struct streams *streams, unsigned index)
{
	const struct plan *plan = streams->plan;
	const struct stream *stream = &streams->each[index];
	const struct prepared_step *prepared = &plan->prepared[stream->step];
	struct command command = command_blank();

	command.segment = plan->segment.number;
	command.groups = prepared->groups;
	command.local_size = (uint16_t)prepared->local_size;
	command.step = (uint8_t)stream->step;
	command.queue = (uint16_t)(index % plan->queue_count);
	command.stream = (uint8_t)(index + 1);
	command.kind = prepared->kernel ? COMMAND_KERNEL : COMMAND_TRANSFER;
	command.queue_mode = plan->workload.settings.mode == MODE_OUT_OF_ORDER ? QUEUE_OUT_OF_ORDER
									       : QUEUE_IN_ORDER;
	command.id = streams->feed->last_id = id_after(streams->feed->last_id);
	if (prepared->kernel)
		return command;
	command.bytes = prepared->bytes;
	command.direction =
		prepared->step->type == STEP_UPLOAD ? DIRECTION_TO_DEVICE : DIRECTION_TO_HOST;
	if (prepared->step->pageable && !plan->context->device.shares_host_memory)
		command.flags |= COMMAND_PAGEABLE;
	return command;
}

static void advance(struct streams *streams, struct stream *stream)
{
	const struct prepared_step *prepared = &streams->plan->prepared[stream->step];

	stream->numbers[stream->enqueued++ % DEPTH_MAX] = streams->enqueued++;

	stream->last_id = stream->latest_ids[stream->step] = streams->feed->last_id;
	stream->launches[stream->step]++;
	streams->in_flight++;
	streams->kernels += prepared->kernel != NULL;
	if (++stream->repeats == prepared->step->repeat) {
		stream->repeats = 0;
		stream->step = (stream->step + 1) % streams->plan->segment.step_count;
	}
}

static bool enqueue(struct streams *streams, unsigned index, struct error *error)
{
	const struct settings *settings = &streams->plan->workload.settings;
	struct stream *stream = &streams->each[index];
	const struct prepared_step *prepared = &streams->plan->prepared[stream->step];
	struct pending *pending = pending_numbered(streams, streams->enqueued);
	size_t slot = (size_t)index * prepared->slots_per_stream +
		      stream->launches[stream->step] % prepared->slots_per_stream;
	int64_t *read_back_ns = &streams->read_back_ns[stream->step];
	bool read_back = streams->now_ns - *read_back_ns >= READBACK_PERIOD_NS;

	bool needs_event = (stream->enqueued + 1) % streams->event_interval == 0;
	struct wait_list waits;

	*read_back_ns = read_back ? streams->now_ns : *read_back_ns;
	*pending =
		(struct pending){.launch = {.prepared = prepared, .slot = &prepared->slots[slot]},
				 .command = describe(streams, index)};
	list_waits(streams, stream, &pending->command, &waits);

	unsigned queue = pending->command.queue;

	if (!launch_enqueue(&pending->launch, streams->plan->queues[queue], &waits,
			    (read_back ? LAUNCH_WITH_READBACK : 0) |
				    (needs_event ? LAUNCH_WITH_EVENT : 0),
			    error))
		return false;
	advance(streams, stream);
	if (settings->sync == SYNC_WAIT)
		ring_push(&streams->feed->wait_entries,
			  &(struct wait_entry){record_sync(streams), pending->command.id});
	if (++streams->queues[queue].unflushed >= settings->flush || settings->sync == SYNC_WAIT) {
		pending->command.flags |= COMMAND_FLUSHED;
		if (!flush(streams, queue, error))
			return false;
	}
	streams->now_ns = clock_now_ns();
	pending->returned_ns = streams->now_ns;
	return true;
}

/* When enqueueing pauses, each stream's last command needs an event and a flush to be polled. */
static bool flush_last_commands(struct streams *streams, struct error *error)
{
	for (unsigned index = 0; index < streams->count; index++) {
		const struct stream *stream = &streams->each[index];
		struct pending *last = stream->retired < stream->enqueued
					       ? pending_of(streams, stream, stream->enqueued - 1)
					       : NULL;

		if (!last || last->launch.event)
			continue;
		if (!opencl_ok(
			    clEnqueueMarkerWithWaitList(streams->plan->queues[last->command.queue],
							0, NULL, &last->launch.event),
			    error, "enqueue a marker"))
			return false;
		streams->queues[last->command.queue].unflushed++;
	}
	return flush_all(streams, error);
}

bool streams_fill(struct streams *streams, uint64_t kernel_limit, struct error *error)
{
	int64_t sync = streams->plan->workload.settings.sync;

	/* Starting again at the front of the ring keeps to memory that is in the cache. */
	if (streams->passed_on == streams->enqueued)
		streams->first_pending = streams->enqueued;
	for (unsigned full = 0; full < streams->count;
	     streams->turn = (streams->turn + 1) % streams->count) {
		const struct stream *stream = &streams->each[streams->turn];
		bool is_full = stream->enqueued - stream->retired == streams->depth;

		if (streams->kernels >= kernel_limit ||
		    streams->enqueued - streams->passed_on == PENDING_MAX)
			return flush_last_commands(streams, error);
		if ((sync == SYNC_WAIT && streams->in_flight) || (sync == SYNC_BARRIER && is_full))
			break;
		full = is_full ? full + 1 : 0;
		if (is_full)
			continue;
		if (!enqueue(streams, streams->turn, error) ||
		    (sync == SYNC_BARRIER && streams->turn + 1 == streams->count &&
		     !end_round(streams, error)))
			return false;
	}
	return true;
}

struct pending *streams_pollable(struct streams *streams, unsigned index, bool newest)
{
	const struct stream *stream = &streams->each[index];
	uint64_t flushed_to = streams->queues[index % streams->plan->queue_count].flushed_to;

	for (uint64_t step = 0; step < stream->enqueued - stream->retired; step++) {
		uint64_t position = newest ? stream->enqueued - 1 - step : stream->retired + step;
		struct pending *pending = pending_of(streams, stream, position);

		/* Some drivers flush a queue when one of its events is polled. */
		if (pending->launch.event && stream->numbers[position % DEPTH_MAX] < flushed_to)
			return pending;
	}
	return NULL;
}

struct pending *streams_oldest(struct streams *streams, unsigned index)
{
	return pending_of(streams, &streams->each[index], streams->each[index].retired);
}

void streams_retire(struct streams *streams, unsigned index)
{
	struct stream *stream = &streams->each[index];
	struct pending *pending = pending_of(streams, stream, stream->retired++);

	launch_release_events(&pending->launch);
	pending->retired = true;
	streams->in_flight--;
}

/* The worker polls in place of blocking, and its barriers get no events, so none has times. */
static struct command describe_sync(const struct streams *streams, const struct pending *before)
{
	struct command sync = command_blank();

	sync.id = before->sync_id;
	sync.segment = before->command.segment;
	if (streams->plan->workload.settings.sync == SYNC_WAIT) {
		sync.kind = COMMAND_WAIT;
		sync.queue = HOST_LANE;
		return sync;
	}
	sync.kind = streams->plan->queue_count == 1 ? COMMAND_BARRIER : COMMAND_MARKER;
	sync.flags = sync.kind == COMMAND_MARKER ? COMMAND_ENDS_ROUND : 0;
	sync.queue_mode = before->command.queue_mode;
	return sync;
}

uint64_t streams_pass_on(struct streams *streams)
{
	uint64_t dropped = 0;

	for (; streams->passed_on < streams->enqueued; streams->passed_on++) {
		const struct pending *pending = pending_numbered(streams, streams->passed_on);

		if (!pending->retired)
			break;
		dropped += !ring_push(&streams->feed->commands, &pending->command);
		if (pending->sync_id) {
			struct command sync = describe_sync(streams, pending);

			ring_push(&streams->feed->commands, &sync);
		}
	}
	return dropped;
}
