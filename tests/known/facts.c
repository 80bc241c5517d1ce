/* The table of facts, and the commands that find them out. */
#include "facts.h"

#include "claims.h"
#include "clgantt/base/text.h"
#include "process.h"

#include <stdlib.h>
#include <string.h>

/* A check takes several seconds, so on a busy machine it gets only one more try. */
enum { CHECKS_MOST = 2 };

static const char *const extra_calls[] = {"OPENCL_LAYERS=./faults.so", "FAULTS=extra-calls", NULL};
static const char *const own_memory[] = {"OPENCL_LAYERS=./faults.so", "FAULTS=own-memory", NULL};
static const char *const fault_errors[] = {"OPENCL_LAYERS=./faults.so", "FAULTS=kernel-fault",
					   NULL};
static const char *const rocm_queues[] = {"OPENCL_LAYERS=./faults.so", "FAULTS=rocm-queues", NULL};
static const char *const two_devices[] = {"POCL_DEVICES=pthread pthread", NULL};

static struct fact {
	const char *name;
	const char *if_no;
	const char *probe; /* of `clgantt check`; NULL if the driver is asked */
	const char *const *for_pocl;
	enum fact_answer answer;
} facts[] = {
	{"timestamps", "the driver's timestamps are unusable", "timestamps"},
	{"queues-overlap", "separate queues do not overlap", "multi-queue"},
	{"out-of-order-overlaps", "an out-of-order queue does not overlap its kernels",
	 "out-of-order"},
	{"copies-overlap", "copies do not run beside kernels", "copy-overlap"},
	{"several-units", "the device has only one compute unit"},
	{"out-of-order-queues", "the driver makes no out-of-order queues"},
	{"cpu", "the device is no CPU, so a kernel's fault raises no signal"},
	{"fault-errors", "a kernel's fault does not come as an error of a later call", NULL,
	 fault_errors},
	{"own-memory", "the device shares the host's memory", NULL, own_memory},
	{"native-kernels", "the device runs no native kernels"},
	{"images", "the device has no images"},
	{"cheap-contexts", "a context costs too much here to keep 150"},
	{"svm", "the device has no shared virtual memory"},
	{"usm", "the device lacks cl_intel_unified_shared_memory", NULL, extra_calls},
	{"program-variables", "the device has no program-scope variables"},
	{"rocm-queues", "only PoCL is made to treat queues as ROCm did", NULL, rocm_queues},
	{"command-buffers", "the device lacks cl_khr_command_buffer"},
	{"khr-queues", "the driver lacks clCreateCommandQueueWithPropertiesKHR", NULL, extra_calls},
	{"wait-for-events", "the driver lacks clEnqueueWaitForEvents", NULL, extra_calls},
	{"second-device", "the platform has no second device", NULL, two_devices},
};

/* PoCL's pthread device has every fact but these. Each case that needs one is supplied with it. */
static const char *const pocl_lacks[] = {"fault-errors",    "own-memory",    "khr-queues",
					 "wait-for-events", "second-device", "usm",
					 "rocm-queues"};

static bool is_pocl_cpu;

static struct fact *fact_named(const char *name)
{
	for (size_t i = 0; i < COUNT_OF(facts); i++)
		if (strcmp(facts[i].name, name) == 0)
			return &facts[i];
	fprintf(stderr, "test-device: no fact is called %s\n", name);
	exit(2);
}

enum fact_answer fact_answer(const char *name)
{
	return fact_named(name)->answer;
}

const char *const *fact_environment(const char *name)
{
	return is_pocl_cpu && fact_answer(name) != FACT_YES ? fact_named(name)->for_pocl : NULL;
}

const char *fact_obstacle(const char *name)
{
	static char unknown[128];
	const struct fact *fact = fact_named(name);

	if (fact->answer == FACT_YES || fact_environment(name))
		return NULL;
	TEXT_SET(unknown, "clgantt check could not decide its probe %s",
		 fact->probe ? fact->probe : name);
	return fact->answer == FACT_NO ? fact->if_no : unknown;
}

