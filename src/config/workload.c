/* Merges a mix with the settings, and writes the command line that gives the same workload. */
#include "clgantt/config/workload.h"

#include "clgantt/base/text.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

struct loaded_mix {
	struct loaded_mix *next;
	struct mix *mix;
	char name[PATH_SIZE];
};

bool workload_loader_open(struct workload_loader *loader, struct error *error)
{
	loader->mixes = NULL;
	settings_defaults(&loader->defaults);
	return settings_load_user(&loader->defaults, error);
}

void workload_loader_free(struct workload_loader *loader)
{
	while (loader->mixes) {
		struct loaded_mix *entry = loader->mixes;

		loader->mixes = entry->next;
		mix_free(entry->mix);
		free(entry);
	}
}

static const struct mix *find_mix(struct workload_loader *loader, const char *name,
				  struct error *error)
{
	for (const struct loaded_mix *entry = loader->mixes; entry; entry = entry->next)
		if (strcmp(entry->name, name) == 0)
			return entry->mix;

	struct mix *mix = mix_load(name, error);

	if (mix) {
		struct loaded_mix *entry = memory_zeroed(1, sizeof(*entry));

		entry->next = loader->mixes;
		entry->mix = mix;
		TEXT_SET(entry->name, "%s", name);
		loader->mixes = entry;
	}
	return mix;
}

bool workload_loader_resolve(struct workload_loader *loader, const struct settings *chosen,
			     struct workload *workload, struct error *error)
{
	struct settings settings = loader->defaults;
	const struct mix *mix = find_mix(
		loader, chosen->given & OPTION_BIT(OPTION_MIX) ? chosen->mix : settings.mix, error);

	if (!mix)
		return false;
	settings_overlay(&settings, &mix->settings);
	settings_overlay(&settings, chosen);
	settings.given = chosen->given;
	*workload = (struct workload){settings, mix};
	return true;
}

static int64_t step_value(const struct workload *workload, enum option_id id, int64_t own)
{
	bool chosen = workload->settings.given & OPTION_BIT(id);

	return own && !chosen ? own : settings_number(&workload->settings, id);
}

int64_t workload_groups(const struct workload *workload, const struct step *step)
{
	return step_value(workload, OPTION_GROUPS, step->groups);
}

int64_t workload_local_size(const struct workload *workload, const struct step *step)
{
	return step_value(workload, OPTION_LOCAL_SIZE, step->local_size);
}

int64_t workload_time_ns(const struct workload *workload, const struct step *step)
{
	int64_t time_ns = step_value(workload, OPTION_KERNEL_TIME, step->time_ns);

	return (int64_t)((double)time_ns * step->time_factor);
}

bool workload_steps_override(const struct workload *workload, enum option_id id)
{
	const struct mix *mix = workload->mix;

	for (const struct step *step = mix->steps; step < mix->steps + mix->step_count; step++)
		if ((id == OPTION_GROUPS && step->groups) ||
		    (id == OPTION_LOCAL_SIZE && step->local_size) ||
		    (id == OPTION_KERNEL_TIME && step->time_ns))
			return !(workload->settings.given & OPTION_BIT(id));
	return false;
}

int64_t workload_depth(const struct workload *workload)
{
	return MAX(workload->settings.depth, workload->settings.flush);
}

static void append_flag(char text[SHELL_COMMAND_SIZE], const struct option_spec *spec,
			const char *value)
{
	if (spec->letter)
		text_append(text, SHELL_COMMAND_SIZE, " -%c", spec->letter);
	else
		text_append(text, SHELL_COMMAND_SIZE, " --%s", spec->name);
	if (!spec->argument)
		return;
	text_append(text, SHELL_COMMAND_SIZE, " ");
	for (const unsigned char *at = (const unsigned char *)value; *at; at++) {
		bool plain = *at >= 0x80 || isalnum(*at) || strchr("-_./:+=@%,", *at);

		text_append(text, SHELL_COMMAND_SIZE, "%s%c", plain ? "" : "\\", *at);
	}
}

void workload_write_command(const struct workload *workload, char text[SHELL_COMMAND_SIZE])
{
	const struct settings *settings = &workload->settings;
	struct settings without_flags;
	char value[PATH_SIZE];
	char usual[PATH_SIZE];

	settings_defaults(&without_flags);
	settings_overlay(&without_flags, &workload->mix->settings);
	text_format(text, SHELL_COMMAND_SIZE, "clgantt");
	for (enum option_id id = 0; id < OPTION_COUNT; id++) {
		settings_format(settings, id, value, sizeof(value));
		settings_format(&without_flags, id, usual, sizeof(usual));

		bool needed = settings->given & OPTION_BIT(id) ||
			      (strcmp(value, usual) != 0 && !workload_steps_override(workload, id));

		/* A flag without a value can only switch something on. */
		if (needed && (option_specs[id].argument || settings_number(settings, id)))
			append_flag(text, &option_specs[id], value);
	}
}
