/* A source that works out what a device would do, and the means to drive a monitor of it. */
#include "model_screen.h"

#include "clgantt/source/sources.h"

#define KERNEL_NS (5 * MS)
#define GAP_NS (20 * US)
#define TICK_NS (50 * MS)

static void open_segment(struct model_screen *model)
{
	const struct workload *workload = &model->running;
	struct segment *segment = &model->segment;

	*segment = (struct segment){.number = ++model->source->request.segment,
				    .records = RECORDS_WAIT_LISTS,
				    .has_settings = true,
				    .settings = workload->settings,
				    .device = {"0:0", "Model", .compute_units = model->units,
					       .refuses_out_of_order = model->refuses_out_of_order},
				    .evidence = EVIDENCE_DEVICE,
				    .witness = "model",
				    .work_share = 1,
				    .step_count = workload->mix->step_count};
	for (unsigned i = 0; i < segment->step_count; i++) {
		segment->steps[i] =
			(struct step_facts){.groups = (uint32_t)segment->settings.groups,
					    .local_size = 64,
					    .solo_ns = KERNEL_NS};
		TEXT_SET(segment->steps[i].name, "%s", workload->mix->steps[i].name);
	}
	device_trace_open(model->source->trace.devices[0], segment);
	model->next_ns = MAX(model->next_ns, model->now_ns);
	model->launches = 0;
}

/* Whether kernels all fit at once, and together take a quarter longer than one by one. */
static bool competes(const struct model_screen *model)
{
	return model->has_small_cache && model->running.mix->steps[0].type == STEP_CACHE &&
	       model->segment.settings.mode == MODE_MULTI_QUEUE;
}

static int64_t kernel_ns(const struct model_screen *model)
{
	return competes(model) ? KERNEL_NS * model->segment.settings.queues * 5 / 4 : KERNEL_NS;
}

static int64_t units_taken(const struct settings *settings)
{
	return settings->witness ? MIN(settings->groups, MODEL_UNITS) : 0;
}

static struct command kernel_of(struct model_screen *model, uint64_t stream, uint64_t step,
				int64_t queued_ns, struct span ran)
{
	const struct settings *settings = &model->segment.settings;
	int64_t units = units_taken(settings);

	return (struct command){.queued_ns = queued_ns,
				.submit_ns = queued_ns + 2 * US,
				.start_ns = ran.start_ns,
				.end_ns = ran.end_ns,
				.ran_start_ns = ran.start_ns,
				.ran_end_ns = ran.end_ns,
				.seen_ns = ran.end_ns,
				.solo_ns = span_length(ran),
				.unit_busy_ns = units ? span_length(ran) * units : NO_TIME,
				.id = ++model->last_id,
				.segment = model->segment.number,
				.groups = (uint32_t)settings->groups,
				.flags = settings->flush <= 1 ? COMMAND_FLUSHED : 0,
				.local_size = 64,
				.name = model->source->trace.devices[0]->step_names[step],
				.queue = settings->mode == MODE_MULTI_QUEUE ? (uint16_t)stream : 0,
				.stream = (uint8_t)(stream + 1),
				.queue_mode = settings->mode == MODE_OUT_OF_ORDER
						      ? QUEUE_OUT_OF_ORDER
						      : QUEUE_IN_ORDER};
}

static void add_kernel(struct model_screen *model, int64_t place)
{
	const struct settings *settings = &model->segment.settings;
	struct device_trace *device = model->source->trace.devices[0];
	uint64_t stream = model->launches % (uint64_t)settings->queues;
	uint64_t round = model->launches++ / (uint64_t)settings->queues;
	int64_t units = units_taken(settings);
	struct command command =
		kernel_of(model, stream, (stream + round) % model->segment.step_count,
			  model->next_ns - (settings->sync == SYNC_WAIT ? GAP_NS / 2 : KERNEL_NS),
			  (struct span){model->next_ns, model->next_ns + kernel_ns(model)});

	command.end_ns += place * US;
	command.solo_ns = KERNEL_NS;
	device_trace_add(device, &command, NO_WAITS);
	for (int64_t unit = 0; unit < units; unit++)
		history_add_unit_span(
			&device->history,
			&(struct unit_span){command_span(&command), command.segment,
					    (uint16_t)((place * units + unit) % MODEL_UNITS),
					    command.name, (uint16_t)stream});
}

/* How many kernels can run at once, if nothing orders them. */
static int64_t room(const struct model_screen *model)
{
	const struct settings *settings = &model->segment.settings;
	int64_t fitting =
		competes(model) ? settings->queues : MAX(MODEL_UNITS / settings->groups, 1);

	if (settings->mode == MODE_IN_ORDER || settings->sync == SYNC_WAIT || model->other_load > 0)
		return 1;
	return settings->mode == MODE_MULTI_QUEUE ? fitting
						  : MIN(fitting, 2 - model->ignores_out_of_order);
}

