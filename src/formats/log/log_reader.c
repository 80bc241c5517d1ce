/* Gathers each command's times from the lines that share a subject. */
#include "clgantt/formats/readers.h"

#include "clgantt/base/id_map.h"
#include "clgantt/base/text.h"
#include "clgantt/formats/command_names.h"
#include "clgantt/formats/log/log_line.h"
#include "clgantt/formats/table/columns.h"
#include "clgantt/formats/table/table_layout.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define BIT(label) (1U << (label))
#define EARLY (BIT(LABEL_QUEUED) | BIT(LABEL_SUBMIT))
#define ENDS (BIT(LABEL_END) | BIT(LABEL_COMPLETE))

/* A file with no labelled time in its first bytes is given up, so that a refusal is quick. */
enum { SEARCHED_FILLS = 64 * MIB / (TEXT_BUFFER_BYTES - TEXT_LINE_MAX) };

enum { HEADING_WORDS_KEPT = 8 };

/* A command, as far as its lines have come. */
struct entry {
	uint64_t times[LABEL_NONE];
	uint64_t line;         /* its first */
	uint64_t queue_number; /* where "queue" has a number, which may be the QUEUED time */
	uint32_t lines;
	uint32_t place;       /* among the commands, from 1; 0 if it is none */
	uint32_t last_link;   /* plus 1 */
	uint16_t name, queue; /* each plus 1 */
	uint8_t labels, device;
	int16_t units[LABEL_NONE];
	bool is_kernel, faulty;
	bool displaced; /* it began while another of its subject had started and not ended */
};

/* A dependency: an entry waits for the entry with the id `awaited`. */
struct link {
	uint64_t awaited;
	uint32_t next; /* of the same entry, plus 1 */
};

struct reader {
	struct text_file *input;
	struct loaded_trace *loaded;
	struct log_words words;
	struct log_clause heading;                  /* the last line, if it had no time */
	uint64_t heading_words[HEADING_WORDS_KEPT]; /* a hash of each of its first */
	char section_queue[NAME_BYTES_MAX + 1], section_device[NAME_BYTES_MAX + 1];
	struct entry *entries;
	size_t count, capacity;
	size_t latest;                   /* the entry that was last added to, plus 1 */
	struct id_map by_subject, by_id; /* the latest entry of each, plus 1 */
	struct link *links;
	size_t link_count, link_capacity;
	struct names names, queues, devices;
	struct number_style styles[LABEL_NONE];
	unsigned labels; /* all that have been seen */
	uint64_t last_line;
	struct error fault;
	uint64_t fault_line;
};

static bool is_whole(unsigned labels)
{
	return labels & BIT(LABEL_START) && labels & ENDS;
}

/* A faulty number matters only if its line turns out to be a command's, so its error is kept. */
static bool read_times(struct reader *reader, const struct log_clause *clause,
		       uint64_t times[LABEL_NONE])
{
	if (clause->has_several_starts) {
		reader->fault_line = reader->input->line;
		return error_input(&reader->fault,
				   "the start has several numbers; give each command one start and "
				   "one end, each as one number");
	}
	for (enum time_label label = 0; label < LABEL_NONE; label++) {
		const struct log_time *time = &clause->times[label];
		int unit = time->unit < 0 ? MAX(reader->loaded->given_unit, 0) : time->unit;

		if (time->text && !cell_number(time->text, unit, &reader->styles[label],
					       &times[label], &reader->fault)) {
			reader->fault_line = reader->input->line;
			return false;
		}
	}
	return true;
}

/* A log may begin in mid-command, so times after an entry's end belong to another command. */
static bool fits(const struct entry *entry, unsigned labels, const uint64_t times[LABEL_NONE])
{
	if (entry->labels & labels || (is_whole(labels) && entry->labels & ~EARLY))
		return false;
	for (enum time_label label = 0; label < LABEL_END; label++)
		if (labels & BIT(label) && entry->labels & BIT(LABEL_END) &&
		    times[label] > entry->times[LABEL_END])
			return false;
	return true;
}

static bool describe(struct reader *reader, struct entry *entry, const struct log_clause *clause,
		     struct error *error)
{
	const char *queue = clause->queue;
	int name = *clause->name && (!entry->name || clause->is_named)
			   ? names_add(&reader->names, clause->name)
			   : entry->name - 1;
	int device = clause->device ? names_add(&reader->devices, clause->device) : -1;

