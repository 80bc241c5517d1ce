/* Tables and Chrome traces, all the way through the analysis, the reports and the exports. */
#include "fuzz.h"

#include "clgantt/report/export.h"
#include "clgantt/report/json.h"
#include "clgantt/report/text.h"

static void print_all(const struct archive *archive)
{
	char *text = NULL;
	size_t size = 0;
	FILE *stream = open_memstream(&text, &size);

	report_text(archive, &(struct page){stream, 80});
	report_json_print(report_json(archive), stream);
	export_chrome(archive, stream);
	export_svg(archive, stream);
	fclose(stream);
	if (memchr(text, '\033', size))
		abort();
	free(text);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
	FILE *file = size ? fmemopen((void *)bytes, size, "r") : NULL;
	struct draft draft = {.path = "input"};
	struct archive archive = {0};
	struct error error;

	if (!file)
		return -1;
	text_start();
	if (draft_read(&draft, file, (struct supplement){0}, &error)) {
		archive_adopt(&archive, &draft);
		print_all(&archive);
	} else {
		fuzz_check_refusal(&error);
	}
	archive_free(&archive);
	draft_free(&draft);
	fclose(file);
	return 0;
}
