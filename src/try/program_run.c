/* Starts one run with its own memory and pipes, follows it, and ends it if need be. */
#include "clgantt/try/program_run.h"

#include "clgantt/base/clock.h"
#include "clgantt/base/signals.h"
#include "clgantt/base/text.h"
#include "clgantt/base/units.h"
#include "clgantt/watch/receiver.h"
#include "clgantt/watch/viewer_socket.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { POLL_MS = 25, SOCKETS_MAX = 512 };

struct run {
	struct launcher *launcher;
	const struct run_request *request;
	struct run_outcome *outcome;
	struct program program;
	int memory_file;
	struct trial_memory *memory;
	struct receiver *receiver; /* NULL in a timed run */
	/* The layer needs a viewer to connect to, but nobody reads a timed run's records. */
	struct viewer_socket viewer;
	struct pollfd unread[SOCKETS_MAX];
	unsigned unread_count;
	int64_t started_ns, deadline_ns;
	bool has_kernel;
};

void launcher_open(struct launcher *launcher, char **words)
{
	*launcher = (struct launcher){words};
	sigprocmask(SIG_SETMASK, NULL, &launcher->mask);
	program_set_aside(&launcher->inherited, false);
	replayed_input_open(&launcher->input, launcher->inherited.input);
	launcher->signals = signals_open((const int[]){SIGCHLD, SIGPIPE, SIGXFSZ, 0});
}

void launcher_close(struct launcher *launcher)
{
	close(launcher->signals);
	replayed_input_close(&launcher->input);
	symbols_free(&launcher->symbols);
	call_sites_free(&launcher->sites);
}

/* Sealed, so that no process can make it too short to read. */
static bool open_memory(struct run *run, struct error *error)
{
	void *mapped = MAP_FAILED;

	run->memory_file = memfd_create("clgantt-try", MFD_CLOEXEC | MFD_ALLOW_SEALING);
	if (run->memory_file >= 0 && ftruncate(run->memory_file, sizeof(*run->memory)) == 0 &&
	    fcntl(run->memory_file, F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW) == 0)
		mapped = mmap(NULL, sizeof(*run->memory), PROT_READ | PROT_WRITE, MAP_SHARED,
			      run->memory_file, 0);
	if (mapped == MAP_FAILED)
		return error_set(error, "cannot share %s of memory with the program: %s",
				 units_bytes(sizeof(*run->memory)).text, strerror(errno));
	run->memory = mapped;
	run->memory->is_timed = !run->request->trace;
	run->memory->stop_after = run->request->stop_after;
	return true;
}

static void set_variables(const struct run *run)
{
	char path[64];

	TEXT_SET(path, "/proc/%d/fd/%d", (int)getpid(), run->memory_file);
	setenv(TRIAL_VARIABLE, path, 1);
	setenv(ORDER_VARIABLE, units_label("%u", order_with_mode(0, run->request->variant)).text,
	       1);
	/* A checksum needs its read's event. */
	if (run->receiver)
		setenv(TIME_ALL_VARIABLE, "1", 1);
	else
		unsetenv(TIME_ALL_VARIABLE);
}

/*
 * The program inherits this process's environment and streams, so for a moment those are changed to
 * the run's. Otherwise each run would add the layer to LD_PRELOAD once more.
 */
