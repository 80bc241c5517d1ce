/* Reads the shared memory of each watched process, and checks its records. */
#include "clgantt/watch/receiver.h"

#include "clgantt/base/clock.h"
#include "clgantt/base/text.h"
#include "clgantt/base/units.h"
#include "clgantt/watch/outcome_reader.h"
#include "clgantt/watch/record_merger.h"
#include "clgantt/watch/watched_process.h"

#include <errno.h>
#include <inttypes.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* A process may be descheduled between reading the clock and publishing what it is doing. */
#define MARGIN_NS (20 * MS)

enum { PROCESSES_MAX = 512 };

struct receiver {
	struct trace *trace;
	struct viewer_socket socket;
	struct record_merger *merger;
	int64_t opened_ns;
	struct watched_process *processes[PROCESSES_MAX];
	unsigned process_count, processes_met;
	struct symbols symbols;
	struct other_load other_load;
	struct program_state of_ended; /* the processes that have ended */
	struct ownership ended_ownership;
	struct outcome_reader outcome;
	bool has_heard, has_queue, has_command;
	uint64_t unfinished, refused, unwatched, dropped_calls;
	uint64_t unordered;
	bool has_order;
	/* The lists of the record that is being taken. */
	uint64_t more_waits[SHARED_WAITS_MAX];
	struct access accesses[ACCESSES_MAX];
};

struct receiver *receiver_open(struct trace *trace, struct error *error)
{
	struct receiver *receiver = memory_zeroed(1, sizeof(*receiver));

	if (!viewer_socket_open(&receiver->socket, error)) {
		free(receiver);
		return NULL;
	}
	receiver->trace = trace;
	receiver->merger = merger_new(trace);
	receiver->opened_ns = clock_now_ns();
	receiver->outcome = (struct outcome_reader){trace, receiver->merger, &receiver->symbols,
						    receiver->opened_ns};
	return receiver;
}

const char *receiver_address(const struct receiver *receiver)
{
	return receiver->socket.name;
}

/* The program inherits the environment as it is at the first call. */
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

static uint8_t device_of(const struct receiver *receiver, struct watched_process *process,
			 unsigned index)
{
	struct device_use *use = &process->uses[index];

	if (!use->known) {
		struct shared_device facts = process->shared->devices[index];

		use->device = merger_device(receiver->merger, &facts);
		use->known = true;
	}
	return use->device;
}

static uint16_t name_of(const struct receiver *receiver, struct watched_process *process,
			uint16_t number)
{
	char name[SHARED_NAME_SIZE];

	if (!process->names[number]) {
		process_name(process, number, name, sizeof(name));
		process->names[number] =
			(uint16_t)(merger_name(receiver->merger, *name ? name : "kernel") + 1);
		if (process->names[number] == 1 && strcmp(name, "others") != 0)
			trace_caveat(receiver->trace,
				     "the program has more than %d names of kernels and calls; the "
				     "rest are all called 'others'",
				     NAMES_MAX - 1);
	}
	return (uint16_t)(process->names[number] - 1);
}

static uint16_t site_of(struct receiver *receiver, struct watched_process *process, unsigned stack)
{
	if (stack < SHARED_STACKS && process->sites[stack])
		return (uint16_t)(process->sites[stack] - 1);
	return process_site(process, stack, &receiver->symbols, receiver->trace);
}

static bool is_sound(const struct receiver *receiver, const struct shared_record *record,
		     int64_t now_ns)
{
	bool device_fits = record->device < SHARED_DEVICES ||
			   (record->device == NO_DEVICE && record->kind >= COMMAND_FLUSH);

	return device_fits && record->kind < COMMAND_KIND_COUNT &&
	       record->queue_mode <= QUEUE_OUT_OF_ORDER && record->direction < DIRECTION_COUNT &&
	       record->name < SHARED_NAMES && record->wait_count <= SHARED_WAITS_MAX &&
	       record->access_count <= ACCESSES_MAX && record->called_ns >= receiver->opened_ns &&
	       record->returned_ns >= record->called_ns && record->seen_ns >= record->returned_ns &&
	       record->seen_ns <= now_ns;
}

