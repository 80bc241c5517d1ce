/*
 * The events of a Chrome trace that have a duration. They are collected before it is known which
 * are a device's, since a track's name may come last.
 */
#ifndef CLGANTT_FORMATS_CHROME_SLICES_H
#define CLGANTT_FORMATS_CHROME_SLICES_H

#include "clgantt/formats/chrome/chrome_events.h"
#include "clgantt/formats/chrome/chrome_tracks.h"

enum slice_category { CATEGORY_NONE, CATEGORY_DEVICE, CATEGORY_HOST };

/* It goes with the command at the same place in the loaded trace. */
struct chrome_slice {
	uint64_t key;   /* shared by a command and the call that enqueued it; 0 for none */
	uint32_t outer; /* the open slice of its track or id that encloses it, plus 1 */
	uint16_t track;
	uint16_t name; /* NAMES_MAX if there was no room for it */
	uint8_t category, call_type;
	bool open, blocking, is_group;
};

/* The commands' times are still the file's own. */
struct chrome_slices {
	struct loaded_trace *loaded;
	struct chrome_slice *each;
	size_t capacity;
	struct names names;
	struct chrome_tracks tracks;
	struct id_map staged;   /* by its key, the place of a command given in stages, plus 1 */
	struct id_map flows;    /* the key of each flow, by its track and its start */
	struct id_map async;    /* by an asynchronous event's id, its latest open slice, plus 1 */
	struct id_map segments; /* each one's number in the trace, by its number in an export */
	uint64_t unpaired;      /* ends without a beginning */
};

void chrome_slices_start(struct chrome_slices *slices, struct loaded_trace *loaded);

/* A chrome_event_taker. */
bool chrome_slices_take(void *context, const json_t *event, struct error *error);

/* The key of the flow that starts at this slice, if there is one; else the slice's own key. */
uint64_t chrome_slices_key(const struct chrome_slices *slices, size_t index);

void chrome_slices_free(struct chrome_slices *slices);

/* Sets `is_group` on slices that enclose others, as a frame does its kernels. Counts them. */
uint64_t chrome_slices_mark_groups(struct chrome_slices *slices);

#endif
