/* What is shown of commands that were left untimed, and what is said of a program that watching
 * slowed. */
#include "../support/played_program.h"
#include "../support/test.h"

#include "clgantt/chart/gantt.h"
#include "clgantt/report/exports.h"
#include "clgantt/report/json_report.h"
#include "clgantt/report/text_report.h"

enum { LAUNCHES = 400, TIMED_FIRST = 100, ONE_IN = 10, TIMED = 130 };

static const struct device_facts gpu = {.name = "NVIDIA model", .compute_units = 16};

/* Timed kernels take 18us and the estimates 28us, so that a figure shows which it has counted. */
static struct played_program *sampled_loop(void)
{
	struct played_program *program = played_begin(gpu, WATCHED, NULL);

	for (int i = 0; i < LAUNCHES; i++) {
		bool timed = i < TIMED_FIRST || i % ONE_IN == ONE_IN - 1;

		played_enqueue(program, (struct played_work){timed ? 18 * US : 28 * US,
							     .flags = timed ? 0 : COMMAND_UNTIMED});
	}
	played_end(program);
	return program;
}

static void totals_count_all_commands_and_percentiles_only_the_timed(void **state)
{
	const struct figures *figures = &sampled_loop()->result.figures;
	const struct kernel_figures *kernel = figures->by_kernel;

	assert_int_equal(figures->kernels, LAUNCHES);
	assert_int_equal(figures->invalid, 0);
	assert_near(figures_timed_share(figures), (double)TIMED / LAUNCHES);
	assert_int_equal(kernel->count, LAUNCHES);
	assert_int_equal(kernel->total_ns, US * (TIMED * 18 + (LAUNCHES - TIMED) * 28));
	assert_int_equal(kernel->lengths.count, TIMED);
	assert_int_equal(kernel->lengths.max_ns, 18 * US);
	assert_int_equal(figures->to_start.count, TIMED);
	assert_int_equal(figures->gaps.count, TIMED_FIRST - 1);
	assert_int_equal(figures->by_queue[0].gaps.count, TIMED_FIRST - 1);
}

static const char *letters_of(const struct canvas *canvas)
{
	static char text[256];

	*text = '\0';
	for (int x = 0; x < canvas->width; x++)
		TEXT_APPEND(text, "%c", (char)canvas->glyphs[x].letter);
	return text;
}

static void untimed_commands_get_a_mark_and_no_bar(void **state)
{
	const struct history *history = &sampled_loop()->trace.devices[0]->history;
	/* The last two untimed kernels, the timed one after them, and as long again with nothing.
	 */
	int64_t end_ns = history_current(history)->span.end_ns;
	struct canvas canvas = {.ascii = true};
	struct raster raster;

	raster_of_queues(&raster, history, NULL, (struct scale){end_ns - 80 * US, 4 * US, 40},
			 NULL);
	gantt_row(canvas_reset(&canvas, 40, 1), &(struct gantt){history, &raster}, 0);
	assert_string_equal(letters_of(&canvas), "???????????????|work                    ");
	gantt_at_once(canvas_reset(&canvas, 40, 1), &raster);
	assert_string_equal(letters_of(&canvas), "???????????????_----                    ");
	canvas_free(&canvas);
	raster_free(&raster);
}

static void a_summary_keeps_untimed_commands_apart(void **state)
{
	const struct history *history = &sampled_loop()->trace.devices[0]->history;
	struct block_summaries summaries = {0};
	const struct block_summary *summary = block_summaries_get(&summaries, history, 0);

	assert_int_equal(summary->count, 2);
	assert_false(summary->entries[0].untimed);
	assert_int_equal(summary->entries[0].busy_ns, 18 * US * (TIMED_FIRST + 2));
	assert_true(summary->entries[1].untimed);
	block_summaries_free(&summaries);
}

static void write_text(const struct analysis *analysis, FILE *stream)
{
	report_text(analysis, &(struct page){.stream = stream, .width = 200, .ascii = true});
}

static void write_json(const struct analysis *analysis, FILE *stream)
{
	report_json_write(analysis, json_null(), stream);
}