/* Copies `size` bytes from `*slot` on, round the ring's end, and advances that. */
static void *read_slots(const struct shared_memory *shared, uint64_t *slot, void *to, size_t size)
{
	size_t first = *slot % SHARED_SLOTS;
	size_t before_end = (SHARED_SLOTS - first) * SLOT_SIZE;

	if (size)
		memcpy(to, &shared->slots[first], MIN(size, before_end));
	if (size > before_end)
		memcpy((char *)to + before_end, shared->slots, size - before_end);
	*slot += shared_slots_for(size);
	return to;
}

static void take_accesses(struct receiver *receiver, struct watched_process *process,
			  struct arrival *arrival)
{
	uint8_t count = 0;

	for (unsigned i = 0; i < arrival->record.access_count; i++) {
		struct access access = arrival->accesses[i];

		access.object = process_object(process, access.object);
		access.site = site_of(receiver, process, access.site);
		if (access_is_sound(&access))
			arrival->accesses[count++] = access;
		else
			arrival->record.flags |= COMMAND_ACCESSES_UNKNOWN;
	}
	arrival->record.access_count = count;
}

/* The record lies at `popped`. */
static void take(struct receiver *receiver, struct watched_process *process,
		 struct arrival *arrival)
{
	struct shared_record *record = &arrival->record;
	unsigned index = record->device;
	unsigned stack = record->stack;
	uint64_t slot = process->popped + 1;

	if (index != NO_DEVICE &&
	    (record->device = device_of(receiver, process, index)) == NO_DEVICE) {
		receiver->unwatched += record->kind < COMMAND_FLUSH;
		merger_note_gap(receiver->merger, record->returned_ns);
		return;
	}
	record->name = name_of(receiver, process, record->name);
	record->stack = site_of(receiver, process, stack);
	arrival->stack = stack < SHARED_STACKS ? process->stacks[stack] : 0;
	arrival->more_waits =
		read_slots(process->shared, &slot, receiver->more_waits, shared_wait_bytes(record));
	arrival->accesses = read_slots(process->shared, &slot, receiver->accesses,
				       record->access_count * sizeof(struct access));
	take_accesses(receiver, process, arrival);
	process_take_detail(process, record, receiver->trace);
	if (record->kind < COMMAND_FLUSH) {
		process->uses[index].received++;
		receiver->has_command = true;
	}
	receiver->has_queue |= index != NO_DEVICE;
	merger_add(receiver->merger, arrival);
}

static void take_records(struct receiver *receiver, struct watched_process *process)
{
	uint64_t pushed = process->shared->pushed;
	int64_t now_ns = clock_now_ns();

	if (pushed - process->popped > SHARED_SLOTS) {
		receiver->refused++;
		return;
	}
	while (process->popped != pushed) {
		struct arrival arrival = {process->shared->slots[process->popped % SHARED_SLOTS],
					  process->number};

		/* The process could change its own copy between the check and the use. */
		atomic_signal_fence(memory_order_seq_cst);

		size_t slots = shared_slots_of(&arrival.record);
		bool taken = is_sound(receiver, &arrival.record, now_ns) &&
			     slots <= pushed - process->popped;

		receiver->refused += !taken;
		if (taken)
			take(receiver, process, &arrival);
		else
			merger_note_gap(receiver->merger, now_ns);
		process->popped += taken ? slots : 1;
	}
	process->shared->popped = process->popped;
}

/* With `last`, commands that were enqueued and never reported count as lost too. */
static void count_losses(struct receiver *receiver, struct watched_process *process, bool last)
{
	int64_t dropped_until_ns = process->shared->dropped_until_ns;

	if (dropped_until_ns != process->dropped_until_ns)
		merger_note_gap(receiver->merger, dropped_until_ns);
	process->dropped_until_ns = dropped_until_ns;
	process->dropped_calls = MIN(process->shared->dropped_calls, UINT32_MAX);
	for (unsigned i = 0; i < SHARED_DEVICES; i++) {
		struct device_use *use = &process->uses[i];
		uint64_t dropped = MIN(process->shared->dropped[i], UINT32_MAX);
		uint64_t enqueued =
			MIN(process->shared->enqueued[i], use->received + dropped + UINT32_MAX);
		uint64_t unfinished = last ? enqueued - MIN(enqueued, use->received + dropped) : 0;

		if (dropped + unfinished <= use->dropped ||
		    device_of(receiver, process, i) == NO_DEVICE)
			continue;
		receiver->unfinished += unfinished;
		merger_count_lost(receiver->merger, use->device,
				  dropped + unfinished - use->dropped);
		use->dropped = dropped;
		receiver->has_command = true;
	}
}

