/* clgantt export: a trace file for Perfetto, or as a picture. */
#include "clgantt/base/whole_file.h"
#include "clgantt/cli/subcommands.h"
#include "clgantt/report/exports.h"
#include "clgantt/report/readouts.h"

#include <string.h>

static void print_svg(const void *analysis, FILE *stream)
{
	export_svg(analysis, stream);
}

static void print_perfetto(const void *analysis, FILE *stream)
{
	export_perfetto(analysis, stream);
}

/* A report has these in its body, where an export has no place for them. */
static void note_what_is_missing(const struct analysis *analysis, struct trace *trace)
{
	uint64_t noted = 0;
	uint64_t dropped = 0;
	uint64_t invalid = 0;
	bool drawable = false;
	char caveats[128];

	for (size_t i = 0; i < analysis->result_count; i++) {
		const struct result *result = analysis->results[i];
		const struct finding *findings = result->diagnosis.findings;

		dropped += result->health.dropped;
		invalid += result->figures.invalid;
		drawable |= result->device->history.end > 0;
		for (unsigned at = 0; at < result->diagnosis.count; at++)
			if (findings[at].kind->weight == WEIGHT_ALARM &&
			    !(noted & FINDING_BIT(findings[at].number)))
				trace_note(trace, "%s: %s", findings[at].kind->id,
					   findings[at].text);
		noted |= diagnosis_set(&result->diagnosis);
	}
	readout_caveats(&(struct segment){0}, dropped, invalid, caveats, sizeof(caveats));
	if (*caveats)
		trace_note(trace, "commands: %s", caveats);
	if (!drawable)
		trace_note(trace, "no command has times that can be drawn, so the export is empty");
}

bool export_command(struct invocation *call, struct error *error)
{
	const char *path = call->flags[FLAG_OUTPUT];
	const char *dot = path ? strrchr(path, '.') : NULL;

	if (!dot || (strcasecmp(dot, ".json") != 0 && strcasecmp(dot, ".svg") != 0))
		return error_input(error, "give -o a name that ends in .json, for Perfetto, or in "
					  ".svg, for a picture");

	struct source *source = invocation_open_file(call, call->operands[0], error);

	if (!source)
		return false;

	bool done =
		whole_file_write(path, strcasecmp(dot, ".svg") == 0 ? print_svg : print_perfetto,
				 &source->analysis, error);

	note_what_is_missing(&source->analysis, &source->trace);
	invocation_print_notes(&source->trace);
	source_free(source);
	return done;
}
