/* Follows each record's edges to the one that ends last, which gives its blocker. */
#include "clgantt/analysis/order/order.h"

#include "clgantt/analysis/order/first_launches.h"
#include "clgantt/analysis/order/flush_wait.h"
#include "clgantt/analysis/order/host_waits.h"
#include "clgantt/analysis/thresholds.h"
#include "clgantt/base/id_map.h"

#include <stdlib.h>

/*
 * A value for `via`: through the marker that ends a round, which acts as a barrier for all the
 * queues that wait for it.
 */
enum { VIA_ROUND = BLOCKER_COUNT };

/* Something that can be waited for: a command, or the last to end of several. */
struct predecessor {
	int64_t done_ns;
	uint32_t id; /* 0 for nothing */
	uint8_t kind, root;
	uint8_t via; /* of enum blocker: the way by which a record waits for it */
};

/* All that a record, a barrier or a queue comes after. */
struct constraint {
	struct predecessor last;
	int64_t user_event_ns; /* when the last user event among them was set, or NO_TIME */
	/* Something whose time is not known may have ended later, and this is then the blocker. */
	bool is_open;
	uint8_t open_blocker;
	bool has_barrier; /* among its own edges */
};

#define UNCONSTRAINED ((struct constraint){.user_event_ns = NO_TIME})

struct queue_order {
	struct constraint all, barrier;
	struct unflushed unflushed;
	bool behind_open;      /* its next command comes after a marker or barrier that is open */
	int64_t open_until_ns; /* that one was done by then, as work behind it had started */
};

struct order {
	struct edge_finder *edges;
	struct id_map queues;
	bool has_lists;
	struct id_map awaitables; /* the constraint of each record that may still be in a list */
	struct predecessor all;
	int64_t alone_until_ns; /* when the last command ended that was made to run alone */
	int64_t last_length_ns; /* of the work that was enqueued last */
	uint32_t awaited_id;    /* by a wait without times, since that work */
	struct host_waits host;
	struct flush_wait flush_wait;
	struct first_launches first_launches;
};

struct order *order_new(order_output *output, void *context, bool has_lists)
{
	struct order *order = memory_zeroed(1, sizeof(*order));

	order->edges = edges_new();
	order->queues.value_size = sizeof(struct queue_order);
	order->has_lists = has_lists;
	order->awaitables.value_size = sizeof(struct constraint);
	order->flush_wait = (struct flush_wait){output, context};
	order->host.last_enqueue_ns = order->alone_until_ns = INT64_MIN / 2;
	return order;
}

void order_finish(struct order *order)
{
	flush_wait_finish(&order->flush_wait);
	edges_free(order->edges);
	id_map_clear(&order->awaitables);
	id_map_clear(&order->queues);
	id_map_clear(&order->first_launches.shapes);
	free(order);
}

/* The pointer lasts until the next call. */
static struct queue_order *queue_of(struct order *order, uint64_t key)
{
	size_t known = order->queues.count;
	struct queue_order *queue = id_map_add(&order->queues, key);

	if (order->queues.count > known)
		*queue = (struct queue_order){UNCONSTRAINED, UNCONSTRAINED,
					      .open_until_ns = NO_TIME};
	return queue;
}

static bool ends_later(struct predecessor a, struct predecessor b)
{
	return a.id && (!b.id || a.done_ns > b.done_ns);
}

/* On a tie the earlier one stays, so a wait list is not blamed for what the queue does anyway. */
static void come_after(struct constraint *constraint, const struct constraint *earlier, uint8_t via)
{
	if (ends_later(earlier->last, constraint->last)) {
		constraint->last = earlier->last;
		constraint->last.via = via;
	}
	constraint->user_event_ns = MAX(constraint->user_event_ns, earlier->user_event_ns);
}

/* An event, a user event or a barrier on the way counts for more than a queue's order. */
static uint8_t way_through(const struct predecessor *predecessor, uint8_t blocker)
{
	if (predecessor->kind == COMMAND_USER_EVENT)
		return BLOCKER_USER_EVENT;
	if (predecessor->via == VIA_ROUND)
		return BLOCKER_BARRIER;
	return blocker == BLOCKER_EVENT || predecessor->via <= BLOCKER_QUEUE ? blocker
									     : predecessor->via;
}

/* An entry of a list that is no longer held was complete before this record's call. */
static struct constraint follow_edges(struct order *order, const struct ordered *ordered)
{
	const struct command *command = &ordered->command;
	struct constraint constraint = UNCONSTRAINED;

