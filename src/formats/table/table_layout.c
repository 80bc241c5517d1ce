/* Finds a table's separator and columns from its first lines. */
#include "clgantt/formats/table/table_layout.h"

#include "clgantt/base/text.h"
#include "clgantt/formats/command_names.h"
#include "clgantt/formats/text_file.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

static const char separators[] = {'\t', ';', ',', '|', BLANKS};

static void clear(struct table_layout *layout, char separator)
{
	*layout = (struct table_layout){.separator = separator};
	for (int id = 0; id < COLUMN_COUNT; id++) {
		layout->at[id] = -1;
		layout->digits[id] = UNIT_UNSTATED;
		layout->styles[id].likes_comma = separator == ';';
	}
}

/* Between blanks, "start (ms)" is one heading. */
static void join_units(char *line)
{
	for (char *at = line; *at; at++)
		if (*at == ' ' && (at[1] == '(' || at[1] == '['))
			*at = '_';
}

/* Whether a number follows the cell, as in "start 100 end 200", which is not a header. */
static bool labels_a_number(const struct table_row *cells, int at)
{
	return at >= 0 && (size_t)at + 1 < cells->count &&
	       isdigit((unsigned char)*cells->texts[at + 1]);
}

static void read_fallbacks(const struct table_row *cells, struct table_layout *layout)
{
	for (size_t i = 0; i < cells->count; i++) {
		int digits = 0;
		enum column_id id = column_find_fallback(cells->texts[i], &digits);

		if (id >= COLUMN_COUNT || layout->at[id] >= 0)
			continue;
		layout->at[id] = (int)i;
		layout->digits[id] = digits;
		layout->groups_are_items |= id == COLUMN_GROUPS;
	}
}

/* `twice` is a column that has two headings. A column's own name outranks its other names. */
static bool read_header(const struct table_row *cells, struct table_layout *layout,
			enum column_id *twice)
{
	*twice = COLUMN_COUNT;
	layout->has_header = true;
	layout->width = cells->count;
	for (size_t i = 0; i < cells->count; i++) {
		int digits = 0;
		enum column_id id = column_find(cells->texts[i], &digits);
		bool named = id < COLUMN_COUNT &&
			     (column_specs[id].type ||
			      text_same_name(cells->texts[i], column_specs[id].name));

		if (id >= COLUMN_COUNT || (layout->by_name[id] && !named))
			continue;
		/* Beside "command_type", "type" means something else. */
		if (id == COLUMN_KIND && !named && layout->at[id] >= 0 &&
		    !strcasestr(cells->texts[i], "command"))
			continue;
		if (layout->at[id] >= 0 && layout->by_name[id] == named &&
		    (named || id != COLUMN_KIND))
			*twice = id;
		layout->by_name[id] = named;
		layout->at[id] = (int)i;
		layout->digits[id] = digits;
	}
	for (size_t i = 0; layout->at[COLUMN_END] < 0 && i < cells->count; i++) {
		layout->end_is_length =
			column_find(cells->texts[i], &layout->digits[COLUMN_END]) == COLUMN_LENGTH;
		layout->at[COLUMN_END] = layout->end_is_length ? (int)i : -1;
	}
	read_fallbacks(cells, layout);
	if (labels_a_number(cells, layout->at[COLUMN_START]) &&
	    labels_a_number(cells, layout->at[COLUMN_END]))
		return false;
	return (layout->at[COLUMN_START] >= 0 && layout->at[COLUMN_END] >= 0) ||
	       (layout->at[COLUMN_RAN_START] >= 0 && layout->at[COLUMN_RAN_END] >= 0);
}

