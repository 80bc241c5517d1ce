/*
 * A watched program's leaks and misuses. A misuse is a use of memory or a kernel that an upload, a
 * mapping or another thread still needs. Zeroed, there are none.
 */
#ifndef CLGANTT_TRACE_OWNERSHIP_H
#define CLGANTT_TRACE_OWNERSHIP_H

#include "clgantt/trace/call_site.h"

enum object_kind {
	OBJECT_EVENT,
	OBJECT_MEMORY,
	OBJECT_KERNEL,
	OBJECT_QUEUE,
	OBJECT_PROGRAM,
	OBJECT_CONTEXT,
	OBJECT_MAPPING,
	OBJECT_SVM,
	OBJECT_USM,
	OBJECT_KIND_COUNT
};

extern const char *const object_names[]; /* in the plural */

/* Past this many, the leaks of each kind are added up in one entry without a site. */
enum { LEAKS_LISTED = 64 };

/* Objects from one call site, whose number grows with the work done. */
struct leak {
	enum object_kind kind;
	uint16_t site;
	uint64_t live;
};

enum misuse_kind {
	/* The site is that of a non-blocking upload, and the amount its bytes. */
	MISUSE_SOURCE_CHANGED,
	MISUSE_SOURCE_FREED,
	/* The sites are those of a command and of the map, and the amount is the mapped bytes. */
	MISUSE_MAPPED_FOR_READING,
	MISUSE_MAPPED_FOR_WRITING,
	/* The sites are the launches of the two threads, and the amount is the argument's index. */
	MISUSE_SHARED_KERNEL,
	MISUSE_KIND_COUNT
};

extern const char *const misuse_names[];

/* Past this many, the misuses of each kind are added up in one entry without a name or sites. */
enum { MISUSES_LISTED = 32 };

struct misuse {
	enum misuse_kind kind;
	uint16_t sites[2];
	uint64_t count, amount;
	char name[CALL_NAME_SIZE]; /* of the command */
};

/* What became of a non-blocking upload from the host's memory. */
enum upload_outcome {
	UPLOAD_CHECKED,
	UPLOAD_SKIPPED,   /* or cut short, to save time; later uploads were checked */
	UPLOAD_UNCHECKED, /* a change of its source could have been legal */
	UPLOAD_OUTCOME_COUNT
};

extern const char *const upload_outcome_names[];

struct misuses {
	unsigned count;
	struct misuse each[MISUSES_LISTED + MISUSE_KIND_COUNT];
	uint64_t uploads[UPLOAD_OUTCOME_COUNT];
};

struct ownership {
	unsigned leak_count;
	struct leak leaks[LEAKS_LISTED + OBJECT_KIND_COUNT]; /* the largest first */
	struct misuses misuses;
};

/* Adds it to any leak of the same site and kind. */
void ownership_add_leak(struct ownership *ownership, struct leak leak);
/* Adds its count to that of the same misuse, if that is listed. */
void misuses_add(struct misuses *misuses, const struct misuse *misuse);

#endif
