/* Whole programs, as watch would record them, and exactly the findings that each must get. */
#include "../support/test.h"

#include "clgantt/analysis/analysis.h"

enum { UNITS = 16, FILLING = 64 * UNITS };

/* Each turn: build, allocate, work on the host, upload, launch, wait. A member of 0 is left out. */
struct program {
	const char *findings; /* in their order */
	const char *words;    /* in the summary, or in the text of the first finding */
	int turns;
	int64_t start_up_ns, build_ns, allocate_ns, host_ns, upload_ns;
	int64_t once_ns; /* on the host, before the third turn */
	uint32_t groups;
	int finish_skipped; /* in one turn of so many */
	bool same_code, finishes, polls, pageable, copy_queue, cpu, drops;
};

static const struct program programs[] = {
	{"saturated", "Nothing in its queues or waits is worth changing", .groups = FILLING},
	{"saturated", "worth changing", .groups = FILLING, .finishes = true, .host_ns = 30 * US},
	{"in-order-queue", "All 20 kernels"},
	{"host-wait in-order-queue", "saves about 680us of 21ms; curing all saves at most",
	 .finishes = true, .host_ns = 30 * US},
	{"host-wait saturated", "clFinish followed each of 20 launches", .groups = FILLING,
	 .finishes = true, .host_ns = 700 * US},
	{"host-wait saturated", "clGetEventInfo follows each launch", .groups = FILLING,
	 .polls = true, .host_ns = 700 * US},
	{"host-wait saturated", "the host waits in clFinish", .groups = FILLING, .finishes = true,
	 .finish_skipped = 4, .host_ns = 700 * US},
	{"host-bound", "before 19 of 20 kernels, for 24ms on average", .host_ns = 25 * MS},
	{"host-bound", "in its own code", .host_ns = 25 * MS, .finishes = true},
	{"", "Kernels run one at a time.", .host_ns = 25 * MS, .drops = true},
	{"saturated", "worth changing", .groups = FILLING, .once_ns = 30 * MS},
	{"rebuilds", "19 times between kernels, clBuildProgram", .build_ns = 50 * MS,
	 .same_code = true},
	{"rebuilds", "another version", .build_ns = 50 * MS},
	{"rebuilds", "7 times between kernels", .turns = 8, .build_ns = 50 * MS},
	{"", "drivers compile, took 98% of the run", .turns = 3, .build_ns = 50 * MS},
	{"allocations", "19 calls of clCreateBuffer", .allocate_ns = 20 * MS, .finishes = true},
	{"", "Only one kernel ran", .turns = 1, .build_ns = SECOND, .finishes = true},
	{"", "Most of the run lies before the first kernel", .start_up_ns = 60 * SECOND,
	 .finishes = true},
	{"copies-not-overlapped saturated", "take turns", .groups = FILLING, .upload_ns = 600 * US},
	{"saturated", "worth changing", .groups = FILLING, .upload_ns = 600 * US, .cpu = true},
	{"saturated", "The copies are hidden", .groups = FILLING, .upload_ns = 600 * US,
	 .copy_queue = true},
	{"transfer-bound saturated", "at 0.5GB/s", .groups = FILLING, .upload_ns = 4 * MS,
	 .copy_queue = true},
	{"pageable-memory transfer-bound saturated", "20 transfers of 1.91MiB", .groups = FILLING,
	 .upload_ns = 4 * MS, .copy_queue = true, .pageable = true},
};

struct player {
	struct device_trace *device;
	int64_t now_ns, busy_until_ns[2];
	uint32_t last_id;
};

static uint32_t add(struct player *player, struct command command, const char *name,
		    uint32_t awaited)
{
	command.id = ++player->last_id;
	command.name = history_name(&player->device->history, name);
	device_trace_add(player->device, &command, (struct id_list){awaited > 0, &awaited});
	return command.id;
}

static void call(struct player *player, enum command_kind kind, const char *name, int64_t length_ns,
		 struct command more, uint32_t awaited)
{
	struct command command = command_blank();

	if (length_ns <= 0)
		return;
	command.kind = (uint8_t)kind;
	command.queue = HOST_LANE;
	command.flags = more.flags;
	command.host_queue = more.host_queue;
	command.start_ns = player->now_ns;
	command.end_ns = player->now_ns += length_ns;
	add(player, command, name, awaited);
}

static struct command enqueue(struct player *player, uint16_t queue, int64_t free_ns,
			      int64_t length_ns)
{
	struct command command = command_blank();

	command.queue = queue;
	command.queue_mode = QUEUE_IN_ORDER;
	command.queued_ns = command.submit_ns = player->now_ns += US;
	command.start_ns = MAX(MAX(free_ns, player->now_ns), player->busy_until_ns[queue]) + 2 * US;
	command.end_ns = player->busy_until_ns[queue] = command.start_ns + length_ns;
	return command;
}

