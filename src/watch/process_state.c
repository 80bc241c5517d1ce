/* Copies a process's stall and misuses, and judges the growth of its objects. */
#include "clgantt/watch/watched_process.h"

#include "clgantt/analysis/thresholds.h"
#include "clgantt/base/clock.h"

/* No true count comes near this, and sums of many stay within what a recording can hold. */
#define COUNT_LIMIT (UINT64_C(1) << 40)

static void read_stall(struct watched_process *process, struct stall *stall)
{
	const struct shared_stall *shared = &process->shared->stall;
	int64_t since_ns = shared->since_ns;
	int64_t now_ns = clock_now_ns();

	if (since_ns <= 0 || since_ns > now_ns)
		return;

	struct stall own = {shared->length, MIN(shared->skipped, UINT32_MAX), now_ns - since_ns,
			    shared->root % STALL_ROOT_COUNT};

	if (own.length < 2 || own.length > CHAIN_MAX)
		return;
	for (unsigned i = 0; i < own.length; i++) {
		process_name(process, shared->chain[i].name, own.chain[i].name,
			     sizeof(own.chain[i].name));
		own.chain[i].site = process_site(process, shared->chain[i].stack);
	}
	if (shared->since_ns == since_ns && own.lasted_ns > stall->lasted_ns)
		*stall = own;
}

/* Objects that are all made at the start, or that reach a steady number, are no leak. */
static bool has_grown_with_work(const struct shared_memory *shared,
				const struct shared_growth *growth)
{
	double work = (double)shared_work(shared, growth->kind);
	uint64_t earliest = growth->doubled_at[COUNT_OF(growth->doubled_at) - 1];
	double growing = (double)growth->peak_work - (double)earliest;

	return growth->kind < OBJECT_KIND_COUNT && growth->live <= growth->peak &&
	       growth->peak <= UINT32_MAX &&
	       growth->live >= (shared->exited ? LEAK_LEAST : RUNNING_LEAK_LEAST) &&
	       (double)growth->live >= LEAK_KEPT_SHARE * (double)growth->peak &&
	       (double)growth->peak_work >= LEAK_KEPT_SHARE * work &&
	       growing >= MAX(LEAK_GROWING_SHARE * work, LEAK_WORK_LEAST);
}

static void read_growth(struct watched_process *process, unsigned stack,
			struct shared_growth growth, struct ownership *ownership)
{
	if (has_grown_with_work(process->shared, &growth))
		ownership_add_leak(
			ownership,
			(struct leak){growth.kind, process_site(process, stack), growth.live});
}

static void read_misuses(struct watched_process *process, struct misuses *misuses)
{
	const struct shared_memory *shared = process->shared;
	size_t count = shared->misuse_count;

	for (int i = 0; i < UPLOAD_OUTCOME_COUNT; i++)
		misuses->uploads[i] += shared->uploads[i] % COUNT_LIMIT;
	for (size_t i = 0; i < MIN(count, COUNT_OF(shared->misuses)); i++) {
		struct shared_misuse own = shared->misuses[i];
		struct misuse misuse = {own.kind % MISUSE_KIND_COUNT,
					{process_site(process, own.stacks[0]),
					 process_site(process, own.stacks[1])},
					own.count % COUNT_LIMIT,
					own.amount % COUNT_LIMIT};

		if (own.name)
			process_name(process, own.name, misuse.name, sizeof(misuse.name));
		if (misuse.count)
			misuses_add(misuses, &misuse);
	}
}

/* Each note gives the limit, and what is lost past it. */
static void note_full_tables(const struct shared_memory *shared, struct trace *trace)
{
	static const struct {
		int limit;
		const char *what;
	} notes[FULL_TABLE_COUNT] = {
		[FULL_STACKS] = {SHARED_STACKS - 1, "different call stacks; calls from the others "
						    "have no site"},
		[FULL_NAMES] = {SHARED_KERNEL_NAMES,
				"names of kernels; the rest are all called 'others'"},
		[FULL_LIBRARIES] = {SHARED_LIBRARIES, "libraries in its call stacks; frames in the "
						      "others are passed over"},
		[FULL_FUNCTIONS] = {SHARED_FUNCTIONS, "Python functions in its call stacks; the "
						      "others are passed over"},
		[FULL_SHAPES] = {SHARED_SHAPES - 1, "different kernels and sizes; the global sizes "
						    "of the others are not known"},
		[FULL_WAITS] = {SHARED_WAITS_MAX,
				"events in one wait list; the order that the rest "
				"give is not known"},
		[FULL_OPEN_CALLS] = {SHARED_OPEN_CALLS,
				     "threads in blocking calls at once; the other "
				     "calls are seen only when they return"},
		[FULL_THREADS] = {UINT16_MAX,
				  "threads that called OpenCL; later ones are taken for "
				  "earlier ones"},
		[FULL_MAPPINGS] = {SHARED_MAPPINGS_COMPARED,
				   "open mappings of one object; commands were not checked "
				   "against the older ones"}};

	for (int i = 0; i < FULL_TABLE_COUNT; i++)
		if (shared->full_tables & 1U << i)
			trace_caveat(trace, "a process had more than %d %s", notes[i].limit,
				     notes[i].what);
}

void process_read_state(struct watched_process *process, struct stall *stall)
{
	read_stall(process, stall);
	note_full_tables(process->shared, process->viewer->trace);
}

void process_read_ownership(struct watched_process *process, struct ownership *ownership)
{
	const struct shared_memory *shared = process->shared;
	unsigned last = shared->stack_count;

	read_misuses(process, &ownership->misuses);
	for (unsigned i = 1; i <= last && i < SHARED_STACKS; i++) {
		read_growth(process, i, shared->stacks[i].events, ownership);
		read_growth(process, i, shared->stacks[i].objects, ownership);
	}
	for (int kind = 0; kind < OBJECT_KIND_COUNT; kind++)
		read_growth(process, 0, shared->of_unknown_stacks[kind], ownership);
}
