/* Estimates of untimed commands, held against a simulated queue whose true times are known. */
#include "../support/test.h"

#include "clgantt/trace/trace.h"

enum { LAUNCHES = 6000, QUEUES_MOST = 3, LATENCY_NS = 6000, GAP_NS = 1000, WAKING_NS = 4000 };

struct loop {
	int64_t length_ns;   /* of its first kernel; the second takes half as long */
	int64_t interval_ns; /* between enqueues */
	int batch;           /* launches between calls of clFinish; 0 for none */
	int queues;
	int spread; /* lengths vary by up to this many percent */
};

static struct {
	int64_t true_ns, estimated_ns, free_ns[QUEUES_MOST];
	uint32_t last_id;
	int untimed;
} heard;

static void ignore_segment(void *context, const struct device_trace *device)
{
}

/* Records keep their order and their lists, and no estimate breaks the queue's order. */
static void hear(void *context, const struct device_trace *device, const struct command *command,
		 struct id_list waits, struct access_list accesses)
{
	assert_int_equal(command->id, ++heard.last_id);
	if (!command_is_work(command))
		return;
	assert_int_equal(accesses.count, 1);
	assert_int_equal(accesses.each->object, command->id);
	assert_true(command_stamped(command));
	assert_true(command->start_ns >= MAX(command->queued_ns, heard.free_ns[command->queue]));
	heard.free_ns[command->queue] = command->end_ns;
	heard.estimated_ns += command->end_ns - command->start_ns;
	heard.untimed += (command->flags & COMMAND_UNTIMED) != 0;
}

static int64_t finish(struct device_trace *device, uint32_t id, int queue, struct span waiting)
{
	struct command wait = command_blank();

	wait.id = id;
	wait.kind = COMMAND_WAIT;
	wait.queue = HOST_LANE;
	wait.host_queue = (uint16_t)(queue + 1);
	wait.start_ns = waiting.start_ns;
	wait.end_ns = MAX(waiting.start_ns, waiting.end_ns) + WAKING_NS;
	device_trace_add(device, &wait, NO_WAITS);
	return wait.end_ns;
}

/* Returns the true share of a queue's time that is busy, and the estimated one. */
static void run_loop(const struct loop *loop, uint64_t seed, double shares[2])
{
	static struct trace trace;
	struct device_trace *device = trace_add_device(&trace, 64);
	int64_t free_ns[QUEUES_MOST] = {0};
	int64_t now_ns = 0;
	uint32_t id = 0;

	memset(&heard, 0, sizeof(heard));
	trace_listen(&trace, (struct listener){NULL, ignore_segment, hear});
	device_trace_open(device, &(struct segment){1, .records = RECORDS_SETUP});
	for (int i = 0; i < LAUNCHES; i++, now_ns += loop->interval_ns) {
		struct command kernel = command_blank();
		int queue = i / 2 % loop->queues;
		int64_t percent = 100 - loop->spread + random_below(&seed, 2 * loop->spread + 1);
		int64_t start_ns = MAX(now_ns + LATENCY_NS, free_ns[queue] + GAP_NS);

		free_ns[queue] = start_ns + loop->length_ns / (1 + i % 2) * percent / 100;
		heard.true_ns += free_ns[queue] - start_ns;
		kernel.id = ++id;
		kernel.name = (uint16_t)(i % 2);
		kernel.queue = (uint16_t)queue;
		kernel.queue_mode = QUEUE_IN_ORDER;
		kernel.queued_ns = now_ns;
		kernel.flags = i >= 200 && random_below(&seed, 32) ? COMMAND_UNTIMED : 0;
		kernel.start_ns = kernel.flags ? NO_TIME : start_ns;
		kernel.end_ns = kernel.flags ? NO_TIME : free_ns[queue];
		device_trace_add_with_accesses(device, &kernel, NO_WAITS,
					       (struct access_list){1, &(struct access){id}});
		for (int each = 0; loop->batch && (i + 1) % loop->batch == 0 && each < loop->queues;
		     each++)
			now_ns = finish(device, ++id, each, (struct span){now_ns, free_ns[each]});
	}
	trace_close(&trace);
	assert_int_equal(heard.last_id, id);
	assert_in_range(heard.untimed, 9 * LAUNCHES / 10, LAUNCHES);
	shares[0] = (double)heard.true_ns / (double)(free_ns[0] * loop->queues);
	shares[1] = (double)heard.estimated_ns / (double)(free_ns[0] * loop->queues);
	trace_free(&trace);
}

