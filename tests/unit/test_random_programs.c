/* The analysis of random programs, held against a brute-force version and against a recording. */
#include "../support/brute_force.h"
#include "../support/test.h"

#include "clgantt/analysis/order/happens_before.h"
#include "clgantt/formats/recording/recorder.h"
#include "clgantt/formats/table/columns.h"
#include "clgantt/formats/trace_file.h"
#include "clgantt/report/json_report.h"

#include <inttypes.h>
#include <stdio.h>

/* A program, with the analysis's answers and the brute-force ones. */
struct subject {
	struct random_program program;
	struct trace trace;
	struct analysis analysis;
	struct brute_force solution;
};

/* How often each answer was the only right one. */
static struct {
	uint64_t blockers[BLOCKER_COUNT], counted_as[BLOCKER_COUNT], parts[TIME_PART_COUNT];
	uint64_t work, ambiguous;
} seen;

static void print_record(const struct program_record *record)
{
	const struct command *command = &record->command;

	print_error("%4" PRIu32 " %-10s thread %u queue %2d %-12s called %" PRId64
		    " submit %" PRId64 " ran %" PRId64 " to %" PRId64 " waits for",
		    command->id, kind_names[command->kind], command->thread, record->queue,
		    queue_mode_names[command->queue_mode], program_called_ns(record),
		    MAX(command->submit_ns, 0), command->start_ns, command->end_ns);
	for (size_t i = 0; i < record->wait_count; i++)
		print_error(" %" PRIu32, record->waits[i]);
	print_error("\n");
}

/* Fails, and shows the records that lead up to the one with this id. */
static void PRINTF_LIKE(3)
	disagree(const struct subject *subject, size_t id, const char *format, ...)
{
	char text[256];

	TEXT_VFORMAT(text, sizeof(text), format);
	for (size_t i = id - MIN(id, 30); i < id; i++)
		print_record(&subject->program.records[i]);
	fail_msg("seed %" PRIu64 ", record %zu: %s", subject->program.seed, id, text);
}

static void count_if_single(uint64_t counts[BLOCKER_COUNT], unsigned blockers)
{
	for (unsigned blocker = 0; blocker < BLOCKER_COUNT; blocker++)
		counts[blocker] += blockers == BLOCKER_BIT(blocker);
}

/* The simulation and the closure apply the rules apart, so this tests the test. */
static void check_simulation(const struct subject *subject, const struct command *command)
{
	for (uint32_t id = 1; id < command->id; id++)
		if (happens_before(&subject->solution, id, command->id) &&
		    program_record_of(&subject->program, id)->done_ns > command->start_ns)
			disagree(subject, command->id, "it ran before %" PRIu32 " was done", id);
}

static void check_readiness(const struct subject *subject, uint32_t id)
{
	const struct expected_wait *expected = &subject->solution.waits[id - 1];
	const struct readiness *found = &trace_find(&subject->trace, id, NULL)->readiness;

	if (found->ready_ns != expected->ready_ns)
		disagree(subject, id, "ready at %" PRId64 " (%s), not %" PRId64, found->ready_ns,
			 blocker_names[found->blocker], expected->ready_ns);
	if (!(expected->blockers & BLOCKER_BIT(found->blocker)))
		disagree(subject, id, "the blocker is %s (record %" PRIu32 "), not one of %#x",
			 blocker_names[found->blocker], found->blocker_id, expected->blockers);
	if (found->blocker == BLOCKER_HOST_WAIT
		    ? !found->blocker_id ||
			      !may_have_held_enqueue(&subject->solution, found->blocker_id, id)
		    : found->blocker_id != expected->blocker_id)
		disagree(subject, id, "the blocker (%s) is record %" PRIu32 ", not %" PRIu32,
			 blocker_names[found->blocker], found->blocker_id, expected->blocker_id);
	count_if_single(seen.blockers, expected->blockers);
	seen.ambiguous += expected->blockers != BLOCKER_BIT(found->blocker);
	seen.work++;
}

