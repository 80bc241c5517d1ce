/* Reads a claim, looks up what it is about, and compares. */
#include "claims.h"

#include "clgantt/analysis/findings/findings.h"
#include "clgantt/base/text.h"
#include "facts.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define TOLERANCE 0.1

enum { WORD_SIZE = 96 };

/* Copies the text up to one of `ends`, and returns what follows that. */
static const char *take_word(char word[WORD_SIZE], const char *text, const char *ends)
{
	size_t length = strcspn(text, ends);

	text_format(word, WORD_SIZE, "%.*s", (int)length, text);
	return text + length + strspn(text + length, ends);
}

static const json_t *item_named(const json_t *list, const char *name)
{
	static const char *const keys[] = {"id", "name", "direction"};

	for (size_t i = 0; i < json_array_size(list); i++)
		for (size_t key = 0; key < COUNT_OF(keys); key++) {
			const json_t *item = json_array_get(list, i);
			const char *own = json_string_value(json_object_get(item, keys[key]));

			if (own && strcmp(own, name) == 0)
				return item;
		}
	return NULL;
}

const json_t *value_at(const json_t *root, const char *path)
{
	while (root && *path) {
		char key[WORD_SIZE];

		path = take_word(key, path, ".");
		root = !json_is_array(root)         ? json_object_get(root, key)
		       : *key >= '0' && *key <= '9' ? json_array_get(root, strtoul(key, NULL, 10))
						    : item_named(root, key);
	}
	return root;
}

const char *text_at(const json_t *root, const char *path)
{
	const char *text = json_string_value(value_at(root, path));

	return text ? text : "";
}

const char *claim_for_device(const char *claim)
{
	char word[WORD_SIZE];
	char fact[WORD_SIZE];
	const char *rest = take_word(fact, take_word(word, claim, " "), ": ");

	if (strcmp(word, "if") == 0)
		return fact_answer(fact) == FACT_YES ? rest : NULL;
	if (strcmp(word, "unless") == 0)
		return fact_answer(fact) == FACT_NO ? rest : NULL;
	return claim;
}

/* A misspelt id must not pass as a finding that is absent. */
static bool finding_is(const json_t *answers, const char *id, bool raised)
{
	if (finding_number(id) < FINDINGS_MAX)
		return (item_named(value_at(answers, "findings"), id) != NULL) == raised;
	fprintf(stderr, "test-device: no finding is called %s\n", id);
	return false;
}

static bool has_only_notes(const json_t *answers)
{
	for (unsigned id = 0; finding_kind_at(id); id++)
		if (finding_kind_at(id)->weight != WEIGHT_NOTE &&
		    finding_is(answers, finding_kind_at(id)->id, true))
			return false;
	return true;
}

static void format_value(char text[WORD_SIZE], const json_t *value, const char *path)
{
	if (json_is_number(value) && strstr(path, "_ns"))
		text_format(text, WORD_SIZE, "%.1fms", json_number_value(value) / (double)MS);
	else if (json_is_integer(value))
		text_format(text, WORD_SIZE, "%" JSON_INTEGER_FORMAT, json_integer_value(value));
	else if (json_is_real(value))
		text_format(text, WORD_SIZE, "%.2f", json_real_value(value));
	else if (json_is_string(value))
		text_format(text, WORD_SIZE, "%s", json_string_value(value));
	else
		text_format(text, WORD_SIZE, "%s", json_is_null(value) ? "null" : "missing");
}

static bool compare_numbers(double found, const char *relation, double wanted)
{
	if (strcmp(relation, "~") == 0)
		return fabs(found - wanted) <= TOLERANCE * wanted;
	if (strcmp(relation, ">=") == 0)
		return found >= wanted;
	if (strcmp(relation, "<=") == 0)
		return found <= wanted;
	return strcmp(relation, "=") == 0 && found == wanted;
}

static void check_figure(struct checked_claim *checked, const json_t *answers, const char *path,
			 const char *relation, const char *wanted)
{
	const json_t *value = value_at(answers, path);
	char shown[WORD_SIZE];
	char *end = NULL;
	double number = strtod(wanted, &end);

	if (strncmp(wanted, "own.", strlen("own.")) == 0) {
		const json_t *own = value_at(answers, wanted);

		number = own ? json_number_value(own) : NAN;
		format_value(shown, own, wanted);
		TEXT_SET(checked->expected, "%s %s %s", path, relation, shown);
	} else if (*end) {
		number = NAN;
	}
	format_value(shown, value, path);
	TEXT_SET(checked->found, "%s %s", path, shown);
	if (isnan(number))
		checked->holds = strcmp(relation, "=") == 0 && strcmp(shown, wanted) == 0;
	else
		checked->holds = json_is_number(value) &&
				 compare_numbers(json_number_value(value), relation, number);
}

/* A report pads its columns and wraps its lines. The caller frees the copy. */
static char *collapse_spaces(const char *text)
{
	char *copy = memory_zeroed(strlen(text) + 1, 1);

	for (char *to = copy; *text; to++) {
		size_t spaces = strspn(text, " \n");

		*to = *(spaces ? " " : text);
		text += MAX(spaces, 1);
	}
	return copy;
}

static void check_words(struct checked_claim *checked, const json_t *answers, const char *path,
			const char *words, bool wanted)
{
	const char *text = text_at(answers, path);
	char *flowed = collapse_spaces(text);

	checked->holds = *text && (strstr(flowed, words) != NULL) == wanted;
	free(flowed);
	if (checked->holds)
		TEXT_SET(checked->found, "%s \"%s\"", wanted ? "says" : "does not say", words);
	else
		TEXT_SET(checked->found, "%s \"%.*s\"", path, (int)strcspn(text, "\n"), text);
}

struct checked_claim claim_check(const char *claim, const json_t *answers)
{
	struct checked_claim checked = {0};
	char first[WORD_SIZE];
	char second[WORD_SIZE];
	const char *rest = take_word(second, take_word(first, claim, " "), " ");

	TEXT_SET(checked.expected, "%s", claim);
	if (!*second)
		checked.holds = finding_is(answers, first, true);
	else if (strcmp(claim, "no finding") == 0)
		checked.holds = has_only_notes(answers);
	else if (strcmp(first, "no") == 0)
		checked.holds = finding_is(answers, second, false);
	else if (strcmp(second, "has") == 0 || strcmp(second, "lacks") == 0)
		check_words(&checked, answers, first, rest, strcmp(second, "has") == 0);
	else
		check_figure(&checked, answers, first, second, rest);
	return checked;
}
