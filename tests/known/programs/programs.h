/*
 * The programs with known answers, and what they share. Each has variants: one or more with a
 * fault, and a cured twin. They print what they measured themselves as lines of NAME=NUMBER.
 */
#ifndef TESTS_KNOWN_PROGRAMS_H
#define TESTS_KNOWN_PROGRAMS_H

#include "../../programs/plain.h"

#include <stdbool.h>

#define US INT64_C(1000)
#define MS INT64_C(1000000)
/* Long beside any driver's launch latency, and beside a busy scheduler's delay in waking a thread.
 */
#define KERNEL_NS (8 * MS)

/* OpenCL C for a function that takes as long as a task with these rounds. */
#define SPIN_SOURCE                                                                                \
	"uint spin(uint value, uint rounds) {\n"                                                   \
	"  value += get_global_id(0);\n"                                                           \
	"  for (uint i = 0; i < rounds; i++) value = (value ^ value >> 7) * 1664525 + i;\n"        \
	"  return value;\n"                                                                        \
	"}\n"

enum {
	COPY_BYTES = 16 << 20,
	/* For each compute unit: 2,048 work-items, which is all that a GPU's unit holds at once. */
	FILLING_GROUPS = 2048 / PLAIN_GROUP_SIZE
};

/* Prints the number of the next line as a figure. */
#define NAME_NEXT_LINE(name) print_figure(name, __LINE__ + 1)

typedef void any_function(void);

/* main.c */
bool variant_is(const char *name);
/* The time that opening the device took, apart from the build. */
extern int64_t opening_ns;

/* helpers.c */
void print_figure(const char *name, int64_t value);
#define NAME_NEXT_LINE(name) print_figure(name, __LINE__ + 1)
/* A figure that `known calibrate` printed, from the environment. */
int64_t calibrated(const char *name);
/* A kernel of one work-group that takes about this long. */
struct task task_lasting(int64_t time_ns);
/* Fills the array with such kernels, each with its own buffer, so that none depends on another. */
void tasks_lasting(struct task *tasks, int count, int64_t time_ns);
/* Launches and flushes. The caller owns the event. */
cl_event launch_after(cl_command_queue queue, const struct task *task, cl_uint count,
		      const cl_event *waits);
void launch(cl_command_queue queue, const struct task *task);
void finish_all(const cl_command_queue *queues, int count);
/* Stands for the host's own work. It sleeps, to leave a CPU device its cores. Returns the time
 * taken. */
int64_t host_work(int64_t time_ns);
cl_mem make_buffer(cl_mem_flags flags, size_t bytes, void *host);
cl_kernel make_kernel(cl_program program, const char *name);
void give_buffer(cl_kernel kernel, cl_uint index, cl_mem buffer);
/* Launches one work-group and flushes. `after` may be NULL. The caller owns the event. */
cl_event launch_one(cl_command_queue queue, cl_kernel kernel, cl_event after);
/* Of Intel's unified shared memory, on the device. */
void *usm_memory(size_t bytes);
void give_usm(cl_kernel kernel, cl_uint index, const void *memory);
void *host_memory(size_t bytes);
void *pinned_memory(cl_command_queue queue, size_t bytes);
/* NULL if the platform lacks it. */
any_function *extension_function(const char *name);
/* Ends the program if the platform lacks it. */
any_function *required_function(const char *name);

/* device.c */
void calibrate(void);
void features(void);
void try_wait_for_events(void);

/* ordering.c */
void two_queues(void);
void rounds(void);
void barriers(void);
void user_event(void);
void two_devices(void);

/* commands.c */
void khr_queues(void);
void command_buffer(void);
void command_buffer_race(void);
void native_kernels(void);
void local_size(void);

/* host.c */
void slow_host(void);
void builds(void);
void options(void);
void library(void);
void buffers(void);
void long_setup(void);

/* waits.c */
void polling(void);
void callback(void);
void other_thread(void);
void tiny_kernels(void);
void filling_kernels(void);

/* sizes.c */
void group_size(void);
void group_count(void);

/* habits.c */
void rows(void);
void frames(void);
void run_ahead(void);
void temporaries(void);

/* short_kernels.c */
void short_loop(void);

/* streams_of_kernels.c */
void small_streams(void);
void unequal_streams(void);
void filling_streams(void);

/* bugs.c */
void race(void);
void race_of_parts(void);
void race_of_transfers(void);
void hang(void);
void long_kernel(void);
void unflushed(void);
void leaks(void);
void needless(void);

/* uploads.c */
void upload_misused(void);
void upload_awaited(void);
void upload_overheard(void);
void upload_overwritten(void);
void round_trips(void);

/* ownership.c */
void mapped_early(void);
void mapped_legally(void);
void shared_kernel(void);
void kept_objects(void);
void jobs(void);

/* endings.c */
void endless(void);
void stray_access(void);
void exit_handler(void);

/* errors.c */
void refused_launch(void);
void broken_build(void);
void probes(void);
void cancelled(void);

/* sharing.c */
void share_ordered(void);
void share_unordered(void);

/* suspects.c */
void unsure_write(void);
void never_ran(void);
void replaced_argument(void);
void race_in_one_queue(void);

/* learning.c */
void learn(void);
void learn_nothing(void);
void through_host(void);

/* transfers.c */
void pipeline(void);
void copies(void);
void uploads(void);

#endif
