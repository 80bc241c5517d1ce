/* Looping programs with exact times: their iterations, their short report and their diffs. */
#include "../support/shell.h"

#include <inttypes.h>

/* Each frame: host code, a build, an upload, `launches` of blur, one of edge, and clFinish. */
struct program {
	int frames, launches;
	int64_t blur_ns, host_ns, build_ns;
	int64_t compile_ns;  /* at each kernel's first launch, and its first after a build */
	int64_t prepare_ns;  /* on the host, before each of four kernels that precede the loop */
	int slow_frame;      /* from 1; its kernels take three times as long */
	int noise;           /* in percent of each kernel */
	bool finishes, bare; /* bare: only blur */
};

struct player {
	FILE *file;
	int64_t now_ns, busy_until_ns;
	uint64_t seed;
};

static void enqueue(struct player *player, const char *name, int64_t delay_ns, int64_t length_ns)
{
	int64_t start_ns = MAX(player->now_ns += US, player->busy_until_ns) + 2 * US + delay_ns;

	player->busy_until_ns = start_ns + length_ns;
	fprintf(player->file,
		"0,%s,%s,in-order,1024,64,%" PRId64 ",%" PRId64 ",%" PRId64 ",%" PRId64 "\n", name,
		*name == 'W' ? "transfer" : "kernel", player->now_ns, player->now_ns, start_ns,
		player->busy_until_ns);
}

static void call(struct player *player, const char *name, const char *kind, int64_t length_ns)
{
	fprintf(player->file, "0,%s,%s,,,,,,%" PRId64 ",%" PRId64 "\n", name, kind, player->now_ns,
		player->now_ns + length_ns);
	player->now_ns += length_ns;
}

static void finish(struct player *player)
{
	player->now_ns += US;
	call(player, "clFinish", "wait", MAX(player->busy_until_ns - player->now_ns, 0) + US);
}

static void play_frame(struct player *player, const struct program *program, int frame)
{
	int64_t compile_ns = frame == 1 || program->build_ns ? program->compile_ns : 0;
	int64_t length_ns = (program->blur_ns ? program->blur_ns : 8 * MS) *
			    (frame == program->slow_frame ? 3 : 1);

	player->now_ns += program->host_ns;
	if (program->build_ns)
		call(player, "clBuildProgram", "build", program->build_ns);
	if (!program->bare)
		enqueue(player, "WriteBuffer", 0, 100 * US);
	for (int i = 0; i < MAX(program->launches, 1); i++)
		enqueue(player, "blur", i ? 0 : compile_ns,
			length_ns +
				length_ns * random_below(&player->seed, program->noise + 1) / 100);
	if (!program->bare)
		enqueue(player, "edge", compile_ns, MS);
	if (program->finishes)
		finish(player);
}

/* Writes its trace, and reads the JSON report. */
static void play(const char *path, struct program program)
{
	struct player player = {fopen(path, "we"), SECOND, 0, (uint64_t)*path};

	assert_non_null(player.file);
	fputs("# compute_units=4\n# records=waits,setup\n"
	      "queue,kernel,kind,queue_mode,groups,local_size,queued_ns,submit_ns,start_ns,end_"
	      "ns\n",
	      player.file);
	call(&player, "clBuildProgram", "build", 10 * MS + program.compile_ns);
	for (int i = 0; program.prepare_ns && i < 4; i++) {
		player.now_ns += program.prepare_ns;
		enqueue(&player, (const char *[]){"load", "scale", "pad", "sum"}[i], 0, 100 * US);
	}
	for (int frame = 1; frame <= (program.frames ? program.frames : 40); frame++)
		play_frame(&player, &program, frame);
	finish(&player);
	assert_int_equal(fclose(player.file), 0);
	assert_status(shell("clgantt report --json %s", path), 0);
}

