/*
 * Signals read from a descriptor, since drivers replace the handlers as they start. One that the
 * process was told to ignore, as by nohup, stays ignored.
 */
#ifndef CLGANTT_BASE_SIGNALS_H
#define CLGANTT_BASE_SIGNALS_H

#include "clgantt/base/common.h"

#include <pthread.h>
#include <stdbool.h>

/* Blocks the signals that end, stop or resize a program, and `more`, a list that ends with 0. */
int signals_open(const int *more);

/* The next one that has arrived, or 0. `sent`, unless NULL, says that a process sent it. */
int signals_take(int descriptor, bool *sent);

/* Starts a thread that takes no signals but its own faults; nor will any that it starts. */
void signals_start_thread(pthread_t *thread, void *(*body)(void *), void *context);

/* Stops the process as Ctrl-Z does, and returns when it is continued. */
void signals_suspend(void);

#endif
