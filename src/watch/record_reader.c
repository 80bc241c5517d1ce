/* Copies each record out of the ring, checks it, and hands it to the merger. */
#include "clgantt/watch/record_reader.h"

#include "clgantt/base/clock.h"

#include <string.h>

static bool is_sound(const struct viewer *viewer, const struct shared_record *record,
		     int64_t now_ns)
{
	bool device_fits = record->device < SHARED_DEVICES ||
			   (record->device == NO_DEVICE && record->kind >= COMMAND_FLUSH);

	return device_fits && record->kind < COMMAND_KIND_COUNT &&
	       record->queue_mode <= QUEUE_OUT_OF_ORDER && record->direction < DIRECTION_COUNT &&
	       record->name < SHARED_NAMES && record->wait_count <= SHARED_WAITS_MAX &&
	       record->access_count <= ACCESSES_MAX && record->called_ns >= viewer->opened_ns &&
	       record->returned_ns >= record->called_ns && record->seen_ns >= record->returned_ns &&
	       record->seen_ns <= now_ns;
}

/* Copies `size` bytes from `*slot` on, round the ring's end, and advances that. */
static void *read_slots(const struct shared_memory *shared, uint64_t *slot, void *to, size_t size)
{
	size_t first = *slot % SHARED_SLOTS;
	size_t before_end = (SHARED_SLOTS - first) * SLOT_SIZE;

	if (size)
		memcpy(to, &shared->slots[first], MIN(size, before_end));
	if (size > before_end)
		memcpy((char *)to + before_end, shared->slots, size - before_end);
	*slot += shared_slots_for(size);
	return to;
}

static void take_accesses(struct watched_process *process, struct arrival *arrival)
{
	uint8_t count = 0;

	for (unsigned i = 0; i < arrival->record.access_count; i++) {
		struct access access = arrival->accesses[i];

		access.object = process_key(process->number, access.object);
		access.site = process_site(process, access.site);
		if (access_is_sound(&access))
			arrival->accesses[count++] = access;
		else
			arrival->record.flags |= COMMAND_ACCESSES_UNKNOWN;
	}
	arrival->record.access_count = count;
}

/* The record lies at `popped`. */
static void take(struct record_reader *reader, struct watched_process *process,
		 struct arrival *arrival)
{
	struct shared_record *record = &arrival->record;
	unsigned index = record->device;
	uint64_t slot = process->popped + 1;

	if (index != NO_DEVICE && (record->device = process_device(process, index)) == NO_DEVICE) {
		reader->losses->unwatched += record->kind < COMMAND_FLUSH;
		merger_note_gap(process->viewer->merger, record->returned_ns);
		return;
	}
	process_renumber(process, arrival);
	arrival->more_waits =
		read_slots(process->shared, &slot, reader->more_waits, shared_wait_bytes(record));
	arrival->accesses = read_slots(process->shared, &slot, reader->accesses,
				       record->access_count * sizeof(struct access));
	take_accesses(process, arrival);
	if (record->kind < COMMAND_FLUSH) {
		process->uses[index].received++;
		reader->has_command = true;
	}
	reader->has_queue |= index != NO_DEVICE;
	merger_add(process->viewer->merger, arrival);
}

void record_reader_read(struct record_reader *reader, struct watched_process *process)
{
	uint64_t pushed = process->shared->pushed;
	int64_t now_ns = clock_now_ns();

	if (pushed - process->popped > SHARED_SLOTS) {
		reader->losses->refused++;
		return;
	}
	while (process->popped != pushed) {
		struct arrival arrival = {process->shared->slots[process->popped % SHARED_SLOTS],
					  process->number};

		/* The process could change its own copy between the check and the use. */
		atomic_signal_fence(memory_order_seq_cst);

		size_t slots = shared_slots_of(&arrival.record);
		bool taken = is_sound(process->viewer, &arrival.record, now_ns) &&
			     slots <= pushed - process->popped;

		reader->losses->refused += !taken;
		if (taken)
			take(reader, process, &arrival);
		else
			merger_note_gap(process->viewer->merger, now_ns);
		process->popped += taken ? slots : 1;
	}
	process->shared->popped = process->popped;
}
