/* Compares each command's accesses with those of the open commands that it does not come after. */
#include "clgantt/analysis/bugs/races.h"

#include "clgantt/analysis/thresholds.h"
#include "clgantt/base/heap.h"

#include <stdlib.h>
#include <string.h>

/* Commands are indexed by their memory objects, so that each is compared with few. */
enum { BUCKETS = 251 };
/* A command that races with more has been reported often enough. */
enum { RACES_PER_COMMAND = 64 };

struct races {
	struct happens_before *graph;
	const struct call_sites *sites;
	const struct suppressions *suppressions;
	/* For each name and site that has been asked about: 1 for no, 2 for yes. */
	struct id_map suppressed;
	struct record_set readers[BUCKETS], writers[BUCKETS];
	struct record_set unordered; /* with the newest command; most often it stays empty */
	/*
	 * A user event may be set after the host has waited for the other command. Such a pair is
	 * judged once that moment has passed; the value is made by held_pair.
	 */
	struct heap held;
	struct race_figures figures;
};

struct conflict {
	const struct access *accesses[2]; /* NULL if there is none */
	enum race_strength strength;
};

struct races *races_new(struct happens_before *graph, const struct call_sites *sites,
			const struct suppressions *suppressions)
{
	struct races *races = memory_zeroed(1, sizeof(*races));

	races->graph = graph;
	races->sites = sites;
	races->suppressions = suppressions;
	races->suppressed.value_size = sizeof(uint8_t);
	return races;
}

void races_free(struct races *races)
{
	id_map_clear(&races->suppressed);
	heap_free(&races->held);
	for (int strength = 0; strength < RACE_STRENGTH_COUNT; strength++)
		free(races->figures.by_strength[strength].pairs);
	free(races);
}

/* A command buffer's accesses are those of its kernels. */
static bool is_kernel(const struct node *node)
{
	return node->kind != COMMAND_TRANSFER;
}

static bool has_sure_write(const struct access *a, const struct access *b)
{
	return a->mode == ACCESS_WRITE || b->mode == ACCESS_WRITE;
}

static bool have_own_parts(const struct access *a, const struct access *b)
{
	return a->indexed_width && b->indexed_width &&
	       (a->indexed_start >= b->indexed_start + b->indexed_width ||
		b->indexed_start >= a->indexed_start + a->indexed_width);
}

/*
 * Of two accesses that conflict: whether one is a sure write and the other is declared a read. Two
 * kernels that both write a buffer most often have a part each. An SVM pointer tells where a
 * kernel's part begins, but not where it ends.
 */
static bool kernels_race(const struct access *a, const struct access *b)
{
	return (a->mode == ACCESS_READ || b->mode == ACCESS_READ) && has_sure_write(a, b) &&
	       !have_own_parts(a, b) &&
	       ((a->memory != MEMORY_SVM && b->memory != MEMORY_SVM) || a->start == b->start);
}

static bool part_lies_in(const struct access *given, const struct access *moved)
{
	return given->indexed_width &&
	       access_covers(moved, &(struct access){given->object, given->indexed_start,
						     given->indexed_width, .rows = 1, .slices = 1});
}

static bool kernel_and_transfer_race(const struct access *given, const struct access *moved,
				     bool tiled)
{
	return has_sure_write(given, moved) &&
	       (access_covers(moved, given) || (tiled && part_lies_in(given, moved)));
}

/* The strongest between two commands. */
static struct conflict conflict_of(const struct node *earlier, const struct node *later, bool tiled)
{
	struct conflict found = {{NULL}};

	for (const struct access *a = earlier->accesses;
	     a < earlier->accesses + earlier->access_count; a++)
		for (const struct access *b = later->accesses;
		     b < later->accesses + later->access_count; b++) {
			if (!access_conflict_is_shown(a, b))
				continue;
			if (is_kernel(earlier) && is_kernel(later) ? kernels_race(a, b)
			    : is_kernel(earlier)
				    ? kernel_and_transfer_race(a, b, tiled)
				    : !is_kernel(later) || kernel_and_transfer_race(b, a, false))
				return (struct conflict){{a, b}, RACE_CERTAIN};
			if (!found.accesses[0])
				found = (struct conflict){{a, b}, RACE_POSSIBLE};
		}
	return found;
}

