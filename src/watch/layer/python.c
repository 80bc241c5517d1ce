/*
 * Reads CPython's frames. Their layout is private and differs between versions, so it comes from a
 * table up to 3.12, and from the interpreter's own description for debuggers after that.
 */
#include "clgantt/watch/layer/python.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>

/* These are bound as the layer is loaded, and are NULL in a process without the interpreter. */
#define IF_PRESENT __attribute__((weak, visibility("default")))
IF_PRESENT const char *Py_GetVersion(void);
IF_PRESENT int Py_IsInitialized(void);
IF_PRESENT const char *PyGILState_GetThisThreadState(void);
IF_PRESENT int PyCode_Addr2Line(const char *code, int offset);
IF_PRESENT extern const char PyCode_Type[], PyUnicode_Type[], PyBytes_Type[];
// NOLINTNEXTLINE(bugprone-reserved-identifier)
IF_PRESENT extern const uint64_t _PyRuntime[];

/* Offsets that are the same in all these versions, on 64-bit machines. */
enum { OBJECT_TYPE = 8, OBJECT_LENGTH = 16, BYTES_DATA = 32, STRING_STATE = 32 };
enum { STRING_KIND_SHIFT = 2, STRING_COMPACT = 1 << 5, STRING_ASCII = 1 << 6 };
enum { OLDEST_MINOR = 9, FIRST_DESCRIBED_MINOR = 13, NEWEST_MINOR = 14 };
enum { OWNED_BY_NO_SCRIPT = 3, TEXT_BYTES_MAX = 1 << 24 };

/* Offsets in the thread's state, in a frame, in a code object and in a string. */
struct layout {
	uint64_t top_frame;
	uint64_t caller, code, instruction, owner;
	uint64_t file, name, first_line, line_table, bytecode;
	uint64_t ascii_data, wide_data;
	uint64_t in_cframe;
	bool has_cframe;     /* `top_frame` leads to a structure that points to the frame */
	uint8_t index_bytes; /* if not 0, `instruction` is an index in such units, not a pointer */
};

static const struct layout layouts[] = {
	{24, 24, 32, 104, 0, 104, 112, 40, 120, 0, 48, 72, .index_bytes = 1},        /* 3.9 */
	{24, 24, 32, 96, 0, 104, 112, 40, 120, 0, 48, 72, .index_bytes = 2},         /* 3.10 */
	{56, 48, 32, 56, 69, 112, 120, 72, 136, 184, 48, 72, 8, .has_cframe = true}, /* 3.11 */
	{56, 8, 0, 56, 70, 112, 120, 68, 136, 192, 40, 56, 0, .has_cframe = true},   /* 3.12 */
	/* From here on, all but a string's offsets are places in _Py_DebugOffsets. */
	{184, 232, 240, 248, 264, 280, 288, 312, 304, 344, 40, 56}, /* 3.13 */
	{208, 256, 264, 272, 288, 320, 328, 352, 344, 384, 40, 56}, /* 3.14 */
};

static struct layout layout;
/* The first frames that are met are read with care, in case the version does not tell the truth. */
static _Atomic enum { UNKNOWN, UNTRIED, TRUSTED } standing;

/* Such as 12 for "3.12.1 (main, ...". 0 for a pre-release, or a fork such as "3.10.5+cinder". */
static unsigned long minor_version(const char *version)
{
	char *rest = NULL;
	unsigned long minor = strncmp(version, "3.", 2) == 0 ? strtoul(version + 2, &rest, 10) : 0;

	if (!minor || *rest != '.')
		return 0;
	rest += strspn(rest, ".0123456789");
	return rest[*rest == '+'] == ' ' ? minor : 0;
}