static void iterations_are_timed_apart_from_the_warm_up(void **state)
{
	for (int finishes = 0; finishes < 2; finishes++) {
		play("a.csv", (struct program){.compile_ns = SECOND,
					       .slow_frame = 30,
					       .finishes = finishes});
		assert_near(number_at("iterations.count"), 40);
		assert_near(number_at("iterations.warm_up_count"), 1);
		assert_near(number_at("iterations.kernels"), 2);
		assert_about(number_at("iterations.p50_ns"), 9106 * US, 5 * US);
		assert_about(number_at("iterations.p99_ns"), 25106 * US, 5 * US);
		assert_about(number_at("iterations.warm_up_ns"), 3019 * MS, MS);
	}
	play("a.csv", (struct program){.frames = 3});
	assert_true(json_is_null(at("iterations")));
}

static void a_wait_marks_a_frame_of_equal_launches(void **state)
{
	play("a.csv", (struct program){.launches = 10,
				       .blur_ns = MS,
				       .host_ns = 20 * MS,
				       .finishes = true,
				       .bare = true});
	assert_near(number_at("iterations.count"), 40);
	assert_about(number_at("iterations.p50_ns"), 30 * MS, 100 * US);
}

/* A hundred rounds of a launch on each queue, after a write on each of 30 other queues. */
static void write_rounds(int queues)
{
	FILE *file = fopen("a.csv", "we");

	assert_non_null(file);
	fputs("queue,kernel,kind,queued_us,start_us,end_us\n", file);
	for (int i = 0; i < 30; i++)
		fprintf(file, "%d,WriteBuffer,transfer,%d,%d,%d\n", i, i, i, i + 1);
	for (int i = 0; i < 100 * queues; i++)
		fprintf(file, "%d,step,kernel,%d,%d,%d\n", 30 + i % queues, 100 + i,
			1000 + i / queues * 1000, 2000 + i / queues * 1000);
	assert_int_equal(fclose(file), 0);
}

static void launches_that_end_together_are_one_iteration(void **state)
{
	for (int queues = 1; queues <= 4; queues++) {
		write_rounds(queues);
		assert_status(shell("clgantt report --json a.csv"), 0);
		assert_near(number_at("iterations.count"), 100);
		assert_near(number_at("iterations.p50_ns"), MS);
	}
	assert_lacks(shell("clgantt report a.csv")->out, "\nq1 ");
	tmux_open(80, 24, "clgantt view a.csv");
	screen_await("step");
	screen_await("q30");
}

static void a_loop_may_be_longer_than_any_buffer(void **state)
{
	play("a.csv",
	     (struct program){.frames = 14001, .launches = 8, .blur_ns = MS, .slow_frame = 7000});
	assert_near(number_at("iterations.count"), 14001);
	assert_about(number_at("iterations.p99_ns"), 9120 * US, 5 * US);
	assert_about(number_at("iterations.max_ns"), 25120 * US, 5 * US);
}

static void a_cold_cache_gives_the_causes_of_a_warm_one(void **state)
{
	for (int64_t compile_ns = 0; compile_ns <= 100 * SECOND; compile_ns += 50 * SECOND) {
		play("a.csv", (struct program){.host_ns = 3 * MS,
					       .compile_ns = compile_ns,
					       .finishes = true});
		assert_string_equal(text_at("findings.0.id"), "host-wait");
		assert_has(text_at("findings.0.text"), "(24% of the working time)");
		assert_about(number_at("time.first_launch_ns"), 2 * (double)compile_ns, 10 * US);
		assert_true(number_at("time.launch_ns") < MS);
		assert_true(number_at("latency.submit_to_start.max_ns") < 60 * SECOND);
		play("a.csv", (struct program){.frames = 8,
					       .build_ns = 30 * MS,
					       .compile_ns = compile_ns / 1000,
					       .finishes = true});
		assert_string_equal(text_at("findings.0.id"), "rebuilds");
		assert_has(text_at("summary"), "one at a time, and the device idles while");
		assert_true(number_at("time.launch_ns") < MS);
	}
}

