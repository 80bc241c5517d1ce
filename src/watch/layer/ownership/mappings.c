/* Keeps each mapping from its map to its unmap, and holds the commands in between against it. */
#include "clgantt/watch/layer/ownership/misuses.h"

#include <stdlib.h>

enum { BUCKETS = 4096 };

struct mapping {
	const void *owner, *mapped;
	struct access memory; /* its mode is what the host may do */
	struct address_range range;
	int64_t opened_ns;
	uint64_t count; /* of the maps that were alike */
	uint16_t stack;
	bool binds; /* false if it forbids nothing, or may have been unmapped already */
	struct mapping *next_at_address;
	struct mapping *_Atomic next_of_object, *_Atomic *link_of_object;
};

/* Two hash tables of the same mappings. */
static struct {
	pthread_mutex_t lock;
	atomic_size_t count;
	struct mapping *by_address[BUCKETS], *_Atomic by_object[BUCKETS];
	/* All that was ever mapped. A stale range only hides that a transfer is pageable. */
	struct address_set pinned;
} mappings = {PTHREAD_MUTEX_INITIALIZER};

static void forget_mappings(void)
{
	pthread_mutex_init(&mappings.lock, NULL);
	for (size_t i = 0; mappings.count && i < BUCKETS; i++)
		mappings.by_object[i] = mappings.by_address[i] = NULL;
	mappings.count = 0;
}

ON_FORK(forget_mappings)

/* From `link` on, the link to the next mapping at that address, or else the chain's end. */
static struct mapping **find_from(struct mapping **link, const void *owner, const void *mapped)
{
	while (*link && ((*link)->owner != owner || (*link)->mapped != mapped))
		link = &(*link)->next_at_address;
	return link;
}

static struct mapping **bucket_at(const void *mapped)
{
	return &mappings.by_address[hash_word(0, (uintptr_t)mapped) % BUCKETS];
}

static struct mapping *_Atomic *bucket_of(const struct access *memory)
{
	return &mappings.by_object[memory->object % BUCKETS];
}

static bool are_alike(const struct mapping *a, const struct mapping *b)
{
	return a->memory.object == b->memory.object && a->memory.mode == b->memory.mode &&
	       a->memory.start == b->memory.start && a->range.end == b->range.end;
}

static void list_mapping(struct mapping *mapping)
{
	struct mapping *_Atomic *of_object = bucket_of(&mapping->memory);

	mapping->next_at_address = *bucket_at(mapping->mapped);
	*bucket_at(mapping->mapped) = mapping;
	mapping->link_of_object = of_object;
	mapping->next_of_object = *of_object;
	if (mapping->next_of_object != NULL)
		mapping->next_of_object->link_of_object = &mapping->next_of_object;
	*of_object = mapping;
	mappings.count++;
}

/* Returns whether it is counted. `again` says whether the same bytes were mapped already. */
static bool add_mapping(const struct mapping *mapping, bool *again)
{
	for (struct mapping **link = bucket_at(mapping->mapped), *old = NULL;
	     (old = *find_from(link, mapping->owner, mapping->mapped));
	     link = &old->next_at_address) {
		*again |= are_alike(old, mapping);
		if (are_alike(old, mapping) && old->stack == mapping->stack) {
			old->count++;
			return true;
		}
	}

	struct mapping *own = malloc(sizeof(*own));

	if (own) {
		*own = *mapping;
		list_mapping(own);
	}
	return own;
}

/* A map of fine-grained SVM, or of the host's own memory, takes nothing away from the device. */
static bool binds(const void *owner, const char *mapped, const struct access *memory)
{
	if (memory->memory == MEMORY_KIND_COUNT || !memory->width)
		return false;
	if (owner)
		return true;
	objects_lock();

	const struct object *allocation = objects_find(mapped - memory->start, OBJECT_SVM);
	bool is_coarse = allocation && !(allocation->svm_flags & CL_MEM_SVM_FINE_GRAIN_BUFFER);

	objects_unlock();
	return is_coarse;
}

struct access mappings_open(struct pending_entry *entry, const void *owner, const void *mapped,
			    cl_map_flags flags, struct access memory)
{
	bool writes = flags & (CL_MAP_WRITE | CL_MAP_WRITE_INVALIDATE_REGION);
	struct address_range range = address_range_at(mapped, entry->report.record.amount);
	struct mapping mapping = {owner,
				  mapped,
				  memory,
				  range,
				  clock_now_ns(),
				  1,
				  misuse_stack_of(entry),
				  binds(owner, mapped, &memory)};
	bool again = false;

	mapping.memory.mode = writes ? ACCESS_WRITE : ACCESS_READ;
	uploads_note_write(entry, range);
	pthread_mutex_lock(&mappings.lock);
	address_set_add(&mappings.pinned, range);

	bool counted = add_mapping(&mapping, &again);

	pthread_mutex_unlock(&mappings.lock);
	if (again)
		objects_count_restart();
	if (counted)
		objects_count(mapping.stack, OBJECT_MAPPING, true);
	return writes ? memory : NO_MEMORY;
}

