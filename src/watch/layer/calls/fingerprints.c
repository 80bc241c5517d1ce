/*
 * Hashes the host's end of large transfers, so that the viewer can tell when the same bytes move
 * again. Each gets a hash of a few samples. Only where those repeat, and as often as a small share
 * of the time allows, two transfers in a row get a hash of all their bytes.
 */
#include "clgantt/watch/layer/calls/calls.h"

#include <errno.h>
#include <string.h>
#include <sys/uio.h>

enum { PLACES = 256, PIECES = 16, PIECE_BYTES = 64, CHUNK_BYTES = 32 << 10, LANES = 4 };

/* Hashing whole transfers may take one part in so many of the time since the first large one. */
enum { TIME_PARTS = 33, BYTES_PER_NS = 8, OVERRUNS_MOST = 8 };
/* Samples may take one part in so many, and a little at first. Past that, a transfer has none. */
enum { SAMPLING_PARTS = 100 };
#define SAMPLING_FREE_NS (2 * MS)
/*
 * An address's share of the time shrinks after each so many comparisons, to leave some to others.
 */
enum { COMPARISONS_PER_STEP = 4 };

/* The last transfer from or to one range of the host's memory. */
struct last_transfer {
	uint64_t start, bytes;
	uint32_t sample;
	unsigned comparisons;
	enum direction before_repeat; /* of the transfer whose samples an upload last repeated */
	enum direction direction;
	bool awaits_second; /* it was hashed whole, as the first of two */
};

static struct {
	pthread_mutex_t lock;
	int64_t first_ns, spent_ns, sampling_ns;
	unsigned overruns; /* each doubles the time that hashing is expected to take */
	struct last_transfer places[PLACES];
	uint64_t chunk[CHUNK_BYTES / sizeof(uint64_t)]; /* the program's stack may be small */
	struct iovec pieces[PIECES];
} prints = {PTHREAD_MUTEX_INITIALIZER};

static void forget_lock(void)
{
	pthread_mutex_init(&prints.lock, NULL);
}

ON_FORK(forget_lock)

struct source {
	const char *start;
	size_t bytes;
	bool is_proven; /* the driver has just used these bytes, so reading them cannot fault */
};

/* Copies the first `count` pieces, all of one length, into the chunk. */
static bool gather(struct source source, unsigned count)
{
	size_t length = prints.pieces->iov_len;
	struct iovec chunk = {prints.chunk, count * length};

	if (!source.is_proven)
		return process_vm_readv(gettid(), &chunk, 1, prints.pieces, count, 0) ==
		       (ssize_t)chunk.iov_len;
	for (unsigned i = 0; i < count; i++)
		memcpy((char *)prints.chunk + i * length, prints.pieces[i].iov_base, length);
	return true;
}

/* Never 0. */
static uint32_t fold(uint64_t hash)
{
	return (uint32_t)(hash % UINT32_MAX) + 1;
}

static uint32_t hash_sample(struct source source)
{
	for (size_t i = 0; i < PIECES; i++)
		prints.pieces[i] = (struct iovec){
			(void *)(source.start + (source.bytes - PIECE_BYTES) * i / (PIECES - 1)),
			PIECE_BYTES};
	return gather(source, PIECES) ? fold(hash_bytes(0, prints.chunk, PIECES * PIECE_BYTES)) : 0;
}

/*
 * Several words are hashed side by side, since each step has to wait for the one before. Gives 0 if
 * the time is up first.
 */
static uint32_t hash_whole(struct source source, int64_t until_ns)
{
	uint64_t lanes[LANES] = {0};
	uint64_t words[LANES];

	for (size_t done = 0; done < source.bytes; done += CHUNK_BYTES) {
		size_t length = MIN(source.bytes - done, CHUNK_BYTES);
		const char *at = source.is_proven ? source.start + done : (char *)prints.chunk;

		*prints.pieces = (struct iovec){(void *)(source.start + done), length};
		if ((done % MIB == 0 && clock_now_ns() > until_ns) ||
		    (!source.is_proven && !gather(source, 1)))
			return 0;
		for (; length >= sizeof(words); length -= sizeof(words), at += sizeof(words)) {
			memcpy(words, at, sizeof(words));
			lanes[0] = hash_word(lanes[0], words[0]);
			lanes[1] = hash_word(lanes[1], words[1]);
			lanes[2] = hash_word(lanes[2], words[2]);
			lanes[3] = hash_word(lanes[3], words[3]);
		}
		lanes[0] = hash_bytes(lanes[0], at, length);
	}
	return fold(hash_bytes(0, lanes, sizeof(lanes)));
}

