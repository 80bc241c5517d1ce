/*
 * The parts of the reader of OpenCL C. It preprocesses a source, parses its kernels' heads, and
 * scans its functions for what they do. Where an #if depends on the driver, it makes one pass for
 * each way that the answers can fall, and keeps what all passes agree on. Nothing recurses: all
 * state is in one struct on the heap.
 */
#ifndef CLGANTT_WATCH_SOURCE_READER_H
#define CLGANTT_WATCH_SOURCE_READER_H

#include "clgantt/watch/layer/objects/declarations.h"

#include <setjmp.h>

/* clang-format off */
/* The tokens that the reader knows. A keyword means the same with two underscores before it. */
#define KEYWORDS(X) \
	X(KERNEL, "kernel") X(KERNEL_EXEC, "kernel_exec") X(GLOBAL, "global") X(LOCAL, "local") \
	X(CONSTANT, "constant") X(PRIVATE, "private") X(CONST, "const") X(VOLATILE, "volatile") \
	X(RESTRICT, "restrict") X(READ_ONLY, "read_only") X(WRITE_ONLY, "write_only") \
	X(READ_WRITE, "read_write") X(ATTRIBUTE, "attribute__")
#define OTHER_WORDS(X) \
	X(TYPEDEF, "typedef") X(STRUCT, "struct") X(UNION, "union") X(ENUM, "enum") X(VOID, "void") \
	X(SIGNED, "signed") X(UNSIGNED, "unsigned") X(INT, "int") X(SAMPLER, "sampler_t") \
	X(PIPE, "pipe") X(IF, "if") X(IFDEF, "ifdef") X(IFNDEF, "ifndef") X(ELIF, "elif") \
	X(ELIFDEF, "elifdef") X(ELIFNDEF, "elifndef") X(ELSE, "else") X(ENDIF, "endif") \
	X(DEFINE, "define") X(UNDEF, "undef") X(INCLUDE, "include") X(PRAGMA, "pragma") \
	X(ONCE, "once") X(ERROR, "error") X(WARNING, "warning") X(LINE, "line") \
	X(DEFINED, "defined") X(VA_ARGS, "__VA_ARGS__") X(VA_OPT, "__VA_OPT__") \
	X(VERSION, "__OPENCL_VERSION__") X(NEWLINE, "\n") X(STRING, "\"\"") X(ZERO, "0") \
	X(ONE, "1") X(HASH, "#") X(PASTE, "##") X(ELLIPSIS, "...") X(COMMA, ",") \
	X(SEMICOLON, ";") X(OPEN, "(") X(CLOSE, ")") X(OPEN_BRACE, "{") X(CLOSE_BRACE, "}") \
	X(OPEN_BRACKET, "[") X(CLOSE_BRACKET, "]") X(OR, "||") X(AND, "&&") X(BIT_OR, "|") \
	X(BIT_XOR, "^") X(BIT_AND, "&") X(EQUAL, "==") X(UNEQUAL, "!=") X(LESS, "<") \
	X(GREATER, ">") X(AT_MOST, "<=") X(AT_LEAST, ">=") X(LEFT, "<<") X(RIGHT, ">>") \
	X(PLUS, "+") X(MINUS, "-") X(STAR, "*") X(SLASH, "/") X(PERCENT, "%") X(NOT, "!") \
	X(ASSIGN, "=") X(DOT, ".") X(STATIC, "static") X(EXTERN, "extern") X(RETURN, "return") \
	X(DO, "do") X(PRAGMA_OPERATOR, "_Pragma") X(PRINTF, "printf") X(ASM, "asm") \
	X(ENQUEUE_KERNEL, "enqueue_kernel")
/* clang-format on */

/* Each is also the index of its symbol. WORD_NONE has no text. */
#define WORD_ID(id, text) WORD_##id,
enum word { WORD_NONE, KEYWORDS(WORD_ID) OTHER_WORDS(WORD_ID) WORD_COUNT };

