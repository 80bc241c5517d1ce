/* clgantt check: what a device and its driver really do. */
#include "clgantt/cli/subcommands.h"

#include "clgantt/base/text.h"
#include "clgantt/check/check.h"

#include <string.h>
#include <unistd.h>

static bool read_required(const struct invocation *call, unsigned *required, struct error *error)
{
	char list[sizeof(call->required)];
	char known[256] = "";
	char *rest = NULL;

	TEXT_SET(list, "%s", call->required);
	for (enum probe_id id = 0; id < PROBE_COUNT; id++)
		if (probes[id].yes_or_no)
			text_list(known, sizeof(known), probes[id].id);
	for (const char *name = strtok_r(list, ", ", &rest); name;
	     name = strtok_r(NULL, ", ", &rest)) {
		enum probe_id id = 0;

		while (id < PROBE_COUNT && strcmp(probes[id].id, name) != 0)
			id++;
		if (id == PROBE_COUNT || !probes[id].yes_or_no)
			return error_input(
				error,
				"--require: '%s' is not a probe that says yes or no; those are: %s",
				name, known);
		*required |= 1U << id;
	}
	return *required || !call->flags[FLAG_REQUIRE] ||
	       error_input(error, "--require needs one of: %s", known);
}

bool check_command(struct invocation *call, struct error *error)
{
	struct check_options options = {.timeout_ns = 30 * SECOND,
					.progress = isatty(STDERR_FILENO) ? stderr : NULL};
	struct settings settings;
	struct look look;
	struct check_report report;
	json_t *baseline = NULL;

	if (call->flags[FLAG_ALL] && call->chosen.given & OPTION_BIT(OPTION_DEVICE))
		return error_input(error, "give --device or --all, not both");
	if (!invocation_settings(call, &settings, error) ||
	    !invocation_look(call, call->out, &look, error) ||
	    !invocation_seconds(call, FLAG_TIMEOUT, &options.timeout_ns, error) ||
	    !read_required(call, &options.required, error) ||
	    (call->flags[FLAG_BASELINE] &&
	     !(baseline = saved_report_load(call->flags[FLAG_BASELINE], "a baseline", error))))
		return false;
	options.device = call->flags[FLAG_ALL] ? NULL : settings.device;

	bool ran = check_run(&options, &report, error);

	if (ran && baseline)
		saved_report_compare(baseline, &report, call->flags[FLAG_ALL]);
	json_decref(baseline);

	bool passed = ran && check_judge(&report, options.required, error);

	if (ran && call->flags[FLAG_JSON])
		check_print_json(&report, call->out);
	else if (ran)
		check_print_text(&report, &look.page);
	check_report_free(&report);
	return ran && invocation_flush(call, error) && passed;
}
