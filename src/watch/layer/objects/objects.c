/* A hash table of the program's objects, and a count of the live ones for each stack. */
#include "clgantt/watch/layer/objects/objects.h"

#include <stdlib.h>
#include <string.h>

enum { FIRST_BUCKETS = 1024 };

static struct objects {
	pthread_mutex_t lock;
	size_t count, bucket_count;
	struct object **buckets;
} objects = {PTHREAD_MUTEX_INITIALIZER};

static void forget_objects(void)
{
	objects = (struct objects){PTHREAD_MUTEX_INITIALIZER};
}

ON_FORK(forget_objects)

void objects_lock(void)
{
	pthread_mutex_lock(&objects.lock);
}

void objects_unlock(void)
{
	pthread_mutex_unlock(&objects.lock);
}

static struct object **link_to(const void *handle)
{
	struct object **link =
		&objects.buckets[hash_word(0, (uintptr_t)handle) & (objects.bucket_count - 1)];

	while (*link && (*link)->handle != handle)
		link = &(*link)->chained;
	return link;
}

struct object *objects_find(const void *handle, enum object_kind kind)
{
	struct object *object = objects.count ? *link_to(handle) : NULL;

	return object && object->kind == kind ? object : NULL;
}

/* Without memory for more buckets, their chains grow longer. */
static void make_room(void)
{
	struct object **old = objects.buckets;
	size_t old_count = objects.bucket_count;
	size_t count = MAX(FIRST_BUCKETS, 2 * old_count);
	struct object **buckets =
		objects.count < old_count ? NULL : calloc(count, sizeof(struct object *));

	if (!buckets)
		return;
	objects.buckets = buckets;
	objects.bucket_count = count;
	for (size_t i = 0; i < old_count; i++)
		for (struct object *object = old[i], *next = NULL; object; object = next) {
			next = object->chained;
			object->chained = NULL;
			*link_to(object->handle) = object;
		}
	free(old);
}

/* NULL while no viewer listens. */
static struct shared_growth *growth_of(uint16_t stack, enum object_kind kind)
{
	struct shared_memory *shared = connection_memory();

	if (!shared)
		return NULL;
	if (!stack)
		return &shared->of_unknown_stacks[kind];
	return kind == OBJECT_EVENT ? &shared->stacks[stack].events
				    : &shared->stacks[stack].objects;
}

static void count_made(uint16_t stack, enum object_kind kind)
{
	struct shared_growth *growth = growth_of(stack, kind);
	const struct shared_memory *shared = connection_memory();

	if (!growth || !shared || ++growth->live <= growth->peak)
		return;
	growth->kind = kind;
	growth->peak = growth->live;
	growth->peak_work = shared_work(shared, kind);
	if (growth->peak & (growth->peak - 1))
		return;
	memmove(growth->doubled_at + 1, growth->doubled_at,
		sizeof(growth->doubled_at) - sizeof(*growth->doubled_at));
	growth->doubled_at[0] = growth->peak_work;
}

static void count_gone(uint16_t stack, enum object_kind kind)
{
	struct shared_growth *growth = growth_of(stack, kind);

	if (growth)
		growth->live--;
}

void objects_count(uint16_t stack, enum object_kind kind, bool made)
{
	objects_lock();
	(made ? count_made : count_gone)(stack, kind);
	objects_unlock();
}

void objects_count_restart(void)
{
	struct shared_memory *shared = connection_memory();

	if (shared)
		shared->restarts++;
}

static void unlist(struct object *object)
{
	*link_to(object->handle) = object->chained;
	objects.count--;
}

static void discard(struct object *object)
{
	if (object && object->end)
		object->end(object, true);
	free(object);
}

void objects_add(const struct object *object)
{
	struct object *own = object->handle && connection_memory() ? malloc(sizeof(*own)) : NULL;
	struct object *old = own;

	if (!own)
		return;
	*own = *object;
	own->references = 1;
	objects_lock();
	make_room();
	if (objects.buckets) {
		if ((old = *link_to(own->handle)))
			unlist(old);
		if (old && old->references)
			count_gone(old->stack, old->kind);
		*link_to(own->handle) = own;
		objects.count++;
		count_made(own->stack, own->kind);
	}
	objects_unlock();
	discard(old);
}

void objects_retain(const void *handle, enum object_kind kind)
{
	objects_lock();

	struct object *object = objects_find(handle, kind);

	if (object && !object->references++)
		count_made(object->stack, object->kind);
	objects_unlock();
}

uint64_t objects_storage(const void *handle, enum object_kind kind, bool at_last)
{
	objects_lock();

	const struct object *object = objects_find(handle, kind);
	uint64_t storage = object && (!at_last || object->references == 1) ? object->storage : 0;

	objects_unlock();
	return storage;
}

bool objects_release(const void *handle, enum object_kind kind)
{
	objects_lock();

	struct object *object = objects_find(handle, kind);
	bool last = object && object->references && !--object->references;
	bool lingers = last && object->lingers;

	if (last)
		count_gone(object->stack, object->kind);
	if (last && !lingers)
		unlist(object);
	objects_unlock();
	if (lingers && object->end)
		object->end(object, false);
	else if (last && !lingers)
		discard(object);
	return last || !object;
}