static bool looks_numeric(const char *cell)
{
	const char *rest = cell + (*cell == '-');

	if (cell_is_hexadecimal(cell))
		return true;
	if (!isdigit((unsigned char)*rest))
		return false;
	rest += strspn(rest, "0123456789.,'");
	if ((*rest == 'e' || *rest == 'E') && rest[1])
		rest += 2 + strspn(rest + 2, "0123456789");
	rest += *rest == ' ';
	/* What is left can only be a unit. */
	return !*rest || (strlen(rest) <= 3 && rest[strlen(rest) - 1] == 's');
}

/* Times come in pairs, so a hexadecimal number before them is a handle. */
static bool begins_with_label(const struct table_row *cells)
{
	return !looks_numeric(cells->texts[0]) ||
	       (cell_is_hexadecimal(cells->texts[0]) && cells->count % 2);
}

size_t table_layout_bare_cells(const struct table_layout *layout)
{
	return 1 + layout->width + layout->name_is_last;
}

bool table_layout_split_bare(const struct table_layout *layout, char *line, struct table_row *cells,
			     struct error *error)
{
	static char none[1];
	char *colon = layout->name_is_last ? NULL : strrchr(line, ':');
	char *label = colon ? line : none;

	if (colon)
		*colon = '\0';
	table_row_reset(cells);
	if (!table_row_split(cells, colon ? colon + 1 : line, layout->separator, error))
		return false;
	table_row_reset(cells);
	while (cells->count && !*cells->texts[cells->count - 1])
		cells->count--;
	if (cells->count == CELLS_MAX || (!colon && cells->count > 2 && begins_with_label(cells)))
		return true;

	size_t skipped = colon && cells->count && !*cells->texts[0];

	memmove(cells->texts + 1, cells->texts + skipped,
		(cells->count - skipped) * sizeof(char *));
	cells->count += 1 - skipped;
	cells->texts[0] = text_trim(label);
	return true;
}

/* Whether a row's label names a time and not a kernel, as in "start: 100 150". */
static bool is_no_name(const char *label)
{
	int unit = 0;
	enum column_id id = column_find(label, &unit);
	const char *start = strcasestr(label, "start") ? strcasestr(label, "start")
						       : strcasestr(label, "begin");

	return (id < COLUMN_COUNT && column_specs[id].type == CELL_TIME) ||
	       (start && strpbrk(start, ":=") && strpbrk(start, "0123456789"));
}

static size_t count_numbers(const struct table_row *cells, bool name_is_last)
{
	size_t end = cells->count - MIN(cells->count, name_is_last);

	for (size_t i = 1; i < end; i++)
		if (!looks_numeric(cells->texts[i]))
			return 0;
	return end ? end - 1 : 0;
}

/*
 * With blanks as separators, "Run 2 3 results" is a title, so a row may end in a name only if it
 * begins with a queue. `numbers` is 0 if the line is not a row.
 */
static bool guess_bare(char *line, struct table_row *cells, struct table_layout *layout,
		       size_t *numbers, struct error *error)
{
	bool split = table_layout_split_bare(layout, line, cells, error) && cells->count;
	const char *last = split ? cells->texts[cells->count - 1] : "";
	bool has_queue = split && command_name_is_queue(cells->texts[0]);

	*numbers = split ? count_numbers(cells, layout->name_is_last) : 0;
	if (layout->name_is_last &&
	    ((*numbers != 2 && *numbers != 4) || looks_numeric(last) || cell_unit(last) >= 0 ||
	     (layout->separator == BLANKS && !has_queue)))
		*numbers = 0;
	if (*numbers && is_no_name(cells->texts[0]))
		*numbers = 0;
	if (*numbers < 2)
		return true;
	if (layout->name_is_last && *cells->texts[0] && !has_queue)
		return error_input(
			error,
			"either '%.40s' or '%.40s' could be the command's name; put a header "
			"above this line, such as queue,%sstart,end,name",
			cells->texts[0], last, *numbers == 4 ? "queued,submit," : "");
	layout->width = *numbers;
	layout->at[COLUMN_QUEUE] = has_queue ? 0 : -1;
	layout->at[COLUMN_KERNEL] = layout->name_is_last ? (int)*numbers + 1 : has_queue ? -1 : 0;
	for (size_t place = 0; place < MIN(*numbers, 4); place++)
		layout->at[COLUMN_END - place] = (int)(*numbers - place);
	return true;
}

