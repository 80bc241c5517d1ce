/* `watch` on every call that moves or maps memory. The table of calls is in programs/transfers.c.
 */
#include "../support/shell.h"

/* Turns the program's lines into the rows that the recording must have. */
#define EXPECTED_ROWS                                                                              \
	"awk '{ print \"transfer\", $1, $1 ~ /Map/ || $3 == \"none\" ? \"map\" : $3, $4;"          \
	" print \"wait\", $2 == \"blocking\" ? \"clEnqueue\" $1 \" (blocking)\" : \"clFinish\" "   \
	"}' calls.txt"

/* The transfers and waits of the recording, whose first row names the columns. */
#define RECORDED_ROWS                                                                              \
	"grep -v '^#' r.csv | tr -d '\"' | awk -F, 'NR == 1 { for (i = 1; i <= NF; i++) at[$i] = " \
	"i }"                                                                                      \
	" $at[\"kind\"] == \"wait\" { print \"wait\", $at[\"kernel\"] }"                           \
	" $at[\"kind\"] == \"transfer\" { print \"transfer\", $at[\"kernel\"], "                   \
	"$at[\"transfer_direction\"], $at[\"transfer_bytes\"] }'"

/* The program checks the data and the events itself, and fails if they are wrong. */
static void assert_each_call_is_recorded_once(const char *prefix)
{
	assert_status(shell("clgantt watch --no-ui --json --report report.json --record r.csv -- "
			    "%s transfers >calls.txt",
			    prefix),
		      0);
	assert_status(
		shell(EXPECTED_ROWS " >expected.txt && " RECORDED_ROWS " | diff expected.txt -"),
		0);

	int calls = (int)strtol(shell("wc -l <calls.txt")->out, NULL, 10);

	assert_status(shell("cat report.json"), 0);
	assert_near(number_at("commands"), calls);
	assert_near(number_at("transfers.count"), calls);
	assert_near(number_at("host_calls.waits"), calls);
	assert_near(number_at("invalid"), 0);
	/* Before each call the program makes one that the driver must refuse. */
	assert_near(failed_enqueues(), calls);
}

static void the_layer_records_each_call_once(void **state)
{
	assert_each_call_is_recorded_once("env -u LD_PRELOAD");
}

static void the_preload_records_each_call_once(void **state)
{
	assert_each_call_is_recorded_once("env -u OPENCL_LAYERS");
}

static void layer_and_preload_together_record_each_call_once(void **state)
{
	assert_each_call_is_recorded_once("");
}

static void the_program_makes_every_transfer_that_the_library_wraps(void **state)
{
	assert_status(shell("transfers >calls.txt"), 0);
	assert_status(shell("nm -D --defined-only $TEST_BUILD/libclgantt-watch.so | sed -n 's/.* "
			    "clEnqueue\\(.*\\)@OPENCL_1.0/\\1/p' | "
			    "grep -Ev 'Kernel|Task|Marker|Barrier|WaitFor|GLObjects|SVMFree' | "
			    "sort >wrapped.txt && "
			    "cut -d' ' -f1 calls.txt | sort -u | diff wrapped.txt -"),
		      0);
}

TEST_MAIN(TEST(the_program_makes_every_transfer_that_the_library_wraps),
	  TEST(the_layer_records_each_call_once), TEST(the_preload_records_each_call_once),
	  TEST(layer_and_preload_together_record_each_call_once))
