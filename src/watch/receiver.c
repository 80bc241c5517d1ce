/* Accepts the watched processes, and reads the shared memory of each until it has ended. */
#include "clgantt/watch/receiver.h"

#include "clgantt/base/clock.h"
#include "clgantt/base/units.h"
#include "clgantt/watch/other_load.h"
#include "clgantt/watch/outcome_reader.h"
#include "clgantt/watch/record_reader.h"
#include "clgantt/watch/viewer_socket.h"

#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* A process may be descheduled between reading the clock and publishing what it is doing. */
#define MARGIN_NS (20 * MS)

enum { PROCESSES_MAX = 512 };

struct receiver {
	struct viewer viewer;
	struct viewer_socket socket;
	struct watched_process *processes[PROCESSES_MAX];
	unsigned process_count, processes_met;
	bool has_heard, has_order;
	struct other_load other_load;
	/* Of the processes that have ended. */
	struct stall ended_stall;
	struct ownership ended_ownership;
	struct outcome_reader outcome;
	struct losses losses;
	struct record_reader records;
};

struct receiver *receiver_open(struct trace *trace, struct error *error)
{
	struct receiver *receiver = memory_zeroed(1, sizeof(*receiver));

	if (!viewer_socket_open(&receiver->socket, error)) {
		free(receiver);
		return NULL;
	}
	receiver->viewer = (struct viewer){trace, merger_new(trace), .opened_ns = clock_now_ns()};
	receiver->outcome.viewer = &receiver->viewer;
	receiver->records.losses = &receiver->losses;
	return receiver;
}

const char *receiver_address(const struct receiver *receiver)
{
	return receiver->socket.name;
}

void receiver_ask_for_order(struct receiver *receiver, unsigned order)
{
	if (!receiver->has_order)
		setenv(ORDER_VARIABLE, units_label("%u", order).text, 1);
	receiver->has_order = true;
	for (unsigned i = 0; i < receiver->process_count; i++) {
		struct shared_memory *shared = receiver->processes[i]->shared;

		if (shared && shared->order != order)
			shared->order = (uint8_t)order;
	}
}

/* Returns how much a count has grown since it was last read. */
static uint64_t growth_of(uint64_t count, uint64_t *read)
{
	uint64_t before = *read;

	*read = CLAMP(count, before, UINT64_C(1) << 48);
	return *read - before;
}

/* What watching costs the host delays every device that the process uses, so each counts it. */
static void count_costs(struct watched_process *process)
{
	const struct shared_memory *shared = process->shared;

	for (unsigned i = 0; i < SHARED_DEVICES; i++) {
		struct device_use *use = &process->uses[i];

		if (use->received)
			merger_add_cost(process->viewer->merger, use->device,
					growth_of(shared->watching_host_ns, &use->host_ns),
					growth_of(shared->watching_device_ns[i], &use->device_ns));
	}
}

/* When the oldest call began that has not returned. */
static int64_t oldest_open_call(const struct watched_process *process)
{
	int64_t oldest_ns = HORIZON_NONE;

	for (int i = 0; i < SHARED_OPEN_CALLS; i++) {
		int64_t since_ns = process->shared->open_calls[i].since_ns;

		if (since_ns >= process->viewer->opened_ns)
			oldest_ns = MIN(oldest_ns, since_ns);
	}
	return oldest_ns;
}

static void take_greeting(struct receiver *receiver, struct watched_process *process)
{
	int failure = 0;

	process->shared = viewer_socket_take_memory(process->socket, &process->inode, &failure);
	receiver->has_heard |= process->shared || failure;
	receiver->viewer.trace->outcome.unwatched |= failure != 0;
	if (failure)
		trace_missing(receiver->viewer.trace,
			      "a process ran unwatched, because it could not share %s of memory "
			      "with clgantt: %s%s",
			      units_bytes(sizeof(struct shared_memory)).text, strerror(failure),
			      failure == EFBIG ? " (raise ulimit -f)" : "");
}

/* Returns the time before which the process has reported every call. */
static int64_t drain(struct receiver *receiver, struct watched_process *process, bool last)
{
	if (!process->shared)
		return HORIZON_NONE;

	/* Read these times before the records, so that the records include every earlier call. */
	int64_t commands_ns = process->shared->horizon_ns;
	int64_t calls_ns = oldest_open_call(process);

	record_reader_read(&receiver->records, process);
	if (last)
		outcome_reader_end_process(&receiver->outcome, process);
	losses_count(&receiver->losses, process, last);
	count_costs(process);
	if (!last)
		return MIN(commands_ns, calls_ns);
	process_read_state(process, &receiver->ended_stall);
	process_read_ownership(process, &receiver->ended_ownership);
	losses_end_process(&receiver->losses, process);
	return HORIZON_NONE;
}

