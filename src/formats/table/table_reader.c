/* Reads a table line by line: comments, the header and the rows. */
#include "clgantt/formats/readers.h"

#include "clgantt/base/text.h"
#include "clgantt/base/units.h"
#include "clgantt/formats/recording/metadata.h"
#include "clgantt/formats/table/table.h"
#include "clgantt/formats/table/table_layout.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { TITLE_LINES_MAX = 20 };

struct reader {
	struct text_file *input;
	struct loaded_trace *loaded;
	struct table table;
	bool has_layout, has_commented_header, cut;
	char *header;
	unsigned titles;
	uint64_t first_title;
	uint64_t muted, first_muted; /* comments that look like rows */
	uint64_t words, first_words; /* other lines that cannot be rows */
};

/* A spreadsheet pads such a line with separators, and may put it in quotes. */
static bool read_comment(struct table *table, char *line, struct error *error)
{
	struct table_segments *segments = &table->segments;
	size_t length = strlen(line);
	int64_t format = 0;

	while (length && strchr(",;\t \"", line[length - 1]))
		line[--length] = '\0';

	char *value = strchr(line, '=');

	if (!value)
		return true;
	*value++ = '\0';
	value = text_trim(value);

	const char *key = text_trim(line + strspn(line, "\"#"));

	if (text_same_name(key, "format")) {
		table->is_recording = true;
		table_segments_begin_recording(segments);
		table->id_base = table->last_id;
		program_lines_begin_recording(&table->loaded->program);
		return units_parse_count(value, 1, RECORDING_FORMAT, &format, error) ||
		       error_input(error, "this clgantt reads formats 1 to %d, not '%s'",
				   RECORDING_FORMAT, value);
	}
	if (table->is_recording && metadata_read_note(key, value))
		loaded_trace_note(table->loaded, "%s", value);
	if (table->is_recording &&
	    !sweep_lines_read(key, value, segments->recordings, (uint32_t)segments->current,
			      &table->loaded->sweep, error))
		return false;
	if (table->is_recording &&
	    !(program_lines_read(key, value, &table->loaded->program, error) &&
	      stack_lines_read(key, value, &table->loaded->program, error) &&
	      outcome_lines_read(key, value, &table->loaded->program, error)))
		return false;
	if (text_same_name(key, "segment"))
		return table_segments_select(segments, value, error);
	if (table_segments_has_rows(segments) &&
	    (text_same_name(key, "settings") || text_same_name(key, "device")) &&
	    !table_segments_begin(segments, text_same_name(key, "settings"), error))
		return false;

	struct loaded_segment *current = table_segments_current(segments);

	return metadata_read(key, value, &current->segment, &current->health, error);
}

/*
 * A row that is wider than its header, or stops short of a time, has its cells in the wrong
 * columns.
 */
static bool check_width(const struct table *table, struct error *error)
{
	const struct table_layout *layout = &table->layout;
	size_t count = table->cells.count;
	size_t needed = layout->separator == BLANKS
				? layout->width
				: (size_t)MAX(layout->at[COLUMN_START], layout->at[COLUMN_END]) + 1;

	if (!layout->has_header)
		return count == table_layout_bare_cells(layout) ||
		       error_input(
			       error,
			       "expected %zu numbers%s, as in the rows above; remove this line, "
			       "or put # before it",
			       layout->width, layout->name_is_last ? " and a name" : "");
	while (count > layout->width && !*table->cells.texts[count - 1])
		count--;
	if (count > layout->width)
		return error_input(error,
				   "the row has %zu cells and the header %zu; a cell with a "
				   "separator in it needs quotes",
				   count, layout->width);
	return count >= needed || error_input(error,
					      "the row has only %zu of the header's %zu cells; "
					      "complete it, or put # before it",
					      count, layout->width);
}

static void note_cut(struct reader *reader)
{
	reader->cut = true;
	loaded_trace_note(reader->loaded,
			  "%s:%" PRIu64 ": the last line has no end, so it may be half-written, "
			  "and is left out; if it is whole, add a line break",
			  reader->input->path, reader->input->line);
}

/* Where blanks separate the cells, a line of prose can look like a row. */
static bool doubt_row(const struct reader *reader, struct error *error)
{
	if (reader->table.layout.separator == BLANKS && reader->loaded->count)
		TEXT_APPEND(error->text, "; if this line is no row of the table, remove it");
	return false;
}

