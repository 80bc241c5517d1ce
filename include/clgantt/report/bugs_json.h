/* Call sites and races as JSON. */
#ifndef CLGANTT_REPORT_BUGS_JSON_H
#define CLGANTT_REPORT_BUGS_JSON_H

#include "clgantt/analysis/findings/findings.h"

#include <jansson.h>

/* Null for NULL. */
json_t *site_json(const struct call_site *site);
json_t *bugs_json_sites(const struct call_sites *sites, const struct finding *finding);
json_t *bugs_json_races(const struct run_figures *run);
json_t *bugs_json_uploads(const struct run_figures *run);
/* The ids of a set of findings. */
json_t *bugs_json_ids(uint64_t set);

#endif
