/* Holds every record against every other. Nothing here works on a stream or forgets a record. */
#include "brute_force.h"

#include "test.h"

#include "clgantt/analysis/thresholds.h"

enum { WORD_BITS = 64 };

/* The order. */

static bool lists(const struct program_record *record, const struct program_record *earlier)
{
	for (size_t i = 0; i < record->wait_count; i++)
		if (record->waits[i] == earlier->command.id)
			return true;
	return false;
}

static bool is_wait_or_query(const struct command *command)
{
	return command->kind == COMMAND_WAIT || command->kind == COMMAND_QUERY;
}

static bool is_marker_or_barrier(const struct command *command)
{
	return command->kind == COMMAND_MARKER || command->kind == COMMAND_BARRIER;
}

/* A queue of unknown mode counts as in order, but not for a barrier or for work that overlaps. */
static bool is_in_order(const struct program_record *record)
{
	const struct command *command = &record->command;

	if (command->queue_mode != QUEUE_UNKNOWN)
		return command->queue_mode == QUEUE_IN_ORDER;
	for (const struct program_record *earlier = record - (command->id - 1); earlier < record;
	     earlier++)
		if (command_is_work(command) && command_is_work(&earlier->command) &&
		    earlier->queue == record->queue && earlier->command.end_ns > command->start_ns)
			return false;
	return command->kind != COMMAND_BARRIER;
}

/* The specification's rules for two records of one queue. */
static bool queue_orders(const struct program_record *earlier, const struct program_record *later)
{
	const struct command *command = &later->command;

	if (command_on_host(&earlier->command) || earlier->queue != later->queue)
		return false;
	/* clFinish. */
	if (command_on_host(command))
		return command->kind == COMMAND_WAIT && !later->wait_count;
	return is_in_order(later) || earlier->command.kind == COMMAND_BARRIER ||
	       (is_marker_or_barrier(command) && !later->wait_count);
}

/* What a thread enqueues comes after all that it has learnt to be complete. */
static bool host_orders(const struct program_record *earlier, const struct program_record *later)
{
	return is_wait_or_query(&earlier->command) && !command_on_host(&later->command) &&
	       earlier->command.thread == later->command.thread;
}

static uint64_t *row_of(const struct brute_force *solution, uint32_t id)
{
	return &solution->before[(id - 1) * solution->row_words];
}

bool happens_before(const struct brute_force *solution, uint32_t first_id, uint32_t second_id)
{
	return row_of(solution, second_id)[first_id / WORD_BITS] >> first_id % WORD_BITS & 1;
}

static void close_order(struct brute_force *solution, uint32_t id, bool with_host)
{
	const struct program_record *record = program_record_of(solution->program, id);
	uint64_t *row = row_of(solution, id);

	for (uint32_t earlier_id = id - 1; earlier_id; earlier_id--) {
		const struct program_record *earlier =
			program_record_of(solution->program, earlier_id);

		if (happens_before(solution, earlier_id, id) ||
		    !(lists(record, earlier) || queue_orders(earlier, record) ||
		      (with_host && host_orders(earlier, record))))
			continue;
		row[earlier_id / WORD_BITS] |= UINT64_C(1) << earlier_id % WORD_BITS;
		for (size_t word = 0; word < solution->row_words; word++)
			row[word] |= row_of(solution, earlier_id)[word];
	}
}

/* Of the records before this one, the one of these kinds that was done last; NULL if none. */
static const struct program_record *last_done_before(const struct brute_force *solution,
						     uint32_t id, bool only_user_events)
{
	const struct program_record *last = NULL;

	for (uint32_t earlier_id = 1; earlier_id < id; earlier_id++) {
		const struct program_record *earlier =
			program_record_of(solution->program, earlier_id);

		if (happens_before(solution, earlier_id, id) &&
		    (earlier->command.kind == COMMAND_USER_EVENT ||
		     (!only_user_events && command_is_work(&earlier->command))) &&
		    (!last || earlier->done_ns > last->done_ns))
			last = earlier;
	}
	return last;
}

/* The blockers. */

/*
 * The ways from some work to a record, through markers and barriers. A way with a wait list on it
 * is an event; one without stays within a queue, and so is that queue's order or a barrier.
 */
