/* Adds up calls by their sites, and follows each thread from one call to the next. */
#include "clgantt/analysis/figures/site_table.h"

#include "clgantt/analysis/thresholds.h"

#include <stdlib.h>
#include <string.h>

/* Past this many pairs of sites, the code between further ones is left out. */
enum { CODE_PAIRS_MAX = 1 << 16 };

struct thread {
	uint16_t site; /* of its last call that had one */
	int64_t returned_ns;
	int64_t own_ns, idle_ns; /* in its own code since that call */
	bool made_transfer;      /* by that call */
};

static void add_up(int64_t *sum, int64_t part)
{
	*sum += CLAMP(part, 0, INT64_MAX / 4 - *sum);
}

/*
 * From the call to its return. A blocking transfer's waiting is in a record of its own, which
 * follows.
 */
static struct span call_span(const struct command *command)
{
	if (!command_is_work(command))
		return (struct span){command->start_ns, command->end_ns};
	return (struct span){command->queued_ns, command->queued_ns + command->enqueue_ns};
}

static const char *name_of(const struct ordered *ordered)
{
	return history_name_of(&ordered->device->history, ordered->command.name);
}

static struct site_row *row_of(struct site_table_builder *builder, const struct ordered *ordered)
{
	const struct command *command = &ordered->command;

	builder->sites.value_size = sizeof(struct site_row);

	struct site_row *row = id_map_add(&builder->sites, command->site);

	if (row->calls)
		return row;
	*row = (struct site_row){command->site, command->kind, .bytes = NO_TIME,
				 .name = command->name, .device = (uint8_t)ordered->device->index};
	if (command->kind == COMMAND_SETUP)
		row->small.kind =
			strncmp(name_of(ordered), "clCreateKernel", strlen("clCreateKernel")) == 0
				? SMALL_KERNEL_MAKING
				: SMALL_KINDS;
	else
		row->small.kind =
			command->kind == COMMAND_TRANSFER ? SMALL_TRANSFER
			: command->kind == COMMAND_FLUSH  ? SMALL_FLUSH
			: command->kind == COMMAND_MARKER || command->kind == COMMAND_BARRIER
				? SMALL_ORDERING
				: SMALL_KINDS;
	return row;
}

static void charge_small(const struct site_table_builder *builder, struct site_row *row,
			 int64_t lost_ns)
{
	lost_ns = MIN(lost_ns, SMALL_CALL_MOST_NS);
	add_up(&row->small.ns, lost_ns);
	add_up(&row->small.before_kernels_ns, builder->has_kernel ? 0 : lost_ns);
}

/* Ends the stretch of the thread's own code that leads to this call. */
static void end_host_code(struct site_table_builder *builder, const struct thread *thread,
			  uint16_t site)
{
	uint64_t key = (uint64_t)thread->site << 16 | site;

	if (!thread->site)
		return;
	builder->code.value_size = sizeof(struct host_code_row);

	struct host_code_row *row = builder->code.count < CODE_PAIRS_MAX
					    ? id_map_add(&builder->code, key)
					    : id_map_find(&builder->code, key);

	if (!row)
		return;
	row->after = thread->site;
	row->before = site;
	row->count++;
	add_up(&row->host_ns, thread->own_ns);
	add_up(&row->idle_ns, thread->idle_ns);
}

/*
 * A small transfer that follows another costs what it adds to the time at which all work is done,
 * less what the host did meanwhile beyond going round its loop.
 */
static void add_transfer(struct site_table_builder *builder, struct site_row *row,
			 const struct command *transfer, int64_t own_ns)
{
	row->copies_host_memory = transfer->direction == DIRECTION_TO_DEVICE ||
				  transfer->direction == DIRECTION_TO_HOST;
	if (transfer->bytes == NO_TIME || transfer->bytes > SMALL_TRANSFER_BYTES ||
	    (transfer->direction == DIRECTION_MAP && !transfer->bytes))
		return;
	if (builder->follows_small_transfer && command_timed(transfer)) {
		row->small.count++;
		add_up(&row->small.bytes, transfer->bytes);
		charge_small(builder, row,
			     command_span(transfer).end_ns - builder->busy_until_ns -
				     MAX(own_ns - LOOP_CODE_NS, 0));
	}
	builder->follows_small_transfer = true;
}