static void unlist_mapping(struct mapping **link)
{
	struct mapping *mapping = *link;

	*link = mapping->next_at_address;
	*mapping->link_of_object = mapping->next_of_object;
	if (mapping->next_of_object != NULL)
		mapping->next_of_object->link_of_object = mapping->link_of_object;
	mappings.count--;
	free(mapping);
}

/* Where unlike mappings have one address, an unmap does not say which of them it ends. */
struct access mappings_close(const void *owner, const void *mapped)
{
	pthread_mutex_lock(&mappings.lock);

	struct mapping **link = find_from(bucket_at(mapped), owner, mapped);
	struct mapping closed = *link ? **link : (struct mapping){.count = 0};

	for (struct mapping *other = *link ? *find_from(&(*link)->next_at_address, owner, mapped)
					   : NULL;
	     other; other = *find_from(&other->next_at_address, owner, mapped))
		other->binds &= are_alike(other, &closed);
	if (*link && !--(*link)->count)
		unlist_mapping(link);
	pthread_mutex_unlock(&mappings.lock);
	if (!closed.count)
		return UNKNOWN_MEMORY;
	objects_count(closed.stack, OBJECT_MAPPING, false);
	return closed.memory.mode == ACCESS_WRITE ? closed.memory : NO_MEMORY;
}

struct address_range mappings_range(const void *owner, const void *mapped)
{
	struct address_range range = address_range_at(mapped, 0);

	pthread_mutex_lock(&mappings.lock);
	for (struct mapping **link = bucket_at(mapped), *mapping = NULL;
	     (mapping = *find_from(link, owner, mapped)); link = &mapping->next_at_address)
		range.end = MAX(range.end, mapping->range.end);
	pthread_mutex_unlock(&mappings.lock);
	return range;
}

void mappings_disown(struct object *memory, bool unlisted)
{
	if (!*bucket_of(&memory->memory.whole))
		return;
	pthread_mutex_lock(&mappings.lock);
	for (struct mapping *mapping = *bucket_of(&memory->memory.whole); mapping;
	     mapping = mapping->next_of_object)
		mapping->binds &= mapping->owner != memory->handle;
	pthread_mutex_unlock(&mappings.lock);
}

bool mappings_is_pinned(const void *address)
{
	pthread_mutex_lock(&mappings.lock);

	bool found = address_set_overlaps(&mappings.pinned, address_range_at(address, 1));

	pthread_mutex_unlock(&mappings.lock);
	return found;
}

/*
 * Which of its bytes a kernel uses cannot be seen, so all of them must be mapped. A transfer may
 * use mapped SVM as it would any pointer of the host's.
 */
static bool forbids(const struct mapping *mapping, const struct shared_record *record,
		    const struct access *access)
{
	if (!mapping->binds || mapping->opened_ns > record->called_ns ||
	    (mapping->memory.mode == ACCESS_READ && access->mode != ACCESS_WRITE))
		return false;
	return record->kind == COMMAND_KERNEL
		       ? access_covers(&mapping->memory, access)
		       : mapping->owner && access_overlaps(&mapping->memory, access);
}

/* The misuse has a count of 0 if there is none. */
static struct shared_misuse find_misuse(const struct shared_record *record,
					const struct access *access)
{
	struct shared_misuse misuse = {.name = record->name};
	const struct mapping *mapping = NULL;

	pthread_mutex_lock(&mappings.lock);
	mapping = *bucket_of(access);
	for (int i = 1; mapping && !forbids(mapping, record, access); i++) {
		mapping = mapping->next_of_object;
		if (mapping && i == SHARED_MAPPINGS_COMPARED) {
			connection_note_full(FULL_MAPPINGS);
			mapping = NULL;
		}
	}
	if (mapping) {
		misuse.count = 1;
		misuse.kind = mapping->memory.mode == ACCESS_READ ? MISUSE_MAPPED_FOR_READING
								  : MISUSE_MAPPED_FOR_WRITING;
		misuse.stacks[1] = mapping->stack;
		misuse.amount = mapping->range.end - mapping->range.start;
	}
	pthread_mutex_unlock(&mappings.lock);
	return misuse;
}

/* A command behind a user event may start after an unmap that is enqueued later. */
void mappings_check(struct pending_entry *entry)
{
	const struct shared_record *record = &entry->report.record;

	if (!mappings.count || record->direction == DIRECTION_MAP || record->state & SHARED_GATED)
		return;
	for (unsigned i = 0; i < record->access_count; i++) {
		const struct access *access = &entry->report.accesses[i];

		if (!*bucket_of(access) || access->memory == MEMORY_HOST || access->is_precaution)
			continue;

		struct shared_misuse misuse = find_misuse(record, access);

		if (misuse.count) {
			misuse.stacks[0] = misuse_stack_of(entry);
			misuse_report(misuse);
			return;
		}
	}
}
