/* The queues over which one of the program's is spread, and the events that join them. */
#include "clgantt/watch/layer/schedule/spread.h"

#include <stdlib.h>

enum { DEMAND_SPAN_MOST = 4096 };

struct point *point_new(struct spread *spread, unsigned stream)
{
	struct point *point = malloc(sizeof(*point));

	if (point)
		*point = (struct point){1, (uint8_t)stream, .place = ++spread->last_place};
	return point;
}

struct point *point_retain(struct point *point)
{
	if (point)
		point->references++;
	return point;
}

void point_replace(struct point **place, struct point *point)
{
	struct point *old = *place;

	*place = point_retain(point);
	if (!old || --old->references)
		return;
	if (old->event)
		below.clReleaseEvent(old->event);
	free(old);
}

/*
 * For a command without an event, a marker at the end of its stream has to do. That also waits for
 * any commands in between, so from then on more commands of its name and size get their own event.
 */
bool point_mark(struct spread *spread, struct point *point)
{
	struct stream *stream = &spread->streams[point->stream];
	struct point *last = stream->last;

	if (point->event)
		return true;
	if (!last->event) {
		if (below.clEnqueueMarkerWithWaitList(stream->handle, 0, NULL, &last->event) !=
		    CL_SUCCESS)
			return false;
		stream->unflushed = true;
	}
	if (point == last)
		return true;
	if (point->demand)
		point->demand->left = point->demand->span =
			(uint16_t)MIN(2 * point->demand->span, DEMAND_SPAN_MOST);
	if (below.clRetainEvent(last->event) == CL_SUCCESS)
		point->event = last->event;
	return point->event;
}

void needs_add(const struct spread *spread, struct needs *needs, struct point *point)
{
	if (point && point->place > spread->done &&
	    (!needs->of[point->stream] || needs->of[point->stream]->place < point->place))
		needs->of[point->stream] = point;
}

static uint64_t last_place_of(const struct stream *stream)
{
	return stream->last ? stream->last->place : 0;
}

/*
 * The latest of the needs that no other command has continued. A chain stays on its stream, unless
 * that is the program's own queue and has since been made to wait for the others.
 */
static struct point *find_chain(const struct spread *spread, const struct needs *needs)
{
	struct point *chain = NULL;

	for (unsigned i = spread->first; i < spread->end; i++) {
		struct point *need = needs->of[i];

		if (need && !need->continued &&
		    (i || !spread->last_join || need->place >= spread->last_join->place) &&
		    (!chain || need->place > chain->place))
			chain = need;
	}
	return chain;
}

/* The first stream that is known to be idle, or else the one that was used longest ago. */
static unsigned find_free(const struct spread *spread)
{
	unsigned best = spread->first;

	for (unsigned i = best + 1;
	     i < spread->end && last_place_of(&spread->streams[best]) > spread->done; i++)
		if (last_place_of(&spread->streams[i]) < last_place_of(&spread->streams[best]))
			best = i;
	return best;
}

int streams_choose(struct spread *spread, const struct needs *needs)
{
	const struct queue *queue = spread->queue;
	struct point *chain = find_chain(spread, needs);
	unsigned chosen = chain ? chain->stream : find_free(spread);
	struct stream *stream = &spread->streams[chosen];
	cl_device_id device = NULL;

	if (chain)
		chain->continued = true;
	if (!stream->handle &&
	    below.clGetCommandQueueInfo(queue->handle, CL_QUEUE_DEVICE, sizeof(cl_device_id),
					&device, NULL) == CL_SUCCESS)
		stream->handle = below.clCreateCommandQueue(
			queue->context, device, queue->profiled ? CL_QUEUE_PROFILING_ENABLE : 0,
			NULL);
	return stream->handle ? (int)chosen : -1;
}

static void flush(struct stream *stream)
{
	if (stream->unflushed)
		below.clFlush(stream->handle);
	stream->unflushed = false;
}

static bool must_wait(const struct spread *spread, unsigned stream, const struct point *need)
{
	return need && need->stream != stream &&
	       need->place > spread->streams[stream].awaited[need->stream];
}

bool streams_list_waits(struct spread *spread, unsigned stream, const struct needs *needs,
			cl_event *waits, cl_uint *count)
{
	for (unsigned i = 0; i < spread->end; i++) {
		if (!must_wait(spread, stream, needs->of[i]))
			continue;
		if (!point_mark(spread, needs->of[i]))
			return false;
		waits[(*count)++] = needs->of[i]->event;
		flush(&spread->streams[i]);
	}
	return true;
}

void streams_append(struct spread *spread, struct point *point, const struct needs *needs)
{
	struct stream *stream = &spread->streams[point->stream];

	for (unsigned i = 0; needs && i < spread->end; i++)
		if (needs->of[i])
			stream->awaited[i] = MAX(stream->awaited[i], needs->of[i]->place);
	point_replace(&stream->last, point);
	stream->unflushed = true;
}

bool streams_unjoined(const struct spread *spread, struct needs *needs)
{
	bool any = false;

	for (unsigned i = 0; i < spread->end; i++) {
		needs->of[i] = NULL;
		if (must_wait(spread, 0, spread->streams[i].last))
			needs_add(spread, needs, spread->streams[i].last);
		any |= needs->of[i] != NULL;
	}
	return any;
}

bool streams_join_needs(struct spread *spread, const struct needs *needs, cl_event *event)
{
	struct point *marker = point_new(spread, 0);
	cl_event waits[STREAMS_MAX + 1];
	cl_uint count = 0;
	bool joined = marker && streams_list_waits(spread, 0, needs, waits, &count) &&
		      below.clEnqueueMarkerWithWaitList(spread->streams[0].handle, count,
							count ? waits : NULL,
							&marker->event) == CL_SUCCESS;

	if (joined) {
		streams_append(spread, marker, needs);
		point_replace(&spread->last_join, marker);
		if (event)
			below.clRetainEvent(*event = marker->event);
	}
	point_replace(&marker, NULL);
	return joined;
}

/* Where the driver refuses a marker, only the host can wait. */
void streams_join(struct spread *spread)
{
	struct needs needs;

	if (!streams_unjoined(spread, &needs) || streams_join_needs(spread, &needs, NULL))
		return;
	for (unsigned i = 1; i < spread->end; i++)
		if (needs.of[i])
			below.clFinish(spread->streams[i].handle);
}

void streams_join_unlocked(const struct spread *spread)
{
	for (unsigned i = 1; i < spread->end; i++) {
		cl_command_queue hidden = spread->streams[i].handle;
		cl_event event = NULL;

		if (hidden &&
		    (below.clEnqueueMarkerWithWaitList(hidden, 0, NULL, &event) != CL_SUCCESS ||
		     below.clFlush(hidden) != CL_SUCCESS ||
		     below.clEnqueueMarkerWithWaitList(spread->streams[0].handle, 1, &event,
						       NULL) != CL_SUCCESS))
			below.clFinish(hidden);
		if (event)
			below.clReleaseEvent(event);
	}
}

void streams_flush(struct spread *spread)
{
	for (unsigned i = 1; i < spread->end; i++)
		flush(&spread->streams[i]);
}

void streams_release(struct spread *spread)
{
	for (unsigned i = 0; i < spread->end; i++) {
		struct stream *stream = &spread->streams[i];

		point_replace(&stream->last, NULL);
		if (i && stream->handle)
			below.clReleaseCommandQueue(stream->handle);
		*stream = (struct stream){0};
	}
}
