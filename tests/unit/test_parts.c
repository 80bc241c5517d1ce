/* --from and --to: a part of a trace has the right figures, and no cause or race of its own. */
#include "../support/random_program.h"
#include "../support/shell.h"
#include "../support/test.h"

#include "clgantt/analysis/analysis.h"
#include "clgantt/formats/recording/recorder.h"
#include "clgantt/formats/trace_file.h"

#include <inttypes.h>

/* Two queues, each with four kernels of 10 ms that were all enqueued at once. */
#define TWO_QUEUES                                                                                 \
	"# format=1\nqueue,kernel,queue_mode,queued_ms,start_ms,end_ms\n"                          \
	"0,a,in-order,0,0,10\n1,a,in-order,0,0,10\n0,a,in-order,0,10,20\n1,a,in-order,0,10,20\n"   \
	"0,a,in-order,0,20,30\n1,a,in-order,0,20,30\n0,a,in-order,0,30,40\n1,a,in-order,0,30,40\n"

static void a_part_counts_what_lies_inside(void **state)
{
	file_write("t.csv", TWO_QUEUES);
	assert_status(shell("clgantt report --json t.csv --from 5ms --to 0.022"), 0);
	assert_near(number_at("time.total_ns"), 17 * MS);
	assert_near(number_at("time.kernels_ns"), 17 * MS);
	assert_near(number_at("kernels"), 6);
	assert_near(number_at("per_kernel.0.total_ns"), 34 * MS);
	/* A launch that is cut to 2 ms is not the quickest of its kind. */
	assert_near(number_at("speedup.value"), 2);
	assert_near(number_at("blockers.queue"), 4);
	assert_near(number_at("blockers.unknown"), 2);
	assert_has(text_at("notes.0"), "from 5ms to 22ms of its 40ms");
	assert_status(
		shell("clgantt report --json t.csv >whole && clgantt report --json t.csv --from 0 "
		      "--to 1 | cmp - whole"),
		0);
	assert_status(shell("clgantt export t.csv --from 30ms -o t.json && grep -c '\"ph\":\"X\"' "
			    "t.json | grep -x 2"),
		      0);
	assert_status(shell("clgantt diff --json t.csv t.csv --to 10ms"), 0);
	assert_near(number_at("before.kernels") + number_at("after.kernels"), 4);
}

static void a_buffer_that_is_made_across_an_edge_keeps_its_size(void **state)
{
	file_write("t.csv",
		   "# format=2\n# records=wait-lists waits setup accesses\n"
		   "queue,kernel,kind,start_ms,end_ms,command_id,waits_for,memory_accesses,"
		   "watch_detail\n"
		   ",clCreateBuffer,setup,1,3,1,,,made:1+4096\n"
		   "0,a,kernel,4,5,2,,write:buffer:1:0:0:4096,\n");
	assert_status(shell("clgantt report --json t.csv --from 1ms"), 0);
	assert_near(number_at("memory.peak_bytes"), 4096);
}

static void a_sliver_of_long_kernels_is_no_fault(void **state)
{
	char text[1024] = "# format=1\nqueue,kernel,queue_mode,queued_ms,start_ms,end_ms\n";

	for (int i = 0; i < 12; i++)
		TEXT_APPEND(text, "0,a,out-of-order,0,%d,%d\n", i, 100 + 5 * i);
	file_write("t.csv", text);
	assert_status(shell("clgantt report --json t.csv --from 50ms --to 50005us"), 0);
	assert_near(number_at("concurrency.peak"), 12);
	assert_int_equal(json_array_size(at("findings")), 0);
}

static void the_reports_ruler_counts_as_from_does(void **state)
{
	file_write("t.csv", "kernel,kind,start_ms,end_ms\nclBuildProgram,build,0,500\na,kernel,500,"
			    "506\na,kernel,506,512\n");
	assert_has(shell("clgantt report --full t.csv")->out, "510ms");
	assert_status(shell("clgantt report --json t.csv --from 507ms"), 0);
	assert_near(number_at("kernels"), 1);
}

static void a_bare_table_calls_no_cure_useless(void **state)
{
	file_write("t.csv", "queued_ms,start_ms,end_ms\n0,0.1,900\n901,901.1,1800\n");

	const struct ran *ran = shell("clgantt report t.csv");

	assert_has(ran->out, "host-wait");
	assert_lacks(ran->out, "saves nothing");
}

