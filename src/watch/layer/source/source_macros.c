/*
 * Expands macros as C does, with a stack in place of recursion. A call is replaced in two rounds.
 * In the first, its body goes to the output as it is, while its arguments are expanded on the way.
 * Then all that is taken back from the output, pasted, and scanned again with the macro disabled.
 */
#include "clgantt/watch/layer/source/source_reader.h"

enum {
	NEVER_EXPANDS = 2, /* it named a macro inside that macro's own expansion */
	COPIED = 4,        /* it is not expanded in the first round */
	PASTES = 8,        /* a ## of the body */
	/* Marks, whose symbol is the macro. */
	BODY_START = 16, /* in the output */
	FIRST_ROUND_END = 32,
	SECOND_ROUND_END = 64,
};

/* The tokens of a #define. An object-like macro has no parameters. */
struct macro {
	const struct token *parameters, *body, *end;
	size_t parameter_count;
	bool is_variadic;
};

static struct macro macro_of(struct source_reader *reader, struct token name)
{
	const struct meaning *meaning = &source_symbol(reader, name)->meaning;
	const struct token *at = reader->source.each + meaning->start;
	struct macro macro = {NULL, at, reader->source.each + meaning->end};

	if (at->symbol != WORD_OPEN || at->flags & TOKEN_SPACED)
		return macro;
	for (macro.parameters = ++at; at->symbol != WORD_CLOSE; at++) {
		if (at == macro.end)
			source_give_up(reader);
		macro.parameter_count +=
			(size_t)(at == macro.parameters) + (at->symbol == WORD_COMMA);
		macro.is_variadic |= at->symbol == WORD_ELLIPSIS;
	}
	source_spend(reader, (size_t)(at - macro.parameters));
	macro.body = at + 1;
	return macro;
}

/* The number of the parameter that the token names, or -1. */
static int parameter_of(struct source_reader *reader, const struct macro *macro, struct token token)
{
	int number = 0;

	if (!macro->parameters || !source_symbol(reader, token)->is_name)
		return -1;
	if (token.symbol == WORD_VA_OPT)
		source_give_up(reader);
	source_spend(reader, (size_t)(macro->body - macro->parameters) / 4);
	for (const struct token *at = macro->parameters; at < macro->body; at++) {
		if (at->symbol == token.symbol ||
		    (at->symbol == WORD_ELLIPSIS && token.symbol == WORD_VA_ARGS))
			return number;
		number += at->symbol == WORD_COMMA;
	}
	return -1;
}

/* The next pending token, after enabling the macros that end before it. NULL if there is none. */
static const struct token *peek(struct source_reader *reader)
{
	for (struct token_list *pending = &reader->pending; pending->count; pending->count--) {
		struct token *next = &pending->each[pending->count - 1];
		struct meaning *meaning = &source_symbol(reader, *next)->meaning;

		if (!(next->flags & SECOND_ROUND_END)) {
			if (meaning->is_expanding && !(next->flags & COPIED))
				next->flags |= NEVER_EXPANDS;
			return next;
		}
		meaning->is_expanding = false;
	}
	return NULL;
}

/* Takes a call's arguments off the stack. False if the macro's name is not followed by any. */
static bool take_arguments(struct source_reader *reader, const struct macro *macro)
{
	const struct token *next = peek(reader);
	struct number_list *ends = &reader->argument_ends;

	if (!next || next->symbol != WORD_OPEN || next->flags & COPIED)
		return false;
	reader->pending.count--;
	reader->arguments.count = ends->count = 0;
	for (int depth = 1; depth; reader->pending.count--) {
		if (!(next = peek(reader)) || next->flags & (COPIED | FIRST_ROUND_END))
			source_give_up(reader);
		depth += (next->symbol == WORD_OPEN) - (next->symbol == WORD_CLOSE);

		bool takes_rest = macro->is_variadic && ends->count + 1 == macro->parameter_count;

		if (!depth || (depth == 1 && next->symbol == WORD_COMMA && !takes_rest))
			SOURCE_PUSH(reader, *ends, (uint32_t)reader->arguments.count);
		else if (next->symbol != WORD_NONE)
			source_append(reader, &reader->arguments, *next);
	}
	while (ends->count < macro->parameter_count)
		SOURCE_PUSH(reader, *ends, (uint32_t)reader->arguments.count);
	return true;
}

