/* Writes the report of a check as JSON. */
#include "clgantt/check/check.h"

#include "clgantt/report/json_report.h"

static json_t *sentences_json(const struct sentences *sentences)
{
	json_t *list = json_array();

	for (size_t i = 0; i < sentences->count; i++)
		json_array_append_new(list, report_json_text(sentences->each[i]));
	return list;
}

static json_t *figure_json(const struct figure *figure)
{
	const struct series *values = &figure->values;

	if (figure->type == FIGURE_EMPTY_CURVE)
		return json_array();
	if (!values->count)
		return json_null();
	if (figure->type == FIGURE_ROUNDS)
		return json_pack("{s:f, s:f, s:f}", "median", series_median(values), "min",
				 series_at(values, 0), "max", series_at(values, 1));
	if (figure->type == FIGURE_INTEGER)
		return json_integer((json_int_t)values->values[0]);
	return figure->type == FIGURE_REAL ? json_real(values->values[0])
					   : json_boolean(values->values[0] > 0);
}

static json_t *answer_json(const struct answer *answer)
{
	const struct series *rounds = answer_main_rounds(answer);
	json_t *object = json_pack(
		"{s:s, s:o, s:i, s:s*, s:o*}", "status", answer_status_names[answer->status],
		"text", report_json_text(answer->text), "attempts", answer->attempts, "advertised",
		*answer->advertised.text ? answer->advertised.text : NULL, "spread",
		rounds ? report_json_real(series_spread(rounds)) : NULL);

	for (unsigned i = 0; i < answer->figure_count; i++) {
		const struct figure *figure = &answer->figures[i];

		if (!figure->axis) {
			json_object_set_new(object, figure->key, figure_json(figure));
			continue;
		}
		if (!json_object_get(object, figure->curve))
			json_object_set_new(object, figure->curve, json_array());
		json_array_append_new(json_object_get(object, figure->curve),
				      json_pack("{s:i, s:o, s:o}", figure->axis, figure->at,
						"spread",
						report_json_real(series_spread(&figure->values)),
						figure->key, figure_json(figure)));
	}
	return object;
}

static json_t *device_json(const struct device_check *device, bool has_baseline)
{
	const struct device_info *info = &device->info;
	json_t *object = info->type ? report_json_device(&info->facts)
				    : json_pack("{s:n, s:n}", "name", "driver");
	json_t *answers = json_object();

	if (info->type)
		json_object_update_new(object,
				       json_pack("{s:s, s:o, s:o}", "type", info->type, "version",
						 report_json_text(info->version), "pci_address",
						 report_json_text(info->pci_address)));
	for (enum probe_id id = 0; id < PROBE_COUNT; id++)
		json_object_set_new(answers, probes[id].id, answer_json(&device->answers[id]));
	json_object_update_new(
		object,
		json_pack("{s:s, s:o, s:s, s:o, s:o, s:o*}", "status",
			  check_status_names[device->judgement.status], "reasons",
			  sentences_json(&device->judgement.reasons), "summary", device->summary,
			  "findings", report_json_findings(&device->diagnosis), "probes", answers,
			  "changes", has_baseline ? sentences_json(&device->changes) : NULL));
	return object;
}

void check_print_json(const struct check_report *report, FILE *stream)
{
	json_t *devices = json_array();

	for (size_t i = 0; i < report->count; i++)
		json_array_append_new(devices,
				      device_json(&report->devices[i], report->has_baseline));
	report_json_print(json_pack("{s:i, s:o, s:s, s:o, s:o}", "schema", JSON_SCHEMA, "host",
				    report_json_text(report->host), "status",
				    check_status_names[report->judgement.status], "reasons",
				    sentences_json(&report->judgement.reasons), "devices", devices),
			  stream);
}
