/* Expands lists and ranges of a setting's values, and counts through their combinations. */
#include "clgantt/config/sweep.h"

#include "clgantt/base/text.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

bool sweep_is_scale(enum option_id id)
{
	return option_specs[id].type == TYPE_COUNT || option_specs[id].type == TYPE_TIME;
}

const char *sweep_axis_value(const struct sweep_axis *axis, unsigned index)
{
	const char *value = axis->values;

	while (index--)
		value += strlen(value) + 1;
	return value;
}

static int64_t number_of(enum option_id id, const char *value)
{
	struct settings settings = {0};
	struct error unused;

	settings_parse(&settings, id, value, &unused);
	return settings_number(&settings, id);
}

/* Numbers and times are kept in rising order, words in the order given. Duplicates are dropped. */
bool sweep_add_value(struct sweep *sweep, enum option_id id, const char *text, struct error *error)
{
	struct sweep_axis *axis = &sweep->axes[id];
	struct settings settings = {0};
	char value[PATH_SIZE];
	char *at = axis->values;

	if (!settings_parse(&settings, id, text, error))
		return false;
	settings_format(&settings, id, value, sizeof(value));
	for (; at < axis->values + axis->used; at += strlen(at) + 1) {
		if (strcmp(at, value) == 0)
			return true;
		if (sweep_is_scale(id) && number_of(id, at) > settings_number(&settings, id))
			break;
	}

	size_t size = strlen(value) + 1;

	if (axis->count == SWEEP_VALUES_MAX || axis->used + size > sizeof(axis->values))
		return error_input(error,
				   "the list has more than the limit of %d values or %zu bytes",
				   SWEEP_VALUES_MAX, sizeof(axis->values));
	memmove(at + size, at, axis->used - (size_t)(at - axis->values));
	memcpy(at, value, size);
	axis->used += size;
	axis->count++;
	return true;
}

/* A scale doubles, and words follow one another. The range always includes both of its ends. */
static bool add_range(struct sweep *sweep, enum option_id id, const char *from, const char *to,
		      struct error *error)
{
	struct settings settings = {0};
	char text[PATH_SIZE];

	if (!*from || !*to)
		return error_input(error, "a range needs both of its ends, as in 1..64");
	if (!settings_parse(&settings, id, from, error) ||
	    !settings_parse(&settings, id, to, error))
		return false;

	int64_t value = number_of(id, from);
	int64_t last = number_of(id, to);

	if (sweep_is_scale(id) && (!value || !last))
		return error_input(error,
				   "a range cannot have '%s' as an end; list it beside the range",
				   value ? to : from);
	if (value > last)
		return error_input(error, "'%s..%s' runs backwards; write %s..%s", from, to, to,
				   from);
	for (; value < last; value += sweep_is_scale(id) ? value : 1) {
		settings_set_number(&settings, id, value);
		settings_format(&settings, id, text, sizeof(text));
		if (!sweep_add_value(sweep, id, text, error))
			return false;
	}
	return sweep_add_value(sweep, id, to, error);
}

static bool add_item(struct sweep *sweep, enum option_id id, char *item, struct error *error)
{
	char *dots = option_specs[id].type == TYPE_TEXT ? NULL : strstr(item, "..");

	if (!dots)
		return sweep_add_value(sweep, id, item, error);
	*dots = '\0';
	return add_range(sweep, id, text_trim(item), text_trim(dots + 2), error);
}

static bool names_a_mix(const char *text)
{
	char relative[2 * PATH_SIZE];
	char path[PATH_SIZE];

	TEXT_SET(relative, "mixes/%s.ini", text);
	return access(text, F_OK) == 0 || config_file_user_path(relative, path);
}

/* A file's name may hold a comma, and so do devices' names: "AMD Radeon (navi22, LLVM 15)". */
static bool is_one_value(enum option_id id, const char *text)
{
	if (option_specs[id].look || (!strchr(text, ',') && !strstr(text, "..")))
		return true;
	if (id == OPTION_MIX)
		return names_a_mix(text);
	return id == OPTION_DEVICE && strstr(text, ", ");
}

/* Such as 1,024 or 2,5ms. */
static bool has_comma_in_number(enum option_id id, const char *text)
{
	for (const char *comma = text; sweep_is_scale(id) && (comma = strchr(comma, ',')); comma++)
		if (comma > text && isdigit((unsigned char)comma[-1]) &&
		    isdigit((unsigned char)comma[1]) &&
		    (comma[1] == '0' || option_specs[id].type == TYPE_TIME))
			return true;
	return false;
}