/* An empty token ends the argument, so that no call in it reaches beyond it. */
static void push_argument(struct source_reader *reader, int number, bool is_pasted)
{
	uint32_t start = number ? reader->argument_ends.each[number - 1] : 0;
	uint32_t end = reader->argument_ends.each[number];

	if (!is_pasted || start == end)
		source_append(reader, &reader->pending, (struct token){WORD_NONE, COPIED});
	while (end > start) {
		struct token token = reader->arguments.each[--end];

		token.flags |= is_pasted ? COPIED : 0;
		source_append(reader, &reader->pending, token);
	}
}

static void begin_first_round(struct source_reader *reader, struct token name,
			      const struct macro *macro, struct token_list *output)
{
	source_append(reader, output, (struct token){name.symbol, BODY_START});
	source_append(reader, &reader->pending, (struct token){name.symbol, FIRST_ROUND_END});
	for (const struct token *at = macro->end - 1; at >= macro->body; at--) {
		int number = parameter_of(reader, macro, *at);
		uint32_t before = at > macro->body ? at[-1].symbol : WORD_NONE;
		struct token copy = {at->symbol, COPIED | (at->symbol == WORD_PASTE ? PASTES : 0)};

		if (number < 0) {
			source_append(reader, &reader->pending, copy);
		} else if (before == WORD_HASH) {
			source_append(reader, &reader->pending,
				      (struct token){WORD_STRING, COPIED});
			at--;
		} else {
			push_argument(reader, number,
				      before == WORD_PASTE || at[1].symbol == WORD_PASTE);
		}
	}
}

/* Pastes `left` to the token on top of the stack. */
static void paste(struct source_reader *reader, struct token left)
{
	struct token *right = &reader->pending.each[reader->pending.count - 1];

	/* In GNU C, ", ##" drops the comma before no arguments. Compilers differ in that. */
	if (right->flags & SECOND_ROUND_END || (left.symbol == WORD_COMMA && !right->symbol))
		source_give_up(reader);
	if (left.symbol == WORD_COMMA) {
		source_append(reader, &reader->pending, left);
	} else if (!right->symbol) {
		*right = left;
	} else if (left.symbol) {
		source_add_scratch(reader, source_text(reader, left),
				   source_symbol(reader, left)->length);
		source_add_scratch(reader, source_text(reader, *right),
				   source_symbol(reader, *right)->length);
		*right = source_take_scratch(reader);
	}
}

static void begin_second_round(struct source_reader *reader, struct token name,
			       struct token_list *output)
{
	struct token_list *pending = &reader->pending;
	struct token token;
	bool pastes = false;

	source_symbol(reader, name)->meaning.is_expanding = true;
	source_append(reader, pending, (struct token){name.symbol, SECOND_ROUND_END});
	while (!((token = output->each[--output->count]).flags & BODY_START)) {
		/* An empty token has done its job unless it is pasted. */
		if (!pastes && !(token.flags & PASTES) && !pending->each[pending->count - 1].symbol)
			pending->count--;
		if (pastes && !(token.flags & PASTES))
			paste(reader, token);
		else if (!(token.flags & PASTES))
			source_append(reader, pending, token);
		pastes = token.flags & PASTES;
	}
	if (!pending->each[pending->count - 1].symbol)
		pending->count--;
}

void source_expand(struct source_reader *reader, struct token_list *input,
		   struct token_list *output)
{
	while (input->count)
		source_append(reader, &reader->pending, input->each[--input->count]);
	while (peek(reader)) {
		struct token token = reader->pending.each[--reader->pending.count];

		if (token.flags & FIRST_ROUND_END) {
			begin_second_round(reader, token, output);
			continue;
		}
		if (!(token.flags & (COPIED | NEVER_EXPANDS)) &&
		    source_symbol(reader, token)->meaning.macro == MACRO_DEFINED) {
			struct macro macro = macro_of(reader, token);

			if (!macro.parameters || take_arguments(reader, &macro)) {
				begin_first_round(reader, token, &macro, output);
				continue;
			}
		}
		if (token.symbol || token.flags & COPIED)
			source_append(
				reader, output,
				(struct token){token.symbol, token.flags & ~(uint32_t)COPIED});
	}
}
