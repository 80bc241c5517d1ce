/* The tracks of a Chrome trace, and which of them hold a device's work. Zeroed, there are none. */
#ifndef CLGANTT_FORMATS_CHROME_TRACKS_H
#define CLGANTT_FORMATS_CHROME_TRACKS_H

#include "clgantt/base/error.h"
#include "clgantt/base/id_map.h"
#include "clgantt/base/names.h"
#include "clgantt/trace/segment.h"

enum { CHROME_TRACKS_MAX = NAMES_MAX, CHROME_ID_SIZE = 64 };

/* What the events on a track have shown. */
enum track_sign {
	SIGN_DEVICE_CATEGORY = 1 << 0,
	SIGN_HOST_CATEGORY = 1 << 1,
	SIGN_STAGES = 1 << 2,     /* "name (Queued)" and the like */
	SIGN_HOST_CALL = 1 << 3,  /* an OpenCL function that is never a command's name */
	SIGN_OTHER_NAME = 1 << 4, /* an event that is not named as the track is */
	SIGN_COMMAND_ID = 1 << 5,
	SIGN_TRANSFER = 1 << 6,
	SIGN_LAUNCH = 1 << 7,   /* such as clEnqueueNDRangeKernel */
	SIGN_OWN_NAME = 1 << 8, /* none of OpenCL's, so perhaps a kernel's */
	SIGN_EXPORTED = 1 << 9  /* by clgantt */
};

struct chrome_track {
	char pid[CHROME_ID_SIZE], tid[CHROME_ID_SIZE];
	char title[200];
	char sample[CHROME_ID_SIZE]; /* the name of its last event; the first may enclose all */
	uint64_t events;
	unsigned signs;
	uint32_t open; /* its latest event that has begun and not ended, plus 1 */
	/* The rest is known once the tracks are chosen. */
	bool on_device;
	char queue[2 * CHROME_ID_SIZE]; /* empty where a track stands for a kernel's name */
	uint8_t queue_mode;
};

struct chrome_tracks {
	struct chrome_track *each;
	size_t count, capacity;
	struct id_map places;    /* in `each`, plus 1, by a hash of the pid and the tid */
	struct id_map processes; /* each one's title, by a hash of its pid */
	bool only_one; /* a track was chosen for no better reason than that there is no other */
};

/* NULL past the limit. The pointer lasts until the next call. */
struct chrome_track *chrome_tracks_find(struct chrome_tracks *tracks, const char *pid,
					const char *tid, struct error *error);
bool chrome_tracks_name_process(struct chrome_tracks *tracks, const char *pid, const char *title,
				struct error *error);

/*
 * `choice` is the value of --tracks, or NULL. Fails with a list of the tracks if it is not clear
 * which are a device's.
 */
bool chrome_tracks_choose(struct chrome_tracks *tracks, const char *choice, struct error *error);

/* A track that may hold kernels but was not chosen; NULL if there is none. */
const struct chrome_track *chrome_tracks_doubtful(const struct chrome_tracks *tracks);

/* As much as the trace says of a chosen track's device. */
void chrome_tracks_device(const struct chrome_tracks *tracks, const struct chrome_track *track,
			  struct device_facts *device);

void chrome_tracks_free(struct chrome_tracks *tracks);

#endif
