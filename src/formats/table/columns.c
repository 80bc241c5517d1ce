/* The table of columns, and the parsing of numbers as people and spreadsheets write them. */
#include "clgantt/formats/table/columns.h"

#include "clgantt/base/text.h"

#include <ctype.h>
#include <endian.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define AT(member) offsetof(struct command, member)

const struct column_spec column_specs[COLUMN_COUNT] = {
	[COLUMN_QUEUE] = {"queue", " queue queueid commandqueue stream "},
	[COLUMN_KERNEL] = {"kernel", " kernel kernelname name label "},
	[COLUMN_GROUPS] = {"groups", " groups workgroups "},
	[COLUMN_QUEUED] = {"queued", " queued enqueued ", CELL_TIME, AT(queued_ns)},
	[COLUMN_SUBMIT] = {"submit", " submit submitted ", CELL_TIME, AT(submit_ns)},
	[COLUMN_START] = {"start", " start started begin ", CELL_TIME, AT(start_ns)},
	[COLUMN_END] = {"end", " end ended stop finish finished ", CELL_TIME, AT(end_ns)},
	[COLUMN_RAN_START] = {"ran_start", " ranstart ", CELL_TIME, AT(ran_start_ns)},
	[COLUMN_RAN_END] = {"ran_end", " ranend ", CELL_TIME, AT(ran_end_ns)},
	[COLUMN_QUEUE_MODE] = {"queue_mode", " queuemode "},
	[COLUMN_LOCAL_SIZE] = {"local_size", " localsize "},
	[COLUMN_SOLO] = {"solo", " solo ", CELL_DURATION, AT(solo_ns)},
	[COLUMN_KIND] = {"kind", " kind type commandtype "},
	[COLUMN_DEVICE] = {"device", " device gpuid agentid "},
	[COLUMN_WAITS_ON] = {"waits_on", " waitson "},
	[COLUMN_UNIT_BUSY] = {"unit_busy", " unitbusy ", CELL_DURATION, AT(unit_busy_ns)},
	[COLUMN_SEEN] = {"seen", " seen ", CELL_TIME, AT(seen_ns)},
	[COLUMN_FLAGS] = {"flags", " flags "},
	[COLUMN_ID] = {"command_id", " commandid "},
	[COLUMN_WAITS_FOR] = {"waits_for", " waitsfor "},
	[COLUMN_BYTES] = {"transfer_bytes", " transferbytes "},
	[COLUMN_DIRECTION] = {"transfer_direction", " transferdirection "},
	[COLUMN_THREAD] = {"host_thread", " hostthread "},
	[COLUMN_ENQUEUE] = {"enqueue_call_ns", " enqueuecallns "},
	[COLUMN_SITE] = {"call_site", " callsite "},
	[COLUMN_ACCESSES] = {"memory_accesses", " memoryaccesses "},
	[COLUMN_HIDDEN_QUEUE] = {"hidden_queue", " hiddenqueue "},
	[COLUMN_STACK] = {"call_stack", " callstack "},
	[COLUMN_DETAIL] = {"watch_detail", " watchdetail "},
	[COLUMN_VARIANT] = {"launch_variant", " launchvariant "},
};

const char *const kind_names[] = {"kernel",     "transfer", "other", "barrier", "marker",
				  "flush",      "wait",     "query", "build",   "setup",
				  "user-event", "notice",   NULL};
const char *const direction_names[] = {"unknown", "to-device", "to-host", "on-device", "map", NULL};
const char *const queue_mode_names[] = {"unknown", "in-order", "out-of-order", NULL};
const char *const flag_names[] = {"bad-stamps",
				  "ends-round",
				  "held-host",
				  "flushed",
				  "waits-unknown",
				  "groups-estimated",
				  "pageable",
				  "repeated",
				  "",
				  "accesses-unknown",
				  "after-gap",
				  "callback",
				  "sample",
				  "one-at-a-time",
				  "added-wait",
				  "untimed",
				  "", /* the two without a name are only in a cut trace */
				  "unfinished",
				  "",
				  "spread",
				  "as-written",
				  "other-options",
				  "after-barrier", /* these two are of enum old_flag */
				  "user-event",
				  NULL};

static const struct {
	const char *name;
	int digits;
} time_units[] = {
	{"", 0},    {"ns", 0},          {"nsec", 0},         {"us", 3},           {"µs", 3},
	{"μs", 3},  {"usec", 3},        {"ms", 6},           {"msec", 6},         {"s", 9},
	{"sec", 9}, {"nanoseconds", 0}, {"microseconds", 3}, {"milliseconds", 6}, {"seconds", 9}};

