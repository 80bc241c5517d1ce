/* Parses and formats times, sizes, rates and counts. */
#include "clgantt/base/units.h"

#include "clgantt/base/text.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

struct unit {
	const char *name;
	int64_t size;
};

/* The first four units of a table, smallest first, are used for output; the rest only for input. */
enum { WRITTEN_UNITS = 4 };

static const struct unit time_units[] = {
	{"ns", 1}, {"us", US}, {"ms", MS}, {"s", SECOND}, {"µs", US}, {"μs", US}, {0},
};

static const struct unit byte_units[] = {
	{"B", 1},     {"KiB", 1024}, {"MiB", MIB},       {"GiB", 1024 * MIB},
	{"", 1},      {"K", 1024},   {"M", MIB},         {"G", 1024 * MIB},
	{"KB", 1024}, {"MB", MIB},   {"GB", 1024 * MIB}, {0},
};

bool units_parse_count(const char *text, int64_t low, int64_t high, int64_t *count,
		       struct error *error)
{
	char *end = NULL;

	errno = 0;
	int64_t value = strtoll(text, &end, 10);

	if (end == text || *end || errno || value < low || value > high)
		return error_input(error, "'%s' is not a whole number from %" PRId64 " to %" PRId64,
				   text, low, high);
	*count = value;
	return true;
}

bool units_parse_real(const char *text, double *value, struct error *error)
{
	char *end = NULL;

	*value = strtod(text, &end);
	if (end == text || *end || !isfinite(*value))
		return error_input(error, "'%s' is not a number such as 2 or 0.5", text);
	return true;
}

/* The number times its unit, or NAN. */
static double scaled(const char *text, const struct unit *units)
{
	char *end = NULL;
	double value = strtod(text, &end);

	if (end == text)
		return NAN;
	while (isspace((unsigned char)*end))
		end++;
	for (; units->name; units++)
		if (strcasecmp(end, units->name) == 0)
			return round(value * (double)units->size);
	return NAN;
}

bool units_parse_time(const char *text, int64_t low_ns, int64_t high_ns, int64_t *time_ns,
		      struct error *error)
{
	double value = scaled(text, time_units);

	if (strchr(text, ','))
		return error_input(error, "'%s' has a comma; write a decimal point", text);
	if (isnan(value))
		return error_input(error, "'%s' is not a time with a unit, such as 50us or 2.5ms",
				   text);
	if (value < (double)low_ns || value > (double)high_ns)
		return error_input(error, "'%s' is not from %s to %s", text,
				   units_time(low_ns).text, units_time(high_ns).text);
	*time_ns = (int64_t)value;
	return true;
}

bool units_parse_bytes(const char *text, int64_t high, int64_t *bytes, struct error *error)
{
	double value = scaled(text, byte_units);

	if (isnan(value) || value < 1 || value > (double)high)
		return error_input(error, "'%s' is not a size from 1B to %s, such as 64KiB", text,
				   units_bytes(high).text);
	*bytes = (int64_t)value;
	return true;
}

bool units_parse_word(const char *text, const char *const *words, int64_t *index,
		      struct error *error)
{
	char known[512] = "";

	for (int64_t i = 0; words[i]; i++) {
		if (text_same_name(text, words[i])) {
			*index = i;
			return true;
		}
		text_list(known, sizeof(known), words[i]);
	}
	return error_input(error, "'%s' is not one of: %s", text, known);
}

struct label units_label(const char *format, ...)
{
	struct label label;

	TEXT_VFORMAT(label.text, sizeof(label.text), format);
	return label;
}

/* Three digits, in the largest unit that keeps the rounded number at 1 or more. */
static struct label rounded(double value, const struct unit *units)
{
	int at = 0;

	while (at + 1 < WRITTEN_UNITS && fabs(value) >= 999.5 * (double)units[at].size)
		at++;
	value /= (double)units[at].size;
	return units_label(fabs(value) < 999.5 ? "%.3g%s" : "%.0f%s", value, units[at].name);
}

struct label units_time(int64_t time_ns)
{
	return time_ns == NO_TIME ? units_label("-") : rounded((double)time_ns, time_units);
}

struct label units_exact_time(int64_t time_ns)
{
	const struct unit *unit = &time_units[WRITTEN_UNITS - 1];

	if (time_ns == NO_TIME)
		return units_label("-");
	while (unit->size > MAX(llabs(time_ns), 1))
		unit--;
	return units_label("%.12g%s", ratio(time_ns, unit->size), unit->name);
}

struct label units_bytes(int64_t bytes)
{
	return rounded((double)bytes, byte_units);
}

struct label units_rate(double per_second)
{
	static const struct unit rates[] = {{"/s", 1}, {"k/s", US}, {"M/s", MS}, {"G/s", SECOND}};

	return isnan(per_second) ? units_label("-") : rounded(per_second, rates);
}

struct label units_percent(double share)
{
	if (isnan(share))
		return units_label("-");
	return units_label(share > 0 && share < 0.0095 ? "%.1f%%" : "%.0f%%", 100 * share);
}

struct label units_real(double value)
{
	return isnan(value) ? units_label("-")
			    : units_label(value < 9.995 ? "%.2f" : "%.1f", value);
}

struct label units_factor(double factor)
{
	return units_label("%s%s", units_real(factor).text, isnan(factor) ? "" : "×");
}

struct label units_bandwidth(double bytes_per_ns)
{
	return isfinite(bytes_per_ns)
		       ? units_label(bytes_per_ns < 999.5 ? "%.3gGB/s" : "%.0fGB/s", bytes_per_ns)
		       : units_label("-");
}
