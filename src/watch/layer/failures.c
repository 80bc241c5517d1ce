/* Counts failures by their stack and error. A call that only tests for a feature is not one. */
#include "clgantt/watch/layer/failures.h"

#include <errno.h>
#include <string.h>

/* What NVIDIA's driver returns after a kernel's illegal access. */
enum { NVIDIA_FAULT = -9999 };

static struct failures {
	pthread_mutex_t lock; /* never held during a call into the driver */
	atomic_bool has_cancelled;
	_Atomic int64_t good_wait_ns;
} failures = {PTHREAD_MUTEX_INITIALIZER};

/* By the number of a kernel's name. */
static struct last_launch {
	_Atomic int64_t called_ns;
	_Atomic uint16_t stack;
} launches[SHARED_NAMES];

static void forget_failures(void)
{
	failures = (struct failures){PTHREAD_MUTEX_INITIALIZER, .good_wait_ns = clock_now_ns()};
}

ON_FORK(forget_failures)

void failures_note_cancel(void)
{
	failures.has_cancelled = true;
}

/* Intel's CPU runtime calls a cancelled command complete, and gives it a START of 0. */
bool failures_was_cancelled(const struct shared_record *record)
{
	return failures.has_cancelled && record->state & SHARED_GATED &&
	       record->state & SHARED_STAMPED &&
	       !record->stamps[CL_PROFILING_COMMAND_START - CL_PROFILING_COMMAND_QUEUED];
}

void failures_note_launch(const struct shared_record *record)
{
	struct last_launch *last = &launches[record->name];

	atomic_store_explicit(&last->called_ns, record->called_ns, memory_order_relaxed);
	atomic_store_explicit(&last->stack, record->stack, memory_order_relaxed);
}

void failures_note_good_wait(int64_t called_ns)
{
	if (called_ns > failures.good_wait_ns)
		atomic_store_explicit(&failures.good_wait_ns, called_ns, memory_order_relaxed);
}

/* The oldest launches, one for each kernel and place. */
struct suspects {
	unsigned count;
	bool more;
	struct shared_link links[SUSPECTS_MAX];
	int64_t called_ns[SUSPECTS_MAX];
};

static void add_suspect(struct suspects *suspects, struct shared_link link, int64_t called_ns)
{
	unsigned at = 0;

	while (at < suspects->count && memcmp(&suspects->links[at], &link, sizeof(link)) != 0)
		at++;
	suspects->more |= at == SUSPECTS_MAX;
	if (at == suspects->count && at < SUSPECTS_MAX)
		suspects->count++;
	else if (suspects->called_ns[at = MIN(at, SUSPECTS_MAX - 1)] <= called_ns)
		return;
	for (; at && suspects->called_ns[at - 1] > called_ns; at--) {
		suspects->links[at] = suspects->links[at - 1];
		suspects->called_ns[at] = suspects->called_ns[at - 1];
	}
	suspects->links[at] = link;
	suspects->called_ns[at] = called_ns;
}

/*
 * Under the lock. Where only a call tells of the fault, the faulty kernel's own event may have
 * looked complete, so all that were launched since the last good wait are suspects too.
 */
static void list_suspects(struct shared_memory *shared, bool by_call)
{
	struct suspects suspects = {.more = shared->unlisted_flights};

	if (shared->failures.suspect_count)
		return;
	for (uint32_t i = 0; i < shared->flight_end; i++) {
		const struct shared_flight *flight = &shared->flights[i];
		int64_t called_ns = flight->called_ns;

		if (called_ns && flight->kind == COMMAND_KERNEL && !flight->in_call)
			add_suspect(&suspects, (struct shared_link){flight->name, flight->stack},
				    called_ns);
	}
	for (unsigned name = 0; by_call && name < SHARED_NAMES; name++)
		if (launches[name].called_ns > failures.good_wait_ns)
			add_suspect(&suspects,
				    (struct shared_link){(uint16_t)name, launches[name].stack},
				    launches[name].called_ns);
	memcpy(shared->failures.suspects, suspects.links, sizeof(suspects.links));
	shared->failures.more_suspects = suspects.more;
	shared->failures.suspect_count = suspects.count;
}

static bool is_same(const struct shared_failure *a, const struct shared_failure *b)
{
	return a->error == b->error && a->call == b->call && a->stack == b->stack &&
	       a->kernel == b->kernel && a->kind == b->kind;
}

static struct shared_failure *find(struct shared_failures *table, const struct shared_failure *key)
{
	for (uint32_t i = 0; i < table->count; i++)
		if (is_same(&table->each[i], key))
			return &table->each[i];
	return NULL;
}

