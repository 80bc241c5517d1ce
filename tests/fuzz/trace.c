/* Every kind of trace, all the way through the analysis, the reports and the exports. */
#include "fuzz.h"

#include "clgantt/formats/trace_file.h"
#include "clgantt/report/exports.h"
#include "clgantt/report/json_report.h"
#include "clgantt/report/sweep_report.h"

static void print_all(const struct analysis *analysis)
{
	char *text = NULL;
	size_t size = 0;
	FILE *stream = open_memstream(&text, &size);

	report_text(analysis, &(struct page){stream, 80});
	report_short(analysis, &(struct page){stream, 80});
	report_json_write(analysis, sweep_report_json(analysis), stream);
	if (analysis->trace->sweep)
		sweep_report_text(analysis, &(struct page){stream, 80});
	export_perfetto(analysis, stream);
	export_svg(analysis, stream);
	fclose(stream);
	if (memchr(text, '\033', size))
		abort();
	free(text);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
	FILE *file = size ? fmemopen((void *)bytes, size, "r") : NULL;
	struct analysis analysis;
	struct trace trace = {0};
	struct error error;

	if (!file)
		return -1;
	text_start();
	analysis_start(&analysis, &trace, true);
	/* Printing takes most of the time, so it is left to one input in four. */
	if (!trace_file_read(file, "input", (struct supplement){.tracks = size % 3 ? NULL : "all"},
			     &trace, &error))
		fuzz_check_refusal(&error);
	else if (size % 4 == 0)
		print_all(&analysis);
	analysis_free(&analysis);
	trace_free(&trace);

	fclose(file);
	return 0;
}
