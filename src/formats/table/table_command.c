/* Makes a command of the cells in a table's row, and finds the segment that it belongs to. */
#include "clgantt/formats/table/table.h"

#include "clgantt/base/text.h"
#include "clgantt/base/units.h"
#include "clgantt/formats/command_names.h"
#include "clgantt/formats/recording/program_cells.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

struct loaded_segment *table_segments_current(const struct table_segments *segments)
{
	return &segments->loaded->segments[segments->current];
}

bool table_segments_begin(struct table_segments *segments, bool same_device, struct error *error)
{
	struct loaded_trace *loaded = segments->loaded;

	if (!loaded_trace_add_segment(loaded, same_device ? table_segments_current(segments) : NULL,
				      error))
		return false;
	segments->current = loaded->segment_count - 1;
	segments->rows_before = loaded->count;
	segments->found_count = 0;
	return true;
}

bool table_segments_has_rows(const struct table_segments *segments)
{
	return segments->loaded->count > segments->rows_before;
}

void table_segments_begin_recording(struct table_segments *segments)
{
	segments->recordings++;
	memset(segments->labels, 0, segments->loaded->segment_count * sizeof(segments->labels[0]));
}

bool table_segments_select(struct table_segments *segments, const char *value, struct error *error)
{
	int64_t label = 0;

	if (!units_parse_count(value, 1, UINT32_MAX, &label, error))
		return error_within(error, "segment");
	for (size_t i = segments->loaded->segment_count; i--;)
		if (segments->labels[i] == label) {
			segments->current = i;
			return true;
		}
	if ((table_segments_has_rows(segments) || segments->labels[segments->current]) &&
	    !table_segments_begin(segments, false, error))
		return false;
	segments->labels[segments->current] = (uint32_t)label;
	table_segments_current(segments)->recording = segments->recordings;
	return true;
}

static bool is_device(const struct loaded_segment *entry, const char *name)
{
	return strcmp(entry->segment.device.id, name) == 0 ||
	       strcmp(entry->segment.device.name, name) == 0;
}

/* The number of the segment for a row of this device, begun if it is new. 0 on error. */
static uint32_t table_segments_find(struct table_segments *segments, const char *text,
				    struct error *error)
{
	struct loaded_trace *loaded = segments->loaded;
	char name[sizeof(loaded->segments->segment.device.name)];

	if (!*text || is_device(table_segments_current(segments), text))
		return (uint32_t)segments->current + 1;
	text_clean(name, sizeof(name), text);
	for (unsigned i = 0; i < segments->found_count; i++)
		if (is_device(&loaded->segments[segments->found[i]], name))
			return segments->found[i] + 1;
	for (uint32_t index = (uint32_t)loaded->segment_count; index--;)
		if (is_device(&loaded->segments[index], name)) {
			if (segments->found_count < COUNT_OF(segments->found))
				segments->found[segments->found_count++] = index;
			return index + 1;
		}
	if ((table_segments_has_rows(segments) ||
	     *table_segments_current(segments)->segment.device.id) &&
	    !table_segments_begin(segments, false, error))
		return 0;

	struct device_facts *device = &table_segments_current(segments)->segment.device;
	bool is_number = !name[strspn(name, "0123456789")];

	if ((*device->name || is_number) && strlen(name) < sizeof(device->id))
		TEXT_SET(device->id, "%s", name);
	else
		TEXT_SET(device->name, "%s", name);
	if (!*device->name)
		TEXT_SET(device->name, "device %s", name);
	return (uint32_t)segments->current + 1;
}

void table_init(struct table *table, struct loaded_trace *loaded)
{
	table->loaded = table->segments.loaded = loaded;
	for (enum column_id id = 0; id < COLUMN_COUNT; id++)
		if (column_specs[id].type)
			table->time_columns[table->time_column_count++] = id;
}

const char *table_cell(const struct table *table, enum column_id id)
{
	int at = table->layout.at[id];

	return at >= 0 && (size_t)at < table->cells.count ? table->cells.texts[at] : "";
}

static bool read_number(struct table *table, enum column_id id, uint64_t *value, bool *given,
			struct error *error)
{
	const char *text = table_cell(table, id);
	struct number_style *style = &table->layout.styles[id];
	bool plain = !style->hexadecimal && cell_plain_number(text, value);
	int unit = 0;

	*given = plain || !cell_is_missing(text);
	if (!*given) {
		*value = 0;
		return true;
	}
	if (column_specs[id].type) {
		unit = plain || table->is_recording ? UNIT_UNSTATED : cell_unit(text);
		unit = loaded_trace_unit(table->loaded, unit < 0 ? table->layout.digits[id] : unit);
	}
	if (plain && !unit) {
		style->precision = PRECISION_EXACT;
		return true;
	}
	return cell_number(text, unit, style, value, error) ||
	       error_within(error, "%s", column_specs[id].name);
}

