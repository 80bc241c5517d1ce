/* Turns results into JSON. */
#include "clgantt/report/json_report.h"

#include "clgantt/analysis/replay/saving.h"
#include "clgantt/base/text.h"
#include "clgantt/formats/table/columns.h"
#include "clgantt/report/bugs_json.h"
#include "clgantt/report/outcome_report.h"
#include "clgantt/report/tables.h"
#include "clgantt/report/text_report.h"
#include "clgantt/report/time_bar.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define PRINT_FLAGS (JSON_INDENT(2) | JSON_ENSURE_ASCII | JSON_REAL_PRECISION(7))

static json_t *concurrency(struct concurrency figure)
{
	if (figure.peak < 0)
		return json_null();
	return json_pack("{s:o, s:i}", "mean", report_json_real(figure.mean), "peak", figure.peak);
}

static json_t *percentiles(const struct percentiles *figure, bool known)
{
	return json_pack(
		"{s:o, s:o, s:o, s:o}", "count", report_json_integer((int64_t)figure->count, known),
		"p50_ns", report_json_time(figure->p50_ns), "p99_ns",
		report_json_time(figure->p99_ns), "max_ns", report_json_time(figure->max_ns));
}

static json_t *estimate(struct estimate figure)
{
	return json_pack("{s:o, s:s?}", "value", report_json_real(figure.value), "basis",
			 basis_names[figure.basis]);
}

static json_t *queues(const struct figures *figures)
{
	json_t *list = json_array();

	for (unsigned i = 0; i < figures->lanes; i++) {
		const struct queue_figures *queue = &figures->by_queue[i];

		if (queue->commands)
			json_array_append_new(
				list,
				json_pack("{s:i, s:I, s:I, s:o, s:o, s:o}", "queue",
					  (int)queue->lane, "commands", (json_int_t)queue->commands,
					  "kernels", (json_int_t)queue->kernels, "busy",
					  report_json_real(queue->busy), "gaps",
					  percentiles(&queue->gaps, !isnan(queue->busy)),
					  "transfer_busy", report_json_real(queue->transfer_busy)));
	}
	return list;
}

json_t *report_json_device(const struct device_facts *device)
{
	return json_pack("{s:o, s:o, s:o, s:o, s:o, s:o}", "id", report_json_text(device->id),
			 "name", report_json_text(device->name), "platform",
			 report_json_text(device->platform), "vendor",
			 report_json_text(device->vendor), "driver",
			 report_json_text(device->driver), "compute_units",
			 report_json_integer(device->compute_units, device->compute_units));
}

static json_t *setting(const struct settings *all, enum option_id id)
{
	enum option_type type = option_specs[id].type;
	char text[PATH_SIZE];

	if (type == TYPE_COUNT || type == TYPE_TIME)
		return report_json_integer(settings_number(all, id), settings_number(all, id));
	if (type == TYPE_SWITCH)
		return json_boolean(settings_number(all, id));
	settings_format(all, id, text, sizeof(text));
	return report_json_text(text);
}

json_t *report_json_settings(const struct settings *settings, unsigned options)
{
	json_t *object = json_object();

	for (enum option_id id = 0; id < OPTION_COUNT; id++) {
		char key[32];

		TEXT_SET(key, "%s%s", option_specs[id].name,
			 option_specs[id].type == TYPE_TIME ? "_ns" : "");
		for (char *at = key; *at; at++)
			if (*at == '-')
				*at = '_';
		if (!option_specs[id].look && options & OPTION_BIT(id))
			json_object_set_new(object, key, setting(settings, id));
	}
	return object;
}

static json_t *steps(const struct segment *segment)
{
	json_t *list = json_array();

	for (const struct step_facts *step = segment->steps;
	     step < segment->steps + segment->step_count; step++)
		json_array_append_new(
			list,
			json_pack("{s:o, s:o, s:o, s:o, s:o}", "name", report_json_text(step->name),
				  "groups", report_json_integer(step->groups, step->groups),
				  "local_size",
				  report_json_integer(step->local_size, step->local_size), "bytes",
				  report_json_integer(step->bytes, step->bytes), "solo_ns",
				  report_json_time(step->solo_ns)));
	return list;
}

/* The keys `saves_ns` and `saves_basis`, in a new object. */
static json_t *saving_json(const struct saving *saving)
{
	static const char *const bases[] = {NULL, "estimated", "upper-bound"};

	return json_pack("{s:o, s:s?}", "saves_ns", report_json_integer(saving->ns, saving->basis),
			 "saves_basis", bases[saving->basis]);
}