/* Profilers and spreadsheets may put the units in a row of their own, under the header. */
static bool take_units(struct table *table)
{
	struct table_layout with_units = table->layout;

	for (enum column_id id = 0; id < COLUMN_COUNT; id++) {
		const char *text = table_cell(table, id) + strspn(table_cell(table, id), "([");
		int unit = cell_unit_named(text, strcspn(text, ")]"));

		if (!column_specs[id].type || cell_is_missing(text))
			continue;
		if (unit < 0 || (with_units.digits[id] >= 0 && with_units.digits[id] != unit))
			return false;
		with_units.digits[id] = unit;
	}
	if (with_units.digits[COLUMN_START] < 0 || cell_is_missing(table_cell(table, COLUMN_START)))
		return false;
	table->layout = with_units;
	return true;
}

static bool take_row(struct reader *reader, char *line, struct error *error)
{
	struct table *table = &reader->table;
	bool has_digit =
		table->cells.open || isdigit((unsigned char)*line) || strpbrk(line, "0123456789");

	if (table->layout.has_header
		    ? !table_row_split(&table->cells, line, table->layout.separator, error)
		    : !table_layout_split_bare(&table->layout, line, &table->cells, error))
		return false;
	if (table->cells.open)
		return true;
	if (!reader->input->terminated && reader->loaded->count &&
	    table->cells.count < (table->layout.has_header
					  ? table->layout.width
					  : table_layout_bare_cells(&table->layout))) {
		note_cut(reader);
		return true;
	}
	if (!has_digit && table->layout.has_header && !reader->loaded->count && take_units(table))
		return true;
	if (check_width(table, error))
		return table_read_command(table, error) || doubt_row(reader, error);
	/* Such as the "done" that a program prints after its times. */
	if (!has_digit && !reader->words++)
		reader->first_words = reader->input->line;
	return !has_digit || (table->layout.has_header && doubt_row(reader, error));
}

static bool take_first_lines(struct reader *reader, char *line, bool comment, struct error *error)
{
	enum line_type type = LINE_WORDS;
	struct table_layout layout;

	/* numpy writes its header as a comment. A real header below such a comment replaces it. */
	if (reader->has_commented_header && !comment &&
	    !(table_layout_guess(line, &reader->table.cells, &layout, &type, error) &&
	      type == LINE_HEADER)) {
		reader->has_layout = true;
		return take_row(reader, line, error);
	}
	if (!table_layout_guess(comment ? line + strspn(line, "\"# ") : line, &reader->table.cells,
				&layout, &type, error))
		return comment;
	if (type == LINE_HEADER) {
		free(reader->header);
		reader->header = strdup(line);
	}
	if (type == LINE_HEADER || (type == LINE_NUMBERS && !comment)) {
		reader->table.layout = layout;
		reader->has_layout = !comment;
		reader->has_commented_header = comment;
		table_layout_settle_styles(reader->input, type == LINE_NUMBERS ? line : "",
					   &reader->table.layout);
		if (type == LINE_NUMBERS)
			return take_row(reader, line, error);
		return reader->table.is_recording ||
		       table_layout_settle_queue(reader->input, &reader->table.layout,
						 reader->loaded, error);
	}
	if (!comment && !reader->titles++)
		reader->first_title = reader->input->line;
	return true;
}

static bool take_line(struct reader *reader, char *line, struct error *error)
{
	if (reader->table.cells.open)
		return take_row(reader, line, error);
	if (reader->table.is_recording && !reader->input->terminated) {
		note_cut(reader);
		return true;
	}

	bool comment = line[*line == '"'] == '#';

	if (comment && strchr(line, '='))
		return read_comment(&reader->table, line, error);
	/* A blank row, a rule under a header, or the fence around a table in a forum post. */
	if (!line[strspn(line, " \t,;|\"-=+:")] || strncmp(line, "```", 3) == 0)
		return true;
	if (!reader->has_layout)
		return take_first_lines(reader, line, comment, error);
	/* The header comes again where files have been joined. */
	if (reader->header && strcmp(line, reader->header) == 0)
		return true;
	/* A spreadsheet's #N/A in the first column makes a row a comment. */
	if (comment && strpbrk(line, "0123456789") && !reader->muted++)
		reader->first_muted = reader->input->line;
	return comment || take_row(reader, line, error);
}

