/* Findings that follow from the table of call sites, and from what is done with memory. */
#include "clgantt/analysis/findings/rules.h"

/* Fewer cheap calls from one place are no habit. */
enum { SMALL_CALLS_LEAST = 100 };
/* Released memory piles up if so many objects and bytes are held, and they double the peak. */
enum { HELD_OBJECTS_LEAST = 16 };
#define HELD_BYTES_LEAST (64 * MIB)
/* An upload that brings nothing new can simply be left out, so it matters from a quarter of the
 * cost. */
#define REPEATS_WEIGHT 4
/* A repeat that took a smaller share of the working time is not worth a sentence. */
#define REPEAT_SHARE_LEAST 0.005

static const char *call_of(const struct observation *seen, const struct site_row *row)
{
	const struct call_site *site = call_sites_find(seen->run->sites, row->site);

	return site ? site->call : row->site ? "a call" : "clFlush";
}

/* The working time leaves out the gaps between calls before the first kernel, so they are added. */
static double cost_of_small_calls(const struct observation *seen, const struct site_row *row)
{
	const struct small_calls *small = &row->small;
	int64_t counted_ns = MIN(row->device_ns, small->before_kernels_ns);

	if (small->count < SMALL_CALLS_LEAST)
		return 0;
	return fmin(ratio(small->ns, MAX(seen->run->time.working_ns, 1) + small->before_kernels_ns -
					     counted_ns),
		    1);
}

static void describe_small_calls(const struct observation *seen, const struct site_row *row,
				 struct finding *finding)
{
	static const char *const advice[SMALL_KINDS] = {
		[SMALL_ORDERING] = "Drop the markers and barriers that nothing needs. An in-order "
				   "queue keeps its order without them, and each command can give "
				   "an event of its own.",
		[SMALL_FLUSH] = "Call clFlush once after a batch of commands, not after each.",
		[SMALL_KERNEL_MAKING] =
			"Make each kernel once, before the loop, and only set its arguments there. "
			"In PyOpenCL, program.name makes a new kernel each time: keep it in a "
			"variable."};
	const struct small_calls *small = &row->small;
	bool moves = small->kind == SMALL_TRANSFER;
	uint64_t count = moves && small->count < row->calls * 9 / 10 ? small->count : row->calls;

	TEXT_SET(finding->cause, "%" PRIu64 " %scalls of %.60s add up", count,
		 moves ? "small " : "", call_of(seen, row));
	TEXT_SET(finding->text, "%" PRIu64 " calls of %s%s", count, call_of(seen, row),
		 at_site(seen, row->site).text);
	if (moves)
		TEXT_APPEND(finding->text, " moved %s each, and",
			    units_bytes(small->bytes / (int64_t)small->count).text);
	TEXT_APPEND(finding->text, " took %s with no kernel running, %s for each%s.",
		    units_time(small->ns).text, units_time(small->ns / (int64_t)small->count).text,
		    small->kind == SMALL_KERNEL_MAKING
			    ? ", with the host's code up to its next call"
			    : "");
	if (advice[small->kind])
		finding->advice = advice[small->kind];
}

static bool find_small_calls(const struct observation *seen, struct finding *finding)
{
	const struct site_table *table = &seen->run->by_site;
	const struct site_row *end = table->sites + table->site_count;
	const struct site_row *worst = NULL;
	double cost = 0;

	if (!table->site_count)
		return false;
	for (const struct site_row *row = table->sites; row < end; row++)
		if (cost_of_small_calls(seen, row) > (worst ? cost_of_small_calls(seen, worst) : 0))
			worst = row;
	if (!worst)
		return false;
	finding_add_site(finding, worst->site, worst->calls, "");
	for (const struct site_row *row = table->sites; row < end; row++) {
		double own =
			row->small.kind == worst->small.kind ? cost_of_small_calls(seen, row) : 0;

		cost += own;
		if (row != worst && own >= SITE_SHARE_LEAST * cost_of_small_calls(seen, worst))
			finding_add_site(finding, row->site, row->calls, "");
	}
	describe_small_calls(seen, worst, finding);
	return finding_claim(seen, finding, fmin(cost, 1));
}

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
			    "The same %s were uploaded%s %" PRIu64 " more times%s (%s). ",
			    size.text, at_site(seen, repeat->site).text, repeat->count,
			    repeat->to_new_object ? ", to other buffers" : "", time.text);
	finding_add_site(finding, repeat->site, repeat->count,
			 returns ? "sent back" : "uploaded again");
}

