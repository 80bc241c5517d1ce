/* Turns the comparison of two traces into JSON. */
#include "clgantt/report/diff_report.h"

#include "clgantt/report/json_report.h"
#include "clgantt/report/sweep_report.h"

#include <stdlib.h>

/* Exactly what `clgantt report --json` prints. */
static json_t *whole_report(const struct diff_side *side)
{
	char *text = NULL;
	size_t size = 0;
	FILE *stream = memory_stream(&text, &size);

	report_json_write(side->analysis, sweep_report_json(side->analysis), stream);
	fclose(stream);

	json_t *report = json_loadb(text, size, 0, NULL);

	free(text);
	return report;
}

static json_t *findings_with(const struct trace_diff *diff, enum finding_fate one,
			     enum finding_fate other)
{
	json_t *list = json_array();

	for (unsigned id = 0; finding_kind_at(id); id++)
		if (diff->findings[id].fate == one || diff->findings[id].fate == other)
			json_array_append_new(list, json_string(finding_kind_at(id)->id));
	return list;
}

static json_t *kernel_side(const struct kernel_side *side)
{
	return json_pack("{s:I, s:o, s:o}", "count", (json_int_t)side->count, "total_ns",
			 report_json_time(side->total_ns), "p50_ns",
			 report_json_time(side->median_ns));
}

void diff_report_json(const struct trace_diff *diff, FILE *stream)
{
	const struct diff_side *before = &diff->sides[DIFF_BEFORE];
	const struct diff_side *after = &diff->sides[DIFF_AFTER];
	json_t *kernels = json_array();
	json_t *warnings = json_array();

	for (const struct kernel_diff *kernel = diff->kernels;
	     kernel < diff->kernels + diff->kernel_count; kernel++)
		json_array_append_new(kernels,
				      json_pack("{s:o, s:o, s:o}", "name",
						report_json_text(kernel->name), "before",
						kernel_side(&kernel->sides[DIFF_BEFORE]), "after",
						kernel_side(&kernel->sides[DIFF_AFTER])));
	for (unsigned i = 0; i < diff->warning_count; i++)
		json_array_append_new(warnings,
				      json_pack("{s:s, s:o}", "id", diff->warnings[i].id, "text",
						report_json_text(diff->warnings[i].text)));

	json_t *report = json_pack("{s:i, s:o, s:o, s:o, s:o}", "schema", JSON_SCHEMA, "speedup",
				   report_json_real(diff->speedup), "iteration_speedup",
				   report_json_real(diff->iteration.value), "iteration_speedup_low",
				   report_json_real(diff->iteration.low), "iteration_speedup_high",
				   report_json_real(diff->iteration.high));

	json_object_update_new(
		report, json_pack("{s:o, s:o, s:o, s:o, s:o, s:o, s:o}", "findings_gone",
				  findings_with(diff, FATE_GONE, FATE_GONE), "findings_hidden",
				  findings_with(diff, FATE_HIDDEN, FATE_UNCHECKED), "findings_new",
				  findings_with(diff, FATE_NEW, FATE_UNCOVERED), "warnings",
				  warnings, "per_kernel", kernels, "before", whole_report(before),
				  "after", whole_report(after)));
	report_json_print(report, stream);
}
