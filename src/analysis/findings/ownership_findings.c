/* Findings that memory or a kernel was used out of turn, and that objects leak. */
#include "clgantt/analysis/findings/rules.h"

static bool is_of(const struct misuse *misuse, enum misuse_kind first, enum misuse_kind last)
{
	return misuse->kind >= first && misuse->kind <= last;
}

/* Of these kinds, the most frequent that has a name, or else any; NULL if there is none. */
static const struct misuse *worst_of(const struct observation *seen, enum misuse_kind first,
				     enum misuse_kind last)
{
	const struct misuses *misuses = &ownership_of(seen)->misuses;
	const struct misuse *worst = NULL;

	for (const struct misuse *each = misuses->each; each < misuses->each + misuses->count;
	     each++)
		if (is_of(each, first, last) &&
		    (!worst || (*each->name && (!*worst->name || each->count > worst->count))))
			worst = each;
	return worst;
}

static const char *name_of(const struct misuse *misuse)
{
	return *misuse->name ? misuse->name : "a command";
}

/* `other` is the label of its second site. */
static void add_sites(struct finding *finding, const struct misuse *misuse, const char *other)
{
	finding_add_site(finding, misuse->sites[0], misuse->count, *other ? misuse->name : "");
	if (misuse->sites[1] != misuse->sites[0])
		finding_add_site(finding, misuse->sites[1], misuse->count, other);
}

/* Lists the sites, beginning with those of the misuse that the text describes. */
static void add_all_sites(const struct observation *seen, const struct misuse *worst,
			  enum misuse_kind first, enum misuse_kind last, const char *other,
			  struct finding *finding)
{
	const struct misuses *misuses = &ownership_of(seen)->misuses;
	uint64_t more = 0;

	add_sites(finding, worst, other);
	for (const struct misuse *each = misuses->each; each < misuses->each + misuses->count;
	     each++)
		if (each != worst && is_of(each, first, last)) {
			add_sites(finding, each, other);
			more += each->count;
		}
	if (more)
		TEXT_APPEND(finding->text, " The like was seen %s more.", how_often(more).text);
}

static bool find_shared_kernel(const struct observation *seen, struct finding *finding)
{
	const struct misuse *worst = worst_of(seen, MISUSE_SHARED_KERNEL, MISUSE_SHARED_KERNEL);

	if (!worst)
		return false;
	TEXT_SET(finding->cause, "threads OVERWRITE each other's arguments of %s", name_of(worst));
	TEXT_SET(finding->text,
		 "One thread set argument %" PRIu64 " of %s, another gave it a different value, "
		 "and then the first launched it%s. That was seen %s.",
		 worst->amount, name_of(worst), at_site(seen, worst->sites[0]).text,
		 how_often(worst->count).text);
	add_all_sites(seen, worst, MISUSE_SHARED_KERNEL, MISUSE_SHARED_KERNEL, "the other thread",
		      finding);
	return true;
}

static bool find_host_memory_in_use(const struct observation *seen, struct finding *finding)
{
	const struct misuse *worst = worst_of(seen, MISUSE_SOURCE_CHANGED, MISUSE_SOURCE_FREED);

	if (!worst)
		return false;

	const char *verb = worst->kind == MISUSE_SOURCE_FREED ? "freed" : "changed or freed";

	TEXT_SET(finding->cause, "the host %s memory that an upload was STILL USING", verb);
	TEXT_SET(finding->text,
		 "%s%s was given %s of the host's memory, and did not block. The host %s that "
		 "memory before it could know that the transfer had ended, so the device may have "
		 "got other data. That was seen %s.",
		 *worst->name ? worst->name : "An upload", at_site(seen, worst->sites[0]).text,
		 units_bytes((int64_t)worst->amount).text, verb, how_often(worst->count).text);
	add_all_sites(seen, worst, MISUSE_SOURCE_CHANGED, MISUSE_SOURCE_FREED, "", finding);
	return true;
}

