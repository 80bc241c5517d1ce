/* Cuts OpenCL C source into tokens, and keeps one symbol for each distinct text. */
#include "clgantt/watch/layer/source/source_reader.h"

#include <stdlib.h>
#include <string.h>

void source_give_up(struct source_reader *reader)
{
	longjmp(reader->give_up, 1);
}

void *source_grow(struct source_reader *reader, void *array, size_t *capacity, size_t size)
{
	size_t more = MAX(*capacity, 64);

	if ((reader->memory += more * size) > SOURCE_MEMORY_MAX)
		source_give_up(reader);

	void *grown = realloc(array, (*capacity + more) * size);

	if (!grown)
		source_give_up(reader);
	*capacity += more;
	return grown;
}

void source_append(struct source_reader *reader, struct token_list *list, struct token token)
{
	source_spend(reader, 1);
	SOURCE_PUSH(reader, *list, token);
}

static bool is_digit(char c)
{
	return c >= '0' && c <= '9';
}

static bool is_letter(char c)
{
	return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' || c == '$';
}

static bool is_one_of(char c, const char *set)
{
	return c && strchr(set, c);
}

static uint32_t intern(struct source_reader *reader, const char *text, size_t length)
{
	uint32_t hash = 0;

	for (size_t i = 0; i < length; i++)
		hash = hash * 33 + (unsigned char)text[i];

	uint32_t *bucket = &reader->buckets[hash % SYMBOL_BUCKETS];

	for (uint32_t at = *bucket; at; at = reader->symbols.each[at].chained) {
		const struct symbol *symbol = &reader->symbols.each[at];

		source_spend(reader, 1 + length / 64);
		if (symbol->length == length &&
		    memcmp(reader->texts.each + symbol->text, text, length) == 0)
			return at;
	}
	SOURCE_PUSH(reader, reader->symbols,
		    (struct symbol){(uint32_t)reader->texts.count, (uint32_t)length, *bucket,
				    .is_name = length && is_letter(*text)});
	for (size_t i = 0; i < length; i++)
		SOURCE_PUSH(reader, reader->texts, text[i]);
	SOURCE_PUSH(reader, reader->texts, '\0');
	return *bucket = (uint32_t)reader->symbols.count - 1;
}

void source_add_words(struct source_reader *reader)
{
#define SPELLING(id, text) {text, WORD_##id},
#define LONG_SPELLING(id, text) {"__" text, WORD_##id},
	static const struct {
		const char *text;
		enum word word;
	} words[] = {{""},
		     KEYWORDS(SPELLING) OTHER_WORDS(SPELLING)
			     KEYWORDS(LONG_SPELLING){"__attribute", WORD_ATTRIBUTE},
		     {"__restrict__", WORD_RESTRICT},
		     {"__const__", WORD_CONST},
		     {"__asm", WORD_ASM},
		     {"__asm__", WORD_ASM},
		     {"__builtin_printf", WORD_PRINTF}};

	for (size_t i = 0; i < COUNT_OF(words); i++) {
		uint32_t symbol = intern(reader, words[i].text, strlen(words[i].text));

		reader->symbols.each[symbol].word = words[i].word;
	}
	reader->symbols.each[WORD_ATTRIBUTE].word = WORD_NONE; /* it needs its underscores */
}

void source_add_scratch(struct source_reader *reader, const char *text, size_t length)
{
	source_spend(reader, length);
	for (size_t i = 0; i < length; i++)
		SOURCE_PUSH(reader, reader->scratch, text[i]);
}

struct token source_take_scratch(struct source_reader *reader)
{
	size_t length = reader->scratch.count;

	reader->scratch.count = 0;
	return (struct token){length ? intern(reader, reader->scratch.each, length) : WORD_NONE};
}

/* The length of the line ending at `at`, or 0. */
static size_t line_ending(const char *at, const char *end)
{
	if (at == end || (*at != '\n' && *at != '\r'))
		return 0;
	return at + 1 < end && at[0] + at[1] == '\n' + '\r' && is_one_of(at[1], "\n\r") ? 2 : 1;
}

