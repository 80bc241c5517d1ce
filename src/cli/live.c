#include "clgantt/ui/live.h"
#include "clgantt/cli/invocation.h"
#include "clgantt/ui/tour.h"

static bool show(struct invocation *call, bool tour, struct error *error)
{
	/* Never freed, since a stuck worker may still read its mixes. */
	static struct catalogue catalogue;

	if (!catalogue_open(&catalogue, error))
		return false;

	struct monitor *monitor = monitor_new(&catalogue, &call->chosen, error);

	if (!monitor)
		return false;
	if (tour)
		tour_start(monitor, call->flags[FLAG_MANUAL]);

	bool done =
		live_run(monitor, call->out, monitor->wanted.settings.ascii || !call->utf8, error);

	monitor_free(monitor);
	return done;
}

bool live_command(struct invocation *call, struct error *error)
{
	return show(call, false, error);
}

bool demo_command(struct invocation *call, struct error *error)
{
	return show(call, true, error);
}
