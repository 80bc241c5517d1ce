/* Tells a device's tracks from the host's threads, by their categories, contents and names. */
#include "clgantt/formats/chrome/chrome_tracks.h"

#include "clgantt/base/text.h"
#include "clgantt/formats/command_names.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define DIGITS "0123456789"

enum { TITLE_SIZE = sizeof(((struct device_facts *)NULL)->name), LISTED_MAX = 20 };

/* A tracer that marks any device track marks all of them, so a mark outranks a likely name. */
enum role { ROLE_UNCLEAR, ROLE_HOST, ROLE_LIKELY_DEVICE, ROLE_MARKED_DEVICE, ROLE_COUNT };

struct chrome_track *chrome_tracks_find(struct chrome_tracks *tracks, const char *pid,
					const char *tid, struct error *error)
{
	tracks->places.value_size = sizeof(size_t);

	size_t *place = id_map_add(&tracks->places, id_map_hash(id_map_hash(0, pid), tid));

	if (!*place && tracks->count == CHROME_TRACKS_MAX) {
		error_past_limit(error, CHROME_TRACKS_MAX, "tracks");
		return NULL;
	}
	if (!*place) {
		struct chrome_track track = {0};

		TEXT_SET(track.pid, "%s", pid);
		TEXT_SET(track.tid, "%s", tid);
		tracks->each =
			memory_room(tracks->each, tracks->count, &tracks->capacity, sizeof(track));
		tracks->each[tracks->count] = track;
		*place = ++tracks->count;
	}
	return &tracks->each[*place - 1];
}

bool chrome_tracks_name_process(struct chrome_tracks *tracks, const char *pid, const char *title,
				struct error *error)
{
	tracks->processes.value_size = TITLE_SIZE;
	text_clean(id_map_add(&tracks->processes, id_map_hash(0, pid)), TITLE_SIZE, title);
	return tracks->processes.count <= CHROME_TRACKS_MAX ||
	       error_past_limit(error, CHROME_TRACKS_MAX, "tracks");
}

static const char *process_of(const struct chrome_tracks *tracks, const struct chrome_track *track)
{
	const char *title = id_map_find(&tracks->processes, id_map_hash(0, track->pid));

	return title ? title : track->pid;
}

static const char *title_of(const struct chrome_track *track)
{
	return *track->title ? track->title : track->tid;
}

/* cliloader's "IOQ 0x5570872baf40.0.0 NAME (CL_DEVICE_TYPE_CPU)". */
static enum queue_mode titled_mode(const struct chrome_track *track)
{
	if (strncmp(track->title, "IOQ ", 4) == 0)
		return QUEUE_IN_ORDER;
	return strncmp(track->title, "OOQ ", 4) == 0 ? QUEUE_OUT_OF_ORDER : QUEUE_UNKNOWN;
}

static bool is_per_kernel(const struct chrome_track *track)
{
	return track->signs & SIGN_COMMAND_ID && !(track->signs & SIGN_OTHER_NAME);
}

/* `words` has blanks round each. */
static bool has_word(const char *text, const char *words)
{
	while (*text) {
		char word[16];
		int length = 0;

		while (isalpha((unsigned char)text[length]))
			length++;
		TEXT_SET(word, " %.*s ", length, text);
		if (length && strcasestr(words, word))
			return true;
		text += MAX(length, 1);
	}
	return false;
}

static enum role role_by_name(const char *title)
{
	bool device = has_word(title, " device gpu queue q stream copy ");
	bool host = has_word(title, " host cpu main api thread process ");

	return device == host ? ROLE_UNCLEAR : device ? ROLE_LIKELY_DEVICE : ROLE_HOST;
}

/* A queue's `tid` is N.1 or -N in cliloader's traces, and its handle in cl_tracer's. */
static enum role role_of(const struct chrome_tracks *tracks, const struct chrome_track *track)
{
	const char *tid = track->tid;

	if (track->signs & (SIGN_DEVICE_CATEGORY | SIGN_STAGES) || titled_mode(track) ||
	    strcmp(tid + strspn(tid, DIGITS), ".1") == 0)
		return ROLE_MARKED_DEVICE;
	if (track->signs & (SIGN_HOST_CATEGORY | SIGN_HOST_CALL))
		return ROLE_HOST;
	if (is_per_kernel(track) ||
	    (track->signs & SIGN_COMMAND_ID && (*tid == '-' || strncmp(tid, "0x", 2) == 0)))
		return ROLE_MARKED_DEVICE;

