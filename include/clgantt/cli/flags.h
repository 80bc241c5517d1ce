/* The one table of flags that are not settings. */
#ifndef CLGANTT_CLI_FLAGS_H
#define CLGANTT_CLI_FLAGS_H

#include "clgantt/config/settings.h"

enum flag_id {
	FLAG_SECONDS,
	FLAG_LAUNCHES,
	FLAG_RUNS,
	FLAG_ALL,
	FLAG_REQUIRE,
	FLAG_BASELINE,
	FLAG_TIMEOUT,
	FLAG_RECORD,
	FLAG_NO_UI,
	FLAG_VERIFY,
	FLAG_TIMING,
	FLAG_REPORT,
	FLAG_SUPPRESS,
	FLAG_DEVICE_FACTS,
	FLAG_COMPUTE_UNITS,
	FLAG_FROM,
	FLAG_TO,
	FLAG_FAIL_ON,
	FLAG_MAX_SLOWDOWN,
	FLAG_TRACKS,
	FLAG_TIME_UNIT,
	FLAG_OUTPUT,
	FLAG_FULL,
	FLAG_JSON,
	FLAG_MANUAL,
	FLAG_COMPLETION,
	FLAG_HELP,
	FLAG_VERSION,
	FLAG_COUNT
};

#define FLAG_BIT(id) (1U << (id))

struct flag_spec {
	const char *name;
	char letter;
	const char *argument; /* NULL for one that takes none */
	const char *help;
};

extern const struct flag_spec flag_specs[FLAG_COUNT];

/* Settings and flags in one numbering: an option_id, or OPTION_COUNT plus a flag_id. */
struct flag_spec flag_spec_at(int index);

#endif
