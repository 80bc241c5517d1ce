/* Draws the verdict, each finding with its advice, and what all the cures would gain. */
#include "clgantt/report/finding_list.h"

#include "clgantt/analysis/replay/saving.h"
#include "clgantt/base/units.h"
#include "clgantt/report/readouts.h"

#include <inttypes.h>
#include <string.h>

/* Of the short list. */
enum { BRIEF_FINDINGS = 2, SHORT_SITES = 2 };

/* A saving of more than this many times the finding's own cost gets an explanation. */
#define PUZZLING_FACTOR 1.25

int finding_list_draw_verdict(struct area area, int y, const struct diagnosis *diagnosis)
{
	char sentence[SENTENCE_SIZE];
	int x = area_text(area, 0, y, readout_verdict_role(diagnosis) | LOOK_BOLD,
			  "%s:", verdict_word(diagnosis->verdict, diagnosis->loses));

	diagnosis_sentence(diagnosis, sentence, sizeof(sentence));
	return area_paragraph(area, x + 1, y, ROLE_TEXT, sentence);
}

static int draw_sites(struct area area, int y, const struct call_sites *sites,
		      const struct finding *finding, unsigned most)
{
	for (const struct finding_site *own = finding->sites;
	     own < finding->sites + MIN(finding->site_count, most); own++) {
		const struct call_site *site = call_sites_find(sites, own->site);
		char text[sizeof(struct site_text) + sizeof(own->label) + 32];

		if (!site)
			continue;
		TEXT_SET(text, "%s%s%s", own->label, *own->label ? ": " : "",
			 call_site_describe(site).text);
		if (own->count > 1)
			TEXT_APPEND(text, " (%" PRIu64 "×)", own->count);
		area_put(area, 2, y, ROLE_DIM, L'·');
		y = area_paragraph(area, 4, y, ROLE_ACCENT, text);
	}
	return y;
}

static int draw_title(struct area area, int y, const struct diagnosis *diagnosis,
		      const struct finding *finding)
{
	const struct saving *saving = &finding->saving;
	const struct finding *twin = diagnosis->findings;
	int x = area_text(area, 0, y, readout_finding_role(finding->kind) | LOOK_BOLD, "● %s",
			  finding->kind->id);

	if (finding->scope)
		x = area_text(area, x + 1, y, ROLE_DIM, "(%s)",
			      finding->scope == SCOPE_LOOP ? "in the loop" : "outside the loop");
	if (!finding->cure || !saving->basis)
		return y + 1;
	while (twin->cure != finding->cure)
		twin++;
	if (twin != finding && saving->payoff == PAYOFF_ALONE) {
		area_text(area, x + 2, y, ROLE_DIM, "the same saving as %s", twin->kind->id);
		return y + 1;
	}

	struct saving_text words = saving_describe(saving, &diagnosis->prediction);

	if (saving->payoff != PAYOFF_ALONE)
		return area_paragraph(area, x + 2, y, ROLE_DIM, words.text);
	if (saving->may_be_loss)
		TEXT_APPEND(words.text, ", and maybe nothing");
	else if (finding->scope != SCOPE_LOOP &&
		 ratio(saving->ns, diagnosis->working_ns) > PUZZLING_FACTOR * finding->cost)
		TEXT_APPEND(words.text,
			    ": the time named below, and the delays that follow from it");
	return area_paragraph(area, x + 2, y, ROLE_GOOD, words.text);
}

static unsigned count_cures(const struct diagnosis *diagnosis)
{
	unsigned count = 0;

	for (unsigned id = 0; id < diagnosis->count; id++)
		count += diagnosis->findings[id].cure &&
			 !saving_is_futile(&diagnosis->findings[id].saving);
	return count;
}

/* Draws nothing unless a finding has a cure that could be replayed. */
static int draw_prediction(struct area area, int y, const struct diagnosis *diagnosis)
{
	const struct prediction *prediction = &diagnosis->prediction;
	unsigned cures = count_cures(diagnosis);
	struct assumption_list assumed;
	char text[512];

	if (!cures || prediction->status == PREDICTION_NOT_TRIED ||
	    prediction->status == PREDICTION_OWN_WORKLOAD)
		return y;
	if (prediction->status != PREDICTION_MADE) {
		TEXT_SET(text, "No saving is predicted: %s.", prediction_why_not(prediction).text);
		return area_paragraph(area, 0, y + 1, ROLE_DIM, text);
	}
	if (!prediction->together.basis)
		return y;

	int x = area_text(area, 0, y + 1, ROLE_TITLE, "predicted: ");

	TEXT_SET(text, "Curing %s %s. ", cures > 1 ? "all of these" : "this",
		 saving_describe(&prediction->together, prediction).text);
	if (prediction->together.may_be_loss)
		TEXT_APPEND(text, "%s. ", saving_doubt(prediction->changes));
	TEXT_APPEND(text, "Replayed with no change, the run takes %s; it took %s.",
		    units_time(prediction->replay_ns).text, units_time(prediction->total_ns).text);
	y = area_paragraph(area, x, y + 1, ROLE_TEXT, text);
	area_text(area, 2, y++, ROLE_DIM, "This assumes:");
	prediction_list_assumptions(prediction, &assumed);
	for (unsigned i = 0; i < assumed.count; i++) {
		area_put(area, 2, y, ROLE_DIM, L'·');
		y = area_paragraph(area, 4, y, ROLE_DIM, assumed.each[i]);
	}
	return y;
}

