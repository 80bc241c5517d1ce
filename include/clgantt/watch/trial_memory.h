/*
 * The memory through which all processes of one run of `try` tell their working time and what they
 * read back. The viewer makes it, and TRIAL_VARIABLE has its path.
 */
#ifndef CLGANTT_WATCH_TRIAL_MEMORY_H
#define CLGANTT_WATCH_TRIAL_MEMORY_H

#include "clgantt/watch/shared_memory.h"

#define TRIAL_VARIABLE "CLGANTT_WATCH_TRIAL"

enum { TRIAL_PROCESSES = 1024, TRIAL_SITES = 256, TRIAL_READS = 1 << 20 };

/* Of one process, up to its latest wait. It is all 0 until the process has waited for work. */
struct working_time {
	int64_t first_ns, last_ns;
	int64_t length_ns; /* the time between those, less start-up and compiling */
};

struct trial_site {
	char call[CALL_NAME_SIZE];
	struct whole_stack stack;
};

/* A read or a map. Its place in the list is taken when it is enqueued. */
struct trial_read {
	uint64_t checksum; /* 0 if the program never had these bytes for sure */
	uint64_t source;   /* a hash of the memory object and the place in it */
	uint64_t bytes;
	uint16_t site; /* its index plus 1; 0 if unknown */
};

struct trial_memory {
	/* The viewer sets these before the run. */
	bool is_timed; /* if not, reads get checksums */
	uint64_t
		stop_after; /* the run ends at the first wait after so many commands; 0 for never */

	atomic_bool stopped; /* that wait has come, and nothing below changes any more */
	atomic_bool has_kernel;
	_Atomic uint64_t commands, awaited_commands; /* so far, and at the latest wait */
	/* These counts go on rising when their lists are full. */
	_Atomic uint64_t process_count, site_count, read_count;
	struct working_time processes[TRIAL_PROCESSES];
	struct trial_site sites[TRIAL_SITES];
	struct trial_read reads[TRIAL_READS];
};

#endif