/* 100 kernels of 10 us, one every 20 us; the first waits a second for the compiler. */
static void the_rate_of_launches_leaves_out_compiling(void **state)
{
	assert_status(shell("awk -v OFS=, 'BEGIN { print \"# records=waits,setup\\n"
			    "kernel,queued_us,submit_us,start_us,end_us,seen_us\"; "
			    "for (t = 1e6; t < 1e6 + 2000; t += 20) print \"k\", "
			    "q = (t > 1e6 ? t - 5 : 1), q, t, t + 10, t + 11 }' | clgantt report "
			    "--json -"),
		      0);
	assert_string_equal(text_at("findings.0.id"), "launch-bound");
	assert_has(text_at("findings.0.text"), "finish at 50.");
}

static void a_long_preparation_does_not_hide_the_loop(void **state)
{
	struct program program = {.host_ns = 2 * MS, .prepare_ns = 130 * MS, .finishes = true};

	play("a.csv", program);
	assert_string_equal(text_at("findings.0.id"), "host-wait");
	assert_string_equal(text_at("findings.0.scope"), "loop");
	assert_has(shell("clgantt report a.csv")->out, "host-bound (outside the loop)");
	program.prepare_ns = SECOND;
	play("a.csv", program);
	assert_string_equal(text_at("findings.0.id"), "host-bound");
	assert_true(finding_at("findings", "host-wait"));
}

static void the_short_report_answers_first(void **state)
{
	play("a.csv", (struct program){.host_ns = 3 * MS, .compile_ns = SECOND, .finishes = true});

	const char *text = shell("clgantt report a.csv | head -5 | tr -s '\\n ' ' '")->out;

	assert_has(text,
		   "The loop ran 40 times, at 12.1ms an iteration (p99 12.1ms); warm-up took 3.02s "
		   "of the run's 3.49s, mostly compiling. Of the loop's time, 74% goes to kernels "
		   "(89% of that to blur) and 25% to the host's own code. Do first: take clFinish");
	assert_in_range(strtol(shell("clgantt report a.csv | wc -l")->out, NULL, 10), 20, 40);
	text = shell("clgantt report a.csv")->out;
	assert_has(text, "A typical iteration");
	for (const char *const *word = (const char *const[]){"at once", "batch size", "saturated",
							     "This assumes", NULL};
	     *word; word++) {
		assert_lacks(shell("clgantt report a.csv")->out, *word);
		assert_has(shell("clgantt report --full a.csv")->out, *word);
	}
	play("a.csv", (struct program){0});
	assert_has(shell("clgantt report a.csv")->out, "Do first: look inside the kernel blur.");
}

/* Made up, as under --verify: a kernel takes 0.2 ms alone, and then four at once take 1 ms. */
static void the_short_report_calls_a_loss_a_loss(void **state)
{
	file_write("a.csv",
		   "# format=2\n# records=waits setup\nqueue,start_us,end_us,solo_us,flags\n"
		   "0,800,1000,200,sample\n0,1000,2000,200,added-wait\n1,1000,2000,200,added-wait\n"
		   "2,1000,2000,200,added-wait\n3,1000,2000,200,added-wait\n");
	assert_has(shell("clgantt report a.csv | tr -s ' '")->out, "\noverlap 4.00 loss: ");
}

/* Made up, as NVIDIA runs kernels that print: on two queues, each inside its enqueue call. */
static void kernels_that_run_inside_their_enqueue_are_told_apart(void **state)
{
	assert_status(
		shell("awk -v OFS=, 'BEGIN { print \"# format=2\\n# compute_units=132\\n# "
		      "records=wait-lists waits setup\\n"
		      "queue,groups,queued_us,submit_us,start_us,end_us,enqueue_call_ns,flags\"; "
		      "for (t = 8030; t < 100000; t += 8030) print n++ %% 2, 1, t, t + 3, t + 8, t "
		      "+ 8008, 8020000, \"held-host\" }' "
		      "| clgantt report --json -"),
		0);
	assert_string_equal(text_at("findings.0.id"), "driver-serialises");
	assert_has(text_at("findings.0.advice"), "Leave printf out");
}