static bool strip_end(char *text, const char *end)
{
	size_t length = strlen(text);
	bool has = length >= strlen(end) && strcmp(text + length - strlen(end), end) == 0;

	if (has)
		text[length - strlen(end)] = '\0';
	return has;
}

static enum column_id find_alias(const char *word, bool only_times)
{
	char padded[80];
	enum column_id id = 0;

	TEXT_SET(padded, " %s ", word);
	while (id < COLUMN_COUNT && (!strstr(column_specs[id].aliases, padded) ||
				     (only_times && !column_specs[id].type)))
		id++;
	return id;
}

enum column_id column_find(const char *heading, int *unit_digits)
{
	char squeezed[64] = "";

	for (size_t length = 0; *heading && length + 1 < sizeof(squeezed); heading++)
		if (!strchr(" _-.:#()[]/*`>", *heading))
			squeezed[length++] = (char)tolower((unsigned char)*heading);

	const char *word = squeezed + (strncmp(squeezed, "clprofilingcommand", 18) == 0 ? 18 : 0);

	for (size_t i = 0; i < COUNT_OF(time_units); i++) {
		char stem[sizeof(squeezed)];

		TEXT_SET(stem, "%s", word);
		if (!strip_end(stem, time_units[i].name))
			continue;

		bool timed = strip_end(stem, "timestamp") || strip_end(stem, "time") || i > 0;
		enum column_id id =
			find_alias(stem + (strncmp(stem, "time", 4) == 0 ? 4 : 0), timed);

		*unit_digits = i ? time_units[i].digits : UNIT_UNSTATED;
		if (id < COLUMN_COUNT)
			return id;
		if (strcmp(stem, "duration") == 0 || strcmp(stem, "dur") == 0 ||
		    strcmp(stem, "elapsed") == 0)
			return COLUMN_LENGTH;
	}
	return COLUMN_COUNT;
}

int cell_unit_named(const char *text, size_t length)
{
	for (size_t i = 1; i < COUNT_OF(time_units); i++)
		if (tolower((unsigned char)*text) == (unsigned char)*time_units[i].name &&
		    strlen(time_units[i].name) == length &&
		    strncasecmp(text, time_units[i].name, length) == 0)
			return time_units[i].digits;
	return UNIT_UNSTATED;
}

int cell_unit(const char *cell)
{
	const char *end = cell + strlen(cell);
	const char *unit = end;

	while (unit > cell && !isdigit((unsigned char)unit[-1]) && unit[-1] != ' ')
		unit--;
	return unit == end ? UNIT_UNSTATED : cell_unit_named(unit, (size_t)(end - unit));
}

uint32_t cell_flags(const char *cell)
{
	uint32_t flags = 0;

	for (int bit = 0; *cell && flag_names[bit]; bit++)
		if (*flag_names[bit] && strstr(cell, flag_names[bit]))
			flags |= 1U << bit;
	return flags;
}

char *cell_put_flags(char *at, unsigned flags)
{
	const char *first = at;

	for (int bit = 0; flags >> bit && flag_names[bit]; bit++)
		if (flags & 1U << bit && *flag_names[bit])
			at = stpcpy(stpcpy(at, at > first ? " " : ""), flag_names[bit]);
	return at;
}

bool cell_is_missing(const char *cell)
{
	static const char *const words[] = {"-", "na", "n/a", "#n/a", "nan", "null", "none"};

	for (size_t i = 0; *cell && !isdigit((unsigned char)*cell) && i < COUNT_OF(words); i++)
		if (strcasecmp(cell, words[i]) == 0)
			return true;
	return !*cell;
}

/* A number taken apart: its digits without separators, and where the decimal point goes. */
struct decimal {
	char digits[64];
	int count;
	int points, commas;
	int after_point, after_comma; /* the digits before the last of each */
	bool grouped;                 /* every separator has three digits after it */
};

size_t cell_spacer_at(const char *at)
{
	static const char *const spacers[] = {" ", "'", "\xc2\xa0", "\xe2\x80\xaf"};

	for (size_t i = 0; i < COUNT_OF(spacers); i++)
		if (strncmp(at, spacers[i], strlen(spacers[i])) == 0)
			return strlen(spacers[i]);
	return 0;
}

