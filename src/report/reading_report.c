/* How a file was read, as a sentence and as JSON. */
#include "clgantt/report/text_report.h"

#include "clgantt/base/text.h"

#include <inttypes.h>

static const struct {
	const char *id, *words, *piece;
} formats[] = {
	[FORMAT_TABLE] = {"table", "a table", "line"},
	[FORMAT_BARE_TABLE] = {"headerless-table", "a table without a header", "line"},
	[FORMAT_LOG] = {"log", "a log", "line"},
	[FORMAT_CHROME] = {"chrome-trace", "a Chrome trace", "event"},
};

/* NULL if the file has no time at all. */
static const char *unit_of(const struct file_reading *reading)
{
	static const char *const names[] = {"ns", "us", "ms", "s"};

	for (size_t i = 0; i < COUNT_OF(names); i++)
		if (reading->units == 1U << 3 * i)
			return names[i];
	return reading->units ? "mixed" : NULL;
}

int reading_report_draw(struct area area, int y, const struct file_reading *reading)
{
	const char *unit = unit_of(reading);
	bool mixed = reading->units & (reading->units - 1);
	char text[256];

	if (reading->format == FORMAT_NONE)
		return y;
	TEXT_SET(text, "read as %s", formats[reading->format].words);
	if (unit)
		TEXT_APPEND(text, ", in %s%s", unit, mixed ? " units" : "");
	if (reading->unit_assumed)
		TEXT_APPEND(text, " (%sassumed; see --time-unit)", mixed ? "ns " : "");
	TEXT_APPEND(text, "; %" PRIu64 " %s%s passed over", reading->passed_over,
		    formats[reading->format].piece, reading->passed_over == 1 ? "" : "s");
	return area_paragraph(area, 0, y, ROLE_DIM, text);
}

json_t *reading_report_json(const struct file_reading *reading)
{
	if (reading->format == FORMAT_NONE)
		return json_null();
	return json_pack("{s:s, s:s?, s:b, s:I}", "format", formats[reading->format].id, "unit",
			 unit_of(reading), "unit_assumed", reading->unit_assumed, "passed_over",
			 (json_int_t)reading->passed_over);
}
