#include "clgantt/config/workload.h"

#include "clgantt/base/text.h"

#include <stdlib.h>
#include <string.h>

struct shelved_mix {
	struct shelved_mix *next;
	struct mix *mix;
	char name[PATH_SIZE];
};

bool catalogue_open(struct catalogue *catalogue, struct error *error)
{
	catalogue->mixes = NULL;
	settings_defaults(&catalogue->defaults);
	return settings_load_user(&catalogue->defaults, error);
}

void catalogue_free(struct catalogue *catalogue)
{
	while (catalogue->mixes) {
		struct shelved_mix *entry = catalogue->mixes;

		catalogue->mixes = entry->next;
		mix_free(entry->mix);
		free(entry);
	}
}

static const struct mix *find_mix(struct catalogue *catalogue, const char *name,
				  struct error *error)
{
	for (const struct shelved_mix *entry = catalogue->mixes; entry; entry = entry->next)
		if (strcmp(entry->name, name) == 0)
			return entry->mix;

	struct mix *mix = mix_load(name, error);

	if (mix) {
		struct shelved_mix *entry = memory_zeroed(1, sizeof(*entry));

		entry->next = catalogue->mixes;
		entry->mix = mix;
		TEXT_SET(entry->name, "%s", name);
		catalogue->mixes = entry;
	}
	return mix;
}

bool catalogue_resolve(struct catalogue *catalogue, const struct settings *chosen,
		       struct workload *workload, struct error *error)
{
	struct settings settings = catalogue->defaults;
	const struct mix *mix = find_mix(
		catalogue, chosen->given & OPTION_BIT(OPTION_MIX) ? chosen->mix : settings.mix,
		error);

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

int64_t workload_depth(const struct workload *workload)
{
	return MAX(workload->settings.depth, workload->settings.flush);
}
