/* Keeps the status of each device and of the whole check, with the reasons for it. */
#include "clgantt/check/check.h"

#include "clgantt/base/text.h"

#include <stdlib.h>
#include <string.h>

const char *const check_status_names[] = {"ok", "warn", "fail"};

void sentences_add(struct sentences *sentences, const char *format, ...)
{
	char text[sizeof(struct error)];

	TEXT_VFORMAT(text, sizeof(text), format);
	sentences->each = memory_room(sentences->each, sentences->count, &sentences->capacity,
				      sizeof(*sentences->each));
	sentences->each[sentences->count++] = memory_copy(text, strlen(text) + 1, 1);
}

static void sentences_free(struct sentences *sentences)
{
	for (size_t i = 0; i < sentences->count; i++)
		free(sentences->each[i]);
	free(sentences->each);
}

void check_report_free(struct check_report *report)
{
	for (size_t i = 0; i < report->count; i++) {
		sentences_free(&report->devices[i].judgement.reasons);
		sentences_free(&report->devices[i].changes);
		diagnosis_free(&report->devices[i].diagnosis);
	}
	sentences_free(&report->judgement.reasons);
	free(report->devices);
}

void judgement_add(struct judgement *judgement, enum check_status status, const char *format, ...)
{
	char reason[sizeof(struct error)];

	TEXT_VFORMAT(reason, sizeof(reason), format);
	sentences_add(&judgement->reasons, "%s", reason);
	if (status > judgement->status) {
		judgement->status = status;
		judgement->worst = judgement->reasons.each[judgement->reasons.count - 1];
	}
}

bool check_judge(struct check_report *report, unsigned required, struct error *error)
{
	struct judgement *whole = &report->judgement;

	for (struct device_check *device = report->devices;
	     device < report->devices + report->count; device++) {
		for (enum probe_id id = 0; id < PROBE_COUNT; id++)
			if (required & 1U << id && device->answers[id].status != ANSWER_YES)
				judgement_add(&device->judgement, CHECK_FAIL,
					      "%s: required, but the answer is %s", probes[id].id,
					      answer_status_names[device->answers[id].status]);
		if (device->judgement.status > whole->status) {
			whole->status = device->judgement.status;
			whole->worst = device->judgement.worst;
		}
	}
	return whole->status != CHECK_FAIL ||
	       error_reported(error, "check failed: %.*s", (int)strcspn(whole->worst, ";\n"),
			      whole->worst);
}