static void diff_leads_with_the_iteration(void **state)
{
	play("a.csv", (struct program){.noise = 30, .compile_ns = SECOND});
	play("b.csv", (struct program){.noise = 30, .frames = 100});
	play("c.csv", (struct program){.noise = 30, .blur_ns = 4 * MS, .compile_ns = 9 * SECOND});
	assert_has(shell("clgantt diff a.csv b.csv | head -1")->out,
		   "No difference beyond the noise");
	assert_has(shell("clgantt diff a.csv c.csv | head -1")->out, "An iteration is 1.8");
	assert_status(shell("clgantt diff --json a.csv c.csv"), 0);
	assert_true(number_at("speedup") < 1);
	assert_about(number_at("iteration_speedup"), 10.3 / 5.7, 0.06);
	assert_about(number_at("iteration_speedup_low"), 1.65, 0.1);
	assert_about(number_at("iteration_speedup_high"), 1.97, 0.1);
	assert_has(
		shell("(echo '# other_load=2'; cat a.csv) | clgantt diff - c.csv | head -1")->out,
		"No difference beyond the noise");
	/* The same launches, with another period. */
	play("a.csv",
	     (struct program){.launches = 10, .host_ns = 80 * MS, .finishes = true, .bare = true});
	play("b.csv", (struct program){.frames = 400, .bare = true});
	assert_status(shell("clgantt diff --json a.csv b.csv"), 0);
	assert_about(number_at("iteration_speedup"), 2, 0.01);
	assert_status(shell("clgantt diff --json c.csv b.csv"), 0);
	assert_true(json_is_null(at("iteration_speedup")));
	assert_string_equal(text_at("warnings.1.id"), "different-loops");
}

static void a_finding_is_gone_only_with_its_time(void **state)
{
	play("a.csv", (struct program){.host_ns = 20 * MS, .blur_ns = MS, .finishes = true});
	assert_string_equal(text_at("findings.0.id"), "host-bound");
	/* Longer kernels make the same host code count as the wait's cost. */
	play("b.csv", (struct program){.host_ns = 20 * MS, .blur_ns = 20 * MS, .finishes = true});
	play("c.csv", (struct program){.blur_ns = MS, .finishes = true});
	assert_status(shell("clgantt diff --json a.csv b.csv"), 0);
	assert_int_equal(json_array_size(at("findings_gone")), 0);
	assert_string_equal(text_at("findings_hidden.0"), "host-bound");
	assert_has(shell("clgantt diff a.csv b.csv")->out,
		   "the time is still there: 780ms before, 780ms after");
	assert_status(shell("clgantt diff --json a.csv c.csv"), 0);
	assert_string_equal(text_at("findings_gone.0"), "host-bound");
}

static void keys_step_through_the_iterations(void **state)
{
	play("a.csv", (struct program){.frames = 400, .compile_ns = SECOND, .slow_frame = 399});
	tmux_open(80, 24, "clgantt view a.csv");

	const char *screen = screen_await("No time is lost");

	assert_lacks(screen, "for the cure");
	assert_has(screen, "blur");
	tmux("send-keys S");
	screen_await("Iteration 399 of 400, the slowest, from the left edge: 25.1ms");
	tmux("send-keys i");
	screen_await("Iteration 400 of 400, from");
	tmux("send-keys i");
	screen_await("Iteration 1 of 400, warm-up");
	tmux("send-keys I I I");
	screen_await("Iteration 398 of 400");
}

TEST_MAIN(TEST(iterations_are_timed_apart_from_the_warm_up),
	  TEST(a_wait_marks_a_frame_of_equal_launches),
	  TMUX_TEST(launches_that_end_together_are_one_iteration),
	  TEST(a_loop_may_be_longer_than_any_buffer),
	  TEST(a_cold_cache_gives_the_causes_of_a_warm_one),
	  TEST(the_rate_of_launches_leaves_out_compiling),
	  TEST(a_long_preparation_does_not_hide_the_loop), TEST(the_short_report_answers_first),
	  TEST(the_short_report_calls_a_loss_a_loss),
	  TEST(kernels_that_run_inside_their_enqueue_are_told_apart),
	  TEST(diff_leads_with_the_iteration), TEST(a_finding_is_gone_only_with_its_time),
	  TMUX_TEST(keys_step_through_the_iterations))
