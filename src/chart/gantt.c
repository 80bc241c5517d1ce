/* Chooses the glyph for each cell of a raster, and draws the chart's labels, ruler and graphs. */
#include "clgantt/chart/gantt.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>

enum { TICK_COLUMNS_LEAST = 8 };
/* A name cut shorter than this misleads: "2 s" for kernel 2, "short", reads as two seconds. */
enum { NAME_LETTERS_LEAST = 3 };

static const wchar_t from_left[] = L" ▏▎▍▌▋▊▉█";
static const wchar_t from_below[] = L" ▁▂▃▄▅▆▇█";
static const wchar_t densities[] = L"⡀⣀⣄⣤⣦⣶⣷⣿";

const struct legend_entry gantt_legend[] = {
	{"▏alu 7█", ROLE_KERNEL,
	 "a kernel running, and its enqueue number (…25 is one that ends in 25); those that "
	 "overlap "
	 "on one queue get a row each"},
	{"░░░░░░░", ROLE_KERNEL,
	 "the driver says started, but the kernel's own clock says not yet"},
	{"▏alu██▶", ROLE_KERNEL,
	 "a command that is still running, or a call that has not returned"},
	{"·······", ROLE_WAITING, "enqueued, and waiting to start"},
	{"▏up▒▒▒▒", ROLE_KERNEL + 1, "a transfer; on the host's lane, a blocking call"},
	{"▏alu▚▚▚", ROLE_KERNEL, "a command that clgantt made to run alone"},
	{"⡀⣀⣄⣤⣦⣶⣿", ROLE_KERNEL, "commands too short to draw; the more dots, the busier"},
	{"≈≈≈≈≈≈≈", ROLE_METER, "commands that watch left untimed, so as not to slow them"},
	{"│ │ ││ ", ROLE_KERNEL, "completions seen by the host, where no other times are known"},
	{"▓▓▓▓▓▓▓", ROLE_SELECTED, "the selected command"},
	{"████◆", ROLE_WARN, "the command or call that it waited for last"},
};
const size_t gantt_legend_count = COUNT_OF(gantt_legend);

/* Kernels take the colours from the first on, and other work from the last back. */
unsigned gantt_kernel_role(const struct history *history, uint16_t name)
{
	int place = (int)history->name_places[name];

	/* What is still running for the first time will most likely get the next place. */
	if (!place)
		place = history->names_placed[0] + 1;
	return ROLE_KERNEL +
	       (unsigned)(place > 0 ? place - 1 : PLACES_IN_TURN + place) % KERNEL_ROLES;
}

uint16_t *gantt_colours_like(const struct history *history, const struct history *model)
{
	uint16_t *colours = memory_zeroed(history->names.count + 1, sizeof(*colours));

	for (uint16_t name = 0; name < history->names.count; name++) {
		int same = names_find(&model->names, history_name_of(history, name));
		unsigned role = same < 0 ? gantt_kernel_role(history, name) + model->names_placed[0]
					 : gantt_kernel_role(model, (uint16_t)same);

		colours[name] = (uint16_t)(role - ROLE_KERNEL);
	}
	return colours;
}

unsigned gantt_stream_role(unsigned stream)
{
	return ROLE_KERNEL + stream % KERNEL_ROLES;
}

unsigned gantt_command_role(const struct history *history, const struct command *command,
			    enum colouring colouring)
{
	return colouring == COLOUR_BY_STREAM ? gantt_stream_role(command_stream(command))
					     : gantt_kernel_role(history, command->name);
}

static unsigned origin_role(const struct gantt *gantt, struct origin origin)
{
	if (gantt->colouring == COLOUR_BY_STREAM)
		return gantt_stream_role(origin.stream);
	return gantt->colours ? ROLE_KERNEL + (unsigned)gantt->colours[origin.name] % KERNEL_ROLES
			      : gantt_kernel_role(gantt->history, origin.name);
}

static unsigned role_of(const struct gantt *gantt, const struct cell *cell)
{
	if (cell->owner && cell->owner == gantt->selected)
		return ROLE_SELECTED;
	if (cell->owner && cell->owner == gantt->blocker)
		return ROLE_WARN;
	return cell->kind >= COMMAND_BARRIER ? ROLE_METER : origin_role(gantt, cell->origin);
}

static int eighths(double share)
{
	return (int)lround(8 * CLAMP(share, 0.0, 1.0));
}

