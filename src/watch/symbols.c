/* Looks up addresses in modules' debug information, and chooses the frame to name. */
#include "clgantt/watch/watched_process.h"

#include "clgantt/base/text.h"

#include <dlfcn.h>
#include <dwarf.h>
#include <elfutils/libdwfl.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

struct module {
	char *path;
	Dwfl *session;
	Dwfl_Module *handle; /* NULL if the file cannot be read */
};

/* What stands between a program's own line and the driver. Each list ends with NULL. */
static const char *const passing_modules[] = {"libclgantt-layer.so", "libOpenCL[.-]*", "libc.so*",
					      NULL};
static const char *const wrapper_modules[] = {"_cl.*",     "python[23]*", "libpython*",
					      "_ctypes.*", "libffi.*",    NULL};
static const char *const wrapper_files[] = {"*/CL/*.hpp", "*/opencl.hpp",      "*/cl2.hpp",
					    "*/cl.hpp",   "*/boost/compute/*", "*/include/c++/*",
					    NULL};
static const char *const wrapper_functions[] = {"cl::*", "boost::compute::*", "_start", NULL};

static bool matches(const char *const *patterns, const char *text)
{
	while (*patterns && fnmatch(*patterns, text, 0) != 0)
		patterns++;
	return *patterns;
}

/* Separate debug files are found by build id, on this machine only. */
static Dwfl_Module *module_at(struct symbols *symbols, const char *path)
{
	static const Dwfl_Callbacks callbacks = {.find_debuginfo = dwfl_build_id_find_debuginfo};
	struct stat status;

	for (size_t i = 0; i < symbols->count; i++)
		if (strcmp(symbols->modules[i].path, path) == 0)
			return symbols->modules[i].handle;

	struct module module = {memory_zeroed(strlen(path) + 1, 1), dwfl_begin(&callbacks)};

	memcpy(module.path, path, strlen(path) + 1);
	if (stat(path, &status) == 0 && S_ISREG(status.st_mode))
		module.handle = dwfl_report_elf(module.session, path, path, -1, 0, true);
	dwfl_report_end(module.session, NULL, NULL);
	symbols->modules =
		memory_room(symbols->modules, symbols->count, &symbols->capacity, sizeof(module));
	symbols->modules[symbols->count++] = module;
	return module.handle;
}

void symbols_free(struct symbols *symbols)
{
	for (size_t i = 0; i < symbols->count; i++) {
		dwfl_end(symbols->modules[i].session);
		free(symbols->modules[i].path);
	}
	free(symbols->modules);
	*symbols = (struct symbols){0};
}

/* A C++ program has brought the library that can read its names. */
static char *demangle(const char *name)
{
	static char *(*function)(const char *, char *, size_t *, int *);

	if (strncmp(name, "_Z", 2) != 0)
		return NULL;
	if (!function) {
		void *library = dlopen("libstdc++.so.6", RTLD_LAZY);
		void *address = library ? dlsym(library, "__cxa_demangle") : NULL;

		memcpy(&function, &address, sizeof(address));
	}
	return function ? function(name, NULL, NULL, NULL) : NULL;
}

/* Without the return type, the template arguments and the parameters. */
static void name_function(struct call_site *place, const char *symbol)
{
	static const char anonymous[] = "(anonymous namespace)::";
	char *whole = demangle(symbol);
	char name[SITE_TEXT_SIZE];
	size_t length = 0;
	int depth = 0;

	for (const char *at = whole ? whole : symbol; *at && length + 1 < sizeof(name); at++) {
		if (strncmp(at, anonymous, strlen(anonymous)) == 0) {
			at += strlen(anonymous) - 1;
			continue;
		}
		depth += *at == '<';
		if (!depth && *at == '(')
			break;
		if (!depth && *at == ' ')
			length = 0;
		else if (!depth)
			name[length++] = *at;
		depth -= depth && *at == '>';
	}
	name[length] = '\0';
	text_clean(place->function, sizeof(place->function), name);
	free(whole);
}

/* The program's own place, and then where that was called. */
struct choice {
	int count;
	struct call_site places[2];
};

static void offer(struct choice *choice, const char *module, const char *function, const char *file,
		  int line)
{
	struct call_site place = {.line = file ? (uint32_t)MAX(line, 0) : 0};
	size_t length = file ? strlen(file) : 0;

	name_function(&place, function ? function : "");
	text_clean(place.module, sizeof(place.module), basename(module));
	/* Of a long path, the end says most. */
	text_clean(place.file, sizeof(place.file),
		   file ? file + length - MIN(length, sizeof(place.file) - 1) : "");
	if (choice->count < 2 && !matches(wrapper_files, place.file) &&
	    !matches(wrapper_functions, place.function) &&
	    (!choice->count || *place.file || *place.function))
		choice->places[choice->count++] = place;
}

