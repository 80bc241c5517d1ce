/* The watched program: starting it with the layer inside, and seeing it end. */
#ifndef CLGANTT_WATCH_PROGRAM_H
#define CLGANTT_WATCH_PROGRAM_H

#include "clgantt/base/error.h"

#include <signal.h>
#include <sys/types.h>

/* The time from SIGTERM to SIGKILL, for a program that saves its work. The manual states it. */
enum { PROGRAM_GRACE_SECONDS = 5 };

/* How long processes that the program leaves behind are followed after its end. */
#define PROGRAM_LINGER_NS (3 * SECOND)

struct program {
	pid_t id;
	bool ended;
	int status;       /* as a shell would give it */
	int signal;       /* that ended it, or 0 */
	bool interrupted; /* it was sent a signal that asks it to end */
	int input;        /* its standard input until it starts, or -1 if that is closed */
	sigset_t ignored; /* the signals that it inherits as ignored */
};

/*
 * Keeps for the program what clgantt inherited and is about to change: the ignored signals, and
 * standard input. clgantt's own input becomes the terminal if `on_screen`, and /dev/null if not.
 * Call it before the screen opens and the program starts.
 */
void program_set_aside(struct program *program, bool on_screen);
/*
 * Runs it as env(1) would. With an `output` of -1 it shares this process's terminal. Otherwise it
 * gets a session of its own, and that descriptor in place of the terminal. It starts with the
 * signals in `mask` blocked.
 */
bool program_start(struct program *program, char **words, const char *address, int output,
		   const sigset_t *mask, struct error *error);
bool program_has_ended(struct program *program);
/* Whether any process lives that inherited this address, such as a daemon that it started. */
bool program_has_descendants(const char *address);
bool program_is_stopped(const struct program *program);
/* Ends a program that has its own session. False if it ignored SIGTERM, and was killed. */
bool program_stop(struct program *program);

#endif
