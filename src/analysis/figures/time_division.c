/* Turns each record into spans of the parts, and walks through them in the order of time. */
#include "clgantt/analysis/figures/time_division.h"

#include "clgantt/analysis/thresholds.h"

#include <math.h>
#include <string.h>

/* More than there are parts. */
enum { PART_CODES = 16 };

/* `piece` may have grown by `added_ns` since it was last counted. */
static void count_piece(struct loss *loss, int64_t added_ns, struct span piece)
{
	loss->ns += added_ns;
	loss->count += added_ns == span_length(piece);
	if (span_length(piece) > loss->longest_ns) {
		loss->longest_ns = span_length(piece);
		loss->longest_at_ns = piece.start_ns;
	}
}

static void copy_sums(const struct time_division *division, int64_t sums[TIME_PART_COUNT])
{
	for (enum time_part part = 0; part < TIME_PART_COUNT; part++)
		sums[part] = division->time.parts[part].ns;
}

/* Divides the time up to a moment before which no new span starts. */
static void divide(struct time_division *division, int64_t until_ns, enum time_part idle)
{
	while (division->now_ns < until_ns) {
		enum time_part part = 0;

		while (part < TIME_HOST && division->until_ns[part] <= division->now_ns)
			part++;

		int64_t end_ns =
			part < TIME_HOST ? MIN(division->until_ns[part], until_ns) : until_ns;

		if (part == TIME_HOST && division->until_ns[TIME_UNKNOWN] > division->now_ns) {
			part = TIME_UNKNOWN;
			end_ns = MIN(end_ns, division->until_ns[TIME_UNKNOWN]);
		} else if (part == TIME_HOST) {
			part = idle;
		}
		if (part != division->last_part)
			division->last_piece.start_ns = division->now_ns - division->whole.start_ns;
		division->last_part = part;
		division->last_piece.end_ns = end_ns - division->whole.start_ns;
		count_piece(&division->time.parts[part], end_ns - division->now_ns,
			    division->last_piece);
		if (division->now_ns < division->last_kernel_end_ns &&
		    end_ns >= division->last_kernel_end_ns)
			copy_sums(division, division->at_last_end);
		division->now_ns = end_ns;
	}
}

static void advance(struct time_division *division, int64_t until_ns, enum time_part idle)
{
	struct timed next;

	while (heap_pop_due(&division->upcoming, until_ns, &next)) {
		int64_t *part_until_ns = &division->until_ns[next.value % PART_CODES];

		divide(division, next.time_ns, idle);
		*part_until_ns = MAX(*part_until_ns, next.time_ns + next.value / PART_CODES);
	}
	divide(division, until_ns, idle);
}

static void add_span(struct time_division *division, enum time_part part, int64_t start_ns,
		     int64_t end_ns)
{
	if (start_ns == NO_TIME || end_ns <= MAX(start_ns, division->now_ns))
		return;
	if (start_ns <= division->now_ns)
		division->until_ns[part] = MAX(division->until_ns[part], end_ns);
	else
		heap_push(&division->upcoming, start_ns, (end_ns - start_ns) * PART_CODES + part);
}

static void add_idle(struct time_division *division, enum idle_cause cause, int64_t idle_ns)
{
	int64_t at_ns = division->now_ns - division->whole.start_ns - idle_ns;

	if (idle_ns > 0)
		count_piece(&division->time.idle[cause], idle_ns,
			    (struct span){at_ns, at_ns + idle_ns});
}

/*
 * Host code and launches count as the wait's cost, up to its length: without the wait, they would
 * have run beside the kernels.
 */
static void explain_idle(struct time_division *division, const struct ordered *ordered)
{
	const struct segment *segment = &history_current(&ordered->device->history)->segment;
	int64_t waited_ns = ordered->waited_ns;
	int64_t since[TIME_PART_COUNT];

	for (enum time_part part = TIME_LAUNCH; part <= TIME_HOST; part++) {
		since[part] = division->time.parts[part].ns - division->at_last_enqueue[part];
		division->at_last_enqueue[part] += since[part];
	}
	/* Where a wait is only a guess, the next launch may be all that follows a short kernel. */
	if (waited_ns && are_waits_guessed(segment))
		waited_ns =
			since[TIME_HOST] + since[TIME_LAUNCH] -
			llround(shortness_of(division->last_kernel_ns) *
				(double)(MIN(since[TIME_HOST], LAUNCH_NS) + since[TIME_LAUNCH]));

	int64_t host_ns = MAX(since[TIME_HOST] - waited_ns, 0);
	int64_t brief_ns = llround(shortness_of(host_ns) * (double)host_ns);

	add_idle(division, IDLE_HOST_WAIT, MIN(since[TIME_HOST] + since[TIME_LAUNCH], waited_ns));
	add_idle(division, IDLE_BRIEF, brief_ns);
	add_idle(division, IDLE_HOST, host_ns - brief_ns);
	add_idle(division, IDLE_REBUILD, since[TIME_REBUILD]);
	add_idle(division, IDLE_BUILD, since[TIME_BUILD] + since[TIME_REBUILD]);
	add_idle(division, IDLE_SETUP, since[TIME_SETUP]);
}