	if (name < 0 && *clause->name)
		return error_past_limit(error, NAMES_MAX, "different names");
	if (device >= TRACE_DEVICES_MAX)
		return error_past_limit(error, TRACE_DEVICES_MAX, "devices");
	entry->name = (uint16_t)(name + 1);
	entry->device = device < 0 ? entry->device : (uint8_t)(device + 1);
	entry->is_kernel |= clause->is_kernel;
	if (queue && !queue[strspn(queue, "0123456789")])
		entry->queue_number = strtoull(queue, NULL, 10) + 1;
	else if (queue)
		entry->queue =
			(uint16_t)(MIN((unsigned)names_add(&reader->queues, queue), NAMES_MAX - 1) +
				   1);
	if (clause->id)
		*(size_t *)id_map_add(&reader->by_id, id_map_hash(0, clause->id)) =
			(size_t)(entry - reader->entries) + 1;
	return true;
}

static bool begin_entry(struct reader *reader, const struct entry *before, unsigned labels,
			struct error *error)
{
	struct entry entry = {.line = reader->input->line,
			      .displaced = before && before->labels & BIT(LABEL_START) &&
					   !(before->labels & ENDS)};

	if (before && before->displaced && labels & ENDS && !(labels & BIT(LABEL_START)))
		return error_input(
			error, "two commands of one name had started, and it is not clear which "
			       "of them ends here; print an id with each time, as in id=7");
	if (reader->count == LOADED_ROWS_MAX)
		return error_past_limit(error, LOADED_ROWS_MAX, "commands");
	reader->entries =
		memory_room(reader->entries, reader->count, &reader->capacity, sizeof(entry));
	reader->entries[reader->count++] = entry;
	reader->latest = reader->count;
	return true;
}

/* After "Op: write_buffer", the line "Op start: 100" names no other command. */
static bool is_under_heading(const struct reader *reader, const struct log_clause *clause)
{
	bool repeats_key = false;

	for (size_t i = 0; *reader->heading.name && i < HEADING_WORDS_KEPT; i++)
		repeats_key |= reader->heading_words[i] == id_map_hash(0, clause->name);
	return !clause->subject || repeats_key;
}

/* What the lines above say of a command. Its own lines then override that. */
static bool inherit(struct reader *reader, struct entry *entry, const struct log_clause *clause,
		    struct error *error)
{
	struct log_clause above =
		is_under_heading(reader, clause) ? reader->heading : (struct log_clause){0};

	above.queue = *reader->section_queue && !clause->queue ? reader->section_queue : NULL;
	above.device = *reader->section_device && !clause->device ? reader->section_device : NULL;
	return describe(reader, entry, &above, error);
}

/* A line without a subject goes on with the command before it, and a heading may name that. */
static bool take_times(struct reader *reader, const struct log_clause *clause, struct error *error)
{
	uint64_t times[LABEL_NONE] = {0};
	size_t *known = id_map_add(&reader->by_subject, clause->subject);

	reader->labels |= clause->labels;
	reader->latest = clause->subject ? *known : reader->latest;

	const struct entry *before = reader->latest ? &reader->entries[reader->latest - 1] : NULL;
	bool faulty = !read_times(reader, clause, times);
	bool begins = !before || !fits(before, clause->labels, times);

	if (begins && !begin_entry(reader, before, clause->labels, error))
		return false;
	*known = reader->latest;

	struct entry *entry = &reader->entries[reader->latest - 1];

	for (enum time_label label = 0; label < LABEL_NONE; label++)
		if (clause->labels & BIT(label)) {
			entry->times[label] = times[label];
			entry->units[label] = (int16_t)clause->times[label].unit;
		}
	entry->labels |= (uint8_t)clause->labels;
	entry->faulty |= faulty;
	if (entry->faulty && is_whole(entry->labels)) {
		*error = reader->fault;
		reader->input->line = reader->fault_line;
		return false;
	}
	entry->lines += reader->last_line != reader->input->line;
	reader->last_line = reader->input->line;
	return (!begins || inherit(reader, entry, clause, error)) &&
	       describe(reader, entry, clause, error);
}

static bool take_link(struct reader *reader, const struct log_clause *clause)
{
	const size_t *waiting = id_map_find(&reader->by_id, id_map_hash(0, clause->waiting_id));

	if (!waiting || reader->link_count == LOADED_ROWS_MAX)
		return false;

	struct entry *entry = &reader->entries[*waiting - 1];

	reader->links = memory_room(reader->links, reader->link_count, &reader->link_capacity,
				    sizeof(*reader->links));
	reader->links[reader->link_count++] =
		(struct link){id_map_hash(0, clause->id), entry->last_link};
	entry->last_link = (uint32_t)reader->link_count;
	return true;
}

