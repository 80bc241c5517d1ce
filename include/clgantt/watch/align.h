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
/*
 * Fills in a command's times, and returns when it was enqueued by the host's own clock. A call on
 * the host keeps that clock's times.
 */
int64_t aligner_place(struct aligner *aligner, const struct wire_command *raw,
		      struct command *command);
/* The least and the most that the host's clock can be behind the timeline, by a placed command. */
struct span aligner_shifts(const struct aligner *aligner, const struct wire_command *raw,
			   const struct command *command);

/*
 * Calls reach the viewer before the commands around them do, so they are placed last, in their true
 * order.
 */
struct host_line {
	bool has_shift;
	int64_t shift_ns, queued_ns;
	int64_t returned_ns, end_ns; /* of the last call, by the host's clock and as placed */
};

/* Learns from a kernel or a transfer; moves anything else on to the timeline. */
void host_line_follow(struct host_line *line, struct span shifts, struct command *command);

#endif
