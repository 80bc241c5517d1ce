/* Races and needless waits in made-up records: ranges, gaps, and the limit of what is remembered.
 */
#include "../support/commands.h"
#include "../support/test.h"

static struct trace trace;
static struct analysis analysis;
static struct result result;
static uint32_t last_id;

static void begin(void)
{
	analysis_free(&analysis);
	trace_free(&trace);
	analysis_start(&analysis, &trace, true);
	device_trace_open(trace_add_device(&trace, 1024),
			  &(struct segment){.number = 1,
					    .records = RECORDS_WAIT_LISTS | RECORDS_WAITS |
						       RECORDS_ACCESSES});
	last_id = 0;
}

static const struct hazard_figures *end(void)
{
	trace_close(&trace);
	result_copy(&result, analysis.results[0]);
	return &result.run.hazards;
}

static uint64_t races_at_end(enum race_strength strength)
{
	const struct race_list *list = &end()->races.by_strength[strength];
	uint64_t count = 0;

	for (unsigned i = 0; i < list->count; i++)
		count += list->pairs[i].count;
	return count;
}

static struct access whole(uint64_t object, enum access_mode mode)
{
	return (struct access){object,
			       0,
			       64,
			       .rows = 1,
			       .slices = 1,
			       .mode = (uint8_t)mode,
			       .memory = MEMORY_BUFFER};
}

static uint32_t launch_list(uint16_t queue, struct access_list accesses, uint16_t flags,
			    uint32_t after)
{
	int64_t now_ns = 10 * MS * ++last_id;
	struct command command = kernel(queue, now_ns, now_ns + MS);

	command.id = last_id;
	command.queued_ns = now_ns;
	command.queue_mode = QUEUE_IN_ORDER;
	command.flags = flags;
	command.name = history_name(&trace.devices[0]->history, "k");
	device_trace_add_with_accesses(trace.devices[0], &command,
				       (struct id_list){after > 0, &after}, accesses);
	return last_id;
}

static uint32_t launch_with(uint16_t queue, struct access access, uint16_t flags, uint32_t after)
{
	return launch_list(queue, (struct access_list){1, &access}, flags, after);
}

static uint32_t launch(uint16_t queue, uint64_t object, enum access_mode mode)
{
	return launch_with(queue, whole(object, mode), 0, 0);
}

static struct access random_box(uint64_t *seed, bool bytes[512])
{
	struct access box = {.start = (uint64_t)random_below(seed, 40),
			     .width = 1 + (uint64_t)random_below(seed, 4),
			     .rows = 1 + (uint32_t)random_below(seed, 4),
			     .slices = 1 + (uint32_t)random_below(seed, 3)};

	box.row_pitch = box.width + (uint64_t)random_below(seed, 9);
	box.slice_pitch = box.rows * box.row_pitch + (uint64_t)random_below(seed, 20);
	for (uint64_t slice = 0; slice < box.slices; slice++)
		for (uint64_t row = 0; row < box.rows; row++)
			memset(&bytes[box.start + slice * box.slice_pitch + row * box.row_pitch],
			       true, box.width);
	return box;
}

static void boxes_overlap_if_they_share_a_byte(void **state)
{
	uint64_t seed = 1;

	for (int round = 0; round < 20000; round++) {
		bool first[512] = {false};
		bool second[512] = {false};
		struct access a = random_box(&seed, first);
		struct access b = random_box(&seed, second);
		bool shared = false;

		for (size_t i = 0; i < COUNT_OF(first); i++)
			shared |= first[i] && second[i];
		assert_true(access_is_sound(&a));
		assert_int_equal(access_overlaps(&a, &b), shared);
	}
}

static void nothing_is_claimed_across_a_gap(void **state)
{
	static const struct {
		uint32_t lost;
		uint16_t flags;
		uint64_t races;
	} cases[] = {
		{0, 0, 1}, {1, 0, 0}, {0, COMMAND_AFTER_GAP, 0}, {0, COMMAND_WAITS_UNKNOWN, 0}};

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		begin();
		launch(0, 1, ACCESS_MAY_WRITE);
		last_id += cases[i].lost;
		launch_with(1, whole(2, ACCESS_READ), cases[i].flags, 0);
		launch(1, 1, ACCESS_READ);
		launch(0, 3, ACCESS_MAY_WRITE);
		launch(1, 3, ACCESS_READ);
		assert_int_equal(races_at_end(RACE_CERTAIN), cases[i].races + 1);
		assert_int_equal(result.run.hazards.races.unchecked, !cases[i].races);
	}
}