/*
 * Whether launches with global offsets make up a transfer's range exactly, at one element for each
 * work-item. The transfer then takes all that each of them was given to work on.
 */
static bool is_tiled(struct races *races, struct record_set *others, const struct node *transfer)
{
	struct happens_before *graph = races->graph;

	for (const struct access *moved = transfer->accesses;
	     moved < transfer->accesses + transfer->access_count; moved++) {
		uint64_t bytes = 0;
		bool offset = false;

		FOR_EACH_RECORD (number, others, graph->now) {
			struct access_list given =
				node_accesses(&graph->nodes[number % WINDOW_RECORDS]);

			for (const struct access *each = given.each;
			     each < given.each + given.count; each++)
				if (!each->is_precaution && part_lies_in(each, moved)) {
					bytes += each->indexed_width;
					offset |= each->indexed_start > each->start;
				}
		}
		if (offset && bytes == moved->width)
			return true;
	}
	return false;
}

static bool is_suppressed(struct races *races, const struct node *node, bool certain)
{
	if (!races->suppressions)
		return false;

	uint8_t *answer =
		id_map_add(&races->suppressed, id_map_hash(2U * node->site + certain, node->name));

	if (!*answer)
		*answer = 1 + site_is_suppressed(races->suppressions, races->sites, node->site,
						 certain ? "race" : "possible-race",
						 is_kernel(node) ? node->name : NULL);
	return *answer == 2;
}

static struct race_side side_of(const struct node *node, const struct access *access)
{
	return (struct race_side){node->name, node->site, node->lane, node->kind, access->mode};
}

static bool is_same_side(const struct race_side *a, const struct race_side *b)
{
	return a->site == b->site && strcmp(a->name, b->name) == 0;
}

static bool is_same_pair(const struct race_side *a, const struct race_side *b)
{
	return (is_same_side(&a[0], &b[0]) && is_same_side(&a[1], &b[1])) ||
	       (is_same_side(&a[0], &b[1]) && is_same_side(&a[1], &b[0]));
}

static void report(struct races *races, const struct node *earlier, const struct node *later,
		   struct conflict conflict)
{
	struct race_list *list = &races->figures.by_strength[conflict.strength];
	const struct access *a = conflict.accesses[0];
	const struct access *b = conflict.accesses[1];

	if (!a || !b)
		return;

	struct race_pair pair = {
		{side_of(earlier, a), side_of(later, b)},
		MIN(a->width * a->rows * a->slices, b->width * b->rows * b->slices),
		a->site,
		a->memory};
	unsigned at = 0;

	while (at < list->count && !is_same_pair(list->pairs[at].sides, pair.sides))
		at++;
	list->more |= at == RACE_PAIRS_MAX;
	if (at == RACE_PAIRS_MAX)
		return;
	if (at == list->count) {
		list->pairs = memory_resize(list->pairs, ++list->count, sizeof(pair));
		list->pairs[at] = pair;
	}
	list->pairs[at].count++;
}

static int64_t held_pair(const struct node *earlier, const struct node *later, bool tiled)
{
	return (int64_t)((later->number * WINDOW_RECORDS + later->number - earlier->number) * 2 +
			 tiled);
}

void races_settle(struct races *races, int64_t until_ns)
{
	struct timed due;

	while (heap_pop_due(&races->held, until_ns, &due)) {
		uint64_t number = (uint64_t)due.value / 2 / WINDOW_RECORDS;
		const struct node *later = happens_before_node(races->graph, number);
		const struct node *earlier = happens_before_node(
			races->graph, number - (uint64_t)due.value / 2 % WINDOW_RECORDS);

		if (earlier && later && earlier->known_ns > later->gate_ns &&
		    later->known_ns > earlier->gate_ns)
			report(races, earlier, later, conflict_of(earlier, later, due.value % 2));
	}
}

