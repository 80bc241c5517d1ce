/* The wrappers that make and build programs, and tell a rebuild from a first build. */
#include "clgantt/watch/layer/calls/calls.h"

#include <stdlib.h>
#include <string.h>

enum { TINY_SOURCE_BYTES = 2048 };

enum { PLACES = 8191 };

/* Hashes of code, options and device. One may overwrite another, and so hide a rebuild. */
static _Atomic uint64_t built[PLACES];

/*
 * Returns the hash of a program's code, or 0 if unknown. If `more` is not NULL, it is then mixed
 * into the stored hash.
 */
static uint64_t hash_of(cl_program program, const char *more)
{
	objects_lock();

	struct object *object = objects_find(program, OBJECT_PROGRAM);
	uint64_t hash = object ? object->program.hash : 0;

	if (object && more)
		object->program.hash = hash_bytes(hash, more, strlen(more));
	objects_unlock();
	return hash;
}

static struct host_call begin_build(const char *name)
{
	return host_call_begin(NULL, COMMAND_BUILD, name, (struct event_list){0});
}

cl_program watch_clCreateProgramWithSource(cl_context context, cl_uint count, const char **texts,
					   SIZES sizes, STATUS)
{
	struct host_call call = host_call_begin_setup("clCreateProgramWithSource");
	cl_program program = below.clCreateProgramWithSource(context, count, texts, sizes, status);
	uint64_t hash = 1;
	size_t bytes = 0;
	bool is_tiny = true;

	for (cl_uint i = 0; program && i < count; i++) {
		size_t size = sizes && sizes[i] ? sizes[i] : strlen(texts[i]);

		hash = hash_bytes(hash, texts[i], size);
		/* One line that includes a file may stand for a whole program. */
		is_tiny &= (bytes += size) <= TINY_SOURCE_BYTES &&
			   !memmem(texts[i], size, "include", strlen("include"));
	}
	host_call_end(&call);
	return program_created(
		program, call.report.record.stack,
		(struct program_facts){hash, .from_source = true, .is_tiny = is_tiny});
}

cl_program watch_clCreateProgramWithBinary(cl_context context, DEVICES, SIZES sizes,
					   const unsigned char **binaries, cl_int *results, STATUS)
{
	struct host_call call = host_call_begin_setup("clCreateProgramWithBinary");
	cl_program program = below.clCreateProgramWithBinary(context, count, devices, sizes,
							     binaries, results, status);
	struct program_facts facts = {program ? hash_bytes(1, binaries[0], sizes[0]) : 0};

	for (cl_uint i = 0; program && i < count; i++)
		binary_add_declarations(&facts.declared, binaries[i], sizes[i]);
	host_call_end(&call);
	return program_created(program, call.report.record.stack, facts);
}

cl_program watch_clCreateProgramWithIL(cl_context context, const void *code, size_t size, STATUS)
{
	struct host_call call = host_call_begin_setup("clCreateProgramWithIL");
	cl_program program = below.clCreateProgramWithIL(context, code, size, status);
	uint64_t hash = program ? hash_bytes(1, code, size) : 0;

	host_call_end(&call);
	return program_created(program, call.report.record.stack,
			       (struct program_facts){hash, .declared.unknown = true});
}

/* The devices that a build is for. */
struct targets {
	cl_device_id first;
	bool are_all;
};

/* Asked before the build, whose callback may release the program. */
static struct targets targets_of(cl_program program, DEVICES)
{
	cl_device_id *all = NULL;
	size_t size = 0;

	if (hash_of(program, NULL) &&
	    below.clGetProgramInfo(program, CL_PROGRAM_DEVICES, 0, NULL, &size) == CL_SUCCESS &&
	    size && (all = calloc(size, 1)))
		below.clGetProgramInfo(program, CL_PROGRAM_DEVICES, size, all, NULL);

	struct targets targets = {all ? *all : NULL, !count};

	if (count && devices)
		targets = (struct targets){*devices, all && size == count * sizeof(cl_device_id) &&
							     memcmp(all, devices, size) == 0};
	free(all);
	return targets;
}

static bool was_built(uint64_t hash)
{
	return atomic_exchange(&built[hash % PLACES], hash) == hash;
}

