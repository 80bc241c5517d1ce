/* Sets the sum of the tasks' lengths against the time that they cover. */
#include "clgantt/analysis/replay/replay_overlap.h"

#include "clgantt/analysis/figures/overlap.h"

/*
 * Whether a step's task uses the device or, `with_host`, the cores that CPU devices share with the
 * host.
 */
static bool runs_on(const struct section *section, const struct replay_step *step, enum stage stage,
		    unsigned device, bool with_host)
{
	enum command_kind kind = step->command->kind;

	if (stage == DONE)
		return with_host ? section->models[step->device].cpu : step->device == device;
	return with_host && (stage == CALLED ? kind != COMMAND_USER_EVENT : !step_is_wait(step));
}

static double overlap_on(const struct section *section, const struct simulation *simulation,
			 unsigned device, bool with_host)
{
	struct heap spans = {0};
	struct cover cover = {0};
	double sum_ns = 0;

	for (uint32_t number = 1; number <= section->count; number++)
		for (enum stage stage = CALLED; stage < STAGE_COUNT; stage++) {
			const struct task *task = &simulation->tasks[task_of(number, stage)];

			if (task->length_ns &&
			    runs_on(section, &section->steps[number], stage, device, with_host))
				heap_push(&spans, task->start_ns, task->end_ns);
		}
	while (spans.count) {
		struct timed span = heap_pop(&spans);

		cover_add(&cover, (struct span){span.time_ns, span.value});
		sum_ns += (double)(span.value - span.time_ns);
	}
	heap_free(&spans);
	return sum_ns - (double)cover.busy_ns;
}

struct replay_overlap replay_overlap_of(const struct section *section,
					const struct simulation *simulation)
{
	struct replay_overlap overlap = {0};
	bool has_cpu = false;

	for (unsigned device = 0; device < section->device_count; device++) {
		overlap.commands_ns += overlap_on(section, simulation, device, false);
		has_cpu |= section->models[device].cpu;
	}
	if (has_cpu)
		overlap.with_host_ns = overlap_on(section, simulation, 0, true);
	return overlap;
}