static unsigned ways_between(const struct brute_force *solution, uint32_t from_id, uint32_t to_id)
{
	unsigned *ways = memory_zeroed(to_id + 1, sizeof(*ways));

	ways[from_id] = BLOCKER_BIT(BLOCKER_BARRIER);
	for (uint32_t id = from_id + 1; id <= to_id; id++) {
		const struct program_record *record = program_record_of(solution->program, id);

		if (id != to_id && !is_marker_or_barrier(&record->command))
			continue;
		for (uint32_t earlier_id = from_id; earlier_id < id; earlier_id++) {
			const struct program_record *earlier =
				program_record_of(solution->program, earlier_id);

			if (ways[earlier_id] && lists(record, earlier))
				ways[id] |= BLOCKER_BIT(BLOCKER_EVENT);
			if (ways[earlier_id] && queue_orders(earlier, record))
				ways[id] |= ways[earlier_id];
		}
	}

	unsigned found = ways[to_id];

	free(ways);
	return found;
}

static unsigned predecessor_blockers(const struct brute_force *solution,
				     const struct program_record *last,
				     const struct program_record *record)
{
	if (last->command.kind == COMMAND_USER_EVENT)
		return BLOCKER_BIT(BLOCKER_USER_EVENT);
	/* Removing an event that only repeats the queue's order would change nothing. */
	if (last->queue == record->queue && record->command.queue_mode == QUEUE_IN_ORDER)
		return BLOCKER_BIT(BLOCKER_QUEUE);
	return ways_between(solution, last->command.id, record->command.id);
}

/* Whether a call had to wait: not all of its commands were complete when it began. */
static bool held_its_thread(const struct brute_force *solution, const struct command *call)
{
	if (!is_wait_or_query(call) || call->end_ns == call->start_ns)
		return false;

	const struct program_record *last = last_done_before(solution, call->id, false);

	return last && last->done_ns + CLOCK_DOUBT_NS > call->start_ns;
}

/* The time for which a thread was held from its last kernel until this command. */
static int64_t held_since_kernel(const struct brute_force *solution, uint16_t thread, uint32_t id)
{
	int64_t held_ns = 0;

	while (--id) {
		const struct command *earlier = &program_record_of(solution->program, id)->command;

		if (earlier->thread == thread && earlier->kind == COMMAND_KERNEL)
			break;
		if (earlier->thread == thread && held_its_thread(solution, earlier))
			held_ns += earlier->end_ns - earlier->start_ns;
	}
	return held_ns;
}

bool may_have_held_enqueue(const struct brute_force *solution, uint32_t wait_id,
			   uint32_t command_id)
{
	const struct command *call = &program_record_of(solution->program, wait_id)->command;
	const struct command *command = &program_record_of(solution->program, command_id)->command;
	int64_t since_ns = command->queued_ns - call->end_ns;

	if (!is_wait_or_query(call) || since_ns < 0)
		return false;
	/* A query that took no time may have been the last of many that left no record. */
	if (call->end_ns == call->start_ns)
		return true;
	if (call->thread != command->thread)
		return since_ns <= PROMPT_NS && held_its_thread(solution, call);
	return since_ns <= MAX(MAX(call->end_ns - call->start_ns, LAUNCH_NS),
			       held_since_kernel(solution, call->thread, command_id)) &&
	       held_its_thread(solution, call);
}

/*
 * Whether a wait or the host's own work made an enqueue late is a judgement. It is surely the wait
 * if that took longer than all that the thread has done since, and no query has told the thread of
 * a command that ended later.
 */
static unsigned host_blockers(const struct brute_force *solution, const struct command *command)
{
	unsigned blockers = BLOCKER_BIT(BLOCKER_HOST);
	bool is_latest = true;
	int64_t learnt_ns = NO_TIME;

	for (uint32_t id = command->id - 1; id; id--) {
		const struct command *call = &program_record_of(solution->program, id)->command;
		int64_t since_ns = command->queued_ns - call->end_ns;
		bool own = call->thread == command->thread;

		if (!is_wait_or_query(call) || (since_ns > 2 * PROMPT_NS && !(own && is_latest)))
			continue;
		if (own && held_its_thread(solution, call)) {
			if (is_latest && since_ns <= call->end_ns - call->start_ns &&
			    learnt_ns <= call->end_ns)
				return BLOCKER_BIT(BLOCKER_HOST_WAIT);
			is_latest = false;
		} else if (own && last_done_before(solution, id, false)) {
			learnt_ns = MAX(learnt_ns, last_done_before(solution, id, false)->done_ns);
		}
		if (may_have_held_enqueue(solution, id, command->id))
			blockers |= BLOCKER_BIT(BLOCKER_HOST_WAIT);
	}
	return blockers;
}

