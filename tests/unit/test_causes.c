/* Causes compete for lost time: the leading one does not hang on a threshold or on the window. */
#include "../support/test.h"

#include "clgantt/analysis/analysis.h"

#include <stdlib.h>

enum { UNITS = 16, WATCHED = RECORDS_WAIT_LISTS | RECORDS_WAITS | RECORDS_SETUP, PROGRAMS = 3000 };

/* Two costs are close within this share of the working time. */
#define CLOSE 0.05

/* In each turn the host works, may upload, launches a kernel, and may wait for it. */
struct loop {
	double kernel_us, host_us, launch_us, upload_us;
	int turns, queues;
	unsigned records;
	bool finishes, barriers, no_queued;
};

static struct trace trace;
static struct analysis analysis;

static void add(struct command command, enum command_kind kind, const double us[3], double scale)
{
	static uint32_t last_id;
	struct device_trace *device = trace.devices[0];

	command.kind = (uint8_t)kind;
	command.id = ++last_id;
	command.thread = 1;
	command.name = history_name(&device->history, kind == COMMAND_WAIT ? "clFinish" : "work");
	if (!isnan(us[0]))
		command.queued_ns = command.submit_ns = llround(us[0] * scale * US);
	command.start_ns = llround(us[1] * scale * US);
	command.end_ns = llround(us[2] * scale * US);
	device_trace_add(device, &command, NO_WAITS);
}

/* The device runs one command at a time. All durations are multiplied by `scale`. */
static void play(struct loop loop, double scale, bool live)
{
	double now = 0;
	double done = 0;

	analysis_free(&analysis);
	trace_free(&trace);
	analysis_start(&analysis, &trace, !live);
	device_trace_open(trace_add_device(&trace, 1 << 15),
			  &(struct segment){1, {.compute_units = UNITS}, loop.records});
	for (int turn = 0; turn < loop.turns; turn++) {
		struct command work = command_blank();

		work.queue = (uint16_t)(turn % loop.queues);
		work.queue_mode = loop.barriers ? QUEUE_OUT_OF_ORDER : QUEUE_IN_ORDER;
		now += loop.host_us;
		if (loop.barriers)
			add(work, COMMAND_BARRIER, (double[]){now, now, now}, scale);
		if (loop.upload_us > 0) {
			struct command upload = work;
			double start = fmax(now, done) + loop.launch_us;

			upload.direction = DIRECTION_TO_DEVICE;
			upload.flags = COMMAND_PAGEABLE;
			upload.bytes = MIB;
			add(upload, COMMAND_TRANSFER,
			    (double[]){now, start, done = start + loop.upload_us}, scale);
		}

		double start = fmax(now, done) + loop.launch_us;

		done = start + loop.kernel_us;
		work.groups = 1;
		add(work, COMMAND_KERNEL,
		    (double[]){loop.no_queued ? (double)NAN : now, start, done}, scale);

		struct command wait = command_blank();

		wait.queue = HOST_LANE;
		wait.host_queue = (uint16_t)(work.queue + 1);
		if (loop.finishes && loop.records & RECORDS_WAITS)
			add(wait, COMMAND_WAIT, (double[]){NAN, now, done + 1}, scale);
		now = loop.finishes ? done + 1 : now;
	}
}

static const struct diagnosis *diagnose_loop(struct loop loop, double scale)
{
	play(loop, scale, false);
	trace_close(&trace);
	return &analysis.results[0]->diagnosis;
}

static const char *lead_of(const struct diagnosis *diagnosis)
{
	return diagnosis_lead(diagnosis) ? diagnosis_lead(diagnosis)->kind->id : "none";
}

static void long_idling_is_not_put_down_to_launching(void **state)
{
	for (int tenths = 499; tenths <= 501; tenths += 2) {
		struct loop loop = {tenths / 10.0, 2000, 5, .turns = 200, 1, .finishes = true};
		const struct diagnosis *diagnosis = diagnose_loop(loop, 1);

		assert_string_equal(lead_of(diagnosis), "host-wait");
		assert_null(diagnosis_find(diagnosis, "launch-bound"));
		assert_has(diagnosis->findings->text, "199 of 200 kernels");
		assert_true(diagnosis->findings->cost > 0.9);
		loop.no_queued = true;
		assert_string_equal(lead_of(diagnose_loop(loop, 1)), "idle-gaps");
	}
}

/* Each kernel is enqueued just before the one before it ends, or just after. */
static void barriers_are_named_whether_or_not_the_host_keeps_ahead(void **state)
{
	for (int host_us = 990; host_us <= 1030; host_us += 10) {
		struct loop loop = {1000, host_us, 5, .turns = 40, 1, WATCHED, .barriers = true};
		const struct diagnosis *diagnosis = diagnose_loop(loop, 1);

		assert_string_equal(lead_of(diagnosis), "dependency");
		assert_has(diagnosis->findings->text, "39 of 40 kernels wait behind a barrier");
	}
}

