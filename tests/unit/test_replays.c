/* What must hold of every replay, on seeded random programs. */
#include "../support/played_program.h"
#include "../support/random_program.h"
#include "../support/test.h"

#include "clgantt/analysis/replay/predicted_chart.h"
#include "clgantt/analysis/replay/replay.h"

enum { TASKS = 40, WORKS = 150, UNITS = 3 };

/* Tasks of one pool, with whole lengths, ready one after another. */
struct random_graph {
	int64_t length_ns[TASKS + 1], ready_ns[TASKS + 1], end_ns[TASKS + 1];
	uint32_t before[TASKS + 1][2];
};

/* Steps through time one nanosecond at a time. */
static void run_slowly(struct random_graph *graph, int64_t at_once)
{
	for (int64_t now_ns = 0, started = 0; started < TASKS; now_ns++)
		for (;;) {
			int64_t running = 0;
			uint32_t next = 0;

			for (uint32_t id = 1; id <= TASKS; id++) {
				const uint32_t *before = graph->before[id];
				bool cleared = (!before[0] || graph->end_ns[before[0]]) &&
					       (!before[1] || graph->end_ns[before[1]]);

				running += graph->end_ns[id] > now_ns;
				graph->ready_ns[id] =
					MAX(graph->end_ns[before[0]], graph->end_ns[before[1]]);
				if (!graph->end_ns[id] && cleared &&
				    graph->ready_ns[id] <= now_ns &&
				    (!next || graph->ready_ns[id] < graph->ready_ns[next]))
					next = id;
			}
			if (!next || running == at_once)
				break;
			graph->end_ns[next] = now_ns + graph->length_ns[next];
			started++;
		}
}

static void the_simulation_agrees_with_a_clock_that_ticks(void **state)
{
	struct simulation simulation = {0};

	for (uint64_t round = 1; round <= 100; round++) {
		uint64_t seed = round;
		struct random_graph graph = {0};
		uint16_t at_once = (uint16_t)(1 + random_below(&seed, 3));

		simulation_reset(&simulation);
		for (uint32_t id = 1; id <= TASKS; id++) {
			graph.length_ns[id] = 1 + random_below(&seed, 12);
			simulation_add(&simulation, graph.length_ns[id], 0);
			simulation.tasks[id].pool = 1;
			simulation.tasks[id].at_once = at_once;
			for (int i = 0; i < 2 && random_below(&seed, 3); i++) {
				graph.before[id][i] = (uint32_t)random_below(&seed, id);
				simulation_link(&simulation, graph.before[id][i], id, 0);
			}
		}
		run_slowly(&graph, at_once);
		assert_true(simulation_run(&simulation, 1) > 0);
		for (uint32_t id = 1; id <= TASKS; id++)
			assert_int_equal(simulation.tasks[id].end_ns, graph.end_ns[id]);
	}
	simulation_free(&simulation);
}

static void tasks_that_wait_for_each_other_give_no_time(void **state)
{
	struct simulation simulation = {0};
	uint32_t first = simulation_add(&simulation, 1, 0);
	uint32_t second = simulation_add(&simulation, 1, 0);

	simulation_link(&simulation, first, second, 0);
	simulation_link(&simulation, second, first, 0);
	assert_true(simulation_run(&simulation, 0) == NO_TIME);
	simulation_free(&simulation);
}

static struct access random_access(uint64_t *seed, int64_t objects, int64_t places)
{
	struct access access =
		played_access(1 + (uint64_t)random_below(seed, objects),
			      random_below(seed, 3) ? ACCESS_READ : ACCESS_MAY_WRITE);

	access.start = (uint64_t)random_below(seed, places);
	access.width = 1 + (uint64_t)random_below(seed, 4);
	return access;
}

/* Kernels that run one at a time, with waits in between, on ranges of a few buffers. */
static void play_random_kernels(struct played_program *program, uint64_t seed)
{
	int64_t objects = 1 + random_below(&seed, 6);
	int64_t places = 1 << random_below(&seed, 9);
	struct played_event last = {0};

	for (int i = 0; i < WORKS; i++) {
		struct played_work work = {100 * US + random_below(&seed, MS),
					   (uint16_t)random_below(&seed, 3),
					   1 + (uint32_t)random_below(&seed, UNITS),
					   {random_access(&seed, objects, places),
					    random_access(&seed, objects, places)},
					   last};

		last = played_enqueue(program, work);
		if (!random_below(&seed, 5))
			played_finish(program, work.queue);
		program->now_ns += random_below(&seed, 100 * US);
	}
	played_end(program);
}

/* Returns the sum of the kernels' lengths. */
static int64_t check_order(const struct replay *replay)
{
	const struct replay_step *steps = replay->section.steps;
	int64_t sum_ns = 0;

	for (uint32_t later = 1; later <= replay->section.count; later++) {
		struct command command = replay_command(replay, later);

		if (!command_is_work(&command))
			continue;
		sum_ns += span_length(command_span(steps[later].command));
		assert_true(command.start_ns >= command.queued_ns);
		assert_int_equal(command.end_ns - command.start_ns,
				 span_length(command_span(steps[later].command)));
		for (uint32_t earlier = 1; earlier < later; earlier++)
			if (command_is_work(steps[earlier].command) &&
			    accesses_conflict(steps[earlier].accesses, steps[later].accesses))
				assert_true(replay_command(replay, earlier).end_ns <=
					    command.start_ns);
	}
	return sum_ns;
}

