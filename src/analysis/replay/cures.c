/* Which changes cure each finding, and what the run itself shows of the device. */
#include "clgantt/analysis/replay/cures.h"

#include "clgantt/analysis/findings/rules.h"

unsigned cure_of(const struct diagnosis *diagnosis, enum finding_id id)
{
	static const unsigned cures[FINDING_COUNT] = {
		[FINDING_REBUILDS] = CHANGE_REBUILDS,
		[FINDING_ALLOCATIONS] = CHANGE_ALLOCATIONS,
		[FINDING_HOST_WAIT] = CHANGE_WAITS,
		[FINDING_LATE_FLUSH] = CHANGE_FLUSH,
		[FINDING_PAGEABLE_MEMORY] = CHANGE_PINNED,
		[FINDING_COPIES_NOT_OVERLAPPED] = CHANGE_COPIES | CHANGE_WAITS,
		[FINDING_IN_ORDER_QUEUE] = CHANGE_QUEUES,
		[FINDING_DEPENDENCY] = CHANGE_LISTS,
		[FINDING_NEEDLESS_DEPENDENCY] = CHANGE_LISTS,
		[FINDING_OUT_OF_ORDER_IGNORED] = CHANGE_QUEUES,
		[FINDING_QUEUE_LIMIT] = CHANGE_QUEUE_LIMIT,
	};
	static const struct {
		enum finding_id id;
		int variant;
		unsigned cure;
	} variants[] = {
		{FINDING_REBUILDS, REBUILDS_OTHER_CODE, CHANGE_VERSIONS},
		{FINDING_DEPENDENCY, DEPENDENCY_USER_EVENT, CHANGE_USER_EVENTS},
		{FINDING_NEEDLESS_DEPENDENCY, LINK_HOST_WAIT, CHANGE_WAITS},
	};
	const struct finding *finding = &diagnosis->findings[id];

	if (!finding->raised)
		return 0;
	for (size_t i = 0; i < COUNT_OF(variants); i++)
		if (variants[i].id == id && variants[i].variant == finding->variant)
			return variants[i].cure;
	return cures[id];
}

static enum obstacle obstacle_of(const struct observation *seen, const struct diagnosis *diagnosis)
{
	const struct figures *figures = seen->figures;

	if (seen->segment->has_settings)
		return OBSTACLE_OWN_WORKLOAD;
	if (seen->run->time.total_ns <= 0 || (figures->kernels && !is_timed(seen)) ||
	    diagnosis->findings[FINDING_BATCHED_TIMESTAMPS].raised)
		return OBSTACLE_NO_TIMES;
	if (is_incomplete(seen) || diagnosis->findings[FINDING_STUCK].raised)
		return OBSTACLE_INCOMPLETE;
	return figures->commands && !figures->stamps.with_queued ? OBSTACLE_NO_ENQUEUES
								 : OBSTACLE_NONE;
}

static void learn_from_findings(struct device_model *model, const struct observation *seen,
				const struct diagnosis *diagnosis)
{
	const struct figures *figures = seen->figures;
	const struct finding *findings = diagnosis->findings;
	struct fact peak = {figures->concurrency.peak, FROM_TRACE};
	bool exceeds = !model->cpu && model_knows(model, FACT_AT_ONCE) &&
		       figures->plateau > model->facts[FACT_AT_ONCE].value;

	if (findings[FINDING_DRIVER_SERIALISES].raised)
		model->facts[FACT_AT_ONCE] = (struct fact){1, FROM_TRACE};
	else if (findings[FINDING_QUEUE_LIMIT].raised || exceeds)
		model->facts[FACT_AT_ONCE] = peak;
	if (findings[FINDING_OUT_OF_ORDER_IGNORED].raised)
		model->facts[FACT_OUT_OF_ORDER] = (struct fact){0, FROM_TRACE};
	else if (figures->queues == 1 && figures->counts.on_out_of_order &&
		 figures->concurrency.mean >= OVERLAP_LEAST)
		model->facts[FACT_OUT_OF_ORDER] = (struct fact){1, FROM_TRACE};
}

/* Large transfers that the run made from pinned memory show what the others would take. */
static void learn_rate(struct prediction_request *request, enum direction direction,
		       enum fact_id id)
{
	const struct replay_log *log = request->log;
	double bytes = 0;
	double time_ns = 0;

	for (unsigned i = 0; i < log->page_count; i++)
		for (size_t at = 0; at < log->entries[i].page->count; at++) {
			const struct logged *record = &log->entries[i].page->records[at];
			const struct command *command = &record->command;

			if (record->device != request->device ||
			    command->kind != COMMAND_TRANSFER || command->direction != direction ||
			    command->flags & COMMAND_PAGEABLE ||
			    command->bytes < PAGEABLE_BYTES_LEAST)
				continue;
			bytes += (double)command->bytes;
			time_ns += (double)span_length(command_span(command));
		}
	if (time_ns > 0)
		request->models[request->device].facts[id] =
			(struct fact){bytes / time_ns, FROM_TRACE};
}

void cures_request(struct prediction_request *request, const struct observation *seen,
		   const struct diagnosis *diagnosis)
{
	request->obstacle = obstacle_of(seen, diagnosis);
	if (request->obstacle == OBSTACLE_NONE && !request->log->records)
		request->obstacle = OBSTACLE_NO_TIMES;
	request->working_ns = seen->run->time.working_ns;
	request->has_other_causes = false;
	for (enum finding_id id = 0; id < FINDING_COUNT; id++) {
		request->cures[id] = cure_of(diagnosis, id);
		request->has_other_causes |=
			diagnosis->findings[id].raised && !request->cures[id] &&
			finding_kinds[id].weight == WEIGHT_CAUSE && id != FINDING_SATURATED;
	}
	learn_from_findings(&request->models[request->device], seen, diagnosis);
	if (!request->cures[FINDING_PAGEABLE_MEMORY])
		return;
	learn_rate(request, DIRECTION_TO_DEVICE, FACT_UPLOAD_RATE);
	learn_rate(request, DIRECTION_TO_HOST, FACT_DOWNLOAD_RATE);
}
