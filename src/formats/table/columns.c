/* The table of columns, and the words and units in their headings and cells. */
#include "clgantt/formats/table/columns.h"

#include "clgantt/base/text.h"

#include <ctype.h>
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
				  "", /* COMMAND_HAS_WAIT_LIST */
				  "accesses-unknown",
				  "after-gap",
				  "callback",
				  "sample",
				  "one-at-a-time",
				  "added-wait",
				  "untimed",
				  "", /* COMMAND_CUT_ENQUEUE */
				  "unfinished",
				  "", /* COMMAND_CUT_OUTSIDE */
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

/* Profilers' headings, which another table may use for something else. A time needs its unit. */
static const char *const fallbacks[COLUMN_COUNT] = {
	[COLUMN_QUEUE] = " streamid ",  [COLUMN_KERNEL] = " method ",
	[COLUMN_GROUPS] = " grd ",      [COLUMN_LOCAL_SIZE] = " wgr ",
	[COLUMN_QUEUED] = " dispatch ", [COLUMN_START] = " gpustart ",
	[COLUMN_END] = " gpuend ",
};

static bool has_alias(enum column_id id, const char *padded, bool timed, bool fallback)
{
	if (fallback)
		return fallbacks[id] && strstr(fallbacks[id], padded) &&
		       timed == (column_specs[id].type != CELL_OTHER);
	return strstr(column_specs[id].aliases, padded) && (!timed || column_specs[id].type);
}

static enum column_id find_alias(const char *word, bool timed, bool fallback)
{
	char padded[80];
	enum column_id id = 0;

	TEXT_SET(padded, " %s ", word);
	while (id < COLUMN_COUNT && !has_alias(id, padded, timed, fallback))
		id++;
	return id;
}

static enum column_id find(const char *heading, int *unit_digits, bool fallback)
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
			find_alias(stem + (strncmp(stem, "time", 4) == 0 ? 4 : 0), timed, fallback);

		*unit_digits = i ? time_units[i].digits : UNIT_UNSTATED;
		if (id < COLUMN_COUNT)
			return id;
		if (strcmp(stem, "duration") == 0 || strcmp(stem, "dur") == 0 ||
		    strcmp(stem, "elapsed") == 0)
			return COLUMN_LENGTH;
	}
	return COLUMN_COUNT;
}

enum column_id column_find(const char *heading, int *unit_digits)
{
	return find(heading, unit_digits, false);
}

enum column_id column_find_fallback(const char *heading, int *unit_digits)
{
	return find(heading, unit_digits, true);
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
