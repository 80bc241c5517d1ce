/* Sets the scenes side by side, each with as much as there is room for. */
#include "clgantt/ui/demo/pages.h"

#include "clgantt/ui/demo/run_chart.h"

#include <string.h>

enum { INDENT = 3, FIGURES_LEFT = 28, EFFECT_LEFT = 57, CHART_LABEL_WIDTH = 12 };

static const char *const metric_names[] = {[BY_OVERTAKING] = "finished",
					   [BY_TIME] = "took",
					   [BY_SPEEDUP] = "speed-up",
					   [BY_RATE] = "launches"};

static const struct {
	const char *words;
	enum role role;
} outcomes[] = {
	[EFFECT_REFUSED] = {"refused", ROLE_WARN},
	[EFFECT_SPOILT] = {"spoilt by other load", ROLE_WARN},
	[EFFECT_NONE] = {"no difference", ROLE_DIM},
	[EFFECT_GAIN] = {"▲ gain", ROLE_GOOD},
	[EFFECT_LOSS] = {"▼ loss", ROLE_WARN},
};

static void draw_outcome(struct area area, const struct scene_result *measured)
{
	enum effect effect = scene_effect(measured, scene_last_run(measured));
	int x = FIGURES_LEFT;

	if (effect != EFFECT_REFUSED) {
		area_text(area, x, 0, ROLE_DIM, "%s", metric_names[measured->scene->metric]);
		x = area_text(area, x + 9, 0, ROLE_TEXT, "%s → %s", scene_figure(measured, 0).text,
			      scene_figure(measured, scene_last_run(measured)).text);
	}
	area_text(area, MAX(x + 1, EFFECT_LEFT), 0, outcomes[effect].role, "%s",
		  outcomes[effect].words);
}

/* The first run on the left and the last on the right, on the scene's one time scale. */
static void draw_charts(struct area area, const struct scene_result *measured)
{
	int width = (area.box.width - INDENT) / 2;
	struct scale scale = {.columns = MAX(width - CHART_LABEL_WIDTH - 1, 1)};

	scale.cell_ns = scene_page_cell_ns(measured, scale.columns);
	for (int side = 0; side < 2; side++) {
		const struct run_result *run = &measured->runs[side ? scene_last_run(measured) : 0];

		if (!run->snapshot.taken || *run->refusal)
			continue;

		struct run_chart chart = run_chart_of(
			run, CHART_LABEL_WIDTH, scale,
			measured->scene->by_kernel ? COLOUR_BY_KERNEL : COLOUR_BY_STREAM);

		run_chart_draw_lanes(
			area_part(area, INDENT - 1 + side * width, 0, width, area.box.height),
			&chart);
	}
}

static void draw_scene(struct area area, unsigned index, const struct scene_result *measured)
{
	const struct scene *scene = &scenes[index];
	unsigned run = scene_last_run(measured);
	const char *code =
		listing_change(run < RUNS_USUAL ? scene->listing : scene->listing_of_three, run)
			->text;
	struct area rest = area_part(area, 0, 2, area.box.width, area.box.height);

	area_text(area, 1, 0, ROLE_ACCENT, "%u %s", index + 1, scene->title);
	area_text(area, INDENT, 1, ROLE_KEY, "%s", code + strspn(code, " "));
	if (scene_was_skipped(measured)) {
		area_text(area, FIGURES_LEFT, 0, ROLE_DIM, "skipped");
		area_paragraph(rest, INDENT, 0, ROLE_DIM, scene->setup);
		return;
	}
	draw_outcome(area, measured);
	if (rest.box.height)
		draw_charts(rest, measured);
}

void summary_page_draw(struct area area, const struct scene_result measured[SCENE_COUNT])
{
	int pitch = MAX(area.box.height / SCENE_COUNT, 1);
	int spare = MAX(area.box.height - pitch * SCENE_COUNT, 0);

	for (int i = 0; i < SCENE_COUNT; i++)
		draw_scene(area_part(area, 0, i * pitch + i * spare / (SCENE_COUNT - 1),
				     area.box.width, pitch),
			   (unsigned)i, &measured[i]);
}
