/* Splits a program's output into series of words, and recognises times and rates among them. */
#include "clgantt/try/results.h"

#include <ctype.h>
#include <regex.h>
#include <stdlib.h>
#include <string.h>

#define SEPARATORS " \t\r=:,;|()[]{}\"'"

/* A unit may follow its number with or without a space. */
#define UNITS                                                                                      \
	"^[-+.0-9e]*([mun]?s|µs|μs|(milli|micro|nano|[mun])?sec(ond)?s?|fps|[kmg]?hz|cycles|"    \
	"ticks|[kmgt]?(fl)?ops?|.*/(s|sec)|([mun]?s|µs)/.*)[.]?$"
/* A number within a few words after one of these is a time or a rate. */
#define LABELS                                                                                     \
	"(^|[^a-z]|run|wall|cpu|gpu)(times?|elapsed|took|duration|latency|speedup|throughput|"     \
	"bandwidth|[kmgt]?flops|fps|[mun]s|secs?|seconds)([^a-z]|$)"

/* Each number after a word has its own series, but those from the COLUMNS_MOST-th on share one. */
enum { COLUMNS_MOST = 8, WORD_SIZE = 64, LABEL_REACH = 3 };
enum { VALUE_TIME = 2, VALUE_LINE_END = 4, VALUE_TEXT_END = 6 };

/* A program prints the same few words over and over, so each is matched once. */
struct vocabulary {
	regex_t units, labels;
	struct id_map meanings;
};

enum meaning { MEANS_NOTHING = 1, MEANS_UNIT = 2, MEANS_LABEL = 4 };

struct word {
	const char *end;
	uint64_t hash; /* 0 at the end of the line */
	unsigned meaning;
	bool is_number, fractional;
};

static unsigned meaning_of(struct vocabulary *vocabulary, const char *text)
{
	unsigned *meaning = id_map_add(&vocabulary->meanings, id_map_hash(1, text));

	if (!*meaning)
		*meaning = MEANS_NOTHING |
			   (regexec(&vocabulary->units, text, 0, NULL, 0) == 0 ? MEANS_UNIT : 0) |
			   (regexec(&vocabulary->labels, text, 0, NULL, 0) == 0 ? MEANS_LABEL : 0);
	return *meaning;
}

static struct word word_at(struct vocabulary *vocabulary, const char *at)
{
	at += strspn(at, SEPARATORS);

	size_t length = strcspn(at, SEPARATORS "\n");
	struct word word = {at + length};
	bool has_letter = false;

	for (size_t i = 0; i < length; i++) {
		word.hash = id_map_hash(word.hash, (char[]){at[i], '\0'});
		word.is_number |= isdigit((unsigned char)at[i]) != 0;
		word.fractional |= i && at[i - 1] == '.' && isdigit((unsigned char)at[i]);
		has_letter |= isalpha((unsigned char)at[i]) != 0;
	}
	if (has_letter && length < WORD_SIZE)
		word.meaning = meaning_of(vocabulary, memcpy((char[WORD_SIZE]){""}, at, length));
	return word;
}

static void add_line(struct vocabulary *vocabulary, struct result_list *list, const char *at,
		     uint32_t line)
{
	uint64_t label = 0;
	uint64_t column = 0;
	int reach = 0;
	bool after_time = false;

	for (struct word word = word_at(vocabulary, at), next; word.hash; word = next) {
		next = word_at(vocabulary, word.end);

		bool has_unit = (word.meaning | (next.is_number ? 0 : next.meaning)) & MEANS_UNIT;
		bool is_time = word.is_number && (has_unit || reach > 0);
		/* The unit may change with the number, as from s to ms. */
		bool is_its_unit = after_time && !word.is_number && word.meaning & MEANS_UNIT;

		if (!is_its_unit)
			result_list_add(list,
					(struct result_value){label * (COLUMNS_MOST + 1) + column,
							      is_time ? VALUE_TIME : word.hash,
							      .place = line,
							      .fractional = word.fractional});
		after_time = is_time;
		reach = is_time || is_its_unit       ? 0
			: word.meaning & MEANS_LABEL ? LABEL_REACH
						     : reach - 1;
		if (is_its_unit)
			continue;
		label = word.is_number ? label : word.hash;
		column = word.is_number ? MIN(column + 1, COLUMNS_MOST) : 0;
	}
	result_list_add(list, (struct result_value){label * (COLUMNS_MOST + 1) + column,
						    VALUE_LINE_END, .place = line});
}

/* What comes before a carriage return was overwritten, as a progress bar is. */
static const char *visible_part(const char *line, size_t length)
{
	const char *last = length ? memrchr(line, '\r', length - 1) : NULL;

	return last ? last + 1 : line;
}

void result_list_add_words(struct result_list *list, const char *text)
{
	struct vocabulary vocabulary = {.meanings.value_size = sizeof(unsigned)};
	int flags = REG_EXTENDED | REG_ICASE | REG_NOSUB;
	uint32_t line = 0;

	if (regcomp(&vocabulary.units, UNITS, flags) != 0 ||
	    regcomp(&vocabulary.labels, LABELS, flags) != 0)
		abort();
	list->text = text;
	for (size_t length = 0; *text; text += length + (text[length] == '\n')) {
		length = strcspn(text, "\n");
		if (text[length] || list->extent == LIST_WHOLE)
			add_line(&vocabulary, list, visible_part(text, length), ++line);
	}
	/* This is in the series of each line's first word, so that any further line differs. */
	if (list->extent == LIST_WHOLE)
		result_list_add(list, (struct result_value){.value = VALUE_TEXT_END});
	regfree(&vocabulary.units);
	regfree(&vocabulary.labels);
	id_map_clear(&vocabulary.meanings);
}