	constraint.is_open = command->flags & COMMAND_WAITS_UNKNOWN;
	FOR_EACH_EDGE (edge, ordered->edges) {
		const struct constraint *earlier = NULL;
		uint8_t blocker = BLOCKER_QUEUE;

		if (edge_is_listed(edge)) {
			earlier = id_map_find(&order->awaitables, edge->from);
			blocker = BLOCKER_EVENT;
		} else if (edge->reason == EDGE_BARRIER) {
			earlier = &queue_of(order, edge->queue)->barrier;
			blocker = BLOCKER_BARRIER;
		} else if (edge->reason == EDGE_ALL_WORK) {
			come_after(&constraint, &(struct constraint){order->all, NO_TIME}, blocker);
		} else if (edge->reason != EDGE_FLUSH) {
			earlier = &queue_of(order, edge->queue)->all;
		}
		if (edge->reason == EDGE_NO_LIST && !command_on_host(command))
			blocker =
				command->kind == COMMAND_BARRIER ? BLOCKER_BARRIER : BLOCKER_EVENT;
		if (!earlier)
			continue;
		come_after(&constraint, earlier, way_through(&earlier->last, blocker));
		constraint.has_barrier |=
			edge->reason == EDGE_BARRIER || earlier->last.via == VIA_ROUND;
		constraint.is_open |= earlier->is_open;
		constraint.open_blocker = MAX(constraint.open_blocker, earlier->open_blocker);
	}
	return constraint;
}

/* A status query may yet tell of a command that ended since the last enqueue. */
static bool is_awaitable(const void *value, const void *context)
{
	const struct constraint *awaitable = value;

	return awaitable->last.id && awaitable->last.done_ns >= *(const int64_t *)context;
}

static void remember(struct order *order, uint32_t id, const struct constraint *awaitable)
{
	int64_t since_ns = order->host.last_enqueue_ns - ORDER_SLACK_NS;

	if (!order->has_lists)
		return;
	id_map_prune(&order->awaitables, is_awaitable, &since_ns);
	*(struct constraint *)id_map_add(&order->awaitables, id) = *awaitable;
}

/*
 * Where the host's waits are not recorded, an enqueue after all earlier work had ended likely
 * follows one. A tiny kernel may end first with no wait: the time division allows for that, and in
 * clgantt's own workloads none is assumed.
 */
static struct host_delay host_delay_of(struct order *order, const struct segment *segment,
				       const struct command *command)
{
	struct host_delay delay =
		host_waits_before(&order->host, command, command_life(command).start_ns);
	uint32_t awaited_id = order->awaited_id;

	order->awaited_id = 0;
	if (awaited_id)
		return (struct host_delay){awaited_id, INT64_MAX};
	if (segment->records & RECORDS_WAITS || command->queued_ns == NO_TIME)
		return delay;
	return order->all.id && command->queued_ns >= order->all.done_ns &&
			       (are_waits_guessed(segment) ||
				order->last_length_ns >= TINY_KERNEL_NS)
		       ? (struct host_delay){order->all.id, INT64_MAX}
		       : (struct host_delay){0};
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

		readiness = (struct readiness){last->done_ns, last->id, last->via,
					       inherits ? last->root : last->via};
		/* It was spread and started before that ended, so its real order is unknown. */
		if (command->flags & COMMAND_SPREAD && last->done_ns > start_ns)
			return (struct readiness){NO_TIME};
	} else if (command->queued_ns == NO_TIME) {
		return (struct readiness){NO_TIME};
	} else if (command->flags & COMMAND_CUT_ENQUEUE) {
		readiness = (struct readiness){command->queued_ns};
	}
	/* It may have waited for the unknown part of its list right up to its start. */
	if (constraint->is_open && start_ns - readiness.ready_ns > LAUNCH_NS)
		readiness = (struct readiness){start_ns, 0, constraint->open_blocker,
					       constraint->open_blocker};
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
static struct readiness after_open_barrier(struct queue_order *queue, const struct command *command,
					   struct readiness own)
{
	int64_t start_ns = command_span(command).start_ns;
	int64_t until_ns = queue->behind_open ? start_ns : MIN(queue->open_until_ns, start_ns);

	queue->behind_open = false;
	queue->open_until_ns = until_ns;
	if (own.ready_ns != NO_TIME && until_ns > own.ready_ns + LAUNCH_NS)
		return (struct readiness){until_ns};
	return own;
}

/* Most drivers submit without a flush. One that did not shows it by a late SUBMIT. */
static bool was_submitted_late(const struct command *command)
{
	if (command->submit_ns == NO_TIME || command->readiness.ready_ns == NO_TIME ||
	    (command_stamped(command) && command->submit_ns > command->start_ns) ||
	    !command_timed(command) || command->flags & COMMAND_FLUSHED)
		return false;
	return MIN(command->submit_ns, command_span(command).start_ns) -
		       MAX(command->readiness.ready_ns, command->queued_ns + command->enqueue_ns) >=
	       LAUNCH_NS;
}

