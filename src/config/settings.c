/* The table of settings, and the parsing, formatting and merging that it drives. */
#include "clgantt/config/settings.h"

#include "clgantt/base/text.h"
#include "clgantt/base/units.h"
#include "clgantt/config/config_file.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

const char *const mode_names[] = {"in-order", "out-of-order", "multi-queue", NULL};
const char *const sync_names[] = {"none", "barrier", "chain", "wait", NULL};
const char *const switch_names[] = {"off", "on", NULL};
static const char *const automatic[] = {"auto", NULL};

#define AT(member) offsetof(struct settings, member)

const struct option_spec option_specs[OPTION_COUNT] = {
	[OPTION_DEVICE] = {"device", 'd', TYPE_TEXT, AT(device), "DEVICE", "auto",
			   .help = "PLATFORM:DEVICE, gpu, cpu, or part of a name; auto is the "
				   "first GPU, else the first device"},
	[OPTION_MODE] = {"mode", 'm', TYPE_WORD, AT(mode), "MODE", "multi-queue",
			 .help = "in-order, out-of-order or multi-queue", .words = mode_names,
			 .in_mix = true},
	[OPTION_QUEUES] = {"queues", 'q', TYPE_COUNT, AT(queues), "N", "4",
			   .help = "queues, or streams of work on the one queue", .low = 1,
			   .high = QUEUES_MAX, .in_mix = true},
	[OPTION_GROUPS] = {"groups", 'g', TYPE_COUNT, AT(groups), "N", "1",
			   .help = "work-groups per kernel", .low = 1, .high = GROUPS_MAX,
			   .in_mix = true},
	[OPTION_LOCAL_SIZE] = {"local-size", 'l', TYPE_COUNT, AT(local_size), "N", "auto",
			       .help = "work-items per group; auto is 64 on a CPU, else 256",
			       .words = automatic, .low = 1, .high = LOCAL_SIZE_MAX,
			       .in_mix = true},
	[OPTION_MIX] = {"mix", 'x', TYPE_TEXT, AT(mix), "MIX", "trio",
			.help = "the name of a mix, or an INI file"},
	[OPTION_KERNEL_TIME] = {"kernel-time", 0, TYPE_TIME, AT(kernel_time_ns), "TIME", "5ms",
				.help = "what one work-group takes alone", .low = US,
				.high = 10 * SECOND, .in_mix = true},
	[OPTION_FLUSH] = {"flush", 0, TYPE_COUNT, AT(flush), "N", "1",
			  .help = "flush a queue every N commands", .low = 1, .high = DEPTH_MAX,
			  .in_mix = true},
	[OPTION_DEPTH] = {"depth", 0, TYPE_COUNT, AT(depth), "N", "2",
			  .help = "commands in flight per stream, at least the flush interval",
			  .low = 1, .high = DEPTH_MAX, .in_mix = true},
	[OPTION_SYNC] = {"sync", 0, TYPE_WORD, AT(sync), "SYNC", "none",
			 .help = "none; barrier between rounds; chain, each stream tied by events; "
				 "wait, on the host after each kernel",
			 .words = sync_names, .in_mix = true},
	[OPTION_PROFILING] = {"profiling", 0, TYPE_SWITCH, AT(profiling), "on|off", "on",
			      .help = "ask the driver for timestamps", .in_mix = true},
	[OPTION_WITNESS] = {"witness", 0, TYPE_SWITCH, AT(witness), "on|off", "on",
			    .help = "let the kernels read the device's clock", .in_mix = true},
	[OPTION_THEME] = {"theme", 0, TYPE_TEXT, AT(theme), "NAME", "default",
			  .help = "the name of a theme, or an INI file", .look = true},
	[OPTION_ASCII] = {"ascii", 0, TYPE_SWITCH, AT(ascii), NULL, "off",
			  .help = "draw with ASCII alone", .look = true},
};

static const char *text_of(const struct settings *settings, enum option_id id)
{
	return (const char *)settings + option_specs[id].offset;
}

int64_t settings_number(const struct settings *settings, enum option_id id)
{
	int64_t value = 0;

	memcpy(&value, text_of(settings, id), sizeof(value));
	return value;
}

static void store(struct settings *settings, enum option_id id, const void *value)
{
	size_t size = option_specs[id].type == TYPE_TEXT ? strlen(value) + 1 : sizeof(int64_t);

	memmove((char *)settings + option_specs[id].offset, value, size);
	settings->given |= OPTION_BIT(id);
}

void settings_set_number(struct settings *settings, enum option_id id, int64_t value)
{
	store(settings, id, &value);
}

static bool parse_switch(const char *text, int64_t *value, struct error *error)
{
	static const char *const words[] = {"off",  "on", "no", "yes", "false",
					    "true", "0",  "1",  NULL};

	if (!units_parse_word(text, words, value, error))
		return error_input(error, "'%s' is neither on nor off", text);
	*value %= 2;
	return true;
}

