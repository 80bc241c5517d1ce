/* Draws a tile for each readout that fits. */
#include "clgantt/ui/screen.h"

#include "clgantt/report/readouts.h"

struct tile {
	struct readout_text text;
	int width; /* 0 if it is left out */
};

static void draw_tile(struct area area, const struct view_context *context, enum readout_id id,
		      const struct readout_text *text, int padding)
{
	int room = area.box.width - padding;
	bool brief = *text->brief.text && text_width(text->detail.text) > room;
	unsigned look = ROLE_ACCENT;

	if (context->measured.valid && id == READOUT_SPEEDUP)
		look = readout_verdict_role(&context->measured.result.diagnosis) | LOOK_BOLD;
	if (context_is_changing(context) || context->measured.window == WINDOW_PENDING)
		look = ROLE_DIM;
	area_put(area, area_text(area, 0, 0, ROLE_DIM, "%*s%s", padding, "", readouts[id].name), 0,
		 ROLE_DIM, L' ');

	int x = area_text(area, padding, 1, look, "%s", text->value.text) + 1;

	if (text->suffix && x + text_width(text->suffix) <= area.box.width)
		area_text(area, x, 1, ROLE_DIM, "%s", text->suffix);
	area_text(area, padding, 2, ROLE_DIM, "%s", brief ? text->brief.text : text->detail.text);
}

/* Whether all of them fit at that width, each with a column before its text. */
static bool all_fit(int width, bool wide)
{
	for (enum readout_id id = 0; id < READOUT_COUNT; id++)
		width -= readouts[id].widths[wide] + 2;
	return width > 0;
}

/* Gives a width to those that fit, and returns their number. */
static int choose_tiles(struct tile tiles[READOUT_COUNT], int *spare)
{
	bool wide = all_fit(*spare + 1, true);
	bool crowded = !all_fit(*spare + 1, false);
	int count = 0;

	for (enum readout_id id = 0; id < READOUT_COUNT; id++) {
		if (crowded && tiles[id].text.says_nothing)
			continue;
		if (*spare <= readouts[id].widths[wide])
			break;
		tiles[id].width = readouts[id].widths[wide];
		*spare -= tiles[id].width + 1;
		count++;
	}
	return count;
}

void tiles_draw(struct area area, const struct view_context *context)
{
	struct tile tiles[READOUT_COUNT];
	int spare = area.box.width - 1;

	for (enum readout_id id = 0; id < READOUT_COUNT; id++)
		tiles[id] = (struct tile){
			context->measured.valid
				? readout_read(id, context_figures(context))
				: (struct readout_text){units_label("-"),
							.says_nothing = id == READOUT_BATCH}};

	if (context->measured.valid && context->measured.result.diagnosis.loses)
		tiles[READOUT_SPEEDUP].text.suffix = "loss";
	if (context->measured.valid && context->place == IN_WATCH &&
	    readout_hides_speedup(context_figures(context)))
		tiles[READOUT_SPEEDUP].text.detail = units_label("see Modes (M)");

	int count = choose_tiles(tiles, &spare);

	area_rule(area, 0, L'├', L'┤');
	for (int id = 0, drawn = 0, x = 0; drawn < count; id++) {
		if (!tiles[id].width)
			continue;

		int width = tiles[id].width + (spare + count - ++drawn) / count;

		for (int y = 0; x && y < area.box.height; y++)
			area_put(area, x, y, ROLE_FRAME, y ? L'│' : L'┬');
		draw_tile(area_part(area, x + 1, 0, width, area.box.height), context,
			  (enum readout_id)id, &tiles[id].text, spare >= count);
		x += width + 1;
	}
}
