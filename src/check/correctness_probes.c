/* The probes that ask whether the device and its driver can be trusted. */
#include "clgantt/check/experiment.h"

#include "clgantt/base/text.h"

#include <inttypes.h>
#include <math.h>

#define ORDER_DELAY_NS (2 * MS)
/* On a busy CPU, a kernel that is free to overtake may wait this long for a core. */
#define CPU_ORDER_DELAY_NS (40 * MS)

enum { ORDER_TRIES = 4 };

void probe_count_results(const struct probe_context *context, struct answer *answer)
{
	const struct health *health = &context->health;

	answer->figure_count = 0;
	answer_add(answer, "checked", FIGURE_INTEGER, (double)health->checked);
	answer_add(answer, "mismatches", FIGURE_INTEGER, (double)health->mismatches);
	if (health->mismatches)
		answer_say(answer, ANSWER_NO, "%" PRIu64 " of %" PRIu64 " WRONG: %s",
			   health->mismatches, health->checked, health->mismatch);
	else
		answer_say(answer, ANSWER_YES, "%" PRIu64 " samples match the host's",
			   health->checked);
}

/* Tries every mode: on an in-order queue each kernel runs alone, and in the others they overlap. */
bool probe_results(struct probe_context *context, struct answer *answer)
{
	static const char mix[] =
		"[alu]\n[memory]\n[local]\n[empty]\n[upload]\nsize=64KiB\n[download]\nsize=64KiB";

	for (int mode = 0; mode < MODE_COUNT; mode++) {
		struct variant variant =
			variant_make(16, mix, "mode=%s queues=3 groups=%u kernel-time=200us",
				     mode_names[mode], context->units);

		if (mode == MODE_OUT_OF_ORDER && context->device->facts.refuses_out_of_order)
			continue;
		if (!variants_run(context, &variant, 1, 1))
			return false;
		probe_context_adopt_finding(context, &variant, "wrong-results");
	}
	probe_count_results(context, answer);
	return true;
}

bool probe_timestamps(struct probe_context *context, struct answer *answer)
{
	static const char *const faults[] = {"some are impossible or out of order", "missing",
					     "the same for every command", "END is before START"};
	const struct timeline *timeline = &context->device_context->timeline;
	struct variant serial =
		variant_make(64, NULL, "mode=in-order queues=1 depth=64 kernel-time=200us");

	if (!variants_run(context, &serial, 1, 3))
		return false;

	bool bad = probe_context_adopt_finding(context, &serial, "bad-timestamps");
	bool batched = probe_context_adopt_finding(context, &serial, "batched-timestamps");
	bool has_rate =
		timeline->stamp_fault == STAMPS_SOUND || timeline->stamp_fault == STAMPS_WRONG_RATE;

	answer->advertised =
		units_label("%s steps", units_time(context->device->timer_resolution_ns).text);
	answer_add(answer, "rate", FIGURE_REAL, has_rate ? timeline->stamp_rate : NAN);
	if (timeline->stamp_fault == STAMPS_WRONG_RATE)
		answer_say(answer, ANSWER_NO, "run at %.3g times the host's rate",
			   timeline->stamp_rate);
	else if (bad)
		answer_say(answer, ANSWER_NO, "%s", faults[timeline->stamp_fault]);
	else if (batched)
		answer_say(answer, ANSWER_NO, "%.0f commands share one END",
			   series_median(&serial.batch));
	else
		answer_say(answer, ANSWER_YES, "ordered, distinct, at the host's rate");
	return true;
}

enum ordering { ORDER_QUEUE, ORDER_BARRIER, ORDER_WAIT_LIST, ORDER_COUNT };

/* Whether a quick kernel always sees what a slow one before it wrote. */
static bool keeps_order(struct probe_context *context, enum ordering order, bool *kept)
{
	bool out_of_order = order != ORDER_QUEUE && !context->device->facts.refuses_out_of_order;
	struct experiment experiment = experiment_open_relay(context, out_of_order);

	*kept = true;
	for (int i = 0; experiment.ok && i < ORDER_TRIES; i++) {
		cl_uint cells[EXPERIMENT_CELLS] = {0};
		cl_event slow = NULL;
		bool patient = context->device->facts.cpu && i >= ORDER_TRIES / 2;

		experiment_clear_cells(&experiment);
		experiment_set_number(&experiment, 2, 0);
		experiment_enqueue(&experiment, 0,
				   experiment_relay_iterations(context, patient ? CPU_ORDER_DELAY_NS
										: ORDER_DELAY_NS),
				   NULL, &slow);
		if (order == ORDER_BARRIER)
			EXPERIMENT_CALL(
				&experiment,
				clEnqueueBarrierWithWaitList(experiment.queues[0], 0, NULL, NULL),
				"enqueue a barrier");
		experiment_set_number(&experiment, 2, 2);
		/* A wait list is tried both within a queue and across two. */
		experiment_enqueue(&experiment, order == ORDER_WAIT_LIST && i % 2, 0,
				   order == ORDER_WAIT_LIST ? slow : NULL, NULL);
		experiment_finish(&experiment);
		EXPERIMENT_CALL(&experiment,
				clEnqueueReadBuffer(experiment.queues[0], experiment.cells, CL_TRUE,
						    0, sizeof(cells), cells, 0, NULL, NULL),
				"read a buffer");
		*kept &= cells[4] == 2;
		opencl_drop_event(&slow);
	}
	return experiment_close(&experiment);
}

bool probe_ordering(struct probe_context *context, struct answer *answer)
{
	static const char *const names[ORDER_COUNT][2] = {{"in_order_queue", "an in-order queue"},
							  {"barrier", "a barrier"},
							  {"wait_list", "a wait list"}};
	char broken[128] = "";

	for (enum ordering order = 0; order < ORDER_COUNT; order++) {
		bool kept = false;

		if (!keeps_order(context, order, &kept))
			return false;
		answer_add(answer, names[order][0], FIGURE_BOOLEAN, kept);
		if (!kept)
			text_list(broken, sizeof(broken), names[order][1]);
	}
	if (*broken)
		answer_say(answer, ANSWER_NO, "ORDER BROKEN by %s", broken);
	else
		answer_say(answer, ANSWER_YES, "kept by queue, barrier and wait list");
	return true;
}