static struct expected_wait expect_wait(const struct brute_force *solution,
					const struct program_record *record)
{
	const struct command *command = &record->command;
	const struct program_record *last = last_done_before(solution, command->id, false);
	const struct program_record *event = last_done_before(solution, command->id, true);
	struct expected_wait wait = {.free_ns = command->queued_ns,
				     .user_event_ns = event ? event->done_ns : NO_TIME};

	if (last && last->done_ns > wait.free_ns) {
		wait.free_ns = last->done_ns;
		wait.blocker_id = last->command.id;
	}
	wait.ready_ns = wait.free_ns;

	int64_t flushed_ns =
		record->flushed_by
			? program_record_of(solution->program, record->flushed_by)->command.start_ns
			: INT64_MAX;

	/* A flush or a SUBMIT that follows at once is part of the launch. */
	if (MIN(flushed_ns, command->submit_ns) - wait.free_ns >= LAUNCH_NS) {
		wait.ready_ns = flushed_ns;
		wait.blockers = BLOCKER_BIT(BLOCKER_FLUSH);
		wait.blocker_id = record->flushed_by;
	} else {
		wait.blockers = wait.blocker_id ? predecessor_blockers(solution, last, record)
						: host_blockers(solution, command);
	}
	return wait;
}

/* For how long a record was running on a kernel's device within a span of time. */
static int64_t ran_within(const struct program_record *other, const struct program_record *kernel,
			  struct span span)
{
	struct span ran = {other->command.start_ns, other->command.end_ns};

	return command_is_work(&other->command) && other->device == kernel->device
		       ? MAX(span_length(span_clip(span, ran)), 0)
		       : 0;
}

/* The kernel that started last before this one on its device; NULL if none. */
static const struct program_record *started_before(const struct random_program *program,
						   const struct program_record *kernel)
{
	const struct program_record *last = NULL;

	for (size_t i = 0; i < program->count; i++) {
		const struct program_record *other = &program->records[i];

		if (other != kernel && other->command.kind == COMMAND_KERNEL &&
		    other->device == kernel->device &&
		    other->command.start_ns <= kernel->command.start_ns &&
		    (!last || other->command.start_ns > last->command.start_ns))
			last = other;
	}
	return last;
}

/*
 * The device is blamed if it had no room, else the driver. The analysis judges the room as it was
 * when the previous kernel started, so either is allowed if the room has changed since.
 */
static unsigned device_or_driver(const struct random_program *program,
				 const struct program_record *kernel, struct span wait,
				 int64_t least_ns)
{
	const struct program_record *previous = started_before(program, kernel);
	uint32_t groups = kernel->command.groups;

	if (!previous)
		return BLOCKER_BIT(BLOCKER_DRIVER);
	if (previous->command.groups + groups > PROGRAM_UNITS &&
	    ran_within(previous, kernel, wait) >= least_ns)
		return BLOCKER_BIT(BLOCKER_DEVICE);

	struct span since_previous = {MIN(previous->command.start_ns, wait.start_ns), wait.end_ns};
	bool kernel_ran = false;

	for (size_t i = 0; i < program->count; i++) {
		const struct program_record *other = &program->records[i];

		groups += ran_within(other, kernel, since_previous) ? other->command.groups : 0;
		kernel_ran |= other->command.groups && ran_within(other, kernel, wait);
	}
	return BLOCKER_BIT(BLOCKER_DRIVER) |
	       (kernel_ran && groups > PROGRAM_UNITS ? BLOCKER_BIT(BLOCKER_DEVICE) : 0);
}

/* Only a wait after the ready moment can be the device's or the driver's. */
static unsigned counted_as(const struct random_program *program,
			   const struct program_record *kernel, const struct expected_wait *wait)
{
	const struct command *command = &kernel->command;
	struct span after_ready = {wait->ready_ns, command->start_ns};
	int64_t least_ns = MAX(
		LAUNCH_NS, (int64_t)(HELD_SHARE * (double)(command->end_ns - command->start_ns)));
	int64_t longest_beside_ns = 0;

	if (span_length(after_ready) < least_ns)
		return wait->blockers;
	for (size_t i = 0; i < program->count; i++)
		longest_beside_ns = MAX(longest_beside_ns,
					ran_within(&program->records[i], kernel, after_ready));
	if (span_length(after_ready) >= WAKING_NS || longest_beside_ns >= least_ns)
		return device_or_driver(program, kernel, after_ready, least_ns);
	/* An idle device may take a while to wake. */
	return wait->blockers |
	       (longest_beside_ns ? device_or_driver(program, kernel, after_ready, least_ns) : 0);
}

