/* Runs on several devices: what they share, why they take turns, and their one chart. */
#include "../support/model_screen.h"
#include "../support/shell.h"

#include "clgantt/ui/common/view_context.h"

#include <inttypes.h>

enum { ROUNDS = 4, LAUNCH_US = 5, KERNEL_US = 10000 };
enum habit { FINISHES, CHAINS, FLUSHES_LATE, RUNS_IN_CALL, WORKS_ON_HOST, TOGETHER };

struct writer {
	FILE *file;
	unsigned last_id;
};

static struct writer begin_file(const char *path, int devices, bool cpu)
{
	struct writer writer = {fopen(path, "w")};

	assert_non_null(writer.file);
	fputs("# format=2\n", writer.file);
	for (int i = 0; i < devices; i++)
		fprintf(writer.file,
			"# segment=%d\n# device=Card %c\n# device_id=0:%d\n# compute_units=1\n"
			"# cpu=%s\n# records=wait-lists waits setup\n",
			i + 1, 'A' + i, i, cpu ? "on" : "off");
	fputs("device,queue,kernel,kind,queued_us,submit_us,start_us,end_us,command_id,waits_for,"
	      "flags,host_thread,groups,queue_mode\n",
	      writer.file);
	return writer;
}

struct launch {
	int device, queue;
	int64_t queued, submit, start, end;
	unsigned after;
	bool in_call;
};

static void put_kernel(struct writer *writer, struct launch kernel)
{
	fprintf(writer->file,
		"0:%d,%d,%s,kernel,%" PRId64 ",%" PRId64 ",%" PRId64 ",%" PRId64
		",%u,%s,%s,1,1,in-order\n",
		kernel.device, kernel.queue, kernel.device ? "edges" : "blur", kernel.queued,
		kernel.submit, kernel.start, kernel.end, ++writer->last_id,
		kernel.after ? units_label("%u", kernel.after).text : "",
		kernel.in_call ? "held-host" : "");
}

static void put_finish(struct writer *writer, int device, int64_t start, int64_t end)
{
	fprintf(writer->file, "0:%d,0,clFinish,wait,,,%" PRId64 ",%" PRId64 ",%u,,,1,,\n", device,
		start, end, ++writer->last_id);
}

/* In each round, every device runs one kernel. */
static void write_program(enum habit habit, int devices, bool cpu)
{
	struct writer writer = begin_file("run.csv", devices, cpu);
	int64_t now = 0;
	int64_t free_at = 0;

	for (int turn = 0; turn < ROUNDS * devices; turn++) {
		int device = turn % devices;
		int64_t ready = habit == CHAINS         ? MAX(now, free_at)
				: habit == FLUSHES_LATE ? MAX(now + devices, free_at + devices)
							: now;
		struct launch kernel = {device,
					0,
					now,
					habit == FLUSHES_LATE ? ready : now,
					ready + LAUNCH_US,
					ready + LAUNCH_US + KERNEL_US,
					habit == CHAINS ? writer.last_id : 0,
					habit == RUNS_IN_CALL};

		put_kernel(&writer, kernel);
		free_at = kernel.end;
		now++;
		if (habit == FINISHES)
			put_finish(&writer, device, now, free_at + 1);
		if (habit == FINISHES || habit == RUNS_IN_CALL || habit == WORKS_ON_HOST)
			now = free_at + 2;
		if ((habit != FLUSHES_LATE && habit != TOGETHER) || device < devices - 1)
			continue;
		for (int i = 0; i < devices; i++) {
			int64_t left = devices - 1 - i;
			int64_t end =
				free_at + 1 -
				left * (habit == TOGETHER ? 1 : KERNEL_US + LAUNCH_US + devices);

			put_finish(&writer, i, now, end);
			now = end + 1;
		}
	}
	fclose(writer.file);
}

static struct model_screen *open_program(enum habit habit, int devices, int width, int height)
{
	write_program(habit, devices, false);

	struct model_screen *model = model_of_file(width, height, "run.csv");

	model_text(model);
	return model;
}

static const struct result *result_of(const struct model_screen *model)
{
	return &model->monitor->context.measured.result;
}

static void the_report_names_what_makes_devices_take_turns(void **state)
{
	static const char *const words[] = {
		[FINISHES] = "idle 7 times while the host waited for another in clFinish",
		[CHAINS] = "idle 7 times while its next command, such as edges, waited for another",
		[FLUSHES_LATE] = "waited for a flush",
		[RUNS_IN_CALL] =
			"idle 7 times while another ran blur inside the call that enqueued it",
		[WORKS_ON_HOST] = NULL,
		[TOGETHER] = NULL};

	for (enum habit habit = 0; habit < COUNT_OF(words); habit++) {
		struct model_screen *model = open_program(habit, 2, 80, 24);
		const struct diagnosis *diagnosis = &result_of(model)->diagnosis;
		const struct finding *turns = diagnosis_find(diagnosis, "devices-take-turns");

		assert_has(diagnosis->outcome, "On this device, kernels");
		assert_int_equal(turns != NULL, words[habit] != NULL);
		if (turns) {
			assert_has(turns->text,
				   "2 devices work for 80ms, and at the same time for none");
			assert_has(turns->text, words[habit]);
			assert_about(turns->cost, 0.5, 0.01);
		}
		model_free(model);
	}
}

