/*
 * Recognises the usual ways of assigning through a name. A write that it misses stays a possible
 * one, so it answers yes only where it is sure.
 */
#include "clgantt/watch/layer/source/source_reader.h"

#include <string.h>

static bool is_pair(const struct source_reader *reader, size_t at, enum word first,
		    enum word second)
{
	return source_word_at(reader, at) == first && source_word_at(reader, at + 1) == second;
}

static bool is_increment(const struct source_reader *reader, size_t at)
{
	return is_pair(reader, at, WORD_PLUS, WORD_PLUS) ||
	       is_pair(reader, at, WORD_MINUS, WORD_MINUS);
}

static bool ends_expression(enum word word)
{
	return word == WORD_SEMICOLON || word == WORD_CLOSE || word == WORD_CLOSE_BRACKET ||
	       word == WORD_COMMA;
}

static bool begins_statement(const struct source_reader *reader, size_t at)
{
	enum word before = source_word_at(reader, at - 1);

	return before == WORD_SEMICOLON || before == WORD_OPEN_BRACE ||
	       before == WORD_CLOSE_BRACE || before == WORD_CLOSE || before == WORD_ELSE ||
	       before == WORD_DO;
}

/* The tokens of += and its like are two. */
static bool is_assignment(const struct source_reader *reader, size_t at)
{
	enum word word = source_word_at(reader, at);

	return word == WORD_ASSIGN || (word >= WORD_BIT_OR && word <= WORD_PERCENT &&
				       source_word_at(reader, at + 1) == WORD_ASSIGN);
}

/* The place after any subscripts and members. */
static size_t skip_selectors(struct source_reader *reader, size_t at)
{
	for (;;) {
		if (source_word_at(reader, at) == WORD_OPEN_BRACKET)
			at = source_skip(reader, at);
		else if (source_word_at(reader, at) == WORD_DOT)
			at += 2;
		else if (is_pair(reader, at, WORD_MINUS, WORD_GREATER))
			at += 3;
		else
			return at;
	}
}

/* The number of the argument through which a built-in function writes, or -1. */
static int written_argument(const char *function)
{
	static const struct {
		const char *prefix;
		int argument;
	} writers[] = {{"atomic_load", -1},     {"atomic_work_item", -1},
		       {"atomic_", 0},          {"atom_", 0},
		       {"write_image", 0},      {"vstore", 2},
		       {"async_work_group_", 0}};

	for (size_t i = 0; i < COUNT_OF(writers); i++)
		if (strncmp(function, writers[i].prefix, strlen(writers[i].prefix)) == 0)
			return writers[i].argument;
	return -1;
}

/* If a built-in function that writes is called at `at`, the place of the name that it writes to. */
static size_t written_by_call(struct source_reader *reader, size_t at)
{
	const struct symbol *function = source_symbol_at(reader, at++);
	int argument = source_word_at(reader, at) == WORD_OPEN && !function->meaning.has_body
			       ? written_argument(reader->texts.each + function->text)
			       : -1;

	if (argument < 0)
		return 0;
	while (argument--)
		if (source_word_at(reader, at = source_end_of(reader, at + 1, WORD_CLOSE)) ==
		    WORD_CLOSE)
			return 0;
	if (source_word_at(reader, at + 1) == WORD_BIT_AND)
		return at + 2;
	return skip_selectors(reader, at + 2) == at + 2 ? at + 1 : 0;
}

bool source_is_assigned(struct source_reader *reader, size_t at, bool through)
{
	size_t end = skip_selectors(reader, at + 1);

	if (source_word_at(reader, at - 1) == WORD_STAR) {
		/* In *p++ = x and *p++; alike, it is the pointer that is incremented. */
		end += is_increment(reader, end) ? 2 : 0;
		return begins_statement(reader, at - 1) && is_assignment(reader, end);
	}
	if (is_pair(reader, at - 2, WORD_STAR, WORD_OPEN) &&
	    source_word_at(reader, at + 1) == WORD_PLUS)
		return begins_statement(reader, at - 2) &&
		       is_assignment(reader, source_skip(reader, at - 1));
	if (through && end == at + 1)
		return false;
	return is_assignment(reader, end) ||
	       (is_increment(reader, end) && ends_expression(source_word_at(reader, end + 2))) ||
	       (is_increment(reader, at - 2) && begins_statement(reader, at - 2));
}

/* Whether the name at `at` is a member's, or is being declared anew. */
static bool is_another(struct source_reader *reader, size_t at)
{
	const struct symbol *before = source_symbol_at(reader, at - 1);
	struct meaning *meaning = &source_symbol_at(reader, at)->meaning;
	bool follows_type = before->is_name && before->word != WORD_ELSE &&
			    before->word != WORD_DO && before->word != WORD_RETURN;
	/* After this, what is assigned through the name may be another argument. */
	bool is_repointed = source_word_at(reader, at + 1) == WORD_ASSIGN &&
			    !source_is_assigned(reader, at, true);

	if (before->word == WORD_DOT || is_pair(reader, at - 2, WORD_MINUS, WORD_GREATER))
		return true;
	return meaning->is_hidden |= follows_type || is_repointed;
}

void source_find_assignments(struct source_reader *reader, const struct definition *function)
{
	source_spend(reader, function->end - function->start);
	for (size_t at = function->body; at && at < function->end; at++) {
		struct meaning *meaning = &source_symbol_at(reader, at)->meaning;
		size_t written = written_by_call(reader, at);

		if (meaning->parameter && !is_another(reader, at))
			meaning->is_assigned |= source_is_assigned(reader, at, true);
		meaning = &source_symbol_at(reader, written)->meaning;
		if (written && meaning->parameter && !meaning->is_hidden)
			meaning->is_assigned = true;
	}
}
