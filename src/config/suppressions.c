/* Reads lines such as `kernel = add_*` and `site = solver.c:41`, and matches them as globs. */
#include "clgantt/config/suppressions.h"

#include "clgantt/base/text.h"
#include "clgantt/base/units.h"
#include "clgantt/config/config_file.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

enum { SUPPRESSIONS_FORMAT = 1, PATTERNS_MAX = 1024, PATTERN_SIZE = 200 };

enum pattern_kind {
	PATTERN_KERNEL,
	PATTERN_SITE,
	PATTERN_FUNCTION,
	PATTERN_CALLER,
	PATTERN_MODULE
};

static const char *const keys[] = {"kernel", "site", "function", "caller", "module", NULL};

struct suppressions {
	finding_lookup *look_up;
	const char *section; /* the finding whose lines are being read; NULL for all */
	size_t count;
	struct pattern {
		enum pattern_kind kind;
		const char *finding;
		char text[PATTERN_SIZE];
	} patterns[PATTERNS_MAX];
};

/* A report gives a place as "solver.c:41 in step". */
static void cut_function(char *place)
{
	char *function = strstr(place, " in ");

	if (function)
		*function = '\0';
}

static bool add_pattern(void *context, const struct ini_entry *entry, struct error *error)
{
	struct suppressions *suppressions = context;
	int64_t kind = 0;

	if (!entry->key)
		return (suppressions->section = suppressions->look_up(entry->section, error));
	if (text_same_name(entry->key, "format"))
		return inifile_check_format(entry, SUPPRESSIONS_FORMAT, error);
	if (!units_parse_word(entry->key, keys, &kind, error))
		return error_input(error,
				   "'%s' is no key here; begin the line with 'kernel =', 'site =', "
				   "'function =', 'caller =' or 'module ='",
				   entry->key);
	if (!*entry->value)
		return error_input(error, "%s: the name is missing", entry->key);
	if (suppressions->count == PATTERNS_MAX)
		return error_past_limit(error, PATTERNS_MAX, "names");

	struct pattern *pattern = &suppressions->patterns[suppressions->count++];

	*pattern = (struct pattern){(enum pattern_kind)kind, suppressions->section};
	TEXT_SET(pattern->text, "%s", entry->value);
	if (kind == PATTERN_SITE || kind == PATTERN_CALLER)
		cut_function(pattern->text);
	return true;
}

struct suppressions *suppressions_load(const char *path, finding_lookup *look_up,
				       struct error *error)
{
	struct document document;

	if (!config_file_read(path, &document, error))
		return NULL;

	struct suppressions *suppressions = memory_zeroed(1, sizeof(*suppressions));

	suppressions->look_up = look_up;

	bool done = inifile_parse(&document, add_pattern, suppressions, error);

	free(document.text);
	if (done)
		return suppressions;
	free(suppressions);
	return NULL;
}

void suppressions_free(struct suppressions *suppressions)
{
	free(suppressions);
}

static bool matches(const char *pattern, const char *text)
{
	return text && *text && (strcmp(pattern, text) == 0 || fnmatch(pattern, text, 0) == 0);
}

/* A pattern may give any last parts of the path, with or without the line. */
static bool matches_place(const char *pattern, const char *file, unsigned line)
{
	char place[PATH_SIZE];

	for (const char *tail = file ? file : ""; *tail;
	     tail += strcspn(tail, "/"), tail += *tail == '/') {
		TEXT_SET(place, "%s:%u", tail, line);
		if (matches(pattern, tail) || matches(pattern, place))
			return true;
	}
	return false;
}

static bool matches_caller(const char *pattern, const char *caller)
{
	char place[PATH_SIZE];

	TEXT_SET(place, "%s", caller ? caller : "");
	cut_function(place);
	if (matches(pattern, place))
		return true;
	place[strcspn(place, ":")] = '\0';
	return matches(pattern, place);
}

static bool pattern_matches(const struct pattern *pattern, const struct suspect_call *call)
{
	switch (pattern->kind) {
	case PATTERN_KERNEL:
		return matches(pattern->text, call->kernel);
	case PATTERN_SITE:
		return matches_place(pattern->text, call->file, call->line);
	case PATTERN_FUNCTION:
		return matches(pattern->text, call->function);
	case PATTERN_CALLER:
		return matches_caller(pattern->text, call->caller);
	default:
		return matches(pattern->text, call->module);
	}
}

bool suppressions_match(const struct suppressions *suppressions, const struct suspect_call *call)
{
	for (const struct pattern *pattern = suppressions->patterns;
	     pattern < suppressions->patterns + suppressions->count; pattern++)
		if ((!pattern->finding || strcmp(pattern->finding, call->finding) == 0) &&
		    pattern_matches(pattern, call))
			return true;
	return false;
}
