/* Small programs whose savings can be worked out by hand. */
#include "../support/played_program.h"
#include "../support/test.h"

#include "clgantt/analysis/replay/saving.h"
#include "clgantt/analysis/thresholds.h"

enum { TURNS = 24, UNITS = 16 };

static const struct device_facts gpu = {.name = "NVIDIA model", .compute_units = UNITS};
static const struct device_facts cpu = {.name = "cores", .compute_units = 2, .cpu = true};
static const struct device_facts stranger = {.name = "other", .compute_units = UNITS};

/* Launch costs add some microseconds for each command. */
#define assert_saves(given, expected_basis, expected_ms)                                           \
	do {                                                                                       \
		const struct saving found = (given);                                               \
                                                                                                   \
		assert_int_equal(found.basis, expected_basis);                                     \
		assert_about((double)found.ns / MS, expected_ms, 0.3);                             \
	} while (0)

/* The best case saves so much of the working time, and a bound adds its margin to that. */
#define assert_saves_at_best(given, best_ms, working_ms)                                           \
	do {                                                                                       \
		assert_saves(given, SAVING_UPPER_BOUND,                                            \
			     (best_ms) + BOUND_MARGIN * ((working_ms) - (best_ms)));               \
		assert_true((given).may_be_loss);                                                  \
	} while (0)

/* Not known if the finding is not raised. */
static struct saving saving_of(const struct diagnosis *diagnosis, const char *id)
{
	const struct finding *finding = diagnosis_find(diagnosis, id);

	return finding ? finding->saving : (struct saving){0};
}

static const char *assumptions_of(const struct diagnosis *diagnosis)
{
	static char text[ASSUMPTIONS_MAX * ASSUMPTION_SIZE];
	struct assumption_list list;

	*text = 0;
	prediction_list_assumptions(&diagnosis->prediction, &list);
	for (unsigned i = 0; i < list.count; i++)
		TEXT_APPEND(text, "%s\n", list.each[i]);
	return text;
}

/* Kernels of 1 ms on one queue take turns in so many buffers. */
static const struct diagnosis *one_queue(struct played_program *program, int buffers,
					 struct played_work work)
{
	work.length_ns = MS;
	for (int i = 0; i < TURNS; i++) {
		work.accesses[0] = played_access(1 + (uint64_t)(i % buffers), ACCESS_MAY_WRITE);
		played_enqueue(program, work);
	}
	return played_end(program);
}

static void more_queues_gain_at_most_what_the_data_and_the_driver_allow(void **state)
{
	static const struct {
		const struct device_facts *device;
		int buffers;
		uint32_t groups;
		double saves_ms;
	} cases[] = {{&gpu, 2, 1, 12},
		     {&gpu, 4, 1, 18},
		     {&gpu, TURNS, 1, 21},
		     {&gpu, TURNS, UNITS, 21},
		     {&cpu, TURNS, 1, 12}};

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		const struct diagnosis *diagnosis =
			one_queue(played_begin(*cases[i].device, WATCHED, NULL), cases[i].buffers,
				  (struct played_work){.groups = cases[i].groups});

		assert_saves_at_best(saving_of(diagnosis, "in-order-queue"), cases[i].saves_ms,
				     TURNS);
		assert_saves_at_best(diagnosis->prediction.together, cases[i].saves_ms, TURNS);
		assert_int_equal(diagnosis->prediction.replay_ns, diagnosis->prediction.total_ns);
	}
}

