/*
 * A text file read once from start to end, so that it may be a pipe, through a buffer of fixed
 * size.
 */
#ifndef CLGANTT_FORMATS_TEXT_FILE_H
#define CLGANTT_FORMATS_TEXT_FILE_H

#include "clgantt/base/error.h"

enum { TEXT_LINE_MAX = 1 << 16, TEXT_BUFFER_BYTES = 4 * TEXT_LINE_MAX };

struct text_file {
	FILE *file;
	const char *path;
	uint64_t line;   /* the number of the last one taken */
	uint64_t fills;  /* how often the file has been read from */
	bool ended;      /* the buffer holds all that is left */
	bool terminated; /* the last line taken had a line break */
	char *at, *end;  /* what is not yet taken; a NUL follows */
	char buffer[TEXT_BUFFER_BYTES + 1];
};

/* The caller frees it. */
struct text_file *text_file_open(FILE *file, const char *path);

/* A second cursor at the same place. It is valid only until the original's buffer is refilled. */
struct text_file *text_file_copy(const struct text_file *input);

/* Fills the buffer for the first time, and passes a byte-order mark. */
bool text_file_start(struct text_file *input, struct error *error);

/* Makes sure that more than TEXT_LINE_MAX bytes are at hand, or all that is left. */
bool text_file_fill(struct text_file *input, struct error *error);

/*
 * Undoes what copying from a terminal or a web page adds: colour codes go, and a no-break space
 * becomes a blank unless it groups a number's digits.
 */
void text_file_make_plain(char *line);

/* The next line, made plain and without its break, which the caller may change; NULL at the end. */
bool text_file_line(struct text_file *input, char **line, struct error *error);

/* A copy of the whole lines among the next TEXT_LINE_MAX bytes, which the caller frees. */
char *text_file_peek(const struct text_file *input);

/* Puts the file and the line before an error's message, and returns false. */
bool text_file_blame(const struct text_file *input, struct error *error);

#endif
