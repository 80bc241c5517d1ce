/* Splits a line of a log into words and numbers, and knows the words that label a time. */
#ifndef CLGANTT_FORMATS_LOG_WORDS_H
#define CLGANTT_FORMATS_LOG_WORDS_H

#include "clgantt/formats/text_file.h"

/* In the order of a command's life. */
enum time_label { LABEL_QUEUED, LABEL_SUBMIT, LABEL_START, LABEL_END, LABEL_COMPLETE, LABEL_NONE };

enum word_type {
	WORD_NAME,
	WORD_NUMBER,
	WORD_HANDLE, /* 0x55a9c7e51e70 */
	WORD_CLOCK,  /* a time of day, or a date */
	WORD_INDEX,  /* the 0 in "start[0] = 100" */
	WORD_LABEL,
	WORD_UNIT,
	WORD_FILLER /* "time", "at" and the like, which may stand between a label and its number */
};

struct log_word {
	const char *text;
	const char *index; /* of a label, the digits that end it: "2" in start2; else NULL */
	uint8_t type, label;
	int16_t unit; /* as column_find gives it: its own, or that of a number's or a label's end */
	uint8_t prefix; /* of a label, the bytes that name its command: 2 in "E1Start" */
	/* What stands between it and the word before. */
	bool after_colon, after_bracket, after_dash, after_break;
};

struct log_words {
	size_t count;
	struct log_word each[TEXT_LINE_MAX + 1];
	char texts[2 * TEXT_LINE_MAX + 2];
};

void log_words_split(struct log_words *words, const char *line);

/* `list` has blanks round each of its words, which are in small letters. */
bool log_word_is(const struct log_word *word, const char *list);

#endif
