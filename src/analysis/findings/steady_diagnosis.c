/* Holds a change of diagnosis back until it has been seen three times in a row. */
#include "clgantt/analysis/findings/steady_diagnosis.h"

enum { DISAGREEMENTS_NEEDED = 3 };

static bool has_lasted(unsigned *disagreements, bool differs)
{
	*disagreements = differs ? *disagreements + 1 : 0;
	if (*disagreements < DISAGREEMENTS_NEEDED)
		return false;
	*disagreements = 0;
	return true;
}

void steady_update(struct steady_diagnosis *steady, const struct diagnosis *latest)
{
	bool first = steady->rounds++ == 0;

	if (first ||
	    has_lasted(&steady->verdict_disagreements, steady->shown.verdict != latest->verdict))
		steady->shown.verdict = latest->verdict;
	for (enum finding_id id = 0; id < FINDING_COUNT; id++) {
		const struct finding *finding = &latest->findings[id];
		bool differs = steady->shown.findings[id].raised != finding->raised;
		bool urgent =
			id == FINDING_STUCK ||
			((id == FINDING_WRONG_RESULTS || id == FINDING_RACE) && finding->raised);

		if (first || has_lasted(&steady->disagreements[id], differs) || !differs || urgent)
			steady->shown.findings[id] = *finding;
	}
}
