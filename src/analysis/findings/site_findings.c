/* Findings that the host makes too many cheap calls, or runs too far ahead. */
#include "clgantt/analysis/findings/rules.h"

/* Fewer cheap calls from one place are no habit. */
enum { SMALL_CALLS_LEAST = 100 };
/* Released memory piles up if so many objects and bytes are held, and they double the peak. */
enum { HELD_OBJECTS_LEAST = 16 };
#define HELD_BYTES_LEAST (64 * MIB)
/* If a library does more than this for each new kernel, that is likely other work. */
#define BINDING_MOST_NS (2 * MS)

static const char *call_of(const struct observation *seen, const struct site_row *row)
{
	const struct call_site *site = call_sites_find(seen->run->sites, row->site);

	return site ? site->call : row->site ? "a call" : "clFlush";
}

static bool are_on_one_line(const struct call_site *a, const struct call_site *b)
{
	return a && b && a->line && a->line == b->line && strcmp(a->file, b->file) == 0;
}

/* The host's code that follows most of a site's calls; NULL if no one stretch of code does. */
static const struct host_code_row *code_after(const struct site_table *table, uint16_t site,
					      uint64_t calls)
{
	for (unsigned i = 0; i < table->code_count; i++)
		if (table->code[i].after == site && 2 * table->code[i].count > calls)
			return &table->code[i];
	return NULL;
}

/*
 * Bindings such as PyOpenCL's do most of their work for a new kernel after the call. That is the
 * code from there to the launch, as long as the program itself stays on one line.
 */
static int64_t binding_ns(const struct observation *seen, const struct site_row *making)
{
	enum { STEPS_MOST = 8 };
	const struct site_table *table = &seen->run->by_site;
	const struct call_site *line = call_sites_find(seen->run->sites, making->site);
	const struct site_row *row = making;
	int64_t idle_ns = 0;

	for (int step = 0; step < STEPS_MOST && row && row->kind == COMMAND_SETUP; step++) {
		const struct host_code_row *code = code_after(table, row->site, making->calls);

		if (!code || code->before == making->site ||
		    !are_on_one_line(line, call_sites_find(seen->run->sites, code->before)))
			break;
		idle_ns = MIN(idle_ns + code->idle_ns, INT64_MAX / 4);
		row = site_table_find(table, code->before);
	}
	return idle_ns / (int64_t)making->calls <= BINDING_MOST_NS ? idle_ns : 0;
}

static int64_t lost_ns(const struct observation *seen, const struct site_row *row)
{
	if (row->small.count < SMALL_CALLS_LEAST)
		return 0;
	return row->small.ns + (row->small.kind == SMALL_KERNEL_MAKING ? binding_ns(seen, row) : 0);
}

/* The working time leaves out the gaps between calls before the first kernel, so they are added. */
static double cost_of_row(const struct observation *seen, const struct site_row *row)
{
	int64_t gaps_ns = MAX(row->small.before_kernels_ns - row->device_ns, 0);

	return fmin(ratio(lost_ns(seen, row), MAX(seen->run->time.working_ns, 1) + gaps_ns), 1);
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
	int64_t time_ns = lost_ns(seen, row);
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
		    units_time(time_ns).text, units_time(time_ns / (int64_t)small->count).text,
		    time_ns > small->ns ? ", with what that line then does up to the launch" : "");
	if (advice[small->kind])
		finding->advice = advice[small->kind];
}

/* The site whose small calls lose most time; NULL if none loses any. */
static const struct site_row *worst_row(const struct observation *seen)
{
	const struct site_table *table = &seen->run->by_site;
	const struct site_row *worst = NULL;

	for (unsigned i = 0; i < table->site_count; i++)
		if (lost_ns(seen, &table->sites[i]) > (worst ? lost_ns(seen, worst) : 0))
			worst = &table->sites[i];
	return worst;
}

/* Calls of the worst one's kind have the same cure, so they count together. */
static bool find_small_calls(const struct observation *seen, struct finding *finding)
{
	const struct site_table *table = &seen->run->by_site;
	const struct site_row *worst = worst_row(seen);
	double cost = 0;
	double of_whole = 0;

	if (!worst)
		return false;
	finding_add_site(finding, worst->site, worst->calls, "");
	for (unsigned i = 0; i < table->site_count; i++) {
		const struct site_row *row = &table->sites[i];
		double own = row->small.kind == worst->small.kind ? cost_of_row(seen, row) : 0;

		cost += own;
		of_whole += own > 0 ? ratio(lost_ns(seen, row), seen->run->time.total_ns) : 0;
		if (row != worst && own >= SITE_SHARE_LEAST * cost_of_row(seen, worst))
			finding_add_site(finding, row->site, row->calls, "");
	}
	describe_small_calls(seen, worst, finding);
	finding->cost = fmin(cost, 1);
	return cost >= COST_LEAST && of_whole >= COST_OF_WHOLE_LEAST;
}

double cost_of_small_calls(const struct observation *seen, enum small_kind kind)
{
	const struct site_row *worst = worst_row(seen);
	struct finding finding = {0};

	if (!worst || (kind != SMALL_KINDS && kind != worst->small.kind) || is_incomplete(seen) ||
	    !find_small_calls(seen, &finding))
		return 0;
	return finding.cost * (1 - ratio(worst->small.before_kernels_ns, lost_ns(seen, worst)));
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
	 .flags = RESTS_ON_CALLS | NOT_ABOUT_OVERLAP | NEEDS_WATCH | NEEDS_ALL_COMMANDS,
	 .sign = "A hundred or more cheap calls from one place keep kernels from running: "
		 "transfers of up to 16 KiB in a row, markers, flushes, or making kernels.",
	 .advice =
		 "Gather the data in one array on the host, and move it with one call. "
		 "clEnqueueWriteBufferRect and clEnqueueReadBufferRect move padded rows at once."},
	{"backlog", WEIGHT_WARNING, find_backlog, .flags = NEEDS_WATCH,
	 .sign = "The host runs far ahead. Again and again a blocking transfer waits 250 ms for "
		 "256 launches or more, or clFinish does for a number that varies; or released "
		 "memory objects, 64 MiB or more, double the peak.",
	 .advice = "An enqueue returns long before its command has run. If the delay or the memory "
		   "matters, keep the host only a little ahead: take an event every few launches, "
		   "and wait for the one before the last."},
	{0}};