/* A free-threaded build looks up lines under a lock that only a running thread may take. */
static bool read_description(void)
{
	enum { IS_FREE_THREADED = 2 };
	uint64_t *const offsets[] = {&layout.top_frame,   &layout.caller,     &layout.code,
				     &layout.instruction, &layout.owner,      &layout.file,
				     &layout.name,        &layout.first_line, &layout.line_table,
				     &layout.bytecode};

	// cppcheck-suppress knownConditionTrueFalse ; it is weak
	if (!_PyRuntime || memcmp(_PyRuntime, "xdebugpy", 8) != 0 || _PyRuntime[IS_FREE_THREADED])
		return false;
	for (size_t i = 0; i < COUNT_OF(offsets); i++)
		*offsets[i] = _PyRuntime[*offsets[i] / sizeof(uint64_t)];
	return true;
}

/* Py_GetVersion writes to a static buffer, so it is asked before the program has threads. */
__attribute__((constructor)) static void find_interpreter(void)
{
	if (sizeof(void *) != 8 || !Py_GetVersion || !Py_IsInitialized || !PyCode_Addr2Line ||
	    !PyGILState_GetThisThreadState)
		return;

	unsigned long minor = minor_version(Py_GetVersion());

	if (minor < OLDEST_MINOR || minor > NEWEST_MINOR)
		return;
	layout = layouts[minor - OLDEST_MINOR];
	if (minor < FIRST_DESCRIBED_MINOR || read_description())
		standing = UNTRIED;
}

const void *python_interpreter(void)
{
	int (*function)(const char *, int) = standing == UNKNOWN ? NULL : PyCode_Addr2Line;
	const void *address = NULL;

	memcpy(&address, &function, sizeof(address));
	return address;
}

/* The kernel reads a signal mask before it refuses the invalid request, and changes nothing. */
__attribute__((noinline)) static bool is_readable(const char *address)
{
	int kept_errno = errno;
	bool readable = address && syscall(SYS_rt_sigprocmask, -1L, address, NULL, 8L) != 0 &&
			errno == EINVAL;

	errno = kept_errno;
	return readable;
}

static uint64_t word_at(const char *object, uint64_t offset)
{
	uint64_t word = 0;

	if (standing == TRUSTED || (standing == UNTRIED && is_readable(object + offset)))
		memcpy(&word, object + offset, sizeof(word));
	else
		standing = UNKNOWN;
	return word;
}

static const char *pointer_at(const char *object, uint64_t offset)
{
	// NOLINTNEXTLINE(performance-no-int-to-ptr): from 3.14 on, the lowest bit is a tag
	return (const char *)(uintptr_t)(word_at(object, offset) & ~UINT64_C(1));
}

static bool has_type(const char *object, const char *type)
{
	return object && type && pointer_at(object, OBJECT_TYPE) == type;
}

struct text {
	const char *data;
	size_t length, unit; /* a string has 1, 2 or 4 bytes for each character */
};

static struct text string_at(const char *code, uint64_t offset)
{
	const char *string = pointer_at(code, offset);
	uint64_t state = has_type(string, PyUnicode_Type) ? word_at(string, STRING_STATE) : 0;

	if (!(state & STRING_COMPACT))
		return (struct text){""};
	return (struct text){string + (state & STRING_ASCII ? layout.ascii_data : layout.wide_data),
			     word_at(string, OBJECT_LENGTH), state >> STRING_KIND_SHIFT & 7};
}

static struct text line_table_of(const char *code)
{
	const char *table = pointer_at(code, layout.line_table);

	return has_type(table, PyBytes_Type)
		       ? (struct text){table + BYTES_DATA, word_at(table, OBJECT_LENGTH), 1}
		       : (struct text){""};
}

struct python_place python_read_frame(const char **frame)
{
	const char *own = *frame;
	struct python_place place = {pointer_at(own, layout.code), -1};

	*frame = pointer_at(own, layout.caller);
	/* The interpreter enters a frame of its own wherever C calls Python. */
	if ((layout.owner && (uint8_t)word_at(own, layout.owner) >= OWNED_BY_NO_SCRIPT) ||
	    !has_type(place.code, PyCode_Type))
		return place;

	uint64_t instruction = word_at(own, layout.instruction);

	place.offset =
		(int)(layout.index_bytes ? instruction * layout.index_bytes
					 : instruction - (uintptr_t)place.code - layout.bytecode);
	return place;
}

static bool is_sound(struct text text)
{
	return text.unit && text.length < TEXT_BYTES_MAX;
}

