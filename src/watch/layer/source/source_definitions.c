/* Cuts preprocessed OpenCL C into its declarations of program scope. */
#include "clgantt/watch/layer/source/source_reader.h"

/* Whether a word and the parenthesis after it can stand anywhere in a declaration. */
static bool is_annotation(enum word word)
{
	return word == WORD_ATTRIBUTE || word == WORD_KERNEL_EXEC || word == WORD_PRAGMA_OPERATOR ||
	       word == WORD_ASM;
}

/* It ends with a semicolon, or with a function's body. */
static struct definition definition_at(struct source_reader *reader, size_t start)
{
	struct definition found = {start};
	bool has_value = false;
	size_t at = start;

	for (; at < reader->code.count && !found.body; at = source_skip(reader, at)) {
		enum word word = source_word_at(reader, at);
		bool is_call = source_word_at(reader, at + 1) == WORD_OPEN;

		if (word == WORD_SEMICOLON) {
			at++;
			break;
		}
		has_value |= word == WORD_ASSIGN;
		if (is_call && is_annotation(word))
			at++;
		else if (is_call && !has_value && source_is_plain_name(reader, at) &&
			 source_word_at(reader, at + 2) != WORD_STAR)
			found.parameters = ++at;
		else if (word == WORD_OPEN_BRACE && found.parameters)
			found.body = at;
		else
			found.parameters = 0;
	}
	found.end = at;
	return found;
}

/* Further names after a comma, and those of arrays and functions, stay unknown. */
static void read_typedef(struct source_reader *reader, size_t start)
{
	struct declarator declarator =
		source_parse(reader, start, source_end_of(reader, start, WORD_SEMICOLON));

	if (declarator.name.symbol && !declarator.is_array)
		source_symbol(reader, declarator.name)->meaning.type = declarator.type;
}

/* Whether what is declared is constant, after one more token. A star makes it a pointer. */
static bool stays_constant(const struct symbol *symbol, bool is_constant)
{
	const struct source_type *type = &symbol->meaning.type;

	if (symbol->word == WORD_STAR)
		return false;
	return is_constant || symbol->word == WORD_CONST || symbol->word == WORD_CONSTANT ||
	       symbol->word == WORD_SAMPLER ||
	       (!type->pointers && (type->is_const || type->space == WORD_CONSTANT));
}

/* Marks each name that may be a variable's, in what is neither a function nor a typedef. */
static void read_variables(struct source_reader *reader, const struct definition *definition)
{
	bool is_constant = false;
	bool is_pointer = false;

	for (size_t at = definition->start; at < definition->end;) {
		struct symbol *symbol = source_symbol_at(reader, at);
		enum word word = symbol->word;
		enum word before = source_word_at(reader, at - 1);
		enum word after = source_word_at(reader, at + 1);

		if (word == WORD_TYPEDEF)
			return;
		is_constant =
			stays_constant(symbol, is_constant && !(word == WORD_COMMA && is_pointer));
		is_pointer |= word == WORD_STAR;
		if (!is_constant && source_is_plain_name(reader, at) && after != WORD_STAR &&
		    !source_is_plain_name(reader, at + 1) && before != WORD_STRUCT &&
		    before != WORD_UNION && before != WORD_ENUM)
			symbol->meaning.is_variable = true;
		if (word == WORD_ASSIGN)
			at = source_end_of(reader, at, WORD_SEMICOLON);
		else if (word == WORD_OPEN || word == WORD_CLOSE)
			at++;
		else
			at = source_skip(reader, at + (is_annotation(word) && after == WORD_OPEN));
	}
}

static void read_function(struct source_reader *reader, const struct definition *function)
{
	struct meaning *meaning = &source_symbol_at(reader, function->parameters - 1)->meaning;
	unsigned index = 0;

	meaning->has_body = true;
	for (size_t at = function->parameters; source_word_at(reader, at) != WORD_CLOSE; index++) {
		size_t start = at + 1;

		at = source_end_of(reader, start, WORD_CLOSE);

		struct declarator parameter = source_parse(reader, start, at);

		if ((parameter.type.pointers || parameter.is_array) && !parameter.type.is_const)
			meaning->writable_parameters |= source_parameter_bit(index);
	}
}

void source_find_definitions(struct source_reader *reader)
{
	reader->definitions.count = 0;
	for (size_t at = 0; at < reader->code.count;) {
		struct definition found = definition_at(reader, at);

		if (source_word_at(reader, at) == WORD_TYPEDEF)
			read_typedef(reader, at + 1);
		else if (found.body)
			read_function(reader, &found);
		else if (!found.parameters)
			read_variables(reader, &found);
		SOURCE_PUSH(reader, reader->definitions, found);
		at = found.end;
	}
}

void source_mark_parameters(struct source_reader *reader, const struct definition *function,
			    bool on)
{
	for (size_t at = function->parameters;
	     function->body && source_word_at(reader, at) != WORD_CLOSE;) {
		size_t start = at + 1;

		at = source_end_of(reader, start, WORD_CLOSE);

		struct declarator parameter = source_parse(reader, start, at);
		struct meaning *meaning = &source_symbol(reader, parameter.name)->meaning;

		meaning->is_assigned = meaning->is_hidden = false;
		if (!on || !parameter.name.symbol)
			meaning->parameter = NO_PARAMETER;
		else if (parameter.type.pointers != 1)
			meaning->parameter = OTHER_PARAMETER;
		else
			meaning->parameter =
				parameter.type.is_const ? CONST_POINTER : WRITABLE_POINTER;
	}
}