bool sweep_parse(struct sweep *sweep, struct settings *settings, enum option_id id,
		 const char *text, struct error *error)
{
	struct sweep_axis *axis = &sweep->axes[id];

	*axis = (struct sweep_axis){0};
	if (is_one_value(id, text))
		return settings_parse(settings, id, text, error);
	if (has_comma_in_number(id, text))
		return error_input(
			error, "'%s' has a comma, which separates the values of a list; %s", text,
			option_specs[id].type == TYPE_TIME
				? "write a decimal point, or give each value its unit"
				: "write a number without one");

	char *copy = strdup(text);
	bool done = true;

	for (char *rest = copy; done && rest;)
		done = add_item(sweep, id, text_trim(strsep(&rest, ",")), error);
	free(copy);
	done = done && settings_parse(settings, id, axis->values, error);
	if (!done || axis->count == 1)
		*axis = (struct sweep_axis){0};
	return done;
}

bool sweep_check_size(const struct sweep *sweep, struct error *error)
{
	char factors[512] = "";
	double size = 1;

	for (enum option_id id = 0; id < OPTION_COUNT; id++)
		if (sweep->axes[id].count) {
			size *= sweep->axes[id].count;
			TEXT_APPEND(factors, "%s%u of --%s", *factors ? " times " : "",
				    sweep->axes[id].count, option_specs[id].name);
		}
	return size <= SWEEP_COMBINATIONS_MAX ||
	       error_input(error,
			   "%.0f combinations are more than the limit of %d: %s; sweep fewer "
			   "settings or values",
			   size, SWEEP_COMBINATIONS_MAX, factors);
}

unsigned sweep_size(const struct sweep *sweep)
{
	unsigned size = 1;

	for (enum option_id id = 0; id < OPTION_COUNT; id++)
		size *= MAX(sweep->axes[id].count, 1);
	return size;
}

unsigned sweep_options(const struct sweep *sweep)
{
	unsigned options = 0;

	for (enum option_id id = 0; id < OPTION_COUNT; id++)
		options |= sweep->axes[id].count ? OPTION_BIT(id) : 0;
	return options;
}

/* Prefer to plot against the longest list of numbers. Work-groups win a tie. */
static unsigned plot_merit(const struct sweep *sweep, enum option_id id)
{
	if (!sweep_is_scale(id))
		return id == OPTION_MODE;
	return 2 * sweep->axes[id].count + (id == OPTION_GROUPS);
}

unsigned sweep_order(const struct sweep *sweep, enum option_id ids[OPTION_COUNT])
{
	enum option_id last = OPTION_COUNT;
	unsigned count = 0;

	for (enum option_id id = 0; id < OPTION_COUNT; id++)
		if (sweep->axes[id].count &&
		    (last == OPTION_COUNT || plot_merit(sweep, id) >= plot_merit(sweep, last)))
			last = id;
	for (enum option_id id = 0; id < OPTION_COUNT; id++)
		if (sweep->axes[id].count && id != last)
			ids[count++] = id;
	if (last != OPTION_COUNT)
		ids[count++] = last;
	return count;
}

const char *sweep_value(const struct sweep *sweep, unsigned combination, enum option_id id)
{
	enum option_id ids[OPTION_COUNT];

	for (unsigned i = sweep_order(sweep, ids); i-- && ids[i] != id;)
		combination /= sweep->axes[ids[i]].count;
	return sweep_axis_value(&sweep->axes[id], combination % sweep->axes[id].count);
}

void sweep_apply(const struct sweep *sweep, unsigned combination, struct settings *settings)
{
	struct error unused;

	for (enum option_id id = 0; id < OPTION_COUNT; id++)
		if (sweep->axes[id].count)
			settings_parse(settings, id, sweep_value(sweep, combination, id), &unused);
}

void sweep_describe(const struct sweep *sweep, unsigned combination, unsigned options, char *text,
		    size_t size)
{
	enum option_id ids[OPTION_COUNT];
	unsigned count = sweep_order(sweep, ids);

	*text = '\0';
	for (unsigned i = 0; i < count; i++)
		if (options & OPTION_BIT(ids[i]))
			text_append(text, size, "%s%s=%s", *text ? " " : "",
				    option_specs[ids[i]].name,
				    sweep_value(sweep, combination, ids[i]));
}
