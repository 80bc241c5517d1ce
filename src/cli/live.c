/* clgantt by itself, and clgantt demo: clgantt's own kernels on the screen. */
#include "clgantt/cli/subcommands.h"
#include "clgantt/source/sources.h"

static bool show_worker(struct invocation *call, bool demo, struct error *error)
{
	struct source *source = worker_source_open(&call->chosen, error);
	bool done =
		source && source_start_recording(source, call->flags[FLAG_RECORD], true, error) &&
		invocation_show(call, source, demo, error) && source_stop_recording(source, error);

	source_free(source);
	return done;
}

bool live_command(struct invocation *call, struct error *error)
{
	return show_worker(call, false, error);
}

bool demo_command(struct invocation *call, struct error *error)
{
	return show_worker(call, true, error);
}
