/*
 * The one record that every source yields: something that was enqueued, or a call on the host. A
 * source delivers them in the order of their calls, for all its devices, on one timeline.
 */
#ifndef CLGANTT_TRACE_COMMAND_H
#define CLGANTT_TRACE_COMMAND_H

#include "clgantt/trace/span.h"

/* The host's calls have the last lane. A lane has one track for kernels, and one for all else. */
enum { LANES_MAX = 1024, HOST_LANE = LANES_MAX - 1, TRACKS = 2, UNITS_MAX = 1024 };

/* More than any device runs at once. It bounds the cost of a file whose times are nonsense. */
enum { SUB_LANES_MAX = 1024 };

enum command_kind {
	/* Work, which keeps the device busy. */
	COMMAND_KERNEL,
	COMMAND_TRANSFER,
	COMMAND_OTHER, /* such as a native kernel or a command buffer */
	/* Commands that only order others. Their times are those of the call that enqueued them. */
	COMMAND_BARRIER,
	COMMAND_MARKER,
	/* Calls on the host, from their start to their return. */
	COMMAND_FLUSH,
	COMMAND_WAIT, /* for its wait list; without one, for all of its `host_queue` */
	/* A status query or a callback told the host that its wait list is complete. */
	COMMAND_QUERY,
	COMMAND_BUILD,
	COMMAND_SETUP, /* makes or releases a context, a queue, a memory object or the like */
	/*
	 * It is set at `end_ns`; `queued_ns` is when it was first waited for. If an event's
	 * callback set it, that event is its wait list.
	 */
	COMMAND_USER_EVENT,
	/*
	 * The host has learnt something without waiting, as from a destructor's callback. With a
	 * wait list: those commands have started. With an access: all that used those bytes have
	 * ended. With neither: all commands have ended.
	 */
	COMMAND_NOTICE,
	COMMAND_KIND_COUNT
};

enum queue_mode { QUEUE_UNKNOWN, QUEUE_IN_ORDER, QUEUE_OUT_OF_ORDER };

enum direction {
	DIRECTION_UNKNOWN,
	DIRECTION_TO_DEVICE,
	DIRECTION_TO_HOST,
	DIRECTION_ON_DEVICE,
	DIRECTION_MAP,
	DIRECTION_COUNT
};

enum command_flag {
	COMMAND_BAD_STAMPS = 1 << 0, /* the driver's times were impossible, and are left out */
	COMMAND_ENDS_ROUND = 1 << 1, /* a marker that serves as a barrier for several queues */
	COMMAND_HELD_HOST = 1 << 2,  /* it ran inside the call that enqueued it */
	COMMAND_FLUSHED = 1 << 3,    /* its queue was flushed at once, by a call with no record */
	COMMAND_WAITS_UNKNOWN = 1 << 4, /* its wait list had entries that are not in the trace */
	/* The driver chose the local size; `groups` is the least that there can be. */
	COMMAND_GROUPS_ESTIMATED = 1 << 5,
	COMMAND_PAGEABLE = 1 << 6, /* a transfer between ordinary host memory and a device's own */
	COMMAND_REPEATED = 1 << 7, /* a build of the same code and options as an earlier one */
	COMMAND_HAS_WAIT_LIST = 1 << 8,    /* the trace sets this as the command is added */
	COMMAND_ACCESSES_UNKNOWN = 1 << 9, /* it may use more memory than its accesses say */
	COMMAND_AFTER_GAP = 1 << 10,       /* records before it are missing, or out of order */
	COMMAND_IN_CALLBACK = 1 << 11,     /* a query that is an event's callback */
	/* Order that `watch` added on request. It is never in the command's wait list. */
	COMMAND_SAMPLE = 1 << 12,        /* a launch that ran alone, to measure its time */
	COMMAND_ONE_AT_A_TIME = 1 << 13, /* it was enqueued while all commands were to run alone */
	COMMAND_ADDED_WAIT = 1 << 14,    /* it waited for a command that it need not have */
	/* `watch` left it untimed on purpose. Its start and end, if it has them, are estimates. */
	COMMAND_UNTIMED = 1 << 15,
	/* What it lost when a part was cut out of its trace. Such times lie on the part's edges. */
	COMMAND_CUT_ENQUEUE = 1 << 16, /* it was enqueued before the part */
	COMMAND_CUT_RUN = 1 << 17,     /* it ran for longer than its times say, or never ended */
	COMMAND_CUT_OUTSIDE = 1 << 18, /* it is kept only for the order that it gives to others */
	COMMAND_CUT = COMMAND_CUT_ENQUEUE | COMMAND_CUT_RUN | COMMAND_CUT_OUTSIDE,
	/* Of work under `watch -m multi-queue`. Its queue and its wait list are the program's. */
	COMMAND_SPREAD = 1 << 19,        /* it kept only the order that it needs, on its `stream` */
	COMMAND_NOT_SPREAD = 1 << 20,    /* it ran as written */
	COMMAND_OTHER_OPTIONS = 1 << 21, /* a build of earlier code with new options */
	COMMAND_FLAG_END = 1 << 22,
	COMMAND_RUNS_ALONE = COMMAND_SAMPLE | COMMAND_ONE_AT_A_TIME
};