static const char *scan(const char *at, struct decimal *number)
{
	*number = (struct decimal){.grouped = true};
	for (int run = -1; number->count + 1 < (int)sizeof(number->digits); at++) {
		if (isdigit((unsigned char)*at)) {
			number->digits[number->count++] = *at;
			run += run >= 0;
			continue;
		}
		size_t space = cell_spacer_at(at);

		number->grouped &= run < 0 || run == 3;
		run = 0;
		if (*at == '.' || *at == ',') {
			*(*at == '.' ? &number->after_point : &number->after_comma) = number->count;
			++*(*at == '.' ? &number->points : &number->commas);
		} else if (space && number->count && strspn(at + space, "0123456789") == 3) {
			at += space - 1;
		} else {
			break;
		}
	}
	return at;
}

/* The digits before the decimal separator; -1 where that could as well be a thousands separator. */
static int whole_digits(const struct decimal *number, int unit_digits, bool comma_is_decimal,
			bool has_exponent)
{
	int last = MAX(number->after_point, number->after_comma);
	bool could_group = number->grouped && last >= 1 && last <= 3 && number->digits[0] != '0' &&
			   !has_exponent;

	if (number->points && number->commas)
		return last;
	if (number->points + number->commas > 1)
		return number->grouped ? number->count : -1;
	if (!number->points && !number->commas)
		return number->count;
	if (!could_group)
		return last;
	if (number->points)
		return unit_digits ? last : -1;
	if (!unit_digits)
		return comma_is_decimal ? -1 : number->count;
	return comma_is_decimal ? last : -1;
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

static bool read_spelt(const char *cell, int unit_digits, bool comma_is_decimal, uint64_t *value,
		       struct error *error)
{
	struct decimal number;
	const char *rest = scan(cell + (*cell == '-' || *cell == '+'), &number);
	bool has_exponent = (*rest == 'e' || *rest == 'E') && rest[1];
	char *end = NULL;
	long exponent = has_exponent ? strtol(rest + 1, &end, 10) : 0;
	size_t unit = 0;

	rest = has_exponent ? end : rest;
	while (unit < COUNT_OF(time_units) &&
	       strcasecmp(rest + (*rest == ' '), time_units[unit].name) != 0)
		unit++;
	if (!number.count || unit == COUNT_OF(time_units) || exponent < -99 || exponent > 99)
		return error_input(error, "'%s' is not a number", cell);
	unit_digits = unit ? time_units[unit].digits : unit_digits;

	int whole = whole_digits(&number, unit_digits, comma_is_decimal, has_exponent);

	if (whole < 0)
		return error_input(error,
				   "'%s' could be read with a decimal or a thousands separator; "
				   "write it without thousands separators, and name the unit with "
				   "--time-unit, or in the header, as in start_us",
				   cell);
	if (whole + exponent > number.count)
		return error_input(error,
				   "'%s' has been rounded, as spreadsheets and %%g do to long "
				   "numbers; go back to the "
				   "original file, or save or print the times as whole numbers",
				   cell);
	if (!compose(cell, &number, whole + (int)exponent + unit_digits, unit_digits, value, error))
		return false;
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

bool cell_number(const char *cell, int unit_digits, bool comma_is_decimal, uint64_t *value,
		 struct error *error)
{
	return (!unit_digits && cell_plain_number(cell, value)) ||
	       read_spelt(cell, unit_digits, comma_is_decimal, value, error);
}

bool cell_needs_guard(const char *text)
{
	return *text && strchr("=+-@'", *text);
}

const char *cell_unguard(const char *cell)
{
	return cell + (*cell == '\'' && cell_needs_guard(cell + 1));
}

#define PAIRS(tens)                                                                                \
	tens "0" tens "1" tens "2" tens "3" tens "4" tens "5" tens "6" tens "7" tens "8" tens "9"

/* Several times as quick as printf, which would not keep up with a storm of kernels. */
char *cell_put_number(char *at, int64_t value)
{
	static const char pairs[] = PAIRS("0") PAIRS("1") PAIRS("2") PAIRS("3") PAIRS("4")
		PAIRS("5") PAIRS("6") PAIRS("7") PAIRS("8") PAIRS("9");
	uint64_t rest = value < 0 ? 0 - (uint64_t)value : (uint64_t)value;
	char digits[20];
	char *end = digits + sizeof(digits);
	char *first = end;

	if (value < 0)
		*at++ = '-';
	for (; rest >= 100; rest /= 100)
		memcpy(first -= 2, pairs + rest % 100 * 2, 2);
	if (rest >= 10)
		*at++ = pairs[rest * 2];
	*at++ = pairs[rest * 2 + 1];
	for (; first < end; first += 2, at += 2)
		memcpy(at, first, 2);
	return at;
}