/* The most that four queues gained on an H100, of five kinds of kernel with four chains each. */
static void no_shape_of_launch_rules_out_a_gain_that_real_kernels_have(void **state)
{
	static const struct device_facts h100 = {.name = "NVIDIA H100", .compute_units = 132};
	static const struct {
		uint32_t groups_of_256;
		double speedup;
	} gains[] = {{16, 4.1}, {66, 3.9}, {132, 3.1}, {264, 2.2}};

	for (size_t i = 0; i < COUNT_OF(gains); i++) {
		const struct diagnosis *diagnosis =
			one_queue(played_begin(h100, WATCHED, NULL), 4,
				  (struct played_work){.groups = gains[i].groups_of_256 / 2});
		const struct prediction *prediction = &diagnosis->prediction;
		char sentence[SENTENCE_SIZE];

		assert_string_equal(diagnosis_lead(diagnosis)->kind->id, "in-order-queue");
		assert_int_equal(prediction->together.basis, SAVING_UPPER_BOUND);
		assert_true(ratio(prediction->total_ns,
				  prediction->total_ns - prediction->together.ns) >=
			    gains[i].speedup);
		diagnosis_sentence(diagnosis, sentence, sizeof(sentence));
		assert_has(sentence, "saves at most 19ms of 24ms. It may be nothing, or a loss: "
				     "measure with clgantt try -- PROGRAM");
		assert_has(assumptions_of(diagnosis), "does not compete");
	}
}

static void kernels_that_likely_fill_the_device_are_not_said_to_gain_nothing(void **state)
{
	const struct diagnosis *diagnosis = one_queue(played_begin(gpu, WATCHED, NULL), 4,
						      (struct played_work){.groups = 64 * UNITS});

	assert_non_null(diagnosis_lead(diagnosis));
	assert_int_not_equal(diagnosis_lead(diagnosis)->saving.basis, SAVING_ESTIMATE);
	assert_int_not_equal(diagnosis->prediction.together.basis, SAVING_ESTIMATE);
	assert_has(finding_advice(diagnosis_lead(diagnosis)), "clgantt try");
}

/* Taken in turn on two cores they need 12 ms; with the long one first, only 8. */
static void a_bound_holds_for_the_best_order_of_turns(void **state)
{
	struct played_program *program = played_begin(cpu, WATCHED, NULL);

	for (uint64_t i = 0; i <= 8; i++)
		played_enqueue(program,
			       (struct played_work){i < 8 ? MS : 8 * MS,
						    0,
						    1,
						    {played_access(1 + i, ACCESS_MAY_WRITE)}});

	const struct diagnosis *diagnosis = played_end(program);

	assert_saves_at_best(saving_of(diagnosis, "in-order-queue"), 8, 16);
}

/* Each frame has eight independent kernels, a clFinish, and 2 ms of the host's own work. */
static void the_drivers_limit_holds_in_each_frame(void **state)
{
	struct played_program *program = played_begin(cpu, WATCHED, NULL);

	for (int frame = 0; frame < 3; frame++) {
		program->now_ns += frame ? 2 * MS : 0;
		for (uint64_t i = 0; i < 8; i++)
			played_enqueue(program,
				       (struct played_work){
					       MS, 0, 1, {played_access(1 + i, ACCESS_MAY_WRITE)}});
		played_finish(program, 0);
	}

	const struct diagnosis *diagnosis = played_end(program);

	assert_saves_at_best(saving_of(diagnosis, "in-order-queue"), 12, 28);
}

/* Sixteen queues of short kernels, of which the driver runs eight at a time. */
static void a_wait_for_room_goes_with_the_limit_that_caused_it(void **state)
{
	struct played_program *program = played_begin(
		(struct device_facts){.name = "NVIDIA model", .compute_units = 132}, WATCHED, NULL);

	for (int i = 0; i < 4 * PLAYED_QUEUES; i++) {
		uint16_t queue = (uint16_t)(i % PLAYED_QUEUES);

		if (i >= 8)
			program->busy_until_ns[queue] =
				program->busy_until_ns[(queue + 8) % PLAYED_QUEUES];
		played_enqueue(program, (struct played_work){MS, queue});
	}

	const struct diagnosis *diagnosis = played_end(program);

	assert_int_equal(diagnosis->prediction.replay_ns, diagnosis->prediction.total_ns);
	assert_saves_at_best(saving_of(diagnosis, "queue-limit"), 4, 8);
}

