/*
 * A session for each device of a source, since times compare only within one. Zeroed, it is empty.
 */
#ifndef CLGANTT_ANALYSIS_ARCHIVE_H
#define CLGANTT_ANALYSIS_ARCHIVE_H

#include "clgantt/analysis/session.h"
#include "clgantt/trace/draft.h"

enum { NOTES_MAX = 8, NOTE_SIZE = 320 };

struct archive {
	unsigned count;
	struct session *sessions[SOURCE_DEVICES_MAX];
	struct command *commands; /* of a file; its sessions share them */
	const struct listener *listener;
	unsigned note_count;
	char notes[NOTES_MAX][NOTE_SIZE]; /* what the user should know about the source */
	bool caveats[NOTES_MAX];          /* which of them hold for a recording too */
};

/* The archive then owns the session. */
struct session *archive_add(struct archive *archive, struct session *session);

/* The listener, or NULL, hears all that comes from now on, beginning with the current segments. */
void archive_listen(struct archive *archive, const struct listener *listener);

/* A note that it has already is not added again. */
void archive_note(struct archive *archive, const char *format, ...) PRINTF_LIKE(2);
/* A note about the commands themselves, which a recording keeps. */
void archive_caveat(struct archive *archive, const char *format, ...) PRINTF_LIKE(2);

/* Analyses all of a file that has been read, taking over its commands. */
void archive_adopt(struct archive *archive, struct draft *draft);

void archive_close(struct archive *archive);
void archive_free(struct archive *archive);

/* The results of all sessions, in the order of their segments. The caller frees the list. */
struct listed_result {
	const struct session *session;
	const struct result *result;
};

size_t archive_results(const struct archive *archive, struct listed_result **list);

#endif
