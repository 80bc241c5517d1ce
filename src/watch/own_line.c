/* Goes up a stack, past libraries and their headers, to the user's own code. */
#include "clgantt/watch/symbols.h"

#include "clgantt/base/text.h"

#include <fnmatch.h>
#include <string.h>

enum frame_part { BY_MODULE, BY_FILE, BY_FUNCTION };

/* The first row with a matching pattern decides. Code that matches none is the user's. */
static const struct {
	enum frame_owner owner;
	enum frame_part part;
	const char *patterns[16];
} signs[] = {
	{OWNER_LANGUAGE,
	 BY_FILE,
	 {"*/CL/*.hpp", "*/opencl.hpp", "*/cl2.hpp", "*/cl.hpp", "*/include/c++/*", "/rustc/*",
	  "<frozen *"}},
	{OWNER_LANGUAGE, BY_FUNCTION, {"cl::*", "std::*", "_start"}},
	{OWNER_LANGUAGE,
	 BY_MODULE,
	 {"*/python", "*/python[23]", "*/python[23].[0-9]", "*/python[23].[0-9][0-9]",
	  "*/python3.[0-9][0-9][a-z]", "*/libpython*.so*", "*/pypy3", "*/libpypy*.so",
	  "*/_ctypes.*.so", "*/_cffi_backend.*.so", "*/libffi.so*", "*/libstdc++.so*"}},
	{OWNER_OPENCL_LIBRARY,
	 BY_FILE,
	 {"*/boost/compute/*.hpp", "*/include/boost/*", "*/viennacl/*.hpp", "*/viennacl/forwards.h",
	  "*/vexcl/*.hpp", "*-packages/pyopencl/*", "*-packages/pytools/*", "<decorator-gen-*"}},
	{OWNER_OPENCL_LIBRARY,
	 BY_FUNCTION,
	 {"boost::compute::*", "viennacl::*", "vex::*", "clblast::*", "CLBlast*", "sycl::*"}},
	{OWNER_OPENCL_LIBRARY,
	 BY_MODULE,
	 {"*/_cl.*so", "*/libclblast.so*", "*/libclBLAS.so*", "*/libclFFT.so*", "*/libsycl.so*",
	  "*/libafopencl.so*", "*/libopencv_*.so*"}},
	{OWNER_INSTALLED, BY_FILE, {"*/site-packages/*", "*/dist-packages/*"}},
	{OWNER_LANGUAGE, BY_FILE, {"*/lib/python3.*/*", "*/lib64/python3.*/*"}},
	{OWNER_INSTALLED,
	 BY_FILE,
	 {"/usr/include/*", "/usr/local/include/*", "/opt/*/include/*", "*/.cargo/registry/*",
	  "*/.conan2/*", "*/vcpkg_installed/*", "*/_deps/*-src/*", "/usr/bin/*", "/usr/lib/*"}},
	{OWNER_INSTALLED,
	 BY_MODULE,
	 {"/usr/bin/*", "/usr/games/*", "/usr/lib*", "/usr/local/lib*", "/lib/*", "/lib64/*",
	  "*/site-packages/*", "*/dist-packages/*", "/opt/rocm*", "/opt/intel/*"}},
};

static enum frame_owner owner_by_signs(const struct frame *frame)
{
	const char *const parts[] = {frame->module, frame->file, frame->function};

	for (size_t i = 0; i < COUNT_OF(signs); i++)
		for (const char *const *pattern = signs[i].patterns; *pattern; pattern++)
			if (fnmatch(*pattern, parts[signs[i].part], 0) == 0)
				return signs[i].owner;
	return OWNER_USER;
}

/* A frame with neither a function nor a file cannot be shown as the user's line. */
enum frame_owner own_line_owner(const struct frame *frame)
{
	enum frame_owner owner = owner_by_signs(frame);

	return *frame->function || *frame->file ? owner : MIN(owner, OWNER_OPENCL_LIBRARY);
}

/* Among the first `depth` frames, the innermost one whose owner tells most; 0 if there is none. */
static size_t best_of(const struct resolved_stack *stack, size_t depth)
{
	size_t best = 0;

	for (size_t i = 1; i < depth; i++)
		if (stack->owners[i] > stack->owners[best])
			best = i;
	return best;
}

void own_line_choose(const struct resolved_stack *stack, struct call_site *site)
{
	if (!stack->depth)
		return;

	size_t own = best_of(stack, stack->depth);
	size_t library = best_of(stack, own);
	enum frame_owner owner = stack->owners[own];
	const struct frame *frame = stack->frames[own];

	TEXT_SET(site->module, "%s", frame->module);
	if (owner == OWNER_LANGUAGE)
		return;
	TEXT_SET(site->function, "%s", frame->function);
	TEXT_SET(site->file, "%s", frame->file);
	site->line = frame->line;
	if (library < own && stack->owners[library] > OWNER_LANGUAGE) {
		site->library = *stack->frames[library];
		site->names_library = stack->owners[library] == OWNER_INSTALLED;
	}
	for (size_t i = own + 1; i < stack->depth && !*site->caller; i++)
		if (stack->owners[i] >= MIN(owner, OWNER_INSTALLED) &&
		    (*stack->frames[i]->function || *stack->frames[i]->file))
			TEXT_SET(site->caller, "%s", frame_place(stack->frames[i]).text);
}
