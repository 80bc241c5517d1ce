/* Writes and reads the cells that hold a record's detail and its accesses. */
#include "clgantt/formats/recording/program_cells.h"

#include "clgantt/base/text.h"
#include "clgantt/base/units.h"
#include "clgantt/formats/table/columns.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* A word, a colon and a number, or two numbers joined by +. */
char *detail_cell_put(char *at, const struct command *command)
{
	union command_detail detail = command->detail;

	if (!detail.storage)
		return at;
	if (command->kind == COMMAND_KERNEL)
		return cell_put_number(stpcpy(at, "shape:"), detail.shape);
	if (command->kind == COMMAND_TRANSFER) {
		at = cell_put_number(stpcpy(at, "hash:"), detail.fingerprint.sample);
		return cell_put_number(stpcpy(at, "+"), detail.fingerprint.whole);
	}
	if (command->bytes == NO_TIME)
		return cell_put_number(stpcpy(at, "released:"), (int64_t)detail.storage);
	at = cell_put_number(stpcpy(at, "made:"), (int64_t)detail.storage);
	return cell_put_number(stpcpy(at, "+"), command->bytes);
}

/* Whether the cell is the word and then `count` numbers, none above `most`. */
static bool holds(const char *cell, const char *word, int count, uint64_t most, uint64_t *numbers)
{
	char *end = NULL;

	if (strncmp(cell, word, strlen(word)) != 0)
		return false;
	cell += strlen(word);
	for (int i = 0; i < count; i++, cell = end + 1)
		if (!isdigit((unsigned char)*cell) ||
		    (numbers[i] = strtoull(cell, &end, 10)) > most ||
		    *end != (i + 1 < count ? '+' : '\0'))
			return false;
	return true;
}

bool detail_cell_read(const char *cell, const struct loaded_program *program,
		      struct command *command, struct error *error)
{
	union command_detail *detail = &command->detail;
	uint64_t numbers[2] = {0};

	if (!*cell)
		return true;
	if (command->kind == COMMAND_KERNEL &&
	    holds(cell, "shape:", 1, LAUNCH_SHAPES_MAX, numbers)) {
		detail->shape = program->shapes[numbers[0]];
	} else if (command->kind == COMMAND_TRANSFER &&
		   holds(cell, "hash:", 2, UINT32_MAX, numbers)) {
		detail->fingerprint =
			(struct fingerprint){(uint32_t)numbers[0], (uint32_t)numbers[1]};
	} else if (command->kind == COMMAND_SETUP && holds(cell, "made:", 2, INT64_MAX, numbers)) {
		detail->storage = numbers[0];
		command->bytes = (int64_t)numbers[1];
	} else if (command->kind == COMMAND_SETUP &&
		   holds(cell, "released:", 1, INT64_MAX, numbers)) {
		detail->storage = numbers[0];
	} else if (!cell_is_missing(cell)) {
		return error_input(error, "%s: '%s' is not possible in a row of the kind %s",
				   column_specs[COLUMN_DETAIL].name, cell,
				   kind_names[command->kind]);
	}
	return true;
}

/* An access's numbers, in order. A simple access stops before ROWS or before INDEXED_START. */
enum {
	OBJECT,
	SITE,
	START,
	WIDTH,
	ROWS,
	ROW_PITCH,
	SLICES,
	SLICE_PITCH,
	INDEXED_START,
	INDEXED_WIDTH,
	NUMBERS
};

char *access_cell_put(char *at, struct access_list accesses)
{
	for (size_t i = 0; i < accesses.count; i++) {
		const struct access *access = &accesses.each[i];
		const uint64_t numbers[NUMBERS] = {access->object,        access->site,
						   access->start,         access->width,
						   access->rows,          access->row_pitch,
						   access->slices,        access->slice_pitch,
						   access->indexed_start, access->indexed_width};
		int count = access->indexed_width                    ? NUMBERS
			    : access->rows > 1 || access->slices > 1 ? INDEXED_START
								     : ROWS;

		at = stpcpy(stpcpy(at, i ? "+" : ""), access->is_precaution ? "?" : "");
		at = stpcpy(at, access_mode_names[access->mode]);
		if (access->argument)
			at = cell_put_number(stpcpy(at, "@"), access->argument - 1);
		at = stpcpy(stpcpy(at, ":"), memory_kind_names[access->memory]);
		for (int each = 0; each < count; each++)
			at = cell_put_number(stpcpy(at, ":"), (int64_t)numbers[each]);
	}
	return at;
}

