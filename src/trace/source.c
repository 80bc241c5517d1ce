#include "clgantt/trace/source.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>

struct source *source_open(FILE *file, const char *path)
{
	struct source *source = memory_zeroed(1, sizeof(*source));

	source->file = file;
	source->path = path;
	source->at = source->end = source->buffer;
	return source;
}

bool source_fill(struct source *source, struct error *error)
{
	size_t kept = (size_t)(source->end - source->at);

	if (source->ended || kept > SOURCE_LINE_MAX + 1)
		return true;
	memmove(source->buffer, source->at, kept);

	size_t added = fread(source->buffer + kept, 1, SOURCE_BUFFER_BYTES - kept, source->file);

	source->at = source->buffer;
	source->end = source->buffer + kept + added;
	*source->end = '\0';
	source->ended = kept + added < SOURCE_BUFFER_BYTES;
	if (ferror(source->file))
		return error_input(error, "cannot read %s: %s", source->path, strerror(errno));
	if (memchr(source->buffer + kept, '\0', added))
		return error_input(error,
				   "%s holds NUL bytes, as a workbook, an archive or UTF-16 does; "
				   "save it as CSV in UTF-8",
				   source->path);
	return true;
}

bool source_start(struct source *source, struct error *error)
{
	if (!source_fill(source, error))
		return false;
	if (strncmp(source->at, "\xef\xbb\xbf", 3) == 0)
		source->at += 3;
	return true;
}

bool source_line(struct source *source, char **line, struct error *error)
{
	*line = NULL;
	if (!source_fill(source, error))
		return false;
	if (source->at == source->end)
		return true;

	char *stop = source->at + strcspn(source->at, "\r\n");

	source->line++;
	if (stop - source->at > SOURCE_LINE_MAX) {
		error_input(error, "the line is longer than the limit of %d bytes",
			    SOURCE_LINE_MAX);
		return source_blame(source, error);
	}
	*line = source->at;
	source->terminated = *stop;
	source->at = stop + source->terminated + (stop[0] == '\r' && stop[1] == '\n');
	*stop = '\0';
	return true;
}

bool source_blame(const struct source *source, struct error *error)
{
	return error_within(error, "%s:%" PRIu64, source->path, MAX(source->line, 1));
}
