/*
 * Turns the records of all watched processes into one trace: it numbers their devices, queues and
 * threads, puts their clocks on the host's, and turns event handles into ids.
 */
#ifndef CLGANTT_WATCH_RECORD_MERGER_H
#define CLGANTT_WATCH_RECORD_MERGER_H

#include "clgantt/base/heap.h"
#include "clgantt/base/id_map.h"
#include "clgantt/trace/command.h"
#include "clgantt/trace/segment.h"
#include "clgantt/trace/trace.h"
#include "clgantt/watch/shared_memory.h"

/*
 * Commands finish in any order. This holds each record until all that were called before it have
 * come, and gives them back in the order of their calls. Zeroed, it is empty.
 */

/* A record from a process. Its `name`, `device` and `stack` are now the viewer's own numbers. */
struct arrival {
	struct shared_record record;
	uint32_t process;
	uint16_t stack;       /* the trace's number; the record's `stack` is that of its site */
	uint64_t *more_waits; /* after the first */
	struct access *accesses;
	/* 0 unless it was still going on when watching ended, at `seen_ns`; else when it began. */
	int64_t unfinished_since_ns;
};

enum { ARRIVALS_HELD_MAX = 2 * SHARED_SLOTS };

struct reorder_buffer {
	struct heap order;          /* the value is the address of a held arrival */
	struct arrival_page *page;  /* that is being filled */
	struct held_arrival *taken; /* last; its page may not go before the next call */
};

/* Copies the arrival and its lists. */
void reorder_buffer_add(struct reorder_buffer *buffer, const struct arrival *arrival);
/*
 * Takes the earliest, if it was enqueued by `until_ns` or the buffer holds too many; else returns
 * NULL. It lasts until the next is taken.
 */
const struct arrival *reorder_buffer_take(struct reorder_buffer *buffer, int64_t until_ns);
void reorder_buffer_free(struct reorder_buffer *buffer);

/* Estimates each launch's time alone, from launches that did run alone. Zeroed, it has none. */
struct solo_samples {
	struct id_map kinds; /* by name and shape, and by those and the variant */
	struct span_set busy;
};

/* Takes the kernels in the order of their calls, and sets `solo_ns` where the samples tell it. */
void solo_samples_add(struct solo_samples *samples, const struct device_facts *device,
		      struct command *kernel, uint16_t variant);
void solo_samples_clear(struct solo_samples *samples);

struct record_merger *merger_new(struct trace *trace);
/* Adds the rest, closes the trace and frees the merger. */
void merger_close(struct record_merger *merger);

/* The merger's number for a device, or NO_DEVICE if there is no room. */
uint8_t merger_device(struct record_merger *merger, const struct shared_device *facts);
uint16_t merger_name(struct record_merger *merger, const char *name);

/* Copies the arrival, which has been checked. */
void merger_add(struct record_merger *merger, const struct arrival *arrival);
/* Adds to the trace what was called up to this time, a batch at once. True if more may be due. */
bool merger_release(struct record_merger *merger, int64_t until_ns);
/* Whether it can hold another ring's worth of records. */
bool merger_has_room(const struct record_merger *merger);
void merger_count_lost(struct record_merger *merger, uint8_t device, uint64_t lost);
/* Adds to what watching has cost. */
void merger_add_cost(struct record_merger *merger, uint8_t device, uint64_t host_ns,
		     uint64_t device_ns);
/* Whether a CPU device has had a command. Only there does the load of other programs matter. */
bool merger_has_cpu(const struct record_merger *merger);
void merger_note_load(struct record_merger *merger, double other_cores);
/* Says that records are missing, of calls that returned by this time. */
void merger_note_gap(struct record_merger *merger, int64_t until_ns);
/* Gives the trace a segment, though no command has come. */
void merger_begin(struct record_merger *merger);
/* The same, unless it would have to be that of an unnamed device, and a real one may yet come. */
void merger_begin_if_known(struct record_merger *merger);

/* The longest that work of this name and shape has taken; 0 if none has ended. */
int64_t merger_longest_ns(const struct record_merger *merger, const struct shared_record *record);
/* Takes the open bars off the charts. */
void merger_clear_open(struct record_merger *merger);
/* Shows a command or a call that is in flight until `seen_ns`. It runs if it has a beginning. */
void merger_show_open(struct record_merger *merger, const struct arrival *arrival);
/* After the last of those: lets the charts' clock go on, if something has been open for long. */
void merger_follow_open(struct record_merger *merger, int64_t now_ns);

#endif