static bool read_access(char *text, struct loaded_program *program, struct access *access,
			struct error *error)
{
	int64_t numbers[NUMBERS] = {[ROWS] = 1, [SLICES] = 1};
	int64_t mode = 0;
	int64_t memory = 0;
	int64_t argument = -1;
	int count = 0;
	bool is_precaution = *text == '?';

	text += is_precaution;

	char *index = strsep(&text, ":");

	if (!units_parse_word(strsep(&index, "@"), access_mode_names, &mode, error) ||
	    (index && !units_parse_count(index, 0, UINT8_MAX - 1, &argument, error)) ||
	    (text && !units_parse_word(strsep(&text, ":"), memory_kind_names, &memory, error)))
		return false;
	for (; text && count < NUMBERS; count++)
		if (!units_parse_count(strsep(&text, ":"), 0,
				       count == ROWS || count == SLICES ? UINT32_MAX
									: INT64_MAX - 1,
				       &numbers[count], error))
			return false;
	if (text || (count != ROWS && count != INDEXED_START && count != NUMBERS))
		return error_input(error,
				   "expected a mode, a kind of memory, and %d, %d or %d numbers",
				   ROWS, INDEXED_START, NUMBERS);
	*access = (struct access){.object = (uint64_t)numbers[OBJECT],
				  .site = program_lines_site(program, (uint64_t)numbers[SITE]),
				  .start = (uint64_t)numbers[START],
				  .width = (uint64_t)numbers[WIDTH],
				  .rows = (uint32_t)numbers[ROWS],
				  .row_pitch = (uint64_t)numbers[ROW_PITCH],
				  .slices = (uint32_t)numbers[SLICES],
				  .slice_pitch = (uint64_t)numbers[SLICE_PITCH],
				  .indexed_start = (uint64_t)numbers[INDEXED_START],
				  .indexed_width = (uint64_t)numbers[INDEXED_WIDTH],
				  .mode = (uint8_t)mode,
				  .memory = (uint8_t)memory,
				  .is_precaution = is_precaution,
				  .argument = (uint8_t)(argument + 1)};
	return access_is_sound(access) ||
	       error_input(error, "a range is empty, too large, or has rows that overlap");
}

static bool read_list(const char *cell, struct loaded_program *program, uint32_t *number,
		      struct error *error)
{
	struct access accesses[ACCESSES_MAX];
	char copy[ACCESS_CELL_SIZE];
	size_t count = 0;

	TEXT_SET(copy, "%s", cell);
	for (char *rest = copy; rest; count++) {
		if (count == ACCESSES_MAX || strlen(cell) >= sizeof(copy))
			return error_input(error, "there are more than the limit of %d",
					   ACCESSES_MAX);
		if (!read_access(strsep(&rest, "+"), program, &accesses[count], error))
			return false;
	}
	*number = access_lists_add(&program->trace->access_lists,
				   (struct access_list){count, accesses});
	return true;
}

bool access_cell_read(const char *cell, struct loaded_program *program, uint32_t *number,
		      struct error *error)
{
	if (!*cell || cell_is_missing(cell))
		return true;
	program->lists_by_cell.value_size = sizeof(*number);

	uint32_t *known =
		id_map_add(&program->lists_by_cell, id_map_hash(program->site_base, cell));

	if (!*known && !read_list(cell, program, known, error))
		return error_within(error, "%s", column_specs[COLUMN_ACCESSES].name);
	*number = *known;
	return true;
}
