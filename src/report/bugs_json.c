/* Turns a finding's call sites, and every pair of calls that raced, into JSON. */
#include "clgantt/report/bugs_json.h"

#include "clgantt/report/json_report.h"

json_t *site_json(const struct call_site *site)
{
	if (!site)
		return json_null();
	return json_pack("{s:o, s:o, s:o, s:o, s:o, s:o, s:o}", "call",
			 report_json_text(site->call), "function", report_json_text(site->function),
			 "file", report_json_text(site->file), "line",
			 report_json_integer(site->line, site->line), "module",
			 report_json_text(site->module), "caller", report_json_text(site->caller),
			 "library", report_json_text(frame_place(&site->library).text));
}

json_t *bugs_json_sites(const struct call_sites *sites, const struct finding *finding)
{
	json_t *list = json_array();

	for (const struct finding_site *own = finding->sites;
	     own < finding->sites + finding->site_count; own++) {
		const struct call_site *site = call_sites_find(sites, own->site);

		if (!site)
			continue;

		json_t *object = site_json(site);

		json_object_set_new(object, "count", json_integer((json_int_t)own->count));
		json_array_append_new(list, object);
	}
	return list;
}

static json_t *side_json(const struct call_sites *sites, const struct race_side *side)
{
	return json_pack("{s:o, s:i, s:s, s:o}", "name", report_json_text(side->name), "queue",
			 side->queue, "access", access_mode_names[side->mode], "site",
			 site_json(call_sites_find(sites, side->site)));
}

json_t *bugs_json_races(const struct run_figures *run)
{
	const struct race_figures *races = &run->hazards.races;
	bool known = run->hazards.known;
	json_t *pairs = json_array();

	for (int strength = RACE_STRENGTH_COUNT; strength--;) {
		const struct race_list *list = &races->by_strength[strength];

		for (const struct race_pair *pair = list->pairs; pair < list->pairs + list->count;
		     pair++)
			json_array_append_new(
				pairs,
				json_pack(
					"{s:s, s:I, s:o, s:o, s:s, s:I, s:o}", "id",
					strength == RACE_CERTAIN ? "race" : "possible-race",
					"count", (json_int_t)pair->count, "first",
					side_json(run->sites, &pair->sides[0]), "second",
					side_json(run->sites, &pair->sides[1]), "memory",
					memory_kind_names[pair->memory], "bytes",
					(json_int_t)pair->bytes, "made_at",
					site_json(call_sites_find(run->sites, pair->memory_site))));
	}
	return json_pack("{s:o, s:o, s:o, s:o, s:o}", "checked",
			 report_json_integer((int64_t)races->checked, known), "unchecked",
			 report_json_integer((int64_t)races->unchecked, known), "forgotten",
			 report_json_integer((int64_t)races->forgotten, known), "suppressed",
			 report_json_integer((int64_t)races->suppressed, known), "pairs", pairs);
}

json_t *bugs_json_uploads(const struct run_figures *run)
{
	json_t *object = json_object();

	for (int i = 0; i < UPLOAD_OUTCOME_COUNT; i++)
		json_object_set_new(
			object, upload_outcome_names[i],
			run->hazards.known
				? json_integer((json_int_t)run->ownership->misuses.uploads[i])
				: json_null());
	return object;
}

json_t *bugs_json_ids(uint64_t set)
{
	json_t *ids = json_array();

	for (unsigned number = 0; finding_kind_at(number); number++)
		if (set & FINDING_BIT(number))
			json_array_append_new(ids, json_string(finding_kind_at(number)->id));
	return ids;
}
