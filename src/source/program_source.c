/* Starts a program, and follows its commands, its output and its end. */
#include "clgantt/source/sources.h"

#include "clgantt/base/clock.h"
#include "clgantt/base/signals.h"
#include "clgantt/base/text.h"
#include "clgantt/watch/program_output.h"
#include "clgantt/watch/receiver.h"
#include "clgantt/watch/signal_relay.h"

#include <unistd.h>

/* How long a command that is stuck may hold later ones back from the screen. */
#define SCREEN_PATIENCE_NS (5 * SECOND)

struct program_source {
	struct source source;
	char **words;
	sigset_t mask; /* as it was before the screen blocked any signal */
	struct program program;
	struct signal_relay relay;
	int64_t ended_ns;
	struct receiver *receiver; /* NULL once it is closed */
	bool on_screen;
	struct program_output output;
	char output_text[1 << 15];
};

static void close_receiver(struct source *source)
{
	struct program_source *own = (struct program_source *)source;
	struct outcome *outcome = &source->trace.outcome;

	outcome->has_ended = own->program.ended;
	outcome->signal = own->program.signal;
	outcome->exit_status = outcome->signal ? 0 : own->program.status;
	if (own->receiver)
		receiver_close(own->receiver, own->program.ended && !own->program.status &&
						      !own->program.interrupted);
	own->receiver = NULL;
	signal_relay_close(&own->relay);
}

static void close_terminal(struct program_output *output)
{
	if (output->terminal >= 0)
		close(output->terminal);
	output->terminal = -1;
}

static bool waits_for_descendants(struct program_source *own)
{
	own->ended_ns = own->ended_ns ? own->ended_ns : clock_now_ns();
	if (!receiver_has_processes(own->receiver) &&
	    !program_has_descendants(receiver_address(own->receiver)))
		return false;
	if (clock_now_ns() - own->ended_ns < PROGRAM_LINGER_NS)
		return true;
	trace_missing(
		&own->source.trace,
		"the program left processes running, and what they enqueued from %d s after its "
		"end on is missing; have it wait for them, or keep them in the foreground",
		(int)(PROGRAM_LINGER_NS / SECOND));
	return false;
}

static bool start_program(struct program_source *own, struct error *error)
{
	bool started = signal_relay_open(&own->relay, own->words, error) &&
		       program_start(&own->program, own->words, receiver_address(own->receiver),
				     own->output.terminal, &own->mask, error);

	own->source.trace.outcome.process_id = own->program.id;
	return started;
}

static bool poll_program(struct source *source, struct error *error)
{
	struct program_source *own = (struct program_source *)source;
	struct program *program = &own->program;

	if (own->receiver)
		receiver_ask_for_order(own->receiver, source->order);
	if (!program->id && !start_program(own, error))
		return false;
	close_terminal(&own->output);
	source->has_printed =
		own->on_screen &&
		program_output_follow(&own->output, own->output_text, sizeof(own->output_text));
	if (!own->receiver)
		return true;

	bool ended = program_has_ended(program);

	receiver_poll(own->receiver, own->on_screen ? SCREEN_PATIENCE_NS : ENDLESS_PATIENCE_NS);
	if (!ended || waits_for_descendants(own))
		return true;
	close_receiver(source);
	source->state = SOURCE_ENDED;
	TEXT_SET(source->detail, program->signal ? "KILLED, signal %d" : "ENDED, status %d",
		 program->signal ? program->signal : program->status);
	return true;
}

static void stop_program(struct source *source)
{
	struct program *program = &((struct program_source *)source)->program;

	if (!program_stop(program))
		trace_note(&source->trace, "the program did not end on SIGTERM, and was killed");
}

static void signal_program(struct source *source, int number, bool sent)
{
	struct program_source *own = (struct program_source *)source;
	bool is_about_clgantt = number == SIGCHLD || (number == SIGXCPU && !sent);

	if (is_about_clgantt || program_has_ended(&own->program))
		return;
	own->program.interrupted |= signal_asks_to_end(number);
	signal_relay_pass_on(&own->relay, &own->program, number);
}

struct source *program_source_open(char **words, bool on_screen, unsigned order,
				   struct error *error)
{
	static const struct source_ops ops = {
		poll_program,  NULL, stop_program, close_receiver, "clgantt watch --no-ui",
		signal_program};
	struct program_source *own = source_new(sizeof(*own), &ops, words[0]);
	struct source *source = &own->source;

	own->words = words;
	own->on_screen = on_screen;
	own->output.terminal = -1;
	sigprocmask(SIG_SETMASK, NULL, &own->mask);
	source->state = SOURCE_RUNNING;
	source->order = order;
	source->output = own->output_text;
	analysis_start(&source->analysis, &source->trace, true);
	source->analysis.defers_prediction = on_screen;
	if ((own->receiver = receiver_open(&source->trace, error)) &&
	    (!on_screen || program_output_open(&own->output, error)))
		return source;
	source_free(source);
	return NULL;
}

struct program *program_source_program(struct source *source)
{
	return &((struct program_source *)source)->program;
}

void program_source_finish(struct source *source, FILE *out)
{
	struct program_source *own = (struct program_source *)source;

	close_terminal(&own->output);
	if (own->program.id && !program_has_ended(&own->program))
		trace_missing(&source->trace, "the program runs on, as process %d",
			      (int)own->program.id);
	else if (own->program.id && own->receiver &&
		 program_has_descendants(receiver_address(own->receiver)))
		trace_missing(&source->trace, "processes that the program started run on");
	if (own->on_screen && !program_output_hand_over(&own->output, out))
		trace_note(&source->trace, "its output is kept in %s", own->output.path);
	close_receiver(source);
	analysis_predict(&source->analysis);
}
