/* The table of cases. A case named "…-cured" is the twin of the one before, without its fault. */
#include "cases.h"

#include "clgantt/base/common.h"
#include <signal.h>

/* Independent kernels on separate queues, or on one out-of-order queue: the rest is up to the
 * driver. */
#define FREE_ON_QUEUES                                                                             \
	"if queues-overlap: concurrency.mean >= 1.25", "if queues-overlap: no driver-serialises",  \
		"unless queues-overlap: driver-serialises"
#define FREE_OUT_OF_ORDER                                                                          \
	"if out-of-order-overlaps: concurrency.mean >= 1.25",                                      \
		"if out-of-order-overlaps: no out-of-order-ignored",                               \
		"unless out-of-order-overlaps: out-of-order-ignored"

/*
 * Of 12 kernels, 11 follow another. A driver may be slow to start one of them, and is then rightly
 * its last blocker, so these ask only for two in three.
 */
#define CHAINED                                                                                    \
	"dependency", "no driver-serialises", "no host-wait", "kernels = 12",                      \
		"concurrency.peak = 1", "findings.dependency.text has 11 of 12"
#define WAITED_FOR                                                                                 \
	"host-wait", "no host-bound", "no driver-serialises", "kernels = 12",                      \
		"blockers.host_wait >= 8"

#define NO_RACE "no race", "no possible-race", "races.unchecked = 0", "races.checked >= 2"

/* How close the speed-up is to the wall clock's is a figure of `make bench`. */
#define VERIFIED                                                                                   \
	"speedup.value >= 1.1", "verdict = concurrent", "added_order.samples >= 2",                \
		"no dependency", "no driver-serialises", "no out-of-order-ignored", "no host-wait"
#define NO_FALSE_GAIN                                                                              \
	"speedup.value >= 0", "wall.speedup >= 0", "wall.false_gain = 0", "added_order.samples = 2"
#define IN_ORDER                                                                                   \
	"verdict = serial", "concurrency.peak = 1", "summary has as asked", "no finding",          \
		"blockers.driver <= 2"

