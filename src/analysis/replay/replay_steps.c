/* Reads pages of the log as steps, and works out what each of the host's calls follows. */
#include "clgantt/analysis/replay/replay_steps.h"

#include "clgantt/analysis/thresholds.h"
#include "clgantt/base/heap.h"
#include "clgantt/base/id_map.h"

#include <stdlib.h>

/* At equal times, these are taken in this order. */
enum moment { WORK_ENDS, CALL_RETURNS, EVENT_IS_SET, MOMENT_COUNT };

struct thread {
	uint32_t latest, last; /* of its calls so far, and of all */
	int64_t free_ns;
};

/* What has come up so far. */
struct firsts {
	struct id_map calls, objects;
	size_t waited_objects; /* their number at the last wait */
};

/* Goes through the section in the order of time. */
struct walk {
	struct section *section;
	struct heap moments;
	struct id_map threads;
	/*
	 * The latest work to end, call to return, and call that another thread may have waited for.
	 */
	uint32_t ended, returned, signal_call;
	uint32_t running; /* work that is enqueued and has not ended */
};

static struct span call_of(const struct command *command)
{
	int64_t start_ns = command_life(command).start_ns;

	if (command_is_work(command))
		return (struct span){start_ns, start_ns + command->enqueue_ns};
	return command_span(command);
}

static uint32_t first_alike(struct firsts *firsts, const struct logged *record, uint32_t number)
{
	const struct command *command = &record->command;
	uint32_t *first = id_map_add(
		&firsts->calls, (uint64_t)command->kind << 48 | (uint64_t)record->device << 32 |
					(uint64_t)command->local_size << 16 | command->name);

	return *first ? *first : (*first = number);
}

static void note_new_memory(struct firsts *firsts, struct replay_step *step)
{
	size_t known = firsts->objects.count;

	for (size_t i = 0; i < step->accesses.count; i++)
		if (step->accesses.each[i].memory != MEMORY_HOST)
			id_map_add(&firsts->objects, step->accesses.each[i].object);
	step->uses_new_memory = step_is_wait(step) ? firsts->objects.count > firsts->waited_objects
						   : firsts->objects.count > known;
	if (step_is_wait(step))
		firsts->waited_objects = firsts->objects.count;
}

static void add_page(struct section *section, const struct replay_log *log,
		     const struct log_page *page, struct firsts *firsts)
{
	for (size_t i = 0; i < page->count; i++) {
		const struct logged *record = &page->records[i];
		const struct command *command = &record->command;
		uint64_t place = page->first + i + 1;

		section->steps[++section->count] =
			(struct replay_step){command,
					     log_page_edges(page, i),
					     log_page_accesses(page, i),
					     call_of(command),
					     record->device,
					     place > log->first_kernel && place < log->last_kernel,
					     .cleared_ns = NO_TIME};
		section->steps[section->count].first_alike =
			first_alike(firsts, record, section->count);
		note_new_memory(firsts, &section->steps[section->count]);
		section->origin_ns = MIN(section->origin_ns, command_life(command).start_ns);
		if (command_is_work(command))
			section->first_work_ns =
				MIN(section->first_work_ns, command_span(command).start_ns);
	}
}

static struct thread *thread_of(struct walk *walk, const struct replay_step *step)
{
	return id_map_add(&walk->threads, step->command->thread);
}

static bool is_in_thread(const struct replay_step *step)
{
	return !step_is_callback(step) && step->command->kind != COMMAND_USER_EVENT;
}

static int64_t end_of(const struct walk *walk, uint32_t number)
{
	return command_span(walk->section->steps[number].command).end_ns;
}

/* A slow enqueue was running its command, or waiting for room in the driver's queue. */
static void take_return(struct walk *walk, uint32_t number)
{
	struct replay_step *step = &walk->section->steps[number];

	walk->returned = number;
	if (step_is_wait(step) || thread_of(walk, step)->last == number)
		walk->signal_call = number;
	if (!command_is_work(step->command) || span_length(step->call) < LAUNCH_NS)
		return;
	if (step->command->flags & COMMAND_HELD_HOST)
		step->enqueue_blocker = number;
	else if (walk->ended && walk->ended < number &&
		 end_of(walk, walk->ended) >
			 MAX(step->call.start_ns, step->call.end_ns - PROMPT_NS))
		step->enqueue_blocker = walk->ended;
}

static void take_moments(struct walk *walk, int64_t until_ns)
{
	struct replay_step *steps = walk->section->steps;
	struct timed next;

	while (heap_pop_due(&walk->moments, until_ns, &next)) {
		uint32_t number = (uint32_t)next.value;
		enum moment moment = (enum moment)(next.value >> 32);

		if (moment == WORK_ENDS) {
			walk->ended = number;
			walk->running--;
		} else if (moment == CALL_RETURNS) {
			take_return(walk, number);
		} else if (walk->returned) {
			steps[number].woken_by = walk->returned;
			steps[number].free_ns = steps[walk->returned].call.end_ns;
		}
	}
}

