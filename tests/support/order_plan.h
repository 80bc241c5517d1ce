/*
 * A seeded random program that orders its work by every means that OpenCL has, and the races in
 * it, found by brute force. It shares no code with clgantt. programs/random_order.c runs it.
 */
#ifndef TESTS_SUPPORT_ORDER_PLAN_H
#define TESTS_SUPPORT_ORDER_PLAN_H

#include <stdbool.h>
#include <stdint.h>

enum {
	PLAN_STEPS = 30,
	PLAN_QUEUES = 3,
	PLAN_BUFFERS = 3,
	PLAN_HOST_AREAS = 2,
	PLAN_WAITS_MAX = 2
};

/* Each buffer and each host area has four quarters, large enough for a sub-buffer's alignment. */
enum { QUARTER_BYTES = 512 };

/*
 * The areas after the buffers are the host's, then SVM, then USM, or more SVM where the driver has
 * none. All but the last can also be reached through a buffer, made with CL_MEM_USE_HOST_PTR.
 */
enum { PLAN_SVM_AREA = PLAN_BUFFERS + PLAN_HOST_AREAS, PLAN_USM_AREA, PLAN_AREAS };

enum plan_call {
	PLAN_KERNEL, /* an argument is a buffer, a sub-buffer of half of one, or a pointer */
	PLAN_WRITE,
	PLAN_READ,
	PLAN_READ_RECT, /* the first and third quarters, or the second and fourth */
	PLAN_COPY,
	PLAN_FILL,
	PLAN_POINTER_COPY, /* between the host and SVM or USM */
	PLAN_POINTER_FILL,
	PLAN_MAP,   /* of a buffer or of SVM; it has a `to` if it is for writing */
	PLAN_UNMAP, /* its first awaited step is the map */
	PLAN_MARKER,
	PLAN_BARRIER,
	PLAN_USER_EVENT,
	PLAN_CALLBACK_EVENT, /* a user event that the callback of its one awaited command sets */
	PLAN_SET,
	PLAN_FINISH,
	PLAN_WAIT,
	PLAN_POLL,
	PLAN_CALLBACK,
	PLAN_THREAD_WAIT,
	PLAN_CANCELLED, /* two kernels on a queue of their own, behind an event that fails */
	PLAN_NOTHING
};

struct plan_range {
	int area, first, count;
	bool is_pointer; /* to SVM or USM */
};

struct plan_step {
	enum plan_call call;
	int queue;
	bool blocking;
	int wait_count, waits[PLAN_WAITS_MAX]; /* earlier steps */
	struct plan_range from, to;
};

struct order_plan {
	bool out_of_order[PLAN_QUEUES];
	struct plan_step steps[PLAN_STEPS];
};

/* User events that no step sets are set after the last one. */
struct order_plan order_plan_make(uint64_t seed);

enum plan_conflict { PLAN_NO_CONFLICT, PLAN_POSSIBLE_RACE, PLAN_RACE };

enum plan_conflict order_plan_conflict(const struct plan_step *a, const struct plan_step *b);

#define PLAN_TIMING_FILE "timing.txt"

/*
 * For each step, a bit for each step that is complete before it begins. Without `set_by_step`, that
 * is what the program promises. With it, what the timing of one run's callbacks may have added,
 * since no observer can tell that from order that was meant: a callback may run as soon as it is
 * given, and the event that it sets follows all that the host had learnt by that step.
 */
void order_plan_order(const struct order_plan *plan, const int *set_by_step,
		      uint64_t before[PLAN_STEPS]);

#endif
