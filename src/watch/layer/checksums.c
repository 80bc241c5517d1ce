/*
 * Takes a checksum of each read and map. For one that does not block, that waits until the host
 * learns of any completion and finds this one complete too: only then may the program use its
 * memory.
 */
#include "clgantt/watch/layer/trial_calls.h"

#include <string.h>

/* Reads that are in flight beside so many others get no checksum. */
enum { AWAITED_MOST = 4096 };

static struct {
	struct patient_lock lock;
	/* Some thread went on without the lock, so the memory of an awaited read may be gone. */
	atomic_bool missed;
	atomic_bool used;
	atomic_uint count;
	struct awaited_read {
		struct trial_read *entry;
		struct access host;
		cl_event event; /* a reference of its own */
	} awaited[AWAITED_MOST];
	_Atomic uint16_t sites[SHARED_STACKS]; /* as in struct trial_read */
} reads;

/* The child has stacks of its own, and none of the parent's commands. */
static void forget_reads(void)
{
	if (!reads.used)
		return;
	memset(&reads, 0, sizeof(reads));
	pthread_mutex_init(&reads.lock.mutex, NULL);
}

ON_FORK(forget_reads)

static uint64_t checksum_of(const struct access *host)
{
	uint64_t hash = host->width;

	for (uint64_t slice = 0; slice < host->slices; slice++)
		for (uint64_t row = 0; row < host->rows; row++) {
			uintptr_t start =
				host->start + slice * host->slice_pitch + row * host->row_pitch;

			// NOLINTNEXTLINE(performance-no-int-to-ptr): an access holds it as a number
			hash = hash_bytes(hash, (const void *)start, host->width);
		}
	return hash | 1;
}

static uint16_t site_of(struct trial_memory *trial, uint16_t call)
{
	const struct shared_memory *shared = connection_memory();
	uint16_t number = stacks_capture(call);

	if (!shared || !number || reads.sites[number])
		return reads.sites[number];

	uint64_t index = trial->site_count++;

	if (index >= TRIAL_SITES)
		return 0;

	struct trial_site *site = &trial->sites[index];

	memcpy(site->call, shared->names[call], sizeof(site->call) - 1);
	shared_copy_stack(shared, number, &site->stack);
	reads.sites[number] = (uint16_t)(index + 1);
	return reads.sites[number];
}

static bool lock_reads(void)
{
	bool locked = patient_lock_take(&reads.lock);

	if (!locked)
		reads.missed = true;
	return locked;
}

void checksums_add(struct trial_memory *trial, const struct read_back *read)
{
	uint64_t index = trial->read_count++;

	reads.used = true;
	if (index >= TRIAL_READS)
		return;

	struct trial_read *entry = &trial->reads[index];

	*entry = (struct trial_read){
		.source = hash_word(hash_word(1, read->source.object), read->source.start),
		.bytes = read->host.width * read->host.rows * read->host.slices,
		.site = site_of(trial, read->call)};
	if (!read->event) {
		entry->checksum = checksum_of(&read->host);
	} else if (lock_reads()) {
		if (reads.count < AWAITED_MOST && below.clRetainEvent(read->event) == CL_SUCCESS)
			reads.awaited[reads.count++] =
				(struct awaited_read){entry, read->host, read->event};
		patient_lock_give_back(&reads.lock);
	}
}

typedef bool read_test(const struct awaited_read *read, const struct access *host);

static void drop_reads(read_test *is_done_with, const struct access *host)
{
	unsigned kept = 0;

	if (!reads.count || !lock_reads())
		return;
	for (unsigned i = 0; i < reads.count; i++)
		if (reads.missed || is_done_with(&reads.awaited[i], host))
			below.clReleaseEvent(reads.awaited[i].event);
		else
			reads.awaited[kept++] = reads.awaited[i];
	reads.count = kept;
	if (!kept)
		reads.missed = false;
	patient_lock_give_back(&reads.lock);
}

static bool take_if_over(const struct awaited_read *read, const struct access *unused)
{
	cl_int state = CL_INVALID_EVENT;

	below.clGetEventInfo(read->event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof(state), &state,
			     NULL);
	if (state == CL_COMPLETE)
		read->entry->checksum = checksum_of(&read->host);
	return state <= CL_COMPLETE;
}

void checksums_take(void)
{
	drop_reads(take_if_over, NULL);
}

/* Rectangles count as meeting wherever their spans do. */
static bool meets(const struct awaited_read *read, const struct access *host)
{
	return read->host.start < access_end(host) && host->start < access_end(&read->host);
}

void checksums_forget(struct access host)
{
	drop_reads(meets, &host);
}

/* A transfer's accesses are its source, if that is known, and then its target. */
void checksums_note_transfer(const struct pending_entry *entry, cl_event event)
{
	struct trial_memory *trial = trial_checked();
	const struct report *report = &entry->report;
	unsigned count = report->record.access_count;
	bool blocks = report->record.state & SHARED_BLOCKING;

	if (!trial || !count || report->accesses[count - 1].memory != MEMORY_HOST ||
	    report->accesses[count - 1].mode != ACCESS_WRITE)
		return;
	checksums_forget(report->accesses[count - 1]);
	if (report->record.direction == DIRECTION_TO_HOST && (blocks || event))
		checksums_add(trial, &(struct read_back){
					     entry->call, count > 1 ? *report->accesses : NO_MEMORY,
					     report->accesses[count - 1], blocks ? NULL : event});
}
