/* Puts a watched program's end, its flights and its failures into words, and into JSON. */
#include "clgantt/report/outcome_report.h"

#include "clgantt/base/text.h"
#include "clgantt/formats/table/columns.h"
#include "clgantt/report/bugs_json.h"
#include "clgantt/report/json_report.h"

#include <inttypes.h>

enum { FLIGHTS_NAMED = 6 };

struct label outcome_report_ending(const struct outcome *outcome)
{
	if (!outcome->has_ended)
		return units_label("%s", outcome->flight_count ? "runs on" : "");
	if (outcome->signal)
		return signal_name(outcome->signal);
	return outcome->exit_status || outcome->flight_count
		       ? units_label("exit %d", outcome->exit_status)
		       : (struct label){""};
}

void outcome_report_flights(const struct outcome *outcome, const struct call_sites *sites,
			    char *text, size_t size)
{
	uint64_t more = outcome->more_flights;

	text_format(text, size,
		    outcome->flight_count ? "not seen to end: " : "nothing was in flight");
	for (unsigned i = 0; i < outcome->flight_count; i++) {
		const struct flight *flight = &outcome->flights[i];
		const struct call_site *site = call_sites_find(sites, flight->site);

		if (i >= FLIGHTS_NAMED) {
			more += flight->count;
			continue;
		}
		text_append(text, size, "%s%s", i ? "; " : "", flight->name);
		if (flight->count > 1)
			text_append(text, size, " (%" PRIu64 "×)", flight->count);
		if (site && *call_site_place(site).text)
			text_append(text, size, " %s %.100s", *site->file ? "at" : "from",
				    call_site_place(site).text);
		if (flight_is_command(flight) && flight->state == FLIGHT_RUNNING)
			text_append(text, size, ", running for %s",
				    units_time(flight->running_ns).text);
	}
	if (more)
		text_append(text, size, "; and %" PRIu64 " more", more);
}

static json_t *flights_json(const struct trace *trace)
{
	json_t *list = json_array();

	for (unsigned i = 0; i < trace->outcome.flight_count; i++) {
		const struct flight *flight = &trace->outcome.flights[i];

		json_array_append_new(
			list,
			json_pack("{s:o, s:s, s:s, s:I, s:o, s:o, s:o}", "name",
				  report_json_text(flight->name), "kind", kind_names[flight->kind],
				  "state", flight_state_names[flight->state], "count",
				  (json_int_t)flight->count, "running_ns",
				  report_json_integer(flight->running_ns, flight->running_ns),
				  "like_ns", report_json_integer(flight->like_ns, flight->like_ns),
				  "site", site_json(call_sites_find(&trace->sites, flight->site))));
	}
	return list;
}

static json_t *failures_json(const struct trace *trace)
{
	json_t *list = json_array();

	for (unsigned i = 0; i < trace->outcome.failure_count; i++) {
		const struct failure *failure = &trace->outcome.failures[i];

		json_array_append_new(
			list, json_pack("{s:s, s:o, s:o, s:i, s:o, s:I, s:o, s:o}", "kind",
					failure_kind_names[failure->kind], "call",
					report_json_text(failure->call), "kernel",
					report_json_text(failure->kernel), "error", failure->error,
					"error_name", report_json_text(failure->error_name),
					"count", (json_int_t)failure->count, "detail",
					report_json_text(failure->detail), "site",
					site_json(call_sites_find(&trace->sites, failure->site))));
	}
	return list;
}

static json_t *suspects_json(const struct trace *trace)
{
	json_t *list = json_array();

	for (unsigned i = 0; i < trace->outcome.suspect_count; i++) {
		const struct suspect *suspect = &trace->outcome.suspects[i];

		json_array_append_new(
			list,
			json_pack("{s:o, s:o}", "name", report_json_text(suspect->name), "site",
				  site_json(call_sites_find(&trace->sites, suspect->site))));
	}
	return list;
}

json_t *outcome_report_json(const struct trace *trace)
{
	const struct outcome *outcome = &trace->outcome;
	bool known = outcome->has_ended || outcome->flight_count || outcome->failure_count;

	return json_pack(
		"{s:o, s:o, s:o, s:o, s:o, s:o, s:o}", "exit_status",
		report_json_integer(outcome->exit_status, outcome->has_ended && !outcome->signal),
		"signal",
		report_json_integer(outcome->signal, outcome->has_ended && outcome->signal),
		"in_flight", flights_json(trace), "unlisted_in_flight",
		report_json_integer((int64_t)outcome->more_flights, known), "failures",
		failures_json(trace), "unlisted_failures",
		report_json_integer((int64_t)outcome->more_failures, known), "suspects",
		suspects_json(trace));
}
