/* Loads a saved report, and sets it against today's or takes the devices' facts from it. */
#include "clgantt/check/check.h"

#include "clgantt/base/text.h"
#include "clgantt/report/json_report.h"

#include <stdlib.h>
#include <string.h>

/* A figure has changed if its range lies beyond the earlier range by this factor. */
#define BEYOND_NOISE 1.2

json_t *saved_report_load(const char *path, const char *role, struct error *error)
{
	struct document document;
	json_error_t fault;

	if (!config_file_read(path, &document, error))
		return NULL;

	json_t *report = json_loads(document.text, 0, &fault);
	const json_t *first = json_array_get(json_object_get(report, "devices"), 0);

	free(document.text);
	if (json_number_value(json_object_get(report, "schema")) == JSON_SCHEMA &&
	    json_is_object(json_object_get(first, "probes")))
		return report;
	if (report)
		error_input(error, "%s is not a report of schema %d", path, JSON_SCHEMA);
	else
		error_input(error, "%s:%d: %s", path, MAX(fault.line, 1), fault.text);
	TEXT_APPEND(error->text, "; %s is the output of one 'clgantt check --json'", role);
	json_decref(report);
	return NULL;
}

static const char *text_of(const json_t *object, const char *key, const char *otherwise)
{
	const char *text = json_string_value(json_object_get(object, key));

	return text ? text : otherwise;
}

static double number_of(const json_t *object, const char *key)
{
	return json_number_value(json_object_get(object, key));
}

static const json_t *answer_of(const json_t *device, enum probe_id id)
{
	return json_object_get(json_object_get(device, "probes"), probes[id].id);
}

/* Compares `text` as it would be saved, since a driver's text need not be valid UTF-8. */
static bool is_saved_as(const char *text, const json_t *object, const char *key)
{
	json_t *saved = report_json_text(text);
	bool same = json_equal(saved, json_object_get(object, key));

	json_decref(saved);
	return same;
}

static void compare_figure(struct sentences *changes, const char *id, const struct figure *figure,
			   const json_t *old)
{
	const struct series *now = &figure->values;
	bool rose = series_at(now, 0) > BEYOND_NOISE * number_of(old, "max");
	bool fell = series_at(now, 1) < number_of(old, "min") / BEYOND_NOISE;

	if (!figure->axis && number_of(old, "min") > 0 && series_at(now, 0) > 0 && (rose || fell))
		sentences_add(changes, "%s %s: %.4g, was %.4g", id, figure->key, series_median(now),
			      number_of(old, "median"));
	if (strcmp(figure->key, "most_at_once") == 0 && json_is_integer(old) &&
	    (json_int_t)series_median(now) != json_integer_value(old))
		sentences_add(changes, "%s %s: %.0f, was %.0f", id, figure->key, series_median(now),
			      json_number_value(old));
}

static void compare_device(struct device_check *device, const json_t *before)
{
	const char *driver = device->info.facts.driver;

	if (!is_saved_as(driver, before, "driver"))
		sentences_add(&device->changes, "driver: %s, was %s", *driver ? driver : "unknown",
			      text_of(before, "driver", "unknown"));
	for (enum probe_id id = 0; id < PROBE_COUNT; id++) {
		const struct answer *answer = &device->answers[id];
		const json_t *old = answer_of(before, id);
		const char *now = answer_status_names[answer->status];
		const char *then = text_of(old, "status", "unknown");

		/* A baseline from an earlier release knows nothing of the newer probes. */
		if (old && strcmp(now, then) != 0)
			sentences_add(&device->changes, "%s: %s, was %s", probes[id].id, now, then);
		if (strcmp(then, "yes") == 0 && answer->status == ANSWER_NO)
			judgement_add(&device->judgement, CHECK_FAIL, "%s: lost since the baseline",
				      probes[id].id);
		for (unsigned i = 0; i < answer->figure_count; i++)
			compare_figure(&device->changes, probes[id].id, &answer->figures[i],
				       json_object_get(old, answer->figures[i].key));
	}
}

/*
 * How well two devices match; 0 if their names differ. Ids change as drivers are installed and
 * removed, so they only break a tie.
 */
static int likeness(const struct device_info *device, const json_t *saved)
{
	if (!*device->facts.name || !is_saved_as(device->facts.name, saved, "name"))
		return 0;
	return 1 + 4 * is_saved_as(device->facts.platform, saved, "platform") +
	       2 * is_saved_as(device->pci_address, saved, "pci_address") +
	       is_saved_as(device->facts.id, saved, "id");
}

