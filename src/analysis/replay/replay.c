/* Makes the graph of tasks: the host's calls, the order that OpenCL promises, and the changes. */
#include "clgantt/analysis/replay/replay.h"

#include "clgantt/analysis/replay/data_order.h"
#include "clgantt/analysis/replay/replay_costs.h"
#include "clgantt/analysis/thresholds.h"

struct queue_tasks {
	uint32_t all;
	uint32_t held; /* what its markers and barriers still make later commands wait for */
	uint32_t chains[DIRECTION_COUNT + 1]; /* its latest transfer each way, and other work */
	bool is_unfinished;                   /* it has had work since its last clFinish */
};

struct graph {
	struct section *section;
	struct simulation *simulation;
	unsigned changes, assumptions;
	bool takes_turns;
	bool measures; /* it notes when each step was cleared, for the costs */
	struct id_map queues;
	struct data_order data;
	uint32_t beginning;
	uint32_t first_work; /* it ends when the device is done with the work before the section */
	uint32_t all_work;   /* only where a recording does not say what a wait was for */
	uint32_t dropped_waits; /* all that the dropped waits were for */
	bool has_download;      /* since the last wait */
	unsigned unfinished_queues;
	/* Each ends when its engine could have done all its work so far, in whatever order. */
	struct id_map engines;
};

static const struct device_model *model_of(const struct graph *graph,
					   const struct replay_step *step)
{
	return &graph->section->models[step->device];
}

static int64_t measured_ns(const struct graph *graph, uint32_t task)
{
	return task == NO_TASK ? NO_TIME : graph->simulation->tasks[task].measured_ns;
}

static uint32_t join(const struct graph *graph, uint32_t first, uint32_t second)
{
	return simulation_join(graph->simulation, first, second);
}

static struct queue_tasks *queue_of(struct graph *graph, const struct replay_step *step)
{
	return id_map_add(&graph->queues, queue_key(step->device, step->command->queue));
}

static bool is_pinned_now(const struct graph *graph, const struct command *command)
{
	return graph->changes & CHANGE_PINNED && command->flags & COMMAND_PAGEABLE &&
	       command->kind == COMMAND_TRANSFER;
}

/*
 * Whether a change removes work that the driver hid in a command's delays: the staging of pageable
 * memory, or the making of a buffer or compiling of a kernel, which drivers put off until its first
 * use.
 */
static bool loses_hidden_work(const struct graph *graph, const struct replay_step *step)
{
	return is_pinned_now(graph, step->command) ||
	       (graph->changes & CHANGE_ALLOCATIONS && step->uses_new_memory &&
		step->between_kernels) ||
	       (graph->changes & (CHANGE_REBUILDS | CHANGE_VERSIONS) &&
		step->command->readiness.is_compiled_first && !step_is_first(graph->section, step));
}

/* The least time to a command's start: from its enqueue, or from the end of what it waits for. */
static int64_t delay_of(const struct graph *graph, const struct replay_step *step, bool from_call)
{
	int64_t delay_ns = from_call ? step->after_call_ns : step->after_wait_ns;

	if (from_call == step_follows_call(step) && !(graph->changes & CHANGES_OF_ROOM))
		delay_ns = MAX(delay_ns, step->crowded_ns);
	return loses_hidden_work(graph, step) ? MIN(delay_ns, LAUNCH_NS) : delay_ns;
}

static bool is_call_left_out(const struct graph *graph, const struct replay_step *step)
{
	const struct command *command = step->command;

	if (command->kind == COMMAND_BUILD)
		return (graph->changes & CHANGE_REBUILDS && command->flags & COMMAND_REPEATED) ||
		       (graph->changes & CHANGE_VERSIONS && step->between_kernels);
	if (command->kind == COMMAND_SETUP)
		return graph->changes & CHANGE_ALLOCATIONS && step->between_kernels &&
		       !step_is_first(graph->section, step);
	return loses_hidden_work(graph, step);
}

static int64_t length_of_work(struct graph *graph, const struct replay_step *step)
{
	const struct command *command = step->command;
	enum fact_id rate =
		command->direction == DIRECTION_TO_HOST ? FACT_DOWNLOAD_RATE : FACT_UPLOAD_RATE;
	double bytes_a_ns = model_of(graph, step)->facts[rate].value;
	int64_t length_ns = span_length(command_span(command));

	if (!is_pinned_now(graph, command))
		return length_ns;
	if (bytes_a_ns > 0 && command->bytes != NO_TIME)
		return (int64_t)MIN((double)length_ns, (double)command->bytes / bytes_a_ns);
	graph->assumptions |= ASSUME_INSTANT_COPIES;
	return 0;
}

