/* The files of --suppress and --device-facts, each put to use on a small recording. */
#include "fuzz.h"

#include "clgantt/report/text_report.h"
#include "clgantt/source/sources.h"

#include <unistd.h>

/* It has a race to suppress, and kernels that take turns, for which a saving is predicted. */
#define RECORDING "tests/data/formats/turns-2.csv"

static char path[] = "/tmp/clgantt-input-XXXXXX";

static void remove_input(void)
{
	unlink(path);
}

static void write_input(const uint8_t *bytes, size_t size)
{
	static int file = -1;

	if (file < 0) {
		file = mkstemp(path);
		atexit(remove_input);
	}
	if (file < 0 || pwrite(file, bytes, size, 0) != (ssize_t)size ||
	    ftruncate(file, (off_t)size) != 0)
		abort();
}

static void report_with(struct supplement supplement)
{
	struct error error;
	struct source *source = file_source_open(RECORDING, supplement, &error);
	char *text = NULL;
	size_t size = 0;

	if (!source) {
		fuzz_check_refusal(&error);
		return;
	}

	FILE *stream = open_memstream(&text, &size);

	report_text(&source->analysis, &(struct page){stream, 80});
	fclose(stream);
	if (memchr(text, '\033', size))
		abort();
	free(text);
	source_free(source);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
	text_start();
	write_input(bytes, size);
	report_with((struct supplement){.suppress = path});
	report_with((struct supplement){.device_facts = path});
	return 0;
}
