/* Weighs each call site by the time that its calls or commands took. */
#include "clgantt/analysis/figures/run_figures.h"

#include "clgantt/analysis/thresholds.h"

struct role_use {
	enum site_role role;
	struct site_use use;
};

struct queue_sites {
	uint16_t made, last_barrier;
	bool has_kernel;
};

static void add_use(struct site_stats *stats, enum site_role role, uint16_t site, int64_t weight_ns)
{
	if (!site)
		return;
	stats->uses.value_size = sizeof(struct role_use);

	struct role_use *entry = id_map_add(&stats->uses, (uint64_t)role << 16 | site);

	entry->role = role;
	entry->use = (struct site_use){site, entry->use.count + 1,
				       entry->use.weight_ns + (double)MAX(weight_ns, 1)};
}

static struct queue_sites *queue_of(struct site_stats *stats, const struct ordered *ordered,
				    unsigned lane)
{
	stats->queues.value_size = sizeof(struct queue_sites);
	return id_map_add(&stats->queues, queue_key(ordered->device->index, lane));
}

static void add_work(struct site_stats *stats, const struct ordered *ordered, int64_t length_ns)
{
	const struct command *command = &ordered->command;
	struct queue_sites *queue = queue_of(stats, ordered, command->queue);
	enum blocker blocker = command->readiness.blocker;

	if (blocker == BLOCKER_BARRIER)
		add_use(stats, SITES_OF_DEPENDENCIES, queue->last_barrier, length_ns);
	else if (blocker == BLOCKER_EVENT || blocker == BLOCKER_USER_EVENT)
		add_use(stats, SITES_OF_DEPENDENCIES,
			command->flags & COMMAND_HAS_WAIT_LIST ? command->site
							       : queue->last_barrier,
			length_ns);
	else if (blocker == BLOCKER_FLUSH)
		add_use(stats, SITES_OF_UNFLUSHED, command->site, length_ns);
	if (command->kind == COMMAND_TRANSFER)
		add_use(stats, SITES_OF_TRANSFERS, command->site, length_ns);
	if (command->flags & COMMAND_PAGEABLE)
		add_use(stats, SITES_OF_PAGEABLE, command->site, length_ns);
	if (command->kind != COMMAND_KERNEL)
		return;
	add_use(stats, SITES_OF_KERNELS, command->site, length_ns);
	if (!queue->has_kernel)
		add_use(stats, SITES_OF_QUEUES, queue->made, 1);
	if (stats->has_kernel && command->queued_ns != NO_TIME)
		add_use(stats, SITES_AFTER_HOST, command->site,
			command->queued_ns - stats->last_enqueue_ns);
	stats->has_kernel = queue->has_kernel = true;
	stats->last_enqueue_ns =
		command->queued_ns == NO_TIME ? stats->last_enqueue_ns : command->queued_ns;
}

void site_stats_add(struct site_stats *stats, const struct ordered *ordered)
{
	const struct command *command = &ordered->command;

	if (!command->site)
		return;

	int64_t length_ns = command_placed(command) ? span_length(command_span(command)) : 0;

	if (command_is_work(command))
		add_work(stats, ordered, length_ns);
	else if (command->kind == COMMAND_BARRIER ||
		 (command->kind == COMMAND_MARKER && command->flags & COMMAND_HAS_WAIT_LIST))
		queue_of(stats, ordered, command->queue)->last_barrier = command->site;
	else if (command->kind == COMMAND_SETUP && command->host_queue &&
		 !queue_of(stats, ordered, command->host_queue - 1U)->made)
		queue_of(stats, ordered, command->host_queue - 1U)->made = command->site;
	if (!stats->has_kernel)
		return;
	if (ordered->held_host)
		add_use(stats, SITES_OF_WAITS, command->site, length_ns);
	else if (command->kind == COMMAND_BUILD || command->kind == COMMAND_SETUP)
		add_use(stats, command->kind == COMMAND_BUILD ? SITES_OF_BUILDS : SITES_OF_SETUP,
			command->site, length_ns);
}

/* A call in a loop matters more than a longer one that is made once. */
static bool outweighs(const struct site_use *a, const struct site_use *b)
{
	if ((a->count >= REPEATS_LEAST) != (b->count >= REPEATS_LEAST))
		return a->count >= REPEATS_LEAST;
	return a->weight_ns > b->weight_ns || (a->weight_ns >= b->weight_ns && a->site < b->site);
}

void site_stats_read(const struct site_stats *stats, struct site_figures *figures)
{
	*figures = (struct site_figures){0};
	for (size_t place = 0; place < stats->uses.capacity; place++) {
		const struct role_use *entry = id_map_at(&stats->uses, place);

		for (int at = SITES_PER_ROLE;
		     entry && at-- && outweighs(&entry->use, &figures->by_role[entry->role][at]);) {
			struct site_use *uses = figures->by_role[entry->role];

			if (at + 1 < SITES_PER_ROLE)
				uses[at + 1] = uses[at];
			uses[at] = entry->use;
		}
	}
	for (enum site_role role = 0; role < SITE_ROLE_COUNT; role++) {
		struct site_use *uses = figures->by_role[role];

		for (int at = 1; at < SITES_PER_ROLE; at++)
			if (uses[at].weight_ns < SITE_SHARE_LEAST * uses->weight_ns ||
			    (uses[at].count < REPEATS_LEAST && uses->count >= REPEATS_LEAST))
				uses[at].count = 0;
	}
}

void site_stats_clear(struct site_stats *stats)
{
	id_map_clear(&stats->uses);
	id_map_clear(&stats->queues);
	*stats = (struct site_stats){0};
}
