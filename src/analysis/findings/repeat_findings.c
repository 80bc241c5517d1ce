/* The finding that transfers move bytes which need not move. */
#include "clgantt/analysis/findings/rules.h"

/* A repeated upload is easy to leave out, so it matters from a quarter of the usual cost. */
#define REPEATS_WEIGHT 4
/* A repeat that took a smaller share of the working time is not worth a sentence. */
#define REPEAT_SHARE_LEAST 0.001

/* The share of the transfers' time in which no kernel ran. */
static double exposed_share(const struct observation *seen)
{
	double hidden = seen->figures->transfers.overlapped;

	return isnan(hidden) ? 0 : 1 - hidden;
}

/* The repeats are of the whole run, and a live screen observes only its last part. */
static double cost_of_repeat(const struct observation *seen, const struct repeated_uploads *repeat)
{
	const struct site_row *row = site_table_find(&seen->run->by_site, repeat->site);

	if (!row || repeat->count < REPEATS_LEAST || seen->run->time.working_ns <= 0)
		return 0;
	return fmin(repeat->device_ns, (double)row->device_ns) * exposed_share(seen) *
	       share_of_working(seen, 1);
}

static void describe_repeat(const struct observation *seen, const struct repeated_uploads *repeat,
			    struct finding *finding)
{
	struct label size = units_bytes((int64_t)fmin(repeat->bytes / (double)repeat->count, 9e18));
	struct label time = units_time((int64_t)fmin(repeat->device_ns, 9e18));
	bool returns = repeat->kind == REPEAT_ROUND_TRIP;

	if (!*finding->cause)
		TEXT_SET(finding->cause,
			 returns ? "%s go to the host and back unchanged"
				 : "the same %s are uploaded again and again",
			 size.text);
	if (returns)
		TEXT_APPEND(finding->text,
			    "%" PRIu64 " times, %s were read%s and sent back unchanged%s (%s). ",
			    repeat->count, size.text, at_site(seen, repeat->earlier_site).text,
			    at_site(seen, repeat->site).text, time.text);
	else
		TEXT_APPEND(finding->text,
			    "The same %s were uploaded%s at least %" PRIu64 " more times%s (%s). ",
			    size.text, at_site(seen, repeat->site).text, repeat->count,
			    repeat->to_new_object ? ", to other buffers" : "", time.text);
	finding_add_site(finding, repeat->site, repeat->count,
			 returns ? "sent back" : "uploaded again");
}

static double describe_repeats(const struct observation *seen, struct finding *finding)
{
	enum { DESCRIBED_MOST = 3 };
	const struct repeat_figures *found = &seen->run->repeats;
	uint64_t compared = 0;
	double cost = 0;

	for (unsigned i = 0, described = 0; i < found->count && described < DESCRIBED_MOST; i++) {
		double own = cost_of_repeat(seen, &found->each[i]);

		if (own < REPEAT_SHARE_LEAST)
			continue;
		cost += own;
		compared += found->each[i].compared;
		described++;
		describe_repeat(seen, &found->each[i], finding);
	}
	TEXT_APPEND(finding->text,
		    "All bytes were compared for %" PRIu64 " of them, and samples for the rest.",
		    compared);
	return cost;
}

/* Large reads and writes in a loop, which a map would spare. */
static double cost_of_copy(const struct observation *seen, const struct site_row *row)
{
	if (!seen->segment->device.shares_host_memory || !row->copies_host_memory ||
	    row->calls < REPEATS_LEAST || row->bytes / (int64_t)row->calls < PAGEABLE_BYTES_LEAST ||
	    row->device != seen->device)
		return 0;
	return fmax(share_of_working(seen, row->device_ns), 0) * exposed_share(seen);
}

static bool find_copies(const struct observation *seen, struct finding *finding)
{
	const struct site_table *table = &seen->run->by_site;
	uint64_t count = 0;
	double bytes = 0;
	double cost = 0;

	finding->site_count = 0;
	for (unsigned i = 0; i < table->site_count; i++) {
		const struct site_row *row = &table->sites[i];
		double own = cost_of_copy(seen, row);

		if (!(own >= REPEAT_SHARE_LEAST))
			continue;
		cost += own;
		count += row->calls;
		bytes += (double)row->bytes;
		finding_add_site(finding, row->site, row->calls, "");
	}
	if (!seen->figures->kernels || !finding_claim(seen, finding, fmin(cost, 1)))
		return false;
	TEXT_SET(finding->cause,
		 "data is copied to and from a device that shares the host's memory");
	TEXT_SET(finding->text,
		 "This device shares the host's memory, yet %" PRIu64
		 " reads and writes copied %s. "
		 "With no kernel beside them, they took %s.",
		 count, units_bytes((int64_t)fmin(bytes, 9e18)).text,
		 amount_of(seen, (int64_t)(finding->cost * (double)seen->run->time.working_ns))
			 .text);
	finding->advice =
		"Map instead of copying: make the buffers with CL_MEM_ALLOC_HOST_PTR, fill "
		"and read them in place through a blocking clEnqueueMapBuffer, and unmap "
		"them before a kernel uses them. A device with memory of its own gains "
		"nothing from that.";
	return true;
}

/* Uploads that can be left out come first; what is then left to copy can be mapped. */
static bool find_redundant_transfers(const struct observation *seen, struct finding *finding)
{
	double needless = fmin(describe_repeats(seen, finding), 1);
	struct finding copies = *finding;
	bool has_copies = find_copies(seen, &copies);

	if (!matters(seen, REPEATS_WEIGHT * needless) && !(has_copies && needless > 0)) {
		*finding = copies;
		return has_copies;
	}
	finding->cost = has_copies ? fmax(needless, copies.cost) : needless;
	if (has_copies)
		TEXT_APPEND(finding->text,
			    " Reads and writes take %s of the working time in all, and on this "
			    "device, which shares the host's memory, maps would spare the others.",
			    units_percent(copies.cost).text);
	return true;
}

double cost_of_redundant_transfers(const struct observation *seen)
{
	struct finding finding = {0};

	return find_redundant_transfers(seen, &finding) ? finding.cost : 0;
}

const struct finding_kind repeat_findings[] = {
	{"redundant-transfers", WEIGHT_CAUSE, find_redundant_transfers,
	 .flags = RESTS_ON_CALLS | NOT_ABOUT_OVERLAP | NEEDS_WATCH | NEEDS_ALL_COMMANDS |
		  NEEDS_ACCESSES,
	 .sign = "Transfers of 256 KiB or more upload bytes that the device still has, send back "
		 "what was just read, or are copies on a device that shares the host's memory.",
	 .advice = "Upload what does not change once, before the loop, and keep its buffer. Leave "
		   "a kernel's result on the device, and give that buffer to the next kernel."},
	{0}};