static void devices_that_share_the_hosts_cores_may_gain_nothing(void **state)
{
	for (int cpu = 0; cpu < 2; cpu++) {
		write_program(FINISHES, 2, cpu);

		struct model_screen *model = model_of_file(80, 24, "run.csv");

		analysis_predict(&model->source->analysis);

		const struct finding *lead =
			diagnosis_lead(&model->source->analysis.results[0]->diagnosis);

		assert_string_equal(lead->kind->id, "devices-take-turns");
		assert_in_range(lead->saving.ns, 39 * MS, 45 * MS);
		assert_int_equal(lead->saving.may_be_loss, cpu);
		model_free(model);
	}
}

static void the_short_report_has_one_chart_for_all_devices(void **state)
{
	write_program(FINISHES, 2, false);

	const char *report = shell("clgantt report run.csv")->out;

	assert_has(report, "(devices-take-turns)");
	assert_has(report, "100% goes to kernels.");
	assert_has(report, "\ndevice 0:0 Card A\nq0 ");
	assert_has(report, "\ndevice 0:1 Card B\nq0 ");
	assert_has(report, "work together for 0% of 80ms; device 0:1 is busy for 50%");
	assert_null(strstr(strstr(report, "\ndevice 0:1 Card B\n") + 20, "▏0"));
	/* The full report has a chart for each, and both count from the same moment. */
	assert_has(strstr(shell("clgantt report --full run.csv")->out, "Card B"), "▏70ms");
	write_program(TOGETHER, 2, false);
	shell("clgantt report --json run.csv");
	assert_about(number_at("all_devices.together_share"), 1, 0.01);
	assert_about(number_at("all_devices.alone_share"), 0, 0.01);
}

enum { RANDOM_DEVICES = 4, RANDOM_US = 600 };

/* Each queue is busy at random, and the host enqueues everything first. */
static void write_random_work(uint64_t *seed, unsigned busy[RANDOM_US])
{
	struct writer writer = begin_file("run.csv", RANDOM_DEVICES, false);
	int64_t free_at[RANDOM_DEVICES][2] = {{0}};

	for (int i = 0; i < 28; i++) {
		int device = i < RANDOM_DEVICES ? i : (int)random_below(seed, RANDOM_DEVICES);
		int queue = (int)random_below(seed, 2);
		int64_t start = MAX(free_at[device][queue], i) + random_below(seed, 10);
		int64_t end = free_at[device][queue] = start + 1 + random_below(seed, 10);

		put_kernel(&writer, (struct launch){device, queue, i, i, start, end});
		for (int64_t place = start; place < end; place++)
			busy[place] |= 1U << device;
	}
	fclose(writer.file);
}

static void shares_are_those_of_counting_each_microsecond(void **state)
{
	for (uint64_t round = 0, seed = 1; round < 30; round++) {
		unsigned busy[RANDOM_US] = {0};
		struct device_shares counted = {0};

		write_random_work(&seed, busy);
		for (int place = 0; place < RANDOM_US; place++) {
			counted.busy_ns += busy[place] ? US : 0;
			counted.together_ns += (busy[place] & (busy[place] - 1)) ? US : 0;
			for (unsigned i = 0; i < RANDOM_DEVICES; i++) {
				counted.each[i].busy_ns += (busy[place] >> i & 1) ? US : 0;
				counted.each[i].alone_ns += busy[place] == 1U << i ? US : 0;
			}
		}

		struct model_screen *model = model_of_file(80, 24, "run.csv");
		const struct device_shares *shares = &result_of(model)->run.whole_devices;

		assert_int_equal(shares->busy_ns, counted.busy_ns);
		assert_int_equal(shares->together_ns, counted.together_ns);
		for (unsigned i = 0; i < RANDOM_DEVICES; i++) {
			assert_int_equal(shares->each[i].busy_ns, counted.each[i].busy_ns);
			assert_int_equal(shares->each[i].alone_ns, counted.each[i].alone_ns);
		}
		assert_null(diagnosis_find(&result_of(model)->diagnosis, "devices-take-turns"));
		model_free(model);
	}
}

static void work_without_times_leaves_the_shares_unknown(void **state)
{
	write_program(FINISHES, 2, false);

	FILE *file = fopen("run.csv", "a");

	assert_non_null(file);
	fputs("0:1,0,edges,kernel,90000,,,,99,,bad-stamps,1,1,in-order\n", file);
	fclose(file);

	struct model_screen *model = model_of_file(80, 24, "run.csv");

	assert_false(result_of(model)->run.whole_devices.timed);
	assert_null(diagnosis_find(&result_of(model)->diagnosis, "devices-take-turns"));
	assert_has(model_text(model), "─    -           - │");
	model_free(model);
}

