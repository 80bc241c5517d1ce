/*
 * The layer: libclgantt-watch.so, which runs inside the watched program. It uses libc alone.
 * Whatever fails here costs records in the trace, never anything in the program.
 * This header declares what all its parts use; each sub-folder has a header of its own.
 */
#ifndef CLGANTT_WATCH_LAYER_H
#define CLGANTT_WATCH_LAYER_H

#undef CL_TARGET_OPENCL_VERSION
#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_0_APIS
#define CL_USE_DEPRECATED_OPENCL_1_1_APIS
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS

#include "clgantt/base/clock.h"
#include "clgantt/trace/rule.h"
#include "clgantt/watch/layer/hashing.h"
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

/* entry.c, for layer_entry.c. `caller` is an address in the loader. */

#define EXPORTED __attribute__((visibility("default")))

EXPORTED cl_int clgantt_install_layer(const void *caller, cl_uint count,
				      const cl_icd_dispatch *target, cl_uint *own_count,
				      const cl_icd_dispatch **own);
EXPORTED void clgantt_remove_layer(void);

/* loader.c */

/* The OpenCL functions that the layer calls: the next layer's, or else the loader's. */
extern cl_icd_dispatch below;

/* connection.c: the way to the viewer. */

/* The memory shared with the viewer; NULL while none listens. The first call connects. */
struct shared_memory *connection_memory(void);
/* Tells the viewer that something did not fit. */
void connection_note_full(enum full_table table);

extern _Thread_local uint16_t connection_thread_number; /* 0 until it has one */
uint16_t connection_number_thread(void);

/* The number of the calling thread. */
static inline uint16_t connection_thread(void)
{
	return connection_thread_number ? connection_thread_number : connection_number_thread();
}

/* For a thread that runs something in the place of another. */
void connection_adopt_thread(uint16_t number);

/* A record with its whole wait list, and its accesses. */
struct report {
	struct shared_record record;
	const cl_event *waits;
	struct access *accesses;
	struct report *next;
};

/* Writes a list of reports into the viewer's ring. Those that do not fit count as dropped. */
void connection_push(const struct report *first);
/* Shows the viewer a call that has not returned yet. The place is for connection_close_call. */
struct open_call *connection_open_call(uint16_t name, int64_t called_ns);
void connection_close_call(struct open_call *place);
bool connection_has_open_call(void);

/* name_table.c */

/* 0, which is called "others", if there is no room. Some room is kept for the names of calls. */
uint16_t name_table_number(const char *name, bool of_kernel);
/* The same for a call's name in a string literal, which is quickly found again by its address. */
uint16_t name_table_literal(const char *name);

/* modules.c */

struct module {
	const char *name; /* empty for the program itself */
	uintptr_t load_address, start, size;
	uint64_t build_id; /* as in struct shared_module */
	uint64_t identity; /* differs from that of any other module loaded at its address */
	bool is_permanent; /* it cannot be unloaded */
};

struct unload_hook {
	void (*run)(void);
};

static inline bool modules_holds(const struct module *module, const void *address)
{
	return (uintptr_t)address - module->start < module->size;
}

/* Finds the program or shared library that holds an address. If none does, `module` is kept. */
bool modules_find(const void *address, struct module *module);
/* Its number in the shared memory; 0 if there is no room. */
uint16_t modules_number(struct shared_memory *shared, const struct module *module);
/* The same for a script's function with this hash. If it is new, `describe` fills in its entry. */
typedef void module_describer(const void *code, struct shared_module *entry);
uint16_t modules_number_function(struct shared_memory *shared, uint64_t hash,
				 module_describer *describe, const void *code);
/* Runs the hook when dlclose is about to unmap the library that holds an address. */
void modules_on_unload(const void *address, const struct unload_hook *hook);

/* stacks.c */

/* The number of the calling thread's stack, in a call of this name; 0 if it cannot be kept. */
uint16_t stacks_capture(uint16_t call);

/* collector.c: the layer's thread. */

/* Has the thread call `collect` now and then, until that returns false for a good while. */
void collector_wake(bool (*collect)(void), bool for_gpu);
bool collector_is_awake(void);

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

#endif
