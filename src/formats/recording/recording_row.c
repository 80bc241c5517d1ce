/* Writes the cells of a row without printf, so as to keep up with a storm of kernels. */
#include "clgantt/formats/recording/recording_row.h"

#include "clgantt/base/text.h"
#include "clgantt/formats/recording/program_cells.h"
#include "clgantt/formats/table/columns.h"

#include <csv.h>
#include <string.h>

static bool is_bare(char c)
{
	return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= ':') ||
	       c == '_' || c == '.' || c == '-';
}

static char *put_text(char *at, const char *text)
{
	size_t length = 0;

	for (; is_bare(text[length]); length++)
		at[length] = text[length];

	bool guarded = cell_needs_guard(text);

	if (!guarded && !text[length])
		return at + length;

	char clean[NAME_BYTES_MAX + 2] = "'";

	text_clean(clean + guarded, sizeof(clean) - 1, text);
	return at + csv_write(at, 2 * sizeof(clean) + 2, clean, strlen(clean));
}

/* 0 stands for a count that is not known. */
static char *put_count(char *at, uint32_t count)
{
	return count ? cell_put_number(at, count) : at;
}

/* Joined by +, since a spreadsheet might take "12 345" for one number. */
static char *put_wait_list(char *at, struct id_list waits)
{
	for (size_t i = 0; i < waits.count; i++)
		at = cell_put_number(i ? stpcpy(at, "+") : at, waits.ids[i]);
	return at;
}

/* Writes nothing for a column that holds neither a time nor a duration. */
static char *put_time(char *at, enum column_id id, const struct command *command)
{
	int64_t time_ns = NO_TIME;

	if (column_specs[id].type && (command->kind == COMMAND_KERNEL || id != COLUMN_UNIT_BUSY))
		memcpy(&time_ns, (const char *)command + column_specs[id].offset, sizeof(time_ns));
	return time_ns == NO_TIME ? at : cell_put_number(at, time_ns);
}

static char *put_cell(char *at, enum column_id id, const struct recording_row *row)
{
	const struct command *command = row->command;
	bool transfer = command->kind == COMMAND_TRANSFER;

	switch (id) {
	case COLUMN_QUEUE:
		if (command_on_host(command))
			return command->host_queue ? cell_put_number(at, command->host_queue - 1)
						   : at;
		return cell_put_number(at, command->queue);
	case COLUMN_GROUPS:
		return put_count(at, command->groups);
	case COLUMN_LOCAL_SIZE:
		return command_on_host(command) ? at : put_count(at, command->local_size);
	case COLUMN_ID:
		return put_count(at, command->id);
	case COLUMN_THREAD:
		return put_count(at, command->thread);
	case COLUMN_SITE:
		return put_count(at, command->site);
	case COLUMN_HIDDEN_QUEUE:
		return put_count(at, command->flags & COMMAND_SPREAD ? command_stream(command) : 0);
	case COLUMN_VARIANT:
		return put_count(at, command->variant);
	case COLUMN_STACK:
		return put_count(at, command->stack);
	case COLUMN_ENQUEUE:
		return put_count(at, command->enqueue_ns);
	case COLUMN_BYTES:
		return transfer && command->bytes != NO_TIME ? cell_put_number(at, command->bytes)
							     : at;
	case COLUMN_DIRECTION:
		return command->direction ? stpcpy(at, direction_names[command->direction]) : at;
	case COLUMN_KERNEL:
		return put_text(at, row->name);
	case COLUMN_QUEUE_MODE:
		return command->queue_mode ? stpcpy(at, queue_mode_names[command->queue_mode]) : at;
	case COLUMN_KIND:
		return stpcpy(at, kind_names[command->kind]);
	case COLUMN_DEVICE:
		return put_text(at, row->device);
	case COLUMN_ACCESSES:
		return access_cell_put(at, row->accesses);
	case COLUMN_WAITS_FOR:
		return put_wait_list(at, row->waits);
	case COLUMN_DETAIL:
		return detail_cell_put(at, command);
	case COLUMN_FLAGS:
		return cell_put_flags(at, command->flags);
	default:
		return put_time(at, id, command);
	}
}

void recording_row_write_header(FILE *stream)
{
	for (enum column_id id = 0; id < COLUMN_COUNT; id++)
		fprintf(stream, "%s%s%c", column_specs[id].name, column_specs[id].type ? "_ns" : "",
			id + 1 < COLUMN_COUNT ? ',' : '\n');
}

void recording_row_write(const struct recording_row *row, FILE *stream)
{
	char text[2048 + ACCESS_CELL_SIZE + WAITS_RECORDED_MAX * sizeof("4294967295")];
	char *at = text;

	for (enum column_id id = 0; id < COLUMN_COUNT; id++) {
		at = put_cell(at, id, row);
		*at++ = ',';
	}
	at[-1] = '\n';
	fwrite_unlocked(text, 1, (size_t)(at - text), stream);
}
