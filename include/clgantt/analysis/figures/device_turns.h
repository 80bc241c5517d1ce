/*
 * Whether the devices of one run work at the same time, and which calls keep one idle while
 * another works. Zeroed, each structure here is empty.
 */
#ifndef CLGANTT_ANALYSIS_DEVICE_TURNS_H
#define CLGANTT_ANALYSIS_DEVICE_TURNS_H

#include "clgantt/analysis/order/order.h"
#include "clgantt/base/heap.h"
#include "clgantt/base/id_map.h"
#include "clgantt/trace/trace.h"

/* How an idle device's next command was held back by another device's work. */
enum turn_cause {
	TURN_HOST_WAIT, /* the thread that enqueued it was in a call that waited for that work */
	TURN_IN_CALL,   /* the same, in the call that enqueued that work: the driver ran it there */
	TURN_WAIT_LIST, /* it waited for that work's event */
	TURN_NO_FLUSH,  /* its queue was flushed only after that work */
	TURN_CAUSE_COUNT
};

/* One call in the program that does so. */
struct turn_call {
	uint64_t count;
	int64_t idle_ns;
	/* `name` is in this history: the call that waited, or the command that was held back. */
	const struct history *history;
	uint16_t name, site;
	uint8_t cause;
};

enum { TURN_CALLS_LISTED = 3 };

struct device_shares {
	unsigned working; /* the devices that have work */
	/* False if over 1% of the work has no times. Then only `segment` is to be relied on. */
	bool timed;
	bool estimated;      /* `watch` left some work untimed */
	int64_t origin_ns;   /* the start of the first record of any kind */
	struct span span;    /* from the first work on any device to the last */
	int64_t busy_ns;     /* with work on at least one device */
	int64_t together_ns; /* on at least two */
	struct device_share {
		uint32_t segment; /* its part of the run; 0 if it has none */
		int64_t busy_ns;
		int64_t alone_ns; /* while all others were idle */
	} each[TRACE_DEVICES_MAX];
	/* Those that left a device idle for longest come first. A count of 0 ends the list. */
	struct turn_call calls[TURN_CALLS_LISTED];
	int64_t explained_ns; /* the idle time of all such calls, listed or not */
};

/* A blocker that lies further back than this many records is not recognised. */
enum { TURN_RECORDS_KEPT = 4096 };

/* The waits for other devices that a thread has made since an idle device's last work. */
struct turn_waits {
	struct turn_call longest;
	int64_t total_ns;
	uint32_t last_id;
	uint16_t thread;
};

struct device_turns {
	struct device_shares shares;
	uint64_t work, without_times;
	bool has_origin, has_window;
	struct span window;
	int64_t now_ns;       /* all time before this has been shared out */
	struct heap upcoming; /* work by its start; the value holds its length and its device */
	unsigned count;       /* the highest index of a device so far, plus 1 */
	struct turn_device {
		bool has_work;
		int64_t until_ns;    /* it is busy from now until then */
		int64_t last_end_ns; /* of all its work so far */
		uint16_t list_site;  /* of its latest marker or barrier with a wait list */
		struct turn_waits waits;
	} devices[TRACE_DEVICES_MAX + 1]; /* the one at `count` stands for those still to come */
	struct id_map calls;              /* by cause and site */
	struct turn_record {
		uint32_t id;
		uint8_t device;
	} records[TURN_RECORDS_KEPT]; /* the latest work */
};

/* Leaves out the time outside the window. Without this call, all time counts. */
void device_turns_begin(struct device_turns *turns, struct span window);
/* Takes the records of all devices, in the order of their calls. */
void device_turns_add(struct device_turns *turns, const struct ordered *ordered);
void device_turns_read(const struct device_turns *turns, struct device_shares *shares);
/* Leaves it empty. */
void device_turns_clear(struct device_turns *turns);

/* A time as a share of the span; NAN if it is not known. */
double device_shares_of_span(const struct device_shares *shares, int64_t time_ns);

#endif
