/* Walks up the calling thread's stack, on x86-64 and aarch64. It needs little stack itself. */
#ifndef CLGANTT_WATCH_UNWIND_H
#define CLGANTT_WATCH_UNWIND_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

/* A function that is in the middle of a call. */
struct unwind_frame {
	const char *return_address, *stack_pointer, *frame_pointer;
};

/* The caller of the function in which this stands, which must not be inlined. */
#define UNWIND_CALLER                                                                              \
	((struct unwind_frame){__builtin_return_address(0), __builtin_dwarf_cfa(),                 \
			       *(const char **)__builtin_frame_address(0)})

/* No variable is saved at an odd offset, so this one says that the place is not known. */
enum { UNWIND_UNCHANGED = 0, UNWIND_LOST = 1 };
enum { UNWIND_FRAME_BYTES_MAX = 64 << 20 };

/* Where a frame ends, and where it keeps its caller's registers, counted from that end. */
struct unwind_rule {
	enum { UNWIND_NONE, UNWIND_FROM_STACK, UNWIND_FROM_FRAME } base;
	int32_t frame_bytes, return_address_at, frame_pointer_at;
};

/* It holds for as long as the code at that address stays loaded. */
struct unwind_rule unwind_find_rule(const void *return_address);

/* Moves to the frame's caller. False if there is none, or it cannot be found. */
static inline bool unwind_step(struct unwind_frame *frame, struct unwind_rule rule)
{
	const char *base =
		rule.base == UNWIND_FROM_FRAME ? frame->frame_pointer : frame->stack_pointer;
	uintptr_t bytes =
		(uintptr_t)base + (uintptr_t)rule.frame_bytes - (uintptr_t)frame->stack_pointer;

	if (rule.base == UNWIND_NONE || !bytes || bytes > UNWIND_FRAME_BYTES_MAX)
		return false;
	frame->stack_pointer += bytes;
	memcpy(&frame->return_address, frame->stack_pointer + rule.return_address_at,
	       sizeof(frame->return_address));
#ifdef __aarch64__
	/* The top bits may hold a signature. */
	frame->return_address -= (uintptr_t)frame->return_address >> 48 << 48;
#endif
	if (rule.frame_pointer_at == UNWIND_LOST)
		frame->frame_pointer = NULL;
	else if (rule.frame_pointer_at != UNWIND_UNCHANGED)
		memcpy(&frame->frame_pointer, frame->stack_pointer + rule.frame_pointer_at,
		       sizeof(frame->frame_pointer));
	return frame->return_address;
}

#endif
