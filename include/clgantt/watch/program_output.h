/*
 * What a program prints while the screen is up. It writes to a terminal of its own, which a relay
 * process copies to a file; so it neither waits for the viewer nor dies with it.
 */
#ifndef CLGANTT_WATCH_PROGRAM_OUTPUT_H
#define CLGANTT_WATCH_PROGRAM_OUTPUT_H

#include "clgantt/base/error.h"
#include "clgantt/config/config_file.h"

#include <sys/types.h>

struct program_output {
	int terminal; /* for the program; close it once that has started */
	int file;
	pid_t relay;
	char path[PATH_SIZE];
	off_t shown;
	enum { IN_TEXT, AFTER_RETURN, AFTER_ESCAPE, IN_SEQUENCE, IN_STRING } state;
};

bool program_output_open(struct program_output *output, struct error *error);
/* Adds what is new to the end of `text`, without its escape sequences; false if nothing is. */
bool program_output_follow(struct program_output *output, char *text, size_t size);
/*
 * Copies all output to a stream, and removes the file. If more may yet come, or the user may not
 * have seen the copy, it keeps the file and returns false.
 */
bool program_output_hand_over(struct program_output *output, FILE *stream);

#endif
