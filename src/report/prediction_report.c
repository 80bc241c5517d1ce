/* Lays out a prediction. */
#include "clgantt/report/prediction_report.h"

#include "clgantt/analysis/replay/saving_words.h"
#include "clgantt/base/units.h"

static unsigned count_cures(const struct diagnosis *diagnosis)
{
	unsigned count = 0;

	for (unsigned id = 0; id < diagnosis->count; id++)
		count += diagnosis->findings[id].cure &&
			 !saving_is_futile(&diagnosis->findings[id].saving);
	return count;
}

int prediction_draw(struct area area, int y, const struct diagnosis *diagnosis)
{
	const struct prediction *prediction = &diagnosis->prediction;
	unsigned cures = count_cures(diagnosis);
	struct assumption_list assumed;
	char text[512];

	if (!cures || prediction->obstacle == OBSTACLE_NOT_TRIED ||
	    prediction->obstacle == OBSTACLE_OWN_WORKLOAD)
		return y;
	if (prediction->obstacle != OBSTACLE_NONE) {
		TEXT_SET(text, "No saving is predicted: %s.",
			 prediction_describe_obstacle(prediction).text);
		return area_paragraph(area, 0, y + 1, ROLE_DIM, text);
	}
	if (!prediction->together.basis)
		return y;

	int x = area_text(area, 0, y + 1, ROLE_TITLE, "predicted: ");

	TEXT_SET(text, "Curing %s %s. Replayed with no change, the run takes %s; it took %s.",
		 cures > 1 ? "all of these" : "this",
		 saving_describe(&prediction->together, prediction).text,
		 units_time(prediction->replay_ns).text, units_time(prediction->total_ns).text);
	y = area_paragraph(area, x, y + 1, ROLE_TEXT, text);
	area_text(area, 2, y++, ROLE_DIM, "This assumes:");
	prediction_list_assumptions(prediction, &assumed);
	for (unsigned i = 0; i < assumed.count; i++) {
		area_put(area, 2, y, ROLE_DIM, L'·');
		y = area_paragraph(area, 4, y, ROLE_DIM, assumed.each[i]);
	}
	return y;
}

json_t *saving_json(const struct saving *saving)
{
	static const char *const bases[] = {NULL, "estimated", "upper-bound"};

	return json_pack("{s:o, s:s?}", "saves_ns",
			 saving->basis ? json_integer(saving->ns) : json_null(), "saves_basis",
			 bases[saving->basis]);
}

json_t *prediction_json(const struct prediction *prediction)
{
	struct saving_text obstacle = prediction_describe_obstacle(prediction);
	json_t *object = saving_json(&prediction->together);
	json_t *assumes = json_array();
	struct assumption_list assumed;

	prediction_list_assumptions(prediction, &assumed);
	for (unsigned i = 0; i < assumed.count; i++)
		json_array_append_new(assumes, json_string(assumed.each[i]));
	json_object_update_new(
		object,
		json_pack("{s:o, s:o, s:s?}", "assumes", assumes, "replay_ns",
			  prediction->replay_ns ? json_integer(prediction->replay_ns) : json_null(),
			  "why_not", *obstacle.text ? obstacle.text : NULL));
	return object;
}
