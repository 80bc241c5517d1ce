/* Turns the frames of a captured stack into text, once for each address. */
#include "clgantt/watch/symbols.h"

#include "clgantt/base/text.h"

#include <ctype.h>
#include <dlfcn.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

/* One address stands for several frames where functions were inlined. */
struct known_address {
	size_t count;
	struct owned_frame {
		struct frame frame;
		enum frame_owner owner;
	} * frames;
};

void symbols_free(struct symbols *symbols)
{
	for (size_t i = 0; i < symbols->modules.capacity; i++) {
		struct debug_info **info = id_map_at(&symbols->modules, i);

		if (info)
			debug_info_close(*info);
	}
	for (size_t i = 0; i < symbols->addresses.capacity; i++) {
		struct known_address *known = id_map_at(&symbols->addresses, i);

		if (known)
			free(known->frames);
	}
	id_map_clear(&symbols->modules);
	id_map_clear(&symbols->addresses);
}

/* Where a C++ program runs, libstdc++ is installed, so clgantt need not link against it. */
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
static void name_function(struct frame *place, const char *symbol)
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
		if (!depth && length >= 8 && memcmp(name + length - 8, "operator", 8) == 0 &&
		    !isalnum((unsigned char)*at) && *at != '_') {
			/* Its brackets and blanks are part of its name. */
			name[length] = '\0';
			TEXT_APPEND(name, "%.*s", (int)strcspn(at + 1, *at == ' ' ? "(" : "( ") + 1,
				    at);
			length = strlen(name);
			break;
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

/* Of a long path, the end says most. */
static void copy_path(char text[SITE_TEXT_SIZE], const char *path)
{
	size_t length = strlen(path);

	text_clean(text, SITE_TEXT_SIZE, path + length - MIN(length, SITE_TEXT_SIZE - 1));
}

static struct owned_frame native_frame(const char *module, struct source_place place)
{
	struct frame frame = {.line = 0};

	name_function(&frame, place.symbol ? place.symbol : "");
	copy_path(frame.module, module);

	struct owned_frame plain = {frame, own_line_owner(&frame)};

	copy_path(frame.file, place.file ? place.file : "");
	frame.line = place.file ? (uint32_t)MAX(place.line, 0) : 0;

	struct owned_frame own = {frame, own_line_owner(&frame)};

	/*
	 * The line may be that of a library's header, inlined into the user's function. Then the
	 * line is dropped, or the function would be passed over and its caller named instead.
	 */
	if (place.may_be_inlined && own.owner < plain.owner)
		own = plain;
	text_clean(own.frame.module, sizeof(own.frame.module), basename(module));
	return own;
}

static struct owned_frame script_frame(const struct shared_module *function, uint64_t line)
{
	struct frame frame = {.line = (uint32_t)line};

	text_clean(frame.function, sizeof(frame.function), function->function);
	copy_path(frame.file, function->path);
	text_clean(frame.module, sizeof(frame.module), basename(function->path));
	return (struct owned_frame){frame, own_line_owner(&frame)};
}

/* These are in every stack. */
static bool is_left_out(const char *path)
{
	static const char *const names[] = {"", "libclgantt-layer.so", "libOpenCL[.-]*",
					    "libc.so*"};

	for (size_t i = 0; i < COUNT_OF(names); i++)
		if (fnmatch(names[i], basename(path), 0) == 0)
			return true;
	return false;
}

static struct known_address look_up(struct symbols *symbols, uint64_t module_key,
				    const struct whole_frame *captured)
{
	const struct shared_module *module = &captured->module;
	struct known_address known = {1};
	struct source_place places[INLINED_MAX];

	if (!*module->function) {
		struct debug_info **info = id_map_add(&symbols->modules, module_key);

		if (!*info)
			*info = debug_info_open(module->path, module->build_id);
		/* A return address is that of the instruction after the call. */
		known.count = debug_info_places(*info, captured->position - 1, places);
	}
	known.frames = memory_zeroed(known.count, sizeof(*known.frames));
	for (size_t i = 0; i < known.count; i++)
		known.frames[i] = *module->function ? script_frame(module, captured->position)
						    : native_frame(module->path, places[i]);
	return known;
}

void symbols_resolve(struct symbols *symbols, const struct whole_stack *captured,
		     struct resolved_stack *stack)
{
	size_t depth = captured->depth;

	symbols->modules.value_size = sizeof(struct debug_info *);
	symbols->addresses.value_size = sizeof(struct known_address);
	stack->depth = 0;
	for (size_t i = 0; i < MIN(depth, SHARED_FRAMES); i++) {
		struct whole_frame own = captured->frames[i];

		own.module.path[sizeof(own.module.path) - 1] = '\0';
		own.module.function[sizeof(own.module.function) - 1] = '\0';
		if (is_left_out(own.module.path))
			continue;

		uint64_t module_key = id_map_hash(id_map_hash(own.module.build_id, own.module.path),
						  own.module.function);
		struct known_address *known =
			id_map_add(&symbols->addresses, module_key + own.position);

		if (!known->count)
			*known = look_up(symbols, module_key, &own);
		for (size_t each = 0; each < known->count; each++, stack->depth++) {
			stack->frames[stack->depth] = &known->frames[each].frame;
			stack->owners[stack->depth] = known->frames[each].owner;
		}
	}
}
