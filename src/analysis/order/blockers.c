/* Holds each kernel's wait against what the device was doing meanwhile. */
#include "clgantt/analysis/order/blockers.h"

#include "clgantt/trace/rule.h"

#include <stdlib.h>

bool kernel_fills(const struct device_facts *device, const struct command *kernel)
{
	uint64_t units = device->compute_units;
	uint64_t local_size = (kernel->flags & COMMAND_GROUPS_ESTIMATED) ? LARGEST_LOCAL_SIZE
									 : kernel->local_size;

	if (!units || kernel->groups < units)
		return false;
	return device->cpu || units == 1 || kernel->groups >= units * OVERFULL_FACTOR ||
	       kernel->groups * local_size >= units * GPU_UNIT_WORK_ITEMS;
}

/* A command that starts sooner than this after it is ready was not held back. */
static int64_t least_hold_ns(const struct command *command)
{
	return MAX(LAUNCH_NS, (int64_t)(HELD_SHARE * (double)span_length(command_span(command))));
}

/* For how long after `from_ns`, and before the kernel's start, something of a cover was running. */
static int64_t running_since(const struct cover *cover, int64_t from_ns, int64_t start_ns)
{
	return cover->count ? MAX(MIN(cover->hull.end_ns, start_ns) - from_ns, 0) : 0;
}

/* BLOCKER_COUNT if it started about as soon as it was ready. */
static enum blocker blocker_after_ready(const struct device_facts *device,
					const struct command *kernel,
					const struct surroundings *around)
{
	struct span span = command_span(kernel);
	int64_t ready_ns = kernel->readiness.ready_ns;
	int64_t held_ns = least_hold_ns(kernel);
	int64_t others = around->kernels->recent_groups;
	bool beside_kernels =
		running_since(&around->kernels->cover, ready_ns, span.start_ns) >= held_ns;

	/* On a CPU, a transfer takes a core as a work-group does. */
	if (device->cpu &&
	    running_since(&around->transfers->cover, ready_ns, span.start_ns) >= held_ns &&
	    (!kernel->groups ||
	     around->transfers->recent_groups + (beside_kernels ? others : 0) + kernel->groups >
		     device->compute_units))
		return BLOCKER_DEVICE;
	if (beside_kernels) {
		if (!kernel->groups || !others || !device->compute_units)
			return BLOCKER_UNKNOWN;

		bool mostly_full =
			2 * (around->kernels->full_until_ns - ready_ns) > span.start_ns - ready_ns;

		return mostly_full || others + kernel->groups > device->compute_units
			       ? BLOCKER_DEVICE
			       : BLOCKER_DRIVER;
	}
	if (running_since(around->all, ready_ns, span.start_ns) >= held_ns ||
	    span.start_ns - ready_ns >= MAX(WAKING_NS, held_ns))
		return BLOCKER_DRIVER;
	return BLOCKER_COUNT;
}

static int compare_starts(const void *a, const void *b)
{
	int64_t first_ns = command_span(*(const struct command *const *)a).start_ns;
	int64_t second_ns = command_span(*(const struct command *const *)b).start_ns;

	return (first_ns > second_ns) - (first_ns < second_ns);
}

enum blocker blockers_after_ready(const struct history *history, const struct segment_range *range,
				  const struct command *command)
{
	struct span wait = {command->readiness.ready_ns, command_span(command).start_ns};

	if (!command_is_work(command) || !command_timed(command) || wait.start_ns == NO_TIME)
		return BLOCKER_COUNT;

	struct index_range near = history_find(history, range, wait);
	const struct command **earlier = memory_zeroed(near.end - near.first + 1, sizeof(void *));
	struct overlap kernels = {range->segment.device.compute_units};
	struct overlap transfers = {0};
	struct cover all = {0};
	size_t count = 0;

	for (uint64_t index = near.first; index < near.end; index++) {
		const struct command *other = history_at(history, index);

		if (command_is_work(other) && command_timed(other) && other->id != command->id &&
		    command_span(other).start_ns <= wait.end_ns)
			earlier[count++] = other;
	}
	qsort(earlier, count, sizeof(void *), compare_starts);
	for (size_t i = 0; i < count; i++) {
		bool is_kernel = earlier[i]->kind == COMMAND_KERNEL;

		if (earlier[i]->kind != COMMAND_OTHER)
			overlap_add(is_kernel ? &kernels : &transfers, command_span(earlier[i]),
				    is_kernel ? earlier[i]->groups : 1, 0);
		cover_add(&all, command_span(earlier[i]));
	}
	overlap_advance(&kernels, wait.end_ns);

	enum blocker blocker =
		blocker_after_ready(&range->segment.device, command,
				    &(struct surroundings){&kernels, &transfers, NULL, &all});

	overlap_finish(&kernels);
	overlap_finish(&transfers);
	free(earlier);
	return blocker;
}

