/* Follows each queue and wait list, and gives every command its ready moment and its blocker. */
#include "clgantt/analysis/order/order.h"

#include "clgantt/analysis/order/flush_wait.h"
#include "clgantt/analysis/order/host_waits.h"
#include "clgantt/analysis/thresholds.h"
#include "clgantt/base/id_map.h"
#include "clgantt/trace/trace.h"

#include <stdlib.h>

/* Something that can be waited for: a command, or the last to end of several. */
struct predecessor {
	int64_t done_ns;
	uint32_t id; /* 0 for nothing */
	uint8_t kind, root;
	/* The blocker of a marker or barrier that stands for this command, if there is one. */
	uint8_t via;
};

/* A record that may still be in a wait list. */
struct awaitable {
	struct predecessor own;
	/* For a mix's rounds: the last to end of this and all earlier work. */
	struct predecessor all;
	struct queue_order *queue;
	int64_t user_event_ns;
	bool unknown; /* a marker or barrier with a part of its wait list unknown */
};

struct queue_order {
	struct predecessor all;     /* of everything enqueued so far */
	struct predecessor barrier; /* of its last barrier */
	/* When the last user event was set that each of those two waits for, or NO_TIME. */
	int64_t all_user_event_ns, barrier_user_event_ns;
	struct unflushed unflushed;
	bool behind_unknown;      /* its next command comes after an `unknown` marker or barrier */
	int64_t unknown_until_ns; /* that one was done by then, as work behind it had started */
};

struct order {
	struct queue_order *queues[TRACE_DEVICES_MAX]; /* LANES_MAX for each device in use */
	struct id_map awaitables;
	struct predecessor all;
	int64_t alone_until_ns; /* when the last command ended that was made to run alone */
	int64_t last_length_ns; /* of the work that was enqueued last */
	struct host_waits host;
	struct flush_wait flush_wait;
};

/* What a record comes after. */
struct constraint {
	struct predecessor last;
	uint8_t link; /* of enum blocker: by which it waits for that one */
	bool unknown; /* there may be something later */
	int64_t user_event_ns;
};

struct order *order_new(order_output *output, void *context)
{
	struct order *order = memory_zeroed(1, sizeof(*order));

	order->awaitables.value_size = sizeof(struct awaitable);
	order->flush_wait = (struct flush_wait){output, context};
	order->host.last_enqueue_ns = order->alone_until_ns = INT64_MIN / 2;
	return order;
}

void order_finish(struct order *order)
{
	flush_wait_finish(&order->flush_wait);
	id_map_clear(&order->awaitables);
	for (int i = 0; i < TRACE_DEVICES_MAX; i++)
		free(order->queues[i]);
	free(order);
}

static struct queue_order *queue_of(struct order *order, const struct device_trace *device,
				    unsigned lane)
{
	struct queue_order **queues = &order->queues[device->index];

	if (!*queues) {
		*queues = memory_zeroed(LANES_MAX, sizeof(**queues));
		for (struct queue_order *queue = *queues; queue < *queues + LANES_MAX; queue++)
			queue->all_user_event_ns = queue->barrier_user_event_ns =
				queue->unknown_until_ns = NO_TIME;
	}
	return &(*queues)[lane];
}

static bool ends_later(struct predecessor a, struct predecessor b)
{
	return a.id && (!b.id || a.done_ns > b.done_ns);
}

/* On a tie the first link stays, so a wait list is not blamed for what the queue does anyway. */
static void come_after(struct constraint *constraint, struct predecessor predecessor, uint8_t link)
{
	if (!ends_later(predecessor, constraint->last))
		return;
	constraint->last = predecessor;
	if (predecessor.kind == COMMAND_USER_EVENT)
		constraint->link = BLOCKER_USER_EVENT;
	else if (link == BLOCKER_EVENT || predecessor.via <= BLOCKER_QUEUE)
		constraint->link = link;
	else
		constraint->link = predecessor.via;
}