void saved_report_compare(const json_t *baseline, struct check_report *report, bool all)
{
	json_t *unmatched = json_copy(json_object_get(baseline, "devices"));
	bool matched = false;

	report->has_baseline = true;
	for (struct device_check *device = report->devices;
	     device < report->devices + report->count; device++) {
		size_t best = 0;

		for (size_t i = 1; i < json_array_size(unmatched); i++)
			if (likeness(&device->info, json_array_get(unmatched, i)) >
			    likeness(&device->info, json_array_get(unmatched, best)))
				best = i;
		if (!likeness(&device->info, json_array_get(unmatched, best))) {
			sentences_add(&device->changes, "not in the baseline");
			continue;
		}
		compare_device(device, json_array_get(unmatched, best));
		json_array_remove(unmatched, best);
		matched = true;
	}
	for (size_t i = 0; (all || !matched) && i < json_array_size(unmatched); i++)
		judgement_add(&report->judgement, CHECK_FAIL,
			      "the baseline's device %s is not among those checked",
			      text_of(json_array_get(unmatched, i), "name", "unknown"));
	json_decref(unmatched);
}

static const json_t *figure_of(const json_t *device, enum probe_id id, const char *key)
{
	const json_t *figure = json_object_get(answer_of(device, id), key);

	return json_is_object(figure) ? json_object_get(figure, "median") : figure;
}

/* A number that no device could have is not taken. */
static struct fact number_fact(const json_t *number, double least, double most)
{
	double value = json_number_value(number);

	return value >= least && value <= most ? (struct fact){value, FROM_CHECK}
					       : (struct fact){0};
}

static struct fact answer_fact(const json_t *device, enum probe_id id, double if_yes)
{
	const char *status = text_of(answer_of(device, id), "status", "unknown");

	if (strcmp(status, "yes") == 0)
		return (struct fact){if_yes, FROM_CHECK};
	return (struct fact){0, strcmp(status, "no") == 0 ? FROM_CHECK : FROM_NOWHERE};
}

/* A probe with no answer gives no fact. */
static void read_device(const json_t *device, struct checked_device *checked)
{
	const double slowest = 1e-6;
	const double fastest = 1e6;
	struct fact *facts = checked->model.facts;

	TEXT_SET(checked->name, "%s", text_of(device, "name", ""));
	TEXT_SET(checked->platform, "%s", text_of(device, "platform", ""));
	checked->model.cpu = strcmp(text_of(device, "type", ""), "cpu") == 0;
	facts[FACT_UNITS] =
		number_fact(json_object_get(device, "compute_units"), 1, COMPUTE_UNITS_MAX);
	facts[FACT_AT_ONCE] = number_fact(figure_of(device, PROBE_MULTI_QUEUE, "most_at_once"), 1,
					  COMPUTE_UNITS_MAX);
	facts[FACT_OUT_OF_ORDER] = answer_fact(device, PROBE_OUT_OF_ORDER, 1);
	facts[FACT_COPY_ENGINES] = answer_fact(device, PROBE_COPY_OVERLAP, 1);
	facts[FACT_LAUNCH_NS] =
		number_fact(figure_of(device, PROBE_BATCHING, "latency_ns"), 1, (double)SECOND);
	facts[FACT_UPLOAD_RATE] = number_fact(
		figure_of(device, PROBE_THROUGHPUT, "upload_gb_per_second"), slowest, fastest);
	facts[FACT_DOWNLOAD_RATE] = number_fact(
		figure_of(device, PROBE_THROUGHPUT, "download_gb_per_second"), slowest, fastest);
}

bool saved_report_read_facts(const char *path, struct checked_devices *checked, struct error *error)
{
	json_t *report = saved_report_load(path, "a file of device facts", error);
	const json_t *devices = json_object_get(report, "devices");
	size_t count = json_array_size(devices);

	*checked = (struct checked_devices){0};
	for (; count <= CHECKED_DEVICES_MAX && checked->count < count; checked->count++)
		read_device(json_array_get(devices, checked->count),
			    &checked->each[checked->count]);
	json_decref(report);
	if (count > CHECKED_DEVICES_MAX)
		return error_input(error, "%s has more than the limit of %d devices", path,
				   CHECKED_DEVICES_MAX);
	return count > 0;
}