	enum role role = role_by_name(title_of(track));

	role = role ? role : role_by_name(process_of(tracks, track));
	/* Transfers and kernels' names, but no launch call: a host thread would have launches. */
	if (!role && (track->signs & (SIGN_TRANSFER | SIGN_OWN_NAME | SIGN_LAUNCH)) ==
			     (SIGN_TRANSFER | SIGN_OWN_NAME))
		return ROLE_LIKELY_DEVICE;
	return role;
}

static void describe(const struct chrome_tracks *tracks, const struct chrome_track *track,
		     char *text, size_t size)
{
	char raw[TITLE_SIZE + sizeof(track->title)];

	TEXT_SET(raw, "%s%s%s", process_of(tracks, track), *process_of(tracks, track) ? " / " : "",
		 title_of(track));
	text_clean(text, size, raw);
}

/* Adds the list to the message. Tracks without events have no number. */
static bool list_tracks(const struct chrome_tracks *tracks, struct error *error)
{
	static const char *const roles[] = {"unclear", "host", "device", "device"};
	size_t number = 0;

	TEXT_APPEND(error->text,
		    "; choose those that hold a device's work with --tracks, by number "
		    "or name, as in --tracks 1,3-5, or --tracks all:");
	for (size_t i = 0; i < tracks->count; i++) {
		const struct chrome_track *track = &tracks->each[i];
		char title[72];
		char sample[32];

		if (!track->events || ++number > LISTED_MAX)
			continue;
		describe(tracks, track, title, sizeof(title));
		text_clean(sample, sizeof(sample), track->sample);
		TEXT_APPEND(error->text, "\n%3zu  %-7s  %s: %" PRIu64 " event%s, such as %s",
			    number, roles[role_of(tracks, track)], title, track->events,
			    track->events == 1 ? "" : "s", sample);
	}
	if (number > LISTED_MAX)
		TEXT_APPEND(error->text, "\n     and %zu more", number - LISTED_MAX);
	return false;
}

/* Whether it names any track. */
static bool choose_item(struct chrome_tracks *tracks, const char *item)
{
	char *end = NULL;
	unsigned long first = strtoul(item, &end, 10);
	unsigned long last = *end == '-' ? strtoul(end + 1, &end, 10) : first;
	bool by_number = isdigit((unsigned char)*item) && !*end;
	bool found = false;

	for (size_t i = 0, number = 0; *item && i < tracks->count; i++) {
		struct chrome_track *track = &tracks->each[i];
		char title[TITLE_SIZE + sizeof(track->title)];

		if (!track->events)
			continue;
		number++;
		describe(tracks, track, title, sizeof(title));
		if (by_number ? number >= first && number <= last
			      : text_same_name(item, "all") || strcasestr(title, item))
			found = track->on_device = true;
	}
	return found;
}

static bool choose_by_flag(struct chrome_tracks *tracks, const char *choice, struct error *error)
{
	char *copy = strdup(choice);
	bool done = true;

	for (char *rest = copy; done && rest;) {
		const char *item = text_trim(strsep(&rest, ","));

		done = choose_item(tracks, item) ||
		       error_input(error, "no track is '%.80s'", item) ||
		       list_tracks(tracks, error);
	}
	free(copy);
	return done;
}

/* The track that has all the events, unless they show it to be the host's; else NULL. */
static struct chrome_track *only_track(struct chrome_tracks *tracks)
{
	struct chrome_track *only = NULL;

	for (struct chrome_track *track = tracks->each; track < tracks->each + tracks->count;
	     track++) {
		if (!track->events)
			continue;
		if (only || track->signs & (SIGN_HOST_CATEGORY | SIGN_HOST_CALL))
			return NULL;
		only = track;
	}
	return only;
}

