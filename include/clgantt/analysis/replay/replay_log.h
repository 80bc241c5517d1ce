/*
 * The records of a run, with their edges and accesses, kept so that it can be replayed. Which
 * cures are worth trying is known only at the end, so they cannot be tried as the records go by.
 *
 * Its memory is bounded. It holds records in pages, and once there are too many, one page stands
 * for its neighbours too. Pages are kept evenly over the run's time, not over its records, so a
 * few slow calls among a million quick ones are not lost. Zeroed, a log is empty.
 */
#ifndef CLGANTT_ANALYSIS_REPLAY_LOG_H
#define CLGANTT_ANALYSIS_REPLAY_LOG_H

#include "clgantt/analysis/order/order.h"

enum { LOG_PAGES = 32, PAGE_RECORDS = 2048 };

struct logged {
	struct command command;
	uint32_t edges_end, accesses_end; /* in its page; they begin where the last record's end */
	uint8_t device;
};

/* A full page never changes, so copies of a log share it. */
struct log_page {
	unsigned references;
	uint64_t first; /* the number of records before it */
	/* From the last end of all earlier records to the last end of these. */
	struct span span;
	struct logged *records;
	struct edge *edges;
	struct access *accesses;
	size_t count, edge_count, edge_capacity, access_count, access_capacity;
};

struct replay_log {
	unsigned page_count;
	struct log_entry {
		struct log_page *page;
		/* Of the pages that were dropped in its favour. */
		int64_t dropped_ns;
		uint64_t dropped_records;
	} entries[LOG_PAGES];
	uint64_t records;
	uint64_t first_kernel, last_kernel; /* each a record's place, from 1; 0 if there is none */
};

void replay_log_add(struct replay_log *log, const struct ordered *ordered);

/*
 * A copy that nothing will change, which another thread may read. The thread that adds to the log
 * is to make it and to free it.
 */
struct replay_log replay_log_copy(const struct replay_log *log);
/* Leaves it empty. */
void replay_log_free(struct replay_log *log);

/* The end of the entries from `first` on that follow each other with nothing dropped. */
unsigned replay_log_unbroken(const struct replay_log *log, unsigned first);

struct edge_list log_page_edges(const struct log_page *page, size_t index);
struct access_list log_page_accesses(const struct log_page *page, size_t index);

#endif
