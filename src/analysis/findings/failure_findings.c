/* The finding that an OpenCL call, a build or a command of a watched program failed. */
#include "clgantt/analysis/findings/rules.h"

/* The text names so many failures and kernels; the sites and --json have more. */
enum { FAILURES_NAMED = 3, SUSPECTS_NAMED = 4 };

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
		if (earlier == i && named++ < SUSPECTS_NAMED)
			text_append(
				text, size, "%s%.30s",
				i ? ", "
				  : " A kernel's fault shows as such an error. It could be in: ",
				outcome->suspects[i].name);
		else if (earlier == i && named == SUSPECTS_NAMED + 1)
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
	} uses[] = {{"clCreateSubDevices", "CL_INVALID_DEVICE"},
		    {"clCreateContext", "CL_INVALID_CONTEXT"},
		    {"clCreateCommandQueue", "CL_INVALID_COMMAND_QUEUE"},
		    {"clCreateKernel", "CL_INVALID_KERNEL"},
		    {"clCreateBuffer", "CL_INVALID_MEM_OBJECT"},
		    {"clCreateSubBuffer", "CL_INVALID_MEM_OBJECT"},
		    {"clCreateImage", "CL_INVALID_MEM_OBJECT"},
		    {"clCreatePipe", "CL_INVALID_MEM_OBJECT"},
		    {"clCreateFrom", "CL_INVALID_MEM_OBJECT"},
		    {"clCreateSampler", "CL_INVALID_SAMPLER"},
		    {"clCreateUserEvent", "CL_INVALID_EVENT"},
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

const struct finding_kind failure_findings[] = {
	{"failed-call", WEIGHT_ALARM, find_failed_call,
	 .flags = IS_URGENT | HIDES_VERDICT | NEEDS_WATCH,
	 .sign = "An OpenCL call, a build or a command failed. Queries and requests for a feature "
		 "do not count. Refused memory, a kernel's unknown name, and a launch or a build "
		 "that works when it is tried again in another way, count only if something else "
		 "fails too.",
	 .advice = "Cure the first error, since later ones often follow from it, and check the "
		   "status of every call. A command that is refused leaves its output as it was."},
	{0}};
