#include "fuzz.h"

#include "clgantt/config/mix.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
	/* A path would have it open whatever file the fuzzer happens to name. */
	if (memchr(bytes, '/', size))
		return -1;

	struct document document = fuzz_document(bytes, size);
	struct error error;
	struct mix *mix = mix_parse(&document, &error);

	if (!mix)
		fuzz_check_refusal(&error);
	for (unsigned i = 0; mix && i < mix->step_count; i++)
		if (mix->steps[i].after >> i || mix->steps[i].repeat < 1)
			abort();
	mix_free(mix);
	free(document.text);
	return 0;
}
