/* Counts why each kernel could not run beside the one before it. */
#include "clgantt/analysis/figures/spread_obstacles.h"

#include "clgantt/base/text.h"
#include "clgantt/trace/rule.h"

#include <inttypes.h>

/* From REASON_CHAIN on, they are conflicts over memory; of several, the first counts. */
enum reason {
	REASON_NONE,
	REASON_HOST_WAIT,
	REASON_UNKNOWN_MEMORY,
	REASON_AS_WRITTEN,
	REASON_HELD,
	REASON_LISTED,
	REASON_CHAIN,
	REASON_OUTPUT,
	REASON_PRECAUTION,
	REASON_UNDECLARED,
	REASON_NOT_CONST
};

struct tally {
	struct obstacle obstacle;
	uint64_t count;
};

static enum reason reason_to_write(const struct access *access)
{
	if (access->memory == MEMORY_OUTPUT)
		return REASON_OUTPUT;
	if (access->is_precaution)
		return REASON_PRECAUTION;
	return access->mode == ACCESS_WRITE        ? REASON_CHAIN
	       : access->mode == ACCESS_UNDECLARED ? REASON_UNDECLARED
						   : REASON_NOT_CONST;
}

/* Keeps the reason that is hardest to remove. */
static void consider(struct obstacle *found, struct obstacle kernel, const struct access *access)
{
	if (access->mode == ACCESS_READ ||
	    (found->reason && found->reason <= reason_to_write(access)))
		return;
	*found = kernel;
	found->reason = (uint8_t)reason_to_write(access);
	found->argument = access->argument;
}

static struct obstacle find_conflict(const struct spread_obstacles *obstacles,
				     struct obstacle kernel, struct access_list accesses)
{
	struct obstacle found = {0};

	for (size_t i = 0; i < accesses.count; i++)
		for (size_t j = 0; j < obstacles->access_count; j++)
			if (access_conflicts(&accesses.each[i], &obstacles->accesses[j])) {
				consider(&found, kernel, &accesses.each[i]);
				consider(&found, obstacles->last, &obstacles->accesses[j]);
			}
	return found;
}

static enum reason reason_not_spread(const struct command *command)
{
	if (command->kind != COMMAND_KERNEL)
		return REASON_AS_WRITTEN;
	return command->flags & COMMAND_ACCESSES_UNKNOWN ? REASON_UNKNOWN_MEMORY : REASON_HELD;
}

static void add_kernel(struct spread_obstacles *obstacles, const struct command *kernel,
		       struct access_list accesses, struct obstacle own)
{
	struct obstacle found = own.reason ? own : obstacles->between;

	if (!found.reason && rule_keeps_order(kernel->queue_mode))
		found = find_conflict(obstacles, own, accesses);
	else if (!found.reason && kernel->stream == obstacles->last_stream)
		found = (struct obstacle){own.device, own.name, own.site, REASON_LISTED};
	if (found.reason) {
		struct tally *tally = id_map_add(
			&obstacles->tallies,
			(uint64_t)found.reason << 32 | (uint64_t)found.argument << 16 | found.name);

		*tally = (struct tally){found, tally->count + 1};
	}
	obstacles->kernels++;
	obstacles->last = own;
	obstacles->last_stream = kernel->stream;
	obstacles->between = (struct obstacle){0};
	obstacles->access_count = MIN(accesses.count, ACCESSES_MAX);
	for (size_t i = 0; i < obstacles->access_count; i++)
		obstacles->accesses[i] = accesses.each[i];
}

void spread_obstacles_add(struct spread_obstacles *obstacles, const struct device_trace *device,
			  const struct command *command, struct access_list accesses)
{
	struct obstacle own = {device, command->name, command->site};

	obstacles->tallies.value_size = sizeof(struct tally);
	if (command->flags & COMMAND_NOT_SPREAD)
		own.reason = (uint8_t)reason_not_spread(command);
	else if (command->kind == COMMAND_WAIT && obstacles->kernels)
		own.reason = REASON_HOST_WAIT;
	if (command->kind == COMMAND_KERNEL &&
	    command->flags & (COMMAND_SPREAD | COMMAND_NOT_SPREAD))
		add_kernel(obstacles, command, accesses, own);
	else if (own.reason)
		obstacles->between = own;
}

static void describe_argument(const struct obstacle *obstacle, const char *name, char *text)
{
	int index = obstacle->argument - 1;

	if (obstacle->reason == REASON_NOT_CONST)
		text_append(text, OBSTACLE_TEXT_SIZE,
			    "they share the memory in argument %d of %s, which is not const. If %s "
			    "only reads it, declare it const",
			    index, name, name);
	else if (obstacle->reason == REASON_UNDECLARED)
		text_append(text, OBSTACLE_TEXT_SIZE,
			    "they share the memory in argument %d of %s, whose declaration could "
			    "not be read",
			    index, name);
	else if (obstacle->reason == REASON_PRECAUTION)
		text_append(text, OBSTACLE_TEXT_SIZE,
			    "%s may write memory that they share, since it casts const away, moves "
			    "an SVM pointer, or has source that could not be read",
			    name);
	else
		text_append(text, OBSTACLE_TEXT_SIZE,
			    "%s writes memory that the next or the last "
			    "kernel uses",
			    name);
}

static void describe(const struct obstacle *obstacle, char *text)
{
	static const char *const words[][2] = {
		[REASON_HOST_WAIT] = {"the host waits between them, in ", ""},
		[REASON_UNKNOWN_MEMORY] = {"it is not known which memory ", " uses"},
		[REASON_AS_WRITTEN] = {"", " between them has to run as written"},
		[REASON_HELD] =
			{"",
			 " was enqueued while a user event was unset, while another "
			 "thread's call was under way, or beside calls that cannot be followed"},
		[REASON_LISTED] = {"", " follows it by a wait list or a barrier"},
		[REASON_OUTPUT] =
			{"", " prints, or has source that could not be read and so may print"},
	};
	const char *name = history_name_of(&obstacle->device->history, obstacle->name);

	if (obstacle->reason < COUNT_OF(words) && words[obstacle->reason][0])
		text_append(text, OBSTACLE_TEXT_SIZE, "%s%s%s", words[obstacle->reason][0], name,
			    words[obstacle->reason][1]);
	else
		describe_argument(obstacle, name, text);
}

void spread_obstacles_describe(const struct spread_obstacles *obstacles,
			       const struct call_sites *sites, char text[OBSTACLE_TEXT_SIZE])
{
	const struct tally *most = NULL;
	uint64_t held = 0;

	*text = '\0';
	for (size_t place = 0; place < obstacles->tallies.capacity; place++) {
		const struct tally *tally = id_map_at(&obstacles->tallies, place);

		if (!tally)
			continue;
		held += tally->count;
		most = !most || tally->count > most->count ? tally : most;
	}
	if (!most || 2 * held < obstacles->kernels)
		return;

	const struct call_site *site = call_sites_find(sites, most->obstacle.site);

	text_format(text, OBSTACLE_TEXT_SIZE,
		    "%" PRIu64 " of %" PRIu64 " kernels could not run beside the one before%s: ",
		    held, obstacles->kernels, most->count == held ? "" : ". The commonest reason");
	describe(&most->obstacle, text);
	if (site && *call_site_place(site).text)
		text_append(text, OBSTACLE_TEXT_SIZE, " (%s)", call_site_place(site).text);
	text_append(text, OBSTACLE_TEXT_SIZE, ".");
}

void spread_obstacles_clear(struct spread_obstacles *obstacles)
{
	id_map_clear(&obstacles->tallies);
	*obstacles = (struct spread_obstacles){0};
}
