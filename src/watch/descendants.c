/* Searches /proc for the processes that a program has left behind. */
#include "clgantt/watch/program.h"

#include "clgantt/base/text.h"
#include "clgantt/watch/shared_memory.h"

#include <glob.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Whether a list of strings in /proc holds `wanted` or, if that is NULL, holds anything. */
static bool lists(const char *process, const char *name, const char *wanted)
{
	char path[64];

	TEXT_SET(path, "%s/%s", process, name);

	FILE *list = fopen(path, "re");
	char *entry = NULL;
	size_t size = 0;
	bool found = false;

	while (list && !found && getdelim(&entry, &size, '\0', list) > 0)
		found = !wanted || strcmp(entry, wanted) == 0;
	free(entry);
	if (list)
		fclose(list);
	return found;
}

/* In the midst of exec a process has an executable, but no arguments or environment yet. */
static bool is_in_exec(const char *process)
{
	char path[64];

	TEXT_SET(path, "%s/exe", process);
	return access(path, F_OK) == 0 && !lists(process, "cmdline", NULL);
}

static bool any_process_has(const char *variable)
{
	glob_t processes = {0};
	bool found = false;

	glob("/proc/[0-9]*", GLOB_NOSORT, NULL, &processes);
	for (size_t i = 0; i < processes.gl_pathc && !found; i++)
		found = is_in_exec(processes.gl_pathv[i]) ||
			lists(processes.gl_pathv[i], "environ", variable);
	globfree(&processes);
	return found;
}

/* Scans twice: if a process forks and ends during a scan, that scan misses it and its child. */
bool program_has_descendants(const char *address)
{
	char variable[128];
	bool found = false;

	TEXT_SET(variable, WATCH_VARIABLE "=%s", address);
	for (int looks = 0; looks < 2 && !found; looks++)
		found = any_process_has(variable);
	return found;
}