static bool guess(const char *line, char *copy, struct table_row *cells,
		  struct table_layout *layout, enum line_type *type, struct error *error)
{
	enum column_id twice = COLUMN_COUNT;
	size_t size = strlen(line) + 1;
	size_t odd = 0;
	bool too_wide = false;

	for (size_t i = 0; i < COUNT_OF(separators); i++) {
		memcpy(copy, line, size);
		if (separators[i] == BLANKS)
			join_units(copy);
		clear(layout, separators[i]);
		table_row_reset(cells);
		*type = LINE_HEADER;
		if (table_row_split(cells, copy, separators[i], error) &&
		    read_header(cells, layout, &twice))
			return twice == COLUMN_COUNT ||
			       error_input(error, "two columns could be '%s'; rename or remove one",
					   column_specs[twice].name);
		too_wide |= cells->count > CELLS_MAX && separators[i] != BLANKS;
	}
	/* Too many words make a long title, but too many cells of another separator an error. */
	if (too_wide && *line != '#')
		return error_past_limit(error, CELLS_MAX, "columns");
	for (size_t i = 0, numbers = 0; i < 2 * COUNT_OF(separators); i++) {
		clear(layout, separators[i % COUNT_OF(separators)]);
		layout->name_is_last = i >= COUNT_OF(separators);
		*type = LINE_NUMBERS;
		if (!guess_bare(memcpy(copy, line, size), cells, layout, &numbers, error))
			return false;
		if (numbers == 2 || numbers == 4)
			return true;
		odd = MAX(odd, numbers > 2 ? numbers : 0);
	}
	if (odd && *line != '#')
		return error_input(error,
				   "a row of %zu numbers needs a header above it that names a "
				   "start and an end column; only rows of 2 or 4 can do without",
				   odd);
	*type = LINE_WORDS;
	return true;
}

bool table_layout_guess(const char *line, struct table_row *cells, struct table_layout *layout,
			enum line_type *type, struct error *error)
{
	char *copy = memory_zeroed(strlen(line) + 1, 1);
	struct table_layout guessed;
	bool done = guess(line, copy, cells, &guessed, type, error);

	table_row_reset(cells);
	free(copy);
	if (*type != LINE_WORDS)
		*layout = guessed;
	return done;
}

typedef void row_taker(const struct table_row *cells, void *context);

static void peek_at_rows(char *lines, const struct table_layout *layout, row_taker *take,
			 void *context)
{
	struct table_row cells = {0};
	struct error unused;

	for (char *rest = lines; rest;) {
		char *line = strsep(&rest, "\r\n");

		text_file_make_plain(line);
		if (*line && *line != '#' &&
		    (layout->has_header ? table_row_split(&cells, line, layout->separator, &unused)
					: table_layout_split_bare(layout, line, &cells, &unused)) &&
		    !cells.open)
			take(&cells, context);
		table_row_reset(&cells);
	}
	table_row_free(&cells);
	free(lines);
}

static void survey_row(const struct table_row *cells, void *context)
{
	struct table_layout *layout = context;

	for (enum column_id id = 0; id < COLUMN_COUNT; id++)
		if (column_specs[id].type && (size_t)layout->at[id] < cells->count)
			number_style_survey(&layout->styles[id], cells->texts[layout->at[id]]);
}

void table_layout_settle_styles(const struct text_file *input, const char *first_row,
				struct table_layout *layout)
{
	struct number_style *styles[COLUMN_COUNT];

