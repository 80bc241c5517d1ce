/* What `check` decides from given measurements, reports and PCI devices. */
#include "../support/shell.h"
#include "../support/test.h"
#include "clgantt/check/check.h"

static struct series series_of(double first, double second)
{
	struct series series = {0};

	for (int i = 0; first > 0 && i < 10; i++)
		series_add(&series, i % 2 ? second : first);
	return series;
}

static void noise_gives_unknown_and_short_gaps_are_no_overlap(void **state)
{
	static const struct {
		double together[2], at_once;
		enum answer_status decision;
	} cases[] = {
		{{50, 52}, 2, ANSWER_YES},      {{50, 100}, 2, ANSWER_YES},
		{{70, 70}, 1, ANSWER_NO},       {{99, 100}, 2, ANSWER_NO},
		{{95, 140}, 2, ANSWER_UNKNOWN}, {{50, 52}, 0, ANSWER_YES},
		{{97, 100}, 0, ANSWER_NO},      {{70, 110}, 0, ANSWER_UNKNOWN},
	};
	struct series alone = series_of(100, 100);

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		struct series together = series_of(cases[i].together[0], cases[i].together[1]);
		struct series at_once = series_of(cases[i].at_once, cases[i].at_once);

		assert_int_equal(series_decide(&alone, &together, &at_once), cases[i].decision);
	}
}

static struct check_report report_of(const char *name, enum answer_status overlaps, double gflops)
{
	struct device_check *device = memory_zeroed(1, sizeof(*device));

	device->info.type = "gpu";
	TEXT_SET(device->info.facts.name, "%s", name);
	answer_say(&device->answers[PROBE_MULTI_QUEUE], overlaps, "measured");
	answer_add_rounds(&device->answers[PROBE_THROUGHPUT], "gflops",
			  series_of(0.95 * gflops, 1.05 * gflops));
	return (struct check_report){.count = 1, .devices = device};
}

static void a_cpu_gains_no_more_than_its_idle_cores_allow(void **state)
{
	const struct series uneven_cores = series_of(0.75, 0.95);
	const struct series one_of_two = series_of(0.45, 0.475);
	const struct series full = series_of(0.9, 0.95);
	const struct series unwitnessed = {0};
	struct series gains = series_of(1.5, 1.7);

	series_limit_to_idle_cores(&gains, &unwitnessed, &unwitnessed);
	series_limit_to_idle_cores(&gains, &one_of_two, &full);
	assert_near(series_at(&gains, 1), 1.7);
	series_limit_to_idle_cores(&gains, &uneven_cores, &full);
	assert_near(series_at(&gains, 1), 1);
	series_limit_to_idle_cores(&gains, &full, &one_of_two);
	assert_near(series_at(&gains, 0), 1);
}

/* For seconds on end, a virtual machine's two cores may be the two halves of one. */
static void overlap_without_gain_on_a_cpu_says_nothing_of_the_driver(void **state)
{
	const struct variant alone = {.time_ns = series_of(100, 100)};
	struct variant together = {.time_ns = series_of(93, 94), .at_once = series_of(2, 2)};
	struct check_report report = report_of("Processor", ANSWER_UNKNOWN, 100);
	struct answer *answer = &report.devices->answers[PROBE_MULTI_QUEUE];

	assert_int_equal(variants_decide(&alone, &together), ANSWER_NO);
	together.on_cpu = true;
	assert_int_equal(variants_decide(&alone, &together), ANSWER_UNKNOWN);
	answer_add_rounds(answer, "gain", variants_gains(&alone, &together));
	answer_add_rounds(answer, "concurrency", together.at_once);
	check_summarise(report.devices);
	assert_has(report.devices->summary, "overlapped on this device, but gained nothing");
	check_report_free(&report);
	together.at_once = series_of(1, 1);
	assert_int_equal(variants_decide(&alone, &together), ANSWER_NO);
}

static void save(struct check_report *report, const char *path)
{
	FILE *file = fopen(path, "w");

	assert_non_null(file);
	check_print_json(report, file);
	assert_int_equal(fclose(file), 0);
	check_report_free(report);
}

static void a_baseline_shows_changes_beyond_noise(void **state)
{
	static const struct {
		const char *name;
		enum answer_status overlaps;
		double gflops;
		const char *words;
		bool fails;
	} cases[] = {
		{"Card", ANSWER_YES, 90, "\"changes\": []"},
		{"Card", ANSWER_YES, 50, "throughput gflops: 50, was 100"},
		{"Card", ANSWER_UNKNOWN, 100, "multi-queue: unknown, was yes"},
		{"Card", ANSWER_NO, 100, "multi-queue: lost since the baseline", true},
		{"Processor", ANSWER_YES, 100,
		 "the baseline's device Card is not among those checked", true},
	};
	struct check_report report = report_of("Card", ANSWER_YES, 100);
	struct error error;

	save(&report, "before.json");

	json_t *baseline = saved_report_load("before.json", "a baseline", &error);

	assert_non_null(baseline);
	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		report = report_of(cases[i].name, cases[i].overlaps, cases[i].gflops);
		saved_report_compare(baseline, &report, false);
		assert_int_equal(check_judge(&report, 0, &error), !cases[i].fails);
		save(&report, "after.json");

		char *text = file_read("after.json");

		assert_has(text, cases[i].words);
		assert_text(text, "\"fail\"", cases[i].fails, __FILE__, __LINE__);
		free(text);
	}
	json_decref(baseline);
}

