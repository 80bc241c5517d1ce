/*
 * A text file read once from start to end, so that it may be a pipe, through a buffer of fixed
 * size.
 */
#ifndef CLGANTT_TRACE_SOURCE_H
#define CLGANTT_TRACE_SOURCE_H

#include "clgantt/base/error.h"

enum { SOURCE_LINE_MAX = 1 << 16, SOURCE_BUFFER_BYTES = 4 * SOURCE_LINE_MAX };

struct source {
	FILE *file;
	const char *path;
	uint64_t line;   /* the number of the last one taken */
	bool ended;      /* the buffer holds all that is left */
	bool terminated; /* the last line taken had a line break */
	char *at, *end;  /* what is not yet taken; a NUL follows */
	char buffer[SOURCE_BUFFER_BYTES + 1];
};

/* The caller frees it. */
struct source *source_open(FILE *file, const char *path);

/* Fills the buffer for the first time, and passes a byte-order mark. */
bool source_start(struct source *source, struct error *error);

/* Makes sure that more than SOURCE_LINE_MAX bytes are at hand, or all that is left. */
bool source_fill(struct source *source, struct error *error);

/* The next line, without its break, which the caller may change; NULL at the end. */
bool source_line(struct source *source, char **line, struct error *error);

/* Puts the file and the line before an error's message, and returns false. */
bool source_blame(const struct source *source, struct error *error);

#endif
