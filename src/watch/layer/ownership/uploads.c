/*
 * Samples the source of a non-blocking upload at its enqueue, and again just before the host first
 * could know that it has ended. Until then the host may not change those bytes, whether or not the
 * driver has read them yet.
 *
 * Two rules keep this free of false alarms. An upload is settled by any news that might tell of its
 * end, on any thread. And bytes that the driver may write are not compared.
 */
#include "clgantt/watch/layer/ownership/misuses.h"

#include <errno.h>
#include <sys/uio.h>

enum { UPLOADS_KEPT = 256, HOST_WRITES_KEPT = 64, PIECES = 8, PIECE_BYTES = 128 };

/* Sampling costs about as much as a small upload, so from a busy site only some are sampled. */
enum { SMALL_UPLOAD_BYTES = 256 << 10, SMALL_UPLOADS_SAMPLED = 255, THEN_ONE_IN = 32 };

struct upload {
	const struct queue *queue;
	int64_t called_ns;
	struct access source;
	uint64_t hash;
	uint16_t stack, name;
};

/* A command that writes the host's memory, and is not known to be complete. */
struct host_write {
	const struct queue *queue;    /* NULL if it stands for commands of several */
	int64_t called_ns, listed_ns; /* the driver got the command between these */
	struct address_range range;
};

static struct {
	pthread_mutex_t lock;
	atomic_uint count, write_count;
	struct upload each[UPLOADS_KEPT]; /* the oldest first */
	struct host_write writes[HOST_WRITES_KEPT];
	struct address_set lent;
	atomic_bool kernels_signal, kernels_write;
	uint8_t small_uploads[SHARED_STACKS];
	unsigned char sample[PIECES * PIECE_BYTES]; /* the program's stack may be small */
	struct iovec pieces[PIECES];
} uploads = {PTHREAD_MUTEX_INITIALIZER};

static void forget_uploads(void)
{
	pthread_mutex_init(&uploads.lock, NULL);
	uploads.count = uploads.write_count = 0;
}

ON_FORK(forget_uploads)

static void count_outcome(enum upload_outcome outcome)
{
	struct shared_memory *shared = connection_memory();

	if (shared)
		shared->uploads[outcome]++;
}

/* Whether the program may wait, or have its memory written, in ways that the layer does not see. */
static bool is_blind(void)
{
	const struct shared_memory *shared = connection_memory();

	return !shared || shared->unknown_call || shared->unwatched || uploads.kernels_write;
}

static uint64_t bytes_of(const struct access *source)
{
	return source->width * source->rows * source->slices;
}

static bool ranges_overlap(struct address_range a, struct address_range b)
{
	return a.start < b.end && b.start < a.end;
}

/*
 * Chooses the pieces to sample, evenly from the first byte, which free() overwrites, to the last.
 * Returns how many there are.
 */
static unsigned choose_pieces(const struct access *source)
{
	uint64_t bytes = bytes_of(source);
	bool whole = bytes == source->width && bytes <= sizeof(uploads.sample);
	uint64_t length = whole ? bytes : MIN(source->width, PIECE_BYTES);
	unsigned count = whole ? 1 : PIECES;

	for (unsigned i = 0; i < count; i++) {
		uint64_t at =
			i + 1 == PIECES ? bytes - length : (bytes - length) / (PIECES - 1) * i;
		uint64_t row = at / source->width;
		uintptr_t address = source->start + row / source->rows * source->slice_pitch +
				    row % source->rows * source->row_pitch +
				    MIN(at % source->width, source->width - length);

		// NOLINTNEXTLINE(performance-no-int-to-ptr): an access holds it as a number
		uploads.pieces[i] = (struct iovec){(void *)address, length};
	}
	return count;
}

/* The kernel does the reading, so that it cannot fault. Returns 0 or an errno. */
static int take_sample(const struct access *source, uint64_t *hash)
{
	int kept_errno = errno;
	unsigned count = choose_pieces(source);
	struct iovec sample = {uploads.sample, count * uploads.pieces->iov_len};
	ssize_t got = process_vm_readv(gettid(), &sample, 1, uploads.pieces, count, 0);
	int failure = got < 0 ? errno : (size_t)got < sample.iov_len ? EFAULT : 0;

	errno = kept_errno;
	*hash = failure ? 0 : hash_bytes(0, uploads.sample, sample.iov_len);
	return failure;
}

/* `outcome` is what it counts as if its source is unchanged. */
static void judge(const struct upload *upload, int failure, uint64_t hash,
		  enum upload_outcome outcome)
{
	bool known = !is_blind() && (!failure || failure == EFAULT);
	bool changed = failure || hash != upload->hash;

	count_outcome(!known ? UPLOAD_UNCHECKED : changed ? UPLOAD_CHECKED : outcome);
	if (known && changed)
		misuse_report((struct shared_misuse){.kind = failure ? MISUSE_SOURCE_FREED
								     : MISUSE_SOURCE_CHANGED,
						     .name = upload->name,
						     .stacks = {upload->stack},
						     .amount = bytes_of(&upload->source)});
}

