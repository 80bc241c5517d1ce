/* Writes and reads how a watched program ended, what was in flight and what failed. */
#include "clgantt/formats/recording/program_lines.h"

#include "clgantt/formats/recording/line_words.h"
#include "clgantt/formats/table/columns.h"

#include <inttypes.h>

static const char *const ending_names[] = {"status", "signal", NULL};

static void write_lists(const struct outcome *outcome, FILE *stream)
{
	for (unsigned i = 0; i < outcome->flight_count; i++) {
		const struct flight *flight = &outcome->flights[i];

		fprintf(stream, "# in_flight=%u %" PRIu64 " %s %s %s %" PRId64 " %" PRId64,
			flight->site, flight->count, kind_names[flight->kind],
			flight_state_names[flight->state], switch_names[flight->stopped],
			flight->running_ns, flight->like_ns);
		write_word(flight->name, stream);
		fputc('\n', stream);
	}
	for (unsigned i = 0; i < outcome->failure_count; i++) {
		const struct failure *failure = &outcome->failures[i];
		const char *const words[] = {failure->error_name, failure->call, failure->kernel,
					     failure->detail};

		fprintf(stream, "# failed=%u %" PRIu64 " %s %" PRIu32, failure->site,
			failure->count, failure_kind_names[failure->kind],
			-(uint32_t)failure->error);
		for (size_t at = 0; at < COUNT_OF(words); at++)
			write_word(words[at], stream);
		fputc('\n', stream);
	}
	for (unsigned i = 0; i < outcome->suspect_count; i++) {
		fprintf(stream, "# suspect=%u", outcome->suspects[i].site);
		write_word(outcome->suspects[i].name, stream);
		fputc('\n', stream);
	}
}

/* Bugs are written last, so a reader must be able to tell that the last lines are missing. */
void outcome_lines_write_opening(FILE *stream)
{
	fputs("# closed=off\n", stream);
}

void outcome_lines_write(const struct outcome *outcome, FILE *stream)
{
	if (outcome->unwatched)
		fputs("# unwatched=on\n", stream);
	if (outcome->has_ended)
		fprintf(stream, "# ended=%s %d %s\n", ending_names[outcome->signal != 0],
			outcome->signal ? outcome->signal : outcome->exit_status,
			switch_names[outcome->lost_process]);
	write_lists(outcome, stream);
	if (outcome->more_flights || outcome->more_failures || outcome->more_suspects)
		fprintf(stream, "# unlisted=%" PRIu64 " %" PRIu64 " %s\n", outcome->more_flights,
			outcome->more_failures, switch_names[outcome->more_suspects]);
	if (!outcome->cut_off)
		fputs("# closed=on\n", stream);
}

static bool read_closed(char *rest, struct loaded_program *program, struct error *error)
{
	int64_t closed = 0;

	if (!next_choice(&rest, switch_names, &closed, error))
		return false;
	program->unclosed = closed ? MAX(program->unclosed, 1) - 1 : program->unclosed + 1;
	return true;
}

static bool read_unwatched(char *rest, struct loaded_program *program, struct error *error)
{
	int64_t unwatched = 0;
	bool done = next_choice(&rest, switch_names, &unwatched, error);

	program->trace->outcome.unwatched |= unwatched != 0;
	return done;
}

/* Of several recordings that were joined, the first that ended badly stands for all. */
static bool read_ending(char *rest, struct loaded_program *program, struct error *error)
{
	struct outcome *outcome = &program->trace->outcome;
	int64_t by_signal = 0;
	int64_t number = 0;
	int64_t lost = 0;

	if (!next_choice(&rest, ending_names, &by_signal, error) ||
	    !next_count(&rest, UINT8_MAX, &number, error) ||
	    !next_choice(&rest, switch_names, &lost, error))
		return false;
	if (outcome_ended_badly(outcome))
		return true;
	outcome->has_ended = true;
	*(by_signal ? &outcome->signal : &outcome->exit_status) = (int)number;
	outcome->lost_process = lost;
	return true;
}

