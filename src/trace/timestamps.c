/* Judges a driver's timestamps, and follows its clock. */
#include "clgantt/trace/timestamps.h"

#include <stdlib.h>
#include <string.h>

/* While the device is busy, a smaller error than this is left until it is next idle. */
#define TOLERATED_NS (50 * US)
/* While it is busy, a larger one is corrected by at most one part in this many of the time. */
enum { SLEW_PARTS = 1000 };

/*
 * NVIDIA's driver counts this much of an event's own cost into the length of its command. It also
 * sends START ahead of a kernel. So where an idle device stamps it while the enqueue call goes on,
 * the length includes about a third of the rest of that call.
 */
#define NVIDIA_EVENT_NS 2600
enum { NVIDIA_CALL_PARTS = 3 };
/* A call that went on for longer was preempted, perhaps only after it had sent the kernel. */
#define REST_OF_CALL_MOST_NS (30 * US)

int64_t timestamps_untimed_length(const struct device_facts *device, const struct command *command)
{
	struct span span = command_span(command);

	if (strncmp(device->vendor, "NVIDIA", strlen("NVIDIA")) != 0)
		return span_length(span);

	int64_t returned_ns = command_life(command).start_ns + command->enqueue_ns;
	int64_t rest_of_call_ns =
		command->kind == COMMAND_KERNEL
			? CLAMP(returned_ns - span.start_ns, 0, REST_OF_CALL_MOST_NS)
			: 0;

	return span_length(span) - MIN(NVIDIA_EVENT_NS + rest_of_call_ns / NVIDIA_CALL_PARTS,
				       (int64_t)(EVENT_SHARE_MOST * (double)span_length(span)));
}

bool timestamps_are_possible(struct span ran, const struct host_times *host)
{
	return span_length(ran) >= 0 && ran.start_ns >= host->called_ns - IMPOSSIBLE_NS &&
	       ran.end_ns <= host->seen_ns + IMPOSSIBLE_NS;
}

enum stamp_fault timestamps_judge(struct command *commands, size_t count)
{
	bool constant = count > 1 && commands->start_ns != NO_TIME;
	bool reversed = false;

	for (const struct command *command = commands; command < commands + count; command++) {
		/* Equal START and END with different QUEUED is a batch, not a constant clock. */
		constant = constant && command->start_ns == commands->start_ns &&
			   command->end_ns == commands->end_ns &&
			   command->queued_ns == commands->queued_ns &&
			   span_length(command_span(command)) < US;
		reversed |= command->end_ns != NO_TIME && command->end_ns < command->start_ns;
	}
	for (struct command *command = commands; constant && command < commands + count;
	     command++) {
		command->queued_ns = command->submit_ns = command->start_ns = command->end_ns =
			NO_TIME;
		command->flags |= COMMAND_BAD_STAMPS;
	}
	return constant ? STAMPS_CONSTANT : reversed ? STAMPS_REVERSED : STAMPS_SOUND;
}

static int64_t time_of(const struct driver_clock *clock, uint64_t ticks)
{
	return CLAMP((int64_t)(ticks - clock->offset), INT64_MIN / 8, INT64_MAX / 8);
}

/*
 * The least and the most that may be added to a command's times: it ran between its enqueue and
 * being seen, and most drivers stamp QUEUED inside the enqueue call.
 */
static struct span corrections_allowed(const struct driver_clock *clock,
				       const uint64_t stamps[STAMP_COUNT],
				       const struct host_times *host)
{
	int64_t queued_ns = time_of(clock, stamps[STAMP_QUEUED]);
	struct span by_run = {MAX(host->called_ns, host->gate_ns) -
				      time_of(clock, stamps[STAMP_START]),
			      host->seen_ns - time_of(clock, stamps[STAMP_END])};
	struct span by_both = span_clip(
		by_run,
		(struct span){host->called_ns - queued_ns,
			      (host->gate_ns ? host->seen_ns : host->returned_ns) - queued_ns});

	if (span_length(by_both) >= 0)
		return by_both;
	return (struct span){by_run.start_ns, MAX(by_run.start_ns, by_run.end_ns)};
}

static void correct(struct driver_clock *clock, int64_t correction_ns)
{
	clock->offset -= (uint64_t)correction_ns;
	clock->corrected_ns += correction_ns;
}

