/*
 * Follows the commands of a spread run. Two hidden queues of one queue are joined wherever their
 * accesses conflict, unless a wait or an earlier join has ordered the two commands already.
 */
#include "clgantt/try/queue_plan.h"

#include "clgantt/base/text.h"
#include "clgantt/config/settings.h"

#include <stdlib.h>
#include <string.h>

/* Past these, a buffer's oldest uses are forgotten, and new buffers and steps are left out. */
enum { USES_MOST = 64, BUFFERS_MOST = 1 << 18, STEPS_MOST = 1 << 14 };
enum { STREAMS = STREAMS_MAX + 1, SEVERAL = UINT8_MAX };

/* One of the program's queues. Its spread commands are numbered from 1. */
struct spread_queue {
	uint64_t count;
	bool uses_several;
	uint64_t complete;      /* all up to this number are known to be complete */
	uint64_t last[STREAMS]; /* the latest on each stream */
	/* For each stream, the latest command of each other stream that it follows. */
	uint64_t follows[STREAMS][STREAMS];
	struct numbered {
		uint32_t id;
		uint64_t number;
	} recent[1024]; /* by id, for the events that the host waits for */
};

struct use {
	struct access access;
	uint64_t number;
	uint16_t name, site;
	uint8_t stream;
};

/* A memory object as one queue uses it. */
struct buffer {
	uint64_t object;
	unsigned device, queue;
	uint16_t site;
	bool is_host;
	uint8_t writer; /* its stream; 0 for none, or SEVERAL */
	struct use *uses;
	size_t use_count, use_capacity;
};

struct planner {
	struct trace *trace;
	struct id_map queues, buffers, steps;
	struct spread_obstacles obstacles;
};

/* A command that is being added. */
struct placing {
	struct planner *planner;
	const struct device_trace *device;
	const struct command *command;
	struct spread_queue *queue;
};

static uint64_t key_of(const uint64_t *words, size_t count)
{
	uint64_t key = 0;

	for (size_t i = 0; i < count; i++) {
		key = (key + words[i] + 1) * UINT64_C(0x9e3779b97f4a7c15);
		key ^= key >> 29;
	}
	return key >> 1;
}

#define KEY(...)                                                                                   \
	key_of((const uint64_t[]){__VA_ARGS__}, COUNT_OF(((const uint64_t[]){__VA_ARGS__})))

/* Counts it with the steps that are like it. NULL if there is no room. */
static struct plan_step *count_step(struct planner *planner, const struct plan_step *like)
{
	uint64_t key = KEY(like->kind, like->device, like->queue, like->stream, like->call.site,
			   id_map_hash(id_map_hash(0, like->call.name), like->after.name),
			   like->after.site, like->memory_site);
	struct plan_step *step = id_map_find(&planner->steps, key);

	if (!step && planner->steps.count < STEPS_MOST) {
		step = id_map_add(&planner->steps, key);
		*step = *like;
		step->first_seen = planner->steps.count;
	}
	if (step)
		step->count++;
	return step;
}

static struct plan_call call_of(const struct device_trace *device, uint16_t name, uint16_t site)
{
	struct plan_call call = {.site = site};

	text_clean(call.name, sizeof(call.name), device->history.names.texts[name]);
	return call;
}

static struct plan_step step_of(const struct placing *placing, enum step_kind kind, unsigned queue)
{
	return (struct plan_step){
		kind, placing->device->index, queue,
		.call = call_of(placing->device, placing->command->name, placing->command->site)};
}

static unsigned busy_streams(const struct spread_queue *queue)
{
	unsigned count = 0;

	for (unsigned stream = 1; stream < STREAMS; stream++)
		count += queue->last[stream] > queue->complete;
	return count;
}

/* Says that a call or a command comes after the queue's commands up to this number. */
static void wait_for(const struct placing *placing, struct spread_queue *queue, unsigned lane,
		     uint64_t number)
{
	if (number > queue->complete && busy_streams(queue) > 1) {
		struct plan_step step = step_of(placing, STEP_WAIT, lane);

		count_step(placing->planner, &step);
	}
	queue->complete = MAX(queue->complete, number);
}

static struct spread_queue *find_queue(const struct placing *placing, unsigned lane)
{
	struct spread_queue **queue =
		id_map_find(&placing->planner->queues, queue_key(placing->device->index, lane));

	return queue ? *queue : NULL;
}

/* On an in-order queue, a wait for one command is a wait for all before it. */
static void add_host_wait(const struct placing *placing, struct id_list waits)
{
	unsigned lane = placing->command->host_queue - 1U;
	struct spread_queue *queue =
		waits.count || !placing->command->host_queue ? NULL : find_queue(placing, lane);

	if (queue)
		wait_for(placing, queue, lane, queue->count);
	for (size_t i = 0; i < waits.count; i++) {
		const struct device_trace *device = NULL;
		const struct command *awaited =
			trace_find(placing->planner->trace, waits.ids[i], &device);

		if (!awaited || device != placing->device ||
		    awaited->queue_mode != QUEUE_IN_ORDER ||
		    !(queue = find_queue(placing, awaited->queue)))
			continue;

		struct numbered known = queue->recent[awaited->id % COUNT_OF(queue->recent)];

		if (known.id == awaited->id)
			wait_for(placing, queue, awaited->queue, known.number);
	}
}

