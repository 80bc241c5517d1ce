/* Each case lists every finding that it must raise, so each also shows that no other is raised. */
#include "../support/test.h"

#include "clgantt/analysis/analysis.h"
#include "clgantt/analysis/findings/steady_diagnosis.h"

enum { COMMANDS = 48, UNITS = 16 };

/* Kernels run in rounds. A member that is 0 has the value of a healthy run. */
struct story {
	const char *verdict, *findings;
	int queues, at_once, groups;
	int64_t length_ns, solo_ns, gap_ns;
	bool out_of_order, refuses, cpu, no_witness, no_times, no_queued;
	bool host_waits, late_submit, chained, barriers, early_start, shared_end, bad_stamps,
		disordered;
	int in_a_row; /* so many kernels come from one queue before the next has its turn */
	bool fed_in_turn, fed_at_once, late_once, copy_queue, overlaps_once;
	int held_every; /* so many kernels hold the host once */
	double twin, other_load;
	uint64_t mismatches;
};

static const struct story stories[] = {
	{"concurrent", ""},
	{"concurrent", "", .queues = 1, .out_of_order = true},
	{"concurrent", "", .no_witness = true},
	{"concurrent", "", .no_times = true},
	{"concurrent", "", .refuses = true, .twin = 4},
	{"concurrent", "", .queues = 32, .at_once = 16},
	{"concurrent", "", .groups = UNITS, .solo_ns = MS / 2},
	{"serial", "in-order-queue", .queues = 1, .at_once = 1},
	{"serial", "in-order-queue", .queues = 1, .at_once = 1, .no_times = true,
	 .solo_ns = 2 * MS},
	{"serial", "in-order-queue out-of-order-unsupported", .queues = 1, .at_once = 1,
	 .refuses = true},
	{"serial", "out-of-order-ignored", .queues = 1, .at_once = 1, .out_of_order = true},
	{"serial", "driver-serialises", .at_once = 1},
	{"serial", "driver-serialises", .at_once = 1, .no_times = true},
	{"serial", "driver-serialises", .at_once = 1, .twin = 1.02},
	{"serial", "driver-serialises", .at_once = 1, .cpu = true},
	{"serial", "", .at_once = 1, .cpu = true, .overlaps_once = true},
	{"serial", "", .at_once = 1, .cpu = true, .length_ns = 55 * US, .gap_ns = US},
	{"serial", "", .at_once = 1, .no_queued = true},
	{"serial", "", .at_once = 1, .groups = UNITS - 1},
	{"serial", "profiling-serialises", .at_once = 1, .twin = 3},
	{"no-gain", "", .solo_ns = MS / 4, .twin = 3},
	{"serial", "saturated", .at_once = 1, .groups = UNITS},
	{"no-gain", "saturated", .groups = UNITS, .solo_ns = MS / 4},
	{"loss", "saturated", .groups = UNITS, .solo_ns = MS * 85 / 400},
	{"no-gain", "saturated", .groups = UNITS, .solo_ns = MS * 95 / 400},
	{"no-gain", "saturated", .groups = UNITS, .solo_ns = MS * 85 / 400, .cpu = true},
	{"loss", "saturated", .groups = UNITS, .solo_ns = MS / 8, .cpu = true},
	{"no-gain", "other-load", .solo_ns = MS / 8, .other_load = 1},
	{"no-gain", "other-load", .solo_ns = MS / 4, .other_load = 1},
	{"unverified", "saturated", .groups = 32 * UNITS, .cpu = true, .solo_ns = MS / 3},
	{"concurrent", "queue-limit", .queues = 12},
	{"concurrent", "", .queues = 12, .host_waits = true},
	{"serial", "dependency", .queues = 1, .at_once = 1, .out_of_order = true, .chained = true},
	{"concurrent", "dependency", .barriers = true},
	{"serial", "host-wait", .at_once = 1, .host_waits = true},
	{"serial", "host-wait", .at_once = 1, .in_a_row = 12, .fed_in_turn = true},
	{"serial", "host-wait", .at_once = 1, .in_a_row = 40, .fed_in_turn = true},
	{"serial", "driver-serialises", .at_once = 1, .in_a_row = 12, .fed_at_once = true},
	{"serial", "driver-serialises", .at_once = 1, .in_a_row = 40, .fed_at_once = true},
	/* One long gap is no habit. */
	{"serial", "driver-serialises", .at_once = 1, .late_once = true},
	{"serial", "in-order-queue", .queues = 1, .at_once = 1, .copy_queue = true},
	{"serial", "host-wait", .at_once = 1, .host_waits = true, .held_every = 3},
	{"serial", "driver-serialises", .at_once = 1, .host_waits = true, .held_every = 1},
	{"serial", "host-wait", .at_once = 1, .host_waits = true, .held_every = 1,
	 .gap_ns = 9 * MS},
	{"concurrent", "host-wait", .host_waits = true, .gap_ns = MS},
	{"concurrent", "late-flush", .late_submit = true, .gap_ns = MS},
	{"concurrent", "idle-gaps", .gap_ns = MS},
	{"serial", "launch-bound", .at_once = 1, .length_ns = 2 * US, .gap_ns = 20 * US},
	{"serial", "launch-bound", .at_once = 1, .length_ns = 20 * US, .gap_ns = 20 * US},
	{"serial", "launch-bound", .at_once = 1, .length_ns = 8 * US, .gap_ns = US},
	{"serial", "", .at_once = 1, .length_ns = 20 * US, .gap_ns = US},
	{"serial", "host-wait", .at_once = 1, .groups = UNITS, .host_waits = true},
	{"serial", "saturated early-start-stamps", .at_once = 1, .groups = 100,
	 .early_start = true},
	{"unknown", "batched-timestamps in-order-queue", .queues = 1, .at_once = 1,
	 .shared_end = true, .no_witness = true},
	{"serial", "batched-timestamps in-order-queue", .queues = 1, .at_once = 1,
	 .shared_end = true},
	{"concurrent", "bad-timestamps", .bad_stamps = true},
	{"concurrent", "bad-timestamps", .disordered = true},
	{"concurrent", "wrong-results", .mismatches = 1},
};

