/* Opens a trace file, and reads and analyses all of it. */
#include "clgantt/source/sources.h"

#include "clgantt/base/text.h"

#include <errno.h>
#include <string.h>

struct source *file_source_open(const char *path, struct supplement supplement, struct error *error)
{
	static const struct source_ops ops = {.without_screen = "clgantt report"};
	bool piped = strcmp(path, "-") == 0;
	FILE *file = piped ? stdin : fopen(path, "re");

	if (!file) {
		error_input(error, "cannot open %s: %s", path, strerror(errno));
		return NULL;
	}

	struct source *source = source_new(sizeof(*source), &ops, piped ? "standard input" : path);

	source->state = SOURCE_ENDED;
	TEXT_SET(source->detail, "FILE");
	analysis_start(&source->analysis, &source->trace, true);

	bool done = source_suppress(source, supplement.suppress, error) &&
		    source_use_facts(source, supplement.device_facts, error) &&
		    trace_file_read(file, piped ? source->name : path, supplement, &source->trace,
				    error);

	if (!piped)
		fclose(file);
	if (done)
		return source;
	source_free(source);
	return NULL;
}
