/*
 * test-device [--only WORD] [DEVICE | --pocl]: runs the cases on one device, and prints expected
 * against found. With --pocl the first device is PoCL on two threads, and no case may be skipped.
 * It needs clgantt, its two libraries, known and faults.so in its own folder. The exit status is 1
 * if a case failed, and 2 if none could be run.
 */
#include "attempt.h"
#include "clgantt/base/text.h"
#include "facts.h"
#include "process.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { ATTEMPTS_MOST = 6 };
enum { RESULT_WIDTH = 7, NAME_WIDTH = 23, TEXT_WIDTH = 44 };
enum result { PASSED, FAILED, SKIPPED, RESULT_COUNT };

static char scratch[PATH_MAX];

static bool write_input_files(void)
{
	for (const struct input_file *input = input_files; input->name; input++) {
		FILE *file = fopen(input->name, "w");

		if (!file)
			return false;
		fputs(input->text, file);
		if (fclose(file) != 0)
			return false;
	}
	return true;
}

/* The user's own settings of clgantt must not change the answers, so it looks for them here. */
static bool enter_scratch_folder(void)
{
	const char *temporary = getenv("TMPDIR");
	const char *path = getenv("PATH");
	char folder[PATH_MAX];
	char text[4 * PATH_MAX];

	TEXT_SET(text, "%s/clgantt-device-XXXXXX", temporary && *temporary ? temporary : "/tmp");
	if (!realpath("/proc/self/exe", folder) || !mkdtemp(text) || !realpath(text, scratch) ||
	    chdir(scratch) != 0)
		return false;
	*strrchr(folder, '/') = '\0';
	TEXT_SET(text, "%s:%s", folder, path ? path : "/usr/bin:/bin");
	setenv("PATH", text, 1);
	setenv("XDG_CONFIG_HOME", scratch, 1);
	TEXT_SET(text, "%s/faults.so", folder);
	return symlink(text, "faults.so") == 0 && write_input_files();
}

/* The two texts are wrapped side by side. */
static void print_row(const char *result, const char *name, const char *expected, const char *found)
{
	do {
		const char *left = expected;
		const char *right = found;
		int left_bytes = (int)text_wrap(left, TEXT_WIDTH, &expected);
		int right_bytes = (int)text_wrap(right, TEXT_WIDTH, &found);

		printf("%-*s %-*s %-*.*s%s%.*s\n", RESULT_WIDTH, result, NAME_WIDTH, name,
		       right_bytes ? TEXT_WIDTH : 0, left_bytes, left, right_bytes ? "  " : "",
		       right_bytes, right);
		result = name = "";
	} while (*expected || *found);
}

static void print_remark(const char *result, const char *name, const char *heading,
			 const char *text)
{
	printf("%-*s %-*s %s%s\n", RESULT_WIDTH, result, NAME_WIDTH, name, heading, text);
}

/* Every answer rests on the driver's timestamps. */
static const char *obstacle_to(const struct known_case *known)
{
	const char *obstacle = fact_obstacle("timestamps");

	for (int i = 0; !obstacle && i < NEEDS_MAX && known->needs[i]; i++)
		obstacle = fact_obstacle(known->needs[i]);
	return obstacle;
}

static enum result run_case(const struct known_case *known, bool may_skip)
{
	const char *obstacle = obstacle_to(known);
	char earlier[ATTEMPTS_MOST][ATTEMPT_TEXT_SIZE];
	int repeats = 0;

	if (obstacle) {
		print_remark(may_skip ? "skipped" : "FAILED", known->name, "", obstacle);
		return may_skip ? SKIPPED : FAILED;
	}

	struct attempt attempt = attempt_case(known);

	/* No number of repeats makes the wall clock tell while other programs take the cores. */
	if (may_skip && attempt.worth_repeating && known->one_by_one &&
	    (attempt = attempt_case(known)).worth_repeating) {
		print_remark("skipped", known->name, "",
			     "the machine is too busy to time programs by the wall clock");
		return SKIPPED;
	}
	for (; attempt.worth_repeating && repeats + 1 < ATTEMPTS_MOST; repeats++) {
		TEXT_SET(earlier[repeats], "%s", attempt.wrong);
		attempt = attempt_case(known);
	}
	print_row(*attempt.wrong ? "FAILED" : "passed", known->name, attempt.expected,
		  attempt.found);
	for (int i = 0; i < repeats; i++)
		print_remark("", "",
			     "repeated, as the machine was busy when this failed: ", earlier[i]);
	if (!*attempt.wrong)
		return PASSED;
	print_remark("", "", "DOES NOT HOLD: ", attempt.wrong);
	print_remark("", "", "command: ", known->command);
	return FAILED;
}

static bool is_any_named(const char *word)
{
	for (size_t i = 0; i < known_case_count; i++)
		if (strstr(known_cases[i].name, word))
			return true;
	fprintf(stderr, "test-device: no case has '%s' in its name\n", word);
	return false;
}

static void remove_scratch_folder(void)
{
	process_run_words((const char *[]){"rm", "-rf", scratch, NULL}, "/dev/null");
}

int main(int count, char **words)
{
	int device_at = count > 2 && strcmp(words[1], "--only") == 0 ? 3 : 1;
	const char *only = device_at == 3 ? words[2] : "";
	const char *device = count > device_at ? words[device_at] : "auto";
	bool is_pocl = strcmp(device, "--pocl") == 0;
	int results[RESULT_COUNT] = {0};

	text_start();
	setvbuf(stdout, NULL, _IOLBF, 0);
	if (count > device_at + 1 || (*device == '-' && !is_pocl)) {
		fputs("Usage: test-device [--only WORD] [PLATFORM:DEVICE | --pocl]\n", stderr);
		return 2;
	}
	if (!is_any_named(only))
		return 2;
	if (!enter_scratch_folder()) {
		perror("test-device: cannot prepare a temporary folder");
		return 2;
	}
	if (!facts_gather(is_pocl ? "0:0" : device, is_pocl)) {
		remove_scratch_folder();
		return 2;
	}
	puts("\nEach case also checks that the parts of time add up, and that its recording gives "
	     "the same report.\n");
	print_row("result", "case", "expected", "found");
	for (size_t i = 0; i < known_case_count; i++)
		if (strstr(known_cases[i].name, only))
			results[run_case(&known_cases[i], !is_pocl)]++;
	if (results[FAILED])
		printf("\nThe reports and recordings are in %s\n", scratch);
	else
		remove_scratch_folder();
	printf("\n%d passed, %d failed, %d skipped\n", results[PASSED], results[FAILED],
	       results[SKIPPED]);
	return results[FAILED] ? 1 : 0;
}
