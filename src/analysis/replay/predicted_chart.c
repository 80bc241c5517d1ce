/* Collects the commands of a replay, gives them their queues, and stores them in order. */
#include "clgantt/analysis/replay/predicted_chart.h"

#include "clgantt/analysis/replay/replay.h"

#include <stdlib.h>

struct replayed {
	struct command command;
	int64_t measured_start_ns;
};

struct replayed_list {
	struct replayed *each;
	size_t count, capacity;
	unsigned assumptions;
	int64_t measured_ns, length_ns;
};

/* The host's waits and builds are drawn too, unless the changes have left nothing of them. */
static bool is_drawn(const struct command *command)
{
	return command_is_work(command) ||
	       (command->kind >= COMMAND_WAIT && command->end_ns > command->start_ns);
}

static void collect(struct replayed_list *list, const struct prediction_request *request,
		    unsigned changes, unsigned first)
{
	struct replay replay = {{request->models, request->device_count}, .takes_turns = true};

	replay_open(&replay, request->log, first, replay_log_unbroken(request->log, first),
		    request->device);

	struct replay_outcome outcome = replay_run(&replay, changes);

	list->assumptions |= outcome.assumptions;
	if (outcome.length_ns != NO_TIME) {
		list->length_ns += outcome.length_ns;
		for (unsigned page = first; page < replay_log_unbroken(request->log, first); page++)
			list->measured_ns += span_length(request->log->entries[page].page->span);
	}
	for (uint32_t number = 1; outcome.length_ns != NO_TIME && number <= replay.section.count;
	     number++) {
		const struct replay_step *step = &replay.section.steps[number];
		struct command command = replay_command(&replay, number);

		if (step->device != request->device || !is_drawn(&command))
			continue;
		list->each =
			memory_room(list->each, list->count, &list->capacity, sizeof(*list->each));
		list->each[list->count++] =
			(struct replayed){command, command_span(step->command).start_ns};
	}
	replay_close(&replay);
}

static int compare_times(int64_t first_ns, int64_t second_ns, const struct replayed *first,
			 const struct replayed *second)
{
	if (first_ns != second_ns)
		return first_ns < second_ns ? -1 : 1;
	return (first->command.id > second->command.id) - (first->command.id < second->command.id);
}

static int by_start(const void *a, const void *b)
{
	const struct replayed *first = a;
	const struct replayed *second = b;

	return compare_times(first->command.start_ns, second->command.start_ns, first, second);
}

static int by_call(const void *a, const void *b)
{
	const struct replayed *first = a;
	const struct replayed *second = b;

	return compare_times(command_life(&first->command).start_ns,
			     command_life(&second->command).start_ns, first, second);
}

/* The replay does not say which queue a command gets, so each takes the first that is free. */
static void spread_over_queues(struct replayed_list *list)
{
	int64_t busy_until_ns[TRACKS][HOST_LANE];
	unsigned used[TRACKS] = {0};

	qsort(list->each, list->count, sizeof(*list->each), by_start);
	for (size_t i = 0; i < list->count; i++) {
		struct command *command = &list->each[i].command;
		unsigned track = command_track(command);
		uint16_t queue = 0;

		if (!command_is_work(command))
			continue;
		while (queue < MIN(used[track], HOST_LANE - 1) &&
		       busy_until_ns[track][queue] > command->start_ns)
			queue++;
		used[track] = MAX(used[track], queue + 1U);
		busy_until_ns[track][queue] = command->end_ns;
		command->queue = queue;
		command->queue_mode = QUEUE_IN_ORDER;
	}
}

struct predicted_chart *predicted_chart_new(const struct prediction_request *request,
					    unsigned changes)
{
	struct predicted_chart *chart = memory_zeroed(1, sizeof(*chart));
	struct replayed_list list = {memory_zeroed(1, sizeof(*list.each))};

	for (unsigned first = 0; first < request->log->page_count;
	     first = replay_log_unbroken(request->log, first))
		collect(&list, request, changes, first);
	if (changes & CHANGE_QUEUES || list.assumptions & ASSUME_SEPARATE_QUEUES)
		spread_over_queues(&list);
	qsort(list.each, list.count, sizeof(*list.each), by_call);

	struct device_trace *device = trace_add_device(&chart->trace, list.count + 1);

	chart->length_share = list.measured_ns ? ratio(list.length_ns, list.measured_ns) : 1;
	chart->measured_starts_ns = memory_zeroed(list.count, sizeof(int64_t));
	device_trace_open(device, &(struct segment){1});
	for (size_t i = 0; i < list.count; i++) {
		chart->measured_starts_ns[i] = list.each[i].measured_start_ns;
		list.each[i].command.segment = 1;
		device_trace_add(device, &list.each[i].command, NO_WAITS);
	}
	trace_close(&chart->trace);
	free(list.each);
	return chart;
}

void predicted_chart_free(struct predicted_chart *chart)
{
	if (!chart)
		return;
	trace_free(&chart->trace);
	free(chart->measured_starts_ns);
	free(chart);
}

int64_t predicted_chart_align(const struct predicted_chart *chart, struct span measured, bool *same)
{
	const struct history *history = &chart->trace.devices[0]->history;
	int64_t first_ns = INT64_MAX;
	int64_t predicted_ns = 0;

	for (uint64_t index = 0; index < history->end; index++) {
		const struct command *command = history_at(history, index);
		int64_t start_ns = chart->measured_starts_ns[index];

		if (command_is_work(command) && start_ns >= measured.start_ns &&
		    start_ns < first_ns) {
			first_ns = start_ns;
			predicted_ns = command->start_ns;
		}
	}
	*same = first_ns < measured.end_ns;
	if (first_ns == INT64_MAX)
		return history_current(history)->span.end_ns - span_length(measured);
	return *same ? predicted_ns - (first_ns - measured.start_ns) : predicted_ns;
}
