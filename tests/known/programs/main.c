/*
 * Runs one program with a known answer. To watch one by hand:
 *
 *   export DEVICE=0:0; env $(known calibrate) clgantt watch -- known rounds barriers
 */
#include "programs.h"

#include <stdio.h>
#include <string.h>

enum { VARIANTS_MAX = 16 };

#define WAYS_TO_SHARE                                                                              \
	"nothing", "svm-buffer", "host-buffers", "variable", "foreign-buffer", "unread", "output", \
		"before-pointer", "pointer-in-value", "pointer-in-svm", "cast", "read-only-flag",  \
		"usm"
#define WAYS_TO_LEARN "native", "destructor", "running", "running-callback", "usm-free"

static const struct program {
	const char *name;
	void (*run)(void);
	const char *variants[VARIANTS_MAX];
	bool uses_two_devices;
} programs[] = {
	{"calibrate", calibrate, {""}},
	{"features", features, {""}},
	{"try-wait-for-events", try_wait_for_events, {""}},
	{"two-queues",
	 two_queues,
	 {"two-waits", "own-upload", "markers", "own-markers", "wait-for-events", "own-events"}},
	{"rounds", rounds, {"barriers", "no-barriers", "whole-lists", "own-lists"}},
	{"barriers", barriers, {"without-list", "with-list"}},
	{"user-event", user_event, {"late", "early"}},
	{"two-devices", two_devices, {"pause", "chain", "finish", "together"}, true},
	{"khr-queues", khr_queues, {"one", "two"}},
	{"command-buffer", command_buffer, {"alone", "between-kernels", "refused"}},
	{"native-kernels", native_kernels, {""}},
	{"local-size", local_size, {"left-out", "given"}},
	{"slow-host", slow_host, {"no-wait", "finish", "quick"}},
	{"options", options, {""}},
	{"builds", builds, {"in-loop", "once"}},
	{"library", library, {""}},
	{"buffers", buffers, {"in-loop", "once"}},
	{"long-setup", long_setup, {""}},
	{"polling", polling, {"each", "last"}},
	{"callback", callback, {"each", "last"}},
	{"other-thread", other_thread, {"each", "last"}},
	{"tiny-kernels", tiny_kernels, {"each", "merged"}},
	{"short-loop", short_loop, {"long", "few", "slow", "race"}},
	{"group-size", group_size, {"one", "auto"}},
	{"group-count", group_count, {"one", "each-unit", "independent"}},
	{"rows", rows, {"each", "rectangle"}},
	{"frames",
	 frames,
	 {"same", "same-async", "one-byte", "reset", "round-trip", "edited", "once", "mapped"}},
	{"run-ahead", run_ahead, {"far", "bounded"}},
	{"temporaries", temporaries, {"queued", "awaited"}},
	{"filling-kernels", filling_kernels, {""}},
	{"small-streams", small_streams, {"one", "four", "out-of-order"}},
	{"unequal-streams", unequal_streams, {"one", "four"}},
	{"filling-streams", filling_streams, {"one", "two", "four"}},
	{"pipeline", pipeline, {"naive", "blocking-read", "non-blocking"}},
	{"copies", copies, {"one-queue", "three-queues"}},
	{"race", race, {"read", "part-read", "kernels", "with-event", "same-half", "own-halves"}},
	{"race-of-parts", race_of_parts, {"no-barrier", "barrier"}},
	{"race-of-transfers",
	 race_of_transfers,
	 {"host", "host-apart", "image", "image-apart", "map", "svm", "new-buffers"}},
	{"hang", hang, {"for-a-while", "for-ever", "set"}},
	{"long-kernel", long_kernel, {""}},
	{"unflushed", unflushed, {"other-queue", "flushed", "callback", "callback-flushed"}},
	{"leaks", leaks, {"events", "retained", "buffers", "released", "pool"}},
	{"needless",
	 needless,
	 {"list", "list-needed", "barrier", "barrier-needed", "finish", "finish-needed"}},
	{"upload-misused",
	 upload_misused,
	 {"free", "munmap", "protect", "early-event", "other-queue", "rows", "pinned", "blocking"}},
	{"upload-awaited", upload_awaited, {""}},
	{"upload-overheard", upload_overheard, {"callbacks", "thread", "native", "destructor"}},
	{"upload-overwritten", upload_overwritten, {""}},
	{"round-trips", round_trips, {"blocking", "no-waits", "events"}},
	{"mapped-early",
	 mapped_early,
	 {"kernel", "unmapped", "transfer", "sub-buffer", "svm", "svm-unmapped"}},
	{"mapped-legally", mapped_legally, {""}},
	{"shared-kernel",
	 shared_kernel,
	 {"at-once", "own-kernels", "in-turn", "handed-over", "same-value", "overtaken", "set-up"}},
	{"kept-objects", kept_objects, {"tiles", "svm", "svm-freed", "usm", "usm-freed"}},
	{"jobs", jobs, {"programs", "contexts", "released", "library"}},
	{"endless", endless, {"first", "later", "untimed", "ends", "busy", "killed", "beside"}},
	{"stray-access", stray_access, {"outside", "inside", "host"}},
	{"exit-handler", exit_handler, {""}},
	{"refused-launch",
	 refused_launch,
	 {"uneven", "too-large", "argument", "fitting", "retried"}},
	{"broken-build",
	 broken_build,
	 {"wrong", "right", "fallback", "feature", "passed-over", "used-later"}},
	{"probes", probes, {"handled", "fatal", "many", "svm"}},
	{"cancelled", cancelled, {"error", "complete"}},
	{"share-ordered", share_ordered, {WAYS_TO_SHARE}},
	{"share-unordered", share_unordered, {WAYS_TO_SHARE}},
	{"command-buffer-race", command_buffer_race, {"unordered", "ordered"}},
	{"unsure-write",
	 unsure_write,
	 {"readers", "read-back", "linked", "assigned", "write-only", "only-writable", "halves"}},
	{"never-ran", never_ran, {"empty", "cancelled", "ran"}},
	{"replaced-argument", replaced_argument, {"by-usm", "kept"}},
	{"race-in-one-queue", race_in_one_queue, {"out-of-order", "in-order"}},
	{"learn", learn, {WAYS_TO_LEARN}},
	{"learn-nothing", learn_nothing, {WAYS_TO_LEARN}},
	{"through-host",
	 through_host,
	 {"scalar", "partial-sums", "relay", "finished-write", "nothing"}},
	{"uploads", uploads, {"pageable", "pinned", "once"}},
};
static const struct program *const programs_end = programs + sizeof(programs) / sizeof(*programs);

