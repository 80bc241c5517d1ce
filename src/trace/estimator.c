/* Learns lengths and delays from the timed commands, and fits the untimed ones between them. */
#include "clgantt/trace/estimator.h"

#include "clgantt/trace/device_trace.h"
#include "clgantt/trace/timestamps.h"

#include <stdlib.h>

/*
 * A run is the untimed commands of one queue since its last timed one. It is open until a timed
 * command or a wait shows when it ended, or for this long at most.
 */
#define OPEN_RUN_NS (50 * MS)
enum { HELD_MAX = 4096 };

/* If the next command waited as long as this many of the run take, the queue was never empty. */
enum { BACKLOG_LEAST = 8 };
/* In such a run, lengths grow by at most this factor to fill the time. The rest is gaps. */
#define STRETCH_MOST 1.5

struct held_command {
	struct command command;
	struct device_trace *device;
	uint32_t first_id, id_count, first_access, access_count;
	bool is_open;      /* it is untimed, and has no estimate yet */
	uint32_t previous; /* how far back the last one of its run is; 0 for the first */
	int64_t length_ns;
};

/* A moving mean. The first sample may be slow for being the first, so the second replaces it. */
struct mean {
	int64_t ns;
	unsigned samples;
};

struct queue_timing {
	struct mean latency; /* from an enqueue to its start, on an idle queue */
	struct mean gap;     /* from an end to the next start, on a busy one */
	struct mean waking;  /* from the last end until the host's wait returns */
	int64_t end_ns;      /* of its last command before the run */
	bool has_end, is_end_measured;
	bool after_list; /* its next command may also wait for another queue */
	size_t run_end;  /* the place of the run's last command, plus 1; 0 if no run is open */
};

/* One sample that was preempted must not stand for many commands, so each is capped. */
static void mean_add(struct mean *mean, int64_t sample_ns)
{
	enum { WEIGHT = 8, CAP_FACTOR = 4 };

	sample_ns = MAX(sample_ns, 0);
	if (mean->samples < 2 || sample_ns < mean->ns / (CAP_FACTOR * CAP_FACTOR))
		mean->ns = sample_ns;
	else
		mean->ns += (MIN(sample_ns, CAP_FACTOR * mean->ns + US) - mean->ns) /
			    (int64_t)mean->samples;
	mean->samples = MIN(mean->samples + 1, WEIGHT);
}

/* Each of a spread queue's streams keeps an order of its own. Its first is the queue itself. */
static uint64_t stream_key(const struct device_trace *device, unsigned lane, unsigned stream)
{
	return queue_key(device->index, lane) * STREAMS_MAX + stream;
}

static uint64_t key_of(const struct device_trace *device, const struct command *command)
{
	return stream_key(device, command->queue,
			  command->flags & COMMAND_SPREAD ? command_stream(command) : 0);
}

static struct queue_timing *queue_of(struct estimator *estimator, const struct device_trace *device,
				     const struct command *command)
{
	return id_map_add(&estimator->queues, key_of(device, command));
}

static struct mean *length_of(struct estimator *estimator, const struct device_trace *device,
			      const struct command *command)
{
	uint64_t amount = command->kind == COMMAND_TRANSFER ? (uint64_t)MAX(command->bytes, 0)
							    : command->groups;

	return id_map_add(&estimator->lengths, shape_key(device->index, command->name, amount));
}

static struct held_command *before_in_run(struct held_command *held)
{
	return held->previous ? held - held->previous : NULL;
}

/* By how much the run's lengths and gaps are to be scaled so that it ends by `until_ns`. */
static double find_scale(const struct queue_timing *queue, struct held_command *last,
			 int64_t until_ns, int64_t waited_ns)
{
	double filling = 1e9;
	double fitting = 1;
	int64_t rest_ns = 0;
	int64_t count = 0;

	for (struct held_command *each = last; each; each = before_in_run(each), count++) {
		int64_t from_ns = each->command.queued_ns + queue->latency.ns - queue->gap.ns;

		rest_ns += MAX(each->length_ns + queue->gap.ns, 1);
		if (!each->previous && queue->has_end)
			from_ns = MAX(from_ns, queue->end_ns);
		fitting = (double)(until_ns - from_ns) / (double)rest_ns;
		filling = MIN(filling, fitting);
	}
	return MAX(waited_ns > BACKLOG_LEAST * rest_ns / MAX(count, 1) ? filling : MIN(fitting, 1),
		   0);
}

/*
 * Estimates a queue's open run, which was over by `until_ns`. What came next had waited for the
 * queue for `waited_ns`, as far as that is known.
 */
