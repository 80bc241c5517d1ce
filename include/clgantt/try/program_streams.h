/* Gives every run of a program the same standard input, and keeps what each one prints. */
#ifndef CLGANTT_TRY_PROGRAM_STREAMS_H
#define CLGANTT_TRY_PROGRAM_STREAMS_H

#include "clgantt/base/error.h"

#include <poll.h>
#include <sys/types.h>

#define REPLAYED_BYTES_MAX (1024 * MIB)
#define CAPTURED_BYTES_MAX (4 * MIB)

/*
 * A file is read again from where it stood. A pipe is read only as far as a run asks, since it may
 * never end, and kept for the next run. A terminal gives /dev/null: no prompt would be seen.
 */
struct replayed_input {
	int source;  /* -1 if standard input is closed */
	off_t start; /* of a file; -1 for a pipe */
	char *kept;
	size_t size, capacity;
	bool ended;
	/* Of the current run. */
	int pipe; /* -1 unless there is more to give */
	size_t given;
};

/* It takes the descriptor over. */
void replayed_input_open(struct replayed_input *input, int source);
/* `descriptor` is for the next run, which closes it; it may be -1. */
bool replayed_input_begin(struct replayed_input *input, int *descriptor, struct error *error);
/* What to poll for before replayed_input_feed. */
struct pollfd replayed_input_wanted(const struct replayed_input *input);
bool replayed_input_feed(struct replayed_input *input, struct error *error);
void replayed_input_end(struct replayed_input *input);
void replayed_input_close(struct replayed_input *input);

/* Standard output or standard error of one run. */
struct captured_output {
	int pipe;   /* -1 once it has ended */
	char *text; /* its beginning, with no NUL inside */
	size_t size;
	uint64_t rest; /* a hash of what did not fit; 0 if all did */
};

/* `descriptor` is the end for the program. Free the capture after a failure, too. */
bool captured_output_open(struct captured_output *output, int *descriptor, struct error *error);
/* Takes what has come, and never waits. */
void captured_output_read(struct captured_output *output);
void captured_output_stop(struct captured_output *output);
void captured_output_free(struct captured_output *output);

#endif