/* The third pair was not sampled, and is far longer than the quickest launch. */
static void unsampled_launches_of_unequal_work_are_slowed_like_the_rest(void **state)
{
	file_write("t.csv", "queue,start_ms,end_ms,solo_ms\n0,0,1,1\n1,0,1,1\n0,1,9,8\n1,1,9,8\n0,"
			    "9,29,\n1,9,29,\n");
	assert_status(shell("clgantt report --json t.csv"), 0);
	assert_near(number_at("speedup.value"), 2);
}

static void a_wrong_part_is_refused(void **state)
{
	static const char *const cases[][2] = {{"--from 50ms", "lasts only 40ms"},
					       {"--from 30", "from 30s on"},
					       {"--from 9ms --to 9ms", "is not after"},
					       {"--to 0", "is not after"},
					       {"--from soon", "--from: 'soon' is not a time"},
					       {"--to -1ms", "--to: '-1ms' is not from"}};

	file_write("t.csv", TWO_QUEUES);
	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		const struct ran *ran = shell("clgantt report t.csv %s", cases[i][0]);

		assert_status(ran, 2);
		assert_has(ran->err, cases[i][1]);
	}
	file_write("t.csv", "start_ms,end_ms\n0,1\n9,10\n");
	assert_has(shell("clgantt report t.csv --from 2ms --to 3ms")->err,
		   "nothing runs from 2ms to 3ms");
}

struct opened {
	struct trace trace;
	struct analysis analysis;
};

static void close_trace(struct opened *opened)
{
	analysis_free(&opened->analysis);
	trace_free(&opened->trace);
}

static bool open_part(struct opened *opened, struct span part)
{
	struct error error;
	FILE *file = fopen("t.csv", "r");

	assert_non_null(file);
	analysis_start(&opened->analysis, &opened->trace, true);

	bool done = trace_file_read(file, "t.csv", (struct supplement){.part = part},
				    &opened->trace, &error);

	fclose(file);
	return done;
}

static void record(struct trace *trace, void (*feed)(const void *, struct trace *),
		   const void *program)
{
	struct error error;

	remove("t.csv");

	struct recorder *recorder = recorder_open(trace, "t.csv", true, &error);

	assert_non_null(recorder);
	feed(program, trace);
	assert_true(recorder_close(recorder, &error));
	trace_free(trace);
}

/*
 * On one out-of-order queue, all at time 0: a long kernel and a short one, and then six times a
 * barrier and a kernel. Those six write the long one's buffer. The last has no barrier if it races.
 */
static void feed_rounds(const void *races, struct trace *trace)
{
	struct device_trace *device = trace_add_device(trace, 64);
	struct access access = {
		1, 0, 64, .rows = 1, .slices = 1, .mode = ACCESS_WRITE, .memory = MEMORY_BUFFER};

	device_trace_open(device,
			  &(struct segment){1, .records = RECORDS_WAIT_LISTS | RECORDS_WAITS |
							  RECORDS_SETUP | RECORDS_ACCESSES});
	history_name(&device->history, "a");
	for (uint32_t i = 0; i < 14; i++) {
		struct command command = command_blank();
		bool is_barrier = i >= 2 && i % 2 == 0;

		command.id = i + 1;
		command.segment = command.thread = 1;
		command.queue_mode = QUEUE_OUT_OF_ORDER;
		command.kind = !is_barrier        ? COMMAND_KERNEL
			       : i == 12 && races ? COMMAND_MARKER
						  : COMMAND_BARRIER;
		command.queued_ns = is_barrier ? NO_TIME : i;
		command.start_ns = is_barrier || i < 2 ? i : i / 2 * 10 * MS;
		command.end_ns = is_barrier ? i : i == 1 ? MS : (i / 2 + 1) * 10 * MS;
		device_trace_add_with_accesses(
			device, &command, NO_WAITS,
			(struct access_list){!is_barrier && i != 1, &access});
	}
	trace_close(trace);
}