static void a_shared_input_orders_kernels_only_if_they_may_write_it(void **state)
{
	struct played_work work = {.accesses[1] = played_access(99, ACCESS_READ)};
	const struct diagnosis *diagnosis = one_queue(played_begin(gpu, WATCHED, NULL), 4, work);

	assert_saves_at_best(saving_of(diagnosis, "in-order-queue"), 18, TURNS);
	work.accesses[1].mode = ACCESS_MAY_WRITE;
	diagnosis = one_queue(played_begin(gpu, WATCHED, NULL), 4, work);
	assert_int_equal(saving_of(diagnosis, "in-order-queue").payoff, NO_PAYOFF_CHAIN);
	assert_saves(saving_of(diagnosis, "in-order-queue"), SAVING_ESTIMATE, 0);
	/* More work-groups would help such a chain, and no replay can say how much. */
	assert_string_equal(diagnosis_lead(diagnosis)->kind->id, "few-groups");
	assert_false(diagnosis->prediction.together.basis);
	assert_has(finding_advice(diagnosis_find(diagnosis, "in-order-queue")),
		   "Leave it as it is");
	assert_string_equal(assumptions_of(diagnosis), "");
}

static void what_only_seems_a_chain_gets_a_bound(void **state)
{
	struct access precaution = played_access(99, ACCESS_MAY_WRITE);

	precaution.is_precaution = true;

	const struct played_work works[] = {{.accesses[1] = played_access(99, ACCESS_UNDECLARED)},
					    {.flags = COMMAND_ACCESSES_UNKNOWN},
					    {.accesses[1] = precaution}};

	for (size_t i = 0; i < COUNT_OF(works); i++) {
		const struct diagnosis *diagnosis =
			one_queue(played_begin(gpu, WATCHED, NULL), 4, works[i]);

		assert_non_null(diagnosis_find(diagnosis, "in-order-queue"));
		assert_saves_at_best(saving_of(diagnosis, "in-order-queue"), 18, TURNS);
		assert_has(assumptions_of(diagnosis), "whose use of memory is not known");
		assert_lacks(finding_advice(diagnosis_find(diagnosis, "in-order-queue")),
			     "Leave it");
	}
}

static void a_device_that_runs_one_at_once_gains_nothing(void **state)
{
	const struct checked_devices checked = {
		1, {{"other", .model.facts[FACT_AT_ONCE] = {1, FROM_CHECK}}}};
	const struct diagnosis *diagnosis = one_queue(played_begin(stranger, WATCHED, &checked),
						      TURNS, (struct played_work){0});

	assert_int_equal(saving_of(diagnosis, "in-order-queue").payoff, NO_PAYOFF_FULL_DEVICE);
	assert_saves(diagnosis->prediction.together, SAVING_ESTIMATE, 0);
	assert_has(finding_advice(diagnosis_find(diagnosis, "in-order-queue")),
		   "Leave it as it is");
}

static void facts_come_from_the_driver_or_a_check_or_are_the_best_case(void **state)
{
	const struct checked_devices checked = {
		1, {{"other", .model.facts[FACT_AT_ONCE] = {3, FROM_CHECK}}}};
	const struct played_work work = {0};
	const struct diagnosis *diagnosis =
		one_queue(played_begin(gpu, WATCHED, NULL), TURNS, work);

	assert_has(assumptions_of(diagnosis), "from the trace: launches that take 2");
	assert_has(assumptions_of(diagnosis), "known of its driver: at most 8 kernels at once");
	diagnosis = one_queue(played_begin(stranger, WATCHED, NULL), TURNS, work);
	assert_saves_at_best(saving_of(diagnosis, "in-order-queue"), 23, TURNS);
	assert_has(assumptions_of(diagnosis), "any number of queues at once");
	diagnosis = one_queue(played_begin(stranger, WATCHED, &checked), TURNS, work);
	assert_saves_at_best(saving_of(diagnosis, "in-order-queue"), 16, TURNS);
	assert_has(assumptions_of(diagnosis), "from your check: at most 3 kernels at once");
	diagnosis = one_queue(played_begin(gpu, 0, NULL), 1, work);
	assert_saves_at_best(saving_of(diagnosis, "in-order-queue"), 21, TURNS);
	assert_has(assumptions_of(diagnosis), "at best, no commands share memory");
}

