/*
 * The memory through which one watched process reports to the viewer. The process makes it, and
 * passes it over the socket that WATCH_VARIABLE names; the socket then says only that both are
 * still there. Neither side waits for the other, and the viewer trusts nothing in it.
 */
#ifndef CLGANTT_WATCH_SHARED_MEMORY_H
#define CLGANTT_WATCH_SHARED_MEMORY_H

#include "clgantt/trace/access.h"
#include "clgantt/trace/launch_shape.h"
#include "clgantt/trace/outcome.h"
#include "clgantt/trace/ownership.h"
#include "clgantt/trace/rule.h"
#include "clgantt/trace/stall.h"
#include "clgantt/watch/order_request.h"
#include <stdatomic.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#define WATCH_VARIABLE "CLGANTT_WATCH"
/* If it is set, every command is timed. */
#define TIME_ALL_VARIABLE "CLGANTT_WATCH_TIME_ALL"
#define HORIZON_NONE INT64_MAX

enum {
	SHARED_VERSION = 5,
	SHARED_SLOTS = 1 << 17,
	SHARED_DEVICES = 64,
	SHARED_KERNEL_NAMES = 4096,
	SHARED_NAMES = SHARED_KERNEL_NAMES + 512, /* the rest are for the names of calls */
	SHARED_NAME_SIZE = 256,
	SHARED_OPEN_CALLS = 64,
	SHARED_FLIGHTS = 1 << 15,
	SHARED_WAITS_MAX = 4096,
	SHARED_STACKS = 1 << 15,
	SHARED_SHAPES = 4096,
	SHARED_MISUSES = 256,
	SHARED_MAPPINGS_COMPARED = 256, /* of one object, with each command that uses it */
	SHARED_FRAMES = 48,
	SHARED_LIBRARIES = 255,
	SHARED_FUNCTIONS = 3840, /* of scripts */
	SHARED_MODULES = 1 + SHARED_LIBRARIES + SHARED_FUNCTIONS,
	SHARED_PATH_SIZE = 512,
	NO_DEVICE = 0xff,
	STREAM_AS_WRITTEN = 0xff
};

enum shared_state {
	SHARED_STAMPED = 1,
	SHARED_BLOCKING = 2,
	SHARED_FORCED = 4, /* the program did not ask for profiling */
	SHARED_FAILED = 8,
	SHARED_BATCH =
		16, /* it stands for several commands, and may have the times of only the last */
	SHARED_UNPROFILED = 64, /* its queue cannot have profiling */
	SHARED_GATED = 32 /* a user event that something waited for was unset at its enqueue */
};

/*
 * A finished command, or a call on the host. They come in no particular order. The next slots hold
 * the rest of its wait list, and then from a new slot on its accesses.
 */
struct shared_record {
	int64_t called_ns, returned_ns, seen_ns; /* by the host's clock */
	uint64_t stamps[4];
	/* Work-groups or bytes; 1 for a user event set to an error; bytes plus 1 for new memory. */
	uint64_t amount;
	uint64_t event;      /* its handle, if the program has it; else 0 */
	uint64_t first_wait; /* the handle of an event */
	union command_detail detail;
	uint32_t queue; /* numbered from 1 as they are made; 0 for none */
	uint16_t wait_count, thread;
	uint16_t local_size, name, stack;
	uint16_t flags; /* of enum command_flag */
	/*
	 * Of a kernel: a hash of its sizes and of the values of its arguments. Of a build: 1 if
	 * only its options are new.
	 */
	uint16_t variant;
	uint8_t state, kind, queue_mode, device, direction, access_count;
	/* While commands are to be spread: its stream, from 1, or STREAM_AS_WRITTEN. Else 0. */
	uint8_t stream;
};

static inline struct rule shared_rule_of(const struct shared_record *record)
{
	return rule_of(record->kind, record->queue_mode, record->wait_count);
}

enum { SLOT_SIZE = sizeof(struct shared_record) };

static inline size_t shared_wait_bytes(const struct shared_record *record)
{
	return (MAX(record->wait_count, 1U) - 1) * sizeof(uint64_t);
}

static inline size_t shared_slots_for(size_t bytes)
{
	return (bytes + SLOT_SIZE - 1) / SLOT_SIZE;
}

static inline size_t shared_slots_of(const struct shared_record *record)
{
	return 1 + shared_slots_for(shared_wait_bytes(record)) +
	       shared_slots_for(record->access_count * sizeof(struct access));
}

