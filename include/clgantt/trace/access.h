/*
 * What a command may read or write: a range of a memory object, or of the host's memory.
 *
 * Two commands may run in either order if no accesses of theirs conflict, and neither is marked
 * COMMAND_ACCESSES_UNKNOWN. Maps and unmaps are the exception: they also hand over the bytes at the
 * mapped address, which is not known before the call.
 */
#ifndef CLGANTT_TRACE_ACCESS_H
#define CLGANTT_TRACE_ACCESS_H

#include "clgantt/base/common.h"

/* A command with more is marked COMMAND_ACCESSES_UNKNOWN. */
enum { ACCESSES_MAX = 64 };

enum access_mode {
	ACCESS_READ,
	ACCESS_WRITE,      /* a sure write; a kernel may read the same bytes too */
	ACCESS_MAY_WRITE,  /* a kernel's pointer that is not const */
	ACCESS_UNDECLARED, /* a kernel's argument whose declaration is not known */
	ACCESS_MODE_COUNT
};

enum memory_kind {
	/* All of a process's own memory is one object, and addresses are its offsets. */
	MEMORY_HOST,
	MEMORY_BUFFER,
	/* A buffer or an image made with CL_MEM_USE_HOST_PTR: part of the object it lies in. */
	MEMORY_HOST_BUFFER,
	MEMORY_IMAGE,
	MEMORY_SVM,       /* also Intel's unified shared memory */
	MEMORY_VARIABLES, /* all the program-scope variables of one program, as one byte */
	MEMORY_OUTPUT,    /* what a process's kernels print, as one byte */
	MEMORY_KIND_COUNT
};

extern const char *const access_mode_names[];
extern const char *const memory_kind_names[];

/* `width` bytes from `start`, in each of so many rows of so many slices. */
struct access {
	uint64_t object; /* never used again for another; a sub-buffer has its parent's */
	uint64_t start, width;
	uint64_t row_pitch, slice_pitch;
	/*
	 * The part that a one-dimensional launch with a global offset uses, if each work-item has
	 * one element. For any other command the width is 0.
	 */
	uint64_t indexed_start, indexed_width;
	uint32_t rows, slices;
	uint16_t site; /* where the object was made */
	uint8_t mode, memory;
	/*
	 * Nonzero if the access merely cannot be ruled out, as to the bytes before a pointer. It
	 * keeps commands in order, and is no evidence of a race.
	 */
	uint8_t is_precaution;
	uint8_t argument; /* of a kernel that is to be spread, its index plus 1; else 0 */
};

struct access_list {
	size_t count;
	const struct access *each;
};

#define NO_ACCESSES ((struct access_list){0})

/* Whether its sizes and pitches are possible. The functions below need an access that passed. */
bool access_is_sound(const struct access *access);

/* The offset just past its last byte. */
static inline uint64_t access_end(const struct access *access)
{
	return access->start + (access->slices - 1) * access->slice_pitch +
	       (access->rows - 1) * access->row_pitch + access->width;
}

/* Whether they have a byte in common, or too many interleaved rows to tell. */
bool access_overlaps(const struct access *a, const struct access *b);
/* Whether `outer` is one piece, in which all of `inner` lies. */
bool access_covers(const struct access *outer, const struct access *inner);
/* Whether they overlap, and at least one is not a read. */
bool access_conflicts(const struct access *a, const struct access *b);
bool accesses_conflict(struct access_list a, struct access_list b);
/* Whether they conflict in a byte that was found, and neither is a precaution. */
bool access_conflict_is_shown(const struct access *a, const struct access *b);

/* The lists of accesses that a file's commands share, numbered from 1. Zeroed, it is empty. */
struct access_lists {
	struct access *accesses;
	size_t access_count, access_capacity;
	size_t *ends; /* of each list among the accesses */
	size_t count, capacity;
};

uint32_t access_lists_add(struct access_lists *lists, struct access_list list);
/* List 0 is empty. */
struct access_list access_lists_find(const struct access_lists *lists, uint32_t number);
void access_lists_free(struct access_lists *lists);

#endif
