/* Findings that a kernel which matters is launched with sizes that leave the device half used. */
#include "clgantt/analysis/findings/rules.h"

/* Where the driver does not say how many work-items a unit runs at once. */
enum { GPU_LANES = 32 };
/*
 * A CPU runs a few long work-groups of one item well. Its loss is the cost of starting each, which
 * matters if they are this short, and there are so many for each core.
 */
enum { CPU_GROUP_NS = 250, CPU_GROUPS_PER_UNIT = 1024 };

/* A kernel that is launched only once or twice matters from this length on. */
#define LONE_KERNEL_NS (100 * MS)

/* The time that a kernel loses to its sizes; 0 if it loses none. */
typedef double kernel_loss(const struct observation *seen, const struct kernel_figures *kernel);

static const struct launch_shape *shape_of(const struct observation *seen,
					   const struct kernel_figures *kernel)
{
	return launch_shapes_find(seen->run->shapes, kernel->shape.number);
}

static const char *name_of(const struct observation *seen, const struct kernel_figures *kernel)
{
	return seen->history ? history_name_of(seen->history, kernel->name) : "a kernel";
}

static int64_t lanes_for(const struct observation *seen, const struct kernel_figures *kernel)
{
	const struct launch_shape *shape = shape_of(seen, kernel);

	if (seen->segment->device.cpu)
		return NARROWEST_UNIT_ITEMS;
	return shape && shape->preferred_multiple ? shape->preferred_multiple : GPU_LANES;
}

/* The time of a short launch is that of launching, whatever its sizes. */
static double longness(const struct kernel_figures *kernel)
{
	return 1 - shortness_of((int64_t)(kernel->shape.total_ns / (double)kernel->shape.count));
}

static double lost_to_small_groups(const struct observation *seen,
				   const struct kernel_figures *kernel)
{
	const struct device_facts *device = &seen->segment->device;
	const struct launch_shape *shape = shape_of(seen, kernel);
	const struct kernel_shape *own = &kernel->shape;
	int64_t lanes = lanes_for(seen, kernel);
	double per_unit = (double)own->groups / device->compute_units;
	double group_ns = own->total_ns / (double)own->count / per_unit;

	/* Without the driver's preferred size, a group must be too small for any device. */
	if (!own->local_size || 2 * own->local_size > (shape ? lanes : NARROWEST_UNIT_ITEMS) ||
	    (shape && shape->largest_group && shape->largest_group < 2 * own->local_size) ||
	    per_unit < (device->cpu ? CPU_GROUPS_PER_UNIT : 2))
		return 0;
	return kernel->same_local_ns * (1 - (double)own->local_size / (double)lanes) *
	       (device->cpu ? fade(group_ns / own->local_size, CPU_GROUP_NS, 2 * CPU_GROUP_NS) : 1);
}

/*
 * The most work-groups that a launch can have had; 0 if unknown. A driver that chooses their size
 * gives each at least a full set of lanes, if the work-items divide evenly.
 */
static double groups_at_most(const struct observation *seen, const struct kernel_figures *kernel)
{
	const struct launch_shape *shape = shape_of(seen, kernel);

	if (kernel->shape.local_size)
		return kernel->shape.groups;
	if (!shape)
		return 0;

	double items = launch_shape_items(shape);
	double lanes = seen->segment->device.cpu ? 1 : (double)lanes_for(seen, kernel);

	return fmod(items, lanes) == 0 ? items / lanes : items;
}

static double lost_to_few_groups(const struct observation *seen,
				 const struct kernel_figures *kernel)
{
	double used = groups_at_most(seen, kernel) / seen->segment->device.compute_units;

	return used > 0 && used <= 0.5 ? kernel->no_more_groups_ns * (1 - used) : 0;
}

/* Claims the loss of all kernels, and names their sites. Returns the worst, or NULL. */
static const struct kernel_figures *claim_losses(const struct observation *seen,
						 struct finding *finding, kernel_loss *loss)
{
	const struct figures *figures = seen->figures;
	const struct kernel_figures *worst = NULL;
	double worst_cost = 0;
	double all = 0;

	if (seen->segment->has_settings || !seen->segment->device.compute_units)
		return NULL;
	for (unsigned i = 0; i < MIN(figures->kernel_names, KERNELS_LISTED); i++) {
		const struct kernel_figures *kernel = &figures->by_kernel[i];
		bool is_habit =
			kernel->count >= REPEATS_LEAST || kernel->total_ns >= LONE_KERNEL_NS;
		double cost = is_habit && kernel->shape.count
				      ? loss(seen, kernel) * longness(kernel) *
						share_of_working(seen, 1) /
						fmax(figures->concurrency.mean, 1)
				      : 0;

		if (!(cost >= COST_OF_WHOLE_LEAST))
			continue;
		all += cost;
		finding_add_site(finding, kernel->shape.site, kernel->shape.count,
				 name_of(seen, kernel));
		if (cost > worst_cost) {
			worst = kernel;
			worst_cost = cost;
		}
	}
	return finding_claim(seen, finding, fmin(all, 1)) ? worst : NULL;
}