static bool can_afford_two(const struct last_transfer *last, int64_t now_ns)
{
	int64_t parts = (int64_t)TIME_PARTS * (1 + last->comparisons / COMPARISONS_PER_STEP);

	return prints.spent_ns + (int64_t)(2 * last->bytes / BYTES_PER_NS << prints.overruns) <=
	       (now_ns - prints.first_ns) / parts;
}

static struct fingerprint take(struct source source, enum direction direction, int64_t now_ns)
{
	uint64_t start = (uintptr_t)source.start;
	struct last_transfer *last = &prints.places[hash_word(source.bytes, start) % PLACES];
	struct fingerprint print = {0};

	/* A whole hash is of no use without that of the very next transfer. */
	if (!last->awaits_second &&
	    prints.sampling_ns > SAMPLING_FREE_NS + (now_ns - prints.first_ns) / SAMPLING_PARTS)
		return print;
	print.sample = hash_sample(source);
	/* The time is capped, since a longer one means that the thread was preempted. */
	prints.sampling_ns += MIN(clock_now_ns() - now_ns, SAMPLING_FREE_NS / 10);
	if (last->start != start || last->bytes != source.bytes)
		*last = (struct last_transfer){start, source.bytes};

	bool repeats =
		direction == DIRECTION_TO_DEVICE && print.sample && print.sample == last->sample;
	bool is_second = repeats && last->awaits_second;

	if (direction == DIRECTION_TO_DEVICE)
		last->before_repeat = repeats ? last->direction : DIRECTION_UNKNOWN;
	last->awaits_second =
		!is_second && direction == last->before_repeat && can_afford_two(last, now_ns);
	last->sample = print.sample;
	last->direction = direction;
	if (is_second || last->awaits_second) {
		print.whole = hash_whole(source, now_ns + (now_ns - prints.first_ns) / TIME_PARTS -
							 prints.spent_ns);
		last->comparisons += is_second && print.whole;
		last->awaits_second = last->awaits_second && print.whole;
		prints.overruns += !print.whole && prints.overruns < OVERRUNS_MOST;
		prints.spent_ns += clock_now_ns() - now_ns;
	}
	return print;
}

/* NULL unless the host's end is in one piece, and holds now what the transfer moves. */
static const struct access *settled_host_end(const struct pending_entry *entry)
{
	const struct shared_record *record = &entry->report.record;
	bool is_upload = record->direction == DIRECTION_TO_DEVICE;
	const struct access *host = &entry->report.accesses[!is_upload];

	if (record->access_count != 2 || (!is_upload && record->direction != DIRECTION_TO_HOST) ||
	    host->memory != MEMORY_HOST || host->width != record->amount)
		return NULL;
	if (record->state & SHARED_BLOCKING)
		return host;
	return is_upload && !(record->state & SHARED_GATED) &&
			       !uploads_may_be_written(address_range_of(host))
		       ? host
		       : NULL;
}

/* A thread does not wait for another's hashing. */
void fingerprints_take(struct pending_entry *entry)
{
	struct shared_record *record = &entry->report.record;
	const struct access *host = record->amount >= FINGERPRINT_BYTES_LEAST && !trial_is_timed()
					    ? settled_host_end(entry)
					    : NULL;

	if (!host || pthread_mutex_trylock(&prints.lock) != 0)
		return;

	int kept_errno = errno;
	int64_t now_ns = clock_now_ns();
	// NOLINTNEXTLINE(performance-no-int-to-ptr): an access holds its address as a number
	const char *start = (const char *)(uintptr_t)host->start;
	int64_t spent_ns = prints.spent_ns;

	prints.first_ns = prints.first_ns ? prints.first_ns : now_ns;
	record->detail.fingerprint =
		take((struct source){start, host->width, record->state & SHARED_BLOCKING},
		     record->direction, now_ns);
	spent_ns = prints.spent_ns - spent_ns;
	pthread_mutex_unlock(&prints.lock);
	/* That time must not pass for the program's own code. */
	if (spent_ns) {
		record->returned_ns = clock_now_ns();
		cost_add_spent(spent_ns);
	}
	errno = kept_errno;
}
