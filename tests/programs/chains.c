/*
 * Four independent chains of one kind of kernel, for the benchmark. The kinds are bound by
 * different parts of a device, so launches of one shape gain very differently from more queues.
 *
 *   chains KIND GROUPS both           finds the work for a loop of 80 ms, and times both forms
 *   chains KIND GROUPS WORK [cured]   the loop's time on one queue, or cured, on one for each chain
 *
 * It prints JSON.
 */
#include "gain.h"
#include "plain.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
	CHAINS = 4,
	LAUNCHES = 10 * CHAINS,
	LOOP_NS = 80000000,
	GROUP_SIZE = 256,
	GROUPS_MAX = 1 << 16,
	DATA_BYTES = 128 << 20, /* more than any cache holds; DATA_WORDS in the kernels */
	TABLE_BYTES = 44 << 10
};

/* A launch goes on from its chain's `state`. `data` is the chain's own, and all share `table`. */
static const char kernels[] =
	"#define DATA_WORDS (32u << 20)\n"
	"#define KERNEL(name) kernel void name(global uint *state, global const uint *data, \\\n"
	"                                      global const uint *table, uint work)\n"
	"#define ID ((uint)get_global_id(0))\n"
	"KERNEL(stream) {\n"
	"  uint at = state[ID] / 256 * 256 + ID;\n"
	"  uint4 sum = table[0];\n"
	"  for (uint i = 0; i < work; i++, at += get_global_size(0))\n"
	"    sum += ((global const uint4 *)data)[at % (DATA_WORDS / 4)];\n"
	"  state[ID] = at - ID + (sum.x + sum.y + sum.z + sum.w) % 256;\n"
	"}\n"
	"KERNEL(gather) {\n"
	"  uint random = state[ID] + ID * 2654435761u, sum = table[0];\n"
	"  for (uint i = 0; i < work; i++) {\n"
	"    random = random * 1664525 + 1013904223;\n"
	"    sum += data[(random >> 7) % DATA_WORDS];\n"
	"  }\n"
	"  state[ID] = random + sum;\n"
	"}\n"
	"KERNEL(eight_fma) {\n"
	"  float8 x = (float8)(0, 1, 2, 3, 4, 5, 6, 7) + (float)(state[ID] % 64);\n"
	"  float step = table[0];\n"
	"  for (uint i = 0; i < work; i++) x = fma(x, 0.999f, step);\n"
	"  state[ID] += as_uint(dot(x.lo, x.hi));\n"
	"}\n"
	"KERNEL(one_fma) {\n"
	"  float x = state[ID] % 64, step = table[0];\n"
	"  for (uint i = 0; i < work; i++) x = fma(x, 0.999f, step);\n"
	"  state[ID] += as_uint(x);\n"
	"}\n"
	"KERNEL(local_reads) {\n"
	"  local uint tile[TILE_WORDS];\n"
	"  uint at = get_local_id(0), sum = state[ID];\n"
	"  for (uint i = at; i < TILE_WORDS; i += get_local_size(0)) tile[i] = table[i] + i;\n"
	"  barrier(CLK_LOCAL_MEM_FENCE);\n"
	"  for (uint i = 0; i < work; i++) sum += tile[(at + i * 257) % TILE_WORDS];\n"
	"  state[ID] = sum;\n"
	"}\n";

static const struct kind {
	const char *name, *kernel;
	size_t data_bytes;
} kinds[] = {{"stream", "stream", DATA_BYTES},
	     {"gather", "gather", DATA_BYTES},
	     {"eight-fma", "eight_fma", sizeof(cl_uint)},
	     {"one-fma", "one_fma", sizeof(cl_uint)},
	     {"local", "local_reads", sizeof(cl_uint)}};

static cl_command_queue queues[CHAINS];
static struct task chains[CHAINS];

static const struct kind *kind_named(const char *name)
{
	for (size_t i = 0; i < sizeof(kinds) / sizeof(*kinds); i++)
		if (strcmp(kinds[i].name, name) == 0)
			return &kinds[i];
	return NULL;
}

/* A device with too little local memory gets a smaller tile. */
static cl_program build(void)
{
	char source[sizeof(kernels) + 64];
	cl_ulong bytes = 0;

	MUST(clGetDeviceInfo(plain_device, CL_DEVICE_LOCAL_MEM_SIZE, sizeof(bytes), &bytes, NULL));
	snprintf(source, sizeof(source), "#define TILE_WORDS %zu\n%s",
		 (size_t)(bytes > TABLE_BYTES ? TABLE_BYTES : bytes / 2) / sizeof(cl_uint),
		 kernels);
	return plain_build(source);
}

