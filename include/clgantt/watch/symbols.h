/* Turns a stack that the layer captured into files, lines and functions, and finds the user's. */
#ifndef CLGANTT_WATCH_SYMBOLS_H
#define CLGANTT_WATCH_SYMBOLS_H

#include "clgantt/trace/call_stack.h"
#include "clgantt/watch/shared_memory.h"

/* Whose code a frame is. A later kind tells the user more. */
enum frame_owner { OWNER_LANGUAGE, OWNER_OPENCL_LIBRARY, OWNER_INSTALLED, OWNER_USER };

/* debug_info.c: one program or library, read with libdw. */

struct debug_info;

/* A file that cannot be read, or is not the build with that id any more, tells of no address. */
struct debug_info *debug_info_open(const char *path, uint64_t build_id);
void debug_info_close(struct debug_info *info);

/* What is not known is NULL, or 0. The texts last until the file is closed. */
struct source_place {
	const char *symbol, *file;
	int line;
	bool may_be_inlined; /* the file and line may be those of another function than `symbol` */
};

enum { INLINED_MAX = 32 };

/* The places of an instruction, innermost first: one, and one more for each inlined function. */
size_t debug_info_places(struct debug_info *info, uint64_t address,
			 struct source_place places[INLINED_MAX]);

/* symbols.c */

/* Keeps what has been looked up. Zeroed, it is ready. */
struct symbols {
	struct id_map modules, addresses;
};

/* The innermost frame is first. The frames last until the symbols are freed. */
struct resolved_stack {
	size_t depth;
	const struct frame *frames[SHARED_FRAMES * INLINED_MAX];
	enum frame_owner owners[SHARED_FRAMES * INLINED_MAX];
};

/* It leaves out the frames of the loader, and of the C library. */
void symbols_resolve(struct symbols *symbols, const struct whole_stack *captured,
		     struct resolved_stack *stack);
void symbols_free(struct symbols *symbols);

/* own_line.c */

/* The frame has its module's whole path. */
enum frame_owner own_line_owner(const struct frame *frame);
/* Fills in all but the call, from the innermost of the frames that tell most. */
void own_line_choose(const struct resolved_stack *stack, struct call_site *site);

#endif
