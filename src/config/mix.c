/* Reads a mix from an INI file, through a table of the keys that a step may have. */
#include "clgantt/config/mix.h"

#include "clgantt/base/text.h"
#include "clgantt/base/units.h"
#include "clgantt/config/config_file.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { REPEAT_MAX = 10000, MIX_FORMAT = 1 };

const char *const step_type_names[] = {"alu",   "memory", "local",    "cache",
				       "empty", "upload", "download", NULL};

struct reader {
	struct mix *mix;
	struct step *step;         /* NULL within [mix] */
	unsigned given[STEPS_MAX]; /* a bit for each key of a step */
};

static bool read_kernel(struct reader *reader, const char *value, struct error *error)
{
	if (strlen(value) >= sizeof(reader->step->kernel))
		return error_input(error, "the name is longer than %zu bytes",
				   sizeof(reader->step->kernel) - 1);
	TEXT_SET(reader->step->kernel, "%s", value);
	return true;
}

static int find_step(const struct mix *mix, unsigned count, const char *name)
{
	for (unsigned i = 0; i < count; i++)
		if (text_same_name(mix->steps[i].name, name))
			return (int)i;
	return -1;
}

static bool read_after(struct reader *reader, const char *value, struct error *error)
{
	char list[256];
	char *rest = NULL;

	TEXT_SET(list, "%s", value);
	for (char *item = strtok_r(list, ",", &rest); item; item = strtok_r(NULL, ",", &rest)) {
		const char *name = text_trim(item);
		int index = find_step(reader->mix, reader->mix->step_count - 1, name);

		if (index < 0)
			return error_input(error,
					   "no step above this one is named '%s'; list earlier "
					   "steps, with commas between",
					   name);
		reader->step->after |= 1U << index;
	}
	return true;
}

static bool read_time(struct reader *reader, const char *value, struct error *error)
{
	const struct option_spec *spec = &option_specs[OPTION_KERNEL_TIME];
	char *end = NULL;
	double factor = strtod(value, &end);

	if (strcasecmp(end + strspn(end, " "), "x") != 0)
		return units_parse_time(value, spec->low, spec->high, &reader->step->time_ns,
					error);
	if (!(factor >= 0.001 && factor <= 1000))
		return error_input(error, "'%s' is not from 0.001x to 1000x", value);
	reader->step->time_factor = factor;
	return true;
}

static bool read_grid(const char *value, int64_t high, struct grid *grid, int64_t *total,
		      struct error *error)
{
	if (!grid_parse(value, high, grid, error))
		return false;
	*total = grid_total(grid);
	return true;
}

static bool read_groups(struct reader *reader, const char *value, struct error *error)
{
	return read_grid(value, GROUPS_MAX, &reader->step->group_grid, &reader->step->groups,
			 error);
}

static bool read_local_size(struct reader *reader, const char *value, struct error *error)
{
	return read_grid(value, LOCAL_SIZE_MAX, &reader->step->local_grid,
			 &reader->step->local_size, error);
}

static bool read_repeat(struct reader *reader, const char *value, struct error *error)
{
	return units_parse_count(value, 1, REPEAT_MAX, &reader->step->repeat, error);
}

static bool read_size(struct reader *reader, const char *value, struct error *error)
{
	return units_parse_bytes(value, 256 * MIB, &reader->step->bytes, error);
}

static bool read_host(struct reader *reader, const char *value, struct error *error)
{
	static const char *const words[] = {"pinned", "pageable", NULL};
	int64_t index = 0;

	if (!units_parse_word(value, words, &index, error))
		return false;
	reader->step->pageable = index == 1;
	return true;
}

static bool read_file(struct reader *reader, const char *value, struct error *error)
{
	const char *mix_path = reader->mix->path;
	const char *slash = strrchr(mix_path, '/');
	int folder = slash && *value != '/' ? (int)(slash + 1 - mix_path) : 0;
	char path[PATH_SIZE];

	TEXT_SET(path, "%.*s%s", folder, mix_path, value);
	return config_file_read(path, &reader->step->source, error);
}

