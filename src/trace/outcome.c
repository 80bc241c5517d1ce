/* Tells a crash from other ends of a watched program, and names its states. */
#include "clgantt/trace/outcome.h"

#include <signal.h>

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
	/* Only glibc has a function for this. */
#define NAMED(name) [SIG##name] = #name
	static const char *const names[] = {
		NAMED(HUP),    NAMED(INT),  NAMED(QUIT),  NAMED(ILL),  NAMED(TRAP), NAMED(ABRT),
		NAMED(BUS),    NAMED(FPE),  NAMED(KILL),  NAMED(USR1), NAMED(SEGV), NAMED(USR2),
		NAMED(PIPE),   NAMED(ALRM), NAMED(TERM),  NAMED(CHLD), NAMED(CONT), NAMED(STOP),
		NAMED(TSTP),   NAMED(TTIN), NAMED(TTOU),  NAMED(URG),  NAMED(XCPU), NAMED(XFSZ),
		NAMED(VTALRM), NAMED(PROF), NAMED(WINCH), NAMED(POLL), NAMED(PWR),  NAMED(SYS)};
	const char *name = number > 0 && number < (int)COUNT_OF(names) ? names[number] : NULL;

	return name ? units_label("SIG%s", name) : units_label("signal %d", number);
}
