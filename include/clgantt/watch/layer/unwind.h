/* Walks up the calling thread's stack, on x86-64 and aarch64. It needs little stack itself. */
#ifndef CLGANTT_WATCH_UNWIND_H
#define CLGANTT_WATCH_UNWIND_H

#include <stdbool.h>
#include <stdint.h>

/* A function that is in the middle of a call. */
struct unwind_frame {
	const char *return_address, *stack_pointer, *frame_pointer;
};

/* The caller of the function in which this stands, which must not be inlined. */
#define UNWIND_CALLER                                                                              \
	((struct unwind_frame){__builtin_return_address(0), __builtin_dwarf_cfa(),                 \
			       *(const char **)__builtin_frame_address(0)})

/* Where a frame ends, and where it keeps its caller's registers, counted from that end. */
struct unwind_rule {
	enum { UNWIND_NONE, UNWIND_FROM_STACK, UNWIND_FROM_FRAME } base;
	int32_t frame_bytes, return_address_at, frame_pointer_at;
};

/* It holds for as long as the code at that address stays loaded. */
struct unwind_rule unwind_find_rule(const void *return_address);
/* Moves to the frame's caller. False if there is none, or it cannot be found. */
bool unwind_step(struct unwind_frame *frame, struct unwind_rule rule);

#endif
