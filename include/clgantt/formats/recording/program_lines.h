/* What a recording says of a watched program: its call sites, accesses, hangs and leaks. */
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
void program_lines_write_state(const struct trace *trace, FILE *stream);

void program_lines_begin_recording(struct loaded_program *program);
/* A key that is not one of these lines' changes nothing. The value may be changed. */
bool program_lines_read(const char *key, char *value, struct loaded_program *program,
			struct error *error);
/* The trace's number for one of the current recording's sites. */
uint16_t program_lines_site(struct loaded_program *program, uint64_t number);

/* The same for call stacks and their frames; in stack_lines.c. */
struct written_stacks {
	size_t frame_count, count;
};

void stack_lines_write_new(const struct call_stacks *stacks, struct written_stacks *written,
			   FILE *stream);
bool stack_lines_read(const char *key, char *value, struct loaded_program *program,
		      struct error *error);
uint16_t stack_lines_number(const struct loaded_program *program, uint64_t number);

/* The same for how the program ended, what was in flight and what failed; in outcome_lines.c. */
void outcome_lines_write_opening(FILE *stream);
void outcome_lines_write(const struct outcome *outcome, FILE *stream);
bool outcome_lines_read(const char *key, char *value, struct loaded_program *program,
			struct error *error);

/* The shapes of launches, and the cell with a record's detail; in detail_cells.c. */
void shape_line_write(const struct launch_shapes *shapes, unsigned number, FILE *stream);
bool shape_line_read(char *rest, struct loaded_program *program, struct error *error);
/* Returns the end of the text. */
char *detail_cell_put(char *at, const struct command *command);
bool detail_cell_read(const char *cell, const struct loaded_program *program,
		      struct command *command, struct error *error);

/* Room for the cell that lists all that a command may read and write. */
enum { ACCESS_CELL_SIZE = ACCESSES_MAX * 248 };

/* Returns the end of the text. */
char *access_cell_put(char *at, struct access_list accesses);
/* Gives the number of the list in the program's `access_lists`. */
bool access_cell_read(const char *cell, struct loaded_program *program, uint32_t *number,
		      struct error *error);

#endif