static void compare(const struct upload *upload, enum upload_outcome outcome)
{
	uint64_t hash = 0;
	int failure = take_sample(&upload->source, &hash);

	judge(upload, failure, hash, outcome);
}

/*
 * Chooses the uploads whose source lies in `range`: those of `queue` up to `until_ns`, and those of
 * other queues up to `others_until_ns`.
 */
struct choice {
	struct address_range range;
	int64_t others_until_ns, until_ns;
	const struct queue *queue;
};

/* Compares the chosen uploads for the last time, and forgets them. */
static void settle(struct choice choice)
{
	unsigned kept = 0;

	if (!uploads.count)
		return;
	pthread_mutex_lock(&uploads.lock);
	for (const struct upload *upload = uploads.each; upload < uploads.each + uploads.count;
	     upload++)
		if (upload->called_ns <= (upload->queue == choice.queue ? choice.until_ns
									: choice.others_until_ns) &&
		    ranges_overlap(address_range_of(&upload->source), choice.range))
			compare(upload, UPLOAD_CHECKED);
		else
			uploads.each[kept++] = *upload;
	uploads.count = kept;
	pthread_mutex_unlock(&uploads.lock);
}

void uploads_give_up(struct address_range range)
{
	settle((struct choice){range, INT64_MAX});
}

void uploads_learnt_anything(void)
{
	uploads_give_up(ALL_ADDRESSES);
}

/* Only a wait list leads from one queue to the commands of another. */
static void settle_before(const struct queue *queue, int64_t until_ns)
{
	settle((struct choice){ALL_ADDRESSES, MIN(until_ns, queue->last_wait_list_ns), until_ns,
			       queue});
}

/*
 * Forgets the queue's writes that were listed before `until_ns`, and the one whose call began at
 * `called_ns`.
 */
static void end_writes(const struct queue *queue, int64_t until_ns, int64_t called_ns)
{
	if (!uploads.write_count)
		return;
	pthread_mutex_lock(&uploads.lock);
	for (unsigned i = uploads.write_count; i--;) {
		struct host_write *write = &uploads.writes[i];

		if (write->queue == queue &&
		    (write->listed_ns < until_ns || write->called_ns == called_ns))
			*write = uploads.writes[--uploads.write_count];
	}
	pthread_mutex_unlock(&uploads.lock);
}

void uploads_learnt_of_queue(const struct queue *queue, int64_t until_ns, bool complete)
{
	if (queue)
		settle_before(queue, until_ns);
	else
		uploads_learnt_anything();
	if (queue && complete)
		end_writes(queue, until_ns, NO_TIME);
}

static void learnt_of_command(const struct queue *queue, int64_t called_ns, bool complete)
{
	settle_before(queue, called_ns);
	if (complete)
		end_writes(queue, rule_keeps_order(queue->mode) ? called_ns : 0, called_ns);
}

/* A user event settles nothing: the thread that set it had already settled all that it knew. */
void uploads_learnt_of_event(cl_event event, bool complete)
{
	if (!uploads.count && !uploads.write_count)
		return;
	objects_lock();

	const struct object *object = objects_find(event, OBJECT_EVENT);
	const struct queue *queue = object ? object->event.queue : NULL;
	int64_t called_ns = object ? object->event.called_ns : 0;
	bool is_known = object;

	objects_unlock();
	if (queue)
		learnt_of_command(queue, called_ns, complete);
	else if (!is_known)
		uploads_learnt_anything();
}

/* If the table is full, its last entry is widened to cover this write too. */
void uploads_note_write(const struct pending_entry *entry, struct address_range range)
{
	struct host_write write = {entry->queue, entry->report.record.called_ns, clock_now_ns(),
				   range};

	if (entry->report.record.state & SHARED_BLOCKING)
		return;
	pthread_mutex_lock(&uploads.lock);

	struct host_write *end = uploads.writes + uploads.write_count;
	struct host_write *place = uploads.writes;

	while (place < end && (place->queue != write.queue || place->range.start != range.start))
		place++;
	if (place == uploads.writes + HOST_WRITES_KEPT)
		place--;
	if (place == end) {
		*place = write;
		uploads.write_count++;
	} else {
		*place = (struct host_write){
			place->queue == write.queue ? write.queue : NULL,
			rule_keeps_order(write.queue->mode) ? write.called_ns : 0,
			write.listed_ns,
			{MIN(place->range.start, range.start), MAX(place->range.end, range.end)}};
	}
	pthread_mutex_unlock(&uploads.lock);
}

/* The driver may use the object for long after its release, so the addresses stay listed. */
void uploads_note_lent(struct address_range range)
{
	uploads_give_up(range);
	pthread_mutex_lock(&uploads.lock);
	if (!address_set_add(&uploads.lent, range))
		uploads.kernels_write = true;
	pthread_mutex_unlock(&uploads.lock);
}

