/* Reads a file through one buffer, a line at a time. */
#include "clgantt/formats/text_file.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <string.h>

#define DIGITS "0123456789"
#define NO_BREAK_SPACE "\xc2\xa0"
/* The first bytes of a colour code and of a no-break space. */
#define NOT_PLAIN "\033\xc2"

struct text_file *text_file_open(FILE *file, const char *path)
{
	struct text_file *input = memory_zeroed(1, sizeof(*input));

	input->file = file;
	input->path = path;
	input->at = input->end = input->buffer;
	return input;
}

struct text_file *text_file_copy(const struct text_file *input)
{
	struct text_file *copy = memory_copy(input, 1, sizeof(*input));

	copy->at = copy->buffer + (input->at - input->buffer);
	copy->end = copy->buffer + (input->end - input->buffer);
	return copy;
}

bool text_file_fill(struct text_file *input, struct error *error)
{
	size_t kept = (size_t)(input->end - input->at);

	if (input->ended || kept > TEXT_LINE_MAX + 1)
		return true;
	memmove(input->buffer, input->at, kept);

	size_t added = fread(input->buffer + kept, 1, TEXT_BUFFER_BYTES - kept, input->file);

	input->fills++;
	input->at = input->buffer;
	input->end = input->buffer + kept + added;
	*input->end = '\0';
	input->ended = kept + added < TEXT_BUFFER_BYTES;
	if (ferror(input->file))
		return error_input(error, "cannot read %s: %s", input->path, strerror(errno));
	if (memchr(input->buffer + kept, '\0', added))
		return error_input(error,
				   "%s holds NUL bytes, as a workbook, an archive or UTF-16 does; "
				   "save it as CSV in UTF-8",
				   input->path);
	return true;
}

bool text_file_start(struct text_file *input, struct error *error)
{
	if (!text_file_fill(input, error))
		return false;
	if (strncmp(input->at, "\xef\xbb\xbf", 3) == 0)
		input->at += 3;
	return true;
}

/* The bytes of a terminal's colour code; else 0. */
static size_t colour_code_at(const char *at)
{
	size_t length = strncmp(at, "\033[", 2) == 0 ? 2 + strspn(at + 2, DIGITS ";") : 0;

	return length && at[length] == 'm' ? length + 1 : 0;
}

void text_file_make_plain(char *line)
{
	char *to = strpbrk(line, NOT_PLAIN);

	if (!to)
		return;
	for (const char *at = to; *at;) {
		bool is_space = strncmp(at, NO_BREAK_SPACE, 2) == 0;
		bool groups_digits = is_space && to > line && isdigit((unsigned char)to[-1]) &&
				     strspn(at + 2, DIGITS) == 3;

		if (colour_code_at(at)) {
			at += colour_code_at(at);
		} else if (is_space && !groups_digits) {
			*to++ = ' ';
			at += 2;
		} else {
			*to++ = *at++;
		}
	}
	*to = '\0';
}

bool text_file_line(struct text_file *input, char **line, struct error *error)
{
	*line = NULL;
	if (!text_file_fill(input, error))
		return false;
	if (input->at == input->end)
		return true;

	char *plain_end = input->at + strcspn(input->at, "\r\n" NOT_PLAIN);
	char *stop = *plain_end == '\n' ? plain_end : plain_end + strcspn(plain_end, "\r\n");

	input->line++;
	if (stop - input->at > TEXT_LINE_MAX) {
		error_input(error, "the line is longer than the limit of %d bytes", TEXT_LINE_MAX);
		return text_file_blame(input, error);
	}
	*line = input->at;
	input->terminated = *stop;
	input->at = stop + input->terminated + (stop[0] == '\r' && stop[1] == '\n');
	*stop = '\0';
	if (plain_end < stop)
		text_file_make_plain(*line);
	return true;
}

char *text_file_peek(const struct text_file *input)
{
	size_t length = MIN((size_t)(input->end - input->at), TEXT_LINE_MAX);
	bool is_all = input->ended && input->at + length == input->end;

	while (!is_all && length && !strchr("\r\n", input->at[length - 1]))
		length--;
	return memcpy(memory_zeroed(length + 1, 1), input->at, length);
}

bool text_file_blame(const struct text_file *input, struct error *error)
{
	return error_within(error, "%s:%" PRIu64, input->path, MAX(input->line, 1));
}
