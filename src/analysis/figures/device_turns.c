/* Walks through the work of all devices in the order of time, and notes what each one idled for. */
#include "clgantt/analysis/figures/device_turns.h"

#include <math.h>
#include <string.h>

/* Shares out the time up to a moment before which no new work starts. */
static void share_out(struct device_turns *turns, int64_t until_ns)
{
	const struct turn_device *devices = turns->devices;
	struct device_shares *shares = &turns->shares;

	while (turns->now_ns < until_ns) {
		int64_t end_ns = until_ns;
		unsigned busy = 0;

		for (unsigned i = 0; i < turns->count; i++)
			if (devices[i].has_work && devices[i].until_ns > turns->now_ns) {
				end_ns = MIN(end_ns, devices[i].until_ns);
				busy++;
			}
		for (unsigned i = 0; i < turns->count; i++)
			if (devices[i].has_work && devices[i].until_ns > turns->now_ns) {
				shares->each[i].busy_ns += end_ns - turns->now_ns;
				shares->each[i].alone_ns += busy == 1 ? end_ns - turns->now_ns : 0;
			}
		shares->busy_ns += busy ? end_ns - turns->now_ns : 0;
		shares->together_ns += busy > 1 ? end_ns - turns->now_ns : 0;
		turns->now_ns = end_ns;
	}
}

static void advance(struct device_turns *turns, int64_t until_ns)
{
	struct timed next;

	while (heap_pop_due(&turns->upcoming, until_ns, &next)) {
		struct turn_device *device = &turns->devices[next.value % TRACE_DEVICES_MAX];

		share_out(turns, next.time_ns);
		device->until_ns =
			MAX(device->until_ns, next.time_ns + next.value / TRACE_DEVICES_MAX);
	}
	share_out(turns, until_ns);
}

static void add_span(struct device_turns *turns, unsigned index, struct span span, int64_t from_ns)
{
	struct device_shares *shares = &turns->shares;
	struct turn_device *device = &turns->devices[index];

	if (!shares->working) {
		shares->span = span;
		turns->now_ns = from_ns;
	}
	if (!device->has_work)
		device->until_ns = device->last_end_ns = turns->now_ns;
	shares->working += !device->has_work;
	shares->span = span_join(shares->span, span);
	device->has_work = true;
	device->last_end_ns = MAX(device->last_end_ns, span.end_ns);
	advance(turns, from_ns);
	/* Work that begins while the device is known to be busy only makes that last longer. */
	if (span.start_ns <= device->until_ns)
		device->until_ns = MAX(device->until_ns, span.end_ns);
	else
		heap_push(&turns->upcoming, span.start_ns,
			  MIN(span_length(span), INT64_MAX / TRACE_DEVICES_MAX - 1) *
					  TRACE_DEVICES_MAX +
				  index);
}

/* -1 unless the record is work, and is still kept. */
static int device_of(const struct device_turns *turns, uint32_t id)
{
	const struct turn_record *record = &turns->records[id % TURN_RECORDS_KEPT];

	return id && record->id == id ? record->device : -1;
}

/* How much of a span comes after all the device's work so far, and after the first of any. */
static int64_t idle_within(const struct device_turns *turns, const struct turn_device *device,
			   struct span span)
{
	int64_t free_ns = device->has_work ? device->last_end_ns : turns->shares.span.start_ns;

	return turns->shares.working ? span.end_ns - MAX(span.start_ns, free_ns) : 0;
}

/* The thread could feed no device during `span`, because of work on the device `awaited`. */
static void note_wait(struct device_turns *turns, const struct ordered *ordered, int awaited,
		      struct span span)
{
	const struct command *call = &ordered->command;

	for (int i = 0; awaited >= 0 && i <= (int)turns->count; i++) {
		struct turn_waits *waits = &turns->devices[i].waits;
		int64_t idle_ns = i == awaited ? 0 : idle_within(turns, &turns->devices[i], span);

		if (idle_ns <= 0)
			continue;
		if (waits->thread != call->thread)
			*waits = (struct turn_waits){.thread = call->thread};
		waits->total_ns += idle_ns;
		waits->last_id = call->id;
		if (idle_ns > waits->longest.idle_ns)
			waits->longest = (struct turn_call){
				1,
				idle_ns,
				&ordered->device->history,
				call->name,
				call->site,
				command_is_work(call) ? TURN_IN_CALL : TURN_HOST_WAIT};
	}
}

static void blame(struct device_turns *turns, struct turn_call call)
{
	if (call.idle_ns <= 0)
		return;
	turns->calls.value_size = sizeof(call);

	struct turn_call *known = id_map_add(&turns->calls, (uint64_t)call.cause << 16 | call.site);

	turns->shares.explained_ns += call.idle_ns;
	if (!known->count) {
		*known = call;
		return;
	}
	known->count++;
	known->idle_ns += call.idle_ns;
}