static void add_tasks(struct graph *graph, const struct replay_step *step)
{
	struct simulation *simulation = graph->simulation;

	simulation_add(simulation, step->call.start_ns - step->free_ns, step->call.start_ns);
	simulation_add(simulation, is_call_left_out(graph, step) ? 0 : step->during_ns,
		       step->call.end_ns);
	if (command_is_work(step->command))
		simulation_add(simulation, length_of_work(graph, step),
			       command_span(step->command).end_ns);
	else
		simulation_add(simulation, 0, step->call.start_ns);
}

/*
 * A CPU driver's threads may take the host's core during an enqueue. That is chance, so the cure
 * for waits removes it.
 */
static bool is_still_held(const struct graph *graph, const struct replay_step *step)
{
	const struct device_model *model = model_of(graph, step);
	bool by_chance = model->cpu && model->facts[FACT_UNITS].value > 1;

	return step->enqueue_blocker && !loses_hidden_work(graph, step) &&
	       !(by_chance && graph->changes & CHANGE_WAITS);
}

static void link_call(struct graph *graph, uint32_t number)
{
	struct simulation *simulation = graph->simulation;
	const struct replay_step *step = &graph->section->steps[number];
	uint32_t called = task_of(number, CALLED);
	uint32_t returned = task_of(number, RETURNED);
	uint32_t blocker = task_of(step->enqueue_blocker, DONE);

	simulation_link(simulation, task_of(step->previous, RETURNED), called, 0);
	simulation_link(simulation, task_of(step->woken_by, RETURNED), called, 0);
	simulation_link(simulation, task_of(step->made_room, DONE), called, 0);
	simulation_link(simulation, called, returned, 0);
	if (step->awaited && graph->changes & CHANGE_WAITS)
		graph->assumptions |= ASSUME_HOST_WAITED;
	else
		simulation_link(simulation, task_of(step->awaited, DONE), called, 0);
	if (is_still_held(graph, step))
		simulation_link(simulation, blocker, returned,
				step->call.end_ns - measured_ns(graph, blocker) - step->during_ns);
	/* A callback on a command that is not in the section comes when it did. */
	if (step_is_callback(step) && step->cleared_ns == NO_TIME)
		simulation_link(simulation, graph->beginning, called,
				step->call.start_ns - graph->section->origin_ns);
}

/* Whether a command no longer waits for this entry of its list. */
static bool is_entry_dropped(const struct graph *graph, const struct command *waiter,
			     const struct edge *edge, const struct command *entry)
{
	if (entry->kind == COMMAND_USER_EVENT)
		return graph->changes & CHANGE_USER_EVENTS;
	return graph->changes & CHANGE_LISTS ||
	       (graph->changes & CHANGE_QUEUES && edge->reason == EDGE_REPEAT) ||
	       (graph->changes & CHANGE_COPIES &&
		(waiter->kind == COMMAND_TRANSFER || entry->kind == COMMAND_TRANSFER));
}

/* A task that ends with a step's whole wait list, or with what the changes leave of it. */
static uint32_t join_list(struct graph *graph, const struct replay_step *step, bool whole)
{
	uint32_t all = NO_TASK;

	FOR_EACH_EDGE (edge, step->edges) {
		uint32_t number =
			edge_is_listed(edge) ? section_find(graph->section, edge->from) : 0;
		const struct command *entry = graph->section->steps[number].command;

		if (number && (whole || !is_entry_dropped(graph, step->command, edge, entry)))
			all = join(graph, all, task_of(number, DONE));
		else if (number && entry->kind == COMMAND_USER_EVENT)
			graph->assumptions |= ASSUME_EARLY_USER_EVENTS;
	}
	return all;
}

/* By its edges, or because the driver runs every queue in order. */
static bool ran_in_order(struct graph *graph, const struct replay_step *step,
			 const struct queue_tasks *queue)
{
	if (edges_begin_with(step->edges, EDGE_IN_ORDER))
		return true;
	if (!model_denies(model_of(graph, step), FACT_OUT_OF_ORDER))
		return false;
	if (graph->changes & (CHANGE_QUEUES | CHANGE_LISTS)) {
		graph->assumptions |= ASSUME_SEPARATE_QUEUES;
		return false;
	}
	return !command_is_work(step->command) ||
	       measured_ns(graph, queue->all) <= command_span(step->command).start_ns;
}

