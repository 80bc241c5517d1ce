/* Holds back each change of a diagnosis until it has lasted. */
#include "clgantt/analysis/findings/steady_diagnosis.h"

/* A live screen shows a change once it has been seen so many times in a row. */
enum { DISAGREEMENTS_NEEDED = 3 };

/* Counts the rounds in a row in which something differs. True while it is too new to show. */
static bool is_passing(unsigned *disagreements, bool differs)
{
	*disagreements = differs ? (*disagreements + 1) % DISAGREEMENTS_NEEDED : 0;
	return *disagreements;
}

void steady_update(struct steady_diagnosis *steady, const struct diagnosis *latest)
{
	struct diagnosis before = steady->shown;
	bool first = steady->rounds++ == 0;

	steady->shown = *latest;
	steady->shown.findings = NULL;
	steady->shown.count = 0;
	if (!first && is_passing(&steady->verdict_disagreements, before.verdict != latest->verdict))
		steady->shown.verdict = before.verdict;
	for (unsigned number = 0; finding_kind_at(number); number++) {
		const struct finding_kind *kind = finding_kind_at(number);
		const struct finding *old = diagnosis_find(&before, kind->id);
		const struct finding *finding = diagnosis_find(latest, kind->id);

		if (!first && !(kind->flags & IS_URGENT) &&
		    is_passing(&steady->disagreements[number], !old != !finding))
			finding = old;
		if (finding)
			diagnosis_put(&steady->shown, finding);
	}
	diagnosis_free(&before);
}
