/*
 * The layer: libclgantt-watch.so, which runs inside the watched program. It uses libc alone.
 * Whatever fails here costs records in the trace, never anything in the program.
 */
#ifndef CLGANTT_WATCH_LAYER_H
#define CLGANTT_WATCH_LAYER_H

#undef CL_TARGET_OPENCL_VERSION
#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_0_APIS
#define CL_USE_DEPRECATED_OPENCL_1_1_APIS
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS

#include "clgantt/base/clock.h"
#include "clgantt/trace/command.h"
#include "clgantt/watch/layer/declarations.h"
#include "clgantt/watch/shared_memory.h"

#include <CL/cl_icd.h>
#include <pthread.h>

struct event_list {
	cl_uint count;
	const cl_event *events;
};

/* Has the child of a fork call this function, to forget what was the parent's. */
#define ON_FORK(forget)                                                                            \
	__attribute__((constructor)) static void heed_forks(void)                                  \
	{                                                                                          \
		pthread_atfork(NULL, NULL, forget);                                                \
	}

/* What a command cannot start without: each bit is a user event that is not set. See gates.c. */
struct gates {
	uint64_t promised; /* by OpenCL's rules */
	uint64_t possible; /* also on a driver that keeps every queue in order */
	uint64_t age;
};

/* Commands that may be in flight, which a later one may have to wait for. See added_order.c. */
struct tails {
	struct tail *each;
	size_t count, capacity;
};

/* Of a command, during its enqueue. */
struct order_state {
	uint8_t request; /* one of enum order_request, or 0 */
	bool has_turn;
	bool waited; /* for another thread's turn to end */
};

/* entry.c, for layer_entry.c. `caller` is an address in the loader. */

#define EXPORTED __attribute__((visibility("default")))

EXPORTED cl_int clgantt_install_layer(const void *caller, cl_uint count,
				      const cl_icd_dispatch *target, cl_uint *own_count,
				      const cl_icd_dispatch **own);
EXPORTED void clgantt_remove_layer(void);

/* loader.c */

/* The next layer, or else the loader. */
extern cl_icd_dispatch below;
/* Answers a query in OpenCL's way. */
cl_int answer_query(const void *answer, size_t bytes, size_t room, void *value, size_t *size);
/* Folds bytes into a hash. */
uint64_t hash_bytes(uint64_t hash, const void *bytes, size_t size);

/* connection.c: the way to the viewer. */

/* It connects at the first call. NULL while no viewer listens. */
struct shared_memory *connection_memory(void);

uint16_t connection_name(const char *name);
/* The number of the calling thread. */
uint16_t connection_thread(void);
/* For a thread that runs something in the place of another. */
void connection_adopt_thread(uint16_t number);

/* A record with its whole wait list, and its accesses. */
struct report {
	struct shared_record record;
	const cl_event *waits;
	struct access *accesses;
	struct report *next;
};

/* Pushes a list of reports. */
void connection_push(const struct report *first);
/* Shows the viewer a call that has not returned yet. The place is for connection_close_call. */
struct open_call *connection_open_call(uint16_t name, int64_t called_ns);
void connection_close_call(struct open_call *place);
bool connection_has_open_call(void);

/* watched_devices.c */

/* Its index in the shared memory; -1 if it cannot be watched. */
int devices_add(cl_device_id device);

/* modules.c */

struct module {
	const char *name; /* empty for the program itself; NULL if there is no such module */
	uintptr_t load_address;
	bool is_permanent; /* it cannot be unloaded */
};

struct unload_hook {
	void (*run)(void);
};

/* The program or the shared library that holds an address. */
struct module modules_find(const void *address);
/* Its number in the shared memory; 0 if there is no room. */
uint16_t modules_number(struct shared_memory *shared, const char *name);
/* Runs the hook if dlclose unloads the library that holds an address, while that is still mapped.
 */
void modules_on_unload(const void *address, const struct unload_hook *hook);

/* stacks.c */

/* The number of the calling thread's stack, in a call of this name; 0 if it cannot be kept. */
uint16_t stacks_capture(uint16_t call);

/* queues.c: the program's queues. */

enum { PROPERTIES_MAX = 32 };

typedef cl_command_queue queue_maker(cl_context context, cl_device_id device,
				     const cl_queue_properties *properties, cl_int *status);

