/* The `# key=value` lines of a recording, which describe a segment and its health. */
#ifndef CLGANTT_FORMATS_METADATA_H
#define CLGANTT_FORMATS_METADATA_H

#include "clgantt/trace/segment.h"
#include "clgantt/trace/sweep_log.h"

enum { RECORDING_FORMAT = 2 };

/* Writes as %XX what would break a line or a cell, and the characters in `also`. */
void metadata_escape(const char *text, const char *also, FILE *stream);
/* In place. */
char *metadata_unescape(char *text);

void metadata_write_segment(const struct segment *segment, FILE *stream);

/* Only the lines in which it differs from `before`. */
void metadata_write_health(const struct health *health, const struct health *before, FILE *stream);

void metadata_write_note(const char *note, FILE *stream);
/* Whether the line is a note. If so, the value becomes its text. */
bool metadata_read_note(const char *key, char *value);

/* A key that is not known is someone's comment, and changes nothing. The value may be changed. */
bool metadata_read(const char *key, char *value, struct segment *segment, struct health *health,
		   struct error *error);

/*
 * A sweep in a recording. Among the first segment's lines is one for each swept setting, and later
 * comes one for each combination, numbered from 1, with its status, its segment and any reason:
 *
 *     # sweep=groups 1 2 4
 *     # combination=2 measured 2
 */
struct loaded_sweep {
	struct sweep_log *log;
	unsigned recording; /* the recording that it belongs to, in a file that joins several */
	uint32_t segments_before;
	bool more; /* a later recording holds a sweep too */
};

void sweep_lines_write(const struct sweep *sweep, FILE *stream);
void sweep_lines_write_outcome(const struct sweep_log *log, unsigned combination, FILE *stream);

/* Any other key changes nothing. `segment` counts the file's segments before the current one. */
bool sweep_lines_read(const char *key, char *value, unsigned recording, uint32_t segment,
		      struct loaded_sweep *loaded, struct error *error);

#endif