static void settle(struct estimator *estimator, struct queue_timing *queue, int64_t until_ns,
		   int64_t waited_ns)
{
	if (!queue->run_end)
		return;

	struct held_command *last = &estimator->held[queue->run_end - 1];
	double scale = find_scale(queue, last, until_ns, waited_ns);
	int64_t floor_ns = queue->has_end ? queue->end_ns : INT64_MIN / 2;
	int64_t end_ns = floor_ns;
	struct held_command *each = last;

	while (each->previous)
		each = before_in_run(each);
	for (const struct held_command *first = each; each <= last; each++) {
		struct command *command = &each->command;

		if (!each->is_open ||
		    key_of(each->device, command) != key_of(first->device, &first->command))
			continue;

		int64_t period_ns = (int64_t)(scale * (double)(each->length_ns + queue->gap.ns));

		each->length_ns = (int64_t)(MIN(scale, STRETCH_MOST) * (double)each->length_ns);
		end_ns = MAX(end_ns + period_ns,
			     command->queued_ns + queue->latency.ns + each->length_ns);
		command->end_ns = end_ns;
	}
	/* Whatever ends too late moves back, and is cut short where it meets its own enqueue. */
	for (each = last; each; each = before_in_run(each)) {
		struct command *command = &each->command;
		int64_t least_ns = MAX(command->queued_ns, floor_ns);

		command->end_ns = MAX(MIN(command->end_ns, until_ns), least_ns);
		command->start_ns = until_ns = MAX(command->end_ns - each->length_ns, least_ns);
		each->is_open = false;
	}
	queue->end_ns = last->command.end_ns;
	queue->has_end = true;
	queue->is_end_measured = false;
	queue->run_end = 0;
}

/* A command may also have waited for its list, or for the driver to compile a new shape. */
static void add_timed(struct estimator *estimator, const struct device_trace *device,
		      const struct command *command, struct id_list waits)
{
	struct queue_timing *queue = queue_of(estimator, device, command);
	struct mean *length = length_of(estimator, device, command);
	struct span span = command_span(command);
	int64_t queued_ns = command_life(command).start_ns;
	bool is_plain = length->samples && !waits.count && !queue->after_list;

	settle(estimator, queue,
	       span.start_ns - MIN(queue->gap.ns, (span.start_ns - queued_ns) / 2),
	       is_plain ? span.start_ns - queued_ns - queue->latency.ns : 0);
	if (is_plain && queued_ns >= queue->end_ns)
		mean_add(&queue->latency, span.start_ns - queued_ns);
	else if (is_plain && queue->is_end_measured &&
		 queued_ns + queue->latency.ns <= queue->end_ns)
		mean_add(&queue->gap, span.start_ns - queue->end_ns);
	mean_add(length, timestamps_untimed_length(
				 &history_current(&device->history)->segment.device, command));
	queue->end_ns = span.end_ns;
	queue->has_end = queue->is_end_measured = true;
	queue->after_list = false;
}

/* A wait for a whole queue, or for the blocking transfer that is its last command. */
static void add_wait(struct estimator *estimator, const struct device_trace *device,
		     const struct command *wait)
{
	unsigned lane = wait->host_queue - 1U;
	struct queue_timing *queue = id_map_add(&estimator->queues, stream_key(device, lane, 0));
	int64_t waking_ns = MIN(queue->waking.ns, span_length(command_span(wait)));

	if (!queue->run_end && queue->is_end_measured && queue->end_ns > wait->start_ns)
		mean_add(&queue->waking, wait->end_ns - queue->end_ns);
	/* A wait that blocked for longer than waking takes has seen the run's very end. */
	settle(estimator, queue, wait->end_ns - waking_ns,
	       span_length(command_span(wait)) > 2 * queue->waking.ns + queue->latency.ns
		       ? INT64_MAX
		       : 0);
	for (unsigned stream = 1;
	     history_current(&device->history)->has_hidden_queues && stream < STREAMS_MAX; stream++)
		if ((queue = id_map_find(&estimator->queues, stream_key(device, lane, stream))))
			settle(estimator, queue, wait->end_ns - waking_ns, 0);
}

static struct held_command *hold(struct estimator *estimator, struct device_trace *device,
				 const struct command *command, struct id_list waits,
				 struct access_list accesses)
{
	if (estimator->count == estimator->capacity)
		estimator->held = memory_room(estimator->held, estimator->count,
					      &estimator->capacity, sizeof(*estimator->held));

	struct held_command *held = &estimator->held[estimator->count++];