static void a_gpu_without_an_opencl_device_is_a_warning(void **state)
{
	static const struct {
		const char *module;
		unsigned served;
		const char *words;
	} cases[] = {{"nvidia", 0x10de, NULL},
		     {"nvidia", 0x1002, "nvidia-opencl-icd"},
		     {"nouveau", 0, "kernel driver (in use: nouveau)"}};

	file_write("pci/0000:01:00.0/class", "0x030200\n");
	file_write("pci/0000:01:00.0/vendor", "0x10de\n");
	file_write("pci/0000:02:00.0/class", "0x020000\n");
	file_write("pci/0000:02:00.0/vendor", "0x8086\n");
	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		static struct device_list list = {1, {{.gpu = true}}};
		struct check_report report = {0};
		const struct sentences *reasons = &report.judgement.reasons;

		list.devices[0].vendor_id = cases[i].served;
		assert_status(shell("ln -sfn ../%s pci/0000:01:00.0/driver", cases[i].module), 0);
		check_missing_gpus(&report.judgement, "pci", &list);
		assert_int_equal(reasons->count, cases[i].words != NULL);
		assert_int_equal(report.judgement.status, cases[i].words ? CHECK_WARN : CHECK_OK);
		if (cases[i].words)
			assert_has(reasons->each[0], cases[i].words);
		check_report_free(&report);
	}
}

static void the_first_sentence_gives_the_range_of_the_kinds(void **state)
{
	static const struct {
		double ends[KIND_COUNT], loses_at;
		const char *words;
	} cases[] = {
		{{132, 1056, 264, 66},
		 264,
		 "concurrently, for a gain that ends between 66 and 1056 work-groups, depending on "
		 "the kernel. Use separate queues. With 264 work-groups, kernels that are bound by "
		 "the cache lose by overlapping."},
		{{132, NAN, 264, 132}, NAN, "between 132 and over 2112 work-groups"},
		{{2, 2, 2, 2}, NAN, "ends at about 2 work-groups a kernel. Use"},
		{{NAN, NAN, NAN, NAN}, NAN, "with a gain even at 2112"},
		{{1, NAN, NAN, NAN}, NAN, "concurrently. Use"},
	};

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		struct check_report report = report_of("Card", ANSWER_YES, 100);
		struct answer *answer = &report.devices->answers[PROBE_SATURATION];

		for (int kind = 0; kind < KIND_COUNT; kind++)
			answer_add(answer, kernel_kinds[kind].end_key, FIGURE_INTEGER,
				   cases[i].ends[kind]);
		answer_add(answer, "most_groups_tried", FIGURE_INTEGER,
			   cases[i].ends[STEP_ALU] == 1 ? (double)NAN : 2112);
		answer_add(answer, "cache_loses_at_groups", FIGURE_INTEGER, cases[i].loses_at);
		check_summarise(report.devices);
		assert_has(report.devices->summary, cases[i].words);
		assert_text(report.devices->summary, "lose", cases[i].loses_at > 0, __FILE__,
			    __LINE__);
		check_report_free(&report);
	}
}

static void a_finding_is_printed_with_its_advice(void **state)
{
	struct check_report report = report_of("Card", ANSWER_YES, 100);
	const struct finding_kind *kind = finding_kind_at(finding_number("early-start-stamps"));
	FILE *file = fopen("check.txt", "w");

	assert_non_null(file);
	diagnosis_put(&report.devices->diagnosis,
		      &(struct finding){kind, .advice = "Do this.", .cause = "the driver errs"});
	check_print_text(&report, &(struct page){.stream = file, .width = 80});
	assert_int_equal(fclose(file), 0);
	assert_has(shell("cat check.txt")->out,
		   " The driver errs (early-start-stamps). Do this.\n");
	check_report_free(&report);
}

TEST_MAIN(TEST(a_cpu_gains_no_more_than_its_idle_cores_allow),
	  TEST(overlap_without_gain_on_a_cpu_says_nothing_of_the_driver),
	  TEST(the_first_sentence_gives_the_range_of_the_kinds),
	  TEST(a_finding_is_printed_with_its_advice),
	  TEST(noise_gives_unknown_and_short_gaps_are_no_overlap),
	  TEST(a_baseline_shows_changes_beyond_noise),
	  TEST(a_gpu_without_an_opencl_device_is_a_warning))
