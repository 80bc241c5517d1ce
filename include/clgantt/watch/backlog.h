/*
 * Holds finished commands until all that were enqueued before them have come, and then adds them to
 * their sessions.
 */
#ifndef CLGANTT_WATCH_BACKLOG_H
#define CLGANTT_WATCH_BACKLOG_H
#include "clgantt/analysis/session.h"
#include "clgantt/watch/align.h"

/* A command, with the numbers that its process gave its queue, itself and its dependency. */
struct arrival {
	struct command command;
	struct session *session;
	uint32_t process, queue;
	uint64_t number, awaited;
	struct host_line *host;
	struct span shifts;
};

struct backlog *backlog_new(void);
void backlog_free(struct backlog *backlog);
void backlog_add(struct backlog *backlog, int64_t enqueued_ns, const struct arrival *arrival);
/* Passes on all that were enqueued up to a time, and more if it holds too many. */
void backlog_release(struct backlog *backlog, int64_t until_ns);
/* The commands that came after later ones had been passed on. */
uint64_t backlog_late(const struct backlog *backlog);

#endif
