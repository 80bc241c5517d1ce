/* Lists the commands that the chart shows, each with its times and what it waited for. */
#include "clgantt/ui/common/panels.h"

#include "clgantt/report/readouts.h"

#include <inttypes.h>

enum { NUMBER, NAME, QUEUE, STARTED, RAN, LATENCY, BLOCKER, COLUMNS };
enum { CELL_SIZE = 96, GAP = 2 };

/* The last takes what is left of the line. */
static const struct {
	const char *heading;
	int width;
	bool numeric;
} columns[COLUMNS] = {
	[NUMBER] = {"#", 7, true},    [NAME] = {"command", 10},
	[QUEUE] = {"on", 4},          [STARTED] = {"started at", 11, true},
	[RAN] = {"ran for", 7, true}, [LATENCY] = {"ready to start", 14, true},
	[BLOCKER] = {"ready after"},
};

static void draw_cell(struct area area, int y, int column, unsigned look, const char *text)
{
	int x = 0;

	for (int before = 0; before < column; before++)
		x += columns[before].width + GAP;
	if (columns[column].numeric)
		area_text_before(area, x + columns[column].width, y, look, text);
	else
		area_text(area_part(area, x, y,
				    column == BLOCKER ? area.box.width : columns[column].width, 1),
			  0, 0, look, "%s", text);
}

/* What made it ready. Any wait for the device comes after that. */
static void describe_blocker(const struct history *history, const struct command *command,
			     char text[CELL_SIZE])
{
	const struct readiness *readiness = &command->readiness;
	const char *words = readout_blocker(readiness->blocker);
	uint64_t index = 0;

	if (readiness->blocker == BLOCKER_UNKNOWN || readiness->blocker == BLOCKER_HOST)
		text_format(text, CELL_SIZE,
			    readiness->blocker == BLOCKER_HOST ? "its enqueue" : "-");
	else if (readiness->blocker_id &&
		 history_index_of(history, readiness->blocker_id, &index) &&
		 history_at(history, index)->number)
		text_format(text, CELL_SIZE, "#%" PRIu32 ", by %s",
			    history_at(history, index)->number, words);
	else
		text_format(text, CELL_SIZE, "%s", words);
}

/* After an untimed command, the moment at which it was ready is only an estimate. */
static bool is_ready_known(const struct history *history, const struct command *command)
{
	uint64_t index = 0;

	return command->readiness.ready_ns != NO_TIME &&
	       !(history_index_of(history, command->readiness.blocker_id, &index) &&
		 history_at(history, index)->flags & COMMAND_UNTIMED);
}

static void draw_command(struct area area, int y, const struct view_context *context,
			 uint64_t index)
{
	const struct viewport *viewport = &context->viewport;
	const struct history *history = context_history(context);
	const struct command *command = history_at(history, index);
	struct span span = command_span(command);
	int64_t origin_ns = context_origin_ns(context);
	int64_t ready_ns = command->readiness.ready_ns;
	bool timed = command_measured(command);
	unsigned look =
		index + 1 == viewport->selected ? ROLE_SELECTED | LOOK_UNDERLINE : ROLE_TEXT;
	char blocker[CELL_SIZE];

	describe_blocker(history, command, blocker);
	draw_cell(area, y, NUMBER, look, units_label("%" PRIu32, command->number).text);
	draw_cell(area, y, NAME, gantt_command_role(history, command, viewport->colouring),
		  history_name_of(history, command->name));
	draw_cell(area, y, QUEUE, look, gantt_queue_name(command->queue).text);
	draw_cell(area, y, STARTED, look,
		  timed ? gantt_clock(span.start_ns - origin_ns, viewport->scale.cell_ns,
				      scale_window(viewport->scale).end_ns - origin_ns)
				  .text
		  : (command->flags & COMMAND_UNTIMED) ? "untimed"
						       : "-");
	draw_cell(area, y, RAN, look, units_time(timed ? span_length(span) : NO_TIME).text);
	draw_cell(area, y, LATENCY, look,
		  units_time(timed && is_ready_known(history, command)
				     ? MAX(span.start_ns - ready_ns, 0)
				     : NO_TIME)
			  .text);
	draw_cell(area, y, BLOCKER, look, blocker);
}

/* From the first command that owns a cell to the last, which spares a search of the history. */
static struct index_range shown_range(const struct raster *raster, const struct history *history)
{
	struct index_range range = {history->end, 0};

	for (int row = 0; row < raster->row_count; row++)
		for (int x = 0; raster->rows[row].queue != HOST_LANE && x < raster->scale.columns;
		     x++) {
			uint64_t owner = raster_cell(raster, row, x)->owner;

			/* An open bar has an index past the end of the history. */
			if (owner && owner <= history->end)
				range = (struct index_range){MIN(range.first, owner - 1),
							     MAX(range.end, owner)};
		}
	return range;
}

int command_list_draw(struct area area, int lines, const struct view_context *context,
		      const struct raster *raster)
{
	const struct history *history = context_history(context);
	struct index_range range = shown_range(raster, history);
	struct span window = scale_window(raster->scale);
	int y = 1;

	for (uint64_t index = range.first; index < range.end && y < lines; index++) {
		const struct command *command = history_at(history, index);
		struct span span = command_span(command);

		if (command_is_work(command) &&
		    (span_overlaps(span, window) || span_holds(window, span.start_ns)))
			draw_command(area, y++, context, index);
	}
	for (int column = 0; y > 1 && column < COLUMNS; column++)
		draw_cell(area, 0, column, ROLE_DIM, columns[column].heading);
	return y > 1 ? y : 0;
}
