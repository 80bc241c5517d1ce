/* Draws the lines of a listing. */
#include "clgantt/ui/demo/pages.h"

#include <ctype.h>
#include <string.h>

enum { CODE_LEFT = 4 };

static const struct {
	const char *words;
	unsigned look;
} effects[] = {
	[EFFECT_REFUSED] = {"refused here", ROLE_WARN},
	[EFFECT_SPOILT] = {"the change", ROLE_WARN},
	[EFFECT_NONE] = {"no difference here", ROLE_WARN},
	[EFFECT_GAIN] = {"made the difference", ROLE_GOOD | LOOK_BOLD},
	[EFFECT_LOSS] = {"made the difference", ROLE_WARN | LOOK_BOLD},
};

/* The names of OpenCL's calls stand out. Returns the column after the code. */
static int draw_code(struct area area, const char *code, unsigned look)
{
	int x = CODE_LEFT;

	while (*code) {
		int length = 1;

		while (isalnum((unsigned char)*code) && isalnum((unsigned char)code[length]))
			length++;
		x = area_text(area, x, 0,
			      look == ROLE_TEXT && strncmp(code, "cl", 2) == 0 ? ROLE_TITLE : look,
			      "%.*s", length, code);
		code += length;
	}
	return x;
}

static void draw_line(struct area area, const struct scene_result *measured,
		      const struct code_line *line)
{
	unsigned run = line->run ? (unsigned)(line->run - 'A') : 0;
	bool marked = run + 1 == scene_runs_in_sight(measured);
	bool judged = run && run < measured->shown;
	enum effect effect = judged ? scene_effect(measured, run) : EFFECT_SPOILT;
	int room = area.box.width - (run ? text_width(effects[effect].words) + 3 : 0);
	int x = draw_code(area, line->text, marked ? ROLE_KEY | LOOK_REVERSE : ROLE_TEXT);

	area_put(area, 1, 0, ROLE_KEY, marked ? L'▶' : L' ');
	area_put(area, 2, 0, ROLE_ACCENT, line->run ? line->run : L' ');
	if (line->comment && x + text_width(line->comment) + 4 <= room)
		x = area_text(area, x + 1, 0, ROLE_DIM, "// %s", line->comment);
	if (run && x <= room)
		area_text(area, x + 1, 0, effects[effect].look, "← %s", effects[effect].words);
}

int listing_draw(struct area area, const struct scene_result *measured)
{
	const struct code_line *listing = scene_listing(measured);
	int count = 0;
	int y = 0;

	while (listing[count].text)
		count++;
	for (const struct code_line *line = listing; line->text && y < area.box.height; line++)
		if (count <= area.box.height || line->run > 'A')
			draw_line(area_part(area, 0, y++, area.box.width, 1), measured, line);
	return y;
}

const struct code_line *listing_change(const struct code_line *listing, unsigned run)
{
	while (listing->run != run_letter(run))
		listing++;
	return listing;
}