static void a_race_is_found_within_the_window_and_the_rest_is_counted(void **state)
{
	for (int distance = WINDOW_RECORDS - 200; distance < WINDOW_RECORDS + 200;
	     distance += 399) {
		begin();
		launch(0, 1, ACCESS_MAY_WRITE);
		for (int i = 0; i < distance; i++)
			launch(1, 2, ACCESS_MAY_WRITE);
		launch(1, 1, ACCESS_READ);
		assert_int_equal(races_at_end(RACE_CERTAIN), distance < WINDOW_RECORDS);
		assert_int_equal(result.run.hazards.races.forgotten > 0, distance > WINDOW_RECORDS);
	}
}

/* Each place in the window is used several times, and an idle queue's sets grow stale. */
static void a_long_run_keeps_its_order_exactly(void **state)
{
	uint64_t seed = 2;
	uint64_t planted = 0;
	uint32_t last = 0;

	begin();
	for (uint64_t i = 0; i < 5 * (uint64_t)WINDOW_RECORDS; i++) {
		uint16_t queue = i % 4100 ? (uint16_t)random_below(&seed, 3) : 3;

		last = launch_with(queue, whole(1, ACCESS_MAY_WRITE), 0, last);
		if (queue < 3 && random_below(&seed, 50))
			continue;
		launch(4, 2 + i, ACCESS_MAY_WRITE);
		launch(queue, 2 + i, ACCESS_READ);
		planted++;
	}
	assert_int_equal(races_at_end(RACE_CERTAIN), planted);
	assert_int_equal(result.run.hazards.races.by_strength[RACE_POSSIBLE].count, 0);
}

static void only_a_declared_read_makes_a_race_of_kernels_certain(void **state)
{
	for (enum access_mode first = 0; first < ACCESS_MODE_COUNT; first++)
		for (enum access_mode second = first; second < ACCESS_MODE_COUNT; second++) {
			bool certain = first == ACCESS_READ &&
				       (second == ACCESS_WRITE || second == ACCESS_MAY_WRITE);

			begin();
			launch(0, 1, first);
			launch(1, 1, second);
			assert_int_equal(races_at_end(RACE_CERTAIN), certain);
			assert_int_equal(races_at_end(RACE_POSSIBLE),
					 !certain && second != ACCESS_READ);
		}
}

static void a_possible_write_is_sure_only_if_the_kernel_has_no_other_result(void **state)
{
	static const struct {
		uint8_t mode, memory;
		bool is_precaution, is_sure;
	} others[] = {{ACCESS_READ, MEMORY_BUFFER, false, true},
		      {ACCESS_MAY_WRITE, MEMORY_BUFFER, true, true},
		      {ACCESS_UNDECLARED, MEMORY_OUTPUT, true, true},
		      {ACCESS_MAY_WRITE, MEMORY_BUFFER},
		      {ACCESS_WRITE, MEMORY_BUFFER},
		      {ACCESS_UNDECLARED, MEMORY_BUFFER},
		      {ACCESS_READ, MEMORY_VARIABLES},
		      {ACCESS_MAY_WRITE, MEMORY_OUTPUT, true}};

	for (size_t i = 0; i < COUNT_OF(others); i++) {
		struct access both[] = {whole(1, ACCESS_MAY_WRITE), whole(2, others[i].mode)};

		both[1].memory = others[i].memory;
		both[1].is_precaution = others[i].is_precaution;
		begin();
		launch_list(0, (struct access_list){2, both}, 0, 0);
		launch(1, 1, ACCESS_READ);
		assert_int_equal(races_at_end(RACE_CERTAIN), others[i].is_sure);
		assert_int_equal(races_at_end(RACE_POSSIBLE), !others[i].is_sure);
	}
}

