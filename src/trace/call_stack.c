/* Numbers call stacks and their frames. */
#include "clgantt/trace/call_stack.h"

#include <stdlib.h>

uint16_t call_stacks_add_frame(struct call_stacks *stacks, const struct frame *frame)
{
	stacks->frame_numbers.value_size = sizeof(uint16_t);

	uint16_t *number = id_map_add(&stacks->frame_numbers, frame_hash(frame));

	if (!*number && stacks->frame_count < CALL_FRAMES_MAX) {
		stacks->frames = memory_room(stacks->frames, stacks->frame_count,
					     &stacks->frame_capacity, sizeof(*frame));
		stacks->frames[stacks->frame_count++] = *frame;
		*number = (uint16_t)stacks->frame_count;
	}
	return *number;
}

uint16_t call_stacks_add_numbered(struct call_stacks *stacks, const struct call_stack *stack)
{
	uint64_t hash = 0;

	for (unsigned i = 0; i < stack->depth; i++) {
		if (!stack->frames[i])
			return 0;
		hash = (hash ^ hash >> 29 ^ stack->frames[i]) * UINT64_C(0x9e3779b97f4a7c15);
	}
	stacks->numbers.value_size = sizeof(uint16_t);

	uint16_t *number = id_map_add(&stacks->numbers, hash);

	if (!*number && stack->depth && stacks->count < CALL_STACKS_MAX) {
		stacks->each =
			memory_room(stacks->each, stacks->count, &stacks->capacity, sizeof(*stack));
		stacks->each[stacks->count++] = *stack;
		*number = (uint16_t)stacks->count;
	}
	return *number;
}

uint16_t call_stacks_add(struct call_stacks *stacks, const struct frame *const *frames,
			 size_t depth)
{
	struct call_stack stack = {(uint16_t)MIN(depth, CALL_STACK_DEPTH_MAX)};

	for (unsigned i = 0; i < stack.depth; i++)
		stack.frames[i] = call_stacks_add_frame(stacks, frames[i]);
	return call_stacks_add_numbered(stacks, &stack);
}

const struct frame *call_stacks_frame(const struct call_stacks *stacks, unsigned number,
				      unsigned depth)
{
	return number && number <= stacks->count && depth < stacks->each[number - 1].depth
		       ? &stacks->frames[stacks->each[number - 1].frames[depth] - 1]
		       : NULL;
}

void call_stacks_free(struct call_stacks *stacks)
{
	id_map_clear(&stacks->frame_numbers);
	id_map_clear(&stacks->numbers);
	free(stacks->frames);
	free(stacks->each);
	*stacks = (struct call_stacks){0};
}
