/* Reads a build's options and source, in as many passes as it takes. */
#include "clgantt/watch/layer/source/source_reader.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

static bool is_space(char c)
{
	return c == ' ' || (c >= '\t' && c <= '\r');
}

/* Moves `*at` to the next word of the options, and returns its length. */
static size_t next_word(const char **at)
{
	size_t length = 0;

	while (is_space(**at))
		++*at;
	while ((*at)[length] && !is_space((*at)[length]))
		length++;
	return length;
}

static bool begins(const char *text, const char *start)
{
	return strncmp(text, start, strlen(start)) == 0;
}

/* Any other option may include a file, define a macro or choose another language. */
static bool is_harmless(const char *option)
{
	if (begins(option, "-cl-std="))
		return begins(option, "-cl-std=CL") && option[10] >= '1' && option[10] <= '9';
	return begins(option, "-cl-") || begins(option, "-nv-") || begins(option, "-Werror") ||
	       begins(option, "-Wno-") || begins(option, "-w") || begins(option, "-g") ||
	       begins(option, "-O");
}

/*
 * Gives up at quotes and backslashes, in which drivers differ, and at a comment, which would run on
 * into the next option.
 */
static void add_directive(struct source_reader *reader, char option, const char *text,
			  size_t length)
{
	const char *equals = memchr(text, '=', length);
	size_t name_length = equals ? (size_t)(equals - text) : length;
	const char *directive = option == 'D' ? "\n#define " : "\n#undef ";

	for (size_t i = 0; i < length; i++)
		if (strchr("\"'\\", text[i]) || begins(text + i, "/*"))
			source_give_up(reader);
	source_add_scratch(reader, directive, strlen(directive));
	source_add_scratch(reader, text, name_length);
	source_add_scratch(reader, " 1", equals ? 1 : 2);
	if (equals)
		source_add_scratch(reader, equals + 1, length - name_length - 1);
}

/* Turns -D and -U into the directives of a first file. */
static void lex_options(struct source_reader *reader, const char *at)
{
	source_add_scratch(reader, "\n", 1);
	for (size_t length = 0; (length = next_word(&at)); at += length) {
		char option = at[1];

		if (*at == '-' && (option == 'D' || option == 'U' || option == 'I')) {
			at += 2;
			length = next_word(&at);
			if (option != 'I')
				add_directive(reader, option, at, length);
		} else if (!is_harmless(at)) {
			source_give_up(reader);
		}
	}
	source_lex(reader, &(struct source_file){"", reader->scratch.each, reader->scratch.count});
	reader->scratch.count = 0;
}

static void read_all(struct source_reader *reader, const struct source_file *files, size_t count,
		     const char *options)
{
	if (setjmp(reader->give_up)) {
		declarations_forget(&reader->found);
		return;
	}
	source_add_words(reader);
	lex_options(reader, options);
	for (size_t i = 0; i < count; i++)
		source_lex(reader, &files[i]);
	do {
		source_preprocess(reader);
		source_find_definitions(reader);
		source_find_effects(reader);
		source_find_kernels(reader);
	} while (source_next_guesses(reader));
}

static void free_reader(struct source_reader *reader)
{
	void *lists[] = {reader->texts.each,         reader->spliced.each,
			 reader->scratch.each,       reader->symbols.each,
			 reader->source.each,        reader->files.each,
			 reader->includes.each,      reader->branches.each,
			 reader->unexpanded.each,    reader->code.each,
			 reader->pending.each,       reader->arguments.each,
			 reader->argument_ends.each, reader->condition.each,
			 reader->guesses.each,       reader->expanded_condition.each,
			 reader->definitions.each};

	for (size_t i = 0; i < COUNT_OF(lists); i++)
		free(lists[i]);
	free(reader);
}

struct declarations source_read(const struct source_file *files, size_t count, const char *options)
{
	int error = errno;
	struct source_reader *reader = calloc(1, sizeof(*reader));
	struct declarations found = {.unknown = true};

	if (reader) {
		read_all(reader, files, count, options ? options : "");
		found = reader->found;
		free_reader(reader);
	}
	errno = error;
	return found;
}