static void begin_section(struct reader *reader, const struct log_clause *clause)
{
	if (clause->queue)
		TEXT_SET(reader->section_queue, "%s", clause->queue);
	if (clause->device)
		TEXT_SET(reader->section_device, "%s", clause->device);
	if (reader->count)
		loaded_trace_note(reader->loaded,
				  "%s: a line that only names a queue or a device is taken to head "
				  "the commands below it",
				  reader->loaded->path);
}

/* The next line overwrites the clause's texts, so the heading keeps no pointer to them. */
static void take_other(struct reader *reader, const struct log_clause *clause)
{
	if (!clause->waiting_id || !take_link(reader, clause))
		reader->loaded->reading.passed_over++;
	if (clause->begins_section)
		begin_section(reader, clause);
	reader->heading = (struct log_clause){.is_kernel = clause->is_kernel};
	if (clause->is_named)
		TEXT_SET(reader->heading.name, "%s", clause->name);
	for (size_t i = 0; clause->is_named && i < HEADING_WORDS_KEPT; i++)
		reader->heading_words[i] =
			i < reader->words.count ? id_map_hash(0, reader->words.each[i].text) : 0;
}

static bool take_line(struct reader *reader, const char *line, struct error *error)
{
	struct log_clause clause;

	log_words_split(&reader->words, line);
	for (size_t from = 0; from < reader->words.count;) {
		bool first = !from;

		if (!log_line_read(&reader->words, &from, &clause, error)) {
			reader->labels |= BIT(LABEL_START) | ENDS;
			return false;
		}
		clause.labels = clause.on_host ? 0 : clause.labels;
		if (clause.labels && !take_times(reader, &clause, error))
			return false;
		if (clause.labels)
			reader->heading = (struct log_clause){0};
		else if (first)
			take_other(reader, &clause);
	}
	return true;
}

static void survey_line(struct reader *reader, char *line)
{
	struct log_clause clause;
	struct error unused;

	text_file_make_plain(line);
	log_words_split(&reader->words, line);
	for (size_t from = 0;
	     from < reader->words.count && log_line_read(&reader->words, &from, &clause, &unused);)
		for (enum time_label label = 0; !clause.on_host && label < LABEL_NONE; label++)
			if (clause.times[label].text)
				number_style_survey(&reader->styles[label],
						    clause.times[label].text);
}

/* The times of one label are a column. Its style is decided from the lines that are at hand. */
static void settle_styles(struct reader *reader)
{
	const struct number_style *start = &reader->styles[LABEL_START];
	struct number_style *styles[LABEL_NONE];
	char *lines = text_file_peek(reader->input);

	for (char *rest = lines; rest;)
		survey_line(reader, strsep(&rest, "\r\n"));
	free(lines);
	for (enum time_label label = 0; label < LABEL_NONE; label++)
		styles[label] = &reader->styles[label];
	number_styles_settle(styles, LABEL_NONE);
	reader->words.hex_is_no_time = start->surveyed > start->prefixed;
	if (start->hexadecimal)
		loaded_trace_note(reader->loaded, "%s: its times are read as hexadecimal",
				  reader->loaded->path);
}

static bool read_lines(struct reader *reader, struct error *error)
{
	struct text_file *input = reader->input;
	char *line = NULL;

	while (reader->labels || input->fills < SEARCHED_FILLS) {
		if (!text_file_line(input, &line, error))
			return false;
		if (!line)
			break;
		if (!take_line(reader, line, error))
			return text_file_blame(input, error);
	}
	return true;
}

static bool add_command(struct reader *reader, struct entry *entry, struct error *error)
{
	struct loaded_trace *loaded = reader->loaded;
	struct command command = command_blank();
	int64_t *members[] = {&command.queued_ns, &command.submit_ns, &command.start_ns,
			      &command.end_ns};
	const char *name = entry->name ? reader->names.texts[entry->name - 1] : "kernel";
	char queue[NAME_BYTES_MAX + 1] = "";

	for (enum time_label label = 0; label < LABEL_NONE; label++)
		if (entry->labels & BIT(label))
			loaded_trace_unit(loaded, entry->units[label]);
	if (!(entry->labels & BIT(LABEL_END)))
		entry->times[LABEL_END] = entry->times[LABEL_COMPLETE];
	if (entry->queue_number && !(entry->labels & BIT(LABEL_QUEUED)) &&
	    table_layout_queue_is_time(entry->queue_number - 1, entry->times[LABEL_START]))
		entry->times[LABEL_QUEUED] = entry->queue_number - 1;
	else if (entry->queue_number)
		TEXT_SET(queue, "%" PRIu64, entry->queue_number - 1);
	if (entry->queue)
		TEXT_SET(queue, "%s", reader->queues.texts[entry->queue - 1]);
	for (enum time_label label = 0; label <= LABEL_END; label++) {
		bool zero_counts = entry->labels & BIT(label) &&
				   !loaded_trace_zero_is_missing(entry->times[LABEL_START],
								 entry->times[LABEL_END]);

		if ((entry->times[label] || zero_counts) &&
		    !loaded_trace_time(loaded, entry->times[label], members[label], error))
			return false;
	}
	if (!entry->is_kernel)
		command_name_classify(name, &command);
	command.segment = reader->devices.count > 1 ? entry->device + 1U : 1;
	entry->place = (uint32_t)loaded->count + 1;
	return loaded_trace_add(loaded, &command, name, queue, error);
}

