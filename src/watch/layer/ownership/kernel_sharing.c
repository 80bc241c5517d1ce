/*
 * A thread sets an argument, and before any launch another thread gives it a different value. That
 * is a fault if both go on to launch the kernel, since the first then runs with a value that it did
 * not mean. Threads that take turns under a lock, or hand a kernel over, do not look like this.
 */
#include "clgantt/watch/layer/ownership/misuses.h"

enum { LAUNCHES_REMEMBERED = 8 };

/*
 * Whether the case can still become a fault. It lapses after a few launches, since a thread that
 * only set the kernel up may by then know of the new value. It does not lapse if the victim had
 * itself been launching the kernel: that thread was more likely preempted, which can last any time.
 */
static bool is_open(const struct kernel_sharing *kernel)
{
	return kernel->victim &&
	       (kernel->launches - kernel->overwritten_at <= LAUNCHES_REMEMBERED ||
		(kernel->victim_had_launched && kernel->launched[1]));
}

/*
 * A thread that sets its argument again ends its case. A case that has seen the first thread launch
 * is kept until the other has, too.
 */
void kernel_sharing_replace(struct kernel_sharing *kernel, const struct argument_setter *setter,
			    cl_uint index, uint64_t value)
{
	struct argument_setter before = *setter;
	uint16_t thread = connection_thread();

	objects_lock();
	if (kernel->victim == thread && kernel->index == index && !kernel->launched[0])
		kernel->victim = 0;
	if (before.thread && before.thread != thread && before.value != value &&
	    before.launches == kernel->launches && !(is_open(kernel) && kernel->launched[0])) {
		kernel->overwritten_at = before.launches;
		kernel->index = index;
		kernel->intruder = thread;
		kernel->launched[0] = kernel->launched[1] = false;
		kernel->victim_had_launched = kernel->launchers >> before.thread % 64 & 1;
		kernel->victim = before.thread;
	}
	objects_unlock();
}

void kernel_sharing_judge(struct kernel_sharing *kernel, struct pending_entry *entry)
{
	const struct shared_record *record = &entry->report.record;
	uint16_t stack = misuse_stack_of(entry);
	struct shared_misuse misuse = {.kind = MISUSE_SHARED_KERNEL, .name = record->name};

	objects_lock();

	const uint16_t threads[] = {kernel->victim, kernel->intruder};

	for (int i = 0; i < 2; i++) {
		if (threads[i] == record->thread && !kernel->launched[i])
			kernel->stacks[i] = stack;
		kernel->launched[i] |= threads[i] == record->thread;
		misuse.stacks[i] = kernel->stacks[i];
	}
	misuse.amount = kernel->index;
	misuse.count = is_open(kernel) && kernel->launched[0] && kernel->launched[1];
	if (misuse.count || !is_open(kernel))
		kernel->victim = 0;
	objects_unlock();
	if (misuse.count)
		misuse_report(misuse);
}
