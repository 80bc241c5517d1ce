/* Connects to the viewer, and writes records and open calls into the shared memory. */
#include "clgantt/watch/layer/layer.h"
#include "clgantt/watch/layer/trial_calls.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>

enum { SLOT_WAITS = SLOT_SIZE / sizeof(uint64_t) };

static struct connection {
	pthread_mutex_t lock;
	atomic_bool tried;
	int socket;
	ino_t inode; /* the program may close the socket, and get its number for something else */
	struct shared_memory *_Atomic shared;
} viewer = {PTHREAD_MUTEX_INITIALIZER};

static ino_t inode_of(int descriptor)
{
	struct stat status;

	return fstat(descriptor, &status) == 0 ? status.st_ino : 0;
}

/* Sends the viewer the shared memory's descriptor or, if `failure` is not 0, that errno. */
static bool greet(int socket, int memory, int failure)
{
	struct greeting greeting;
	struct msghdr *message = greeting_message(&greeting);

	*CMSG_FIRSTHDR(message) = (struct cmsghdr){.cmsg_len = CMSG_LEN(sizeof(memory)),
						   .cmsg_level = SOL_SOCKET,
						   .cmsg_type = SCM_RIGHTS};
	memcpy(greeting.control + CMSG_LEN(0), &memory, sizeof(memory));
	*(unsigned char *)message->msg_iov->iov_base = (unsigned char)failure;
	message->msg_controllen = failure ? 0 : message->msg_controllen;
	return sendmsg(socket, message, MSG_NOSIGNAL) == 1;
}

/* Growing a file past `ulimit -f` would end the program with SIGXFSZ. */
static bool resize(int memory, off_t size)
{
	struct rlimit limit;

	errno = EFBIG;
	return getrlimit(RLIMIT_FSIZE, &limit) == 0 && limit.rlim_cur >= (rlim_t)size &&
	       ftruncate(memory, size) == 0;
}

/* All but the stacks is populated, so that no launch pays for a page. */
static struct shared_memory *map_memory(int memory)
{
	int rights = PROT_READ | PROT_WRITE;
	void *whole = mmap(NULL, sizeof(struct shared_memory), rights, MAP_SHARED, memory, 0);

	return whole == MAP_FAILED ? whole
				   : mmap(whole, offsetof(struct shared_memory, stacks), rights,
					  MAP_SHARED | MAP_FIXED | MAP_POPULATE, memory, 0);
}

/* Sealed, so that the viewer can rely on its size. */
static struct shared_memory *share_memory(int socket)
{
	int memory = memfd_create("clgantt", MFD_CLOEXEC | MFD_ALLOW_SEALING);
	struct shared_memory *shared = MAP_FAILED;
	const char *order = getenv(ORDER_VARIABLE);
	const char *streams = getenv(STREAMS_VARIABLE);

	if (memory >= 0 && resize(memory, sizeof(*shared)) &&
	    fcntl(memory, F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW) == 0)
		shared = map_memory(memory);
	if (shared == MAP_FAILED) {
		greet(socket, -1, errno);
	} else {
		shared->version = SHARED_VERSION;
		shared->horizon_ns = HORIZON_NONE;
		shared->order = order ? (uint8_t)strtoul(order, NULL, 10) : 0;
		shared->stream_count = (uint8_t)CLAMP(
			streams ? strtol(streams, NULL, 10) : STREAMS_DEFAULT, 1, STREAMS_MAX);
		shared->times_all = getenv(TIME_ALL_VARIABLE);
		strcpy(shared->names[0], "others");
		if (!greet(socket, memory, 0)) {
			munmap(shared, sizeof(*shared));
			shared = MAP_FAILED;
		}
	}
	if (memory >= 0)
		close(memory);
	return shared == MAP_FAILED ? NULL : shared;
}

/* It must not take the place of a standard stream that the program has closed. */
static int open_socket(void)
{
	int lowest = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);

	if (lowest < 0 || lowest > STDERR_FILENO)
		return lowest;

	int end = fcntl(lowest, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);

	close(lowest);
	return end;
}

static void connect_to_viewer(void)
{
	const char *name = getenv(WATCH_VARIABLE);
	struct sockaddr_un address = socket_address(name ? name : "");
	int end = name ? open_socket() : -1;

	if (end < 0)
		return;
	viewer.socket = end;
	viewer.inode = inode_of(end);
	if (connect(end, (struct sockaddr *)&address, sizeof(address)) == 0 &&
	    socket_own_peer(end) >= 0)
		viewer.shared = share_memory(end);
	if (!viewer.shared)
		close(end);
}

struct shared_memory *connection_memory(void)
{
	if (viewer.tried)
		return viewer.shared;

	int kept_errno = errno;
	int cancelling = 0;

	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancelling);
	pthread_mutex_lock(&viewer.lock);
	if (!viewer.tried)
		connect_to_viewer();
	viewer.tried = true;
	pthread_mutex_unlock(&viewer.lock);
	pthread_setcancelstate(cancelling, NULL);
	errno = kept_errno;
	return viewer.shared;
}