/* A queue's record is never freed; a new queue at the same address takes it over. */
struct queue {
	cl_command_queue handle;
	struct queue *chained;
	cl_platform_id platform;
	cl_context context;
	int device;
	uint32_t number, compute_units;
	size_t largest_group;
	uint8_t mode;
	bool shares_host_memory;
	bool profiled, forced; /* the latter if the program did not ask for profiling */
	queue_maker *maker;    /* with `asked`, if it is forced and the program gave a list */
	cl_queue_properties asked[PROPERTIES_MAX];
	_Atomic int64_t enqueued_ns, flushed_ns; /* the latest of each */

	/* Kept by pending_events.c. */
	_Atomic int64_t finished_ns; /* all that was enqueued before this is complete */
	atomic_bool released;        /* the program holds no reference to it */
	struct pending_entry *first, *last;
	struct queue *next_busy;
	int64_t next_full_scan_ns, commands_until_full_scan;
	/* Kept by gates.c: of all its commands so far, and of its last barrier. */
	struct gates gates, barrier_gates;
	/* Kept by added_order.c. */
	struct tails tails;
	uint64_t awaited_tail; /* the last tail that one of its commands was made to wait for */
	atomic_bool listed, needs_flush;
	struct queue *next_listed;
};

struct queue *queues_find(cl_command_queue handle);
/* NULL if the handle is not a queue. */
struct queue *queues_add(cl_command_queue handle);
/* NULL unless its commands are to be reported. One that was made in an unknown way is added. */
struct queue *queues_watched(cl_command_queue handle);
/* Says that all that was enqueued on it before this time has been flushed. */
void queues_flushed(struct queue *queue, int64_t called_ns);
/* The start of a record of something on this queue, which may be NULL. */
struct report queues_describe(const struct queue *queue, enum command_kind kind, uint16_t name,
			      struct event_list waits);

/* stalls.c: tells when nothing that the program waits for can go on. */

/* A wait for some events or, without any, for a queue. */
struct blocked_call {
	struct shared_link link;
	struct event_list waits;
	const struct queue *queue;
	struct blocked_call *next;
};

void stalls_block(struct blocked_call *call);
void stalls_unblock(struct blocked_call *call);
/* Says that the host keeps asking for an event's status, and finds it incomplete. */
void stalls_polled(cl_event event, struct shared_link link);
void stalls_note_progress(void);
/* Takes the queues that have commands in flight. */
void stalls_check(const struct queue *busy, int64_t now_ns);

/* collector.c: the layer's thread. */

/* Has the thread call `collect` now and then, until that returns false for a good while. */
void collector_wake(bool (*collect)(void), bool for_gpu);
bool collector_is_awake(void);

/* pending_events.c: commands from their enqueue until their times have been read. */

enum { FEW_ACCESSES = 4 };

struct pending_entry {
	struct report report;
	struct queue *queue;
	struct pending_entry *next;
	cl_event event;                 /* the layer's own reference */
	cl_event one_wait, *many_waits; /* hold the copy of its wait list */
	struct open_call *blocking;
	uint16_t call; /* the name of the function that enqueued it */
	enum { ENTRY_IN_CALL, ENTRY_ENQUEUED, ENTRY_REFUSED, ENTRY_COMPLETE } _Atomic state;
	struct gates gates, queue_gates; /* the latter as they were before it */
	bool opaque;                     /* what it waits for cannot be told */
	struct order_state order;
	struct wait_list *longer_waits;           /* its own list, and what was added to that */
	struct access few_accesses[FEW_ACCESSES]; /* more are allocated */
};

/* Copies the report, and sets the time of its call. NULL without memory. */
struct pending_entry *pending_add(struct queue *queue, const struct report *report);
/* Adds an access with this mode, unless it is to no memory. */
void pending_add_access(struct pending_entry *entry, struct access access, enum access_mode mode);
/* Reports and releases the events that are complete. It never waits for one. */
void pending_collect(void);
/* The same, asking every command for its status. */
void pending_collect_last(void);
/* Before the program's last release of a queue: from now on its events go as soon as they can. */
void pending_release_queue(struct queue *queue);
/* Gives up the commands in flight without a call to the driver, whose loader is going. */
void pending_abandon(void);

/* objects.c: the program's objects, for as long as it holds a reference to them. */

struct event_facts {
	struct queue *queue; /* NULL for a user event */
	int64_t called_ns;
	bool known;                  /* the host has learnt that it is complete */
	bool unset;                  /* of a user event */
	struct pending_entry *entry; /* of an unset one, from when something first waits for it */
	unsigned polls;              /* queries of its status with no enqueue between them */
	int64_t polled_ns;           /* at the first of those */
	uint64_t polled_commands;
	struct gates gates; /* of its command; of a user event, its own bit */
};

struct memory_facts {
	struct access whole;                        /* with the mode that its flags give a kernel */
	size_t pixel_bytes, row_pitch, slice_pitch; /* of an image */
};