static void add_work(struct order *order, struct ordered *ordered, struct constraint constraint)
{
	const struct segment *segment = &history_current(&ordered->device->history)->segment;
	struct command *command = &ordered->command;
	struct queue_order *queue =
		queue_of(order, queue_key(ordered->device->index, command->queue));
	struct host_delay delay = host_delay_of(order, segment, command);

	constraint.is_open |= queue->behind_open;

	struct readiness readiness = command->readiness = after_added_wait(
		order, command,
		after_open_barrier(queue, command, readiness_of(command, &constraint, delay)));
	struct constraint own = {
		{command_life(command).end_ns, command->id, command->kind, readiness.root},
		readiness.blocker == BLOCKER_USER_EVENT ? readiness.ready_ns
							: constraint.user_event_ns};
	bool late = was_submitted_late(command);

	ordered->free_ns = readiness.ready_ns;
	ordered->waited_ns = delay.waited_ns;
	ordered->user_event_ns = own.user_event_ns;
	if (late)
		command->readiness =
			(struct readiness){MIN(command->submit_ns, command_span(command).start_ns),
					   0, BLOCKER_FLUSH, BLOCKER_FLUSH};
	command->readiness.follows_barrier = constraint.has_barrier;
	command->readiness.is_compiled_first = readiness.is_compiled_first =
		!segment->has_settings &&
		first_launches_add(&order->first_launches, ordered->device->index, command);
	remember(order, command->id, &own);
	come_after(&queue->all, &own, own.last.via);
	order->all = ends_later(own.last, order->all) ? own.last : order->all;
	if (command->flags & COMMAND_RUNS_ALONE)
		order->alone_until_ns = MAX(order->alone_until_ns, own.last.done_ns);
	order->last_length_ns =
		command_timed(command) ? span_length(command_span(command)) : command->solo_ns;
	flush_wait_add(&order->flush_wait, ordered,
		       late && segment->records & RECORDS_WAITS ? &queue->unflushed : NULL,
		       readiness);
}

/* A marker or barrier takes no time, so to wait for it is to wait for what it follows. */
static void add_marker_or_barrier(struct order *order, const struct ordered *ordered,
				  struct constraint own)
{
	const struct command *command = &ordered->command;
	struct queue_order *queue =
		queue_of(order, queue_key(ordered->device->index, command->queue));

	own.is_open |= queue->behind_open;
	if (command->flags & COMMAND_ENDS_ROUND)
		own.last.via = VIA_ROUND;
	remember(order, command->id, &own);
	queue->behind_open |=
		own.is_open && rule_of(command->kind, command->queue_mode, true).holds_queue;
	come_after(&queue->all, &own, own.last.via);
	if (command->kind == COMMAND_BARRIER)
		queue->barrier = (struct constraint){own.last, own.user_event_ns};
}

static void add_user_event(struct order *order, const struct command *event)
{
	if (command_stamped(event))
		remember(order, event->id,
			 &(struct constraint){{event->end_ns, event->id, event->kind},
					      event->end_ns});
	else
		remember(order, event->id,
			 &(struct constraint){{0}, NO_TIME, true, BLOCKER_USER_EVENT});
}

static void add_host_call(struct order *order, struct ordered *ordered, struct predecessor last)
{
	struct command *call = &ordered->command;
	bool has_waited = last.id && (call->kind == COMMAND_WAIT || call->kind == COMMAND_QUERY);

	order->first_launches.builds += call->kind == COMMAND_BUILD;
	if (!command_stamped(call)) {
		order->awaited_id = has_waited ? last.id : order->awaited_id;
		return;
	}
	FOR_EACH_EDGE (edge, ordered->edges)
		if (edge->reason == EDGE_FLUSH)
			flush_wait_flushed(&order->flush_wait,
					   &queue_of(order, edge->queue)->unflushed, call);
	ordered->held_host = has_waited && host_waits_add(&order->host, call, last.done_ns);
	if (ordered->held_host)
		call->readiness = (struct readiness){MIN(last.done_ns, call->end_ns), last.id,
						     last.via, last.via};
}

void order_add(struct order *order, const struct device_trace *device,
	       const struct command *command, struct id_list waits, struct access_list accesses)
{
	struct ordered ordered = {*command,
				  edges_find(order->edges, device->index, command, waits),
				  accesses,
				  device,
				  device->history.end - 1,
				  NO_TIME,
				  NO_TIME,
				  0,
				  false};
	struct constraint constraint = follow_edges(order, &ordered);

	if (command_placed(command) && command_is_work(command)) {
		add_work(order, &ordered, constraint);
		return;
	}
	if (command->kind == COMMAND_BARRIER || command->kind == COMMAND_MARKER)
		add_marker_or_barrier(order, &ordered, constraint);
	else if (command->kind == COMMAND_USER_EVENT)
		add_user_event(order, command);
	else if (command_on_host(command))
		add_host_call(order, &ordered, constraint.last);
	flush_wait_add(&order->flush_wait, &ordered, NULL, command->readiness);
}