static void wait_for(struct graph *graph, uint32_t number, enum stage stage, uint32_t task)
{
	struct replay_step *step = &graph->section->steps[number];

	simulation_link(graph->simulation, task, task_of(number, stage),
			delay_of(graph, step, false));
	if (graph->measures)
		step->cleared_ns = MAX(step->cleared_ns, measured_ns(graph, task));
}

static void link_start(struct graph *graph, uint32_t number)
{
	const struct section *section = graph->section;
	const struct replay_step *step = &section->steps[number];
	uint32_t done = task_of(number, DONE);
	const struct replay_step *first = &section->steps[step->first_alike];
	int64_t start_ns = command_span(step->command).start_ns;

	simulation_link(graph->simulation, task_of(number, CALLED), done,
			delay_of(graph, step, true));
	/* No launch of a kernel can start while the driver compiles it for the first one. */
	if (step->command->kind == COMMAND_KERNEL && first != step &&
	    first->after_call_ns >= WAKING_NS &&
	    first->call.start_ns + first->after_call_ns <= start_ns)
		simulation_link(graph->simulation, task_of(step->first_alike, CALLED), done,
				first->after_call_ns);
	if (step_waited_for_flush(step) && !(graph->changes & CHANGE_FLUSH)) {
		uint32_t call = section_find(section, step->command->readiness.blocker_id);
		uint32_t flush = task_of(call ? call : number, CALLED);

		simulation_link(graph->simulation, flush, done,
				start_ns - measured_ns(graph, flush));
	}
	simulation_link(graph->simulation, graph->first_work, done, 0);
}

/* Which facts that the source lacks would matter, now that this command has more freedom. */
static unsigned lacking_facts(const struct graph *graph, const struct replay_step *step)
{
	const struct device_model *model = model_of(graph, step);
	unsigned lacking = model_knows(model, FACT_AT_ONCE) ? 0 : ASSUME_NO_QUEUE_LIMIT;

	if (!(model->records & RECORDS_ACCESSES))
		return lacking | ASSUME_INDEPENDENT;
	if (step->command->flags & COMMAND_ACCESSES_UNKNOWN)
		return lacking | ASSUME_ONLY_READ;
	for (size_t i = 0; i < step->accesses.count; i++)
		if (step->accesses.each[i].mode == ACCESS_UNDECLARED ||
		    step->accesses.each[i].is_precaution)
			return lacking | ASSUME_ONLY_READ;
	return lacking;
}

/* The run itself kept within the engine's limit, so only a change can exceed it. */
static void link_engine(struct graph *graph, uint32_t number)
{
	const struct section *section = graph->section;
	const struct replay_step *step = &section->steps[number];
	struct simulation *simulation = graph->simulation;
	struct task *work = &simulation->tasks[task_of(number, DONE)];
	unsigned at_once = engine_at_once(section, step);

	if (!at_once || !(graph->changes & CHANGES_OF_ORDER) ||
	    graph->changes & CHANGE_ENDLESS_DEVICE ||
	    (graph->changes & CHANGE_QUEUE_LIMIT && step->engine == ENGINE_COMPUTE))
		return;
	if (graph->takes_turns) {
		work->pool = (uint16_t)(1 + step_engine(step));
		work->at_once = (uint16_t)MIN(at_once, UINT16_MAX);
		return;
	}

	uint32_t *latest = id_map_add(&graph->engines, step_engine(step));
	uint32_t share = simulation_add(simulation, MIN(step->engine_ns, work->length_ns),
					MAX(work->measured_ns, measured_ns(graph, *latest)));

	simulation_link(simulation, task_of(number, CALLED), share, delay_of(graph, step, true));
	simulation_link(simulation, *latest ? *latest : graph->first_work, share, 0);
	*latest = share;
}

static bool has_own_copy_queues(const struct graph *graph, const struct replay_step *step)
{
	return graph->changes & CHANGE_COPIES &&
	       (!model_denies(model_of(graph, step), FACT_COPY_ENGINES) ||
		graph->changes & CHANGE_ENDLESS_DEVICE);
}

