/* Turns a trial and its answer into JSON. */
#include "clgantt/report/try_report.h"

#include "clgantt/report/bugs_json.h"
#include "clgantt/report/json_report.h"

static json_t *count_or_null(uint64_t count)
{
	return count ? json_integer((json_int_t)count) : json_null();
}

static json_t *difference_json(const struct trial *trial, const struct difference *difference)
{
	static const char *const kinds[RESULT_KIND_COUNT] = {"read", "exit-status", "stdout",
							     "stderr"};
	const struct result_value *result =
		difference->written.place ? &difference->written : &difference->changed;

	if (difference->agreement <= AGREEMENT_SAME)
		return json_null();
	return json_pack("{s:s, s:o, s:o, s:o, s:o, s:o}", "kind", kinds[difference->kind],
			 "number",
			 count_or_null(difference->kind == RESULT_STATUS ? 0 : result->place),
			 "bytes", count_or_null(result->bytes), "site",
			 site_json(call_sites_find(&trial->launcher.sites, result->site)),
			 "line_as_written", report_json_text(difference->written_line), "line",
			 report_json_text(difference->changed_line));
}

static json_t *variant_json(const struct trial *trial, const struct trial_answer *answer,
			    enum program_mode id)
{
	const struct trial_variant *variant = &trial->variants[id];
	struct speedup speedup = answer->speedups[id];
	enum agreement agreement = answer->differences[id].agreement;
	json_t *times = json_array();

	for (unsigned i = 0; i < variant->working.count; i++)
		json_array_append_new(times, json_integer(variant->working.each_ns[i]));
	return json_pack(
		"{s:s, s:i, s:o, s:o, s:o, s:o, s:o, s:o, s:o, s:o, s:o}", "mode",
		program_mode_names[id], "runs", (int)variant->working.count, "time_ns",
		report_json_time(run_times_typical(&variant->working)), "times_ns", times,
		"whole_run_ns", report_json_time(run_times_typical(&variant->whole)), "speedup",
		report_json_real(speedup.value), "speedup_low", report_json_real(speedup.low),
		"speedup_high", report_json_real(speedup.high), "same_results",
		agreement == AGREEMENT_SAME || agreement == AGREEMENT_DIFFERS
			? json_boolean(agreement == AGREEMENT_SAME)
			: json_null(),
		"difference", difference_json(trial, &answer->differences[id]), "exit_status",
		variant->state == VARIANT_FAILED ? json_integer(variant->status)
		: variant->state == VARIANT_RUNS && variant->checked_runs && !trial->stop_after
			? json_integer(0)
			: json_null());
}

static json_t *step_json(const struct plan_step *step, const struct call_sites *sites)
{
	static const char *const kinds[STEP_KIND_COUNT] = {"commands", "buffers", "event", "wait"};
	json_t *numbers = json_array();

	for (unsigned i = 0; i < PLAN_NUMBERS && step->numbers[i]; i++)
		json_array_append_new(numbers, json_integer(step->numbers[i]));
	return json_pack("{s:s, s:o, s:i, s:o, s:o, s:o, s:I, s:o, s:o, s:o, s:o}", "kind",
			 kinds[step->kind], "text",
			 report_json_text(plan_step_describe(step, sites).text), "queue",
			 (int)step->queue, "new_queue",
			 step->stream ? json_integer(step->stream - 1) : json_null(), "name",
			 report_json_text(step->call.name), "site",
			 site_json(call_sites_find(sites, step->call.site)), "count",
			 (json_int_t)step->count, "buffers", numbers, "after_name",
			 report_json_text(step->after.name), "after_site",
			 site_json(call_sites_find(sites, step->after.site)), "memory_site",
			 site_json(call_sites_find(sites, step->memory_site)));
}

void try_report_json(const struct trial *trial, const struct trial_answer *answer, FILE *stream)
{
	json_t *variants = json_array();
	json_t *plan = json_array();
	json_t *notes = json_array();

	for (enum program_mode id = 0; id < PROGRAM_MODE_COUNT; id++)
		json_array_append_new(variants, variant_json(trial, answer, id));
	for (size_t i = 0; answer->verdict == TRIAL_FASTER && i < trial->plan.count; i++)
		json_array_append_new(plan,
				      step_json(&trial->plan.steps[i], &trial->spread_trace.sites));
	for (unsigned i = 0; i < answer->note_count; i++)
		json_array_append_new(notes, report_json_text(answer->notes[i]));
	report_json_print(
		json_pack("{s:i, s:s, s:o, s:o, s:o, s:o, s:I, s:I, s:o, s:o, s:b, s:o}", "schema",
			  JSON_SCHEMA, "verdict", trial_verdict_names[answer->verdict], "text",
			  report_json_text(answer->text), "device",
			  *trial->device.name ? report_json_device(&trial->device) : json_null(),
			  "variants", variants, "plan", plan, "reads", (json_int_t)trial->reads,
			  "reads_compared",
			  (json_int_t)results_compared(&trial->results, RESULT_READ),
			  "stopped_after", count_or_null(trial->stop_after), "other_load",
			  report_json_real(trial->other_cores), "interrupted",
			  trial->launcher.interruption != 0, "notes", notes),
		stream);
}
