/* One process that reports to the viewer, and the texts and places in its shared memory. */
#ifndef CLGANTT_WATCH_WATCHED_PROCESS_H
#define CLGANTT_WATCH_WATCHED_PROCESS_H

#include "clgantt/base/error.h"
#include "clgantt/device/cpu_load.h"
#include "clgantt/trace/trace.h"
#include "clgantt/watch/symbols.h"

#include <sys/types.h>

/* The viewer's end of the socket, on which the user's own processes hand over their memory. */
struct viewer_socket {
	int socket;
	char name[64];
};

bool viewer_socket_open(struct viewer_socket *viewer, struct error *error);
/* The socket of a process that is waiting to be heard, or -1. */
int viewer_socket_accept(const struct viewer_socket *viewer);
/*
 * Maps the shared memory that has come on a socket; NULL if it has not yet. If the process
 * could make none, or it cannot be used, `failure` gets an errno.
 */
struct shared_memory *viewer_socket_take_memory(int socket, ino_t *inode, int *failure);
bool viewer_socket_has_hung_up(int socket);

struct watched_process {
	int socket;
	pid_t id;
	uint32_t number;
	struct shared_memory *shared; /* NULL until it has come */
	ino_t inode;                  /* of that memory */
	int64_t seen_alive_ns;        /* since its socket was closed */
	int64_t processor_ns;         /* that it had used when last asked */
	uint64_t popped, dropped_calls;
	int64_t dropped_until_ns;
	/* What it has done on each of its devices. */
	struct device_use {
		bool known;
		uint8_t device; /* the merger's number */
		uint64_t received, dropped;
		uint64_t host_ns,
			device_ns; /* of the cost of watching, as far as it is passed on */
	} uses[SHARED_DEVICES];
	uint16_t names[SHARED_NAMES];   /* the merger's numbers, plus 1 */
	uint16_t sites[SHARED_STACKS];  /* the trace's numbers, plus 1 */
	uint16_t stacks[SHARED_STACKS]; /* the trace's numbers, once process_site has been asked */
	uint16_t shapes[SHARED_SHAPES]; /* the trace's numbers */
};

/* Each process has objects of its own, and its own host memory. */
static inline uint64_t process_object(const struct watched_process *process, uint64_t object)
{
	return (uint64_t)(process->number % UINT16_MAX) << 48 | (object << 16 >> 16);
}

/* A process that has closed its descriptors still has the memory, and goes on reporting. */
bool process_has_ended(struct watched_process *process);
void process_free(struct watched_process *process);

/* Text from shared memory need not end within its array. */
void shared_text_copy(char *buffer, size_t size, const char *text, size_t room);
void process_name(const struct watched_process *process, unsigned number, char *name, size_t size);
/* The call site of one of its stacks, which is added to the trace if it is new; or 0. */
uint16_t process_site(struct watched_process *process, unsigned stack, struct symbols *symbols,
		      struct trace *trace);

/* Turns the process's own numbers in a record's detail into the trace's. */
void process_take_detail(struct watched_process *process, struct shared_record *record,
			 struct trace *trace);

/* Adds to `state` whether the process is stuck, and notes which of its tables are full. */
void process_read_state(struct watched_process *process, struct symbols *symbols,
			struct trace *trace, struct program_state *state);
/* Adds what it leaks and misuses. */
void process_read_ownership(struct watched_process *process, struct symbols *symbols,
			    struct trace *trace, struct ownership *state);

/* How much of the CPU other programs take while a program is watched. */

struct other_load {
	struct cpu_load load;
	int64_t watched_ns; /* the processor time of the watched processes */
	double sum;
	unsigned samples;
};

/* Call it often. Returns the mean cores that other programs took, rounded to a tenth, or 0. */
double other_load_measure(struct other_load *load, struct watched_process *const *processes,
			  unsigned count);

#endif
