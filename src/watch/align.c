#include "clgantt/watch/align.h"

#include "clgantt/device/timeline.h"

#include <stdlib.h>

/* Clocks drift apart by less than this, plus one part in DRIFT_PARTS. */
#define SLACK_NS (20 * MS)

enum { DRIFT_PARTS = 100 };

/* A stamp, and the host's times between which it must have been taken. */
struct fix {
	uint64_t ticks;
	struct span within;
};

static struct fix fix_of(const struct wire_command *raw)
{
	if (raw->stamps[STAMP_QUEUED])
		return (struct fix){raw->stamps[STAMP_QUEUED], {raw->called_ns, raw->returned_ns}};
	return (struct fix){raw->stamps[STAMP_START], {raw->called_ns, raw->seen_ns}};
}

static int64_t time_of(const struct aligner *aligner, uint64_t ticks)
{
	return aligner->anchor_ns +
	       CLAMP((int64_t)(ticks - aligner->anchor_ticks), INT64_MIN / 8, INT64_MAX / 8);
}

/* The nearest shift of the host's times that has them enclose the stamp. */
static int64_t shift_for(const struct aligner *aligner, struct fix fix)
{
	int64_t time_ns = time_of(aligner, fix.ticks);

	return CLAMP(aligner->host_shift_ns, time_ns - fix.within.end_ns,
		     time_ns - fix.within.start_ns);
}

bool aligner_fits(const struct aligner *aligner, const struct wire_command *raw)
{
	int64_t shift_ns = shift_for(aligner, fix_of(raw));
	int64_t start_ns = time_of(aligner, raw->stamps[STAMP_START]) - shift_ns;
	int64_t end_ns = time_of(aligner, raw->stamps[STAMP_END]) - shift_ns;
	int64_t slack_ns = SLACK_NS + aligner->doubt_ns +
			   llabs(raw->seen_ns - aligner->anchor_ns) / DRIFT_PARTS;

	/* rusticl gives every event the times 0, 1, 2 and 3. */
	return aligner->anchored && raw->flags & WIRE_STAMPED &&
	       raw->stamps[STAMP_END] > STAMP_COUNT && llabs(shift_ns) <= slack_ns &&
	       start_ns >= raw->called_ns - slack_ns && start_ns <= end_ns &&
	       end_ns <= raw->seen_ns + slack_ns;
}

static void place_stamps(const struct aligner *aligner, const struct wire_command *raw,
			 struct command *command)
{
	int64_t submit_ns = time_of(aligner, raw->stamps[STAMP_SUBMIT]);

	command->start_ns = time_of(aligner, raw->stamps[STAMP_START]);
	command->end_ns = time_of(aligner, raw->stamps[STAMP_END]);
	if (raw->stamps[STAMP_QUEUED])
		command->queued_ns = time_of(aligner, raw->stamps[STAMP_QUEUED]);
	if (submit_ns >= command->queued_ns - SLACK_NS && submit_ns <= command->end_ns + SLACK_NS)
		command->submit_ns = submit_ns;
	command->seen_ns = MAX(command->seen_ns, command->end_ns);
	if (!(raw->flags & WIRE_BLOCKING) &&
	    command->end_ns <= raw->returned_ns + aligner->host_shift_ns)
		command->flags |= COMMAND_HELD_HOST;
}

int64_t aligner_place(struct aligner *aligner, const struct wire_command *raw,
		      struct command *command)
{
	struct fix fix = fix_of(raw);
	struct aligner fresh = {true, fix.ticks, fix.within.start_ns, span_length(fix.within)};

	if (!aligner->anchored && aligner_fits(&fresh, raw))
		*aligner = fresh;

	bool fits = aligner_fits(aligner, raw);

	if (fits)
		aligner->host_shift_ns = shift_for(aligner, fix);
	if (raw->kind > COMMAND_TRANSFER) {
		command->start_ns = raw->called_ns;
		command->end_ns = raw->returned_ns;
		return raw->called_ns;
	}
	command->queued_ns = raw->called_ns + aligner->host_shift_ns;
	command->seen_ns = raw->seen_ns + aligner->host_shift_ns;
	if (fits)
		place_stamps(aligner, raw, command);
	else if (!(raw->flags & WIRE_FAILED))
		command->flags |= COMMAND_BAD_STAMPS;
	return CLAMP(command->queued_ns - aligner->host_shift_ns, raw->called_ns, raw->returned_ns);
}

struct span aligner_shifts(const struct aligner *aligner, const struct wire_command *raw,
			   const struct command *command)
{
	if (!command_is_work(command) || !command_stamped(command))
		return (struct span){aligner->host_shift_ns, aligner->host_shift_ns};

	int64_t most_ns = command->queued_ns - raw->called_ns;
	int64_t least_ns =
		MAX(command->queued_ns - raw->returned_ns, command->end_ns - raw->seen_ns);

	return (struct span){MIN(least_ns, most_ns), most_ns};
}

/* The least shift that fits puts no call after a command that was enqueued later. */
void host_line_follow(struct host_line *line, struct span shifts, struct command *command)
{
	if (command_is_work(command)) {
		line->shift_ns = line->has_shift
					 ? CLAMP(line->shift_ns, shifts.start_ns, shifts.end_ns)
					 : shifts.start_ns;
		line->has_shift = true;
		line->queued_ns = command->queued_ns;
		return;
	}

	int64_t earliest_ns = command->start_ns >= line->returned_ns
				      ? MAX(line->end_ns, line->queued_ns + 1)
				      : line->queued_ns + 1;

	line->returned_ns = command->end_ns;
	command->start_ns = MAX(command->start_ns + line->shift_ns, earliest_ns);
	command->end_ns = line->end_ns = MAX(command->end_ns + line->shift_ns, command->start_ns);
}
