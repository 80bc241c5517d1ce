/* Opens each of the three kinds of source. Each function returns NULL on error. */
#ifndef CLGANTT_SOURCE_SOURCES_H
#define CLGANTT_SOURCE_SOURCES_H

#include "clgantt/formats/trace_file.h"
#include "clgantt/source/source.h"
#include "clgantt/watch/program.h"

#include <stdio.h>

/* clgantt's own kernels. `chosen` overrides the user's defaults. They start at the first poll. */
struct source *worker_source_open(const struct settings *chosen, struct error *error);

/*
 * A user's program, which starts at the first poll. `on_screen` keeps its output off the terminal,
 * in the source's `output`. `order` is the first value of the source's `order`.
 */
struct source *program_source_open(char **words, bool on_screen, unsigned order,
				   struct error *error);

/* Its id is 0 until it has started. */
struct program *program_source_program(struct source *source);

/* Stops listening, even if the program runs on, and copies any output that was kept to `out`. */
void program_source_finish(struct source *source, FILE *out);

/* A trace file; "-" is standard input. The source has ended as soon as it is open. */
struct source *file_source_open(const char *path, struct supplement supplement,
				struct error *error);

#endif
