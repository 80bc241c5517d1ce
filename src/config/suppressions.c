/* Reads lines such as `kernel = add_*` and `site = solver.c:41`, and matches them as globs. */
#include "clgantt/config/suppressions.h"

#include "clgantt/base/text.h"
#include "clgantt/base/units.h"
#include "clgantt/config/config_file.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

enum { SUPPRESSIONS_FORMAT = 1, PATTERNS_MAX = 1024 };

enum pattern_kind { PATTERN_KERNEL, PATTERN_SITE, PATTERN_FUNCTION };

static const char *const keys[] = {"kernel", "site", "function", NULL};

struct suppressions {
	size_t count;
	struct pattern {
		enum pattern_kind kind;
		char text[200];
	} patterns[PATTERNS_MAX];
};

static bool add_pattern(void *context, const struct ini_entry *entry, struct error *error)
{
	struct suppressions *suppressions = context;
	int64_t kind = 0;

	if (!entry->key)
		return error_input(error, "this file has no sections; remove [%s]", entry->section);
	if (text_same_name(entry->key, "format"))
		return inifile_check_format(entry, SUPPRESSIONS_FORMAT, error);
	if (!units_parse_word(entry->key, keys, &kind, error))
		return error_input(error,
				   "'%s' is no key here; begin the line with 'kernel =', 'site =' "
				   "or 'function ='",
				   entry->key);
	if (!*entry->value)
		return error_input(error, "%s: the name is missing", entry->key);
	if (suppressions->count == PATTERNS_MAX)
		return error_past_limit(error, PATTERNS_MAX, "names");

	struct pattern *pattern = &suppressions->patterns[suppressions->count++];

	pattern->kind = (enum pattern_kind)kind;
	TEXT_SET(pattern->text, "%s", entry->value);
	/* As a report gives it: "solver.c:41 in step". */
	if (kind == PATTERN_SITE && strstr(pattern->text, " in "))
		*strstr(pattern->text, " in ") = '\0';
	return true;
}

struct suppressions *suppressions_load(const char *path, struct error *error)
{
	struct document document;

	if (!config_file_read(path, &document, error))
		return NULL;

	struct suppressions *suppressions = memory_zeroed(1, sizeof(*suppressions));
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
	return *text && (strcmp(pattern, text) == 0 || fnmatch(pattern, text, 0) == 0);
}

/* A pattern may give any last parts of the path, with or without the line. */
static bool matches_place(const char *pattern, const char *file, unsigned line)
{
	char place[PATH_SIZE];

	for (const char *tail = file; *tail; tail += strcspn(tail, "/"), tail += *tail == '/') {
		TEXT_SET(place, "%s:%u", tail, line);
		if (matches(pattern, tail) || matches(pattern, place))
			return true;
	}
	return false;
}

bool suppressions_match(const struct suppressions *suppressions, const char *kernel,
			const char *function, const char *file, unsigned line)
{
	for (size_t i = 0; i < suppressions->count; i++) {
		const struct pattern *pattern = &suppressions->patterns[i];

		if (pattern->kind == PATTERN_SITE
			    ? matches_place(pattern->text, file, line)
			    : matches(pattern->text,
				      pattern->kind == PATTERN_KERNEL ? kernel : function))
			return true;
	}
	return false;
}
