/* Writes and reads the words of a recording's lines. */
#include "clgantt/formats/recording/line_words.h"

#include "clgantt/base/text.h"
#include "clgantt/base/units.h"
#include "clgantt/formats/recording/metadata.h"

#include <inttypes.h>
#include <string.h>

void write_word(const char *text, FILE *stream)
{
	fputs(*text ? " " : " -", stream);
	metadata_escape(text, strcmp(text, "-") == 0 ? "-" : " ", stream);
}

void write_frame(const struct frame *frame, FILE *stream)
{
	fprintf(stream, " %" PRIu32, frame->line);
	write_word(frame->function, stream);
	write_word(frame->file, stream);
	write_word(frame->module, stream);
}

bool next_text(char **rest, char *text, size_t size, struct error *error)
{
	char *word = strsep(rest, " ");

	if (!word)
		return error_input(error, "the line ends too soon");
	text_clean(text, size, strcmp(word, "-") == 0 ? "" : metadata_unescape(word));
	return true;
}

bool next_count(char **rest, int64_t most, int64_t *count, struct error *error)
{
	char word[32];

	return next_text(rest, word, sizeof(word), error) &&
	       units_parse_count(word, 0, most, count, error);
}

bool next_choice(char **rest, const char *const *words, int64_t *index, struct error *error)
{
	char word[32];

	return next_text(rest, word, sizeof(word), error) &&
	       units_parse_word(word, words, index, error);
}

bool next_frame(char **rest, struct frame *frame, struct error *error)
{
	int64_t line = 0;
	bool done = next_count(rest, UINT32_MAX, &line, error) &&
		    next_text(rest, frame->function, sizeof(frame->function), error) &&
		    next_text(rest, frame->file, sizeof(frame->file), error) &&
		    next_text(rest, frame->module, sizeof(frame->module), error);

	frame->line = (uint32_t)line;
	return done;
}

bool line_read_by_key(const struct line_reader *readers, const char *key, char *value,
		      struct loaded_program *program, struct error *error)
{
	for (; readers->key; readers++)
		if (text_same_name(key, readers->key))
			return readers->read(value, program, error) ||
			       error_within(error, "%s", readers->key);
	return true;
}