/* What a command waited for last. */
enum blocker {
	BLOCKER_UNKNOWN,
	BLOCKER_QUEUE, /* the command before it on an in-order queue */
	BLOCKER_EVENT, /* a command in its wait list, or in that of a marker or barrier before it */
	BLOCKER_BARRIER,
	BLOCKER_USER_EVENT,
	BLOCKER_FLUSH,
	BLOCKER_HOST_WAIT, /* the host enqueued it only after waiting for another command */
	BLOCKER_HOST,      /* the host had not got to it yet */
	BLOCKER_DEVICE,    /* it was ready, and the device was full */
	BLOCKER_DRIVER,    /* it was ready, and there was room */
	BLOCKER_COUNT
};

/* Why a command could start no sooner. analysis/order/order.c works it out. */
struct __attribute__((packed)) readiness {
	int64_t ready_ns;
	uint32_t blocker_id; /* 0 if no record stands for the blocker */
	uint8_t blocker; /* never the device or the driver: those delay it only once it is ready */
	uint8_t root; /* the blocker, followed back through any transfers to a kernel or the host */
	bool follows_barrier : 1;   /* whether or not that was its blocker */
	bool is_compiled_first : 1; /* once ready, it waited for the driver to compile it */
};

enum { FINGERPRINT_BYTES_LEAST = 256 << 10 };

/* Hashes of the host's bytes that a large transfer reads or writes. Each is 0 if not taken. */
struct fingerprint {
	uint32_t sample, whole;
};

/* What only a watched program's records have. Zeroed, it is unknown. */
union command_detail {
	/*
	 * Of set-up that makes or releases a memory object: the `object` of the accesses to it.
	 * Only the making has `bytes`.
	 */
	uint64_t storage;
	struct fingerprint fingerprint; /* of a transfer */
	uint16_t shape;                 /* of a kernel, in the trace's table */
};

/*
 * Any time may be NO_TIME; a record without any only gives order, unless it is work. In each union,
 * `kind` says which member is in use.
 */
struct command {
	int64_t queued_ns; /* the driver's, or the host's where the driver gave none */
	int64_t submit_ns, start_ns, end_ns; /* the driver's */
	int64_t ran_start_ns, ran_end_ns;    /* the witness's */
	int64_t seen_ns;                     /* when the host saw it complete */
	int64_t solo_ns;                     /* what it takes alone */
	union {
		/* Of a kernel: its compute-unit time, less any that an earlier kernel was given. */
		int64_t unit_busy_ns;
		/* Of a transfer, or of the storage that set-up has made; NO_TIME if unknown. */
		int64_t bytes;
	};
	union command_detail detail;
	struct readiness readiness; /* packed, so that the next byte fills its gap */
	uint8_t kind;
	uint32_t id;         /* rises through the whole trace, perhaps with holes; never 0 */
	uint32_t segment;    /* the number of its segment, from 1 */
	uint32_t number;     /* of work: its place in the segment's order of enqueueing, from 1 */
	uint32_t groups;     /* 0 if unknown */
	uint32_t waits;      /* of a file's command: where its list is in `wait_lists`, or 0 */
	uint32_t accesses;   /* of a file's command: its list's number in `access_lists`, or 0 */
	uint32_t enqueue_ns; /* from QUEUED until the enqueue call returned; 0 if unknown */
	uint32_t flags;
	union {
		uint16_t local_size; /* of a kernel; 0 if unknown */
		uint16_t host_queue; /* of a call on the host: the queue that it flushes, plus 1 */
	};
	uint16_t name; /* in its device's table of names */
	uint16_t queue;
	uint16_t row;     /* its sub-lane, chosen when it enters the history */
	uint16_t thread;  /* that made the call, numbered from 1; 0 if unknown */
	uint16_t site;    /* of its call, in the trace's table; 0 if unknown */
	uint16_t stack;   /* likewise */
	uint16_t variant; /* of a kernel: a hash of its sizes and arguments; 0 if unknown */
	uint8_t queue_mode, direction;
	uint8_t stream; /* the worker's or the layer's, plus 1; 0 where its queue stands for it */
	uint8_t step;   /* the worker's: which of its segment's steps it is */
};

