#include "clgantt/watch/intake.h"

#include "clgantt/base/clock.h"
#include "clgantt/base/text.h"
#include "clgantt/device/opencl.h"
#include "clgantt/watch/align.h"
#include "clgantt/watch/backlog.h"
#include "clgantt/watch/channel.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* Between reading the clock and publishing its horizon, a process may be held up. */
#define MARGIN_NS (20 * MS)

enum { PROCESSES_MAX = 512 };

struct device {
	struct wire_device key;
	char id[sizeof(((struct device_facts *)NULL)->id)];
	struct session *session;
	struct aligner aligner; /* the latest, for another process to begin with */
	struct host_line host;
	struct health health;
};

/* What one process has done on one device. */
struct use {
	struct device *device;
	struct aligner aligner;
	uint64_t received, dropped;
	uint16_t names[WIRE_NAMES]; /* in the device's history, plus 1 */
};

struct process {
	int socket;
	uint32_t number;
	struct wire *wire;
	uint64_t popped;
	struct use uses[WIRE_DEVICES];
};

struct intake {
	struct archive *archive;
	struct channel channel;
	struct backlog *backlog;
	int64_t opened_ns;
	struct process *processes[PROCESSES_MAX];
	unsigned process_count, processes_met, wires_met;
	struct device devices[SOURCE_DEVICES_MAX];
	uint64_t unfinished, failed, refused, rejected;
	int32_t rejection;
};

struct intake *intake_open(struct archive *archive, struct error *error)
{
	struct intake *intake = memory_zeroed(1, sizeof(*intake));

	if (!channel_open(&intake->channel, error)) {
		free(intake);
		return NULL;
	}
	intake->archive = archive;
	intake->backlog = backlog_new();
	intake->opened_ns = clock_now_ns();
	return intake;
}

const char *intake_address(const struct intake *intake)
{
	return intake->channel.name;
}

/* The text need not end within its array. */
static void copy_text(char *buffer, size_t size, const char *text, size_t room)
{
	char raw[WIRE_NAME_SIZE + 1] = "";

	memcpy(raw, text, MIN(room, WIRE_NAME_SIZE));
	text_clean(buffer, size, text_trim(raw));
}

#define COPY_TEXT(to, from) copy_text(to, sizeof(to), from, sizeof(from))

static void open_device(struct intake *intake, struct device *device, const struct wire_device *key)
{
	struct segment segment = {
		.number = intake->archive->count + 1,
		.device = {.compute_units = MIN(key->compute_units, COMPUTE_UNITS_MAX),
			   .cpu = key->cpu},
		.evidence = EVIDENCE_DRIVER,
		.witness = "none: your own kernels run as written"};
	struct device_facts *facts = &segment.device;

	copy_text(facts->id, sizeof(facts->id) - 4, key->id, sizeof(key->id));
	COPY_TEXT(facts->name, key->name);
	COPY_TEXT(facts->platform, key->platform);
	COPY_TEXT(facts->vendor, key->vendor);
	COPY_TEXT(facts->driver, key->driver);
	/* Processes that each see other devices may give them the same number. */
	for (const struct device *other = intake->devices; other < device; other++)
		if (strcmp(other->id, facts->id) == 0)
			TEXT_APPEND(facts->id, ".%u", segment.number);
	device->key = *key;
	TEXT_SET(device->id, "%s", facts->id);
	device->health.segment = segment.number;
	device->session = archive_add(intake->archive, session_new(HISTORY_COMMANDS, true));
	device->session->history.eager = true;
	session_open(device->session, &segment);
}

static struct device *device_of(struct intake *intake, struct wire_device key)
{
	struct device *device = intake->devices;
	const struct device *end = device + intake->archive->count;

	while (device < end && memcmp(&device->key, &key, sizeof(key)) != 0)
		device++;
	if (device == intake->devices + SOURCE_DEVICES_MAX)
		return NULL;
	if (device == end)
		open_device(intake, device, &key);
	return device;
}

static bool is_sound(const struct intake *intake, const struct wire_command *raw, int64_t now_ns)
{
	return raw->kind <= COMMAND_WAIT && raw->queue_mode <= QUEUE_OUT_OF_ORDER &&
	       raw->device < WIRE_DEVICES && raw->name < WIRE_NAMES &&
	       raw->called_ns >= intake->opened_ns && raw->returned_ns >= raw->called_ns &&
	       raw->seen_ns >= raw->returned_ns && raw->seen_ns <= now_ns;
}

