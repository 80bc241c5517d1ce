/* Chooses the flags that a workload needs, and escapes their values for a shell. */
#include "clgantt/config/workload.h"

#include "clgantt/base/text.h"

#include <ctype.h>
#include <string.h>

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

void shell_command_write(const struct workload *workload, char text[SHELL_COMMAND_SIZE])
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