/*
 * A launch can take longer than a short kernel. So even one that is enqueued before the last has
 * ended may come too late to keep the device busy.
 */
static void note_if_late(struct run_time *time, const struct command *kernel)
{
	const struct readiness *readiness = &kernel->readiness;
	int64_t start_ns = command_span(kernel).start_ns;

	if (readiness->ready_ns == NO_TIME || readiness->root == BLOCKER_HOST_WAIT ||
	    (readiness->root != BLOCKER_HOST &&
	     start_ns - command_life(kernel).start_ns > LAUNCH_NS))
		return;
	time->late_kernels++;
	time->late_launches_ns += CLAMP(start_ns - readiness->ready_ns, 0, LAUNCH_NS);
}

static void note_kernel(struct time_division *division, const struct ordered *ordered)
{
	if (division->time.kernels) {
		explain_idle(division, ordered);
	} else {
		copy_sums(division, division->at_first_enqueue);
		copy_sums(division, division->at_last_enqueue);
	}
	division->last_kernel_end_ns =
		division->time.kernels
			? MAX(division->last_kernel_end_ns, command_span(&ordered->command).end_ns)
			: command_span(&ordered->command).end_ns;
	division->last_kernel_ns = span_length(command_span(&ordered->command));
	division->time.kernels++;
	note_if_late(&division->time, &ordered->command);
}

static void add_work(struct time_division *division, const struct ordered *ordered)
{
	static const enum time_part parts[] = {[COMMAND_KERNEL] = TIME_KERNELS,
					       [COMMAND_TRANSFER] = TIME_TRANSFERS,
					       [COMMAND_OTHER] = TIME_OTHER_COMMANDS};
	const struct command *command = &ordered->command;
	int64_t ready_ns = command->readiness.ready_ns;
	struct span span = command_span(command);

	if (command->kind == COMMAND_KERNEL)
		note_kernel(division, ordered);
	add_span(division, TIME_USER_EVENT, command_life(command).start_ns, ordered->user_event_ns);
	if (!command_timed(command)) {
		add_span(division, TIME_UNTIMED, command->queued_ns, command->seen_ns);
		return;
	}
	add_span(division, parts[command->kind], span.start_ns, span.end_ns);
	add_span(division, command->readiness.is_compiled_first ? TIME_FIRST_LAUNCH : TIME_LAUNCH,
		 ready_ns, span.start_ns);
	/* The driver's END may come a moment after the witness's; the next launch waits for it. */
	add_span(division, TIME_LAUNCH, span.end_ns, command_life(command).end_ns);
	add_span(division, TIME_UNFLUSHED, ordered->free_ns, ready_ns);
	if (command->readiness.blocker == BLOCKER_UNKNOWN)
		add_span(division, TIME_UNKNOWN, command->queued_ns, ready_ns);
}

/*
 * On NVIDIA, a callback runs up to 20 ms after its command has ended. If the host goes on at once
 * after it, the host was waiting for it, so that delay is the driver's. A callback that only
 * cleans up, with calls on its own thread, has woken no one.
 */
static void add_callback_delay(struct time_division *division, const struct command *next)
{
	struct span delay = division->callback.delay;

	if (!command_is_work(next) && next->thread == division->callback.thread)
		return;
	if (command_life(next).start_ns - delay.end_ns <= PROMPT_NS)
		add_span(division, TIME_LAUNCH, delay.start_ns, delay.end_ns);
	division->callback.delay = (struct span){0};
}

void time_division_begin(struct time_division *division, int64_t start_ns)
{
	division->started = true;
	division->whole = (struct span){start_ns, start_ns};
	division->now_ns = division->last_kernel_end_ns = start_ns;
	division->last_part = TIME_PART_COUNT;
	for (enum time_part part = 0; part < TIME_PART_COUNT; part++)
		division->until_ns[part] = start_ns;
}

