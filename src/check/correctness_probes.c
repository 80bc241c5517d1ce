/* The probes that ask whether the device and its driver can be trusted. */
#include "clgantt/check/correctness_probes.h"

#include "clgantt/base/text.h"
#include "clgantt/check/experiment.h"

#include <inttypes.h>

void correctness_update_results(const struct probe_context *context, json_t *answer)
{
	const struct health *health = &context->health;

	json_object_set_new(answer, "checked", json_integer((json_int_t)health->checked));
	json_object_set_new(answer, "mismatches", json_integer((json_int_t)health->mismatches));
	if (health->mismatches)
		answer_say(answer, "no", "%" PRIu64 " of %" PRIu64 " WRONG: %s", health->mismatches,
			   health->checked, health->mismatch);
	else
		answer_say(answer, "yes", "%" PRIu64 " samples match the host's", health->checked);
}

/* Tries every mode: on an in-order queue each kernel runs alone, and in the others they overlap. */
bool probe_results(struct probe_context *context, json_t *answer, struct error *error)
{
	static const char mix[] =
		"[alu]\n[memory]\n[local]\n[empty]\n[upload]\nsize=64KiB\n[download]\nsize=64KiB";

	for (int mode = 0; mode < MODE_COUNT; mode++) {
		struct variant variant =
			variant_make(16, mix, "mode=%s queues=3 groups=%u kernel-time=200us",
				     mode_names[mode], context->units);

		if (mode == MODE_OUT_OF_ORDER && context->device->facts.refuses_out_of_order)
			continue;
		if (!variants_run(context, &variant, 1, 1, error))
			return false;
		probe_context_adopt_finding(context, &variant, "wrong-results");
	}
	correctness_update_results(context, answer);
	return true;
}

bool probe_timestamps(struct probe_context *context, json_t *answer, struct error *error)
{
	static const char *const faults[] = {"some are impossible or out of order", "missing",
					     "the same for every command", "END is before START"};
	const struct timeline *timeline = &context->device_context->timeline;
	struct variant serial =
		variant_make(64, NULL, "mode=in-order queues=1 depth=64 kernel-time=200us");

	if (!variants_run(context, &serial, 1, 3, error))
		return false;

	bool bad = probe_context_adopt_finding(context, &serial, "bad-timestamps");
	bool batched = probe_context_adopt_finding(context, &serial, "batched-timestamps");
	bool has_rate =
		timeline->stamp_fault == STAMPS_SOUND || timeline->stamp_fault == STAMPS_WRONG_RATE;

	answer_advertised(answer, units_label("%s steps",
					      units_time(context->device->timer_resolution_ns).text)
					  .text);
	json_object_set_new(answer, "rate",
			    has_rate ? json_real(timeline->stamp_rate) : json_null());
	if (timeline->stamp_fault == STAMPS_WRONG_RATE)
		answer_say(answer, "no", "run at %.3g times the host's rate", timeline->stamp_rate);
	else if (bad)
		answer_say(answer, "no", "%s", faults[timeline->stamp_fault]);
	else if (batched)
		answer_say(answer, "no", "%.0f commands share one END",
			   series_median(&serial.batch));
	else
		answer_say(answer, "yes", "ordered, distinct, at the host's rate");
	return true;
}

bool probe_ordering(struct probe_context *context, json_t *answer, struct error *error)
{
	static const char *const names[ORDER_COUNT][2] = {{"in_order_queue", "an in-order queue"},
							  {"barrier", "a barrier"},
							  {"wait_list", "a wait list"}};
	char broken[128] = "";

	for (enum ordering order = 0; order < ORDER_COUNT; order++) {
		bool kept = false;

		if (!experiment_keeps_order(context, order, &kept, error))
			return false;
		json_object_set_new(answer, names[order][0], json_boolean(kept));
		if (!kept)
			text_list(broken, sizeof(broken), names[order][1]);
	}
	if (*broken)
		answer_say(answer, "no", "ORDER BROKEN by %s", broken);
	else
		answer_say(answer, "yes", "kept by queue, barrier and wait list");
	return true;
}