static void the_busy_share_is_estimated_within_five_points(void **state)
{
	static const int64_t lengths_ns[] = {5 * US, 20 * US, 50 * US};
	static const int batches[] = {0, 1, 7, 64};
	double shares[2];

	for (uint64_t seed = 0; seed < 240; seed++) {
		int64_t length_ns = lengths_ns[seed % 3];
		struct loop loop = {length_ns, length_ns * (int64_t)(1 + seed / 3 % 5 * 3) / 4,
				    batches[seed / 15 % 4], seed / 60 % 2 ? QUEUES_MOST : 1,
				    seed / 120 ? 40 : 0};

		run_loop(&loop, seed, shares);
		if (fabs(shares[1] - shares[0]) > 0.05)
			fail_msg("loop %d is busy for %.2f, not %.2f", (int)seed, shares[0],
				 shares[1]);
	}
}

/* Here neither a later sample nor a wait ever ends the run. */
static void a_queue_that_falls_silent_holds_back_no_other(void **state)
{
	static struct trace trace;
	struct device_trace *device = trace_add_device(&trace, 64);

	memset(&heard, 0, sizeof(heard));
	trace_listen(&trace, (struct listener){NULL, ignore_segment, hear});
	device_trace_open(device, &(struct segment){1, .records = RECORDS_SETUP});
	for (uint32_t id = 1; id <= 100; id++) {
		struct command kernel = command_blank();

		kernel.id = id;
		kernel.queue = id > 1;
		kernel.queued_ns = id * MS;
		kernel.flags = id == 1 ? COMMAND_UNTIMED : 0;
		kernel.start_ns = kernel.end_ns = id == 1 ? NO_TIME : id * MS;
		device_trace_add_with_accesses(device, &kernel, NO_WAITS,
					       (struct access_list){1, &(struct access){id}});
	}
	assert_int_equal(heard.last_id, 100);
	trace_close(&trace);
	trace_free(&trace);
}

/* The sample waits for `waited_ns` before it starts, and its enqueue call lasts `call_ns`. */
static int64_t length_after_a_sample(struct device_facts facts, int64_t sample_ns,
				     int64_t waited_ns, uint32_t call_ns)
{
	static struct trace trace;
	struct device_trace *device = trace_add_device(&trace, 64);

	device_trace_open(device, &(struct segment){1, facts, .records = RECORDS_SETUP});
	for (uint32_t id = 1; id <= 2; id++) {
		struct command kernel = command_blank();

		kernel.id = id;
		kernel.queued_ns = id * MS;
		kernel.flags = id == 2 ? COMMAND_UNTIMED : 0;
		kernel.enqueue_ns = call_ns;
		kernel.start_ns = id == 2 ? NO_TIME : MS + waited_ns;
		kernel.end_ns = id == 2 ? NO_TIME : MS + waited_ns + sample_ns;
		device_trace_add(device, &kernel, NO_WAITS);
	}
	trace_close(&trace);

	int64_t length_ns = span_length(command_span(history_at(&device->history, 1)));

	trace_free(&trace);
	return length_ns;
}

static void on_nvidia_an_untimed_command_is_shorter_by_its_event(void **state)
{
	static const struct device_facts nvidia = {.vendor = "NVIDIA Corporation"};

	assert_int_equal(length_after_a_sample(nvidia, 10000, 100000, 13000), 7400);
	assert_int_equal(length_after_a_sample(nvidia, 100000, 7000, MS), 87400);
	assert_int_equal(length_after_a_sample(nvidia, 2000, 100000, 13000), 500);
	assert_int_equal(
		length_after_a_sample((struct device_facts){.vendor = "Intel"}, 10000, 7000, 13000),
		10000);
}

/* Measured on an idle H200, for a kernel whose period back to back was 6.7 us. */
static void on_an_idle_nvidia_a_slower_call_makes_no_longer_kernel(void **state)
{
	static const struct device_facts nvidia = {.vendor = "NVIDIA Corporation"};
	static const struct {
		uint32_t call_ns;
		int64_t stamped_ns;
	} samples[] = {{11000, 10000}, {15000, 11600}, {19000, 12600}, {25000, 14300}};

	for (size_t i = 0; i < COUNT_OF(samples); i++)
		assert_in_range(length_after_a_sample(nvidia, samples[i].stamped_ns, 7000,
						      samples[i].call_ns),
				5500, 6700);
}

TEST_MAIN(TEST(the_busy_share_is_estimated_within_five_points),
	  TEST(on_nvidia_an_untimed_command_is_shorter_by_its_event),
	  TEST(on_an_idle_nvidia_a_slower_call_makes_no_longer_kernel),
	  TEST(a_queue_that_falls_silent_holds_back_no_other))