static const char *function_of(Dwarf_Die *scope)
{
	Dwarf_Attribute attribute;
	const char *name =
		dwarf_formstring(dwarf_attr_integrate(scope, DW_AT_linkage_name, &attribute));

	return name ? name : dwarf_diename(scope);
}

static Dwarf_Word number_of(Dwarf_Die *scope, unsigned name)
{
	Dwarf_Attribute attribute;
	Dwarf_Word number = 0;

	dwarf_formudata(dwarf_attr(scope, name, &attribute), &number);
	return number;
}

/* Clang writes no table of address ranges, which dwfl_module_addrdie would need. */
static Dwarf_Die *unit_at(Dwfl_Module *module, Dwarf_Addr address, Dwarf_Addr *bias)
{
	Dwarf_Die *unit = NULL;

	while ((unit = dwfl_module_nextcu(module, unit, bias)) &&
	       dwarf_haspc(unit, address - *bias) <= 0)
		;
	return unit;
}

/* The scopes around an address as they were inlined, innermost first. The caller frees them. */
static int scopes_at(Dwarf_Die *unit, Dwarf_Addr address, Dwarf_Die **scopes)
{
	Dwarf_Die *lexical = NULL;
	int count = unit && dwarf_getscopes(unit, address, &lexical) > 0
			    ? dwarf_getscopes_die(lexical, scopes)
			    : 0;

	free(lexical);
	return count;
}

/* One address stands for several frames where functions were inlined. */
static void offer_frame(struct choice *choice, Dwfl_Module *module, const char *path,
			Dwarf_Addr address)
{
	Dwarf_Addr bias = 0;
	Dwarf_Die *unit = unit_at(module, address, &bias);
	Dwarf_Line *row = unit ? dwarf_getsrc_die(unit, address - bias) : NULL;
	const char *file = dwarf_linesrc(row, NULL, NULL);
	Dwarf_Files *files = NULL;
	Dwarf_Die *scopes = NULL;
	int count = scopes_at(unit, address - bias, &scopes);
	int line = 0;
	int at = 0;
	GElf_Sym symbol = {0};
	GElf_Off offset = 0;
	const char *name =
		dwfl_module_addrinfo(module, address, &offset, &symbol, NULL, NULL, NULL);

	dwarf_lineno(row, &line);
	dwarf_getsrcfiles(unit, &files, NULL);
	for (; at < count && dwarf_tag(&scopes[at]) != DW_TAG_subprogram; at++) {
		if (dwarf_tag(&scopes[at]) != DW_TAG_inlined_subroutine)
			continue;
		offer(choice, path, function_of(&scopes[at]), file, line);
		file = dwarf_filesrc(files, number_of(&scopes[at], DW_AT_call_file), NULL, NULL);
		line = (int)number_of(&scopes[at], DW_AT_call_line);
	}
	/* In a stripped library, the nearest symbol may be that of another function. */
	offer(choice, path,
	      at < count                ? function_of(&scopes[at])
	      : offset < symbol.st_size ? name
					: NULL,
	      file, line);
	free(scopes);
}

void symbols_resolve(struct symbols *symbols, const struct stack_frame *frames, size_t count,
		     struct call_site *site)
{
	struct choice choice = {0};
	const char *wrapper = "";

	for (const struct stack_frame *frame = frames; frame < frames + count && choice.count < 2;
	     frame++) {
		const char *name = basename(frame->module);

		if (!*name || matches(passing_modules, name))
			continue;
		if (matches(wrapper_modules, name)) {
			wrapper = *wrapper ? wrapper : name;
			continue;
		}

		Dwfl_Module *module = module_at(symbols, frame->module);

		/* A return address is that of the instruction after the call. */
		if (module)
			offer_frame(&choice, module, frame->module, frame->address - 1);
		else
			offer(&choice, frame->module, NULL, NULL, 0);
	}
	memcpy(choice.places->call, site->call, sizeof(site->call));
	*site = choice.places[0];
	if (!choice.count)
		text_clean(site->module, sizeof(site->module), wrapper);
	if (choice.count == 2)
		TEXT_SET(site->caller, "%s", call_site_place(&choice.places[1]).text);
}