static void link_work(struct graph *graph, uint32_t number)
{
	const struct replay_step *step = &graph->section->steps[number];
	const struct command *command = step->command;
	struct queue_tasks *queue = queue_of(graph, step);
	uint32_t *chain = &queue->chains[command->kind == COMMAND_TRANSFER ? command->direction
									   : DIRECTION_COUNT];
	uint32_t done = task_of(number, DONE);
	bool in_order = ran_in_order(graph, step, queue) && !(graph->changes & CHANGE_QUEUES);
	bool follows_all = in_order && !has_own_copy_queues(graph, step);

	link_start(graph, number);
	link_engine(graph, number);
	if (in_order)
		wait_for(graph, number, DONE, follows_all ? queue->all : *chain);
	wait_for(graph, number, DONE, queue->held);
	wait_for(graph, number, DONE, join_list(graph, step, false));
	if (graph->changes & CHANGES_OF_ORDER && !(graph->changes & CHANGE_NO_SHARED_DATA))
		data_order_add(&graph->data, step, done, delay_of(graph, step, false));
	/* On one in-order queue, nothing more overlaps just because the host does not wait. */
	if (graph->changes & CHANGES_OF_ORDER & ~(unsigned)CHANGE_WAITS ||
	    (graph->changes & CHANGE_WAITS && (!in_order || graph->queues.count > 1)))
		graph->assumptions |= lacking_facts(graph, step);
	if (graph->changes & CHANGE_WAITS && !(graph->changes & CHANGE_ALLOCATIONS) &&
	    step->uses_new_memory && step->between_kernels && !model_of(graph, step)->cpu)
		graph->assumptions |= ASSUME_READY_BUFFERS;
	*chain = done;
	graph->unfinished_queues += !queue->is_unfinished;
	queue->is_unfinished = true;
	queue->all = follows_all ? done : join(graph, queue->all, done);
	if (!(model_of(graph, step)->records & RECORDS_WAIT_LISTS) &&
	    model_of(graph, step)->records & RECORDS_WAITS)
		graph->all_work = join(graph, graph->all_work, done);
	graph->has_download |=
		command->kind == COMMAND_TRANSFER &&
		(command->direction == DIRECTION_TO_HOST || command->direction == DIRECTION_MAP);
}

/*
 * No cure changes when a marker's or barrier's event completes, since the host may wait for it. A
 * cure may change which later commands it holds back.
 */
static void link_marker_or_barrier(struct graph *graph, uint32_t number)
{
	const struct replay_step *step = &graph->section->steps[number];
	const struct command *command = step->command;
	struct queue_tasks *queue = queue_of(graph, step);
	bool in_order = ran_in_order(graph, step, queue);
	bool has_no_list = edges_begin_with(step->edges, EDGE_NO_LIST);
	uint32_t done = task_of(number, DONE);
	uint32_t awaited = join(graph, join_list(graph, step, true),
				in_order || has_no_list ? queue->all : queue->held);
	uint32_t kept = join_list(graph, step, false);

	simulation_link(graph->simulation, task_of(number, CALLED), done, 0);
	simulation_link(graph->simulation, awaited, done, 0);
	graph->simulation->tasks[done].measured_ns =
		MAX(measured_ns(graph, done), measured_ns(graph, awaited));
	if (command->kind == COMMAND_BARRIER && has_no_list && !(graph->changes & CHANGE_LISTS))
		kept = queue->all;
	if (in_order || command->kind == COMMAND_BARRIER)
		queue->held = join(graph, queue->held, kept);
	queue->all = join(graph, queue->all, kept);
}

/* What a clFinish waits for. If it leaves no queue unfinished, every engine is done too. */
static uint32_t finish_queue(struct graph *graph, const struct replay_step *step)
{
	struct queue_tasks *queue = id_map_add(&graph->queues, step->edges.each->queue);
	uint32_t awaited = queue->all;

	graph->unfinished_queues -= queue->is_unfinished;
	queue->is_unfinished = false;
	for (size_t i = 0; !graph->unfinished_queues && i < graph->engines.capacity; i++) {
		const uint32_t *engine = id_map_at(&graph->engines, i);

		/* Another thread's clFinish may still be waiting. */
		if (engine && measured_ns(graph, *engine) <= step->call.end_ns)
			awaited = join(graph, awaited, *engine);
	}
	return awaited;
}