static void add_work(struct site_table_builder *builder, struct site_row *row,
		     const struct command *command, int64_t own_ns)
{
	if (command->kind == COMMAND_TRANSFER)
		add_transfer(builder, row, command, own_ns);
	if (command->kind == COMMAND_KERNEL) {
		builder->has_kernel = true;
		builder->follows_small_transfer = false;
	}
	if (!command_timed(command))
		return;

	struct span span = command_span(command);

	add_up(&row->device_ns, span_length(span));
	builder->busy_until_ns =
		builder->has_work ? MAX(builder->busy_until_ns, span.end_ns) : span.end_ns;
	builder->has_work = true;
	if (command->kind == COMMAND_KERNEL)
		heap_push(&builder->kernel_ends, span.end_ns, 0);
}

/* Returns how many more kernels have ended by then. */
static uint64_t pass_time(struct site_table_builder *builder, int64_t until_ns)
{
	uint64_t count = 0;

	for (struct timed ended; heap_pop_due(&builder->kernel_ends, until_ns, &ended);)
		count++;
	return count;
}

static void add_wait(struct site_table_builder *builder, struct long_waits *waits, struct span span)
{
	uint64_t launches = span_length(span) >= BACKLOG_NS ? pass_time(builder, span.end_ns) : 0;

	if (launches < BACKLOG_LAUNCHES)
		return;
	waits->fewest_launches = waits->count++ ? MIN(waits->fewest_launches, launches) : launches;
	waits->most_launches = MAX(waits->most_launches, launches);
	waits->launches += launches;
	add_up(&waits->ns, span_length(span));
}

static void add_call(struct site_table_builder *builder, struct site_row *row,
		     const struct ordered *ordered, int64_t own_ns)
{
	const struct command *command = &ordered->command;

	row->calls++;
	row->has_other_names |= ordered->device->index == row->device && command->name != row->name;
	if (command->kind != COMMAND_KERNEL && command->bytes != NO_TIME) {
		row->bytes = MAX(row->bytes, 0);
		add_up(&row->bytes, command->bytes);
	}
	if (command_is_work(command)) {
		add_work(builder, row, command, own_ns);
	} else if (row->small.kind != SMALL_KINDS && builder->has_kernel) {
		row->small.count++;
		charge_small(builder, row,
			     command->end_ns - MAX(command->start_ns, builder->busy_until_ns));
	}
}

static bool is_counted(const struct ordered *ordered)
{
	const struct command *command = &ordered->command;

	if (!command->site &&
	    (command->kind != COMMAND_FLUSH ||
	     !(history_current(&ordered->device->history)->segment.records & RECORDS_SETUP)))
		return false;
	/* A callback or a user event is no stretch of the program's thread inside a call. */
	return !(command->flags & (COMMAND_CUT_OUTSIDE | COMMAND_IN_CALLBACK)) &&
	       command->kind < COMMAND_USER_EVENT &&
	       (command_is_work(command) ? command->queued_ns != NO_TIME
					 : command_stamped(command));
}

void site_table_add(struct site_table_builder *builder, const struct ordered *ordered,
		    int64_t idle_ns)
{
	const struct command *command = &ordered->command;

	if (!is_counted(ordered))
		return;
	builder->threads.value_size = sizeof(struct thread);

	struct thread *thread = id_map_add(&builder->threads, command->thread);
	struct span call = call_span(command);
	bool ends_transfer = command->kind == COMMAND_WAIT && thread->made_transfer &&
			     thread->site == command->site;
	int64_t own_ns =
		thread->site && !ends_transfer ? MAX(call.start_ns - thread->returned_ns, 0) : 0;

	pass_time(builder, call.start_ns);
	add_up(&thread->own_ns, own_ns);
	add_up(&thread->idle_ns, builder->has_kernel ? MIN(idle_ns - builder->idle_ns, own_ns) : 0);
	builder->idle_ns = idle_ns;
	if (command->site && !ends_transfer)
		end_host_code(builder, thread, command->site);

	struct site_row *row = row_of(builder, ordered);

	if (!ends_transfer)
		add_call(builder, row, ordered, thread->own_ns);
	if (command->kind == COMMAND_WAIT)
		add_wait(builder, &row->long_waits, call);
	add_up(&row->host_ns, span_length(call));
	if (command->site)
		*thread = (struct thread){command->site,
					  .made_transfer = command->kind == COMMAND_TRANSFER};
	thread->returned_ns = call.end_ns;
}

