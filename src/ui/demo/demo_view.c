/* The demo: it measures and shows the scenes one after another, and ends with two pages. */
#include "clgantt/report/readouts.h"
#include "clgantt/ui/demo/burst.h"
#include "clgantt/ui/demo/pages.h"
#include "clgantt/ui/demo/scenes.h"

#include <inttypes.h>
#include <string.h>

#define READING_NS (7 * SECOND)
#define SUMMARY_READING_NS (15 * SECOND)
/* A replay takes about this long to cross the time axis, after a pause at the start. */
#define REPLAY_NS (4 * SECOND)
#define REPLAY_PAUSE_NS (600 * MS)
/* By then the worker has taken its first sample of other programs' load on a CPU. */
#define LOAD_KNOWN_NS (1200 * MS)

enum { RISING_GROUPS_MAX = 16384, MANY_UNITS = 16 };
/* After the scenes. */
enum { PAGE_SUMMARY = SCENE_COUNT, PAGE_CLOSING, PAGE_COUNT };

struct demo {
	uint64_t serial; /* of the last measurement heard */
	unsigned scene;  /* or a PAGE_ value */
	int64_t groups;
	bool manual;
	int64_t ticked_ns;
	int64_t waited_ns; /* since the current replay began, or since the scene was over */
	char home[PATH_SIZE], device[PATH_SIZE]; /* of the demo, and of this scene */
	struct scene_result measured[SCENE_COUNT];
	struct scene_result elsewhere; /* a scene repeated on another device */
};

static bool is_past_scenes(const struct demo *demo)
{
	return demo->scene >= SCENE_COUNT;
}

static bool is_away(const struct demo *demo)
{
	return strcmp(demo->device, demo->home) != 0;
}

static struct scene_result *measured_of(struct demo *demo)
{
	return is_away(demo) ? &demo->elsewhere : &demo->measured[demo->scene];
}

static const struct scene_result *shown(const struct demo *demo)
{
	return is_away(demo) ? &demo->elsewhere : &demo->measured[demo->scene];
}

/* Every setting is stated, so that the user's own defaults do not change the story. */
static void begin_run(struct demo *demo, struct view_context *context)
{
	const struct scene *scene = &scenes[demo->scene];
	struct settings all;
	struct error unused;

	settings_defaults(&all);
	for (enum option_id id = 0; id < OPTION_COUNT; id++)
		all.given |= option_specs[id].look ? 0 : OPTION_BIT(id);
	settings_parse(&all, OPTION_DEVICE, demo->device, &unused);
	settings_parse(&all, OPTION_MIX, "alu", &unused);
	all.groups = demo->groups;
	settings_parse_words(&all, scene->settings, &unused);
	settings_parse_words(&all, scene->runs[shown(demo)->measured].settings, &unused);
	context->source->request.burst = scene_has_bursts(scene) ? BURST_KERNELS : 0;
	context_change(context, &all);
}

static void begin_scene(struct demo *demo, struct view_context *context)
{
	struct error unused;
	const struct device_info *device =
		context->source->request.devices
			? discovery_choose(context->source->request.devices, demo->device, &unused)
			: NULL;

	context->stale = true;
	context->viewport.zoomed = false;
	demo->waited_ns = 0;
	if (is_past_scenes(demo))
		return;

	const struct scene *scene = &scenes[demo->scene];
	struct scene_result *measured = measured_of(demo);

	scene_clear(measured);
	measured->scene = scene;
	measured->run_count = RUNS_USUAL;
	context->viewport.colouring = scene->by_kernel ? COLOUR_BY_KERNEL : COLOUR_BY_STREAM;
	demo->groups = 1;
	if (device && scene->groups >= GROUPS_FILLING)
		demo->groups = (int64_t)MAX(device->facts.compute_units, 1) *
			       (scene->groups == GROUPS_FILLING_TWICE ? 2 : 1);
	begin_run(demo, context);
}

static void change_scene(struct demo *demo, struct view_context *context, int step)
{
	demo->scene = (unsigned)CLAMP((int)demo->scene + step, 0, PAGE_CLOSING);
	TEXT_SET(demo->device, "%s", demo->home);
	begin_scene(demo, context);
}

