/* Finds the layer's own cost in idle time, launch latency and kernels' lengths, and removes it. */
#include "clgantt/analysis/findings/overhead.h"

#include "clgantt/trace/timestamps.h"

/* The viewer computes about this many times as long as the layer does. */
#define VIEWER_FACTOR 1.5

static double share_of_kernels(const struct figures *figures, uint64_t count)
{
	return figures->kernels ? (double)count / (double)figures->kernels : 0;
}

/* Takes up to `most_ns` out of one part of the time between kernels, and returns what it took. */
static int64_t take(struct run_time *time, enum time_part part, double most_ns)
{
	int64_t taken_ns = (int64_t)CLAMP(most_ns, 0, (double)time->between_kernels_ns[part]);

	time->between_kernels_ns[part] -= taken_ns;
	time->parts[part].ns -= taken_ns;
	time->working_ns -= taken_ns;
	time->total_ns -= taken_ns;
	return taken_ns;
}

/* The same for the time in which the device idled for the host, for one cause. */
static double take_idle(struct run_time *time, enum idle_cause cause, double most_ns)
{
	double wanted_ns = fmin(most_ns, (double)time->idle[cause].ns);
	int64_t taken_ns = take(time, TIME_HOST, wanted_ns);

	taken_ns += take(time, TIME_LAUNCH, wanted_ns - (double)taken_ns);
	time->idle[cause].ns -= taken_ns;
	return (double)taken_ns;
}

/*
 * A slower call delays the device only where it then idles for the host; after a wait, only the
 * first call does. Returns the part of the cost that the device's work hid.
 */
static double take_host_cost(struct run_time *time, double after_wait, double host_ns)
{
	host_ns -= take_idle(time, IDLE_HOST_WAIT, host_ns * after_wait);
	host_ns -= take_idle(time, IDLE_BRIEF, host_ns);
	host_ns -= take_idle(time, IDLE_HOST, host_ns);
	return host_ns -
	       (double)take(time, TIME_LAUNCH, fmin(host_ns, (double)time->late_launches_ns));
}

/*
 * A CPU device's cores also run the layer and the viewer. Returns the time that this takes from
 * each core, beyond what has been counted.
 */
static double taken_from_cores(const struct device_facts *device, double host_ns, double counted_ns)
{
	double each_ns = (1 + VIEWER_FACTOR) * host_ns / MAX(device->compute_units, 1);

	return device->cpu ? fmax(each_ns - counted_ns, 0) : 0;
}

/*
 * An event delays the device where the next kernel was already queued; elsewhere it is part of the
 * slower call. Returns the cost that no idle time accounts for, which lies in the kernels' lengths.
 */
static double take_costs(const struct observation *seen, struct run_time *time, double host_ns,
			 double device_ns)
{
	const struct figures *figures = seen->figures;
	double after_wait = share_of_kernels(figures, figures->blockers.by_root[BLOCKER_HOST_WAIT]);
	double late = ratio((int64_t)time->late_kernels, (int64_t)time->kernels);
	double hidden_ns = take_host_cost(time, after_wait, host_ns);
	/* Events on queues that run side by side delay them at the same time. */
	double events_ns = device_ns / fmax(figures->concurrency.mean, 1);
	double delay_ns = events_ns * fmax(1 - late - after_wait, 0) +
			  taken_from_cores(&seen->segment->device, host_ns, host_ns - hidden_ns);

	delay_ns -= (double)take(time, TIME_LAUNCH, delay_ns);
	return delay_ns + fmin(hidden_ns, events_ns * late);
}

double overhead_remove(const struct observation *seen, struct adjusted *unwatched)
{
	const struct health *health = seen->health;
	struct run_time *time = &unwatched->run.time;
	/* The cost is that of the whole run, of which a live screen observes only the last part. */
	double observed =
		ratio((int64_t)seen->run->time.kernels, (int64_t)seen->run->whole_time.kernels);

	*unwatched = (struct adjusted){*seen->figures, *seen->run};
	if ((!health->watching_host_ns && !health->watching_device_ns) || !is_timed(seen) ||
	    isnan(observed))
		return NAN;

	double in_kernels_ns = take_costs(seen, time, observed * (double)health->watching_host_ns,
					  observed * (double)health->watching_device_ns);
	int64_t idle_ns = seen->run->time.working_ns - time->working_ns;

	adjusted_shorten(unwatched, idle_ns);

	int64_t longer_ns = llround(
		fmin(in_kernels_ns, EVENT_SHARE_MOST * (double)time->parts[TIME_KERNELS].ns));

	return ratio(idle_ns + longer_ns, time->working_ns - longer_ns);
}