/* clang-format off */
const struct known_case known_cases[] = {
	/* Wait lists, markers, barriers and user events. */
	{"two-waits", "known two-queues two-waits",
	 {CHAINED, "blockers.event >= 8", "transfers.bytes = 96", "export.arrows = 23", "export.bad_arrows = 0"},
	 {"several-units"}},
	{"two-waits-cured", "known two-queues own-upload",
	 {"no dependency", FREE_ON_QUEUES}, {"several-units"}},
	{"markers", "known two-queues markers",
	 {CHAINED, "blockers.event >= 8"}, {"several-units"}},
	{"markers-cured", "known two-queues own-markers",
	 {"no dependency", FREE_ON_QUEUES}, {"several-units"}},
	{"wait-for-events", "known two-queues wait-for-events",
	 {CHAINED}, {"several-units", "wait-for-events"}},
	{"wait-for-events-cured", "known two-queues own-events",
	 {"no dependency", FREE_ON_QUEUES}, {"several-units", "wait-for-events"}},
	{"rounds", "known rounds barriers",
	 {"dependency", "findings.dependency.text has barrier", "kernels = 18", "blockers.barrier >= 4",
	  "if out-of-order-overlaps: no out-of-order-ignored"},
	 {"several-units", "out-of-order-queues"}},
	{"rounds-cured", "known rounds no-barriers",
	 {"no dependency", "blockers.barrier = 0", FREE_OUT_OF_ORDER},
	 {"several-units", "out-of-order-queues"}},
	{"lists", "known rounds whole-lists",
	 {"dependency", "findings.dependency.text has wait list", "blockers.event >= 4",
	  "export.arrows = 45", "export.bad_arrows = 0", "if out-of-order-overlaps: no out-of-order-ignored"},
	 {"several-units", "out-of-order-queues"}},
	{"lists-cured", "known rounds own-lists",
	 {"no dependency", "export.arrows = 15", FREE_OUT_OF_ORDER}, {"out-of-order-overlaps"}},
	{"barriers", "known barriers without-list",
	 {CHAINED, "no out-of-order-ignored", "blockers.barrier >= 8"},
	 {"several-units", "out-of-order-queues"}},
	{"barriers-cured", "known barriers with-list",
	 {"no dependency", "blockers.barrier = 0", FREE_OUT_OF_ORDER},
	 {"several-units", "out-of-order-queues"}},
	{"user-event", "known user-event late",
	 {"dependency", "no bad-timestamps", "no host-bound", "kernels = 2", "invalid = 0",
	  "blockers.user_event = 1", "time.user_event_ns ~ own.held_ns"}},
	{"user-event-cured", "known user-event early",
	 {"no dependency", "kernels = 2", "blockers.user_event = 0", "time.user_event_ns = 0"}},

	/* One timeline for all devices. */
	{"two-devices-pause", "known two-devices pause",
	 {"export.devices = 2", "export.kernels = 12", "export.device_gap_ns ~ own.pause_ns"},
	 {"second-device"}},
	{"two-devices-chain", "known two-devices chain",
	 {"export.devices = 2", "export.arrows_between_devices = 11", "export.bad_arrows = 0"},
	 {"second-device"}},
	{"two-devices-cured", "known two-devices together",
	 {"no dependency", "export.devices = 2", "export.arrows_between_devices = 0", "export.device_gap_ns <= 0"},
	 {"second-device"}},

	/* The less common calls. */
	{"khr-queue", "known khr-queues one",
	 {"no bad-timestamps", "kernels = 12", "invalid = 0", "evidence = driver", "blockers.queue >= 8",
	  "if several-units: in-order-queue"},
	 {"khr-queues"}},
	{"khr-queue-cured", "known khr-queues two",
	 {"no in-order-queue", "no bad-timestamps", FREE_ON_QUEUES}, {"several-units", "khr-queues"}},
	{"command-buffer", "known command-buffer alone",
	 {"no finding", "commands = 6", "export.other_commands = 6", "time.other_commands_ns ~ own.loop_ns"},
	 {"command-buffers"}},
	{"command-buffer-mixed", "known command-buffer between-kernels",
	 {"no host-wait", "no late-flush", "commands = 12", "kernels = 6", "export.other_commands = 6",
	  "time.other_commands_ns ~ own.loop_ns"},
	 {"command-buffers"}},
	{"native-kernels", "known native-kernels",
	 {"no late-flush", "no host-bound", "no idle-gaps", "commands = 12", "export.other_commands = 6",
	  "time.other_commands_ns ~ own.native_ns"},
	 {"native-kernels"}},
	{"no-local-size", "known local-size left-out",
	 {"kernels = 1", "export.groups = 0", "export.groups_at_least <= own.groups"}},
	{"no-local-size-cured", "known local-size given",
	 {"export.groups = own.groups", "export.groups_at_least = 0"}},

	/* The host's own time. */
	{"slow-host", "known slow-host no-wait",
	 {"host-bound", "no host-wait", "blockers.host_wait = 0", "time.host_ns ~ own.work_ns"}},
	{"slow-host-finish", "known slow-host finish",
	 {"host-bound", "no host-wait", "time.host_ns ~ own.work_ns"}},
	{"slow-host-cured", "known slow-host quick",
	 {"no host-bound", "no host-wait"}},
	{"rebuilds", "known builds in-loop",
	 {"rebuilds", "no host-wait", "no host-bound", "per_call.clBuildProgram.count = own.builds",
	  "time.build_ns ~ own.build_ns"}},
	{"rebuilds-cured", "known builds once",
	 {"no rebuilds", "per_call.clBuildProgram.count = 1"}},
	{"library", "known library",
	 {"no rebuilds", "per_call.clBuildProgram.count = 5", "per_call.clBuildProgram.total_ns ~ own.build_ns"}},
	{"allocations", "known buffers in-loop",
	 {"allocations", "no host-wait", "no host-bound", "per_call.clCreateBuffer.count = own.buffers",
	  "time.setup_ns ~ own.setup_ns"}},
	{"allocations-cured", "known buffers once",
	 {"no allocations", "per_call.clCreateBuffer.count = own.buffers"}},
	{"long-setup", "known long-setup",
	 {"no finding", "kernels = 1", "summary has Nothing in its queues or waits is worth changing"}},

	/* The host's waits. */
	{"polling", "known polling each", {WAITED_FOR}, {"several-units"}},
	{"polling-cured", "known polling last",
	 {"no host-wait", "blockers.host_wait = 0", FREE_ON_QUEUES}, {"several-units"}},
	{"callback", "known callback each", {WAITED_FOR}, {"several-units"}},
	{"callback-cured", "known callback last",
	 {"no host-wait", "blockers.host_wait = 0", FREE_ON_QUEUES}, {"several-units"}},
	{"other-thread", "known other-thread each", {WAITED_FOR}, {"several-units"}},
	{"other-thread-cured", "known other-thread last",
	 {"no host-wait", "blockers.host_wait = 0", FREE_ON_QUEUES}, {"several-units"}},
	{"tiny-kernels", "known tiny-kernels each",
	 {"launch-bound", "host-wait", "kernels = 2000", "per_call.clFinish.count = 2000"}},
	{"tiny-kernels-cured", "known tiny-kernels merged", {"no finding"}},
	/* Only a GPU is sure to launch so quickly that events cost too much. */
	{"short-loop", "known short-loop long",
	 {"kernels = 20000", "invalid = 0", "dropped = 0", "if own-memory: timing.timed_share <= 0.5",
	  "per_kernel.third.count = 5000", "per_kernel.third.timed >= 200", "no bad-timestamps", NO_RACE}},
	{"short-loop-all", "known short-loop long", {"kernels = 20000", "timing.timed_share = 1"}, .flags = "--timing all"},
	{"short-loop-slow", "known short-loop slow", {"kernels = 1200", "timing.timed_share = 1", "timing.overhead <= 0.05"}},
	{"filling-kernels", "known filling-kernels",
	 {"no host-wait", "no in-order-queue", "saturated", "per_call.clFinish.count = 6"}},

	/* Transfers. */
	{"pipeline-naive", "known pipeline naive",
	 {"host-wait", "in-order-queue", "findings.host-wait.text has clEnqueueReadBuffer",
	  "findings.host-wait.text has clEnqueueWriteBuffer", "transfers.bytes = own.bytes"},
	 {"several-units"}},
	{"pipeline-blocking-read", "known pipeline blocking-read",
	 {"host-wait", "no driver-serialises", "findings.host-wait.text has clEnqueueReadBuffer",
	  "findings.host-wait.text lacks clEnqueueWriteBuffer", "verdict = serial"},
	 {"several-units"}},
	{"pipeline-cured", "known pipeline non-blocking",
	 {"no host-wait", "no in-order-queue", "transfers.bytes = own.bytes", FREE_ON_QUEUES},
	 {"several-units"}},
	{"copies", "known copies one-queue",
	 {"copies-not-overlapped", "no transfer-bound", "no pageable-memory", "summary lacks hidden",
	  "per_transfer.to-device.bytes = own.bytes_each_way", "per_transfer.to-host.bytes = own.bytes_each_way"},
	 {"several-units"}},
	{"copies-cured", "known copies three-queues",
	 {"no copies-not-overlapped", "summary has copies are hidden", "transfers.overlapped >= 0.75"},
	 {"copies-overlap"}},
	{"pageable", "known uploads pageable",
	 {"pageable-memory", "transfer-bound", "transfers.bytes = own.bytes"}, {"own-memory"}},
	{"pageable-cured", "known uploads pinned",
	 {"no pageable-memory", "transfer-bound"}, {"own-memory"}},
	{"transfer-bound", "known uploads pageable",
	 {"transfer-bound", "unless own-memory: no pageable-memory"}},
	{"transfer-bound-cured", "known uploads once",
	 {"no transfer-bound", "transfers.bytes = own.bytes"}},

	/* Bugs in the program. */
	{"race-read", "known race read",
	 {"race", "no possible-race", "findings.race.text has produce", "findings.race.sites.0.count = 8",
	  "findings.race.sites.0.line = own.launch_line", "findings.race.sites.0.function = launch_on",
	  "findings.race.sites.1.line = own.read_line", "findings.race.sites.1.file has bugs.c"}},
	{"race-part-read", "known race part-read", {"possible-race", "no race"}},
	{"race-kernels", "known race kernels",
	 {"race", "findings.race.text has called at", "races.pairs.0.second.name = consume", "races.pairs.0.second.access = read"}},
	{"race-kernels-cured", "known race with-event", {NO_RACE, "no missing-flush"}},
	{"race-sub-buffers", "known race same-half", {"race", "races.pairs.0.bytes = 2048"}},
	{"race-sub-buffers-cured", "known race own-halves", {NO_RACE}},
	{"race-parts", "known race-of-parts no-barrier",
	 {"race", "findings.race.sites.1.line = own.read_line", "findings.race.sites.1.count = 4"},
	 {"out-of-order-queues"}},
	{"race-parts-cured", "known race-of-parts barrier", {"no race"}, {"out-of-order-queues"}},
	{"race-host", "known race-of-transfers host", {"race", "races.pairs.0.memory = host"}},
	{"race-host-cured", "known race-of-transfers host-apart", {NO_RACE}},
	{"race-image", "known race-of-transfers image", {"race", "races.pairs.0.memory = image"}, {"images"}},
	{"race-image-cured", "known race-of-transfers image-apart", {NO_RACE}, {"images"}},
	{"race-map", "known race-of-transfers map", {"race"}},
	{"race-svm", "known race-of-transfers svm", {"race", "races.pairs.0.memory = svm"}, {"svm"}},
	{"reused-handles", "known race-of-transfers new-buffers", {NO_RACE, "no leak"}},
	{"stuck", "known hang for-a-while",
	 {"stuck", "findings.stuck.text has consume, which waits for produce, which waits for a user event",
	  "findings.stuck.sites.0.line = own.wait_line", "findings.stuck.sites.1.line = own.launch_line",
	  "findings.stuck.sites.3.line = own.event_line"},
	 .status = 128 + SIGALRM},
	{"stuck-cured", "known hang set", {"no stuck", NO_RACE}},
	{"long-kernel", "known long-kernel", {"no stuck", "kernels = 1"}},
	{"missing-flush", "known unflushed other-queue",
	 {"missing-flush", "findings.missing-flush.sites.0.line = own.launch_line",
	  "findings.missing-flush.sites.1.line = own.wait_line"}},
	{"missing-flush-cured", "known unflushed flushed", {"no missing-flush", NO_RACE}},
	{"callback-flush", "known unflushed callback",
	 {"missing-flush", "findings.missing-flush.sites.1.line = own.wait_line"}},
	{"callback-flush-cured", "known unflushed callback-flushed", {"no missing-flush"}},
	{"leak-events", "known leaks events",
	 {"leak", "findings.leak.text has 400 events", "findings.leak.sites.0.line = own.launch_line"}},
	{"leak-retained", "known leaks retained", {"findings.leak.text has 400 events"}},
	{"leak-buffers", "known leaks buffers", {"findings.leak.text has 400 memory objects"}},
	{"leak-cured", "known leaks released", {"no leak"}},
	{"leak-at-exit", "known leaks pool", {"no leak"}},
	{"leak-tiles", "known kept-objects tiles",
	 {"findings.leak.text has 150 memory objects", "findings.leak.text has on purpose",
	  "findings.leak.advice has --suppress"}},
	{"leak-tiles-cured", "known kept-objects tiles", {"no leak", "suppressed.0 = leak", "summary has Suppressed: leak"},
	 .flags = "--suppress tiles.ini"},
	{"leak-svm", "known kept-objects svm", {"findings.leak.text has 150 SVM allocations"}, {"svm"}},
	{"leak-svm-cured", "known kept-objects svm-freed", {"no leak"}, {"svm"}},
	{"leak-programs", "known jobs programs",
	 {"findings.leak.text has 150 programs", "findings.leak.sites.0.line = own.program_line", "findings.leak.text lacks contexts"}},
	{"leak-contexts", "known jobs contexts", {"findings.leak.text has 150 contexts", "findings.leak.text lacks programs"}},
	{"leak-programs-cured", "known jobs released", {"no leak"}},
	{"leak-of-no-library", "known jobs library", {"no leak"}},
	{"source-freed", "known upload-misused free",
	 {"findings.0.id = host-memory-in-use", "findings.0.sites.0.line = own.upload_line", "findings.0.sites.0.count >= 10"}},
	{"source-freed-cured", "known upload-misused blocking", {"no host-memory-in-use", "uploads.checked = 0"}},
	{"source-unmapped", "known upload-misused munmap", {"findings.host-memory-in-use.text has host freed"}},
	{"source-protected", "known upload-misused protect", {"findings.host-memory-in-use.text has host freed"}},
	{"source-early-event", "known upload-misused early-event", {"host-memory-in-use"}},
	{"source-other-queue", "known upload-misused other-queue", {"host-memory-in-use"}},
	{"source-rows", "known upload-misused rows", {"host-memory-in-use"}},
	{"source-pinned", "known upload-misused pinned", {"host-memory-in-use", "no still-mapped"}},
	{"source-awaited", "known upload-awaited", {"no host-memory-in-use", "uploads.checked = own.uploads"}},
	{"source-thread", "known upload-overheard thread", {"no host-memory-in-use", "uploads.checked = 1"}},
	{"source-native", "known upload-overheard native", {"no host-memory-in-use", "uploads.checked = 1"}, {"native-kernels"}},
	{"source-overwritten", "known upload-overwritten", {"no host-memory-in-use", "uploads.checked = 2", "uploads.unchecked = 3"}},
	{"source-advice", "known round-trips blocking",
	 {"no host-memory-in-use", "findings.host-wait.advice has before it changes or frees the source"}, {"several-units"}},
	{"source-no-waits", "known round-trips no-waits", {"findings.host-memory-in-use.sites.0.count = 19"}},
	{"source-no-waits-cured", "known round-trips events", {"no host-memory-in-use", "uploads.checked = 20"}},
	{"mapped", "known mapped-early kernel",
	 {"findings.still-mapped.sites.0.line = own.launch_line", "findings.still-mapped.sites.1.line = own.map_line",
	  "findings.still-mapped.sites.0.count = 150", "findings.leak.text has 150 mappings"}},
	{"mapped-cured", "known mapped-early unmapped", {"no still-mapped", "no leak", NO_RACE}},
	{"mapped-transfer", "known mapped-early transfer", {"findings.still-mapped.text has mapped for writing"}},
	{"mapped-sub-buffer", "known mapped-early sub-buffer", {"still-mapped"}},
	{"mapped-svm", "known mapped-early svm", {"still-mapped"}, {"svm"}},
	{"mapped-svm-cured", "known mapped-early svm-unmapped", {"no still-mapped"}, {"svm"}},
	{"mapped-legally", "known mapped-legally", {"no still-mapped"}},
	{"shared-kernel", "known shared-kernel at-once",
	 {"findings.0.id = shared-kernel", "findings.0.text has argument 1 of stamp", "findings.0.text has 10 times",
	  "findings.0.sites.0.line = own.launch_line"}},
	{"shared-kernel-cured", "known shared-kernel own-kernels", {"no shared-kernel"}},
	{"shared-kernel-in-turn", "known shared-kernel in-turn", {"no shared-kernel"}},
	{"shared-kernel-handed-over", "known shared-kernel handed-over", {"no shared-kernel"}},
	{"shared-kernel-same-value", "known shared-kernel same-value", {"no shared-kernel"}},
	{"needless-list", "known needless list",
	 {"findings.needless-dependency.text has wait list", "findings.needless-dependency.sites.0.count = 7"},
	 {"several-units"}},
	{"needed-list", "known needless list-needed", {"no needless-dependency", NO_RACE}},
	{"needless-barrier", "known needless barrier",
	 {"findings.needless-dependency.sites.0.line = own.link_line",
	  "findings.dependency.sites.0.line = own.link_line"},
	 {"several-units", "out-of-order-queues"}},
	{"needed-barrier", "known needless barrier-needed",
	 {"no needless-dependency", NO_RACE}, {"out-of-order-queues"}},
	{"needless-finish", "known needless finish",
	 {"findings.needless-dependency.sites.0.line = own.link_line",
	  "findings.host-wait.sites.0.line = own.link_line"},
	 {"several-units"}},
	{"needed-finish", "known needless finish-needed", {"no needless-dependency", NO_RACE}},

	/* Order that watch adds on request. */
	{"verify-uploads", "known two-queues own-upload", {VERIFIED}, {"queues-overlap"},
	 .flags = "--verify"},
	{"verify-filling-2", "known filling-streams two", {NO_FALSE_GAIN}, {NULL},
	 .flags = "--verify", .one_by_one = "known filling-streams one"},
	{"verify-filling-4", "known filling-streams four", {NO_FALSE_GAIN}, {NULL},
	 .flags = "--verify", .one_by_one = "known filling-streams one"},
	{"verify-pipeline", "known pipeline non-blocking", {VERIFIED}, {"queues-overlap"},
	 .flags = "--verify"},
	{"verify-markers", "known two-queues own-markers", {VERIFIED}, {"queues-overlap"},
	 .flags = "--verify"},
	{"verify-four-queues", "known small-streams four", {VERIFIED}, {"queues-overlap"},
	 .flags = "--verify"},
	{"verify-out-of-order", "known small-streams out-of-order", {VERIFIED}, {"out-of-order-overlaps"},
	 .flags = "--verify"},
	{"verify-unequal", "known unequal-streams four", {VERIFIED}, {"queues-overlap"},
	 .flags = "--verify"},
	{"verify-callback", "known callback last", {VERIFIED}, {"queues-overlap"},
	 .flags = "--verify"},
	{"verify-thread", "known other-thread last", {VERIFIED}, {"queues-overlap"},
	 .flags = "--verify"},
	{"verify-keeps-cause", "known two-queues two-waits", {CHAINED, "added_order.samples = 2"}, {"several-units"}, .flags = "--verify"},
	{"verify-keeps-driver", "known barriers with-list", {"no dependency", FREE_OUT_OF_ORDER},
	 {"several-units", "out-of-order-queues"}, .flags = "--verify"},
	{"in-order-pipeline", "known pipeline non-blocking", {IN_ORDER, "transfers.overlapped <= 0.01", "export.arrows <= 2"},
	 {"several-units"}, .flags = "-m in-order"},
	{"in-order-lists", "known rounds own-lists", {IN_ORDER, "added_order.one_at_a_time = 18"},
	 {"several-units", "out-of-order-queues"}, .flags = "-m in-order"},

	/* clgantt's own workloads. */
	{"run-pageable", "run -x copy-pageable --launches 32",
	 {"pageable-memory", "transfer-bound"}, {"own-memory"}},
	{"run-pageable-cured", "run -x copy --launches 32",
	 {"no pageable-memory"}, {"own-memory"}},
	{"run-unchecked", "run -x users.ini --launches 8",
	 {"results.checked = 0", "results.unchecked has scribble", "text lacks results right", "text has not checked"}},
	{"run-unchecked-cured", "run -x alu --launches 8",
	 {"results.checked >= 1", "results.mismatches = 0", "results.unchecked = null", "text has results right"}},
};
/* clang-format on */

const size_t known_case_count = COUNT_OF(known_cases);

const struct input_file input_files[] = {
	{"users.ini",
	 "[mix]\ngroups = 1\n[scribble]\nfile = users.cl\nlocal-size = 32\narg = buffer 128B\n"},
	{"users.cl", "kernel void scribble(global uint *out) {\n"
		     "  uint value = out[get_local_id(0)];\n"
		     "  for (uint i = 0; i < 20000; i++) value = value * value + i;\n"
		     "  out[get_local_id(0)] = value;\n"
		     "}\n"},
	{"tiles.ini", "[leak]\nfunction = make_tile\n"},
	{NULL},
};