/* Whether a kernel of a burst must wait for an earlier one. Both are counted from 0. */
static bool is_ordered(const struct model_screen *model, const struct step *step, unsigned earlier,
		       unsigned later)
{
	unsigned streams = (unsigned)model->segment.settings.queues;

	return (model->segment.settings.sync == SYNC_BARRIER &&
		earlier / streams < later / streams) ||
	       step->after & 1U << earlier;
}

/* Returns the id of a marker for these kernels. */
static uint32_t end_round(struct model_screen *model, struct id_list kernels)
{
	struct command marker = command_blank();

	marker.id = ++model->last_id;
	marker.segment = model->segment.number;
	marker.kind = COMMAND_MARKER;
	marker.flags = COMMAND_ENDS_ROUND;
	marker.queue = QUEUES_MAX;
	device_trace_add(model->source->trace.devices[0], &marker, kernels);
	return marker.id;
}

/* Each kernel starts, in the order of enqueueing, once it is ready and there is room. */
static void add_burst(struct model_screen *model, unsigned size)
{
	const struct settings *settings = &model->segment.settings;
	int64_t free_ns[MODEL_UNITS] = {0};
	int64_t queued_ns = model->next_ns;
	struct command kernels[STEPS_MAX];

	for (unsigned i = 0; i < size; i++, queued_ns += US) {
		unsigned stream = i % (unsigned)settings->queues;
		unsigned index =
			(stream + i / (unsigned)settings->queues) % model->segment.step_count;
		const struct step *step = &model->running.mix->steps[index];
		uint32_t awaited[STEPS_MAX];
		struct id_list waits = {0, awaited};
		int64_t *place = free_ns;

		for (int64_t other = 1; other < room(model); other++)
			place = free_ns[other] < *place ? &free_ns[other] : place;
		if (settings->sync == SYNC_WAIT)
			queued_ns = MAX(queued_ns, *place + GAP_NS);

		int64_t start_ns = MAX(queued_ns, *place);

		for (unsigned earlier = 0; earlier < i; earlier++) {
			bool behind = settings->mode == MODE_MULTI_QUEUE &&
				      kernels[earlier].queue == stream;

			if (is_ordered(model, step, earlier, i))
				awaited[waits.count++] = kernels[earlier].id;
			if (behind || is_ordered(model, step, earlier, i))
				start_ns = MAX(start_ns, kernels[earlier].end_ns);
		}
		*place = start_ns + GAP_NS + workload_time_ns(&model->running, step);
		if (settings->sync == SYNC_BARRIER && waits.count) {
			*awaited = end_round(model, waits);
			waits.count = 1;
		}
		kernels[i] = kernel_of(model, stream, index, queued_ns,
				       (struct span){start_ns + GAP_NS, *place});
		device_trace_add(model->source->trace.devices[0], &kernels[i], waits);
		model->next_ns = MAX(model->next_ns, *place + GAP_NS);
	}
}

static void answer(struct model_screen *model)
{
	struct request *request = &model->source->request;

	request->unanswered = false;
	request->refused =
		model->refuses_out_of_order && request->workload.settings.mode == MODE_OUT_OF_ORDER;
	if (request->refused) {
		error_set(&request->refusal, "the driver refuses out-of-order queues");
		request->workload = model->running;
	}
	model->running = request->workload;
	model->source->state = SOURCE_RUNNING;
	open_segment(model);
}

struct model_source {
	struct source source;
	struct model_screen *model;
};

static bool poll_model(struct source *source, struct error *error)
{
	struct model_screen *model = ((struct model_source *)source)->model;

	if (source->request.unanswered)
		answer(model);
	source->alive_ns = model->now_ns + TICK_NS;
	device_trace_note_health(
		source->trace.devices[0],
		&(struct health){model->segment.number, .other_load = model->other_load});
	while (source->request.burst && model->next_ns < source->alive_ns)
		add_burst(model, (unsigned)source->request.burst);
	for (; model->next_ns + kernel_ns(model) < source->alive_ns;
	     model->next_ns += kernel_ns(model) + GAP_NS)
		for (int64_t place = 0; place < MIN(room(model), model->segment.settings.queues);
		     place++)
			add_kernel(model, place);
	return true;
}

static bool change_model(struct source *source, const struct settings *change, struct error *error)
{
	struct settings chosen = source->request.workload.settings;

	settings_overlay(&chosen, change);
	source->request.unanswered = true;
	return workload_loader_resolve(&((struct model_source *)source)->model->loader, &chosen,
				       &source->request.workload, error);
}

