/* Finds the kernels in preprocessed OpenCL C, and what they do with each parameter. */
#include "clgantt/watch/layer/source/source_reader.h"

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

/* The place of the parenthesis after the kernel's name. `at` is that of its keyword. */
static size_t find_parameters(struct source_reader *reader, size_t at)
{
	for (;; at = source_skip(reader, at)) {
		enum word word = source_word_at(reader, at);

		if (word == WORD_SEMICOLON || word == WORD_OPEN_BRACE || word == WORD_OPEN)
			source_give_up(reader);
		if (source_word_at(reader, at + 1) != WORD_OPEN)
			continue;
		if (word != WORD_ATTRIBUTE && word != WORD_KERNEL_EXEC && word != WORD_VOID)
			return at + 1;
		at += word != WORD_VOID;
	}
}

static void read_parameters(struct source_reader *reader, const struct definition *kernel,
			    size_t count)
{
	const struct symbol *name = source_symbol_at(reader, kernel->parameters - 1);
	const char *text = reader->texts.each + name->text;
	size_t at = kernel->parameters;

	source_mark_parameters(reader, kernel, true);
	source_find_assignments(reader, kernel);
	for (size_t i = 0; i < count; i++) {
		size_t start = at + 1;

		at = source_end_of(reader, start, WORD_CLOSE);
		source_spend(reader, 64 + name->length);

		struct declarator parameter = source_parse(reader, start, at);
		struct declaration declared = declaration_of(parameter.type);

		if (declared.is_memory && declared.mode == ACCESS_MAY_WRITE &&
		    source_symbol(reader, parameter.name)->meaning.is_assigned)
			declared.mode = ACCESS_WRITE;
		declarations_add(&reader->found, declarations_key(text, count, i), declared);
	}
	source_mark_parameters(reader, kernel, false);
	declarations_add(&reader->found, declarations_key(text, count, count),
			 (struct declaration){.effects = name->meaning.effects});
}

/* A prototype counts as a definition does: the compiler has checked that they agree. */
static void read_kernel(struct source_reader *reader, const struct definition *kernel,
			size_t keyword)
{
	size_t open = find_parameters(reader, keyword);
	size_t count = 0;
	size_t at = open;

	for (; source_word_at(reader, at) != WORD_CLOSE; count++)
		at = source_end_of(reader, at + 1, WORD_CLOSE);

	enum word next = source_word_at(reader, at + 1);

	/* A second kernel in one declaration, or a name that was in truth a driver's macro. */
	if (open != kernel->parameters ||
	    (next != WORD_OPEN_BRACE && next != WORD_SEMICOLON && next != WORD_ATTRIBUTE))
		source_give_up(reader);
	if (at == open + 1 || (at == open + 2 && source_word_at(reader, open + 1) == WORD_VOID))
		count = 0;
	read_parameters(reader, kernel, count);
}

void source_find_kernels(struct source_reader *reader)
{
	for (size_t i = 0; i < reader->definitions.count; i++) {
		const struct definition *each = &reader->definitions.each[i];

		for (size_t at = each->start; at < (each->body ? each->body : each->end);
		     at = source_skip(reader, at)) {
			enum word word = source_word_at(reader, at);

			if (word == WORD_KERNEL || word == WORD_KERNEL_EXEC) {
				read_kernel(reader, each, at);
				break;
			}
		}
	}
}