void uploads_allow_signals(void)
{
	uploads.kernels_signal = true;
}

void uploads_allow_all_writes(void)
{
	uploads.kernels_write = true;
}

static bool may_be_written(struct address_range range)
{
	for (unsigned i = 0; i < uploads.write_count; i++)
		if (ranges_overlap(uploads.writes[i].range, range))
			return true;
	return address_set_overlaps(&uploads.lent, range);
}

bool uploads_may_be_written(struct address_range range)
{
	pthread_mutex_lock(&uploads.lock);

	bool may = is_blind() || may_be_written(range);

	pthread_mutex_unlock(&uploads.lock);
	return may;
}

static bool is_skipped(const struct upload *upload)
{
	uint8_t *sampled = &uploads.small_uploads[upload->stack];

	if (bytes_of(&upload->source) >= SMALL_UPLOAD_BYTES)
		return false;
	if (*sampled == SMALL_UPLOADS_SAMPLED)
		return hash_word(0, (uint64_t)upload->called_ns) % THEN_ONE_IN;
	++*sampled;
	return false;
}

static bool has_same_source(const struct upload *a, const struct upload *b)
{
	return a->source.start == b->source.start && a->source.width == b->source.width &&
	       a->source.rows == b->source.rows && a->source.slices == b->source.slices &&
	       a->source.row_pitch == b->source.row_pitch &&
	       a->source.slice_pitch == b->source.slice_pitch;
}

/* The new sample also judges an earlier upload of the same bytes, which may change back later. */
static void list_upload(const struct upload *upload)
{
	bool makes_room = uploads.count == UPLOADS_KEPT;
	unsigned kept = 0;

	for (const struct upload *old = uploads.each; old < uploads.each + uploads.count; old++)
		if (has_same_source(old, upload))
			judge(old, 0, upload->hash, UPLOAD_CHECKED);
		else if (makes_room && old == uploads.each)
			compare(old, UPLOAD_SKIPPED);
		else
			uploads.each[kept++] = *old;
	uploads.each[kept] = *upload;
	uploads.count = kept + 1;
}

/* A program may hold an upload back with a user event, and fill its source meanwhile. */
void uploads_add(struct pending_entry *entry, struct access source)
{
	const struct shared_record *record = &entry->report.record;

	if (record->state & SHARED_BLOCKING || !bytes_of(&source))
		return;

	struct upload upload = {entry->queue, record->called_ns, source,
				.stack = misuse_stack_of(entry), .name = entry->call};

	pthread_mutex_lock(&uploads.lock);

	bool can_check = source.memory == MEMORY_HOST && !(record->state & SHARED_GATED) &&
			 !is_blind() && !may_be_written(address_range_of(&source));

	if (can_check && is_skipped(&upload))
		count_outcome(UPLOAD_SKIPPED);
	else if (can_check && take_sample(&source, &upload.hash) == 0)
		list_upload(&upload);
	else
		count_outcome(UPLOAD_UNCHECKED);
	pthread_mutex_unlock(&uploads.lock);
}

/* Forgets all uploads without comparing them, since a launch must make no system call. */
static void abandon_all(void)
{
	pthread_mutex_lock(&uploads.lock);
	for (; uploads.count; uploads.count--)
		count_outcome(UPLOAD_UNCHECKED);
	pthread_mutex_unlock(&uploads.lock);
}

/* Other work may run the program's own code, signal to the outside, or copy to the host. */
void uploads_before_enqueue(const struct pending_entry *entry)
{
	const struct shared_record *record = &entry->report.record;

	if (record->wait_count)
		entry->queue->last_wait_list_ns =
			MAX(entry->queue->last_wait_list_ns, record->called_ns);
	if (record->kind == COMMAND_OTHER)
		uploads_learnt_anything();
	else if (record->kind == COMMAND_KERNEL && uploads.kernels_signal && uploads.count)
		abandon_all();
}

/* A command that may be spread is listed before the driver's call, and the driver may refuse it. */
static void forget_refused(int64_t called_ns)
{
	unsigned kept = 0;

	pthread_mutex_lock(&uploads.lock);
	for (unsigned i = 0; i < uploads.count; i++)
		if (uploads.each[i].called_ns != called_ns)
			uploads.each[kept++] = uploads.each[i];
	uploads.count = kept;
	pthread_mutex_unlock(&uploads.lock);
}

/* A blocking upload may return as soon as the driver has a copy of its source. */
void uploads_after_enqueue(const struct pending_entry *entry, cl_int status)
{
	const struct shared_record *record = &entry->report.record;

	if (record->state & SHARED_BLOCKING)
		learnt_of_command(entry->queue, record->called_ns,
				  status == CL_SUCCESS && (record->direction == DIRECTION_TO_HOST ||
							   record->direction == DIRECTION_MAP));
	else if (status != CL_SUCCESS)
		forget_refused(record->called_ns);
	else if (record->kind == COMMAND_OTHER)
		uploads_note_write(entry, ALL_ADDRESSES);
}
