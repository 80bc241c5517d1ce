/* The worker thread: takes a request, builds its plan, and runs it until the next request. */
#include "clgantt/device/worker.h"

#include "clgantt/base/clock.h"
#include "clgantt/base/signals.h"
#include "clgantt/base/text.h"
#include "clgantt/device/launch_loop.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/prctl.h>

struct worker_request {
	uint64_t ticket;
	struct workload workload;
	struct run_limit limit;
};

struct worker {
	pthread_t thread;
	struct feed *feed;

	/* Shared. The lock is never held during a call into the driver. */
	pthread_mutex_t lock;
	pthread_cond_t wake;
	struct worker_request posted;
	struct worker_status status;
	atomic_bool interrupted, stopping, stopped, listed;
	_Atomic int64_t alive_ns;

	/* Only the worker thread uses these, except that others may read `devices` once listed. */
	struct device_list devices;
	struct device_context *context;
	struct worker_request running;
};

static void report(void *user_data, const char *doing)
{
	struct worker *worker = user_data;

	pthread_mutex_lock(&worker->lock);
	worker->status.state = WORKER_PREPARING;
	TEXT_SET(worker->status.doing, "%s", doing);
	pthread_mutex_unlock(&worker->lock);
	worker->alive_ns = clock_now_ns();
}

static bool keep_going(void *user_data, bool progressed)
{
	struct worker *worker = user_data;

	if (progressed)
		atomic_store_explicit(&worker->alive_ns, clock_now_ns(), memory_order_relaxed);
	return !worker->interrupted;
}

/* False when it is time to stop. */
static bool take_request(struct worker *worker, struct worker_request *request)
{
	pthread_mutex_lock(&worker->lock);
	while (!worker->interrupted) {
		worker->status.state = WORKER_IDLE;
		pthread_cond_wait(&worker->wake, &worker->lock);
	}
	*request = worker->posted;
	worker->status.taken = request->ticket;
	worker->status.state = WORKER_PREPARING;
	worker->interrupted = worker->stopping;
	pthread_mutex_unlock(&worker->lock);
	return !worker->stopping;
}

static void refuse(struct worker *worker, const struct error *error)
{
	pthread_mutex_lock(&worker->lock);
	worker->status.refused = worker->status.taken;
	worker->status.answered = worker->status.taken;
	worker->status.error = *error;
	pthread_mutex_unlock(&worker->lock);
}

static uint32_t begin_segment(struct worker *worker)
{
	pthread_mutex_lock(&worker->lock);
	worker->status.state = WORKER_RUNNING;
	worker->status.answered = worker->status.taken;

	uint32_t number = ++worker->status.segment;

	pthread_mutex_unlock(&worker->lock);
	worker->alive_ns = clock_now_ns();
	return number;
}

static struct plan *prepare(struct worker *worker, const struct workload *workload,
			    struct error *error)
{
	const struct device_info *device =
		discovery_choose(&worker->devices, workload->settings.device, error);

	if (!device)
		return NULL;
	if (!worker->context || worker->context->device.handle != device->handle) {
		struct device_context *context =
			device_context_open(device, (struct progress){report, worker}, error);

		if (!context)
			return NULL;
		if (worker->context)
			context->timeline.host_offset_ns = worker->context->timeline.host_offset_ns;
		device_context_close(worker->context);
		worker->context = context;
	}
	return plan_new(worker->context, workload, SOLO_MEASURED, error);
}

static bool is_endless(const struct worker_request *request)
{
	return request->ticket && !request->limit.time_ns && !request->limit.kernels;
}

static bool serve(struct worker *worker, const struct worker_request *request, struct error *error)
{
	struct plan *plan = prepare(worker, &request->workload, error);

	if (plan) {
		worker->running = *request;
		pthread_mutex_lock(&worker->lock);
		worker->status.running = request->workload;
		pthread_mutex_unlock(&worker->lock);
	} else {
		refuse(worker, error);
		if (!is_endless(&worker->running))
			return true;
		plan = prepare(worker, &worker->running.workload, error);
	}
	if (!plan)
		return false;
	/* Skip the run if a newer request arrived while the plan was being built. */
	if (!worker->interrupted &&
	    !launch_loop_run(plan, begin_segment(worker), worker->running.limit,
			     (struct loop_control){keep_going, worker}, worker->feed, error))
		return false;
	plan_free(plan);
	return true;
}

static void *work(void *user_data)
{
	struct worker *worker = user_data;
	struct worker_request request;
	struct error error;

	pthread_setname_np(pthread_self(), "worker");
	report(worker, "looking for devices");

	bool ok = discovery_list(&worker->devices, &error);

	worker->listed = ok;
	/* Sleeps between polls may be as short as 10µs; the default timer slack is 50µs. */
	prctl(PR_SET_TIMERSLACK, 1000UL);
	while (ok && take_request(worker, &request))
		ok = serve(worker, &request, &error);
	if (ok) {
		device_context_close(worker->context);
	} else {
		pthread_mutex_lock(&worker->lock);
		worker->status.state = WORKER_FAILED;
		worker->status.error = error;
		pthread_mutex_unlock(&worker->lock);
	}
	worker->stopped = true;
	return NULL;
}

struct worker *worker_start(struct feed *feed)
{
	struct worker *worker = memory_zeroed(1, sizeof(*worker));

	worker->feed = feed;
	worker->alive_ns = clock_now_ns();
	pthread_mutex_init(&worker->lock, NULL);
	pthread_cond_init(&worker->wake, NULL);
	signals_start_thread(&worker->thread, work, worker);
	return worker;
}

uint64_t worker_post(struct worker *worker, const struct workload *workload, struct run_limit limit)
{
	pthread_mutex_lock(&worker->lock);

	uint64_t ticket = worker->posted.ticket + 1;

	worker->posted = (struct worker_request){ticket, *workload, limit};
	worker->interrupted = true;
	pthread_cond_signal(&worker->wake);
	pthread_mutex_unlock(&worker->lock);
	return ticket;
}

void worker_get_status(struct worker *worker, struct worker_status *status)
{
	pthread_mutex_lock(&worker->lock);
	*status = worker->status;
	pthread_mutex_unlock(&worker->lock);
	status->alive_ns = worker->alive_ns;
}

const struct device_list *worker_devices(struct worker *worker)
{
	return worker->listed ? &worker->devices : NULL;
}

bool worker_stop(struct worker *worker, int64_t patience_ns)
{
	int64_t until_ns = clock_now_ns() + patience_ns;

	pthread_mutex_lock(&worker->lock);
	worker->stopping = true;
	worker->interrupted = true;
	pthread_cond_signal(&worker->wake);
	pthread_mutex_unlock(&worker->lock);
	while (!worker->stopped && clock_now_ns() < until_ns)
		clock_sleep(MS);
	if (!worker->stopped)
		return false;
	pthread_join(worker->thread, NULL);
	pthread_mutex_destroy(&worker->lock);
	pthread_cond_destroy(&worker->wake);
	free(worker);
	return true;
}
