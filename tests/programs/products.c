/*
 * A real library's short kernels, for the benchmark: independent CLBlast products of square
 * matrices on one queue or, cured, on four, with one wait at the end. It prints JSON.
 *
 *   products SIZE COUNT [cured]   the loop's time, and the products a second
 *   products SIZE                 the count that takes about a quarter of a second
 *   products SIZE both            finds the count for a tenth of a second, and times both forms
 */
#include "gain.h"
#include "plain.h"

#include <clblast_c.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* SETS is a multiple of QUEUES, so that each result stays on one queue. */
enum { SETS = 8, QUEUES = 4, LONG_LOOP_NS = 250000000, SHORT_LOOP_NS = 100000000 };

static size_t size;
static long products;
static cl_command_queue queues[QUEUES];
static cl_mem left, right[SETS], result[SETS];

static cl_mem matrix(void)
{
	size_t bytes = size * size * sizeof(float);
	const float value = 0.25F;
	cl_int status = CL_SUCCESS;
	cl_mem buffer = clCreateBuffer(plain_context, CL_MEM_READ_WRITE, bytes, NULL, &status);

	MUST(status);
	MUST(clEnqueueFillBuffer(queues[0], buffer, &value, sizeof(value), 0, bytes, 0, NULL,
				 NULL));
	return buffer;
}

static int64_t multiply_ns(long count, int queue_count)
{
	int64_t start_ns = plain_now_ns();

	for (long i = 0; i < count; i++)
		MUST((cl_int)CLBlastSgemm(CLBlastLayoutRowMajor, CLBlastTransposeNo,
					  CLBlastTransposeNo, size, size, size, 1, left, 0, size,
					  right[i % SETS], 0, size, 0, result[i % SETS], 0, size,
					  &queues[i % queue_count], NULL));
	for (int i = 0; i < queue_count; i++)
		MUST(clFinish(queues[i]));
	return plain_now_ns() - start_ns;
}

static int64_t loop_ns(bool cured)
{
	return multiply_ns(products, cured ? QUEUES : 1);
}

static long count_lasting(int64_t time_ns)
{
	for (long count = SETS;; count *= 2) {
		int64_t taken_ns = multiply_ns(count, 1);

		if (taken_ns > time_ns / 4)
			return SETS + count * time_ns / taken_ns;
	}
}

int main(int count, char **words)
{
	bool both = count == 3 && strcmp(words[2], "both") == 0;
	bool cured = count == 4 && strcmp(words[3], "cured") == 0;

	if (count != 2 && count != 3 && !cured) {
		fputs("Usage: products SIZE [both|COUNT [cured]]\n", stderr);
		return 2;
	}
	size = strtoul(words[1], NULL, 10);
	products = count > 2 ? strtol(words[2], NULL, 10) : 0;
	plain_open();
	for (int i = 0; i < (both || cured ? QUEUES : 1); i++)
		queues[i] = plain_queue(0);
	left = matrix();
	for (int i = 0; i < SETS; i++) {
		right[i] = matrix();
		result[i] = matrix();
	}
	/* The first product builds the library's kernels. */
	multiply_ns(1, 1);
	if (both) {
		products = count_lasting(SHORT_LOOP_NS);
		gain_print(loop_ns, products);
	} else if (products) {
		int64_t taken_ns = loop_ns(cured);

		printf("{\"loop_ns\": %" PRId64 ", \"launches_per_second\": %.3f}\n", taken_ns,
		       1e9 * (double)products / (double)taken_ns);
	} else {
		printf("{\"count\": %ld}\n", count_lasting(LONG_LOOP_NS));
	}
	return 0;
}
