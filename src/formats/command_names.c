/* The names of OpenCL's commands and calls, as tracers and people spell them. */
#include "clgantt/formats/command_names.h"

#include <ctype.h>
#include <string.h>

/* A name with one of these prefixes is a type of command, whatever its ending. */
static const char *const prefixes[] = {"clenqueue", "clcommand", "zecommandlistappend", "[cuda"};

static const struct {
	const char *name; /* in small letters, without separators */
	enum command_kind kind;
	enum direction direction;
} types[] = {
	{"readbuffer", COMMAND_TRANSFER, DIRECTION_TO_HOST},
	{"readimage", COMMAND_TRANSFER, DIRECTION_TO_HOST},
	{"memcpydtoh", COMMAND_TRANSFER, DIRECTION_TO_HOST},
	{"devicetohost", COMMAND_TRANSFER, DIRECTION_TO_HOST},
	{"hosttodevice", COMMAND_TRANSFER, DIRECTION_TO_DEVICE},
	{"writebuffer", COMMAND_TRANSFER, DIRECTION_TO_DEVICE},
	{"writeimage", COMMAND_TRANSFER, DIRECTION_TO_DEVICE},
	{"memcpyhtod", COMMAND_TRANSFER, DIRECTION_TO_DEVICE},
	{"copybuffer", COMMAND_TRANSFER, DIRECTION_ON_DEVICE},
	{"copyimage", COMMAND_TRANSFER, DIRECTION_ON_DEVICE},
	{"fillbuffer", COMMAND_TRANSFER, DIRECTION_ON_DEVICE},
	{"fillimage", COMMAND_TRANSFER, DIRECTION_ON_DEVICE},
	{"svmmemfill", COMMAND_TRANSFER, DIRECTION_ON_DEVICE},
	{"copydevicetohost", COMMAND_TRANSFER, DIRECTION_TO_HOST},
	{"copyhosttodevice", COMMAND_TRANSFER, DIRECTION_TO_DEVICE},
	{"copydevicetodevice", COMMAND_TRANSFER, DIRECTION_ON_DEVICE},
	{"htod", COMMAND_TRANSFER, DIRECTION_TO_DEVICE},
	{"dtoh", COMMAND_TRANSFER, DIRECTION_TO_HOST},
	{"memcpydtod", COMMAND_TRANSFER, DIRECTION_ON_DEVICE},
	{"asynccopy", COMMAND_TRANSFER, DIRECTION_UNKNOWN},
	{"memorycopy", COMMAND_TRANSFER, DIRECTION_UNKNOWN},
	{"svmmemcpy", COMMAND_TRANSFER, DIRECTION_UNKNOWN},
	{"mapbuffer", COMMAND_TRANSFER, DIRECTION_MAP},
	{"mapimage", COMMAND_TRANSFER, DIRECTION_MAP},
	{"unmapmemobject", COMMAND_TRANSFER, DIRECTION_MAP},
	{"migratememobjects", COMMAND_TRANSFER, DIRECTION_MAP},
	{"svmmap", COMMAND_TRANSFER, DIRECTION_MAP},
	{"svmunmap", COMMAND_TRANSFER, DIRECTION_MAP},
	{"svmmigratemem", COMMAND_TRANSFER, DIRECTION_MAP},
	{"ndrangekernel", COMMAND_KERNEL},
	{"kerneldispatch", COMMAND_KERNEL},
	{"nativekernel", COMMAND_OTHER},
	{"commandbuffer", COMMAND_OTHER},
	{"svmfree", COMMAND_OTHER},
	{"acquireglobjects", COMMAND_OTHER},
	{"releaseglobjects", COMMAND_OTHER},
	{"marker", COMMAND_MARKER},
	{"barrier", COMMAND_BARRIER},
};

/* What may follow a type in a name without a prefix. read_image_rows is someone's kernel. */
static const char *const endings[] = {"", "rect", "toimage", "tobuffer", "withwaitlist", "async"};

static bool skip(const char **text, const char *start)
{
	bool has = **text == *start && strncmp(*text, start, strlen(start)) == 0;

	*text += has ? strlen(start) : 0;
	return has;
}

static bool is_ending(const char *text)
{
	for (size_t i = 0; i < COUNT_OF(endings); i++)
		if (strcmp(text, endings[i]) == 0)
			return true;
	return false;
}