static struct buffer *buffer_of(const struct placing *placing, const struct access *access)
{
	struct id_map *buffers = &placing->planner->buffers;
	uint64_t key = KEY(access->object, placing->device->index, placing->command->queue);
	struct buffer *buffer = id_map_find(buffers, key);

	if (!buffer && buffers->count < BUFFERS_MOST) {
		buffer = id_map_add(buffers, key);
		*buffer = (struct buffer){access->object, placing->device->index,
					  placing->command->queue, access->site,
					  access->memory == MEMORY_HOST};
	}
	return buffer;
}

static bool is_ordered(const struct placing *placing, const struct use *use)
{
	const struct spread_queue *queue = placing->queue;
	unsigned stream = placing->command->stream;

	return use->stream == stream ||
	       use->number <= MAX(queue->complete, queue->follows[stream][use->stream]);
}

/* The latest use that the command conflicts with and does not yet follow; else one numbered 0. */
static struct use unordered_use(const struct placing *placing, struct access_list accesses)
{
	struct use latest = {.number = 0};

	for (const struct access *own = accesses.each; own < accesses.each + accesses.count;
	     own++) {
		const struct buffer *buffer = buffer_of(placing, own);

		for (size_t i = 0; buffer && i < buffer->use_count; i++)
			if (buffer->uses[i].number > latest.number &&
			    !is_ordered(placing, &buffer->uses[i]) &&
			    access_conflicts(own, &buffer->uses[i].access))
				latest = buffer->uses[i];
	}
	return latest;
}

static void join(const struct placing *placing, const struct use *use)
{
	struct spread_queue *queue = placing->queue;
	uint64_t *follows = queue->follows[placing->command->stream];
	struct plan_step step = step_of(placing, STEP_EVENT, placing->command->queue);

	step.after = call_of(placing->device, use->name, use->site);
	step.memory_site = use->access.site;
	count_step(placing->planner, &step);
	follows[use->stream] = use->number;
	/*
	 * Waiting for a stream's latest command also waits for all that the stream follows. An
	 * earlier command may not have followed all that yet, so then nothing more is assumed.
	 */
	for (unsigned other = 1; use->number == queue->last[use->stream] && other < STREAMS;
	     other++)
		follows[other] = MAX(follows[other], queue->follows[use->stream][other]);
}

/* Whether the earlier use can be forgotten, as all that must follow it follows the later too. */
static bool replaces(const struct use *later, const struct use *earlier)
{
	return access_covers(&later->access, &earlier->access) &&
	       (later->access.mode != ACCESS_READ ||
		(earlier->access.mode == ACCESS_READ && earlier->stream == later->stream));
}

static void add_use(const struct placing *placing, const struct access *access)
{
	const struct command *command = placing->command;
	struct use use = {*access, placing->queue->count, command->name, command->site,
			  command->stream};
	struct buffer *buffer = buffer_of(placing, access);
	size_t kept = 0;

	if (!buffer)
		return;
	for (size_t i = buffer->use_count == USES_MOST; i < buffer->use_count; i++)
		if (buffer->uses[i].number > placing->queue->complete &&
		    !replaces(&use, &buffer->uses[i]))
			buffer->uses[kept++] = buffer->uses[i];
	if (kept == buffer->use_capacity)
		buffer->uses = memory_resize(buffer->uses, buffer->use_capacity = 2 * kept + 1,
					     sizeof(use));
	buffer->uses[kept] = use;
	buffer->use_count = kept + 1;
	/* An upload can go to any queue, so it is the kernels that tie a buffer to one. */
	if (access->mode != ACCESS_READ && command->kind == COMMAND_KERNEL)
		buffer->writer =
			!buffer->writer || buffer->writer == use.stream ? use.stream : SEVERAL;
}

static void add_spread(struct queue_plan *plan, struct placing *placing,
		       struct access_list accesses)
{
	const struct command *command = placing->command;
	struct spread_queue **place = id_map_add(&plan->planner->queues,
						 queue_key(placing->device->index, command->queue));
	struct spread_queue *queue = *place ? *place : (*place = memory_zeroed(1, sizeof(**place)));
	struct plan_step step = step_of(placing, STEP_COMMANDS, command->queue);

	placing->queue = queue;
	step.stream = command->stream;
	count_step(plan->planner, &step);
	for (struct use use = unordered_use(placing, accesses); use.number;
	     use = unordered_use(placing, accesses))
		join(placing, &use);
	queue->last[command->stream] = ++queue->count;
	for (size_t i = 0; i < accesses.count; i++)
		add_use(placing, &accesses.each[i]);
	plan->spread++;
	queue->uses_several = queue->uses_several || busy_streams(queue) > 1;
	plan->uses_several |= queue->uses_several;
}

