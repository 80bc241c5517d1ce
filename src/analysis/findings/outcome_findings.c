/* Findings on how a watched program fares: a crash, work that does not end, and calls that fail. */
#include "clgantt/analysis/findings/rules.h"

/* The text names so many flights or failures; the sites and --json have more. */
enum { FLIGHTS_NAMED = 4, FAILURES_NAMED = 3 };

const struct outcome *outcome_of(const struct observation *seen)
{
	static const struct outcome unknown;

	return seen->run->outcome ? seen->run->outcome : &unknown;
}

#define FOR_EACH_FLIGHT(flight, outcome)                                                           \
	for (const struct flight *(flight) = (outcome)->flights;                                   \
	     (flight) < (outcome)->flights + (outcome)->flight_count; (flight)++)

typedef bool flight_test(const struct flight *flight);

/* Some of the flights, in words. */
struct flight_names {
	unsigned count; /* of different names */
	char text[240];
};

/* Each that passes the test also becomes one of the finding's sites, with `label` after its name.
 */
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
	const struct stall *stall = &seen->run->program.stall;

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

/* A refusal that may have been a probe counts once something else has gone wrong. */
static bool probes_count(const struct outcome *outcome)
{
	return outcome_crash_signal(outcome) || (outcome->has_ended && outcome->exit_status);
}

static struct site_text failure_subject(const struct failure *failure)
{
	struct site_text subject = {""};

	if (failure->kind == FAILURE_COMMAND && *failure->kernel)
		TEXT_SET(subject.text, "the kernel %.40s", failure->kernel);
	else if (failure->kind == FAILURE_COMMAND)
		TEXT_SET(subject.text, "the command of %s", failure->call);
	else
		TEXT_SET(subject.text, "%s%s%.40s", failure->call, *failure->kernel ? " of " : "",
			 failure->kernel);
	return subject;
}

/* False if there is no room for its words. */
static bool describe_failure(const struct failure *failure, bool with_detail, char *text,
			     size_t size)
{
	char words[FAILURE_DETAIL_SIZE + 200];

	TEXT_SET(words, "%s%s %s with %s, %s.", *text ? " " : "", failure_subject(failure).text,
		 failure->kind == FAILURE_COMMAND ? "ended"
		 : failure->kind == FAILURE_PROBE ? "was refused"
						  : "failed",
		 failure->error_name, how_often(failure->count).text);
	if (failure->kind == FAILURE_COMMAND)
		words[*text != '\0'] = 'T';
	if (with_detail && *failure->detail)
		TEXT_APPEND(words, " %s%s", failure->detail,
			    failure->detail[strlen(failure->detail) - 1] == '.' ? "" : ".");
	if (*text && strlen(text) + strlen(words) >= size)
		return false;
	text_clean(text + strlen(text), size - strlen(text), words);
	return true;
}

static void describe_suspects(const struct outcome *outcome, char *text, size_t size)
{
	*text = '\0';
	for (unsigned i = 0, named = 0; i < outcome->suspect_count; i++) {
		unsigned earlier = 0;

		while (strcmp(outcome->suspects[earlier].name, outcome->suspects[i].name) != 0)
			earlier++;
		if (earlier == i && named++ < FLIGHTS_NAMED)
			text_append(
				text, size, "%s%.30s",
				i ? ", "
				  : " A kernel's fault shows as such an error. It could be in: ",
				outcome->suspects[i].name);
		else if (earlier == i && named == FLIGHTS_NAMED + 1)
			text_append(text, size, ", …");
	}
	if (*text)
		text_append(text, size, outcome->more_suspects ? ", or a later one." : ".");
}

static void add_failure_sites(const struct outcome *outcome, const struct failure *const *listed,
			      unsigned count, struct finding *finding)
{
	char label[sizeof(finding->sites->label)];

	for (unsigned i = 0; i < MIN(count, FINDING_SITES_MAX - outcome->suspect_count); i++) {
		TEXT_SET(label, "%s%s%.40s", listed[i]->error_name, *listed[i]->kernel ? ", " : "",
			 listed[i]->kernel);
		finding_add_site(finding, listed[i]->site, listed[i]->count, label);
	}
	for (unsigned i = 0; i < outcome->suspect_count; i++) {
		TEXT_SET(label, "%s, may have faulted", outcome->suspects[i].name);
		finding_add_site(finding, outcome->suspects[i].site, 1, label);
	}
}

