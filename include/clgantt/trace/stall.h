/* A watched program's hang, which its records cannot show: they come only when a call ends. */
#ifndef CLGANTT_TRACE_STALL_H
#define CLGANTT_TRACE_STALL_H

#include "clgantt/trace/call_site.h"

enum { CHAIN_MAX = 8 };

enum stall_root {
	STALL_USER_EVENT,
	STALL_UNFLUSHED,
	/* Its chain is a command, and the running kernel that it was put behind. */
	STALL_ADDED_ORDER,
	STALL_ROOT_COUNT
};

/* A call that cannot return, and what it waits for. */
struct stall {
	unsigned length;  /* of the chain; 0 if the program is not stuck */
	uint64_t skipped; /* commands that are left out of the middle of a long chain */
	int64_t lasted_ns;
	enum stall_root root;
	/* From the blocked call to the root. Each waits for the next. */
	struct stall_link {
		char name[CALL_NAME_SIZE];
		uint16_t site;
	} chain[CHAIN_MAX];
};

#endif
