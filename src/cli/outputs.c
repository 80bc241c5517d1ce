/* Compares each output with the other files of the run, and with the file that it would replace. */
#include "clgantt/cli/invocation.h"

#include "clgantt/base/text.h"
#include "clgantt/base/whole_file.h"

#include <libgen.h>
#include <regex.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/*
 * `opening` is a regular expression for how a file of that kind begins, in this release and in
 * earlier ones. A recording has none here: recording_file.c checks it once it holds the lock.
 */
static const struct {
	const char *kind, *opening;
} outputs[FLAG_COUNT] = {
	[FLAG_RECORD] = {"recording"},
	[FLAG_REPORT] = {"report", "^(([^\n]+\n){1,20}\n)?[^\n]*\ncommands [0-9]+  kernels [0-9]+  "
				   "queues [0-9]+  span |"
				   "^[{]\n  \"schema\": [0-9]+,\n  \"(device|commands)\": "},
	[FLAG_OUTPUT] = {"export", "^[{]\"displayTimeUnit\":\"ns\",\"traceEvents\":[[]\n|"
				   "^<svg [^>]* font-family=\"sans-serif\" font-size=\"14\" "
				   "fill=\"[^\"]*\">\n<rect width=\"100%\" height=\"100%\" "},
};

static bool is_same_inode(const struct stat *a, const struct stat *b)
{
	return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

/* Only a regular file can be destroyed; a terminal or /dev/null may well serve twice. */
static bool is_same_file(const char *a, const char *b)
{
	struct stat first;
	struct stat second;

	return stat(a, &first) == 0 && stat(b, &second) == 0 && S_ISREG(first.st_mode) &&
	       is_same_inode(&first, &second);
}

/* Whether two outputs would end up in one file or pipe, even a file that does not exist yet. */
static bool is_same_output(const char *a, const char *b)
{
	char targets[2][PATH_MAX];
	struct stat first;
	struct stat second;

	if (stat(a, &first) == 0)
		return !S_ISCHR(first.st_mode) && stat(b, &second) == 0 &&
		       is_same_inode(&first, &second);
	return whole_file_target(a, targets[0]) && whole_file_target(b, targets[1]) &&
	       strcmp(basename(targets[0]), basename(targets[1])) == 0 &&
	       stat(dirname(targets[0]), &first) == 0 && stat(dirname(targets[1]), &second) == 0 &&
	       is_same_inode(&first, &second);
}

static const char *input_path(const char *operand)
{
	return strcmp(operand, "-") == 0 ? "/dev/stdin" : operand;
}

/* The name of the file that the (first) trace is read from; empty if there is none. */
static const char *trace_path(const struct invocation *call)
{
	return call->operands && call->subcommand->operands != A_PROGRAM
		       ? input_path(call->operands[0])
		       : "";
}

static bool is_on_path(const char *program, const char *path)
{
	char each[PATH_MAX];

	for (const char *at = getenv("PATH"); at && *at && !strchr(program, '/');) {
		int length = (int)strcspn(at, ":");

		TEXT_SET(each, "%.*s%s%s", length, at, length ? "/" : "", program);
		if (is_same_file(path, each))
			return true;
		at += length + (at[length] == ':');
	}
	return false;
}

/* As FILE, --input=FILE or -iFILE. */
static bool is_in_words(char *const *words, const char *path)
{
	for (char *const *word = words; *word; word++) {
		const char *equals = strchr(*word, '=');

		if (is_same_file(path, *word) || (equals && is_same_file(path, equals + 1)) ||
		    (**word == '-' && (*word)[1] && is_same_file(path, *word + 2)))
			return true;
	}
	return *words && is_on_path(*words, path);
}

static bool is_theme(const struct invocation *call, const char *path)
{
	struct settings settings;
	struct document theme;
	struct error unused;

	if (!invocation_settings(call, &settings, &unused) ||
	    !config_file_open(CONFIG_THEME, settings.theme, &theme, &unused))
		return false;
	free(theme.text);
	return is_same_file(path, theme.path);
}

/* Names such as /dev/stdout do not count: they ask for the stream, and are appended to. */
static bool is_redirected_to(const char *path)
{
	return strncmp(path, "/dev/std", 8) != 0 && strncmp(path, "/dev/fd/", 8) != 0 &&
	       strncmp(path, "/proc/", 6) != 0 &&
	       (is_same_file(path, "/dev/stdout") || is_same_file(path, "/dev/stderr"));
}

/* What else an output is, in words; NULL if nothing. */
static const char *other_use(const struct invocation *call, enum flag_id id)
{
	const char *path = call->flags[id];
	const char *record = id == FLAG_RECORD ? NULL : call->flags[FLAG_RECORD];
	bool watches = call->subcommand->operands == A_PROGRAM;
	char settings[PATH_SIZE];

	if (is_same_file(path, trace_path(call)))
		return "is the trace itself";
	if (record && is_same_output(path, record))
		return "is the recording too";
	if (call->flags[FLAG_SUPPRESS] && is_same_file(path, call->flags[FLAG_SUPPRESS]))
		return "holds your suppressions";
	if (call->flags[FLAG_DEVICE_FACTS] && is_same_file(path, call->flags[FLAG_DEVICE_FACTS]))
		return "holds the device's facts";
	if (watches && is_in_words(call->operands, path))
		return "is in the program's command line";
	if (watches && is_same_file(path, "/dev/stdin"))
		return "is the program's standard input";
	if (id != FLAG_OUTPUT && is_redirected_to(path))
		return "takes standard output or standard error too";
	if (config_file_user_path("settings.ini", settings) && is_same_file(path, settings))
		return "holds your settings";
	return is_theme(call, path) ? "is the theme" : NULL;
}

static bool begins_with(const char *path, const char *expression)
{
	char start[4096] = "";
	FILE *file = fopen(path, "re");
	regex_t opening;

	if (!file)
		return false;
	start[fread(start, 1, sizeof(start) - 1, file)] = '\0';
	fclose(file);
	if (regcomp(&opening, expression, REG_EXTENDED | REG_NOSUB) != 0)
		abort();

	bool matches = regexec(&opening, start, 0, NULL, 0) == 0;

	regfree(&opening);
	return matches;
}

bool outputs_may_replace(const struct invocation *call, enum flag_id id, struct error *error)
{
	const char *path = call->flags[id];
	char target[PATH_MAX];
	struct stat status;

	if (!outputs[id].opening || !whole_file_target(path, target) ||
	    stat(target, &status) != 0 || !status.st_size ||
	    begins_with(target, outputs[id].opening))
		return true;
	return error_input(
		error, "%s exists and is not an earlier %s; remove it, or give --%s another name",
		path, outputs[id].kind, flag_specs[id].name);
}

bool outputs_check(const struct invocation *call, struct error *error)
{
	/* With --help or --version, the operands may be missing. */
	if (call->flags[FLAG_HELP] || call->flags[FLAG_VERSION])
		return true;
	if (is_same_file("/dev/stdout", trace_path(call)) ||
	    (call->second_file && is_same_file("/dev/stdout", input_path(call->second_file)))) {
		error_input(error, "standard output goes to the trace itself; send it elsewhere");
		/* Keep --json from printing the error to standard output, and so into the trace. */
		error->reported = true;
		return false;
	}
	for (enum flag_id id = 0; id < FLAG_COUNT; id++) {
		if (!outputs[id].kind || !call->flags[id])
			continue;

		const char *use = other_use(call, id);

		if (use)
			return error_input(error, "%s %s; give --%s another name", call->flags[id],
					   use, flag_specs[id].name);
		if (!outputs_may_replace(call, id, error))
			return false;
	}
	return true;
}
