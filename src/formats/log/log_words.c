/* Finds the numbers, the labels and the names in a line, however they are joined. */
#include "clgantt/formats/log/log_line.h"

#include "clgantt/formats/numbers.h"
#include "clgantt/formats/table/columns.h"

#include <ctype.h>
#include <string.h>

#define DIGITS "0123456789"
#define FILLERS                                                                                    \
	" time times timestamp stamp tick ticks t ts at is was value cl profiling command cmd "    \
	"ocl "

static const char *const label_words[LABEL_NONE] = {
	[LABEL_QUEUED] = " queued enqueued append appended ",
	[LABEL_SUBMIT] = " submit submitted submited submission ",
	[LABEL_START] = " start started begin running ",
	[LABEL_END] = " end ended stop stopped finish finished ",
	[LABEL_COMPLETE] = " complete completed ",
};

static bool is_among(const char *text, size_t length, const char *list)
{
	char padded[20] = " ";

	if (!length || length + 3 > sizeof(padded))
		return false;
	for (size_t i = 0; i < length; i++)
		padded[i + 1] = (char)tolower((unsigned char)text[i]);
	padded[length + 1] = ' ';
	return strstr(list, padded);
}

bool log_word_is(const struct log_word *word, const char *list)
{
	return is_among(word->text, strlen(word->text), list);
}

static bool is_digit(char byte)
{
	return byte >= '0' && byte <= '9';
}

static bool is_letter(char byte)
{
	return isalpha((unsigned char)byte) || byte == '_' || (unsigned char)byte >= 0x80;
}

/* The start of the part that ends at `end`, in snake_case or in camelCase. */
static size_t part_before(const char *text, size_t end)
{
	size_t at = end - 1;

	while (at && text[at - 1] != '_' && is_digit(text[at - 1]) == is_digit(text[at]) &&
	       !(isupper((unsigned char)text[at]) &&
		 (islower((unsigned char)text[at - 1]) || islower((unsigned char)text[at + 1]))))
		at--;
	return at;
}

/* A label may have fillers and a unit round it, as in E1StartTime or time_end_us. */
static void classify_name(struct log_word *word)
{
	const char *text = word->text;
	size_t end = strlen(text);

	word->unit = (int16_t)cell_unit_named(text, end);
	word->type = word->unit >= 0 ? WORD_UNIT : WORD_FILLER;
	while (word->type != WORD_UNIT && end) {
		size_t at = text[end - 1] == '_' ? end - 1 : part_before(text, end);
		enum time_label label = 0;

		while (label < LABEL_NONE && !is_among(text + at, end - at, label_words[label]))
			label++;
		if (label < LABEL_NONE && word->type == WORD_FILLER) {
			word->type = WORD_LABEL;
			word->label = (uint8_t)label;
		} else if (word->type == WORD_FILLER && cell_unit_named(text + at, end - at) >= 0) {
			word->unit = (int16_t)cell_unit_named(text + at, end - at);
		} else if (word->type == WORD_FILLER && is_digit(text[at]) && !text[end]) {
			word->index = text + at;
		} else if (text[at] != '_' && !is_among(text + at, end - at, FILLERS)) {
			/* queued_to_start and start_end are lengths of time. */
			bool spans = label < LABEL_NONE || is_among(text + at, end - at, " to ");

			word->prefix = (uint8_t)MIN(end, UINT8_MAX);
			word->type = word->type == WORD_LABEL && !spans ? WORD_LABEL : WORD_NAME;
			break;
		}
		end = at;
	}
	if (word->type == WORD_FILLER && word->index)
		word->type = WORD_NAME;
}

/* The bytes of a separator that the number goes on after; else 0. */
static size_t separator_at(const char *at, bool spaced)
{
	size_t space = spaced ? cell_spacer_at(at) : 0;

	if (space && strspn(at + space, DIGITS) == 3)
		return space;
	return *at && strchr(".,'", *at) && is_digit(at[1]);
}

/* C prints "e+07", and Java "E7". */
static size_t exponent_length(const char *at)
{
	if (tolower((unsigned char)*at) != 'e')
		return 0;

	size_t first = at[1] == '+' || at[1] == '-' ? 2 : 1;

	return is_digit(at[first]) ? first + strspn(at + first, DIGITS) : 0;
}

/* "1 000" is one number after a colon, and "1 000 000" anywhere. "kernel 1 250 (start)" has two. */
static size_t number_length(const char *at, bool after_colon)
{
	size_t length = (*at == '-') + strspn(at + (*at == '-'), DIGITS);
	size_t first = separator_at(at + length, true);
	bool spaced =
		length <= 3 && first &&
		(after_colon ||
		 separator_at(at + length + first + MIN(strspn(at + length + first, DIGITS), 3),
			      true));

	for (size_t more = 0; (more = separator_at(at + length, spaced));)
		length += more + strspn(at + length + more, DIGITS);
	return length + exponent_length(at + length);
}

/* 12:00:01.250 or 2024-01-02; else 0. */
static size_t clock_length(const char *at)
{
	size_t digits = strspn(at, DIGITS);

	if (!digits || digits > 4 || !at[digits] || !strchr(":-/", at[digits]) ||
	    strspn(at + digits + 1, DIGITS) != 2)
		return 0;
	return strspn(at, DIGITS ":-/.T");
}