/* The next device on which kernels could overlap out of order; NULL if there is none. */
static const struct device_info *other_device(const struct demo *demo,
					      const struct view_context *context)
{
	const struct device_list *list = context->source->request.devices;
	struct error unused;
	const struct device_info *current =
		list ? discovery_choose(list, demo->device, &unused) : NULL;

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

static void switch_device(struct demo *demo, struct view_context *context)
{
	const struct device_info *other = other_device(demo, context);

	if (is_past_scenes(demo))
		return;
	if (!other && !is_away(demo)) {
		context_notify(context, "No other driver here has a device that could overlap "
					"kernels out of order.");
		return;
	}
	TEXT_SET(demo->device, "%s", is_away(demo) ? demo->home : other->facts.id);
	begin_scene(demo, context);
}

static bool is_measuring(const struct demo *demo)
{
	return !is_past_scenes(demo) && shown(demo)->measured < shown(demo)->run_count;
}

static void end_run(struct demo *demo, struct view_context *context)
{
	struct scene_result *measured = measured_of(demo);

	if (++measured->measured == RUNS_USUAL && measured->scene->runs[RUNS_USUAL].label &&
	    scene_effect(measured, 1) != EFFECT_GAIN)
		measured->run_count = RUNS_MAX;
	if (is_measuring(demo))
		begin_run(demo, context);
	context->stale = true;
}

/* The first settled figures cover too little time to be compared. */
static bool has_measured_enough(const struct view_context *context)
{
	const struct segment_range *range = context_latest(context);

	return context->measured.settled && context->measured.rounds >= 2 &&
	       (!range->segment.device.cpu || span_length(range->span) >= LOAD_KNOWN_NS);
}

/* Returns whether the second run is to be repeated, with more work-groups. */
static bool raise_groups(struct demo *demo, struct scene_result *measured)
{
	const struct result *result = &measured->runs[measured->measured].snapshot.result;
	bool gains =
		result->diagnosis.verdict == VERDICT_CONCURRENT && demo->groups < RISING_GROUPS_MAX;

	text_list(measured->speedups, sizeof(measured->speedups),
		  units_label("%.1f× at %" PRId64, readout_speedup(&result->figures), demo->groups)
			  .text);
	demo->groups *= result->segment.device.compute_units > MANY_UNITS ? 4 : 2;
	return gains && measured->measured;
}

static void take_measurement(struct demo *demo, struct view_context *context)
{
	struct scene_result *measured = measured_of(demo);

	if (!scene_take(measured, measured->measured, context) || !has_measured_enough(context))
		return;
	if (measured->scene->groups == GROUPS_RISING && raise_groups(demo, measured))
		begin_run(demo, context);
	else
		end_run(demo, context);
}

static bool refused(void *state, struct view_context *context, const struct error *error)
{
	struct demo *demo = state;

	if (is_measuring(demo)) {
		TEXT_SET(measured_of(demo)->runs[shown(demo)->measured].refusal, "%.*s",
			 (int)strcspn(error->text, ";\n"), error->text);
		end_run(demo, context);
	}
	return true;
}

/* How many times slower than it ran a burst is replayed. */
static int64_t slowdown(const struct scene_result *measured)
{
	return MAX(scale_round(REPLAY_NS / MAX(scene_page_axis_ns(measured), 1)), 1);
}

/* A burst is shown once its replay has ended, and any other run as soon as it is measured. */
static void show_next_run(struct demo *demo, struct view_context *context)
{
	struct scene_result *measured = measured_of(demo);
	const struct run_result *run = &measured->runs[measured->shown];

	context->stale = true;
	measured->replayed_ns = MAX(demo->waited_ns - REPLAY_PAUSE_NS, 0) / slowdown(measured);
	if (run->bursts && measured->replayed_ns < span_length(burst_span(&run->snapshot.history)))
		return;
	measured->shown++;
	measured->replayed_ns = demo->waited_ns = 0;
}

static bool offers_other_device(const struct demo *demo, const struct view_context *context)
{
	const struct run_result *changed = &shown(demo)->runs[1];
	bool ignored = diagnosis_find(&changed->snapshot.result.diagnosis, "out-of-order-ignored");

	return scene_is_over(shown(demo)) && (ignored || *changed->refusal) && !is_away(demo) &&
	       other_device(demo, context);
}

/* NO_TIME if the demo is not about to move on. */
static int64_t time_left_ns(const struct demo *demo, const struct view_context *context)
{
	if (!demo->manual && demo->scene == PAGE_SUMMARY)
		return MAX(SUMMARY_READING_NS - demo->waited_ns, 0);
	if (demo->manual || is_past_scenes(demo) || !scene_is_over(shown(demo)))
		return NO_TIME;
	return MAX((offers_other_device(demo, context) ? 2 : 1) * READING_NS - demo->waited_ns, 0);
}

static bool is_replay(const struct demo *demo)
{
	return !is_past_scenes(demo) && scene_has_bursts(&scenes[demo->scene]) &&
	       shown(demo)->runs[0].bursts && shown(demo)->measured;
}

static void mark_picture(const struct demo *demo, struct view_context *context)
{
	if (is_replay(demo))
		context->not_live = " REPLAY ";
	else
		context->not_live = is_measuring(demo) ? NULL : " MEASURED ";
}

static void advance_scene(struct demo *demo, struct view_context *context, int64_t passed_ns)
{
	const struct scene_result *measured = shown(demo);

	if (measured->shown < measured->measured || scene_is_over(measured))
		demo->waited_ns += passed_ns;
	if (is_measuring(demo) && demo->serial != context->measured.serial &&
	    !context_is_changing(context))
		take_measurement(demo, context);
	demo->serial = context->measured.serial;
	if (measured->shown < measured->measured)
		show_next_run(demo, context);
}

static void tick(void *state, struct view_context *context)
{
	struct demo *demo = state;
	int64_t passed_ns = context->popup ? 0 : context->now_ns - demo->ticked_ns;

	demo->ticked_ns = context->now_ns;
	if (is_past_scenes(demo))
		demo->waited_ns += passed_ns;
	else
		advance_scene(demo, context, passed_ns);
	if (time_left_ns(demo, context) == 0)
		change_scene(demo, context, 1);
	mark_picture(demo, context);
}

static void draw(void *state, struct view_context *context, struct area area)
{
	const struct demo *demo = state;

	if (demo->scene == PAGE_SUMMARY)
		summary_page_draw(area, demo->measured);
	else if (demo->scene == PAGE_CLOSING)
		closing_page_draw(area, demo->measured);
	else
		scene_page_draw(area, shown(demo), context);
}

static void draw_caveats(const struct scene_result *measured, struct area area, int x)
{
	const struct result *last =
		&measured->runs[scene_runs_in_sight(measured) - 1].snapshot.result;
	char caveats[160];

	readout_caveats(&last->segment, last->health.dropped, last->figures.invalid, caveats,
			sizeof(caveats));
	if (scene_other_load(measured) > 0)
		TEXT_SET(caveats, "spoilt by other load");
	if (*caveats)
		area_text(area, MAX(area.box.width - text_width(caveats) - 3, x), 0, ROLE_WARN,
			  " %s ", caveats);
}

static const char *title_of(const struct demo *demo)
{
	if (!is_past_scenes(demo))
		return scenes[demo->scene].title;
	return demo->scene == PAGE_SUMMARY ? "All scenes side by side" : "Now try your own program";
}

static int draw_title(const void *state, const struct view_context *context, struct area area)
{
	const struct demo *demo = state;
	int64_t left_ns = time_left_ns(demo, context);
	int x = area_text(area, 1, 0, ROLE_ACCENT | LOOK_REVERSE, " %u/%d %s ", demo->scene + 1,
			  PAGE_COUNT, title_of(demo));

	if (is_replay(demo))
		x = area_text(area, x, 0, ROLE_TEXT, " replay, %" PRId64 "× slower ",
			      slowdown(shown(demo)));
	if (left_ns != NO_TIME)
		x = area_text(area, x, 0, ROLE_DIM, " next in %" PRId64 "s ",
			      (left_ns + SECOND - 1) / SECOND);
	if (!is_past_scenes(demo))
		draw_caveats(shown(demo), area, x);
	return x;
}

static void write_caption(const void *state, const struct view_context *context,
			  struct caption *caption)
{
	const struct demo *demo = state;

	if (is_past_scenes(demo)) {
		closing_page_caption(demo->measured, caption->text, sizeof(caption->text));
		return;
	}
	caption_write(shown(demo), caption->text, sizeof(caption->text));
	if (offers_other_device(demo, context))
		TEXT_SET(caption->hint, "Press D to repeat it on %s.",
			 other_device(demo, context)->facts.name);
	else if (scene_is_over(shown(demo)) && scene_other_load(shown(demo)) > 0)
		TEXT_SET(caption->hint, "Press r to measure again.");
}

/* The monitor's settings and tiles are of what runs now, which may not be what is shown. */
static unsigned parts(const void *state)
{
	const struct demo *demo = state;

	if (demo->scene == PAGE_SUMMARY)
		return PART_NO_SENTENCE;
	return demo->scene == PAGE_CLOSING ? 0 : PART_CAPTION;
}

static void start(void *state, struct view_context *context)
{
	struct demo *demo = state;

	TEXT_SET(demo->home, "%s", context->source->request.workload.settings.device);
	change_scene(demo, context, 0);
}

static bool key(void *state, struct view_context *context, enum action_id action, int argument)
{
	struct demo *demo = state;

	if (action == ACTION_NEXT_SCENE || action == ACTION_PREVIOUS_SCENE) {
		change_scene(demo, context, argument);
	} else if (action == ACTION_REPEAT_SCENE) {
		begin_scene(demo, context);
	} else if (action == ACTION_OTHER_DEVICE) {
		switch_device(demo, context);
	} else if (action == ACTION_AUTOMATIC) {
		demo->manual = !demo->manual;
		if (is_past_scenes(demo) || scene_is_over(shown(demo)))
			demo->waited_ns = 0;
	} else {
		return false;
	}
	mark_picture(demo, context);
	return true;
}

static void free_demo(void *state)
{
	struct demo *demo = state;

	for (int i = 0; i < SCENE_COUNT; i++)
		scene_clear(&demo->measured[i]);
	scene_clear(&demo->elsewhere);
}

const struct view demo_view = {"Demo",
			       IN_DEMO,
			       sizeof(struct demo),
			       .needs_no_figures = true,
			       .open = start,
			       .draw = draw,
			       .key = key,
			       .refused = refused,
			       .tick = tick,
			       .free = free_demo,
			       .draw_title = draw_title,
			       .caption = write_caption,
			       .parts = parts};
