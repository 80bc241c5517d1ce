#include "clgantt/device/pump.h"

#include "clgantt/base/clock.h"
#include "clgantt/device/load.h"
#include "clgantt/device/streams.h"

#define HEALTH_PERIOD_NS (100 * MS)

enum { BATCH_LEAST = 32 };

struct pump {
	struct plan *plan;
	struct streams *streams;
	struct feed *feed;
	struct health health;
	struct load_meter load;
	int64_t reported_ns;
	int64_t recent_ns[STEPS_MAX]; /* a moving mean of each step's length */
};

/*
 * Short enough to refill a stream before it runs dry, or to time a completion by the host's clock.
 */
static int64_t nap_ns(const struct plan *plan)
{
	const struct device_facts *device = &plan->rig->device.facts;
	const struct settings *settings = &plan->workload.settings;
	int64_t spare = settings->sync == SYNC_WAIT ? 0 : workload_depth(&plan->workload) - 1;
	int64_t shortest_ns = SECOND;

	for (unsigned i = 0; i < plan->segment.step_count; i++)
		shortest_ns = MIN(shortest_ns, plan->jobs[i].solo_ns);
	if (!spare || plan->segment.evidence == EVIDENCE_WALL)
		return CLAMP(shortest_ns / 25, 10 * US, MS);
	/* On a CPU each waking interrupts a kernel, and streams that take turns last longer. */
	if (device->cpu)
		spare *= 2 * MAX(settings->queues / MAX(device->compute_units, 1), 1);
	return CLAMP(shortest_ns * spare / 4, 10 * US, 2 * MS);
}

/*
 * If a step's launches keep beating their time alone, that was measured while the device's clocks
 * were low or the machine was busy.
 */
static int64_t solo_time(struct pump *pump, const struct command *command)
{
	int64_t measured_ns = pump->plan->jobs[command->name].solo_ns;
	int64_t length_ns = span_length(command_span(command));
	int64_t *recent_ns = &pump->recent_ns[command->name];

	if (!command_timed(command))
		return measured_ns;
	*recent_ns = *recent_ns ? (7 * *recent_ns + length_ns) / 8 : length_ns;
	return MIN(measured_ns, *recent_ns + *recent_ns / 50);
}

/* A time alone that was measured on a busy machine may be far longer than this launch. */
static bool held_host(const struct pending *pending)
{
	const struct command *command = &pending->command;
	int64_t call_ns = pending->returned_ns - pending->flight.times.host.start_ns;

	return 2 * call_ns >= command->solo_ns ||
	       (command_timed(command) && call_ns >= span_length(command_span(command)));
}

static void land(struct pump *pump, struct pending *pending)
{
	const struct settings *settings = &pump->plan->workload.settings;
	struct rig *rig = pump->plan->rig;
	struct command *command = &pending->command;
	struct flight *flight = &pending->flight;

	flight_land(flight, rig->timeline.driver.used, &pump->health);
	timeline_place(&rig->timeline, &flight->times, command);
	command->solo_ns = solo_time(pump, command);
	if (settings->profiling && !command_stamped(command))
		command->flags |= COMMAND_BAD_STAMPS;
	if (settings->sync != SYNC_WAIT && held_host(pending))
		command->flags |= COMMAND_HELD_HOST;
	if (command_witnessed(command))
		pump->health.dropped_unit_spans += witness_trace_units(
			&rig->units, &rig->device, &rig->timeline.witness, flight->slot->block.host,
			command, &pump->feed->unit_spans);
}

static bool land_through(struct pump *pump, unsigned stream, const struct pending *herald,
			 struct error *error)
{
	if (!flight_await(&herald->flight, error))
		return false;
	while (!herald->landed) {
		land(pump, streams_oldest(pump->streams, stream));
		streams_retire(pump->streams, stream);
	}
	return true;
}

/* Also if the event, or the asking, has failed: landing it then gives the error. */
static bool is_over(const struct pending *pending)
{
	cl_int state = CL_COMPLETE;

	clGetEventInfo(flight_last_event(&pending->flight), CL_EVENT_COMMAND_EXECUTION_STATUS,
		       sizeof(state), &state, NULL);
	return state <= CL_COMPLETE;
}