static void hear_command(void *context, const struct device_trace *device,
			 const struct command *command, struct id_list waits,
			 struct access_list accesses)
{
	struct queue_plan *plan = context;
	struct placing placing = {plan->planner, device, command};

	spread_obstacles_add(&plan->planner->obstacles, device, command, accesses);
	plan->commands += command_is_work(command);
	if (command->kind == COMMAND_WAIT || command->kind == COMMAND_QUERY)
		add_host_wait(&placing, waits);
	if (command_on_host(command))
		return;

	bool is_spread = command_is_work(command) && command->stream && command->stream < STREAMS;

	if (is_spread)
		add_spread(plan, &placing, accesses);

	struct spread_queue *queue = find_queue(&placing, command->queue);

	if (!queue)
		return;
	queue->recent[command->id % COUNT_OF(queue->recent)] =
		(struct numbered){command->id, queue->count};
	if (!is_spread && command->kind != COMMAND_MARKER &&
	    (command->queue_mode == QUEUE_IN_ORDER ||
	     (command->kind == COMMAND_BARRIER && !waits.count)))
		wait_for(&placing, queue, command->queue, queue->count);
}

static void hear_segment(void *context, const struct device_trace *device)
{
}

void queue_plan_start(struct queue_plan *plan, struct trace *trace)
{
	*plan = (struct queue_plan){.planner = memory_zeroed(1, sizeof(*plan->planner))};
	*plan->planner = (struct planner){trace,
					  {sizeof(struct spread_queue *)},
					  {sizeof(struct buffer)},
					  {sizeof(struct plan_step)}};
	trace_listen(trace, (struct listener){plan, hear_segment, hear_command});
}

#define COMPARE(a, b)                                                                              \
	if ((a) != (b))                                                                            \
	return (a) < (b) ? -1 : 1

static int compare_buffers(const void *a, const void *b)
{
	const struct buffer *first = a;
	const struct buffer *second = b;

	COMPARE(first->site, second->site);
	COMPARE(first->object, second->object);
	return 0;
}

static int compare_steps(const void *a, const void *b)
{
	const struct plan_step *first = a;
	const struct plan_step *second = b;

	COMPARE(first->device, second->device);
	COMPARE(first->queue, second->queue);
	/* Stream 0 stands for several, and the subtraction wraps it round to the end. */
	COMPARE(first->stream - 1, second->stream - 1);
	COMPARE(first->kind, second->kind);
	COMPARE(first->first_seen, second->first_seen);
	return 0;
}

/* The caller frees the list. */
static void *sorted_values(const struct id_map *map, int (*compare)(const void *, const void *))
{
	char *values = memory_zeroed(map->count, map->value_size);
	size_t count = 0;

	for (size_t place = 0; place < map->capacity; place++)
		if (id_map_at(map, place))
			memcpy(values + map->value_size * count++, id_map_at(map, place),
			       map->value_size);
	qsort(values, count, map->value_size, compare);
	return values;
}

/* Sorting by object gives the order in which they were made, since a process numbers them so. */
static void list_buffers(struct planner *planner)
{
	struct buffer *buffers = sorted_values(&planner->buffers, compare_buffers);
	unsigned number = 0;

	for (struct buffer *own = buffers; own < buffers + planner->buffers.count; own++) {
		bool same_site = own > buffers && own[-1].site == own->site;
		struct plan_step like = {STEP_BUFFERS, own->device, own->queue,
					 own->writer == SEVERAL ? 0 : own->writer,
					 .call.site = own->site};
		struct plan_step *step =
			own->writer && !own->is_host ? count_step(planner, &like) : NULL;

		number = same_site ? number + (own[-1].object != own->object) : 1;
		if (step && step->count <= PLAN_NUMBERS)
			step->numbers[step->count - 1] = number;
		free(own->uses);
	}
	free(buffers);
}

void queue_plan_finish(struct queue_plan *plan)
{
	struct planner *planner = plan->planner;

	trace_unlisten(planner->trace, plan);
	spread_obstacles_describe(&planner->obstacles, &planner->trace->sites, plan->obstacle);
	spread_obstacles_clear(&planner->obstacles);
	list_buffers(planner);
	plan->steps = sorted_values(&planner->steps, compare_steps);
	/* A queue whose commands never ran side by side is best left as it is. */
	for (const struct plan_step *step = plan->steps; step < plan->steps + planner->steps.count;
	     step++) {
		struct spread_queue **queue =
			id_map_find(&planner->queues, queue_key(step->device, step->queue));

		if ((*queue)->uses_several)
			plan->steps[plan->count++] = *step;
	}
	for (size_t place = 0; place < planner->queues.capacity; place++)
		if (id_map_at(&planner->queues, place))
			free(*(struct spread_queue **)id_map_at(&planner->queues, place));
	id_map_clear(&planner->queues);
	id_map_clear(&planner->buffers);
	id_map_clear(&planner->steps);
	free(planner);
	plan->planner = NULL;
}

void queue_plan_free(struct queue_plan *plan)
{
	free(plan->steps);
	*plan = (struct queue_plan){0};
}
