/* Sums up a diagnosis in one sentence: the verdict, its leading cause, and what a cure saves. */
#include "clgantt/analysis/findings/diagnosis.h"

#include "clgantt/base/text.h"

static void append_savings(const struct diagnosis *diagnosis, const struct finding *lead,
			   char *text, size_t size)
{
	const struct prediction *prediction = &diagnosis->prediction;
	bool all_save_more =
		prediction->together.basis && (double)(prediction->together.ns - lead->saving.ns) >=
						      COST_LEAST * (double)prediction->working_ns;

	if (!lead->saving.basis)
		return;
	text_append(text, size, ". Curing that %s",
		    saving_describe(&lead->saving, prediction).text);
	if (all_save_more)
		text_append(text, size, "; curing all %s",
			    saving_describe(&prediction->together, prediction).text);
	if (all_save_more ? prediction->together.may_be_loss : lead->saving.may_be_loss)
		text_append(text, size, ". %s",
			    saving_doubt(all_save_more ? prediction->changes : lead->cure));
}

/* A colon says that the finding explains the verdict. */
static const char *joint_of(enum verdict verdict, const struct finding_kind *kind)
{
	if (kind->weight != WEIGHT_CAUSE)
		return verdict == VERDICT_UNKNOWN && kind->flags & HIDES_VERDICT ? ":" : "; but";
	if (verdict > VERDICT_NO_GAIN || kind->flags & SPANS_DEVICES)
		return "; but";
	return kind->flags & NOT_ABOUT_OVERLAP ? ", and" : ":";
}

void diagnosis_sentence(const struct diagnosis *diagnosis, char *text, size_t size)
{
	const struct finding *lead = diagnosis_lead(diagnosis);

	text_format(text, size, "%s", diagnosis->outcome);
	if (lead) {
		text_append(text, size, "%s %s", joint_of(diagnosis->verdict, lead->kind),
			    lead->cause);
		if (lead->cure)
			append_savings(diagnosis, lead, text, size);
	}
	text_append(text, size, ".%s%s", diagnosis->aside,
		    diagnosis_first_fault(diagnosis) ? "" : diagnosis->all_clear);
	if (diagnosis->suppressed) {
		char ids[SENTENCE_SIZE] = "";

		findings_list_ids(diagnosis->suppressed, ids, sizeof(ids));
		text_append(text, size, " Suppressed: %s.", ids);
	}
	if (diagnosis_is_slowed(diagnosis))
		text_append(
			text, size,
			" Watching added about %.0f%% to its time, which the findings leave out.",
			100 * diagnosis->overhead);
}
