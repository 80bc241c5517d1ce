/* Gives each kernel and each stream its colour. */
#include "clgantt/chart/gantt.h"

/* Kernels take the colours from the first on, and other work from the last back. */
unsigned gantt_kernel_role(const struct history *history, uint16_t name)
{
	int place = (int)history->name_places[name];

	/* What is still running for the first time will most likely get the next place. */
	if (!place)
		place = history->names_placed[0] + 1;
	return ROLE_KERNEL +
	       (unsigned)(place > 0 ? place - 1 : PLACES_IN_TURN + place) % KERNEL_ROLES;
}

uint16_t *gantt_colours_like(const struct history *history, const struct history *model)
{
	uint16_t *colours = memory_zeroed(history->names.count + 1, sizeof(*colours));

	for (uint16_t name = 0; name < history->names.count; name++) {
		int same = names_find(&model->names, history_name_of(history, name));
		unsigned role = same < 0 ? gantt_kernel_role(history, name) + model->names_placed[0]
					 : gantt_kernel_role(model, (uint16_t)same);

		colours[name] = (uint16_t)(role - ROLE_KERNEL);
	}
	return colours;
}

unsigned gantt_stream_role(unsigned stream)
{
	return ROLE_KERNEL + stream % KERNEL_ROLES;
}

unsigned gantt_command_role(const struct history *history, const struct command *command,
			    enum colouring colouring)
{
	return colouring == COLOUR_BY_STREAM ? gantt_stream_role(command_stream(command))
					     : gantt_kernel_role(history, command->name);
}
