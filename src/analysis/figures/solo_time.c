/* Adds up what the kernels would take one by one. */
#include "clgantt/analysis/figures/builder_parts.h"

#include <math.h>

/* A shape with more variants has an argument such as a frame's number, which changes no work. */
enum { VARIANTS_MOST = 32 };

/* A loss is in doubt if this share of the time rests on shapes with no sure time alone. */
#define UNSURE_SHARE 0.1

/*
 * The launches of one kernel with one number and size of work-groups; or a variant, which is those
 * of them that had the same values as arguments.
 */
struct shape {
	struct quick_launch {
		int64_t ns; /* 0 if there is none */
		bool alone;
	} quickest, second;
	uint64_t ran_alone;
	int64_t alone_ns, longest_alone_ns; /* of the launches that ran alone */
	double beside_others;               /* launches, or parts of them */
	double beside_ns;                   /* their time */
	double cut_ns;                      /* the time of those whose whole length is not known */
	/* Of the launches beside others whose time alone was measured. */
	struct span solo_range;
	double measured_ns, measured_lengths_ns;
	bool small, large; /* it is known to leave room on the device, or to fill it */
	bool is_variant;
	uint64_t key; /* of a variant: its shape's */
	unsigned variants;
};

static void rank_launch(struct shape *shape, struct quick_launch launch)
{
	if (!shape->quickest.ns || launch.ns < shape->quickest.ns) {
		shape->second = shape->quickest;
		shape->quickest = launch;
	} else if (!shape->second.ns || launch.ns < shape->second.ns) {
		shape->second = launch;
	}
}

static void add_launch(struct shape *shape, unsigned units, const struct command *command,
		       int64_t counted_ns, bool alone)
{
	struct quick_launch launch = {span_length(command_span(command)), alone};
	/* An estimated length says as little about the time alone as one that was cut short. */
	bool whole = !(command->flags & (COMMAND_CUT_RUN | COMMAND_UNTIMED));
	double part = ratio(counted_ns, launch.ns);

	if (whole)
		rank_launch(shape, launch);
	shape->small = command->groups && command->groups <= units / 2;
	shape->large = units && command->groups >= units;
	if (alone && whole && counted_ns == launch.ns) {
		shape->ran_alone++;
		shape->alone_ns += launch.ns;
		shape->longest_alone_ns = MAX(shape->longest_alone_ns, launch.ns);
	}
	if (alone)
		return;
	if (command->solo_ns != NO_TIME) {
		struct span own = {command->solo_ns, command->solo_ns};

		shape->solo_range =
			shape->solo_range.end_ns ? span_join(shape->solo_range, own) : own;
		shape->measured_ns += part * (double)command->solo_ns;
		shape->measured_lengths_ns += (double)counted_ns;
	} else {
		shape->beside_others += whole ? part : 0;
		*(whole ? &shape->beside_ns : &shape->cut_ns) += (double)counted_ns;
	}
}

void solo_add(struct solo *solo, const struct command *command, int64_t counted_ns, bool alone)
{
	int64_t length_ns = span_length(command_span(command));
	uint64_t key = (uint64_t)command->groups << 30 | (uint64_t)command->local_size << 14 |
		       command->name;

	if (!length_ns)
		return;
	if (alone)
		solo->alone_ns += (double)counted_ns;
	else if (command->solo_ns != NO_TIME)
		solo->measured_ns += ratio(counted_ns, length_ns) * (double)command->solo_ns;
	else
		solo->inferred_lengths_ns += (double)counted_ns;
	solo->shapes.value_size = sizeof(struct shape);

	struct shape *shape = id_map_add(&solo->shapes, key);

	add_launch(shape, solo->device->compute_units, command, counted_ns, alone);
	if (!command->variant || shape->variants > VARIANTS_MOST)
		return;

	/* No shape's key has the top bit. */
	uint64_t variant_key =
		((key + 1) * UINT64_C(0x9e3779b97f4a7c15) >> 18 << 16 | command->variant) |
		UINT64_C(1) << 63;

	shape->variants += !id_map_find(&solo->shapes, variant_key);
	shape = id_map_add(&solo->shapes, variant_key);
	shape->is_variant = true;
	shape->key = key;
	add_launch(shape, solo->device->compute_units, command, counted_ns, alone);
}

/*
 * A shape is counted either whole or by its variants. Variants are better, since a launch with
 * other arguments may have done other work; but samples that ran alone already allow for the
 * arguments.
 */