static void spoil(const struct story *story, int index, int64_t period_ns, struct command *command)
{
	if (story->host_waits)
		command->queued_ns = command->submit_ns = command->start_ns - US;
	if (story->held_every && index % story->held_every == 0)
		command->flags |= COMMAND_HELD_HOST;
	if (story->late_submit)
		command->submit_ns = command->start_ns;
	if (story->early_start)
		command->start_ns = command->submit_ns;
	if (story->shared_end)
		command->end_ns += (3 - index % 4) * period_ns;
	if (story->disordered)
		command->submit_ns = command->queued_ns - US;
	if (story->no_queued)
		command->queued_ns = command->submit_ns = NO_TIME;
	if (story->no_witness || story->no_times)
		command->ran_start_ns = command->ran_end_ns = NO_TIME;
	if (story->no_times)
		command->seen_ns = command->end_ns;
	if (story->bad_stamps || story->no_times)
		command->submit_ns = command->start_ns = command->end_ns = NO_TIME;
}

static void feed(const struct story *story, int index, int64_t period_ns, struct command *command)
{
	int late_from = COMMANDS / 2;

	if (story->in_a_row)
		command->queue = (uint16_t)(index / story->in_a_row);
	if (story->fed_at_once)
		command->queued_ns = SECOND - MS;
	if (story->fed_in_turn)
		command->queued_ns =
			command->start_ns - index % story->in_a_row * period_ns - 2 * US;
	if (story->late_once && index >= late_from) {
		command->ran_start_ns = command->start_ns += 10 * period_ns;
		command->ran_end_ns = command->end_ns += 10 * period_ns;
		command->queued_ns =
			command->start_ns - MIN(index - late_from, 3) * period_ns - 2 * US;
	}
	if (story->overlaps_once && index == 1)
		command->ran_start_ns = command->start_ns -= period_ns / 2;
	if (story->copy_queue && index == 1) {
		command->kind = COMMAND_TRANSFER;
		command->queue = 1;
	}
	command->submit_ns = command->queued_ns + US;
}

static struct command command_of(const struct story *story, int index)
{
	int at_once = story->at_once ? story->at_once : 4;
	int64_t length_ns = story->length_ns ? story->length_ns : MS;
	int64_t period_ns = length_ns + (story->gap_ns ? story->gap_ns : 10 * US);
	int64_t start_ns = SECOND + index / at_once * period_ns + index % at_once * 100;
	struct command command = command_blank();

	command.queued_ns = MAX(start_ns - 3 * period_ns, SECOND - 10 * US);
	command.start_ns = command.ran_start_ns = start_ns;
	command.end_ns = command.ran_end_ns = start_ns + length_ns;
	command.solo_ns = story->solo_ns ? story->solo_ns : length_ns;
	command.groups = story->groups ? (uint32_t)story->groups : 1;
	command.queue = (uint16_t)(index % (story->queues ? story->queues : 4));
	command.queue_mode = story->out_of_order ? QUEUE_OUT_OF_ORDER : QUEUE_IN_ORDER;
	command.flags = (story->late_submit ? 0 : COMMAND_FLUSHED) |
			(story->bad_stamps ? COMMAND_BAD_STAMPS : 0);
	if (story->barriers && index % at_once) {
		command.end_ns = command.ran_end_ns = start_ns + length_ns / 2;
		command.solo_ns /= 2;
	}
	feed(story, index, period_ns, &command);
	spoil(story, index, period_ns, &command);
	return command;
}

/* With barriers, a marker ends each round of four. */
static void add_commands(const struct story *story, struct device_trace *device)
{
	struct command marker = command_blank();
	uint32_t id = 0;

	marker.kind = COMMAND_MARKER;
	marker.flags = COMMAND_ENDS_ROUND;
	for (int i = 0; i < COMMANDS; i++) {
		struct command command = command_of(story, i);
		uint32_t awaited = story->chained ? id : marker.id;

		command.id = ++id;
		device_trace_add(device, &command, (struct id_list){awaited > 0, &awaited});
		if (!story->barriers || i % 4 < 3)
			continue;
		marker.id = ++id;
		device_trace_add(device, &marker,
				 (struct id_list){4, (uint32_t[]){id - 4, id - 3, id - 2, id - 1}});
	}
}

