/*
 * The layer's thread, which collects finished commands when the program's own threads do not. It
 * ends with the last of the program's threads that need it: otherwise it would keep alive a process
 * whose main thread has called pthread_exit.
 */
#include "clgantt/watch/layer/layer.h"

#include <signal.h>

/* On a CPU device, each waking takes a core from a kernel. */
#define SLEEP_NS MS
#define CPU_SLEEP_NS (10 * MS)

enum { IDLE_SLEEPS = 100 };

static struct collector {
	pthread_mutex_t lock;
	pthread_cond_t wake;
	bool (*collect)(void);
	bool started;
	unsigned users;
	atomic_bool awake, wanted, has_gpu;
} collector = {PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER};

static pthread_key_t user_key; /* set in each thread that has woken it */

static void user_ends(void *unused)
{
	pthread_mutex_lock(&collector.lock);
	collector.users--;
	pthread_cond_signal(&collector.wake);
	pthread_mutex_unlock(&collector.lock);
}

__attribute__((constructor)) static void create_user_key(void)
{
	pthread_key_create(&user_key, user_ends);
}

static void forget_collector(void)
{
	collector = (struct collector){PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER};
	pthread_setspecific(user_key, NULL);
}

ON_FORK(forget_collector)

/* If `idle`, waits until there is work again. False once no thread needs the collector. */
static bool rest(bool idle)
{
	pthread_mutex_lock(&collector.lock);
	collector.awake = !idle;
	while (idle && !collector.wanted && collector.users)
		pthread_cond_wait(&collector.wake, &collector.lock);

	bool goes_on = collector.users > 0;

	collector.awake = collector.started = goes_on;
	pthread_mutex_unlock(&collector.lock);
	return goes_on;
}

static void *keep_collecting(void *unused)
{
	unsigned idle_sleeps = 0;

	do {
		clock_sleep(collector.has_gpu ? SLEEP_NS : CPU_SLEEP_NS);

		bool wanted = atomic_exchange(&collector.wanted, false);

		idle_sleeps = collector.collect() || wanted ? 0 : idle_sleeps + 1;
	} while (rest(idle_sleeps > IDLE_SLEEPS));
	return NULL;
}

static bool start_thread(void)
{
	pthread_t thread;
	sigset_t all;
	sigset_t before;

	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &before);

	bool started = pthread_create(&thread, NULL, keep_collecting, NULL) == 0;

	if (started)
		pthread_detach(thread);
	pthread_sigmask(SIG_SETMASK, &before, NULL);
	return started;
}

void collector_wake(bool (*collect)(void), bool for_gpu)
{
	bool is_user = pthread_getspecific(user_key);

	if (for_gpu && !collector.has_gpu)
		collector.has_gpu = true;
	if (!collector.wanted)
		collector.wanted = true;
	if (is_user && collector.awake)
		return;
	pthread_mutex_lock(&collector.lock);
	collector.users += !is_user && pthread_setspecific(user_key, &collector) == 0;
	if (!collector.started) {
		collector.collect = collect;
		collector.started = start_thread();
	}
	collector.awake = collector.started;
	pthread_cond_signal(&collector.wake);
	pthread_mutex_unlock(&collector.lock);
}

bool collector_is_awake(void)
{
	return collector.awake;
}
