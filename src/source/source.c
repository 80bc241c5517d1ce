/* What all kinds of source have in common. */
#include "clgantt/source/source.h"

#include "clgantt/base/text.h"
#include "clgantt/check/check.h"

#include <stdlib.h>

void *source_new(size_t size, const struct source_ops *ops, const char *name)
{
	struct source *source = memory_zeroed(1, size);

	source->ops = ops;
	TEXT_SET(source->name, "%s", name);
	return source;
}

bool source_poll(struct source *source, struct error *error)
{
	source->request.refused = source->has_printed = false;
	return !source->ops->poll || source->ops->poll(source, error);
}

void source_free(struct source *source)
{
	struct error unused;

	if (!source)
		return;
	if (source->ops->release)
		source->ops->release(source);
	source_stop_recording(source, &unused);
	analysis_free(&source->analysis);
	trace_free(&source->trace);
	free(source);
}

bool source_start_recording(struct source *source, const char *path, bool replace,
			    struct error *error)
{
	return !path || (source->recorder = recorder_open(&source->trace, path, replace, error));
}

bool source_stop_recording(struct source *source, struct error *error)
{
	struct recorder *recorder = source->recorder;

	source->recorder = NULL;
	return !recorder || recorder_close(recorder, error);
}

bool source_use_facts(struct source *source, const char *path, struct error *error)
{
	return !path || saved_report_read_facts(path, &source->analysis.checked, error);
}

static const char *look_up_finding(const char *word, struct error *error)
{
	const struct finding_kind *kind = finding_kind_at(finding_number(word));

	if (!kind)
		error_input(error, "no finding is called '%s'; `clgantt findings` lists them",
			    word);
	return kind ? kind->id : NULL;
}

bool source_suppress(struct source *source, const char *path, struct error *error)
{
	return !path ||
	       (source->analysis.suppressions = suppressions_load(path, look_up_finding, error));
}
