/* Parses INI text with inih, adding what inih lacks: empty sections, quotes and inline comments. */
#include "clgantt/config/config_file.h"

#include "clgantt/base/text.h"
#include "clgantt/base/units.h"

#include <ini.h>
#include <string.h>

enum { LINE_BYTES_MAX = 195 }; /* what inih's line buffer holds */

struct parser {
	const char *rest;
	char section[LINE_BYTES_MAX + 1];
	unsigned line;
	bool failed;
	ini_visitor *visit;
	void *context;
	struct error *error;
};

static void report(struct parser *parser, const char *key, const char *value)
{
	struct ini_entry entry = {parser->section, key, value, parser->line};

	parser->failed = !parser->visit(parser->context, &entry, parser->error);
}

/* A '#' starts a comment only before a space, since colours are written #rrggbb. */
static void cut_comment(char *line)
{
	for (char *at = strchr(line, '#'); at; at = strchr(at + 1, '#'))
		if (at > line && strchr(" \t", at[-1]) && strchr(" \t", at[1])) {
			*at = '\0';
			return;
		}
}

/* Text copied from a web page often has no-break spaces. */
static void replace_no_break_spaces(char *line)
{
	for (char *at = line; (at = strstr(at, "\xc2\xa0"));) {
		*at = ' ';
		memmove(at + 1, at + 2, strlen(at + 1));
	}
}

/* inih reports only keys, but here a section without keys matters too: it is a step of a mix. */
static void note_section(struct parser *parser, const char *line)
{
	char name[sizeof(parser->section)];
	const char *close = strchr(line, ']');

	if (*line != '[' || !close)
		return;
	TEXT_SET(name, "%.*s", (int)(close - line - 1), line + 1);
	TEXT_SET(parser->section, "%s", text_trim(name));
	close += 1 + strspn(close + 1, " \t");
	if (*close && !strchr(";#", *close))
		parser->failed =
			!error_input(parser->error, "'%s' belongs on a line of its own", close);
	else
		report(parser, NULL, NULL);
}

static char *next_line(char *buffer, int size, void *stream)
{
	struct parser *parser = stream;

	if (parser->failed || !*parser->rest)
		return NULL;

	const char *line = parser->rest + strspn(parser->rest, " \t");
	size_t length = strcspn(line, "\r\n");

	parser->line++;
	parser->rest = line + length;
	parser->rest += *parser->rest == '\r';
	parser->rest += *parser->rest == '\n';
	if (*line == '#' || *line == ';')
		length = 0;
	if (length > LINE_BYTES_MAX) {
		parser->failed = !error_input(parser->error, "the line is longer than %d bytes",
					      LINE_BYTES_MAX);
		return NULL;
	}
	text_format(buffer, (size_t)size, "%.*s", (int)length, line);
	replace_no_break_spaces(buffer);
	cut_comment(buffer);

	const char *bare = text_trim(buffer);

	memmove(buffer, bare, strlen(bare) + 1);
	note_section(parser, buffer);
	return buffer;
}

static int on_key(void *user, const char *section, const char *key, const char *value)
{
	struct parser *parser = user;
	char bare[LINE_BYTES_MAX + 1];
	size_t length = strlen(value);
	bool quoted = length >= 2 && strchr("\"'", *value) && value[length - 1] == *value;

	(void)section;
	TEXT_SET(bare, "%.*s", (int)(quoted ? length - 2 : length), value + quoted);
	report(parser, key, bare);
	return !parser->failed;
}

bool inifile_check_format(const struct ini_entry *entry, int newest, struct error *error)
{
	int64_t format = 0;

	return units_parse_count(entry->value, 1, newest, &format, error) ||
	       error_input(error, "this clgantt reads format %d, not '%s'", newest, entry->value);
}

bool inifile_parse(const struct document *document, ini_visitor *visit, void *context,
		   struct error *error)
{
	struct parser parser = {
		.rest = document->text, .visit = visit, .context = context, .error = error};
	int bad_line = ini_parse_stream(next_line, &parser, on_key, &parser);

	if (bad_line > 0 && (!parser.failed || (unsigned)bad_line < parser.line))
		return error_input(error,
				   "%s:%d: expected '[section]', 'key = value' or '# comment'",
				   document->path, bad_line);
	if (parser.failed)
		return error_within(error, "%s:%u", document->path, parser.line);
	return true;
}