/* The open commands that it does not come after, and that may use the same memory. */
static void find_unordered(struct races *races, struct node *node)
{
	struct record_set *unordered = &races->unordered;
	struct record_set *open = &races->graph->open;
	uint64_t now = races->graph->now;

	if (unordered->used)
		*unordered = (struct record_set){0};
	for (const struct access *access = node->accesses;
	     access < node->accesses + node->access_count; access++) {
		struct record_set *readers = &races->readers[access->object % BUCKETS];
		struct record_set *writers = &races->writers[access->object % BUCKETS];

		if (access->is_precaution)
			continue;
		record_set_gather(unordered, writers, open, node->ancestors, now);
		if (access->mode != ACCESS_READ && readers->used)
			record_set_gather(unordered, readers, open, node->ancestors, now);
		record_set_add(access->mode == ACCESS_READ ? readers : writers, now);
	}
}

/* Whether a user event may still hold `node` back as `newest` is enqueued. */
static bool is_gated(const struct node *node, const struct node *newest)
{
	return node->gate_ns != NO_TIME && node->gate_ns + ORDER_SLACK_NS >= newest->called_ns;
}

/* Whether a kernel may leave its result there. Code that was not read is not taken to print. */
static bool may_take_result(const struct access *access)
{
	if (access->memory == MEMORY_OUTPUT)
		return access->mode == ACCESS_MAY_WRITE;
	return access->memory == MEMORY_VARIABLES ||
	       (access->mode != ACCESS_READ && !access->is_precaution);
}

/* A kernel that can leave a result in only one argument is taken to write it. */
static void find_only_result(struct node *node)
{
	struct access *result = NULL;

	if (node->kind != COMMAND_KERNEL || node->flags & COMMAND_ACCESSES_UNKNOWN)
		return;
	for (struct access *each = node->accesses; each < node->accesses + node->access_count;
	     each++) {
		if (may_take_result(each) && result)
			return;
		result = may_take_result(each) ? each : result;
	}
	if (result && result->mode == ACCESS_MAY_WRITE && result->memory < MEMORY_VARIABLES)
		result->mode = ACCESS_WRITE;
}

void races_check(struct races *races, struct node *node)
{
	struct happens_before *graph = races->graph;
	struct record_set *unordered = &races->unordered;

	find_only_result(node);
	find_unordered(races, node);
	if (!unordered->used)
		return;

	/* Commands before a possible race's earlier side are reported only for a certain race. */
	struct record_set covered = {0};
	bool tiled = !is_kernel(node) && is_tiled(races, unordered, node);
	unsigned found = 0;

	FOR_EACH_RECORD (number, unordered, graph->now) {
		struct node *earlier = &graph->nodes[number % WINDOW_RECORDS];
		struct conflict conflict = conflict_of(earlier, node, tiled);
		bool certain = conflict.strength == RACE_CERTAIN;
		bool gated = is_gated(earlier, node);

		if (!conflict.accesses[0] ||
		    (!certain && (found >= RACES_PER_COMMAND ||
				  record_set_before(&covered, number + 1, graph->now) == number)))
			continue;
		if (is_suppressed(races, earlier, certain) || is_suppressed(races, node, certain)) {
			races->figures.suppressed++;
			continue;
		}
		if (!gated && !is_gated(node, node))
			report(races, earlier, node, conflict);
		else if (races->held.count < WINDOW_RECORDS * (size_t)RACES_PER_COMMAND)
			heap_push(&races->held, MAX(earlier->gate_ns, node->gate_ns),
				  held_pair(earlier, node, tiled));
		found++;
		/* A user event may yet put `earlier` after `node`, but not its ancestors. */
		if (gated)
			continue;

		struct record_set ancestors = happens_before_ancestors(graph, earlier);

		if (certain)
			record_set_subtract(unordered, &ancestors, graph->now);
		else
			record_set_unite(&covered, &ancestors, graph->now);
	}
}

void races_read(const struct races *races, struct race_figures *figures)
{
	*figures = races->figures;
	figures->forgotten = races->graph->forgotten;
}
