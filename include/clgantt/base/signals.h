/*
 * Signals are read from a descriptor, because drivers replace signal handlers as they start. A
 * signal that the process was told to ignore, as by nohup, stays ignored.
 */
#ifndef CLGANTT_BASE_SIGNALS_H
#define CLGANTT_BASE_SIGNALS_H

#include "clgantt/base/common.h"

#include <pthread.h>

/*
 * Blocks the signals that end, stop or resize a program, and those in `more`, a list that ends with
 * 0. Returns the descriptor to read them from.
 */
int signals_open(const int *more);
/*
 * For a process that passes signals on to another: opens all that a user may send, even ignored
 * ones. It also turns SIGPIPE and SIGXFSZ into failed writes.
 */
int signals_open_all(void);

/* The next pending signal, or 0. `sent` may be NULL; it says that a process sent it. */
int signals_take(int descriptor, bool *sent);
/* Whether this process has ever taken that signal, or has it pending. */
bool signal_has_come(int number);
bool signal_asks_to_end(int number);

/* Starts a thread with all signals blocked except faults. Threads that it starts inherit that. */
void signals_start_thread(pthread_t *thread, void *(*body)(void *), void *context);

/* Stops the process as Ctrl-Z does, and returns when it is continued. */
void signals_suspend(void);

#endif
