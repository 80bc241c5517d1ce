/*
 * Reads the calling thread's frames in CPython 3.9 to 3.14, without the GIL: a thread's own frames
 * stand still while it is in an OpenCL call. Any other interpreter has no frames here.
 */
#ifndef CLGANTT_WATCH_PYTHON_H
#define CLGANTT_WATCH_PYTHON_H

#include "clgantt/watch/layer/layer.h"

/* A place in a function. It is valid until the thread returns to the interpreter. */
struct python_place {
	const char *code;
	int offset; /* in the bytecode; negative in a frame that runs no line of a script */
};

/* An address in the interpreter's own code; NULL if the process has none that can be read. */
const void *python_interpreter(void);
/* The calling thread's innermost frame, or NULL. */
const char *python_top_frame(void);
/* Moves `frame` on to its caller, which is NULL after the last. */
struct python_place python_read_frame(const char **frame);
/*
 * Whether it is in code that would only multiply the stacks: the function that PyOpenCL writes for
 * each kernel, or the one that CPython 3.13 puts around a constructor once that has run often.
 */
bool python_is_generated(struct python_place place);
/* A hash of the place's file, function and line that is quicker to get than the line. */
uint64_t python_key(struct python_place place);
/* The place's line; 0 if it has none. */
uint32_t python_line(struct python_place place);
/* A hash of its file and its function. */
uint64_t python_function_key(struct python_place place);
/* Writes those of a place's `code` into a zeroed entry. */
void python_describe(const void *code, struct shared_module *module);

#endif
