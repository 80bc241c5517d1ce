/*
 * Puts each command on a stream, behind those that it needs: by its memory on an in-order queue,
 * and by its wait list on an out-of-order one. All that cannot be spread runs as written, on the
 * program's own queue, once that has been joined: made to wait for the hidden ones.
 *
 * The program gets only events of its own queue. For a spread command that is a stand-in, a marker
 * that waits for the command and, in order, for all before it. So the driver itself keeps the
 * queue's promise, in whichever way the program learns that the event is complete.
 *
 * Nothing that is spread waits for the program to act, so the order within a stream cannot cause a
 * deadlock.
 */
#include "clgantt/watch/layer/schedule/spread.h"

#include <stdlib.h>

enum { DEMAND_SPAN_FIRST = 8 };

static atomic_bool is_forbidden;

/* The program's queue holds all the work so far, so that is the first fence. */
static struct spread *spread_of(struct queue *queue, unsigned stream_count)
{
	struct spread *spread = queue->spread;
	struct spread *other = NULL;

	if (spread || !(spread = calloc(1, sizeof(*spread))))
		return spread;
	pthread_mutex_init(&spread->lock.mutex, NULL);
	spread->queue = queue;
	spread->first = !rule_keeps_order(queue->mode);
	spread->end = spread->first + stream_count;
	spread->streams[0].handle = queue->handle;
	spread->fence_due = true;
	for (size_t i = 0; i < DEMANDS; i++)
		spread->demands[i] = (struct demand){DEMAND_SPAN_FIRST, DEMAND_SPAN_FIRST};
	if (atomic_compare_exchange_strong(&queue->spread, &other, spread))
		return spread;
	free(spread);
	return other;
}

/* Makes all that is on the program's own queue the fence. That queue must have been joined. */
static void raise_fence(struct spread *spread)
{
	struct point *fence = point_new(spread, 0);

	if (!fence) {
		spread->stopped = true;
		return;
	}
	streams_append(spread, fence, NULL);
	point_replace(&spread->fence, fence);
	point_replace(&fence, NULL);
	uses_clear(&spread->uses);
}

/* A fence that became due is raised here, since the end of a call does not take the lock. */
static bool lock(struct spread *spread)
{
	if (!patient_lock_take(&spread->lock))
		return false;
	if (spread->fence_due && atomic_exchange(&spread->fence_due, false))
		raise_fence(spread);
	return true;
}

uint64_t spread_join(struct queue *queue)
{
	struct spread *spread = queue ? queue->spread : NULL;

	if (!spread)
		return 0;
	/* The call that has the lock has run a callback, or is stuck in the driver. */
	if (!lock(spread)) {
		spread->stopped = true;
		streams_join_unlocked(spread);
		return 0;
	}
	streams_join(spread);

	uint64_t place = spread->last_place;

	patient_lock_give_back(&spread->lock);
	return place;
}

void spread_learnt(struct queue *queue, uint64_t place)
{
	struct spread *spread = queue ? queue->spread : NULL;

	if (spread && place > spread->done)
		spread->done = place;
}

void spread_stop(struct queue *queue)
{
	if (queue && queue->spread)
		queue->spread->stopped = true;
	spread_join(queue);
}

/* Nothing that was spread waits for the program, so this wait ends. */
static void drain(struct queue *queue)
{
	struct spread *spread = queue->spread;
	cl_event joined = NULL;

	spread_stop(queue);
	if (!spread || !lock(spread))
		return;
	if (spread->last_join && below.clRetainEvent(spread->last_join->event) == CL_SUCCESS)
		joined = spread->last_join->event;
	patient_lock_give_back(&spread->lock);
	if (joined && rule_keeps_order(queue->mode))
		below.clWaitForEvents(1, &joined);
	if (joined)
		below.clReleaseEvent(joined);
}

void spread_forbid(void)
{
	if (!atomic_exchange(&is_forbidden, true) && added_order_is_used())
		queues_visit(drain);
}

void spread_flush(struct queue *queue)
{
	struct spread *spread = queue ? queue->spread : NULL;

	if (spread && lock(spread)) {
		streams_flush(spread);
		patient_lock_give_back(&spread->lock);
	} else {
		spread_join(queue);
	}
}

void spread_release(struct queue *queue)
{
	struct spread *spread = queue->spread;

	spread_stop(queue);
	if (!spread || !lock(spread))
		return;
	queue->spread = NULL;
	uses_free(&spread->uses);
	point_replace(&spread->fence, NULL);
	point_replace(&spread->last_join, NULL);
	streams_release(spread);
	patient_lock_give_back(&spread->lock);
	free(spread->waits);
	free(spread);
}

/* While such a call is under way nothing is spread, since it is not yet known what comes first. */
static void begin_as_written(struct pending_entry *entry)
{
	entry->queue->calls_as_written++;
	entry->placement.as_written = true;
	entry->placement.place = spread_join(entry->queue);
}

