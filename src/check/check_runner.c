/* Forks a child for each device, runs the probes in it, and assembles the report. */
#include "clgantt/check/check.h"

#include "clgantt/base/clock.h"
#include "clgantt/base/text.h"

#include <errno.h>
#include <signal.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { STAGE_DISCOVERY = -2, STAGE_OPENING, ATTEMPTS_MOST = 4 };

/* Before measuring again, so that a burst of other load can pass. It grows with each attempt. */
#define RETRY_PAUSE_NS (100 * MS)
#define POLL_NS (10 * MS)

/* Shared by a child and its parent. Until the child ends, the parent reads only the atomics. */
struct shared_state {
	atomic_int stage;  /* a STAGE_ value or a probe_id */
	atomic_uint steps; /* begun so far: stages, builds and rounds */
	atomic_bool finished;
	bool failed, unmatched;
	struct error error;
	struct device_list list;
	unsigned index;
	/* As of the last probe that ended. The findings are copied out of the child's heap. */
	struct device_check device;
	struct finding findings[FINDINGS_MAX];
	unsigned finding_count;
};

static void begin_step(void *shared, const char *doing)
{
	((struct shared_state *)shared)->steps++;
}

static void begin_stage(struct shared_state *shared, int stage)
{
	shared->stage = stage;
	shared->steps++;
}

/* A required probe that says unknown would fail the device, so it is given further attempts. */
static bool run_probe(struct probe_context *context, enum probe_id id, bool required,
		      struct answer *answer)
{
	for (int attempt = 1;; attempt++) {
		bool measures = probes[id].needs_modes && (!context->mode_count || attempt > 1);

		*answer = (struct answer){.attempts = attempt};
		if ((measures && !probe_context_measure_modes(context)) ||
		    !probes[id].run(context, answer))
			return false;
		if (answer->status != ANSWER_UNKNOWN || !required || attempt == ATTEMPTS_MOST)
			return true;
		clock_sleep(attempt * RETRY_PAUSE_NS);
	}
}

static bool run_probes(const struct check_options *options, struct shared_state *shared,
		       struct probe_context *context)
{
	struct answer answer;

	for (enum probe_id id = 0; id < PROBE_COUNT; id++) {
		begin_stage(shared, (int)id);
		if (!run_probe(context, id, options->required & 1U << id, &answer))
			return false;
		shared->device.answers[id] = answer;
		probe_count_results(context, &shared->device.answers[PROBE_RESULTS]);
		for (unsigned i = 0; i < context->diagnosis.count; i++)
			shared->findings[i] = context->diagnosis.findings[i];
		shared->finding_count = context->diagnosis.count;
	}
	return true;
}

static bool probe_device(const struct check_options *options, struct shared_state *shared,
			 const char *wanted)
{
	if (!discovery_list(&shared->list, &shared->error))
		return false;

	const struct device_info *info = discovery_choose(&shared->list, wanted, &shared->error);

	shared->unmatched = !info;
	if (!info)
		return false;

	struct probe_context context;

	shared->index = (unsigned)(info - shared->list.devices);
	shared->device.info = *info;
	begin_stage(shared, STAGE_OPENING);

	struct device_context *device_context =
		device_context_open(info, (struct progress){begin_step, shared}, &shared->error);

	if (!device_context)
		return false;
	probe_context_open(&context, device_context, &shared->error);
	return run_probes(options, shared, &context);
}

static const char *stage_name(int stage)
{
	if (stage < 0)
		return stage == STAGE_DISCOVERY ? "device discovery" : "opening the device";
	return probes[stage].id;
}

static void show_progress(FILE *terminal, int stage)
{
	if (!terminal)
		return;

	char bar[PROBE_COUNT + 1] = "";

	memset(bar, '#', (size_t)MAX(stage, 0));
	if (stage < PROBE_COUNT)
		fprintf(terminal, "\r[%-*s] %-20s", PROBE_COUNT, bar, stage_name(stage));
	else
		fprintf(terminal, "\r%*s\r", PROBE_COUNT + 23, "");
	fflush(terminal);
}

/*
 * Silence is counted in polls, so that time spent suspended is none. A child that times out is
 * killed but not waited for: it may be stuck in a system call.
 */