/* A copy with continued lines joined, in which every line ends with \n. */
static const char *splice(struct source_reader *reader, const char *at, const char *end)
{
	reader->spliced.count = 0;
	source_spend(reader, (size_t)(end - at) / 4);
	while (at < end) {
		const char *after = at + (*at == '\\');

		while (after > at && after < end && is_one_of(*after, " \t\f\v"))
			after++;

		size_t ending = line_ending(after, end);

		if (!*at)
			source_give_up(reader);
		if (!ending || after == at)
			SOURCE_PUSH(reader, reader->spliced, (char)(ending ? '\n' : *at));
		at = ending ? after + ending : at + 1;
	}
	SOURCE_PUSH(reader, reader->spliced, '\n');
	SOURCE_PUSH(reader, reader->spliced, '\0');
	return reader->spliced.each;
}

/* A quote that is not closed, as in the text of an #error, takes the rest of its line. */
static size_t quoted_length(const char *at)
{
	size_t length = 1;

	while (at[length] != *at && at[length] != '\n')
		length += at[length] == '\\' && at[length + 1] != '\n' ? 2 : 1;
	return length + (at[length] == *at);
}

static size_t word_length(const char *at, bool is_number)
{
	size_t length = 1;

	while (is_letter(at[length]) || is_digit(at[length]) || (is_number && at[length] == '.') ||
	       (is_number && is_one_of(at[length], "+-") && is_one_of(at[length - 1], "eEpP")))
		length++;
	return length;
}

static size_t token_length(struct source_reader *reader, const char *at)
{
	bool is_number = is_digit(*at) || (*at == '.' && is_digit(at[1]));

	if (is_number || is_letter(*at))
		return word_length(at, is_number);
	if (*at == '"' || *at == '\'')
		return quoted_length(at);
	/* Compilers differ in trigraphs, digraphs and characters beyond ASCII. */
	if (*at & 0x80 || *at == '\\' || (*at == '?' && at[1] == '?') ||
	    (*at == '%' && is_one_of(at[1], ":>")) || (*at == '<' && is_one_of(at[1], ":%")))
		source_give_up(reader);
	if (*at == '.' && at[1] == '.' && at[2] == '.')
		return 3;
	return (at[1] == *at && is_one_of(*at, "#|&<>=")) || (at[1] == '=' && is_one_of(*at, "!<>"))
		       ? 2
		       : 1;
}

/* The end of the space or comment at `at`, which is `at` itself if there is none. */
static const char *skip_space(struct source_reader *reader, const char *at)
{
	if (*at == '/' && at[1] == '/')
		return strchr(at, '\n');
	if (*at != '/' || at[1] != '*')
		return *at == ' ' || *at == '\t' || *at == '\f' || *at == '\v' ? at + 1 : at;
	for (at += 2; *at != '*' || at[1] != '/'; at++)
		if (!*at)
			source_give_up(reader);
	return at + 2;
}

void source_lex(struct source_reader *reader, const struct source_file *file)
{
	const char *at = splice(reader, file->text, file->text + file->length);
	uint32_t flags = 0;

	/* These trigraphs act even in comments and strings, and pop_macro may be in a string. */
	if (strstr(at, "?\?/") || strstr(at, "?\?'") || strstr(at, "pop_macro"))
		source_give_up(reader);
	if (strncmp(at, "\xef\xbb\xbf", 3) == 0)
		at += 3;
	SOURCE_PUSH(reader, reader->files,
		    (struct lexed_file){file->name, (uint32_t)reader->source.count});
	while (*at) {
		const char *after = skip_space(reader, at);

		if (after == at) {
			after += token_length(reader, at);
			source_append(
				reader, &reader->source,
				(struct token){intern(reader, at, (size_t)(after - at)), flags});
			flags = 0;
		} else {
			flags = TOKEN_SPACED;
		}
		at = after;
	}
	source_append(reader, &reader->source, (struct token){WORD_NONE});
}
