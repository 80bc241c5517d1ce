/* Hands a copy of the log to a thread, and collects what that has worked out. */
#include "clgantt/ui/predictor.h"

#include "clgantt/base/clock.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

/* A watched program may need every core, so a replay rests this many times as long as it ran. */
enum { REST_FACTOR = 100, CHART_REST_FACTOR = 20 };
#define REST_LEAST_NS SECOND

/* What a replay is about. */
struct subject {
	uint32_t segment;
	uint64_t records;
	unsigned cures[FINDINGS_MAX];
	bool has_ended, wants_chart;
};

struct prediction_job {
	struct subject subject;
	pthread_t thread;
	atomic_bool done;
	/* The thread's own until it is done. */
	struct replay_log log;
	struct prediction_request request;
	struct prediction_answer answer;
	struct predicted_chart *chart;
	int64_t took_ns;
};

static void *work(void *argument)
{
	struct prediction_job *job = argument;
	const struct prediction *prediction = &job->answer.prediction;
	int64_t start_ns = clock_now_ns();

	prediction_answer(&job->request, &job->answer);
	if (job->subject.wants_chart && prediction->status == PREDICTION_MADE &&
	    prediction->changes)
		job->chart = predicted_chart_new(&job->request, prediction->changes);
	job->took_ns = clock_now_ns() - start_ns;
	atomic_store(&job->done, true);
	return NULL;
}

static void free_job(struct prediction_job *job)
{
	if (!job)
		return;
	replay_log_free(&job->log);
	predicted_chart_free(job->chart);
	free(job);
}

static struct subject subject_of(const struct view_context *context)
{
	const struct result *result = &context->measured.result;
	struct subject subject = {result->segment.number, context->source->analysis.log.records,
				  .has_ended = context->source->state == SOURCE_ENDED,
				  .wants_chart = context->predicted.shown};

	for (unsigned i = 0; i < result->diagnosis.count; i++)
		subject.cures[result->diagnosis.findings[i].number] =
			result->diagnosis.findings[i].cure;
	return subject;
}

static bool is_due(const struct predictor *predictor, const struct view_context *context,
		   const struct subject *now)
{
	static const unsigned no_cures[FINDINGS_MAX];
	const struct subject *last = predictor->latest ? &predictor->latest->subject : NULL;

	if (!now->wants_chart && (!context->source->analysis.defers_prediction ||
				  memcmp(now->cures, no_cures, sizeof(no_cures)) == 0))
		return false;
	if (!last || last->segment != now->segment || last->has_ended != now->has_ended ||
	    (now->wants_chart && !last->wants_chart))
		return true;
	return !context->viewport.frozen && context->now_ns >= predictor->due_ns &&
	       (last->records != now->records ||
		memcmp(last->cures, now->cures, sizeof(now->cures)) != 0);
}

static void keep(struct predictor *predictor, struct view_context *context,
		 struct prediction_job *job)
{
	int64_t rest_ns =
		job->took_ns * (job->subject.wants_chart ? CHART_REST_FACTOR : REST_FACTOR);

	free_job(predictor->latest);
	predictor->running = NULL;
	predictor->latest = job;
	predictor->due_ns = context->now_ns + MAX(rest_ns, REST_LEAST_NS);
	context->stale = true;
}

static void start(struct predictor *predictor, struct view_context *context, struct subject subject)
{
	const struct analysis *analysis = &context->source->analysis;
	struct prediction_job *job = memory_zeroed(1, sizeof(*job));

	job->subject = subject;
	if (analysis_request(analysis, &context->measured.result, &job->request)) {
		job->log = replay_log_copy(&analysis->log);
		job->request.log = &job->log;
		if (pthread_create(&job->thread, NULL, work, job) == 0) {
			predictor->running = job;
			return;
		}
	}
	/* No replay could be started. The job's zeroed answer means "not tried". */
	keep(predictor, context, job);
}

void predictor_tick(struct predictor *predictor, struct view_context *context)
{
	struct predicted_run *predicted = &context->predicted;

	if (predictor->running && atomic_load(&predictor->running->done)) {
		pthread_join(predictor->running->thread, NULL);
		replay_log_free(&predictor->running->log);
		keep(predictor, context, predictor->running);
	}
	*predicted = (struct predicted_run){predicted->shown};
	if (!context->measured.valid)
		return;

	struct subject subject = subject_of(context);

	if (!predictor->running && is_due(predictor, context, &subject))
		start(predictor, context, subject);

	const struct prediction_job *job = predictor->latest;

	if (!job || job->subject.segment != subject.segment)
		return;
	if (job->subject.wants_chart)
		*predicted = (struct predicted_run){predicted->shown, &job->answer.prediction,
						    job->chart};
	if (context->source->analysis.defers_prediction)
		prediction_apply(&job->answer, &context->measured.result.diagnosis);
}

void predictor_free(struct predictor *predictor)
{
	if (predictor->running)
		pthread_join(predictor->running->thread, NULL);
	free_job(predictor->running);
	free_job(predictor->latest);
}