static void add_links(const struct reader *reader)
{
	struct loaded_trace *loaded = reader->loaded;

	for (const struct entry *entry = reader->entries; entry < reader->entries + reader->count;
	     entry++)
		for (uint32_t link = entry->place ? entry->last_link : 0; link;
		     link = reader->links[link - 1].next) {
			const size_t *awaited =
				id_map_find(&reader->by_id, reader->links[link - 1].awaited);

			loaded_trace_add_wait(loaded, &loaded->commands[entry->place - 1],
					      awaited ? reader->entries[*awaited - 1].place : 0);
		}
}

/* The first segment is for commands without a device, or for all where there is only one. */
static bool add_segments(const struct reader *reader, struct error *error)
{
	for (size_t i = 0; i <= (reader->devices.count > 1 ? reader->devices.count : 0); i++) {
		struct loaded_segment *entry =
			loaded_trace_add_segment(reader->loaded, NULL, error);

		if (!entry)
			return false;
		if (i)
			TEXT_SET(entry->segment.device.name, "device %s",
				 reader->devices.texts[i - 1]);
	}
	return true;
}

/* "start: 0 end: 1024" among commands of four times is more likely a range than a command. */
static bool add_commands(struct reader *reader, struct error *error)
{
	struct loaded_trace *loaded = reader->loaded;
	const struct entry *model = NULL;
	uint64_t partial = 0;
	uint64_t first_partial = 0;

	for (struct entry *entry = reader->entries; entry < reader->entries + reader->count;
	     entry++) {
		reader->input->line = entry->line;
		if (!is_whole(entry->labels)) {
			first_partial = partial ? first_partial : entry->line;
			partial += MAX(entry->lines, 1);
			continue;
		}
		model = model ? model : entry;
		if (!(entry->labels & EARLY) != !(model->labels & EARLY)) {
			error_input(error,
				    "the times here have other labels than those of line %" PRIu64
				    ", so one of the two may be no command; remove that one",
				    model->line);
			return text_file_blame(reader->input, error);
		}
		if (!add_command(reader, entry, error))
			return text_file_blame(reader->input, error);
	}
	reader->input->line = first_partial;
	if (!model) {
		error_input(error,
			    "no command has both a start and an end; put them on one line, or "
			    "begin each of its lines with the same name or id");
		return text_file_blame(reader->input, error);
	}
	loaded->reading.passed_over += partial;
	if (partial)
		loaded_trace_note(
			loaded,
			"%s:%" PRIu64
			": lines with a time, left out for lack of a start or an end: %" PRIu64,
			loaded->path, first_partial, partial);
	return true;
}

bool log_read(struct text_file *input, struct loaded_trace *loaded, bool *recognised,
	      struct error *error)
{
	struct reader *reader = memory_zeroed(1, sizeof(*reader));

	reader->input = input;
	reader->loaded = loaded;
	reader->by_subject.value_size = reader->by_id.value_size = sizeof(size_t);
	loaded->reading.format = FORMAT_LOG;
	loaded->needs_ids = true;

	settle_styles(reader);

	bool done = read_lines(reader, error);

	loaded->moments = precision_join(reader->styles[LABEL_START].precision,
					 reader->styles[LABEL_END].precision);
	id_map_clear(&reader->by_subject);
	*recognised = is_whole(reader->labels);
	done = done && *recognised && add_segments(reader, error) && add_commands(reader, error);
	if (done) {
		add_links(reader);
		loaded_trace_spare_first_segment(loaded);
	}
	free(reader->entries);
	free(reader->links);
	id_map_clear(&reader->by_id);
	names_free(&reader->names);
	names_free(&reader->queues);
	names_free(&reader->devices);
	free(reader);
	return done;
}
