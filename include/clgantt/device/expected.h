/*
 * What the built-in kernels must compute, worked out on the host in closed form: the cost does not
 * grow with a kernel's length.
 */
#ifndef CLGANTT_DEVICE_EXPECTED_H
#define CLGANTT_DEVICE_EXPECTED_H

#include "clgantt/config/mix.h"

/* The multiplier in the kernels' multiply-add chains, and in the pattern that fills buffers. */
#define CHAIN_FACTOR UINT32_C(1664525)

struct kernel_inputs {
	enum step_type type;
	uint32_t local_size, iterations, seed;
	uint32_t table_mask; /* in units of four words */
	uint32_t groups;
};

/* The sum that a work-group leaves in its record. */
uint32_t expected_sum(const struct kernel_inputs *inputs, uint32_t group);

static inline uint32_t expected_word(size_t index)
{
	return (uint32_t)index * CHAIN_FACTOR;
}

void expected_fill(uint32_t *words, size_t count);

#endif
