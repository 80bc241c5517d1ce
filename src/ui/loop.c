#include "clgantt/ui/loop.h"

#include "clgantt/base/clock.h"
#include "clgantt/base/signals.h"
#include "clgantt/ui/terminal.h"

#include <poll.h>
#include <signal.h>
#include <unistd.h>

/* Often enough to empty a feed long before a storm of kernels fills it. */
enum { POLL_MS = 50, CHANGING_POLL_MS = 15, STILL_POLL_MS = 500, KEYS_PER_FRAME = 64 };

static void resize(struct monitor *monitor)
{
	int width = 0;
	int height = 0;

	terminal_measure(&width, &height);
	monitor_resize(monitor, width, height);
}

static void heed_signals(struct monitor *monitor, int signals)
{
	for (int number = 0; (number = signals_take(signals, NULL));) {
		if (number == SIGTSTP)
			terminal_suspend();
		if (number == SIGTSTP || number == SIGWINCH)
			resize(monitor);
		else if (number == SIGINT)
			monitor_input(monitor, (struct input){INPUT_F10});
		else
			monitor->quit = monitor->abandoned = true;
	}
}

static int patience_ms(const struct monitor *monitor)
{
	if (monitor->review.tally)
		return 0;
	if (monitor->place == IN_FILE)
		return STILL_POLL_MS;
	return monitor_is_changing(monitor) ? CHANGING_POLL_MS : POLL_MS;
}

static void await_input(struct monitor *monitor, int signals)
{
	struct pollfd watched[] = {{STDIN_FILENO, POLLIN, 0}, {signals, POLLIN, 0}};
	struct input input;

	poll(watched, COUNT_OF(watched), patience_ms(monitor));
	/* With SIGHUP ignored, this is the only sign of a lost terminal. */
	if (watched[0].revents & (POLLHUP | POLLERR | POLLNVAL))
		monitor->quit = monitor->abandoned = true;
	heed_signals(monitor, signals);
	for (int i = 0; i < KEYS_PER_FRAME && !monitor->quit && terminal_read(&input); i++)
		monitor_input(monitor, input);
}

static const char *without_screen(const struct monitor *monitor)
{
	if (monitor->watched)
		return "clgantt watch --no-ui";
	return monitor->place == IN_FILE ? "clgantt report" : "clgantt run";
}

bool loop_run(struct monitor *monitor, const struct supplier *supplier, FILE *out, bool ascii,
	      struct error *error)
{
	struct canvas canvas = {.ascii = ascii || terminal_needs_ascii()};
	bool sound = true;

	if (!terminal_open(out, without_screen(monitor), error))
		return false;

	int signals = signals_open(NULL);

	resize(monitor);
	while (!monitor->quit &&
	       (sound = !supplier || supplier->turn(supplier->context, monitor, error))) {
		monitor_tick(monitor, clock_now_ns());
		if (monitor->stale) {
			monitor_draw(monitor, &canvas);
			terminal_show(&canvas, &monitor->theme, monitor->garbled);
			monitor->garbled = false;
		}
		await_input(monitor, signals);
	}
	terminal_close();
	canvas_free(&canvas);
	close(signals);
	return sound;
}
