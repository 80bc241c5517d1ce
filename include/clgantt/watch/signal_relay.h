/*
 * Gives a watched program each signal once. A signal sent to the job, or by the terminal, reaches
 * the program directly; one sent to clgantt alone must be passed on. The kernel does not say which
 * it was, so clgantt asks idle processes, the sentinels, whether they got the signal too.
 */
#ifndef CLGANTT_WATCH_SIGNAL_RELAY_H
#define CLGANTT_WATCH_SIGNAL_RELAY_H

#include "clgantt/watch/program.h"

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
