/* Follows programs: what their code is, and how it declares its kernels' arguments. */
#include "clgantt/watch/layer/objects/objects.h"

#include <errno.h>
#include <stdlib.h>

enum { BINARY_PLACES = 1021 };

/* The binaries that the process got from its programs. One may take the place of another. */
static struct binary {
	uint64_t hash;
	struct declarations declared;
} binaries[BINARY_PLACES];

static void forget_kernels(struct program_facts *facts)
{
	for (struct learnt_kernel *next = NULL; facts->kernels; facts->kernels = next) {
		next = facts->kernels->next;
		free(facts->kernels);
	}
}

/* Under the lock. Takes `declared` over, and returns the number of this change. */
static uint64_t replace(struct program_facts *facts, struct declarations declared)
{
	static uint64_t changes;

	declarations_forget(&facts->declared);
	forget_kernels(facts);
	facts->declared = declared;
	return facts->change = ++changes;
}

/* Nothing is kept past the last release, since the handle may come back as another program. */
static void end_program(struct object *program, bool unlisted)
{
	objects_lock();
	replace(&program->program, (struct declarations){.unknown = true});
	objects_unlock();
}

/* It lingers, since a program can be reached through its kernels. */
cl_program program_created(cl_program program, uint16_t stack, struct program_facts facts)
{
	if (program && connection_memory())
		objects_add(&(struct object){program, OBJECT_PROGRAM, stack, .lingers = true,
					     .end = end_program, .program = facts});
	else
		declarations_forget(&facts.declared);
	return program;
}

struct program_facts *program_find(cl_program program)
{
	struct object *object = objects_find(program, OBJECT_PROGRAM);

	return object && object->references ? &object->program : NULL;
}

void program_add_declarations(struct declarations *all, cl_program program)
{
	objects_lock();

	const struct program_facts *facts = program_find(program);

	if (facts)
		declarations_merge(all, &facts->declared);
	else
		declarations_forget(all);
	objects_unlock();
}

void program_gave_binary(cl_program program, const unsigned char *bytes, size_t size)
{
	struct binary binary = {hash_bytes(size, bytes, size)};
	struct binary *place = &binaries[binary.hash % BINARY_PLACES];

	program_add_declarations(&binary.declared, program);
	objects_lock();
	declarations_forget(&place->declared);
	*place = binary;
	objects_unlock();
}

void binary_add_declarations(struct declarations *all, const unsigned char *bytes, size_t size)
{
	uint64_t hash = hash_bytes(size, bytes, size);
	const struct binary *place = &binaries[hash % BINARY_PLACES];

	objects_lock();
	if (place->hash == hash)
		declarations_merge(all, &place->declared);
	else
		declarations_forget(all);
	objects_unlock();
}

static bool is_from_source(cl_program program)
{
	objects_lock();

	const struct program_facts *facts = program_find(program);
	bool from_source = facts && facts->from_source;

	objects_unlock();
	return from_source;
}

/* The caller frees the text, also after a failure. */
static bool ask_source(cl_program program, struct source_file *file)
{
	size_t size = 0;

	if (!is_from_source(program) ||
	    below.clGetProgramInfo(program, CL_PROGRAM_SOURCE, 0, NULL, &size) != CL_SUCCESS ||
	    !size || size > SOURCE_MEMORY_MAX)
		return false;

	char *text = malloc(size);

	file->text = text;
	file->length = size - 1;
	return text && file->name &&
	       below.clGetProgramInfo(program, CL_PROGRAM_SOURCE, size, text, NULL) == CL_SUCCESS;
}

/* Drivers add these variables to a build's options, or put them in their place. */
static bool has_hidden_options(void)
{
	static const char *const variables[] = {"POCL_EXTRA_BUILD_FLAGS", "AMD_OCL_BUILD_OPTIONS",
						"AMD_OCL_BUILD_OPTIONS_APPEND",
						"OCLGRIND_BUILD_OPTIONS"};

	for (size_t i = 0; i < COUNT_OF(variables); i++)
		if (getenv(variables[i]))
			return true;
	return false;
}

static struct declarations read_source(cl_program program, const char *options,
				       struct header_list headers)
{
	struct declarations declared = {.unknown = true};
	size_t count = (size_t)headers.count + 1;
	struct source_file *files = calloc(count, sizeof(*files));
	bool has_all = files && !has_hidden_options() &&
		       (!headers.count || (headers.programs && headers.names));
	size_t asked = 0;

	for (; has_all && asked < count; asked++) {
		files[asked].name = asked ? headers.names[asked - 1] : "";
		has_all = ask_source(asked ? headers.programs[asked - 1] : program, &files[asked]);
	}
	if (has_all)
		declared = source_read(files, count, options);
	while (asked)
		free((char *)files[--asked].text);
	free(files);
	return declared;
}

/*
 * The build's callback may make kernels before the call returns, and the build may yet be refused.
 * So until it returns, the program has what the old and the new declarations agree on.
 */
struct program_build program_begin_build(cl_program program, const char *options,
					 struct header_list headers)
{
	struct program_build build = {program};
	struct declarations agreed = {0};
	int error = errno;

	if (!is_from_source(program))
		return (struct program_build){0};
	build.after = read_source(program, options, headers);
	objects_lock();

	struct program_facts *facts = program_find(program);

	if (facts) {
		declarations_merge(&build.before, &facts->declared);
		declarations_merge(&agreed, &facts->declared);
		declarations_merge(&agreed, &build.after);
		build.change = replace(facts, agreed);
	}
	objects_unlock();
	errno = error;
	return build;
}

/* After a build that failed, or was for some devices only, the old code may still be in use. */
void program_end_build(struct program_build *build, cl_int status, bool for_all_devices)
{
	bool was_refused = status != CL_SUCCESS && status != CL_BUILD_PROGRAM_FAILURE &&
			   status != CL_COMPILE_PROGRAM_FAILURE;
	struct declarations *result = was_refused ? &build->before : &build->after;

	objects_lock();

	struct program_facts *facts = program_find(build->program);

	if (facts && facts->change != build->change) {
		/* Another thread built it meanwhile, and either may have been the last. */
		replace(facts, (struct declarations){.unknown = true});
	} else if (facts && (was_refused || (status == CL_SUCCESS && for_all_devices))) {
		replace(facts, *result);
		*result = (struct declarations){0};
	}
	objects_unlock();
	declarations_forget(&build->before);
	declarations_forget(&build->after);
}