/* A CPU driver may share the host's clock. If not, place the command as early as is possible. */
static void anchor(struct driver_clock *clock, const uint64_t stamps[STAMP_COUNT],
		   const struct host_times *host)
{
	clock->offset = 0;

	struct span allowed = corrections_allowed(clock, stamps, host);

	if (allowed.start_ns > 0 || allowed.end_ns < 0) {
		clock->offset = stamps[STAMP_START] - (uint64_t)host->called_ns;
		allowed = corrections_allowed(clock, stamps, host);
		clock->offset -= (uint64_t)allowed.start_ns;
	}
	clock->anchored_ns = host->called_ns;
	clock->doubt_ns = clock->anchor_doubt_ns = span_length(allowed);
}

/* The smallest correction that fits the command; false if its START and END cannot be true. */
static bool fit(struct driver_clock *clock, const uint64_t stamps[STAMP_COUNT],
		const struct host_times *host, int64_t *correction_ns)
{
	/* rusticl gives every event the times 0, 1, 2 and 3. */
	if (stamps[STAMP_END] <= STAMP_COUNT)
		return false;
	if (!clock->anchored)
		anchor(clock, stamps, host);

	struct span allowed = corrections_allowed(clock, stamps, host);
	int64_t most_ns = IMPOSSIBLE_NS + clock->anchor_doubt_ns +
			  llabs(host->seen_ns - clock->anchored_ns) / DRIFT_PARTS;

	*correction_ns = CLAMP(0, allowed.start_ns, allowed.end_ns);
	if (llabs(clock->corrected_ns + *correction_ns) > most_ns ||
	    !timestamps_are_possible(
		    (struct span){time_of(clock, stamps[STAMP_START]) + *correction_ns,
				  time_of(clock, stamps[STAMP_END]) + *correction_ns},
		    host))
		return false;
	return clock->anchored = true;
}

void driver_clock_learn(struct driver_clock *clock, const uint64_t stamps[STAMP_COUNT],
			const struct host_times *host)
{
	int64_t correction_ns = 0;

	if (clock->in_use || !fit(clock, stamps, host, &correction_ns))
		return;
	correct(clock, correction_ns);
	clock->doubt_ns = MIN(clock->doubt_ns, corrections_allowed(clock, stamps, host).end_ns);
}

/* As much of a correction as can be made while earlier commands are still running. */
static int64_t limit_while_busy(const struct driver_clock *clock, int64_t wanted_ns,
				const struct host_times *host, int64_t start_ns, unsigned queue)
{
	int64_t slew_ns = llabs(host->called_ns - clock->last_called_ns) / SLEW_PARTS + 1;
	int64_t correction_ns = CLAMP(wanted_ns, -slew_ns, MAX(slew_ns, clock->doubt_ns));
	const int64_t ends_ns[] = {clock->busy_until_ns, clock->queue_busy_until_ns[queue]};

	if (llabs(wanted_ns) < TOLERATED_NS)
		return 0;
	/* A command that began after another had ended must not be moved back into it. */
	for (size_t i = 0; i < COUNT_OF(ends_ns); i++)
		if (start_ns >= ends_ns[i])
			correction_ns = MAX(correction_ns, ends_ns[i] - start_ns);
	return correction_ns;
}

static int64_t time_if_possible(const struct driver_clock *clock, uint64_t ticks,
				const struct host_times *host)
{
	int64_t time_ns = time_of(clock, ticks);

	return timestamps_are_possible((struct span){time_ns, time_ns}, host) ? time_ns : NO_TIME;
}

bool driver_clock_place(struct driver_clock *clock, const uint64_t stamps[STAMP_COUNT],
			const struct host_times *host, struct command *command)
{
	int64_t *queue_busy_until_ns = &clock->queue_busy_until_ns[command->queue];
	int64_t correction_ns = 0;

	if (!fit(clock, stamps, host, &correction_ns))
		return false;
	if (host->called_ns < clock->busy_until_ns)
		correction_ns =
			limit_while_busy(clock, correction_ns, host,
					 time_of(clock, stamps[STAMP_START]), command->queue);
	correct(clock, correction_ns);
	clock->in_use = true;
	clock->doubt_ns =
		CLAMP(corrections_allowed(clock, stamps, host).end_ns, 0, clock->doubt_ns);
	clock->last_called_ns = host->called_ns;
	command->queued_ns = time_if_possible(clock, stamps[STAMP_QUEUED], host);
	command->submit_ns = time_if_possible(clock, stamps[STAMP_SUBMIT], host);
	command->start_ns = time_of(clock, stamps[STAMP_START]);
	command->end_ns = time_of(clock, stamps[STAMP_END]);
	clock->busy_until_ns = MAX(clock->busy_until_ns, command->end_ns);
	*queue_busy_until_ns = MAX(*queue_busy_until_ns, command->end_ns);
	return true;
}
