/*
 * What the worker is asked to run: a mix and its final settings. Flags and keys override the mix,
 * which overrides the user's defaults. A workload is a plain value; its mix belongs to the loader
 * and stays valid until that is freed.
 */
#ifndef CLGANTT_CONFIG_WORKLOAD_H
#define CLGANTT_CONFIG_WORKLOAD_H

#include "clgantt/config/mix.h"

struct workload {
	struct settings settings; /* `given` marks those chosen by flag or key */
	const struct mix *mix;
};

struct workload_loader {
	struct settings defaults; /* including the user's settings.ini */
	struct loaded_mix *mixes;
};

bool workload_loader_open(struct workload_loader *loader, struct error *error);
void workload_loader_free(struct workload_loader *loader);

/* Loads the mix, if it is new, and merges the settings. Only the `given` ones of `chosen` count. */
bool workload_loader_resolve(struct workload_loader *loader, const struct settings *chosen,
			     struct workload *workload, struct error *error);

/* A step's own value applies unless a flag or key chose the setting. */
int64_t workload_groups(const struct workload *workload, const struct step *step);
int64_t workload_local_size(const struct workload *workload, const struct step *step);
int64_t workload_time_ns(const struct workload *workload, const struct step *step);

/* Whether some step's own value applies in place of the setting. */
bool workload_steps_override(const struct workload *workload, enum option_id id);

/* Commands in flight per stream. */
int64_t workload_depth(const struct workload *workload);

/* Each byte of a text may need a backslash. */
enum { SHELL_COMMAND_SIZE = 7 * PATH_SIZE };

/* The command that runs it. The user's defaults are spelt out, so others get the same run. */
void workload_write_command(const struct workload *workload, char text[SHELL_COMMAND_SIZE]);

#endif