/* An entry that is no longer held was complete before this record's call. */
static void come_after_list(const struct order *order, struct constraint *constraint,
			    const struct command *command, struct id_list waits)
{
	for (size_t i = 0; i < waits.count; i++) {
		const struct awaitable *awaited = id_map_find(&order->awaitables, waits.ids[i]);

		if (awaited && command->flags & COMMAND_AFTER_BARRIER) {
			come_after(constraint, awaited->all, BLOCKER_BARRIER);
		} else if (awaited) {
			come_after(constraint, awaited->own, BLOCKER_EVENT);
			constraint->user_event_ns =
				MAX(constraint->user_event_ns, awaited->user_event_ns);
			constraint->unknown |= awaited->unknown;
		}
	}
}

/* A queue of unknown mode is taken to be in order, unless this command shows that it is not. */
static bool follows_its_queue(const struct queue_order *queue, const struct command *command)
{
	if (command->queue_mode == QUEUE_UNKNOWN)
		return !command_is_work(command)
			       ? command->kind != COMMAND_BARRIER
			       : queue->all.done_ns <= command_span(command).start_ns;
	return command->queue_mode == QUEUE_IN_ORDER;
}

static struct constraint constrain(const struct order *order, const struct queue_order *queue,
				   const struct command *command, struct id_list waits)
{
	struct constraint constraint = {.unknown = queue->behind_unknown ||
						   command->flags & COMMAND_WAITS_UNKNOWN,
					.user_event_ns = queue->barrier_user_event_ns};
	bool in_order = follows_its_queue(queue, command);
	bool gathers_queue = order_gathers_queue(command);

	if (in_order)
		come_after(&constraint, queue->all, BLOCKER_QUEUE);
	come_after(&constraint, queue->barrier, BLOCKER_BARRIER);
	if (gathers_queue)
		come_after(&constraint, queue->all,
			   command->kind == COMMAND_BARRIER ? BLOCKER_BARRIER : BLOCKER_EVENT);
	if (in_order || gathers_queue)
		constraint.user_event_ns = queue->all_user_event_ns;
	come_after_list(order, &constraint, command, waits);
	return constraint;
}

/* A status query may yet tell of a command that ended since the last enqueue. */
static bool is_awaitable(const void *value, const void *context)
{
	const struct awaitable *awaitable = value;

	return awaitable->all.id && awaitable->all.done_ns >= *(const int64_t *)context;
}

static void remember(struct order *order, const struct segment *segment, uint32_t id,
		     struct awaitable awaitable)
{
	int64_t since_ns = order->host.last_enqueue_ns - ORDER_SLACK_NS;

	if (!(segment->records & (RECORDS_WAIT_LISTS | RECORDS_LAST_WAIT)))
		return;
	awaitable.all = segment->has_settings && ends_later(order->all, awaitable.own)
				? order->all
				: awaitable.own;
	id_map_prune(&order->awaitables, is_awaitable, &since_ns);
	*(struct awaitable *)id_map_add(&order->awaitables, id) = awaitable;
}

static bool waits_after_each(const struct segment *segment)
{
	return segment->has_settings && segment->settings.sync == SYNC_WAIT;
}

/*
 * Where the host's waits are not recorded, an enqueue after all earlier work had ended likely
 * follows one. But a tiny kernel ends before the host gets to the next, wait or no wait.
 */
static struct host_delay guess_host_delay(const struct order *order, const struct segment *segment,
					  int64_t enqueued_ns)
{
	bool waited = order->all.id && enqueued_ns >= order->all.done_ns &&
		      (order->last_length_ns >= TINY_KERNEL_NS || waits_after_each(segment));

	return waited ? (struct host_delay){order->all.id, INT64_MAX} : (struct host_delay){0};
}