static void each_output_says_what_is_estimated(void **state)
{
	static const struct {
		void (*write)(const struct analysis *analysis, FILE *stream);
		const char *has[3], *lacks;
	} outputs[] = {
		{write_text,
		 {"~estimates, 32% timed", "device busy ~93%", "130 of 400 commands were timed"},
		 "bad times"},
		{write_json,
		 {"\"timed_share\": 0.325,\n    \"overhead\": null,\n    \"basis\": \"estimated\"",
		  "\"count\": 400", "\"timed\": 130"},
		 "\"invalid\": 2"},
		{export_svg,
		 {"url(#untimed)", "130 of 400 commands were timed", "Hatched"},
		 "made to run alone"},
		{export_perfetto,
		 {"\"untimed commands\"", "\"commands\":9}", "\"dur\":18.000"},
		 "\"dur\":28.000"}};
	const struct analysis *analysis = &sampled_loop()->analysis;

	for (size_t i = 0; i < COUNT_OF(outputs); i++) {
		char *text = NULL;
		size_t size = 0;
		FILE *stream = memory_stream(&text, &size);

		outputs[i].write(analysis, stream);
		fclose(stream);
		for (size_t at = 0; at < COUNT_OF(outputs[i].has); at++)
			assert_has(text, outputs[i].has[at]);
		assert_lacks(text, outputs[i].lacks);
		free(text);
	}
}

/* Each turn: the host's time, watching's share of it, and a kernel with a buffer of its own. */
struct loop {
	int64_t kernel_ns, host_ns, watching_ns;
	int waits_every; /* the host's own time then follows only the waits */
};

static const struct diagnosis *slowed(struct loop loop, bool cost_is_known)
{
	struct played_program *program = played_begin(gpu, WATCHED, NULL);

	for (int i = 0; i < LAUNCHES; i++) {
		bool waits = loop.waits_every && i % loop.waits_every == 0;

		if (waits && i)
			played_finish(program, 0);
		program->now_ns +=
			loop.watching_ns + (waits || !loop.waits_every ? loop.host_ns : 0);
		played_enqueue(program,
			       (struct played_work){loop.kernel_ns,
						    .accesses = {played_access(1 + (uint64_t)i % 8,
									       ACCESS_MAY_WRITE)}});
	}
	if (cost_is_known)
		device_trace_note_health(
			program->trace.devices[0],
			&(struct health){1, .watching_host_ns =
						    (uint64_t)(LAUNCHES * loop.watching_ns)});
	return played_end(program);
}

static void a_loop_that_only_watching_slows_is_not_blamed(void **state)
{
	const struct loop loop = {22 * US, 12 * US, 35 * US};
	char sentence[SENTENCE_SIZE];

	assert_string_equal(diagnosis_lead(slowed(loop, false))->kind->id, "launch-bound");

	const struct diagnosis *diagnosis = slowed(loop, true);

	/* A turn takes 48us. Alone it takes 24us, of which 2us are the launch. */
	assert_about(diagnosis->overhead, 1, 0.2);
	assert_int_equal(diagnosis->count, 1);
	assert_string_equal(diagnosis_lead(diagnosis)->kind->id, "in-order-queue");
	assert_has(finding_advice(diagnosis_lead(diagnosis)), "a queue of its own");
	assert_int_equal(diagnosis->prediction.status, PREDICTION_SLOWED);
	assert_int_equal(diagnosis_lead(diagnosis)->saving.basis, SAVING_UNKNOWN);
	diagnosis_sentence(diagnosis, sentence, sizeof(sentence));
	assert_has(sentence, "Watching added about");
}

static void a_slowed_loop_keeps_the_faults_of_its_own(void **state)
{
	static const struct {
		struct loop loop;
		const char *cause;
		double overhead;
	} cases[] = {{{5 * US, 19 * US, 20 * US}, "launch-bound", 1},
		     {{20 * US, 199 * US, 20 * US}, "host-bound", 0.1},
		     {{20 * US, 56 * US, 20 * US, 1}, "host-wait", 0.25}};

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		const struct diagnosis *diagnosis = slowed(cases[i].loop, true);

		assert_non_null(diagnosis_find(diagnosis, cases[i].cause));
		assert_about(diagnosis->overhead, cases[i].overhead, 0.02);
	}
}

