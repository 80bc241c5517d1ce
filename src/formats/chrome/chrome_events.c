/* Finds each event in the file, and has jansson parse it. */
#include "clgantt/formats/chrome/chrome_events.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define WHITE " \t\r\n"
#define FENCE "```"
#define LIST_KEY "\"traceEvents\""

/* Quoting its numbers can make an event up to twice as long. */
enum { QUOTED_BYTES = 2 * TEXT_LINE_MAX + 8 };

/* Skips the code fence or comments that precede a trace copied from a forum post. */
static const char *first_value(const char *at)
{
	at += strspn(at, WHITE);
	while (strncmp(at, FENCE, 3) == 0 || strncmp(at, "//", 2) == 0) {
		at += strcspn(at, "\r\n");
		at += strspn(at, WHITE);
	}
	return at;
}

bool chrome_recognises(const struct text_file *input)
{
	const char *first = first_value(input->at);

	return *first == '{' ||
	       (*first == '[' && strchr("{]", first[1 + strspn(first + 1, WHITE)]));
}

const char *chrome_text(const json_t *object, const char *key)
{
	const char *text = json_string_value(json_object_get(object, key));

	return text ? text : "";
}

/* A program that rewrites JSON may make 7 into 7.0, and 1.1 into 1.1000000000000001 or 1.1e+00. */
const char *chrome_id(const json_t *object, const char *key, struct label *room)
{
	const char *text = chrome_text(object, key);
	const char *rest = text + strspn(text, "-0123456789");
	char *end = NULL;

	if (rest == text ||
	    !(strpbrk(rest, "eE") || strcmp(rest, ".0") == 0 || strlen(rest) > 12) ||
	    strpbrk(rest, "xX"))
		return text;
	*room = units_label("%.15g", strtod(text, &end));
	return *end ? text : room->text;
}

/* The whole part is read apart from the fraction, so that a time since 1970 keeps every digit. */
int64_t chrome_time(const json_t *object, const char *key, int64_t unit_ns, int64_t most_ns)
{
	const char *text = chrome_text(object, key);
	char *end = NULL;
	double rough_ns = strtod(text, &end) * (double)unit_ns;

	if (end == text || *end || !(fabs(rough_ns) < (double)most_ns))
		return NO_TIME;
	if (text[strspn(text, "-0123456789.")])
		return llroundl(strtold(text, NULL) * unit_ns);

	int64_t whole = strtoll(text, &end, 10);
	int64_t fraction_ns = llround(strtod(end, NULL) * (double)unit_ns);

	return whole * unit_ns + (*text == '-' ? -fraction_ns : fraction_ns);
}

static void advance(struct text_file *input, size_t length)
{
	for (; length; length--)
		input->line += *input->at++ == '\n';
}

static bool pass(struct text_file *input, const char *bytes, struct error *error)
{
	do {
		advance(input, strspn(input->at, bytes));
		if (!text_file_fill(input, error))
			return false;
	} while (*input->at && strchr(bytes, *input->at));
	return true;
}

/* Copies one object with quotes round its bare values. Returns its length; 0 if it has no end. */
static size_t quote_object(const char *text, char *quoted)
{
	bool in_string = false;
	bool escaped = false;
	bool in_bare = false;
	int depth = 0;

	for (size_t i = 0; i < TEXT_LINE_MAX && text[i]; i++) {
		char byte = text[i];
		bool bare = !in_string && !strchr(WHITE "{}[]:,\"", byte);

		if (bare != in_bare)
			*quoted++ = '"';
		in_bare = bare;
		*quoted++ = byte;
		depth += in_string ? 0 : (byte == '{') - (byte == '}');
		in_string ^= byte == '"' && !escaped;
		escaped = in_string && byte == '\\' && !escaped;
		if (!depth) {
			*quoted = '\0';
			return i + 1;
		}
	}
	return 0;
}

/* Events that were copied out of a trace may lack the list round them. */
static bool find_list(struct text_file *input, bool *bare_array, struct error *error)
{
	advance(input, (size_t)(first_value(input->at) - input->at));
	if (!text_file_fill(input, error))
		return false;
	*bare_array = *input->at == '[';
	if (!*bare_array && !strstr(input->at, LIST_KEY) && strstr(input->at, "\"ph\""))
		return true;
	while (!*bare_array && !strstr(input->at, LIST_KEY) && !input->ended) {
		advance(input, (size_t)(input->end - input->at) - strlen(LIST_KEY));
		if (!text_file_fill(input, error))
			return false;
	}
	if (!*bare_array && strstr(input->at, LIST_KEY)) {
		advance(input,
			(size_t)(strstr(input->at, LIST_KEY) - input->at) + strlen(LIST_KEY));
		if (!pass(input, WHITE ":", error))
			return false;
	}
	if (*input->at != '[')
		return error_input(error,
				   "%s is JSON, but not a Chrome trace; give a recording, a Chrome "
				   "trace, or a table or a log of times",
				   input->path);
	advance(input, 1);
	return true;
}

/* `length` is 0 for an event that the end of the file cuts short. */
static bool parse_event(const struct text_file *input, char *quoted, json_t **event, size_t *length,
			struct error *error)
{
	json_error_t fault;

	if (*input->at != '{')
		return error_input(error, "this is not JSON: an event begins with {, not '%.12s'",
				   input->at);
	*length = quote_object(input->at, quoted);
	if (!*length && input->end - input->at > TEXT_LINE_MAX)
		return error_input(error, "an event is longer than the limit of %d bytes",
				   TEXT_LINE_MAX);

	const char *later = *length ? NULL : strstr(input->at, "\n{\"");

	if (later)
		return error_input(error, "this is not JSON: the event has no end");
	*event = *length ? json_loads(quoted, 0, &fault) : NULL;
	return *event || !*length || error_input(error, "this is not JSON: %s", fault.text);
}

bool chrome_events_read(struct text_file *input, struct loaded_trace *loaded,
			chrome_event_taker *take, void *context, struct error *error)
{
	char *quoted = memory_zeroed(QUOTED_BYTES, 1);
	bool bare_array = false;
	size_t length = 1;

	input->line = 1;

	bool done = find_list(input, &bare_array, error);

	while (done && length && (done = pass(input, WHITE ",", error)) &&
	       !strchr("]`", *input->at)) {
		json_t *event = NULL;

		done = (parse_event(input, quoted, &event, &length, error) &&
			(!event || take(context, event, error))) ||
		       text_file_blame(input, error);
		json_decref(event);
		advance(input, done ? length : 0);
	}
	free(quoted);
	if (done && !length)
		loaded_trace_note(loaded,
				  "%s:%" PRIu64 ": the last event is half-written, and is left out",
				  input->path, input->line);
	if (done && length && bare_array && (done = pass(input, WHITE "],`", error)) && *input->at)
		loaded_trace_note(loaded,
				  "%s:%" PRIu64 ": what follows the list of events is left out",
				  input->path, input->line);
	return done;
}
