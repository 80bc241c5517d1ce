/* The table of the parts of time, and their bar. */
#include "clgantt/report/time_bar.h"

#include "clgantt/base/units.h"

#include <math.h>

enum { BAR_LEAST = 16, GAP = 2 };

const struct time_label time_labels[TIME_LABEL_COUNT] = {
	{"kernels_ns",
	 "kernels",
	 "a kernel is running",
	 L'█',
	 ROLE_GOOD,
	 "#009e73",
	 {TIME_KERNELS, TIME_KERNELS}},
	{"transfers_ns",
	 "transfers",
	 "only a transfer is running",
	 L'▒',
	 ROLE_KERNEL,
	 "#0072b2",
	 {TIME_TRANSFERS, TIME_TRANSFERS}},
	{"other_commands_ns",
	 "other commands",
	 "a native kernel or a command buffer is running",
	 L'▓',
	 ROLE_KERNEL + 5,
	 "#2b8fc7",
	 {TIME_OTHER_COMMANDS, TIME_OTHER_COMMANDS}},
	{"launch_ns",
	 "launch latency",
	 "work is ready, and has not started",
	 L'░',
	 ROLE_WARN,
	 "#b77e00",
	 {TIME_LAUNCH, TIME_LAUNCH}},
	{"unflushed_ns",
	 "unflushed",
	 "work waits for a flush",
	 L'▂',
	 ROLE_BAD,
	 "#d55e00",
	 {TIME_UNFLUSHED, TIME_UNFLUSHED}},
	{"user_event_ns",
	 "user events",
	 "work waits for a user event",
	 L'▄',
	 ROLE_KERNEL + 3,
	 "#b0568b",
	 {TIME_USER_EVENT, TIME_USER_EVENT}},
	{"build_ns",
	 "builds",
	 "the host builds a program",
	 L'⣿',
	 ROLE_KERNEL + 1,
	 "#7a5dc7",
	 {TIME_REBUILD, TIME_BUILD}},
	{"first_launch_ns",
	 "first launches",
	 "the driver compiles or loads a kernel that is ready for its first launch",
	 L'○',
	 ROLE_KERNEL + 1,
	 "#b3a1e0",
	 {TIME_FIRST_LAUNCH, TIME_FIRST_LAUNCH}},
	{"setup_ns",
	 "set-up",
	 "the host makes or releases OpenCL objects",
	 L'⣤',
	 ROLE_METER,
	 "#6e7781",
	 {TIME_SETUP, TIME_SETUP}},
	{"host_ns",
	 "host",
	 "the host is in its own code, and has enqueued nothing more",
	 L'·',
	 ROLE_TEXT,
	 "#c4ccd6",
	 {TIME_HOST, TIME_HOST}},
	{"unknown_ns",
	 "unknown",
	 "the times that would tell are missing",
	 L'?',
	 ROLE_DIM,
	 "#eef1f4",
	 {TIME_UNTIMED, TIME_UNKNOWN}},
};

int64_t time_label_ns(const struct time_label *label, const struct run_time *time)
{
	return time->parts[label->parts[0]].ns +
	       (label->parts[1] == label->parts[0] ? 0 : time->parts[label->parts[1]].ns);
}

void time_bar_draw_bare(struct area area, const struct run_time *time)
{
	int64_t sum_ns = 0;
	int x = 0;

	for (const struct time_label *label = time_labels; label < time_labels + TIME_LABEL_COUNT;
	     label++) {
		sum_ns += time_label_ns(label, time);
		for (; x < lround(area.box.width * ratio(sum_ns, time->total_ns)); x++)
			area_put(area, x, 0, label->role, label->letter);
	}
}

static int draw_total(struct area area, int y, const char *title, int64_t total_ns)
{
	return area_text(area, area_text(area, 0, y, ROLE_DIM, "%-4s ", title), y, ROLE_ACCENT,
			 "%-6s ", units_time(total_ns).text);
}

/* Returns its width. */
static int draw_label(struct area area, int x, int y, const struct time_label *label,
		      const struct run_time *time, bool with_time)
{
	int64_t part_ns = time_label_ns(label, time);
	int end = area_text(area, x + 2, y, ROLE_DIM, "%s ", label->name);

	area_put(area, x, y, label->role, label->letter);
	end = area_text(area, end, y, ROLE_TEXT, "%s",
			units_percent(ratio(part_ns, time->total_ns)).text);
	return (with_time ? area_text(area, end, y, ROLE_DIM, " (%s)", units_time(part_ns).text)
			  : end) -
	       x;
}