static bool is_own(const struct pending_entry *entry, cl_event event, struct point **point)
{
	const struct object *object = objects_find(event, OBJECT_EVENT);

	*point = object ? object->event.point : NULL;
	return object && object->event.queue == entry->queue;
}

/*
 * Sorts the wait list. On an in-order queue, its own events say no more than the queue does. On an
 * out-of-order one, they are the needs. All other events go into `spread->waits`.
 */
static cl_uint sort_waits(struct spread *spread, const struct pending_entry *entry)
{
	bool in_order = rule_keeps_order(entry->queue->mode);
	cl_uint count = 0;

	if (!entry->report.record.wait_count)
		return 0;
	objects_lock();
	for (cl_uint i = 0; i < entry->report.record.wait_count; i++) {
		struct point *point = NULL;

		if (!is_own(entry, entry->report.waits[i], &point) || (!in_order && !point))
			spread->waits[count++] = entry->report.waits[i];
		else if (!in_order)
			needs_add(spread, &spread->needs, point);
	}
	objects_unlock();
	return count;
}

/*
 * On an in-order queue, every later command also comes after this one's wait list, and may rely on
 * that. So a marker waits for the `count` events in `spread->waits`, and becomes the fence.
 */
static bool fence_waits(struct spread *spread, unsigned stream, cl_uint count)
{
	struct point *fence = point_new(spread, stream);
	struct needs needs = {0};

	needs_add(spread, &needs, spread->fence);

	bool done = fence && streams_list_waits(spread, stream, &needs, spread->waits, &count) &&
		    below.clEnqueueMarkerWithWaitList(spread->streams[stream].handle, count,
						      spread->waits, &fence->event) == CL_SUCCESS;

	if (done) {
		fence->continued = true;
		streams_append(spread, fence, &needs);
		if (spread->needs.of[spread->fence->stream] == spread->fence)
			spread->needs.of[spread->fence->stream] = NULL;
		point_replace(&spread->fence, fence);
	}
	point_replace(&fence, NULL);
	return done;
}

static struct access_list accesses_of(const struct pending_entry *entry)
{
	return rule_keeps_order(entry->queue->mode)
		       ? (struct access_list){entry->report.record.access_count,
					      entry->report.accesses}
		       : NO_ACCESSES;
}

static bool make_room(struct spread *spread, const struct pending_entry *entry)
{
	size_t room = entry->report.record.wait_count + (size_t)STREAMS_MAX + 1;

	if (room > spread->waits_room) {
		free(spread->waits);
		spread->waits = malloc(room * sizeof(cl_event));
		spread->waits_room = spread->waits ? room : 0;
	}
	if (spread->done >= spread->last_place)
		uses_clear(&spread->uses);
	return spread->waits && uses_reserve(&spread->uses, accesses_of(entry).count);
}

/* The commands that other streams wait for get events for a while longer. */
static void note_demand(const struct spread *spread, unsigned stream)
{
	for (unsigned i = 0; i < spread->end; i++) {
		const struct point *need = spread->needs.of[i];

		if (need && i != stream && need->demand)
			need->demand->left = need->demand->span;
	}
}

/* Chooses the stream, and puts the command's wait list in `spread->waits`. */
static bool find_place(struct spread *spread, struct pending_entry *entry, cl_uint *count)
{
	struct point *fence = spread->fence;

	if (!make_room(spread, entry))
		return false;
	/* A marker that came later would wait for more than the fence. */
	if (fence->place > spread->done && !point_mark(spread, fence))
		return false;
	for (unsigned i = 0; i < spread->end; i++)
		spread->needs.of[i] = NULL;
	needs_add(spread, &spread->needs, fence);
	uses_find_needs(spread, accesses_of(entry), &spread->needs);
	*count = sort_waits(spread, entry);

	int stream = streams_choose(spread, &spread->needs);

	if (stream < 0)
		return false;
	if (*count && rule_keeps_order(entry->queue->mode)) {
		if (!fence_waits(spread, (unsigned)stream, *count))
			return false;
		*count = 0;
	} else if (*count) {
		below.clFlush(spread->streams[0].handle);
	}
	note_demand(spread, (unsigned)stream);
	return streams_list_waits(spread, (unsigned)stream, &spread->needs, spread->waits, count) &&
	       (spread->point = point_new(spread, (unsigned)stream));
}

static bool can_spread(const struct pending_entry *entry)
{
	const struct shared_record *record = &entry->report.record;
	unsigned in_doubt = COMMAND_WAITS_UNKNOWN |
			    (rule_keeps_order(entry->queue->mode) ? COMMAND_ACCESSES_UNKNOWN : 0);

	return entry->placement.described && !(record->flags & in_doubt) &&
	       !(record->state & (SHARED_BLOCKING | SHARED_GATED)) && !is_forbidden &&
	       !entry->queue->released && gates_allow_wait(entry->gates, (struct gates){0}, false);
}

