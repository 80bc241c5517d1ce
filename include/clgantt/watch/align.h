/*
 * Puts a watched process's driver times and host times on one timeline. The driver's keep a fixed
 * offset, so that spans keep their exact lengths and order; the host's follow its drift. Zeroed,
 * an aligner has no anchor.
 */
#ifndef CLGANTT_WATCH_ALIGN_H
#define CLGANTT_WATCH_ALIGN_H
#include "clgantt/trace/command.h"
#include "clgantt/watch/wire.h"

struct aligner {
	bool anchored;
	uint64_t anchor_ticks;
	int64_t anchor_ns, doubt_ns;
	int64_t host_shift_ns;
};

/* Whether the command's stamps can be true of this clock. */
bool aligner_fits(const struct aligner *aligner, const struct wire_command *raw);
/* Fills in a command's times, and returns when it was enqueued by the host's own clock. */
int64_t aligner_place(struct aligner *aligner, const struct wire_command *raw,
		      struct command *command);

#endif