static bool is_counted(const struct solo *solo, const struct shape *own)
{
	const struct shape *shape = own->is_variant ? id_map_find(&solo->shapes, own->key) : own;
	bool by_variant = shape->variants > 1 && shape->variants <= VARIANTS_MOST &&
			  shape->measured_lengths_ns <= 0;

	return own->is_variant == by_variant;
}

/*
 * Whether the quickest launch is an outlier. Kernels that share a full device end one after
 * another, so among those it is rightly much quicker than the rest.
 */
static bool has_odd_launch(const struct shape *shape)
{
	return (double)shape->second.ns > ODD_LAUNCH_FACTOR * (double)shape->quickest.ns &&
	       !shape->large && (shape->quickest.alone || shape->small);
}

/*
 * Whether launches that ran alone took clearly longer than the quickest, and so did more work. The
 * longest is left out, since a cold cache may have slowed it.
 */
static bool is_unequal_alone(const struct shape *shape)
{
	return shape->ran_alone > 1 && (double)(shape->alone_ns - shape->longest_alone_ns) /
						       (double)(shape->ran_alone - 1) >
					       ODD_LAUNCH_FACTOR * (double)shape->quickest.ns;
}

static bool is_measured_unequal(const struct shape *shape)
{
	return shape->measured_lengths_ns > 0 &&
	       (double)shape->solo_range.end_ns >
		       ODD_LAUNCH_FACTOR * (double)shape->solo_range.start_ns;
}

struct shape_sum {
	double ns;        /* one by one */
	double unsure_ns; /* the lengths of the launches for which that is only a bound */
};

/*
 * Of the launches that ran beside others. Each counts as the quickest of its shape. With
 * `doubts_quickest`, it does not where that one may have done less work.
 */
static struct shape_sum sum_shapes(const struct solo *solo, bool doubts_quickest)
{
	struct shape_sum sum = {solo->measured_ns};

	for (size_t place = 0; place < solo->shapes.capacity; place++) {
		const struct shape *shape = id_map_at(&solo->shapes, place);

		if (!shape || shape->beside_ns + shape->cut_ns <= 0 || !is_counted(solo, shape))
			continue;
		/* Unsampled launches of unequal work count as slowed like the sampled ones. */
		if (is_measured_unequal(shape)) {
			sum.ns += (shape->beside_ns + shape->cut_ns) * shape->measured_ns /
				  shape->measured_lengths_ns;
			continue;
		}
		if (shape->beside_ns <= 0 || (doubts_quickest && is_unequal_alone(shape))) {
			sum.ns += shape->beside_ns + shape->cut_ns;
			sum.unsure_ns += shape->beside_ns + shape->cut_ns;
			continue;
		}

		bool odd = doubts_quickest && has_odd_launch(shape);

		/* A launch that was cut short is taken to be slowed as much as the whole ones. */
		sum.ns += shape->beside_others * (1 + shape->cut_ns / shape->beside_ns) *
			  (double)(odd ? shape->second.ns : shape->quickest.ns);
		if (shape->ran_alone <= (odd && shape->quickest.alone))
			sum.unsure_ns += shape->beside_ns + shape->cut_ns;
	}
	return sum;
}

struct estimate solo_finish(struct solo *solo, int64_t busy_ns)
{
	struct shape_sum sum = sum_shapes(solo, false);

	/* One launch that may have done less work must not be what denies the gain. */
	if (sum.ns + solo->alone_ns < GAIN_LEAST * (double)busy_ns) {
		sum = sum_shapes(solo, true);
		sum.ns = fmin(sum.ns, solo->measured_ns + solo->inferred_lengths_ns);
	}

	/*
	 * A loss that no launch alone bears out more likely means that launches of one shape do
	 * unequal work. Then only their own lengths are a bound.
	 */
	double least = sum.unsure_ns < UNSURE_SHARE * solo->inferred_lengths_ns
			       ? LEAST_CREDIBLE_SPEEDUP
			       : 1 / GAIN_LEAST;

	if (solo->inferred_lengths_ns > 0 && sum.ns < least * ((double)busy_ns - solo->alone_ns))
		sum = (struct shape_sum){solo->measured_ns + solo->inferred_lengths_ns,
					 solo->inferred_lengths_ns};
	id_map_clear(&solo->shapes);
	return (struct estimate){sum.ns + solo->alone_ns,
				 sum.unsure_ns > 0 ? BASIS_UPPER_BOUND : BASIS_SOLO};
}
