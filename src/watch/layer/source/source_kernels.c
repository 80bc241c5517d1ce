/* Finds the typedefs and the kernels' parameters in preprocessed OpenCL C. */
#include "clgantt/watch/layer/source/source_reader.h"

#include <string.h>

/* A parameter or a typedef, as far as it has been parsed. */
struct declarator {
	struct source_type type;
	struct token name;
	bool wants_tag, is_array, has_attribute;
};

static enum word word_at(const struct source_reader *reader, size_t at)
{
	return at < reader->code.count ? source_symbol(reader, reader->code.each[at])->word
				       : WORD_NONE;
}

/* The place after the token at `at`, or after the whole group if that token opens one. */
static size_t skip(struct source_reader *reader, size_t at)
{
	int depth = 0;

	do {
		enum word word = word_at(reader, at);

		if (at++ >= reader->code.count)
			source_give_up(reader);
		source_spend(reader, 1);
		depth += word == WORD_OPEN || word == WORD_OPEN_BRACE || word == WORD_OPEN_BRACKET;
		depth -= word == WORD_CLOSE || word == WORD_CLOSE_BRACE ||
			 word == WORD_CLOSE_BRACKET;
	} while (depth > 0);
	return at;
}

/* The place of the comma or the `last` word that ends a declarator. */
static size_t end_of(struct source_reader *reader, size_t at, enum word last)
{
	while (word_at(reader, at) != WORD_COMMA && word_at(reader, at) != last)
		at = skip(reader, at);
	return at;
}

static bool is_image(const char *name, size_t length)
{
	return length >= strlen("image1d_t") && strncmp(name, "image", 5) == 0 && name[5] >= '1' &&
	       name[5] <= '3' && name[6] == 'd' && strcmp(name + length - 2, "_t") == 0;
}

/* A qualifier beside the name of a pointer's typedef is of the pointer, not of what it points to.
 */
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
	enum word word = word_at(reader, at);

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

/* Its type has no base if it is not understood. */
static struct declarator parse(struct source_reader *reader, size_t at, size_t end)
{
	struct declarator declarator = {{BASE_NONE}};

	for (; at < end; at = skip(reader, at)) {
		source_spend(reader, 8);
		if (word_at(reader, at) == WORD_ATTRIBUTE && word_at(reader, at + 1) == WORD_OPEN) {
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

/* A type that is not known may hide a pointer or a const, but cannot undo a const. */
static struct declaration declaration_of(struct source_type type)
{
	bool is_read = type.is_const || type.space == WORD_CONSTANT;

	if (type.base == BASE_IMAGE && !type.pointers)
		return (struct declaration){type.is_written ? ACCESS_MAY_WRITE : ACCESS_READ, true};
	if ((type.base == BASE_DATA && !type.pointers) ||
	    (type.pointers == 1 && type.space == WORD_LOCAL))
		return (struct declaration){ACCESS_MAY_WRITE, false};
	if (type.pointers != 1 || !type.space || (type.base != BASE_DATA && !is_read))
		return UNDECLARED;
	return (struct declaration){is_read ? ACCESS_READ : ACCESS_MAY_WRITE, true, type.bytes};
}

/* Further names after a comma, and those of arrays and functions, stay unknown. */
static void read_typedef(struct source_reader *reader, size_t start)
{
	struct declarator declarator = parse(reader, start, end_of(reader, start, WORD_SEMICOLON));

	if (declarator.name.symbol && !declarator.is_array)
		source_symbol(reader, declarator.name)->meaning.type = declarator.type;
}

/* The place of the parenthesis after the kernel's name. `at` is that of its keyword. */
static size_t find_parameters(struct source_reader *reader, size_t at)
{
	for (;; at = skip(reader, at)) {
		enum word word = word_at(reader, at);

		if (word == WORD_SEMICOLON || word == WORD_OPEN_BRACE || word == WORD_OPEN)
			source_give_up(reader);
		if (word_at(reader, at + 1) != WORD_OPEN)
			continue;
		if (word != WORD_ATTRIBUTE && word != WORD_KERNEL_EXEC && word != WORD_VOID)
			return at + 1;
		at += word != WORD_VOID;
	}
}

/* A prototype counts as a definition does: the compiler has checked that they agree. */
static size_t read_kernel(struct source_reader *reader, size_t keyword)
{
	size_t open = find_parameters(reader, keyword);
	struct token name = reader->code.each[open - 1];
	size_t count = 0;
	size_t at = open;

	for (; word_at(reader, at) != WORD_CLOSE; count++)
		at = end_of(reader, at + 1, WORD_CLOSE);
	/* A second kernel in one declaration, or a name that was in truth a driver's macro. */
	if (word_at(reader, at + 1) != WORD_OPEN_BRACE &&
	    word_at(reader, at + 1) != WORD_SEMICOLON && word_at(reader, at + 1) != WORD_ATTRIBUTE)
		source_give_up(reader);
	if (at == open + 1 || (at == open + 2 && word_at(reader, open + 1) == WORD_VOID))
		return at;
	at = open;
	for (size_t i = 0; i < count; i++) {
		size_t start = at + 1;

		at = end_of(reader, start, WORD_CLOSE);
		source_spend(reader, 64 + source_symbol(reader, name)->length);
		declarations_add(&reader->found,
				 declarations_key(source_text(reader, name), count, i),
				 declaration_of(parse(reader, start, at).type));
	}
	return at;
}

void source_find_kernels(struct source_reader *reader)
{
	bool begins_declaration = true;

	for (size_t at = 0; at < reader->code.count; at = skip(reader, at)) {
		enum word word = word_at(reader, at);

		if (word == WORD_TYPEDEF && begins_declaration)
			read_typedef(reader, at + 1);
		if (word == WORD_KERNEL || word == WORD_KERNEL_EXEC)
			at = read_kernel(reader, at);
		begins_declaration = word == WORD_SEMICOLON || word == WORD_OPEN_BRACE;
	}
}
