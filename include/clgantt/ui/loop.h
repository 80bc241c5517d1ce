/* The screen's loop: it joins a monitor to the terminal, the clock, the signals and a supplier. */
#ifndef CLGANTT_UI_LOOP_H
#define CLGANTT_UI_LOOP_H

#include "clgantt/ui/monitor.h"

struct supplier {
	/*
	 * Gives the monitor what has come since the last turn. False ends the loop with the error.
	 */
	bool (*turn)(void *context, struct monitor *monitor, struct error *error);
	void *context;
};

/*
 * Returns when the user quits, a signal asks for the end, or the terminal is gone. There is no
 * supplier for a file.
 */
bool loop_run(struct monitor *monitor, const struct supplier *supplier, FILE *out, bool ascii,
	      struct error *error);

#endif