static int most_at_once(const struct replay *replay)
{
	int most = 0;

	for (uint32_t one = 1; one <= replay->section.count; one++) {
		int64_t now_ns = replay_command(replay, one).start_ns;
		int running = 0;

		for (uint32_t other = 1; other <= replay->section.count; other++) {
			struct command command = replay_command(replay, other);

			running += command_is_work(&command) && command.start_ns <= now_ns &&
				   now_ns < command.end_ns;
		}
		most = MAX(most, running);
	}
	return most;
}

/* The bound is never beaten by the schedule that is drawn, and that keeps to the device's limit. */
static void no_change_breaks_a_dependency_or_overfills_the_device(void **state)
{
	int gains = 0;

	for (uint64_t seed = 1; seed <= 60; seed++) {
		struct played_program *program = played_begin(
			(struct device_facts){.compute_units = UNITS, .cpu = true}, WATCHED, NULL);
		struct replay replay = {{program->analysis.models, 1}};

		play_random_kernels(program, seed);
		replay_open(&replay, &program->analysis.log, 0, 1, 0);

		int64_t total_ns = program->result.run.time.total_ns;

		assert_int_equal(replay_run(&replay, 0).length_ns, total_ns);
		for (unsigned changes = 1; changes <= CHANGES_OF_ORDER; changes += 2) {
			replay.takes_turns = false;

			int64_t length_ns = replay_run(&replay, changes ^ seed % 2).length_ns;

			assert_in_range(length_ns, check_order(&replay) / UNITS, total_ns);
			replay.takes_turns = true;
			assert_in_range(replay_run(&replay, changes ^ seed % 2).length_ns,
					length_ns, total_ns);
			check_order(&replay);
			assert_in_range(most_at_once(&replay), 1, UNITS);
			gains += length_ns < total_ns * 9 / 10;
		}
		replay_close(&replay);
	}
	assert_true(gains > 60);
}

static bool has_cure(const struct diagnosis *diagnosis)
{
	for (unsigned i = 0; i < diagnosis->count; i++)
		if (diagnosis->findings[i].cure)
			return true;
	return false;
}

static void check_prediction(const struct analysis *analysis, const struct result *result)
{
	const struct prediction *prediction = &result->diagnosis.prediction;
	struct prediction_request request;

	assert_int_equal(prediction->total_ns, result->run.time.total_ns);
	/* Without a circle among its tasks, there is always a replay. */
	assert_true(prediction->replay_ns > 0 || !has_cure(&result->diagnosis));
	assert_in_range(prediction->together.ns, 0, prediction->total_ns);
	for (unsigned id = 0; id < result->diagnosis.count; id++)
		assert_in_range(result->diagnosis.findings[id].saving.ns, 0,
				prediction->together.ns);
	assert_true(analysis_request(analysis, result, &request));

	struct predicted_chart *chart = predicted_chart_new(&request, CHANGE_ENDLESS_DEVICE - 1);

	assert_int_equal(chart->trace.devices[0]->enqueued, result->device->enqueued);
	predicted_chart_free(chart);
}

/*
 * These have threads, user events, barriers and late flushes, and their driver holds ready work
 * back while other work runs.
 */
static void any_program_can_be_replayed_with_every_change(void **state)
{
	enum { PROGRAMS = 200 };
	int replayed = 0;

	for (uint64_t seed = 1; seed <= PROGRAMS; seed++) {
		struct random_program program = random_program_run(seed, 150);
		struct trace trace = {0};
		struct analysis analysis;

		analysis_start(&analysis, &trace, true);
		random_program_feed(&program, &trace);

		const struct result *result = analysis.results[analysis_largest(&analysis, NULL)];
		const struct prediction *prediction = &result->diagnosis.prediction;

		check_prediction(&analysis, result);
		assert_int_equal(prediction->status, PREDICTION_MADE);
		if (prediction->replay_ns)
			assert_about(ratio(prediction->replay_ns, prediction->total_ns), 1, 0.05);
		replayed += prediction->replay_ns > 0;
		analysis_free(&analysis);
		trace_free(&trace);
		random_program_free(&program);
	}
	assert_true(replayed > PROGRAMS / 2);
}

static void add_records(struct replay_log *log, uint32_t last_id)
{
	static const struct device_trace device;

	struct command command = command_blank();

	for (uint32_t id = (uint32_t)log->records + 1; id <= last_id; id++) {
		command.id = id;
		command.start_ns = id * US;
		command.end_ns = command.start_ns + US;
		replay_log_add(log, &(struct ordered){
					    command, {1, &(struct edge){id}}, .device = &device});
	}
}

static void a_copy_of_the_log_does_not_change(void **state)
{
	struct replay_log log = {0};

	add_records(&log, 3 * PAGE_RECORDS + 5);

	struct replay_log copy = replay_log_copy(&log);

	add_records(&log, 2 * LOG_PAGES * PAGE_RECORDS);
	assert_int_equal(log.page_count, LOG_PAGES);
	replay_log_free(&log);
	assert_int_equal(copy.page_count, 4);
	assert_int_equal(copy.entries[3].page->count, 5);
	assert_int_equal(log_page_edges(copy.entries[2].page, 7).each->from, 2 * PAGE_RECORDS + 8);
	replay_log_free(&copy);
}

TEST_MAIN(TEST(the_simulation_agrees_with_a_clock_that_ticks),
	  TEST(tasks_that_wait_for_each_other_give_no_time),
	  TEST(no_change_breaks_a_dependency_or_overfills_the_device),
	  TEST(any_program_can_be_replayed_with_every_change),
	  TEST(a_copy_of_the_log_does_not_change))
