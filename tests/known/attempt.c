/* Runs a case's command, checks what must hold of every report, and then the case's own claims. */
#include "attempt.h"

#include "claims.h"
#include "clgantt/base/text.h"
#include "export_figures.h"
#include "facts.h"
#include "process.h"
#include "wall_clock.h"

#include <stdlib.h>
#include <string.h>

enum { NAME_SIZE = 96, COMMAND_SIZE = 512, VARIABLES_MAX = 16 };

struct files {
	char live[NAME_SIZE], recording[NAME_SIZE], reopened[NAME_SIZE], export[NAME_SIZE],
		output[NAME_SIZE];
};

static struct files files_of(const struct known_case *known)
{
	struct files files = {""};

	TEXT_SET(files.live, "%s.json", known->name);
	TEXT_SET(files.recording, "%s.csv", known->name);
	TEXT_SET(files.reopened, "%s.reopened.json", known->name);
	TEXT_SET(files.export, "%s.perfetto.json", known->name);
	TEXT_SET(files.output, "%s.out", known->name);
	remove(files.live);
	remove(files.recording);
	remove(files.export);
	return files;
}

static void add_item(char list[ATTEMPT_TEXT_SIZE], const char *item)
{
	if (*item)
		text_append(list, ATTEMPT_TEXT_SIZE, "%s%s", *list ? "; " : "", item);
}

static bool run_step(struct attempt *attempt, const char *command, const char *const *environment,
		     const char *output, int status)
{
	char text[ATTEMPT_TEXT_SIZE];

	if (process_run(command, environment, output) == status)
		return true;
	TEXT_SET(text, "`%s` failed: %s", command, process_complaint());
	add_item(attempt->wrong, text);
	return false;
}

static void list_environment(const struct known_case *known, const char **environment)
{
	int count = 0;

	for (int i = 0; i < NEEDS_MAX && known->needs[i]; i++)
		for (const char *const *pair = fact_environment(known->needs[i]);
		     pair && *pair && count < VARIABLES_MAX; pair++)
			environment[count++] = *pair;
}

static bool run_command(struct attempt *attempt, const struct known_case *known,
			const char *const *environment, const struct files *files)
{
	char command[COMMAND_SIZE];

	if (strncmp(known->command, "run ", strlen("run ")) == 0) {
		TEXT_SET(command, "clgantt %s -d %s --json --record %s", known->command,
			 getenv("DEVICE"), files->recording);
		return run_step(attempt, command, environment, files->live, 0);
	}
	TEXT_SET(command, "clgantt watch --no-ui --json --report %s --record %s%s%s -- %s",
		 files->live, files->recording, known->flags ? " " : "",
		 known->flags ? known->flags : "", known->command);
	return run_step(attempt, command, environment, files->output, known->status);
}

static void check_time_adds_up(struct attempt *attempt, const json_t *report)
{
	json_t *time = json_object_get(report, "time");
	json_int_t total_ns = json_integer_value(value_at(time, "total_ns"));
	json_int_t parts_ns = 0;
	bool negative = false;
	const char *key = NULL;
	json_t *value = NULL;

	json_object_foreach(time, key, value)
	{
		parts_ns += strcmp(key, "total_ns") == 0 ? 0 : json_integer_value(value);
		negative |= json_integer_value(value) < 0;
	}
	if (total_ns <= 0 || negative || parts_ns != total_ns)
		add_item(attempt->wrong, "the parts of time do not add up to the total");
}

/* A recording keeps what was suppressed, so its report needs that flag again. */
static void check_recording(struct attempt *attempt, const struct known_case *known,
			    const struct files *files, const json_t *report)
{
	const char *suppress = known->flags ? strstr(known->flags, "--suppress") : NULL;
	char command[COMMAND_SIZE];

	TEXT_SET(command, "clgantt report %s%s--json %s", suppress ? suppress : "",
		 suppress ? " " : "", files->recording);
	if (!run_step(attempt, command, NULL, files->reopened, 0))
		return;

	json_t *reopened = json_load_file(files->reopened, 0, NULL);

	if (!json_equal(report, reopened))
		add_item(attempt->wrong, "the reopened recording gives another report");
	json_decref(reopened);
}

static bool has_claim_on(const struct known_case *known, const char *start)
{
	for (int i = 0; i < CLAIMS_MAX && known->claims[i]; i++) {
		const char *claim = claim_for_device(known->claims[i]);

		if (claim && strncmp(claim, start, strlen(start)) == 0)
			return true;
	}
	return false;
}

/* Adds the keys that claims may name beside the report's own. */
static void add_other_answers(struct attempt *attempt, const struct known_case *known,
			      const struct files *files, json_t *answers)
{
	char command[COMMAND_SIZE];

	json_object_set_new(answers, "own", figures_read(files->output));
	TEXT_SET(command, "clgantt export %s -o %s", files->recording, files->export);
	if (has_claim_on(known, "export.") && run_step(attempt, command, NULL, "export.out", 0))
		json_object_set_new(answers, "export", export_figures(files->export));
	TEXT_SET(command, "clgantt report %s", files->recording);
	if (has_claim_on(known, "text ") && run_step(attempt, command, NULL, "report.txt", 0)) {
		char *text = file_text("report.txt");

		json_object_set_new(answers, "text", json_string(text));
		free(text);
	}
}

static void check_claims(struct attempt *attempt, const struct known_case *known,
			 const json_t *answers)
{
	const json_t *findings = value_at(answers, "findings");

	for (size_t i = 0; i < json_array_size(findings); i++)
		text_list(attempt->found, sizeof(attempt->found),
			  text_at(json_array_get(findings, i), "id"));
	if (!*attempt->found)
		add_item(attempt->found, "no finding");
	for (int i = 0; i < CLAIMS_MAX && known->claims[i]; i++) {
		const char *claim = claim_for_device(known->claims[i]);

		if (!claim)
			continue;

		struct checked_claim checked = claim_check(claim, answers);

		add_item(attempt->expected, checked.expected);
		add_item(attempt->found, checked.found);
		if (!checked.holds)
			add_item(attempt->wrong, checked.expected);
	}
}

struct attempt attempt_case(const struct known_case *known)
{
	struct attempt attempt = {0};
	struct files files = files_of(known);
	struct load_sample before = load_sample();
	const char *environment[VARIABLES_MAX + 1] = {NULL};

	list_environment(known, environment);
	if (!run_command(&attempt, known, environment, &files))
		return attempt;

	bool busy = machine_was_busy(before);
	json_t *answers = json_load_file(files.live, 0, NULL);

	if (!answers) {
		add_item(attempt.wrong, "the report is not JSON");
		return attempt;
	}
	check_time_adds_up(&attempt, answers);
	check_recording(&attempt, known, &files, answers);
	add_other_answers(&attempt, known, &files, answers);
	if (known->one_by_one) {
		before = load_sample();
		json_object_set_new(answers, "wall",
				    wall_clock_figures(known, environment, answers));
		busy |= machine_was_busy(before);
	}

	/* No load excuses a failure of the checks above. */
	bool sound = !*attempt.wrong;

	check_claims(&attempt, known, answers);
	attempt.worth_repeating = sound && busy && *attempt.wrong;
	json_decref(answers);
	return attempt;
}