static bool read_flight(char *rest, struct loaded_program *program, struct error *error)
{
	struct outcome *outcome = &program->trace->outcome;
	struct flight flight = {""};
	int64_t count = 0;
	int64_t kind = 0;
	int64_t state = 0;
	int64_t stopped = 0;

	if (!next_site(&rest, program, &flight.site, error) ||
	    !next_count(&rest, LINE_COUNT_MAX, &count, error) ||
	    !next_choice(&rest, kind_names, &kind, error) ||
	    !next_choice(&rest, flight_state_names, &state, error) ||
	    !next_choice(&rest, switch_names, &stopped, error) ||
	    !next_count(&rest, LINE_COUNT_MAX, &flight.running_ns, error) ||
	    !next_count(&rest, LINE_COUNT_MAX, &flight.like_ns, error) ||
	    !next_text(&rest, flight.name, sizeof(flight.name), error))
		return false;
	flight.count = (uint64_t)count;
	flight.kind = (enum command_kind)kind;
	flight.state = (enum flight_state)state;
	flight.stopped = stopped;
	if (outcome->flight_count < FLIGHTS_MAX)
		outcome->flights[outcome->flight_count++] = flight;
	else
		outcome->more_flights += flight.count;
	return true;
}

static bool read_failure(char *rest, struct loaded_program *program, struct error *error)
{
	struct outcome *outcome = &program->trace->outcome;
	struct failure failure = {0};
	int64_t count = 0;
	int64_t kind = 0;
	int64_t negated = 0;

	if (!next_site(&rest, program, &failure.site, error) ||
	    !next_count(&rest, LINE_COUNT_MAX, &count, error) ||
	    !next_choice(&rest, failure_kind_names, &kind, error) ||
	    !next_count(&rest, UINT32_MAX, &negated, error) ||
	    !next_text(&rest, failure.error_name, sizeof(failure.error_name), error) ||
	    !next_text(&rest, failure.call, sizeof(failure.call), error) ||
	    !next_text(&rest, failure.kernel, sizeof(failure.kernel), error) ||
	    !next_text(&rest, failure.detail, sizeof(failure.detail), error))
		return false;
	failure.count = (uint64_t)count;
	failure.kind = (enum failure_kind)kind;
	failure.error = (int32_t)-negated;
	if (outcome->failure_count < FAILURES_MAX)
		outcome->failures[outcome->failure_count++] = failure;
	else if (failure.kind != FAILURE_PROBE)
		outcome->more_failures += failure.count;
	return true;
}

static bool read_suspect(char *rest, struct loaded_program *program, struct error *error)
{
	struct outcome *outcome = &program->trace->outcome;
	struct suspect suspect = {""};

	if (!next_site(&rest, program, &suspect.site, error) ||
	    !next_text(&rest, suspect.name, sizeof(suspect.name), error))
		return false;
	if (outcome->suspect_count < SUSPECTS_MAX)
		outcome->suspects[outcome->suspect_count++] = suspect;
	else
		outcome->more_suspects = true;
	return true;
}

static bool read_unlisted(char *rest, struct loaded_program *program, struct error *error)
{
	struct outcome *outcome = &program->trace->outcome;
	int64_t flights = 0;
	int64_t failures = 0;
	int64_t suspects = 0;

	if (!next_count(&rest, LINE_COUNT_MAX, &flights, error) ||
	    !next_count(&rest, LINE_COUNT_MAX, &failures, error) ||
	    !next_choice(&rest, switch_names, &suspects, error))
		return false;
	outcome->more_flights += (uint64_t)flights;
	outcome->more_failures += (uint64_t)failures;
	outcome->more_suspects |= suspects != 0;
	return true;
}

bool outcome_lines_read(const char *key, char *value, struct loaded_program *program,
			struct error *error)
{
	static const struct line_reader readers[] = {
		{"unwatched", read_unwatched}, {"ended", read_ending},
		{"in_flight", read_flight},    {"failed", read_failure},
		{"suspect", read_suspect},     {"unlisted", read_unlisted},
		{"closed", read_closed},       {NULL}};

	return line_read_by_key(readers, key, value, program, error);
}
