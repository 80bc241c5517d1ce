/* Reads a number in the style of its column, and notes how finely it was printed. */
#include "clgantt/formats/numbers.h"

#include "clgantt/formats/table/columns.h"

#include <ctype.h>
#include <endian.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#define DIGITS "0123456789"
#define HEX_DIGITS DIGITS "abcdefABCDEF"

enum {
	DIGITS_MAX = 64,
	/* printf's %g and C++'s streams print six, less any zeros at the end. */
	SIGNIFICANT_LEAST = 6,
	/* Anything shorter that lacks 0x is more likely a word, or a slip of the finger. */
	HEX_DIGITS_LEAST = 6
};

/* A number taken apart. */
struct decimal {
	char digits[DIGITS_MAX];
	int count;
	struct {
		char kind; /* a point, a comma, or a blank for any spacer */
		int place; /* the digits before it */
	} separators[DIGITS_MAX];
	int separator_count;
	bool has_exponent;
	int exponent;
	int unit; /* that follows it; else UNIT_UNSTATED */
};

size_t cell_spacer_at(const char *at)
{
	static const char *const spacers[] = {" ", "'", "\xc2\xa0", "\xe2\x80\xaf"};

	for (size_t i = 0; i < COUNT_OF(spacers); i++)
		if (strncmp(at, spacers[i], strlen(spacers[i])) == 0)
			return strlen(spacers[i]);
	return 0;
}

static const char *scan_digits(const char *at, struct decimal *number)
{
	while (number->count + 1 < DIGITS_MAX && number->separator_count < DIGITS_MAX) {
		if (isdigit((unsigned char)*at)) {
			number->digits[number->count++] = *at++;
			continue;
		}

		size_t space = cell_spacer_at(at);

		if (*at != '.' && *at != ',' && !(space && strspn(at + space, DIGITS) == 3))
			break;
		number->separators[number->separator_count].kind = (char)(space ? ' ' : *at);
		number->separators[number->separator_count++].place = number->count;
		at += MAX(space, 1);
	}
	number->digits[number->count] = '\0';
	return at;
}

/* False unless the whole cell is a number, with or without a unit. */
static bool scan(const char *cell, struct decimal *number)
{
	*number = (struct decimal){.unit = UNIT_UNSTATED};

	const char *rest = scan_digits(cell + (*cell == '-' || *cell == '+'), number);

	number->has_exponent = (*rest == 'e' || *rest == 'E') &&
			       isdigit((unsigned char)rest[1 + (rest[1] == '+' || rest[1] == '-')]);
	if (number->has_exponent) {
		char *end = NULL;
		long exponent = strtol(rest + 1, &end, 10);

		if (exponent < -99 || exponent > 99)
			return false;
		number->exponent = (int)exponent;
		rest = end;
	}
	rest += *rest == ' ';
	if (*rest)
		number->unit = cell_unit_named(rest, strlen(rest));
	return number->count && (!*rest || number->unit >= 0);
}

/* How many digits precede the decimal `mark`; -1 if the other separators do not part thousands. */
static int whole_digits(const struct decimal *number, char mark)
{
	int groups = number->separator_count;
	int whole = groups && number->separators[groups - 1].kind == mark
			    ? number->separators[--groups].place
			    : number->count;

	for (int i = 0; i < groups; i++)
		if (number->separators[i].kind == mark ||
		    number->separators[i].kind != number->separators[0].kind ||
		    number->separators[i].place != whole - 3 * (groups - i))
			return -1;
	if (groups && (number->separators[0].place < 1 || number->separators[0].place > 3 ||
		       number->digits[0] == '0' || number->has_exponent))
		return -1;
	return whole;
}

/* The only decimal mark with which it is a number; else 0. */
static char shown_mark(const struct decimal *number)
{
	bool point = whole_digits(number, '.') >= 0;
	bool comma = whole_digits(number, ',') >= 0;

	return (char)(point == comma ? 0 : point ? '.' : ',');
}

/* For 1.500 or 1,500 in a column that shows no mark; 0 where neither is far more likely. */
static char likely_mark(const struct decimal *number, int unit_digits, bool likes_comma)
{
	if (number->separators[0].kind == '.')
		return unit_digits ? '.' : 0;
	if (!unit_digits)
		return likes_comma ? 0 : '.';
	return likes_comma ? ',' : 0;
}