/* Returns whether every probe has now given an answer. */
static bool adopt_probes(const json_t *device)
{
	bool decided = true;

	for (struct fact *fact = facts; fact < facts + COUNT_OF(facts); fact++) {
		if (!fact->probe || fact->answer != FACT_UNKNOWN)
			continue;

		const char *status =
			text_at(value_at(value_at(device, "probes"), fact->probe), "status");

		if (strcmp(status, "yes") == 0)
			fact->answer = FACT_YES;
		else if (strcmp(status, "no") == 0)
			fact->answer = FACT_NO;
		else
			decided = false;
	}
	return decided;
}

static void adopt_identity(const json_t *device)
{
	printf("Device %s: %s; %s, driver %s\n", text_at(device, "id"), text_at(device, "name"),
	       text_at(device, "platform"), text_at(device, "driver"));
	setenv("DEVICE", text_at(device, "id"), 1);
	is_pocl_cpu = strcmp(text_at(device, "platform"), "Portable Computing Language") == 0 &&
		      strcmp(text_at(device, "type"), "cpu") == 0;
}

static bool run_check(const char *wanted)
{
	bool again = true;

	for (int attempt = 1; again && attempt <= CHECKS_MOST; attempt++) {
		struct load_sample before = load_sample();

		process_run_words(
			(const char *[]){"clgantt", "check", "--json", "-d", wanted, NULL},
			"check.json");

		json_t *report = json_load_file("check.json", 0, NULL);
		const json_t *device = json_array_get(value_at(report, "devices"), 0);
		bool ran = *text_at(device, "name");

		if (!ran)
			fprintf(stderr, "test-device: clgantt check failed: %s\n",
				*text_at(report, "error") ? text_at(report, "error")
							  : process_complaint());
		else if (attempt == 1)
			adopt_identity(device);
		again = !adopt_probes(device) && machine_was_busy(before);
		json_decref(report);
		if (!ran)
			return false;
	}
	return true;
}

/* NULL if the program fails. */
static json_t *ask_program(const char *name)
{
	if (process_run_words((const char *[]){"known", name, NULL}, "figures.txt") == 0)
		return figures_read("figures.txt");
	fprintf(stderr, "test-device: known %s failed: %s\n", name, process_complaint());
	return NULL;
}

static bool ask_driver(void)
{
	json_t *features = ask_program("features");

	if (!features)
		return false;
	for (struct fact *fact = facts; fact < facts + COUNT_OF(facts); fact++)
		if (!fact->probe)
			fact->answer = json_integer_value(value_at(features, fact->name)) ? FACT_YES
											  : FACT_NO;
	json_decref(features);
	/* PoCL 3.1 aborts in this call, and the test layer supplies it for any version. */
	if (!is_pocl_cpu &&
	    process_run_words((const char *[]){"known", "try-wait-for-events", NULL},
			      "figures.txt") == 0)
		fact_named("wait-for-events")->answer = FACT_YES;
	return true;
}

static bool state_facts_of_pocl(const char *device)
{
	printf("Device %s: PoCL, whose facts are stated\n", device);
	is_pocl_cpu = true;
	for (struct fact *fact = facts; fact < facts + COUNT_OF(facts); fact++)
		fact->answer = FACT_YES;
	for (size_t i = 0; i < COUNT_OF(pocl_lacks); i++)
		fact_named(pocl_lacks[i])->answer = FACT_NO;
	return setenv("DEVICE", device, 1) == 0;
}

static bool calibrate(void)
{
	json_t *figures = ask_program("calibrate");
	const char *name = NULL;
	json_t *value = NULL;

	if (!figures)
		return false;
	json_object_foreach(figures, name, value)
	{
		char number[32];

		TEXT_SET(number, "%" JSON_INTEGER_FORMAT, json_integer_value(value));
		setenv(name, number, 1);
	}
	json_decref(figures);
	return true;
}

bool facts_gather(const char *device, bool stated)
{
	static const char *const words[] = {
		[FACT_UNKNOWN] = "unknown", [FACT_NO] = "no", [FACT_YES] = "yes"};

	if (!(stated ? state_facts_of_pocl(device) : run_check(device) && ask_driver()) ||
	    !calibrate())
		return false;
	for (const struct fact *fact = facts; fact < facts + COUNT_OF(facts); fact++)
		printf("  %-22s %s%s\n", fact->name, words[fact->answer],
		       fact_environment(fact->name) ? "; supplied to the cases that need it" : "");
	return true;
}
