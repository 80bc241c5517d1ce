/* The call stacks of a watched program's commands. Zeroed, the table is empty. */
#ifndef CLGANTT_TRACE_CALL_STACK_H
#define CLGANTT_TRACE_CALL_STACK_H

#include "clgantt/trace/call_site.h"

enum { CALL_STACKS_MAX = UINT16_MAX, CALL_FRAMES_MAX = 16384, CALL_STACK_DEPTH_MAX = 96 };

/* The numbers of its frames, the innermost first. */
struct call_stack {
	uint16_t depth;
	uint16_t frames[CALL_STACK_DEPTH_MAX];
};

/* Frames and stacks are numbered from 1, and equal ones get the same number. */
struct call_stacks {
	struct frame *frames;
	size_t frame_count, frame_capacity;
	struct call_stack *each;
	size_t count, capacity;
	struct id_map frame_numbers, numbers; /* by their hashes */
};

/* 0 if there is no room. */
uint16_t call_stacks_add_frame(struct call_stacks *stacks, const struct frame *frame);
/* 0 if there is no room, or if the stack is empty or has a frame whose number is 0. */
uint16_t call_stacks_add_numbered(struct call_stacks *stacks, const struct call_stack *stack);
/* Both at once. It keeps the innermost frames of a stack that is too deep. */
uint16_t call_stacks_add(struct call_stacks *stacks, const struct frame *const *frames,
			 size_t depth);
/* A stack's frame at that depth, from 0; NULL if there is none. */
const struct frame *call_stacks_frame(const struct call_stacks *stacks, unsigned number,
				      unsigned depth);
void call_stacks_free(struct call_stacks *stacks);

#endif