static void an_ignored_out_of_order_queue_is_replayed_in_order(void **state)
{
	const struct diagnosis *diagnosis = one_queue(played_begin(stranger, WATCHED, NULL), 4,
						      (struct played_work){.out_of_order = true});

	assert_int_equal(diagnosis->prediction.replay_ns, diagnosis->prediction.total_ns);
	assert_saves_at_best(saving_of(diagnosis, "out-of-order-ignored"), 18, TURNS);
	assert_has(assumptions_of(diagnosis), "from the trace: out-of-order queues");
}

/* 1 ms on the host, then a kernel of 2 ms, then a wait. */
static const struct diagnosis *waits(struct played_program *program, int buffers, uint32_t groups,
				     bool by_callback)
{
	for (int i = 0; i < TURNS; i++) {
		struct played_event done = played_enqueue(
			program, (struct played_work){2 * MS,
						      0,
						      groups,
						      {played_access(1 + (uint64_t)(i % buffers),
								     ACCESS_MAY_WRITE)}});

		if (by_callback)
			played_callback(program, done);
		else
			played_finish(program, 0);
		program->now_ns += i + 1 < TURNS ? MS - 10 * US : 0;
	}
	return played_end(program);
}

static void without_its_waits_the_host_works_beside_the_device(void **state)
{
	for (int by_callback = 0; by_callback < 2; by_callback++)
		assert_saves(saving_of(waits(played_begin(gpu, WATCHED, NULL), 1, 1, by_callback),
				       "host-wait"),
			     SAVING_ESTIMATE, 23);
	assert_saves(saving_of(waits(played_begin(gpu, 0, NULL), 1, 1, false), "host-wait"),
		     SAVING_UPPER_BOUND, 23);

	/* On a CPU, the host's work competes with the kernels. */
	const struct diagnosis *diagnosis = waits(played_begin(cpu, WATCHED, NULL), 1, 64, false);
	char sentence[SENTENCE_SIZE];

	assert_saves_at_best(saving_of(diagnosis, "host-wait"), 23, 71);
	diagnosis_sentence(diagnosis, sentence, sizeof(sentence));
	assert_has(sentence, "or a loss: measure with clgantt diff");
}

/* Each callback comes 12 ms after its kernel of 8 ms, and the host goes on `host_ns` later. */
static const struct result *late_callbacks(int64_t host_ns)
{
	struct played_program *program = played_begin(gpu, WATCHED, NULL);

	for (int i = 0; i < TURNS; i++) {
		struct played_event done = played_enqueue(program, (struct played_work){8 * MS});

		done.end_ns += 12 * MS;
		played_callback(program, done);
		program->now_ns += i + 1 < TURNS ? host_ns : 0;
	}
	played_end(program);
	return &program->result;
}

static void a_late_callback_is_not_the_hosts_own_code(void **state)
{
	const struct result *result = late_callbacks(50 * US);

	assert_string_equal(result->diagnosis.findings->kind->id, "host-wait");
	assert_has(finding_advice(result->diagnosis.findings), "before the callback");
	assert_null(diagnosis_find(&result->diagnosis, "host-bound"));
	assert_null(diagnosis_find(&result->diagnosis, "idle-gaps"));
	assert_about((double)result->run.time.parts[TIME_LAUNCH].ns, 12.0 * MS * TURNS, MS);

	/* A host that goes on much later was not waiting for it. */
	result = late_callbacks(30 * MS);
	assert_string_equal(result->diagnosis.findings->kind->id, "host-bound");
	assert_about((double)result->run.time.parts[TIME_HOST].ns, 42.0 * MS * (TURNS - 1), MS);
}

