/*
 * Finds what each function may do beyond its parameters' declarations. A definition has the effects
 * of its own tokens, and those of every name in it. Scopes are ignored, which can only add effects.
 */
#include "clgantt/watch/layer/source/source_reader.h"

static bool is_qualifier(enum word word)
{
	return word == WORD_CONST || word == WORD_VOLATILE || word == WORD_RESTRICT ||
	       (word >= WORD_GLOBAL && word <= WORD_PRIVATE);
}

static size_t skip_qualifiers(const struct source_reader *reader, size_t at)
{
	while (is_qualifier(source_word_at(reader, at)))
		at++;
	return at;
}

/* Whether the token makes a type a pointer, unless it multiplies. */
static bool is_pointer_at(const struct source_reader *reader, size_t at)
{
	const struct symbol *symbol = source_symbol_at(reader, at);

	return symbol->word == WORD_STAR || symbol->meaning.type.pointers;
}

/* What a cast's operand points into: a parameter's memory, or else NO_PARAMETER. */
static int origin_of(struct source_reader *reader, size_t at, bool *is_address)
{
	for (;; at++) {
		enum word word = source_word_at(reader, at);
		bool ends_cast =
			source_word_at(reader, skip_qualifiers(reader, at + 1)) == WORD_CLOSE;

		source_spend(reader, 1);
		if (word == WORD_BIT_AND)
			*is_address = true;
		else if (source_is_plain_name(reader, at) ||
			 !(word == WORD_OPEN || word == WORD_CLOSE ||
			   (word == WORD_STAR && ends_cast) ||
			   source_symbol_at(reader, at)->is_name))
			break;
	}

	enum word next = source_word_at(reader, at + 1);
	bool selects = next == WORD_OPEN_BRACKET ||
		       (next == WORD_MINUS && source_word_at(reader, at + 2) == WORD_GREATER);

	return selects && !*is_address ? NO_PARAMETER
				       : (int)source_symbol_at(reader, at)->meaning.parameter;
}

/* `star` is the place of the type's last star, and `end` that after the type. */
static struct source_type pointer_type(struct source_reader *reader, size_t star, size_t end)
{
	size_t start = star;

	while (source_symbol_at(reader, start - 1)->is_name)
		start--;
	return source_parse(reader, start, end).type;
}

static unsigned effects_of_cast(struct source_reader *reader, size_t star, size_t close)
{
	struct source_type type = pointer_type(reader, star, close);
	bool is_address = false;
	int origin = origin_of(reader, close + 1, &is_address);

	if (type.space && type.space != WORD_GLOBAL)
		return 0;
	return (is_address || origin >= CONST_POINTER ? 0 : EFFECT_LOADS_POINTERS) |
	       (!type.is_const && (origin == CONST_POINTER ||
				   (origin != WRITABLE_POINTER && (type.space || !type.base)))
			? EFFECT_DROPS_CONST
			: 0);
}

/* Whether the declaration from `at` on, of a static or an extern name, is of a constant. */
static bool declares_constant(struct source_reader *reader, size_t at)
{
	bool is_constant = false;

	while (source_symbol_at(reader, at - 1)->is_name)
		at--;
	for (; source_symbol_at(reader, at)->is_name; at++) {
		source_spend(reader, 2);
		is_constant |= source_word_at(reader, at) == WORD_CONST ||
			       source_word_at(reader, at) == WORD_CONSTANT;
	}
	return is_constant && source_word_at(reader, at) != WORD_STAR;
}

static unsigned effects_of_name(struct source_reader *reader, size_t at, bool in_body)
{
	struct symbol *symbol = source_symbol_at(reader, at);
	struct meaning *meaning = &symbol->meaning;

	switch (symbol->word) {
	case WORD_PRINTF:
		return EFFECT_PRINTS;
	case WORD_ENQUEUE_KERNEL:
		return EFFECT_ENQUEUES;
	case WORD_ASM:
		return EFFECT_LOADS_POINTERS;
	case WORD_STATIC:
	case WORD_EXTERN:
		if (!in_body || declares_constant(reader, at))
			return 0;
		return EFFECT_USES_VARIABLES | (symbol->word == WORD_EXTERN ? EFFECT_CALLS_OUT : 0);
	default:
		break;
	}
	if (meaning->parameter || source_word_at(reader, at - 1) == WORD_DOT)
		return 0;
	meaning->is_mentioned = true;
	if (!meaning->is_variable)
		return meaning->effects;
	return meaning->effects | EFFECT_USES_VARIABLES |
	       (in_body && source_is_assigned(reader, at, false) ? EFFECT_ASSIGNS_VARIABLES : 0);
}

