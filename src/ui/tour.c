#include "clgantt/ui/tour.h"

#include "clgantt/ui/parts.h"
#include "clgantt/ui/scenes.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define READING_NS (7 * SECOND)

enum { RISING_GROUPS_MAX = 16384, MANY_UNITS = 16 };

struct tour {
	unsigned scene, take; /* the scene after the last is the summary */
	int64_t groups;
	bool manual;
	int64_t complete_ns;
	char home[PATH_SIZE], device[PATH_SIZE]; /* of the tour, and of this scene */
	struct footage footage[SCENE_COUNT];
	struct footage guest; /* a scene repeated on another device */
};

bool tour_is_summary(const struct tour *tour)
{
	return tour->scene == SCENE_COUNT;
}

static bool is_away(const struct tour *tour)
{
	return strcmp(tour->device, tour->home) != 0;
}

static struct footage *footage_of(struct tour *tour)
{
	return is_away(tour) ? &tour->guest : &tour->footage[tour->scene];
}

static void clear_footage(struct footage *footage)
{
	for (int i = 0; i < TAKES_MAX; i++)
		snapshot_clear(&footage->takes[i]);
	memset(footage, 0, sizeof(*footage));
}

/* Every setting is stated, so that the user's own defaults do not change the story. */
static void begin_take(struct monitor *monitor)
{
	const struct tour *tour = monitor->tour;
	struct settings all;
	struct error unused;

	settings_defaults(&all);
	for (enum option_id id = 0; id < OPTION_COUNT; id++)
		all.given |= option_specs[id].look ? 0 : OPTION_BIT(id);
	settings_parse(&all, OPTION_DEVICE, tour->device, &unused);
	settings_parse(&all, OPTION_MIX, "alu", &unused);
	all.groups = tour->groups;
	settings_parse_words(&all, scenes[tour->scene].takes[tour->take].settings, &unused);
	monitor_steer(monitor, &all);
}

static void begin_scene(struct monitor *monitor)
{
	struct tour *tour = monitor->tour;
	struct error unused;
	const struct device_info *device =
		monitor->devices ? discovery_choose(monitor->devices, tour->device, &unused) : NULL;

	monitor->stale = true;
	monitor->viewport.zoomed = false;
	if (tour_is_summary(tour))
		return;
	clear_footage(footage_of(tour));
	tour->take = 0;
	tour->groups = device && scenes[tour->scene].groups == GROUPS_FILLING
			       ? MAX(device->facts.compute_units, 1)
			       : 1;
	begin_take(monitor);
}

void tour_start(struct monitor *monitor, bool manual)
{
	struct tour *tour = memory_zeroed(1, sizeof(*tour));

	monitor->place = IN_TOUR;
	monitor->tour = tour;
	tour->manual = manual;
	TEXT_SET(tour->home, "%s", monitor->wanted.settings.device);
	tour_step(monitor, 0);
}

void tour_free(struct tour *tour)
{
	for (int i = 0; tour && i <= SCENE_COUNT; i++)
		clear_footage(i < SCENE_COUNT ? &tour->footage[i] : &tour->guest);
	free(tour);
}

void tour_step(struct monitor *monitor, int step)
{
	struct tour *tour = monitor->tour;

	tour->scene = (unsigned)CLAMP((int)tour->scene + step, 0, SCENE_COUNT);
	TEXT_SET(tour->device, "%s", tour->home);
	begin_scene(monitor);
}

void tour_toggle_manual(struct monitor *monitor, int unused)
{
	monitor->tour->manual = !monitor->tour->manual;
	monitor->tour->complete_ns = monitor->now_ns;
}

/* The next device on which kernels could overlap out of order; NULL if there is none. */
static const struct device_info *other_device(const struct monitor *monitor)
{
	const struct device_list *list = monitor->devices;
	struct error unused;
	const struct device_info *current =
		list ? discovery_choose(list, monitor->tour->device, &unused) : NULL;

	for (unsigned step = 1; current && step < list->count; step++) {
		const struct device_info *other =
			&list->devices[((unsigned)(current - list->devices) + step) % list->count];

		/* The same driver would only do the same again. */
		if (other->platform != current->platform && other->advertises_out_of_order &&
		    other->facts.compute_units > 1)
			return other;
	}
	return NULL;
}

void tour_other_device(struct monitor *monitor, int unused)
{
	struct tour *tour = monitor->tour;
	const struct device_info *other = other_device(monitor);

	if (tour_is_summary(tour))
		return;
	if (!other && !is_away(tour)) {
		monitor_notify(monitor, "No other driver here has a device that could overlap "
					"kernels out of order.");
		return;
	}
	TEXT_SET(tour->device, "%s", is_away(tour) ? tour->home : other->facts.id);
	begin_scene(monitor);
}

static void complete(struct monitor *monitor, struct footage *footage)
{
	if (!footage->complete)
		monitor->tour->complete_ns = monitor->now_ns;
	footage->complete = true;
}

void tour_measured(struct monitor *monitor)
{
	struct tour *tour = monitor->tour;
	const struct result *result = &monitor->result;

	if (tour_is_summary(tour) || *footage_of(tour)->refusal)
		return;

	const struct scene *scene = &scenes[tour->scene];
	struct footage *footage = footage_of(tour);
	bool rising = scene->groups == GROUPS_RISING && !footage->complete;

	snapshot_take(&footage->takes[tour->take], monitor);
	/* The first settled figures cover too little time to be compared. */
	if (monitor->steady.rounds < 2)
		return;
	if (rising)
		text_list(footage->ladder, sizeof(footage->ladder),
			  units_label("%.1f× at %" PRId64, readout_speedup(&result->figures),
				      tour->groups)
				  .text);
	if (rising && result->diagnosis.verdict == VERDICT_CONCURRENT &&
	    tour->groups < RISING_GROUPS_MAX)
		tour->groups *= result->segment.device.compute_units > MANY_UNITS ? 4 : 2;
	else if (tour->take < scene_last_take(scene))
		tour->take++;
	else
		complete(monitor, footage);
	if (!footage->complete)
		begin_take(monitor);
}