static void all_devices_share_one_axis_and_d_narrows_to_each(void **state)
{
	struct model_screen *model = open_program(TOGETHER, 2, 80, 24);

	model_press(model, (struct input){INPUT_HOME});
	assert_screen(model_text(model), "devices-together");
	model_free(model);
	model = open_program(FINISHES, 2, 80, 24);
	model_press(model, (struct input){INPUT_HOME});
	assert_screen(model_text(model), "devices-in-turn");
	model_type(model, "w");

	const struct viewport *viewport = &model->monitor->context.viewport;
	struct scale scale = viewport->scale;

	model_type(model, "D");
	assert_has(model_text(model), "blur");
	assert_lacks(model->dump, "edges");
	model_type(model, "D");
	assert_has(model_text(model), "edges");
	assert_lacks(model->dump, "blur");
	model_type(model, "D");
	assert_has(model_text(model), "device 0:0 Card A ─");
	assert_has(model->dump, "device 0:1 Card B ─");
	assert_int_equal(viewport->scale.start_ns, scale.start_ns);
	assert_int_equal(viewport->scale.cell_ns, scale.cell_ns);
	model_free(model);
}

static void the_selection_moves_from_device_to_device(void **state)
{
	struct model_screen *model = open_program(CHAINS, 2, 100, 30);

	model_press(model, (struct input){INPUT_HOME});
	model_type(model, "/edges\n");
	assert_has(model_text(model),
		   "#1 edges on q0 ran for 10ms. It waited for blur, on another");
	assert_has(model->dump, "◆");
	model_press(model, (struct input){INPUT_UP});
	assert_has(model_text(model), " blur on q0 ran for");
	assert_has(model->dump, " device 0:0  commands");
	model_type(model, "\033");

	int y = 0;

	for (const char *place = model_text(model); place < strstr(model->dump, "Card B ─");
	     place++)
		y += *place == '\n';
	model_press(model, (struct input){INPUT_CLICK, 76, y + 1});
	assert_has(model_text(model), "#4 edges on q0");
	model_press(model, (struct input){INPUT_CLICK, 76, y + 1});
	assert_int_equal(model->monitor->context.popup, POPUP_DETAILS);
	model_free(model);
}

static void every_device_can_be_reached_at_any_size(void **state)
{
	static const int keys[] = {INPUT_UP,      INPUT_DOWN,  INPUT_PAGE_DOWN,
				   INPUT_PAGE_UP, INPUT_LEFT,  INPUT_RIGHT,
				   INPUT_CLICK,   INPUT_CLICK, INPUT_ENTER,
				   INPUT_ESCAPE,  'D',         'B',
				   ',',           '.',         'w',
				   's',           'n',         'g'};
	struct model_screen *model = open_program(FINISHES, 9, 80, 24);
	uint64_t seed = 1;

	assert_lacks(model->dump, "Card I");
	for (int i = 0; i < 2 * 9; i++)
		model_press(model, (struct input){INPUT_DOWN});
	assert_has(model_text(model), "device 0:8 Card I ─");
	assert_has(model->dump, "▲");
	model_type(model, "/e\n");
	for (int step = 0; step < 600; step++) {
		if (step % 20 == 0)
			monitor_resize(model->monitor, 1 + (int)random_below(&seed, 160),
				       1 + (int)random_below(&seed, 50));
		keys_handle(model->monitor,
			    (struct input){keys[random_below(&seed, COUNT_OF(keys))],
					   (int)random_below(&seed, model->monitor->width),
					   (int)random_below(&seed, model->monitor->height)});
		if (random_below(&seed, 3))
			model_text(model);
		assert_int_equal(context_devices(&model->monitor->context), 9);
	}
	model_free(model);
}

static void devices_with_clocks_of_their_own_are_not_drawn_together(void **state)
{
	file_write("two.csv", "device,start,end\nA,10,20\nB,15,2000\nB,9000,10000\n");

	struct model_screen *model = model_of_file(80, 24, "two.csv");

	assert_has(model_text(model), "D: 2 devices");
	assert_lacks(model->dump, "alone");
	assert_lacks(model->dump, "On this device");
	model_free(model);
}

TEST_MAIN(TEST(the_report_names_what_makes_devices_take_turns),
	  TEST(devices_that_share_the_hosts_cores_may_gain_nothing),
	  TEST(the_short_report_has_one_chart_for_all_devices),
	  TEST(shares_are_those_of_counting_each_microsecond),
	  TEST(work_without_times_leaves_the_shares_unknown),
	  TEST(all_devices_share_one_axis_and_d_narrows_to_each),
	  TEST(the_selection_moves_from_device_to_device),
	  TEST(every_device_can_be_reached_at_any_size),
	  TEST(devices_with_clocks_of_their_own_are_not_drawn_together))
