/* Writes and reads the shapes of launches, and each record's union command_detail. */
#include "clgantt/base/text.h"
#include "clgantt/formats/recording/program_lines.h"
#include "clgantt/formats/table/columns.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { SHAPE_NUMBERS = sizeof(struct launch_shape) / sizeof(int64_t) };

void shape_line_write(const struct launch_shapes *shapes, unsigned number, FILE *stream)
{
	int64_t numbers[SHAPE_NUMBERS];

	memcpy(numbers, launch_shapes_find(shapes, number), sizeof(numbers));
	fprintf(stream, "# shape=%u", number);
	for (int i = 0; i < SHAPE_NUMBERS; i++)
		if (numbers[i] < 0)
			fputs(" -", stream);
		else
			fprintf(stream, " %" PRId64, numbers[i]);
	fputc('\n', stream);
}

bool shape_line_read(char *rest, struct loaded_program *program, struct error *error)
{
	int64_t numbers[SHAPE_NUMBERS];
	struct launch_shape shape;
	int64_t number = 0;

	if (!units_parse_count(strsep(&rest, " "), 1, LAUNCH_SHAPES_MAX, &number, error))
		return false;
	for (int i = 0; i < SHAPE_NUMBERS; i++) {
		const char *word = strsep(&rest, " ");

		numbers[i] = -1;
		if (!word)
			return error_input(error, "the line ends too soon");
		if (strcmp(word, "-") != 0 &&
		    !units_parse_count(word, 0, SHAPE_NUMBER_MAX, &numbers[i], error))
			return false;
	}
	memcpy(&shape, numbers, sizeof(shape));
	program->shapes[number] = launch_shapes_add(&program->trace->shapes, &shape);
	return program->shapes[number] || program->trace->shapes.count == LAUNCH_SHAPES_MAX ||
	       error_input(error, "expected 1 to 3 dimensions, and all of their sizes");
}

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
