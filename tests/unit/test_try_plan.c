/* The plan that `try` derives from the commands of a spread run. */
#include "../support/test.h"
#include "clgantt/report/try_report.h"

enum { SITE_LAUNCH = 1, SITE_BUFFER, SITE_WAIT, ROUNDS = 2000 };

static struct trace trace;
static struct device_trace *device;
static struct queue_plan plan;
static uint32_t last_id;

static void begin(void)
{
	queue_plan_free(&plan);
	trace_free(&trace);
	for (uint32_t site = SITE_LAUNCH; site <= SITE_WAIT; site++)
		call_sites_add(&trace.sites,
			       &(struct call_site){"call", .file = "app.c", .line = site});
	queue_plan_start(&plan, &trace);
	device = trace_add_device(&trace, 1 << 10);
	device_trace_open(device, &(struct segment){.number = 1});
}

static struct access bytes(uint64_t object, enum access_mode mode, uint64_t start)
{
	return (struct access){object,
			       start,
			       64,
			       .rows = 1,
			       .slices = 1,
			       .site = SITE_BUFFER,
			       .mode = (uint8_t)mode,
			       .memory = MEMORY_BUFFER};
}

#define READS(object) bytes(object, ACCESS_READ, 0)
#define WRITES(object) bytes(object, ACCESS_MAY_WRITE, 0)
#define LAUNCH(name, stream, ...)                                                                  \
	launch(name, stream,                                                                       \
	       (struct access_list){COUNT_OF(((struct access[]){__VA_ARGS__})),                    \
				    (struct access[]){__VA_ARGS__}})

static struct command command_named(const char *name, enum command_kind kind, uint16_t site)
{
	struct command command = command_blank();

	command.id = ++last_id;
	command.segment = 1;
	command.kind = (uint8_t)kind;
	command.name = history_name(&device->history, name);
	command.site = site;
	command.queued_ns = command.start_ns = 10 * (int64_t)last_id;
	command.end_ns = command.start_ns + 5;
	return command;
}

static uint32_t launch(const char *name, uint8_t stream, struct access_list accesses)
{
	struct command command = command_named(name, COMMAND_KERNEL, SITE_LAUNCH);

	command.queue_mode = QUEUE_IN_ORDER;
	command.stream = stream;
	device_trace_add_with_accesses(device, &command, NO_WAITS, accesses);
	return command.id;
}

/* For a command, or with 0 for the queue. */
static void wait_for(uint32_t id)
{
	struct command command = command_named("wait", COMMAND_WAIT, SITE_WAIT);

	command.queue = HOST_LANE;
	command.host_queue = !id;
	device_trace_add(device, &command, (struct id_list){id != 0, &id});
}

/* As it is drawn, with single spaces. */
static const char *plan_text(void)
{
	static char text[4096];
	struct canvas canvas = {.ascii = true, .plain = true};
	FILE *stream = fmemopen(text, sizeof(text), "w");
	char *kept = text;

	trace_close(&trace);
	queue_plan_finish(&plan);
	canvas_print(&canvas, plan_draw(canvas_reset(&canvas, 200, 100), 0, &plan, &trace.sites),
		     NULL, stream);
	fclose(stream);
	canvas_free(&canvas);
	for (const char *at = text; *at; at++)
		if (*at != ' ' || (kept[-1] != ' ' && kept[-1] != '\n'))
			*kept++ = *at;
	*kept = '\0';
	return text;
}

static void a_loop_that_forks_and_joins_has_the_plan_of_its_body(void **state)
{
	begin();
	for (int round = 0; round < ROUNDS; round++) {
		LAUNCH("left", 1, READS(3), READS(4), WRITES(1));
		LAUNCH("right", 2, READS(3), READS(4), WRITES(2));
		LAUNCH("merge", 1, READS(1), READS(2), WRITES(3));
	}
	wait_for(0);
	assert_string_equal(plan_text(),
			    "\nTo get this by hand, make 2 queues of queue 0:\n"
			    "queue A left at app.c:1 (2000x)\n"
			    "merge at app.c:1 (2000x)\n"
			    "buffers 1, 3 of those made at app.c:2\n"
			    "queue B right at app.c:1 (2000x)\n"
			    "buffer 2 of those made at app.c:2\n"
			    "events merge at app.c:1 waits for the event of right at app.c:1, for "
			    "memory made at app.c:2 (2000x)\n"
			    "right at app.c:1 waits for the event of merge at app.c:1, for memory "
			    "made at app.c:2 (1999x)\n"
			    "waits wait at app.c:3 waits for all of these queues\n");
}

static void what_is_ordered_already_or_apart_needs_no_event(void **state)
{
	begin();
	LAUNCH("low", 1, bytes(1, ACCESS_WRITE, 0));
	LAUNCH("high", 2, bytes(1, ACCESS_WRITE, 64));
	wait_for(0);
	LAUNCH("after finish", 2, WRITES(1));
	wait_for(LAUNCH("awaited", 3, WRITES(2)));
	LAUNCH("after event", 1, WRITES(1));
	LAUNCH("as written", 0, WRITES(5));
	LAUNCH("first", 2, WRITES(1));
	LAUNCH("second", 2, WRITES(2));
	LAUNCH("joins", 3, READS(2));
	LAUNCH("follows", 3, READS(1));

	const char *text = plan_text();

	assert_has(text, "events joins at app.c:1 waits for the event of second at app.c:1, for "
			 "memory made at app.c:2\nwaits");
}

static void rotated_buffers_are_not_tied_to_a_queue(void **state)
{
	begin();
	for (unsigned round = 0; round < ROUNDS; round++) {
		uint8_t stream = (uint8_t)(round % 2 + 1);

		LAUNCH("pad", stream, WRITES(1 + round % 3), WRITES(100 + round));
		LAUNCH("multiply", stream, READS(1 + round % 3), WRITES(10U + stream));
	}

	const char *text = plan_text();

	assert_has(text, "shared buffers 1, 2, 3 of those made at app.c:2: written on several");
	assert_has(text, "buffers 4, 6, 8, 10, 12, 14, 16, 18 and 993 more of those");
	assert_has(text, "queue B likewise, with buffers 5, 7, 9,");
	assert_has(text, "pad at app.c:1 waits for the event of multiply");
	assert_in_range(plan.count, 1, 10);
}

static void a_chain_uses_one_queue_at_a_time(void **state)
{
	begin();
	for (uint8_t stream = 1; stream <= 2; stream++) {
		LAUNCH("step", stream, WRITES(1));
		LAUNCH("step", stream, WRITES(1));
		wait_for(0);
	}
	plan_text();
	assert_int_equal(plan.spread, 4);
	assert_false(plan.uses_several);
	assert_int_equal(plan.count, 0);
}

TEST_MAIN(TEST(a_loop_that_forks_and_joins_has_the_plan_of_its_body),
	  TEST(what_is_ordered_already_or_apart_needs_no_event),
	  TEST(rotated_buffers_are_not_tied_to_a_queue), TEST(a_chain_uses_one_queue_at_a_time))
