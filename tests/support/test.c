#include "test.h"

#include <stdio.h>
#include <unistd.h>

static char scratch[] = "/tmp/clgantt-test-XXXXXX";

/* The drivers' compilers keep memory until the process ends. */
const char *__lsan_default_suppressions(void); // NOLINT(bugprone-reserved-identifier)
const char *__lsan_default_suppressions(void)  // NOLINT(bugprone-reserved-identifier)
{
	return "leak:libpocl\nleak:libLLVM\nleak:libclang\n";
}

void assert_text(const char *text, const char *part, bool wanted, const char *file, int line)
{
	if (text && (strstr(text, part) != NULL) == wanted)
		return;
	fprintf(stderr, "'%s' is %s in:\n%s\n", part, wanted ? "not" : "wrongly",
		text ? text : "(null)");
	_fail(file, line);
}

void assert_within(double value, double expected, double slack, const char *file, int line)
{
	if (fabs(value - expected) <= slack)
		return;
	print_error("%.9g is not within %g of %.9g\n", value, slack, expected);
	_fail(file, line);
}

static void set_path(const char *name, const char *folder, const char *rest)
{
	char path[4096];

	TEXT_SET(path, "%s%s", folder, rest);
	setenv(name, path, 1);
}

int scratch_enter(void **state)
{
	const char *build = getenv("TEST_BUILD");
	const char *path = getenv("PATH");
	char tree[1024];
	char rest[2048];

	if (!build || !path || !getcwd(tree, sizeof(tree)) || !mkdtemp(scratch) ||
	    chdir(scratch) != 0 || symlink(tree, "tree") != 0)
		return -1;
	TEXT_SET(rest, ":%s", path);
	set_path("PATH", build, rest);
	set_path("LAYER", build, "/faults.so");
	set_path("XDG_CONFIG_HOME", scratch, "/config");
	setenv("OCL_ICD_VENDORS", "/etc/OpenCL/vendors/pocl.icd", 1);
	setenv("POCL_MAX_PTHREAD_COUNT", "2", 1);
	setenv("LC_ALL", "C.UTF-8", 1);
	unsetenv("NO_COLOR");
	unsetenv("TMUX");
	return text_start() ? 0 : -1;
}

int scratch_leave(void **state)
{
	char command[128];

	TEXT_SET(command, "rm -rf %s", scratch);
	return chdir("/") || system(command);
}

void file_write(const char *path, const char *text)
{
	char command[1024];

	TEXT_SET(command, "mkdir -p \"$(dirname '%s')\"", path);
	assert_true(!strchr(path, '/') || system(command) == 0);

	FILE *file = fopen(path, "w");

	assert_non_null(file);
	fputs(text, file);
	assert_int_equal(fclose(file), 0);
}

char *file_read(const char *path)
{
	FILE *file = fopen(path, "r");
	char *text = NULL;
	size_t size = 0;

	if (!file) {
		fail_msg("cannot open %s", path);
		abort();
	}

	ssize_t length = getdelim(&text, &size, '\0', file);

	fclose(file);
	text = memory_resize(text, size + 1, 1);
	text[MAX(length, 0)] = '\0';
	return text;
}

int64_t random_below(uint64_t *seed, int64_t limit)
{
	*seed = *seed * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
	return (int64_t)((*seed >> 16) % (uint64_t)limit);
}
