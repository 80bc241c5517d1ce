/* What the layer knows of the devices, queues and other objects that the program uses. */
#ifndef CLGANTT_WATCH_OBJECTS_H
#define CLGANTT_WATCH_OBJECTS_H

#include "clgantt/watch/layer/objects/declarations.h"
#include "clgantt/watch/layer/schedule/schedule.h"

/* watched_devices.c */

/* Its index in the shared memory; -1 if it cannot be watched. */
int devices_add(cl_device_id device);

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
	bool on_cpu, shares_host_memory;
	bool profiled, forced; /* the latter if the program did not ask for profiling */
	queue_maker *maker;    /* how the program made a forced queue, if it gave a list */
	cl_queue_properties asked[PROPERTIES_MAX];
	_Atomic int64_t enqueued_ns, flushed_ns; /* the latest of each */
	_Atomic int64_t last_wait_list_ns;       /* when its latest command with one was enqueued */
	/* A marker or a barrier with a wait list came after its last work. */
	atomic_bool awaits_others;

	/* Kept by pending_events.c. */
	_Atomic int64_t finished_ns; /* all that was enqueued before this is complete */
	atomic_bool released;        /* the program holds no reference to it */
	struct pending_entry *first, *last;
	struct queue *next_busy;
	int64_t next_full_scan_ns, commands_until_full_scan;
	/* Kept by flights.c and running.c. */
	struct queue_flights {
		uint32_t first, last; /* of its untimed work that may not have ended; 0 if none */
		bool listed;
		struct queue *next_listed;
		_Atomic int64_t awaited_ns; /* the host is blocked until all before this is over */
		_Atomic int64_t confirmed_ns; /* such a wait has returned */
		int64_t moved_ns;             /* when one of its commands was last seen to end */
	} flights;
	/* Kept by gates.c: of all its commands so far, and of its last barrier. */
	struct gates gates, barrier_gates;
	/* Kept by added_order.c. */
	struct tails tails;
	uint64_t awaited_tail; /* the last tail that one of its commands was made to wait for */
	atomic_bool listed, needs_flush;
	struct queue *next_listed;
	/* Kept by spread.c. */
	struct spread *_Atomic spread;
	atomic_uint calls_as_written; /* that are in the driver now */
};

struct queue *queues_find(cl_command_queue handle);
/* Released queues too. */
void queues_visit(void (*visit)(struct queue *queue));
/* NULL if the handle is not a queue. */
struct queue *queues_add(cl_command_queue handle);
/* NULL unless its commands are to be reported. One that was made in an unknown way is added. */
struct queue *queues_watched(cl_command_queue handle);
/* Notes that all that was enqueued before this time is flushed. False if that is nothing new. */
bool queues_flushed(struct queue *queue, int64_t called_ns);
/* The start of a record of something on this queue, which may be NULL. */
struct report queues_describe(const struct queue *queue, enum command_kind kind, uint16_t name,
			      struct event_list waits);

/* objects.c: the program's objects, for as long as it holds a reference to them. */

struct event_facts {
	struct queue *queue; /* NULL for a user event */
	int64_t called_ns;
	bool known;                  /* the host has learnt that it is complete */
	bool started;                /* the host has learnt that it is running */
	bool unset;                  /* of a user event */
	struct pending_entry *entry; /* of an unset one, from when something first waits for it */
	unsigned polls;              /* queries of its status with no enqueue between them */
	int64_t polled_ns;           /* at the first of those */
	uint64_t polled_commands;
	struct gates gates;  /* of its command; of a user event, its own bit */
	uint64_t place;      /* as in struct placement */
	struct point *point; /* of a stand-in: the command that it stands for */
};

struct memory_facts {
	struct access whole;                        /* with the mode that its flags give a kernel */
	size_t pixel_bytes, row_pitch, slice_pitch; /* of an image */
};

/* What a kernel may do beyond its arguments. */
struct kernel_code {
	uint8_t effects;    /* of enum effect */
	bool is_unbounded;  /* they may reach any memory, whatever the program has allocated */
	uint64_t variables; /* the object that stands for its program's variables */
};

/* Who last set a kernel's argument, to what, and after how many launches of that kernel. */
struct argument_setter {
	uint64_t value;
	uint32_t launches;
	uint16_t thread;
};

/* The latest case in which one thread overwrote an argument that another had just set. */
struct kernel_sharing {
	_Atomic uint64_t launchers; /* a bit for each thread that has launched it, modulo 64 */
	_Atomic uint32_t launches;
	_Atomic uint16_t victim; /* 0 if there is no case; the rest is under the objects' lock */
	uint16_t intruder;
	uint32_t overwritten_at; /* by the count of launches */
	cl_uint index;
	uint16_t stacks[2]; /* of the victim's launch, and of the intruder's */
	bool launched[2];
	bool victim_had_launched; /* before this case */
};

struct kernel_facts {
	uint16_t name;
	bool indirect; /* it may reach memory through pointers that are not its arguments */
	cl_uint argument_count;
	struct argument *arguments;
	struct kernel_code code;
	struct kernel_sharing sharing;
};

/* What is the same for each kernel of one name, until its program is built again. */
struct learnt_kernel {
	struct learnt_kernel *next;
	uint64_t function; /* a hash of its whole name */
	uint16_t name;
	cl_uint argument_count;
	struct kernel_code code;
	struct declaration arguments[];
};