static int draw_finding(struct area area, int y, const struct diagnosis *diagnosis,
			const struct finding *finding, unsigned sites)
{
	y = area_paragraph(area, 2, draw_title(area, y + 1, diagnosis, finding), ROLE_TEXT,
			   finding->text);
	y = draw_sites(area, y, diagnosis->sites, finding, sites);
	area_put(area, 2, y, ROLE_KEY, L'→');
	return area_paragraph(area, 4, y, ROLE_DIM, finding_advice(finding));
}

int finding_list_draw(struct area area, int y, const struct diagnosis *diagnosis)
{
	for (unsigned i = 0; i < diagnosis->count; i++)
		y = draw_finding(area, y, diagnosis, &diagnosis->findings[i], FINDING_SITES_MAX);
	return draw_prediction(area, y, diagnosis);
}

bool finding_list_matters(const struct finding *finding)
{
	return finding_is_fault(finding) && !(finding->cure && saving_is_futile(&finding->saving));
}

static int draw_condition(struct area area, int y, const struct diagnosis *diagnosis,
			  const struct finding *finding)
{
	const char *assumption = saving_main_assumption(finding->cure, &diagnosis->prediction);
	char text[320] = "";

	if (assumption)
		TEXT_SET(text, "This holds only if %s. ", assumption);
	if (finding->cure && finding->saving.may_be_loss)
		TEXT_APPEND(text, "%s.", saving_doubt(finding->cure));
	return *text ? area_paragraph(area, 4, y, ROLE_WARN, text) : y;
}

/*
 * The leading cause, unless its cure rests on an assumption about the program. Then a later cause
 * whose cure needs none comes first, if it costs at least half as much.
 */
const struct finding *finding_list_first_step(const struct diagnosis *diagnosis)
{
	const struct prediction *prediction = &diagnosis->prediction;
	const struct finding *first = NULL;

	for (const struct finding *cause = diagnosis->findings;
	     diagnosis->count && cause < diagnosis->findings + diagnosis->count; cause++) {
		if (cause->kind->weight != WEIGHT_CAUSE || !finding_list_matters(cause) ||
		    (cause->action && !*cause->action))
			continue;
		first = first ? first : cause;
		if (!saving_main_assumption(cause->cure, prediction) &&
		    2 * cause->cost >= first->cost)
			return cause;
	}
	return first;
}

/* The evidence and the place, without the advice. */
static int draw_brief(struct area area, int y, const struct diagnosis *diagnosis,
		      const struct finding *finding)
{
	const struct call_site *site =
		finding->site_count ? call_sites_find(diagnosis->sites, finding->sites->site)
				    : NULL;
	char text[sizeof(finding->text) + sizeof(struct site_text) + 16];

	TEXT_SET(text, "%s", finding->text);
	if (site && *site->file && !strstr(text, basename(site->file)))
		TEXT_APPEND(text, " See %s.", call_site_place(site).text);
	return area_paragraph(area, 2, draw_title(area, y, diagnosis, finding), ROLE_TEXT, text);
}

int finding_list_draw_short(struct area area, int y, const struct diagnosis *diagnosis,
			    const struct diagnosis *shown)
{
	const struct finding *step = finding_list_first_step(diagnosis);
	char others[SENTENCE_SIZE] = "";
	unsigned briefs = 0;
	unsigned warnings = 0;
	bool follows_brief = false;

	for (const struct finding *finding = diagnosis->findings;
	     diagnosis->count && finding < diagnosis->findings + diagnosis->count; finding++) {
		const struct finding *twin =
			shown ? diagnosis_find(shown, finding->kind->id) : NULL;
		enum weight weight = finding->kind->weight;

		if ((twin && strcmp(twin->text, finding->text) == 0) ||
		    (!finding_list_matters(finding) && weight != WEIGHT_NOTE))
			continue;
		if (finding == step || weight == WEIGHT_ALARM ||
		    (weight == WEIGHT_WARNING && !warnings++)) {
			y = draw_finding(area, y, diagnosis, finding,
					 finding == step ? SHORT_SITES : FINDING_SITES_MAX);
			y = draw_condition(area, y, diagnosis, finding);
			follows_brief = false;
		} else if (weight != WEIGHT_NOTE && briefs++ < BRIEF_FINDINGS) {
			y = draw_brief(area, y + !follows_brief, diagnosis, finding);
			follows_brief = true;
		} else {
			text_list(others, sizeof(others), finding->kind->id);
		}
	}
	return *others ? area_paragraph(area, area_text(area, 0, y, ROLE_DIM, "Also found: "), y,
					ROLE_WARN, others)
		       : y;
}