static const char *variant;
int64_t opening_ns;

bool variant_is(const char *name)
{
	return strcmp(variant, name) == 0;
}

static const struct program *find_program(const char *name)
{
	for (const struct program *program = programs; program < programs_end; program++)
		for (int i = 0; i < VARIANTS_MAX && program->variants[i]; i++)
			if (strcmp(program->name, name) == 0 && variant_is(program->variants[i]))
				return program;
	return NULL;
}

static void print_usage(void)
{
	fputs("Usage: known PROGRAM [VARIANT]\n", stderr);
	for (const struct program *program = programs; program < programs_end; program++) {
		fprintf(stderr, "  %-20s", program->name);
		for (int i = 0; i < VARIANTS_MAX && program->variants[i]; i++)
			fprintf(stderr, " %s", program->variants[i]);
		fputc('\n', stderr);
	}
}

int main(int count, char **words)
{
	variant = count > 2 ? words[2] : "";

	const struct program *program = find_program(count > 1 ? words[1] : "");
	int64_t start_ns = plain_now_ns();

	if (!program) {
		print_usage();
		return 2;
	}
	plain_open_devices(program->uses_two_devices ? 2 : 1);
	opening_ns = plain_now_ns() - start_ns - plain_build_ns;
	program->run();
	if (*variant && plain_first_launch_ns)
		print_figure("launches_ns", plain_now_ns() - plain_first_launch_ns);
	return 0;
}