/* A directive's name, such as `error`, and a built-in function's are ordinary names in code. */
static inline bool source_is_keyword(enum word word)
{
	return word && word != WORD_PRINTF && word != WORD_ENQUEUE_KERNEL &&
	       (word < WORD_IFDEF || word > WORD_DEFINED || word == WORD_ELSE);
}

struct token {
	uint32_t symbol;
	uint32_t flags; /* TOKEN_SPACED, and those of source_macros.c */
};

enum { TOKEN_SPACED = 1 };

/* For a pointer, all but `pointers` describe what it points to. */
struct source_type {
	enum { BASE_NONE, BASE_UNKNOWN, BASE_DATA, BASE_IMAGE } base;
	enum word space;
	unsigned pointers;
	bool is_const, is_written; /* the latter of an image */
	uint8_t bytes;
};

/* There is one for each distinct text of a token. */
struct symbol {
	uint32_t text, length; /* in the reader's `texts` */
	uint32_t chained;
	enum word word;
	bool is_name;
	struct meaning {
		enum { MACRO_UNSEEN, MACRO_UNDEFINED, MACRO_OF_DRIVER, MACRO_DEFINED } macro;
		uint32_t start, end; /* in `source`: what follows its name in the #define */
		bool is_expanding;
		struct source_type type; /* of a typedef */
		/* Of a function, a type or a variable of program scope. */
		uint8_t effects;
		bool is_variable, has_body, is_mentioned;
		uint32_t writable_parameters; /* of a function: see source_parameter_bit */
		/* The place of the last body that declared it as a pointer to const. */
		uint32_t const_pointer_in;
		/* In the function that is being scanned. */
		enum { NO_PARAMETER, OTHER_PARAMETER, CONST_POINTER, WRITABLE_POINTER } parameter;
		bool is_assigned, is_hidden; /* the latter by another declaration of its name */
	} meaning;                           /* in this pass */
};

#define LIST_OF(type)                                                                              \
	{                                                                                          \
		type *each; /* NOLINT(bugprone-macro-parentheses) */                               \
		size_t count, capacity;                                                            \
	}

struct token_list LIST_OF(struct token);
struct number_list LIST_OF(uint32_t);
struct character_list LIST_OF(char);

/* A source file, or the build's options as directives. Its tokens end with WORD_NONE. */
struct lexed_file {
	const char *name;
	uint32_t start, next; /* in `source` */
	bool is_once;
};

/* A declaration at program scope, by its places in `code`. */
struct definition {
	size_t start, end;
	size_t parameters, body; /* where they open; 0 if it has none */
};

/* A parameter or a typedef, as far as it has been parsed. */
struct declarator {
	struct source_type type;
	struct token name;
	bool wants_tag, is_array, has_attribute;
};

enum { SYMBOL_BUCKETS = 4096, NESTING_MAX = 256 };

struct source_reader {
	jmp_buf give_up;
	size_t steps, memory;
	struct declarations found;

	struct character_list texts, spliced, scratch;
	struct LIST_OF(struct symbol) symbols;
	uint32_t buckets[SYMBOL_BUCKETS];
	struct token_list source;
	struct LIST_OF(struct lexed_file) files;

	struct number_list includes, branches; /* the open files and #if groups */
	struct token_list unexpanded, code;    /* active lines, before and after expansion */

	struct token_list pending, arguments; /* `pending` is a stack: its last token is next */
	struct number_list argument_ends;

	struct LIST_OF(struct definition) definitions;

	struct token_list condition, expanded_condition;
	int64_t values[NESTING_MAX];
	enum word operators[NESTING_MAX];
	size_t value_count, operator_count;
	struct number_list guesses; /* this pass's answers to what only the driver knows */
	size_t guesses_used;
};

/* source_tokens.c */

/* Ends the reading, with all unknown. */
_Noreturn void source_give_up(struct source_reader *reader);
/* The array, with twice the capacity. */
void *source_grow(struct source_reader *reader, void *array, size_t *capacity, size_t size);

static inline void source_spend(struct source_reader *reader, size_t steps)
{
	if ((reader->steps += steps) > SOURCE_STEPS_MAX)
		source_give_up(reader);
}

