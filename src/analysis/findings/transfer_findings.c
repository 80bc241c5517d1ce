/* Findings that transfers take the time. */
#include "clgantt/analysis/findings/rules.h"

static bool find_pageable_memory(const struct observation *seen, struct finding *finding)
{
	const struct transfer_figures *transfers = &seen->figures->transfers;
	const struct transfer_sum *pageable = &transfers->pageable;
	double lost_ns = fmax(pageable->total_ns * (1 - transfers->overlapped),
			      transfers->pageable_enqueue_ns);

	if (pageable->count < REPEATS_LEAST || seen->run->time.working_ns <= 0 ||
	    !finding_claim(seen, finding, fmin(lost_ns * share_of_working(seen, 1), 1)))
		return false;
	TEXT_SET(finding->cause, "transfers from ordinary host memory are slow");
	TEXT_SET(finding->text,
		 "%" PRIu64 " transfers of %s on average used ordinary host memory, which the "
		 "driver must first copy to pinned memory. They ran at %s",
		 pageable->count,
		 units_bytes((int64_t)fmin(pageable->bytes / (double)pageable->count, 9e18)).text,
		 units_bandwidth(pageable->bytes / pageable->total_ns).text);
	if (transfers->pageable_enqueue_ns > 0)
		TEXT_APPEND(finding->text, ", and their enqueue calls held the host for %s",
			    units_time((int64_t)transfers->pageable_enqueue_ns).text);
	TEXT_APPEND(finding->text, ".");
	return true;
}

static enum direction busiest_direction(const struct figures *figures)
{
	const struct transfer_sum *sums = figures->transfers.by_direction;
	enum direction busiest = 0;

	for (enum direction direction = 1; direction < DIRECTION_COUNT; direction++)
		busiest = sums[direction].busy_ns > sums[busiest].busy_ns ? direction : busiest;
	return busiest;
}

/* Each direction may have an engine of its own, so only the busiest one is a limit. */
static bool find_transfer_bound(const struct observation *seen, struct finding *finding)
{
	static const char *const names[] = {"Transfers", "Transfers to the device",
					    "Transfers to the host",
					    "Copies and fills on the device", "Maps and unmaps"};
	const struct figures *figures = seen->figures;
	enum direction direction = busiest_direction(figures);
	const struct transfer_sum *sum = &figures->transfers.by_direction[direction];
	int64_t kernels_ns =
		is_timed(seen) ? (int64_t)(figures->busy * (double)figures->span_ns) : 0;
	/* The time of a very short transfer is that of launching it. */
	double moving =
		1 - fade(sum->total_ns / (double)sum->count, TINY_KERNEL_NS / 2.0, TINY_KERNEL_NS);

	if ((figures->kernels && !is_timed(seen)) || sum->count < REPEATS_LEAST ||
	    sum->busy_ns <= kernels_ns ||
	    !finding_claim(
		    seen, finding,
		    moving * share_of_working(seen, seen->run->time.parts[TIME_TRANSFERS].ns)))
		return false;
	/* It ranks by the transfers that are needed. */
	finding->cost = fmax(finding->cost - cost_of_redundant_transfers(seen), 0);
	TEXT_SET(finding->cause, "transfers set the pace");
	TEXT_SET(finding->text, "%s ran for %s", names[direction], units_time(sum->busy_ns).text);
	if (direction != DIRECTION_MAP && sum->bytes > 0)
		TEXT_APPEND(finding->text, ", at %s",
			    units_bandwidth(sum->bytes / sum->total_ns).text);
	if (is_timed(seen))
		TEXT_APPEND(finding->text,
			    ", and kernels for only %s. However they are overlapped, these "
			    "transfers set the pace",
			    units_time(kernels_ns).text);
	TEXT_APPEND(finding->text, ".");
	return true;
}

/* On a CPU a copy needs a core too, so it gains nothing beside kernels that take them all. */
static bool find_copies_not_overlapped(const struct observation *seen, struct finding *finding)
{
	const struct run_time *time = &seen->run->time;
	const struct figures *figures = seen->figures;
	double hidden = figures->transfers.overlapped;
	double beside_ns = (double)time->parts[TIME_TRANSFERS].ns * hidden / (1 - hidden);
	double kernels_alone =
		figures->busy * (1 - fmin(beside_ns * ratio(1, time->parts[TIME_KERNELS].ns), 1));
	double copies_alone = cost_if_repeated(seen, time->between_kernels_ns[TIME_TRANSFERS],
					       &time->parts[TIME_TRANSFERS]);

	if (!figures->transfers.count || hidden >= HIDDEN_SHARE ||
	    figures->kernels < REPEATS_LEAST ||
	    (seen->segment->device.cpu && kernels_fill_device(seen)) ||
	    !finding_claim(seen, finding, fmin(copies_alone, kernels_alone)))
		return false;
	TEXT_SET(finding->cause, "kernels and transfers take turns");
	TEXT_SET(finding->text,
		 "Between kernels, transfers ran with no kernel beside them for %s. Up to %s of "
		 "that could be hidden behind kernels.",
		 amount_of(seen, seen->run->time.between_kernels_ns[TIME_TRANSFERS]).text,
		 units_time((int64_t)(finding->cost * (double)seen->run->time.working_ns)).text);
	return true;
}

const struct finding_kind transfer_findings[] = {
	{"pageable-memory", WEIGHT_CAUSE, find_pageable_memory, .cure = CHANGE_PINNED,
	 .remedy = REMEDY_MIX, .roles = {SITES_OF_PAGEABLE},
	 .sign = "On a device with memory of its own, transfers of 256 KiB or more from ordinary "
		 "host memory hold the host, or run with no kernel beside them.",
	 .advice = "Transfer from pinned memory: make a buffer with CL_MEM_ALLOC_HOST_PTR, map it "
		   "once, and give that pointer to your reads and writes. The host must still wait "
		   "for each before it uses that memory again.",
	 .example = "clgantt -x copy-pageable, on a GPU with its own memory"},
	{"transfer-bound", WEIGHT_CAUSE, find_transfer_bound,
	 .flags = NEEDS_ALL_COMMANDS | OUTLASTS_CURES, .remedy = REMEDY_MIX,
	 .roles = {SITES_OF_TRANSFERS}, .lost_in = 1 << TIME_TRANSFERS,
	 .sign = "Transfers in one direction take longer than all the kernels, so no overlap can "
		 "hide them.",
	 .action = "move less data",
	 .advice = "Move less: keep data on the device from one kernel to the next, send only what "
		   "has changed, and do more work for each byte.",
	 .example = "clgantt -x copy --kernel-time 100us"},
	{"copies-not-overlapped", WEIGHT_CAUSE, find_copies_not_overlapped, .flags = NEEDS_TIMES,
	 .cure = CHANGE_COPIES | CHANGE_WAITS, .remedy = REMEDY_MULTI_QUEUE,
	 .roles = {SITES_OF_TRANSFERS},
	 .sign = "Transfers and kernels take turns: under three quarters of the transfers' time "
		 "has a kernel beside it.",
	 .action = "run transfers beside kernels, with two sets of buffers",
	 .advice =
		 "Where the next input does not depend on this result, use two sets of buffers. "
		 "Put non-blocking transfers on queues of their own, and tie them to the kernels "
		 "with events. Wait for a transfer's event before the host uses its memory again.",
	 .example = "clgantt -x copy -m in-order"},
	{0}};