static const struct diagnosis *diagnose_last_two_seconds(struct loop loop)
{
	static struct result result;

	play(loop, 1, true);

	const struct segment_range *range = history_current(&trace.devices[0]->history);
	struct span window = {range->span.end_ns - 2 * SECOND, range->span.end_ns};

	analysis_observe(&analysis, trace.devices[0], range, window, &result);
	result_diagnose(&result, NAN);
	assert_true(result.run.whole_time.total_ns > 30 * SECOND);
	return &result.diagnosis;
}

static void live_findings_are_of_one_span(void **state)
{
	struct loop late = {1000, 10000, 5, .turns = 4000, 1, WATCHED};
	struct loop uploads = {6000, 1, 5, 4000, 4000, 1, WATCHED, .finishes = true};
	const struct diagnosis *diagnosis = diagnose_last_two_seconds(late);

	assert_string_equal(lead_of(diagnosis), "host-bound");
	assert_has(diagnosis->findings->text, "before 199 of 200 kernels");
	diagnosis = diagnose_last_two_seconds(uploads);
	assert_non_null(diagnosis_find(diagnosis, "pageable-memory"));
	assert_about(diagnosis_find(diagnosis, "pageable-memory")->cost, 0.4, 0.01);
}

/* Half of them lie just under a length at which some rule changes its mind. */
static double random_us(unsigned short seed[3])
{
	static const double edges[] = {10, 20, 25, 50, 100, 1000, 3000};

	return nrand48(seed) % 2 ? 0.995 * edges[(size_t)nrand48(seed) % COUNT_OF(edges)]
				 : pow(4000, erand48(seed));
}

static struct loop random_loop(unsigned short seed[3])
{
	static const unsigned records[] = {0, RECORDS_WAIT_LISTS, WATCHED};
	struct loop loop = {.turns = 24};

	loop.kernel_us = random_us(seed);
	loop.host_us = nrand48(seed) % 3 ? random_us(seed) : 1;
	loop.launch_us = nrand48(seed) % 2 ? random_us(seed) : 3;
	loop.upload_us = nrand48(seed) % 4 ? 0 : random_us(seed);
	loop.queues = nrand48(seed) % 2 ? 1 : 4;
	loop.records = records[nrand48(seed) % 3];
	loop.finishes = nrand48(seed) % 2;
	loop.barriers = loop.records && nrand48(seed) % 4 == 0;
	loop.no_queued = !loop.records && nrand48(seed) % 3 == 0;
	return loop;
}

/* What it is ranked by. A cause that is not raised may be just short of mattering. */
static double worth(const struct diagnosis *diagnosis, const char *id)
{
	const struct finding *finding = diagnosis_find(diagnosis, id);
	const struct prediction *prediction = &diagnosis->prediction;

	return fmax(COST_LEAST, finding ? finding_worth(finding, prediction) : 0);
}

static void one_percent_swaps_the_lead_only_between_close_costs(void **state)
{
	static struct diagnosis before;
	unsigned short seed[3] = {20};
	uint64_t leads = 0;
	int swaps = 0;

	for (int i = 0; i < PROGRAMS; i++) {
		struct loop loop = random_loop(seed);

		diagnosis_copy(&before, diagnose_loop(loop, 1));

		const struct diagnosis *after = diagnose_loop(loop, 1.01);
		const char *was = lead_of(&before);
		const char *is = lead_of(after);

		leads |= after->count ? FINDING_BIT(after->findings->number) : 0;
		if (worth(&before, was) - worth(&before, is) <= CLOSE &&
		    worth(after, is) - worth(after, was) <= CLOSE)
			continue;
		print_error("%d: kernel %.1f host %.1f launch %.1f upload %.1f queues %d records "
			    "%u finishes %d barriers %d: %s %.2f, then %.2f; %s %.2f, then %.2f\n",
			    i, loop.kernel_us, loop.host_us, loop.launch_us, loop.upload_us,
			    loop.queues, loop.records, loop.finishes, loop.barriers, was,
			    worth(&before, was), worth(after, was), is, worth(&before, is),
			    worth(after, is));
		swaps++;
	}
	assert_int_equal(swaps, 0);
	assert_true(__builtin_popcountll(leads) >= 8);
}

TEST_MAIN(TEST(long_idling_is_not_put_down_to_launching),
	  TEST(barriers_are_named_whether_or_not_the_host_keeps_ahead),
	  TEST(live_findings_are_of_one_span),
	  TEST(one_percent_swaps_the_lead_only_between_close_costs))