static void note_digits(struct precision *precision, const struct decimal *number, int last_place)
{
	struct precision own = {1, number->count - (int)strspn(number->digits, "0")};

	for (int i = 0; i < MIN(last_place, 15); i++)
		own.finest_ns *= 10;
	*precision = precision_join(*precision, own);
}

void precision_learn(struct precision *precision, const char *text, int unit_digits)
{
	struct decimal number;
	int whole = scan(text, &number) ? whole_digits(&number, '.') : -1;

	if (whole >= 0)
		note_digits(precision, &number,
			    whole + number.exponent + unit_digits - number.count);
}

struct precision precision_join(struct precision a, struct precision b)
{
	if (!a.finest_ns || !b.finest_ns)
		return a.finest_ns ? a : b;
	return (struct precision){MIN(a.finest_ns, b.finest_ns), MAX(a.digits, b.digits)};
}

/* This fits a fixed number of decimals and a fixed number of significant digits alike. */
int64_t precision_step(struct precision precision, uint64_t time_ns)
{
	uint64_t size = (int64_t)time_ns < 0 ? 0 - time_ns : time_ns;
	int64_t step_ns = 1;

	for (int i = 0; i < MAX(precision.digits, SIGNIFICANT_LEAST); i++)
		size /= 10;
	for (; size; size /= 10)
		step_ns *= 10;
	step_ns = MAX(step_ns, precision.finest_ns);
	return precision.finest_ns && step_ns > 1 ? step_ns : 0;
}

static size_t prefix_length(const char *cell)
{
	return cell[0] == '0' && (cell[1] == 'x' || cell[1] == 'X') ? 2 : 0;
}

static bool is_all(const char *text, const char *bytes)
{
	return *text && !text[strspn(text, bytes)];
}

bool cell_is_hexadecimal(const char *cell)
{
	struct decimal number;

	if (prefix_length(cell))
		return is_all(cell + 2, HEX_DIGITS);
	return is_all(cell, HEX_DIGITS) && strlen(cell) >= HEX_DIGITS_LEAST &&
	       strpbrk(cell, DIGITS) && !scan(cell, &number);
}

void number_style_survey(struct number_style *style, const char *cell)
{
	struct decimal number;

	if (cell_is_hexadecimal(cell)) {
		style->surveyed++;
		++*(prefix_length(cell) ? &style->prefixed : &style->lettered);
	} else if (scan(cell, &number) && !is_all(number.digits, "0")) {
		style->surveyed++;
		if (!style->mark)
			style->mark = shown_mark(&number);
	}
}

/* One stray letter must not make a column hexadecimal, so most numbers have to show it. */
void number_styles_settle(struct number_style *const *styles, size_t count)
{
	unsigned surveyed = 0;
	unsigned lettered = 0;
	bool point = false;
	bool comma = false;

	for (size_t i = 0; i < count; i++) {
		surveyed += styles[i]->surveyed;
		lettered += styles[i]->lettered;
		point |= styles[i]->mark == '.';
		comma |= styles[i]->mark == ',';
	}
	for (size_t i = 0; i < count; i++) {
		styles[i]->hexadecimal = lettered > 1 && 2 * lettered >= surveyed;
		if (!styles[i]->mark && point != comma)
			styles[i]->mark = point ? '.' : ',';
	}
}

static bool compose(const char *cell, const struct decimal *number, int places, int unit_digits,
		    uint64_t *value, struct error *error)
{
	*value = 0;
	for (int i = 0; i < places; i++)
		if (__builtin_mul_overflow(*value, 10, value) ||
		    __builtin_add_overflow(*value, i < number->count ? number->digits[i] - '0' : 0,
					   value))
			return error_input(error, "'%s' does not fit in 64 bits of nanoseconds",
					   cell);
	if (places < 0 || places >= number->count)
		return true;
	if (!unit_digits && number->digits[(size_t)places + strspn(number->digits + places, "0")])
		return error_input(
			error,
			"'%s' is not a whole number; if it is a time in another unit than "
			"nanoseconds, name that with --time-unit, or in a header such as "
			"start_ms,end_ms",
			cell);
	*value += number->digits[places] >= '5';
	return true;
}