static bool parse_number(const struct option_spec *spec, const char *text, int64_t *value,
			 struct error *error)
{
	if (spec->type == TYPE_SWITCH)
		return parse_switch(text, value, error);
	if (spec->type == TYPE_TIME)
		return units_parse_time(text, spec->low, spec->high, value, error);
	if (spec->words && units_parse_word(text, spec->words, value, error))
		return true;
	return spec->type == TYPE_COUNT &&
	       units_parse_count(text, spec->low, spec->high, value, error);
}

bool settings_parse(struct settings *settings, enum option_id id, const char *text,
		    struct error *error)
{
	int64_t value = 0;

	if (!*text)
		return error_input(error, "the value is missing");
	if (strlen(text) >= PATH_SIZE)
		return error_input(error, "the value is longer than %d bytes", PATH_SIZE - 1);
	if (option_specs[id].type == TYPE_TEXT)
		store(settings, id, text);
	else if (parse_number(&option_specs[id], text, &value, error))
		store(settings, id, &value);
	else
		return false;
	return true;
}

bool settings_parse_key(struct settings *settings, const char *key, const char *text, bool in_mix,
			struct error *error)
{
	char known[512] = "";

	for (enum option_id id = 0; id < OPTION_COUNT; id++) {
		if (in_mix && !option_specs[id].in_mix)
			continue;
		text_list(known, sizeof(known), option_specs[id].name);
		if (!text_same_name(key, option_specs[id].name))
			continue;
		if (settings->given & OPTION_BIT(id))
			return error_input(error, "'%s' is given twice; keep one", key);
		return settings_parse(settings, id, text, error) || error_within(error, "%s", key);
	}
	return error_input(error, "unknown setting '%s'; the settings are: %s", key, known);
}

bool settings_parse_words(struct settings *settings, const char *words, struct error *error)
{
	struct settings own = {0};
	char copy[4 * PATH_SIZE];
	char *rest = NULL;

	TEXT_SET(copy, "%s", words);
	for (char *key = strtok_r(copy, " ", &rest); key; key = strtok_r(NULL, " ", &rest)) {
		char *value = key + strcspn(key, "=");

		if (*value)
			*value++ = '\0';
		if (!settings_parse_key(&own, key, value, false, error))
			return false;
	}
	settings_overlay(settings, &own);
	return true;
}

void settings_defaults(struct settings *settings)
{
	struct error unused;

	*settings = (struct settings){0};
	for (enum option_id id = 0; id < OPTION_COUNT; id++)
		settings_parse(settings, id, option_specs[id].preset, &unused);
	settings->given = 0;
}

void settings_format(const struct settings *settings, enum option_id id, char *text, size_t size)
{
	const struct option_spec *spec = &option_specs[id];
	const char *const *words = spec->type == TYPE_SWITCH ? switch_names : spec->words;
	int64_t value = settings_number(settings, id);

	if (spec->type == TYPE_TEXT)
		text_format(text, size, "%s", text_of(settings, id));
	else if (spec->type == TYPE_TIME)
		text_format(text, size, "%s", units_exact_time(value).text);
	else if (words && (spec->type != TYPE_COUNT || value == 0))
		text_format(text, size, "%s", words[value]);
	else
		text_format(text, size, "%" PRId64, value);
}

void settings_describe(const struct settings *settings, unsigned options, char *text, size_t size)
{
	char value[PATH_SIZE];

	*text = '\0';
	for (enum option_id id = 0; id < OPTION_COUNT; id++) {
		settings_format(settings, id, value, sizeof(value));
		if (options & OPTION_BIT(id) && !option_specs[id].look)
			text_append(text, size, "%s%s=%s", *text ? " " : "", option_specs[id].name,
				    value);
	}
}

void settings_overlay(struct settings *settings, const struct settings *above)
{
	for (enum option_id id = 0; id < OPTION_COUNT; id++)
		if (above->given & OPTION_BIT(id))
			store(settings, id, text_of(above, id));
}

unsigned settings_difference(const struct settings *a, const struct settings *b)
{
	unsigned bits = 0;

	for (enum option_id id = 0; id < OPTION_COUNT; id++) {
		bool same = option_specs[id].type == TYPE_TEXT
				    ? strcmp(text_of(a, id), text_of(b, id)) == 0
				    : settings_number(a, id) == settings_number(b, id);

		if (!same && !option_specs[id].look)
			bits |= OPTION_BIT(id);
	}
	return bits;
}

static bool visit_setting(void *context, const struct ini_entry *entry, struct error *error)
{
	if (entry->key)
		return settings_parse_key(context, entry->key, entry->value, false, error);
	if (text_same_name(entry->section, "settings") || text_same_name(entry->section, "clgantt"))
		return true;
	return error_input(error, "unknown section [%s]; write [settings], or no section",
			   entry->section);
}

bool settings_load_user(struct settings *settings, struct error *error)
{
	char path[PATH_SIZE];
	struct document document;
	struct settings own = {0};

	if (!config_file_user_path("settings.ini", path))
		return true;
	if (!config_file_read(path, &document, error))
		return false;

	bool done = inifile_parse(&document, visit_setting, &own, error);

	free(document.text);
	if (done)
		settings_overlay(settings, &own);
	return done;
}