/* The division of time. */

enum { CLAIMS_PER_RECORD = 4 };

/* A time during which the sign of a part holds. */
struct claim {
	struct span span;
	enum time_part part;
};

static size_t list_claims(const struct command *command, const struct expected_wait *wait,
			  struct claim *claims)
{
	static const enum time_part running[] = {[COMMAND_KERNEL] = TIME_KERNELS,
						 [COMMAND_TRANSFER] = TIME_TRANSFERS,
						 [COMMAND_OTHER] = TIME_OTHER_COMMANDS};

	claims[0] = (struct claim){{command->start_ns, command->end_ns}, TIME_HOST};
	if (command->kind == COMMAND_SETUP)
		claims[0].part = TIME_SETUP;
	if (command->kind == COMMAND_BUILD)
		claims[0].part = (command->flags & COMMAND_REPEATED) ? TIME_REBUILD : TIME_BUILD;
	if (!command_is_work(command))
		return 1;
	claims[0].part = running[command->kind];
	claims[1] = (struct claim){{wait->ready_ns, command->start_ns}, TIME_LAUNCH};
	claims[2] = (struct claim){{wait->free_ns, wait->ready_ns}, TIME_UNFLUSHED};
	claims[3] =
		(struct claim){{command->queued_ns, MAX(command->queued_ns, wait->user_event_ns)},
			       TIME_USER_EVENT};
	return CLAIMS_PER_RECORD;
}

static int compare_times(const void *a, const void *b)
{
	return (*(const int64_t *)a > *(const int64_t *)b) -
	       (*(const int64_t *)a < *(const int64_t *)b);
}

/* Nothing changes between two neighbouring ends of claims, so one instant stands for that time. */
static void divide_time(struct brute_force *solution)
{
	const struct random_program *program = solution->program;
	struct claim *claims = memory_zeroed(program->count * CLAIMS_PER_RECORD, sizeof(*claims));
	int64_t *instants = memory_zeroed(program->count * CLAIMS_PER_RECORD * 2, sizeof(int64_t));
	size_t count = 0;

	for (size_t i = 0; i < program->count; i++)
		count += list_claims(&program->records[i].command, &solution->waits[i],
				     claims + count);
	for (size_t i = 0; i < count; i++) {
		instants[2 * i] = claims[i].span.start_ns;
		instants[2 * i + 1] = claims[i].span.end_ns;
	}
	qsort(instants, 2 * count, sizeof(*instants), compare_times);
	solution->total_ns = instants[2 * count - 1] - instants[0];
	for (size_t at = 0; at + 1 < 2 * count; at++) {
		enum time_part first = TIME_HOST;

		if (instants[at] == instants[at + 1])
			continue;
		for (size_t i = 0; i < count && first != TIME_KERNELS; i++)
			if (claims[i].part < first && span_holds(claims[i].span, instants[at]))
				first = claims[i].part;
		solution->parts_ns[first] += instants[at + 1] - instants[at];
	}
	free(instants);
	free(claims);
}

struct brute_force brute_force_order(const struct random_program *program, bool with_host)
{
	struct brute_force solution = {program, program->count / WORD_BITS + 1};

	solution.before = memory_zeroed(program->count * solution.row_words, sizeof(uint64_t));
	for (uint32_t id = 1; id <= program->count; id++)
		close_order(&solution, id, with_host);
	return solution;
}

struct brute_force brute_force_solve(const struct random_program *program)
{
	struct brute_force solution = brute_force_order(program, true);

	solution.waits = memory_zeroed(program->count, sizeof(*solution.waits));
	for (uint32_t id = 1; id <= program->count; id++) {
		const struct program_record *record = program_record_of(program, id);
		struct expected_wait *wait = &solution.waits[id - 1];

		if (command_is_work(&record->command))
			*wait = expect_wait(&solution, record);
		if (record->command.kind == COMMAND_KERNEL)
			wait->counted_as = counted_as(program, record, wait);
	}
	divide_time(&solution);
	return solution;
}

void brute_force_free(struct brute_force *solution)
{
	free(solution->before);
	free(solution->waits);
}
