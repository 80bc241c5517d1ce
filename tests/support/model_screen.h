/*
 * A monitor without a terminal or a device. A model stands in for the worker: kernels take 5ms,
 * an out-of-order queue runs two at once, and queues run side by side until the units are full.
 * Only in the demo's bursts do a mix's own lengths and dependencies count.
 */
#ifndef TESTS_SUPPORT_MODEL_SCREEN_H
#define TESTS_SUPPORT_MODEL_SCREEN_H

#include "test.h"

#include "clgantt/ui/keys.h"
#include "clgantt/ui/screen.h"

enum { MODEL_UNITS = 8 };

struct model_screen {
	struct source *source;
	struct workload_loader loader;
	struct workload running;
	struct monitor *monitor;
	struct canvas canvas;

	struct segment segment;
	unsigned units; /* that the device says it has; MODEL_UNITS unless changed */
	bool refuses_out_of_order, ignores_out_of_order;
	bool has_small_cache; /* so that cache kernels lose by overlapping */
	double other_load; /* cores that other programs take; then only one kernel runs at a time */
	int64_t now_ns, next_ns; /* the latter is when the next round of kernels starts */
	uint64_t launches;
	uint32_t last_id;
	char *dump;
};

/* `settings` is key=value with spaces between. */
struct model_screen *model_new(int width, int height, const char *settings);
/* The same, with the demo. */
struct model_screen *model_demo(int width, int height);
/* The screen of a trace file, with no model behind it. */
struct model_screen *model_of_file(int width, int height, const char *path);
void model_free(struct model_screen *model);

void model_pass(struct model_screen *model, int64_t time_ns);

/* Each character is a key; the screen is drawn after each. */
void model_type(struct model_screen *model, const char *keys);
void model_press(struct model_screen *model, struct input input);

/* Draws, and returns the screen as text that lasts until the next call. */
const char *model_text(struct model_screen *model);

/* At every height from 24 to 55, no more than three rows together may be empty. */
void assert_no_rows_wasted(struct model_screen *model);

/* Compares with tests/data/screens/NAME.txt, or with UPDATE set writes that file. */
void assert_screen(const char *screen, const char *name);

#endif