/* By how much the kernel could have started beside others, and what stood in the way. */
static struct head_start head_start_of(const struct blockers *blockers,
				       const struct command *kernel,
				       const struct surroundings *around, enum blocker after_ready)
{
	const struct readiness *readiness = &kernel->readiness;
	const struct cover *kernels = &around->kernels->cover;
	bool in_order = rule_keeps_order(rule_assume_mode(kernel, false));
	bool free_of_last = !in_order || kernel->queue != blockers->run_queue;
	bool by_host = readiness->root == BLOCKER_HOST_WAIT || readiness->root == BLOCKER_HOST;
	int64_t beside_ns =
		running_since(kernels, readiness->ready_ns, command_span(kernel).start_ns);

	if (after_ready != BLOCKER_COUNT && beside_ns)
		return (struct head_start){beside_ns, after_ready};
	if (readiness->root == BLOCKER_EVENT || readiness->root == BLOCKER_BARRIER) {
		int64_t free_ns = MAX(kernel->queued_ns, around->kernels->room_since_ns);

		if (in_order && around->own_queue->count)
			free_ns = MAX(free_ns, around->own_queue->hull.end_ns);
		return (struct head_start){running_since(kernels, free_ns, readiness->ready_ns),
					   readiness->root};
	}
	/* The driver ran the last kernel inside its enqueue call, which held the host back. */
	if (by_host && free_of_last && blockers->last_held_host &&
	    command_span(kernel).start_ns - kernels->hull.end_ns <
		    MAX(blockers->last_length_ns, PROMPT_NS))
		return (struct head_start){blockers->last_length_ns, BLOCKER_DRIVER};
	if (readiness->root == BLOCKER_HOST_WAIT && free_of_last &&
	    kernel->queued_ns >= kernels->hull.end_ns)
		return (struct head_start){in_order ? blockers->run_ns : blockers->last_length_ns,
					   BLOCKER_HOST_WAIT};
	/* What is left of the head start of the kernel before it. */
	return readiness->root == BLOCKER_QUEUE ? blockers->head_starts[kernel->queue]
						: (struct head_start){0};
}

void blockers_add(struct blockers *blockers, const struct command *kernel, struct span span,
		  const struct surroundings *around)
{
	struct wait_figures *figures = &blockers->figures;
	bool known = kernel->readiness.ready_ns != NO_TIME;
	enum blocker after_ready =
		known ? blocker_after_ready(blockers->device, kernel, around) : BLOCKER_COUNT;
	bool changes_queue = around->kernels->cover.count && kernel->queue != blockers->run_queue;
	struct head_start head_start = known ? head_start_of(blockers, kernel, around, after_ready)
					     : (struct head_start){0};
	int64_t lost_ns = MIN(head_start.ns, span_length(span));

	figures->by_blocker[after_ready == BLOCKER_COUNT ? kernel->readiness.blocker
							 : after_ready]++;
	figures->by_root[kernel->readiness.root]++;
	/* Nothing could have run beside a kernel that fills the device, whatever else held it. */
	if (!kernel_fills(blockers->device, kernel))
		figures->lost_overlap_ns[head_start.but_for] += (double)lost_ns;
	else if (head_start.but_for >= BLOCKER_DEVICE)
		figures->lost_overlap_ns[BLOCKER_DEVICE] += (double)lost_ns;
	figures->queue_changes += changes_queue;
	figures->queue_changes_after_wait +=
		changes_queue && kernel->readiness.root == BLOCKER_HOST_WAIT;
	blockers->head_starts[kernel->queue] =
		(struct head_start){head_start.ns - lost_ns, head_start.but_for};
	blockers->run_ns =
		MIN((changes_queue ? 0 : blockers->run_ns) + span_length(span), INT64_MAX / 2);
	blockers->run_queue = kernel->queue;
	blockers->last_length_ns = span_length(command_span(kernel));
	blockers->last_held_host = kernel->flags & COMMAND_HELD_HOST;
}