static uint16_t name_of(const struct process *process, struct use *use, uint16_t number)
{
	char name[WIRE_NAME_SIZE];

	if (!use->names[number]) {
		COPY_TEXT(name, process->wire->names[number]);
		use->names[number] = (uint16_t)(history_name(&use->device->session->history,
							     *name ? name : "kernel") +
						1);
	}
	return (uint16_t)(use->names[number] - 1);
}

/* A blocking transfer is a wait on the host too. */
static void add_wait(struct intake *intake, struct aligner *aligner, struct wire_command raw,
		     struct arrival arrival, int64_t enqueued_ns)
{
	struct history *history = &arrival.session->history;
	struct command wait = command_blank();
	char name[WIRE_NAME_SIZE];

	TEXT_SET(name, "clEnqueue%s (blocking)", history_name_of(history, arrival.command.name));
	raw.kind = wait.kind = COMMAND_WAIT;
	raw.flags = 0;
	wait.name = history_name(history, name);
	wait.segment = arrival.command.segment;
	aligner_place(aligner, &raw, &wait);
	backlog_add(intake->backlog, enqueued_ns + 1,
		    &(struct arrival){wait, arrival.session, .host = arrival.host});
}

static void warn_of_profiling(struct intake *intake, const struct device *device,
			      const struct wire_command *raw)
{
	const struct device_facts *facts =
		&history_current(&device->session->history)->segment.device;

	if (raw->flags & WIRE_FORCED && raw->queue_mode == QUEUE_OUT_OF_ORDER && !facts->cpu &&
	    strstr(facts->vendor, "Intel"))
		archive_caveat(
			intake->archive,
			"watching turns profiling on, which serialises an out-of-order queue "
			"on Intel's GPUs: these kernels may overlap when not watched");
}

static void take(struct intake *intake, struct process *process, const struct wire_command *raw)
{
	struct use *use = &process->uses[raw->device];
	struct command command = command_blank();

	command.kind = raw->kind;
	if (!use->device && command_on_host(&command) && !process->wire->enqueued[raw->device])
		return;
	if (!use->device &&
	    !(use->device = device_of(intake, process->wire->devices[raw->device]))) {
		intake->refused++;
		return;
	}
	if (!use->aligner.anchored && aligner_fits(&use->device->aligner, raw))
		use->aligner = use->device->aligner;
	command.segment = use->device->health.segment;
	command.name = name_of(process, use, raw->name);
	command.groups = raw->groups;
	command.local_size = raw->local_size;
	command.flags = (raw->awaited & WIRE_USER_EVENT) ? COMMAND_GATED : 0;
	command.queue_mode = command_on_host(&command) ? QUEUE_UNKNOWN : raw->queue_mode;

	int64_t enqueued_ns = aligner_place(&use->aligner, raw, &command);
	struct arrival arrival = {command,
				  use->device->session,
				  process->number,
				  raw->queue,
				  raw->number,
				  raw->awaited & ~WIRE_USER_EVENT,
				  &use->device->host,
				  aligner_shifts(&use->aligner, raw, &command)};

	use->device->aligner = use->aligner;
	use->received += !command_on_host(&command);
	intake->failed += (raw->flags & WIRE_FAILED) != 0;
	warn_of_profiling(intake, use->device, raw);
	backlog_add(intake->backlog, enqueued_ns, &arrival);
	if (raw->flags & WIRE_BLOCKING)
		add_wait(intake, &use->aligner, *raw, arrival, enqueued_ns);
}

/* With `last`, those that never came count too. */
static void count_losses(struct intake *intake, struct process *process, bool last)
{
	for (int i = 0; i < WIRE_DEVICES; i++) {
		struct use *use = &process->uses[i];
		uint64_t dropped = MIN(process->wire->dropped[i], UINT32_MAX);
		uint64_t enqueued =
			MIN(process->wire->enqueued[i], use->received + dropped + UINT32_MAX);
		uint64_t unfinished = last ? enqueued - MIN(enqueued, use->received + dropped) : 0;

		intake->unfinished += unfinished;
		if (dropped + unfinished <= use->dropped ||
		    (!use->device && !(use->device = device_of(intake, process->wire->devices[i]))))
			continue;
		use->device->health.dropped += dropped + unfinished - use->dropped;
		use->dropped = dropped;
		session_note_health(use->device->session, &use->device->health);
	}
}

static void note_open_waits(const struct intake *intake, struct process *process, int64_t now_ns)
{
	for (int i = 0; i < WIRE_DEVICES; i++) {
		struct use *use = &process->uses[i];
		int64_t since_ns = process->wire->waits[i].since_ns;
		uint16_t name = process->wire->waits[i].name;

		if (use->device && since_ns >= intake->opened_ns && since_ns <= now_ns &&
		    name < WIRE_NAMES)
			use->device->session->history.wait =
				(struct open_wait){true, name_of(process, use, name),
						   since_ns + use->aligner.host_shift_ns};
	}
}

