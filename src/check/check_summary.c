/* Says in a few sentences whether a device runs kernels concurrently, and how. */
#include "clgantt/check/check.h"

#include "clgantt/base/text.h"

#include <math.h>

/* Why a device that overlaps kernels in one way does not in the other; empty if that is unknown. */
static const char *why_not_both(const struct device_check *device)
{
	if (diagnosis_find(&device->diagnosis, "profiling-serialises"))
		return device->answers[PROBE_MULTI_QUEUE].status == ANSWER_YES
			       ? ", since an out-of-order queue overlaps only with profiling off"
			       : ", since separate queues overlap only with profiling off";
	if (device->info.facts.refuses_out_of_order)
		return ", since the driver refuses the out-of-order flag";
	return diagnosis_find(&device->diagnosis, "out-of-order-ignored")
		       ? ", since the driver ignores the out-of-order flag"
		       : "";
}

/* From the earliest end of any kind of kernel to the latest, if the kinds were compared. */
static void say_where_gain_ends(struct device_check *device)
{
	const struct answer *answer = &device->answers[PROBE_SATURATION];
	double most_tried = answer_value(answer, "most_groups_tried");
	double earliest = INFINITY;
	double latest = 0;

	if (isnan(most_tried))
		return;
	for (const struct kernel_kind *kind = kernel_kinds; kind < kernel_kinds + KIND_COUNT;
	     kind++) {
		double ends_at = answer_value(answer, kind->end_key);

		earliest = fmin(earliest, ends_at);
		latest = fmax(latest, isnan(ends_at) ? (double)INFINITY : ends_at);
	}
	if (isinf(earliest))
		TEXT_APPEND(device->summary, ", with a gain even at %.0f work-groups a kernel",
			    most_tried);
	else if (earliest == latest)
		TEXT_APPEND(device->summary,
			    ", for a gain that ends at about %.0f work-groups a kernel", earliest);
	else
		TEXT_APPEND(device->summary,
			    ", for a gain that ends between %.0f and %s%.0f work-groups, depending "
			    "on the kernel",
			    earliest, isinf(latest) ? "over " : "", fmin(latest, most_tried));
}

static void say_how(struct device_check *device, bool queues, bool unordered)
{
	double most = answer_value(&device->answers[PROBE_MULTI_QUEUE], "most_at_once");
	double tried = answer_value(&device->answers[PROBE_MULTI_QUEUE], "queues_tried");
	double loses_at = answer_value(&device->answers[PROBE_SATURATION], "cache_loses_at_groups");

	TEXT_SET(device->summary, "This device runs kernels concurrently");
	say_where_gain_ends(device);
	TEXT_APPEND(device->summary, ". Use %s%s%s%s.", queues ? "separate queues" : "",
		    queues && unordered ? " or " : "", unordered ? "one out-of-order queue" : "",
		    queues && unordered ? "" : why_not_both(device));
	if (queues && most > 1)
		TEXT_APPEND(device->summary, " At %s %.0f run at once.",
			    most < tried ? "most" : "least", most);
	if (loses_at > 0)
		TEXT_APPEND(device->summary,
			    " With %.0f work-groups, kernels that are bound by the cache lose by "
			    "overlapping.",
			    loses_at);
}

static bool overlaps_without_gain(const struct answer *answer)
{
	return verdict_of_overlap(answer_value(answer, "concurrency"),
				  answer_value(answer, "gain")) == VERDICT_NO_GAIN;
}

void check_summarise(struct device_check *device)
{
	enum answer_status queues = device->answers[PROBE_MULTI_QUEUE].status;
	enum answer_status unordered = device->answers[PROBE_OUT_OF_ORDER].status;

	if (device->judgement.status == CHECK_FAIL)
		TEXT_SET(device->summary, "The check failed, so nothing that this device computes "
					  "should be trusted yet.");
	else if (queues == ANSWER_YES || unordered == ANSWER_YES)
		say_how(device, queues == ANSWER_YES, unordered == ANSWER_YES);
	else if (diagnosis_find(&device->diagnosis, "profiling-serialises"))
		TEXT_SET(device->summary, "This device runs kernels concurrently%s.",
			 queues == unordered
				 ? ", but only with profiling off"
				 : " with profiling off; with it on, noise hid the answer");
	else if (overlaps_without_gain(&device->answers[PROBE_MULTI_QUEUE]))
		TEXT_SET(device->summary,
			 "Kernels overlapped on this device, but gained nothing by it. "
			 "They may have shared a core, with each other or with other work.");
	else if (queues == ANSWER_NO && unordered == ANSWER_NO)
		TEXT_SET(device->summary,
			 "This device runs one kernel at a time, however they are "
			 "queued. Give each launch enough work-groups to fill it.");
	else
		TEXT_SET(device->summary, "Whether this device runs kernels concurrently cannot be "
					  "told: the measurements were too noisy.");
}
