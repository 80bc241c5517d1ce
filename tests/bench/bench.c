#include "bench.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

unsigned bench_units;

void bench_fail(const char *format, ...)
{
	char text[1024];

	TEXT_VFORMAT(text, sizeof(text), format);
	fprintf(stderr, "bench: %s\n", text);
	exit(1);
}

const json_t *bench_run(const char *format, ...)
{
	static json_t *answer;
	char command[1024];

	TEXT_VFORMAT(command, sizeof(command), format);

	FILE *output = popen(command, "r");

	json_decref(answer);
	answer = output ? json_loadf(output, 0, NULL) : NULL;
	if (!output || pclose(output) != 0 || !answer)
		bench_fail("this failed: %s", command);
	return answer;
}

double bench_number(const json_t *answer, const char *key, const char *inner)
{
	const json_t *value = json_object_get(answer, key);

	value = inner ? json_object_get(value, inner) : value;
	if (!json_is_number(value))
		bench_fail("there is no figure for %s", key);
	return json_number_value(value);
}

const char *bench_text(const json_t *object, const char *key)
{
	const char *text = json_string_value(json_object_get(object, key));

	return text ? text : "";
}

const json_t *bench_find(const json_t *answer, const char *list, const char *key, const char *text)
{
	const json_t *objects = json_object_get(answer, list);

	for (size_t i = 0; i < json_array_size(objects); i++)
		if (strcmp(bench_text(json_array_get(objects, i), key), text) == 0)
			return json_array_get(objects, i);
	return NULL;
}

void bench_calibrate(void)
{
	bench_run("{ test -s calibration || known calibrate >calibration; } && pairs");
}

double bench_rate(const json_t *answer)
{
	return bench_number(answer, "launches_per_second", NULL);
}

unsigned bench_spin_rounds(int64_t time_ns)
{
	return (unsigned)bench_number(bench_run("bare %lld", (long long)time_ns), "rounds", NULL);
}

void bench_row(const char *figure, struct label measured, struct label baseline, const char *target)
{
	printf("%-48s %s%*s %s%*s %s\n", figure, measured.text, 20 - text_width(measured.text), "",
	       baseline.text, 12 - text_width(baseline.text), "", target);
	fflush(stdout);
}

void bench_judged_row(const char *figure, struct label measured, struct label baseline,
		      const char *target, bool met)
{
	char text[128];

	TEXT_SET(text, "%s%s", target, met ? "" : ": MISSED");
	bench_row(figure, measured, baseline, text);
}

bool bench_is_chosen(const char *name)
{
	char words[256];
	char *rest = NULL;

	TEXT_SET(words, "%s", getenv("ROWS") ? getenv("ROWS") : "");
	for (char *word = strtok_r(words, " ,", &rest); word; word = strtok_r(NULL, " ,", &rest))
		if (strstr(name, word))
			return true;
	return !*words;
}

static void choose_device(void)
{
	const json_t *devices = json_object_get(bench_run("clgantt devices --json"), "devices");
	const char *wanted = getenv("DEVICE");

	for (size_t i = 0; i < json_array_size(devices); i++) {
		const json_t *device = json_array_get(devices, i);
		const char *id = json_string_value(json_object_get(device, "id"));

		if (wanted ? strcmp(wanted, id) != 0
			   : !json_is_true(json_object_get(device, "default")))
			continue;
		setenv("DEVICE", id, 1);
		bench_units = (unsigned)bench_number(device, "compute_units", NULL);
		printf("%s, driver %s; medians of %d rounds or more\n",
		       json_string_value(json_object_get(device, "name")),
		       json_string_value(json_object_get(device, "driver")), ROUNDS);
		return;
	}
	bench_fail("give DEVICE as clgantt devices numbers it");
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*run)(void);
	} groups[] = {{"storm", bench_storm},   {"launches", bench_launches},
		      {"screen", bench_screen}, {"truth", bench_truth},
		      {"watch", bench_watch},   {"memory", bench_memory},
		      {"files", bench_files},   {"predictions", bench_predictions},
		      {"verify", bench_verify}, {"try", bench_try}};
	char scratch[] = "/tmp/clgantt-bench-XXXXXX";

	setenv("LC_ALL", "C.UTF-8", 1);
	text_start();
	if (!mkdtemp(scratch) || chdir(scratch) != 0)
		bench_fail("cannot make %s", scratch);
	setenv("XDG_CONFIG_HOME", scratch, 1);
	choose_device();
	bench_row("figure", units_label("measured"), units_label("baseline"), "target");
	for (size_t i = 0; i < COUNT_OF(groups); i++)
		if (argc < 2 || strstr(argv[1], groups[i].name))
			groups[i].run();
	execlp("rm", "rm", "-r", scratch, NULL);
	return 1;
}
