/* The table of popups, their frame, and the text of the short ones. */
#include "clgantt/ui/screen.h"

#include "clgantt/chart/gantt.h"
#include "clgantt/report/readouts.h"
#include "clgantt/report/time_bar.h"
#include "clgantt/ui/keys.h"

enum { WIDE = 100, NARROW = 62, TERM_WIDTH = 16, KEYS_WIDTH = 20 };

static int draw_heading(struct area area, int y, const char *text)
{
	area_text(area, 0, y + 1, ROLE_TITLE, "%s", text);
	return y + 2;
}

static int paint_help(struct area area, int y, const struct view_context *context)
{
	for (size_t i = 0; i < gantt_legend_count; i++)
		y = area_entry(area, y, gantt_legend[i].role, gantt_legend[i].sample, TERM_WIDTH,
			       gantt_legend[i].meaning);
	y = draw_heading(area, y, "Keys");
	for (const struct action *action = actions; action < actions + ACTION_COUNT; action++)
		if (action->places & context->place)
			y = area_entry(area, y, ROLE_KEY, action->keys, KEYS_WIDTH, action->help);
	y = draw_heading(area, y,
			 context->place == IN_FILE ? "Figures, of the visible range"
						   : "Figures, over the last two seconds");
	for (const struct readout *readout = readouts; readout < readouts + READOUT_COUNT;
	     readout++)
		y = area_entry(area, y, ROLE_ACCENT, readout->name, TERM_WIDTH, readout->meaning);
	y = draw_heading(area, y,
			 "Time, of the whole run: each moment counts as the first that holds");
	for (const struct time_label *label = time_labels; label < time_labels + TIME_LABEL_COUNT;
	     label++) {
		area_put(area, KEYS_WIDTH - 3, y, label->role, label->letter);
		y = area_entry(area, y, ROLE_ACCENT, label->name, KEYS_WIDTH, label->meaning);
	}
	y = draw_heading(area, y, "Evidence, named at the top right");
	for (enum evidence evidence = EVIDENCE_DEVICE; evidence > EVIDENCE_NONE; evidence--)
		y = area_entry(area, y, ROLE_ACCENT, readout_evidence(evidence), KEYS_WIDTH - 4,
			       readout_evidence_meaning(evidence));
	return y;
}

static int paint_quit(struct area area, int y, const struct view_context *context)
{
	y = area_paragraph(area, 0, y, ROLE_ACCENT, "The program is still running.");
	y = area_entry(area, y, ROLE_KEY, "s", 3, "stop it, and quit");
	return area_entry(area, y, ROLE_KEY, "l", 3, "leave it running, and quit");
}

static int paint_refusal(struct area area, int y, const struct view_context *context)
{
	return area_paragraph(area, 0, y, ROLE_TEXT, context->refusal.text);
}

static const struct {
	const char *title;
	page_painter *paint;
	int width;
} popups[] = {
	[POPUP_HELP] = {"Help", paint_help, WIDE},
	[POPUP_DETAILS] = {"Command", details_paint, NARROW},
	[POPUP_QUIT] = {"Quit", paint_quit, NARROW},
	[POPUP_REFUSAL] = {"Unchanged", paint_refusal, WIDE},
};

void popups_draw(struct area screen, struct monitor *monitor)
{
	struct view_context *context = &monitor->context;

	context->popup_rows = screen.box.height - 3;

	page_painter *paint = popups[context->popup].paint;
	int width = MIN(popups[context->popup].width, screen.box.width);
	int height =
		MIN(text_page_height(width - 2, screen, paint, context) + 2, screen.box.height - 1);
	int room = screen.box.height - 1 - height;
	/* Details keep clear of the chart that they are about. */
	struct area popup =
		area_part(screen, (screen.box.width - width) / 2,
			  context->popup == POPUP_DETAILS ? room : room / 2, width, height);

	text_page_draw(&monitor->popup_page, area_frame(popup), paint, context);
	area_text(popup, 2, 0, ROLE_TITLE, " %s ", popups[context->popup].title);
	if (width >= NARROW)
		area_text_before(popup, width - 2, height - 1, ROLE_DIM, " Esc closes ");
}
