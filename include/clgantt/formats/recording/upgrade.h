/* Makes today's records of what the recordings of earlier releases say in other ways. */
#ifndef CLGANTT_FORMATS_UPGRADE_H
#define CLGANTT_FORMATS_UPGRADE_H

#include "clgantt/formats/loaded_trace.h"

/* Flags that only such rows have, and only until the upgrade. */
enum old_flag {
	OLD_AFTER_BARRIER = COMMAND_FLAG_END,  /* it waits for all work up to its list's entry */
	OLD_USER_EVENT = COMMAND_FLAG_END << 1 /* it waits for a user event that has no row */
};

/* Takes a trace that has been sorted. */
void upgrade_trace(struct loaded_trace *loaded);

#endif