/* The item must not be read from the list itself, which may move. */
#define SOURCE_PUSH(reader, list, ...)                                                             \
	((list).count == (list).capacity                                                           \
		 ? (void)((list).each = source_grow(reader, (list).each, &(list).capacity,         \
						    sizeof(*(list).each)))                         \
		 : (void)0,                                                                        \
	 (void)((list).each[(list).count++] = __VA_ARGS__))

static inline struct symbol *source_symbol(const struct source_reader *reader, struct token token)
{
	return &reader->symbols.each[token.symbol];
}

static inline const char *source_text(const struct source_reader *reader, struct token token)
{
	return reader->texts.each + source_symbol(reader, token)->text;
}

/* Of a place in `code`. Past either end it is WORD_NONE's. */
static inline struct symbol *source_symbol_at(const struct source_reader *reader, size_t at)
{
	return source_symbol(reader,
			     at < reader->code.count ? reader->code.each[at] : (struct token){0});
}

static inline enum word source_word_at(const struct source_reader *reader, size_t at)
{
	return source_symbol_at(reader, at)->word;
}

void source_append(struct source_reader *reader, struct token_list *list, struct token token);
void source_add_words(struct source_reader *reader);
void source_add_scratch(struct source_reader *reader, const char *text, size_t length);
/* The token whose text is in `scratch`, which is emptied. */
struct token source_take_scratch(struct source_reader *reader);
void source_lex(struct source_reader *reader, const struct source_file *file);

/* source_macros.c */

/* Empties `input`, and appends its expansion to `output`. */
void source_expand(struct source_reader *reader, struct token_list *input,
		   struct token_list *output);

/* source_conditions.c */

bool source_is_defined(struct source_reader *reader, struct token name);
/* Whether the condition of an #if holds in this pass. It ends with its line. */
bool source_holds(struct source_reader *reader, const struct token *condition);
/* Chooses the guesses of the next pass. False once all have been tried. */
bool source_next_guesses(struct source_reader *reader);

/* source_directives.c */

/* Makes one pass over the first file, which has the options, and the second. It fills `code`. */
void source_preprocess(struct source_reader *reader);

/* source_types.c */

/* The place after the token at `at`, or after the whole group if that token opens one. */
size_t source_skip(struct source_reader *reader, size_t at);
/* The place of the comma or the `last` word that ends a declarator. */
size_t source_end_of(struct source_reader *reader, size_t at, enum word last);
/* Its type has no base if it is not understood. */
struct declarator source_parse(struct source_reader *reader, size_t at, size_t end);
/* Whether it is a name other than a keyword or a type. */
bool source_is_plain_name(const struct source_reader *reader, size_t at);

/* source_definitions.c */

/* Cuts `code` into `definitions`, and notes the typedefs, functions and variables among them. */
void source_find_definitions(struct source_reader *reader);
/* Marks the names of a function's parameters as such, or takes the marks away. */
void source_mark_parameters(struct source_reader *reader, const struct definition *function,
			    bool on);

/* source_assignments.c */

/* Whether the name at `at` is assigned to there; `through` leaves out the name's own value. */
bool source_is_assigned(struct source_reader *reader, size_t at, bool through);
/* Sets `is_assigned` of the marked parameters. */
void source_find_assignments(struct source_reader *reader, const struct definition *function);

/* source_copies.c */

/* The last bit stands for all further parameters. */
static inline uint32_t source_parameter_bit(unsigned index)
{
	return UINT32_C(1) << MIN(index, 31);
}

/* Whether the name at `at` points to const, and is copied there to a pointer that can write. */
bool source_copy_drops_const(struct source_reader *reader, const struct definition *function,
			     size_t at);

/* source_effects.c */

/* Gives each name of `definitions` its effects. */
void source_find_effects(struct source_reader *reader);

/* source_kernels.c */

/* Adds the kernels of `code` to `found`. */
void source_find_kernels(struct source_reader *reader);

#endif