static void diagnose_story(const struct story *story, struct diagnosis *diagnosis)
{
	struct segment segment = {.number = 1,
				  .records = RECORDS_WAIT_LISTS,
				  .has_settings = true,
				  .device = {.compute_units = UNITS,
					     .cpu = story->cpu,
					     .refuses_out_of_order = story->refuses}};
	struct trace trace = {0};
	struct device_trace *device = trace_add_device(&trace, COMMANDS);
	struct analysis analysis;

	settings_defaults(&segment.settings);
	analysis_start(&analysis, &trace, true);
	device_trace_open(device, &segment);
	add_commands(story, device);
	device_trace_note_health(device, &(struct health){.mismatches = story->mismatches,
							  .other_load = story->other_load});
	trace_close(&trace);

	struct result *result = analysis.results[0];

	result_diagnose(result, story->twin > 0 ? story->twin : (double)NAN);
	diagnosis_copy(diagnosis, &result->diagnosis);
	analysis_free(&analysis);
	trace_free(&trace);
}

static void each_story_gets_exactly_its_findings(void **state)
{
	/* These need a whole program, and have their stories in test_programs.c or tests/known. */
	static const char *const elsewhere[] = {"rebuilds",
						"allocations",
						"host-bound",
						"pageable-memory",
						"transfer-bound",
						"copies-not-overlapped",
						"stuck",
						"race",
						"possible-race",
						"leak",
						"missing-flush",
						"needless-dependency",
						"host-memory-in-use",
						"still-mapped",
						"shared-kernel",
						"crashed",
						"unfinished",
						"failed-call",
						"small-groups",
						"few-groups",
						"small-calls",
						"redundant-transfers",
						"devices-take-turns",
						"backlog"};
	static struct diagnosis diagnosis;
	uint64_t ever = 0;

	for (size_t i = 0; i < COUNT_OF(stories); i++) {
		char got[256];
		char expected[256];

		diagnose_story(&stories[i], &diagnosis);
		TEXT_SET(expected, "%zu %s:%s%s", i, stories[i].verdict,
			 *stories[i].findings ? " " : "", stories[i].findings);
		TEXT_SET(got, "%zu %s:", i, verdict_word(diagnosis.verdict, diagnosis.loses));
		for (unsigned at = 0; at < diagnosis.count; at++) {
			TEXT_APPEND(got, " %s", diagnosis.findings[at].kind->id);
			assert_lacks(diagnosis.findings[at].text, "nan");
		}
		ever |= diagnosis_set(&diagnosis);
		assert_string_equal(got, expected);
	}
	for (size_t i = 0; i < COUNT_OF(elsewhere); i++)
		ever |= FINDING_BIT(finding_number(elsewhere[i]));
	assert_null(finding_kind_at(FINDINGS_MAX));
	for (unsigned number = 0; finding_kind_at(number); number++)
		assert_true(ever & FINDING_BIT(number));
}

static void the_sentence_gives_outcome_and_cause(void **state)
{
	static const struct {
		struct story story;
		const char *sentence;
	} cases[] = {
		{{.groups = UNITS, .solo_ns = MS / 4},
		 "Kernels overlap, 4.0 at once, for no gain: one kernel already fills all 16 "
		 "compute units."},
		{{.at_once = 1, .no_times = true, .queues = 1},
		 "No gain by the wall clock: all work is on one in-order queue."},
		{{.gap_ns = MS},
		 "Kernels overlap, 4.0 at once, and finish 4.0× as fast as one by one; but the "
		 "device is idle for 48% of the time."},
	};
	static struct diagnosis diagnosis;
	char text[512];

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		diagnose_story(&cases[i].story, &diagnosis);
		diagnosis_sentence(&diagnosis, text, sizeof(text));
		assert_string_equal(text, cases[i].sentence);
	}
}

static void a_passing_change_does_not_show(void **state)
{
	static struct steady_diagnosis steady;
	static struct diagnosis healthy;
	static struct diagnosis serial;

	diagnose_story(&(struct story){0}, &healthy);
	diagnose_story(&(struct story){.at_once = 1}, &serial);
	for (int i = 0; i < 21; i++) {
		steady_update(&steady, i % 2 ? &serial : &healthy);
		assert_int_equal(steady.shown.verdict, VERDICT_CONCURRENT);
		assert_null(diagnosis_find(&steady.shown, "driver-serialises"));
	}
	for (int i = 0; i < 3; i++)
		steady_update(&steady, &serial);
	assert_int_equal(steady.shown.verdict, VERDICT_SERIAL);
	assert_non_null(diagnosis_find(&steady.shown, "driver-serialises"));
}

TEST_MAIN(TEST(each_story_gets_exactly_its_findings), TEST(the_sentence_gives_outcome_and_cause),
	  TEST(a_passing_change_does_not_show))
