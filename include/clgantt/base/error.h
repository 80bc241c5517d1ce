/*
 * A function that can fail returns false and fills in an error: a message that names the cause
 * and what to do, and the exit status that it deserves. The setters return false for the caller
 * to pass on.
 */
#ifndef CLGANTT_BASE_ERROR_H
#define CLGANTT_BASE_ERROR_H

#include "clgantt/base/common.h"

enum status { STATUS_DONE, STATUS_FAILED, STATUS_BAD_INPUT };

struct error {
	enum status status;
	bool reported;   /* a printed report has already mentioned it */
	char text[4096]; /* the first line stands alone; a compiler's log may follow */
};

bool error_set(struct error *error, const char *format, ...) PRINTF_LIKE(2);
bool error_input(struct error *error, const char *format, ...) PRINTF_LIKE(2);
bool error_reported(struct error *error, const char *format, ...) PRINTF_LIKE(2);

/* Refuses input that has more than `most` of these things. */
bool error_past_limit(struct error *error, int most, const char *things);
/* Puts "context: " before the message. */
bool error_within(struct error *error, const char *format, ...) PRINTF_LIKE(2);

void error_print(const struct error *error, FILE *stream);

#endif
