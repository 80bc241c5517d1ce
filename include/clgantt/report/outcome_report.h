/* How a watched program ended, what was in flight and what failed, as text and as JSON. */
#ifndef CLGANTT_REPORT_OUTCOME_REPORT_H
#define CLGANTT_REPORT_OUTCOME_REPORT_H

#include "clgantt/trace/trace.h"

#include <jansson.h>

/* Such as "SIGINT" or "status 1". Empty if it is not known, or it ended well and left nothing. */
struct label outcome_report_ending(const struct outcome *outcome);
/* What was in flight, with its places. */
void outcome_report_flights(const struct outcome *outcome, const struct call_sites *sites,
			    char *text, size_t size);
json_t *outcome_report_json(const struct trace *trace);

#endif
