/* The Kernels and Sites views. */
#include "../support/model_screen.h"
#include "../support/test.h"
#include "../support/written_program.h"

static struct model_screen *open_program(void)
{
	written_begin(WRITTEN_GPU "# shape=1 2 640 480 0 16 8 0 32 1024 2048 48\n");
	written_call(AT_MAKE, 30, "made:1+1048576");
	for (int i = 0; i < 10; i++) {
		written_transfer(AT_WRITE, i == 6 ? 300 : 100, 1, MIB, "");
		written_launch("blur", 2000 + 100 * (i % 7), 2400, 128, "", "shape:1");
		written_launch("sum", 100, 64, 64, "", "");
		written_launch("sum", 100, 64, 64, "", "");
		written_transfer(AT_READ, 10, 1, 64, "");
		written_now += i == 4 ? 9000 : 4000;
	}
	written_end();
	return model_of_file(80, 24, "program.csv");
}

static void kernels_sort_and_lead_to_their_launches(void **state)
{
	struct model_screen *model = open_program();

	model_type(model, "o");
	assert_has(model_text(model), "The Kernels and Sites views sort");
	model_type(model, "\t");
	assert_has(model_text(model), "blur: global 640×480, local 16×8, local memory 2KiB");
	model_type(model, "oo");
	assert_has(model_text(model), "▼count");
	assert_has(model->dump, "sum: global 4096");
	model_press(model, (struct input){INPUT_DOWN});
	model_type(model, "\n");
	assert_int_equal(model->monitor->view, VIEW_CHART);
	model_type(model, "n");
	assert_has(model_text(model), "blur on q0 ran for 2ms");
	model_type(model, "N");
	assert_has(model_text(model), "blur on q0 ran for 2.6ms");
	model_free(model);
}

static void sites_lead_to_their_commands_and_to_the_hosts_code(void **state)
{
	struct model_screen *model = open_program();

	model_type(model, "\t\t");
	assert_has(model_text(model), "Peak of memory objects: 1MiB");
	assert_has(model->dump, "idled for 41ms of that");
	model_type(model, "\n");
	assert_has(model_text(model), "The host was in its own code for 9ms");
	model_type(model, "\t\tO");
	assert_has(model_text(model), "▼bytes");
	assert_has(model->dump, "clEnqueueWriteBuffer at main.c:20 in main");
	model_type(model, "\n\n");
	assert_has(model_text(model), "WriteBuffer");
	assert_has(model->dump, "300us");
	model_free(model);
}

static void keys_may_come_before_the_table_is_drawn(void **state)
{
	struct model_screen *model = open_program();

	model_text(model);
	for (const char *key = "\too"; *key; key++)
		keys_handle(model->monitor, (struct input){*key});
	assert_has(model_text(model), "▼count");
	model_free(model);
}

static void a_file_without_sites_has_no_such_view(void **state)
{
	file_write("plain.csv", "start,end\n0,1000\n");

	struct model_screen *model = model_of_file(80, 24, "plain.csv");

	assert_has(model_text(model), "Kernels  Findings");
	model_free(model);
}

TEST_MAIN(TEST(kernels_sort_and_lead_to_their_launches),
	  TEST(sites_lead_to_their_commands_and_to_the_hosts_code),
	  TEST(keys_may_come_before_the_table_is_drawn),
	  TEST(a_file_without_sites_has_no_such_view))
