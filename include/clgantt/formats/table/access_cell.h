/* A recording's cell that lists what a command may read and write. */
#ifndef CLGANTT_FORMATS_ACCESS_CELL_H
#define CLGANTT_FORMATS_ACCESS_CELL_H

#include "clgantt/formats/recording/program_lines.h"

/* Room for the longest list. */
enum { ACCESS_CELL_SIZE = ACCESSES_MAX * 240 };

/* Returns the end of the text. */
char *access_cell_put(char *at, struct access_list accesses);
/* Gives the number of the list in the program's `access_lists`. */
bool access_cell_read(const char *cell, struct loaded_program *program, uint32_t *number,
		      struct error *error);

#endif