static bool read_count(struct table *table, enum column_id id, uint64_t most, uint64_t *value,
		       struct error *error)
{
	bool given = false;

	*value = 0;
	if (table->layout.at[id] < 0)
		return true;
	return read_number(table, id, value, &given, error) &&
	       (*value <= most || error_input(error, "%s: '%s' is not from 0 to %" PRIu64,
					      column_specs[id].name, table_cell(table, id), most));
}

static bool read_times(struct table *table, struct command *command, struct error *error)
{
	uint64_t values[COLUMN_COUNT]; /* of the given columns; a missing start or end is 0 */
	bool given[COLUMN_COUNT] = {0};
	const enum column_id *times = table->time_columns;

	values[COLUMN_START] = values[COLUMN_END] = 0;
	for (size_t i = 0; i < table->time_column_count; i++)
		if (table->layout.at[times[i]] >= 0 &&
		    !read_number(table, times[i], &values[times[i]], &given[times[i]], error))
			return false;

	uint64_t start = values[COLUMN_START];

	if (table->layout.end_is_length && given[COLUMN_END]) {
		given[COLUMN_END] = given[COLUMN_START];
		values[COLUMN_END] += start;
	}

	uint64_t end = given[COLUMN_END] ? values[COLUMN_END] : 0;
	bool zero_is_missing =
		(start || given[COLUMN_END]) && loaded_trace_zero_is_missing(start, end);

	for (size_t i = 0; i < table->time_column_count; i++) {
		enum column_id id = times[i];
		const struct column_spec *spec = &column_specs[id];
		int64_t *member = command_time_at(command, spec->offset);

		if (!given[id])
			continue;
		if (spec->type == CELL_DURATION && values[id] > LOADED_SPAN_MAX)
			return error_input(error, "%s: '%s' is not a possible length of time",
					   spec->name, table_cell(table, id));
		if (spec->type == CELL_DURATION)
			*member = (int64_t)values[id];
		else if ((values[id] || !zero_is_missing) &&
			 !loaded_trace_time(table->loaded, values[id], member, error))
			return false;
	}
	return true;
}

static bool read_word(const struct table *table, enum column_id id, const char *const *words,
		      uint8_t *value, struct error *error)
{
	const char *text = table_cell(table, id);
	int64_t index = 0;

	while (*text && words[index] && strcmp(words[index], text) != 0)
		index++;
	if (!words[index] && cell_is_missing(text))
		index = 0;
	else if (!words[index] && !units_parse_word(text, words, &index, error))
		return error_within(error, "%s", column_specs[id].name);
	*value = (uint8_t)index;
	return true;
}

/*
 * A column that is called "type" may hold anything, so there an unknown word is no error. Where no
 * kind is given the name may tell it, unless the row has work-groups, as only a kernel has.
 */
static bool read_kind(const struct table *table, struct command *command, uint64_t groups,
		      struct error *error)
{
	const char *text = table_cell(table, COLUMN_KIND);
	uint8_t *kind = &command->kind;

	if (!read_word(table, COLUMN_KIND, kind_names, kind, error)) {
		if (command_name_classify(text, command))
			return true;
		if (table->layout.by_name[COLUMN_KIND])
			return false;
	} else if (!cell_is_missing(text)) {
		return true;
	}
	if (!table->is_recording && !groups)
		command_name_classify(table_cell(table, COLUMN_KERNEL), command);
	return true;
}

static bool read_wait_list(struct table *table, struct command *command, uint64_t own,
			   struct error *error)
{
	const char *text = table_cell(table, COLUMN_WAITS_FOR);

	for (const char *at = cell_is_missing(text) ? "" : text; *at;) {
		char *end = NULL;
		uint64_t id = isdigit((unsigned char)*at) ? strtoull(at, &end, 10) : 0;

		/* A program that rewrites tables may make 12 into 12.0. */
		if (id && *end == '.')
			end += 1 + strspn(end + 1, "0");
		if (!id || (*end && !strchr("+ ", *end)))
			return error_input(
				error, "waits_for: '%s' is not a list of command ids, such as 3+7",
				text);
		if (id >= own)
			return error_input(
				error,
				"waits_for: command %" PRIu64
				" cannot wait for %s; only earlier ones can be waited for",
				own,
				id == own ? "itself"
					  : units_label("the later command %" PRIu64, id).text);
		if (table->loaded->wait_count >= INT32_MAX)
			return error_input(error,
					   "the wait lists have more than the limit of %d entries",
					   INT32_MAX);
		loaded_trace_add_wait(table->loaded, command, (uint32_t)id + table->id_base);
		at = end + strspn(end, "+ ");
	}
	return true;
}

