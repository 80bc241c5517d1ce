/* Decides the conditions of #if. What only the driver knows is guessed, both ways in turn. */
#include "clgantt/watch/layer/source/source_reader.h"

#include <stdlib.h>
#include <string.h>

/* Known values lie from 0 to INT32_MAX, where signed and unsigned arithmetic agree. */
enum { NOT_KNOWN = -1 };

static bool guess(struct source_reader *reader)
{
	if (reader->guesses_used == reader->guesses.count)
		SOURCE_PUSH(reader, reader->guesses, false);
	return reader->guesses.each[reader->guesses_used++];
}

bool source_next_guesses(struct source_reader *reader)
{
	struct number_list *guesses = &reader->guesses;

	reader->guesses_used = 0;
	while (guesses->count && guesses->each[guesses->count - 1])
		guesses->count--;
	if (guesses->count)
		guesses->each[guesses->count - 1] = true;
	return guesses->count;
}

/*
 * A driver may define reserved names, those of extensions and built-in functions, which are in
 * lower case, and the constants of OpenCL C. The last row is what drivers' own headers add.
 */
static bool may_be_drivers(const struct source_reader *reader, struct token token)
{
	/* clang-format off */
	static const char *const prefixes[] = {
		"_", "cl_", "CL_", "CLK_", "FP_", "FLT_", "DBL_", "HALF_", "M_", "CHAR_", "SCHAR_",
		"UCHAR_", "SHRT_", "USHRT_", "INT_", "UINT_", "LONG_", "ULONG_", "MAXFLOAT",
		"HUGE_VAL", "INFINITY", "NAN", "NULL", "ATOMIC_", "MAX_WORK_DIM",
		"POCL", "LLVM_", "CLANG_", "IMG_", "INTTYPE"};
	/* clang-format on */
	const struct symbol *symbol = source_symbol(reader, token);
	const char *name = source_text(reader, token);

	if (!symbol->is_name || symbol->meaning.macro != MACRO_UNSEEN)
		return symbol->meaning.macro == MACRO_OF_DRIVER;
	for (size_t i = 0; i < COUNT_OF(prefixes); i++)
		if (strncmp(name, prefixes[i], strlen(prefixes[i])) == 0)
			return true;
	while (*name && (*name < 'A' || *name > 'Z'))
		name++;
	return !*name;
}

bool source_is_defined(struct source_reader *reader, struct token name)
{
	struct symbol *symbol = source_symbol(reader, name);

	source_spend(reader, symbol->length);
	if (symbol->meaning.macro == MACRO_UNSEEN)
		symbol->meaning.macro = may_be_drivers(reader, name) && guess(reader)
						? MACRO_OF_DRIVER
						: MACRO_UNDEFINED;
	return symbol->meaning.macro != MACRO_UNDEFINED;
}

static int64_t value_of(struct source_reader *reader, struct token token)
{
	const char *text = source_text(reader, token);
	char *rest = NULL;

	source_spend(reader, source_symbol(reader, token)->length);
	if (source_symbol(reader, token)->is_name)
		return may_be_drivers(reader, token) ? NOT_KNOWN : 0;

	unsigned long long value = strtoull(text, &rest, 0);

	while (*rest && strchr("uUlL", *rest))
		rest++;
	return *rest || value > INT32_MAX ? NOT_KNOWN : (int64_t)value;
}

/* 0 for what is no operator. */
static int precedence_of(enum word word)
{
	static const uint8_t precedences[WORD_COUNT] = {
		[WORD_OR] = 1,      [WORD_AND] = 2,      [WORD_BIT_OR] = 3,   [WORD_BIT_XOR] = 4,
		[WORD_BIT_AND] = 5, [WORD_EQUAL] = 6,    [WORD_UNEQUAL] = 6,  [WORD_LESS] = 7,
		[WORD_GREATER] = 7, [WORD_AT_MOST] = 7,  [WORD_AT_LEAST] = 7, [WORD_LEFT] = 8,
		[WORD_RIGHT] = 8,   [WORD_PLUS] = 9,     [WORD_MINUS] = 9,    [WORD_STAR] = 10,
		[WORD_SLASH] = 10,  [WORD_PERCENT] = 10, [WORD_NOT] = 11};

	return precedences[word];
}

