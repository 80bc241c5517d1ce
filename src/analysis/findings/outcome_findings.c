/* Findings on what was in flight when a watched program crashed, and on work that does not end. */
#include "clgantt/analysis/findings/rules.h"

/* The text names so many commands or calls; the sites and --json have more. */
enum { FLIGHTS_NAMED = 4 };

#define FOR_EACH_FLIGHT(flight, outcome)                                                           \
	for (const struct flight *(flight) = (outcome)->flights;                                   \
	     (flight) < (outcome)->flights + (outcome)->flight_count; (flight)++)

typedef bool flight_test(const struct flight *flight);

/* Some of the flights, in words. */
struct flight_names {
	unsigned count; /* of different names */
	char text[240];
};

/* Each flight that passes the test also becomes a site of the finding, with `label`. */
static struct flight_names name_flights(const struct outcome *outcome, flight_test *test,
					const char *joint, const char *label,
					struct finding *finding)
{
	const struct flight *named[FLIGHTS_MAX];
	struct flight_names names = {0};

	FOR_EACH_FLIGHT(flight, outcome)
	{
		char text[sizeof(finding->sites->label)];
		unsigned at = 0;

		if (!test(flight))
			continue;
		TEXT_SET(text, "%s, %s", flight->name, label);
		finding_add_site(finding, flight->site, flight->count,
				 flight_is_command(flight) ? text : label);
		while (at < names.count && strcmp(named[at]->name, flight->name) != 0)
			at++;
		if (at == names.count)
			named[names.count++] = flight;
	}
	for (unsigned i = 0, shown = MIN(names.count, FLIGHTS_NAMED); i < shown; i++)
		TEXT_APPEND(names.text, "%s%.40s",
			    !i                    ? ""
			    : i + 1 < names.count ? ", "
						  : joint,
			    named[i]->name);
	if (names.count > FLIGHTS_NAMED)
		TEXT_APPEND(names.text, "%s%u more", joint, names.count - FLIGHTS_NAMED);
	return names;
}

/* Work that has been seen to wait for other work cannot have run. */
static bool could_have_run(const struct flight *flight)
{
	return flight->kind <= COMMAND_OTHER && flight->state != FLIGHT_BEHIND;
}

static bool is_code_in_flight(const struct flight *flight)
{
	return could_have_run(flight) && flight->kind != COMMAND_TRANSFER;
}

static bool is_transfer_in_flight(const struct flight *flight)
{
	return could_have_run(flight) && flight->kind == COMMAND_TRANSFER;
}

static bool is_behind(const struct flight *flight)
{
	return flight->state == FLIGHT_BEHIND;
}

static bool is_open_call(const struct flight *flight)
{
	return !flight_is_command(flight) && !is_behind(flight);
}

static bool is_other_command(const struct flight *flight)
{
	return flight_is_command(flight) && flight->state == FLIGHT_UNKNOWN;
}

static void describe_rest(const struct outcome *outcome, struct finding *finding)
{
	struct flight_names behind = name_flights(outcome, is_behind, " and ", "waiting", finding);
	struct flight_names calls =
		name_flights(outcome, is_open_call, " and ", "in the call", finding);

	if (behind.count)
		TEXT_APPEND(finding->text, " Waiting for it: %s.", behind.text);
	if (calls.count)
		TEXT_APPEND(finding->text, " The host %s in %s.", outcome->has_ended ? "was" : "is",
			    calls.text);
	if (outcome->more_flights)
		TEXT_APPEND(finding->text, " %" PRIu64 " more commands in flight are not listed.",
			    outcome->more_flights);
}

static bool find_crashed(const struct observation *seen, struct finding *finding)
{
	const struct outcome *outcome = outcome_of(seen);
	int number = outcome_crash_signal(outcome);

	if (!number)
		return false;

	struct label name = signal_name(number);
	struct flight_names code =
		name_flights(outcome, is_code_in_flight, " or ", "in flight", finding);
	struct flight_names transfers =
		name_flights(outcome, is_transfer_in_flight, " and ", "in flight", finding);

	TEXT_SET(finding->cause, "the program CRASHED with %s", name.text);
	TEXT_SET(finding->text, "The program died of %s", name.text);
	if (code.count) {
		TEXT_APPEND(finding->cause, " while %.100s was in flight", code.text);
		TEXT_APPEND(finding->text, " while %s was in flight.", code.text);
	} else {
		TEXT_APPEND(finding->text, ", with no kernel %sin flight.",
			    outcome->more_flights ? "known to be " : "");
	}
	if (code.count > 1)
		TEXT_APPEND(finding->text, " None of those had been seen to end.");
	if (transfers.count)
		TEXT_APPEND(finding->text, " Not yet done: %s.", transfers.text);
	describe_rest(outcome, finding);
	if (outcome->failure_count)
		TEXT_APPEND(finding->text, " Before that, %s had failed.", outcome->failures->call);
	if (code.count && seen->segment->device.cpu)
		TEXT_APPEND(finding->text, " On a CPU, kernels run inside the process, so a stray "
					   "access of theirs ends it; so can the host's own code.");
	else
		finding->advice =
			"Run it in a debugger. Check that each transfer's host memory is "
			"as large as its size says, and lives until the transfer has ended.";
	if (code.count && !seen->segment->device.cpu)
		TEXT_APPEND(finding->text, " A kernel's fault on this device is an error of a "
					   "later call, not a signal.");
	return true;
}