/* How the number of live objects from one stack has grown with the work done. */
struct shared_growth {
	uint64_t live, peak;
	uint64_t peak_work;     /* when the peak was reached */
	uint64_t doubled_at[3]; /* when it reached the last three powers of two, the latest first */
	uint32_t kind;          /* of enum object_kind */
};

/* The program, a shared library, or a function of a script. */
struct shared_module {
	char path[SHARED_PATH_SIZE];
	char function[128]; /* empty unless it is a script's */
	uint64_t build_id;  /* the first bytes of the file's; 0 if it has none */
};

enum { LOCATION_MODULE_SHIFT = 48 };

/* A module's number, 0 if unknown, and a return address as in its file or else a script's line. */
static inline uint64_t shared_location(uint16_t module, uint64_t position)
{
	return (uint64_t)module << LOCATION_MODULE_SHIFT | position;
}

static inline unsigned location_module(uint64_t location)
{
	return (unsigned)(location >> LOCATION_MODULE_SHIFT) % SHARED_MODULES;
}

static inline uint64_t location_position(uint64_t location)
{
	return location % (UINT64_C(1) << LOCATION_MODULE_SHIFT);
}

/* The frames of a call, the innermost first. The first stack stands for unknown ones. */
struct shared_stack {
	uint16_t call, depth;
	uint64_t locations[SHARED_FRAMES];
	struct shared_growth events, objects; /* a map makes both */
};

/* As struct misuse. */
struct shared_misuse {
	uint64_t count, amount;
	uint16_t stacks[2], name;
	uint8_t kind;
};

/* The layer's tables that can run out. The viewer has a note for each. */
enum full_table {
	FULL_STACKS,
	FULL_NAMES,
	FULL_LIBRARIES,
	FULL_FUNCTIONS,
	FULL_SHAPES,
	FULL_WAITS,
	FULL_OPEN_CALLS,
	FULL_THREADS,
	FULL_MAPPINGS,
	FULL_TABLE_COUNT
};

/* As struct stall. */
struct shared_stall {
	_Atomic int64_t since_ns; /* 0 unless the rest holds */
	uint64_t skipped;
	uint32_t length, root;
	struct shared_link {
		uint16_t name, stack;
	} chain[CHAIN_MAX];
};

/* A command, from before the driver hears of it until it is known to be over. */
struct shared_flight {
	_Atomic int64_t called_ns; /* 0 in a free place */
	int64_t started_ns; /* it has run since then at least, if its state says that it runs */
	uint64_t amount;
	uint32_t queue;
	uint16_t name, stack, thread, local_size;
	uint8_t kind, device, queue_mode;
	_Atomic uint8_t state; /* of enum flight_state */
	/* Not bools, since the viewer must be able to read whatever a program has left here. */
	uint8_t has_waits, blocking;
	uint8_t in_call;  /* its enqueue has not returned */
	uint8_t reported; /* it has no event, so its record did not wait for its end */
};

/* As struct failure. */
struct shared_failure {
	_Atomic uint64_t count, retried; /* the latter: of those, how many were probes */
	int32_t error;
	uint16_t call, stack, kernel;
	uint8_t kind;
	char detail[FAILURE_DETAIL_SIZE];
};

/* Each entry is written before the count that includes it. */
struct shared_failures {
	_Atomic uint32_t count, suspect_count;
	_Atomic uint64_t unlisted;
	uint8_t more_suspects;
	struct shared_link suspects[SUSPECTS_MAX];
	struct shared_failure each[FAILURES_MAX];
};

struct shared_device {
	uint8_t place[4]; /* its platform, its number there, and which sub-device it is, from 1 */
	char name[128], platform[128], vendor[128], driver[128];
	uint32_t pci[4]; /* tells apart the cards of processes that each see only their own */
	uint32_t compute_units, cpu, shares_host_memory;
};

