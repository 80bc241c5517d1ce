#include "clgantt/analysis/archive.h"

#include "clgantt/base/text.h"

#include <stdlib.h>
#include <string.h>

struct session *archive_add(struct archive *archive, struct session *session)
{
	archive->sessions[archive->count++] = session;
	session->listener = archive->listener;
	return session;
}

void archive_listen(struct archive *archive, const struct listener *listener)
{
	archive->listener = listener;
	for (unsigned i = 0; i < archive->count; i++) {
		const struct stretch *stretch = history_current(&archive->sessions[i]->history);

		archive->sessions[i]->listener = listener;
		if (listener && stretch)
			listener->segment(listener->context, &stretch->segment);
	}
}

static void add_note(struct archive *archive, const char *note, bool caveat)
{
	for (unsigned i = 0; i < archive->note_count; i++)
		if (strcmp(archive->notes[i], note) == 0)
			return;
	if (archive->note_count == NOTES_MAX)
		return;
	archive->caveats[archive->note_count] = caveat;
	text_format(archive->notes[archive->note_count++], NOTE_SIZE, "%s", note);
}

void archive_note(struct archive *archive, const char *format, ...)
{
	char note[NOTE_SIZE];

	TEXT_VFORMAT(note, sizeof(note), format);
	add_note(archive, note, false);
}

void archive_caveat(struct archive *archive, const char *format, ...)
{
	char note[NOTE_SIZE];

	TEXT_VFORMAT(note, sizeof(note), format);
	add_note(archive, note, true);
}

/* The history takes each command into the very place, or an earlier one, that it is read from. */
static void adopt_device(struct archive *archive, const struct draft *draft, unsigned device)
{
	const struct part *first = NULL;
	uint64_t count = 0;

	for (const struct part *part = draft->parts; part < draft->parts + draft->part_count;
	     part++)
		if (part->device == device && part->count) {
			first = first ? first : part;
			count += part->count;
		}
	if (!first)
		return;

	struct session *session = archive_add(
		archive, session_over(draft->commands + first->first, count, &draft->names));

	for (const struct part *part = first; part < draft->parts + draft->part_count; part++) {
		if (part->device != device || !part->count)
			continue;
		session_open(session, &part->segment);
		session_note_health(session, &part->health);
		for (uint64_t i = part->first; i < part->first + part->count; i++)
			session_add(session, &draft->commands[i]);
	}
	session_close(session);
}

void archive_adopt(struct archive *archive, struct draft *draft)
{
	for (unsigned device = 0; device < draft->device_count; device++)
		adopt_device(archive, draft, device);
	for (unsigned i = 0; i < draft->note_count; i++)
		archive_note(archive, "%s", draft->notes[i]);
	archive->commands = draft->commands;
	draft->commands = NULL;
}

void archive_close(struct archive *archive)
{
	for (unsigned i = 0; i < archive->count; i++)
		session_close(archive->sessions[i]);
}

void archive_free(struct archive *archive)
{
	for (unsigned i = 0; i < archive->count; i++)
		session_free(archive->sessions[i]);
	free(archive->commands);
	*archive = (struct archive){0};
}

static int by_segment(const void *a, const void *b)
{
	uint32_t first = ((const struct listed_result *)a)->result->segment.number;
	uint32_t second = ((const struct listed_result *)b)->result->segment.number;

	return (first > second) - (first < second);
}

size_t archive_results(const struct archive *archive, struct listed_result **list)
{
	size_t count = 0;
	size_t capacity = 0;

	*list = NULL;
	for (unsigned i = 0; i < archive->count; i++)
		for (size_t at = 0; at < archive->sessions[i]->result_count; at++) {
			*list = memory_room(*list, count, &capacity, sizeof(**list));
			(*list)[count++] = (struct listed_result){
				archive->sessions[i], &archive->sessions[i]->results[at]};
		}
	if (count)
		qsort(*list, count, sizeof(**list), by_segment);
	return count;
}
