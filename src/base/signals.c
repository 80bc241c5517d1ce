/* Blocks signals and reads them from a signalfd, and starts threads that take none. */
#include "clgantt/base/signals.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/signalfd.h>
#include <unistd.h>

static bool taken[NSIG];

static void add_unignored(sigset_t *set, const int *numbers)
{
	struct sigaction action;

	for (; numbers && *numbers; numbers++)
		if (sigaction(*numbers, NULL, &action) == 0 && action.sa_handler != SIG_IGN)
			sigaddset(set, *numbers);
}

int signals_open(const int *more)
{
	sigset_t set;

	sigemptyset(&set);
	add_unignored(&set, (const int[]){SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGTSTP, SIGWINCH, 0});
	add_unignored(&set, more);
	pthread_sigmask(SIG_BLOCK, &set, NULL);
	return signalfd(-1, &set, SFD_NONBLOCK | SFD_CLOEXEC);
}

int signals_open_all(void)
{
	static const int numbers[] = {SIGINT,   SIGTERM, SIGHUP,  SIGQUIT, SIGTSTP, SIGCONT,
				      SIGWINCH, SIGCHLD, SIGUSR1, SIGUSR2, SIGALRM, SIGVTALRM,
				      SIGPROF,  SIGXCPU, SIGURG,  SIGIO,   SIGPWR,  SIGABRT};
	sigset_t set;

	sigemptyset(&set);
	for (size_t i = 0; i < COUNT_OF(numbers); i++)
		sigaddset(&set, numbers[i]);
	for (int number = SIGRTMIN; number <= SIGRTMAX; number++)
		sigaddset(&set, number);

	int descriptor = signalfd(-1, &set, SFD_NONBLOCK | SFD_CLOEXEC);

	sigaddset(&set, SIGPIPE);
	sigaddset(&set, SIGXFSZ);
	pthread_sigmask(SIG_BLOCK, &set, NULL);
	return descriptor;
}

bool signal_asks_to_end(int number)
{
	return number == SIGINT || number == SIGTERM || number == SIGHUP || number == SIGQUIT;
}

int signals_take(int descriptor, bool *sent)
{
	struct signalfd_siginfo info;

	if (read(descriptor, &info, sizeof(info)) != sizeof(info))
		return 0;
	if (sent)
		*sent = info.ssi_code <= SI_USER;
	taken[info.ssi_signo] = true;
	return (int)info.ssi_signo;
}

bool signal_has_come(int number)
{
	sigset_t pending;

	sigpending(&pending);
	return taken[number] || sigismember(&pending, number);
}

void signals_start_thread(pthread_t *thread, void *(*body)(void *), void *context)
{
	static const int faults[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT};
	sigset_t all;
	sigset_t before;

	sigfillset(&all);
	for (size_t i = 0; i < COUNT_OF(faults); i++)
		sigdelset(&all, faults[i]);
	pthread_sigmask(SIG_BLOCK, &all, &before);
	if (pthread_create(thread, NULL, body, context) != 0)
		abort();
	pthread_sigmask(SIG_SETMASK, &before, NULL);
}

void signals_suspend(void)
{
	struct sigaction before;
	sigset_t stop;

	sigemptyset(&stop);
	sigaddset(&stop, SIGTSTP);
	sigaction(SIGTSTP, &(struct sigaction){.sa_handler = SIG_DFL}, &before);
	pthread_kill(pthread_self(), SIGTSTP);
	pthread_sigmask(SIG_UNBLOCK, &stop, NULL);
	pthread_sigmask(SIG_BLOCK, &stop, NULL);
	sigaction(SIGTSTP, &before, NULL);
}