/* A refusal was no probe if the program went on to use the object that it never got. */
static bool is_sure(const struct outcome *outcome, const struct failure *failure)
{
	static const struct {
		const char *maker, *error;
	} uses[] = {{"clCreateKernel", "CL_INVALID_KERNEL"},
		    {"clCreateBuffer", "CL_INVALID_MEM_OBJECT"},
		    {"clCreateImage", "CL_INVALID_MEM_OBJECT"},
		    {"clCreateProgram", "CL_INVALID_PROGRAM"},
		    {"clBuildProgram", "CL_INVALID_PROGRAM_EXECUTABLE"}};

	for (size_t i = 0; i < COUNT_OF(uses); i++)
		for (const struct failure *later = failure + 1;
		     strstr(failure->call, uses[i].maker) &&
		     later < outcome->failures + outcome->failure_count;
		     later++)
			if (strcmp(later->error_name, uses[i].error) == 0)
				return true;
	return failure->kind != FAILURE_PROBE;
}

/* The sure failures, in the order in which they first came; then the probes, if they count. */
static unsigned list_failures(const struct outcome *outcome, const struct failure **listed)
{
	const struct failure *end = outcome->failures + outcome->failure_count;
	unsigned count = 0;

	for (const struct failure *failure = outcome->failures; failure < end; failure++)
		if (is_sure(outcome, failure))
			listed[count++] = failure;
	if (!count && !outcome->more_failures && !probes_count(outcome))
		return 0;
	for (const struct failure *failure = outcome->failures; failure < end; failure++)
		if (!is_sure(outcome, failure))
			listed[count++] = failure;
	return count;
}

static bool find_failed_call(const struct observation *seen, struct finding *finding)
{
	enum { LAST_SENTENCE_SIZE = 72 };
	const struct outcome *outcome = outcome_of(seen);
	const struct failure *listed[FAILURES_MAX];
	unsigned count = list_failures(outcome, listed);
	uint64_t others = outcome->more_failures;
	unsigned named = 0;
	char suspects[224];

	if (!count)
		return false;
	describe_suspects(outcome, suspects, sizeof(suspects));
	TEXT_SET(finding->cause, "%s FAILED with %s", failure_subject(*listed).text,
		 listed[0]->error_name);
	while (named < MIN(count, FAILURES_NAMED) &&
	       describe_failure(
		       listed[named],
		       !named || strcmp(listed[named]->detail, listed[named - 1]->detail) != 0,
		       finding->text,
		       sizeof(finding->text) - strlen(suspects) - LAST_SENTENCE_SIZE))
		named++;
	TEXT_APPEND(finding->text, "%s", suspects);
	for (unsigned i = named; i < count; i++)
		others += listed[i]->count;
	if (others)
		TEXT_APPEND(finding->text, " %" PRIu64 " more failed; --json lists %s.", others,
			    outcome->more_failures ? "some" : "them");
	add_failure_sites(outcome, listed, count, finding);
	if (outcome->suspect_count)
		finding->advice =
			"Look for an access out of bounds in those kernels. To find which it "
			"is, call clFinish after each launch, or run it under Oclgrind.";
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
	{"failed-call", WEIGHT_ALARM, find_failed_call,
	 .flags = IS_URGENT | HIDES_VERDICT | NEEDS_WATCH,
	 .sign = "An OpenCL call, a build or a command failed. Queries and requests for a feature "
		 "do not count. Refused memory, a kernel's unknown name, and a launch or a build "
		 "that works when it is tried again in another way, count only if something else "
		 "fails too.",
	 .advice = "Cure the first error, since later ones often follow from it, and check the "
		   "status of every call. A command that is refused leaves its output as it was."},
	{0}};
