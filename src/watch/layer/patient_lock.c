/*
 * A lock that is held across calls into the driver. Such a call may block, or run a callback of the
 * program's that waits for another thread, so others wait for the lock only so long and then do
 * without.
 */
#include "clgantt/watch/layer/layer.h"

struct timespec deadline_in(int64_t from_now_ns)
{
	struct timespec now;

	clock_gettime(CLOCK_REALTIME, &now);

	int64_t time_ns = now.tv_nsec + from_now_ns;

	return (struct timespec){now.tv_sec + time_ns / SECOND, time_ns % SECOND};
}

static bool is_mine(const struct patient_lock *lock)
{
	return pthread_equal(lock->owner, pthread_self());
}

static bool own(struct patient_lock *lock)
{
	lock->taken_ns = clock_now_ns();
	lock->owner = pthread_self();
	return true;
}

bool patient_lock_try(struct patient_lock *lock)
{
	return pthread_mutex_trylock(&lock->mutex) == 0 && own(lock);
}

bool patient_lock_take(struct patient_lock *lock)
{
	if (patient_lock_try(lock))
		return true;
	/* The patience starts anew whenever the lock changes hands. */
	for (int64_t since_ns = 0; !is_mine(lock) && (!since_ns || since_ns != lock->taken_ns);) {
		since_ns = lock->taken_ns;

		struct timespec deadline = deadline_in(
			since_ns ? MAX(since_ns + LOCK_PATIENCE_NS - clock_now_ns(), 0) : MS);

		if (pthread_mutex_timedlock(&lock->mutex, &deadline) == 0)
			return own(lock);
	}
	return false;
}

void patient_lock_give_back(struct patient_lock *lock)
{
	lock->taken_ns = 0;
	lock->owner = 0;
	pthread_mutex_unlock(&lock->mutex);
}
