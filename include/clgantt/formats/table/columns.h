/* The columns of a trace table, for the reader and the recorder alike. */
#ifndef CLGANTT_FORMATS_COLUMNS_H
#define CLGANTT_FORMATS_COLUMNS_H

#include "clgantt/base/error.h"
#include "clgantt/trace/command.h"

enum column_id {
	COLUMN_QUEUE,
	COLUMN_KERNEL,
	COLUMN_GROUPS,
	COLUMN_QUEUED,
	COLUMN_SUBMIT,
	COLUMN_START,
	COLUMN_END,
	COLUMN_RAN_START,
	COLUMN_RAN_END,
	COLUMN_QUEUE_MODE,
	COLUMN_LOCAL_SIZE,
	COLUMN_SOLO,
	COLUMN_KIND,
	COLUMN_DEVICE,
	COLUMN_WAITS_ON,
	COLUMN_UNIT_BUSY,
	COLUMN_SEEN,
	COLUMN_FLAGS,
	COLUMN_ID,
	COLUMN_WAITS_FOR,
	COLUMN_BYTES,
	COLUMN_DIRECTION,
	COLUMN_THREAD,
	COLUMN_ENQUEUE,
	COLUMN_SITE,
	COLUMN_ACCESSES,
	COLUMN_HIDDEN_QUEUE,
	COLUMN_STACK,
	COLUMN_DETAIL,
	COLUMN_VARIANT,
	COLUMN_COUNT,
	COLUMN_LENGTH /* a duration, which a table may have in place of its end */
};

enum column_type { CELL_OTHER, CELL_TIME, CELL_DURATION };

struct column_spec {
	const char *name;    /* a time or a duration has its unit after this */
	const char *aliases; /* between spaces, as column_find spells them */
	enum column_type type;
	size_t offset; /* of a time or a duration in a command */
};

extern const struct column_spec column_specs[COLUMN_COUNT];
extern const char *const kind_names[];
extern const char *const queue_mode_names[];
extern const char *const direction_names[];
extern const char *const flag_names[]; /* in the order of their bits; empty if not recorded */

enum { UNIT_UNSTATED = -1, FLAGS_TEXT_SIZE = 224 };

/*
 * COLUMN_COUNT for a heading that means nothing here. `unit_digits` is 0 for ns, 3 for us, and so
 * on, or UNIT_UNSTATED.
 */
enum column_id column_find(const char *heading, int *unit_digits);

/* Likewise, for a heading that counts only where no other names that column. */
enum column_id column_find_fallback(const char *heading, int *unit_digits);

/* The unit that is spelt by these bytes, such as "us"; else UNIT_UNSTATED. */
int cell_unit_named(const char *text, size_t length);
/* The unit that follows a cell's digits; else UNIT_UNSTATED. */
int cell_unit(const char *cell);

uint32_t cell_flags(const char *cell);
/* Returns the end of the text, which has no NUL yet. */
char *cell_put_flags(char *at, unsigned flags);

/* Whether a cell stands for no value. */
bool cell_is_missing(const char *cell);

/* Returns the end of the text, which has no NUL yet. */
char *cell_put_number(char *at, int64_t value);

/* The text of a cell that the recorder guarded against being taken for a formula. */
const char *cell_unguard(const char *cell);
bool cell_needs_guard(const char *text);

#endif
