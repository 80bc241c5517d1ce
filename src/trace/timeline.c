/* Tests the clocks, and keeps the witness in step with the driver and the host. */
#include "clgantt/trace/timeline.h"

#include <math.h>
#include <stdlib.h>

#define RATE_TOLERANCE 0.03

static int64_t ticks_between(uint64_t from, uint64_t to)
{
	return (int64_t)(to - from);
}

static uint64_t middle_tick(struct ticks ticks)
{
	return ticks.first + (uint64_t)(ticks_between(ticks.first, ticks.last) / 2);
}

struct rate timeline_rate(const struct reading *early, const struct reading *late)
{
	int64_t elapsed_ns = span_middle(late->within) - span_middle(early->within);

	return (struct rate){
		ratio(elapsed_ns,
		      ticks_between(middle_tick(early->ticks), middle_tick(late->ticks))),
		ratio(span_length(early->within) + span_length(late->within), 2 * elapsed_ns)};
}

static bool same_rate(struct rate a, struct rate b)
{
	return fabs(a.ns_per_tick / b.ns_per_tick - 1) <= RATE_TOLERANCE + a.doubt + b.doubt;
}

static bool runs_forward(const struct reading readings[3])
{
	for (int i = 0; i < 3; i++)
		if (readings[i].ticks.last < readings[i].ticks.first ||
		    (i && readings[i].ticks.last <= readings[i - 1].ticks.last))
			return false;
	return true;
}

void timeline_test_driver(struct timeline *timeline, const struct reading readings[3])
{
	struct rate rate = timeline_rate(&readings[0], &readings[2]);

	timeline->stamp_rate = 1 / rate.ns_per_tick;
	if (readings[0].ticks.last == readings[2].ticks.last)
		timeline->stamp_fault = STAMPS_CONSTANT;
	else if (!runs_forward(readings))
		timeline->stamp_fault = STAMPS_REVERSED;
	else
		timeline->stamp_fault =
			same_rate(rate, (struct rate){1, 0}) ? STAMPS_SOUND : STAMPS_WRONG_RATE;
	timeline->driver = (struct foreign_clock){
		.tested = true, .sound = timeline->stamp_fault == STAMPS_SOUND, .ns_per_tick = 1};
}

void timeline_test_witness(struct timeline *timeline, const struct reading readings[3],
			   bool counts_ns)
{
	struct rate rate = timeline_rate(&readings[0], &readings[2]);
	bool steady = same_rate(timeline_rate(&readings[0], &readings[1]),
				timeline_rate(&readings[1], &readings[2]));

	timeline->witness_origin = readings[0];
	timeline->witness = (struct foreign_clock){
		.tested = true,
		.sound = runs_forward(readings) && steady &&
			 (!counts_ns || same_rate(rate, (struct rate){1, 0})),
		.ns_per_tick = counts_ns ? 1 : rate.ns_per_tick,
	};
}

struct reading timeline_driver_reading(const struct raw_times *raw)
{
	return (struct reading){{raw->stamps[STAMP_START], raw->stamps[STAMP_END]}, raw->host};
}

int64_t timeline_ns(const struct foreign_clock *clock, uint64_t ticks)
{
	double elapsed_ns = (double)ticks_between(clock->anchor_ticks, ticks) * clock->ns_per_tick;

	return clock->anchor_ns + (int64_t)CLAMP(elapsed_ns, -1e18, 1e18);
}

static struct span on_timeline(const struct foreign_clock *clock, struct ticks ticks)
{
	return (struct span){timeline_ns(clock, ticks.first), timeline_ns(clock, ticks.last)};
}

static struct span host_span(const struct timeline *timeline, const struct raw_times *raw)
{
	return (struct span){raw->host.start_ns + timeline->host_offset_ns,
			     raw->host.end_ns + timeline->host_offset_ns};
}

static void anchor(struct foreign_clock *clock, struct ticks ticks, struct span within)
{
	clock->anchor_ticks = middle_tick(ticks);
	clock->anchor_ns = span_middle(within);
}

/* The worker does not note when an enqueue returned. */
static struct host_times host_times(const struct timeline *timeline, const struct raw_times *raw)
{
	struct span host = host_span(timeline, raw);

	return (struct host_times){host.start_ns, host.end_ns, host.end_ns};
}

