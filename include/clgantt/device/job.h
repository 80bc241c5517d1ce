/*
 * A step of a mix, made ready for one device: its kernel and shape, and a slot of private memory
 * for each of its commands that can be in flight at once.
 */
#ifndef CLGANTT_DEVICE_JOB_H
#define CLGANTT_DEVICE_JOB_H

#include "clgantt/config/workload.h"
#include "clgantt/device/pool.h"

/* A transfer begins at one of these places in its source. */
#define TRANSFER_SHIFTS 64
#define TRANSFER_SHIFT_BYTES INT64_C(4096)

struct slot {
	struct block block; /* a kernel's records, or where a transfer goes */
	cl_mem arguments[ARGUMENTS_MAX];
};

struct job {
	struct rig *rig;
	const struct step *step;
	cl_kernel kernel; /* NULL for a transfer */
	uint32_t groups, local_size, rounds;
	int64_t bytes, solo_ns;
	int64_t growth, local_growth; /* of an own kernel's buffers, at a larger shape than its mix
					 states */
	bool witness;
	struct block source; /* of a transfer */
	unsigned slots_per_stream;
	struct slot *slots;
};

/* One launch of a job. */
struct flight {
	const struct job *job;
	const struct slot *slot;
	uint32_t seed;
	cl_event event;
	cl_event copied; /* of the read that fetches its results, if one does */
	struct raw_times times;
	uint32_t sample; /* a word of an upload, read back */
};

struct wait_list {
	cl_uint count;
	cl_event events[DEPTH_MAX + 1];
};

/* Builds the kernel and settles the shape. Even after a failure, the job is to be freed. */
bool job_open(struct job *job, struct rig *rig, const struct workload *workload,
	      const struct step *step, bool witness, struct error *error);
void job_free(struct job *job);

/* What each slot takes. */
int64_t job_slot_bytes(const struct job *job);

/* Gives the job its slots. The buffers that a mix names are for the caller to put in them. */
bool job_allocate(struct job *job, struct pool *pool, cl_command_queue queue, unsigned streams,
		  struct error *error);

/* Sets the arguments that all of a job's flights share; again after each change to the job. */
bool job_bind(const struct job *job, struct error *error);

enum flight_wish {
	WISH_EVENT = 1, /* without one, only a later command of an in-order queue tells that it is
			   over */
	WISH_COPY = 2   /* results that take a copy */
};

/* Enqueues a flight, which must then stay where it is. */
bool flight_enqueue(struct flight *flight, cl_command_queue queue, const struct wait_list *waits,
		    unsigned wishes, struct error *error);

/* The event that tells when a flight is over. */
static inline cl_event flight_last_event(const struct flight *flight)
{
	return flight->copied ? flight->copied : flight->event;
}

/* Needed even when its event is complete: only a wait promises that results can be seen. */
bool flight_await(const struct flight *flight, struct error *error);
/*
 * Reads the times of a flight that is over, and checks a sample of its results if they are at hand.
 */
void flight_land(struct flight *flight, bool profiling, struct health *health);

/* Releases its events. */
void flight_drop(struct flight *flight);

#endif
