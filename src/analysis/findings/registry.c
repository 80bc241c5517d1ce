/* Numbers the findings of all subjects, and finds them by number or by id. */
#include "clgantt/analysis/findings/rules.h"

static const struct finding_kind *const subjects[] = {
	ownership_findings, outcome_findings,  failure_findings, bug_findings,
	size_findings,      site_findings,     repeat_findings,  host_findings,
	transfer_findings,  ordering_findings, device_findings,  driver_findings,
	timestamp_findings};

const struct finding_kind *finding_kind_at(unsigned number)
{
	for (size_t i = 0; i < COUNT_OF(subjects); i++)
		for (const struct finding_kind *kind = subjects[i]; kind->id; kind++)
			if (!number--)
				return kind;
	return NULL;
}

unsigned finding_number(const char *id)
{
	for (unsigned number = 0; finding_kind_at(number); number++)
		if (text_same_name(id, finding_kind_at(number)->id))
			return number;
	return FINDINGS_MAX;
}

void findings_list_ids(uint64_t set, char *text, size_t size)
{
	for (unsigned number = 0; finding_kind_at(number); number++)
		if (set & FINDING_BIT(number))
			text_list(text, size, finding_kind_at(number)->id);
}
