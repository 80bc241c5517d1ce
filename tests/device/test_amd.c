/* The witness for AMD's GPUs, with no such card: its assembly, and the host's side on PoCL. */
#include "../support/shell.h"

#include "clgantt/device/amd_witness.h"
#include "clgantt/device/witness.h"

#define RUN_ON_AMD                                                                                 \
	"AMD_NAME=%s " FAULTS("gpu,amd-clock=%d") "clgantt run --json -x alu -l 64 --kernel-time " \
						  "2ms --launches 24 "

/*
 * Prints each kernel as its instructions of interest, in order: C reads the clock, B is a barrier,
 * L heads a loop, and S adds to the group's sum. Registers go by their names.
 */
static const char outline[] =
	"/^[a-z_]+:/ { printf \"\\n%s\", $1 }\n"
	"/s_memrealtime|MSG_RTN_GET_REALTIME/ { printf \" C\" }\n"
	"/s_barrier$|s_barrier_wait/ { printf \" B\" }\n"
	"/Loop Header/ { printf \" L\" }\n"
	"/ds_add/ { printf \" S\" }\n"
	"/s_getreg/ { sub(/.*HW_REG_/, \"\"); sub(/\\).*/, \"\"); printf \" %s\", $0 }\n"
	"/^\\.Lfunc_end/ { printf \" .\" }\n";

static void the_clock_readings_enclose_the_work_in_each_generation(void **state)
{
	static const char *const kernels[] = {"alu: C B L S B", "memory: C B L S B",
					      "cache: C B L S B", "local_memory: C B L B B S B",
					      "empty: C"};
	/* The last has the options of a generation that is not known. */
	static const char *const cases[][3] = {
		{"gfx803", "gfx803", " HW_ID"},    {"gfx906", "gfx906:sramecc+:xnack-", " HW_ID"},
		{"gfx90a", "gfx90a", " HW_ID"},    {"gfx942", "gfx942:sramecc+", " HW_ID XCC_ID"},
		{"gfx1030", "gfx1030", " HW_ID1"}, {"gfx1100", "gfx1100", " HW_ID1"},
		{"gfx1200", "gfx1200", ""},        {"gfx1200", "gfx1300", ""}};

	file_write("outline.awk", outline);
	assert_status(
		shell("cat tree/tests/data/amd_builtins.cl >all.cl && for name in frame alu memory "
		      "local cache empty tick; do cat tree/kernels/$name.cl; done >>all.cl"),
		0);
	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		const struct amd_witness *witness = amd_witness_find(cases[i][1]);

		assert_non_null(witness);
		assert_int_equal(witness->tells_units, *cases[i][2] != '\0');

		const struct ran *ran =
			shell("clang-19 -target amdgcn-amd-amdhsa -mcpu=%s -nogpulib -O3 -Wall "
			      "-Werror %s -S all.cl && awk -f outline.awk all.s",
			      cases[i][0], witness->options);

		assert_status(ran, 0);
		assert_has(ran->out, "\ntick: C L C .");
		for (size_t k = 0; k < COUNT_OF(kernels); k++) {
			char expected[96];

			TEXT_SET(expected, "\n%s%s C .", kernels[k], cases[i][2]);
			assert_has(ran->out, expected);
		}
	}
}

static void other_names_get_the_clock_alone_or_nothing(void **state)
{
	static const char *const clockless[] = {"gfx701", "gfx", "Ellesmere", "AMD Radeon gfx1100",
						""};

	for (size_t i = 0; i < COUNT_OF(clockless); i++)
		assert_null(amd_witness_find(clockless[i]));
	assert_false(amd_witness_find("gfx950:sramecc+:xnack-")->tells_units);
	assert_false(amd_witness_find("gfx1250")->tells_units);
}

/* A delay can come between a stamp and the clock's reading, so the closest kernel is compared. */
static void kernels_are_timed_at_each_rate_of_the_clock(void **state)
{
	static const struct {
		const char *name;
		int mhz;
		const char *occupancy;
	} cases[] = {{"gfx906:sramecc+:xnack-", 25, "measured"},
		     {"gfx803", 27, "measured"},
		     {"gfx1200", 100, "estimated"}};

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		assert_status(
			shell(RUN_ON_AMD "-m in-order --record r.csv", cases[i].name, cases[i].mhz),
			0);
		assert_string_equal(text_at("witness"), "AMD real-time counter");
		assert_string_equal(text_at("evidence"), "device");
		assert_string_equal(text_at("occupancy.basis"), cases[i].occupancy);
		assert_near(number_at("concurrency.peak"), 1);
		assert_true(number_at("results.checked") >= 24);
		assert_status(shell("awk -F, '$2 == \"alu\" { share = ($9 - $8) / ($7 - $6); if "
				    "(share > most) most = share } END { print most; exit most < "
				    "0.95 || most > 1.03 }' r.csv && rm r.csv"),
			      0);
	}
}

static void a_clock_that_fails_leaves_a_monitor_that_says_why(void **state)
{
	assert_status(shell(RUN_ON_AMD, "gfx1100", 0), 0);
	assert_has(text_at("witness"), "failed its self-test");
	assert_string_equal(text_at("evidence"), "driver");
	assert_near(number_at("kernels"), 24);
	assert_true(number_at("results.checked") > 0);
}

static void scattered_places_become_units_unless_there_are_too_many(void **state)
{
	static struct unit_map map;
	const struct device_info device = {.facts.compute_units = 2,
					   .clock = WITNESS_AMD,
					   .amd_witness = amd_witness_find("gfx942")};
	const struct foreign_clock clock = {.ns_per_tick = 10};
	const struct group_record records[] = {
		{MS, 2 * MS, 0x720}, {MS, 2 * MS, 0x20}, {MS, 2 * MS, 0x720}, {MS, 2 * MS, 0x22}};
	struct command command = {.groups = 3};
	struct ring spans;

	ring_init(&spans, sizeof(struct unit_span), 8);
	witness_trace_units(&map, &device, &clock, records, &command, &spans);
	assert_int_equal(command.unit_busy_ns, 20 * MS);
	command = (struct command){.groups = 4, .unit_busy_ns = NO_TIME};
	witness_trace_units(&map, &device, &clock, records, &command, &spans);
	assert_int_equal(command.unit_busy_ns, NO_TIME);
	ring_free(&spans);
}

TEST_MAIN(TEST(the_clock_readings_enclose_the_work_in_each_generation),
	  TEST(other_names_get_the_clock_alone_or_nothing),
	  TEST(kernels_are_timed_at_each_rate_of_the_clock),
	  TEST(a_clock_that_fails_leaves_a_monitor_that_says_why),
	  TEST(scattered_places_become_units_unless_there_are_too_many))