static int64_t calculate(enum word operation, int64_t a, int64_t b)
{
	if (operation == WORD_OR && (a > 0 || b > 0))
		return 1;
	if (operation == WORD_AND && (!a || !b))
		return 0;
	if (a == NOT_KNOWN || b == NOT_KNOWN)
		return NOT_KNOWN;
	/* clang-format off */
	switch (operation) {
	case WORD_OR: return 0;
	case WORD_AND: return 1;
	case WORD_NOT: return !b;
	case WORD_BIT_OR: return a | b;
	case WORD_BIT_XOR: return a ^ b;
	case WORD_BIT_AND: return a & b;
	case WORD_EQUAL: return a == b;
	case WORD_UNEQUAL: return a != b;
	case WORD_LESS: return a < b;
	case WORD_GREATER: return a > b;
	case WORD_AT_MOST: return a <= b;
	case WORD_AT_LEAST: return a >= b;
	case WORD_LEFT: return b < 32 ? a << b : NOT_KNOWN;
	case WORD_RIGHT: return b < 32 ? a >> b : NOT_KNOWN;
	case WORD_PLUS: return a + b;
	case WORD_MINUS: return a - b;
	case WORD_STAR: return a * b;
	case WORD_SLASH: return b ? a / b : NOT_KNOWN;
	default: return b ? a % b : NOT_KNOWN;
	}
	/* clang-format on */
}

/* Applies the waiting operators that bind at least this tightly, back to an open parenthesis. */
static void reduce(struct source_reader *reader, int precedence)
{
	while (reader->operator_count &&
	       precedence_of(reader->operators[reader->operator_count - 1]) >= precedence) {
		enum word operation = reader->operators[--reader->operator_count];
		int64_t b = reader->values[--reader->value_count];
		int64_t a = operation == WORD_NOT ? 0 : reader->values[--reader->value_count];
		int64_t result = calculate(operation, a, b);

		reader->values[reader->value_count++] =
			result < 0 || result > INT32_MAX ? NOT_KNOWN : result;
	}
}

/* By the shunting-yard method. Whatever else it meets, such as ?: or a sign, is not known. */
static int64_t evaluate(struct source_reader *reader, const struct token_list *tokens)
{
	bool wants_value = true;

	reader->value_count = reader->operator_count = 0;
	for (size_t i = 0; i < tokens->count; i++) {
		enum word word = source_symbol(reader, tokens->each[i])->word;
		bool is_prefix = word == WORD_OPEN || word == WORD_NOT;

		if (reader->operator_count + 1 == NESTING_MAX ||
		    wants_value != (is_prefix || (word != WORD_CLOSE && !precedence_of(word))))
			return NOT_KNOWN;
		if (is_prefix) {
			reader->operators[reader->operator_count++] = word;
		} else if (wants_value) {
			reader->values[reader->value_count++] = value_of(reader, tokens->each[i]);
			wants_value = false;
		} else if (word == WORD_CLOSE) {
			reduce(reader, 1);
			if (!reader->operator_count--)
				return NOT_KNOWN;
		} else {
			reduce(reader, precedence_of(word));
			reader->operators[reader->operator_count++] = word;
			wants_value = true;
		}
	}
	if (wants_value)
		return NOT_KNOWN;
	reduce(reader, 1);
	return reader->operator_count ? NOT_KNOWN : reader->values[0];
}

bool source_holds(struct source_reader *reader, const struct token *condition)
{
	for (const struct token *at = condition; at->symbol != WORD_NEWLINE; at++) {
		struct token token = *at;

		if (token.symbol == WORD_DEFINED) {
			bool is_enclosed = at[1].symbol == WORD_OPEN;

			at += 1 + is_enclosed;
			if (!source_symbol(reader, *at)->is_name ||
			    (is_enclosed && at[1].symbol != WORD_CLOSE))
				source_give_up(reader);
			token.symbol = source_is_defined(reader, *at) ? WORD_ONE : WORD_ZERO;
			at += is_enclosed;
		}
		source_append(reader, &reader->condition, token);
	}
	reader->expanded_condition.count = 0;
	source_expand(reader, &reader->condition, &reader->expanded_condition);

	int64_t value = evaluate(reader, &reader->expanded_condition);

	return value == NOT_KNOWN ? guess(reader) : value != 0;
}