static size_t name_length(const char *at)
{
	size_t length = 0;

	while (is_letter(at[length]) || is_digit(at[length]) ||
	       (at[length] == ':' && at[length + 1] == ':') ||
	       (length && at[length - 1] == ':' && at[length] == ':')) {
		if (strncmp(at + length, "\xc2\xa0", 2) == 0 || at[length] == '\xe2')
			break;
		length++;
	}
	return length;
}

/* The bytes of a mark between words. From U+2000 on come spaces, dashes, quotes and arrows. */
static size_t take_mark(const char *at, struct log_word *next)
{
	bool wide = *at == '\xe2' && at[1] && at[2];

	next->after_colon |= *at == ':' || *at == '=';
	next->after_bracket |= *at == '(' || *at == '[';
	next->after_dash |= *at == '-' || *at == '>' || strncmp(at, "→", 3) == 0;
	next->after_break |= *at == ',' || *at == ';' || *at == '|' || *at == '\t';
	/* A code that erases or moves, as progress bars print. */
	if (*at == '\033' && at[1] == '[')
		return 2 + strspn(at + 2, DIGITS ";") +
		       (isalpha((unsigned char)at[2 + strspn(at + 2, DIGITS ";")]) != 0);
	return wide ? 3 : strncmp(at, "\xc2\xa0", 2) == 0 ? 2 : 1;
}

/* Only a unit or a label may touch a number, as in "5us" or "5end". "5a7" is one word. */
static bool may_follow_number(const char *at)
{
	char text[64] = "";
	struct log_word next = {text};
	size_t length = name_length(at);

	if (!is_letter(*at) || !length)
		return true;
	if (*at == '_' || length >= sizeof(text))
		return false;
	memcpy(text, at, length);
	classify_name(&next);
	return next.type != WORD_NAME;
}

/* The length of the word that begins here; 0 for a mark. */
static size_t measure(const char *at, bool touches, struct log_word *word)
{
	word->type = WORD_NAME;
	if (at[0] == '0' && tolower((unsigned char)at[1]) == 'x') {
		word->type = WORD_HANDLE;
	} else if (clock_length(at)) {
		word->type = WORD_CLOCK;
		return clock_length(at);
	} else if (is_digit(*at) || (*at == '-' && is_digit(at[1]) && word->after_colon) ||
		   (*at == '.' && is_digit(at[1]) && !touches)) {
		size_t length = number_length(at, word->after_colon);

		if (!may_follow_number(at + length))
			return length + name_length(at + length);
		word->type = WORD_NUMBER;
		return length;
	}
	return *at == ':' ? 0 : name_length(at);
}

/* In "start 2: 100", the 2 numbers the command and is not a time. */
static void mark_indices(struct log_words *words)
{
	struct log_word *label = NULL;

	for (struct log_word *word = words->each; word < words->each + words->count; word++) {
		if (label && word->type == WORD_NUMBER && !word->after_colon &&
		    word[1].after_colon) {
			word->type = WORD_INDEX;
			label->index = word->text;
		}
		if (word->type != WORD_FILLER && word->type != WORD_UNIT)
			label = word->type == WORD_LABEL ? word : NULL;
	}
}

static bool is_odd_number(const struct log_words *words, const struct log_word *word)
{
	if (word->type == WORD_HANDLE)
		return !words->hex_is_no_time;
	return word->type == WORD_NAME &&
	       (!is_letter(*word->text) || cell_is_hexadecimal(word->text));
}

/*
 * Where a time belongs, a word such as 0x1f or 12o4 is a number, to be read whole or refused. That
 * is after "start:", before "(start)", or after each of several labels.
 */
static void mark_odd_numbers(struct log_words *words)
{
	struct log_word *last = NULL; /* that follows a label */
	bool labelled = false;

	for (struct log_word *word = words->each; word < words->each + words->count; word++) {
		const struct log_word *next = word + 1 + (word[1].type == WORD_UNIT);
		bool odd = is_odd_number(words, word);

		if (odd && ((labelled && word->after_colon) ||
			    (next->type == WORD_LABEL && next->after_bracket)))
			word->type = WORD_NUMBER;
		if (labelled && !word->after_break && (odd || word->type == WORD_NUMBER)) {
			if (last)
				last->type = word->type = WORD_NUMBER;
			last = word;
		}
		if (word->type != WORD_FILLER && word->type != WORD_UNIT &&
		    word->type != WORD_INDEX)
			labelled = word->type == WORD_LABEL;
	}
}

void log_words_split(struct log_words *words, const char *line)
{
	struct log_word word = {0};
	char *text = words->texts;

	words->count = 0;
	for (const char *at = line; *at;) {
		size_t length = measure(at, at > line && !strchr(" \t:=([", at[-1]), &word);

		if (!length) {
			at += take_mark(at, &word);
			continue;
		}
		word.text = memcpy(text, at, length);
		word.unit = UNIT_UNSTATED;
		text[length] = '\0';
		text += length + 1;
		at += length;
		if (word.type == WORD_NAME && is_letter(*word.text))
			classify_name(&word);
		words->each[words->count++] = word;
		word = (struct log_word){0};
	}
	words->each[words->count] = (struct log_word){"", .type = WORD_NAME, .unit = UNIT_UNSTATED};
	mark_indices(words);
	mark_odd_numbers(words);
}
