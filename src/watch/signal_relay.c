/* The sentinels, and the passing on of the signals that the program did not get. */
#include "clgantt/watch/signal_relay.h"

#include "clgantt/base/descriptors.h"

#include <errno.h>
#include <poll.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

/* timeout(1) and batch systems signal clgantt first, and the rest of the job just after. */
#define FOLLOWING_NS (30 * MS)

enum { ANSWER_MS = 2000 };

static bool take_pending(int number, int64_t patience_ns)
{
	sigset_t set;

	sigemptyset(&set);
	sigaddset(&set, number);
	return sigtimedwait(&set, NULL, &(struct timespec){0, patience_ns}) == number;
}

/*
 * It takes the program's command line for its own, so that pkill finds both or neither, and hides
 * its executable, so that pidof does not take it for clgantt.
 */
static _Noreturn void be_sentinel(int socket, char **words, bool apart)
{
	sigset_t all;

	sigfillset(&all);
	sigprocmask(SIG_SETMASK, &all, NULL);
	if (apart)
		setsid();
	prctl(PR_SET_NAME, "signal-sentinel");
	prctl(PR_SET_DUMPABLE, 0);
	memset(program_invocation_name, ' ', (size_t)(words[0] - program_invocation_name));
	dup2(socket, STDIN_FILENO);
	descriptors_close_from(STDIN_FILENO + 1);
	send(STDIN_FILENO, "", 1, MSG_NOSIGNAL);
	for (unsigned char number = 0; recv(STDIN_FILENO, &number, 1, 0) == 1;)
		send(STDIN_FILENO, &(bool){take_pending(number, FOLLOWING_NS)}, 1, MSG_NOSIGNAL);
	_exit(0);
}

/* Returns once the sentinel is ready to take signals. */
static bool start_sentinel(struct sentinel *sentinel, char **words, bool apart)
{
	int ends[2];
	char ready = 0;

	if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0)
		return false;

	pid_t id = fork();

	if (!id)
		be_sentinel(ends[1], words, apart);
	close(ends[1]);
	if (id < 0) {
		close(ends[0]);
		return false;
	}
	*sentinel = (struct sentinel){id, ends[0]};
	return recv(ends[0], &ready, 1, 0) == 1;
}

/*
 * Start the job's sentinel last: a signal that it gets before the program starts is not passed on.
 */
bool signal_relay_open(struct signal_relay *relay, char **words, struct error *error)
{
	return (start_sentinel(&relay->apart, words, true) &&
		start_sentinel(&relay->in_job, words, false)) ||
	       error_set(error, "cannot start a process: %s", strerror(errno));
}

static bool sentinel_got(const struct sentinel *sentinel, int number)
{
	unsigned char answer = 0;

	/* An answer that came too late belongs to an earlier question. */
	while (recv(sentinel->socket, &answer, 1, MSG_DONTWAIT) == 1)
		;
	return send(sentinel->socket, &(unsigned char){(unsigned char)number}, 1, MSG_NOSIGNAL) ==
		       1 &&
	       poll(&(struct pollfd){sentinel->socket, POLLIN, 0}, 1, ANSWER_MS) == 1 &&
	       recv(sentinel->socket, &answer, 1, 0) == 1 && answer;
}

/* The kernel discards a pending SIGTSTP for a SIGCONT, and the reverse, at the sentinel too. */
static bool is_overtaken(int number)
{
	sigset_t pending;

	sigpending(&pending);
	return (number == SIGTSTP && sigismember(&pending, SIGCONT)) ||
	       (number == SIGCONT && sigismember(&pending, SIGTSTP));
}

void signal_relay_pass_on(const struct signal_relay *relay, const struct program *program,
			  int number)
{
	if (!sentinel_got(&relay->in_job, number)) {
		if (!is_overtaken(number))
			kill(program->id, number);
		return;
	}
	/*
	 * Two equal signals close together may merge at the sentinel, so they count as one here
	 * too.
	 */
	while (number < SIGRTMIN && take_pending(number, 0))
		sentinel_got(&relay->in_job, number);
	/* On the screen the program has its own group, so it missed what the job was sent. */
	if (!sentinel_got(&relay->apart, number) && getpgid(program->id) == program->id)
		kill(-program->id, number);
}

static void stop_sentinel(struct sentinel *sentinel)
{
	if (!sentinel->id)
		return;
	kill(sentinel->id, SIGKILL);
	waitpid(sentinel->id, NULL, 0);
	close(sentinel->socket);
	sentinel->id = 0;
}

void signal_relay_close(struct signal_relay *relay)
{
	stop_sentinel(&relay->in_job);
	stop_sentinel(&relay->apart);
}
