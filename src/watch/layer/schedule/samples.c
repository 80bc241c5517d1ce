/* Chooses the launches that run alone: the first of each kind, and ever fewer later on. */
#include "clgantt/watch/layer/schedule/schedule.h"

#include <stdlib.h>

/* The first launch may be slow for being the first. */
enum { FIRST_SAMPLES = 2 };
/* Sizes and arguments may differ at every launch, and then only so many are tried. */
enum { VARIANTS_OF_A_SHAPE = 4, FIRST_SAMPLES_OF_A_NAME = 16 };
/* A device's clock drifts, so a shape is sampled again after ever more launches. */
enum { FIRST_INTERVAL = 64, INTERVAL_FACTOR = 8, LAST_INTERVAL = 4096 };
enum { PLACES = 1 << 14 };

/* Of a kernel's name, of a shape (name and work size), or of a variant (shape and arguments). */
struct sample_count {
	uint64_t key; /* 0 in a free place */
	uint16_t samples, variants;
	uint16_t launches, interval; /* since the last sample, and until the next */
};

static struct sample_count *counts;
static size_t counts_used;

/* NULL if it is not there, and may not or cannot be added. */
static struct sample_count *count_of(uint64_t key, bool add)
{
	size_t place = key % PLACES;

	key |= 1;
	if (!counts && !(counts = calloc(PLACES, sizeof(*counts))))
		return NULL;
	while (counts[place].key && counts[place].key != key)
		place = (place + 1) % PLACES;
	if (!counts[place].key && add && counts_used < PLACES / 2) {
		counts[place] = (struct sample_count){key, .interval = FIRST_INTERVAL};
		counts_used++;
	}
	return counts[place].key ? &counts[place] : NULL;
}

bool samples_choose(const struct shared_record *launch)
{
	const uint64_t facts[] = {launch->device, launch->name, launch->amount, launch->local_size,
				  launch->variant};
	struct sample_count *name = count_of(hash_bytes(1, facts, 2 * sizeof(*facts)), true);
	bool may_begin = name && name->samples < FIRST_SAMPLES_OF_A_NAME;
	struct sample_count *shape = count_of(hash_bytes(2, facts, 4 * sizeof(*facts)), may_begin);

	if (!shape)
		return false;

	struct sample_count *variant = may_begin ? count_of(hash_bytes(3, facts, sizeof(facts)),
							    shape->variants < VARIANTS_OF_A_SHAPE)
						 : NULL;

	if (variant && variant->samples < FIRST_SAMPLES) {
		shape->variants = (uint16_t)(shape->variants + !variant->samples++);
		name->samples++;
		return true;
	}
	if (++shape->launches < shape->interval)
		return false;
	shape->launches = 0;
	shape->interval = (uint16_t)MIN(shape->interval * INTERVAL_FACTOR, LAST_INTERVAL);
	return true;
}
