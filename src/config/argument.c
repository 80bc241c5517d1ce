/* Parses the `arg` lines of a mix: buffers, local memory and scalars. */
#include "clgantt/config/mix.h"

#include "clgantt/base/text.h"
#include "clgantt/base/units.h"

#include <ctype.h>
#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>

#define BUFFER_BYTES_MAX (4096 * MIB)

/* The first three are in the order of enum argument_type. */
static const char *const type_names[] = {"buffer", "shared", "local", "float",  "double",
					 "char",   "uchar",  "short", "ushort", "int",
					 "uint",   "long",   "ulong", NULL};

enum { NAME_FLOAT = 3, NAME_DOUBLE, NAME_CHAR };
enum { FACTOR_MAX = 1 << 24 };

static const char *const size_names[] = {[FOLLOWS_GLOBAL_SIZE] = "global-size",
					 [FOLLOWS_LOCAL_SIZE] = "local-size",
					 [FOLLOWS_GROUPS] = "groups"};
static const char *const dimension_suffixes[1 + DIMENSIONS_MAX] = {"", "-x", "-y", "-z"};

static bool parse_real(const char *text, bool wide, struct argument *argument, struct error *error)
{
	char digits[64];
	double value = 0;

	TEXT_SET(digits, "%s", text);
	/* As OpenCL C writes it: 0.5f. */
	char *last = digits + strlen(digits) - 1;

	if (*last == 'f')
		*last = '\0';
	if (!units_parse_real(digits, &value, error))
		return false;
	if (!wide && fabs(value) > FLT_MAX)
		return error_input(error, "%s does not fit a float", text);

	float narrow = wide ? 0 : (float)value;

	argument->real = true;
	argument->bytes = wide ? sizeof(value) : sizeof(narrow);
	memcpy(argument->value, wide ? (void *)&value : (void *)&narrow, (size_t)argument->bytes);
	return true;
}

/* `rank` is 0 for char, 1 for uchar, 2 for short, and so on as in type_names. */
static bool parse_integer(const char *text, int64_t rank, struct argument *argument,
			  struct error *error)
{
	int bytes = 1 << (rank / 2);
	bool is_signed = rank % 2 == 0;
	int64_t high = INT64_MAX >> MAX(64 - 8 * bytes - !is_signed, 0);
	int64_t value = 0;

	if (!units_parse_count(text, is_signed ? -high - 1 : 0, high, &value, error))
		return false;

	uint8_t value8 = (uint8_t)value;
	uint16_t value16 = (uint16_t)value;
	uint32_t value32 = (uint32_t)value;
	const void *widths[] = {&value8, &value16, &value32, &value};

	argument->bytes = bytes;
	memcpy(argument->value, widths[rank / 2], (size_t)bytes);
	return true;
}

static bool parse_number(const char *text, struct argument *argument, struct error *error)
{
	if (argument->scalar_type < NAME_CHAR)
		return parse_real(text, argument->scalar_type == NAME_DOUBLE, argument, error);
	return parse_integer(text, argument->scalar_type - NAME_CHAR, argument, error);
}

static struct label followed_name(const struct argument *argument)
{
	return units_label("%s%s", size_names[argument->follows],
			   dimension_suffixes[argument->dimension]);
}

static bool find_followed_size(const char *name, struct argument *argument, struct error *error)
{
	for (argument->follows = FOLLOWS_GLOBAL_SIZE; argument->follows <= FOLLOWS_GROUPS;
	     argument->follows++)
		for (argument->dimension = 0; argument->dimension <= DIMENSIONS_MAX;
		     argument->dimension++)
			if (text_same_name(name, followed_name(argument).text))
				return true;
	return error_input(error,
			   "'%s' is not a number, nor global-size, local-size or groups, to which "
			   "-x, -y or -z may be added",
			   name);
}

/* "NUMBER", "SIZE", "FACTOR * SIZE" or "SIZE * FACTOR". */
static bool parse_scalar(char *text, struct argument *argument, struct error *error)
{
	if (!isalpha((unsigned char)*text) && !strchr(text, '*'))
		return parse_number(text, argument, error);

	const char *first = text_trim(strsep(&text, "*"));
	const char *second = text ? text_trim(text) : "1";
	bool name_first = isalpha((unsigned char)*first);

	return find_followed_size(name_first ? first : second, argument, error) &&
	       units_parse_count(name_first ? second : first, 1, FACTOR_MAX, &argument->factor,
				 error) &&
	       parse_number("0", argument, error);
}

bool argument_follow(struct argument *argument, const struct grid *groups, const struct grid *local,
		     struct error *error)
{
	int64_t value = argument->factor;

	if (!argument->follows)
		return true;
	if (argument->dimension > groups->dimensions)
		return error_input(error,
				   "an argument follows %s, but the groups are only %s; give them "
				   "that dimension, as in groups = %s",
				   followed_name(argument).text, grid_label(groups).text,
				   argument->dimension == 2 ? "8x8" : "4x4x4");
	for (unsigned i = 0; i < DIMENSIONS_MAX; i++)
		if (!argument->dimension || argument->dimension == i + 1)
			value *= (argument->follows == FOLLOWS_LOCAL_SIZE ? 1 : groups->sides[i]) *
				 (argument->follows == FOLLOWS_GROUPS ? 1 : local->sides[i]);
	return parse_number(units_label("%" PRId64, value).text, argument, error) ||
	       error_within(error, "the %s that follows %s", type_names[argument->scalar_type],
			    followed_name(argument).text);
}

/* "SIZE" or "SIZE NAME", where SIZE may hold a space before its unit. */
static bool parse_memory(char *text, struct argument *argument, struct error *error)
{
	char *name = text + strlen(text);

	if (units_parse_bytes(text, BUFFER_BYTES_MAX, &argument->bytes, error))
		return argument->type != ARGUMENT_SHARED ||
		       error_input(error, "a shared buffer needs a name: shared %s NAME", text);
	while (name > text && !isspace((unsigned char)name[-1]))
		name--;
	if (name == text || argument->type == ARGUMENT_LOCAL)
		return false;
	if (strlen(name) >= sizeof(argument->name))
		return error_input(error, "the name '%s' is longer than %d bytes", name,
				   NAME_SIZE - 1);
	TEXT_SET(argument->name, "%s", name);
	*name = '\0';
	return units_parse_bytes(text_trim(text), BUFFER_BYTES_MAX, &argument->bytes, error);
}

bool argument_suits(const struct argument *argument, const char *type_name)
{
	for (int type = NAME_FLOAT; type_names[type]; type++)
		if (strcmp(type_names[type], type_name) == 0)
			return argument->real == (type < NAME_CHAR);
	return true;
}

bool argument_parse(const char *text, struct argument *argument, struct error *error)
{
	char words[256];
	int64_t type = 0;

	TEXT_SET(words, "%s", text);
	char *rest = words + strcspn(words, " \t");

	if (*rest)
		*rest++ = '\0';
	rest = text_trim(rest);
	if (!units_parse_word(words, type_names, &type, error))
		return false;
	if (!*rest)
		return error_input(error, "'%s' needs a %s after it", words,
				   type < NAME_FLOAT ? "size" : "value");

	*argument = (struct argument){.type = (enum argument_type)MIN(type, ARGUMENT_SCALAR)};
	if (type < NAME_FLOAT)
		return parse_memory(rest, argument, error);
	argument->scalar_type = type;
	return parse_scalar(rest, argument, error);
}