bool command_name_classify(const char *name, struct command *command)
{
	char letters[48] = "";
	const char *stem = letters;
	bool prefixed = false;

	/* Digits are dropped below, so first spell out the two names that depend on theirs. */
	name = strcasecmp(name, "h2d") == 0 ? "htod" : strcasecmp(name, "d2h") == 0 ? "dtoh" : name;
	for (size_t length = 0;
	     *name && !(length && strchr("([<", *name)) && length + 1 < sizeof(letters); name++)
		if (!strchr("_- :#0123456789", *name))
			letters[length++] = (char)tolower((unsigned char)*name);
	for (size_t i = 0; !prefixed && i < COUNT_OF(prefixes); i++)
		prefixed = skip(&stem, prefixes[i]);
	skip(&stem, "enqueue");
	for (size_t i = 0; i < COUNT_OF(types); i++) {
		const char *rest = stem;

		if (*rest == *types[i].name && skip(&rest, types[i].name) &&
		    (prefixed || is_ending(rest))) {
			command->kind = (uint8_t)types[i].kind;
			command->direction = (uint8_t)types[i].direction;
			return true;
		}
	}
	if (prefixed)
		command->kind = strstr(stem, "kernel") || strstr(stem, "task") ? COMMAND_KERNEL
									       : COMMAND_TRANSFER;
	return prefixed;
}

enum call_type command_name_of_call(const char *name, uint8_t *kind)
{
	static const struct {
		const char *start;
		enum call_type type;
		enum command_kind kind;
	} calls[] = {
		{"Enqueue", CALL_ENQUEUE},
		{"BuildProgram", CALL_TIMED, COMMAND_BUILD},
		{"CompileProgram", CALL_TIMED, COMMAND_BUILD},
		{"LinkProgram", CALL_TIMED, COMMAND_BUILD},
		{"Finish", CALL_TIMED, COMMAND_WAIT},
		{"WaitForEvents", CALL_TIMED, COMMAND_WAIT},
		{"Flush", CALL_TIMED, COMMAND_FLUSH},
		{"CreateUserEvent", CALL_TRIVIAL},
		{"ReleaseEvent", CALL_TRIVIAL},
		{"Create", CALL_TIMED, COMMAND_SETUP},
		{"Release", CALL_TIMED, COMMAND_SETUP},
		{"SVMAlloc", CALL_TIMED, COMMAND_SETUP},
		{"SVMFree", CALL_TIMED, COMMAND_SETUP},
		{"GetPlatformIDs", CALL_TIMED, COMMAND_SETUP},
		{"GetDeviceIDs", CALL_TIMED, COMMAND_SETUP},
		{"Get", CALL_TRIVIAL},
		{"Set", CALL_TRIVIAL},
		{"Retain", CALL_TRIVIAL},
	};

	if (!skip(&name, "cl"))
		return CALL_NONE;
	for (size_t i = 0; i < COUNT_OF(calls); i++)
		if (skip(&name, calls[i].start)) {
			*kind = calls[i].type == CALL_TIMED ? (uint8_t)calls[i].kind : *kind;
			return calls[i].type;
		}
	return CALL_NONE;
}

void command_name_shorten(char *name)
{
	char *arguments = strchr(name, '(');
	char *call = arguments;
	uint8_t kind = 0;

	while (call && call > name && isalnum((unsigned char)call[-1]))
		call--;
	if (call && call > name && command_name_of_call(call, &kind)) {
		*arguments = '\0';
		memmove(name, call, strlen(call) + 1);
	}
	for (size_t length = strlen(name); length && name[length - 1] == ' '; length--)
		name[length - 1] = '\0';
}

bool command_name_is_queue(const char *name)
{
	const char *number =
		name +
		(strncasecmp(name, "queue", 5) == 0 ? 5 : tolower((unsigned char)*name) == 'q');

	if (number == name)
		return false;
	number += strspn(number, "_ ");
	return *number && !number[strspn(number, "0123456789")];
}

const char *command_name_device_number(const char *name)
{
	const char *number = name;

	if (strncasecmp(name, "gpu", strlen("gpu")) == 0)
		number += strlen("gpu");
	else if (strncasecmp(name, "device", strlen("device")) == 0)
		number += strlen("device");
	else
		return NULL;
	number += strspn(number, "_ :#");
	return *number && !number[strspn(number, "0123456789")] ? number : NULL;
}