static struct readiness readiness_of(const struct command *command,
				     const struct constraint *constraint, struct host_delay delay)
{
	const struct predecessor *last = &constraint->last;
	int64_t start_ns = command_span(command).start_ns;
	uint8_t blocker = delay.wait_id ? BLOCKER_HOST_WAIT : BLOCKER_HOST;
	struct readiness readiness = {command->queued_ns, delay.wait_id, blocker, blocker};

	if (last->id && (command->queued_ns == NO_TIME ? start_ns - last->done_ns <= LAUNCH_NS
						       : last->done_ns > command->queued_ns)) {
		/* A transfer in between passes on its own blocker, unless that was its queue. */
		bool inherits = last->kind != COMMAND_KERNEL && last->kind != COMMAND_USER_EVENT &&
				last->root > BLOCKER_QUEUE;

		readiness = (struct readiness){last->done_ns, last->id, constraint->link,
					       inherits ? last->root : constraint->link};
	} else if (command->queued_ns == NO_TIME) {
		return (struct readiness){NO_TIME};
	} else if (command->cut & CUT_ENQUEUE) {
		readiness = (struct readiness){command->queued_ns};
	}
	/* It may have waited for the unknown part of its list right up to its start. */
	if ((constraint->unknown || command->flags & COMMAND_GATED) &&
	    start_ns - readiness.ready_ns > LAUNCH_NS) {
		blocker = (command->flags & COMMAND_GATED) ? BLOCKER_USER_EVENT : BLOCKER_UNKNOWN;
		readiness = (struct readiness){start_ns, 0, blocker, blocker};
	}
	readiness.ready_ns = MIN(readiness.ready_ns, start_ns);
	return readiness;
}

/* A wait that `watch` added is no doing of the program's or the driver's, so it has no blocker. */
static struct readiness after_added_wait(const struct order *order, const struct command *command,
					 struct readiness own)
{
	int64_t free_ns = MIN((command->flags & COMMAND_RUNS_ALONE) ? order->all.done_ns
								    : order->alone_until_ns,
			      command_span(command).start_ns);

	if (command->flags & COMMAND_ADDED_WAIT && free_ns > own.ready_ns)
		return (struct readiness){free_ns};
	return own;
}

/* A barrier with an unknown wait list may hold all later commands of an out-of-order queue. */
static struct readiness after_unknown_barrier(struct queue_order *queue,
					      const struct command *command, struct readiness own)
{
	int64_t start_ns = command_span(command).start_ns;
	int64_t until_ns =
		queue->behind_unknown ? start_ns : MIN(queue->unknown_until_ns, start_ns);

	queue->behind_unknown = false;
	queue->unknown_until_ns = until_ns;
	if (own.ready_ns != NO_TIME && until_ns > own.ready_ns + LAUNCH_NS)
		return (struct readiness){until_ns};
	return own;
}

/* Most drivers submit without a flush. One that did not shows it by a late SUBMIT. */
static bool was_submitted_late(const struct segment *segment, const struct command *command)
{
	if (command->submit_ns == NO_TIME || command->readiness.ready_ns == NO_TIME ||
	    (command_stamped(command) && command->submit_ns > command->start_ns) ||
	    !command_timed(command) || waits_after_each(segment) ||
	    (segment->has_settings && segment->settings.flush <= 1))
		return false;
	return MIN(command->submit_ns, command_span(command).start_ns) -
		       MAX(command->readiness.ready_ns, command->queued_ns + command->enqueue_ns) >=
	       LAUNCH_NS;
}

static void add_work(struct order *order, const struct segment *segment, struct ordered *ordered,
		     struct id_list waits)
{
	struct command *command = &ordered->command;
	struct queue_order *queue = queue_of(order, ordered->device, command->queue);
	struct constraint constraint = constrain(order, queue, command, waits);
	struct span life = command_life(command);
	struct host_delay delay = host_waits_before(&order->host, command, life.start_ns);

	if (!(segment->records & RECORDS_WAITS) && command->queued_ns != NO_TIME)
		delay = guess_host_delay(order, segment, command->queued_ns);

	struct readiness readiness = command->readiness = after_added_wait(
		order, command,
		after_unknown_barrier(queue, command, readiness_of(command, &constraint, delay)));
	struct predecessor own = {life.end_ns, command->id, command->kind, readiness.root};
	bool late = was_submitted_late(segment, command);

	ordered->free_ns = readiness.ready_ns;
	ordered->waited_ns = delay.waited_ns;
	ordered->user_event_ns = readiness.blocker == BLOCKER_USER_EVENT ? readiness.ready_ns
									 : constraint.user_event_ns;
	if (late)
		command->readiness =
			(struct readiness){MIN(command->submit_ns, command_span(command).start_ns),
					   0, BLOCKER_FLUSH, BLOCKER_FLUSH};
	remember(order, segment, command->id,
		 (struct awaitable){own, .queue = queue, .user_event_ns = ordered->user_event_ns});
	queue->all = ends_later(own, queue->all) ? own : queue->all;
	queue->all_user_event_ns = MAX(queue->all_user_event_ns, ordered->user_event_ns);
	order->all = ends_later(own, order->all) ? own : order->all;
	if (command->flags & COMMAND_RUNS_ALONE)
		order->alone_until_ns = MAX(order->alone_until_ns, life.end_ns);
	order->last_length_ns =
		command_timed(command) ? span_length(command_span(command)) : command->solo_ns;
	flush_wait_add(&order->flush_wait, ordered,
		       late && segment->records & RECORDS_WAITS ? &queue->unflushed : NULL,
		       readiness);
}