static void cures_that_need_each_other_are_advised_together(void **state)
{
	const struct diagnosis *diagnosis = waits(played_begin(gpu, WATCHED, NULL), 4, 1, false);
	char sentence[SENTENCE_SIZE];

	assert_int_equal(saving_of(diagnosis, "in-order-queue").payoff, PAYOFF_WITH_OTHER_CURES);
	assert_lacks(finding_advice(diagnosis_find(diagnosis, "in-order-queue")), "Leave it");
	/* The host then sets the pace: 23 ms, and the last kernel. */
	assert_saves_at_best(diagnosis->prediction.together, 46, 71);
	diagnosis_sentence(diagnosis, sentence, sizeof(sentence));
	assert_has(sentence, "Curing that saves about 23ms of 71ms; curing all saves at most 49ms "
			     "of 71ms. It may be nothing");
}

static void wait_lists_keep_only_what_the_data_needs(void **state)
{
	for (uint64_t buffers = 1; buffers <= 3; buffers += 2) {
		struct played_program *program = played_begin(gpu, WATCHED, NULL);
		struct played_event last = {0};

		for (unsigned i = 0; i < TURNS; i++)
			last = played_enqueue(
				program, (struct played_work){
						 MS,
						 (uint16_t)(i % 3),
						 1,
						 {played_access(1 + i % buffers, ACCESS_MAY_WRITE)},
						 last});

		struct saving saving = saving_of(played_end(program), "dependency");

		if (buffers > 1)
			assert_saves_at_best(saving, 16, TURNS);
		else
			assert_saves(saving, SAVING_ESTIMATE, 0);
	}
}

static void a_wait_list_that_repeats_its_queue_goes_with_it(void **state)
{
	struct played_program *program = played_begin(gpu, WATCHED, NULL);
	struct played_event last = {0};

	for (uint64_t i = 0; i < TURNS; i++)
		last = played_enqueue(
			program,
			(struct played_work){
				MS, 0, 1, {played_access(1 + i % 4, ACCESS_MAY_WRITE)}, last});

	const struct diagnosis *diagnosis = played_end(program);

	assert_saves_at_best(saving_of(diagnosis, "in-order-queue"), 18, TURNS);
}

static struct access host_memory(uint64_t start, enum access_mode mode)
{
	return (struct access){100, start, MIB, .rows = 1, .slices = 1, .mode = (uint8_t)mode};
}

/* An upload and a download of 1 ms each, around a kernel of 3 ms that fills the device. */
static const struct diagnosis *transfers(struct played_program *program, uint64_t output_at,
					 uint16_t flags)
{
	for (int i = 0; i < TURNS; i++) {
		played_enqueue(program, (struct played_work){
						MS,
						.accesses = {host_memory(0, ACCESS_READ),
							     played_access(1, ACCESS_WRITE)},
						.direction = DIRECTION_TO_DEVICE, .flags = flags});
		played_enqueue(program, (struct played_work){3 * MS,
							     0,
							     64 * UNITS,
							     {played_access(1, ACCESS_READ),
							      played_access(2, ACCESS_MAY_WRITE)}});
		played_enqueue(program, (struct played_work){
						MS,
						.accesses = {played_access(2, ACCESS_READ),
							     host_memory(output_at, ACCESS_WRITE)},
						.direction = DIRECTION_TO_HOST});
	}
	return played_end(program);
}

static void copies_hide_unless_the_next_input_is_this_result(void **state)
{
	const struct checked_devices no_engine = {
		1, {{"NVIDIA model", .model.facts[FACT_COPY_ENGINES] = {0, FROM_CHECK}}}};
	const struct diagnosis *diagnosis = transfers(played_begin(gpu, WATCHED, NULL), MIB, 0);

	assert_saves_at_best(saving_of(diagnosis, "copies-not-overlapped"), 46, 120);
	assert_has(assumptions_of(diagnosis), "a second set of buffers");
	diagnosis = transfers(played_begin(gpu, WATCHED, NULL), 0, 0);
	assert_int_equal(saving_of(diagnosis, "copies-not-overlapped").payoff, NO_PAYOFF_CHAIN);
	diagnosis = transfers(played_begin(gpu, WATCHED, &no_engine), MIB, 0);
	assert_int_equal(saving_of(diagnosis, "copies-not-overlapped").payoff,
			 NO_PAYOFF_FULL_DEVICE);
}

