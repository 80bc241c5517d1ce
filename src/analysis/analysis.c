/* Passes a trace's records through the order to the figures, and those to the diagnosis. */
#include "clgantt/analysis/analysis.h"

#include "clgantt/analysis/findings/warm_up.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { RECENT_RECORDS = 1 << 15 };

static struct observation observation_of(const struct result *result, double twin_wall_speedup)
{
	return (struct observation){&result->segment,
				    &result->health,
				    &result->figures,
				    &result->run,
				    twin_wall_speedup,
				    .history = result->device ? &result->device->history : NULL,
				    .device = result->device ? result->device->index : 0};
}

void result_diagnose(struct result *result, double twin_wall_speedup)
{
	struct observation seen = observation_of(result, twin_wall_speedup);

	diagnose(&seen, &result->diagnosis);
}

void result_copy(struct result *to, const struct result *from)
{
	result_free(to);
	*to = (struct result){from->device, from->segment, from->health};
	run_figures_copy(&to->run, &from->run);
	figures_copy(&to->figures, &from->figures);
	diagnosis_copy(&to->diagnosis, &from->diagnosis);
}

void result_free(struct result *result)
{
	figures_free(&result->figures);
	run_figures_free(&result->run);
	diagnosis_free(&result->diagnosis);
}

static void keep_recent(struct analysis *analysis, const struct ordered *ordered)
{
	struct ordered *place = &analysis->recent[analysis->ordered_count % RECENT_RECORDS];

	if (analysis->ordered_count++ >= RECENT_RECORDS && command_placed(&place->command))
		analysis->recent_from_ns =
			MAX(analysis->recent_from_ns, command_span(&place->command).end_ns);
	*place = *ordered;
}

static void take_ordered(void *context, const struct ordered *ordered)
{
	struct analysis *analysis = context;

	if (command_placed(&ordered->command))
		history_annotate(&ordered->device->history, ordered->index,
				 ordered->command.readiness);
	if (analysis->hazards)
		hazards_add(analysis->hazards, ordered);
	/* A notice is no call of the program's, and may lie in the middle of a polling loop. */
	if (ordered->command.kind == COMMAND_NOTICE)
		return;
	if (analysis->keeps_results &&
	    !history_current(&ordered->device->history)->segment.has_settings)
		replay_log_add(&analysis->log, ordered);
	if (analysis->hazards) {
		live_memory_add(&analysis->memory, ordered);
		repeat_finder_add(&analysis->repeats, ordered);
	}
	run_builder_add(&analysis->builder, ordered);
	spread_obstacles_add(&analysis->obstacles, ordered->device, &ordered->command,
			     ordered->accesses);
	if (analysis->recent)
		keep_recent(analysis, ordered);
	if (analysis->loop_finder)
		loop_finder_add(analysis->loop_finder, ordered);
	if (analysis->keeps_results)
		figures_add(analysis->builders[ordered->device->index], &ordered->command);
}

static void begin_replay(struct analysis *analysis, const struct device_trace *device)
{
	const struct segment *segment = &history_current(&device->history)->segment;

	if (!analysis->order) {
		analysis->ordered_count = 0;
		analysis->recent_from_ns = NO_TIME;
		replay_log_free(&analysis->log);
		memset(analysis->logged_segments, 0, sizeof(analysis->logged_segments));
		memset(analysis->models, 0, sizeof(analysis->models));
	}
	analysis->logged_segments[device->index] = segment->number;
	analysis->models[device->index] = device_model_of(segment, &analysis->checked);
	if (analysis->checked.count && !checked_devices_find(&analysis->checked, &segment->device))
		trace_note(analysis->trace, "the file for --device-facts has nothing on %s",
			   *segment->device.name ? segment->device.name : "an unnamed device");
}

static void begin_segment(void *context, const struct device_trace *device)
{
	struct analysis *analysis = context;

	begin_replay(analysis, device);
	if (!analysis->order && analysis->keeps_results &&
	    !history_current(&device->history)->segment.has_settings)
		analysis->loop_finder = loop_finder_new();
	if (!analysis->recent && (!analysis->keeps_results || analysis->loop_finder))
		analysis->recent = memory_zeroed(RECENT_RECORDS, sizeof(*analysis->recent));
	if (!analysis->order)
		analysis->order =
			order_new(take_ordered, analysis,
				  !device->history.borrowed || analysis->trace->wait_lists);
	if (!analysis->hazards &&
	    history_current(&device->history)->segment.records & RECORDS_ACCESSES)
		analysis->hazards = hazards_new(&analysis->trace->sites, analysis->suppressions);
	if (analysis->keeps_results)
		analysis->builders[device->index] =
			figures_begin(&history_current(&device->history)->segment, ALL_TIME);
}

