/* The cells of a recording's rows that only a watched program has. */
#ifndef CLGANTT_FORMATS_PROGRAM_CELLS_H
#define CLGANTT_FORMATS_PROGRAM_CELLS_H

#include "clgantt/formats/recording/program_lines.h"

/* Room for the cell that lists all that a command may read and write. */
enum { ACCESS_CELL_SIZE = ACCESSES_MAX * 248 };

/* Each returns the end of the text, which may have no NUL yet. */
char *detail_cell_put(char *at, const struct command *command);
char *access_cell_put(char *at, struct access_list accesses);

bool detail_cell_read(const char *cell, const struct loaded_program *program,
		      struct command *command, struct error *error);
/* Gives the number of the list in the trace's `access_lists`. */
bool access_cell_read(const char *cell, struct loaded_program *program, uint32_t *number,
		      struct error *error);

#endif
