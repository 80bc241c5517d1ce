/* Compares the settings and the devices of two segments. */
#include "clgantt/trace/segment.h"

#include "clgantt/base/text.h"

#include <string.h>

void segment_describe_change(const struct segment *before, const struct segment *after, char *text,
			     size_t size)
{
	unsigned changed = before ? settings_difference(&before->settings, &after->settings)
				  : OPTION_BIT(OPTION_MODE);
	char value[PATH_SIZE];

	*text = '\0';
	if (!changed)
		return;

	/* A new mix may change other settings too, so name the mix first. */
	enum option_id id = (changed & OPTION_BIT(OPTION_MIX))
				    ? OPTION_MIX
				    : (enum option_id)__builtin_ctz(changed);

	settings_format(&after->settings, id, value, sizeof(value));
	if (id != OPTION_MODE && id != OPTION_MIX)
		text_format(text, size, "%s ", option_specs[id].name);
	text_append(text, size, "%s", id == OPTION_MIX ? basename(value) : value);
}

bool device_facts_same(const struct device_facts *a, const struct device_facts *b)
{
	return strcmp(a->id, b->id) == 0 && strcmp(a->name, b->name) == 0;
}
