/* The subcommands that read a trace file: view, report and export. */
#include "clgantt/base/units.h"
#include "clgantt/cli/invocation.h"
#include "clgantt/report/export.h"
#include "clgantt/ui/loop.h"

#include <errno.h>
#include <string.h>
#include <strings.h>

static bool load(const struct invocation *call, struct archive *archive, struct error *error)
{
	const char *path = call->operands[0];
	const char *units = call->flags[FLAG_COMPUTE_UNITS];
	bool piped = strcmp(path, "-") == 0;
	struct draft draft = {.path = piped ? "standard input" : path};
	int64_t compute_units = 0;

	if (units && !units_parse_count(units, 1, COMPUTE_UNITS_MAX, &compute_units, error))
		return error_within(error, "--compute-units");

	FILE *file = piped ? stdin : fopen(path, "re");

	if (!file)
		return error_input(error, "cannot open %s: %s", path, strerror(errno));

	bool done = draft_read(
		&draft, file,
		(struct supplement){(uint32_t)call->chosen.groups, (unsigned)compute_units}, error);

	if (!piped)
		fclose(file);
	if (done)
		archive_adopt(archive, &draft);
	draft_free(&draft);
	return done;
}

bool report_command(struct invocation *call, struct error *error)
{
	struct archive archive = {0};
	struct look look;
	bool done = invocation_look(call, call->out, &look, error) && load(call, &archive, error);

	if (done)
		invocation_report(call, &archive, &look.page);
	archive_free(&archive);
	return done;
}

static bool write_export(const char *path, const struct archive *archive, bool svg,
			 struct error *error)
{
	FILE *file = fopen(path, "we");

	if (file)
		(svg ? export_svg : export_chrome)(archive, file);
	if (!file || (ferror(file) | fclose(file)))
		return error_set(error, "cannot write %s: %s", path, strerror(errno));
	return true;
}

bool export_command(struct invocation *call, struct error *error)
{
	const char *path = call->flags[FLAG_OUTPUT];
	const char *dot = path ? strrchr(path, '.') : NULL;
	struct archive archive = {0};

	if (!dot || (strcasecmp(dot, ".json") != 0 && strcasecmp(dot, ".svg") != 0))
		return error_input(error, "give -o a name that ends in .json, for Perfetto, or in "
					  ".svg, for a picture");
	if (invocation_same_file(path, call->operands[0]))
		return error_input(error, "%s is the trace itself; choose another name", path);

	bool done = load(call, &archive, error) &&
		    write_export(path, &archive, strcasecmp(dot, ".svg") == 0, error);

	invocation_print_notes(&archive);
	archive_free(&archive);
	return done;
}

bool view_command(struct invocation *call, struct error *error)
{
	struct settings settings;

	if (strcmp(call->operands[0], "-") == 0)
		return error_input(error, "view takes its keys from standard input; save the trace "
					  "to a file, or use: clgantt report -");

	struct monitor *monitor = invocation_settings(call, &settings, error)
					  ? monitor_new(IN_FILE, &settings, error)
					  : NULL;

	if (!monitor)
		return false;

	bool done = load(call, &monitor->archive, error);

	if (done) {
		TEXT_SET(monitor->subject, "%s", call->operands[0]);
		review_begin(monitor);
		done = loop_run(monitor, NULL, call->out, settings.ascii || !call->utf8, error);
	}
	monitor_free(monitor);
	return done;
}
