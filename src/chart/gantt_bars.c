/* Chooses the glyph for each cell of a raster, and writes names and numbers into the bars. */
#include "clgantt/chart/gantt.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>

/* A name cut shorter than this misleads: "2 s" for kernel 2, "short", reads as two seconds. */
enum { NAME_LETTERS_LEAST = 3 };

static const wchar_t from_left[] = L" ▏▎▍▌▋▊▉█";
static const wchar_t densities[] = L"⡀⣀⣄⣤⣦⣶⣷⣿";

const struct legend_entry gantt_legend[] = {
	{"▏alu 7█", ROLE_KERNEL,
	 "a kernel running, and its enqueue number (…25 is one that ends in 25); "
	 "those that overlap on one queue get a row each"},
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