static void pinned_memory_needs_a_rate(void **state)
{
	const struct checked_devices checked = {
		1,
		{{"NVIDIA model", .model.facts[FACT_UPLOAD_RATE] = {4.0 * MIB / MS, FROM_CHECK}}}};

	assert_saves(
		saving_of(transfers(played_begin(gpu, WATCHED, &checked), MIB, COMMAND_PAGEABLE),
			  "pageable-memory"),
		SAVING_ESTIMATE, 18);
	assert_saves(saving_of(transfers(played_begin(gpu, WATCHED, NULL), MIB, COMMAND_PAGEABLE),
			       "pageable-memory"),
		     SAVING_UPPER_BOUND, 24);
}

static void a_limit_that_a_cure_would_lift_comes_after_it(void **state)
{
	struct played_program *program = played_begin(gpu, WATCHED, NULL);

	for (int i = 0; i < TURNS; i++) {
		played_enqueue(program,
			       (struct played_work){3 * MS, .direction = DIRECTION_TO_DEVICE,
						    .flags = COMMAND_PAGEABLE});
		played_enqueue(program, (struct played_work){MS, .direction = DIRECTION_TO_HOST});
		played_enqueue(program, (struct played_work){MS, 0, 64 * UNITS});
	}

	const struct diagnosis *diagnosis = played_end(program);

	assert_non_null(diagnosis_find(diagnosis, "transfer-bound"));
	assert_string_equal(diagnosis_lead(diagnosis)->kind->id, "pageable-memory");
}

static void a_flush_lets_the_device_start(void **state)
{
	struct played_program *program = played_begin(gpu, WATCHED, NULL);

	for (int i = 0; i < TURNS; i++) {
		played_enqueue(program,
			       (struct played_work){MS, 0, 64 * UNITS,
						    .submit_ns = program->now_ns + 2 * MS + US});
		program->now_ns += 2 * MS;
		played_finish(program, 0);
	}
	assert_saves(saving_of(played_end(program), "late-flush"), SAVING_ESTIMATE, 24);
}

static void findings_go_by_their_savings_but_a_race_comes_first(void **state)
{
	struct played_program *program = played_begin(gpu, WATCHED, NULL);
	const struct played_work upload = {US, .accesses = {played_access(7, ACCESS_WRITE)},
					   .direction = DIRECTION_TO_DEVICE};
	struct played_work other = upload;

	other.queue = 1;
	played_enqueue(program, upload);
	played_enqueue(program, other);
	for (int i = 0; i < TURNS; i++) {
		played_call(program, COMMAND_BUILD, 2 * MS, i ? COMMAND_REPEATED : 0);
		played_call(program, COMMAND_SETUP, 5 * MS, 0);
		played_enqueue(program, (struct played_work){100 * US, 0, 64 * UNITS});
		played_finish(program, 0);
	}

	const struct diagnosis *diagnosis = played_end(program);

	assert_true(diagnosis->count >= 3);
	assert_string_equal(diagnosis->findings[0].kind->id, "race");
	assert_string_equal(diagnosis->findings[1].kind->id, "allocations");
	assert_string_equal(diagnosis->findings[2].kind->id, "rebuilds");
	assert_int_equal(saving_of(diagnosis, "race").basis, SAVING_UNKNOWN);
	assert_saves(saving_of(diagnosis, "allocations"), SAVING_ESTIMATE, 23 * 5);
	assert_saves(saving_of(diagnosis, "rebuilds"), SAVING_ESTIMATE, 23 * 2);
	assert_saves(diagnosis->prediction.together, SAVING_ESTIMATE, 23 * 7);
}