static int weightiest_site_first(const void *first, const void *second)
{
	const struct site_row *a = first;
	const struct site_row *b = second;

	if (site_row_weight_ns(a) != site_row_weight_ns(b))
		return site_row_weight_ns(a) > site_row_weight_ns(b) ? -1 : 1;
	return a->site - b->site;
}

static int weightiest_code_first(const void *first, const void *second)
{
	const struct host_code_row *a = first;
	const struct host_code_row *b = second;

	if (a->idle_ns != b->idle_ns)
		return a->idle_ns > b->idle_ns ? -1 : 1;
	if (a->host_ns != b->host_ns)
		return a->host_ns > b->host_ns ? -1 : 1;
	return a->after != b->after ? a->after - b->after : a->before - b->before;
}

/* The values of a map as an array, with room for `spare` more. */
static void *values_of(const struct id_map *map, size_t size, size_t spare)
{
	char *values = memory_zeroed(map->count + spare, size);

	for (size_t place = 0, count = 0; place < map->capacity; place++)
		if (id_map_at(map, place))
			memcpy(values + count++ * size, id_map_at(map, place), size);
	return values;
}

static unsigned place_of(const struct site_table *table, uint16_t site)
{
	unsigned at = 0;

	while (at < table->site_count && table->sites[at].site != site)
		at++;
	return at;
}

/* A site whose calls all fail has no record, and gets its row here. */
static void add_errors(struct site_table *table, const struct outcome *outcome)
{
	for (const struct failure *failure = outcome->failures;
	     failure < outcome->failures + outcome->failure_count; failure++) {
		unsigned at = place_of(table, failure->site);

		if (!failure->site)
			continue;
		if (at == table->site_count)
			table->sites[table->site_count++] =
				(struct site_row){failure->site, COMMAND_SETUP, .bytes = NO_TIME};
		table->sites[at].errors += failure->count;
	}
}

void site_table_read(const struct site_table_builder *builder, const struct outcome *outcome,
		     struct site_table *table)
{
	site_table_free(table);
	table->site_count = (unsigned)builder->sites.count;
	table->code_count = (unsigned)builder->code.count;
	table->sites = values_of(&builder->sites, sizeof(*table->sites), FAILURES_MAX);
	table->code = values_of(&builder->code, sizeof(*table->code), 0);
	qsort(table->sites, table->site_count, sizeof(*table->sites), weightiest_site_first);
	qsort(table->code, table->code_count, sizeof(*table->code), weightiest_code_first);
	table->site_count = MIN(table->site_count, SITE_ROWS_MAX);
	table->code_count = MIN(table->code_count, HOST_CODE_ROWS_MAX);
	add_errors(table, outcome);
}

void site_table_builder_clear(struct site_table_builder *builder)
{
	id_map_clear(&builder->sites);
	id_map_clear(&builder->code);
	id_map_clear(&builder->threads);
	heap_free(&builder->kernel_ends);
	*builder = (struct site_table_builder){0};
}

const struct site_row *site_table_find(const struct site_table *table, uint16_t site)
{
	unsigned at = place_of(table, site);

	return at < table->site_count ? &table->sites[at] : NULL;
}

struct site_table site_table_copy(const struct site_table *table)
{
	return (struct site_table){
		table->site_count, table->code_count,
		memory_copy(table->sites, table->site_count, sizeof(*table->sites)),
		memory_copy(table->code, table->code_count, sizeof(*table->code))};
}

void site_table_free(struct site_table *table)
{
	free(table->sites);
	free(table->code);
	*table = (struct site_table){0};
}
