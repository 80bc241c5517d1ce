/* Finds the file, line and function of an address in one program or library, with libdw. */
#include "clgantt/watch/symbols.h"

#include <dwarf.h>
#include <elfutils/libdwfl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { NESTING_MAX = 64 };

struct debug_info {
	Dwfl *session;
	Dwfl_Module *module; /* NULL if the file cannot be used */
	struct id_map listed_units;
	/* The ranges of addresses of those units' functions. */
	struct function_range {
		Dwarf_Addr start, end;
		Dwarf_Die function;
	} * ranges;
	size_t count, capacity;
};

static uint64_t build_id_of(Dwfl_Module *module)
{
	const unsigned char *bytes = NULL;
	GElf_Addr address = 0;
	uint64_t id = 0;

	if (dwfl_module_build_id(module, &bytes, &address) >= (int)sizeof(id))
		memcpy(&id, bytes, sizeof(id));
	return id;
}

/* Separate debug files are found by build id, on this machine only. */
struct debug_info *debug_info_open(const char *path, uint64_t build_id)
{
	static const Dwfl_Callbacks callbacks = {.find_debuginfo = dwfl_build_id_find_debuginfo};
	struct debug_info *info = memory_zeroed(1, sizeof(*info));
	struct stat status;

	info->session = dwfl_begin(&callbacks);
	info->listed_units.value_size = sizeof(bool);
	if (stat(path, &status) == 0 && S_ISREG(status.st_mode))
		info->module = dwfl_report_elf(info->session, path, path, -1, 0, true);
	dwfl_report_end(info->session, NULL, NULL);
	if (info->module && build_id && build_id != build_id_of(info->module))
		info->module = NULL;
	return info;
}

void debug_info_close(struct debug_info *info)
{
	dwfl_end(info->session);
	id_map_clear(&info->listed_units);
	free(info->ranges);
	free(info);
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

static void list_function(struct debug_info *info, Dwarf_Die *function)
{
	struct function_range range = {.function = *function};
	Dwarf_Addr base = 0;

	/* The linker leaves a function that it has discarded at address 0. */
	for (ptrdiff_t at = 0;
	     (at = dwarf_ranges(function, at, &base, &range.start, &range.end)) > 0;)
		if (range.start) {
			info->ranges = memory_room(info->ranges, info->count, &info->capacity,
						   sizeof(range));
			info->ranges[info->count++] = range;
		}
}

/* Functions lie at any depth: in namespaces, in classes, and as lambdas in other functions. */
static void list_functions(struct debug_info *info, Dwarf_Die *unit)
{
	Dwarf_Die path[NESTING_MAX];

	for (int depth = dwarf_child(unit, path) == 0 ? 0 : -1; depth >= 0;) {
		if (dwarf_tag(&path[depth]) == DW_TAG_subprogram)
			list_function(info, &path[depth]);
		if (depth + 1 < NESTING_MAX && dwarf_child(&path[depth], &path[depth + 1]) == 0)
			depth++;
		else
			while (depth >= 0 && dwarf_siblingof(&path[depth], &path[depth]) != 0)
				depth--;
	}
}

/* With -gsplit-dwarf the unit is a skeleton, and its functions are in a separate file. */
static Dwarf_Die *function_at(struct debug_info *info, Dwarf_Die *unit, Dwarf_Addr address)
{
	bool *is_listed = id_map_add(&info->listed_units, dwarf_dieoffset(unit));
	Dwarf_Die split = {0};
	uint8_t type = 0;

	if (!*is_listed) {
		*is_listed = true;
		dwarf_cu_info(unit->cu, NULL, &type, NULL, &split, NULL, NULL, NULL);
		list_functions(info, type == DW_UT_skeleton && split.addr ? &split : unit);
	}
	for (size_t i = 0; i < info->count; i++)
		if (address >= info->ranges[i].start && address < info->ranges[i].end)
			return &info->ranges[i].function;
	return NULL;
}

/*
 * The function and those inlined into it at an address, the outermost first. dwarf_getscopes gives
 * none of them after -flto, which describes an inlined function in another unit.
 */
static size_t inlined_at(const Dwarf_Die *function, Dwarf_Addr address,
			 Dwarf_Die chain[INLINED_MAX])
{
	Dwarf_Die scope = chain[0] = *function;
	size_t count = 1;

	for (int end = dwarf_child(&scope, &scope); !end;) {
		bool holds = dwarf_haspc(&scope, address) > 0;

		/* Of a chain that is too long, the outer functions matter most. */
		if (holds && dwarf_tag(&scope) == DW_TAG_inlined_subroutine) {
			chain[count++] = scope;
			if (count == INLINED_MAX)
				break;
		}
		end = holds ? dwarf_child(&scope, &scope) : dwarf_siblingof(&scope, &scope);
	}
	return count;
}

static const char *symbol_of(Dwarf_Die *function)
{
	Dwarf_Attribute attribute;
	const char *name =
		dwarf_formstring(dwarf_attr_integrate(function, DW_AT_linkage_name, &attribute));

	return name ? name : dwarf_diename(function);
}

static Dwarf_Word number_of(Dwarf_Die *scope, unsigned name)
{
	Dwarf_Attribute attribute;
	Dwarf_Word number = 0;

	dwarf_formudata(dwarf_attr(scope, name, &attribute), &number);
	return number;
}

/* In a stripped library, the nearest symbol may be that of another function. */
static const char *symbol_at(Dwfl_Module *module, Dwarf_Addr address)
{
	GElf_Sym symbol = {0};
	GElf_Off offset = 0;
	const char *name =
		dwfl_module_addrinfo(module, address, &offset, &symbol, NULL, NULL, NULL);

	return offset < symbol.st_size ? name : NULL;
}

size_t debug_info_places(struct debug_info *info, uint64_t address,
			 struct source_place places[INLINED_MAX])
{
	Dwarf_Addr bias = 0;
	Dwarf_Die *unit = info->module ? unit_at(info->module, address, &bias) : NULL;
	Dwarf_Line *row = unit ? dwarf_getsrc_die(unit, address - bias) : NULL;
	const Dwarf_Die *function = unit ? function_at(info, unit, address - bias) : NULL;

	places[0] = (struct source_place){.file = dwarf_linesrc(row, NULL, NULL)};
	dwarf_lineno(row, &places[0].line);
	if (!function) {
		places[0].symbol = info->module ? symbol_at(info->module, address) : NULL;
		places[0].may_be_inlined = true;
		return 1;
	}

	Dwarf_Die chain[INLINED_MAX];
	size_t count = inlined_at(function, address - bias, chain);
	Dwarf_Files *files = NULL;

	dwarf_getsrcfiles(unit, &files, NULL);
	for (size_t i = 0; i < count; i++) {
		Dwarf_Die *own = &chain[count - 1 - i];

		places[i].symbol = symbol_of(own);
		if (i + 1 < count)
			places[i + 1] = (struct source_place){
				.file = dwarf_filesrc(files, number_of(own, DW_AT_call_file), NULL,
						      NULL),
				.line = (int)number_of(own, DW_AT_call_line)};
	}
	return count;
}