/* A device, a name or a stack is written before the first record that refers to it. */
struct shared_memory {
	uint32_t version;
	/* Every command enqueued before this has been reported. */
	_Atomic int64_t horizon_ns;
	_Atomic uint64_t enqueued[SHARED_DEVICES], dropped[SHARED_DEVICES];
	_Atomic uint64_t dropped_calls;
	_Atomic int64_t dropped_until_ns; /* when the last call returned whose record was dropped */
	_Atomic uint64_t unwatched;       /* commands on devices past the last */
	/* The work that leaks grow with: for events the commands, and else the other two. */
	_Atomic uint64_t commands, kernels;
	_Atomic uint64_t restarts; /* new contexts, and builds and maps that repeat earlier ones */
	_Atomic uint32_t full_tables; /* a bit for each enum full_table */
	_Atomic uint64_t uploads[UPLOAD_OUTCOME_COUNT];
	_Atomic uint32_t misuse_count;
	struct shared_misuse misuses[SHARED_MISUSES + MISUSE_KIND_COUNT];
	struct shared_growth of_unknown_stacks[OBJECT_KIND_COUNT];
	_Atomic uint16_t stack_count;
	_Atomic uint8_t exited;     /* by exit(), and so with time to release what it holds */
	_Atomic uint8_t order;      /* of enum order_request; the viewer may change it */
	_Atomic uint64_t unordered; /* commands that could not be given all of that order */
	bool times_all;
	uint8_t stream_count;
	_Atomic uint64_t watching_host_ns,
		watching_device_ns[SHARED_DEVICES]; /* as in struct health */
	struct shared_stall stall;
	_Atomic uint16_t
		unknown_call; /* the name of an enqueue function that the layer cannot follow */
	/* Calls on the host that have not returned yet. */
	struct open_call {
		_Atomic int64_t since_ns; /* 0 in a free place */
		_Atomic uint16_t name;
		/* A blocking transfer is among the flights, and has no `kind` of a call here. */
		uint16_t stack, thread;
		uint32_t queue;
		uint8_t kind, device;
	} open_calls[SHARED_OPEN_CALLS];
	_Atomic uint32_t flight_end;        /* no place from here on has been used */
	_Atomic uint64_t unlisted_flights;  /* commands in flight that found no place */
	_Atomic int64_t flights_checked_ns; /* when those that run were last seen to */
	_Alignas(64) _Atomic uint64_t pushed;
	_Alignas(64) _Atomic uint64_t popped;
	struct shared_device devices[SHARED_DEVICES];
	char names[SHARED_NAMES][SHARED_NAME_SIZE];
	struct shared_module modules[SHARED_MODULES];
	struct launch_shape shapes[SHARED_SHAPES]; /* the first stands for unknown ones */
	struct shared_failures failures;
	struct shared_flight flights[SHARED_FLIGHTS];
	struct shared_record slots[SHARED_SLOTS];
	struct shared_stack stacks[SHARED_STACKS]; /* last, since few of its pages are ever used */
};

/* A stack that needs no table beside it. */
struct whole_stack {
	uint16_t depth;
	struct whole_frame {
		struct shared_module module;
		uint64_t position;
	} frames[SHARED_FRAMES];
};

static inline void shared_copy_stack(const struct shared_memory *shared, unsigned number,
				     struct whole_stack *copy)
{
	const struct shared_stack *stack = &shared->stacks[number];
	uint16_t depth = stack->depth;

	copy->depth = MIN(depth, SHARED_FRAMES);
	for (unsigned i = 0; i < copy->depth; i++) {
		copy->frames[i].module = shared->modules[location_module(stack->locations[i])];
		copy->frames[i].position = location_position(stack->locations[i]);
	}
}

static inline uint64_t shared_work(const struct shared_memory *shared, enum object_kind kind)
{
	return kind == OBJECT_EVENT ? shared->commands : shared->kernels + shared->restarts;
}

/*
 * The one message on the socket: a zero byte and the memory's descriptor, or else the errno that
 * kept the process from making it. It must stay in place.
 */
struct greeting {
	unsigned char byte;
	struct iovec part;
	struct msghdr message;
	_Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof(int))];
};

static inline struct msghdr *greeting_message(struct greeting *greeting)
{
	*greeting = (struct greeting){.part = {&greeting->byte, 1},
				      .message = {.msg_iov = &greeting->part,
						  .msg_iovlen = 1,
						  .msg_control = greeting->control,
						  .msg_controllen = sizeof(greeting->control)}};
	return &greeting->message;
}

/* In the abstract namespace, which leaves no file behind. */
static inline struct sockaddr_un socket_address(const char *name)
{
	struct sockaddr_un address = {.sun_family = AF_UNIX};

	snprintf(address.sun_path + 1, sizeof(address.sun_path) - 1, "%s", name);
	return address;
}

/* Anyone can reach such a socket, so each side checks the other. Its process id, or else -1. */
static inline pid_t socket_own_peer(int socket)
{
	struct ucred peer;
	socklen_t size = sizeof(peer);

	return getsockopt(socket, SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 &&
			       peer.uid == geteuid()
		       ? peer.pid
		       : -1;
}

#endif
