/* Joins a monitor to the terminal, the clock and the signals. */
#include "clgantt/ui/terminal.h"

#include "clgantt/base/clock.h"
#include "clgantt/base/signals.h"
#include "clgantt/ui/keys.h"
#include "clgantt/ui/screen.h"

#include <poll.h>
#include <signal.h>
#include <unistd.h>

/* Often enough to empty the feed long before even empty kernels can fill it. */
enum { POLL_MS = 50, CHANGING_POLL_MS = 15, STILL_POLL_MS = 500, KEYS_PER_FRAME = 64 };

static void resize(struct monitor *monitor)
{
	int width = 0;
	int height = 0;

	terminal_measure(&width, &height);
	monitor_resize(monitor, width, height);
}

/* The first Ctrl-C asks what is to become of a watched program; the second is for the program. */
static bool is_for_source(const struct monitor *monitor, int number, bool sent)
{
	const struct source *source = monitor->context.source;

	return source->ops->signal && source->state != SOURCE_ENDED &&
	       (number != SIGINT || sent || monitor->context.popup == POPUP_QUIT);
}

static void heed_signals(struct monitor *monitor, int signals)
{
	struct source *source = monitor->context.source;
	bool sent = false;

	for (int number = 0; (number = signals_take(signals, &sent));) {
		if (number == SIGTSTP)
			terminal_suspend();
		if (number == SIGTSTP || number == SIGWINCH || number == SIGCONT) {
			resize(monitor);
		} else if (is_for_source(monitor, number, sent)) {
			source->ops->signal(source, number, sent);
			monitor->quit_at_end |= signal_asks_to_end(number);
		} else if (number == SIGINT) {
			keys_handle(monitor, (struct input){INPUT_F10});
		} else {
			monitor->quit |= signal_asks_to_end(number);
		}
	}
}

static int poll_timeout_ms(const struct monitor *monitor)
{
	if (monitor->context.measured.window == WINDOW_PENDING)
		return 0;
	if (monitor->context.place == IN_FILE && !monitor->predictor.running)
		return STILL_POLL_MS;
	return context_is_changing(&monitor->context) ? CHANGING_POLL_MS : POLL_MS;
}

static void await_input(struct monitor *monitor, int signals)
{
	struct pollfd watched[] = {{STDIN_FILENO, POLLIN, 0}, {signals, POLLIN, 0}};
	struct input input;

	poll(watched, COUNT_OF(watched), poll_timeout_ms(monitor));
	/* With SIGHUP ignored, this is the only sign of a lost terminal. */
	if (watched[0].revents & (POLLHUP | POLLERR | POLLNVAL))
		monitor->quit = true;
	heed_signals(monitor, signals);
	for (int i = 0; i < KEYS_PER_FRAME && !monitor->quit && terminal_read(&input); i++)
		keys_handle(monitor, input);
}

/* The first poll starts the source, so nothing has run if the terminal cannot be opened. */
static bool show(struct monitor *monitor, bool utf8, struct error *error)
{
	struct canvas canvas = {0};
	int signals =
		monitor->context.source->ops->signal ? signals_open_all() : signals_open(NULL);
	bool sound = true;

	resize(monitor);
	while (!monitor->quit && (sound = monitor_poll(monitor, error))) {
		monitor_tick(monitor, clock_now_ns());
		if (monitor->context.stale) {
			canvas.ascii = monitor->ascii || !utf8 || terminal_needs_ascii();
			screen_draw(monitor, &canvas);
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

bool event_loop_run(struct source *source, const struct screen_options *options,
		    struct error *error)
{
	struct monitor *monitor = monitor_new(source, options->demo, options->theme, error);

	if (!monitor)
		return false;
	monitor->ascii = options->ascii;
	if (options->manual)
		monitor_offer(monitor, ACTION_AUTOMATIC, 0);

	bool done = terminal_open(options->out, source->ops->without_screen, error) &&
		    show(monitor, options->utf8, error);

	if (done && monitor->stop_source)
		source->ops->stop(source);
	monitor_free(monitor);
	return done;
}
