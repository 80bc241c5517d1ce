/* Parses the type and the name of a parameter or a typedef, in preprocessed OpenCL C. */
#include "clgantt/watch/layer/source/source_reader.h"

#include <string.h>

size_t source_skip(struct source_reader *reader, size_t at)
{
	int depth = 0;

	do {
		enum word word = source_word_at(reader, at);

		if (at++ >= reader->code.count)
			source_give_up(reader);
		source_spend(reader, 1);
		depth += word == WORD_OPEN || word == WORD_OPEN_BRACE || word == WORD_OPEN_BRACKET;
		depth -= word == WORD_CLOSE || word == WORD_CLOSE_BRACE ||
			 word == WORD_CLOSE_BRACKET;
	} while (depth > 0);
	return at;
}

size_t source_end_of(struct source_reader *reader, size_t at, enum word last)
{
	while (source_word_at(reader, at) != WORD_COMMA && source_word_at(reader, at) != last)
		at = source_skip(reader, at);
	return at;
}

static bool is_image(const char *name, size_t length)
{
	return length >= strlen("image1d_t") && strncmp(name, "image", 5) == 0 && name[5] >= '1' &&
	       name[5] <= '3' && name[6] == 'd' && strcmp(name + length - 2, "_t") == 0;
}

/* A qualifier beside a pointer's typedef applies to the pointer, not to what it points to. */
static bool add_typedef(struct source_type *type, struct source_type named)
{
	if (named.pointers && type->space)
		return false;
	if (!named.pointers) {
		named.space = type->space ? type->space : named.space;
		named.is_const |= type->is_const;
		named.is_written |= type->is_written;
	}
	*type = named;
	return true;
}

/* A name is part of the type or, after that, what is declared. */
static bool add_name(const struct source_reader *reader, struct declarator *declarator,
		     struct token token)
{
	const struct symbol *symbol = source_symbol(reader, token);
	const char *text = source_text(reader, token);
	struct source_type *type = &declarator->type;
	uint8_t bytes = declarations_type_bytes(text, symbol->length);
	enum word word = symbol->word;

	if (!symbol->is_name || word == WORD_PIPE || declarator->name.symbol)
		return false;
	if (declarator->wants_tag) {
		declarator->wants_tag = false;
	} else if (!type->base && symbol->meaning.type.base) {
		return add_typedef(type, symbol->meaning.type);
	} else if (bytes || word == WORD_SIGNED || word == WORD_UNSIGNED || word == WORD_VOID ||
		   word == WORD_SAMPLER) {
		if (type->base == BASE_UNKNOWN || type->pointers)
			return false;
		type->base = BASE_DATA;
		if (bytes && (word != WORD_INT || !type->bytes))
			type->bytes = bytes;
	} else if (!type->base) {
		type->base = is_image(text, symbol->length) ? BASE_IMAGE : BASE_UNKNOWN;
	} else {
		declarator->name = token;
	}
	return true;
}

/* False if the token makes the type one that is not understood. */
static bool add_token(const struct source_reader *reader, struct declarator *declarator, size_t at)
{
	struct source_type *type = &declarator->type;
	enum word word = source_word_at(reader, at);

	switch (word) {
	case WORD_CONST:
		type->is_const |= !type->pointers;
		return true;
	case WORD_GLOBAL:
	case WORD_CONSTANT:
	case WORD_LOCAL:
		type->space = word;
		return !type->pointers;
	case WORD_WRITE_ONLY:
	case WORD_READ_WRITE:
		type->is_written = true;
		return true;
	case WORD_PRIVATE:
	case WORD_READ_ONLY:
	case WORD_VOLATILE:
	case WORD_RESTRICT:
		return true;
	case WORD_STRUCT:
	case WORD_UNION:
	case WORD_ENUM:
		declarator->wants_tag = !type->base;
		type->base = BASE_DATA;
		return declarator->wants_tag;
	case WORD_OPEN_BRACE:
		declarator->wants_tag = false;
		return true;
	case WORD_OPEN_BRACKET:
	case WORD_STAR:
		declarator->is_array = word == WORD_OPEN_BRACKET;
		type->pointers++;
		return type->base;
	default:
		return add_name(reader, declarator, reader->code.each[at]);
	}
}

struct declarator source_parse(struct source_reader *reader, size_t at, size_t end)
{
	struct declarator declarator = {{BASE_NONE}};

	for (; at < end; at = source_skip(reader, at)) {
		source_spend(reader, 8);
		if (source_word_at(reader, at) == WORD_ATTRIBUTE &&
		    source_word_at(reader, at + 1) == WORD_OPEN) {
			declarator.has_attribute = true;
			at++;
		} else if (!add_token(reader, &declarator, at)) {
			return (struct declarator){{BASE_NONE}};
		}
	}
	/* An attribute can make it a vector. */
	declarator.type.bytes = declarator.has_attribute ? 0 : declarator.type.bytes;
	return declarator;
}

bool source_is_plain_name(const struct source_reader *reader, size_t at)
{
	const struct symbol *symbol = source_symbol_at(reader, at);

	return symbol->is_name && !source_is_keyword(symbol->word) && !symbol->meaning.type.base &&
	       !declarations_type_bytes(reader->texts.each + symbol->text, symbol->length);
}