/* Returns the time before which the process has told of every enqueue. */
static int64_t drain(struct intake *intake, struct process *process, bool last)
{
	if (!process->wire && (process->wire = channel_take_wire(process->socket)))
		intake->wires_met++;
	if (!process->wire)
		return WIRE_IDLE;

	int64_t horizon_ns = process->wire->horizon_ns;
	uint64_t count = process->wire->pushed - process->popped;
	int64_t now_ns = clock_now_ns();

	intake->refused += count > WIRE_COMMANDS;
	for (count = count > WIRE_COMMANDS ? 0 : count; count; count--) {
		struct wire_command raw =
			process->wire->commands[process->popped++ % WIRE_COMMANDS];

		/* The process could change its own copy between the check and the use. */
		atomic_signal_fence(memory_order_seq_cst);
		if (is_sound(intake, &raw, now_ns))
			take(intake, process, &raw);
		else
			intake->refused++;
	}
	process->wire->popped = process->popped;
	count_losses(intake, process, last);
	if (last && process->wire->rejected) {
		intake->rejected += process->wire->rejected;
		intake->rejection = process->wire->rejection;
	}
	if (!last)
		note_open_waits(intake, process, now_ns);
	return last ? WIRE_IDLE : horizon_ns;
}

static void accept_processes(struct intake *intake)
{
	for (int socket = -1; intake->process_count < PROCESSES_MAX &&
			      (socket = channel_accept(&intake->channel)) >= 0;) {
		struct process *process = memory_zeroed(1, sizeof(*process));

		process->socket = socket;
		process->number = intake->processes_met++;
		intake->processes[intake->process_count++] = process;
	}
}

static int64_t drain_all(struct intake *intake, bool closing)
{
	int64_t horizon_ns = clock_now_ns() - MARGIN_NS;

	accept_processes(intake);
	for (unsigned i = 0; i < intake->archive->count; i++)
		intake->devices[i].session->history.wait.open = false;
	for (unsigned i = 0; i < intake->process_count;) {
		struct process *process = intake->processes[i];
		bool last = closing || channel_has_hung_up(process->socket);
		int64_t own_ns = drain(intake, process, last);

		horizon_ns = MIN(horizon_ns, own_ns);
		if (!last) {
			i++;
			continue;
		}
		if (process->wire)
			munmap(process->wire, sizeof(*process->wire));
		close(process->socket);
		free(process);
		intake->processes[i] = intake->processes[--intake->process_count];
	}
	return horizon_ns;
}

void intake_poll(struct intake *intake, int64_t patience_ns)
{
	int64_t horizon_ns = drain_all(intake, false);

	backlog_release(intake->backlog, MAX(horizon_ns, clock_now_ns() - patience_ns) - 1);
}

static void note_count(struct archive *archive, uint64_t count, const char *what)
{
	if (count)
		archive_caveat(archive, "%s: %" PRIu64, what, count);
}

void intake_close(struct intake *intake)
{
	struct archive *archive = intake->archive;

	drain_all(intake, true);
	backlog_release(intake->backlog, INT64_MAX);
	if (!intake->wires_met)
		archive_note(archive,
			     "the program never reported in: it made no OpenCL queue, or is linked "
			     "statically, set-user-ID, in a container, clears its environment, or "
			     "opens by dlopen a loader that ignores layers, as the CUDA toolkit's "
			     "does (put ocl-icd's folder first in LD_LIBRARY_PATH)");
	else if (intake->rejected)
		archive_caveat(archive,
			       "enqueues that the driver refused: %" PRIu64 ", the last with %s",
			       intake->rejected, opencl_strerror(intake->rejection));
	else if (!archive->count)
		archive_note(archive, "the program made a queue, but enqueued nothing");
	note_count(archive, intake->unfinished,
		   "commands not seen to finish before the end, and counted as dropped");
	note_count(archive, intake->failed, "commands that ended in an error");
	note_count(archive, intake->refused,
		   "records from the program that made no sense, and are left out");
	if (backlog_late(intake->backlog))
		archive_note(
			archive,
			"commands that finished long after later ones, so that their overlap is "
			"understated (a recording has it in full): %" PRIu64,
			backlog_late(intake->backlog));
	archive_close(archive);
	close(intake->channel.socket);
	backlog_free(intake->backlog);
	free(intake);
}