static void calls_that_ran_beside_the_kernels_cost_nothing(void **state)
{
	const struct diagnosis *diagnosis = slowed((struct loop){100 * US, 0, 20 * US}, true);

	assert_about(diagnosis->overhead, 0, 0.001);
	assert_int_equal(diagnosis->prediction.status, PREDICTION_MADE);

	/* Only the first of the 40 calls after each wait keeps the device waiting. */
	diagnosis = slowed((struct loop){100 * US, 2 * MS, 20 * US, 40}, true);
	assert_about(diagnosis->overhead, 0.003, 0.002);
	assert_non_null(diagnosis_find(diagnosis, "host-wait"));
}

static void gaps_that_events_cause_count_in_full_on_a_busy_device(void **state)
{
	for (int known = 0; known < 2; known++) {
		struct played_program *program = played_begin(gpu, WATCHED, NULL);

		/* The played device adds a gap of 2us, so each turn takes 30us. */
		for (int i = 0; i < LAUNCHES; i++) {
			played_enqueue(program, (struct played_work){22 * US});
			program->busy_until_ns[0] += 6 * US;
		}
		device_trace_note_health(
			program->trace.devices[0],
			&(struct health){1, .watching_device_ns = known ? LAUNCHES * 6 * US : 0});

		const struct diagnosis *diagnosis = played_end(program);

		assert_int_equal(!diagnosis_find(diagnosis, "launch-bound"), known);
		if (known)
			assert_about(diagnosis->overhead, 0.25, 0.01);
	}
}

/* Of a loop in which the host gives a kernel each `turn_ns`, at a cost of `each`. */
static double overhead_of(struct device_facts device, int64_t kernel_ns, int64_t turn_ns,
			  int64_t latency_ns, struct health each)
{
	struct played_program *program = played_begin(device, WATCHED, NULL);

	for (int i = 0; i < LAUNCHES; i++) {
		program->now_ns += turn_ns - US;
		played_enqueue(
			program,
			(struct played_work){kernel_ns, .submit_ns = program->now_ns + latency_ns});
	}
	device_trace_note_health(
		program->trace.devices[0],
		&(struct health){1, .watching_host_ns = LAUNCHES * each.watching_host_ns,
				 .watching_device_ns = LAUNCHES * each.watching_device_ns});
	return played_end(program)->overhead;
}

/* Each kernel is enqueued before the last has ended, and yet the host sets the pace. */
static void a_slower_call_counts_where_launches_outlast_the_kernels(void **state)
{
	assert_about(
		overhead_of(gpu, 2 * US, 6 * US, 7 * US, (struct health){.watching_host_ns = US}),
		0.2, 0.01);
}

/* The played gap is 2us, so the other 4us are in each kernel's stamped length. */
static void an_events_cost_counts_where_it_leaves_no_gap(void **state)
{
	assert_about(
		overhead_of(gpu, 64 * US, US, 0, (struct health){.watching_device_ns = 6 * US}),
		0.1, 0.005);
}

static void a_cpu_device_loses_what_watching_computes_on_its_cores(void **state)
{
	const struct health each = {.watching_host_ns = 1600};
	struct device_facts cpu = {.cpu = true, .compute_units = 2};

	assert_about(overhead_of(cpu, 20 * US, US, 0, each), 0.1, 0.01);
	cpu.compute_units = 64;
	assert_about(overhead_of(cpu, 20 * US, US, 0, each), 0, 0.01);
}

TEST_MAIN(TEST(a_slower_call_counts_where_launches_outlast_the_kernels),
	  TEST(an_events_cost_counts_where_it_leaves_no_gap),
	  TEST(a_cpu_device_loses_what_watching_computes_on_its_cores),
	  TEST(totals_count_all_commands_and_percentiles_only_the_timed),
	  TEST(untimed_commands_get_a_mark_and_no_bar),
	  TEST(a_summary_keeps_untimed_commands_apart), TEST(each_output_says_what_is_estimated),
	  TEST(a_loop_that_only_watching_slows_is_not_blamed),
	  TEST(a_slowed_loop_keeps_the_faults_of_its_own),
	  TEST(calls_that_ran_beside_the_kernels_cost_nothing),
	  TEST(gaps_that_events_cause_count_in_full_on_a_busy_device))