static void read_whole_run(const struct analysis *analysis, struct run_figures *run)
{
	if (!analysis->order) {
		run_figures_copy(run, &analysis->ended_run);
		return;
	}

	struct run_figures now = {.stall = analysis->trace->stall,
				  .ownership = &analysis->trace->ownership,
				  .suppressions = analysis->suppressions,
				  .sites = &analysis->trace->sites,
				  .shapes = &analysis->trace->shapes,
				  .memory = live_memory_read(&analysis->memory),
				  .repeats = repeat_finder_read(&analysis->repeats),
				  .outcome = &analysis->trace->outcome,
				  .incomplete = analysis->trace->incomplete};

	run_builder_read(&analysis->builder, &now);
	now.whole_time = now.time;
	now.whole_devices = now.devices;
	spread_obstacles_describe(&analysis->obstacles, now.sites, now.spread_obstacle);
	if (analysis->hazards)
		hazards_read(analysis->hazards, &now.hazards);
	run_figures_copy(run, &now);
	free(now.calls.each);
	site_table_free(&now.by_site);
}

static void add_command(void *context, const struct device_trace *device,
			const struct command *command, struct id_list waits,
			struct access_list accesses)
{
	struct analysis *analysis = context;

	order_add(analysis->order, device, command, waits, accesses);
}

/* The index of the first result whose segment is not before this one. */
static size_t place_of(const struct analysis *analysis, uint32_t segment)
{
	size_t first = 0;

	for (size_t end = analysis->result_count; first < end;) {
		size_t middle = first + (end - first) / 2;

		if (analysis->results[middle]->segment.number < segment)
			first = middle + 1;
		else
			end = middle;
	}
	return first;
}

size_t analysis_find(const struct analysis *analysis, uint32_t segment)
{
	size_t at = place_of(analysis, segment);

	return at < analysis->result_count && analysis->results[at]->segment.number == segment
		       ? at
		       : analysis->result_count;
}

/* Devices end their segments in no particular order. */
static struct result *insert_result(struct analysis *analysis, uint32_t segment)
{
	size_t at = place_of(analysis, segment);

	if (analysis_find(analysis, segment) < analysis->result_count)
		return analysis->results[at];
	analysis->results = memory_room(analysis->results, analysis->result_count,
					&analysis->result_capacity, sizeof(struct result *));
	memmove(analysis->results + at + 1, analysis->results + at,
		(analysis->result_count++ - at) * sizeof(struct result *));
	return analysis->results[at] = memory_zeroed(1, sizeof(struct result));
}

void analysis_drop_last(struct analysis *analysis)
{
	result_free(analysis->results[--analysis->result_count]);
	free(analysis->results[analysis->result_count]);
}

bool analysis_request(const struct analysis *analysis, const struct result *result,
		      struct prediction_request *request)
{
	struct observation seen = observation_of(result, NAN);

	if (result->segment.number != analysis->logged_segments[result->device->index])
		return false;
	*request = (struct prediction_request){&analysis->log, result->device->index,
					       analysis->trace->device_count,
					       result->diagnosis.whole_working_ns};
	memcpy(request->models, analysis->models, sizeof(request->models));
	prediction_ask(request, &seen, &result->diagnosis);
	return true;
}

static void predict(const struct analysis *analysis, struct result *result)
{
	struct prediction_request request;
	struct prediction_answer answer;

	if (!analysis_request(analysis, result, &request))
		return;
	prediction_answer(&request, &answer);
	prediction_apply(&answer, &result->diagnosis);
}

void analysis_predict(struct analysis *analysis)
{
	for (size_t i = 0; analysis->defers_prediction && i < analysis->result_count; i++)
		predict(analysis, analysis->results[i]);
}

/* Replaces the figures that are of a span with those of the recent records in the window. */
static void narrow_run(const struct analysis *analysis, struct span window, struct run_figures *run)
{
	uint64_t oldest = analysis->ordered_count - MIN(analysis->ordered_count, RECENT_RECORDS);
	struct site_figures all_sites = run->site_uses;
	struct run_builder builder = {0};

	time_division_begin(&builder.division, window.start_ns);
	device_turns_begin(&builder.turns, window);
	for (uint64_t number = oldest; number < analysis->ordered_count; number++) {
		const struct ordered *ordered = &analysis->recent[number % RECENT_RECORDS];

		if (command_placed(&ordered->command) &&
		    span_overlaps(command_span(&ordered->command), window))
			run_builder_add(&builder, ordered);
	}
	run_builder_read(&builder, run);
	run_builder_clear(&builder);
	/* The queues were made before the window. */
	memcpy(run->site_uses.by_role[SITES_OF_QUEUES], all_sites.by_role[SITES_OF_QUEUES],
	       sizeof(*all_sites.by_role));
}

/* The steady iterations whose records are all still held. */
static struct span loop_window(const struct iterations *iterations)
{
	return (struct span){
		iterations_span(iterations, iterations->count - iterations->divided).start_ns,
		iterations->steady.end_ns};
}

static void find_loop(struct analysis *analysis)
{
	struct iterations *iterations = &analysis->ended_run.iterations;
	struct run_figures of_loop = {0};

	*iterations = loop_finder_finish(analysis->loop_finder);
	analysis->loop_finder = NULL;
	iterations->divided =
		iterations->count - MAX(iterations_first_steady(iterations),
					iterations_from(iterations, analysis->recent_from_ns));
	if (!iterations->divided)
		return;
	run_figures_copy(&of_loop, &analysis->ended_run);
	narrow_run(analysis, loop_window(iterations), &of_loop);
	iterations->time = of_loop.time;
	run_figures_free(&of_loop);
}

