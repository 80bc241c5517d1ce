/*
 * A program that does not link OpenCL, and loads and unloads plug-ins that do: `host HABIT`. They
 * lie in the folder that TEST_BUILD names.
 */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Longer than a watcher leaves a command alone. */
#define PAUSE_US 200000

static const char *built(const char *file)
{
	static char path[4096];

	snprintf(path, sizeof(path), "%s/%s", getenv("TEST_BUILD"), file);
	return path;
}

static void run_file(const char *path, const char *function)
{
	void *plugin = dlopen(path, RTLD_NOW);

	if (!plugin)
		exit(1);
	(__extension__(void (*)(void)) dlsym(plugin, function))();
	dlclose(plugin);
}

/* Each gets the same name, as a plug-in that is rebuilt does. */
static void run_plugin(const char *file, const char *function)
{
	unlink("plugin.so");
	if (symlink(built(file), "plugin.so") != 0)
		exit(1);
	run_file("./plugin.so", function);
}

static void run_and_unload(const char *file, const char *function)
{
	run_plugin(file, function);
	puts(dlopen("libOpenCL.so.1", RTLD_NOW | RTLD_NOLOAD) ? "loader kept" : "loader unloaded");
}

int main(int argc, char **argv)
{
	const char *habit = argc == 2 ? argv[1] : "";

	setvbuf(stdout, NULL, _IOLBF, 0);
	if (strcmp(habit, "stop-worker") == 0) {
		/* The loader stays, so that only the plug-in is unloaded. */
		dlopen("libOpenCL.so.1", RTLD_NOW | RTLD_GLOBAL);
		run_plugin("plugin-1.so", "start_worker");
		puts("unloaded");
	} else if (strcmp(habit, "reload") == 0) {
		run_and_unload("plugin-1.so", "tell_version");
		run_and_unload("plugin-2.so", "tell_version");
	} else if (strcmp(habit, "abandon") == 0) {
		run_and_unload("plugin-1.so", "leave_a_command");
		usleep(PAUSE_US);
		run_and_unload("plugin-2.so", "tell_version");
	} else if (strcmp(habit, "in-turn") == 0) {
		dlopen("libOpenCL.so.1", RTLD_NOW);
		run_file(built("waiter-1.so"), "wait_once");
		run_file(built("waiter-2.so"), "wait_once");
	} else if (strcmp(habit, "rebuilt") == 0) {
		dlopen("libOpenCL.so.1", RTLD_NOW);
		run_plugin("waiter-1.so", "wait_once");
		run_plugin("waiter-2.so", "wait_once");
	} else if (strcmp(habit, "own-names") == 0) {
		puts(dlsym(RTLD_DEFAULT, "clFinish") ? "OpenCL is there" : "no OpenCL yet");
		run_plugin("own_names.so", "count_platforms");
	} else {
		fputs("usage: host HABIT\n", stderr);
		return 2;
	}
	return 0;
}
