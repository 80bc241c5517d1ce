/* Pairs a line's labels with its numbers, and finds the command's name, queue and id. */
#include "clgantt/formats/log/log_line.h"

#include "clgantt/base/id_map.h"
#include "clgantt/base/text.h"
#include "clgantt/formats/command_names.h"
#include "clgantt/formats/table/columns.h"

#include <ctype.h>
#include <string.h>

#define PREPOSITIONS " for of to "
#define ID_WORDS " id ev event event_id "

/* The words of one clause. The word at `end` can always be looked at. */
struct range {
	const struct log_word *first, *end;
};

static bool is_padding(const struct log_word *word)
{
	return word->type == WORD_FILLER || word->type == WORD_UNIT || word->type == WORD_INDEX;
}

/* The nearest word in that direction, skipping padding; NULL if there is none. */
static const struct log_word *neighbour(struct range line, const struct log_word *word, int step)
{
	while (step < 0 ? word > line.first : word + 1 < line.end)
		if (!is_padding(word += step))
			return word;
	return NULL;
}

/* "queued -> submit", "start to end" and "end - start" label durations, not moments. */
static bool is_length(struct range line, const struct log_word *label)
{
	for (int step = -1; step <= 1; step += 2) {
		const struct log_word *other = neighbour(line, label, step);
		bool joined = other && log_word_is(other, " to until minus ");

		other = joined ? neighbour(line, other, step) : other;
		if (other &&
		    (other->type == WORD_LABEL || (joined && log_word_is(other, " queue "))) &&
		    (joined || MAX(other, label)->after_dash))
			return true;
	}
	return false;
}

static bool is_label(struct range line, const struct log_word *word)
{
	return word->type == WORD_LABEL && !is_length(line, word);
}

static const struct log_word *number_beside(struct range line, const struct log_word *label,
					    int step)
{
	const struct log_word *number = neighbour(line, label, step);

	if (!number || number->type != WORD_NUMBER)
		return NULL;
	if (step > 0)
		return label->after_bracket && !number->after_colon && number->after_break ? NULL
											   : number;

	/* In "kernel 3 started", the 3 is not a time. */
	const struct log_word *earlier = neighbour(line, number, -1);
	bool counts = earlier && earlier->type == WORD_NAME && !number->after_colon &&
		      !number->after_break && !label->after_bracket && number[1].type != WORD_UNIT;

	return counts || label->after_break ? NULL : number;
}

static bool choose_pairing(struct range line, enum pairing *pairing, struct error *error)
{
	int labels = 0;
	int before = 0;
	int after = 0;
	int colons = 0;
	int brackets = 0;

	for (const struct log_word *word = line.first; word < line.end; word++)
		if (is_label(line, word)) {
			const struct log_word *next = number_beside(line, word, 1);
			bool has_earlier = number_beside(line, word, -1);

			labels++;
			before += next != NULL;
			colons += next && next->after_colon;
			after += has_earlier;
			brackets += has_earlier && word->after_bracket;
		}
	if (labels == 1 && !before && !brackets && line.first->type == WORD_NUMBER)
		*pairing = STAMPED_STATE;
	else if (!before && !after)
		*pairing = NO_PAIRS;
	else if (colons != brackets)
		*pairing = colons > brackets ? LABEL_THEN_NUMBER : NUMBER_THEN_LABEL;
	else if (before != after || labels == 1)
		*pairing = before >= after ? LABEL_THEN_NUMBER : NUMBER_THEN_LABEL;
	else
		return error_input(error,
				   "each label here could belong to the number before it or to the "
				   "one after it; write start=NUMBER, or NUMBER (start)");
	return true;
}

/* A unit after the number, else in or after the label, else before all the numbers of the line. */
static int unit_of(const struct log_word *label, const struct log_word *number, int line_unit)
{
	int unit = number[1].type == WORD_UNIT ? number[1].unit : label->unit;

	for (const struct log_word *word = label + 1; unit < 0 && is_padding(word); word++)
		unit = word->unit;
	return unit < 0 ? line_unit : unit;
}

/* The value in "queue 5", "queue: 0x55", "EV ID 1" or "name=work". */
static const char *value_after(const struct log_word *word, const char *keys)
{
	if (word->type != WORD_NAME || !log_word_is(word, keys))
		return NULL;

	const struct log_word *value = word + 1 + log_word_is(word + 1, " id ");
	bool is_number = value->type == WORD_NUMBER || value->type == WORD_HANDLE;

	return *value->text && !value->after_break && (is_number || value->after_colon)
		       ? value->text
		       : NULL;
}

