/* What one line of a log says about a command. */
#ifndef CLGANTT_FORMATS_LOG_LINE_H
#define CLGANTT_FORMATS_LOG_LINE_H

#include "clgantt/base/names.h"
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
	bool hex_is_no_time; /* the log has decimal times, so 0x begins a handle or an address */
	size_t count;
	struct log_word each[TEXT_LINE_MAX + 1];
	char texts[2 * TEXT_LINE_MAX + 2];
};

/* Splits a line into words and numbers, and tells which words label a time. */
void log_words_split(struct log_words *words, const char *line);

/* `list` has blanks round each of its words, which are in small letters. */
bool log_word_is(const struct log_word *word, const char *list);

/* A stamped state is a line such as "1154969330166 | event 1 | running". */
enum pairing { LABEL_THEN_NUMBER, NUMBER_THEN_LABEL, STAMPED_STATE, NO_PAIRS };

struct log_time {
	const char *text; /* NULL if it is not given */
	int unit;         /* as column_find gives it */
};

/* The texts last until the next line is split, and are NULL where the line does not give them. */
struct log_clause {
	enum pairing pairing; /* the same in all clauses of a line */
	struct log_time times[LABEL_NONE];
	unsigned labels;  /* a bit for each of the times that is given */
	uint64_t subject; /* equal on the lines of one command; 0 if the line names none */
	char name[NAME_BYTES_MAX + 1];
	bool on_host;   /* its times are the host's */
	bool is_kernel; /* whatever its name sounds like */
	bool is_named;  /* the line says that `name` is a name, or it is that of a transfer */
	bool has_several_starts; /* more than one number follows that label */
	bool begins_section; /* it only names the queue or the device of the commands below it */
	const char *queue, *device, *id;
	const char *waiting_id; /* with `id`, of a line such as "event 1 -> event 3" */
};

/*
 * Reads the words from `*from` on, up to where another command begins, and moves `*from` there.
 * `clause` holds the one before. Fails where it is not clear whether labels come before or after
 * their numbers.
 */
bool log_line_read(const struct log_words *words, size_t *from, struct log_clause *clause,
		   struct error *error);

#endif