static bool find_still_mapped(const struct observation *seen, struct finding *finding)
{
	const struct misuse *worst =
		worst_of(seen, MISUSE_MAPPED_FOR_READING, MISUSE_MAPPED_FOR_WRITING);

	if (!worst)
		return false;

	bool for_reading = worst->kind == MISUSE_MAPPED_FOR_READING;
	const char *verb = for_reading ? "writes" : "uses";

	TEXT_SET(finding->cause, "%s %s memory that is STILL MAPPED", name_of(worst), verb);
	TEXT_SET(finding->text, "%s of memory was mapped for %s%s, and not unmapped before ",
		 units_bytes((int64_t)worst->amount).text, for_reading ? "reading" : "writing",
		 at_site(seen, worst->sites[1]).text);
	TEXT_APPEND(finding->text,
		    "%s%s, which %s it. The specification leaves the result undefined: where the "
		    "mapping is a copy, one side sees stale data. That happened %s.",
		    name_of(worst), at_site(seen, worst->sites[0]).text, verb,
		    how_often(worst->count).text);
	add_all_sites(seen, worst, MISUSE_MAPPED_FOR_READING, MISUSE_MAPPED_FOR_WRITING, "the map",
		      finding);
	return true;
}

/* A program that builds up its result looks the same as one that leaks. */
static bool find_leak(const struct observation *seen, struct finding *finding)
{
	const struct ownership *state = ownership_of(seen);
	uint64_t live[OBJECT_KIND_COUNT] = {0};
	char list[320] = "";

	if (!state->leak_count)
		return false;
	for (const struct leak *leak = state->leaks; leak < state->leaks + state->leak_count;
	     leak++) {
		live[leak->kind] += leak->live;
		finding_add_site(finding, leak->site, leak->live, object_names[leak->kind]);
	}
	for (enum object_kind kind = 0; kind < OBJECT_KIND_COUNT; kind++)
		if (live[kind])
			TEXT_APPEND(list, "%s%" PRIu64 " %s", *list ? ", " : "", live[kind],
				    object_names[kind]);
	TEXT_SET(finding->cause, "the program keeps ever more %s, which may be a leak",
		 object_names[state->leaks->kind]);
	TEXT_SET(finding->text,
		 "%s were never released, and their number grew with the work done. That is a "
		 "leak, unless the program keeps them on purpose, as its results or a cache.",
		 list);
	return true;
}

const struct finding_kind ownership_findings[] = {
	{"shared-kernel", WEIGHT_ALARM, find_shared_kernel, .flags = IS_URGENT | NEEDS_WATCH,
	 .sign = "A thread sets a kernel's argument, another gives it a different value before any "
		 "launch, and both go on to launch that kernel.",
	 .advice = "Give each thread its own cl_kernel, from clCreateKernel or clCloneKernel. Or "
		   "hold one lock from the first clSetKernelArg until the enqueue has returned."},
	{"host-memory-in-use", WEIGHT_ALARM, find_host_memory_in_use,
	 .flags = IS_URGENT | NEEDS_WATCH | NEEDS_UPLOADS,
	 .sign = "Sampled bytes of a non-blocking upload's source have changed, or cannot be read, "
		 "before any wait, status query or callback could have told the host of its end.",
	 .advice =
		 "Wait for the upload's event before you change or free its source, or free it in "
		 "that event's callback. Or give each upload in flight its own memory, or make "
		 "the upload blocking."},
	{"still-mapped", WEIGHT_ALARM, find_still_mapped,
	 .flags = IS_URGENT | NEEDS_WATCH | NEEDS_ACCESSES,
	 .sign = "Between a map and its unmap, a command writes the mapped bytes, or uses bytes "
		 "that "
		 "are mapped for writing. Of a kernel's argument, all must be mapped.",
	 .advice = "Enqueue the unmap before that command, and map again after it. For a result "
		   "that the host reads often, clEnqueueReadBuffer needs no unmap."},
	{"leak", WEIGHT_WARNING, find_leak, .flags = NEEDS_WATCH,
	 .sign = "By the program's own retains and releases, 100 or more events, memory objects, "
		 "kernels, queues, programs, contexts, mappings, SVM or USM allocations from one "
		 "place are alive, and their number grew with the work; it takes 1000 before the "
		 "program has exited. What is merely unreleased at exit is no leak.",
	 .advice = "Release, unmap or free each once you no longer need it; the driver keeps an "
		   "object for any command that still uses it. Pass NULL for an event that you do "
		   "not use. If you keep them on purpose, name the site in a file for --suppress."},
	{0}};