struct program_facts {
	uint64_t hash; /* of its code */
	bool from_source;
	bool is_tiny;                 /* its source is as short as a test for a feature */
	struct declarations declared; /* by its source */
	uint64_t change;              /* the number of the last change to those */
	uint64_t variables;           /* as in struct kernel_code; 0 until it has a kernel */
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
		cl_svm_mem_flags svm_flags;
	};
	uint64_t storage; /* of memory: as in union command_detail */
	uint32_t references;
	struct object *chained;
};

/* Lists a copy, with one reference, in place of any that had its handle. */
void objects_add(const struct object *object);
void objects_retain(const void *handle, enum object_kind kind);
/*
 * Call this before the driver's release, after which the driver may give the handle out again.
 * False if the program has more references.
 */
bool objects_release(const void *handle, enum object_kind kind);
/* Its `storage`, or 0 if it has none. With `at_last`, also 0 unless only one reference is left. */
uint64_t objects_storage(const void *handle, enum object_kind kind, bool at_last);
/* For leaks: counts something that has no handle of its own, and so is not listed. */
void objects_count(uint16_t stack, enum object_kind kind, bool made);
/* For leaks: the program begins a job again, which counts as work even if it runs no kernel. */
void objects_count_restart(void);
void objects_lock(void);
void objects_unlock(void);
/* Under the lock. NULL if it is not listed. */
struct object *objects_find(const void *handle, enum object_kind kind);

/* memory_objects.c: which bytes a call names. An access with no width is to none. */

#define NO_MEMORY ((struct access){0})
#define UNKNOWN_MEMORY ((struct access){.memory = MEMORY_KIND_COUNT})

/* So many bytes in one piece, at an offset from the start of `base`. */
static inline struct access memory_piece(struct access base, uint64_t offset, uint64_t bytes)
{
	base.start += offset;
	base.width = bytes;
	base.rows = base.slices = 1;
	return base;
}

/* Under the objects' lock. */
struct access memory_whole(cl_mem memory);
struct access memory_range(cl_mem buffer, size_t offset, size_t bytes);
struct access memory_pixels(cl_mem image, const size_t *origin, const size_t *region);
/* At an address: in an SVM or USM allocation, or else the host's. */
struct access memory_at(const void *address, size_t bytes);
/* Whether a value could be a handle that the driver has allocated. */
bool memory_may_be_handle(const void *value);
/* A new value for an access's `object`, such as for a program's variables. */
uint64_t memory_new_object(void);
/* All the bytes of a new allocation, which was made from this stack. */
struct access memory_new_bytes(enum memory_kind memory, uint64_t bytes, uint16_t stack);
/* What kernels print to. */
struct access memory_output(void);
/* A rectangle in what begins at `base`. A pitch of 0 means no gaps. `origin` may be NULL. */
struct access memory_rectangle(struct access base, const size_t *origin, const size_t *region,
			       size_t row_pitch, size_t slice_pitch);

/* svm_allocations.c */

void svm_add(const void *start, struct access whole);
void svm_remove(const void *start);
/* From an address to the end of its SVM or USM allocation; unknown if it lies in none. */
struct access svm_bytes_from(const void *address);
/* Whether the program has ever allocated SVM or USM. */
bool svm_is_used(void);
/* Whether a pointer into SVM or USM lies anywhere in these bytes. */
bool svm_has_pointer_in(const void *value, size_t size);

/* kernel_queries.c: what is asked of the driver about a kernel. */

/* The name of its function, which the caller frees; NULL on failure. */
char *kernel_ask_function(cl_kernel kernel);
uint16_t kernel_number_name(const char *function);
/* From the driver where it tells, or else from the program's source. The caller frees it. */
struct learnt_kernel *kernel_learn(cl_kernel kernel, cl_program program, const char *function);

/* kernel_objects.c */

uint16_t kernel_name(cl_kernel kernel);
/* Call these after clSetKernelArgSVMPointer, clSetKernelExecInfo or their like has succeeded. */
void kernel_set_pointer(cl_kernel kernel, cl_uint index, const void *pointer);
void kernel_set_information(cl_kernel kernel, size_t size, const void *value);
/* Says that the program may set any kernel's arguments by a call that the layer does not see. */
void kernel_distrust_arguments(void);
/* A hash of the values of its arguments, apart from memory objects. */
uint64_t kernel_values(cl_kernel kernel);

/* The work-items of a one-dimensional launch with a global offset; else none. */
struct item_range {
	size_t first, count;
};

/*
 * Adds what a launch may read and write, as access.h defines it. The driver need not have seen the
 * launch yet.
 */
void kernel_add_accesses(struct pending_entry *entry, cl_kernel kernel, struct item_range items);

/* shapes.c */

struct launch_sizes {
	cl_uint dimensions;
	const size_t *global, *local; /* the latter may be NULL */
};

/* For a launch that the driver has accepted: its place in the shared memory's table, or 0. */
uint16_t shapes_number(const struct queue *queue, cl_kernel kernel, uint16_t name,
		       struct launch_sizes sizes);

/* program_objects.c */

/* Takes the declarations over, and returns the program, which may be NULL. */
cl_program program_created(cl_program program, uint16_t stack, struct program_facts facts);
/* Under the objects' lock. NULL unless the program holds a reference to it. */
struct program_facts *program_find(cl_program program);
/* Add to `all` what a program declares, or what the program that gave this binary did. */
void program_add_declarations(struct declarations *all, cl_program program);
void binary_add_declarations(struct declarations *all, const unsigned char *bytes, size_t size);
/* Remembers that the process got this binary from this program. */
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

#endif
