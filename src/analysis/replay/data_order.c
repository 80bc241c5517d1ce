/* Keeps the latest uses of each memory object, and holds each new access against them. */
#include "clgantt/analysis/replay/data_order.h"

#include "clgantt/analysis/replay/saving.h"

#include <stdlib.h>
#include <string.h>

/* With more uses of one object than this, the older half is taken to be of all its bytes. */
enum { USES_MAX = 64 };

struct use {
	struct access access;
	uint32_t task;
	bool is_download;
};

struct uses {
	struct use *each;
	size_t count, capacity;
	uint32_t older; /* a task that ends with those that are no longer listed */
};

struct object_uses {
	struct uses reads, writes;
	uint32_t second_uses, second_downloads; /* the latest of its second buffer */
};

/* The command that is being added. */
struct new_command {
	struct data_order *order;
	const struct replay_step *step;
	uint32_t task;
	int64_t lag_ns;
};

/* False if the two overlapped in the real run. */
static bool come_after(const struct new_command *new_command, uint32_t before)
{
	struct simulation *simulation = new_command->order->simulation;

	if (before == NO_TASK || before == new_command->task)
		return true;
	if (simulation->tasks[before].measured_ns >
	    command_span(new_command->step->command).start_ns)
		return false;
	simulation_link(simulation, before, new_command->task, new_command->lag_ns);
	return true;
}

/*
 * Forgets the first `count` uses, and returns a task that ends when they and all older ones have.
 */
static uint32_t take_oldest(struct simulation *simulation, struct uses *uses, size_t count)
{
	uint32_t all = uses->older;

	for (size_t i = 0; i < count; i++)
		all = simulation_join(simulation, all, uses->each[i].task);
	uses->count -= count;
	if (count)
		memmove(uses->each, uses->each + count, uses->count * sizeof(struct use));
	uses->older = NO_TASK;
	return all;
}

static void list_use(struct simulation *simulation, struct uses *uses, struct use use)
{
	if (uses->count == USES_MAX)
		uses->older = take_oldest(simulation, uses, USES_MAX / 2);
	uses->each = memory_room(uses->each, uses->count, &uses->capacity, sizeof(use));
	uses->each[uses->count++] = use;
}

static bool covers_all(const struct access *access, const struct uses *uses, uint32_t task)
{
	for (size_t i = 0; i < uses->count; i++)
		if (uses->each[i].task == task || !access_covers(access, &uses->each[i].access))
			return false;
	return uses->older == NO_TASK;
}

/*
 * An upload that overwrites all the bytes in use needs none of them, so it can go to a second
 * buffer.
 */
static void change_buffers(const struct new_command *new_command, struct object_uses *object,
			   const struct access *access)
{
	struct data_order *order = new_command->order;

	if (!order->second_inputs || access->mode != ACCESS_WRITE ||
	    new_command->step->command->direction != DIRECTION_TO_DEVICE ||
	    !(object->reads.count + object->writes.count) ||
	    !covers_all(access, &object->reads, new_command->task) ||
	    !covers_all(access, &object->writes, new_command->task))
		return;
	come_after(new_command, object->second_uses);
	object->second_uses = simulation_join(
		order->simulation,
		take_oldest(order->simulation, &object->reads, object->reads.count),
		take_oldest(order->simulation, &object->writes, object->writes.count));
	order->assumptions |= ASSUME_SECOND_BUFFERS;
}

/*
 * A later command that waits for this write also waits for the earlier uses of its bytes, so forget
 * those.
 */
static void follow_uses(const struct new_command *new_command, struct object_uses *object,
			struct uses *uses, const struct access *access)
{
	struct data_order *order = new_command->order;
	bool has_second_buffer =
		order->second_outputs && new_command->step->command->kind == COMMAND_KERNEL;
	uint32_t downloads = NO_TASK;
	size_t kept = 0;

	come_after(new_command, uses->older);
	for (size_t i = 0; i < uses->count; i++) {
		const struct use *use = &uses->each[i];
		bool conflicts = access_conflicts(access, &use->access);

		if (conflicts && has_second_buffer && use->is_download)
			downloads = simulation_join(order->simulation, downloads, use->task);
		else if (!conflicts || !come_after(new_command, use->task) ||
			 access->mode == ACCESS_READ || !access_covers(access, &use->access))
			uses->each[kept++] = *use;
	}
	uses->count = kept;
	if (downloads == NO_TASK)
		return;
	come_after(new_command, object->second_downloads);
	object->second_downloads = downloads;
	order->assumptions |= ASSUME_SECOND_BUFFERS;
}

static void add_access(const struct new_command *new_command, struct access access)
{
	struct data_order *order = new_command->order;
	struct object_uses *object = id_map_add(&order->objects, access.object);
	bool reads = access.mode == ACCESS_READ || access.mode == ACCESS_UNDECLARED;

	if (reads)
		access.mode = ACCESS_READ;
	if (access.indexed_width && access.indexed_width < access.width) {
		access.start = access.indexed_start;
		access.width = access.indexed_width;
		order->assumptions |= ASSUME_OWN_ELEMENTS;
	}
	if (access.memory != MEMORY_HOST)
		change_buffers(new_command, object, &access);
	follow_uses(new_command, object, &object->writes, &access);
	if (!reads)
		follow_uses(new_command, object, &object->reads, &access);
	list_use(order->simulation, reads ? &object->reads : &object->writes,
		 (struct use){access, new_command->task,
			      reads && access.memory != MEMORY_HOST &&
				      new_command->step->command->direction == DIRECTION_TO_HOST});
}

void data_order_add(struct data_order *order, const struct replay_step *step, uint32_t task,
		    int64_t lag_ns)
{
	const struct new_command new_command = {order, step, task, lag_ns};

	order->objects.value_size = sizeof(struct object_uses);
	for (size_t i = 0; i < step->accesses.count; i++)
		if (!step->accesses.each[i].is_precaution)
			add_access(&new_command, step->accesses.each[i]);
}

void data_order_free(struct data_order *order)
{
	for (size_t place = 0; place < order->objects.capacity; place++) {
		struct object_uses *object = id_map_at(&order->objects, place);

		if (object) {
			free(object->reads.each);
			free(object->writes.each);
		}
	}
	id_map_clear(&order->objects);
}