/* Returns how much a count has grown since it was last read. */
static uint64_t growth_of(uint64_t count, uint64_t *read)
{
	uint64_t before = *read;

	*read = CLAMP(count, before, UINT64_C(1) << 48);
	return *read - before;
}

/* The host's cost holds back each device that the process feeds. */
static void count_costs(struct receiver *receiver, struct watched_process *process)
{
	const struct shared_memory *shared = process->shared;

	for (unsigned i = 0; i < SHARED_DEVICES; i++) {
		struct device_use *use = &process->uses[i];

		if (use->received)
			merger_add_cost(receiver->merger, use->device,
					growth_of(shared->watching_host_ns, &use->host_ns),
					growth_of(shared->watching_device_ns[i], &use->device_ns));
	}
}

/* When the oldest call began that has not returned. */
static int64_t oldest_open_call(const struct receiver *receiver,
				const struct watched_process *process)
{
	int64_t oldest_ns = HORIZON_NONE;

	for (int i = 0; i < SHARED_OPEN_CALLS; i++) {
		int64_t since_ns = process->shared->open_calls[i].since_ns;

		if (since_ns >= receiver->opened_ns)
			oldest_ns = MIN(oldest_ns, since_ns);
	}
	return oldest_ns;
}

static void take_final_counts(struct receiver *receiver, struct watched_process *process)
{
	const struct shared_memory *shared = process->shared;
	uint16_t unknown = shared->unknown_call;
	char name[SHARED_NAME_SIZE];

	receiver->unwatched += MIN(shared->unwatched, UINT32_MAX);
	receiver->unordered += MIN(shared->unordered, UINT32_MAX);
	receiver->dropped_calls += process->dropped_calls;
	process_read_state(process, &receiver->symbols, receiver->trace, &receiver->of_ended);
	process_read_ownership(process, &receiver->symbols, receiver->trace,
			       &receiver->ended_ownership);
	if (!unknown || unknown >= SHARED_NAMES)
		return;
	process_name(process, unknown, name, sizeof(name));
	trace_missing(receiver->trace,
		      "the program fetched %s; any commands enqueued through that are missing",
		      name);
}