struct kernel_facts {
	uint16_t name;
	bool indirect; /* it may reach memory through pointers that are not its arguments */
	cl_uint argument_count;
	struct argument *arguments;
};

/* What is the same for each kernel of one name, until its program is built again. */
struct learnt_kernel {
	struct learnt_kernel *next;
	uint64_t function; /* a hash of its whole name */
	uint16_t name;
	cl_uint argument_count;
	struct declaration arguments[];
};

struct program_facts {
	uint64_t hash; /* of its code */
	bool from_source;
	struct declarations declared; /* by its source */
	uint64_t change;              /* the number of the last change to those */
	struct learnt_kernel *kernels;
};

struct object {
	const void *handle;
	enum object_kind kind;
	uint16_t stack; /* that made it */
	bool lingers;   /* it stays listed after its last release, until its handle is used again */
	/* If not NULL, called without the lock at the last release and when it is unlisted. */
	void (*end)(struct object *object, bool unlisted);
	union {
		struct event_facts event;
		struct memory_facts memory;
		struct kernel_facts kernel;
		struct program_facts program;
	};
	uint32_t references;
	struct object *chained;
};

/* Lists a copy, with one reference, in place of any that had its handle. */
void objects_add(const struct object *object);
void objects_retain(const void *handle, enum object_kind kind);
/* Before the driver is told, which may then give the handle out again. False if the program
 * has more references. */
bool objects_release(const void *handle, enum object_kind kind);
void objects_lock(void);
void objects_unlock(void);
/* Under the lock. NULL if it is not listed. */
struct object *objects_find(const void *handle, enum object_kind kind);

/* gates.c: follows which commands depend on user events that are not set. */

/* Both under the objects' lock: when something first waits for a user event, and when it is set. */
void gates_close(struct event_facts *user);
void gates_open(const struct event_facts *user, cl_int state);
/* Around the driver's enqueue function, and when the command is over. */
void gates_begin(struct pending_entry *entry, const char *call);
void gates_end(struct pending_entry *entry, bool enqueued);
void gates_finish(const struct pending_entry *entry);
/* Without the user events that have been set since. */
struct gates gates_now(struct gates gates);
/* Whether a command is sure to complete once all that holds back another has been set. */
bool gates_allow_wait(struct gates awaited, struct gates waiter, bool same_queue);
/* Whether the command's waits cannot be told, so that nothing may be made to wait for it. */
bool gates_are_opaque(struct gates gates);

/* patient_lock.c */

/* The longest that the layer holds one of the program's threads back. */
#define LOCK_PATIENCE_NS (2 * SECOND)

struct patient_lock {
	pthread_mutex_t mutex;
	_Atomic int64_t taken_ns;
	_Atomic pthread_t owner;
};

/* False if this thread has it already, or another has had it for too long. */
bool patient_lock_take(struct patient_lock *lock);
/* The same without waiting. */
bool patient_lock_try(struct patient_lock *lock);
void patient_lock_give_back(struct patient_lock *lock);
/* As the timed functions of pthreads take it. */
struct timespec deadline_in(int64_t from_now_ns);

/* samples.c */

/* Counts a launch, and says whether it is to run alone. One thread calls it at a time. */
bool samples_choose(const struct shared_record *launch);

/* added_order.c: makes commands run alone, by adding to their wait lists. */

/* Before a command gets its time. */
struct order_state added_order_begin(enum command_kind kind);
/* For a command that got no entry after all. */
void added_order_cancel(struct order_state *state);
/* Lengthens the wait list if need be. A launch's sizes must be set. `entry` may be NULL. */
void added_order_apply(struct pending_entry *entry, cl_uint *count, const cl_event **waits);
void added_order_end(struct pending_entry *entry, bool enqueued);
/* Before the driver is told. `queue` may be NULL. */
void added_order_release_queue(struct queue *queue);
/* Forgets the commands in flight, as pending_abandon does. */
void added_order_abandon(void);
/* Whether this process has been asked for any order so far. */
bool added_order_is_used(void);

/* callback_thread.c */

/* Runs a function on a new thread, and waits for it, but only for a moment. */
void callback_thread_run(void (*function)(void *), void *data);

/* events.c: what the host does with events, other than to wait for them. */

/* Notes in a report that it is about to wait for the events of its list. */
void events_awaited(struct report *report);
/* Says that a blocking call has flushed these events' queues, or that it has seen them complete. */
void events_flushed(struct event_list waits, int64_t called_ns);
void events_known(struct event_list waits);
/* Says that the host has been told an event's status. */
void events_note_status(cl_event event, cl_int state, const char *call);

