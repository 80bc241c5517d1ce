/* Follows a source's directives, and collects the lines that they leave active. */
#include "clgantt/watch/layer/source/source_reader.h"

#include <string.h>

/* The state of an open #if. One inside a skipped branch is done from the start. */
enum branch { BRANCH_ACTIVE, BRANCH_SOUGHT, BRANCH_DONE };

enum { OPTIONS_FILE, PROGRAM_FILE, FIRST_HEADER };

static bool is_active(const struct source_reader *reader)
{
	const struct number_list *branches = &reader->branches;

	return !branches->count || branches->each[branches->count - 1] == BRANCH_ACTIVE;
}

static enum branch try_branch(struct source_reader *reader, const struct token *directive)
{
	enum word word = directive->symbol;
	bool holds = true;

	if (word == WORD_IF || word == WORD_ELIF)
		holds = source_holds(reader, directive + 1);
	else if (word != WORD_ELSE)
		holds = source_is_defined(reader, directive[1]) == (word == WORD_IFDEF);
	return holds ? BRANCH_ACTIVE : BRANCH_SOUGHT;
}

/* False if the directive is no conditional. */
static bool follow_conditional(struct source_reader *reader, const struct token *directive)
{
	struct number_list *branches = &reader->branches;
	uint32_t word = directive->symbol;

	if (word == WORD_IF || word == WORD_IFDEF || word == WORD_IFNDEF) {
		enum branch branch =
			is_active(reader) ? try_branch(reader, directive) : BRANCH_DONE;

		SOURCE_PUSH(reader, *branches, branch);
		return true;
	}
	/* Only newer compilers know these. */
	if (word == WORD_ELIFDEF || word == WORD_ELIFNDEF)
		source_give_up(reader);
	if (word != WORD_ELIF && word != WORD_ELSE && word != WORD_ENDIF)
		return false;
	if (!branches->count)
		source_give_up(reader);

	uint32_t *branch = &branches->each[branches->count - 1];

	if (word == WORD_ENDIF)
		branches->count--;
	else
		*branch = *branch == BRANCH_SOUGHT ? try_branch(reader, directive) : BRANCH_DONE;
	return true;
}

/* A file is not entered while it is open, so one place in it is enough. */
static void enter_file(struct source_reader *reader, uint32_t number)
{
	struct lexed_file *file = &reader->files.each[number];

	source_spend(reader, reader->includes.count);
	for (size_t i = 0; i < reader->includes.count; i++)
		if (reader->includes.each[i] == number)
			source_give_up(reader);
	file->next = file->start;
	SOURCE_PUSH(reader, reader->includes, number);
}

/*
 * A file that the program did not hand over may redefine any word. It is not read from the disk,
 * where it may no longer be what the driver compiled, or has cached.
 */
static void include(struct source_reader *reader, const struct lexed_file *from,
		    const struct token *at, const struct token *end)
{
	for (; at < end; at++)
		source_add_scratch(reader, source_text(reader, *at),
				   source_symbol(reader, *at)->length);

	struct token quoted = source_take_scratch(reader);
	const char *name = source_text(reader, quoted);
	size_t length = source_symbol(reader, quoted)->length;
	/* A header in a folder looks in that folder first. */
	bool is_plain = length > 2 && (*name == '<' || (*name == '"' && !strchr(from->name, '/')));

	for (uint32_t i = FIRST_HEADER; is_plain && i < reader->files.count; i++) {
		const struct lexed_file *file = &reader->files.each[i];

		source_spend(reader, length);
		if (strncmp(file->name, name + 1, length - 2) != 0 || file->name[length - 2])
			continue;
		if (!file->is_once)
			enter_file(reader, i);
		return;
	}
	source_give_up(reader);
}

static void define(struct source_reader *reader, const struct token *directive,
		   const struct token *end)
{
	if (!source_symbol(reader, directive[1])->is_name)
		source_give_up(reader);
	source_expand(reader, &reader->unexpanded, &reader->code);

	struct meaning *meaning = &source_symbol(reader, directive[1])->meaning;

	meaning->macro = directive->symbol == WORD_DEFINE ? MACRO_DEFINED : MACRO_UNDEFINED;
	meaning->start = (uint32_t)(directive + 2 - reader->source.each);
	meaning->end = (uint32_t)(end - reader->source.each);
}

/* False at an #error: no kernel comes of a pass that meets one. */
static bool follow_directive(struct source_reader *reader, struct lexed_file *file,
			     const struct token *directive, const struct token *end)
{
	uint32_t word = directive->symbol;

	/* A macro's name before a directive and a parenthesis after it are no call. */
	source_append(reader, &reader->unexpanded, (struct token){WORD_NONE});
	if (follow_conditional(reader, directive) || !is_active(reader))
		return true;
	if (word == WORD_DEFINE || word == WORD_UNDEF)
		define(reader, directive, end);
	else if (word == WORD_INCLUDE)
		include(reader, file, directive + 1, end);
	else if (word == WORD_PRAGMA)
		file->is_once |= directive[1].symbol == WORD_ONCE;
	else if (source_symbol(reader, *directive)->is_name && word != WORD_ERROR &&
		 word != WORD_WARNING && word != WORD_LINE)
		source_give_up(reader);
	return word != WORD_ERROR;
}

static void begin_pass(struct source_reader *reader)
{
	source_spend(reader, reader->symbols.count + reader->files.count);
	for (size_t i = 0; i < reader->symbols.count; i++)
		reader->symbols.each[i].meaning = (struct meaning){MACRO_UNSEEN};
	for (size_t i = 0; i < reader->files.count; i++)
		reader->files.each[i].is_once = false;
	reader->symbols.each[WORD_VERSION].meaning.macro = MACRO_OF_DRIVER;
	reader->includes.count = reader->branches.count = 0;
	reader->unexpanded.count = reader->code.count = 0;
	enter_file(reader, PROGRAM_FILE);
	enter_file(reader, OPTIONS_FILE);
}

void source_preprocess(struct source_reader *reader)
{
	struct number_list *includes = &reader->includes;

	for (begin_pass(reader); includes->count;) {
		struct lexed_file *file = &reader->files.each[includes->each[includes->count - 1]];
		const struct token *at = reader->source.each + file->next;
		const struct token *end = at;

		if (at->symbol == WORD_NONE) {
			includes->count--;
			continue;
		}
		while (end->symbol != WORD_NEWLINE)
			end++;
		source_spend(reader, (size_t)(end - at) / 4 + 1);
		file->next += (uint32_t)(end - at) + 1;
		if (at->symbol != WORD_HASH) {
			for (; is_active(reader) && at < end; at++)
				source_append(reader, &reader->unexpanded, *at);
		} else if (!follow_directive(reader, file, at + 1, end)) {
			reader->code.count = 0;
			return;
		}
	}
	source_expand(reader, &reader->unexpanded, &reader->code);
}