static bool read_options(struct reader *reader, const char *value, struct error *error)
{
	(void)error;
	TEXT_SET(reader->step->build_options, "%s", value);
	return true;
}

/* One name is one buffer, so every mention must agree. */
static bool check_buffer_name(const struct mix *mix, const struct argument *argument,
			      struct error *error)
{
	for (const struct step *step = mix->steps; step < mix->steps + mix->step_count; step++)
		for (unsigned i = 0; i < step->argument_count; i++) {
			const struct argument *other = &step->arguments[i];

			if (strcmp(other->name, argument->name) == 0 &&
			    (other->bytes != argument->bytes || other->type != argument->type))
				return error_input(
					error, "[%s] gives the buffer '%s' another size or kind",
					step->name, argument->name);
		}
	return true;
}

static bool read_argument(struct reader *reader, const char *value, struct error *error)
{
	struct step *step = reader->step;
	struct argument argument;

	if (step->argument_count == ARGUMENTS_MAX)
		return error_input(error, "a kernel takes at most %d arguments", ARGUMENTS_MAX);
	if (!argument_parse(value, &argument, error) ||
	    (*argument.name && !check_buffer_name(reader->mix, &argument, error)))
		return false;
	step->arguments[step->argument_count++] = argument;
	return true;
}

#define TIMED (1U << STEP_ALU | 1U << STEP_MEMORY | 1U << STEP_LOCAL | 1U << STEP_CACHE)
#define USER (1U << STEP_USER)
#define KERNELS (TIMED | 1U << STEP_EMPTY | USER)
#define TRANSFERS (1U << STEP_UPLOAD | 1U << STEP_DOWNLOAD)

static const struct step_key {
	const char *name;
	bool (*read)(struct reader *reader, const char *value, struct error *error);
	unsigned types; /* of the steps that take it */
} step_keys[] = {
	{"kernel", read_kernel, KERNELS | TRANSFERS},
	{"after", read_after, KERNELS | TRANSFERS},
	{"repeat", read_repeat, KERNELS | TRANSFERS},
	{"time", read_time, TIMED},
	{"groups", read_groups, KERNELS},
	{"local-size", read_local_size, KERNELS},
	{"size", read_size, TRANSFERS | 1U << STEP_CACHE},
	{"host", read_host, TRANSFERS},
	{"file", read_file, USER},
	{"options", read_options, USER},
	{"arg", read_argument, USER},
};

static bool read_step_key(struct reader *reader, const struct ini_entry *entry, struct error *error)
{
	unsigned *given = &reader->given[reader->mix->step_count - 1];
	char known[256] = "";

	for (unsigned i = 0; i < COUNT_OF(step_keys); i++) {
		const struct step_key *key = &step_keys[i];

		text_list(known, sizeof(known), key->name);
		if (!text_same_name(entry->key, key->name))
			continue;
		if (*given & 1U << i && key->read != read_argument)
			return error_input(error, "'%s' is given twice; keep one", key->name);
		*given |= 1U << i;
		return key->read(reader, entry->value, error) ||
		       error_within(error, "%s", key->name);
	}
	return error_input(error, "unknown key '%s'; a step takes: %s", entry->key, known);
}

static bool read_mix_key(struct mix *mix, const struct ini_entry *entry, struct error *error)
{
	if (text_same_name(entry->key, "about")) {
		text_clean(mix->about, sizeof(mix->about), entry->value);
		return true;
	}
	if (text_same_name(entry->key, "format"))
		return inifile_check_format(entry, MIX_FORMAT, error);
	return settings_parse_key(&mix->settings, entry->key, entry->value, true, error);
}