static struct shared_failure *count(struct shared_memory *shared, const struct shared_failure *key,
				    bool may_be_fault)
{
	struct shared_failures *table = &shared->failures;

	pthread_mutex_lock(&failures.lock);

	struct shared_failure *failure = find(table, key);

	if (!failure && may_be_fault)
		list_suspects(shared, key->kind != FAILURE_COMMAND);
	if (!failure && table->count < failures_room(key->kind)) {
		failure = memcpy(&table->each[table->count], key, sizeof(*key));
		table->count++;
	}
	if (failure)
		failure->count++;
	else
		table->unlisted += key->kind != FAILURE_PROBE;
	pthread_mutex_unlock(&failures.lock);
	return failure;
}

static bool begins(const char *name, const char *start)
{
	return strncmp(name, start, strlen(start)) == 0;
}

/* Queries, requests for a feature, and the release of nothing, which clean-up code often makes. */
static bool is_no_failure(const struct failed_call *call)
{
	static const struct {
		const char *start;
		cl_int error; /* CL_SUCCESS for any */
	} questions[] = {{"clGet"},
			 {"clCreateSubDevices"},
			 {"clSetCommandQueueProperty"},
			 {"clCreateContext", CL_DEVICE_NOT_FOUND},
			 {"clCreateContext", CL_DEVICE_NOT_AVAILABLE},
			 {"clCreateContextFromType", CL_INVALID_PLATFORM},
			 {"clCreateCommandQueue", CL_INVALID_QUEUE_PROPERTIES},
			 {"clCreateCommandQueue", CL_INVALID_VALUE},
			 {"clCreateImage", CL_IMAGE_FORMAT_NOT_SUPPORTED},
			 {"clCreate", CL_INVALID_OPERATION},
			 {"clSetKernelExecInfo", CL_INVALID_OPERATION}};

	for (size_t i = 0; i < COUNT_OF(questions); i++)
		if (begins(call->name, questions[i].start) &&
		    (!questions[i].error || questions[i].error == call->error))
			return true;
	return begins(call->name, "clRelease") && !call->first_argument;
}

/*
 * Programs ask for less after these, and build from source if a cached binary is stale. PyOpenCL
 * tries each unknown attribute of a program as a kernel's name.
 */
static bool may_be_probe(const struct failed_call *call)
{
	cl_int error = call->error;

	return !call->is_never_probe &&
	       (begins(call->name, "clCreate") || strstr(call->name, "Alloc")) &&
	       (error == NO_ERROR_GIVEN || error == CL_INVALID_KERNEL_NAME ||
		error == CL_INVALID_BUFFER_SIZE || error == CL_INVALID_IMAGE_SIZE ||
		error == CL_MEM_OBJECT_ALLOCATION_FAILURE || error == CL_OUT_OF_RESOURCES ||
		error == CL_OUT_OF_HOST_MEMORY || error == CL_INVALID_BINARY);
}

/* After a kernel's fault, NVIDIA's driver calls a good queue invalid. */
static bool may_be_fault(const struct failed_call *call)
{
	/* NOLINTNEXTLINE(performance-no-int-to-ptr): it is only compared with known handles. */
	const struct queue *queue = queues_find((cl_command_queue)call->first_argument);

	return !call->is_explained &&
	       (call->error == NVIDIA_FAULT ||
		(call->error == CL_OUT_OF_RESOURCES && !may_be_probe(call)) ||
		(call->error == CL_INVALID_COMMAND_QUEUE && queue && !queue->released) ||
		(call->error == CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST &&
		 !failures.has_cancelled));
}

struct shared_failure *failures_add_call(const struct failed_call *call)
{
	struct shared_memory *shared = connection_memory();

	if (!shared || is_no_failure(call))
		return NULL;

	int kept_errno = errno;
	struct shared_failure key = {.error = call->error,
				     .call = name_table_literal(call->name),
				     .kernel = call->kernel,
				     .kind = may_be_probe(call) ? FAILURE_PROBE : FAILURE_CALL};

	key.stack = stacks_capture(key.call);
	if (call->describe && !find(&shared->failures, &key) &&
	    shared->failures.count < failures_room(key.kind))
		call->describe(call->subject, key.detail);
	errno = kept_errno;
	return count(shared, &key, may_be_fault(call));
}

void failures_add_command(const struct pending_entry *entry, cl_int error)
{
	const struct shared_record *record = &entry->report.record;
	struct shared_memory *shared = connection_memory();
	struct shared_failure key = {.error = error,
				     .call = entry->call,
				     .stack = record->stack,
				     .kernel = record->kind == COMMAND_KERNEL ? record->name : 0,
				     .kind = FAILURE_COMMAND};
	bool cancelled = failures.has_cancelled;

	if (cancelled)
		strcpy(key.detail, "The program had set a user event to an error, which ends the "
				   "commands that wait for it.");
	if (shared)
		count(shared, &key, !cancelled);
}
