/*
 * Everything that one reader has taken from a source: the history with its sub-lanes, the strip,
 * and, if asked for, the figures of each whole segment.
 */
#ifndef CLGANTT_ANALYSIS_SESSION_H
#define CLGANTT_ANALYSIS_SESSION_H

#include "clgantt/analysis/diagnosis.h"
#include "clgantt/analysis/lanes.h"
#include "clgantt/analysis/strip.h"
#include "clgantt/trace/feed.h"
#include "clgantt/trace/history.h"
#include "clgantt/trace/listener.h"

/* A segment with its figures and what they mean. */
struct result {
	struct segment segment;
	struct health health;
	struct figures figures;
	struct diagnosis diagnosis;
};

struct session {
	struct history history;
	struct strip strip;
	struct lanes lanes;
	uint16_t step_names[STEPS_MAX];
	uint64_t dropped_before; /* in the earlier segments */
	uint64_t added;          /* commands, placed or not */
	uint64_t
		barriers[LANES_MAX]; /* the number of one that no kernel has followed yet, plus 1 */
	unsigned queues_met;         /* for a source that hands out lanes as it goes */
	const struct listener *listener;
	bool keeps_totals;
	struct tally *total;
	struct result *results; /* of the segments that have ended, with `keeps_totals` */
	size_t result_count, result_capacity;
};

struct session *session_new(uint64_t history_capacity, bool keeps_totals);
/*
 * A session with totals, whose history is kept in the array of commands that will be added to it.
 */
struct session *session_over(struct command *commands, uint64_t count, const struct names *names);
void session_free(struct session *session);

void session_open(struct session *session, const struct segment *segment);
void session_add(struct session *session, const struct command *command);

void session_note_health(struct session *session, const struct health *health);

/* Ends the current segment. */
void session_close(struct session *session);

/* Takes all that the feed holds. */
void session_drain(struct session *session, struct feed *feed);

uint64_t session_dropped(const struct session *session);

/* The figures of a stretch within a range of time. */
void session_figures(const struct session *session, const struct stretch *stretch,
		     struct span range, struct figures *figures);

/* The range for live figures: the last two seconds, or less where those hold too many commands. */
struct span session_recent(const struct session *session, const struct stretch *stretch);

/* Diagnoses a result again, now that the wall speed-up with profiling the other way is known. */
void result_diagnose(struct result *result, double twin_wall_speedup);

/* Names what differs between two segments, such as "out-of-order" or "groups 8". */
void segment_describe_change(const struct segment *before, const struct segment *after, char *text,
			     size_t size);

#endif
