/* Takes the watched processes' own processor time out of the machine's load. */
#include "clgantt/watch/other_load.h"

#include "clgantt/base/clock.h"

#include <math.h>
#include <time.h>

/* What it has used since the last call. That is nothing the first time, and once it has ended. */
static int64_t newly_used_ns(struct watched_process *process)
{
	int64_t before_ns = process->processor_ns;
	struct timespec used;
	clockid_t clock = 0;

	if (clock_getcpuclockid(process->id, &clock) != 0 || clock_gettime(clock, &used) != 0)
		return 0;
	process->processor_ns = used.tv_sec * SECOND + used.tv_nsec;
	return before_ns ? process->processor_ns - before_ns : 0;
}

double other_load_measure(struct other_load *load, struct watched_process *const *processes,
			  unsigned count)
{
	int64_t sampled_ns = load->load.sampled_ns;

	for (unsigned i = 0; i < count; i++)
		load->watched_ns += newly_used_ns(processes[i]);

	double cores =
		count ? cpu_load_measure(&load->load, clock_now_ns(), load->watched_ns, true) : 0;

	if (sampled_ns && sampled_ns != load->load.sampled_ns) {
		load->sum += cores;
		load->samples++;
	}
	cores = load->sum / MAX(load->samples, 1);
	return cores >= OTHER_CORES_LEAST ? round(10 * cores) / 10 : 0;
}
