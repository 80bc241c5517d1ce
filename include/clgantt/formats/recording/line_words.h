/* The words of a recording's lines on a watched program, which blanks separate. */
#ifndef CLGANTT_FORMATS_LINE_WORDS_H
#define CLGANTT_FORMATS_LINE_WORDS_H

#include "clgantt/formats/recording/program_lines.h"

/* The largest count or duration that a line may give. */
#define LINE_COUNT_MAX (INT64_C(1) << 56)

/* With a blank before it. A dash stands for an empty one. */
void write_word(const char *text, FILE *stream);
void write_frame(const struct frame *frame, FILE *stream);

/* Each takes the next word from `rest`, which is NULL after the last. */
bool next_text(char **rest, char *text, size_t size, struct error *error);
bool next_count(char **rest, int64_t most, int64_t *count, struct error *error);
bool next_choice(char **rest, const char *const *words, int64_t *index, struct error *error);
bool next_frame(char **rest, struct frame *frame, struct error *error);

/* Reads the value of the lines that have this key. */
struct line_reader {
	const char *key;
	bool (*read)(char *rest, struct loaded_program *program, struct error *error);
};

/* The last reader's key is NULL. A line whose key no reader has changes nothing. */
bool line_read_by_key(const struct line_reader *readers, const char *key, char *value,
		      struct loaded_program *program, struct error *error);

#endif
