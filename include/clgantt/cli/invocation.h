/* One run of clgantt: the subcommand, and what the command line gave it. */
#ifndef CLGANTT_CLI_INVOCATION_H
#define CLGANTT_CLI_INVOCATION_H

#include "clgantt/cli/flags.h"
#include "clgantt/config/sweep.h"
#include "clgantt/config/workload.h"
#include "clgantt/report/text_report.h"
#include "clgantt/source/source.h"

struct invocation;

struct subcommand {
	const char *name, *synopsis, *help;
	unsigned options, flags; /* the bits of those that it takes */
	bool (*run)(struct invocation *call, struct error *error);
	bool uses_driver, uses_screen;
	enum operands { NO_OPERAND, ONE_FILE, TWO_FILES, A_PROGRAM } operands;
};

struct invocation {
	const struct subcommand *subcommand;
	struct settings chosen; /* of a list or a range, the first value */
	struct sweep sweep;
	const char *flags[FLAG_COUNT]; /* NULL if not given */
	char required[256];            /* every value of --require, with commas between */
	uint64_t fails_on;             /* the findings of every --fail-on */
	char **operands;               /* a file, or a program's words up to a NULL */
	const char *second_file;
	int exit_status; /* of a program, to be passed on */
	bool utf8;       /* the terminal shows it */
	FILE *out;
};

/* A flag's value as seconds, which may also have a unit; left as it is if the flag is not given. */
bool invocation_seconds(const struct invocation *call, enum flag_id id, int64_t *time_ns,
			struct error *error);
/* Passes --queues on to the programs that are started from now on. */
bool invocation_hidden_queues(const struct invocation *call, struct error *error);

/* The defaults, the user's file and the flags, for a subcommand that runs no mix. */
bool invocation_settings(const struct invocation *call, struct settings *settings,
			 struct error *error);

/* Of a report that does not go to a terminal. */
enum { PAGE_COLUMNS = 100 };

/* How a report is to look on a stream. `page` points to `theme`, so it must not be copied. */
struct look {
	struct theme theme;
	struct page page;
};

bool invocation_look(const struct invocation *call, FILE *stream, struct look *look,
		     struct error *error);

/* Prints a closed trace as text or JSON, and its notes on standard error. */
void invocation_report(const struct invocation *call, const struct analysis *analysis,
		       const struct page *page);
void invocation_print_notes(const struct trace *trace);

/*
 * Keeps clgantt's own files off the numbers of standard streams that are closed. The placeholders
 * close on exec, so a program finds those streams closed too.
 */
void invocation_reserve_closed_streams(void);

/* Fails if any of the output could not be written. */
bool invocation_flush(const struct invocation *call, struct error *error);

/* A trace file, with what the flags add to it or cut from it. NULL on error. */
struct source *invocation_open_file(const struct invocation *call, const char *path,
				    struct error *error);

/*
 * Fails if an output would overwrite an input or another output, by whatever name or link, or an
 * unrelated file. Changes nothing.
 */
bool outputs_check(const struct invocation *call, struct error *error);
/* A report replaces only a report, and an export only an export. Either replaces an empty file. */
bool outputs_may_replace(const struct invocation *call, enum flag_id id, struct error *error);

/* How a subcommand puts a source on the screen. */
bool invocation_show(const struct invocation *call, struct source *source, bool demo,
		     struct error *error);

#endif
