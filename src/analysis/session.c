#include "clgantt/analysis/session.h"

#include "clgantt/base/text.h"

#include <math.h>
#include <stdlib.h>

#define RECENT_NS (2 * SECOND)

enum { RECENT_COMMANDS = 20000 };

struct session *session_new(uint64_t history_capacity, bool keeps_totals)
{
	struct session *session = memory_zeroed(1, sizeof(*session));

	history_init(&session->history, history_capacity);
	session->keeps_totals = keeps_totals;
	return session;
}

void session_free(struct session *session)
{
	session_close(session);
	history_free(&session->history);
	free(session->results);
	free(session);
}

void result_diagnose(struct result *result, double twin_wall_speedup)
{
	struct observation seen = {&result->segment, &result->health, &result->figures,
				   twin_wall_speedup};

	diagnose(&seen, &result->diagnosis);
}

void session_close(struct session *session)
{
	const struct stretch *stretch = history_current(&session->history);

	history_close(&session->history);
	lanes_clear(&session->lanes);
	if (!session->total)
		return;
	session->results = memory_room(session->results, session->result_count,
				       &session->result_capacity, sizeof(struct result));

	struct result *result = &session->results[session->result_count++];

	result->segment = stretch->segment;
	result->health = stretch->health;
	tally_finish(session->total, &result->figures);
	result_diagnose(result, NAN);
	session->total = NULL;
}

void session_open(struct session *session, const struct segment *segment)
{
	session->dropped_before = session_dropped(session);
	session_close(session);
	history_open(&session->history, segment);
	for (unsigned i = 0; i < segment->step_count; i++)
		session->step_names[i] = history_name(&session->history, segment->steps[i].name);
	if (session->keeps_totals)
		session->total = tally_new(segment->device.compute_units, ALL_TIME);
}

void segment_describe_change(const struct segment *before, const struct segment *after, char *text,
			     size_t size)
{
	unsigned changed = before ? settings_difference(&before->settings, &after->settings)
				  : OPTION_BIT(OPTION_MODE);
	char value[PATH_SIZE];

	*text = '\0';
	if (!changed)
		return;

	/* A mix may bring other settings with it. */
	enum option_id id = changed & OPTION_BIT(OPTION_MIX)
				    ? OPTION_MIX
				    : (enum option_id)__builtin_ctz(changed);

	settings_format(&after->settings, id, value, sizeof(value));
	if (id != OPTION_MODE && id != OPTION_MIX)
		text_format(text, size, "%s ", option_specs[id].name);
	text_append(text, size, "%s", value);
}

static void mark_change(struct session *session, int64_t time_ns)
{
	const struct history *history = &session->history;
	const struct segment *before = NULL;
	char label[PATH_SIZE];

	for (unsigned i = 0; i < history->stretch_count; i++)
		if (history->stretches[i]->first < history->stretches[i]->end)
			before = &history->stretches[i]->segment;
	segment_describe_change(before, &history_current(history)->segment, label, sizeof(label));
	if (*label)
		strip_mark(&session->strip, time_ns, label);
}

void session_add(struct session *session, const struct command *command)
{
	const struct stretch *stretch = history_current(&session->history);
	struct command placed = *command;

	session->invalid += !command_placed(command) || command->flags & COMMAND_BAD_STAMPS;
	if (session->total)
		tally_add(session->total, command);
	if (!command_placed(command))
		return;
	if (stretch->first == stretch->end && stretch->segment.has_settings)
		mark_change(session, command_life(command).start_ns);
	placed.row = lanes_place(&session->lanes, command);
	history_add(&session->history, &placed);
	strip_add(&session->strip, command);
}

static void drain_current(struct session *session, struct feed *feed)
{
	struct stretch *stretch = history_current(&session->history);
	uint32_t number = stretch ? stretch->segment.number : 0;
	const struct command *command = NULL;
	const struct unit_span *span = NULL;
	const struct health *health = NULL;

	while ((command = ring_peek(&feed->commands)) && command->segment == number) {
		struct command named = *command;

		ring_pop(&feed->commands);
		named.name = session->step_names[named.name];
		session_add(session, &named);
	}
	while ((span = ring_peek(&feed->unit_spans)) && span->segment == number) {
		struct unit_span named = *span;

		ring_pop(&feed->unit_spans);
		named.name = session->step_names[named.name];
		history_add_unit_span(&session->history, &named);
	}
	while (stretch && (health = ring_peek(&feed->healths)) && health->segment == number) {
		stretch->health = *health;
		ring_pop(&feed->healths);
	}
}

void session_drain(struct session *session, struct feed *feed)
{
	for (;;) {
		/* Looked at first: once it is there, so are all commands of the one before. */
		const struct segment *next = ring_peek(&feed->segments);

		drain_current(session, feed);
		if (!next)
			return;
		session_open(session, next);
		ring_pop(&feed->segments);
	}
}

uint64_t session_dropped(const struct session *session)
{
	const struct stretch *stretch = history_current(&session->history);

	return session->dropped_before + (stretch ? stretch->health.dropped : 0);
}

void session_figures(const struct session *session, const struct stretch *stretch,
		     struct span range, struct figures *figures)
{
	struct tally *tally = tally_new(stretch->segment.device.compute_units, range);
	struct index_range found = history_find(&session->history, stretch, range);

	for (uint64_t index = found.first; index < found.end; index++)
		tally_add(tally, history_at(&session->history, index));
	tally_finish(tally, figures);
}

struct span session_recent(const struct session *session, const struct stretch *stretch)
{
	const struct history *history = &session->history;
	struct span range = history_complete(history, stretch);

	range.start_ns =
		MAX(range.start_ns, range.end_ns - MAX(RECENT_NS, stretch->longest_life_ns));
	if (stretch->end > MAX(stretch->first, history->first) + RECENT_COMMANDS)
		range.start_ns = MAX(
			range.start_ns,
			command_life(history_at(history, stretch->end - RECENT_COMMANDS)).start_ns);
	return range;
}
