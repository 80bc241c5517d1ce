/*
 * An OpenCL layer that makes a real driver misbehave. FAULTS holds names, with commas between and
 * a number after '=' where one is needed:
 *
 *   batch=N          N commands of a queue complete together, with one END
 *   early-start      START is stamped at the enqueue
 *   rate=N           the clock runs N times too slowly
 *   constant         every event reads 0, 1, 2, 3
 *   reversed         START and END change places
 *   zero-stamps=N    every Nth command's stamps are 0
 *   stale-stamps     an event that is not complete gives the times of the last one read
 *   untimed-free     clEnqueueSVMFree gets no times
 *   slow-queues=N    the host stalls while each of the first N queues is made
 *   slow-enqueue     a launch first waits, inside its call, for the kernel before it
 *   drop-ooo         the out-of-order flag is accepted and dropped
 *   refuse-ooo       it is refused
 *   rocm-queues      it is refused if it stands alone, and otherwise dropped
 *   no-profiling     a queue with profiling is refused
 *   own-entry        clInitLayer calls clInitLayerWithProperties, which a preload could replace
 *   lanes=N          only N queues run at once
 *   serial-profiled  kernels run one by one where profiling is on
 *   profiled-ooo     the same, but only on an out-of-order queue, as on Intel's GPUs
 *   serial-at-first=N  the same, but only on the first N such queues
 *   serial-later=N   kernels run one by one on the in-order queues that follow N such in a row
 *   serial-shared    kernels that are given a read-only buffer run one by one
 *   gate-holds-all   a kernel that waits for a user event holds up all later kernels
 *   noisy=N          the host stalls once on each of the first N profiled out-of-order queues
 *   sleep=N          a kernel named "sleeper" takes N ms and uses no core meanwhile
 *   wrong-results    kernels compute with a wrong factor
 *   disorder=N       order is not kept by 1: in-order queues, 2: barriers, 3: wait lists
 *   late-write       a small blocking write takes effect only at the next wait
 *   early-finish     clFinish returns at once after a clFlush
 *   unknown          the platform has another name
 *   extra-calls      clEnqueueWaitForEvents, clCreateCommandQueueWithPropertiesKHR and some of
 *                    Intel's unified shared memory exist
 *   own-memory       the device says that it does not share the host's memory
 *   gpu              the device says that it is a GPU
 *   remote           buffers made on host memory are kept elsewhere, whatever the device says
 *   kernel-clock=N   cl_khr_kernel_clock has steps of N cycles; with 0, it does not build
 *   amd-clock=N      ROCm with the GPU that AMD_NAME names, whose clock runs at N MHz; with 0, it
 *                    stands still
 *   embedded         the embedded profile, with no 64-bit integers
 *   no-compiler      the first device has no compiler
 *   item-size=N      no side of a work-group may be longer than N
 *   watchdog=N       a launch of more than N work-groups resets the device
 *   kernel-fault     a kernel named "stray" is not run, and from then on waits and reads fail as
 *                    after an illegal access on NVIDIA
 *   interrupted      SIGALRM comes in clFlush, under a lock that reading times needs too
 *   chatter          building prints to both output streams, and its log is its options
 *   error=N, hang=N, crash=N, exit=N    at the Nth kernel; with 0, when devices are listed
 *   fail-call=N      the Nth call of the function that FAILING names fails
 *   trace            each call that can fail is named on standard error
 *   census           releasing the context prints how many objects are alive, or writes that
 *                    to the file that CENSUS names
 */
#ifndef TESTS_LAYER_FAULTS_H
#define TESTS_LAYER_FAULTS_H

#undef CL_TARGET_OPENCL_VERSION
#define CL_TARGET_OPENCL_VERSION 300

#include <CL/cl_layer.h>

#include <stdbool.h>

enum fault {
	FAULT_BATCH,
	FAULT_EARLY_START,
	FAULT_RATE,
	FAULT_CONSTANT,
	FAULT_REVERSED,
	FAULT_ZERO_STAMPS,
	FAULT_STALE_STAMPS,
	FAULT_UNTIMED_FREE,
	FAULT_SLOW_ENQUEUE,
	FAULT_DROP_OOO,
	FAULT_REFUSE_OOO,
	FAULT_LANES,
	FAULT_SERIAL_PROFILED,
	FAULT_SLEEP,
	FAULT_WRONG_RESULTS,
	FAULT_DISORDER,
	FAULT_LATE_WRITE,
	FAULT_EARLY_FINISH,
	FAULT_UNKNOWN,
	FAULT_CHATTER,
	FAULT_ERROR,
	FAULT_HANG,
	FAULT_CRASH,
	FAULT_EXIT,
	FAULT_INTERRUPTED,
	FAULT_FAIL_CALL,
	FAULT_TRACE,
	FAULT_CENSUS,
	FAULT_EXTRA_CALLS,
	FAULT_OWN_MEMORY,
	FAULT_GPU,
	FAULT_SERIAL_SHARED,
	FAULT_GATE_HOLDS_ALL,
	FAULT_NOISY,
	FAULT_REMOTE,
	FAULT_KERNEL_CLOCK,
	FAULT_EMBEDDED,
	FAULT_NO_COMPILER,
	FAULT_ITEM_SIZE,
	FAULT_WATCHDOG,
	FAULT_ROCM_QUEUES,
	FAULT_NO_PROFILING,
	FAULT_OWN_ENTRY,
	FAULT_PROFILED_OOO,
	FAULT_KERNEL_FAULT,
	FAULT_AMD_CLOCK,
	FAULT_SERIAL_AT_FIRST,
	FAULT_SERIAL_LATER,
	FAULT_SLOW_QUEUES,
	FAULT_COUNT
};

/* The number after each name; 1 if there is none, and -1 if the fault is not asked for. */
extern long faults[FAULT_COUNT];

/* The driver below. The layer serves one thread. */
extern cl_icd_dispatch driver;

static inline bool has(enum fault fault)
{
	return faults[fault] >= 0;
}

void features_install(cl_icd_dispatch *layer);
void devices_install(cl_icd_dispatch *layer);
void amd_install(cl_icd_dispatch *layer);
void sharing_install(cl_icd_dispatch *layer);
bool sharing_has_read_only_buffer(cl_kernel kernel);
void waits_install(cl_icd_dispatch *layer);
void kernel_fault_install(cl_icd_dispatch *layer);
void stamps_install(cl_icd_dispatch *layer);
void stamps_note_kernel(cl_command_queue queue, cl_event event);

/* Wraps what is in the table already. */
void calls_install(cl_icd_dispatch *layer);

#endif
