/* Remembers which memory the spread commands use, and so which of them a new one must follow. */
#include "clgantt/watch/layer/schedule/spread.h"

#include <stdlib.h>

/* A rectangle counts as all the bytes from its first to its last. */
struct use {
	struct use *next;
	uint64_t object, start, end;
	bool writes;
	struct point *point;
};

static struct use use_of(const struct access *access)
{
	return (struct use){.object = access->object,
			    .start = access->start,
			    .end = access_end(access),
			    .writes = access->mode != ACCESS_READ};
}

static struct use **bucket_of(struct uses *uses, uint64_t object)
{
	return &uses->buckets[object % USE_BUCKETS];
}

void uses_find_needs(struct spread *spread, struct access_list accesses, struct needs *needs)
{
	for (size_t i = 0; i < accesses.count; i++) {
		struct use own = use_of(&accesses.each[i]);

		for (const struct use *use = *bucket_of(&spread->uses, own.object); use;
		     use = use->next)
			if (use->object == own.object && (use->writes || own.writes) &&
			    use->start < own.end && own.start < use->end)
				needs_add(spread, needs, use->point);
	}
}

bool uses_reserve(struct uses *uses, size_t count)
{
	struct use **link = &uses->spare;

	for (size_t i = 0; i < count; i++, link = &(*link)->next)
		if (!*link && !(*link = calloc(1, sizeof(**link))))
			return false;
	return uses->count + count <= USES_MAX;
}

static void remove_use(struct uses *uses, struct use **link)
{
	struct use *use = *link;

	*link = use->next;
	point_replace(&use->point, NULL);
	use->next = uses->spare;
	uses->spare = use;
	uses->count--;
}

/*
 * Whether the earlier use can be forgotten. Any command that conflicts with it also conflicts with
 * the later use, which runs after it because it writes those bytes or is on the same stream.
 */
static bool is_replaced(const struct use *earlier, const struct use *later)
{
	return earlier->object == later->object && later->start <= earlier->start &&
	       earlier->end <= later->end &&
	       (later->writes ||
		(!earlier->writes && earlier->point->stream == later->point->stream));
}

void uses_add(struct spread *spread, struct access_list accesses, struct point *point)
{
	struct uses *uses = &spread->uses;

	for (size_t i = 0; i < accesses.count; i++) {
		struct use *own = uses->spare;
		struct use **bucket = bucket_of(uses, accesses.each[i].object);

		uses->spare = own->next;
		*own = use_of(&accesses.each[i]);
		own->point = point_retain(point);
		for (struct use **link = bucket; *link;)
			if ((*link)->point->place <= spread->done || is_replaced(*link, own))
				remove_use(uses, link);
			else
				link = &(*link)->next;
		own->next = *bucket;
		*bucket = own;
		uses->count++;
	}
}

void uses_clear(struct uses *uses)
{
	for (size_t i = 0; uses->count && i < USE_BUCKETS; i++)
		while (uses->buckets[i])
			remove_use(uses, &uses->buckets[i]);
}

void uses_free(struct uses *uses)
{
	uses_clear(uses);
	for (struct use *use = NULL; (use = uses->spare); free(use))
		uses->spare = use->next;
}