static void take_greeting(struct receiver *receiver, struct watched_process *process)
{
	int failure = 0;

	process->shared = viewer_socket_take_memory(process->socket, &process->inode, &failure);
	receiver->has_heard |= process->shared || failure;
	receiver->trace->outcome.unwatched |= failure != 0;
	if (failure)
		trace_missing(receiver->trace,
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
	int64_t calls_ns = oldest_open_call(receiver, process);

	take_records(receiver, process);
	if (last)
		outcome_reader_end_process(&receiver->outcome, process);
	count_losses(receiver, process, last);
	count_costs(receiver, process);
	if (last)
		take_final_counts(receiver, process);
	return last ? HORIZON_NONE : MIN(commands_ns, calls_ns);
}

static void accept_processes(struct receiver *receiver)
{
	for (int socket = -1; receiver->process_count < PROCESSES_MAX &&
			      (socket = viewer_socket_accept(&receiver->socket)) >= 0;) {
		struct watched_process *process = memory_zeroed(1, sizeof(*process));

		process->socket = socket;
		process->id = socket_own_peer(socket);
		process->number = receiver->processes_met++;
		receiver->processes[receiver->process_count++] = process;
	}
	if (receiver->process_count == PROCESSES_MAX &&
	    poll(&(struct pollfd){receiver->socket.socket, POLLIN}, 1, 0) > 0)
		trace_missing(receiver->trace,
			      "more than %d processes used OpenCL at once; the others were heard "
			      "late, or not at all",
			      PROCESSES_MAX);
	if (receiver->processes_met > UINT16_MAX)
		trace_caveat(
			receiver->trace,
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

static void read_ownership(struct receiver *receiver)
{
	struct trace *trace = receiver->trace;

	trace->ownership = receiver->ended_ownership;
	for (unsigned i = 0; i < receiver->process_count; i++)
		if (receiver->processes[i]->shared)
			process_read_ownership(receiver->processes[i], &receiver->symbols, trace,
					       &trace->ownership);
}

static void read_state(struct receiver *receiver)
{
	struct program_state state = receiver->of_ended;

	for (unsigned i = 0; i < receiver->process_count; i++)
		if (receiver->processes[i]->shared)
			process_read_state(receiver->processes[i], &receiver->symbols,
					   receiver->trace, &state);
	receiver->trace->program = state;
	read_ownership(receiver);
	if (state.stall.length)
		merger_begin(receiver->merger);
}

void receiver_poll(struct receiver *receiver, int64_t patience_ns)
{
	int64_t horizon_ns = drain_all(receiver, false);

	horizon_ns = MAX(horizon_ns, clock_now_ns() - patience_ns);
	/* Analysing a record takes ten times as long as reading it, and the rings fill meanwhile.
	 */
	while (merger_release(receiver->merger, horizon_ns - 1))
		if (merger_has_room(receiver->merger))
			drain_all(receiver, false);
	if (merger_has_cpu(receiver->merger))
		merger_note_load(receiver->merger,
				 other_load_measure(&receiver->other_load, receiver->processes,
						    receiver->process_count));
	read_state(receiver);
	outcome_reader_poll(&receiver->outcome, receiver->processes, receiver->process_count);
}

bool receiver_has_processes(const struct receiver *receiver)
{
	return receiver->process_count > 0;
}

static void note_count(struct trace *trace, uint64_t count, const char *what)
{
	if (count)
		trace_caveat(trace, "%s: %" PRIu64, what, count);
}

static void note_losses(const struct receiver *receiver)
{
	struct trace *trace = receiver->trace;

	note_count(trace, receiver->unfinished,
		   "commands not seen to finish before the end, and counted as dropped");
	if (receiver->dropped_calls)
		trace_missing(trace,
			      "calls on the host that came faster than clgantt could read them, "
			      "and are left out: %" PRIu64,
			      receiver->dropped_calls);
	note_count(trace, receiver->unordered,
		   "commands that may not have run alone, as keeping them apart could have hung "
		   "the program (user events, native kernels or threads in blocking calls)");
	if (receiver->refused)
		trace_missing(
			trace,
			"records from the program that made no sense, and are left out: %" PRIu64,
			receiver->refused);
	if (receiver->unwatched)
		trace_missing(trace,
			      "commands that are left out, because only %d devices and sub-devices "
			      "are watched: %" PRIu64,
			      SHARED_DEVICES, receiver->unwatched);
}

void receiver_close(struct receiver *receiver, bool ended_well)
{
	struct trace *trace = receiver->trace;

	for (unsigned met = UINT32_MAX; met != receiver->processes_met;) {
		met = receiver->processes_met;
		drain_all(receiver, true);
	}
	/* A program that ended well was not stuck, even if a thread was still waiting for work. */
	if (ended_well)
		receiver->of_ended.stall = (struct stall){0};
	read_state(receiver);
	outcome_reader_close(&receiver->outcome);
	trace->outcome.unwatched |= !receiver->has_heard;
	if (!receiver->has_heard)
		trace_missing(trace,
			      "the program never reported in: it made no OpenCL call, or is linked "
			      "statically, set-user-ID, in a container, clears its environment, or "
			      "opens by dlopen a loader that ignores layers, as the CUDA toolkit's "
			      "does (put ocl-icd's folder first in LD_LIBRARY_PATH)");
	else if (!receiver->has_command && !trace->incomplete && !trace->outcome.failure_count &&
		 !trace->outcome.flight_count)
		trace_caveat(trace, receiver->has_queue
					    ? "the program made a queue, but enqueued nothing"
					    : "the program made no OpenCL queue");
	note_losses(receiver);
	merger_close(receiver->merger);
	symbols_free(&receiver->symbols);
	close(receiver->socket.socket);
	free(receiver);
}