static void wait_for_child(const struct check_options *options, struct shared_state *shared,
			   pid_t child)
{
	int64_t silent_ns = 0;
	unsigned steps = 0;
	int shown = PROBE_COUNT;
	int status = 0;

	while (!shared->finished && waitpid(child, &status, WNOHANG) == 0) {
		if (shared->steps != steps) {
			steps = shared->steps;
			silent_ns = 0;
		}
		if (shared->stage != shown)
			show_progress(options->progress, shown = shared->stage);
		if (silent_ns > options->timeout_ns) {
			kill(child, SIGKILL);
			shared->failed = !error_set(
				&shared->error,
				"the driver hung for %s; if it is only slow, raise --timeout",
				units_time(options->timeout_ns).text);
			return;
		}
		clock_sleep(POLL_NS);
		silent_ns += POLL_NS;
	}
	if (!shared->finished && WIFSIGNALED(status))
		shared->failed = !error_set(&shared->error, "the driver crashed (%s)",
					    strsignal(WTERMSIG(status)));
	else if (!shared->finished)
		shared->failed =
			!error_set(&shared->error, "the driver ended the process, with status %d",
				   WEXITSTATUS(status));
}

static void probe_in_child(const struct check_options *options, struct shared_state *shared,
			   const char *wanted)
{
	pid_t child = fork();

	if (child < 0) {
		shared->failed =
			!error_set(&shared->error, "cannot start a process: %s", strerror(errno));
	} else if (child) {
		wait_for_child(options, shared, child);
		show_progress(options->progress, PROBE_COUNT);
	} else {
		prctl(PR_SET_PDEATHSIG, SIGKILL);
		dup2(STDERR_FILENO, STDOUT_FILENO);
		shared->failed = !probe_device(options, shared, wanted);
		shared->finished = true;
		_exit(0);
	}
}

static void finish_device(const struct shared_state *shared, struct device_check *device)
{
	*device = shared->device;
	for (unsigned i = 0; i < shared->finding_count; i++)
		diagnosis_put(&device->diagnosis, &shared->findings[i]);
	for (enum probe_id id = 0; id < PROBE_COUNT; id++) {
		struct answer *answer = &device->answers[id];

		if (shared->failed && shared->stage == (int)id)
			answer_say(answer, ANSWER_ERROR, "%.*s",
				   (int)strcspn(shared->error.text, "\n"), shared->error.text);
		else if (!answer->attempts)
			answer_say(answer, ANSWER_UNKNOWN, "not run");
		if (probes[id].if_no && answer->status == ANSWER_NO)
			judgement_add(&device->judgement, probes[id].if_no, "%s: %s", probes[id].id,
				      answer->text);
	}
	if (shared->failed)
		judgement_add(&device->judgement, CHECK_FAIL, "%s: %s", stage_name(shared->stage),
			      shared->error.text);
	check_summarise(device);
}

/* Each child gets fresh shared memory, since one that was killed may still write to its own. */
static struct shared_state *check_device(const struct check_options *options, const char *wanted)
{
	struct shared_state *shared = mmap(NULL, sizeof(*shared), PROT_READ | PROT_WRITE,
					   MAP_SHARED | MAP_ANONYMOUS, -1, 0);

	if (shared == MAP_FAILED)
		abort();
	shared->stage = STAGE_DISCOVERY;
	probe_in_child(options, shared, wanted);
	return shared;
}

bool check_run(const struct check_options *options, struct check_report *report,
	       struct error *error)
{
	signal(SIGCHLD, SIG_DFL);

	/* The first child also lists the devices, since the parent must not use OpenCL. */
	struct shared_state *first = check_device(
		options, options->device ? options->device : option_specs[OPTION_DEVICE].preset);
	bool all = !options->device && first->stage != STAGE_DISCOVERY;
	bool matched = !first->unmatched || first->error.status != STATUS_BAD_INPUT;

	*error = first->error;
	*report = (struct check_report){.count = all ? first->list.count : 1};
	report->devices = memory_zeroed(report->count, sizeof(*report->devices));
	gethostname(report->host, sizeof(report->host) - 1);
	for (size_t i = 0; i < report->count; i++) {
		struct shared_state *shared =
			all && i != first->index
				? check_device(options, first->list.devices[i].facts.id)
				: first;

		finish_device(shared, &report->devices[i]);
		if (shared != first)
			munmap(shared, sizeof(*shared));
	}
	if (first->finished || first->stage != STAGE_DISCOVERY)
		check_missing_gpus(&report->judgement, "/sys/bus/pci/devices", &first->list);
	munmap(first, sizeof(*first));
	return matched;
}
