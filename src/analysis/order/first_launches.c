/* Remembers which kernels have been launched since the last build. */
#include "clgantt/analysis/order/first_launches.h"

#include "clgantt/analysis/thresholds.h"

bool first_launches_add(struct first_launches *launches, unsigned device,
			const struct command *command)
{
	if (command->kind != COMMAND_KERNEL || !command_timed(command))
		return false;
	launches->shapes.value_size = sizeof(uint64_t);

	/* A local size that the driver chooses follows from the global size. */
	uint64_t global = command->local_size ? 0
					      : (command->detail.shape ? command->detail.shape
								       : command->groups);
	uint64_t key = global % (1 << 15) << 48 | (uint64_t)device << 32 |
		       (uint64_t)command->local_size << 16 | command->name;
	uint64_t *last = id_map_add(&launches->shapes, key);
	uint64_t before = *last;

	*last = launches->builds + 1;
	if (before == *last || command->readiness.ready_ns == NO_TIME)
		return false;
	/* After a build, a known name need not be new code, so it takes a longer wait to count. */
	return command_span(command).start_ns - command->readiness.ready_ns >=
	       (before ? WAKING_NS : LAUNCH_NS);
}
