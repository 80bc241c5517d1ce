/* The demo's last page: how to try the same on one's own program. */
#include "clgantt/ui/demo/pages.h"

#include "clgantt/report/readouts.h"

enum { INDENT = 3, STEP_ROWS = 3 };

static const struct {
	const char *purpose, *command;
} steps[] = {
	{"See whether its kernels overlap, and which line keeps them apart.",
	 "clgantt watch -- ./your-program"},
	{"Measure what more queues would gain or lose, without changing its code.",
	 "clgantt try -- ./your-program"},
	{"Watch it run on four queues.", "clgantt watch -m multi-queue -q 4 -- ./your-program"},
	{"Find the size at which overlap stops paying for a kernel of your own.",
	 "clgantt run -x your-mix.ini -g 1..4096"},
	{"Ask what another device or driver can overlap.", "clgantt check"},
};

void closing_page_draw(struct area area, const struct scene_result measured[SCENE_COUNT])
{
	const int count = COUNT_OF(steps);
	int y = 0;

	/* A tall screen has room to keep the results in sight. */
	if (area.box.height > SCENE_COUNT + 1 + count * STEP_ROWS) {
		y = area.box.height - count * STEP_ROWS - 1;
		summary_page_draw(area_part(area, 0, 0, area.box.width, y - 1), measured);
		area_rule(area, y - 1, L'─', L'─');
	}
	area_text(area, 1, y++, ROLE_TITLE,
		  "Any OpenCL program will do, as it is. Build it with -g to see its lines.");

	int rows = area.box.height - y;
	int pitch = MAX((rows - STEP_ROWS) / (count - 1), 1);

	y += MAX(rows - pitch * (count - 1) - 1, 0) / 2;
	for (int i = 0; i < count; i++, y += pitch) {
		if (pitch > 1)
			area_text(area, 1, y, ROLE_TEXT, "%s", steps[i].purpose);
		area_text(area, INDENT, y + (pitch > 1), ROLE_KEY, "$ %s", steps[i].command);
	}
}

void closing_page_caption(const struct scene_result measured[SCENE_COUNT], char *text, size_t size)
{
	double best = 0;
	int spoilt = 0;

	*text = '\0';
	for (unsigned i = 0; i < SCENE_COUNT; i++) {
		if (scene_was_skipped(&measured[i]))
			continue;

		unsigned run = scene_last_run(&measured[i]);
		enum effect effect = scene_effect(&measured[i], run);
		double speedup = readout_speedup(&measured[i].runs[run].snapshot.result.figures);

		spoilt += effect == EFFECT_SPOILT;
		if (effect == EFFECT_GAIN && scenes[i].metric == BY_SPEEDUP && speedup > best) {
			text_format(text, size,
				    "The best change gave a speed-up of %s, in scene %u. ",
				    scene_figure(&measured[i], run).text, i + 1);
			best = speedup;
		}
	}
	if (spoilt)
		text_format(text, size, "Other load spoilt %d of the scenes. ", spoilt);
	text_append(text, size, "Run clgantt by itself to change the settings by key.");
}