static void add_moment(struct walk *walk, int64_t time_ns, enum moment moment, uint32_t number)
{
	heap_push(&walk->moments, time_ns, (int64_t)moment << 32 | number);
}

/*
 * Waits between threads are not recorded. A call that comes right after another thread has ended a
 * wait, or made its last call, is taken to have waited for that.
 */
static void follow_thread(struct walk *walk, uint32_t number)
{
	const struct section *section = walk->section;
	struct replay_step *step = &section->steps[number];
	const struct readiness *readiness = &step->command->readiness;
	struct thread *thread = thread_of(walk, step);
	uint32_t signal_call = thread->latest ? walk->signal_call : walk->returned;
	int64_t signal_ns = section->steps[signal_call].call.end_ns;

	step->previous = thread->latest;
	step->free_ns = thread->latest ? thread->free_ns : section->origin_ns;
	if (signal_call && signal_ns > step->free_ns &&
	    (!thread->latest || step->call.start_ns - signal_ns <= PROMPT_NS)) {
		step->woken_by = signal_call;
		step->free_ns = signal_ns;
	}
	if (!(section->models[step->device].records & RECORDS_WAITS) &&
	    readiness->blocker == BLOCKER_HOST_WAIT)
		step->awaited = section_find(section, readiness->blocker_id);
	if (step->awaited && end_of(walk, step->awaited) > step->free_ns)
		step->free_ns = end_of(walk, step->awaited);
	else
		step->awaited = 0;
	/* A GPU's driver holds an enqueue while its queue is full, and may stamp QUEUED after. */
	if (!section->models[step->device].cpu && command_is_work(step->command) &&
	    walk->running >= FULL_QUEUE_LEAST && walk->ended &&
	    end_of(walk, walk->ended) > MAX(step->free_ns, step->call.start_ns - PROMPT_NS)) {
		step->made_room = walk->ended;
		step->free_ns = end_of(walk, walk->ended);
	}
	thread->free_ns = MAX(step->free_ns, step->call.end_ns);
	thread->latest = number;
}

static void link_calls(struct section *section)
{
	struct walk walk = {section, .threads.value_size = sizeof(struct thread)};

	for (uint32_t number = 1; number <= section->count; number++)
		if (is_in_thread(&section->steps[number]))
			thread_of(&walk, &section->steps[number])->last = number;
	for (uint32_t number = 1; number <= section->count; number++) {
		struct replay_step *step = &section->steps[number];

		take_moments(&walk, command_life(step->command).start_ns);
		step->free_ns = step_is_callback(step) ? step->call.start_ns : section->origin_ns;
		if (is_in_thread(step))
			follow_thread(&walk, number);
		add_moment(&walk, step->call.end_ns,
			   step->command->kind == COMMAND_USER_EVENT ? EVENT_IS_SET : CALL_RETURNS,
			   number);
		if (command_is_work(step->command)) {
			add_moment(&walk, end_of(&walk, number), WORK_ENDS, number);
			walk.running++;
		}
	}
	take_moments(&walk, INT64_MAX);
	heap_free(&walk.moments);
	id_map_clear(&walk.threads);
}

void section_read(struct section *section, const struct replay_log *log, unsigned first,
		  unsigned end)
{
	const struct log_page *head = log->entries[first].page;
	const struct log_page *tail = log->entries[end - 1].page;
	struct firsts firsts = {{sizeof(uint32_t)}, {sizeof(bool)}};

	section->span = (struct span){head->span.start_ns, tail->span.end_ns};
	section->origin_ns = head->span.start_ns;
	section->first_work_ns = head->first ? head->span.start_ns : NO_TIME;
	section->steps = memory_zeroed(tail->first + tail->count - head->first + 1,
				       sizeof(struct replay_step));
	for (unsigned i = first; i < end; i++)
		add_page(section, log, log->entries[i].page, &firsts);
	id_map_clear(&firsts.calls);
	id_map_clear(&firsts.objects);
	link_calls(section);
}

void section_free(struct section *section)
{
	free(section->steps);
}

uint32_t section_find(const struct section *section, uint32_t id)
{
	uint32_t first = 1;

	for (uint32_t end = section->count + 1; first < end;) {
		uint32_t middle = first + (end - first) / 2;

		if (id_precedes(section->steps[middle].command->id, id))
			first = middle + 1;
		else
			end = middle;
	}
	return first <= section->count && section->steps[first].command->id == id ? first : 0;
}