/* Format 2 gives ids and whole wait lists. Format 1 gives how many rows back one dependency is. */
static bool read_dependencies(struct table *table, struct command *command, struct error *error)
{
	uint64_t number = 0;

	table->loaded->has_ids = table->layout.at[COLUMN_WAITS_FOR] >= 0;
	if (!table->loaded->has_ids) {
		if (!read_count(table, COLUMN_WAITS_ON, UINT32_MAX, &number, error))
			return false;
		if (number)
			loaded_trace_add_wait(table->loaded, command, (uint32_t)number);
		return true;
	}
	if (!read_count(table, COLUMN_ID, INT32_MAX - table->id_base, &number, error))
		return false;
	if (!number)
		return error_input(
			error, "command_id: beside waits_for, each row needs a number from 1 up");
	command->id = (uint32_t)number + table->id_base;
	table->last_id = MAX(table->last_id, command->id);
	loaded_trace_segment_of(table->loaded, command)->segment.records |= RECORDS_WAIT_LISTS;
	return read_wait_list(table, command, number, error);
}

static bool read_transfer(struct table *table, struct command *command, struct error *error)
{
	uint64_t bytes = 0;

	if (command->kind != COMMAND_TRANSFER)
		return true;
	if (!read_count(table, COLUMN_BYTES, INT64_MAX, &bytes, error))
		return false;
	command->bytes =
		cell_is_missing(table_cell(table, COLUMN_BYTES)) ? NO_TIME : (int64_t)bytes;
	return !*table_cell(table, COLUMN_DIRECTION) ||
	       read_word(table, COLUMN_DIRECTION, direction_names, &command->direction, error);
}

/* Only in a recording: other tables may use these headings for something else. */
static bool read_program_cells(struct table *table, struct command *command, struct error *error)
{
	struct loaded_program *program = &table->loaded->program;
	uint64_t site = 0;
	uint64_t hidden_queue = 0;
	uint64_t stack = 0;
	uint64_t variant = 0;

	if (!table->is_recording)
		return true;
	if (!read_count(table, COLUMN_SITE, CALL_SITES_MAX, &site, error) ||
	    !read_count(table, COLUMN_HIDDEN_QUEUE, STREAMS_MAX - 1, &hidden_queue, error) ||
	    !read_count(table, COLUMN_VARIANT, UINT16_MAX, &variant, error) ||
	    !read_count(table, COLUMN_STACK, CALL_STACKS_MAX, &stack, error) ||
	    !detail_cell_read(table_cell(table, COLUMN_DETAIL), program, command, error))
		return false;
	if (command->flags & COMMAND_SPREAD)
		command->stream = (uint8_t)(hidden_queue + 1);
	command->site = program_lines_site(program, site);
	command->variant = (uint16_t)variant;
	command->stack = stack_lines_number(program, stack);
	if (table->layout.at[COLUMN_ACCESSES] < 0)
		loaded_trace_segment_of(table->loaded, command)->segment.records &=
			~(unsigned)RECORDS_ACCESSES;
	return access_cell_read(table_cell(table, COLUMN_ACCESSES), program, &command->accesses,
				error);
}

bool table_read_command(struct table *table, struct error *error)
{
	struct command command = command_blank();
	const char *name = cell_unguard(table_cell(table, COLUMN_KERNEL));
	uint64_t groups = 0;
	uint64_t local_size = 0;
	uint64_t thread = 0;
	uint64_t enqueue_ns = 0;

	if (!read_times(table, &command, error) ||
	    !read_count(table, COLUMN_GROUPS,
			table->layout.groups_are_items ? INT64_MAX : UINT32_MAX, &groups, error) ||
	    !read_count(table, COLUMN_LOCAL_SIZE, UINT16_MAX, &local_size, error) ||
	    !read_count(table, COLUMN_THREAD, UINT16_MAX, &thread, error) ||
	    !read_count(table, COLUMN_ENQUEUE, UINT32_MAX, &enqueue_ns, error) ||
	    !read_kind(table, &command, groups, error) ||
	    !read_word(table, COLUMN_QUEUE_MODE, queue_mode_names, &command.queue_mode, error))
		return false;
	command.flags = cell_flags(table_cell(table, COLUMN_FLAGS));
	command.segment = table_segments_find(
		&table->segments, cell_unguard(table_cell(table, COLUMN_DEVICE)), error);
	if (!command.segment || !read_dependencies(table, &command, error) ||
	    !read_transfer(table, &command, error) || !read_program_cells(table, &command, error))
		return false;
	if (table->layout.groups_are_items)
		groups = local_size ? (groups + local_size - 1) / local_size : 0;
	command.groups = (uint32_t)MIN(groups, UINT32_MAX);
	command.local_size = (uint16_t)local_size;
	command.thread = (uint16_t)thread;
	command.enqueue_ns = (uint32_t)enqueue_ns;
	return loaded_trace_add(table->loaded, &command, *name ? name : kind_names[command.kind],
				table_cell(table, COLUMN_QUEUE), error);
}
