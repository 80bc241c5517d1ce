/* Reads the ids that --fail-on lists, and looks for them among the findings. */
#include "clgantt/cli/fail_on.h"

#include "clgantt/analysis/findings/coverage.h"
#include "clgantt/base/text.h"

#include <string.h>

static bool add_id(const char *word, struct invocation *call, struct error *error)
{
	unsigned number = finding_number(word);

	if (number < FINDINGS_MAX) {
		call->fails_on |= FINDING_BIT(number);
		return true;
	}
	return error_input(
		error, "--fail-on: no finding is called '%s'; clgantt findings lists them", word);
}

bool fail_on_parse(const char *list, struct invocation *call, struct error *error)
{
	do {
		int length = (int)strcspn(list, ",");
		char word[128];

		TEXT_SET(word, "%.*s", length, list);
		if (!add_id(text_trim(word), call, error))
			return false;
		list += length;
	} while (*list++);
	return true;
}

bool fail_on_check(const struct invocation *call, const struct analysis *analysis,
		   struct error *error)
{
	uint64_t raised = 0;
	char found[FINDINGS_MAX * 32] = "";

	for (size_t i = 0; i < analysis->result_count; i++)
		raised |= diagnosis_set(&analysis->results[i]->diagnosis);
	findings_list_ids(raised & call->fails_on, found, sizeof(found));
	if (*found)
		return error_reported(error, "--fail-on: found %s", found);
	for (unsigned number = 0; finding_kind_at(number); number++) {
		char reason[COVERAGE_REASON_SIZE];

		if (call->fails_on & FINDING_BIT(number) &&
		    !coverage_suffices(analysis, finding_kind_at(number), reason))
			return error_reported(error, "--fail-on: cannot rule out %s, because %s",
					      finding_kind_at(number)->id, reason);
	}
	return true;
}
