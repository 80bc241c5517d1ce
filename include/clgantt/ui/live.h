/* The screen's loop: it joins a monitor to the terminal, the worker, the clock and the signals. */
#ifndef CLGANTT_UI_LIVE_H
#define CLGANTT_UI_LIVE_H

#include "clgantt/ui/monitor.h"

/* Returns when the user quits, a signal asks for the end, or the terminal is gone. */
bool live_run(struct monitor *monitor, FILE *out, bool ascii, struct error *error);

#endif
