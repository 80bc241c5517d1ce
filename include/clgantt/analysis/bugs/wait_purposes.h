/*
 * Finds what the host's waits between kernels may be needed for. What the host does with the data
 * that a wait brings cannot be seen, so any such data may decide the next launch.
 */
#ifndef CLGANTT_ANALYSIS_WAIT_PURPOSES_H
#define CLGANTT_ANALYSIS_WAIT_PURPOSES_H

#include "clgantt/analysis/order/happens_before.h"

enum wait_purpose {
	PURPOSE_VALUE,   /* it brings a few bytes, as a host needs them to steer a loop */
	PURPOSE_RESULTS, /* it may bring data of any size */
	PURPOSE_SOURCE,  /* after it, the host may reuse the source of an upload */
	PURPOSE_ORDER,   /* it alone orders two commands that share written memory */
	PURPOSE_COUNT
};

/* The most bytes that count as a value: a vector of eight doubles. */
enum { VALUE_BYTES = 64 };
/*
 * A reduction's partial results are a value too, if they are at most PARTIAL_BYTES, and at most one
 * in PARTIAL_PARTS of the kernels' largest argument.
 */
enum { PARTIAL_BYTES = 8 << 10, PARTIAL_PARTS = 64 };

struct purpose_figures {
	/* The kernels that came after a wait, and those whose waits had each purpose. */
	uint64_t waits, by_purpose[PURPOSE_COUNT];
	/* The first two commands that only a wait ordered. */
	const char *ordered[2];
};

enum { PURPOSES_COMPARED = 32 };

/* Zeroed, it has seen nothing. */
struct wait_purposes {
	struct purpose_figures figures;
	bool has_waited;     /* since the last kernel */
	unsigned purposes;   /* of those waits, a bit each */
	uint64_t data_bytes; /* the largest argument of the kernels before those waits */
	/* The latest work that was waited for, and how much more is to be compared with it. */
	uint64_t awaited[PURPOSES_COMPARED];
	unsigned next, followers_left;
};

/* Takes a wait that has returned, before the graph learns from it. */
void wait_purposes_add_wait(struct wait_purposes *purposes, struct happens_before *graph,
			    struct node *wait);
/* Takes the newest record. */
void wait_purposes_add_work(struct wait_purposes *purposes, struct happens_before *graph,
			    struct node *work);
/* Whether the host can see what a command wrote, or may be able to, once it has ended. */
bool node_reaches_host(const struct node *node);

#endif
