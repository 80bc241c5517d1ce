/* Turns numbers, times and texts that may be unknown into JSON. */
#include "clgantt/report/json_report.h"

#include "clgantt/base/text.h"

#include <math.h>

json_t *report_json_integer(int64_t value, bool known)
{
	return known ? json_integer(value) : json_null();
}

json_t *report_json_real(double value)
{
	return isfinite(value) ? json_real(value) : json_null();
}

json_t *report_json_time(int64_t time_ns)
{
	return time_ns == NO_TIME ? json_null() : json_integer(time_ns);
}

json_t *report_json_text(const char *text)
{
	char clean[sizeof(((struct error *)NULL)->text)];

	if (!text || !*text)
		return json_null();

	json_t *value = json_string(text);

	if (value)
		return value;
	text_clean(clean, sizeof(clean), text);
	return json_string(clean);
}
