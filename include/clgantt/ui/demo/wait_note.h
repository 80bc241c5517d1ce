/* Why a kernel of a run started no sooner, in a few words. */
#ifndef CLGANTT_UI_DEMO_WAIT_NOTE_H
#define CLGANTT_UI_DEMO_WAIT_NOTE_H

#include "clgantt/config/workload.h"
#include "clgantt/trace/history.h"

struct wait_note {
	char text[64];    /* empty if it did not wait, or it is not known for what */
	char brief[48];   /* for where the text does not fit; may be empty */
	unsigned awaited; /* the kernel that an event, a barrier or the host tied it to; else 0 */
};

/* Of the kernel with this number in an excerpt. */
struct wait_note wait_note_of(const struct history *excerpt, const struct mix *mix,
			      unsigned number);

#endif
