/* The worker's inner loop: enqueue, poll or sleep, collect what has finished, and repeat. */
#include "clgantt/device/launch_loop.h"

#include "clgantt/base/clock.h"
#include "clgantt/device/cpu_load.h"
#include "clgantt/device/streams.h"

#define HEALTH_PERIOD_NS (100 * MS)

enum { BATCH_LEAST = 32 };

struct launch_loop {
	struct plan *plan;
	struct streams *streams;
	struct feed *feed;
	struct health health;
	struct cpu_load load;
	int64_t reported_ns;
	int64_t longest_ns;           /* of the steps' solo times */
	int64_t recent_ns[STEPS_MAX]; /* a moving mean of each step's length */
};

/*
 * The sleep between polls: short enough to refill a stream before it empties, and shorter still
 * where the host's clock has to time each completion.
 */
static int64_t poll_interval_ns(const struct plan *plan)
{
	const struct device_facts *device = &plan->context->device.facts;
	const struct settings *settings = &plan->workload.settings;
	int64_t spare = settings->sync == SYNC_WAIT ? 0 : workload_depth(&plan->workload) - 1;
	int64_t shortest_ns = SECOND;

	for (unsigned i = 0; i < plan->segment.step_count; i++)
		shortest_ns = MIN(shortest_ns, plan->prepared[i].solo_ns);
	if (!spare || plan->segment.evidence == EVIDENCE_WALL)
		return CLAMP(shortest_ns / 25, 10 * US, MS);
	/*
	 * On a CPU each wake-up interrupts a kernel, and streams that share a core take longer to
	 * empty, so sleep longer.
	 */
	if (device->cpu)
		spare *= 2 * MAX(settings->queues / MAX(device->compute_units, 1), 1);
	return CLAMP(shortest_ns * spare / 4, 10 * US, 2 * MS);
}

/*
 * The time that the command would take alone. If launches keep beating the calibrated time, that
 * was measured at low clocks or on a busy machine, so their recent mean replaces it.
 */
static int64_t solo_time(struct launch_loop *loop, const struct command *command)
{
	int64_t measured_ns = loop->plan->prepared[command->step].solo_ns;
	int64_t length_ns = span_length(command_span(command));
	int64_t *recent_ns = &loop->recent_ns[command->step];

	if (!command_timed(command))
		return measured_ns;
	*recent_ns = *recent_ns ? (7 * *recent_ns + length_ns) / 8 : length_ns;
	return MIN(measured_ns, *recent_ns + *recent_ns / 50);
}

/*
 * Whether the enqueue call lasted about as long as the kernel. The solo time may have been measured
 * on a busy machine and be far too long, so this launch's own length is tried too.
 */
static bool enqueue_blocked_host(const struct pending *pending)
{
	const struct command *command = &pending->command;
	int64_t call_ns = pending->returned_ns - pending->launch.times.host.start_ns;

	return 2 * call_ns >= command->solo_ns ||
	       (command_timed(command) && call_ns >= span_length(command_span(command)));
}

static void complete_command(struct launch_loop *loop, struct pending *pending)
{
	const struct settings *settings = &loop->plan->workload.settings;
	struct device_context *context = loop->plan->context;
	struct command *command = &pending->command;
	struct launch *launch = &pending->launch;

	launch_read_results(launch, context->timeline.driver.used, &loop->health);
	timeline_place(&context->timeline, &launch->times, command);
	command->solo_ns = solo_time(loop, command);
	command->enqueue_ns =
		(uint32_t)MIN(pending->returned_ns - launch->times.host.start_ns, UINT32_MAX);
	if (settings->profiling && !command_stamped(command))
		command->flags |= COMMAND_BAD_STAMPS;
	if (settings->sync != SYNC_WAIT && enqueue_blocked_host(pending))
		command->flags |= COMMAND_HELD_HOST;
	if (command_witnessed(command))
		loop->health.dropped_unit_spans += witness_trace_units(
			&context->units, &context->device, &context->timeline.witness,
			launch->slot->block.host, command, &loop->feed->unit_spans);
}

static void retire_up_to(struct launch_loop *loop, unsigned stream, const struct pending *awaited)
{
	while (!awaited->retired) {
		complete_command(loop, streams_oldest(loop->streams, stream));
		streams_retire(loop->streams, stream);
	}
}

static bool complete_up_to(struct launch_loop *loop, unsigned stream, const struct pending *polled,
			   struct error *error)
{
	if (!launch_wait(&polled->launch, error))
		return false;
	retire_up_to(loop, stream, polled);
	return true;
}

/* True also if the command or the query failed; launch_wait then reports the error. */
static bool is_complete(const struct pending *pending)
{
	cl_int state = CL_COMPLETE;

	clGetEventInfo(launch_last_event(&pending->launch), CL_EVENT_COMMAND_EXECUTION_STATUS,
		       sizeof(state), &state, NULL);
	return state <= CL_COMPLETE;
}

/* With batch polling, tries the newest command first: one poll and one wait then cover them all. */
static struct pending *find_complete(struct streams *streams, unsigned stream)
{
	for (int newest = streams->batch_polling; newest >= 0; newest--) {
		struct pending *polled = streams_pollable(streams, stream, newest);

		if (polled && is_complete(polled))
			return polled;
	}
	return NULL;
}

static bool poll_streams(struct launch_loop *loop, struct error *error)
{
	const struct pending *pending = NULL;

	for (unsigned stream = 0; stream < loop->streams->count; stream++)
		while ((pending = find_complete(loop->streams, stream)))
			if (!complete_up_to(loop, stream, pending, error))
				return false;
	return true;
}

