/* Turns a process's own numbers for devices, names, stacks and shapes into the viewer's. */
#include "clgantt/watch/watched_process.h"

#include <string.h>

uint8_t process_device(struct watched_process *process, unsigned index)
{
	struct device_use *use = &process->uses[index];

	if (!use->known) {
		struct shared_device facts = process->shared->devices[index];

		use->device = merger_device(process->viewer->merger, &facts);
		use->known = true;
	}
	return use->device;
}

static uint16_t merged_name(struct watched_process *process, uint16_t number)
{
	const struct viewer *viewer = process->viewer;
	char name[SHARED_NAME_SIZE];

	if (!process->names[number]) {
		process_name(process, number, name, sizeof(name));
		process->names[number] =
			(uint16_t)(merger_name(viewer->merger, *name ? name : "kernel") + 1);
		if (process->names[number] == 1 && strcmp(name, "others") != 0)
			trace_caveat(viewer->trace,
				     "the program has more than %d names of kernels and calls; the "
				     "rest are all called 'others'",
				     NAMES_MAX - 1);
	}
	return (uint16_t)(process->names[number] - 1);
}

/* Not inlined, so that only a new stack pays for these large variables. */
static __attribute__((noinline)) void add_stack(struct watched_process *process, unsigned stack)
{
	struct trace *trace = process->viewer->trace;
	struct whole_stack captured;
	struct resolved_stack resolved;
	struct call_site site = {""};

	shared_copy_stack(process->shared, stack, &captured);
	process_name(process, process->shared->stacks[stack].call, site.call, sizeof(site.call));
	symbols_resolve(&process->viewer->symbols, &captured, &resolved);
	own_line_choose(&resolved, &site);
	process->stacks[stack] = call_stacks_add(&trace->stacks, resolved.frames, resolved.depth);
	process->sites[stack] = (uint16_t)(call_sites_add(&trace->sites, &site) + 1);
	if (process->sites[stack] == 1)
		trace_caveat(trace,
			     "the program has more than %d call sites; the others go unnamed",
			     CALL_SITES_MAX);
}

uint16_t process_site(struct watched_process *process, unsigned stack)
{
	if (!stack || stack >= SHARED_STACKS)
		return 0;
	if (!process->sites[stack])
		add_stack(process, stack);
	return (uint16_t)(process->sites[stack] - 1);
}

static void renumber_detail(struct watched_process *process, struct shared_record *record)
{
	union command_detail *detail = &record->detail;

	if (record->kind == COMMAND_KERNEL) {
		unsigned own = detail->shape % SHARED_SHAPES;

		if (own && !process->shapes[own]) {
			struct launch_shape shape = process->shared->shapes[own];

			process->shapes[own] =
				launch_shapes_add(&process->viewer->trace->shapes, &shape);
		}
		*detail = (union command_detail){0};
		detail->shape = process->shapes[own];
	} else if (record->kind == COMMAND_SETUP && detail->storage) {
		detail->storage = process_key(process->number, detail->storage);
	} else if (record->kind != COMMAND_TRANSFER) {
		*detail = (union command_detail){0};
	}
}

void process_renumber(struct watched_process *process, struct arrival *arrival)
{
	struct shared_record *record = &arrival->record;
	unsigned stack = record->stack;

	record->name = merged_name(process, record->name);
	record->stack = process_site(process, stack);
	arrival->stack = stack < SHARED_STACKS ? process->stacks[stack] : 0;
	renumber_detail(process, record);
}