static bool read_hexadecimal(const char *cell, int unit_digits, uint64_t *value,
			     struct error *error)
{
	if (!is_all(cell + prefix_length(cell), HEX_DIGITS))
		return error_input(error, "'%s' is not a hexadecimal number", cell);
	errno = 0;
	*value = strtoull(cell, NULL, 16);

	bool fits = !errno;

	for (int i = 0; fits && i < unit_digits; i++)
		fits = !__builtin_mul_overflow(*value, 10, value);
	return fits || error_input(error, "'%s' does not fit in 64 bits of nanoseconds", cell);
}

/* The first number that needs a mark fixes it for the rest of its column. */
static bool find_whole(const char *cell, const struct decimal *number, int unit_digits,
		       struct number_style *style, int *whole, struct error *error)
{
	*whole = whole_digits(number, '.');
	if (*whole == whole_digits(number, ','))
		return *whole >= 0 || error_input(error, "'%s' is not a number", cell);
	if (!style->mark)
		style->mark = shown_mark(number);
	if (!style->mark) {
		style->mark = likely_mark(number, unit_digits, style->likes_comma);
		style->guessed = true;
	}
	if (!style->mark)
		return error_input(error,
				   "'%s' could be read with a decimal or a thousands separator; "
				   "write it without thousands separators, and name the unit with "
				   "--time-unit, or in the header, as in start_us",
				   cell);
	*whole = whole_digits(number, style->mark);
	return *whole >= 0 ||
	       error_input(error,
			   "'%s' does not fit the other numbers, which are read with a decimal %s; "
			   "write them all in one way, without thousands separators",
			   cell, style->mark == '.' ? "point" : "comma");
}

static bool read_decimal(const char *cell, int unit_digits, struct number_style *style,
			 uint64_t *value, struct error *error)
{
	struct decimal number;
	int whole = 0;

	if (!scan(cell, &number))
		return error_input(error, "'%s' is not a number%s", cell,
				   cell_is_hexadecimal(cell)
					   ? "; if it is hexadecimal, put 0x before each such time"
					   : "");
	unit_digits = number.unit >= 0 ? number.unit : unit_digits;
	if (!find_whole(cell, &number, unit_digits, style, &whole, error))
		return false;
	if (whole + number.exponent > number.count)
		return error_input(error,
				   "'%s' has been rounded, as spreadsheets and %%g do to long "
				   "numbers; go back to the original file, or save or print the "
				   "times as whole numbers",
				   cell);

	int places = whole + number.exponent + unit_digits;

	if (!compose(cell, &number, places, unit_digits, value, error))
		return false;
	note_digits(&style->precision, &number, places - number.count);
	*value = *cell == '-' ? 0 - *value : *value;
	return true;
}

/* Eight digits at once, by adding neighbours in pairs, fours and eights. False if they are not. */
static bool read_eight_digits(const char *text, uint64_t *value)
{
	const uint64_t each = UINT64_C(0x0101010101010101);
	uint64_t digits = 0;

	memcpy(&digits, text, sizeof(digits));
	digits = le64toh(digits) ^ '0' * each;
	if ((digits | (digits + 6 * each)) & 0xf0 * each)
		return false;
	digits = (10 * digits + (digits >> 8)) & UINT64_C(0x00ff00ff00ff00ff);
	digits = (100 * digits + (digits >> 16)) & UINT64_C(0x0000ffff0000ffff);
	*value = (10000 * digits + (digits >> 32)) & UINT32_MAX;
	return true;
}

bool cell_plain_number(const char *cell, uint64_t *value)
{
	const char *at = cell;
	const char *end = cell + strlen(cell);
	uint64_t plain = 0;

	for (uint64_t eight = 0; end - at >= 8 && read_eight_digits(at, &eight); at += 8)
		plain = 100000000 * plain + eight;
	for (; (unsigned)(*at - '0') < 10; at++)
		plain = 10 * plain + (uint64_t)(*at - '0');
	*value = plain;
	return at == end && at > cell && at - cell <= 19;
}

bool cell_number(const char *cell, int unit_digits, struct number_style *style, uint64_t *value,
		 struct error *error)
{
	if (style->hexadecimal || prefix_length(cell))
		return read_hexadecimal(cell, unit_digits, value, error);
	if (unit_digits || !cell_plain_number(cell, value))
		return read_decimal(cell, unit_digits, style, value, error);
	style->precision = PRECISION_EXACT;
	return true;
}