static void accept_processes(struct receiver *receiver)
{
	for (int socket = -1; receiver->process_count < PROCESSES_MAX &&
			      (socket = viewer_socket_accept(&receiver->socket)) >= 0;) {
		struct watched_process *process = memory_zeroed(1, sizeof(*process));

		process->viewer = &receiver->viewer;
		process->socket = socket;
		process->id = socket_own_peer(socket);
		process->number = receiver->processes_met++;
		receiver->processes[receiver->process_count++] = process;
	}
	if (receiver->process_count == PROCESSES_MAX &&
	    poll(&(struct pollfd){receiver->socket.socket, POLLIN}, 1, 0) > 0)
		trace_missing(receiver->viewer.trace,
			      "more than %d processes used OpenCL at once; the others were heard "
			      "late, or not at all",
			      PROCESSES_MAX);
	if (receiver->processes_met > UINT16_MAX)
		trace_caveat(
			receiver->viewer.trace,
			"more than %d processes used OpenCL; later ones are taken for earlier ones",
			UINT16_MAX);
}

static int64_t drain_all(struct receiver *receiver, bool closing)
{
	int64_t horizon_ns = clock_now_ns() - MARGIN_NS;

	accept_processes(receiver);
	for (unsigned i = 0; i < receiver->process_count;) {
		struct watched_process *process = receiver->processes[i];
		/* Asked first, since a process may greet and end at any moment. */
		bool hung_up = !process->shared && viewer_socket_has_hung_up(process->socket);

		if (!process->shared)
			take_greeting(receiver, process);

		bool last = closing || (process->shared ? process_has_ended(process) : hung_up);
		int64_t own_ns = drain(receiver, process, last);

		horizon_ns = MIN(horizon_ns, own_ns);
		if (!last) {
			i++;
			continue;
		}
		process_free(process);
		receiver->processes[i] = receiver->processes[--receiver->process_count];
	}
	return horizon_ns;
}

static void read_state(struct receiver *receiver)
{
	struct trace *trace = receiver->viewer.trace;

	trace->stall = receiver->ended_stall;
	trace->ownership = receiver->ended_ownership;
	for (unsigned i = 0; i < receiver->process_count; i++)
		if (receiver->processes[i]->shared) {
			process_read_state(receiver->processes[i], &trace->stall);
			process_read_ownership(receiver->processes[i], &trace->ownership);
		}
	if (trace->stall.length)
		merger_begin(receiver->viewer.merger);
}

void receiver_poll(struct receiver *receiver, int64_t patience_ns)
{
	int64_t horizon_ns = drain_all(receiver, false);

	horizon_ns = MAX(horizon_ns, clock_now_ns() - patience_ns);
	/* Analysing takes ten times as long as reading, and the rings fill meanwhile. */
	while (merger_release(receiver->viewer.merger, horizon_ns - 1))
		if (merger_has_room(receiver->viewer.merger))
			drain_all(receiver, false);
	if (merger_has_cpu(receiver->viewer.merger))
		merger_note_load(receiver->viewer.merger,
				 other_load_measure(&receiver->other_load, receiver->processes,
						    receiver->process_count));
	read_state(receiver);
	outcome_reader_poll(&receiver->outcome, receiver->processes, receiver->process_count);
}

bool receiver_has_processes(const struct receiver *receiver)
{
	return receiver->process_count > 0;
}

void receiver_close(struct receiver *receiver, bool ended_well)
{
	struct trace *trace = receiver->viewer.trace;

	for (unsigned met = UINT32_MAX; met != receiver->processes_met;) {
		met = receiver->processes_met;
		drain_all(receiver, true);
	}
	/* A program that ended well was not stuck, even if a thread was still waiting for work. */
	if (ended_well)
		receiver->ended_stall = (struct stall){0};
	read_state(receiver);
	outcome_reader_close(&receiver->outcome);
	trace->outcome.unwatched |= !receiver->has_heard;
	if (!receiver->has_heard)
		trace_missing(trace,
			      "the program never reported in: it made no OpenCL call, or is linked "
			      "statically, set-user-ID, in a container, clears its environment, or "
			      "opens by dlopen a loader that ignores layers, as the CUDA toolkit's "
			      "does (put ocl-icd's folder first in LD_LIBRARY_PATH)");
	else if (!receiver->records.has_command && !receiver->losses.has_commands &&
		 !trace->incomplete && !trace->outcome.failure_count &&
		 !trace->outcome.flight_count)
		trace_caveat(trace, receiver->records.has_queue
					    ? "the program made a queue, but enqueued nothing"
					    : "the program made no OpenCL queue");
	losses_note(&receiver->losses, trace);
	merger_close(receiver->viewer.merger);
	symbols_free(&receiver->viewer.symbols);
	close(receiver->socket.socket);
	free(receiver);
}