/* Whether the frames lead to code objects that have a file, a name and a table of lines. */
__attribute__((noinline)) static bool try_layout(const char *frame)
{
	bool has_code = false;
	bool sound = true;

	for (int i = 0; frame && sound && i < SHARED_FRAMES; i++) {
		struct python_place place = python_read_frame(&frame);

		if (place.offset < 0)
			continue;
		has_code = true;
		sound = place.offset < TEXT_BYTES_MAX && is_sound(line_table_of(place.code)) &&
			is_sound(string_at(place.code, layout.file)) &&
			is_sound(string_at(place.code, layout.name));
	}
	if (!sound)
		standing = UNKNOWN;
	else if (has_code && standing == UNTRIED)
		standing = TRUSTED;
	return standing == TRUSTED;
}

/*
 * At its end the interpreter frees the states of daemon threads, which may be in a call still. It
 * says so first, and leaves their frames alone. So each pointer is used only if the interpreter was
 * still whole after it had been read.
 */
const char *python_top_frame(void)
{
	const char *state =
		standing != UNKNOWN && Py_IsInitialized() ? PyGILState_GetThisThreadState() : NULL;
	const char *frame = state ? pointer_at(state, layout.top_frame) : NULL;

	if (frame && layout.has_cframe)
		frame = Py_IsInitialized() ? pointer_at(frame, layout.in_cframe) : NULL;
	return frame && Py_IsInitialized() && (standing == TRUSTED || try_layout(frame)) ? frame
											 : NULL;
}

bool python_is_generated(struct python_place place)
{
	const char *file = string_at(place.code, layout.file).data;

	return strncmp(file, "<pyopencl ", 10) == 0 || strncmp(file, "<generated", 10) == 0 ||
	       strcmp(file, "__init__") == 0;
}

/* Fletcher's sums take a cycle for each word, and a script's table of lines can be long. */
static uint64_t hash_text(uint64_t hash, struct text text)
{
	size_t bytes = text.length * text.unit;
	size_t at = 0;
	uint64_t sum = bytes;
	uint64_t sum_of_sums = 0;

	for (uint64_t word = 0; at + sizeof(word) <= bytes; at += sizeof(word)) {
		memcpy(&word, text.data + at, sizeof(word));
		sum += word;
		sum_of_sums += sum;
	}
	return hash_bytes(hash_word(hash_word(hash, sum), sum_of_sums), text.data + at, bytes - at);
}

uint64_t python_function_key(struct python_place place)
{
	return hash_text(hash_text(1, string_at(place.code, layout.file)),
			 string_at(place.code, layout.name));
}

/* Code objects come and go at the same addresses, so only their contents count. */
uint64_t python_key(struct python_place place)
{
	uint64_t position = word_at(place.code, layout.first_line) << 32 | (uint32_t)place.offset;

	return hash_text(hash_word(python_function_key(place), position),
			 line_table_of(place.code));
}

uint32_t python_line(struct python_place place)
{
	int line = PyCode_Addr2Line(place.code, place.offset);

	return (uint32_t)MAX(line, 0);
}

/* As UTF-8. Of a text that is too long it keeps the end, which says most of a path. */
static void write_text(char *buffer, size_t size, struct text text)
{
	char *at = buffer + size - 1;

	for (size_t i = text.length; i-- && at - buffer >= 4;) {
		uint32_t point = 0;

		memcpy(&point, text.data + i * text.unit, MIN(text.unit, sizeof(point)));

		int following = (point >= 0x80) + (point >= 0x800) + (point >= 0x10000);

		for (int each = 0; each < following; each++, point >>= 6)
			*--at = (char)(0x80 | (point & 0x3f));
		*--at = (char)(following ? 0xff80U >> following | point : point);
	}
	memmove(buffer, at, (size_t)(buffer + size - at));
}

void python_describe(const void *code, struct shared_module *module)
{
	write_text(module->path, sizeof(module->path), string_at(code, layout.file));
	write_text(module->function, sizeof(module->function), string_at(code, layout.name));
}