static bool open_step(struct reader *reader, const struct ini_entry *entry, struct error *error)
{
	struct mix *mix = reader->mix;
	char name[NAME_SIZE];

	if (!*entry->section || strlen(entry->section) >= NAME_SIZE)
		return error_input(error, "a step's name takes 1 to %d bytes", NAME_SIZE - 1);
	text_clean(name, sizeof(name), entry->section);
	if (find_step(mix, mix->step_count, name) >= 0)
		return error_input(error, "there is a step [%s] already; give each its own name",
				   name);
	if (mix->step_count == STEPS_MAX)
		return error_input(error, "a mix holds at most %d steps", STEPS_MAX);

	reader->step = &mix->steps[mix->step_count++];
	*reader->step = (struct step){.line = entry->line, .time_factor = 1, .repeat = 1};
	TEXT_SET(reader->step->name, "%s", name);
	TEXT_SET(reader->step->kernel, "%s", name);
	return true;
}

static bool visit(void *context, const struct ini_entry *entry, struct error *error)
{
	struct reader *reader = context;

	if (!entry->key) {
		reader->step = NULL;
		return text_same_name(entry->section, "mix") || open_step(reader, entry, error);
	}
	if (reader->step)
		return read_step_key(reader, entry, error);
	return read_mix_key(reader->mix, entry, error);
}

/* A single number goes with any dimensions: it is a total, to be spread over them. */
static bool check_dimensions(const struct step *step, struct error *error)
{
	unsigned fewest = MIN(step->group_grid.dimensions, step->local_grid.dimensions);
	unsigned most = MAX(step->group_grid.dimensions, step->local_grid.dimensions);

	if (most > 1 && step->type != STEP_USER)
		return error_input(error, "%s has one dimension; give each size as one number",
				   step->kernel);
	if (fewest > 1 && fewest < most)
		return error_input(
			error, "groups is %s and local-size is %s; give both the same dimensions",
			grid_label(&step->group_grid).text, grid_label(&step->local_grid).text);
	return true;
}

/* A step's type is known only once all its keys are read, so only then can they be checked. */
static bool finish_step(struct step *step, unsigned given, struct error *error)
{
	int64_t type = STEP_USER;

	if (!step->source.text && !units_parse_word(step->kernel, step_type_names, &type, error))
		return error_within(error, "name a built-in kernel, or add 'file = YOURS.cl'");
	step->type = (enum step_type)type;
	step->reads_table = step->type == STEP_MEMORY;
	if (step_is_transfer(step) && !step->bytes)
		step->bytes = 16 * MIB;
	for (unsigned i = 0; i < COUNT_OF(step_keys); i++)
		if (given & 1U << i && !(step_keys[i].types & 1U << step->type))
			return error_input(error, "'%s' does not apply to %s; remove it",
					   step_keys[i].name,
					   step->type == STEP_USER ? "a kernel that runs as written"
								   : step->kernel);
	return check_dimensions(step, error);
}

static bool finish(const struct reader *reader, struct error *error)
{
	struct mix *mix = reader->mix;

	if (!mix->step_count)
		return error_input(error, "%s: the mix has no steps; add one, such as [alu]",
				   mix->path);
	for (unsigned i = 0; i < mix->step_count; i++)
		if (!finish_step(&mix->steps[i], reader->given[i], error))
			return error_within(error, "%s:%u: [%s]", mix->path, mix->steps[i].line,
					    mix->steps[i].name);
	return true;
}

struct mix *mix_parse(const struct document *document, struct error *error)
{
	struct reader reader = {.mix = memory_zeroed(1, sizeof(struct mix))};

	TEXT_SET(reader.mix->path, "%s", document->path);
	if (inifile_parse(document, visit, &reader, error) && finish(&reader, error))
		return reader.mix;
	mix_free(reader.mix);
	return NULL;
}

struct mix *mix_load(const char *name, struct error *error)
{
	struct document document;

	if (!config_file_open(CONFIG_MIX, name, &document, error))
		return NULL;

	struct mix *mix = mix_parse(&document, error);

	free(document.text);
	return mix;
}

int64_t mix_pass_length(const struct mix *mix)
{
	int64_t commands = 0;

	for (unsigned i = 0; i < mix->step_count; i++)
		commands += mix->steps[i].repeat;
	return commands;
}

void mix_free(struct mix *mix)
{
	if (!mix)
		return;
	for (unsigned i = 0; i < mix->step_count; i++)
		free(mix->steps[i].source.text);
	free(mix);
}
