/*
 * A trace file as it is being read, and then put in order. Readers add commands as they come, with
 * the file's own times and queue names. Zeroed but for `path`, a draft is empty.
 */
#ifndef CLGANTT_TRACE_DRAFT_H
#define CLGANTT_TRACE_DRAFT_H

#include "clgantt/base/names.h"
#include "clgantt/trace/command.h"
#include "clgantt/trace/segment.h"

enum { SOURCE_DEVICES_MAX = 64, PARTS_MAX = 10000, DRAFT_NOTES_MAX = 6 };

#define DRAFT_ROWS_MAX 100000000
#define DRAFT_SPAN_MAX (INT64_C(1) << 56) /* over two years */

/* A segment, with where its commands are once the draft is finished. */
struct part {
	struct segment segment;
	struct health health;
	unsigned device;
	uint64_t first, count;
};

struct draft {
	const char *path;
	struct command *commands; /* `segment` indexes the parts until it is finished */
	size_t count, capacity;
	struct names names, queues;
	struct part *parts;
	size_t part_count, part_capacity;
	unsigned device_count;
	bool has_origin;
	uint64_t origin;       /* the first time read: the others are kept as distances from it */
	bool loosely_anchored; /* small overlaps on an in-order queue are the tracer's doing */
	unsigned note_count;
	char notes[DRAFT_NOTES_MAX][256];
};

/* What a file lacks and the user supplies; 0 for nothing. */
struct supplement {
	uint32_t groups;
	unsigned compute_units;
};

/*
 * Reads a table or a Chrome trace, and finishes the draft. Even after a failure it is to be freed.
 */
bool draft_read(struct draft *draft, FILE *file, struct supplement supplement, struct error *error);
void draft_free(struct draft *draft);

void draft_note(struct draft *draft, const char *format, ...) PRINTF_LIKE(2);

/* Each fails past a limit, for the reader to say where. */
bool draft_time(struct draft *draft, uint64_t value, int64_t *time_ns, struct error *error);
bool draft_add(struct draft *draft, struct command *command, const char *name, const char *queue,
	       struct error *error);

/*
 * A new part, like `model` if that is not NULL; NULL past the limit. It stays in place until the
 * next.
 */
struct part *draft_add_part(struct draft *draft, const struct part *model, struct error *error);

/* Numbers the queues and devices, and sorts the commands by device, part and time. */
bool draft_finish(struct draft *draft, struct supplement supplement, struct error *error);

#endif
