/* Copies a process's stall, and judges the growth of its objects. */
#include "clgantt/watch/watched_process.h"

#include "clgantt/analysis/thresholds.h"
#include "clgantt/base/clock.h"

static void read_stall(struct watched_process *process, struct symbols *symbols,
		       struct trace *trace, struct stall *stall)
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
		own.chain[i].site = process_site(process, shared->chain[i].stack, symbols, trace);
	}
	if (shared->since_ns == since_ns && own.lasted_ns > stall->lasted_ns)
		*stall = own;
}

/* Objects that are all made at the start, or that reach a steady number, are no leak. */
static bool has_grown_with_work(const struct shared_memory *shared,
				const struct shared_growth *growth)
{
	double work = (double)(growth->kind == OBJECT_EVENT ? shared->commands : shared->kernels);
	uint64_t earliest = growth->doubled_at[COUNT_OF(growth->doubled_at) - 1];
	double growing = (double)growth->peak_work - (double)earliest;

	return growth->kind < OBJECT_PROGRAM && growth->live <= growth->peak &&
	       growth->peak <= UINT32_MAX &&
	       growth->live >= (shared->exited ? LEAK_LEAST : RUNNING_LEAK_LEAST) &&
	       (double)growth->live >= LEAK_KEPT_SHARE * (double)growth->peak &&
	       (double)growth->peak_work >= LEAK_KEPT_SHARE * work &&
	       growing >= MAX(LEAK_GROWING_SHARE * work, LEAK_WORK_LEAST);
}

/* Processes that run the same program leak at the same sites. */
static void add_leak(struct program_state *state, struct leak leak)
{
	unsigned at = 0;

	while (at < state->leak_count &&
	       (state->leaks[at].site != leak.site || state->leaks[at].kind != leak.kind))
		at++;
	if (at < state->leak_count)
		leak.live += state->leaks[at].live;
	else if (at < LEAKS_MAX)
		state->leak_count++;
	else if (state->leaks[--at].live >= leak.live)
		return;
	for (; at && state->leaks[at - 1].live < leak.live; at--)
		state->leaks[at] = state->leaks[at - 1];
	state->leaks[at] = leak;
}

void process_read_state(struct watched_process *process, struct symbols *symbols,
			struct trace *trace, struct program_state *state)
{
	unsigned last = process->shared->stack_count;

	read_stall(process, symbols, trace, &state->stall);
	for (unsigned i = 1; i <= last && i < SHARED_STACKS; i++) {
		struct shared_growth growth = process->shared->stacks[i].growth;

		if (has_grown_with_work(process->shared, &growth))
			add_leak(state, (struct leak){growth.kind,
						      process_site(process, i, symbols, trace),
						      growth.live});
	}
}
