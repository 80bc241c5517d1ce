/* Joins the flights and failures of all processes into the trace's outcome. */
#include "clgantt/watch/outcome_reader.h"

#include "clgantt/base/clock.h"
#include "clgantt/watch/viewer_socket.h"

/* A backlog can have tens of thousands of flights, so they are read only as often as drawn. */
#define RENEWAL_NS (100 * MS)

/* Resets the trace's outcome to the ended processes', but keeps the fields that others set. */
static void reset_outcome(const struct outcome_reader *reader)
{
	struct outcome *outcome = &reader->viewer->trace->outcome;
	bool unwatched = outcome->unwatched;
	bool has_ended = outcome->has_ended;
	int exit_status = outcome->exit_status;
	int signal = outcome->signal;
	int process_id = outcome->process_id;

	*outcome = reader->of_ended;
	outcome->unwatched = unwatched;
	outcome->has_ended = has_ended;
	outcome->exit_status = exit_status;
	outcome->signal = signal;
	outcome->process_id = process_id;
}

void outcome_reader_poll(struct outcome_reader *reader, struct watched_process *const *processes,
			 unsigned count)
{
	struct outcome *outcome = &reader->viewer->trace->outcome;

	if (clock_now_ns() - reader->read_ns < RENEWAL_NS)
		return;
	reader->read_ns = clock_now_ns();
	reset_outcome(reader);
	merger_clear_open(reader->viewer->merger);
	for (unsigned i = 0; i < count; i++)
		if (processes[i]->shared) {
			flight_reader_read(processes[i], false, outcome);
			failure_reader_read(processes[i], outcome);
		}
	merger_follow_open(reader->viewer->merger, reader->read_ns);
	if (outcome->failure_count)
		merger_begin_if_known(reader->viewer->merger);
}

void outcome_reader_end_process(struct outcome_reader *reader, struct watched_process *process)
{
	flight_reader_read(process, true, &reader->of_ended);
	failure_reader_read(process, &reader->of_ended);
	reader->of_ended.lost_process |= process->id != reader->viewer->trace->outcome.process_id &&
					 viewer_socket_has_hung_up(process->socket) &&
					 !process->shared->exited;
}

void outcome_reader_close(struct outcome_reader *reader)
{
	reset_outcome(reader);
	if (reader->viewer->trace->outcome.failure_count ||
	    outcome_crash_signal(&reader->viewer->trace->outcome))
		merger_begin(reader->viewer->merger);
}
