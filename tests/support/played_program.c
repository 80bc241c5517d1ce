/* Turns each call into a record, and keeps the host's clock and each queue's. */
#include "played_program.h"

#include "test.h"

struct played_program *played_begin(struct device_facts device, unsigned records,
				    const struct checked_devices *checked)
{
	static struct played_program program;

	analysis_free(&program.analysis);
	trace_free(&program.trace);
	memset(&program, 0, sizeof(program));
	program.thread = 1;
	analysis_start(&program.analysis, &program.trace, true);
	if (checked)
		program.analysis.checked = *checked;
	device_trace_open(trace_add_device(&program.trace, 4096),
			  &(struct segment){1, device, records});
	return &program;
}

static uint32_t add(struct played_program *program, struct command command, const char *name,
		    uint32_t awaited, struct access_list accesses)
{
	struct device_trace *device = program->trace.devices[0];
	unsigned records = history_current(&device->history)->segment.records;

	if (command_on_host(&command) && !(records & RECORDS_WAITS))
		return 0;
	command.id = ++program->last_id;
	command.thread = program->thread;
	command.name = history_name(&device->history, name);
	device_trace_add_with_accesses(device, &command, (struct id_list){awaited > 0, &awaited},
				       (records & RECORDS_ACCESSES) ? accesses : NO_ACCESSES);
	return command.id;
}

struct played_event played_enqueue(struct played_program *program, struct played_work work)
{
	struct command command = command_blank();
	struct access_list accesses = {work.accesses[1].width ? 2U : work.accesses[0].width > 0,
				       work.accesses};
	int64_t *busy_until_ns = &program->busy_until_ns[work.queue];

	command.queue = work.queue;
	command.queue_mode = work.out_of_order ? QUEUE_OUT_OF_ORDER : QUEUE_IN_ORDER;
	command.flags = work.flags;
	command.queued_ns = program->now_ns += US;
	command.submit_ns = MAX(command.queued_ns, work.submit_ns);
	command.start_ns =
		MAX(MAX(command.submit_ns, work.after.end_ns), *busy_until_ns) + PLAYED_LAUNCH_NS;
	command.end_ns = *busy_until_ns = command.start_ns + work.length_ns;
	if (work.direction) {
		command.kind = COMMAND_TRANSFER;
		command.direction = (uint8_t)work.direction;
		command.bytes = MIB;
	} else {
		command.groups = MAX(work.groups, 1);
		command.local_size = 512;
	}
	return (struct played_event){
		add(program, command, work.direction ? "copy" : "work", work.after.id, accesses),
		command.end_ns};
}

static struct command host_call(struct played_program *program, enum command_kind kind,
				int64_t length_ns)
{
	struct command call = command_blank();

	call.kind = (uint8_t)kind;
	call.queue = HOST_LANE;
	call.start_ns = program->now_ns;
	call.end_ns = program->now_ns += length_ns;
	return call;
}

void played_call(struct played_program *program, enum command_kind kind, int64_t length_ns,
		 uint16_t flags)
{
	struct command call = host_call(program, kind, length_ns);

	call.flags = flags;
	call.host_queue = kind == COMMAND_FLUSH;
	add(program, call, "call", 0, NO_ACCESSES);
}

void played_finish(struct played_program *program, uint16_t queue)
{
	struct command wait =
		host_call(program, COMMAND_WAIT,
			  MAX(program->busy_until_ns[queue] - program->now_ns, 0) + US);

	wait.host_queue = (uint16_t)(queue + 1);
	add(program, wait, "clFinish", 0, NO_ACCESSES);
}

void played_callback(struct played_program *program, struct played_event event)
{
	program->now_ns = MAX(program->now_ns, event.end_ns) + US;

	struct command callback = host_call(program, COMMAND_QUERY, 0);

	callback.flags = COMMAND_IN_CALLBACK;
	program->thread++;
	add(program, callback, "callback", event.id, NO_ACCESSES);
	program->thread--;
}

const struct diagnosis *played_end(struct played_program *program)
{
	for (int queue = 0; queue < PLAYED_QUEUES; queue++)
		if (program->busy_until_ns[queue])
			played_finish(program, (uint16_t)queue);
	trace_close(&program->trace);
	program->result = *program->analysis.results[0];
	return &program->result.diagnosis;
}
