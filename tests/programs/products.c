/*
 * A real library's short kernels, for the benchmark: independent CLBlast products of square
 * matrices on one queue, with one wait at the end. It prints JSON.
 *
 *   products SIZE COUNT   the products a second
 *   products SIZE         the count that takes about a quarter of a second
 */
#include "plain.h"

#include <clblast_c.h>
#include <stdio.h>
#include <stdlib.h>

enum { SETS = 8, LOOP_NS = 250000000 };

struct products {
	size_t size;
	cl_command_queue queue;
	cl_mem left, right[SETS], result[SETS];
};

static cl_mem matrix(const struct products *products)
{
	size_t bytes = products->size * products->size * sizeof(float);
	const float value = 0.25F;
	cl_int status = CL_SUCCESS;
	cl_mem buffer = clCreateBuffer(plain_context, CL_MEM_READ_WRITE, bytes, NULL, &status);

	MUST(status);
	MUST(clEnqueueFillBuffer(products->queue, buffer, &value, sizeof(value), 0, bytes, 0, NULL,
				 NULL));
	return buffer;
}

static int64_t multiply_ns(struct products *products, long count)
{
	size_t size = products->size;
	int64_t start_ns = plain_now_ns();

	for (long i = 0; i < count; i++)
		MUST((cl_int)CLBlastSgemm(
			CLBlastLayoutRowMajor, CLBlastTransposeNo, CLBlastTransposeNo, size, size,
			size, 1, products->left, 0, size, products->right[i % SETS], 0, size, 0,
			products->result[i % SETS], 0, size, &products->queue, NULL));
	MUST(clFinish(products->queue));
	return plain_now_ns() - start_ns;
}

static long count_for_loop(struct products *products)
{
	for (long count = SETS;; count *= 2) {
		int64_t taken_ns = multiply_ns(products, count);

		if (taken_ns > LOOP_NS / 4)
			return SETS + count * LOOP_NS / taken_ns;
	}
}

int main(int argc, char **argv)
{
	if (argc != 2 && argc != 3) {
		fputs("Usage: products SIZE [COUNT]\n", stderr);
		return 2;
	}
	plain_open();

	struct products products = {strtoul(argv[1], NULL, 10), plain_queue(0)};
	long count = argc == 3 ? strtol(argv[2], NULL, 10) : 0;

	products.left = matrix(&products);
	for (int i = 0; i < SETS; i++) {
		products.right[i] = matrix(&products);
		products.result[i] = matrix(&products);
	}
	/* The first product builds the library's kernels. */
	multiply_ns(&products, 1);
	if (count)
		printf("{\"launches_per_second\": %.3f}\n",
		       1e9 * (double)count / (double)multiply_ns(&products, count));
	else
		printf("{\"count\": %ld}\n", count_for_loop(&products));
	return 0;
}