static json_t *prediction_json(const struct prediction *prediction)
{
	struct saving_text why_not = prediction_why_not(prediction);
	json_t *object = saving_json(&prediction->together);
	json_t *assumes = json_array();
	struct assumption_list assumed;

	prediction_list_assumptions(prediction, &assumed);
	for (unsigned i = 0; i < assumed.count; i++)
		json_array_append_new(assumes, json_string(assumed.each[i]));
	json_object_update_new(
		object, json_pack("{s:o, s:o, s:s?}", "assumes", assumes, "replay_ns",
				  report_json_integer(prediction->replay_ns, prediction->replay_ns),
				  "why_not", *why_not.text ? why_not.text : NULL));
	return object;
}

json_t *report_json_findings(const struct diagnosis *diagnosis)
{
	static const char *const scopes[] = {"run", "loop", "outside-loop", "outside-loop"};
	json_t *list = json_array();

	for (unsigned i = 0; i < diagnosis->count; i++) {
		const struct finding *finding = &diagnosis->findings[i];
		json_t *object = json_pack("{s:s, s:o, s:s, s:o}", "id", finding->kind->id, "text",
					   report_json_text(finding->text), "advice",
					   finding_advice(finding), "sites",
					   bugs_json_sites(diagnosis->sites, finding));

		json_object_update_new(object, saving_json(&finding->saving));
		json_object_set_new(object, "scope", json_string(scopes[finding->scope]));
		json_array_append_new(list, object);
	}
	return list;
}

static json_t *whole_number(double value)
{
	return report_json_integer(isfinite(value) ? (int64_t)fmin(value, 9e18) : 0,
				   isfinite(value));
}

/* A map need not move its bytes, so it has no rate and is not among the bytes moved. */
static void add_transfers(json_t *object, const struct transfer_figures *transfers)
{
	json_t *list = json_array();
	double bytes = 0;

	for (enum direction direction = 0; direction < DIRECTION_COUNT; direction++) {
		const struct transfer_sum *sum = &transfers->by_direction[direction];
		bool moves = direction != DIRECTION_MAP;

		bytes += moves ? sum->bytes : 0;
		if (sum->count)
			json_array_append_new(
				list,
				json_pack("{s:s, s:I, s:o, s:o, s:o}", "direction",
					  direction_names[direction], "count",
					  (json_int_t)sum->count, "bytes", whole_number(sum->bytes),
					  "total_ns", whole_number(sum->total_ns), "gb_per_second",
					  moves ? report_json_real(sum->bytes / sum->total_ns)
						: json_null()));
	}
	json_object_set_new(object, "transfers",
			    json_pack("{s:I, s:o, s:o, s:o}", "count", (json_int_t)transfers->count,
				      "busy", report_json_real(transfers->busy), "overlapped",
				      report_json_real(transfers->overlapped), "bytes",
				      whole_number(bytes)));
	json_object_set_new(object, "per_transfer", list);
}

static json_t *blockers(const struct wait_figures *figures)
{
	json_t *object = json_object();

	for (unsigned i = 1; i <= BLOCKER_COUNT; i++)
		json_object_set_new(
			object, blocker_names[i % BLOCKER_COUNT],
			json_integer((json_int_t)figures->by_blocker[i % BLOCKER_COUNT]));
	return object;
}

static json_t *iterations_json(const struct iterations *loop)
{
	if (!loop->count)
		return json_null();
	return json_pack("{s:I, s:I, s:I, s:I, s:I, s:I, s:I, s:f, s:s}", "count",
			 (json_int_t)loop->count, "p50_ns", (json_int_t)loop->lengths.p50_ns,
			 "p99_ns", (json_int_t)loop->lengths.p99_ns, "max_ns",
			 (json_int_t)loop->lengths.max_ns, "warm_up_ns",
			 (json_int_t)loop->warm_up_ns, "warm_up_count",
			 (json_int_t)loop->warm_up_count, "steady_ns",
			 (json_int_t)span_length(loop->steady), "kernels", loop->kernels, "basis",
			 basis_names[loop->estimated ? BASIS_ESTIMATED : BASIS_MEASURED]);
}

static void add_run(json_t *object, const struct run_figures *run)
{
	json_t *time = json_pack("{s:o}", "total_ns", report_json_time(run->time.total_ns));
	json_t *calls = json_array();

	for (const struct time_label *label = time_labels; label < time_labels + TIME_LABEL_COUNT;
	     label++)
		json_object_set_new(time, label->key,
				    report_json_integer(time_label_ns(label, &run->time),
							run->time.total_ns != NO_TIME));
	for (const struct call_figures *call = run->calls.each;
	     call < run->calls.each + run->calls.count; call++)
		json_array_append_new(calls, json_pack("{s:o, s:s, s:I, s:I}", "name",
						       report_json_text(call->name), "kind",
						       kind_names[call->kind], "count",
						       (json_int_t)call->count, "total_ns",
						       (json_int_t)call->total_ns));
	json_object_set_new(object, "time", time);
	json_object_set_new(object, "iterations", iterations_json(&run->iterations));
	json_object_set_new(object, "per_call", calls);
	json_object_set_new(object, "races", bugs_json_races(run));
	json_object_set_new(object, "uploads", bugs_json_uploads(run));
}

