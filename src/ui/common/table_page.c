/* Draws, scrolls and sorts a table, and finds the commands of its rows. */
#include "clgantt/ui/common/table_page.h"

/* A shorter view has no room for a footer. */
enum { FOOTER_ROWS = 3, FOOTED_HEIGHT = 9 };
/* So many records of other threads may lie between two calls of one. */
enum { LOOK_BACK = 256 };

void table_page_fill(struct table_page *page, struct report_table table)
{
	report_table_free(&page->table);
	page->table = table;
	report_table_sort(&page->table, page->sorted_by);
}

void table_page_draw(struct table_page *page, struct area area, const char *note)
{
	struct area text = area_part(area, 1, 0, area.box.width - 3, area.box.height);
	int footer = area.box.height >= FOOTED_HEIGHT ? FOOTER_ROWS : 0;
	int room = MAX(area.box.height - 1 - footer, 1);
	int count = (int)page->table.count;

	page->chosen = CLAMP(page->chosen, 0, count - 1);
	page->first = CLAMP(page->first, page->chosen - room + 1, page->chosen);
	page->first = CLAMP(page->first, 0, count - room);
	page->rows = area_part(text, 0, 1, text.box.width, MIN(room, count)).box;
	if (!count) {
		area_paragraph(text, 0, 0, ROLE_DIM, note);
		return;
	}
	report_table_draw(text, 0, &page->table,
			  (struct table_window){(unsigned)page->first, (unsigned)room,
						(unsigned)page->chosen + 1});
	if (page->first)
		area_put(area, area.box.width - 1, 1, ROLE_KEY, L'▲');
	if (page->first + room < count)
		area_put(area, area.box.width - 1, room, ROLE_KEY, L'▼');
	if (!footer)
		return;
	area_paragraph(area_part(text, 0, room + 1, text.box.width, footer - 1), 0, 0, ROLE_ACCENT,
		       page->table.rows[page->chosen].more);

	int x = area_text(text, 0, room + footer, ROLE_KEY, "o sorts, Enter goes to the chart.");

	area_text(text, x + 1, room + footer, ROLE_DIM, "%s", note);
}

/* The same thread's call before this one; NULL if it is not found. */
static const struct command *call_before(const struct history *history, uint64_t index)
{
	uint16_t thread = history_at(history, index)->thread;

	for (uint64_t back = 1; back <= MIN(LOOK_BACK, index - history->first); back++) {
		const struct command *earlier = history_at(history, index - back);

		if (earlier->thread == thread && earlier->site)
			return earlier;
	}
	return NULL;
}

/* What a record stands for in a row: its own time, or the host's code before it. */
static bool span_in_row(const struct history *history, uint64_t index, struct row_subject row,
			struct span *span)
{
	const struct command *command = history_at(history, index);

	*span = command_span(command);
	if (row.is_kernel ? command->kind != COMMAND_KERNEL || command->name != row.number
			  : command->site != row.number ||
				    (!row.number && command->kind != COMMAND_FLUSH))
		return false;

	const struct command *before = row.is_kernel ? NULL : call_before(history, index);

	/* A blocking transfer's wait is no second call. */
	if (command->kind == COMMAND_WAIT && before && before->kind == COMMAND_TRANSFER &&
	    before->site == command->site)
		return false;
	/* An untimed command has no bar to show, and each kernel has launches that do. */
	if (!row.after)
		return !(command->flags & COMMAND_UNTIMED);
	if (!before || before->site != row.after)
		return false;
	*span = (struct span){command_is_work(before)
				      ? command_life(before).start_ns + before->enqueue_ns
				      : before->end_ns,
			      command_life(command).start_ns};
	return span_length(*span) >= 0;
}

static void reveal(struct view_context *context, uint64_t index, struct span span)
{
	struct viewport *viewport = &context->viewport;
	struct scale *scale = &viewport->scale;

	viewport_reveal(viewport, index);
	if (context->followed.after || span_length(span) > scale->cell_ns * scale->columns) {
		scale->cell_ns = scale_step(2 * span_length(span) / MAX(scale->columns, 1), 1);
		viewport_centre(viewport, span);
	}
	if (context->followed.after)
		context_notify(
			context,
			"The host was in its own code for %s before the selected call; n and "
			"N go to the others.",
			units_time(span_length(span)).text);
}

bool table_page_follow(struct view_context *context, int direction)
{
	const struct history *history = context_history(context);
	uint64_t count = history->end - history->first;
	uint64_t selected = context->viewport.selected;
	uint64_t from = selected ? selected - 1 - history->first : count - (direction >= 0);
	struct span best = {0};
	uint64_t found = 0;

	for (uint64_t step = 1; step <= count && !(found && direction); step++) {
		uint64_t index =
			history->first + (from + (direction >= 0 ? step : count - step)) % count;
		struct span span;

		if (span_in_row(history, index, context->followed, &span) &&
		    (!found || span_length(span) > span_length(best))) {
			best = span;
			found = index + 1;
		}
	}
	if (found)
		viewport_freeze(&context->viewport, &context->device->history);
	if (!found || !context->viewport.frozen) {
		context_notify(context, "This device's chart holds no command of that row.");
		return false;
	}
	reveal(context, found - 1, best);
	return true;
}

static void follow_chosen(const struct table_page *page, struct view_context *context)
{
	if (!context->measured.valid || page->chosen >= (int)page->table.count)
		return;
	context->followed = page->table.rows[page->chosen].subject;
	context->follows_row = true;
	context->wants_chart = table_page_follow(context, 0);
	if (context->wants_chart && !context->followed.after)
		context_notify(context,
			       "This is the longest of that row; n and N go to the others.");
}

bool table_page_key(void *state, struct view_context *context, enum action_id action, int argument)
{
	struct table_page *page = state;

	if (action == ACTION_LANE) {
		page->chosen = CLAMP(page->chosen + argument, 0, (int)page->table.count - 1);
	} else if (action == ACTION_SORT && page->table.count) {
		int width = page->rows.width ? page->rows.width : context->viewport.scale.columns;

		page->sorted_by = report_table_next_sort(&page->table, width, argument);
		report_table_sort(&page->table, page->sorted_by);
		page->chosen = 0;
	} else if (action == ACTION_DETAILS && !context->popup) {
		follow_chosen(page, context);
	} else {
		return false;
	}
	return true;
}

/* A second click on a row follows it. */
void table_page_click(void *state, struct view_context *context, int x, int y)
{
	struct table_page *page = state;
	int row = page->first + y - page->rows.y;

	if (!box_holds(page->rows, x, y))
		return;
	if (row == page->chosen)
		follow_chosen(page, context);
	page->chosen = row;
}

void table_page_free(void *state)
{
	report_table_free(&((struct table_page *)state)->table);
}
