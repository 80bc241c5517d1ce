/*
 * Compares what runs computed: their exit status, their output, and what they read back.
 *
 * Each result is a value in a series, such as the reads of one buffer at one call site, or the
 * words that follow "energy" in the output. A series is evidence only up to the first value on
 * which the runs as written disagree: from there on, chance could explain any agreement.
 */
#ifndef CLGANTT_TRY_RESULTS_H
#define CLGANTT_TRY_RESULTS_H

#include "clgantt/base/id_map.h"
#include "clgantt/trace/program_mode.h"

/* In the order in which a difference is worth telling. */
enum result_kind { RESULT_READ, RESULT_STATUS, RESULT_OUTPUT, RESULT_ERRORS, RESULT_KIND_COUNT };

struct result_value {
	uint64_t series;
	uint64_t value;  /* 0 if it is unknown; of a status, that plus 1 */
	uint64_t bytes;  /* of a read */
	uint32_t place;  /* of a read, its number in the run; of a word, its line; from 1 */
	uint16_t site;   /* of a read */
	bool fractional; /* a number with a point in it, as times have */
};

/* Of one run. Zeroed, it has none. */
struct run_results {
	struct result_list {
		/* A list that was cut short proves nothing by what it lacks. */
		enum { LIST_NOT_TAKEN, LIST_CUT_SHORT, LIST_WHOLE } extent;
		struct result_value *each;
		size_t count, capacity;
		const char *text; /* that its words are from */
	} lists[RESULT_KIND_COUNT];
};

void result_list_add(struct result_list *list, struct result_value value);
/*
 * Adds the words of a program's output. Numbers that are labelled as times or rates are all given
 * one value, since a schedule is meant to change those. The text must outlast the list.
 */
void result_list_add_words(struct result_list *list, const char *text);
void run_results_free(struct run_results *results);

enum { EXCERPT_SIZE = 160 };

enum agreement {
	AGREEMENT_UNKNOWN, /* too few runs, or no read was the same in all runs as written */
	AGREEMENT_SAME,
	AGREEMENT_LIKE_A_TIME, /* only fractions in the output differ, and every read is the same */
	AGREEMENT_DIFFERS_ONCE,
	AGREEMENT_DIFFERS
};

/* How a variant's results compare with those as written, and the first that differs. */
struct difference {
	enum agreement agreement;
	enum result_kind kind;
	struct result_value written, changed; /* zeroed if that run has no such result */
	char written_line[EXCERPT_SIZE], changed_line[EXCERPT_SIZE]; /* of the output */
};

/* Zeroed, it has seen no run. */
struct result_comparison {
	struct kind_comparison {
		struct id_map series;
		unsigned runs[PROGRAM_MODE_COUNT];
		bool first_is_whole;
		char *text;   /* of the first run */
		size_t count; /* of the first run's values */
	} kinds[RESULT_KIND_COUNT];
};

/* The first run must be one as written. */
void results_add(struct result_comparison *comparison, enum program_mode variant,
		 const struct run_results *results);
struct difference results_judge(const struct result_comparison *comparison,
				enum program_mode variant);
/* How many of the first run's results of this kind are evidence. */
size_t results_compared(const struct result_comparison *comparison, enum result_kind id);
void results_free(struct result_comparison *comparison);

#endif