/* The same code for another device, or with other options, is another build. */
static void end_build(struct host_call *call, uint64_t code_hash, cl_device_id device,
		      const char *options)
{
	if (code_hash) {
		uint64_t hash = hash_bytes(code_hash + call->report.record.name, &device,
					   sizeof(cl_device_id));

		bool code_is_known = was_built(hash);

		if (was_built(hash_bytes(hash, options, options ? strlen(options) : 0)))
			call->report.record.flags |= COMMAND_REPEATED;
		else
			call->report.record.variant = code_is_known;
	}
	if (call->report.record.flags & COMMAND_REPEATED)
		objects_count_restart();
	host_call_end(call);
}

cl_int watch_clBuildProgram(cl_program program, DEVICES, const char *options, NOTIFY)
{
	struct host_call call = begin_build("clBuildProgram");
	struct targets targets = targets_of(program, count, devices);
	struct program_build build = program_begin_build(program, options, (struct header_list){0});
	cl_int status = below.clBuildProgram(program, count, devices, options, notify, data);

	program_end_build(&build, status, targets.are_all);
	end_build(&call, status == CL_SUCCESS ? hash_of(program, NULL) : 0, targets.first, options);
	return status;
}

/* An object's identity for the link includes the options that it was compiled with. */
cl_int watch_clCompileProgram(cl_program program, DEVICES, const char *options,
			      cl_uint header_count, const cl_program *headers, const char **names,
			      NOTIFY)
{
	struct host_call call = begin_build("clCompileProgram");
	struct targets targets = targets_of(program, count, devices);
	struct program_build build = program_begin_build(
		program, options, (struct header_list){header_count, headers, names});
	cl_int status = below.clCompileProgram(program, count, devices, options, header_count,
					       headers, names, notify, data);
	uint64_t hash = status == CL_SUCCESS ? hash_of(program, options) : 0;

	program_end_build(&build, status, targets.are_all);
	for (cl_uint i = 0; hash && i < header_count; i++)
		hash = hash_bytes(hash, &(uint64_t){hash_of(headers[i], NULL)}, sizeof(hash));
	end_build(&call, hash, targets.first, options);
	return status;
}

cl_program watch_clLinkProgram(cl_context context, DEVICES, const char *options,
			       cl_uint input_count, const cl_program *inputs, NOTIFY, STATUS)
{
	struct host_call call = begin_build("clLinkProgram");
	struct targets targets = targets_of(input_count && inputs ? *inputs : NULL, count, devices);
	struct program_facts facts = {.hash = 1};

	for (cl_uint i = 0; inputs && i < input_count; i++) {
		facts.hash = hash_bytes(facts.hash, &(uint64_t){hash_of(inputs[i], NULL)},
					sizeof(uint64_t));
		program_add_declarations(&facts.declared, inputs[i]);
	}

	cl_program program = below.clLinkProgram(context, count, devices, options, input_count,
						 inputs, notify, data, status);

	end_build(&call, program ? facts.hash : 0, targets.first, options);
	return program_created(program, call.report.record.stack, facts);
}

/* Notes the binaries that were just written, so that a program made of one is known. */
static void note_binaries(cl_program program, unsigned char *const *binaries, size_t room)
{
	size_t *sizes = calloc(room, 1);
	size_t size = 0;

	if (sizes && below.clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, room, sizes, &size) ==
			     CL_SUCCESS)
		for (size_t i = 0; i < MIN(size, room) / sizeof(size_t); i++)
			if (binaries[i] && sizes[i])
				program_gave_binary(program, binaries[i], sizes[i]);
	free(sizes);
}

/* PoCL compiles every kernel when a program's binary is asked for, as a cache of binaries does. */
cl_int watch_clGetProgramInfo(cl_program program, QUERY)
{
	if (name != CL_PROGRAM_BINARY_SIZES && name != CL_PROGRAM_BINARIES)
		return below.clGetProgramInfo(program, name, room, value, size);

	struct host_call call = begin_build("clGetProgramInfo (binaries)");
	cl_int status = below.clGetProgramInfo(program, name, room, value, size);

	if (status == CL_SUCCESS && name == CL_PROGRAM_BINARIES && value && hash_of(program, NULL))
		note_binaries(program, value, room);
	host_call_end(&call);
	return status;
}