static int label_width(struct area area, const struct time_label *label,
		       const struct run_time *time, bool with_time)
{
	return draw_label(area_part(area, 0, 0, 0, 0), 0, 0, label, time, with_time);
}

/* A smaller share would be printed as 0.0%. */
static bool is_worth_naming(const struct time_label *label, const struct run_time *time)
{
	return ratio(time_label_ns(label, time), time->total_ns) >= 0.0005;
}

static int draw_with_labels(struct area area, int left, int y, const struct run_time *time,
			    bool in_full)
{
	int x = left;

	time_bar_draw_bare(area_part(area, left, y++, area.box.width - left, 1), time);
	for (const struct time_label *label = time_labels; label < time_labels + TIME_LABEL_COUNT;
	     label++) {
		if (!is_worth_naming(label, time) ||
		    (!in_full && ratio(time_label_ns(label, time), time->total_ns) < 0.01))
			continue;
		if (x > left && x + label_width(area, label, time, in_full) > area.box.width) {
			x = left;
			y++;
		}
		x += draw_label(area, x, y, label, time, in_full) + GAP;
	}
	return y + 1;
}

int time_bar_draw(struct area area, int y, const struct run_time *time)
{
	if (time->total_ns <= 0)
		return y;
	return draw_with_labels(area, draw_total(area, y, "time", time->total_ns), y, time, true);
}

int time_bar_draw_short(struct area area, int y, const char *title, const struct run_time *time,
			int64_t total_ns)
{
	if (time->total_ns <= 0)
		return y;
	return draw_with_labels(area, draw_total(area, y, title, total_ns), y, time, false);
}

int time_bar_draw_parts(struct area area, const struct run_time *time, bool wraps)
{
	enum { SHARE_END = 24, TIME_END = 33 };
	int y = 0;

	for (const struct time_label *label = time_labels; label < time_labels + TIME_LABEL_COUNT;
	     label++) {
		int64_t part_ns = time_label_ns(label, time);

		if (time->total_ns <= 0 || !is_worth_naming(label, time))
			continue;
		area_put(area, 0, y, label->role, label->letter);
		area_text(area, 2, y, ROLE_TEXT, "%s", label->name);
		area_text_before(area, SHARE_END, y, ROLE_ACCENT,
				 units_percent(ratio(part_ns, time->total_ns)).text);
		area_text_before(area, TIME_END, y, ROLE_DIM, units_time(part_ns).text);
		if (wraps)
			y = area_paragraph(area, TIME_END + GAP, y, ROLE_DIM, label->meaning);
		else
			area_text(area, TIME_END + GAP, y++, ROLE_DIM, "%s", label->meaning);
	}
	return y;
}

static int largest_not_shown(const struct run_time *time, const bool shown[TIME_LABEL_COUNT])
{
	int largest = -1;

	for (int i = 0; i < TIME_LABEL_COUNT; i++)
		if (!shown[i] && is_worth_naming(&time_labels[i], time) &&
		    (largest < 0 || time_label_ns(&time_labels[i], time) >
					    time_label_ns(&time_labels[largest], time)))
			largest = i;
	return largest;
}

/* The bar keeps one width, so that it does not jump as the labels change. */
void time_bar_draw_brief(struct area area, const struct run_time *time)
{
	bool shown[TIME_LABEL_COUNT] = {0};

	if (time->total_ns <= 0)
		return;

	int x = draw_total(area, 0, "time", time->total_ns);
	int width = MAX((area.box.width - x) / 3, BAR_LEAST);
	int room = area.box.width - x - width;

	for (int i = 0; (i = largest_not_shown(time, shown)) >= 0 &&
			(room -= label_width(area, &time_labels[i], time, false) + GAP) >= 0;)
		shown[i] = true;
	time_bar_draw_bare(area_part(area, x, 0, width, 1), time);
	x += width;
	for (int i = 0; i < TIME_LABEL_COUNT; i++)
		if (shown[i])
			x += draw_label(area, x + GAP, 0, &time_labels[i], time, false) + GAP;
}