static void barriers_from_before_the_part_still_order_it(void **state)
{
	static struct trace trace;

	record(&trace, feed_rounds, NULL);
	assert_status(shell("clgantt report --json t.csv --from 5ms --to 45ms"), 0);
	assert_near(number_at("commands"), 5);
	assert_near(number_at("blockers.barrier"), 4);
	assert_int_equal(json_array_size(at("races.pairs")), 0);
	record(&trace, feed_rounds, "races");
	assert_status(shell("clgantt report --json t.csv --from 5ms"), 0);
	assert_int_equal(json_array_size(at("races.pairs")), 1);
	assert_status(shell("clgantt report --json t.csv --to 55ms"), 0);
	assert_int_equal(json_array_size(at("races.pairs")), 0);
}

static void feed_random(const void *program, struct trace *trace)
{
	random_program_feed(program, trace);
}

static const struct command *find_in_whole(const struct trace *whole, const struct command *command)
{
	for (unsigned device = 0; device < whole->device_count; device++)
		for (uint64_t i = 0; i < whole->devices[device]->history.end; i++) {
			const struct command *each =
				history_at(&whole->devices[device]->history, i);

			if (command_is_work(each) && each->segment == command->segment &&
			    each->queue == command->queue && each->start_ns == command->start_ns &&
			    each->end_ns == command->end_ns)
				return each;
		}
	return NULL;
}

/* Whether the host had waited before an enqueue depends on all of its earlier waits. */
static enum blocker kind_of(enum blocker blocker)
{
	return blocker == BLOCKER_HOST_WAIT ? BLOCKER_HOST : blocker;
}

/* Returns how many of the part's commands have a blocker. */
static unsigned compare_blockers(const struct trace *whole, const struct trace *part, uint64_t seed)
{
	unsigned known = 0;

	for (unsigned device = 0; device < part->device_count; device++)
		for (uint64_t i = 0; i < part->devices[device]->history.end; i++) {
			const struct command *command =
				history_at(&part->devices[device]->history, i);

			if (!command_is_work(command) || command->flags & COMMAND_CUT_RUN ||
			    !command->readiness.blocker)
				continue;

			const struct command *own = find_in_whole(whole, command);

			assert_non_null(own);
			if (kind_of(own->readiness.blocker) != kind_of(command->readiness.blocker))
				fail_msg("seed %" PRIu64 ", record %" PRIu32
					 ": %s in the whole, %s in the part",
					 seed, own->id, blocker_names[own->readiness.blocker],
					 blocker_names[command->readiness.blocker]);
			known++;
		}
	return known;
}

static void a_blocker_in_a_part_is_that_in_the_whole_or_unknown(void **state)
{
	static struct opened whole;
	static struct opened part;
	unsigned known = 0;

	for (uint64_t seed = 1; seed <= 25; seed++) {
		struct random_program program = random_program_run(seed, 300);
		uint64_t draws = seed;

		record(&whole.trace, feed_random, &program);
		assert_true(open_part(&whole, (struct span){0}));

		int64_t total_ns = whole.analysis.results[0]->run.time.total_ns;

		for (int i = 0; i < 8; i++) {
			int64_t from_ns = random_below(&draws, total_ns);
			int64_t length_ns = 1 + random_below(&draws, total_ns - from_ns);

			if (open_part(&part, (struct span){from_ns, from_ns + length_ns})) {
				assert_true(part.analysis.results[0]->run.time.total_ns <=
					    length_ns + 1);
				known += compare_blockers(&whole.trace, &part.trace, seed);
			}
			close_trace(&part);
		}
		close_trace(&whole);
		random_program_free(&program);
	}
	assert_true(known > 2000);
}

TEST_MAIN(TEST(a_part_counts_what_lies_inside),
	  TEST(a_buffer_that_is_made_across_an_edge_keeps_its_size),
	  TEST(a_sliver_of_long_kernels_is_no_fault), TEST(the_reports_ruler_counts_as_from_does),
	  TEST(a_bare_table_calls_no_cure_useless),
	  TEST(unsampled_launches_of_unequal_work_are_slowed_like_the_rest),
	  TEST(a_wrong_part_is_refused), TEST(barriers_from_before_the_part_still_order_it),
	  TEST(a_blocker_in_a_part_is_that_in_the_whole_or_unknown))
