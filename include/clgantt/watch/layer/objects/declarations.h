/*
 * What kernels do with their arguments and beside them, and a reader that learns that from OpenCL C
 * source. It runs in the watched program, on libc alone and with little stack. What it cannot be
 * sure of is undeclared.
 */
#ifndef CLGANTT_WATCH_DECLARATIONS_H
#define CLGANTT_WATCH_DECLARATIONS_H

#include "clgantt/trace/access.h"

/* A source that takes more memory or steps to read is unknown. A step is about one token. */
enum { SOURCE_MEMORY_MAX = 64 * MIB, SOURCE_STEPS_MAX = 1 << 24 };

/* What a kernel, or a function that it calls, may do that its arguments do not show. */
enum effect {
	EFFECT_PRINTS = 1 << 0,
	EFFECT_USES_VARIABLES = 1 << 1, /* of program scope, that are not constant */
	EFFECT_ASSIGNS_VARIABLES = 1 << 2,
	EFFECT_LOADS_POINTERS = 1 << 3, /* from memory, or makes them of numbers */
	EFFECT_DROPS_CONST = 1 << 4,    /* by a cast */
	EFFECT_ENQUEUES = 1 << 5,
	EFFECT_CALLS_OUT = 1 << 6, /* to a function that another source defines */
	EFFECT_UNREAD = 1 << 7     /* its code is not known, so it may have any of the others */
};

/* What is known of one argument. A kernel's effects are stored as one more, after its last. */
struct declaration {
	uint8_t mode;          /* ACCESS_WRITE if the kernel is seen to assign to it */
	bool is_memory;        /* or may be, where it is undeclared */
	uint8_t element_bytes; /* 0 if unknown */
	uint8_t effects;
};

#define UNDECLARED ((struct declaration){ACCESS_UNDECLARED, true})

/* The arguments of a program's kernels. Zeroed, it is a program with no kernel. */
struct declarations {
	bool unknown; /* some code was not read, and may declare any kernel in any way */
	size_t count, capacity;
	struct declared_argument *table;
	uint8_t effects; /* of all its functions together */
};

/* declarations.c */

/* Names argument `index` of the kernel that has this name and `count` arguments. */
uint64_t declarations_key(const char *kernel, size_t count, size_t index);
/* Where one argument is declared in several ways, only what they agree on is kept. */
void declarations_add(struct declarations *all, uint64_t key, struct declaration declaration);
void declarations_merge(struct declarations *all, const struct declarations *more);
struct declaration declarations_find(const struct declarations *all, uint64_t key);
uint8_t declarations_effects(const struct declarations *all, const char *kernel, size_t count);
/* Frees them, and leaves them unknown. */
void declarations_forget(struct declarations *all);
/* The size of a built-in type such as "float4", or else 0. */
uint8_t declarations_type_bytes(const char *name, size_t length);

/* source_reader.c */

struct source_file {
	const char *name; /* by which #include finds it */
	const char *text;
	size_t length;
};

/* The first file is the program, and the others are its headers. `options` may be NULL. */
struct declarations source_read(const struct source_file *files, size_t count, const char *options);

#endif