static void take_attribute(const struct log_word *word, const struct log_word *first,
			   struct log_clause *clause)
{
	const char *queue = value_after(word, " queue q cq stream queue_id command_queue ");
	const char *device = value_after(word, " device dev gpu device_id ");
	bool owned = word > first && word[-1].type == WORD_NAME && !word->after_break &&
		     !word->after_dash && !word->after_bracket && log_word_is(word, " id ");
	const char *id = owned ? NULL : value_after(word, ID_WORDS);
	const struct log_word *name = word + 1;

	clause->queue = queue                               ? queue
			: command_name_is_queue(word->text) ? word->text
							    : clause->queue;
	/* In "GPU: 317341 (start)" the number is a time. */
	if (device && isdigit((unsigned char)*device) && strlen(device) <= 2)
		clause->device = device;
	else if (command_name_device_number(word->text))
		clause->device = command_name_device_number(word->text);
	if (id && clause->id && word->after_dash)
		clause->waiting_id = id;
	else if (id && !clause->id)
		clause->id = id;
	if (name->type == WORD_NAME && *name->text && !name->after_break &&
	    (name->after_colon ? log_word_is(word, " name kernel kernel_name ")
			       : log_word_is(word, " kernel ") && name[1].type != WORD_NUMBER &&
					 name[1].type != WORD_FILLER)) {
		TEXT_SET(clause->name, "%s", name->text);
		clause->is_named = true;
		clause->is_kernel |= !log_word_is(word, " name ");
	}
}

/* The length of the part of a word that can be a command's name. */
static int name_length(const struct log_word *word)
{
	if (word->type == WORD_NAME)
		return (int)strnlen(word->text, NAME_BYTES_MAX);
	return word->type == WORD_LABEL ? word->prefix : 0;
}

/* Such as "enqueue" in "(enqueue 20)". The number after `lead` is a time. */
static bool is_key(const struct log_word *word, struct range lead)
{
	const struct log_word *next = word + 1;

	return word->type == WORD_NAME && next < lead.end && !next->after_break &&
	       (next->type == WORD_HANDLE || next->type == WORD_NUMBER ||
		log_word_is(next, " id "));
}

/* A type of command may take up to three words, as in "host to device". */
static bool find_type(const struct log_word *word, char *phrase, size_t size,
		      struct command *command)
{
	for (int more = 1; !command_name_classify(phrase, command); more++) {
		if (more == 3 || !name_length(word + more))
			return false;
		text_append(phrase, size, " %.*s", name_length(word + more), word[more].text);
	}
	return true;
}

/*
 * The name is a type of command; or the word after "for"; or else the last word before the times
 * that is not the key of a value.
 */
static void take_name(const struct log_word *word, struct range lead, struct log_clause *clause)
{
	struct command command = {0};
	bool sounds_like_label = word->type == WORD_LABEL &&
				 (clause->pairing == NUMBER_THEN_LABEL ||
				  (clause->pairing == LABEL_THEN_NUMBER && word + 1 < lead.end));
	int length = sounds_like_label ? NAME_BYTES_MAX : name_length(word);
	bool introduced =
		clause->labels && word > lead.first && log_word_is(word - 1, PREPOSITIONS);
	char phrase[sizeof(clause->name)];

	if (!length || log_word_is(word, PREPOSITIONS))
		return;
	TEXT_SET(phrase, "%.*s", length, word->text);

	bool typed = find_type(word, phrase, sizeof(phrase), &command);

	clause->is_kernel |= typed && command.kind == COMMAND_KERNEL;
	if (clause->is_named || command_name_is_queue(word->text) ||
	    command_name_device_number(word->text) || (is_key(word, lead) && !typed))
		return;
	TEXT_SET(clause->name, "%.*s", typed ? NAME_BYTES_MAX : length,
		 typed ? phrase : word->text);
	clause->is_named = introduced || command.kind != COMMAND_KERNEL;
}

/* "host start: 100" and host_end are the host's times; "copy to host" is a command's name. */
static bool are_host_times(struct range lead)
{
	bool host = false;

	for (const struct log_word *word = lead.first; word < lead.end; word++) {
		if (log_word_is(word, " to from device gpu "))
			return false;
		host |= log_word_is(word, " host ") ||
			(word->type == WORD_LABEL && word->prefix == 4 &&
			 strncasecmp(word->text, "host", 4) == 0);
	}
	return host;
}

/* A number is part of the subject only right after a name. That leaves out the line's timestamp. */
static uint64_t add_to_subject(uint64_t subject, const struct log_word *word, struct range line)
{
	bool counted = word > line.first && word[-1].type == WORD_NAME;

	if (word->type == WORD_LABEL && (word->prefix || word->index)) {
		char prefix[UINT8_MAX + 1];

		TEXT_SET(prefix, "%.*s", word->prefix, word->text);
		return id_map_hash(id_map_hash(subject, prefix), word->index ? word->index : "");
	}
	return word->type == WORD_NAME || word->type == WORD_HANDLE ||
			       (word->type == WORD_NUMBER && counted)
		       ? id_map_hash(subject, word->text)
		       : subject;
}

