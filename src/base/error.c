/* Fills in and prints errors. */
#include "clgantt/base/error.h"

#include "clgantt/base/text.h"

#include <stdarg.h>

static bool fail(struct error *error, enum status status, bool reported)
{
	error->status = status;
	error->reported = reported;
	return false;
}

bool error_set(struct error *error, const char *format, ...)
{
	TEXT_VFORMAT(error->text, sizeof(error->text), format);
	return fail(error, STATUS_FAILED, false);
}

bool error_input(struct error *error, const char *format, ...)
{
	TEXT_VFORMAT(error->text, sizeof(error->text), format);
	return fail(error, STATUS_BAD_INPUT, false);
}

bool error_reported(struct error *error, const char *format, ...)
{
	TEXT_VFORMAT(error->text, sizeof(error->text), format);
	return fail(error, STATUS_FAILED, true);
}

bool error_past_limit(struct error *error, int most, const char *things)
{
	return error_input(error, "there are more than the limit of %d %s", most, things);
}

bool error_within(struct error *error, const char *format, ...)
{
	struct error inner = *error;

	TEXT_VFORMAT(error->text, sizeof(error->text), format);
	TEXT_APPEND(error->text, ": %s", inner.text);
	return false;
}

void error_print(const struct error *error, FILE *stream)
{
	fputs("clgantt: ", stream);
	text_print(stream, error->text);
	fputc('\n', stream);
	fflush(stream);
}
