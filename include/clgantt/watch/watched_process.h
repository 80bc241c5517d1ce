/* One process that reports to the viewer, and the texts and places in its shared memory. */
#ifndef CLGANTT_WATCH_WATCHED_PROCESS_H
#define CLGANTT_WATCH_WATCHED_PROCESS_H

#include "clgantt/watch/record_merger.h"
#include "clgantt/watch/symbols.h"

#include <sys/types.h>

/* What the reports of all processes are read into. */
struct viewer {
	struct trace *trace;
	struct record_merger *merger;
	struct symbols symbols;
	int64_t opened_ns; /* no time of a process can be earlier */
};

struct watched_process {
	struct viewer *viewer;
	int socket;
	pid_t id;
	uint32_t number;
	struct shared_memory *shared; /* NULL until it has come */
	ino_t inode;                  /* of that memory */
	int64_t seen_alive_ns;        /* when it was last looked for, after its socket had closed */
	int64_t processor_ns;         /* that it had used when last asked */
	uint64_t popped, dropped_calls;
	int64_t dropped_until_ns;
	/* What it has done on each of its devices. */
	struct device_use {
		bool known;
		uint8_t device; /* the merger's number */
		uint64_t received, dropped;
		/* The cost of watching, as far as the merger has been told it. */
		uint64_t host_ns, device_ns;
	} uses[SHARED_DEVICES];
	uint16_t names[SHARED_NAMES];   /* the merger's numbers, plus 1 */
	uint16_t sites[SHARED_STACKS];  /* the trace's numbers, plus 1 */
	uint16_t stacks[SHARED_STACKS]; /* the trace's numbers, once process_site has been asked */
	uint16_t shapes[SHARED_SHAPES]; /* the trace's numbers */
};

/* A closed socket is not enough: a process that closes its descriptors goes on reporting. */
bool process_has_ended(struct watched_process *process);
void process_free(struct watched_process *process);

/* Text from shared memory need not end within its array. */
void shared_text_copy(char *buffer, size_t size, const char *text, size_t room);
void process_name(const struct watched_process *process, unsigned number, char *name, size_t size);
/* process_numbers.c: these turn the process's own numbers into the viewer's. */

/* The merger's number, or NO_DEVICE if that has no room. The index must be valid. */
uint8_t process_device(struct watched_process *process, unsigned index);
/* The call site of one of its stacks, which is added to the trace if it is new; or 0. */
uint16_t process_site(struct watched_process *process, unsigned stack);
/* Turns the name, the stack and the detail of a checked record. */
void process_renumber(struct watched_process *process, struct arrival *arrival);

/* process_state.c */

/* Fills in `stall` if the process is stuck, and notes which of its tables are full. */
void process_read_state(struct watched_process *process, struct stall *stall);
/* Adds what it leaks and misuses. */
void process_read_ownership(struct watched_process *process, struct ownership *ownership);

#endif