static void add_figures(json_t *object, const struct figures *figures)
{
	const struct batch *batch = &figures->batch;
	json_t *speedup = estimate(figures->speedup);

	json_object_set_new(speedup, "wall", report_json_real(figures->wall_speedup));
	json_object_set_new(object, "queues", json_integer(figures->queues));
	json_object_set_new(object, "evidence",
			    report_json_text(evidence_names[figures->evidence]));
	json_object_set_new(object, "span_ns", report_json_time(figures->span_ns));
	json_object_set_new(object, "busy", report_json_real(figures->busy));
	json_object_set_new(object, "concurrency", concurrency(figures->concurrency));
	json_object_set_new(object, "driver_concurrency", concurrency(figures->driver_concurrency));
	json_object_set_new(object, "occupancy", estimate(figures->occupancy));
	json_object_set_new(object, "gaps", percentiles(&figures->gaps, !isnan(figures->busy)));
	json_object_set_new(object, "latency",
			    json_pack("{s:o, s:o}", "queued_to_submit",
				      percentiles(&figures->to_submit, true), "submit_to_start",
				      percentiles(&figures->to_start, true)));
	json_object_set_new(object, "batch",
			    json_pack("{s:o, s:s?}", "size",
				      report_json_integer(batch->size, batch->size > 0), "method",
				      batch->size > 0 ? batch_method_names[batch->method] : NULL));
	json_object_set_new(object, "speedup", speedup);
	json_object_set_new(object, "launches_per_second",
			    report_json_real(figures->launches_per_second));
	add_transfers(object, &figures->transfers);
	json_object_set_new(object, "blockers", blockers(&figures->blockers));
	json_object_set_new(object, "added_order",
			    json_pack("{s:I, s:I, s:I}", "samples",
				      (json_int_t)figures->added.samples, "one_at_a_time",
				      (json_int_t)figures->added.one_at_a_time, "waits",
				      (json_int_t)figures->added.waits));
	json_object_set_new(object, "per_queue", queues(figures));
}

static json_t *spread(const struct result *result)
{
	const struct added_figures *added = &result->figures.added;
	const char *obstacle = result->run.spread_obstacle;

	if (!added->spread && !added->not_spread)
		return json_null();
	return json_pack("{s:I, s:I, s:I, s:i, s:s?}", "spread", (json_int_t)added->spread,
			 "on_hidden_queues", (json_int_t)added->moved, "as_written",
			 (json_int_t)added->not_spread, "queues", (int)added->streams, "obstacle",
			 *obstacle ? obstacle : NULL);
}

static json_t *timing(const struct result *result)
{
	const struct timing_figures *counts = &result->figures.timing;
	enum basis basis = counts->untimed ? BASIS_ESTIMATED
			   : counts->timed ? BASIS_MEASURED
					   : BASIS_NONE;

	return json_pack("{s:o, s:o, s:s?}", "timed_share",
			 report_json_real(figures_timed_share(&result->figures)), "overhead",
			 report_json_real(result->diagnosis.overhead), "basis", basis_names[basis]);
}

static json_t *devices(const struct result *result)
{
	const struct device_shares *shares = &result->run.whole_devices;

	if (shares->working < 2)
		return json_null();

	const struct device_share *own = &shares->each[result->device->index];

	return json_pack(
		"{s:i, s:o, s:o, s:o, s:o}", "count", (int)shares->working, "span_ns",
		report_json_time(shares->timed ? span_length(shares->span) : NO_TIME),
		"together_share",
		report_json_real(device_shares_of_span(shares, shares->together_ns)), "busy_share",
		report_json_real(device_shares_of_span(shares, own->busy_ns)), "alone_share",
		report_json_real(device_shares_of_span(shares, own->alone_ns)));
}

