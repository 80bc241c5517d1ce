/* Holds each run's series against those of the first, and keeps where they first differ. */
#include "clgantt/try/results.h"

#include "clgantt/base/text.h"

#include <stdlib.h>
#include <string.h>

#define NOWHERE SIZE_MAX

/* The earliest difference that a variant has shown in a series. */
struct departure {
	size_t at;
	size_t again_at; /* the earliest in any other run */
	struct result_value value;
	char line[EXCERPT_SIZE];
};

struct result_series {
	struct result_value *values; /* of the first run */
	size_t count, capacity;
	size_t stable; /* where a run as written first differed, or NOWHERE */
	struct departure *departures[PROGRAM_MODE_COUNT];
	/* Within the run that is being added. */
	size_t next;
	bool has_differed;
};

void result_list_add(struct result_list *list, struct result_value value)
{
	list->each = memory_room(list->each, list->count, &list->capacity, sizeof(value));
	list->each[list->count++] = value;
}

void run_results_free(struct run_results *results)
{
	for (enum result_kind kind = 0; kind < RESULT_KIND_COUNT; kind++)
		free(results->lists[kind].each);
	*results = (struct run_results){0};
}

/* The lines of a text, found from the front, so that asking for rising numbers is cheap. */
struct line_cursor {
	const char *at;
	uint32_t passed;
};

static void copy_line(struct line_cursor *cursor, uint32_t number, char line[EXCERPT_SIZE])
{
	char raw[EXCERPT_SIZE] = "";

	for (; cursor->at && cursor->passed + 1 < number; cursor->passed++) {
		cursor->at = strchrnul(cursor->at, '\n');
		cursor->at += *cursor->at == '\n';
	}
	if (cursor->at && number)
		memcpy(raw, cursor->at, strnlen(cursor->at, sizeof(raw) - 1));
	raw[strcspn(raw, "\n")] = '\0';
	text_clean(line, EXCERPT_SIZE, text_trim(raw));
}

static void keep_first_run(struct kind_comparison *kind, const struct result_list *list)
{
	kind->series.value_size = sizeof(struct result_series);
	kind->first_is_whole = list->extent == LIST_WHOLE;
	kind->text = list->text ? memory_copy(list->text, strlen(list->text) + 1, 1) : NULL;
	kind->count = list->count;
	for (size_t i = 0; i < list->count; i++) {
		struct result_series *series = id_map_add(&kind->series, list->each[i].series);

		series->stable = NOWHERE;
		if (series->count == series->capacity) {
			series->capacity = MAX(2 * series->capacity, 1);
			series->values = memory_resize(series->values, series->capacity,
						       sizeof(*series->values));
		}
		series->values[series->count++] = list->each[i];
	}
}

static void note_difference(struct result_series *series, enum program_mode variant,
			    struct result_value value, struct line_cursor *lines)
{
	struct departure **departure = &series->departures[variant];
	size_t at = series->next;

	series->has_differed = true;
	if (variant == PROGRAM_AS_WRITTEN)
		series->stable = MIN(series->stable, at);
	if (at >= series->stable)
		return;
	if (!*departure)
		*departure =
			memory_copy(&(struct departure){NOWHERE, NOWHERE}, 1, sizeof(**departure));
	(*departure)->again_at = MIN((*departure)->again_at, MAX((*departure)->at, at));
	if (at >= (*departure)->at)
		return;
	(*departure)->at = at;
	(*departure)->value = value;
	copy_line(lines, value.place, (*departure)->line);
}

static bool differs(const struct kind_comparison *kind, const struct result_series *series,
		    uint64_t value)
{
	if (series->next >= series->count)
		return kind->first_is_whole;
	return value && series->values[series->next].value &&
	       value != series->values[series->next].value;
}

/* A series that the first run lacks is passed over: whatever led to it differs in another one. */
static void compare_run(const struct kind_comparison *kind, enum program_mode variant,
			const struct result_list *list)
{
	struct line_cursor lines = {list->text};

	for (size_t i = 0; i < list->count; i++) {
		struct result_series *series = id_map_find(&kind->series, list->each[i].series);

		if (!series || series->has_differed)
			continue;
		if (differs(kind, series, list->each[i].value))
			note_difference(series, variant, list->each[i], &lines);
		series->next++;
	}
	for (size_t place = 0; place < kind->series.capacity; place++) {
		struct result_series *series = id_map_at(&kind->series, place);

		if (!series)
			continue;
		if (!series->has_differed && list->extent == LIST_WHOLE &&
		    series->next < series->count)
			note_difference(series, variant, (struct result_value){0}, &lines);
		/* A run that was cut short confirms no later value, so those are no evidence. */
		if (variant == PROGRAM_AS_WRITTEN && list->extent != LIST_WHOLE)
			series->stable = MIN(series->stable, series->next);
		series->next = 0;
		series->has_differed = false;
	}
}