static double describe_repeats(const struct observation *seen, struct finding *finding)
{
	enum { DESCRIBED_MOST = 3 };
	const struct repeat_figures *repeats = &seen->run->repeats;
	uint64_t compared = 0;
	double cost = 0;

	for (unsigned i = 0, described = 0; i < repeats->count && described < DESCRIBED_MOST; i++) {
		double own = cost_of_repeat(seen, &repeats->each[i]);

		if (own < REPEAT_SHARE_LEAST)
			continue;
		cost += own;
		compared += repeats->each[i].compared;
		described++;
		describe_repeat(seen, &repeats->each[i], finding);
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
	double repeats = fmin(describe_repeats(seen, finding), 1);
	struct finding copies = *finding;
	bool has_copies = find_copies(seen, &copies);

	if (!matters(seen, REPEATS_WEIGHT * repeats) && !(has_copies && repeats > 0)) {
		*finding = copies;
		return has_copies;
	}
	finding->cost = has_copies ? fmax(repeats, copies.cost) : repeats;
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

/* A program that waits in clFinish for the same number of launches each time means to do so. */
static bool waits_for_backlog(const struct site_row *row)
{
	const struct long_waits *waits = &row->long_waits;

	return waits->count >= REPEATS_LEAST &&
	       (row->kind == COMMAND_TRANSFER || waits->most_launches > 2 * waits->fewest_launches);
}

static bool describe_long_waits(const struct observation *seen, struct finding *finding)
{
	const struct site_table *table = &seen->run->by_site;

	for (unsigned i = 0; i < table->site_count; i++) {
		const struct site_row *row = &table->sites[i];
		const struct long_waits *waits = &row->long_waits;

		if (!waits_for_backlog(row))
			continue;
		TEXT_SET(finding->cause, "%.60s waits for about %" PRIu64 " launches each time",
			 call_of(seen, row), waits->launches / waits->count);
		TEXT_SET(finding->text,
			 "%" PRIu64 " times, %s%s held the host for %s on average, while about "
			 "%" PRIu64 " launches ran that it had enqueued ahead.",
			 waits->count, call_of(seen, row), at_site(seen, row->site).text,
			 units_time(waits->ns / (int64_t)waits->count).text,
			 waits->launches / waits->count);
		if (row->kind == COMMAND_TRANSFER)
			TEXT_APPEND(finding->text, " The transfer itself takes %s.",
				    units_time(row->device_ns / (int64_t)row->calls).text);
		TEXT_APPEND(finding->text,
			    " That delays the result, and loses the device no time.");
		finding_add_site(finding, row->site, waits->count, "");
		return true;
	}
	return false;
}

static bool find_backlog(const struct observation *seen, struct finding *finding)
{
	const struct memory_figures *memory = &seen->run->memory;
	bool waits = describe_long_waits(seen, finding);

	if (!memory->known || memory->held.objects < HELD_OBJECTS_LEAST ||
	    memory->held.bytes < HELD_BYTES_LEAST ||
	    memory->peak_bytes / 2 < memory->peak_owned_bytes)
		return waits;
	TEXT_SET(finding->cause, "%s of released memory pile up behind queued commands",
		 units_bytes(memory->held.bytes).text);
	TEXT_APPEND(finding->text,
		    "%sAt one time, queued commands held %" PRIu64 " memory objects that the "
		    "program had released. That raised the peak of memory from %s to %s, unless "
		    "the driver allocates an object only when a command needs it.",
		    waits ? " " : "", memory->held.objects,
		    units_bytes(memory->peak_owned_bytes).text,
		    units_bytes(memory->peak_bytes).text);
	finding_add_site(finding, memory->held.site, memory->held.objects, "made");
	return true;
}

const struct finding_kind site_findings[] = {
	{"small-calls", WEIGHT_CAUSE, find_small_calls,
	 .flags = RESTS_ON_CALLS | NEEDS_WATCH | NEEDS_ALL_COMMANDS,
	 .sign = "A hundred or more cheap calls from one place keep kernels from running: "
		 "transfers of up to 16 KiB in a row, markers, flushes, or making kernels.",
	 .advice =
		 "Gather the data in one array on the host, and move it with one call. "
		 "clEnqueueWriteBufferRect and clEnqueueReadBufferRect move padded rows at once."},
	{"redundant-transfers", WEIGHT_CAUSE, find_redundant_transfers,
	 .flags = RESTS_ON_CALLS | NEEDS_WATCH | NEEDS_ALL_COMMANDS | NEEDS_ACCESSES,
	 .sign = "Transfers of 256 KiB or more upload bytes that the device still has, send back "
		 "what was just read, or are copies on a device that shares the host's memory.",
	 .advice = "Upload what does not change once, before the loop, and keep its buffer. Leave "
		   "a kernel's result on the device, and give that buffer to the next kernel."},
	{"backlog", WEIGHT_WARNING, find_backlog, .flags = NEEDS_WATCH,
	 .sign = "The host runs far ahead. Again and again a blocking transfer waits 250 ms for "
		 "256 launches or more, or clFinish does for a number that varies; or released "
		 "memory objects, 64 MiB or more, double the peak.",
	 .advice = "An enqueue returns long before its command has run. If the delay or the memory "
		   "matters, keep the host only a little ahead: take an event every few launches, "
		   "and wait for the one before the last."},
	{0}};
