/* What a recording says of a watched program: its call sites, hangs, leaks and end. */
#ifndef CLGANTT_FORMATS_PROGRAM_LINES_H
#define CLGANTT_FORMATS_PROGRAM_LINES_H

#include "clgantt/base/error.h"
#include "clgantt/trace/trace.h"

/* Reads those lines straight into the trace. */
struct loaded_program {
	struct trace *trace;
	struct id_map lists_by_cell; /* by a hash of its text: a loop repeats the same few cells */
	unsigned site_base, last_site; /* each of several joined recordings counts sites from 1 */
	uint64_t unclosed;             /* recordings whose last lines have not come */
	/* The trace's numbers of the current recording's frames and stacks. */
	struct id_map frames, stacks;
	/* The trace's number for each shape of the current recording. */
	uint16_t shapes[LAUNCH_SHAPES_MAX + 1];
};

void program_lines_write_site(const struct call_sites *sites, unsigned number, FILE *stream);
void program_lines_write_shape(const struct launch_shapes *shapes, unsigned number, FILE *stream);
void program_lines_write_state(const struct trace *trace, FILE *stream);

void program_lines_begin_recording(struct loaded_program *program);
/* A key that is not one of these lines' changes nothing. The value may be changed. */
bool program_lines_read(const char *key, char *value, struct loaded_program *program,
			struct error *error);
/* The trace's number for one of the current recording's sites. */
uint16_t program_lines_site(struct loaded_program *program, uint64_t number);
/* Takes such a number as the next word of a line; see line_words.h. */
bool next_site(char **rest, struct loaded_program *program, uint16_t *site, struct error *error);

/* stack_lines.c: call stacks and their frames. */

struct written_stacks {
	size_t frame_count, count;
};

void stack_lines_write_new(const struct call_stacks *stacks, struct written_stacks *written,
			   FILE *stream);
bool stack_lines_read(const char *key, char *value, struct loaded_program *program,
		      struct error *error);
uint16_t stack_lines_number(const struct loaded_program *program, uint64_t number);

/* outcome_lines.c: how the program ended, what was in flight and what failed. */

void outcome_lines_write_opening(FILE *stream);
void outcome_lines_write(const struct outcome *outcome, FILE *stream);
bool outcome_lines_read(const char *key, char *value, struct loaded_program *program,
			struct error *error);

#endif
