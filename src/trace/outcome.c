/* Tells a crash from other ends of a watched program, and names its states. */
#include "clgantt/trace/outcome.h"

#include <signal.h>
#include <string.h>

const char *const flight_state_names[] = {"unknown", "behind", "may-run", "running", NULL};
const char *const failure_kind_names[] = {"call", "command", "probe", NULL};

int outcome_crash_signal(const struct outcome *outcome)
{
	static const int faults[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGTRAP, SIGSYS};

	for (size_t i = 0; outcome->has_ended && i < COUNT_OF(faults); i++)
		if (outcome->signal == faults[i] ||
		    (outcome->lost_process && outcome->exit_status == 128 + faults[i]))
			return faults[i];
	return 0;
}

bool outcome_ended_badly(const struct outcome *outcome)
{
	return outcome->has_ended && (outcome->signal || outcome->exit_status);
}

struct label signal_name(int number)
{
	const char *name = sigabbrev_np(number);

	return name ? units_label("SIG%s", name) : units_label("signal %d", number);
}
