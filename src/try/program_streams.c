/* Feeds the pipe of a run's input, and empties those of its output. */
#include "clgantt/try/program_streams.h"

#include "clgantt/base/units.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { CHUNK_BYTES = 1 << 16, PIPE_BYTES = 1 << 20 };

static void close_end(int *end)
{
	if (*end >= 0)
		close(*end);
	*end = -1;
}

/* Only clgantt's own end does not block. */
static bool open_pipe(int ends[2], int own, struct error *error)
{
	if (pipe2(ends, O_CLOEXEC) != 0)
		return error_set(error, "cannot make a pipe: %s", strerror(errno));
	fcntl(ends[own], F_SETFL, O_NONBLOCK);
	return true;
}

void replayed_input_open(struct replayed_input *input, int source)
{
	if (isatty(source)) {
		close(source);
		source = open("/dev/null", O_RDONLY | O_CLOEXEC);
	}
	*input = (struct replayed_input){source, lseek(source, 0, SEEK_CUR), .pipe = -1};
}

bool replayed_input_begin(struct replayed_input *input, int *descriptor, struct error *error)
{
	int ends[2];

	if (input->source < 0 || input->start >= 0) {
		lseek(input->source, input->start, SEEK_SET);
		*descriptor = fcntl(input->source, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
		return true;
	}
	if (!open_pipe(ends, 1, error))
		return false;
	*descriptor = ends[0];
	input->pipe = ends[1];
	input->given = 0;
	return true;
}

struct pollfd replayed_input_wanted(const struct replayed_input *input)
{
	if (input->pipe >= 0 && input->given == input->size && !input->ended)
		return (struct pollfd){input->source, POLLIN};
	return (struct pollfd){input->pipe, POLLOUT};
}

static bool read_more(struct replayed_input *input, struct error *error)
{
	if (input->size + CHUNK_BYTES > input->capacity) {
		input->capacity = 2 * (input->size + CHUNK_BYTES);
		input->kept = memory_resize(input->kept, input->capacity, 1);
	}

	ssize_t got = read(input->source, input->kept + input->size, CHUNK_BYTES);

	if (got < 0 && errno != EAGAIN && errno != EINTR)
		return error_set(error, "cannot read standard input: %s", strerror(errno));
	input->ended = !got;
	input->size += (size_t)MAX(got, 0);
	return input->size <= REPLAYED_BYTES_MAX ||
	       error_input(error,
			   "the program reads over %s from a pipe, which is too much to keep for "
			   "each run; give it a file with <",
			   units_bytes(REPLAYED_BYTES_MAX).text);
}

bool replayed_input_feed(struct replayed_input *input, struct error *error)
{
	if (input->given == input->size && !input->ended)
		return read_more(input, error);

	size_t left = input->size - input->given;
	ssize_t written = left ? write(input->pipe, input->kept + input->given, left) : 0;

	input->given += (size_t)MAX(written, 0);
	if (!left || (written < 0 && errno != EAGAIN))
		close_end(&input->pipe);
	return true;
}

void replayed_input_end(struct replayed_input *input)
{
	close_end(&input->pipe);
}

void replayed_input_close(struct replayed_input *input)
{
	close_end(&input->source);
	free(input->kept);
}

bool captured_output_open(struct captured_output *output, int *descriptor, struct error *error)
{
	int ends[2];

	*output = (struct captured_output){-1, memory_zeroed(CAPTURED_BYTES_MAX + 1, 1)};
	if (!open_pipe(ends, 0, error))
		return false;
	fcntl(ends[0], F_SETPIPE_SZ, PIPE_BYTES);
	output->pipe = ends[0];
	*descriptor = ends[1];
	return true;
}

/* It reads a pipe's worth at most, since the program may print faster than this reads. */
void captured_output_read(struct captured_output *output)
{
	char chunk[CHUNK_BYTES];

	for (int chunks = 0; output->pipe >= 0 && chunks < PIPE_BYTES / CHUNK_BYTES; chunks++) {
		ssize_t got = read(output->pipe, chunk, sizeof(chunk));

		if (!got)
			close_end(&output->pipe);
		if (got <= 0)
			return;
		for (const char *at = chunk; at < chunk + got; at++)
			if (output->size < CAPTURED_BYTES_MAX)
				output->text[output->size++] = (char)(*at ? *at : '\x7f');
			else
				output->rest = (output->rest + (unsigned char)*at + 1) *
					       UINT64_C(0x100000001b3);
	}
}

void captured_output_stop(struct captured_output *output)
{
	close_end(&output->pipe);
}

void captured_output_free(struct captured_output *output)
{
	close_end(&output->pipe);
	free(output->text);
}
