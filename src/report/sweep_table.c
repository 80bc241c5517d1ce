/* Takes each combination's figures from its result, and says what each curve shows. */
#include "clgantt/report/sweep_report.h"

#include "clgantt/base/text.h"
#include "clgantt/base/units.h"
#include "clgantt/report/readouts.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static struct sweep_row make_row(const struct analysis *analysis,
				 const struct sweep_outcome *outcome)
{
	size_t index = analysis_find(analysis, outcome->segment);

	if (index == analysis->result_count)
		return (struct sweep_row){outcome, false, 0, NAN, NAN, NAN, NAN, NAN, NO_TIME};

	const struct result *result = analysis->results[index];
	const struct figures *figures = &result->figures;

	return (struct sweep_row){
		.outcome = outcome,
		.has_result = true,
		.result = index,
		.speedup = figures->wall_speedup,
		.at_once = figures->concurrency.mean,
		.busy = figures->busy,
		.occupancy = figures->occupancy.value,
		.launches_per_second = figures->launches_per_second,
		.kernel_ns = figures->counts.mean_ns,
		.verdict = result->diagnosis.verdict,
		.loses = result->diagnosis.loses,
		.finding = diagnosis_lead(&result->diagnosis),
		.shortened = readout_is_shortened(&result->segment),
		.other_load = result->health.other_load > 0,
		.dropped = result->health.dropped,
		.invalid = figures->invalid,
	};
}

/* The speed-up, capped at 1 unless the verdict is concurrent; NAN if the run proves nothing. */
static double proven_speedup(const struct sweep_row *row)
{
	if (row->outcome->status != SWEEP_MEASURED || row->verdict == VERDICT_UNKNOWN ||
	    row->verdict == VERDICT_UNVERIFIED)
		return NAN;
	return row->verdict == VERDICT_CONCURRENT ? row->speedup : MIN(row->speedup, 1);
}

/* Appends some words and a point: "128 groups", or "depth=4". */
static void say_point(const struct sweep_table *table, struct sweep_curve *curve, const char *words,
		      int point)
{
	const char *name = option_specs[table->against].name;
	const char *value = sweep_axis_value(&table->sweep->axes[table->against], (unsigned)point);

	if (table->against == OPTION_GROUPS || table->against == OPTION_QUEUES)
		TEXT_APPEND(curve->summary, "%s %s %.*s", words, value,
			    (int)strlen(name) - (strcmp(value, "1") == 0), name);
	else
		TEXT_APPEND(curve->summary, "%s %s=%s", words, name, value);
}

static void summarise(const struct sweep_table *table, struct sweep_curve *curve, int last_proven)
{
	const struct gain_curve *gain = &curve->gain;
	const struct sweep_row *rows = &table->rows[curve->first];
	bool other_load = false;

	if (!curve->measured) {
		TEXT_SET(curve->summary, "Nothing was measured");
	} else if (last_proven == NO_POINT) {
		TEXT_SET(curve->summary, "Whether there is a gain cannot be told");
	} else if (gain->best == NO_POINT) {
		TEXT_SET(curve->summary, "No gain was found");
	} else {
		TEXT_SET(curve->summary, "%s at best", units_factor(rows[gain->best].speedup).text);
		say_point(table, curve, ", with", gain->best);
	}
	if (gain->ends != NO_POINT)
		say_point(table, curve, "; the gain ends at", gain->ends);
	else if (gain->levels != NO_POINT)
		say_point(table, curve, "; the gain stops growing at", gain->levels);
	else if (gain->best != NO_POINT && sweep_is_scale(table->against))
		say_point(table, curve, "; there is still a gain at", last_proven);
	if (gain->returns != NO_POINT)
		say_point(table, curve, ", and comes back at", gain->returns);
	if (curve->loses != NO_POINT) {
		say_point(table, curve, ". Overlap is a loss at", curve->loses);
		if (curve->worst != curve->loses)
			say_point(table, curve, ", and worst at", curve->worst);
		TEXT_APPEND(curve->summary, ": %s", units_factor(rows[curve->worst].speedup).text);
	}
	for (unsigned i = 0; i < table->curve_length; i++)
		other_load |= rows[i].other_load;
	TEXT_APPEND(curve->summary, ".%s",
		    other_load ? " Other programs took cores meanwhile, so measure again." : "");
}

static void make_curve(const struct sweep_table *table, struct sweep_curve *curve, unsigned first)
{
	double speedups[SWEEP_VALUES_MAX] = {0};
	int last_proven = NO_POINT;

	curve->first = first;
	curve->loses = curve->worst = NO_POINT;
	for (unsigned i = 0; i < table->curve_length; i++) {
		const struct sweep_row *row = &table->rows[first + i];

		speedups[i] = proven_speedup(row);
		curve->measured += row->has_result && row->outcome->status == SWEEP_MEASURED;
		last_proven = isnan(speedups[i]) ? last_proven : (int)i;
		if (!row->loses || isnan(speedups[i]))
			continue;
		if (curve->loses == NO_POINT)
			curve->loses = curve->worst = (int)i;
		if (speedups[i] < speedups[curve->worst])
			curve->worst = (int)i;
	}
	curve->gain = gain_curve_read(speedups, (int)table->curve_length);
	if (!sweep_is_scale(table->against))
		curve->gain = (struct gain_curve){curve->gain.best, NO_POINT, NO_POINT, NO_POINT};
	sweep_describe(table->sweep, first, ~OPTION_BIT(table->against), curve->name,
		       sizeof(curve->name));
	summarise(table, curve, last_proven);
}

void sweep_table_make(struct sweep_table *table, const struct analysis *analysis)
{
	const struct sweep_log *log = analysis->trace->sweep;

	*table = (struct sweep_table){&log->sweep, .row_count = sweep_size(&log->sweep)};
	table->id_count = sweep_order(table->sweep, table->ids);
	table->against = table->ids[table->id_count - 1];
	table->curve_length = table->sweep->axes[table->against].count;
	table->curve_count = table->row_count / table->curve_length;
	table->rows = memory_zeroed(table->row_count, sizeof(*table->rows));
	table->curves = memory_zeroed(table->curve_count, sizeof(*table->curves));
	for (unsigned i = 0; i < table->row_count; i++) {
		enum sweep_status status = log->outcomes[i].status;

		table->rows[i] = make_row(analysis, &log->outcomes[i]);
		table->finished += status == SWEEP_MEASURED || status == SWEEP_REFUSED;
	}
	for (unsigned i = 0; i < table->curve_count; i++)
		make_curve(table, &table->curves[i], i * table->curve_length);
}

void sweep_table_free(struct sweep_table *table)
{
	free(table->rows);
	free(table->curves);
}
