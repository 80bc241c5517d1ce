/* Compares accesses. It needs nothing else, so the layer uses it too. */
#include "clgantt/trace/access.h"

/* Offsets and sizes under this cannot overflow when a few are added. */
#define OFFSET_LIMIT (UINT64_C(1) << 60)

const char *const access_mode_names[] = {"read", "write", "may-write", "undeclared", NULL};
const char *const memory_kind_names[] = {"host", "buffer",    "host-buffer", "image",
					 "svm",  "variables", "output",      NULL};

static bool is_one_piece(const struct access *access)
{
	return access->rows == 1 && access->slices == 1;
}

static uint64_t slice_length(const struct access *access)
{
	return (access->rows - 1) * access->row_pitch + access->width;
}

static bool is_series(uint32_t count, uint64_t pitch, uint64_t length)
{
	return count == 1 || (count > 1 && pitch >= length && pitch < OFFSET_LIMIT / count);
}

bool access_is_sound(const struct access *access)
{
	return access->mode < ACCESS_MODE_COUNT && access->memory < MEMORY_KIND_COUNT &&
	       access->object < UINT64_MAX && access->width > 0 &&
	       (access->start | access->width | access->indexed_start | access->indexed_width) <
		       OFFSET_LIMIT &&
	       is_series(access->rows, access->row_pitch, access->width) &&
	       is_series(access->slices, access->slice_pitch, slice_length(access));
}

struct row {
	uint64_t start, end;
};

/* The first row that ends after `offset`, which lies before the access's end. */
static struct row row_after(const struct access *access, uint64_t offset)
{
	uint64_t start = access->start;

	if (offset >= start + slice_length(access))
		start += ((offset - start - slice_length(access)) / access->slice_pitch + 1) *
			 access->slice_pitch;
	if (offset >= start + access->width)
		start += ((offset - start - access->width) / access->row_pitch + 1) *
			 access->row_pitch;
	return (struct row){start, start + access->width};
}

/* If this many rows of two rectangles do not touch, the remaining rows are not compared. */
enum { ROWS_COMPARED = 1 << 14 };

enum overlap { APART, OVERLAPPING, UNDECIDED };

static __attribute__((noinline)) enum overlap compare_rows(const struct access *a,
							   const struct access *b)
{
	uint64_t offset = MAX(a->start, b->start);
	uint64_t end = MIN(access_end(a), access_end(b));

	for (int rows = 0; offset < end; rows++) {
		struct row first = row_after(a, offset);
		struct row second = row_after(b, offset);

		offset = MAX(first.start, second.start);
		if (offset < MIN(first.end, second.end))
			return OVERLAPPING;
		if (rows == ROWS_COMPARED)
			return UNDECIDED;
	}
	return APART;
}

static enum overlap compare(const struct access *a, const struct access *b)
{
	if (a->object != b->object)
		return APART;
	if (!is_one_piece(a) || !is_one_piece(b))
		return compare_rows(a, b);
	return a->start < b->start + b->width && b->start < a->start + a->width ? OVERLAPPING
										: APART;
}

bool access_overlaps(const struct access *a, const struct access *b)
{
	return compare(a, b) != APART;
}

bool access_covers(const struct access *outer, const struct access *inner)
{
	return outer->object == inner->object && is_one_piece(outer) &&
	       outer->start <= inner->start && access_end(outer) >= access_end(inner);
}

bool access_conflicts(const struct access *a, const struct access *b)
{
	return (a->mode != ACCESS_READ || b->mode != ACCESS_READ) && access_overlaps(a, b);
}

bool access_conflict_is_shown(const struct access *a, const struct access *b)
{
	return (a->mode != ACCESS_READ || b->mode != ACCESS_READ) && !a->is_precaution &&
	       !b->is_precaution && compare(a, b) == OVERLAPPING;
}

bool accesses_conflict(struct access_list a, struct access_list b)
{
	for (size_t i = 0; i < a.count; i++)
		for (size_t j = 0; j < b.count; j++)
			if (access_conflicts(&a.each[i], &b.each[j]))
				return true;
	return false;
}