/*
 * A fill counts as working time, and on a CPU it would take longer than the loop. A GPU fills at
 * once, whereas NVIDIA's driver would put a copy from the host off until the first launch.
 */
static cl_mem filled_buffer(size_t bytes)
{
	const cl_uint word = 0x01010101;
	cl_device_type type = 0;
	cl_int status = CL_SUCCESS;

	MUST(clGetDeviceInfo(plain_device, CL_DEVICE_TYPE, sizeof(type), &type, NULL));

	void *host = (type & CL_DEVICE_TYPE_CPU) ? malloc(bytes) : NULL;
	cl_mem buffer = clCreateBuffer(plain_context, host ? CL_MEM_COPY_HOST_PTR : 0, bytes,
				       host ? memset(host, 1, bytes) : NULL, &status);

	MUST(status);
	if (!host)
		MUST(clEnqueueFillBuffer(queues[0], buffer, &word, sizeof(word), 0, bytes, 0, NULL,
					 NULL));
	free(host);
	return buffer;
}

static void open_chains(const struct kind *kind, size_t groups)
{
	cl_program program = build();
	cl_mem table = filled_buffer(TABLE_BYTES);

	for (struct task *chain = chains; chain < chains + CHAINS; chain++) {
		cl_int status = CL_SUCCESS;
		cl_mem data = filled_buffer(kind->data_bytes);

		chain->items = groups * GROUP_SIZE;
		chain->buffer = filled_buffer(chain->items * sizeof(cl_uint));
		chain->kernel = clCreateKernel(program, kind->kernel, &status);
		MUST(status);
		MUST(clSetKernelArg(chain->kernel, 0, sizeof(cl_mem), &chain->buffer));
		MUST(clSetKernelArg(chain->kernel, 1, sizeof(cl_mem), &data));
		MUST(clSetKernelArg(chain->kernel, 2, sizeof(cl_mem), &table));
	}
	MUST(clFinish(queues[0]));
}

static void set_work(cl_uint work)
{
	for (int i = 0; i < CHAINS; i++)
		MUST(clSetKernelArg(chains[i].kernel, 3, sizeof(work), &work));
}

static int64_t launches_ns(int count, int queue_count)
{
	const size_t local = GROUP_SIZE;
	int64_t start_ns = plain_now_ns();

	for (int i = 0; i < count; i++) {
		const struct task *chain = &chains[i % CHAINS];

		MUST(clEnqueueNDRangeKernel(queues[i % queue_count], chain->kernel, 1, NULL,
					    &chain->items, &local, 0, NULL, NULL));
		MUST(clFlush(queues[i % queue_count]));
	}
	for (int i = 0; i < queue_count; i++)
		MUST(clFinish(queues[i]));
	return plain_now_ns() - start_ns;
}

static int64_t loop_ns(bool cured)
{
	return launches_ns(LAUNCHES, cured ? CHAINS : 1);
}

/* The first launches may compile, and the last trial is nearly as long as the real launches. */
static cl_uint calibrate(void)
{
	const int64_t wanted_ns = (int64_t)LOOP_NS * CHAINS / LAUNCHES;
	int64_t work = 1;

	set_work(1);
	launches_ns(CHAINS, 1);
	for (int64_t taken_ns = 0; taken_ns < wanted_ns * 4 / 5;) {
		taken_ns = launches_ns(CHAINS, 1);
		work = 1 + work * wanted_ns / taken_ns;
		set_work((cl_uint)work);
	}
	return (cl_uint)work;
}

int main(int count, char **words)
{
	const struct kind *kind = count == 4 || count == 5 ? kind_named(words[1]) : NULL;
	long groups = kind ? strtol(words[2], NULL, 10) : 0;
	long work = kind ? strtol(words[3], NULL, 10) : 0;
	bool both = count == 4 && strcmp(words[3], "both") == 0;
	bool cured = count == 5 && strcmp(words[4], "cured") == 0;

	if (!kind || groups < 1 || groups > GROUPS_MAX || (work < 1 && !both) ||
	    (count == 5 && !cured)) {
		fputs("Usage: chains stream|gather|eight-fma|one-fma|local GROUPS both|WORK "
		      "[cured]\n",
		      stderr);
		return 2;
	}
	plain_open();
	for (int i = 0; i < (both || cured ? CHAINS : 1); i++)
		queues[i] = plain_queue(0);
	open_chains(kind, (size_t)groups);
	if (both) {
		gain_print(loop_ns, calibrate());
		return 0;
	}
	set_work((cl_uint)work);
	printf("{\"loop_ns\": %" PRId64 "}\n", loop_ns(cured));
	/* These reads give `clgantt try` results to compare. */
	for (int i = 0; i < CHAINS; i++)
		plain_read(queues[0], &chains[i]);
	return 0;
}
