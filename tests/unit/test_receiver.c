/* The viewer's end of a watch, with this test as a process that tells it nonsense. */
#include "../support/test.h"
#include "clgantt/analysis/analysis.h"
#include "clgantt/base/clock.h"
#include "clgantt/base/text.h"
#include "clgantt/watch/receiver.h"
#include "clgantt/watch/shared_memory.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

static struct trace trace;
static struct analysis analysis;
static struct receiver *receiver;
static int end;

static struct shared_memory *join(off_t size, int seals)
{
	struct error error;
	struct greeting greeting;
	struct msghdr *message = greeting_message(&greeting);
	int memory = memfd_create("shared", MFD_ALLOW_SEALING);

	receiver = receiver_open(&trace, &error);

	struct sockaddr_un address = socket_address(receiver_address(receiver));

	end = socket(AF_UNIX, SOCK_SEQPACKET, 0);
	assert_int_equal(ftruncate(memory, size) | fcntl(memory, F_ADD_SEALS, seals), 0);

	struct shared_memory *shared =
		mmap(NULL, sizeof(*shared), PROT_READ | PROT_WRITE, MAP_SHARED, memory, 0);

	shared->version = SHARED_VERSION;
	*CMSG_FIRSTHDR(message) = (struct cmsghdr){.cmsg_len = CMSG_LEN(sizeof(memory)),
						   .cmsg_level = SOL_SOCKET,
						   .cmsg_type = SCM_RIGHTS};
	memcpy(greeting.control + CMSG_LEN(0), &memory, sizeof(memory));
	assert_int_equal(connect(end, (struct sockaddr *)&address, sizeof(address)), 0);
	assert_int_equal(sendmsg(end, message, 0), 1);
	close(memory);
	return shared;
}

static void leave(struct shared_memory *shared)
{
	receiver_close(receiver, true);
	close(end);
	munmap(shared, sizeof(*shared));
}

static void memory_that_could_vanish_is_refused(void **state)
{
	for (int small = 0; small < 2; small++) {
		leave(join(small ? 4096 : (off_t)sizeof(struct shared_memory),
			   small ? F_SEAL_SHRINK : 0));
		assert_has(trace.notes[0], "a process ran unwatched");
		assert_true(trace.incomplete);
		trace_free(&trace);
	}
}

static bool has_note(const char *words)
{
	for (unsigned i = 0; i < trace.note_count; i++)
		if (strstr(trace.notes[i], words))
			return true;
	return false;
}

/* A site is told by its call and its module, if nothing else is known. */
static void call_sites_past_the_last_are_noted(void **state)
{
	enum { CALLS = 1024 };

	for (unsigned over = 0; over < 2; over++) {
		struct shared_memory *shared = join(sizeof(*shared), F_SEAL_SHRINK);

		for (unsigned i = 0; i < CALL_SITES_MAX + over; i++) {
			int64_t now_ns = clock_now_ns();
			uint16_t call = i % CALLS;
			uint16_t module = (uint16_t)(i / CALLS);

			TEXT_SET(shared->names[call], "call%u", call);
			TEXT_SET(shared->modules[module].path, "missing%u", module);
			shared->stacks[i + 1] =
				(struct shared_stack){call, 1, {shared_location(module, 0)}};
			shared->slots[shared->pushed++] = (struct shared_record){
				now_ns, now_ns, now_ns, .stack = (uint16_t)(i + 1)};
		}
		leave(shared);
		assert_int_equal(trace.sites.count, 16384);
		assert_int_equal(has_note("more than 16384 call sites"), over);
		trace_free(&trace);
	}
}

static void processes_past_the_last_are_noted(void **state)
{
	for (int over = 0; over < 2; over++) {
		struct shared_memory *shared = join(sizeof(*shared), F_SEAL_SHRINK);
		struct sockaddr_un address = socket_address(receiver_address(receiver));

		for (int i = 1; i < 512 + over; i++) {
			int other = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_NONBLOCK, 0);

			assert_int_equal(
				connect(other, (struct sockaddr *)&address, sizeof(address)), 0);
			close(other);
		}
		leave(shared);
		assert_int_equal(has_note("more than 512 processes"), over);
		trace_free(&trace);
	}
}

static void each_full_table_has_a_note(void **state)
{
	struct shared_memory *shared = join(sizeof(*shared), F_SEAL_SHRINK);
	int notes = 0;

	shared->full_tables = UINT32_MAX;
	leave(shared);
	for (unsigned i = 0; i < trace.note_count; i++)
		notes += strstr(trace.notes[i], "had more than") && strchr(trace.notes[i], ';');
	assert_int_equal(notes, FULL_TABLE_COUNT);
	trace_free(&trace);
}