static bool choose_by_role(struct chrome_tracks *tracks, struct error *error)
{
	struct chrome_track *only = only_track(tracks);
	bool seen[ROLE_COUNT] = {0};

	if (only && role_of(tracks, only) < ROLE_LIKELY_DEVICE) {
		only->on_device = tracks->only_one = true;
		return true;
	}
	for (size_t i = 0; i < tracks->count; i++)
		seen[role_of(tracks, &tracks->each[i])] |= tracks->each[i].events > 0;
	if (!seen[ROLE_MARKED_DEVICE] && (seen[ROLE_UNCLEAR] || !seen[ROLE_LIKELY_DEVICE])) {
		error_input(error, seen[ROLE_UNCLEAR]
					   ? "it is not clear which tracks are a device's"
					   : "every track seems to be a thread of the host "
					     "(cliloader traces the device with -cdt)");
		return list_tracks(tracks, error);
	}
	for (struct chrome_track *track = tracks->each; track < tracks->each + tracks->count;
	     track++)
		track->on_device =
			role_of(tracks, track) ==
			(seen[ROLE_MARKED_DEVICE] ? ROLE_MARKED_DEVICE : ROLE_LIKELY_DEVICE);
	return true;
}

/* An export has a track for each sub-lane, with titles such as "q3 out-of-order copy +1". */
static void name_queue(struct chrome_track *track)
{
	track->queue_mode = (uint8_t)titled_mode(track);
	if (track->signs & SIGN_EXPORTED && *track->title == 'q') {
		TEXT_SET(track->queue, "%.*s", (int)strspn(track->title + 1, DIGITS),
			 track->title + 1);
		if (strstr(track->title, "out-of-order"))
			track->queue_mode = QUEUE_OUT_OF_ORDER;
	} else if (!is_per_kernel(track)) {
		TEXT_SET(track->queue, "%s/%s", track->pid, track->tid);
	}
}

bool chrome_tracks_choose(struct chrome_tracks *tracks, const char *choice, struct error *error)
{
	for (size_t i = 0; i < tracks->count; i++)
		name_queue(&tracks->each[i]);
	return choice ? choose_by_flag(tracks, choice, error) : choose_by_role(tracks, error);
}

const struct chrome_track *chrome_tracks_doubtful(const struct chrome_tracks *tracks)
{
	for (size_t i = 0; i < tracks->count; i++) {
		const struct chrome_track *track = &tracks->each[i];

		if (!track->on_device && track->signs & SIGN_OWN_NAME &&
		    !(track->signs & SIGN_LAUNCH) && role_of(tracks, track) != ROLE_HOST)
			return track;
	}
	return NULL;
}

/* After the queue's handle come the numbers of its platform and its device. */
static void read_queue_title(const char *title, struct device_facts *device)
{
	const char *name = title + 4 + strcspn(title + 4, " ");
	const char *dot = memchr(title, '.', (size_t)(name - title));
	const char *type = strstr(name, " (CL_DEVICE_TYPE");
	char raw[TITLE_SIZE];

	device->cpu = strstr(title, "(CL_DEVICE_TYPE_CPU)");
	TEXT_SET(raw, "%.*s", (int)(type ? (size_t)(type - name) : strlen(name)), name);
	text_clean(device->name, sizeof(device->name), text_trim(raw));
	if (dot)
		TEXT_SET(device->id, "%.*s", (int)strspn(dot + 1, DIGITS "."), dot + 1);
	if (strchr(device->id, '.'))
		*strchr(device->id, '.') = ':';
}

/* A process counts as a device if it has a device's name, or if the tracer gives categories. */
void chrome_tracks_device(const struct chrome_tracks *tracks, const struct chrome_track *track,
			  struct device_facts *device)
{
	const char *process = process_of(tracks, track);

	*device = (struct device_facts){0};
	if (titled_mode(track)) {
		read_queue_title(track->title, device);
	} else if ((track->signs & (SIGN_DEVICE_CATEGORY | SIGN_EXPORTED) &&
		    process != track->pid) ||
		   (track->on_device && command_name_device_number(process))) {
		text_clean(device->name, sizeof(device->name), process);
		text_clean(device->id, sizeof(device->id), track->pid);
	}
}

void chrome_tracks_free(struct chrome_tracks *tracks)
{
	free(tracks->each);
	id_map_clear(&tracks->places);
	id_map_clear(&tracks->processes);
}
