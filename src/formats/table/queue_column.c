/* Tells times from queues by a table's first rows. */
#include "clgantt/formats/table/queue_column.h"

#include <stdlib.h>
#include <string.h>

enum { SAMPLED_ROWS = 64 };

struct sample {
	uint64_t values[SAMPLED_ROWS];
	unsigned rows, repeats;
	uint64_t most;
	bool like_time;   /* some value is */
	bool unlike_time; /* some value is a word, or lies after its row's start */
};

bool queue_number_is_time(uint64_t number, uint64_t start)
{
	return number > SAMPLED_ROWS && number <= start && number >= start / 2;
}

static void add_row(struct sample *sample, const char *queue, const char *start, int unit,
		    bool comma_is_decimal)
{
	struct error unused;
	uint64_t start_ns = 0;
	uint64_t value = 0;
	bool repeated = false;

	if (cell_is_missing(queue) ||
	    !cell_number(start, unit, comma_is_decimal, &start_ns, &unused))
		return;
	sample->unlike_time |= !cell_number(queue, unit, comma_is_decimal, &value, &unused) ||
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
	sample->like_time |= queue_number_is_time(value, start_ns);
}

static void take_sample(const struct text_file *input, const struct table_layout *layout, int unit,
			struct sample *sample)
{
	size_t last = (size_t)MAX(layout->at[COLUMN_QUEUE], layout->at[COLUMN_START]);
	char *copy = strndup(input->at, TEXT_LINE_MAX);
	struct table_row cells = {0};
	struct error unused;

	for (char *rest = copy; rest && sample->rows < SAMPLED_ROWS;) {
		char *line = strsep(&rest, "\r\n");
		bool whole = rest || input->end - input->at <= TEXT_LINE_MAX;

		text_file_make_plain(line);
		if (whole && *line != '#' &&
		    table_row_split(&cells, line, layout->separator, &unused) && !cells.open &&
		    cells.count > last)
			add_row(sample, cells.texts[layout->at[COLUMN_QUEUE]],
				cells.texts[layout->at[COLUMN_START]], unit,
				layout->separator == ';');
		table_row_reset(&cells);
	}
	table_row_free(&cells);
	free(copy);
}

bool queue_column_settle(const struct text_file *input, struct table_layout *layout,
			 struct loaded_trace *loaded, struct error *error)
{
	int unit = layout->digits[COLUMN_START];
	struct sample sample = {0};

	if (!layout->by_name[COLUMN_QUEUE] || layout->at[COLUMN_QUEUED] >= 0 ||
	    layout->at[COLUMN_START] < 0)
		return true;
	take_sample(input, layout, MAX(unit < 0 ? loaded->given_unit : unit, 0), &sample);

	bool has_submit = layout->at[COLUMN_SUBMIT] >= 0;

	if (sample.unlike_time || !sample.most || 2 * sample.repeats >= sample.rows ||
	    (!has_submit && (!sample.like_time || sample.most <= HOST_LANE)))
		return true;
	if (!sample.like_time)
		return error_input(error, "the column 'queue' could hold the queues or the QUEUED "
					  "times; rename it to queue_id or to queued");
	layout->at[COLUMN_QUEUED] = layout->at[COLUMN_QUEUE];
	layout->digits[COLUMN_QUEUED] = unit;
	layout->at[COLUMN_QUEUE] = -1;
	loaded_trace_note(loaded, "%s: the column 'queue' holds times, so it is read as QUEUED",
			  input->path);
	return true;
}
