/*
 * Compares each large upload with the last transfer of the same range of the host's memory. It is
 * needless if their bytes are the same, and nothing can have written the device's copy since.
 */
#include "clgantt/analysis/figures/memory_use.h"

/* A transfer is forgotten after so many records, which bounds the tables. */
enum { RECORDS_KEPT = 1 << 18, COMPARISONS_LEAST = 2 };

struct last_transfer {
	uint64_t record; /* must come first, for is_recent */
	uint64_t object, start;
	struct fingerprint fingerprint;
	uint16_t site;
	uint8_t direction, device;
};

static bool is_recent(const void *record, const void *finder)
{
	return ((const struct repeat_finder *)finder)->records - *(const uint64_t *)record <
	       RECORDS_KEPT;
}

static bool is_intact(const struct repeat_finder *finder, const struct last_transfer *last)
{
	const uint64_t *written = id_map_find(&finder->last_writes, last->object);

	return is_recent(last, finder) && finder->last_unknown_write < last->record && written &&
	       *written <= last->record;
}

static void count_repeat(struct repeat_finder *finder, const struct command *upload,
			 const struct last_transfer *last, const struct access *to)
{
	enum repeat_kind kind =
		last->direction == DIRECTION_TO_HOST ? REPEAT_ROUND_TRIP : REPEAT_UPLOAD;
	uint32_t whole = upload->detail.fingerprint.whole;

	finder->repeats.value_size = sizeof(struct repeated_uploads);

	struct repeated_uploads *repeat =
		id_map_add(&finder->repeats, (uint64_t)upload->site * REPEAT_KINDS + kind);

	repeat->site = upload->site;
	repeat->earlier_site = last->site;
	repeat->kind = kind;
	repeat->to_new_object = to->object != last->object;
	repeat->count++;
	repeat->bytes += (double)upload->bytes;
	repeat->device_ns += command_timed(upload) ? (double)span_length(command_span(upload)) : 0;
	if (whole && last->fingerprint.whole) {
		repeat->compared++;
		repeat->differed += whole != last->fingerprint.whole;
	}
}

static void add_transfer(struct repeat_finder *finder, const struct ordered *ordered)
{
	const struct command *transfer = &ordered->command;
	bool is_upload = transfer->direction == DIRECTION_TO_DEVICE;
	const struct access *host = &ordered->accesses.each[!is_upload];
	const struct access *own = &ordered->accesses.each[is_upload];
	struct fingerprint fingerprint = transfer->detail.fingerprint;

	finder->last_transfers.value_size = sizeof(struct last_transfer);
	id_map_prune(&finder->last_transfers, is_recent, finder);

	struct last_transfer *last =
		id_map_add(&finder->last_transfers, (host->start ^ host->object ^
						     host->width * UINT64_C(0x9e3779b97f4a7c15)) %
							    UINT64_MAX);

	/* The same bytes at another place in one object are a fill, and no repeat. */
	if (is_upload && fingerprint.sample && fingerprint.sample == last->fingerprint.sample &&
	    last->device == ordered->device->index && own->start == last->start &&
	    is_intact(finder, last))
		count_repeat(finder, transfer, last, own);
	*last = (struct last_transfer){finder->records,
				       own->object,
				       own->start,
				       fingerprint,
				       transfer->site,
				       transfer->direction,
				       (uint8_t)ordered->device->index};
	*(uint64_t *)id_map_add(&finder->last_writes, own->object) = finder->records;
}

/* Only the objects of large transfers are listed, and so followed. */
void repeat_finder_add(struct repeat_finder *finder, const struct ordered *ordered)
{
	const struct command *command = &ordered->command;
	struct access_list accesses = ordered->accesses;

	finder->records++;
	if (command->flags & (COMMAND_ACCESSES_UNKNOWN | COMMAND_AFTER_GAP))
		finder->last_unknown_write = finder->records;
	if (command->kind == COMMAND_TRANSFER && command->bytes >= FINGERPRINT_BYTES_LEAST &&
	    accesses.count == 2 &&
	    (command->direction == DIRECTION_TO_DEVICE ||
	     command->direction == DIRECTION_TO_HOST)) {
		finder->last_writes.value_size = sizeof(uint64_t);
		id_map_prune(&finder->last_writes, is_recent, finder);
		add_transfer(finder, ordered);
		return;
	}
	for (size_t i = 0; finder->last_writes.count && i < accesses.count; i++) {
		uint64_t *written =
			accesses.each[i].mode == ACCESS_READ
				? NULL
				: id_map_find(&finder->last_writes, accesses.each[i].object);

		if (written)
			*written = finder->records;
	}
}

static bool outweighs(const struct repeated_uploads *a, const struct repeated_uploads *b)
{
	if (a->device_ns != b->device_ns)
		return a->device_ns > b->device_ns;
	return a->site != b->site ? a->site < b->site : a->kind < b->kind;
}

struct repeat_figures repeat_finder_read(const struct repeat_finder *finder)
{
	struct repeat_figures figures = {0};

	for (size_t place = 0; place < finder->repeats.capacity; place++) {
		const struct repeated_uploads *repeat = id_map_at(&finder->repeats, place);
		unsigned at = figures.count;

		if (!repeat || repeat->compared < COMPARISONS_LEAST || repeat->differed)
			continue;
		for (; at && outweighs(repeat, &figures.each[at - 1]); at--)
			if (at < REPEATS_LISTED)
				figures.each[at] = figures.each[at - 1];
		if (at < REPEATS_LISTED)
			figures.each[at] = *repeat;
		figures.count = MIN(figures.count + 1, REPEATS_LISTED);
	}
	return figures;
}

void repeat_finder_clear(struct repeat_finder *finder)
{
	id_map_clear(&finder->last_transfers);
	id_map_clear(&finder->last_writes);
	id_map_clear(&finder->repeats);
	*finder = (struct repeat_finder){0};
}
