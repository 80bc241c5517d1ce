/* Fills in a probe's answer, and looks up its figures. */
#include "clgantt/check/probe.h"

#include "clgantt/base/text.h"

#include <assert.h>
#include <math.h>
#include <string.h>

const char *const answer_status_names[] = {"unknown", "no", "yes", "measured", "error"};

void answer_say(struct answer *answer, enum answer_status status, const char *format, ...)
{
	answer->status = status;
	TEXT_VFORMAT(answer->text, sizeof(answer->text), format);
}

struct figure *answer_add_rounds(struct answer *answer, const char *key, struct series rounds)
{
	assert(answer->figure_count < FIGURES_MAX);

	struct figure *figure = &answer->figures[answer->figure_count++];

	*figure = (struct figure){.type = FIGURE_ROUNDS, .values = rounds};
	TEXT_SET(figure->key, "%s", key);
	return figure;
}

void answer_add(struct answer *answer, const char *key, enum figure_type type, double value)
{
	answer_add_rounds(answer, key, (struct series){isfinite(value) != 0, {value}})->type = type;
}

struct figure *answer_add_point(struct answer *answer, const char *axis, unsigned at,
				const char *key, struct series rounds)
{
	struct figure *point = answer_add_rounds(answer, key, rounds);

	point->axis = axis;
	point->at = at;
	point->curve = "curve";
	return point;
}

double answer_value(const struct answer *answer, const char *key)
{
	for (unsigned i = 0; i < answer->figure_count; i++)
		if (strcmp(answer->figures[i].key, key) == 0)
			return series_median(&answer->figures[i].values);
	return NAN;
}

const struct series *answer_main_rounds(const struct answer *answer)
{
	for (unsigned i = 0; i < answer->figure_count; i++)
		if (answer->figures[i].values.count > 1)
			return &answer->figures[i].values;
	return NULL;
}