/*
 * With tiny kernels on a CPU, waking up to poll costs the device more than letting a deep stream
 * drain, so the loop blocks on the newest command instead.
 */
static bool waits_by_the_batch(const struct launch_loop *loop)
{
	return loop->plan->context->device.facts.cpu && loop->streams->batch_polling &&
	       loop->streams->depth >= BATCH_LEAST;
}

static bool wait_for_oldest(struct launch_loop *loop, struct error *error)
{
	struct pending *oldest = NULL;
	unsigned owner = 0;

	for (unsigned stream = 0; stream < loop->streams->count; stream++) {
		struct pending *pending =
			streams_pollable(loop->streams, stream, waits_by_the_batch(loop));

		if (pending && (!oldest || pending->returned_ns < oldest->returned_ns)) {
			oldest = pending;
			owner = stream;
		}
	}
	return !oldest || complete_up_to(loop, owner, oldest, error);
}

/*
 * Whether all the commands in flight, one after another, take less time than the host has just
 * spent enqueueing. The streams are then about to run empty, whatever the host does next.
 */
static bool device_outruns_host(const struct launch_loop *loop, int64_t enqueueing_ns)
{
	return loop->streams->batch_polling &&
	       (int64_t)loop->streams->in_flight * loop->longest_ns <= enqueueing_ns;
}

/*
 * Waits for every stream before any result is read. NVIDIA returns timestamps five times as fast
 * once it knows that all of the context's queues are empty, not only the event's own.
 */
static bool wait_for_all(struct launch_loop *loop, struct error *error)
{
	const struct pending *newest[QUEUES_MAX];
	unsigned count = loop->streams->count;

	for (unsigned stream = 0; stream < count; stream++) {
		newest[stream] = streams_pollable(loop->streams, stream, true);
		if (newest[stream] && !launch_wait(&newest[stream]->launch, error))
			return false;
	}
	for (unsigned stream = 0; stream < count; stream++)
		if (newest[stream])
			retire_up_to(loop, stream, newest[stream]);
	return true;
}

static void report_health(struct launch_loop *loop, bool last)
{
	int64_t now_ns = clock_now_ns();

	if (!last && now_ns - loop->reported_ns < HEALTH_PERIOD_NS)
		return;
	loop->reported_ns = now_ns;
	if (loop->plan->context->device.facts.cpu && !loop->plan->context->device.remote)
		loop->health.other_load = cpu_load_measure(&loop->load, now_ns, 0, last);
	ring_push(&loop->feed->healths, &loop->health);
}

static bool collect(struct launch_loop *loop, int64_t enqueueing_ns, struct error *error)
{
	uint64_t in_flight = loop->streams->in_flight;

	if (device_outruns_host(loop, enqueueing_ns) ? !wait_for_all(loop, error)
						     : !poll_streams(loop, error))
		return false;
	if (loop->streams->in_flight == in_flight) {
		/*
		 * Intel's CPU runtime runs kernels on the thread that waits, so sleeping would
		 * idle a core.
		 */
		if (!loop->plan->context->device.needs_waiter && !waits_by_the_batch(loop))
			clock_sleep(poll_interval_ns(loop->plan));
		else if (!wait_for_oldest(loop, error))
			return false;
	}
	loop->health.dropped += streams_pass_on(loop->streams);
	return true;
}

static bool run_until_drained(struct launch_loop *loop, struct run_limit limit,
			      struct loop_control control, struct error *error)
{
	int64_t until_ns = limit.time_ns ? clock_now_ns() + limit.time_ns : INT64_MAX;
	uint64_t kernel_limit = limit.kernels ? (uint64_t)limit.kernels : UINT64_MAX;
	uint64_t burst = limit.burst ? (uint64_t)limit.burst : UINT64_MAX;

	for (;;) {
		struct streams *streams = loop->streams;
		int64_t start_ns = clock_now_ns();

		if (!streams_fill(streams, MIN(kernel_limit, burst), error))
			return false;

		uint64_t in_flight = streams->in_flight;

		if (!in_flight && streams->kernels >= kernel_limit)
			return true;

		if (!in_flight) {
			kernel_limit -= streams->kernels;
			streams_free(streams);
			loop->streams = streams_new(loop->plan, loop->feed);
			continue;
		}

		if (!collect(loop, streams->now_ns - start_ns, error))
			return false;
		report_health(loop, false);
		if (!control.keep_going(control.user_data, streams->in_flight < in_flight) ||
		    clock_now_ns() >= until_ns)
			kernel_limit = 0;
	}
}

bool launch_loop_run(struct plan *plan, uint32_t number, struct run_limit limit,
		     struct loop_control control, struct feed *feed, struct error *error)
{
	struct launch_loop loop = {.plan = plan, .feed = feed, .health = plan->health};

	plan->segment.number = number;
	loop.health.segment = number;
	for (unsigned i = 0; i < plan->segment.step_count; i++)
		loop.longest_ns = MAX(loop.longest_ns, plan->prepared[i].solo_ns);
	if (!ring_push(&feed->segments, &plan->segment))
		return error_set(error, "the settings changed faster than they could be shown");
	loop.streams = streams_new(plan, feed);
	report_health(&loop, false);

	bool done = run_until_drained(&loop, limit, control, error);

	report_health(&loop, true);
	streams_free(loop.streams);
	return done;
}