static void leaks_and_misuses_past_the_last_site_keep_their_counts(void **state)
{
	struct ownership kept = {0};

	for (unsigned site = 1; site <= 64 + 2; site++) {
		ownership_add_leak(&kept, (struct leak){OBJECT_EVENT, (uint16_t)site, 100});
		assert_int_equal(kept.leak_count, MIN(site, 64 + 1));
	}
	assert_int_equal(kept.leaks->site, 0);
	assert_int_equal(kept.leaks->live, 200);
	for (unsigned site = 1; site <= 32 + 2; site++) {
		misuses_add(&kept.misuses, &(struct misuse){.sites = {(uint16_t)site}, .count = 1});
		assert_int_equal(kept.misuses.count, MIN(site, 32 + 1));
	}
	assert_int_equal(kept.misuses.each[32].sites[0], 0);
	assert_int_equal(kept.misuses.each[32].count, 2);
}

static void scramble(uint64_t *seed, void *bytes, size_t size, int count)
{
	while (count--)
		((unsigned char *)bytes)[random_below(seed, (int64_t)size)] =
			(unsigned char)random_below(seed, 256);
}

static void failures_are_named_and_their_text_stays_text(void **state)
{
	struct shared_memory *shared = join(sizeof(*shared), F_SEAL_SHRINK);
	struct shared_failure *failure = shared->failures.each;

	*failure = (struct shared_failure){40, 15, -54};
	memset(failure->detail, '\033', sizeof(failure->detail));
	shared->failures.count = UINT32_MAX;
	leave(shared);
	assert_int_equal(trace.outcome.failure_count, 2);
	assert_string_equal(trace.outcome.failures[0].error_name, "CL_INVALID_WORK_GROUP_SIZE");
	assert_int_equal(trace.outcome.failures[0].count, 25);
	assert_int_equal(trace.outcome.failures[1].kind, FAILURE_PROBE);
	assert_int_equal(trace.outcome.failures[1].count, 15);
	assert_lacks(trace.outcome.failures[0].detail, "\033");
	trace_free(&trace);
}

static void damaged_flights_harm_nothing(void **state)
{
	for (uint64_t seed = 0; seed < 4; seed++) {
		struct shared_memory *shared = join(sizeof(*shared), F_SEAL_SHRINK);
		uint64_t random = seed;

		analysis_start(&analysis, &trace, true);
		for (size_t i = 0; i < 500; i++) {
			int64_t now_ns = clock_now_ns();

			snprintf(shared->names[i], SHARED_NAME_SIZE, "kernel%zu", i);
			shared->flights[i] =
				(struct shared_flight){now_ns,
						       now_ns,
						       .queue = (uint32_t)i % 7,
						       .name = (uint16_t)i,
						       .state = (uint8_t)(i % FLIGHT_STATE_COUNT),
						       .blocking = i % 5 == 0,
						       .in_call = i % 3 == 0};
			scramble(&random, &shared->flights[i], sizeof(*shared->flights),
				 (int)(i % 3));
		}
		shared->flight_end = UINT32_MAX;
		shared->flights_checked_ns = INT64_MAX;
		scramble(&random, &shared->failures, sizeof(shared->failures), 9000);
		receiver_poll(receiver, 0);
		leave(shared);
		assert_int_equal(trace.outcome.flight_count, FLIGHTS_MAX);
		assert_in_range(trace.outcome.more_flights, 100, 500 - FLIGHTS_MAX);
		analysis_free(&analysis);
		trace_free(&trace);
	}
}

static void a_command_that_was_left_running_keeps_its_call_stack(void **state)
{
	struct shared_memory *shared = join(sizeof(*shared), F_SEAL_SHRINK);
	int64_t now_ns = clock_now_ns();

	TEXT_SET(shared->modules[1].path, "missing");
	shared->stacks[1] = (struct shared_stack){0, 1, {shared_location(1, 0)}};
	shared->flights[shared->flight_end++] = (struct shared_flight){
		now_ns, now_ns, .queue = 1, .stack = 1, .state = FLIGHT_RUNNING};
	leave(shared);

	const struct command *command = history_at(&trace.devices[0]->history, 0);

	assert_true(command->flags & COMMAND_CUT_RUN);
	assert_int_equal(command->site, 1);
	assert_int_equal(command->stack, 1);
	trace_free(&trace);
}

/* The driver's clock gains 3us while the host's gains 9us. */
static void calls_keep_the_hosts_times_and_commands_follow_them(void **state)
{
	struct shared_memory *shared = join(sizeof(*shared), F_SEAL_SHRINK);
	int64_t now_ns = clock_now_ns();

	for (int64_t i = 0; i < 2; i++) {
		int64_t called_ns = now_ns + i * 9 * US;
		uint64_t ticks = (uint64_t)(SECOND + i * 3 * US);

		shared->slots[shared->pushed++] =
			(struct shared_record){called_ns,
					       called_ns + US,
					       called_ns + 9 * US,
					       {ticks, ticks, ticks, ticks + 900},
					       .state = SHARED_STAMPED};
		shared->slots[shared->pushed++] =
			(struct shared_record){called_ns + US, called_ns + 9 * US,
					       called_ns + 9 * US, .kind = COMMAND_WAIT};
	}
	clock_sleep(18 * US);
	leave(shared);

	const struct history *history = &trace.devices[0]->history;

	assert_int_equal(history->end, 4);
	for (uint64_t i = 0; i < 4; i += 2) {
		int64_t called_ns = now_ns + (int64_t)i / 2 * 9 * US;

		assert_int_equal(history_at(history, i + 1)->start_ns, called_ns + US);
		assert_int_equal(history_at(history, i + 1)->end_ns, called_ns + 9 * US);
		assert_in_range(history_at(history, i)->queued_ns, called_ns, called_ns + US);
		assert_int_equal(span_length(command_span(history_at(history, i))), 900);
	}
	trace_free(&trace);
}

