#include "clgantt/analysis/session.h"

#include "clgantt/base/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define RECENT_NS (2 * SECOND)

enum { RECENT_COMMANDS = 20000 };

struct session *session_new(uint64_t history_capacity, bool keeps_totals)
{
	struct session *session = memory_zeroed(1, sizeof(*session));

	history_init(&session->history, history_capacity);
	session->keeps_totals = keeps_totals;
	return session;
}

struct session *session_over(struct command *commands, uint64_t count, const struct names *names)
{
	struct session *session = memory_zeroed(1, sizeof(*session));

	session->history =
		(struct history){.commands = commands, .capacity = count, .borrowed = true};
	for (size_t i = 0; i < names->count; i++)
		names_add(&session->history.names, names->texts[i]);
	session->keeps_totals = true;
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

static void finish_tally(const struct session *session, struct tally *tally,
			 struct figures *figures)
{
	tally_finish(tally, figures);
	if (figures->signs.after_call)
		text_clean(figures->signs.call_text, sizeof(figures->signs.call_text),
			   history_name_of(&session->history, figures->signs.call));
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
	finish_tally(session, session->total, &result->figures);
	result_diagnose(result, result->health.control_speedup > 0 ? result->health.control_speedup
								   : (double)NAN);
	session->total = NULL;
}

void session_open(struct session *session, const struct segment *segment)
{
	session->dropped_before = session_dropped(session);
	session_close(session);
	history_open(&session->history, segment);
	memset(session->barriers, 0, sizeof(session->barriers));
	if (session->listener)
		session->listener->segment(session->listener->context, segment);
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
	enum option_id id = (changed & OPTION_BIT(OPTION_MIX))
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

/* On an in-order queue a barrier changes nothing. */
static void heed_barriers(struct session *session, struct command *command)
{
	uint64_t *barrier = &session->barriers[command->queue];

	session->added++;
	if (command->kind == COMMAND_BARRIER && command->queue_mode != QUEUE_IN_ORDER)
		*barrier = session->added;
	if (command->kind != COMMAND_KERNEL || !*barrier)
		return;
	command->flags |= COMMAND_AFTER_BARRIER;
	command->waits_on = (uint32_t)MIN(session->added - *barrier, UINT32_MAX);
	*barrier = 0;
}

void session_add(struct session *session, const struct command *command)
{
	const struct stretch *stretch = history_current(&session->history);
	struct command own = *command;

	if (session->listener)
		session->listener->command(session->listener->context, command,
					   history_name_of(&session->history, command->name));
	heed_barriers(session, &own);
	if (session->total)
		tally_add(session->total, &own);
	if (!command_placed(&own))
		return;
	if (stretch->first == stretch->end && stretch->segment.has_settings)
		mark_change(session, command_life(&own).start_ns);
	own.row = lanes_place(&session->lanes, &own);
	history_add(&session->history, &own);
	if (!session->history.borrowed)
		strip_add(&session->strip, &own);
}

void session_note_health(struct session *session, const struct health *health)
{
	history_current(&session->history)->health = *health;
	if (session->listener)
		session->listener->health(session->listener->context, health);
}

static void drain_current(struct session *session, struct feed *feed)
{
	const struct stretch *stretch = history_current(&session->history);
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
		session_note_health(session, health);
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
	finish_tally(session, tally, figures);
}

struct span session_recent(const struct session *session, const struct stretch *stretch)
{
	const struct history *history = &session->history;
	struct span range = history_complete(history, stretch);

	range.start_ns =
		MAX(range.start_ns,
		    range.end_ns - MAX(RECENT_NS, history->eager ? 0 : stretch->longest_life_ns));
	if (stretch->end > MAX(stretch->first, history->first) + RECENT_COMMANDS)
		range.start_ns = MAX(
			range.start_ns,
			command_span(history_at(history, stretch->end - RECENT_COMMANDS)).start_ns);
	return range;
}