/* Each count lies between the kernels that must have that blocker and those that may have it. */
static void check_counts(const struct subject *subject, const struct result *result)
{
	const uint64_t *found = result->figures.blockers.by_blocker;
	uint64_t least[BLOCKER_COUNT] = {0};
	uint64_t most[BLOCKER_COUNT] = {0};
	uint64_t kernels = 0;
	uint64_t counted = 0;

	for (size_t i = 0; i < subject->program.count; i++) {
		unsigned counted_as = subject->solution.waits[i].counted_as;

		if (!counted_as || subject->program.records[i].device != result->device->index)
			continue;
		kernels++;
		count_if_single(least, counted_as);
		for (unsigned blocker = 0; blocker < BLOCKER_COUNT; blocker++)
			most[blocker] += counted_as >> blocker & 1;
	}
	for (unsigned blocker = 0; blocker < BLOCKER_COUNT; blocker++) {
		if (found[blocker] < least[blocker] || found[blocker] > most[blocker])
			disagree(subject, subject->program.count,
				 "%" PRIu64 " kernels waited for %s, not %" PRIu64 " to %" PRIu64,
				 found[blocker], blocker_names[blocker], least[blocker],
				 most[blocker]);
		seen.counted_as[blocker] += least[blocker];
		counted += found[blocker];
	}
	assert_int_equal(counted, kernels);
	assert_int_equal(result->figures.kernels, kernels);
}

static void check_time(const struct subject *subject, const struct run_time *time)
{
	int64_t found[TIME_PART_COUNT] = {0};
	int64_t sum_ns = 0;

	for (unsigned part = 0; part < TIME_PART_COUNT; part++) {
		found[part == TIME_FIRST_LAUNCH ? TIME_LAUNCH : part] += time->parts[part].ns;
		sum_ns += time->parts[part].ns;
	}
	for (unsigned part = 0; part < TIME_PART_COUNT; part++) {
		if (found[part] != subject->solution.parts_ns[part])
			disagree(subject, subject->program.count,
				 "part %u of the time is %" PRId64 " ns, not %" PRId64, part,
				 found[part], subject->solution.parts_ns[part]);
		seen.parts[part] += found[part] > 0;
	}
	assert_int_equal(time->total_ns, subject->solution.total_ns);
	assert_int_equal(sum_ns, time->total_ns);
}

static void check_program(uint64_t seed, size_t calls)
{
	struct subject *subject = memory_zeroed(1, sizeof(*subject));

	subject->program = random_program_run(seed, calls);
	subject->solution = brute_force_solve(&subject->program);
	analysis_start(&subject->analysis, &subject->trace, true);
	random_program_feed(&subject->program, &subject->trace);
	for (size_t i = 0; i < subject->program.count; i++) {
		const struct command *command = &subject->program.records[i].command;

		if (command_is_work(command)) {
			check_simulation(subject, command);
			check_readiness(subject, command->id);
		}
	}
	assert_int_equal(subject->analysis.result_count, subject->program.device_count);
	for (size_t i = 0; i < subject->analysis.result_count; i++) {
		const struct result *result = subject->analysis.results[i];

		check_counts(subject, result);
		check_time(subject, &result->run.time);
	}
	analysis_free(&subject->analysis);
	trace_free(&subject->trace);
	brute_force_free(&subject->solution);
	random_program_free(&subject->program);
	free(subject);
}

/* Guards against a generator that has stopped producing some case. */
static void assert_all_cases_seen(uint64_t least)
{
	for (unsigned blocker = BLOCKER_QUEUE; blocker < BLOCKER_COUNT; blocker++) {
		if (seen.counted_as[blocker] < least)
			fail_msg("too few kernels waited for %s", blocker_names[blocker]);
		if (blocker < BLOCKER_DEVICE)
			assert_in_range(seen.blockers[blocker], least, UINT32_MAX);
	}
	for (unsigned part = 0; part <= TIME_HOST; part++)
		if (part != TIME_UNTIMED && part != TIME_FIRST_LAUNCH)
			assert_in_range(seen.parts[part], least, UINT32_MAX);
	/* Nearly every command has just one right answer. */
	assert_in_range(seen.ambiguous, 0, seen.work / 10);
}

static void short_programs_agree_with_brute_force(void **state)
{
	memset(&seen, 0, sizeof(seen));
	for (uint64_t seed = 1; seed <= 600; seed++)
		check_program(seed, 5 + seed % 100);
	assert_all_cases_seen(50);
}

static void long_programs_agree_with_brute_force(void **state)
{
	memset(&seen, 0, sizeof(seen));
	for (uint64_t seed = 2001; seed <= 2010; seed++)
		check_program(seed, 2500);
	assert_all_cases_seen(1);
}

/* Each record's set of all that it comes after, made from its edges alone. */
struct closure {
	const struct random_program *program;
	struct happens_before *graph;
	const struct brute_force *solution;
	uint64_t pairs;
};

