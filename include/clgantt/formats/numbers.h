/* Numbers as programs, people and spreadsheets print them. Each is read whole, or refused. */
#ifndef CLGANTT_FORMATS_NUMBERS_H
#define CLGANTT_FORMATS_NUMBERS_H

#include "clgantt/base/error.h"

/* How finely some times were printed. Zeroed, none has been seen. */
struct precision {
	int64_t finest_ns; /* the least that a last digit stood for */
	int digits;        /* the most significant digits that any had */
};

#define PRECISION_EXACT ((struct precision){1, 20})

/* Takes in a number with a decimal point, in units of 10^`unit_digits` ns. */
void precision_learn(struct precision *precision, const char *text, int unit_digits);
/* The finer of the two. */
struct precision precision_join(struct precision a, struct precision b);
/* What the last digit of such a time stood for; 0 if it is exact to the nanosecond. */
int64_t precision_step(struct precision precision, uint64_t time_ns);

/* How the numbers of one column are written. Zeroed, nothing is known. */
struct number_style {
	char mark;        /* the decimal mark, '.' or ','; 0 until a number shows or needs it */
	bool guessed;     /* no number has shown the mark */
	bool likes_comma; /* the table is of a kind that uses decimal commas */
	bool hexadecimal; /* even without 0x */
	unsigned surveyed, lettered, prefixed; /* all; hexadecimal without 0x; and with it */
	struct precision precision;            /* of the numbers read so far */
};

/* Takes in what a cell shows of its column's style, before any cell is read. */
void number_style_survey(struct number_style *style, const char *cell);
/* Ends the survey of columns of one clock. One that showed no style takes that of the others. */
void number_styles_settle(struct number_style *const *styles, size_t count);

/* The bytes of a space or an apostrophe that may stand between thousands; else 0. */
size_t cell_spacer_at(const char *at);

/* Whether it begins with 0x, or is long and has both digits and the letters a to f. */
bool cell_is_hexadecimal(const char *cell);

/* The quick way for nearly every cell: nothing but digits, and at most the 19 that always fit. */
bool cell_plain_number(const char *cell, uint64_t *value);

/*
 * A number in units of 10^`unit_digits` ns, as exact nanoseconds; a negative one wraps round. It is
 * refused if it is not in the style of its column.
 */
bool cell_number(const char *cell, int unit_digits, struct number_style *style, uint64_t *value,
		 struct error *error);

#endif
