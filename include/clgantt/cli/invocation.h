/* The command line: the table of subcommands, the flags that are not settings, and the help. */
#ifndef CLGANTT_CLI_INVOCATION_H
#define CLGANTT_CLI_INVOCATION_H

#include "clgantt/config/workload.h"
#include "clgantt/report/text.h"

enum flag_id {
	FLAG_SECONDS,
	FLAG_LAUNCHES,
	FLAG_ALL,
	FLAG_REQUIRE,
	FLAG_BASELINE,
	FLAG_TIMEOUT,
	FLAG_RECORD,
	FLAG_NO_UI,
	FLAG_REPORT,
	FLAG_COMPUTE_UNITS,
	FLAG_OUTPUT,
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

struct invocation;

struct subcommand {
	const char *name, *synopsis, *help;
	unsigned options, flags; /* the bits of those that it takes */
	bool (*run)(struct invocation *call, struct error *error);
	bool uses_driver, uses_screen;
	enum operands { NO_OPERAND, ONE_FILE, A_PROGRAM } operands;
};

struct invocation {
	const struct subcommand *subcommand;
	struct settings chosen;
	const char *flags[FLAG_COUNT]; /* NULL if not given */
	char required[256];            /* every value of --require, with commas between */
	char **operands;               /* a file, or a program's words up to a NULL */
	int exit_status;               /* of a program, to be passed on */
	bool utf8;                     /* the terminal shows it */
	FILE *out;
};

extern const struct flag_spec flag_specs[FLAG_COUNT];

/* The first is the bare command; the last one's name is NULL. */
extern const struct subcommand subcommands[];

/* Settings and flags in one numbering: an option_id, or OPTION_COUNT plus a flag_id. */
struct flag_spec flag_spec_at(int index);
bool subcommand_takes(const struct subcommand *subcommand, int index);

/* Even after an error, `--json` is noted if it was given. */
bool invocation_parse(int count, char **words, struct invocation *call, struct error *error);

/* A flag's value as seconds, which may also have a unit; left as it is if the flag is not given. */
bool invocation_seconds(const struct invocation *call, enum flag_id id, int64_t *time_ns,
			struct error *error);

/* The defaults, the user's file and the flags, for a subcommand that runs no mix. */
bool invocation_settings(const struct invocation *call, struct settings *settings,
			 struct error *error);

/* How a report is to look on a stream. It must stay where it is. */
struct look {
	struct theme theme;
	struct page page;
};

bool invocation_look(const struct invocation *call, FILE *stream, struct look *look,
		     struct error *error);

/* Prints a closed archive as text or JSON, and its notes on standard error. */
void invocation_report(const struct invocation *call, const struct archive *archive,
		       const struct page *page);
void invocation_print_notes(const struct archive *archive);

/* Whether writing to one path would destroy the file at the other. */
bool invocation_same_file(const char *a, const char *b);

/* Fails if any of the output could not be written. */
bool invocation_flush(const struct invocation *call, struct error *error);

void help_print(const struct subcommand *subcommand, FILE *stream);
/* A script for bash. */
void completion_print(FILE *stream);

bool live_command(struct invocation *call, struct error *error);
bool demo_command(struct invocation *call, struct error *error);
bool view_command(struct invocation *call, struct error *error);
bool report_command(struct invocation *call, struct error *error);
bool export_command(struct invocation *call, struct error *error);
bool watch_command(struct invocation *call, struct error *error);
bool check_command(struct invocation *call, struct error *error);
bool devices_command(struct invocation *call, struct error *error);
bool run_command(struct invocation *call, struct error *error);

#endif