	peek_at_rows(strdup(first_row), layout, survey_row, layout);
	peek_at_rows(text_file_peek(input), layout, survey_row, layout);
	for (enum column_id id = 0; id < COLUMN_COUNT; id++)
		styles[id] = &layout->styles[id];
	number_styles_settle(styles, COLUMN_COUNT);
	/* Beside hexadecimal times, counts and durations are decimal unless they have letters. */
	for (enum column_id id = 0; id < COLUMN_COUNT; id++)
		if (column_specs[id].type != CELL_TIME ||
		    (id == COLUMN_END && layout->end_is_length))
			styles[id]->hexadecimal &= styles[id]->lettered > 0;
}

enum { SAMPLED_ROWS = 64 };

struct sample {
	const struct table_layout *layout;
	int unit;
	uint64_t values[SAMPLED_ROWS];
	unsigned rows, repeats;
	uint64_t most;
	bool like_time;   /* some value could be a QUEUED time */
	bool unlike_time; /* some value is a word, or lies after its row's start */
};

bool table_layout_queue_is_time(uint64_t number, uint64_t start)
{
	return number > SAMPLED_ROWS && number <= start && number >= start / 2;
}

static void add_row(const struct table_row *cells, void *context)
{
	struct sample *sample = context;
	const int *at = sample->layout->at;

	if (sample->rows == SAMPLED_ROWS ||
	    cells->count <= (size_t)MAX(at[COLUMN_QUEUE], at[COLUMN_START]))
		return;

	const char *queue = cells->texts[at[COLUMN_QUEUE]];
	const char *start = cells->texts[at[COLUMN_START]];
	struct number_style style = sample->layout->styles[COLUMN_START];
	struct error unused;
	uint64_t start_ns = 0;
	uint64_t value = 0;
	bool repeated = false;

	if (cell_is_missing(queue) || !cell_number(start, sample->unit, &style, &start_ns, &unused))
		return;
	sample->unlike_time |= !cell_number(queue, sample->unit, &style, &value, &unused) ||
			       (start_ns && value > start_ns);
	for (unsigned i = 0; i < sample->rows; i++)
		repeated |= sample->values[i] == value;
	sample->repeats += repeated;
	sample->values[sample->rows++] = value;
	/* Small whole numbers number the queues, whatever the unit of the times. */
	if (strspn(queue, "0123456789") == strlen(queue) &&
	    strtoull(queue, NULL, 10) <= SAMPLED_ROWS)
		return;
	sample->most = MAX(sample->most, value);
	sample->like_time |= table_layout_queue_is_time(value, start_ns);
}

bool table_layout_settle_queue(const struct text_file *input, struct table_layout *layout,
			       struct loaded_trace *loaded, struct error *error)
{
	int unit = layout->digits[COLUMN_START];
	struct sample sample = {layout, MAX(unit < 0 ? loaded->given_unit : unit, 0)};

	if (!layout->by_name[COLUMN_QUEUE] || layout->at[COLUMN_QUEUED] >= 0 ||
	    layout->at[COLUMN_START] < 0)
		return true;
	peek_at_rows(text_file_peek(input), layout, add_row, &sample);

	bool has_submit = layout->at[COLUMN_SUBMIT] >= 0;

	if (sample.unlike_time || !sample.most || 2 * sample.repeats >= sample.rows ||
	    (!has_submit && (!sample.like_time || sample.most <= HOST_LANE)))
		return true;
	if (!sample.like_time)
		return error_input(error, "the column 'queue' could hold the queues or the QUEUED "
					  "times; rename it to queue_id or to queued");
	layout->at[COLUMN_QUEUED] = layout->at[COLUMN_QUEUE];
	layout->digits[COLUMN_QUEUED] = unit;
	layout->styles[COLUMN_QUEUED] = layout->styles[COLUMN_START];
	layout->at[COLUMN_QUEUE] = -1;
	loaded_trace_note(loaded, "%s: the column 'queue' holds times, so it is read as QUEUED",
			  input->path);
	return true;
}
