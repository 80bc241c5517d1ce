/* Draws the verdict, and each finding with its advice. */
#include "clgantt/report/finding_list.h"

#include "clgantt/analysis/replay/saving_words.h"
#include "clgantt/report/prediction_report.h"
#include "clgantt/report/readouts.h"
#include <inttypes.h>

int finding_list_draw_verdict(struct area area, int y, const struct diagnosis *diagnosis)
{
	char sentence[SENTENCE_SIZE];
	int x = area_text(area, 0, y, readout_verdict_role(diagnosis) | LOOK_BOLD,
			  "%s:", verdict_names[diagnosis->verdict]);

	diagnosis_sentence(diagnosis, sentence, sizeof(sentence));
	return area_paragraph(area, x + 1, y, ROLE_TEXT, sentence);
}

static int draw_sites(struct area area, int y, const struct call_sites *sites,
		      const struct finding *finding)
{
	for (const struct finding_site *own = finding->sites;
	     own < finding->sites + finding->site_count; own++) {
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

	if (!finding->cure || !saving->basis)
		return y + 1;
	while (twin->cure != finding->cure)
		twin++;
	if (twin != finding && !saving->hindrance) {
		area_text(area, x + 2, y, ROLE_DIM, "the same saving as %s", twin->kind->id);
		return y + 1;
	}
	return area_paragraph(area, x + 2, y, saving->hindrance ? ROLE_DIM : ROLE_GOOD,
			      saving_describe(saving, &diagnosis->prediction).text);
}

int finding_list_draw(struct area area, int y, const struct diagnosis *diagnosis)
{
	for (unsigned i = 0; i < diagnosis->count; i++) {
		const struct finding *finding = &diagnosis->findings[i];

		y = area_paragraph(area, 2, draw_title(area, y + 1, diagnosis, finding), ROLE_TEXT,
				   finding->text);
		y = draw_sites(area, y, diagnosis->sites, finding);
		area_put(area, 2, y, ROLE_KEY, L'→');
		y = area_paragraph(area, 4, y, ROLE_DIM, finding_advice(finding));
	}
	return prediction_draw(area, y, diagnosis);
}
