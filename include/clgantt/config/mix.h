/*
 * A mix: the steps that every stream of work repeats, read from an INI file (clgantt(5)). A step
 * waits only for earlier steps, so there are no cycles. A loaded mix never changes, and threads may
 * share it.
 */
#ifndef CLGANTT_CONFIG_MIX_H
#define CLGANTT_CONFIG_MIX_H

#include "clgantt/config/grid.h"
#include "clgantt/config/settings.h"

enum { NAME_SIZE = 48 }; /* for the name of a buffer or a step */

enum argument_type { ARGUMENT_BUFFER, ARGUMENT_SHARED, ARGUMENT_LOCAL, ARGUMENT_SCALAR };

/* What a scalar may follow, in place of a fixed value. */
enum followed_size { FOLLOWS_NOTHING, FOLLOWS_GLOBAL_SIZE, FOLLOWS_LOCAL_SIZE, FOLLOWS_GROUPS };

/* An argument of a user's kernel, as an `arg` line of a mix describes it. */
struct argument {
	enum argument_type type;
	bool real; /* a float or a double */
	int64_t bytes;
	char name[NAME_SIZE];   /* of a buffer that several commands use */
	unsigned char value[8]; /* of a scalar, in the host's byte order */
	int64_t scalar_type;    /* an index into argument.c's names */
	enum followed_size follows;
	unsigned dimension; /* of that size: 1 for x to 3 for z, or 0 for their product */
	int64_t factor;     /* multiplies it */
};

/* Whether a scalar is a number of the right sort for a C type; true for a type unknown here. */
bool argument_suits(const struct argument *argument, const char *type_name);

/* Sets the value of a scalar that follows the work size. Fails if its type cannot hold that. */
bool argument_follow(struct argument *argument, const struct grid *groups, const struct grid *local,
		     struct error *error);

/* Reads the value of an `arg` key. */
bool argument_parse(const char *text, struct argument *argument, struct error *error);

enum { STEPS_MAX = 16, ARGUMENTS_MAX = 16 };

enum step_type {
	STEP_ALU,
	STEP_MEMORY,
	STEP_LOCAL,
	STEP_CACHE,
	STEP_EMPTY,
	STEP_UPLOAD,
	STEP_DOWNLOAD,
	STEP_USER /* the user's kernel */
};

struct step {
	char name[NAME_SIZE];
	char kernel[128];
	unsigned line;
	enum step_type type;
	unsigned after;                     /* a bit for each step that it waits for */
	int64_t time_ns;                    /* 0 means the kernel-time setting */
	double time_factor;                 /* multiplies that time */
	int64_t groups, local_size;         /* in all; 0 means the setting of that name */
	struct grid group_grid, local_grid; /* the same two, as the mix writes them */
	int64_t repeat;
	int64_t bytes; /* of a transfer; or of the cache kernel's table, where 0 is automatic */
	bool pageable;
	bool reads_table; /* a built-in kernel is given the device's read-only table */
	struct document source;
	char build_options[200];
	unsigned argument_count;
	struct argument arguments[ARGUMENTS_MAX];
};

struct mix {
	char path[PATH_SIZE];
	char about[200];
	struct settings settings;
	unsigned step_count;
	struct step steps[STEPS_MAX];
};

extern const char *const step_type_names[];

/* NULL on error. */
struct mix *mix_load(const char *name, struct error *error);
struct mix *mix_parse(const struct document *document, struct error *error);
void mix_free(struct mix *mix);

/* The commands in one pass over the steps. */
int64_t mix_pass_length(const struct mix *mix);

/* Whether it is a built-in kernel whose length can be set. */
static inline bool step_has_iterations(const struct step *step)
{
	return step->type <= STEP_CACHE;
}

static inline bool step_is_transfer(const struct step *step)
{
	return step->type == STEP_UPLOAD || step->type == STEP_DOWNLOAD;
}

#endif