	*held = (struct held_command){*command,
				      device,
				      (uint32_t)estimator->id_count,
				      (uint32_t)waits.count,
				      (uint32_t)estimator->access_count,
				      (uint32_t)accesses.count};
	for (size_t i = 0; i < waits.count; i++) {
		estimator->ids = memory_room(estimator->ids, estimator->id_count,
					     &estimator->id_capacity, sizeof(*estimator->ids));
		estimator->ids[estimator->id_count++] = waits.ids[i];
	}
	for (size_t i = 0; i < accesses.count; i++) {
		estimator->accesses =
			memory_room(estimator->accesses, estimator->access_count,
				    &estimator->access_capacity, sizeof(*accesses.each));
		estimator->accesses[estimator->access_count++] = accesses.each[i];
	}
	return held;
}

static void join_run(struct estimator *estimator, struct held_command *held)
{
	struct queue_timing *queue = queue_of(estimator, held->device, &held->command);

	held->is_open = true;
	held->length_ns = length_of(estimator, held->device, &held->command)->ns;
	held->previous = queue->run_end ? (uint32_t)(estimator->count - queue->run_end) : 0;
	queue->run_end = estimator->count;
}

/* Moves what is still held to the front of the arrays. */
static void drop_released(struct estimator *estimator)
{
	size_t kept = estimator->count - estimator->released;
	const struct held_command *first = &estimator->held[estimator->released];
	uint32_t ids = kept ? first->first_id : (uint32_t)estimator->id_count;
	uint32_t accesses = kept ? first->first_access : (uint32_t)estimator->access_count;

	estimator->id_count -= ids;
	estimator->access_count -= accesses;
	for (size_t i = 0; i < estimator->id_count; i++)
		estimator->ids[i] = estimator->ids[ids + i];
	for (size_t i = 0; i < estimator->access_count; i++)
		estimator->accesses[i] = estimator->accesses[accesses + i];
	for (size_t i = 0; i < kept; i++) {
		struct held_command *held = &estimator->held[i];

		*held = first[i];
		held->first_id -= ids;
		held->first_access -= accesses;
		if (held->is_open)
			queue_of(estimator, held->device, &held->command)->run_end = i + 1;
	}
	estimator->count = kept;
	estimator->released = 0;
}

/* Puts out the records before the first open run, after ending those that were open too long. */
static void release(struct estimator *estimator, int64_t now_ns)
{
	for (; estimator->released < estimator->count; estimator->released++) {
		const struct held_command *held = &estimator->held[estimator->released];

		if (held->is_open && estimator->count - estimator->released < HELD_MAX &&
		    held->command.queued_ns + OPEN_RUN_NS > now_ns)
			break;
		if (held->is_open)
			settle(estimator, queue_of(estimator, held->device, &held->command),
			       INT64_MAX / 2, 0);
		estimator->output(
			held->device, &held->command,
			held->id_count
				? (struct id_list){held->id_count, estimator->ids + held->first_id}
				: NO_WAITS,
			held->access_count
				? (struct access_list){held->access_count,
						       estimator->accesses + held->first_access}
				: NO_ACCESSES);
	}
	if (estimator->released && 2 * estimator->released >= estimator->count)
		drop_released(estimator);
}

void estimator_add(struct estimator *estimator, struct device_trace *device,
		   const struct command *command, struct id_list waits, struct access_list accesses)
{
	bool is_work = command_is_work(command);
	bool is_untimed = is_work && command->flags & COMMAND_UNTIMED && !command_placed(command) &&
			  command->queued_ns != NO_TIME;

	estimator->lengths.value_size = sizeof(struct mean);
	estimator->queues.value_size = sizeof(struct queue_timing);
	if (is_work && command_timed(command))
		add_timed(estimator, device, command, waits);
	else if (command->kind == COMMAND_WAIT && command->host_queue && command_stamped(command))
		add_wait(estimator, device, command);
	else if (!command_on_host(command) && waits.count)
		queue_of(estimator, device, command)->after_list = true;
	if (!is_untimed && !estimator->count) {
		estimator->output(device, command, waits, accesses);
		return;
	}

	struct held_command *held = hold(estimator, device, command, waits, accesses);

	if (is_untimed)
		join_run(estimator, held);
	release(estimator, command->queued_ns != NO_TIME ? command->queued_ns : command->start_ns);
}

void estimator_finish(struct estimator *estimator)
{
	release(estimator, INT64_MAX);
	id_map_clear(&estimator->lengths);
	id_map_clear(&estimator->queues);
	free(estimator->held);
	free(estimator->ids);
	free(estimator->accesses);
	*estimator = (struct estimator){estimator->output};
}