/* A wait list: the ids of earlier records. */
struct id_list {
	size_t count;
	const uint32_t *ids;
};

#define NO_WAITS ((struct id_list){0})

/* Ids wrap round, so they are compared by their difference. */
static inline bool id_precedes(uint32_t earlier, uint32_t later)
{
	return (int32_t)(later - earlier) > 0;
}

static inline uint32_t id_after(uint32_t id)
{
	return id == UINT32_MAX ? 1 : id + 1;
}

/* A key for one queue of one device. */
static inline uint64_t queue_key(unsigned device, unsigned queue)
{
	return (uint64_t)device * LANES_MAX + queue;
}

/* The time for which one kernel held one compute unit. */
struct unit_span {
	struct span span;
	uint32_t segment;
	uint16_t unit, name, stream;
	uint8_t step;
};

/* A kernel of which nothing is known. */
static inline struct command command_blank(void)
{
	return (struct command){.queued_ns = NO_TIME,
				.submit_ns = NO_TIME,
				.start_ns = NO_TIME,
				.end_ns = NO_TIME,
				.ran_start_ns = NO_TIME,
				.ran_end_ns = NO_TIME,
				.seen_ns = NO_TIME,
				.solo_ns = NO_TIME,
				.unit_busy_ns = NO_TIME,
				.readiness.ready_ns = NO_TIME};
}

/* One of its times, by a table's offset. */
static inline int64_t *command_time_at(struct command *command, size_t offset)
{
	return (int64_t *)(void *)((char *)command + offset);
}

static inline bool command_is_work(const struct command *command)
{
	return command->kind <= COMMAND_OTHER;
}

static inline bool command_on_host(const struct command *command)
{
	return command->kind >= COMMAND_FLUSH;
}

/* Whether `bytes` is in use, and not `unit_busy_ns`. */
static inline bool command_has_bytes(const struct command *command)
{
	return command->kind == COMMAND_TRANSFER || command->kind == COMMAND_SETUP;
}

static inline unsigned command_track(const struct command *command)
{
	return command->kind != COMMAND_KERNEL;
}

static inline uint16_t command_stream(const struct command *command)
{
	return command->stream ? (uint16_t)(command->stream - 1) : command->queue;
}

static inline bool command_is_callback(const struct command *command)
{
	return command->kind == COMMAND_QUERY && command->flags & COMMAND_IN_CALLBACK;
}

static inline bool command_stamped(const struct command *command)
{
	return command->start_ns != NO_TIME && command->end_ns >= command->start_ns;
}

static inline bool command_witnessed(const struct command *command)
{
	return command->ran_start_ns != NO_TIME && command->ran_end_ns >= command->ran_start_ns;
}

static inline bool command_timed(const struct command *command)
{
	return command_witnessed(command) || command_stamped(command);
}

/* Whether its times are a clock's, and no estimate. */
static inline bool command_measured(const struct command *command)
{
	return command_timed(command) && !(command->flags & COMMAND_UNTIMED);
}

/* Whether it has any place on the timeline, if only the moment at which it was seen. */
static inline bool command_placed(const struct command *command)
{
	return command_timed(command) || command->seen_ns != NO_TIME;
}

/* When a placed command ran, by the best evidence. */
static inline struct span command_span(const struct command *command)
{
	if (command_witnessed(command))
		return (struct span){command->ran_start_ns, command->ran_end_ns};
	if (command_stamped(command))
		return (struct span){command->start_ns, command->end_ns};
	return (struct span){command->seen_ns, command->seen_ns};
}

/* From a placed command's enqueue to its end. Commands come in the order of these starts. */
static inline struct span command_life(const struct command *command)
{
	struct span life = command_span(command);

	if (command_stamped(command))
		life = (struct span){MIN(life.start_ns, command->start_ns),
				     MAX(life.end_ns, command->end_ns)};
	if (command->queued_ns != NO_TIME)
		life.start_ns = MIN(life.start_ns, command->queued_ns);
	return life;
}

#endif