void results_add(struct result_comparison *comparison, enum program_mode variant,
		 const struct run_results *results)
{
	for (enum result_kind id = 0; id < RESULT_KIND_COUNT; id++) {
		struct kind_comparison *kind = &comparison->kinds[id];
		const struct result_list *list = &results->lists[id];

		if (list->extent == LIST_NOT_TAKEN)
			continue;
		if (kind->runs[PROGRAM_AS_WRITTEN])
			compare_run(kind, variant, list);
		else if (variant == PROGRAM_AS_WRITTEN)
			keep_first_run(kind, list);
		else
			continue;
		kind->runs[variant]++;
	}
}

size_t results_compared(const struct result_comparison *comparison, enum result_kind id)
{
	const struct kind_comparison *kind = &comparison->kinds[id];
	size_t count = 0;

	for (size_t place = 0; kind->runs[PROGRAM_AS_WRITTEN] > 1 && place < kind->series.capacity;
	     place++) {
		const struct result_series *series = id_map_at(&kind->series, place);

		for (size_t i = 0; series && i < MIN(series->count, series->stable); i++)
			count += series->values[i].value != 0;
	}
	return count;
}

static struct difference difference_in(const struct result_series *series, enum result_kind kind,
				       enum program_mode variant, bool reads_agree)
{
	const struct departure *departure = series ? series->departures[variant] : NULL;

	if (!departure || departure->at >= series->stable)
		return (struct difference){AGREEMENT_SAME};

	struct difference found = {departure->again_at < series->stable ? AGREEMENT_DIFFERS
									: AGREEMENT_DIFFERS_ONCE,
				   kind, .changed = departure->value};

	if (departure->at < series->count)
		found.written = series->values[departure->at];
	if (reads_agree && found.written.fractional && found.changed.fractional)
		found.agreement = AGREEMENT_LIKE_A_TIME;
	memcpy(found.changed_line, departure->line, sizeof(found.changed_line));
	return found;
}

/* The earliest difference ranks first. At one place, a changed result goes before a missing one. */
static uint64_t rank_of(const struct difference *difference)
{
	uint32_t place =
		difference->written.place ? difference->written.place : difference->changed.place;

	return 2 * (uint64_t)place + !difference->changed.place;
}

static struct difference first_difference(const struct kind_comparison *kind, enum result_kind id,
					  enum program_mode variant, bool reads_agree)
{
	struct difference first = {AGREEMENT_SAME};

	for (size_t place = 0; place < kind->series.capacity; place++) {
		struct difference own =
			difference_in(id_map_at(&kind->series, place), id, variant, reads_agree);

		if (own.agreement > first.agreement ||
		    (own.agreement == first.agreement && rank_of(&own) < rank_of(&first)))
			first = own;
	}
	copy_line(&(struct line_cursor){kind->text}, first.written.place, first.written_line);
	return first;
}

struct difference results_judge(const struct result_comparison *comparison,
				enum program_mode variant)
{
	struct difference worst = {AGREEMENT_UNKNOWN};
	bool reads_agree = false;

	for (enum result_kind id = 0; id < RESULT_KIND_COUNT; id++) {
		const struct kind_comparison *kind = &comparison->kinds[id];

		if (kind->runs[PROGRAM_AS_WRITTEN] < 2 || !kind->runs[variant])
			continue;

		struct difference own = first_difference(kind, id, variant, reads_agree);
		size_t compared = results_compared(comparison, id);

		if (id == RESULT_READ)
			reads_agree = own.agreement == AGREEMENT_SAME && compared &&
				      compared == kind->count;
		if (own.agreement > worst.agreement && (compared || own.agreement > AGREEMENT_SAME))
			worst = own;
	}
	/* If no read is stable as written, the same output and status prove too little. */
	if (worst.agreement == AGREEMENT_SAME && comparison->kinds[RESULT_READ].count &&
	    !results_compared(comparison, RESULT_READ))
		worst.agreement = AGREEMENT_UNKNOWN;
	return worst;
}

void results_free(struct result_comparison *comparison)
{
	for (enum result_kind id = 0; id < RESULT_KIND_COUNT; id++) {
		struct kind_comparison *kind = &comparison->kinds[id];

		for (size_t place = 0; place < kind->series.capacity; place++) {
			struct result_series *series = id_map_at(&kind->series, place);

			for (int variant = 0; series && variant < PROGRAM_MODE_COUNT; variant++)
				free(series->departures[variant]);
			if (series)
				free(series->values);
		}
		id_map_clear(&kind->series);
		free(kind->text);
	}
	*comparison = (struct result_comparison){0};
}