/* The host is held, before QUEUED, whenever the driver has so many commands. */
static void a_full_driver_queue_is_not_the_hosts_own_time(void **state)
{
	enum { DEPTH = 1021, KERNELS = 4000 };
	static int64_t ends_ns[KERNELS];
	struct played_program *program = played_begin(gpu, WATCHED, NULL);

	for (uint64_t i = 0; i < KERNELS; i++) {
		program->now_ns = i < DEPTH ? program->now_ns : ends_ns[i - DEPTH];
		ends_ns[i] =
			played_enqueue(
				program,
				(struct played_work){
					MS, 0, 1, {played_access(1 + i % 4, ACCESS_MAY_WRITE)}})
				.end_ns;
	}
	assert_about((double)saving_of(played_end(program), "in-order-queue").ns / MS,
		     3000 + BOUND_MARGIN * 1000, 30);
}

/* Its two halves gain unlike shares, and a few slow builds lie among very many quick records. */
static void a_long_run_is_predicted_from_a_bounded_sample(void **state)
{
	enum { KERNELS = 6 * LOG_PAGES * PAGE_RECORDS / 2, BUILDS = 6 };
	struct played_program *program = played_begin(gpu, WATCHED, NULL);

	for (uint64_t i = 0; i < KERNELS; i++) {
		if (i % (KERNELS / BUILDS) == KERNELS / BUILDS / 2) {
			played_finish(program, 0);
			played_call(program, COMMAND_BUILD, 2 * SECOND, COMMAND_REPEATED);
		}
		played_enqueue(program, (struct played_work){
						98 * US,
						0,
						1,
						{played_access(1 + i % (i < KERNELS / 2 ? 4 : 2),
							       ACCESS_MAY_WRITE)}});
	}

	const struct diagnosis *diagnosis = played_end(program);
	const struct prediction *prediction = &diagnosis->prediction;
	double kernels_ns = KERNELS * 100.0 * US;

	assert_true(prediction->replayed_records <= (uint64_t)LOG_PAGES * PAGE_RECORDS);
	assert_int_equal(prediction->total_ns, program->result.run.time.total_ns);
	assert_about((double)prediction->replay_ns / (double)prediction->total_ns, 1, 0.01);
	assert_about((double)saving_of(diagnosis, "rebuilds").ns / SECOND, 2 * BUILDS, 0.6);
	assert_about((double)saving_of(diagnosis, "in-order-queue").ns / kernels_ns,
		     0.625 + BOUND_MARGIN * (0.375 + 2.0 * SECOND * BUILDS / kernels_ns), 0.03);
	assert_has(assumptions_of(diagnosis), "spread over the run, stand for all");
}

/* Its kernels ran side by side on one queue that is said to be in order. */
static void a_replay_that_misses_the_run_predicts_nothing(void **state)
{
	struct played_program *program = played_begin(cpu, WATCHED, NULL);

	for (int i = 0; i < TURNS; i++) {
		played_call(program, COMMAND_BUILD, MS, COMMAND_REPEATED);
		played_enqueue(program, (struct played_work){MS});
		program->busy_until_ns[0] = program->now_ns + (100 + i) * US;
		played_enqueue(program, (struct played_work){MS});
		played_finish(program, 0);
	}

	const struct diagnosis *diagnosis = played_end(program);

	assert_non_null(diagnosis_find(diagnosis, "rebuilds"));
	assert_int_equal(saving_of(diagnosis, "rebuilds").basis, SAVING_UNKNOWN);
	assert_has(prediction_why_not(&diagnosis->prediction).text,
		   "does not reproduce this run (7");
}