/* The words before `lead_end` precede the times. They include the first label, as in E1Start. */
static void describe(struct range line, const struct log_word *lead_end, struct log_clause *clause)
{
	clause->on_host = are_host_times((struct range){line.first, lead_end});
	for (const struct log_word *word = line.first; word < line.end; word++)
		take_attribute(word, line.first, clause);
	for (const struct log_word *word = line.first; word < lead_end; word++) {
		take_name(word, (struct range){line.first, lead_end}, clause);
		clause->subject = add_to_subject(clause->subject, word, line);
	}
	if (clause->id)
		clause->subject = id_map_hash(clause->subject, clause->id);
}

/* A label that comes again, or has another name in it, begins the next command. */
static bool begins_another(const struct log_clause *clause, const struct log_word *first,
			   const struct log_word *label)
{
	return clause->labels & 1U << label->label ||
	       (first && label->prefix && first->prefix &&
		(label->prefix != first->prefix ||
		 strncmp(label->text, first->text, first->prefix) != 0));
}

/* NULL unless the word is a label with a time. */
static const struct log_word *number_of(struct range line, const struct log_word *word,
					enum pairing pairing)
{
	if (!is_label(line, word))
		return NULL;
	if (pairing == STAMPED_STATE)
		return line.first;
	return number_beside(line, word, pairing == LABEL_THEN_NUMBER ? 1 : -1);
}

/* As in "start: [100, 150]" and "start: 12 s 100 ms"; but not "start: 100, 64 groups". */
static bool has_more_numbers(struct range line, const struct log_word *number)
{
	const struct log_word *next = neighbour(line, number, 1);
	const struct log_word *beyond = next ? neighbour(line, next, 1) : NULL;

	return next && next->type == WORD_NUMBER && !next->after_bracket &&
	       (!beyond || beyond->type != WORD_NAME);
}

static const struct log_word *take_pairs(struct range line, enum pairing pairing,
					 struct log_clause *clause)
{
	const struct log_word *first = NULL;
	const struct log_word *lead_end = line.end;
	const struct log_word *last = line.first;
	int line_unit = UNIT_UNSTATED;

	for (const struct log_word *word = line.first; word < line.end; word++) {
		const struct log_word *number = number_of(line, word, pairing);

		if (!first && word->type == WORD_UNIT &&
		    (word->after_bracket || word[1].after_colon))
			line_unit = word->unit;
		if (!number)
			continue;
		if (begins_another(clause, first, word)) {
			line.end = last + 1;
			break;
		}
		if (!first && pairing != STAMPED_STATE)
			lead_end = pairing == LABEL_THEN_NUMBER ? word + 1 : number;
		first = first ? first : word;
		last = MAX(word, number) + (MAX(word, number)[1].type == WORD_UNIT);
		clause->times[word->label] =
			(struct log_time){number->text, unit_of(word, number, line_unit)};
		clause->labels |= 1U << word->label;
		clause->has_several_starts |= word->label == LABEL_START &&
					      pairing == LABEL_THEN_NUMBER &&
					      has_more_numbers(line, number);
	}
	/* As in "start 1.5 end 2.5 ms". */
	for (enum time_label label = 0; last->type == WORD_UNIT && label < LABEL_NONE; label++)
		if (clause->times[label].unit < 0)
			clause->times[label].unit = last->unit;
	describe(line, MIN(lead_end, line.end), clause);
	return line.end;
}

/* "Queue 1", "GPU0" or "Device 1: NAME". But "Queue: 1" may describe the command above it. */
static bool begins_section(struct range line)
{
	struct log_clause place = {0};
	const struct log_word *next = line.first + 1;

	take_attribute(line.first, line.first, &place);
	next += next < line.end && (next->type == WORD_NUMBER || next->type == WORD_HANDLE) &&
		!next->after_colon;
	return (place.queue || place.device) &&
	       (next == line.end || (next->after_colon && next->type == WORD_NAME));
}

bool log_line_read(const struct log_words *words, size_t *from, struct log_clause *clause,
		   struct error *error)
{
	struct range line = {words->each + *from, words->each + words->count};
	enum pairing pairing = *from ? clause->pairing : NO_PAIRS;

	if (!*from && !choose_pairing(line, &pairing, error))
		return false;
	*clause = (struct log_clause){.pairing = pairing};
	if (pairing == NO_PAIRS) {
		describe(line, line.end, clause);
		clause->begins_section = begins_section(line);
	}
	*from = pairing == NO_PAIRS ? words->count
				    : (size_t)(take_pairs(line, pairing, clause) - words->each);
	return true;
}
