/* The table of AMD's generations. A wrong register compiles too, so none is guessed. */
#include "clgantt/device/amd_witness.h"

#include "clgantt/base/text.h"

#include <fnmatch.h>
#include <string.h>

/* The first match counts. A name is "gfx", the generation, and two more hexadecimal digits. */
static const struct amd_witness generations[] = {
	{"gfx8??", "-DWITNESS_AMD -DAMD_CLOCK_MEMORY -DAMD_UNIT_HW_ID", true},
	{"gfx90?", "-DWITNESS_AMD -DAMD_CLOCK_MEMORY -DAMD_UNIT_HW_ID", true},
	{"gfx94?", "-DWITNESS_AMD -DAMD_CLOCK_MEMORY -DAMD_UNIT_HW_ID -DAMD_UNIT_XCC_ID", true},
	{"gfx10??", "-DWITNESS_AMD -DAMD_CLOCK_MEMORY -DAMD_UNIT_HW_ID1", true},
	{"gfx11??", "-DWITNESS_AMD -DAMD_CLOCK_MESSAGE -DAMD_UNIT_HW_ID1", true},
	{"gfx120?", "-DWITNESS_AMD -DAMD_CLOCK_MESSAGE", false},
	/* For later ones, the compiler chooses the instruction. */
	{"gfx9??", "-DWITNESS_AMD", false},
	{"gfx[1-9][0-9]??", "-DWITNESS_AMD", false},
};

const struct amd_witness *amd_witness_find(const char *device_name)
{
	char name[32];

	TEXT_SET(name, "%.*s", (int)strcspn(device_name, ":+ "), device_name);
	for (size_t i = 0; i < COUNT_OF(generations); i++)
		if (fnmatch(generations[i].names, name, 0) == 0)
			return &generations[i];
	return NULL;
}