/* Where much of the working time lies outside the loop, the loop is diagnosed by itself too. */
static void add_loop_causes(const struct analysis *analysis, struct result *result)
{
	const struct iterations *iterations = &result->run.iterations;
	const struct history *history = &result->device->history;
	int64_t loop_ns = span_length(iterations->steady);

	if (!warm_up_leaves_loop(&result->run) || iterations->divided < REPEATS_LEAST ||
	    !(ratio(loop_ns, result->diagnosis.working_ns) <= 1 - COST_LEAST))
		return;

	struct result *loop = memory_zeroed(1, sizeof(*loop));

	result_copy(loop, result);

	struct observation seen = observation_of(loop, NAN);

	analysis_window(history, history_current(history), loop_window(iterations), &loop->figures);
	narrow_run(analysis, loop_window(iterations), &loop->run);
	diagnose_steady(&seen, &loop->diagnosis);
	if (loop->figures.commands)
		diagnosis_add_loop(&result->diagnosis, &loop->diagnosis, loop_ns);
	result_free(loop);
	free(loop);
}

/* A run's segments all end together, so the first to end ends the run. */
static void end_run(struct analysis *analysis)
{
	order_finish(analysis->order);
	if (analysis->hazards)
		hazards_finish(analysis->hazards);
	read_whole_run(analysis, &analysis->ended_run);
	if (analysis->loop_finder)
		find_loop(analysis);
	analysis->order = NULL;
	run_builder_clear(&analysis->builder);
	spread_obstacles_clear(&analysis->obstacles);
	live_memory_clear(&analysis->memory);
	repeat_finder_clear(&analysis->repeats);
	if (analysis->hazards)
		hazards_free(analysis->hazards);
	analysis->hazards = NULL;
}

static void end_segment(void *context, const struct device_trace *device)
{
	struct analysis *analysis = context;
	const struct segment_range *range = history_current(&device->history);

	if (analysis->order)
		end_run(analysis);
	if (!analysis->keeps_results)
		return;

	struct result *result = insert_result(analysis, range->segment.number);

	result->device = device;
	result->segment = range->segment;
	result->health = range->health;
	read_whole_run(analysis, &result->run);
	figures_finish(analysis->builders[device->index], &result->figures);
	result_diagnose(result, result->health.control_speedup > 0 ? result->health.control_speedup
								   : (double)NAN);
	add_loop_causes(analysis, result);
	if (!analysis->defers_prediction)
		predict(analysis, result);
}

void analysis_start(struct analysis *analysis, struct trace *trace, bool keeps_results)
{
	*analysis = (struct analysis){trace, keeps_results};
	trace_listen(trace,
		     (struct listener){analysis, begin_segment, add_command, NULL, end_segment});
}

void analysis_free(struct analysis *analysis)
{
	if (!analysis->trace)
		return;
	trace_close(analysis->trace);
	trace_unlisten(analysis->trace, analysis);
	while (analysis->result_count)
		analysis_drop_last(analysis);
	free(analysis->results);
	free(analysis->recent);
	run_figures_free(&analysis->ended_run);
	replay_log_free(&analysis->log);
	suppressions_free(analysis->suppressions);
	*analysis = (struct analysis){0};
}

size_t analysis_largest(const struct analysis *analysis, const struct device_trace *device)
{
	struct result *const *results = analysis->results;
	size_t largest = analysis->result_count;

	for (size_t i = 0; i < analysis->result_count; i++)
		if ((!device || results[i]->device == device) &&
		    (largest == analysis->result_count ||
		     results[i]->figures.commands > results[largest]->figures.commands))
			largest = i;
	return largest;
}

void analysis_window(const struct history *history, const struct segment_range *range,
		     struct span window, struct figures *figures)
{
	struct figures_builder *builder = figures_begin(&range->segment, window);
	struct index_range found = history_find(history, range, window);

	for (uint64_t index = found.first; index < found.end; index++)
		figures_add(builder, history_at(history, index));
	figures_finish(builder, figures);
}

void analysis_observe(const struct analysis *analysis, const struct device_trace *device,
		      const struct segment_range *range, struct span window, struct result *result)
{
	uint64_t oldest = analysis->ordered_count - MIN(analysis->ordered_count, RECENT_RECORDS);

	if (oldest) {
		const struct command *first = &analysis->recent[oldest % RECENT_RECORDS].command;

		window.start_ns =
			CLAMP(command_span(first).start_ns, window.start_ns, window.end_ns);
	}
	result->device = device;
	result->segment = range->segment;
	result->health = range->health;
	analysis_window(&device->history, range, window, &result->figures);
	read_whole_run(analysis, &result->run);
	if (window.start_ns > range->span.start_ns)
		narrow_run(analysis, window, &result->run);
}