/* Such as "blur takes 61% of the kernels' time, over 1024×1024 work-items". */
static void introduce(const struct observation *seen, const struct kernel_figures *kernel,
		      struct finding *finding)
{
	const struct launch_shape *shape = shape_of(seen, kernel);

	TEXT_SET(finding->text, "%.80s takes %s, %s of the kernels' time. It runs %s work-items",
		 name_of(seen, kernel), units_time(kernel->total_ns).text,
		 units_percent(kernel->share).text,
		 shape ? launch_shape_text(shape, shape->global).text
		       : units_label("%" PRIu64,
				     (uint64_t)kernel->shape.groups * kernel->shape.local_size)
				 .text);
}

static bool find_small_groups(const struct observation *seen, struct finding *finding)
{
	const struct kernel_figures *kernel = claim_losses(seen, finding, lost_to_small_groups);

	if (!kernel)
		return false;

	const struct launch_shape *shape = shape_of(seen, kernel);
	unsigned items = kernel->shape.local_size;

	TEXT_SET(finding->cause, "%.60s has work-groups of only %u work-item%s",
		 name_of(seen, kernel), items, items == 1 ? "" : "s");
	introduce(seen, kernel, finding);
	TEXT_APPEND(finding->text, " in groups of %s. ",
		    shape ? launch_shape_text(shape, shape->local).text
			  : units_label("%u", items).text);
	if (seen->segment->device.cpu)
		TEXT_APPEND(finding->text, "A CPU starts each work-group by itself, and uses its "
					   "vector units only within one.");
	else
		TEXT_APPEND(finding->text,
			    "A compute unit runs %s%" PRId64 " at once, and fills "
			    "those lanes only from one work-group.",
			    shape && shape->preferred_multiple ? "" : "about ",
			    lanes_for(seen, kernel));
	if (shape && shape->preferred_multiple && shape->largest_group)
		TEXT_APPEND(finding->text,
			    " For this kernel the driver prefers a multiple of %" PRId64
			    ", up to %" PRId64 ".",
			    shape->preferred_multiple, shape->largest_group);
	return true;
}

/* Kernels that do not need each other's results are better cured by more queues. */
static bool find_few_groups(const struct observation *seen, struct finding *finding)
{
	bool is_alone = seen->run->whole_time.kernels == 1 && records(seen, RECORDS_SETUP);

	if (seen->verdict != VERDICT_SERIAL || !(is_alone || kernels_are_chain(seen)))
		return false;

	const struct kernel_figures *kernel = claim_losses(seen, finding, lost_to_few_groups);

	if (!kernel)
		return false;

	double groups = groups_at_most(seen, kernel);
	const char *bound = kernel->shape.local_size || groups == 1 ? "" : "at most ";
	unsigned units = seen->segment->device.compute_units;

	TEXT_SET(finding->cause, "%.60s has work-groups for %s%.0f of the %u compute units",
		 name_of(seen, kernel), *bound ? bound : "only ", groups, units);
	introduce(seen, kernel, finding);
	TEXT_APPEND(finding->text,
		    " in %s%.0f work-group%s, which leaves %.0f of the %u compute units idle. %s",
		    bound, groups, groups == 1 ? "" : "s", units - groups, units,
		    is_alone ? "No other kernel ran."
			     : "No kernel can run beside it, since they share written memory one "
			       "after the other.");
	return true;
}

const struct finding_kind size_findings[] = {
	{"small-groups", WEIGHT_CAUSE, find_small_groups,
	 .flags = NEEDS_TIMES | RESTS_ON_CALLS | NOT_ABOUT_OVERLAP,
	 .sign = "A kernel that matters has many work-groups, each for at most half of a GPU's "
		 "lanes. On a CPU they have at most 4 work-items, and take under 500 ns an item.",
	 .action = "use larger work-groups",
	 .advice = "Pass NULL as the local size, or 64 to 256 work-items with the global size "
		   "rounded up to a multiple of that. A kernel that uses its local ids or local "
		   "memory must be adapted."},
	{"few-groups", WEIGHT_CAUSE, find_few_groups,
	 .flags = NEEDS_TIMES | RESTS_ON_CALLS | NOT_ABOUT_OVERLAP,
	 .sign = "A kernel that matters has work-groups for at most half of the compute units, "
		 "and the kernels form a chain through written memory, so none can run beside it.",
	 .action = "split the work into more work-groups",
	 .advice = "Split the work into more work-groups, several for each compute unit: give "
		   "each work-item less to do, use smaller groups, or put several inputs into one "
		   "launch. A reduction can be done in two steps."},
	{0}};
