/* Scans the PCI bus for GPUs without an OpenCL device, and says what is likely missing. */
#include "clgantt/check/check.h"

#include "clgantt/base/text.h"
#include "clgantt/config/config_file.h"

#include <glob.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { CLASS_DISPLAY = 3 };

/* Display controllers of other makes are the basic ones in servers and virtual machines. */
static const struct make {
	unsigned vendor;
	const char *name, *modules, *runtime;
} makes[] = {
	{0x10de, "NVIDIA", "nvidia",
	 "NVIDIA's OpenCL library (nvidia-opencl-icd), or its file in /etc/OpenCL/vendors"},
	{0x1002, "AMD", "amdgpu radeon",
	 "ROCm's OpenCL runtime or Mesa's (mesa-opencl-icd), or access to /dev/kfd and /dev/dri"},
	{0x8086, "Intel", "i915 xe",
	 "Intel's compute runtime (intel-opencl-icd), or access to /dev/dri"},
};

static unsigned read_number(const char *folder, const char *name)
{
	char path[PATH_SIZE];
	char text[32] = "";

	TEXT_SET(path, "%s/%s", folder, name);

	FILE *file = fopen(path, "r");

	if (!file)
		return 0;

	bool has_text = fgets(text, sizeof(text), file);

	fclose(file);
	return has_text ? (unsigned)strtoul(text, NULL, 16) : 0;
}

static void warn(struct judgement *judgement, const char *folder, const struct make *make)
{
	char path[PATH_SIZE];
	char target[PATH_SIZE] = "";
	char cause[256];

	TEXT_SET(path, "%s/driver", folder);

	const char *module =
		readlink(path, target, sizeof(target) - 1) > 0 ? basename(target) : "none";

	if (strstr(make->modules, module))
		TEXT_SET(cause, "%s", make->runtime);
	else
		TEXT_SET(cause, "the maker's kernel driver (in use: %s)", module);
	judgement_add(judgement, CHECK_WARN,
		      "the %s GPU at PCI %s has no OpenCL device; likely missing: %s", make->name,
		      basename(folder), cause);
}

void check_missing_gpus(struct judgement *judgement, const char *pci_root,
			const struct device_list *list)
{
	char pattern[PATH_SIZE];
	glob_t found = {0};

	TEXT_SET(pattern, "%s/*", pci_root);
	glob(pattern, 0, NULL, &found);
	for (const struct make *make = makes; make < makes + COUNT_OF(makes); make++) {
		/* By make and not by address: a cluster may show a job only some of its cards. */
		bool is_done = false;

		for (unsigned i = 0; i < list->count; i++)
			is_done |=
				list->devices[i].gpu && list->devices[i].vendor_id == make->vendor;
		for (size_t i = 0; !is_done && i < found.gl_pathc; i++) {
			is_done = read_number(found.gl_pathv[i], "class") >> 16 == CLASS_DISPLAY &&
				  read_number(found.gl_pathv[i], "vendor") == make->vendor;
			if (is_done)
				warn(judgement, found.gl_pathv[i], make);
		}
	}
	globfree(&found);
}