static void what_cannot_be_ruled_out_keeps_order_and_is_no_race(void **state)
{
	struct access even = {1, 0, 1, 2, .rows = 1 << 20, .slices = 1, .mode = ACCESS_WRITE};
	struct access odd = even;
	struct access precaution = whole(1, ACCESS_MAY_WRITE);

	odd.start = 1;
	precaution.is_precaution = true;
	for (int i = 0; i < 2; i++) {
		assert_true(access_conflicts(&even, i ? &odd : &precaution));
		begin();
		launch_with(0, even, 0, 0);
		launch_with(1, i ? odd : precaution, 0, 0);
		assert_int_equal(races_at_end(RACE_CERTAIN) + races_at_end(RACE_POSSIBLE), 0);
	}
}

static void add_out_of_order(enum command_kind kind, enum direction direction, struct access access)
{
	int64_t now_ns = 10 * MS * ++last_id;
	struct command command = kernel(0, now_ns, now_ns + MS);

	command.id = last_id;
	command.kind = (uint8_t)kind;
	command.direction = (uint8_t)direction;
	command.queue_mode = QUEUE_OUT_OF_ORDER;
	command.name = history_name(&trace.devices[0]->history, "k");
	device_trace_add_with_accesses(trace.devices[0], &command, NO_WAITS,
				       (struct access_list){kind != COMMAND_BARRIER, &access});
}

/* The download may have gone to the mapped addresses, which no access of the unmap names. */
static void a_barrier_between_a_download_and_an_unmap_is_needed(void **state)
{
	struct access host = whole(0, ACCESS_WRITE);

	host.memory = MEMORY_HOST;
	for (int unmaps = 0; unmaps < 2; unmaps++) {
		begin();
		add_out_of_order(COMMAND_KERNEL, DIRECTION_UNKNOWN, whole(1, ACCESS_WRITE));
		add_out_of_order(COMMAND_TRANSFER, DIRECTION_TO_HOST, host);
		add_out_of_order(COMMAND_BARRIER, DIRECTION_UNKNOWN, host);
		add_out_of_order(COMMAND_TRANSFER, unmaps ? DIRECTION_MAP : DIRECTION_ON_DEVICE,
				 whole(2, ACCESS_WRITE));
		add_out_of_order(COMMAND_KERNEL, DIRECTION_UNKNOWN, whole(3, ACCESS_WRITE));
		assert_int_equal(end()->independence.needless[LINK_BARRIER].count, !unmaps);
	}
}

static void advice_on_one_queue_follows_the_data(void **state)
{
	for (uint64_t buffers = 1; buffers <= 2; buffers++) {
		begin();
		for (uint64_t i = 0; i < 12; i++) {
			struct command command = kernel(0, MS * (int64_t)i, MS * (int64_t)(i + 1));
			struct access access = whole(1 + i % buffers, ACCESS_MAY_WRITE);

			command.id = ++last_id;
			command.queue_mode = QUEUE_IN_ORDER;
			command.name =
				history_name(&trace.devices[0]->history, i % 2 ? "odd" : "even");
			device_trace_add_with_accesses(trace.devices[0], &command, NO_WAITS,
						       (struct access_list){1, &access});
		}
		assert_int_equal(end()->independence.dependent_neighbours, buffers == 1 ? 11 : 0);
		assert_has(diagnosis_find(&result.diagnosis, "in-order-queue")->text,
			   buffers == 1 ? "They must" : "such as odd after even");
		assert_has(diagnosis_find(&result.diagnosis, "in-order-queue")->advice,
			   buffers == 1 ? "would give wrong results" : "a queue of its own");
	}
}

TEST_MAIN(TEST(boxes_overlap_if_they_share_a_byte), TEST(nothing_is_claimed_across_a_gap),
	  TEST(a_race_is_found_within_the_window_and_the_rest_is_counted),
	  TEST(a_long_run_keeps_its_order_exactly),
	  TEST(only_a_declared_read_makes_a_race_of_kernels_certain),
	  TEST(a_possible_write_is_sure_only_if_the_kernel_has_no_other_result),
	  TEST(what_cannot_be_ruled_out_keeps_order_and_is_no_race),
	  TEST(a_barrier_between_a_download_and_an_unmap_is_needed),
	  TEST(advice_on_one_queue_follows_the_data))