/* A crash says nothing of how long a command would have taken. */
static bool is_overdue(const struct outcome *outcome, const struct flight *flight)
{
	if (!flight_runs(flight))
		return false;
	if (flight->stopped && !outcome_crash_signal(outcome))
		return flight->running_ns >=
		       MAX(STOPPED_RUNNING_NS, STOPPED_LIKE_FACTOR * flight->like_ns);
	return flight->like_ns &&
	       flight->running_ns >= MAX(OVERDUE_NS, OVERDUE_LIKE_FACTOR * flight->like_ns);
}

const struct flight *longest_flight(const struct observation *seen, bool only_overdue)
{
	const struct outcome *outcome = outcome_of(seen);
	const struct flight *longest = NULL;

	FOR_EACH_FLIGHT(flight, outcome)
	if ((only_overdue ? is_overdue(outcome, flight) : flight_runs(flight)) &&
	    (!longest || flight->running_ns > longest->running_ns))
		longest = flight;
	return longest;
}

static bool is_running(const struct flight *flight)
{
	return flight_is_command(flight) && flight->state == FLIGHT_RUNNING;
}

static bool may_run(const struct flight *flight)
{
	return flight->state == FLIGHT_MAY_RUN;
}

static void describe_stop(const struct outcome *outcome, struct finding *finding)
{
	if (outcome->signal)
		TEXT_APPEND(finding->text, " when %s ended the program",
			    signal_name(outcome->signal).text);
	else
		TEXT_APPEND(finding->text, " when its process ended");
}

static bool find_unfinished(const struct observation *seen, struct finding *finding)
{
	const struct outcome *outcome = outcome_of(seen);
	const struct flight *late = longest_flight(seen, true);
	const struct stall *stall = &seen->run->stall;

	/* A kernel that waits for a command which added order holds back is not at fault. */
	if (!late || (stall->length && stall->root == STALL_ADDED_ORDER))
		return false;

	struct flight_names running =
		name_flights(outcome, is_running, " and ", "running", finding);
	struct flight_names untimed =
		name_flights(outcome, may_run, " or ", "may be running", finding);
	const char *name = may_run(late) ? untimed.text : late->name;
	struct label length = units_time(late->running_ns);

	TEXT_SET(finding->cause, "%.100s %s UNFINISHED after %s", name,
		 late->stopped ? "was" : "is", length.text);
	TEXT_SET(finding->text, "%s %s been running for %s", name, late->stopped ? "had" : "has",
		 length.text);
	if (late->stopped)
		describe_stop(outcome, finding);
	if (late->like_ns)
		TEXT_APPEND(finding->text, ". Its like has taken at most %s.",
			    units_time(late->like_ns).text);
	else
		TEXT_APPEND(finding->text, ". None like it has ended, so it may only be long.");
	if (may_run(late))
		TEXT_APPEND(finding->text,
			    " These were left untimed; --timing all tells which it is.");
	if (running.count > !may_run(late))
		TEXT_APPEND(finding->text, " Running: %s.", running.text);
	describe_rest(outcome, finding);

	struct flight_names others =
		name_flights(outcome, is_other_command, " and ", "in flight", finding);

	if (others.count)
		TEXT_APPEND(finding->text, " Also in flight: %s.", others.text);
	return true;
}

const struct finding_kind outcome_findings[] = {
	{"crashed", WEIGHT_ALARM, find_crashed,
	 .flags = IS_URGENT | HIDES_VERDICT | NEEDS_WATCH | NEEDS_ENDINGS,
	 .prediction = PREDICTION_INCOMPLETE,
	 .sign = "The program died of SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGTRAP or SIGSYS. "
		 "The finding names what had been enqueued and was not seen to end.",
	 .advice = "Check each kernel's indices against the sizes of its buffers, also for "
		   "work-items past the end of the data. Oclgrind or a debugger finds the access."},
	{"unfinished", WEIGHT_ALARM, find_unfinished,
	 .flags = IS_URGENT | HIDES_VERDICT | NEEDS_WATCH, .prediction = PREDICTION_INCOMPLETE,
	 .sign = "A command has run for 2 s, and 20 times as long as any of its name and size has. "
		 "Or, when its process ended, it had run for 0.5 s and 4 times as long as any "
		 "such. "
		 "It is withdrawn if the command ends; a long kernel alone is no hang.",
	 .advice = "Look for a loop that cannot end with these arguments, a barrier that not all "
		   "work-items reach, or a wait for another work-group or the host."},
	{0}};