static void play_turn(struct player *player, const struct program *program, int turn)
{
	uint32_t upload_id = 0;

	call(player, COMMAND_BUILD, "clBuildProgram", program->build_ns,
	     (struct command){.flags = turn && program->same_code ? COMMAND_REPEATED : 0}, 0);
	call(player, COMMAND_SETUP, "clCreateBuffer", program->allocate_ns, (struct command){0}, 0);
	player->now_ns += program->host_ns + (turn == 2 ? program->once_ns : 0);
	if (program->upload_ns) {
		struct command upload = enqueue(player, program->copy_queue, 0, program->upload_ns);

		upload.kind = COMMAND_TRANSFER;
		upload.direction = DIRECTION_TO_DEVICE;
		upload.bytes = 2000000;
		upload.flags = program->pageable ? COMMAND_PAGEABLE : 0;
		upload_id = add(player, upload, "WriteBuffer", 0);
	}

	struct command kernel = enqueue(player, 0, player->busy_until_ns[1], MS);

	kernel.groups = program->groups ? program->groups : 1;

	uint32_t id = add(player, kernel, "work", upload_id);
	int64_t left_ns = kernel.end_ns + 5 * US - player->now_ns;

	if (program->finishes && (!program->finish_skipped || turn % program->finish_skipped))
		call(player, COMMAND_WAIT, "clFinish", left_ns, (struct command){.host_queue = 1},
		     0);
	if (program->polls)
		call(player, COMMAND_QUERY, "clGetEventInfo", left_ns, (struct command){0}, id);
}

static void play(const struct program *program, struct diagnosis *diagnosis)
{
	struct trace trace = {0};
	struct player player = {trace_add_device(&trace, 256)};
	struct analysis analysis;
	/* Only a program whose memory was checked gets the all-clear. */
	unsigned accesses = strstr(program->words, "worth changing") ? RECORDS_ACCESSES : 0;

	analysis_start(&analysis, &trace, true);
	device_trace_open(
		player.device,
		&(struct segment){1,
				  {.compute_units = UNITS, .cpu = program->cpu},
				  RECORDS_WAIT_LISTS | RECORDS_WAITS | RECORDS_SETUP | accesses});
	call(&player, COMMAND_SETUP, "clCreateContext", program->start_up_ns, (struct command){0},
	     0);
	for (int turn = 0; turn < (program->turns ? program->turns : 20); turn++)
		play_turn(&player, program, turn);
	device_trace_note_health(player.device,
				 &(struct health){.dropped = program->drops ? 5 : 0});
	trace_close(&trace);
	diagnosis_copy(diagnosis, &analysis.results[0]->diagnosis);
	analysis_free(&analysis);
	trace_free(&trace);
}

static void each_program_gets_exactly_its_findings(void **state)
{
	for (size_t i = 0; i < COUNT_OF(programs); i++) {
		static struct diagnosis diagnosis;
		char words[2 * SENTENCE_SIZE];
		char got[256];
		char expected[256];

		play(&programs[i], &diagnosis);

		unsigned count = diagnosis.count;

		TEXT_SET(expected, "%zu:%s", i, programs[i].findings);
		TEXT_SET(got, "%zu:", i);
		for (unsigned at = 0; at < count; at++)
			TEXT_APPEND(got, "%s%s", at ? " " : "", diagnosis.findings[at].kind->id);
		assert_string_equal(got, expected);
		diagnosis_sentence(&diagnosis, words, sizeof(words));
		TEXT_APPEND(words, " %s", count ? diagnosis.findings[0].text : "");
		assert_has(words, programs[i].words);
		if (programs[i].drops ||
		    (count && strcmp(diagnosis.findings->kind->id, "saturated") != 0))
			assert_lacks(words, "worth changing");
	}
}

/* Four kernels wait 10 ms behind it on an out-of-order queue, and then all start together. */
static void a_barrier_with_an_unknown_list_is_not_blamed_on_the_driver(void **state)
{
	static struct trace trace;
	static struct analysis analysis;
	static struct result result;
	struct player player = {trace_add_device(&trace, 16)};
	struct command barrier = command_blank();
	struct command launch = command_blank();

	analysis_start(&analysis, &trace, true);
	device_trace_open(
		player.device,
		&(struct segment){1, {.compute_units = UNITS}, RECORDS_WAIT_LISTS | RECORDS_WAITS});
	barrier.kind = COMMAND_BARRIER;
	barrier.flags = COMMAND_WAITS_UNKNOWN;
	barrier.queue_mode = launch.queue_mode = QUEUE_OUT_OF_ORDER;
	barrier.queued_ns = barrier.start_ns = barrier.end_ns = launch.queued_ns = 0;
	launch.groups = 1;
	launch.start_ns = 10 * MS;
	launch.end_ns = 11 * MS;
	add(&player, barrier, "barrier", 0);
	for (int i = 0; i < 4; i++)
		add(&player, launch, "blur", 0);
	trace_close(&trace);
	result_copy(&result, analysis.results[0]);
	analysis_free(&analysis);
	trace_free(&trace);
	assert_int_equal(result.figures.blockers.by_blocker[BLOCKER_DRIVER], 0);
	assert_int_equal(result.figures.blockers.by_blocker[BLOCKER_UNKNOWN], 4);
	assert_int_equal(result.run.time.parts[TIME_UNKNOWN].ns, 10 * MS);
}

TEST_MAIN(TEST(each_program_gets_exactly_its_findings),
	  TEST(a_barrier_with_an_unknown_list_is_not_blamed_on_the_driver))