/* It takes no time, so it stands for the last of what it waits for. */
static void add_marker_or_barrier(struct order *order, const struct segment *segment,
				  struct ordered *ordered, struct id_list waits)
{
	const struct command *command = &ordered->command;
	struct queue_order *queue = queue_of(order, ordered->device, command->queue);
	struct constraint constraint = constrain(order, queue, command, waits);
	struct predecessor own = constraint.last;

	own.via = constraint.link;
	remember(order, segment, command->id,
		 (struct awaitable){own, .queue = queue, .user_event_ns = constraint.user_event_ns,
				    .unknown = constraint.unknown});
	queue->behind_unknown |= constraint.unknown && (command->kind == COMMAND_BARRIER ||
							command->queue_mode == QUEUE_IN_ORDER);
	queue->all = ends_later(own, queue->all) ? own : queue->all;
	queue->all_user_event_ns = MAX(queue->all_user_event_ns, constraint.user_event_ns);
	if (command->kind == COMMAND_BARRIER) {
		queue->barrier = own;
		queue->barrier_user_event_ns = constraint.user_event_ns;
	}
}

/* Waiting for a command flushes its queue, and so does any other call that names a queue. */
static void add_host_call(struct order *order, const struct segment *segment,
			  struct ordered *ordered, struct id_list waits)
{
	struct command *call = &ordered->command;
	struct queue_order *queue =
		call->host_queue ? queue_of(order, ordered->device, call->host_queue - 1U) : NULL;
	struct constraint constraint = {.user_event_ns = NO_TIME};

	if (call->kind == COMMAND_USER_EVENT)
		remember(order, segment, call->id,
			 (struct awaitable){{call->end_ns, call->id, call->kind},
					    .user_event_ns = call->end_ns});
	if (queue)
		flush_wait_flushed(&order->flush_wait, &queue->unflushed, call);
	for (size_t i = 0; call->kind == COMMAND_WAIT && i < waits.count; i++) {
		const struct awaitable *awaited = id_map_find(&order->awaitables, waits.ids[i]);

		if (awaited && awaited->queue)
			flush_wait_flushed(&order->flush_wait, &awaited->queue->unflushed, call);
	}
	if (call->kind != COMMAND_WAIT && call->kind != COMMAND_QUERY)
		return;
	/* Where a recording does not say what was waited for, it is taken to be everything. */
	if (!(call->flags & COMMAND_HAS_WAIT_LIST))
		come_after(&constraint, queue ? queue->all : order->all, BLOCKER_QUEUE);
	come_after_list(order, &constraint, call, waits);
	if (!constraint.last.id)
		return;
	ordered->held_host = host_waits_add(&order->host, call, constraint.last.done_ns);
	if (ordered->held_host)
		call->readiness =
			(struct readiness){MIN(constraint.last.done_ns, call->end_ns),
					   constraint.last.id, constraint.link, constraint.link};
}

void order_add(struct order *order, const struct device_trace *device,
	       const struct command *command, struct id_list waits)
{
	const struct segment *segment = &history_current(&device->history)->segment;
	struct ordered ordered = {*command, device, device->history.end - 1, NO_TIME, NO_TIME};

	if (command_placed(command) && command_is_work(command)) {
		add_work(order, segment, &ordered, waits);
		return;
	}
	if (command->kind == COMMAND_BARRIER || command->kind == COMMAND_MARKER)
		add_marker_or_barrier(order, segment, &ordered, waits);
	else if (command_stamped(command))
		add_host_call(order, segment, &ordered, waits);
	flush_wait_add(&order->flush_wait, &ordered, NULL, command->readiness);
}