/*
 * In a hurry the newest comes first: one poll and one wait then serve for all, and NVIDIA tells the
 * times of a drained queue five times as fast.
 */
static struct pending *find_over(struct streams *streams, unsigned stream)
{
	for (int newest = streams->hurried; newest >= 0; newest--) {
		struct pending *herald = streams_herald(streams, stream, newest);

		if (herald && is_over(herald))
			return herald;
	}
	return NULL;
}

static bool poll_streams(struct pump *pump, struct error *error)
{
	const struct pending *pending = NULL;

	for (unsigned stream = 0; stream < pump->streams->count; stream++)
		while ((pending = find_over(pump->streams, stream)))
			if (!land_through(pump, stream, pending, error))
				return false;
	return true;
}

/* Between tiny kernels on a CPU, naps take more from the device than draining a deep stream does.
 */
static bool waits_by_the_batch(const struct pump *pump)
{
	return pump->plan->rig->device.facts.cpu && pump->streams->hurried &&
	       pump->streams->depth >= BATCH_LEAST;
}

static bool wait_for_oldest(struct pump *pump, struct error *error)
{
	struct pending *oldest = NULL;
	unsigned owner = 0;

	for (unsigned stream = 0; stream < pump->streams->count; stream++) {
		struct pending *pending =
			streams_herald(pump->streams, stream, waits_by_the_batch(pump));

		if (pending && (!oldest || pending->returned_ns < oldest->returned_ns)) {
			oldest = pending;
			owner = stream;
		}
	}
	return !oldest || land_through(pump, owner, oldest, error);
}

static void report_health(struct pump *pump, bool last)
{
	int64_t now_ns = clock_now_ns();

	if (!last && now_ns - pump->reported_ns < HEALTH_PERIOD_NS)
		return;
	pump->reported_ns = now_ns;
	if (pump->plan->rig->device.facts.cpu)
		pump->health.other_load = load_measure(&pump->load, now_ns, last);
	ring_push(&pump->feed->healths, &pump->health);
}

static bool collect(struct pump *pump, struct error *error)
{
	uint64_t in_flight = pump->streams->in_flight;
	const struct command *command = NULL;

	if (!poll_streams(pump, error))
		return false;
	if (pump->streams->in_flight == in_flight) {
		/* Intel's CPU runtime runs kernels on the thread that waits, so sleeping would idle
		 * a core. */
		if (!pump->plan->rig->device.needs_waiter && !waits_by_the_batch(pump))
			clock_sleep(nap_ns(pump->plan));
		else if (!wait_for_oldest(pump, error))
			return false;
	}
	while ((command = streams_pass_on(pump->streams)))
		pump->health.dropped += !ring_push(&pump->feed->commands, command);
	return true;
}

static bool cycle(struct pump *pump, struct quota quota, struct overseer overseer,
		  struct error *error)
{
	struct streams *streams = pump->streams;
	int64_t until_ns = quota.time_ns ? clock_now_ns() + quota.time_ns : INT64_MAX;
	uint64_t kernel_limit = quota.kernels ? (uint64_t)quota.kernels : UINT64_MAX;

	for (;;) {
		if (!streams_fill(streams, kernel_limit, error))
			return false;

		uint64_t in_flight = streams->in_flight;

		if (!in_flight)
			return true;
		if (!collect(pump, error))
			return false;
		report_health(pump, false);
		if (!overseer.carry_on(overseer.context, streams->in_flight < in_flight) ||
		    clock_now_ns() >= until_ns)
			kernel_limit = 0;
	}
}

bool pump_run(struct plan *plan, uint32_t number, struct quota quota, struct overseer overseer,
	      struct feed *feed, struct error *error)
{
	struct pump pump = {.plan = plan, .feed = feed, .health = plan->health};

	plan->segment.number = number;
	pump.health.segment = number;
	if (!ring_push(&feed->segments, &plan->segment))
		return error_set(error, "the settings changed faster than they could be shown");
	pump.streams = streams_new(plan);
	report_health(&pump, false);

	bool done = cycle(&pump, quota, overseer, error);

	report_health(&pump, true);
	streams_free(pump.streams);
	return done;
}