/* host_calls.c: calls that are reported from their start to their return. */

struct host_call {
	struct report report;
	struct open_call *place;
	bool reported;
};

struct host_call host_call_begin(const struct queue *queue, enum command_kind kind,
				 const char *name, struct event_list waits);
struct host_call host_call_begin_setup(const char *name);
void host_call_end(struct host_call *call);

/* memory_objects.c: which bytes a call names. An access with no width is to none. */

#define NO_MEMORY ((struct access){0})
#define UNKNOWN_MEMORY ((struct access){.memory = MEMORY_KIND_COUNT})

/* Under the objects' lock. */
struct access memory_whole(cl_mem memory);
struct access memory_range(cl_mem buffer, size_t offset, size_t bytes);
struct access memory_pixels(cl_mem image, const size_t *origin, const size_t *region);
/* At an address: in shared virtual memory, or else the host's. */
struct access memory_at(const void *address, size_t bytes);
/* From an address to the end of its shared virtual memory; unknown if it lies in none. */
struct access memory_svm_from(const void *address);
/* A rectangle in what begins at `base`. A pitch of 0 means no gaps. `origin` may be NULL. */
struct access memory_rectangle(struct access base, const size_t *origin, const size_t *region,
			       size_t row_pitch, size_t slice_pitch);
void memory_svm_allocated(const void *start, size_t bytes, uint16_t stack);
void memory_svm_freed(const void *start);

/* kernel_queries.c: what is asked of the driver about a kernel. */

/* The name of its function, which the caller frees; NULL on failure. */
char *kernel_ask_function(cl_kernel kernel);
uint16_t kernel_number_name(const char *function);
/* From the driver where it tells, or else from the program's source. The caller frees it. */
struct learnt_kernel *kernel_learn(cl_kernel kernel, cl_program program, const char *function);

/* kernel_objects.c */

uint16_t kernel_name(cl_kernel kernel);
/* A hash of the values of its arguments, apart from memory objects. */
uint64_t kernel_values(cl_kernel kernel);
/* The work-items of a one-dimensional launch with a global offset; else none. */
struct item_range {
	size_t first, count;
};

void kernel_add_accesses(struct pending_entry *entry, cl_kernel kernel, struct item_range items);

/* program_objects.c */

/* Takes the declarations over, and returns the program, which may be NULL. */
cl_program program_created(cl_program program, struct program_facts facts);
/* Under the objects' lock. NULL unless the program holds a reference to it. */
struct program_facts *program_find(cl_program program);
/* Add what a program declares, or the one that a binary was got from. */
void program_add_declarations(struct declarations *all, cl_program program);
void binary_add_declarations(struct declarations *all, const unsigned char *bytes, size_t size);
void program_gave_binary(cl_program program, const unsigned char *bytes, size_t size);

struct header_list {
	cl_uint count;
	const cl_program *programs;
	const char **names;
};

struct program_build {
	cl_program program; /* NULL unless it was made from source */
	uint64_t change;
	struct declarations before, after;
};

/* Around a build or a compilation. */
struct program_build program_begin_build(cl_program program, const char *options,
					 struct header_list headers);
void program_end_build(struct program_build *build, cl_int status, bool for_all_devices);

/* enqueue.c: what every wrapper of an enqueue does. */

/* NULL if the command is not to be reported. `name` is 0 for that of the call, less "clEnqueue". */
struct pending_entry *enqueue_begin(cl_command_queue handle, enum command_kind kind,
				    const char *call, uint16_t name, bool blocking,
				    struct event_list waits);

/* The event to ask the driver for: the program's if it wants one, else the layer's own. */
cl_event *enqueue_event(struct pending_entry *entry, cl_event *wanted);
/* Passes the status on. */
cl_int enqueue_end(struct pending_entry *entry, cl_int status, const cl_event *wanted);

/* transfers.c */

/* What a transfer moves. `host` is its end in the host's memory, if it has one. */
struct transfer {
	enum direction direction;
	size_t bytes;
	const void *host;
};

void transfer_describe(struct pending_entry *entry, struct transfer transfer, struct access from,
		       struct access to);
/* Notes a map of this memory, and returns what the command writes; it reads all of it. */
struct access transfer_map(const void *owner, const void *mapped, cl_map_flags flags,
			   struct access memory);
/* What the unmap writes. */
struct access transfer_unmap(const void *owner, const void *mapped);
/* A copy between two pointers, either of which may be to memory that the driver gave out. */
struct transfer transfer_between(const void *to, const void *from, size_t bytes);

#endif
