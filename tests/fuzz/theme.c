#include "fuzz.h"

#include "clgantt/config/theme.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
	struct document document = fuzz_document(bytes, size);
	struct theme theme;
	struct error error;
	bool read = theme_parse(&document, &theme, &error);

	if (!read)
		fuzz_check_refusal(&error);
	for (enum role role = 0; read && role < ROLE_COUNT; role++)
		if (theme_style(&theme, role).ink.rich > 255 ||
		    theme_style(&theme, role).ink.basic > 7)
			abort();
	free(document.text);
	return 0;
}
