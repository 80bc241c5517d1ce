/* Posts requests to the worker, and takes in its commands and its answers. */
#include "clgantt/source/sources.h"

#include "clgantt/base/text.h"
#include "clgantt/device/worker.h"

#include <stdlib.h>

#define STOP_PATIENCE_NS (400 * MS)

/* What the worker's thread refers to. It is never freed if the driver holds on to that thread. */
struct shared_with_worker {
	struct workload_loader loader;
	struct feed feed;
};

struct worker_source {
	struct source source;
	struct shared_with_worker *shared;
	struct worker *worker;
	bool unposted;
	uint64_t ticket, last_refused;
};

static bool take_status(struct worker_source *own, const struct worker_status *status,
			struct error *error)
{
	struct source *source = &own->source;
	struct request *request = &source->request;

	request->refused = status->refused != own->last_refused && status->refused == own->ticket;
	own->last_refused = status->refused;
	if (status->state == WORKER_FAILED || (request->refused && !status->running.mix)) {
		*error = status->error;
		return false;
	}
	source->state = status->state == WORKER_PREPARING ? SOURCE_PREPARING : SOURCE_RUNNING;
	source->alive_ns = status->alive_ns;
	TEXT_SET(source->detail, "%s", status->doing);
	request->unanswered = status->answered != own->ticket;
	request->segment = status->segment;
	if (request->refused) {
		request->workload = status->running;
		request->refusal = status->error;
	}
	return true;
}

static bool poll_worker(struct source *source, struct error *error)
{
	struct worker_source *own = (struct worker_source *)source;
	struct worker_status status;

	if (!own->worker)
		own->worker = worker_start(&own->shared->feed);
	if (own->unposted)
		own->ticket = worker_post(own->worker, &source->request.workload,
					  (struct run_limit){.burst = source->request.burst});
	own->unposted = false;
	feed_drain(&own->shared->feed, source->trace.devices[0]);
	worker_get_status(own->worker, &status);
	source->request.devices = worker_devices(own->worker);
	return take_status(own, &status, error);
}

static bool change_settings(struct source *source, const struct settings *change,
			    struct error *error)
{
	struct worker_source *own = (struct worker_source *)source;
	struct settings chosen = source->request.workload.settings;

	settings_overlay(&chosen, change);
	if (!workload_loader_resolve(&own->shared->loader, &chosen, &source->request.workload,
				     error))
		return false;
	own->unposted = source->request.unanswered = true;
	return true;
}

static void release(struct source *source)
{
	struct worker_source *own = (struct worker_source *)source;

	if (own->worker && !worker_stop(own->worker, STOP_PATIENCE_NS))
		return;
	feed_free(&own->shared->feed);
	workload_loader_free(&own->shared->loader);
	free(own->shared);
}

struct source *worker_source_open(const struct settings *chosen, struct error *error)
{
	static const struct source_ops ops = {poll_worker, change_settings, NULL, release,
					      "clgantt run"};
	struct worker_source *own = source_new(sizeof(*own), &ops, "");

	own->shared = memory_zeroed(1, sizeof(*own->shared));
	feed_init(&own->shared->feed);
	trace_add_device(&own->source.trace, HISTORY_COMMANDS);
	analysis_start(&own->source.analysis, &own->source.trace, false);
	if (workload_loader_open(&own->shared->loader, error) &&
	    change_settings(&own->source, chosen, error))
		return &own->source;
	source_free(&own->source);
	return NULL;
}