static bool place_stamps(struct timeline *timeline, const struct raw_times *raw,
			 struct command *command)
{
	struct host_times host = host_times(timeline, raw);

	return timeline->driver.used && raw->stamped &&
	       driver_clock_place(&timeline->driver_clock, raw->stamps, &host, command);
}

void timeline_anchor(struct timeline *timeline, const struct raw_times *raw)
{
	struct span within = host_span(timeline, raw);
	struct command quick = command_blank();
	struct rate rate = timeline_rate(&timeline->witness_origin,
					 &(struct reading){raw->witness, raw->host});

	timeline->driver_clock = (struct driver_clock){0};
	if (place_stamps(timeline, raw, &quick))
		within = command_span(&quick);
	if (timeline->witness.used) {
		if (timeline->witness.ns_per_tick != 1 && rate.doubt < 1e-3 && rate.ns_per_tick > 0)
			timeline->witness.ns_per_tick = rate.ns_per_tick;
		anchor(&timeline->witness, raw->witness, within);
	}
	timeline->nudged_ns = raw->host.end_ns;
	timeline->allowance_ns = MS;
}

/* How far to move `inner` so that it lies within `outer`, but no further than drift explains. */
static int64_t nudge(struct timeline *timeline, struct span inner, struct span outer)
{
	int64_t shift_ns =
		MAX(outer.start_ns - inner.start_ns, 0) + MIN(outer.end_ns - inner.end_ns, 0);

	shift_ns = CLAMP(shift_ns, -timeline->allowance_ns, timeline->allowance_ns);
	timeline->allowance_ns -= llabs(shift_ns);
	return shift_ns;
}

/* A kernel that seems to outlast its START and END shows that the witness's tick is too long. */
static void slow_witness(struct foreign_clock *witness, struct ticks ticks, struct span stamps)
{
	double share = ratio(span_length(stamps) + witness->resolution_ns,
			     span_length(on_timeline(witness, ticks)));

	if (witness->ns_per_tick == 1 || span_length(stamps) < MS || !(share < 1) ||
	    share < 1 - RATE_TOLERANCE)
		return;
	witness->ns_per_tick *= share;
	anchor(witness, ticks, stamps);
}

/* Cuts off what lies just outside START and END, which would show as false overlap. */
static struct span trim(struct span ran, struct span stamps, int64_t resolution_ns)
{
	int64_t outside_ns =
		MAX(stamps.start_ns - ran.start_ns, 0) + MAX(ran.end_ns - stamps.end_ns, 0);

	return outside_ns <= span_length(ran) / DRIFT_PARTS + 2 * resolution_ns
		       ? span_clip(ran, stamps)
		       : ran;
}

static void place_witness(struct timeline *timeline, const struct raw_times *raw,
			  struct command *command)
{
	struct host_times host = host_times(timeline, raw);
	struct span stamps = {command->start_ns, command->end_ns};
	struct foreign_clock *witness = &timeline->witness;
	struct span ran = on_timeline(witness, raw->witness);

	if (!timestamps_are_possible(ran, &host))
		return;
	if (command_stamped(command)) {
		slow_witness(witness, raw->witness, stamps);
		witness->anchor_ns += nudge(timeline, on_timeline(witness, raw->witness), stamps);
		ran = trim(on_timeline(witness, raw->witness), stamps, witness->resolution_ns);
	} else if (!timeline->driver.used) {
		timeline->host_offset_ns -= nudge(timeline, ran, host_span(timeline, raw));
	}
	command->ran_start_ns = ran.start_ns;
	command->ran_end_ns = ran.end_ns;
}

void timeline_place(struct timeline *timeline, const struct raw_times *raw, struct command *command)
{
	int64_t earned_ns = MAX(raw->host.end_ns - timeline->nudged_ns, 0) / DRIFT_PARTS;

	timeline->nudged_ns += earned_ns * DRIFT_PARTS;
	timeline->allowance_ns = MIN(timeline->allowance_ns + earned_ns, IMPOSSIBLE_NS);
	place_stamps(timeline, raw, command);
	if (timeline->witness.used && raw->witnessed)
		place_witness(timeline, raw, command);
	if (command->queued_ns == NO_TIME)
		command->queued_ns = host_span(timeline, raw).start_ns;
	command->seen_ns = host_span(timeline, raw).end_ns;
}
