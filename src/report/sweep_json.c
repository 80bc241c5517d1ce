/* Turns a sweep's rows and curves into JSON. */
#include "clgantt/report/sweep_report.h"

#include "clgantt/report/json_report.h"

/* A combination's values for some of the swept settings, under the keys that a segment has. */
static json_t *values(const struct sweep_table *table, unsigned combination, unsigned options)
{
	struct settings settings = {0};

	sweep_apply(table->sweep, combination, &settings);
	return report_json_settings(&settings, options & settings.given);
}

static json_t *key_of(const struct sweep_table *table, enum option_id id)
{
	json_t *object = values(table, 0, OPTION_BIT(id));
	json_t *key = json_string(json_object_iter_key(json_object_iter(object)));

	json_decref(object);
	return key;
}

static json_t *value_at(const struct sweep_table *table, int point)
{
	if (point == NO_POINT)
		return json_null();

	json_t *object = values(table, (unsigned)point, OPTION_BIT(table->against));
	json_t *value = json_incref(json_object_iter_value(json_object_iter(object)));

	json_decref(object);
	return value;
}

static json_t *row_json(const struct sweep_table *table, unsigned combination)
{
	const struct sweep_row *row = &table->rows[combination];

	return json_pack(
		"{s:o, s:s, s:o, s:o, s:o, s:o, s:o, s:s?, s:o, s:s?}", "settings",
		values(table, combination, ~0U), "status", sweep_status_names[row->outcome->status],
		"reason", report_json_text(row->outcome->reason), "segment",
		row->has_result ? json_integer((json_int_t)row->result) : json_null(), "speedup",
		report_json_real(row->speedup), "concurrency", report_json_real(row->at_once),
		"launches_per_second", report_json_real(row->launches_per_second), "verdict",
		row->has_result ? verdict_names[row->verdict] : NULL, "loss",
		row->has_result ? json_boolean(row->loses) : json_null(), "finding",
		row->finding ? row->finding->kind->id : NULL);
}

static json_t *curve_json(const struct sweep_table *table, const struct sweep_curve *curve)
{
	const struct gain_curve *gain = &curve->gain;
	const struct sweep_row *rows = &table->rows[curve->first];

	return json_pack(
		"{s:o, s:o, s:o, s:o, s:o, s:o, s:o}", "settings",
		values(table, curve->first, ~OPTION_BIT(table->against)), "best_speedup",
		gain->best == NO_POINT ? json_null() : report_json_real(rows[gain->best].speedup),
		"best_at", value_at(table, gain->best), "ends_at", value_at(table, gain->ends),
		"levels_at", value_at(table, gain->levels), "loss_at",
		value_at(table, curve->loses), "summary", report_json_text(curve->summary));
}

json_t *sweep_report_json(const struct analysis *analysis)
{
	if (!analysis->trace->sweep)
		return json_null();

	struct sweep_table table;
	json_t *swept = json_array();
	json_t *rows = json_array();
	json_t *curves = json_array();

	sweep_table_make(&table, analysis);
	for (unsigned i = 0; i < table.id_count; i++)
		json_array_append_new(swept, key_of(&table, table.ids[i]));
	for (unsigned i = 0; i < table.row_count; i++)
		json_array_append_new(rows, row_json(&table, i));
	for (unsigned i = 0; i < table.curve_count; i++)
		json_array_append_new(curves, curve_json(&table, &table.curves[i]));

	json_t *object =
		json_pack("{s:o, s:o, s:b, s:o, s:o}", "swept", swept, "against",
			  key_of(&table, table.against), "complete",
			  table.finished == table.row_count, "rows", rows, "curves", curves);

	sweep_table_free(&table);
	return object;
}