/* A cell in which a bar has less than this is drawn as if the bar were not there. */
static bool has_bar(const struct cell *cell)
{
	return cell->bars >= 0.0625F;
}

static bool begins_bar(const struct cell *cell, int column)
{
	if (!column)
		return cell->owner_starts;
	return !has_bar(cell - 1) || cell[-1].owner != cell->owner;
}

/* The look of a letter within a bar. Where rows touch, an underline separates them. */
static unsigned filled(const struct gantt *gantt)
{
	return gantt->packed ? LOOK_REVERSE | LOOK_UNDERLINE : LOOK_REVERSE;
}

static struct glyph bar_glyph(struct area area, const struct gantt *gantt, const struct cell *cell,
			      int column)
{
	bool selected = cell->owner == gantt->selected;
	bool unshared = cell->bars - cell->owned < 0.0625F;
	bool exact = !area.canvas->plain && !area.canvas->ascii;
	unsigned role = role_of(gantt, cell);

	if (begins_bar(cell, column)) {
		int lead = exact && unshared ? CLAMP(eighths(cell->lead), 1, 7) : 1;

		return (struct glyph){from_left[lead], exact ? role | filled(gantt) : role};
	}
	if (!selected && cell->runs_alone)
		return (struct glyph){L'▚', role};
	if (selected || cell->kind != COMMAND_KERNEL)
		return (struct glyph){selected ? L'▓' : L'▒', role};
	if (unshared && eighths(cell->owned) < 8)
		return (struct glyph){from_left[MAX(eighths(cell->owned), 1)], role};
	return gantt->packed && exact ? (struct glyph){L'▁', role | LOOK_REVERSE}
				      : (struct glyph){L'█', role};
}

/* Short commands are drawn as dots, filled from the bottom of the row; there is always one. */
static wchar_t density_letter(const struct cell *cell, int height, int from_bottom)
{
	int dots = MAX((int)ceilf(MIN(cell->density, 1.0F) * 8 * (float)height - 0.01F), 1) -
		   8 * from_bottom;

	return dots > 0 ? densities[MIN(dots, 8) - 1] : L' ';
}

static struct glyph cell_glyph(struct area area, const struct gantt *gantt, const struct cell *cell,
			       int x, int y)
{
	int height = area.box.height;
	unsigned role = role_of(gantt, cell) |
			(cell->owner && cell->owner == gantt->selected ? LOOK_REVERSE : 0);

	if (cell->ends_open)
		return (struct glyph){L'▶', role};
	if (has_bar(cell))
		return bar_glyph(area, gantt, cell, x);
	/* The few timed commands among them would make the lane look nearly idle. */
	if (cell->untimed)
		return (struct glyph){L'≈', cell->owner == gantt->selected ? role : ROLE_METER};
	if (cell->short_count)
		return (struct glyph){
			cell->only_seen ? L'│' : density_letter(cell, height, height - 1 - y),
			role};
	if (cell->started_early)
		return (struct glyph){L'░', origin_role(gantt, cell->early_origin)};
	return (struct glyph){cell->waiting && y == (height - 1) / 2 ? L'·' : L' ', ROLE_WAITING};
}

struct label gantt_number_label(const struct raster *raster, uint32_t number)
{
	uint64_t modulus = 100;
	int digits = 2;

	if (!number)
		return (struct label){0};
	for (; modulus <= raster->greatest_number - raster->least_number; modulus *= 10)
		digits++;
	/* With the ellipsis, a number that is one digit longer would be no shorter. */
	return raster->greatest_number < 10 * modulus
		       ? units_label("%" PRIu32, number)
		       : units_label("…%0*" PRIu64, digits, number % modulus);
}

/* Cuts the text off without an ellipsis, and returns the column after it. */
static int write_in_bar(struct area room, int x, int y, unsigned look, const char *text)
{
	while (*text) {
		wchar_t letter = text_next(&text);

		area_put(room, x, y, look, letter);
		x += wcwidth(letter);
	}
	return x;
}

/* Writes as much of a name as fits, if that is enough to know it by. Returns the next column. */
static int write_name(struct area room, int x, int y, unsigned look, const char *name)
{
	if (room.box.width - x < MIN(text_width(name), NAME_LETTERS_LEAST))
		return x;
	return MIN(write_in_bar(room, x, y, look, name), room.box.width);
}