/* When the work of all devices but one ended; NO_TIME if they have had none. */
static int64_t others_end_ns(const struct device_turns *turns, unsigned own)
{
	int64_t end_ns = NO_TIME;

	for (unsigned i = 0; i < turns->count; i++)
		if (i != own && turns->devices[i].has_work)
			end_ns = MAX(end_ns, turns->devices[i].last_end_ns);
	return end_ns;
}

/* Why the device had nothing to do before this work, if the reason was another device's. */
static void explain_idle(struct device_turns *turns, const struct ordered *ordered)
{
	const struct command *command = &ordered->command;
	const struct readiness *readiness = &command->readiness;
	unsigned index = ordered->device->index;
	struct turn_device *device = &turns->devices[index];
	struct turn_waits *waits = &device->waits;
	int awaited = device_of(turns, readiness->blocker_id);
	struct span held = {command_life(command).start_ns, readiness->ready_ns};
	struct turn_call call = {1, 0, &ordered->device->history, command->name, command->site};

	if (waits->total_ns) {
		waits->longest.idle_ns = waits->total_ns;
		if (waits->thread == command->thread || waits->last_id == readiness->blocker_id)
			blame(turns, waits->longest);
		*waits = (struct turn_waits){0};
	}
	if (readiness->blocker == BLOCKER_FLUSH) {
		call.cause = TURN_NO_FLUSH;
		held.end_ns = MIN(held.end_ns, others_end_ns(turns, index));
	} else if (awaited >= 0 && awaited != (int)index &&
		   readiness->blocker != BLOCKER_HOST_WAIT) {
		call.cause = TURN_WAIT_LIST;
		call.site = command->flags & COMMAND_HAS_WAIT_LIST ? call.site : device->list_site;
	} else {
		return;
	}
	call.idle_ns = held.end_ns == NO_TIME ? 0 : idle_within(turns, device, held);
	blame(turns, call);
}

static void add_work(struct device_turns *turns, const struct ordered *ordered)
{
	const struct command *command = &ordered->command;
	unsigned index = ordered->device->index;
	struct span window = turns->has_window ? turns->window : ALL_TIME;

	turns->work++;
	turns->without_times += !command_timed(command);
	if (!command_timed(command))
		return;

	struct span span = span_clip(command_span(command), window);

	if (span_length(span) < 0)
		return;
	turns->shares.estimated |= !command_measured(command);
	explain_idle(turns, ordered);
	add_span(turns, index, span, MAX(command_life(command).start_ns, window.start_ns));
	turns->records[command->id % TURN_RECORDS_KEPT] =
		(struct turn_record){command->id, (uint8_t)index};
	if (command->flags & COMMAND_HELD_HOST)
		note_wait(turns, ordered, (int)index, span);
}

void device_turns_begin(struct device_turns *turns, struct span window)
{
	turns->has_window = true;
	turns->window = window;
}

void device_turns_add(struct device_turns *turns, const struct ordered *ordered)
{
	const struct command *command = &ordered->command;
	unsigned index = ordered->device->index;

	for (; turns->count <= index; turns->count++)
		turns->devices[turns->count + 1] = turns->devices[turns->count];
	turns->shares.each[index].segment = command->segment;
	if (command_placed(command) &&
	    (!turns->has_origin || command_span(command).start_ns < turns->shares.origin_ns)) {
		turns->has_origin = true;
		turns->shares.origin_ns = command_span(command).start_ns;
	}
	if (command_is_work(command))
		add_work(turns, ordered);
	else if (ordered->held_host)
		note_wait(
			turns, ordered, device_of(turns, command->readiness.blocker_id),
			(struct span){command_span(command).start_ns, command->readiness.ready_ns});
	else if (!command_on_host(command) && command->flags & COMMAND_HAS_WAIT_LIST)
		turns->devices[index].list_site = command->site;
}

static bool outweighs(const struct turn_call *a, const struct turn_call *b)
{
	return a->idle_ns > b->idle_ns || (a->idle_ns == b->idle_ns && a->site < b->site);
}

void device_turns_read(const struct device_turns *turns, struct device_shares *shares)
{
	struct device_turns rest = *turns;

	rest.upcoming = heap_copy(&turns->upcoming);
	advance(&rest, rest.shares.span.end_ns);
	heap_free(&rest.upcoming);
	*shares = rest.shares;
	shares->timed = 100 * turns->without_times <= turns->work;
	for (size_t place = 0; place < turns->calls.capacity; place++) {
		const struct turn_call *call = id_map_at(&turns->calls, place);

		for (int at = TURN_CALLS_LISTED;
		     call && at-- && outweighs(call, &shares->calls[at]);) {
			if (at + 1 < TURN_CALLS_LISTED)
				shares->calls[at + 1] = shares->calls[at];
			shares->calls[at] = *call;
		}
	}
}

void device_turns_clear(struct device_turns *turns)
{
	heap_free(&turns->upcoming);
	id_map_clear(&turns->calls);
	memset(turns, 0, sizeof(*turns));
}

double device_shares_of_span(const struct device_shares *shares, int64_t time_ns)
{
	return shares->timed ? ratio(time_ns, span_length(shares->span)) : (double)NAN;
}
