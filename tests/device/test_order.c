/* The worker's engine on real PoCL, with every command's times at hand. */
#include "../support/test.h"

#include "clgantt/analysis/analysis.h"
#include "clgantt/device/calibration.h"
#include "clgantt/device/launch_loop.h"

static struct device_context *context;
static struct trace trace;
static struct analysis analysis;
static int waiters, early_starts, syncs[COMMAND_KIND_COUNT];
static int64_t held_until_ns;

static void ignore_segment(void *unused, const struct device_trace *device)
{
}

/* A barrier or a marker holds the later kernels back until the last end so far. */
static void check_waits(void *unused, const struct device_trace *device,
			const struct command *command, struct id_list waits,
			struct access_list accesses)
{
	const struct history *history = &device->history;

	if (!command_is_work(command)) {
		syncs[command->kind]++;
		for (uint64_t index = 0; index < history->end; index++)
			held_until_ns = MAX(held_until_ns, history_at(history, index)->end_ns);
		return;
	}
	waiters += waits.count || held_until_ns;
	early_starts += held_until_ns > command->start_ns;
	for (size_t i = 0; i < waits.count; i++) {
		uint64_t awaited = 0;

		if (history_index_of(history, waits.ids[i], &awaited))
			early_starts += history_at(history, awaited)->end_ns > command->start_ns;
		else
			assert_true(syncs[COMMAND_MARKER]);
	}
}

static bool always(void *user_data, bool progressed)
{
	return true;
}

static const struct segment *run(const char *settings, int64_t kernels)
{
	static struct device_list list;
	struct settings chosen = {0};
	struct workload_loader loader;
	struct workload workload;
	struct error error = {0};
	struct feed feed;

	if (!context && discovery_list(&list, &error))
		context = device_context_open(&list.devices[0], (struct progress){0}, &error);
	analysis_free(&analysis);
	trace_free(&trace);
	trace_add_device(&trace, 4096);
	analysis_start(&analysis, &trace, true);
	trace_listen(&trace, (struct listener){NULL, ignore_segment, check_waits});
	waiters = early_starts = 0;
	held_until_ns = 0;
	memset(syncs, 0, sizeof(syncs));
	feed_init(&feed);
	assert_true(context && workload_loader_open(&loader, &error) &&
		    settings_parse_words(&chosen, settings, &error));
	assert_true(workload_loader_resolve(&loader, &chosen, &workload, &error));

	struct plan *plan = plan_new(context, &workload, SOLO_MEASURED, &error);

	assert_true(plan && launch_loop_run(plan, 1, (struct run_limit){.kernels = kernels},
					    (struct loop_control){always}, &feed, &error));
	feed_drain(&feed, trace.devices[0]);
	trace_close(&trace);
	assert_int_equal(analysis.results[0]->figures.kernels, kernels);
	assert_int_equal(analysis.results[0]->health.mismatches, 0);
	plan_free(plan);
	feed_free(&feed);
	workload_loader_free(&loader);
	return &history_current(&trace.devices[0]->history)->segment;
}

/* Returns the number of commands that had any to wait for. */
static int assert_waits_were_kept(void)
{
	const struct history *history = &trace.devices[0]->history;

	/* Missing times would pass for being in order. */
	for (uint64_t index = 0; index < history->end; index++)
		assert_true(command_stamped(history_at(history, index)));
	assert_int_equal(early_starts, 0);
	return waiters;
}

static void dependent_steps_stay_in_order_in_every_mode(void **state)
{
	static const struct {
		const char *settings;
		int least_waiters;
	} cases[] = {{"mix=pipeline", 60},
		     {"mix=long-short sync=barrier", 93},
		     {"mix=trio sync=chain", 93}};
	char settings[128];

	for (int mode = 0; mode < MODE_COUNT; mode++)
		for (size_t i = 0; i < COUNT_OF(cases); i++) {
			TEXT_SET(settings, "%s mode=%s queues=3 depth=8 kernel-time=300us",
				 cases[i].settings, mode_names[mode]);
			run(settings, 96);
			assert_true(assert_waits_were_kept() >= cases[i].least_waiters);
		}
}

static void a_named_buffer_keeps_its_users_in_order(void **state)
{
	file_write("k.cl", "kernel void bump(global int *a) { for (int i = 0; i < 99999; i++) "
			   "atomic_inc(a); }");
	file_write("k.ini", "[one]\nfile = k.cl\nkernel = bump\narg = buffer 4 sum\n[two]\nfile = "
			    "k.cl\nkernel = bump\narg = buffer 4 sum\n");
	run("mix=k.ini mode=out-of-order queues=1 depth=8 local-size=1", 20);
	assert_int_equal(assert_waits_were_kept(), 19);
	assert_int_equal(analysis.results[0]->figures.concurrency.peak, 1);
}

static void the_witness_lies_within_the_drivers_times(void **state)
{
	run("mix=alu kernel-time=1ms groups=3", 40);
	for (uint64_t index = 0; index < trace.devices[0]->history.end; index++) {
		const struct command *command = history_at(&trace.devices[0]->history, index);

		assert_true(command_witnessed(command) && command_stamped(command));
		assert_in_range(command->ran_start_ns, command->start_ns - MS, command->ran_end_ns);
		assert_true(command->ran_end_ns <= command->end_ns + MS);
	}
	assert_int_equal(context->units.thread_count, 2);
}

static void too_much_work_is_shortened(void **state)
{
	assert_near(run("mix=alu kernel-time=100us queues=1", 2)->work_share, 1);
	assert_near(run("mix=alu kernel-time=1s queues=1", 1)->work_share, 0.1);
	assert_near(run("mix=alu kernel-time=50ms queues=5 depth=4", 1)->work_share, 0.25);
}

static void the_worker_records_its_barriers_and_waits(void **state)
{
	static const struct {
		const char *settings;
		enum command_kind kind;
		int count;
	} cases[] = {{"sync=barrier mode=out-of-order", COMMAND_BARRIER, 8},
		     {"sync=barrier mode=multi-queue", COMMAND_MARKER, 8},
		     {"sync=wait mode=multi-queue", COMMAND_WAIT, 24}};
	char settings[128];

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		TEXT_SET(settings, "%s queues=3 kernel-time=300us", cases[i].settings);
		run(settings, 24);
		assert_int_equal(syncs[cases[i].kind], cases[i].count);
		assert_int_equal(assert_waits_were_kept(), 24 - 24 / cases[i].count);
	}
}

TEST_MAIN(TEST(the_worker_records_its_barriers_and_waits),
	  TEST(dependent_steps_stay_in_order_in_every_mode),
	  TEST(a_named_buffer_keeps_its_users_in_order),
	  TEST(the_witness_lies_within_the_drivers_times), TEST(too_much_work_is_shortened))