static uint32_t awaited_by[8];

static void ignore_segment(void *context, const struct device_trace *device)
{
}

static void note_awaited(void *context, const struct device_trace *device,
			 const struct command *command, struct id_list waits,
			 struct access_list accesses)
{
	awaited_by[command->id % COUNT_OF(awaited_by)] = waits.count ? waits.ids[0] : 0;
}

/*
 * While the second enqueue is in the driver, another thread waits for the first one's event and
 * releases it. The driver then gives the same handle to the second.
 */
static void a_handle_means_its_old_event_until_the_enqueue_returns(void **state)
{
	struct shared_memory *shared = join(sizeof(*shared), F_SEAL_SHRINK);
	int64_t now_ns = clock_now_ns();
	const struct shared_record records[] = {
		{now_ns, now_ns + 1, now_ns + 9, .event = 64},
		{now_ns + 2, now_ns + 5, now_ns + 9, .event = 64},
		{now_ns + 3, now_ns + 4, now_ns + 9, .first_wait = 64, .wait_count = 1,
		 .kind = COMMAND_WAIT},
		{now_ns + 6, now_ns + 7, now_ns + 9, .first_wait = 64, .wait_count = 1,
		 .kind = COMMAND_WAIT}};

	trace_listen(&trace, (struct listener){awaited_by, ignore_segment, note_awaited});
	for (size_t i = 0; i < COUNT_OF(records); i++)
		shared->slots[shared->pushed++] = records[i];
	clock_sleep(US);
	leave(shared);
	assert_int_equal(awaited_by[3], 1);
	assert_int_equal(awaited_by[4], 2);
	trace_unlisten(&trace, awaited_by);
	trace_free(&trace);
}

static void damaged_records_are_counted_and_harm_nothing(void **state)
{
	for (uint64_t start = 0; start < 8; start++) {
		struct shared_memory *shared = join(sizeof(*shared), F_SEAL_SHRINK);
		uint64_t seed = start;

		analysis_start(&analysis, &trace, true);

		memset(shared->names, '\033', sizeof(shared->names));
		scramble(&seed, shared->devices, sizeof(shared->devices), 9000);
		for (uint64_t i = 0; i < 3000; i++) {
			int64_t now_ns = clock_now_ns();
			uint64_t ticks = (uint64_t)now_ns;

			shared->slots[i] =
				(struct shared_record){now_ns,
						       now_ns,
						       now_ns,
						       {ticks, ticks, ticks, ticks + 900},
						       .event = i + 1,
						       .first_wait = i,
						       .wait_count = i > 0,
						       .state = SHARED_STAMPED};
			scramble(&seed, &shared->slots[i], sizeof(shared->slots[i]), (int)(i % 3));
			shared->pushed++;
			if (i % 100 == 0)
				receiver_poll(receiver, 0);
		}
		receiver_poll(receiver, 0);
		scramble(&seed, &shared->horizon_ns,
			 offsetof(struct shared_memory, devices) -
				 offsetof(struct shared_memory, horizon_ns),
			 900);
		receiver_poll(receiver, 0);
		leave(shared);

		int refusals = 0;

		for (unsigned i = 0; i < trace.note_count; i++)
			refusals += strstr(trace.notes[i], "made no sense") != NULL;
		assert_int_equal(refusals, 1);
		/* A third are undamaged, and damage to most bytes leaves a record plausible. */
		assert_in_range(analysis.results[0]->figures.commands, 1000, 2999);
		assert_lacks(history_name_of(&trace.devices[0]->history, 0), "\033");
		analysis_free(&analysis);
		trace_free(&trace);
	}
}

TEST_MAIN(TEST(memory_that_could_vanish_is_refused),
	  TEST(failures_are_named_and_their_text_stays_text), TEST(damaged_flights_harm_nothing),
	  TEST(a_command_that_was_left_running_keeps_its_call_stack),
	  TEST(calls_keep_the_hosts_times_and_commands_follow_them),
	  TEST(a_handle_means_its_old_event_until_the_enqueue_returns),
	  TEST(call_sites_past_the_last_are_noted), TEST(processes_past_the_last_are_noted),
	  TEST(each_full_table_has_a_note),
	  TEST(leaks_and_misuses_past_the_last_site_keep_their_counts),
	  TEST(damaged_records_are_counted_and_harm_nothing))