/*
 * A name may be cut short, but a number is whole or left out. The colouring decides which comes
 * first; that one is kept if only one fits. In a tall bar the other goes under it.
 */
static void label_bar(struct area room, const struct gantt *gantt, const struct cell *cell)
{
	const struct canvas *canvas = room.canvas;
	const char *name = history_name_of(gantt->history, cell->origin.name);
	struct label number = gantt_number_label(gantt->raster, cell->number);
	unsigned look = role_of(gantt, cell) | (canvas->ascii ? 0 : filled(gantt));
	/* Where letters are not reversed, a space would look like a gap. */
	wchar_t between = canvas->ascii || canvas->plain ? L':' : L' ';
	bool number_leads = gantt->colouring == COLOUR_BY_STREAM;
	int digits = text_width(number.text);
	/* Where a name is short of room, a number's ellipsis is enough to set the two apart. */
	bool is_joined = !number_leads && !isdigit((unsigned char)*number.text) &&
			 text_width(name) + digits >= room.box.width;
	int beside = room.box.width - digits - !is_joined;
	int y = (room.box.height - 1) / 2;

	if (!digits || digits > room.box.width) {
		write_name(room, 0, y, look, name);
	} else if (room.box.height > 1 && beside < text_width(name)) {
		write_name(room, 0, y + number_leads, look, name);
		write_in_bar(room, 0, y + !number_leads, look, number.text);
	} else if (beside < MIN(text_width(name), NAME_LETTERS_LEAST)) {
		if (number_leads || !write_name(room, 0, y, look, name))
			write_in_bar(room, 0, y, look, number.text);
	} else if (number_leads) {
		area_put(room, write_in_bar(room, 0, y, look, number.text), y, look, between);
		write_name(room, digits + 1, y, look, name);
	} else {
		int x = write_name(area_part(room, 0, 0, beside, room.box.height), 0, y, look,
				   name);

		area_put(room, x, y, look, between);
		write_in_bar(room, x + !is_joined, y, look, number.text);
	}
}

/* Names are also for those who cannot tell the colours apart. */
static void label_bars(struct area area, const struct gantt *gantt, const struct cell *cells,
		       int columns)
{
	for (int start = 0, end = 0; start < columns; start = end) {
		const struct cell *first = &cells[start];

		end = start + 1;
		while (end < columns && has_bar(first) && cells[end].owner == first->owner &&
		       cells[end].bars > 0.9F && !cells[end].ends_open)
			end++;

		/* Leave room for one ▚, the mark of a command that was made to run alone. */
		int room = end - start - 1 - first->runs_alone;

		if (room > 0)
			label_bar(area_part(area, start + 1, 0, room, area.box.height), gantt,
				  first);
	}
}

/* A long, dense run of short commands with one name is labelled too. */
static void label_short_commands(struct area area, const struct gantt *gantt,
				 const struct cell *cells, int columns)
{
	for (int start = 0, end = 0; start < columns; start = MAX(end, start + 1)) {
		for (end = start; end < columns && !has_bar(&cells[end]) &&
				  cells[end].density > 0.9F &&
				  cells[end].origin.name == cells[start].origin.name;)
			end++;

		const char *name =
			end > start ? history_name_of(gantt->history, cells[start].origin.name)
				    : "";

		if (end - start >= text_width(name) + 4)
			area_text(area, start + 1, (area.box.height - 1) / 2,
				  origin_role(gantt, cells[start].origin), "%s", name);
	}
}

/* At its end, which is the moment that the selected command waited for. */
static void mark_blocker(struct area area, const struct gantt *gantt, int row)
{
	const struct command *blocker = history_at(gantt->history, gantt->blocker - 1);
	struct scale scale = gantt->raster->scale;
	struct span span = command_span(blocker);
	int64_t end_ns = MAX(span.end_ns - scale.cell_ns / 2, span.start_ns);

	if (!(blocker->flags & COMMAND_UNTIMED) &&
	    raster_row_holds(&gantt->raster->rows[row], blocker) &&
	    span_holds(scale_window(scale), end_ns))
		area_put(area, (int)((end_ns - scale.start_ns) / scale.cell_ns),
			 (area.box.height - 1) / 2,
			 ROLE_WARN | LOOK_BOLD | (area.canvas->ascii ? 0 : LOOK_REVERSE), L'◆');
}