static bool start_with(struct run *run, const int ends[STREAM_COUNT], struct error *error)
{
	size_t count = 0;
	int own[STREAM_COUNT];

	while (environ && environ[count])
		count++;

	char **variables = memory_copy(environ, count, sizeof(*environ));

	set_variables(run);
	for (int i = 0; i < STREAM_COUNT; i++) {
		own[i] = fcntl(STDOUT_FILENO + i, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
		dup2(ends[i], STDOUT_FILENO + i);
	}

	bool started =
		program_start(&run->program, run->launcher->words,
			      run->receiver ? receiver_address(run->receiver) : run->viewer.name,
			      ends[STREAM_OUTPUT], &run->launcher->mask, error);

	for (int i = 0; i < STREAM_COUNT; i++) {
		dup2(own[i], STDOUT_FILENO + i);
		close(own[i]);
	}
	clearenv();
	for (size_t i = 0; i < count; i++)
		putenv(variables[i]);
	free(variables);
	return started;
}

static bool start(struct run *run, struct error *error)
{
	struct captured_output *streams = run->outcome->streams;
	int ends[STREAM_COUNT] = {-1, -1};
	bool ready = open_memory(run, error) &&
		     (run->request->trace
			      ? (run->receiver = receiver_open(run->request->trace, error)) != NULL
			      : viewer_socket_open(&run->viewer, error)) &&
		     captured_output_open(&streams[STREAM_OUTPUT], &ends[STREAM_OUTPUT], error) &&
		     captured_output_open(&streams[STREAM_ERRORS], &ends[STREAM_ERRORS], error) &&
		     replayed_input_begin(&run->launcher->input, &run->program.input, error);

	run->started_ns = clock_now_ns();
	run->deadline_ns = run->started_ns + 2 * run->request->timeout_ns;
	ready = ready && start_with(run, ends, error);
	for (int i = 0; i < STREAM_COUNT; i++)
		if (ends[i] >= 0)
			close(ends[i]);
	return ready;
}

/* Closing a socket frees the memory that its process sent, so that is done once it has hung up. */
static void hold_sockets(struct run *run)
{
	unsigned kept = 0;

	for (int socket = -1;
	     run->unread_count < SOCKETS_MAX && (socket = viewer_socket_accept(&run->viewer)) >= 0;)
		run->unread[run->unread_count++] = (struct pollfd){socket, POLLRDHUP};
	poll(run->unread, run->unread_count, 0);
	for (unsigned i = 0; i < run->unread_count; i++)
		if (run->unread[i].revents)
			close(run->unread[i].fd);
		else
			run->unread[kept++] = run->unread[i];
	run->unread_count = kept;
}

static void suspend(struct run *run)
{
	int64_t since_ns = clock_now_ns();

	kill(-run->program.id, SIGSTOP);
	signals_suspend();
	kill(-run->program.id, SIGCONT);
	run->deadline_ns += clock_now_ns() - since_ns;
	run->outcome->was_suspended = true;
}

/* Waits a moment for something to do, and does it. */
static bool attend(struct run *run, struct error *error)
{
	struct launcher *launcher = run->launcher;
	struct captured_output *streams = run->outcome->streams;
	struct pollfd wanted[] = {replayed_input_wanted(&launcher->input),
				  {launcher->signals, POLLIN},
				  {streams[STREAM_OUTPUT].pipe, POLLIN},
				  {streams[STREAM_ERRORS].pipe, POLLIN}};

	poll(wanted, COUNT_OF(wanted), POLL_MS);
	for (int number = 0; (number = signals_take(launcher->signals, NULL));)
		if (number == SIGTSTP)
			suspend(run);
		else if (signal_asks_to_end(number))
			launcher->interruption = number;
	for (int i = 0; i < STREAM_COUNT; i++)
		captured_output_read(&streams[i]);
	if (run->receiver)
		receiver_poll(run->receiver, ENDLESS_PATIENCE_NS);
	else
		hold_sockets(run);
	return !wanted[0].revents || replayed_input_feed(&launcher->input, error);
}

static bool has_left_processes(const struct run *run)
{
	const struct captured_output *streams = run->outcome->streams;

	return streams[STREAM_OUTPUT].pipe >= 0 || streams[STREAM_ERRORS].pipe >= 0 ||
	       run->unread_count || (run->receiver && receiver_has_processes(run->receiver));
}

/* Also sets the outcome's `end`, which is valid once this returns true. */
static bool is_over(struct run *run)
{
	struct run_outcome *outcome = run->outcome;
	int64_t now_ns = clock_now_ns();

	if (!run->has_kernel && run->memory->has_kernel) {
		run->has_kernel = true;
		run->deadline_ns = now_ns + run->request->timeout_ns;
	}
	if (!run->program.ended) {
		outcome->whole_ns = now_ns - run->started_ns;
		program_has_ended(&run->program);
	}
	outcome->end = run->launcher->interruption ? RUN_INTERRUPTED
		       : run->memory->stopped      ? RUN_REACHED_STOP
		       : run->program.ended        ? RUN_EXITED
						   : RUN_TIMED_OUT;
	if (outcome->end == RUN_EXITED)
		return !has_left_processes(run) ||
		       now_ns > run->started_ns + outcome->whole_ns + PROGRAM_LINGER_NS;
	return outcome->end != RUN_TIMED_OUT || now_ns > run->deadline_ns;
}

/* What it prints or does once it is told to stop is no result. */
static void stop(struct run *run)
{
	bool by_itself = run->program.ended && !has_left_processes(run);

	run->memory->stopped = true;
	if (run->outcome->end == RUN_EXITED) {
		run->outcome->status = run->program.status;
		run->outcome->signal = run->program.signal;
	}
	for (int i = 0; i < STREAM_COUNT; i++)
		captured_output_stop(&run->outcome->streams[i]);
	if (by_itself)
		return;
	if (run->launcher->ignores_term)
		kill(-run->program.id, SIGKILL);
	run->launcher->ignores_term |= !program_stop(&run->program);
	kill(-run->program.id, SIGKILL);
}

static void clear_up(struct run *run)
{
	replayed_input_end(&run->launcher->input);
	if (run->receiver)
		receiver_close(run->receiver,
			       run->outcome->end == RUN_EXITED && !run->outcome->status);
	for (unsigned i = 0; i < run->unread_count; i++)
		close(run->unread[i].fd);
	if (run->viewer.socket >= 0)
		close(run->viewer.socket);
	if (run->memory)
		munmap(run->memory, sizeof(*run->memory));
	if (run->memory_file >= 0)
		close(run->memory_file);
}

bool program_run(struct launcher *launcher, const struct run_request *request,
		 struct run_outcome *outcome, struct error *error)
{
	struct run run = {launcher, request, outcome, launcher->inherited, .viewer.socket = -1};

	*outcome = (struct run_outcome){.streams = {{-1}, {-1}}};

	bool done = start(&run, error);

	if (done) {
		while ((done = attend(&run, error)) && !is_over(&run))
			;
		stop(&run);
		run_outcome_read(outcome, run.memory, launcher);
	}
	clear_up(&run);
	return done;
}

void run_outcome_free(struct run_outcome *outcome)
{
	for (int i = 0; i < STREAM_COUNT; i++)
		captured_output_free(&outcome->streams[i]);
	run_results_free(&outcome->results);
}
