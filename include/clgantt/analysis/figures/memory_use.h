/*
 * What a watched program does with its memory objects: how many bytes are alive, and which uploads
 * bring nothing new. Zeroed, each of these is empty.
 */
#ifndef CLGANTT_ANALYSIS_MEMORY_USE_H
#define CLGANTT_ANALYSIS_MEMORY_USE_H

#include "clgantt/analysis/order/order.h"
#include "clgantt/base/heap.h"
#include "clgantt/base/id_map.h"

struct memory_figures {
	bool known; /* false if the making of some object is not in the trace */
	int64_t peak_bytes;
	int64_t peak_owned_bytes; /* without those that the program had released */
	/* When most bytes were released and still held by queued commands: */
	struct held_memory {
		int64_t bytes;
		uint64_t objects;
		uint16_t site; /* that made the latest of them */
	} held;
};

struct live_memory {
	struct id_map objects;
	struct heap freeing; /* by the end of their last commands; the value is the bytes */
	int64_t owned_bytes, held_bytes;
	bool has_made, has_unknown;
	struct memory_figures figures;
};

/* Takes every record, in the order of their calls. */
void live_memory_add(struct live_memory *memory, const struct ordered *ordered);
struct memory_figures live_memory_read(const struct live_memory *memory);
void live_memory_clear(struct live_memory *memory);

enum repeat_kind {
	REPEAT_UPLOAD,     /* the last upload's bytes, which the device has not changed */
	REPEAT_ROUND_TRIP, /* the bytes that were last read from the device */
	REPEAT_KINDS
};

/* The uploads from one site whose samples repeat, in one way. */
struct repeated_uploads {
	uint16_t site, earlier_site;
	enum repeat_kind kind;
	bool to_new_object; /* the last of them went elsewhere than the bytes were before */
	uint64_t count;
	uint64_t compared, differed; /* in all their bytes */
	double bytes, device_ns;
};

enum { REPEATS_LISTED = 8 };

/* The longest in total first. Only where whole comparisons were made, and none differed. */
struct repeat_figures {
	unsigned count;
	struct repeated_uploads each[REPEATS_LISTED];
};

struct repeat_finder {
	struct id_map last_transfers; /* by their range of the host's memory */
	struct id_map last_writes;    /* by object */
	struct id_map repeats;        /* by site and kind */
	uint64_t records, last_unknown_write;
};

/* Takes every record, in the order of their calls. */
void repeat_finder_add(struct repeat_finder *finder, const struct ordered *ordered);
struct repeat_figures repeat_finder_read(const struct repeat_finder *finder);
void repeat_finder_clear(struct repeat_finder *finder);

#endif
