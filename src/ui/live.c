#include "clgantt/ui/live.h"

#include "clgantt/base/clock.h"
#include "clgantt/base/signals.h"
#include "clgantt/ui/terminal.h"

#include <poll.h>
#include <signal.h>
#include <unistd.h>

#define PATIENCE_NS (400 * MS)

/* Often enough to empty the feed long before a storm of kernels fills it. */
enum { POLL_MS = 50, CHANGING_POLL_MS = 15, KEYS_PER_FRAME = 64 };

struct loop {
	struct monitor *monitor;
	struct worker *worker;
	struct feed feed;
	struct canvas canvas;
	int signals;
};

static void resize(struct monitor *monitor)
{
	int width = 0;
	int height = 0;

	terminal_measure(&width, &height);
	monitor_resize(monitor, width, height);
}

static void heed_signals(struct loop *loop)
{
	for (int number = 0; (number = signals_take(loop->signals));) {
		if (number == SIGTSTP)
			terminal_suspend();
		if (number == SIGTSTP || number == SIGWINCH)
			resize(loop->monitor);
		else
			loop->monitor->quit = true;
	}
}

static void await_input(struct loop *loop)
{
	struct monitor *monitor = loop->monitor;
	struct pollfd watched[] = {{STDIN_FILENO, POLLIN, 0}, {loop->signals, POLLIN, 0}};
	struct input input;

	poll(watched, COUNT_OF(watched), monitor_is_changing(monitor) ? CHANGING_POLL_MS : POLL_MS);
	/* With SIGHUP ignored, this is the only sign of a lost terminal. */
	monitor->quit |= watched[0].revents & (POLLHUP | POLLERR | POLLNVAL);
	heed_signals(loop);
	for (int i = 0; i < KEYS_PER_FRAME && !monitor->quit && terminal_read(&input); i++)
		monitor_input(monitor, input);
}

static bool turn(struct loop *loop, struct error *error)
{
	struct monitor *monitor = loop->monitor;
	struct worker_status status;

	if (monitor->unposted)
		monitor->ticket = worker_post(loop->worker, &monitor->wanted, (struct quota){0});
	monitor->unposted = false;
	session_drain(monitor->session, &loop->feed);
	worker_look(loop->worker, &status);
	monitor->devices = worker_devices(loop->worker);
	if (!monitor_hear(monitor, &status, error))
		return false;
	monitor_tick(monitor, clock_now_ns());
	if (monitor->stale) {
		monitor_draw(monitor, &loop->canvas);
		terminal_show(&loop->canvas, &monitor->theme, monitor->garbled);
		monitor->garbled = false;
	}
	await_input(loop);
	return true;
}

bool live_run(struct monitor *monitor, FILE *out, bool ascii, struct error *error)
{
	/* Static, since a stuck worker outlives this call. */
	static struct loop loop;
	bool sound = true;

	loop = (struct loop){.monitor = monitor, .signals = signals_open(NULL)};
	if (!terminal_open(out, error))
		return false;
	loop.canvas.ascii = ascii || terminal_needs_ascii();
	resize(monitor);
	feed_init(&loop.feed);
	loop.worker = worker_start(&loop.feed);
	while (sound && !monitor->quit)
		sound = turn(&loop, error);
	terminal_close();
	canvas_free(&loop.canvas);
	if (worker_stop(loop.worker, PATIENCE_NS))
		feed_free(&loop.feed);
	return sound;
}