static void plan_event(struct spread *spread, struct pending_entry *entry, bool has_waits)
{
	const struct shared_record *record = &entry->report.record;
	struct demand *demand = &spread->demands[hash_word(record->name, record->amount) % DEMANDS];
	struct needs unjoined;

	spread->point->demand = demand;
	entry->placement.has_stand_in =
		entry->placement.has_stand_in &&
		(spread->point->stream || streams_unjoined(spread, &unjoined));
	entry->placement.needs_event = demand->left || has_waits || entry->placement.has_stand_in;
	if (demand->left)
		demand->left--;
}

void spread_place(struct pending_entry *entry, cl_command_queue *handle, cl_uint *count,
		  const cl_event **waits, bool wants_event)
{
	const struct shared_memory *shared = entry->order.spreads ? connection_memory() : NULL;
	/* The driver is to refuse a list without a count, or a count without a list. */
	struct spread *spread = shared && !*count == !*waits && can_spread(entry)
					? spread_of(entry->queue, shared->stream_count)
					: NULL;
	cl_uint own_count = 0;

	entry->report.record.stream = shared ? STREAM_AS_WRITTEN : 0;
	if (!spread || spread->stopped || !lock(spread)) {
		begin_as_written(entry);
		return;
	}
	/* A call that ends sets `fence_due` before it leaves the count. */
	if (entry->queue->calls_as_written || spread->fence_due || spread->stopped ||
	    is_forbidden || !find_place(spread, entry, &own_count)) {
		patient_lock_give_back(&spread->lock);
		begin_as_written(entry);
		return;
	}
	entry->report.record.stream = (uint8_t)(spread->point->stream - spread->first + 1);
	entry->placement.spread = spread;
	entry->placement.has_stand_in = wants_event;
	plan_event(spread, entry, own_count || *count);
	*handle = spread->streams[spread->point->stream].handle;
	*count = own_count;
	*waits = own_count ? spread->waits : NULL;
}

void spread_pass(struct pending_entry *entry)
{
	if (entry)
		begin_as_written(entry);
}

static void end_as_written(const struct pending_entry *entry, bool enqueued)
{
	const struct shared_record *record = &entry->report.record;
	struct queue *queue = entry->queue;
	bool in_order = rule_keeps_order(queue->mode);

	if (enqueued && in_order && record->state & SHARED_BLOCKING &&
	    record->direction == DIRECTION_TO_HOST && entry->placement.place)
		spread_learnt(queue, entry->placement.place);
	else if (enqueued && queue->spread && shared_rule_of(record).holds_queue &&
		 (record->kind <= COMMAND_OTHER || record->wait_count || !in_order))
		queue->spread->fence_due = true;
	queue->calls_as_written--;
}

/*
 * Gives the program a marker's event for the command. If the driver refuses the marker, the host
 * waits for all streams instead, and the program gets the command's own event.
 */
static void make_stand_in(struct spread *spread, struct point *point, cl_event *wanted)
{
	struct needs needs = {0};

	if (rule_keeps_order(spread->queue->mode))
		streams_unjoined(spread, &needs);
	else
		needs.of[point->stream] = point;
	if (streams_join_needs(spread, &needs, wanted))
		return;
	for (unsigned i = 0; i < spread->end; i++)
		if (spread->streams[i].handle)
			below.clFinish(spread->streams[i].handle);
	below.clRetainEvent(*wanted = point->event);
}

struct point *spread_end(struct pending_entry *entry, bool enqueued, cl_event *wanted)
{
	struct placement *placement = &entry->placement;
	struct spread *spread = placement->spread;
	struct point *stood_for = NULL;

	if (placement->as_written)
		end_as_written(entry, enqueued);
	if (!spread)
		return NULL;
	if (enqueued) {
		struct point *point = spread->point;
		cl_event event = wanted && !placement->has_stand_in ? *wanted : entry->event;

		if (event && below.clRetainEvent(event) == CL_SUCCESS)
			point->event = event;
		streams_append(spread, point, &spread->needs);
		uses_add(spread, accesses_of(entry), point);
		if (wanted && placement->has_stand_in) {
			make_stand_in(spread, point, wanted);
			stood_for = point_retain(point);
		}
		placement->place = spread->last_place;
	}
	point_replace(&spread->point, NULL);
	patient_lock_give_back(&spread->lock);
	return stood_for;
}

void spread_end_event(struct object *event, bool unlisted)
{
	point_replace(&event->event.point, NULL);
}

cl_event spread_stood_for(cl_event event)
{
	if (!added_order_is_used())
		return NULL;
	objects_lock();

	const struct object *object = objects_find(event, OBJECT_EVENT);
	cl_event real = object && object->event.point ? object->event.point->event : NULL;

	objects_unlock();
	return real;
}