void tour_refused(struct monitor *monitor, const struct error *error)
{
	if (tour_is_summary(monitor->tour))
		return;

	struct footage *footage = footage_of(monitor->tour);

	TEXT_SET(footage->refusal, "%.*s", (int)strcspn(error->text, ";\n"), error->text);
	complete(monitor, footage);
}

static bool offers_other_device(const struct monitor *monitor)
{
	struct tour *tour = monitor->tour;
	const struct footage *footage = footage_of(tour);
	const struct snapshot *last = &footage->takes[tour->take];
	bool ignored =
		last->taken && last->result.diagnosis.findings[FINDING_OUT_OF_ORDER_IGNORED].raised;

	return footage->complete && (ignored || *footage->refusal) && !is_away(tour) &&
	       other_device(monitor);
}

/* NO_TIME if the tour is not about to move on. */
static int64_t time_left_ns(const struct monitor *monitor)
{
	struct tour *tour = monitor->tour;

	if (tour->manual || tour_is_summary(tour) || !footage_of(tour)->complete)
		return NO_TIME;
	return MAX(tour->complete_ns + (offers_other_device(monitor) ? 2 : 1) * READING_NS -
			   monitor->now_ns,
		   0);
}

void tour_tick(struct monitor *monitor)
{
	if (monitor->overlay)
		monitor->tour->complete_ns = monitor->now_ns;
	if (time_left_ns(monitor) == 0)
		tour_step(monitor, 1);
}

static struct contender contender_of(const struct footage *footage, const struct scene *scene,
				     unsigned take, const char *note)
{
	struct contender contender = {scene->takes[take].label, &footage->takes[take]};

	if (!contender.snapshot->taken)
		TEXT_SET(contender.note, "%s", *footage->refusal ? "refused" : note);
	return contender;
}

bool tour_draw(struct area area, const struct monitor *monitor)
{
	struct tour *tour = monitor->tour;
	struct contender contenders[CONTENDERS_MAX];
	int count = 0;

	if (tour_is_summary(tour))
		for (unsigned i = 0; i < SCENE_COUNT; i++)
			contenders[count++] = contender_of(&tour->footage[i], &scenes[i],
							   scene_last_take(&scenes[i]), "skipped");
	else if (scene_last_take(&scenes[tour->scene]) && monitor->has_result)
		for (unsigned take = 0; take < TAKES_MAX; take++)
			contenders[count++] =
				contender_of(footage_of(tour), &scenes[tour->scene], take,
					     take > tour->take ? "next" : "measuring");
	if (count)
		compare_draw(area, contenders, count, &monitor->viewport);
	return count;
}

int tour_draw_title(struct area area, const struct monitor *monitor)
{
	const struct tour *tour = monitor->tour;
	int64_t left_ns = time_left_ns(monitor);
	int x = area_text(area, 1, 0, ROLE_ACCENT | LOOK_REVERSE, " %u/%d %s ", tour->scene + 1,
			  SCENE_COUNT + 1,
			  tour_is_summary(tour) ? "All scenes side by side"
						: scenes[tour->scene].title);

	if (left_ns != NO_TIME)
		x = area_text(area, x, 0, ROLE_DIM, " next in %" PRId64 "s ",
			      (left_ns + SECOND - 1) / SECOND);
	return x;
}

static void caption_summary(const struct tour *tour, char *text, size_t size)
{
	double best = GAIN_LEAST;

	text_format(text, size, "No scene that was run brought a gain on this device.");
	for (unsigned i = 0; i < SCENE_COUNT; i++) {
		unsigned take = scene_last_take(&scenes[i]);
		const struct snapshot *snapshot = &tour->footage[i].takes[take];
		double speedup = snapshot->result.figures.wall_speedup;

		if (snapshot->taken && snapshot->result.diagnosis.verdict == VERDICT_CONCURRENT &&
		    speedup > best) {
			text_format(text, size,
				    "The largest gain on this device was %.1f×, with %s.", speedup,
				    scenes[i].takes[take].label);
			best = speedup;
		}
	}
	text_append(text, size, " Run clgantt by itself to change the settings by key.");
}

void tour_caption(const struct monitor *monitor, char *text, size_t size, char *hint,
		  size_t hint_size)
{
	struct tour *tour = monitor->tour;

	if (tour_is_summary(tour)) {
		caption_summary(tour, text, size);
		return;
	}

	const struct scene *scene = &scenes[tour->scene];
	const struct footage *footage = footage_of(tour);
	char outcome[640] = "Measuring.";

	if (*footage->refusal)
		TEXT_SET(outcome, "Not here: %s.", footage->refusal);
	else if (footage->complete)
		scene->caption(footage, outcome, sizeof(outcome));
	else if (*footage->ladder)
		TEXT_SET(outcome, "Speed-up so far: %s.", footage->ladder);
	text_format(text, size, "%s %s", scene->setup, outcome);
	if (offers_other_device(monitor))
		text_format(hint, hint_size, "Press D to repeat it on %s.",
			    other_device(monitor)->facts.name);
}
