/* Words a device's summary from the answers of its probes. */
#include "clgantt/check/device_summary.h"

#include "clgantt/base/text.h"
#include "clgantt/check/probe.h"

#include <string.h>

static bool says(const json_t *device, enum probe_id id, const char *status)
{
	return strcmp(probe_status(device, id), status) == 0;
}

static const json_t *figure_of(const json_t *device, enum probe_id id, const char *key)
{
	return json_object_get(probe_answer(device, id), key);
}

static bool has_finding(const json_t *device, const char *id)
{
	const json_t *findings = json_object_get(device, "findings");

	for (size_t i = 0; i < json_array_size(findings); i++)
		if (strcmp(json_string_value(json_object_get(json_array_get(findings, i), "id")),
			   id) == 0)
			return true;
	return false;
}

static void say_how(const json_t *device, char *text, size_t size)
{
	bool queues = says(device, PROBE_MULTI_QUEUE, "yes");
	bool unordered = says(device, PROBE_OUT_OF_ORDER, "yes");
	json_int_t most = json_integer_value(figure_of(device, PROBE_MULTI_QUEUE, "most_at_once"));
	json_int_t ends_at =
		json_integer_value(figure_of(device, PROBE_SATURATION, "ends_at_groups"));

	text_format(text, size, "This device runs kernels concurrently: use %s%s%s",
		    queues ? "separate queues" : "", queues && unordered ? " or " : "",
		    unordered ? "one out-of-order queue" : "");
	if (says(device, PROBE_OUT_OF_ORDER, "no"))
		text_append(text, size, ", since the driver %s the out-of-order flag",
			    json_is_true(figure_of(device, PROBE_OUT_OF_ORDER, "accepted"))
				    ? "ignores"
				    : "refuses");
	text_append(text, size, ".");
	if (queues && most > 1)
		text_append(text, size, " %s %" JSON_INTEGER_FORMAT " run at once.",
			    most < json_integer_value(
					   figure_of(device, PROBE_MULTI_QUEUE, "queues_tried"))
				    ? "At most"
				    : "At least",
			    most);
	if (ends_at > 1)
		text_append(text, size,
			    " The gain ends at about %" JSON_INTEGER_FORMAT
			    " work-groups a kernel.",
			    ends_at);
}

void device_summary_set(json_t *device)
{
	bool serialised = has_finding(device, "profiling-serialises");
	char text[512] = "Whether this device runs kernels concurrently cannot be told: the "
			 "measurements were too noisy.";

	if (check_status_of(device) == CHECK_FAIL)
		TEXT_SET(text, "The check failed, so nothing that this device computes should be "
			       "trusted yet.");
	else if (says(device, PROBE_MULTI_QUEUE, "yes") || says(device, PROBE_OUT_OF_ORDER, "yes"))
		say_how(device, text, sizeof(text));
	else if (serialised)
		TEXT_SET(text,
			 "This device runs kernels concurrently, but only with profiling off.");
	else if (says(device, PROBE_MULTI_QUEUE, "no") && says(device, PROBE_OUT_OF_ORDER, "no"))
		TEXT_SET(text, "This device runs one kernel at a time, however they are queued. "
			       "Give each launch enough work-groups to fill it.");
	json_object_set_new(device, "summary", json_string(text));
}