void time_division_add(struct time_division *division, const struct ordered *ordered)
{
	const struct command *command = &ordered->command;

	if (!command_placed(command))
		return;

	struct span life = command_life(command);

	if (!division->started)
		time_division_begin(division, life.start_ns);
	division->whole.end_ns = MAX(division->whole.end_ns, life.end_ns);
	/* Only the next record tells whether the time up to a callback was the host's own. */
	if (command_is_callback(command)) {
		if (ordered->held_host)
			division->callback = (struct late_callback){
				{command->readiness.ready_ns, life.end_ns}, command->thread};
		return;
	}
	if (span_length(division->callback.delay) > 0)
		add_callback_delay(division, command);
	advance(division, life.start_ns,
		command_is_work(command) && command->queued_ns == NO_TIME ? TIME_UNKNOWN
									  : TIME_HOST);
	division->time.option_builds +=
		command->flags & COMMAND_OTHER_OPTIONS && division->time.kernels;
	if (command_is_work(command))
		add_work(division, ordered);
	else if (command->kind == COMMAND_BUILD)
		add_span(division, (command->flags & COMMAND_REPEATED) ? TIME_REBUILD : TIME_BUILD,
			 command->start_ns, command->end_ns);
	else if (command->kind == COMMAND_SETUP)
		add_span(division, TIME_SETUP, command->start_ns, command->end_ns);
	/* The trace ends inside this wait, so it may lack the commands that were waited for. */
	else if (command->kind == COMMAND_WAIT && command->flags & COMMAND_CUT_RUN)
		add_span(division, TIME_UNKNOWN, command->start_ns, command->end_ns);
}

struct run_time time_division_read(const struct time_division *division)
{
	struct time_division rest = *division;
	struct run_time *time = &rest.time;

	if (!division->started)
		return (struct run_time){NO_TIME};
	rest.upcoming = heap_copy(&division->upcoming);
	advance(&rest, rest.whole.end_ns, TIME_HOST);
	heap_free(&rest.upcoming);
	time->total_ns = span_length(rest.whole);
	for (enum time_part part = 0; part < TIME_PART_COUNT; part++) {
		time->between_kernels_ns[part] =
			MAX(rest.at_last_end[part] - rest.at_first_enqueue[part], 0);
		time->working_ns += part <= TIME_UNTIMED ? time->parts[part].ns
							 : time->between_kernels_ns[part];
	}
	return *time;
}

static enum time_part part_of_open(const struct open_bar *bar)
{
	if (bar->state != OPEN_RUNNING)
		return TIME_UNKNOWN;
	switch (bar->kind) {
	case COMMAND_KERNEL:
		return TIME_KERNELS;
	case COMMAND_TRANSFER:
		return TIME_TRANSFERS;
	case COMMAND_OTHER:
		return TIME_OTHER_COMMANDS;
	case COMMAND_BUILD:
		return TIME_BUILD;
	case COMMAND_SETUP:
		return TIME_SETUP;
	default:
		return TIME_UNKNOWN;
	}
}

/* Open bars all last until now, so each part takes what lies before the parts that outrank it. */
void time_division_extend(const struct time_division *division, const struct trace *trace,
			  struct run_time *time)
{
	int64_t since_ns[TIME_PART_COUNT];
	int64_t until_ns = 0;

	for (enum time_part part = 0; part < TIME_PART_COUNT; part++)
		since_ns[part] = INT64_MAX;
	for (unsigned i = 0; i < trace->device_count; i++) {
		const struct open_bars *open = &trace->devices[i]->history.open;

		until_ns = MAX(until_ns, open->now_ns);
		for (const struct open_bar *bar = open->each; bar < open->each + open->count; bar++)
			since_ns[part_of_open(bar)] =
				MIN(since_ns[part_of_open(bar)], bar->span.start_ns);
	}
	if (!division->started || !until_ns)
		return;
	since_ns[TIME_UNKNOWN] = division->whole.end_ns;
	for (enum time_part part = 0; part < TIME_PART_COUNT; part++) {
		int64_t from_ns = MAX(since_ns[part], division->whole.end_ns);
		int64_t length_ns = until_ns - MIN(from_ns, until_ns);

		time->parts[part].ns += length_ns;
		time->total_ns += length_ns;
		until_ns -= length_ns;
	}
}

void time_division_clear(struct time_division *division)
{
	heap_free(&division->upcoming);
	memset(division, 0, sizeof(*division));
}