/* A wait between kernels may be dropped. The waits after the last kernel then make up for it. */
static void link_wait(struct graph *graph, uint32_t number)
{
	const struct replay_step *step = &graph->section->steps[number];
	uint32_t awaited = join_list(graph, step, true);

	if (edges_begin_with(step->edges, EDGE_NO_LIST))
		awaited = finish_queue(graph, step);
	else if (edges_begin_with(step->edges, EDGE_ALL_WORK))
		awaited = graph->all_work;
	if (graph->changes & CHANGE_WAITS && step->between_kernels) {
		graph->dropped_waits = join(graph, graph->dropped_waits, awaited);
		graph->assumptions |= graph->has_download ? ASSUME_RESULTS_CAN_WAIT : 0;
	} else {
		wait_for(graph, number, RETURNED, awaited);
		if (measured_ns(graph, graph->dropped_waits) <= step->call.end_ns)
			wait_for(graph, number, RETURNED, graph->dropped_waits);
	}
	graph->has_download = false;
}

static void link_step(struct graph *graph, uint32_t number)
{
	const struct replay_step *step = &graph->section->steps[number];

	link_call(graph, number);
	if (command_is_work(step->command))
		link_work(graph, number);
	else if (!command_on_host(step->command))
		link_marker_or_barrier(graph, number);
	else if (step_is_wait(step))
		link_wait(graph, number);
	else
		simulation_link(graph->simulation, task_of(number, CALLED), task_of(number, DONE),
				0);
}

/* Returns the assumptions. */
static unsigned build_graph(struct replay *replay, unsigned changes, bool measures)
{
	struct section *section = &replay->section;
	struct graph graph = {section,
			      &replay->simulation,
			      changes,
			      .takes_turns = replay->takes_turns,
			      .measures = measures,
			      .engines.value_size = sizeof(uint32_t),
			      .queues.value_size = sizeof(struct queue_tasks),
			      .data = {&replay->simulation,
				       changes & (CHANGE_QUEUES | CHANGE_COPIES),
				       changes & CHANGE_COPIES}};

	simulation_reset(graph.simulation);
	for (uint32_t number = 1; number <= section->count; number++)
		add_tasks(&graph, &section->steps[number]);
	graph.beginning = simulation_add(graph.simulation, 0, section->origin_ns);
	if (section->first_work_ns != NO_TIME)
		graph.first_work = simulation_add(graph.simulation,
						  section->first_work_ns - section->origin_ns,
						  section->first_work_ns);
	for (uint32_t number = 1; number <= section->count; number++)
		link_step(&graph, number);
	id_map_clear(&graph.queues);
	id_map_clear(&graph.engines);
	data_order_free(&graph.data);
	return graph.assumptions | graph.data.assumptions;
}

void replay_open(struct replay *replay, const struct replay_log *log, unsigned first, unsigned end,
		 unsigned device)
{
	section_read(&replay->section, log, first, end);
	build_graph(replay, 0, true);
	replay->launch_ns = replay_costs_measure(&replay->section, device);
}

struct replay_outcome replay_run(struct replay *replay, unsigned changes)
{
	const struct section *section = &replay->section;
	struct replay_outcome outcome = {NO_TIME, build_graph(replay, changes, false)};
	int64_t end_ns =
		simulation_run(&replay->simulation, (size_t)section->device_count * ENGINE_COUNT);

	if (end_ns == NO_TIME)
		return outcome;
	outcome.length_ns = MAX(section->origin_ns + end_ns - section->span.start_ns, 0);
	outcome.overlap = replay_overlap_of(section, &replay->simulation);
	return outcome;
}

struct command replay_command(const struct replay *replay, uint32_t number)
{
	const struct task *tasks = &replay->simulation.tasks[task_of(number, CALLED)];
	struct command command = *replay->section.steps[number].command;
	int64_t origin_ns = replay->section.origin_ns;
	bool is_work = command_is_work(&command);

	command.submit_ns = command.ran_start_ns = command.ran_end_ns = command.seen_ns = NO_TIME;
	command.queued_ns = is_work ? origin_ns + tasks[CALLED].end_ns : NO_TIME;
	command.start_ns = origin_ns + (is_work ? tasks[DONE].start_ns : tasks[CALLED].end_ns);
	command.end_ns = origin_ns + tasks[is_work ? DONE : RETURNED].end_ns;
	command.waits = 0;
	return command;
}

void replay_close(struct replay *replay)
{
	section_free(&replay->section);
	simulation_free(&replay->simulation);
}
