/*
 * The settings, and the one table that gives each its flag, file key, range, default and help. A
 * `struct settings` is a plain value that remembers which members were given, so that one can
 * override another: first the defaults, then the user's file, the mix, and flags and keys.
 */
#ifndef CLGANTT_CONFIG_SETTINGS_H
#define CLGANTT_CONFIG_SETTINGS_H

#include "clgantt/config/config_file.h"

enum { QUEUES_MAX = 64, GROUPS_MAX = 65536, DEPTH_MAX = 256, LOCAL_SIZE_MAX = 65536 };

enum mode { MODE_IN_ORDER, MODE_OUT_OF_ORDER, MODE_MULTI_QUEUE, MODE_COUNT };
enum sync { SYNC_NONE, SYNC_BARRIER, SYNC_CHAIN, SYNC_WAIT, SYNC_COUNT };

enum option_id {
	OPTION_DEVICE,
	OPTION_MODE,
	OPTION_QUEUES,
	OPTION_GROUPS,
	OPTION_LOCAL_SIZE,
	OPTION_MIX,
	OPTION_KERNEL_TIME,
	OPTION_FLUSH,
	OPTION_DEPTH,
	OPTION_SYNC,
	OPTION_PROFILING,
	OPTION_WITNESS,
	OPTION_THEME,
	OPTION_ASCII,
	OPTION_COUNT
};

#define OPTION_BIT(id) (1U << (id))

struct settings {
	unsigned given; /* OPTION_BITs */
	int64_t mode, queues, groups;
	int64_t local_size; /* 0 chooses one to suit the device */
	int64_t kernel_time_ns, flush, depth, sync, profiling, witness, ascii;
	char device[PATH_SIZE], mix[PATH_SIZE], theme[PATH_SIZE];
};

enum option_type { TYPE_TEXT, TYPE_WORD, TYPE_SWITCH, TYPE_COUNT, TYPE_TIME };

struct option_spec {
	const char *name;
	char letter;
	enum option_type type;
	size_t offset;
	const char *argument; /* NULL for a flag that takes none */
	const char *preset;
	const char *help;
	const char *const *words; /* the allowed words; for a count, the word that means 0 */
	int64_t low, high;
	bool in_mix; /* a mix may set it */
	bool look;   /* it changes the drawing, not the work */
};

extern const struct option_spec option_specs[OPTION_COUNT];
extern const char *const mode_names[];
extern const char *const sync_names[];
extern const char *const switch_names[];

void settings_defaults(struct settings *settings);
bool settings_parse(struct settings *settings, enum option_id id, const char *text,
		    struct error *error);

/* Sets by a file's key. A key that is unknown, or given twice, is an error. */
bool settings_parse_key(struct settings *settings, const char *key, const char *text, bool in_mix,
			struct error *error);

/* Sets from space-separated "key=value" words, overriding what is there. */
bool settings_parse_words(struct settings *settings, const char *words, struct error *error);

/* For every option but those of TYPE_TEXT. */
int64_t settings_number(const struct settings *settings, enum option_id id);
void settings_set_number(struct settings *settings, enum option_id id, int64_t value);

/* The value as settings_parse reads it. */
void settings_format(const struct settings *settings, enum option_id id, char *text, size_t size);

void settings_overlay(struct settings *settings, const struct settings *above);

/* Writes "key=value" words for those of the OPTION_BITs that change the work. */
void settings_describe(const struct settings *settings, unsigned options, char *text, size_t size);
/* The OPTION_BITs that differ, leaving out those that change only the drawing. */
unsigned settings_difference(const struct settings *a, const struct settings *b);

/* Overrides `settings` with the user's settings.ini, if there is one. */
bool settings_load_user(struct settings *settings, struct error *error);

/*
 * Saves to settings.ini the `given` settings that differ from the user's defaults. Every other line
 * and comment stays as it is, and after a failure the whole file does. `path` receives its name.
 */
bool user_defaults_save(const struct settings *settings, char path[PATH_SIZE], struct error *error);

#endif