void gantt_row(struct area area, const struct gantt *gantt, int row)
{
	int columns = gantt->raster->scale.columns;
	const struct cell *cells = raster_cell(gantt->raster, row, 0);

	for (int y = 0; y < area.box.height; y++)
		for (int x = 0; x < columns; x++) {
			struct glyph glyph = cell_glyph(area, gantt, &cells[x], x, y);

			area_put(area, x, y, glyph.look, glyph.letter);
		}
	label_bars(area, gantt, cells, columns);
	label_short_commands(area, gantt, cells, columns);
	if (gantt->blocker)
		mark_blocker(area, gantt, row);
}

struct label gantt_queue_name(unsigned queue)
{
	return queue == HOST_LANE ? units_label("host") : units_label("q%u", queue);
}

struct label gantt_queue_title(const struct raster_row *row)
{
	return units_label("%s%s", gantt_queue_name(row->queue).text,
			   row->out_of_order ? " out-of-order" : "");
}

struct label gantt_row_label(const struct raster_row *row)
{
	if (row->first)
		return gantt_queue_name(row->queue);
	if (row->hidden)
		return units_label("↳hidden");
	return units_label(row->kind && row->queue != HOST_LANE ? " ↳copy" : " ↳");
}

/* `area` has the lines from the queue's name on that hold no other label but "↳". */
static void label_out_of_order(struct area area, int name_width)
{
	static const char kind[] = "out-of-order";

	if (name_width + 1 + text_width(kind) <= area.box.width) {
		area_text(area, name_width + 1, 0, ROLE_DIM, kind);
	} else if (area.box.height > 2) {
		area_text(area, 0, 1, ROLE_DIM, "out of");
		area_text(area, 0, 2, ROLE_DIM, "order");
	} else if (area.box.height == 2) {
		area_text(area, name_width + 1, 0, ROLE_DIM, "out");
		area_text(area, 0, 1, ROLE_DIM, "of order");
	}
}

/* From the bottom up, so that a queue's kind takes the place of the arrows under its name. */
void gantt_labels(struct area area, const struct raster *raster, struct gantt_rows rows,
		  unsigned look)
{
	int end = area.box.height;

	for (int row = rows.first + rows.count - 1; row >= rows.first; row--) {
		const struct raster_row *lane = &raster->rows[row];
		int y = (row - rows.first) * rows.pitch + (rows.bar_height - 1) / 2;
		int width = area_text(area, 0, y, lane->first ? look : ROLE_DIM, "%s",
				      gantt_row_label(lane).text);

		if (lane->first && lane->out_of_order)
			label_out_of_order(area_part(area, 0, y, area.box.width, end - y), width);
		if (!lane->sub_lane)
			end = y;
	}
}

struct label gantt_clock(int64_t time_ns, int64_t step_ns, int64_t longest_ns)
{
	static const char *const units[] = {"ns", "us", "ms", "s"};
	size_t unit = 0;
	int64_t unit_ns = 1;
	int decimals = 0;

	for (; unit + 1 < COUNT_OF(units) && longest_ns / 1000 >= unit_ns; unit++)
		unit_ns *= 1000;

	int64_t digit_ns = unit_ns;

	for (; digit_ns > MAX(step_ns, 1); digit_ns /= 10)
		decimals++;
	if (!time_ns)
		return units_label("0");
	if (!decimals)
		return units_label("%" PRId64 "%s", time_ns / unit_ns, units[unit]);
	return units_label("%" PRId64 ".%0*" PRId64 "%s", time_ns / unit_ns, decimals,
			   time_ns % unit_ns / digit_ns, units[unit]);
}

/* The shortest round time between ticks that leaves room for their labels. */
static int64_t tick_ns(struct scale scale, int64_t last_ns)
{
	int64_t step_ns = scale_step(TICK_COLUMNS_LEAST * scale.cell_ns - 1, 1);

	while (step_ns / scale.cell_ns <
		       text_width(gantt_clock(last_ns, step_ns, last_ns).text) + 2 &&
	       scale_step(step_ns, 1) > step_ns)
		step_ns = scale_step(step_ns, 1);
	return step_ns;
}