/* The end of the members, if a struct or a union is defined at `at`; else 0. */
static size_t end_of_members(struct source_reader *reader, size_t at)
{
	if (source_word_at(reader, at) != WORD_STRUCT && source_word_at(reader, at) != WORD_UNION)
		return 0;
	for (at++; source_word_at(reader, at) == WORD_ATTRIBUTE;)
		at = source_skip(reader, at + 1);
	at += source_symbol_at(reader, at)->is_name;
	return source_word_at(reader, at) == WORD_OPEN_BRACE ? source_skip(reader, at) : 0;
}

static unsigned effects_of(struct source_reader *reader, const struct definition *definition)
{
	bool is_data = !definition->parameters &&
		       source_word_at(reader, definition->start) != WORD_TYPEDEF;
	size_t members_end = 0;
	unsigned effects = 0;

	source_spend(reader, definition->end - definition->start);
	for (size_t at = definition->start; at < definition->end; at++) {
		bool in_body = definition->body && at > definition->body;

		if (at >= members_end)
			members_end = end_of_members(reader, at);
		if (source_symbol_at(reader, at)->is_name && at + 1 != definition->parameters)
			effects |= effects_of_name(reader, at, in_body) &
				   (at < members_end ? EFFECT_LOADS_POINTERS : ~0U);
		if (in_body && source_copy_drops_const(reader, definition, at))
			effects |= EFFECT_DROPS_CONST;
		if (!is_pointer_at(reader, at))
			continue;

		size_t next = skip_qualifiers(reader, at + 1);
		bool follows_type = source_word_at(reader, at) != WORD_STAR ||
				    source_symbol_at(reader, at - 1)->is_name ||
				    (!in_body && source_word_at(reader, at - 1) == WORD_OPEN);

		source_spend(reader, next - at);
		if (follows_type &&
		    (at < members_end || is_data || source_word_at(reader, next) == WORD_STAR))
			effects |= EFFECT_LOADS_POINTERS;
		else if (in_body && source_word_at(reader, next) == WORD_CLOSE)
			effects |= effects_of_cast(reader, at, next);
		else if (in_body && follows_type && source_is_plain_name(reader, next) &&
			 pointer_type(reader, at, next).is_const)
			source_symbol_at(reader, next)->meaning.const_pointer_in =
				(uint32_t)definition->body;
	}
	return effects;
}

/* Returns whether the name gained an effect after it was used, so that a new scan is needed. */
static bool add_effects(struct meaning *meaning, unsigned effects)
{
	bool is_news = effects & ~(unsigned)meaning->effects;

	meaning->effects |= (uint8_t)effects;
	return is_news && meaning->is_mentioned;
}

/* Whether a name outside braces may be one that is being declared, and not a type that is used. */
static bool names_declared(const struct source_reader *reader, size_t at)
{
	const struct symbol *symbol = source_symbol_at(reader, at);
	const struct symbol *next = source_symbol_at(reader, at + 1);

	return symbol->is_name && !source_is_keyword(symbol->word) && next->word != WORD_STAR &&
	       next->word != WORD_OPEN && (!next->is_name || next->word == WORD_ATTRIBUTE);
}

/* The effects go to a function's name, or to all the names that anything else may declare. */
static bool scan(struct source_reader *reader, const struct definition *definition)
{
	bool is_news = false;

	source_mark_parameters(reader, definition, true);

	unsigned effects = effects_of(reader, definition);

	source_mark_parameters(reader, definition, false);
	reader->found.effects |= (uint8_t)effects;
	if (definition->parameters) {
		struct meaning *function =
			&source_symbol_at(reader, definition->parameters - 1)->meaning;

		return add_effects(function,
				   function->has_body ? effects : effects | EFFECT_CALLS_OUT);
	}
	for (size_t at = definition->start; effects && at < definition->end;) {
		struct symbol *symbol = source_symbol_at(reader, at);

		if (names_declared(reader, at))
			is_news |= add_effects(&symbol->meaning, effects);
		at = symbol->word == WORD_OPEN || symbol->word == WORD_CLOSE
			     ? at + 1
			     : source_skip(reader, at);
	}
	return is_news;
}

void source_find_effects(struct source_reader *reader)
{
	for (bool is_news = true; is_news;) {
		is_news = false;
		for (size_t i = 0; i < reader->definitions.count; i++)
			is_news |= scan(reader, &reader->definitions.each[i]);
	}
}