void connection_note_full(enum full_table table)
{
	struct shared_memory *shared = viewer.shared;

	if (shared && !(shared->full_tables & 1U << table))
		shared->full_tables |= 1U << table;
}

/* It runs after the program's exit handlers and the destructors of its globals. */
__attribute__((destructor)) static void note_exit(void)
{
	struct shared_memory *shared = viewer.shared;

	if (shared)
		shared->exited = true;
}

_Thread_local uint16_t connection_thread_number;

uint16_t connection_number_thread(void)
{
	static _Atomic uint64_t threads;
	uint64_t earlier = threads++;

	if (earlier >= UINT16_MAX)
		connection_note_full(FULL_THREADS);
	return connection_thread_number = (uint16_t)(earlier % UINT16_MAX + 1);
}

void connection_adopt_thread(uint16_t number)
{
	connection_thread_number = number;
}

/* A child of a fork reports on its own. */
static void forget_connection(void)
{
	if (viewer.shared && inode_of(viewer.socket) == viewer.inode)
		close(viewer.socket);
	viewer = (struct connection){PTHREAD_MUTEX_INITIALIZER};
}

ON_FORK(forget_connection)

/* A thread that is being cancelled must not end in poll(), with the lock. */
static bool viewer_is_gone(void)
{
	struct pollfd end = {viewer.socket, POLLIN, 0};
	int cancelling = 0;

	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancelling);

	bool gone = inode_of(viewer.socket) == viewer.inode && poll(&end, 1, 0) > 0;

	pthread_setcancelstate(cancelling, NULL);
	return gone;
}

struct open_call *connection_open_call(uint16_t name, int64_t called_ns)
{
	struct shared_memory *shared = viewer.shared;

	for (int i = 0; shared && i < SHARED_OPEN_CALLS; i++) {
		struct open_call *place = &shared->open_calls[i];
		int64_t free = 0;

		if (atomic_compare_exchange_strong(&place->since_ns, &free, called_ns)) {
			atomic_store_explicit(&place->name, name, memory_order_relaxed);
			return place;
		}
	}
	connection_note_full(FULL_OPEN_CALLS);
	return NULL;
}

void connection_close_call(struct open_call *place)
{
	if (place)
		atomic_store_explicit(&place->since_ns, 0, memory_order_release);
}

bool connection_has_open_call(void)
{
	const struct shared_memory *shared = viewer.shared;
	bool open = false;

	for (int i = 0; shared && i < SHARED_OPEN_CALLS; i++)
		open |= shared->open_calls[i].since_ns != 0;
	return open;
}

/* Each returns the count of pushed slots after what it writes. */
static uint64_t write_slots(struct shared_memory *shared, uint64_t pushed, const void *bytes,
			    size_t size)
{
	for (size_t at = 0; at < size; at += SLOT_SIZE)
		memcpy(&shared->slots[pushed++ % SHARED_SLOTS], (const char *)bytes + at,
		       MIN(size - at, SLOT_SIZE));
	return pushed;
}

static uint64_t write_report(struct shared_memory *shared, uint64_t pushed,
			     const struct report *report)
{
	struct shared_record *record = &shared->slots[pushed++ % SHARED_SLOTS];
	size_t waits = report->record.wait_count;

	*record = report->record;
	record->first_wait = waits ? (uintptr_t)report->waits[0] : 0;
	for (size_t first = 1; first < waits; first += SLOT_WAITS) {
		uint64_t handles[SLOT_WAITS] = {0};

		for (size_t i = 0; i < MIN(waits - first, SLOT_WAITS); i++)
			handles[i] = (uintptr_t)report->waits[first + i];
		pushed = write_slots(shared, pushed, handles, SLOT_SIZE);
	}
	return write_slots(shared, pushed, report->accesses,
			   report->record.access_count * sizeof(struct access));
}

static void count_dropped(struct shared_memory *shared, const struct shared_record *record)
{
	_Atomic uint64_t *count = record->kind < COMMAND_FLUSH ? &shared->dropped[record->device]
							       : &shared->dropped_calls;

	shared->dropped_until_ns = MAX(shared->dropped_until_ns, record->returned_ns);
	if ((*count)++ % 1024 == 0 && viewer_is_gone())
		viewer.shared = NULL;
}

void connection_push(const struct report *first)
{
	struct shared_memory *shared = viewer.shared;

	if (!shared || !first || trial_is_timed())
		return;
	pthread_mutex_lock(&viewer.lock);

	uint64_t pushed = shared->pushed;
	uint64_t popped = shared->popped;

	for (const struct report *report = first; report; report = report->next) {
		const struct shared_record *record = &report->record;

		if (pushed - popped + shared_slots_of(record) <= SHARED_SLOTS)
			pushed = write_report(shared, pushed, report);
		else
			count_dropped(shared, record);
	}
	atomic_store_explicit(&shared->pushed, pushed, memory_order_release);
	pthread_mutex_unlock(&viewer.lock);
}