void gantt_ruler_from(struct area area, struct scale scale, int64_t origin_ns)
{
	if (scale.cell_ns <= 0)
		return;

	int64_t first_ns = scale.start_ns - origin_ns;
	int64_t last_ns = scale_window(scale).end_ns - 1 - origin_ns;
	int64_t step_ns = tick_ns(scale, last_ns);
	int free_from = 0;

	for (int64_t time_ns = (MAX(first_ns, 0) + step_ns - 1) / step_ns * step_ns;
	     time_ns <= last_ns; time_ns += step_ns) {
		struct label label = gantt_clock(time_ns, step_ns, last_ns);
		int x = (int)((time_ns - first_ns) / scale.cell_ns);

		if (x < free_from || x + text_width(label.text) >= area.box.width)
			continue;
		area_put(area, x, 0, ROLE_FRAME, L'▏');
		free_from = area_text(area, x + 1, 0, ROLE_DIM, "%s", label.text);
	}
}

void gantt_ruler(struct area area, struct scale scale)
{
	gantt_ruler_from(area, scale, scale.start_ns);
}

void gantt_column(struct area area, int x, double share, unsigned look)
{
	int height = area.box.height;
	int steps = share > 0 ? MAX((int)lround(MIN(share, 1) * 8 * height), 1) : 0;

	for (int y = 0; y < height; y++)
		area_put(area, x, height - 1 - y, look, from_below[CLAMP(steps - 8 * y, 0, 8)]);
}

void gantt_meter(struct area area, double share, unsigned look)
{
	for (int x = 0; x < area.box.width && share > 0; x++)
		area_put(area, x, 0, look, share * area.box.width - x >= 0.5 ? L'■' : L' ');
}

/* Of the timed kernels in a column. */
static float sum_at_once(const struct raster *const *rasters, unsigned count, int x, bool *untimed)
{
	float sum = 0;

	*untimed = false;
	for (unsigned i = 0; i < count; i++) {
		sum += rasters[i]->at_once[x];
		*untimed |= raster_has_untimed(rasters[i], x);
	}
	return sum;
}

int gantt_at_once_of(struct area area, const struct raster *const *rasters, unsigned count)
{
	int columns = count ? rasters[0]->scale.columns : 0;
	int top = 2;
	bool untimed = false;

	for (int x = 0; x < columns; x++)
		top = MAX(top, (int)ceilf(sum_at_once(rasters, count, x, &untimed) - 0.05F));
	for (int x = 0; x < columns; x++) {
		double at_once = sum_at_once(rasters, count, x, &untimed);

		if (untimed)
			area_put(area, x, area.box.height - 1, ROLE_METER, L'≈');
		else
			gantt_column(area, x, at_once / top, ROLE_METER);
	}
	return top;
}

int gantt_at_once(struct area area, const struct raster *raster)
{
	return gantt_at_once_of(area, &raster, 1);
}

void gantt_at_once_scale(struct area margin, int top)
{
	area_text_before(margin, GANTT_FIGURES_WIDTH - 1, 0, ROLE_DIM,
			 units_label("top = %d kernels", top).text);
}

struct label gantt_estimate(const struct figures *figures, struct label value)
{
	return figures->timing.untimed && *value.text != '-' ? units_label("~%s", value.text)
							     : value;
}

void gantt_figures(struct area margin, unsigned look, const char *busy, const char *second)
{
	area_text_before(margin, 5, 0, look, busy);
	area_text_before(margin, GANTT_FIGURES_WIDTH - 1, 0, ROLE_DIM, second);
}

void gantt_figure_headings(struct area margin)
{
	gantt_figures(margin, ROLE_DIM, "busy", "median gap");
}

void gantt_row_figures(struct area margin, const struct raster_row *row,
		       const struct figures *figures)
{
	unsigned at = 0;

	while (at < figures->lanes && figures->by_queue[at].lane != row->queue)
		at++;
	if (row->sub_lane || at == figures->lanes)
		return;

	const struct queue_figures *queue = &figures->by_queue[at];
	const struct percentiles *gaps = row->kind ? &queue->transfer_gaps : &queue->gaps;
	double busy = row->kind ? queue->transfer_busy : queue->busy;

	/* A track of nothing but markers and barriers has no work to measure. */
	if (!(row->kind ? busy > 0 : queue->commands > 0))
		return;
	gantt_figures(margin, ROLE_TEXT, gantt_estimate(figures, units_percent(busy)).text,
		      gaps->count || isnan(busy) || figures->timing.untimed
			      ? units_time(gaps->p50_ns).text
			      : "none");
}
