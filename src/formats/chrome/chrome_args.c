/* Writes and reads the `args` of exported commands and segments. */
#include "clgantt/formats/chrome/chrome_events.h"

#include "clgantt/base/text.h"
#include "clgantt/formats/recording/metadata.h"
#include "clgantt/formats/table/columns.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* These times are written as their distance before the start of the bar. */
static const struct {
	const char *key;
	size_t offset;
} moments[] = {
	{"waited_ns", offsetof(struct command, queued_ns)},
	{"since_submit_ns", offsetof(struct command, submit_ns)},
	{"since_seen_ns", offsetof(struct command, seen_ns)},
};

static void put(FILE *stream, const char *key, int64_t value, int64_t unknown)
{
	if (value != unknown)
		fprintf(stream, ",\"%s\":%" PRId64, key, value);
}

void chrome_args_write(const struct command *command, struct id_list waits, FILE *stream)
{
	int64_t start_ns = command_span(command).start_ns;
	char flags[FLAGS_TEXT_SIZE];

	put(stream, (command->flags & COMMAND_GROUPS_ESTIMATED) ? "groups_at_least" : "groups",
	    command->groups, 0);
	if (command_has_bytes(command))
		put(stream, "bytes", command->bytes, NO_TIME);
	else
		put(stream, "unit_busy_ns", command->unit_busy_ns, NO_TIME);
	if (command->direction)
		fprintf(stream, ",\"direction\":\"%s\"", direction_names[command->direction]);
	for (size_t i = 0; i < COUNT_OF(moments); i++) {
		int64_t time_ns = 0;

		memcpy(&time_ns, (const char *)command + moments[i].offset, sizeof(time_ns));
		if (time_ns != NO_TIME)
			put(stream, moments[i].key, start_ns - time_ns, NO_TIME);
	}
	if (command_witnessed(command) && command_stamped(command)) {
		put(stream, "driver_ns", command->end_ns - command->start_ns, NO_TIME);
		put(stream, "since_driver_start_ns", start_ns - command->start_ns, NO_TIME);
	}
	put(stream, "solo_ns", command->solo_ns, NO_TIME);
	put(stream, "enqueue_call_ns", command->enqueue_ns, 0);
	put(stream, "host_thread", command->thread, 0);
	put(stream, "segment", command->segment, 0);
	put(stream, "command_id", command->id, 0);
	if (command_on_host(command))
		put(stream, "on_queue", command->host_queue - 1, -1);
	else
		put(stream, "local_size", command->local_size, 0);
	if (command->flags & COMMAND_SPREAD)
		put(stream, "hidden_queue", command_stream(command), 0);
	if (command->queue_mode)
		fprintf(stream, ",\"queue_mode\":\"%s\"", queue_mode_names[command->queue_mode]);
	*cell_put_flags(flags, command->flags) = '\0';
	if (*flags)
		fprintf(stream, ",\"flags\":\"%s\"", flags);
	for (size_t i = 0; i < waits.count; i++)
		fprintf(stream, "%s%" PRIu32 "%s", i ? "," : ",\"waits_for\":[", waits.ids[i],
			i + 1 < waits.count ? "" : "]");
}

static int64_t signed_ns(const json_t *args, const char *key)
{
	return chrome_time(args, key, 1, LOADED_SPAN_MAX);
}

static int64_t amount(const json_t *args, const char *key)
{
	return signed_ns(args, key) < 0 ? NO_TIME : signed_ns(args, key);
}

static uint32_t count(const json_t *args, const char *key, int64_t most)
{
	return (uint32_t)MAX(chrome_time(args, key, 1, most + 1), 0);
}

static uint8_t word(const json_t *args, const char *key, const char *const *words)
{
	for (uint8_t i = 0; words[i]; i++)
		if (strcmp(words[i], chrome_text(args, key)) == 0)
			return i;
	return 0;
}

static int64_t before(int64_t start_ns, int64_t distance_ns)
{
	return start_ns == NO_TIME || distance_ns == NO_TIME ? NO_TIME : start_ns - distance_ns;
}

