/* The watched program: starting it with the layer inside, and seeing it end. */
#ifndef CLGANTT_WATCH_PROGRAM_H
#define CLGANTT_WATCH_PROGRAM_H

#include "clgantt/base/error.h"
#include "clgantt/config/config_file.h"

#include <signal.h>
#include <sys/types.h>

/* The time from SIGTERM to SIGKILL, for a program that saves its work. The manual states it. */
enum { PROGRAM_GRACE_SECONDS = 5 };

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
 * gets a session of its own, and that descriptor in place of the terminal. `mask` is of the signals
 * that it blocks.
 */
bool program_start(struct program *program, char **words, const char *address, int output,
		   const sigset_t *mask, struct error *error);
bool program_has_ended(struct program *program);
/* Whether any process lives that inherited this address, such as a daemon that it started. */
bool program_has_descendants(const char *address);
bool program_is_stopped(const struct program *program);
/* Ends one that has a session of its own. False if it did not heed SIGTERM, and was killed. */
bool program_stop(struct program *program);

/*
 * What a program prints while the screen is up. It writes to a terminal of its own, which a relay
 * process copies to a file; so it neither waits for the viewer nor dies with it.
 */
struct program_output {
	int terminal; /* for the program; close it once that has started */
	int file;
	pid_t relay;
	char path[PATH_SIZE];
	off_t shown;
	enum { IN_TEXT, AFTER_RETURN, AFTER_ESCAPE, IN_SEQUENCE, IN_STRING } state;
};

bool program_output_open(struct program_output *output, struct error *error);
/* Adds what is new to the end of `text`, without its escape sequences; false if nothing is. */
bool program_output_follow(struct program_output *output, char *text, size_t size);
/*
 * Copies all output to a stream, and removes the file. If more may yet come, or the user may not
 * have seen the copy, it keeps the file and returns false.
 */
bool program_output_hand_over(struct program_output *output, FILE *stream);

/*
 * Gives a watched program each signal once. A signal sent to the job, or by the terminal, reaches
 * the program directly; one sent to clgantt alone must be passed on. The kernel does not say which
 * it was, so clgantt asks idle processes, the sentinels, whether they got the signal too.
 */
struct sentinel {
	pid_t id; /* 0 if there is none */
	int socket;
};

struct signal_relay {
	struct sentinel in_job;
	struct sentinel apart; /* gets only what is sent to every process, as by a batch system */
};

/* `words` is the program's part of clgantt's own command line. Close it after a failure, too. */
bool signal_relay_open(struct signal_relay *relay, char **words, struct error *error);
/* Takes a signal that clgantt has blocked and read. */
void signal_relay_pass_on(const struct signal_relay *relay, const struct program *program,
			  int number);
void signal_relay_close(struct signal_relay *relay);

#endif
