/* Forks, passes signals on to the child, and explains how it ended. */
#include "clgantt/cli/subcommands.h"

#include "clgantt/base/clock.h"
#include "clgantt/base/signals.h"
#include "clgantt/base/text.h"
#include "clgantt/ui/terminal.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <termios.h>
#include <unistd.h>

/* How long a child may take to leave once a signal has asked it to. */
#define GRACE_NS (1500 * MS)

/* In memory that both processes share. */
struct child_result {
	bool finished, done;
	struct error error;
};

struct supervisor {
	pid_t child;
	int signals, driver_output;
	int ending; /* the first signal that asked for the end */
	int64_t deadline_ns;
	char tail[1024]; /* of the driver's output */
};

static _Noreturn void be_child(struct invocation *call, struct child_result *result,
			       int driver_output, const sigset_t *mask)
{
	prctl(PR_SET_PDEATHSIG, SIGTERM);
	sigprocmask(SIG_SETMASK, mask, NULL);
	call->out = fdopen(fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1), "w");
	if (call->subcommand->uses_screen)
		dup2(driver_output, STDERR_FILENO);
	dup2(STDERR_FILENO, STDOUT_FILENO);
	result->done = call->out ? call->subcommand->run(call, &result->error)
				 : error_set(&result->error, "standard output is closed");
	if (call->out && !call->subcommand->uses_screen)
		result->done = invocation_flush(call, &result->error) && result->done;
	result->finished = true;
	/* Drivers' exit handlers hang or crash if a thread is still inside them. */
	_exit(0);
}

static void read_driver_output(struct supervisor *supervisor)
{
	char more[sizeof(supervisor->tail) / 2];
	ssize_t length = 0;

	for (int reads = 0;
	     reads < 256 && (length = read(supervisor->driver_output, more, sizeof(more))) > 0;
	     reads++) {
		size_t used = strlen(supervisor->tail);
		size_t excess = MAX(used + (size_t)length + 1, sizeof(supervisor->tail)) -
				sizeof(supervisor->tail);

		memmove(supervisor->tail, supervisor->tail + excess, used - excess + 1);
		TEXT_APPEND(supervisor->tail, "%.*s", (int)length, more);
	}
}

static void pass_on(struct supervisor *supervisor, int number)
{
	if (number == SIGCHLD)
		return;
	kill(supervisor->child, number);
	if (number != SIGTSTP && number != SIGWINCH && !supervisor->ending) {
		supervisor->ending = number;
		supervisor->deadline_ns = clock_now_ns() + GRACE_NS;
	}
}

static int await_child(struct supervisor *supervisor)
{
	struct pollfd watched[] = {{supervisor->signals, POLLIN, 0},
				   {supervisor->driver_output, POLLIN, 0}};
	int status = 0;

	for (;;) {
		poll(watched, COUNT_OF(watched), supervisor->ending ? 20 : -1);
		for (int number = 0; (number = signals_take(supervisor->signals, NULL));)
			pass_on(supervisor, number);
		if (supervisor->ending && clock_now_ns() > supervisor->deadline_ns)
			kill(supervisor->child, SIGKILL);

		pid_t changed = waitpid(supervisor->child, &status, WNOHANG | WUNTRACED);

		read_driver_output(supervisor);
		if (changed && !WIFSTOPPED(status))
			return status;
		if (changed) {
			signals_suspend();
			kill(supervisor->child, SIGCONT);
		}
	}
}

static bool explain(struct supervisor *supervisor, const struct invocation *call, int status,
		    struct error *error)
{
	if (WIFSIGNALED(status))
		error_set(error, "crashed (%s), most likely in the OpenCL driver or a kernel",
			  strsignal(WTERMSIG(status)));
	else
		error_set(error, "the OpenCL driver ended the program, with status %d",
			  WEXITSTATUS(status));
	TEXT_APPEND(error->text, "; try another --device or --mix, or --witness off");
	if (WIFSIGNALED(status) && call->chosen.given & OPTION_BIT(OPTION_MIX))
		TEXT_APPEND(error->text,
			    ". A kernel of your own may have run past a buffer: check the sizes in "
			    "its 'arg' lines against groups times local-size");
	if (*supervisor->tail)
		TEXT_APPEND(error->text, "\nIts last output:\n%s", text_trim(supervisor->tail));
	return false;
}

bool supervisor_run(struct invocation *call, struct error *error)
{
	struct child_result *result = mmap(NULL, sizeof(*result), PROT_READ | PROT_WRITE,
					   MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	struct supervisor supervisor = {0};
	struct termios modes;
	bool has_modes = call->subcommand->uses_screen && tcgetattr(STDOUT_FILENO, &modes) == 0;
	sigset_t mask;
	int ends[2];

	signal(SIGCHLD, SIG_DFL);
	sigprocmask(SIG_SETMASK, NULL, &mask);
	supervisor.signals = signals_open((const int[]){SIGCHLD, SIGSEGV, SIGBUS, SIGABRT, 0});
	if (result == MAP_FAILED || supervisor.signals < 0 || pipe2(ends, O_CLOEXEC) != 0 ||
	    (supervisor.child = fork()) < 0)
		return error_set(error, "cannot start a process: %s", strerror(errno));
	if (!supervisor.child)
		be_child(call, result, ends[1], &mask);
	supervisor.driver_output = ends[0];
	fcntl(supervisor.driver_output, F_SETFL, O_NONBLOCK);

	int status = await_child(&supervisor);
	int ending =
		WIFSIGNALED(status) && WTERMSIG(status) == SIGPIPE ? SIGPIPE : supervisor.ending;

	if (!result->finished && has_modes)
		terminal_rescue(&modes);
	/* On a screen, Ctrl-C is one more way to quit. */
	if (ending == SIGINT && call->subcommand->uses_screen)
		return true;
	if (ending) {
		sigprocmask(SIG_SETMASK, &mask, NULL);
		raise(ending);
	}
	*error = result->error;
	return result->finished ? result->done : explain(&supervisor, call, status, error);
}
