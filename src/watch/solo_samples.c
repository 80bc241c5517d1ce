/* Keeps the latest samples of each kind of launch. In doubt, it understates the gain. */
#include "clgantt/watch/solo_samples.h"

#include "clgantt/analysis/order/blockers.h"
#include "clgantt/analysis/thresholds.h"

enum { SAMPLES_KEPT = 3, KINDS_MAX = 1 << 16 };
/* Neighbours' timestamps may overlap a little, so this part of a sample is ignored at each end. */
enum { EDGE_PARTS = 20 };

struct kind {
	unsigned count;
	int64_t samples_ns[SAMPLES_KEPT];
	int64_t quickest_ns; /* of all its launches */
};

static struct span range_of(const struct kind *kind)
{
	struct span range = {INT64_MAX, 0};

	for (unsigned i = 0; i < MIN(kind->count, SAMPLES_KEPT); i++)
		range = span_join(range, (struct span){kind->samples_ns[i], kind->samples_ns[i]});
	return range;
}

static void add_sample(struct solo_samples *samples, uint64_t key, int64_t length_ns)
{
	if (samples->kinds.count >= KINDS_MAX && !id_map_find(&samples->kinds, key))
		return;

	struct kind *kind = id_map_add(&samples->kinds, key);

	kind->quickest_ns = kind->count ? MIN(kind->quickest_ns, length_ns) : length_ns;
	kind->samples_ns[kind->count++ % SAMPLES_KEPT] = length_ns;
}

/* Samples with other arguments tell this launch's time only if they agree with one another. */
static struct kind *kind_of(const struct solo_samples *samples, uint64_t shape,
			    uint64_t variant_key)
{
	struct kind *kind = id_map_find(&samples->kinds, variant_key);

	if (kind)
		return kind;
	kind = id_map_find(&samples->kinds, shape);
	return kind && (double)range_of(kind).end_ns <=
				       ODD_LAUNCH_FACTOR * (double)range_of(kind).start_ns
		       ? kind
		       : NULL;
}

/*
 * The samples are the first launches, and a cold cache or clock may slow them. For kernels that
 * fill the device that would look like a gain, so for those any quicker launch sets the time. If
 * that one is far quicker, it may instead have done less work, and the time is unknown.
 */
static int64_t filling_time(const struct kind *kind)
{
	bool is_far_quicker =
		(double)range_of(kind).start_ns > ODD_LAUNCH_FACTOR * (double)kind->quickest_ns;

	return is_far_quicker ? NO_TIME : kind->quickest_ns;
}

static int64_t solo_time(struct kind *kind, const struct device_facts *device,
			 const struct command *kernel)
{
	int64_t length_ns = span_length(command_span(kernel));
	int64_t solo_ns = MIN(range_of(kind).start_ns, length_ns);

	/* A launch that the program's end cut short would have taken longer. */
	if (!(kernel->flags & COMMAND_CUT_RUN))
		kind->quickest_ns = MIN(kind->quickest_ns, length_ns);
	if (kernel_fills(device, kernel)) {
		solo_ns = filling_time(kind);
		return solo_ns == NO_TIME ? NO_TIME : MIN(solo_ns, length_ns);
	}
	/* A launch that is far slower than its samples did more work, so its time is unknown. */
	return (double)solo_ns < LEAST_CREDIBLE_SPEEDUP * (double)length_ns ? NO_TIME : solo_ns;
}

void solo_samples_add(struct solo_samples *samples, const struct device_facts *device,
		      struct command *kernel, uint16_t variant)
{
	if (!samples->kinds.count && !(kernel->flags & COMMAND_RUNS_ALONE))
		return;

	struct span span = command_span(kernel);
	int64_t edge_ns = span_length(span) / EDGE_PARTS;
	uint64_t shape = ((uint64_t)kernel->groups << 32 | (uint64_t)kernel->local_size << 16 |
			  kernel->name);
	uint64_t variant_key = (shape + 1) * UINT64_C(0x9e3779b97f4a7c15) + variant;

	if (!command_timed(kernel) || !span_length(span))
		return;
	samples->kinds.value_size = sizeof(struct kind);

	bool is_sample = kernel->flags & COMMAND_RUNS_ALONE &&
			 span_set_is_free(&samples->busy, (struct span){span.start_ns + edge_ns,
									span.end_ns - edge_ns});
	struct kind *kind = is_sample ? NULL : kind_of(samples, shape, variant_key);

	span_set_add(&samples->busy, span);
	if (is_sample) {
		add_sample(samples, shape, span_length(span));
		add_sample(samples, variant_key, span_length(span));
		kernel->solo_ns = span_length(span);
	} else if (kind) {
		kernel->solo_ns = solo_time(kind, device, kernel);
	}
}

void solo_samples_clear(struct solo_samples *samples)
{
	id_map_clear(&samples->kinds);
}