static struct model_screen *show(struct model_screen *model, int width, int height, bool demo)
{
	struct error error;

	model->monitor = monitor_new(model->source, demo, "default", &error);
	assert_non_null(model->monitor);
	monitor_resize(model->monitor, width, height);
	return model;
}

static struct model_screen *model_with(const char *settings)
{
	static const struct source_ops ops = {poll_model, change_model};
	struct model_screen *model = memory_zeroed(1, sizeof(*model));
	struct model_source *own = source_new(sizeof(*own), &ops, "");
	struct settings chosen = {0};
	struct error error;

	own->model = model;
	model->source = &own->source;
	trace_add_device(&model->source->trace, HISTORY_COMMANDS);
	analysis_start(&model->source->analysis, &model->source->trace, false);
	assert_true(workload_loader_open(&model->loader, &error));
	assert_true(settings_parse_words(&chosen, settings, &error));
	assert_true(change_model(model->source, &chosen, &error));
	model->units = MODEL_UNITS;
	model->now_ns = 100 * SECOND;
	model->canvas.ascii = chosen.ascii;
	return model;
}

struct model_screen *model_new(int width, int height, const char *settings)
{
	return show(model_with(settings), width, height, false);
}

struct model_screen *model_demo(int width, int height)
{
	return show(model_with(""), width, height, true);
}

struct model_screen *model_of_file(int width, int height, const char *path)
{
	struct model_screen *model = memory_zeroed(1, sizeof(*model));
	struct error error;

	model->source = file_source_open(path, (struct supplement){0}, &error);
	assert_non_null(model->source);
	model_pass(show(model, width, height, false), SECOND);
	return model;
}

void model_free(struct model_screen *model)
{
	monitor_free(model->monitor);
	source_free(model->source);
	workload_loader_free(&model->loader);
	canvas_free(&model->canvas);
	free(model->dump);
	free(model);
}

void model_pass(struct model_screen *model, int64_t time_ns)
{
	struct error error;

	for (int64_t until_ns = model->now_ns + time_ns; model->now_ns < until_ns;) {
		assert_true(monitor_poll(model->monitor, &error));
		model->now_ns += TICK_NS;
		monitor_tick(model->monitor, model->now_ns);
	}
	if (model->monitor->context.stale)
		screen_draw(model->monitor, &model->canvas);
}

void model_press(struct model_screen *model, struct input input)
{
	keys_handle(model->monitor, input);
	if (model->monitor->context.place == IN_FILE)
		monitor_tick(model->monitor, model->now_ns);
	screen_draw(model->monitor, &model->canvas);
}

void model_type(struct model_screen *model, const char *keys)
{
	for (; *keys; keys++)
		model_press(model, (struct input){*keys});
}

const char *model_text(struct model_screen *model)
{
	size_t size = 0;

	free(model->dump);

	FILE *stream = open_memstream(&model->dump, &size);

	screen_draw(model->monitor, &model->canvas);
	canvas_print(&model->canvas, model->canvas.height, NULL, stream);
	fclose(stream);
	return model->dump;
}

/* The most rows together that hold nothing but blanks and the frame's sides. */
static int most_empty_rows(struct model_screen *model)
{
	const struct canvas *canvas = &model->canvas;
	int most = 0;

	screen_draw(model->monitor, &model->canvas);
	for (int y = 0, run = 0; y < canvas->height; y++) {
		const struct glyph *row = &canvas->glyphs[(size_t)y * (size_t)canvas->width];
		int x = 1;

		while (x < canvas->width - 1 && row[x].letter == L' ' &&
		       !(row[x].look & LOOK_REVERSE))
			x++;
		run = x == canvas->width - 1 ? run + 1 : 0;
		most = MAX(most, run);
	}
	return most;
}

void assert_no_rows_wasted(struct model_screen *model)
{
	static const int widths[] = {80, 120, 160, 200};

	for (int height = 24; height <= 55; height++) {
		int width = widths[(height + (int)model->segment.number) % 4];

		monitor_resize(model->monitor, width, height);
		monitor_tick(model->monitor, model->now_ns);
		if (most_empty_rows(model) > 3) {
			fputs(model_text(model), stderr);
			fail_msg("at %dx%d", width, height);
		}
	}
}

void assert_screen(const char *screen, const char *name)
{
	char path[256];

	TEXT_SET(path, "tree/tests/data/screens/%s.txt", name);
	if (getenv("UPDATE"))
		file_write(path, screen);

	char *expected = file_read(path);
	bool same = strcmp(screen, expected) == 0;

	if (!same)
		fprintf(stderr, "%s has:\n%s\nbut the screen is:\n%s\n", path, expected, screen);
	free(expected);
	assert_true(same);
}
