/* What one line of a log says about a command. */
#ifndef CLGANTT_FORMATS_LOG_LINE_H
#define CLGANTT_FORMATS_LOG_LINE_H

#include "clgantt/base/names.h"
#include "clgantt/formats/log/log_words.h"

/* A stamped state is a line such as "1154969330166 | event 1 | running". */
enum pairing { LABEL_THEN_NUMBER, NUMBER_THEN_LABEL, STAMPED_STATE, NO_PAIRS };

struct log_time {
	const char *text; /* NULL if it is not given */
	int unit;         /* as column_find gives it */
};

/* The texts last until the next line is split, and are NULL where the line does not give them. */
struct log_clause {
	enum pairing pairing; /* the same in all clauses of a line */
	struct log_time times[LABEL_NONE];
	unsigned labels;  /* a bit for each of the times that is given */
	uint64_t subject; /* equal on the lines of one command; 0 if the line names none */
	char name[NAME_BYTES_MAX + 1];
	bool on_host;   /* its times are the host's */
	bool is_kernel; /* whatever its name sounds like */
	bool is_named;  /* the line says that `name` is a name, or it is that of a transfer */
	bool has_several_starts; /* more than one number follows that label */
	bool begins_section; /* it only names the queue or the device of the commands below it */
	const char *queue, *device, *id;
	const char *waiting_id; /* with `id`, of a line such as "event 1 -> event 3" */
};

/*
 * Reads the words from `*from` on, up to where another command begins, and moves `*from` there.
 * `clause` holds the one before. Fails where it is not clear whether labels come before or after
 * their numbers.
 */
bool log_line_read(const struct log_words *words, size_t *from, struct log_clause *clause,
		   struct error *error);

#endif