static void read_times(const json_t *args, struct command *command)
{
	const char *evidence = chrome_text(args, "evidence");
	int64_t start_ns = command->start_ns;

	for (size_t i = 0; i < COUNT_OF(moments); i++) {
		int64_t time_ns = before(start_ns, signed_ns(args, moments[i].key));

		memcpy((char *)command + moments[i].offset, &time_ns, sizeof(time_ns));
	}
	if (strcmp(evidence, "device") == 0) {
		int64_t driver_ns = amount(args, "driver_ns");

		command->ran_start_ns = start_ns;
		command->ran_end_ns = command->end_ns;
		command->start_ns = before(start_ns, signed_ns(args, "since_driver_start_ns"));
		command->end_ns =
			driver_ns == NO_TIME ? NO_TIME : before(command->start_ns, -driver_ns);
	} else if (strcmp(evidence, "wall") == 0) {
		command->seen_ns = start_ns;
		command->start_ns = command->end_ns = NO_TIME;
	} else if (strcmp(evidence, "none") == 0) {
		command->start_ns = command->end_ns = NO_TIME;
	}
}

void chrome_args_read(const json_t *args, struct command *command, struct loaded_trace *loaded)
{
	const json_t *waits = json_object_get(args, "waits_for");
	uint32_t least_groups = count(args, "groups_at_least", UINT32_MAX);

	read_times(args, command);
	command->groups = MAX(count(args, "groups", UINT32_MAX), least_groups);
	if (command_has_bytes(command))
		command->bytes = amount(args, "bytes");
	else
		command->unit_busy_ns = amount(args, "unit_busy_ns");
	command->direction = word(args, "direction", direction_names);
	command->solo_ns = amount(args, "solo_ns");
	command->enqueue_ns = count(args, "enqueue_call_ns", UINT32_MAX);
	command->thread = (uint16_t)count(args, "host_thread", UINT16_MAX);
	command->id = count(args, "command_id", INT32_MAX);
	if (!command_on_host(command))
		command->local_size = (uint16_t)count(args, "local_size", UINT16_MAX);
	else if (json_object_get(args, "on_queue"))
		command->host_queue = (uint16_t)(count(args, "on_queue", HOST_LANE - 1) + 1);
	command->queue_mode = word(args, "queue_mode", queue_mode_names);
	command->flags = cell_flags(chrome_text(args, "flags")) |
			 (least_groups ? COMMAND_GROUPS_ESTIMATED : 0);
	if (command->flags & COMMAND_SPREAD)
		command->stream = (uint8_t)(count(args, "hidden_queue", STREAMS_MAX - 1) + 1);
	for (size_t i = 0; i < json_array_size(waits) && loaded->wait_count < INT32_MAX; i++) {
		const char *id = json_string_value(json_array_get(waits, i));

		loaded_trace_add_wait(loaded, command, id ? (uint32_t)strtoul(id, NULL, 10) : 0);
	}
}

json_t *chrome_args_of_segment(const struct segment *segment, const struct health *health,
			       bool complete)
{
	json_t *lines = json_array();
	char *text = NULL;
	size_t size = 0;
	FILE *stream = memory_stream(&text, &size);
	char clean[4 * PATH_SIZE];

	metadata_write_segment(segment, stream);
	metadata_write_health(health, &(struct health){0}, stream);
	fclose(stream);
	for (char *rest = text; *rest;) {
		text_clean(clean, sizeof(clean), strsep(&rest, "\n") + strlen("# "));
		json_array_append_new(lines, json_string(clean));
	}
	free(text);
	return json_pack("{s:I, s:b, s:o}", "segment", (json_int_t)segment->number, "complete",
			 complete, "facts", lines);
}

bool chrome_args_read_segment(const json_t *args, struct loaded_trace *loaded, uint32_t number,
			      struct error *error)
{
	struct loaded_segment *entry = &loaded->segments[number - 1];
	const json_t *lines = json_object_get(args, "facts");
	bool done = true;

	for (size_t i = 0; done && i < json_array_size(lines); i++) {
		const char *line = json_string_value(json_array_get(lines, i));
		char *value = strdup(line ? line : "");
		char *key = strsep(&value, "=");

		done = !value || metadata_read(key, value, &entry->segment, &entry->health, error);
		free(key);
	}
	loaded->program.trace->incomplete |= strcmp(chrome_text(args, "complete"), "false") == 0;
	entry->segment.records &= ~(unsigned)RECORDS_ACCESSES;
	return done;
}
