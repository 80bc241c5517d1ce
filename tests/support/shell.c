/* Runs commands through a shell or in tmux, and reads the JSON that they print. */
#include "shell.h"

#include "clgantt/base/clock.h"

#include <sys/wait.h>

#define PATIENCE_NS (60 * SECOND)
#define TMUX "tmux -u -S tmux.socket -f /dev/null "

enum { TRIES_WHEN_BUSY = 5 };

static struct ran last;

const struct ran *shell(const char *format, ...)
{
	char command[4096];
	char line[sizeof(command) + 64];

	TEXT_VFORMAT(command, sizeof(command), format);
	TEXT_SET(line, "{ %s\n} </dev/null >stdout.txt 2>stderr.txt", command);

	int status = system(line);

	free(last.out);
	free(last.err);
	json_decref(last.json);
	last = (struct ran){WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status),
			    file_read("stdout.txt"), file_read("stderr.txt")};
	last.json = json_loads(last.out, JSON_REJECT_DUPLICATES, NULL);
	return &last;
}

json_t *at(const char *path)
{
	json_t *value = last.json;
	char copy[256];
	char *rest = NULL;

	TEXT_SET(copy, "%s", path);
	for (const char *key = strtok_r(copy, ".", &rest); key; key = strtok_r(NULL, ".", &rest))
		value = json_is_array(value) ? json_array_get(value, strtoul(key, NULL, 10))
					     : json_object_get(value, key);
	if (!value)
		fail_msg("no %s in:\n%.600s\n%s", path, last.out, last.err);
	return value;
}

double number_at(const char *path)
{
	assert_true(json_is_number(at(path)));
	return json_number_value(at(path));
}

const char *text_at(const char *path)
{
	assert_true(json_is_string(at(path)));
	return json_string_value(at(path));
}

double failed_enqueues(void)
{
	const json_t *failures = at("program.failures");
	double count = 0;

	for (size_t i = 0; i < json_array_size(failures); i++) {
		const json_t *failure = json_array_get(failures, i);

		if (strstr(json_string_value(json_object_get(failure, "call")), "clEnqueue"))
			count += json_number_value(json_object_get(failure, "count"));
	}
	return count;
}

bool finding_at(const char *path, const char *id)
{
	const json_t *list = at(path);

	for (size_t i = 0; i < json_array_size(list); i++)
		if (strcmp(json_string_value(json_object_get(json_array_get(list, i), "id")), id) ==
		    0)
			return true;
	return false;
}

void assert_finds(const char *command, const char *id)
{
	for (int tries = 0; tries < TRIES_WHEN_BUSY; tries++) {
		assert_status(shell("%s", command), 0);
		if (finding_at("findings", id))
			return;
		if (!finding_at("findings", "other-load"))
			break;
		print_message("The machine was busy, and %s was not found.\n", id);
	}
	fail_msg("no %s from: %s\nIt said: %s", id, command, text_at("summary"));
}

void assert_ran(const struct ran *ran, int expected, const char *file, int line)
{
	if (ran->status == expected)
		return;
	fprintf(stderr, "status %d, not %d:\n%.3000s\n%s\n", ran->status, expected, ran->out,
		ran->err);
	_fail(file, line);
}

const char *tmux(const char *format, ...)
{
	char words[2048];

	TEXT_VFORMAT(words, sizeof(words), format);
	assert_status(shell(TMUX "%s", words), 0);
	return last.out;
}

void tmux_open(int width, int height, const char *command)
{
	tmux("new-session -d -x %d -y %d 'TERM=screen-256color PS1=ready: HISTFILE= bash --norc "
	     "--noediting' \\; set status off \\; resize-window -x %d -y %d",
	     width, height, width, height);
	screen_await("ready:");
	tmux("send-keys -l '%s' \\; send-keys Enter", command);
}

/*
 * The hang-up comes with a SIGCONT, which can leave the leak checker of a process that is exiting
 * spinning for ever. So whatever is left of the pane's session a little later is killed.
 */
int tmux_close(void **state)
{
	shell("pane=$(" TMUX "display-message -p '#{pane_pid}'); " TMUX
	      "kill-server; rm -f tmux.socket; "
	      "(sleep 3; cat /proc/[0-9]*/stat | awk -v pane=\"${pane:-none}\" '$6 == pane { print "
	      "$1 }' | "
	      "xargs -r kill -9) >/dev/null 2>&1 &");
	return 0;
}

static const char *await(const char *command, const char *text, bool wanted)
{
	for (int64_t until_ns = clock_now_ns() + PATIENCE_NS; clock_now_ns() < until_ns;
	     clock_sleep(20 * MS))
		if (shell("%s", command)->status == 0 && (strstr(last.out, text) != NULL) == wanted)
			return last.out;
	fprintf(stderr, "%s%s", last.out, last.err);
	fail_msg("waited in vain for '%s' from: %s", text, command);
	return "";
}

const char *screen_await(const char *text)
{
	return await(TMUX "capture-pane -p -J", text, true);
}

const char *screen_await_gone(const char *text)
{
	return await(TMUX "capture-pane -p -J", text, false);
}

void shell_await(const char *condition)
{
	await(condition, "", true);
}