/* PoCL starts the last of the commands that one event frees first. The longest then ends last. */
static void a_replay_keeps_the_drivers_choice_among_equals(void **state)
{
	struct played_program *program = played_begin(cpu, WATCHED, NULL);

	for (int i = 0; i < TURNS; i++) {
		struct played_event fork = played_enqueue(program, (struct played_work){MS});

		/* The first has to wait for the core of the third. */
		program->busy_until_ns[0] = fork.end_ns + 2 * MS + PLAYED_LAUNCH_NS;
		for (uint16_t queue = 0; queue < 3; queue++)
			played_enqueue(program, (struct played_work){(4 - queue) * MS, queue,
								     .after = fork});
	}

	const struct prediction *prediction = &played_end(program)->prediction;

	assert_about(ratio(prediction->replay_ns, prediction->total_ns), 1, 0.01);
}

static void a_caption_gives_what_its_chart_shows(void **state)
{
	struct prediction prediction = {
		.total_ns = 2600 * MS,
		.together = {SAVING_UPPER_BOUND, 1900 * MS, .may_be_loss = true}};

	assert_string_equal(
		prediction_describe_drawn(&prediction, 1.5 / 2.6).text,
		"as drawn, the cures save 1.1s of 2.6s; at most 1.9s, and maybe nothing");
	assert_string_equal(prediction_describe_drawn(&prediction, 0.71 / 2.6).text,
			    "curing the findings saves at most 1.9s of 2.6s, and maybe nothing");
}

static void savings_are_rounded_to_two_digits(void **state)
{
	const struct prediction second = {.total_ns = 1004 * MS};

	assert_string_equal(
		saving_describe(&(struct saving){SAVING_ESTIMATE, 483 * MS}, &second).text,
		"saves about 480ms of 1.0s");
	assert_string_equal(
		saving_describe(&(struct saving){SAVING_UPPER_BOUND, 9960 * US}, &second).text,
		"saves at most 10ms of 1.0s");
	assert_string_equal(
		saving_describe(&(struct saving){SAVING_UPPER_BOUND, 481 * MS}, &second).text,
		"saves at most 490ms of 1.0s");
	assert_string_equal(saving_describe(&(struct saving){0}, &second).text, "");
}

TEST_MAIN(TEST(a_caption_gives_what_its_chart_shows),
	  TEST(more_queues_gain_at_most_what_the_data_and_the_driver_allow),
	  TEST(a_shared_input_orders_kernels_only_if_they_may_write_it),
	  TEST(what_only_seems_a_chain_gets_a_bound),
	  TEST(a_device_that_runs_one_at_once_gains_nothing),
	  TEST(no_shape_of_launch_rules_out_a_gain_that_real_kernels_have),
	  TEST(kernels_that_likely_fill_the_device_are_not_said_to_gain_nothing),
	  TEST(a_bound_holds_for_the_best_order_of_turns),
	  TEST(the_drivers_limit_holds_in_each_frame),
	  TEST(a_wait_for_room_goes_with_the_limit_that_caused_it),
	  TEST(facts_come_from_the_driver_or_a_check_or_are_the_best_case),
	  TEST(an_ignored_out_of_order_queue_is_replayed_in_order),
	  TEST(without_its_waits_the_host_works_beside_the_device),
	  TEST(a_late_callback_is_not_the_hosts_own_code),
	  TEST(cures_that_need_each_other_are_advised_together),
	  TEST(wait_lists_keep_only_what_the_data_needs),
	  TEST(a_wait_list_that_repeats_its_queue_goes_with_it),
	  TEST(copies_hide_unless_the_next_input_is_this_result), TEST(pinned_memory_needs_a_rate),
	  TEST(a_limit_that_a_cure_would_lift_comes_after_it), TEST(a_flush_lets_the_device_start),
	  TEST(findings_go_by_their_savings_but_a_race_comes_first),
	  TEST(a_full_driver_queue_is_not_the_hosts_own_time),
	  TEST(a_long_run_is_predicted_from_a_bounded_sample),
	  TEST(a_replay_that_misses_the_run_predicts_nothing),
	  TEST(a_replay_keeps_the_drivers_choice_among_equals),
	  TEST(savings_are_rounded_to_two_digits))
