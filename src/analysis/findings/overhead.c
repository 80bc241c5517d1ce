/* Sets the layer's estimate of its own cost against the idle time that it could have caused. */
#include "clgantt/analysis/findings/overhead.h"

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
 * An event's gap delays the device only where the next kernel was already queued. A slower call
 * delays it only where it then idles for the host; after a wait, only the first call does.
 */
static void take_costs(struct run_time *time, const struct figures *figures, double host_ns,
		       double device_ns)
{
	const uint64_t *roots = figures->blockers.by_root;
	double after_wait = share_of_kernels(figures, roots[BLOCKER_HOST_WAIT]);
	double late = share_of_kernels(figures, roots[BLOCKER_HOST]);
	double late_launches_ns = late * (double)time->between_kernels_ns[TIME_LAUNCH];

	take(time, TIME_LAUNCH, device_ns * (1 - late - after_wait));
	host_ns -= take_idle(time, IDLE_HOST_WAIT, host_ns * after_wait);
	host_ns -= take_idle(time, IDLE_BRIEF, host_ns);
	host_ns -= take_idle(time, IDLE_HOST, host_ns);
	take(time, TIME_LAUNCH, fmin(host_ns, late_launches_ns));
}

double overhead_remove(const struct observation *seen, struct adjusted *unwatched)
{
	const struct health *health = seen->health;
	const struct figures *figures = &unwatched->figures;
	struct run_time *time = &unwatched->run.time;
	/* The cost is that of the whole run, of which a live screen observes only the last part. */
	double observed =
		ratio((int64_t)seen->run->time.kernels, (int64_t)seen->run->whole_time.kernels);

	*unwatched = (struct adjusted){*seen->figures, *seen->run};
	if ((!health->watching_host_ns && !health->watching_device_ns) || !is_timed(seen) ||
	    isnan(observed))
		return NAN;
	take_costs(time, figures, observed * (double)health->watching_host_ns,
		   observed * (double)health->watching_device_ns);

	int64_t lost_ns = seen->run->time.working_ns - time->working_ns;

	adjusted_shorten(unwatched, lost_ns);
	return ratio(lost_ns, time->working_ns);
}
