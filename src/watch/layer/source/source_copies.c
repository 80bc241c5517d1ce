/*
 * Finds a pointer to const that is copied to a pointer that can write. Compilers only warn of that,
 * and it needs no cast. Those with a cast are left to source_effects.c.
 */
#include "clgantt/watch/layer/source/source_reader.h"

static bool points_to_const(const struct source_reader *reader, const struct definition *function,
			    size_t at)
{
	const struct meaning *meaning = &source_symbol_at(reader, at)->meaning;

	return meaning->parameter == CONST_POINTER || meaning->const_pointer_in == function->body;
}

/* Whether the name stands for an address there, and not for what lies at one. */
static bool is_address(const struct source_reader *reader, size_t at)
{
	enum word before = source_word_at(reader, at - 1);
	enum word earlier = source_word_at(reader, at - 2);
	enum word next = source_word_at(reader, at + 1);

	if (before == WORD_BIT_AND)
		return earlier == WORD_OPEN || earlier == WORD_COMMA || earlier == WORD_ASSIGN;
	return before != WORD_STAR && before != WORD_DOT && before != WORD_CLOSE &&
	       next != WORD_OPEN_BRACKET && next != WORD_ASSIGN &&
	       !(next == WORD_MINUS && source_word_at(reader, at + 2) == WORD_GREATER);
}

/* The place of the token before `at`, or of the start of the group that this token closes. */
static size_t step_back(struct source_reader *reader, size_t at, size_t body)
{
	int depth = 0;

	do {
		enum word word = source_word_at(reader, --at);

		source_spend(reader, 1);
		depth += (word == WORD_CLOSE || word == WORD_CLOSE_BRACKET) -
			 (word == WORD_OPEN || word == WORD_OPEN_BRACKET);
	} while (depth > 0 && at > body);
	return at;
}

bool source_copy_drops_const(struct source_reader *reader, const struct definition *function,
			     size_t at)
{
	unsigned argument = 0;

	if (!points_to_const(reader, function, at) || !is_address(reader, at))
		return false;
	for (; at > function->body; at = step_back(reader, at, function->body)) {
		enum word word = source_word_at(reader, at - 1);
		const struct symbol *before = source_symbol_at(reader, at - 2);

		if (word == WORD_ASSIGN && !argument)
			return !points_to_const(reader, function, at - 2);
		if (word == WORD_OPEN && before->is_name)
			return before->meaning.writable_parameters & source_parameter_bit(argument);
		if (word == WORD_SEMICOLON || word == WORD_OPEN_BRACKET ||
		    word == WORD_CLOSE_BRACE ||
		    (word == WORD_OPEN &&
		     (before->word == WORD_STAR || before->word == WORD_CLOSE)))
			return false;
		argument = word == WORD_OPEN ? 0 : argument + (word == WORD_COMMA);
	}
	return false;
}
