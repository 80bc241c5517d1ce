/*
 * Turns the records of all watched processes into one trace: it numbers their devices, queues and
 * threads, puts their clocks on the host's, and turns event handles into ids.
 */
#ifndef CLGANTT_WATCH_RECORD_MERGER_H
#define CLGANTT_WATCH_RECORD_MERGER_H

#include "clgantt/trace/trace.h"
#include "clgantt/watch/arrival.h"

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
/* The same, but only if a device is known. Otherwise merger_begin makes up an unnamed one. */
void merger_begin_if_known(struct record_merger *merger);

/* The longest that work of this name and shape has taken; 0 if none has ended. */
int64_t merger_longest_ns(const struct record_merger *merger, const struct shared_record *record);
/* Takes the open bars off the charts. */
void merger_clear_open(struct record_merger *merger);
/* Shows a command or a call that is in flight until `seen_ns`. It runs if it has a beginning. */
void merger_show_open(struct record_merger *merger, const struct arrival *arrival);
/* Call it once all open bars are shown. It moves the charts' clock on if one has lasted long. */
void merger_follow_open(struct record_merger *merger, int64_t now_ns);

#endif
