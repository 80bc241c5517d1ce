/* The manual and the completion against the tables that they describe. */
#include "../support/shell.h"
#include "../support/test.h"
#include "clgantt/check/probe.h"
#include "clgantt/cli/subcommands.h"
#include "clgantt/formats/table/columns.h"
#include "clgantt/ui/keys.h"

/* As the source has it, less the escapes. */
static const char *page(const char *path)
{
	return shell("sed 's/\\\\f[BIR]//g; s/\\\\-/-/g; s/$/ /' tree/%s", path)->out;
}

static void assert_entry(const char *text, const char *before, const char *name, const char *after)
{
	char entry[128];

	TEXT_SET(entry, "%s%s%s", before, name, after);
	if (!strstr(text, entry))
		fail_msg("the manual lacks '%s'", entry);
}

static void every_command_flag_key_and_probe_is_in_the_manual(void **state)
{
	const char *text = page("man/clgantt.1");

	for (const struct subcommand *each = subcommands; each->name; each++)
		assert_entry(text, "\nclgantt ", each->name, "");
	for (enum probe_id id = 0; id < PROBE_COUNT; id++)
		assert_entry(text, probes[id].yes_or_no ? ".BR " : ".B ", probes[id].id, " ");
	text = strstr(text, ".SH SETTINGS");
	for (int i = 0; i < OPTION_COUNT + FLAG_COUNT; i++) {
		struct flag_spec spec = flag_spec_at(i);

		assert_entry(text, spec.letter ? units_label("-%c, --", spec.letter).text : "--",
			     spec.name, i == OPTION_COUNT + FLAG_HELP ? ";" : " ");
	}
	for (const struct action *action = actions; action < actions + ACTION_COUNT; action++) {
		char row[128];

		TEXT_SET(row, "%s\t%s ", action->keys, action->help);
		assert_entry(text, "\n", row, "\n");
	}
}

static void every_column_role_and_json_key_is_in_the_manual(void **state)
{
	char *text = strdup(page("man/clgantt.5"));
	const char *key = NULL;
	json_t *value = NULL;

	for (enum column_id id = 0; id < COLUMN_COUNT; id++)
		assert_entry(text, " ", column_specs[id].name,
			     column_specs[id].type ? "_ns " : " ");
	for (enum role role = 0; role <= ROLE_KERNEL; role++)
		assert_entry(text, " ", role_names[role], " ");
	assert_status(shell("clgantt report --json tree/tests/data/formats/recording-1.csv"), 0);
	json_object_foreach(at(""), key, value)
		assert_entry(strstr(text, ".SH REPORTS"), " ", key, " ");
	free(text);
}

static void every_finding_is_listed_with_its_sign_and_cure(void **state)
{
	const char *text = shell("clgantt findings | tr -s ' \\n' ' '")->out;

	for (unsigned number = 0; finding_kind_at(number); number++) {
		const struct finding_kind *kind = finding_kind_at(number);
		char entry[1024];

		TEXT_SET(entry, "%s sign: %s cure: %s ", kind->id, kind->sign, kind->advice);
		assert_has(text, entry);
		assert_int_equal(finding_number(kind->id), number);
	}
}

static void bash_completes_commands_flags_and_values(void **state)
{
	static const char *const cases[][2] = {
		{"clgantt de", "demo devices"},
		{"clgantt --qu", "--queues"},
		{"clgantt check --re", "--require"},
		{"clgantt check --require o", "ordering out-of-order"},
		{"clgantt run -m m", "multi-queue"},
		{"clgantt -x copy", "copy-pageable copy"},
		{"clgantt view t", ""},
		{"clgantt watch -- ./app --re", ""},
	};

	file_write("try",
		   "source <(clgantt --completion); COMP_WORDS=(\"$@\"); COMP_CWORD=$(($# - 1))\n"
		   "_clgantt clgantt \"${@: -1}\" \"${@: -2:1}\"; printf %s \"${COMPREPLY[*]}\"\n");
	for (size_t i = 0; i < COUNT_OF(cases); i++)
		assert_string_equal(shell("bash try %s", cases[i][0])->out, cases[i][1]);
}

static void files_of_every_released_format_open_whole(void **state)
{
	assert_status(shell("cd tree/tests/data/formats; clgantt report --json recording-1.csv"),
		      0);
	assert_near(number_at("commands"), 35);
	assert_near(number_at("kernels"), 12);
	assert_string_equal(text_at("settings.mode"), "out-of-order");
	assert_string_equal(text_at("evidence"), "device");
	assert_int_equal(json_array_size(at("notes")), 0);
	assert_status(shell("mkdir -p config/clgantt; cd tree/tests/data/formats; cp "
			    "settings-1.ini $XDG_CONFIG_HOME/clgantt/settings.ini; clgantt run "
			    "--json --launches 12 -x mix-1.ini --theme theme-1.ini"),
		      0);
	assert_near(number_at("settings.queues"), 3);
	assert_near(number_at("steps.1.groups"), 2);
	assert_string_equal(text_at("steps.2.name"), "own");
}

TEST_MAIN(TEST(every_command_flag_key_and_probe_is_in_the_manual),
	  TEST(every_column_role_and_json_key_is_in_the_manual),
	  TEST(every_finding_is_listed_with_its_sign_and_cure),
	  TEST(bash_completes_commands_flags_and_values),
	  TEST(files_of_every_released_format_open_whole))