static bool read_lines(struct reader *reader, struct error *error)
{
	struct text_file *input = reader->input;
	char *line = NULL;

	while (reader->titles <= TITLE_LINES_MAX) {
		if (!text_file_line(input, &line, error))
			return false;
		if (!line)
			break;
		if (!take_line(reader, line, error))
			return text_file_blame(input, error);
	}
	if (reader->table.cells.open) {
		error_input(error, "the file ends inside a quote that is never closed");
		return text_file_blame(input, error);
	}
	if (reader->titles && !reader->has_layout)
		return error_input(error,
				   "%s:%" PRIu64
				   ": found no times; a table needs a header that names a "
				   "start and an end column, or else rows of 2 or 4 numbers with "
				   "any name before them and a colon, and a log needs numbers that "
				   "are labelled start and end",
				   input->path, reader->first_title);
	if (reader->muted)
		loaded_trace_note(reader->loaded,
				  "%s:%" PRIu64
				  ": lines with numbers left out for their #: %" PRIu64,
				  input->path, reader->first_muted, reader->muted);
	if (reader->words)
		loaded_trace_note(reader->loaded,
				  "%s:%" PRIu64 ": lines without a number, left out: %" PRIu64,
				  input->path, reader->first_words, reader->words);
	if (reader->has_layout && !reader->table.layout.has_header)
		loaded_trace_note(
			reader->loaded,
			"%s has no header, so its numbers are read as %sstart and end%s",
			input->path, reader->table.layout.width == 4 ? "queued, submit, " : "",
			reader->table.layout.at[COLUMN_QUEUE] == 0 ? ", after a queue" : "");
	if (reader->titles)
		loaded_trace_note(reader->loaded,
				  "%s:%" PRIu64
				  ": taken for a title, and left out: %u line%s above the table",
				  input->path, reader->first_title, reader->titles,
				  reader->titles == 1 ? "" : "s");
	return true;
}

static void note_styles(const struct table_layout *layout, struct loaded_trace *loaded)
{
	const struct number_style *start = &layout->styles[COLUMN_START];
	const struct number_style *end = &layout->styles[COLUMN_END];

	loaded->moments = start->precision;
	if (layout->end_is_length)
		loaded->lengths = end->precision;
	else
		loaded->moments = precision_join(start->precision, end->precision);
	if (start->hexadecimal)
		loaded_trace_note(loaded, "%s: its times are read as hexadecimal", loaded->path);
	/* Spreadsheets write these separators, and may group thousands with either mark. */
	if ((start->guessed || end->guessed) && strchr(";\t", layout->separator))
		loaded_trace_note(loaded,
				  "%s: no number shows which mark is the decimal one; it is taken "
				  "to be the %s",
				  loaded->path,
				  (start->guessed ? start : end)->mark == '.' ? "point" : "comma");
}

static void note_cut_off(struct loaded_trace *loaded)
{
	struct trace *trace = loaded->program.trace;

	trace->incomplete = trace->outcome.cut_off = true;
	loaded_trace_note(loaded,
			  "%s: the recording was cut off, or is still being written, so it does "
			  "not tell of the program's hangs, errors, leaks or end",
			  loaded->path);
}

bool table_read(struct text_file *input, struct loaded_trace *loaded, struct error *error)
{
	struct reader *reader = memory_zeroed(1, sizeof(*reader));

	reader->input = input;
	reader->loaded = loaded;
	table_init(&reader->table, loaded);

	bool done = table_segments_begin(&reader->table.segments, false, error) &&
		    read_lines(reader, error);

	loaded->reading.format = reader->table.layout.has_header ? FORMAT_TABLE : FORMAT_BARE_TABLE;
	loaded->reading.passed_over = reader->titles + reader->muted + reader->words + reader->cut;
	note_styles(&reader->table.layout, loaded);
	if (reader->table.is_recording)
		loaded->reading = (struct file_reading){FORMAT_NONE};
	if (loaded->program.unclosed)
		note_cut_off(loaded);
	table_row_free(&reader->table.cells);
	free(reader->header);
	free(reader);
	return done;
}