static json_t *segment_json(const struct result *result)
{
	const struct segment *segment = &result->segment;
	const struct figures *figures = &result->figures;
	const struct health *health = &result->health;
	char sentence[SENTENCE_SIZE];
	json_t *object = json_pack(
		"{s:o, s:o, s:o, s:o, s:o}", "device", report_json_device(&segment->device),
		"settings",
		segment->has_settings ? report_json_settings(&segment->settings, ~0U) : json_null(),
		"steps", steps(segment), "witness", report_json_text(segment->witness),
		"work_share",
		segment->work_share > 0 ? json_real(segment->work_share) : json_null());

	json_object_update_new(object, json_pack("{s:I, s:I, s:I, s:I}", "commands",
						 (json_int_t)figures->commands, "kernels",
						 (json_int_t)figures->kernels, "invalid",
						 (json_int_t)figures->invalid, "dropped",
						 (json_int_t)health->dropped));
	add_figures(object, figures);
	json_object_set_new(object, "timing", timing(result));
	json_object_set_new(object, "all_devices", devices(result));
	add_run(object, &result->run);
	json_object_set_new(object, "multi_queue", spread(result));
	tables_json_add(object, result);
	json_object_set_new(object, "host_calls",
			    json_pack("{s:I, s:I}", "flushes", (json_int_t)figures->flushes,
				      "waits", (json_int_t)figures->waits));
	diagnosis_sentence(&result->diagnosis, sentence, sizeof(sentence));
	json_object_update_new(object,
			       json_pack("{s:{s:I, s:I, s:o}, s:s, s:o, s:o}", "results", "checked",
					 (json_int_t)health->checked, "mismatches",
					 (json_int_t)health->mismatches, "unchecked",
					 report_json_text(segment->unchecked), "verdict",
					 verdict_names[result->diagnosis.verdict], "summary",
					 report_json_text(sentence), "findings",
					 report_json_findings(&result->diagnosis)));
	json_object_set_new(object, "loss", json_boolean(result->diagnosis.loses));
	json_object_set_new(object, "suppressed", bugs_json_ids(result->diagnosis.suppressed));
	json_object_set_new(object, "predicted", prediction_json(&result->diagnosis.prediction));
	return object;
}

/* Every key is there even if nothing ran. */
static json_t *nothing_json(void)
{
	struct result *result = memory_zeroed(1, sizeof(*result));

	result->run.time.total_ns = NO_TIME;
	figures_finish(figures_begin(&result->segment, ALL_TIME), &result->figures);
	result_diagnose(result, NAN);

	json_t *object = segment_json(result);

	result_free(result);
	free(result);
	return object;
}

static bool is_complete(const struct trace *trace)
{
	for (unsigned i = 0; i < trace->device_count; i++)
		if (device_trace_dropped(trace->devices[i]))
			return false;
	return !trace->incomplete;
}

static json_t *top_json(const struct analysis *analysis)
{
	const struct trace *trace = analysis->trace;
	json_t *report = json_pack("{s:i}", "schema", JSON_SCHEMA);
	json_t *notes = json_array();
	size_t largest = analysis_largest(analysis, NULL);

	for (unsigned i = 0; i < trace->note_count; i++)
		json_array_append_new(notes, report_json_text(trace->notes[i]));
	json_object_update_new(report, largest < analysis->result_count
					       ? segment_json(analysis->results[largest])
					       : nothing_json());
	json_object_set_new(report, "complete", json_boolean(is_complete(trace)));
	json_object_set_new(report, "program", outcome_report_json(trace));
	json_object_set_new(report, "input", reading_report_json(&trace->reading));
	json_object_set_new(report, "notes", notes);
	return report;
}

/* Prints a value that lies within others, with `margin` before each of its later lines. */
static void print_nested(const json_t *value, const char *margin, FILE *stream)
{
	char *text = json_dumps(value, PRINT_FLAGS | JSON_ENCODE_ANY);

	for (char *rest = text; rest;) {
		fputs(strsep(&rest, "\n"), stream);
		if (rest)
			fprintf(stream, "\n%s", margin);
	}
	free(text);
}

void report_json_write(const struct analysis *analysis, json_t *sweep, FILE *stream)
{
	json_t *top = top_json(analysis);
	const char *key = NULL;
	json_t *value = NULL;

	json_object_set_new(top, "sweep", sweep);
	fputs("{\n", stream);
	json_object_foreach(top, key, value)
	{
		fprintf(stream, "  \"%s\": ", key);
		print_nested(value, "  ", stream);
		fputs(",\n", stream);
	}
	json_decref(top);
	fputs("  \"segments\": [", stream);
	for (size_t i = 0; i < analysis->result_count; i++) {
		json_t *segment = segment_json(analysis->results[i]);

		fputs(i ? ",\n    " : "\n    ", stream);
		print_nested(segment, "    ", stream);
		json_decref(segment);
	}
	fputs(analysis->result_count ? "\n  ]\n}\n" : "]\n}\n", stream);
}

json_t *report_json_error(const struct error *error)
{
	return json_pack("{s:i, s:o}", "schema", JSON_SCHEMA, "error",
			 report_json_text(error->text));
}

void report_json_print(json_t *value, FILE *stream)
{
	json_dumpf(value, stream, PRINT_FLAGS);
	fputc('\n', stream);
	json_decref(value);
}