/* What the host has learnt is no edge, so brute force is asked for the order of the device. */
static void check_closure(void *context, const struct ordered *ordered)
{
	struct closure *closure = context;
	struct node *node = happens_before_add(closure->graph, ordered);
	uint32_t id = ordered->command.id;

	for (uint32_t earlier = 1; node && earlier < id; earlier++) {
		const struct node *other = happens_before_awaited(closure->graph, earlier);
		bool found = other && record_set_before(node->ancestors, other->number + 1,
							closure->graph->now) == other->number;

		if (found != happens_before(closure->solution, earlier, id))
			fail_msg("seed %" PRIu64 ": %" PRIu32 " %s before %" PRIu32,
				 closure->program->seed, earlier, found ? "is not" : "is", id);
		closure->pairs += found;
	}
}

static void ignore_segment(void *context, const struct device_trace *device)
{
}

static void pass_to_order(void *order, const struct device_trace *device,
			  const struct command *command, struct id_list waits,
			  struct access_list accesses)
{
	order_add(order, device, command, waits, accesses);
}

/* Every third queue hides its mode, and every sixth program all of them. */
static void the_closure_of_the_edges_is_the_order(void **state)
{
	static struct trace trace;
	uint64_t pairs = 0;

	for (uint64_t seed = 4001; seed <= 4300; seed++) {
		struct random_program program = random_program_run(seed, 5 + seed % 150);

		for (struct program_record *record = program.records;
		     record < program.records + program.count; record++)
			if (seed % 6 == 0 || (seed + (uint64_t)record->queue) % 3 == 0)
				record->command.queue_mode = QUEUE_UNKNOWN;

		struct brute_force solution = brute_force_order(&program, false);
		struct closure closure = {&program, happens_before_new(), &solution};
		struct order *order = order_new(check_closure, &closure, true);

		trace_listen(&trace, (struct listener){order, ignore_segment, pass_to_order});
		random_program_feed(&program, &trace);
		order_finish(order);
		pairs += closure.pairs;
		trace_free(&trace);
		happens_before_free(closure.graph);
		brute_force_free(&solution);
		random_program_free(&program);
	}
	assert_in_range(pairs, 50000, UINT32_MAX);
}

/* The caller frees it. The trace and its analysis are freed. */
static char *report_text(struct analysis *analysis)
{
	struct trace *trace = analysis->trace;
	char *text = NULL;
	size_t size = 0;
	FILE *stream = open_memstream(&text, &size);

	report_json_write(analysis, json_null(), stream);
	fclose(stream);
	analysis_free(analysis);
	trace_free(trace);
	return text;
}

static char *report_while_recording(const struct random_program *program, const char *path)
{
	static struct trace trace;
	static struct analysis analysis;
	struct error error = {0};

	analysis_start(&analysis, &trace, true);

	struct recorder *recorder = recorder_open(&trace, path, true, &error);

	assert_non_null(recorder);
	random_program_feed(program, &trace);
	assert_true(recorder_close(recorder, &error));
	return report_text(&analysis);
}

static char *report_of_file(const char *path)
{
	static struct trace trace;
	static struct analysis analysis;
	struct error error = {0};
	FILE *file = fopen(path, "r");

	assert_non_null(file);
	analysis_start(&analysis, &trace, true);
	if (!trace_file_read(file, path, (struct supplement){0}, &trace, &error))
		fail_msg("%s", error.text);
	fclose(file);
	return report_text(&analysis);
}

static void a_recording_gives_the_report_of_the_live_run(void **state)
{
	for (uint64_t seed = 3001; seed <= 3030; seed++) {
		struct random_program program = random_program_run(seed, seed % 10 ? 150 : 2500);
		char *live = report_while_recording(&program, "recording.csv");
		char *reopened = report_of_file("recording.csv");
		size_t same = 0;

		while (live[same] && live[same] == reopened[same])
			same++;
		if (live[same] != reopened[same])
			fail_msg("seed %" PRIu64 ": live\n%.400s\nreopened\n%.400s", seed,
				 live + same - MIN(same, 200), reopened + same - MIN(same, 200));
		free(live);
		free(reopened);
		random_program_free(&program);
	}
}

TEST_MAIN(TEST(short_programs_agree_with_brute_force), TEST(long_programs_agree_with_brute_force),
	  TEST(the_closure_of_the_edges_is_the_order),
	  TEST(a_recording_gives_the_report_of_the_live_run))
