/* Takes out of a finding what the user's suppressions name. */
#include "clgantt/analysis/bugs/suppression.h"
#include "clgantt/analysis/findings/rules.h"

static bool is_suppressed(const struct run_figures *run, const struct finding *finding,
			  uint16_t site, const char *kernel)
{
	return site_is_suppressed(run->suppressions, run->sites, site, finding->kind->id, kernel);
}

static void filter_ownership(const struct run_figures *run, const struct finding *finding,
			     struct ownership *state)
{
	struct misuses *misuses = &state->misuses;
	unsigned kept = 0;

	for (unsigned i = 0; i < state->leak_count; i++)
		if (!is_suppressed(run, finding, state->leaks[i].site, NULL))
			state->leaks[kept++] = state->leaks[i];
	state->leak_count = kept;
	kept = 0;
	for (const struct misuse *each = misuses->each; each < misuses->each + misuses->count;
	     each++)
		if (!is_suppressed(run, finding, each->sites[0], each->name) &&
		    !is_suppressed(run, finding, each->sites[1], NULL))
			misuses->each[kept++] = *each;
	misuses->count = kept;
}

static bool is_role_suppressed(const struct run_figures *run, const struct finding *finding,
			       enum site_role role)
{
	const struct site_use *uses = run->site_uses.by_role[role];

	for (int at = 0; at < SITES_PER_ROLE && uses[at].count; at++)
		if (!is_suppressed(run, finding, uses[at].site, NULL))
			return false;
	return uses->count;
}

/* The rule is tried again, so that its words are of the leaks and misuses that are left. */
bool finding_survives(const struct observation *seen, struct finding *finding)
{
	const struct finding_kind *kind = finding->kind;
	struct run_figures run = *seen->run;
	struct ownership ownership = *ownership_of(seen);
	struct observation filtered = *seen;
	unsigned kept = 0;

	filtered.run = &run;
	run.ownership = &ownership;
	filter_ownership(&run, finding, &ownership);
	if (!finding_try(&filtered, kind, finding->number, finding))
		return false;
	for (size_t i = 0; i < COUNT_OF(kind->roles); i++)
		if (is_role_suppressed(&run, finding, kind->roles[i]))
			return false;
	for (unsigned i = 0; i < finding->site_count; i++)
		if (!is_suppressed(&run, finding, finding->sites[i].site, NULL))
			finding->sites[kept++] = finding->sites[i];
	if (kept < finding->site_count && (!kept || kind->flags & IS_ONE_CASE))
		return false;
	finding->site_count = kept;
	return true;
}
