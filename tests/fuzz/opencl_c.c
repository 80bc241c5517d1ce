/* The first line is the build's options, and what follows a form feed is the header "h". */
#include "fuzz.h"

#include "clgantt/watch/layer/objects/declarations.h"

#include <errno.h>

enum { ARGUMENTS = 4 };

/* Where nothing could spell a qualifier or an image, no argument is read-only. */
static void check(const struct declarations *found, const uint8_t *bytes, size_t size)
{
	bool may_read = memmem(bytes, size, "const", 5) || memmem(bytes, size, "image", 5) ||
			memmem(bytes, size, "##", 2) || memchr(bytes, '\\', size);

	for (size_t count = 1; count <= ARGUMENTS; count++)
		for (size_t i = 0; i < count; i++) {
			struct declaration each =
				declarations_find(found, declarations_key("k", count, i));

			if ((each.mode == ACCESS_READ && !may_read) ||
			    (each.mode != ACCESS_MAY_WRITE && !each.is_memory) ||
			    (each.mode != ACCESS_UNDECLARED && found->unknown))
				abort();
		}
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
	const char *text = (const char *)bytes;
	const char *end = text + size;
	const char *source = memchr(text, '\n', size);

	if (!source)
		return 0;

	const char *header = memchr(source, '\f', (size_t)(end - source));
	char *options = strndup(text, (size_t)(source - text));

	header = header ? header : end;

	struct source_file files[] = {{"", source, (size_t)(header - source)},
				      {"h", header, (size_t)(end - header)}};

	errno = EDOM;

	struct declarations found = source_read(files, COUNT_OF(files), options);

	if (errno != EDOM)
		abort();
	check(&found, bytes, size);
	declarations_forget(&found);
	free(options);
	return 0;
}
