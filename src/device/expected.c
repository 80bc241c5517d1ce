/* Computes on the host the checksum that each built-in kernel must produce. */
#include "clgantt/device/expected.h"

/* value * factor + addend, modulo 2^32 */
struct affine {
	uint32_t factor, addend;
};

static uint32_t apply(struct affine map, uint32_t value)
{
	return value * map.factor + map.addend;
}

/* All the iterations of a multiply-add chain as one map, by repeated squaring. */
static struct affine whole_chain(const struct kernel_inputs *inputs)
{
	struct affine whole = {1, 0};
	struct affine power = {CHAIN_FACTOR, inputs->seed};

	for (uint32_t iterations = inputs->iterations; iterations; iterations >>= 1) {
		if (iterations & 1)
			whole = (struct affine){whole.factor * power.factor,
						apply(power, whole.addend)};
		power = (struct affine){power.factor * power.factor, apply(power, power.addend)};
	}
	return whole;
}

static uint32_t alu_sum(const struct kernel_inputs *inputs, uint32_t first_item)
{
	struct affine chain = whole_chain(inputs);
	uint32_t sum = 0;

	for (uint32_t lane = 0; lane < 4 * inputs->local_size; lane++)
		sum += (2 * (lane % 4) + 1) * apply(chain, 4 * first_item + lane + inputs->seed);
	return sum;
}

static uint32_t local_sum(const struct kernel_inputs *inputs, uint32_t first_item)
{
	struct affine chain = whole_chain(inputs);
	uint32_t size = inputs->local_size;
	uint32_t sum = 0;

	for (uint32_t self = 0; self < size; self++) {
		uint32_t origin = (self + inputs->iterations % size) % size;

		sum += (2 * self + 1) * apply(chain, first_item + origin + inputs->seed);
	}
	return sum;
}

/* 0 + 1 + ... + (count - 1), for a count that is a multiple of 4 */
static uint32_t triangle(uint64_t count)
{
	return (uint32_t)(count / 2 * (count - 1));
}

/* The sum of the table's first `vectors` uint4 values, wrapping round at its end. */
static uint32_t table_sum(uint64_t vectors, uint32_t mask)
{
	uint64_t length = (uint64_t)mask + 1;

	return CHAIN_FACTOR * ((uint32_t)(vectors / length) * triangle(4 * length) +
			       triangle(4 * (vectors % length)));
}

static uint32_t memory_sum(const struct kernel_inputs *inputs, uint32_t group)
{
	uint64_t start =
		(uint32_t)(inputs->seed + group * (inputs->table_mask / inputs->groups + 1));
	uint64_t end = start + (uint64_t)inputs->iterations * inputs->local_size;

	return table_sum(end, inputs->table_mask) - table_sum(start, inputs->table_mask);
}

/* Right reads add nothing, which leaves each work-item's last random number. */
static uint32_t cache_sum(const struct kernel_inputs *inputs, uint32_t first_item)
{
	struct affine chain = whole_chain(inputs);
	uint32_t sum = 0;

	for (uint32_t self = 0; self < inputs->local_size; self++)
		sum += apply(chain, (first_item + self) * 2654435761U + inputs->seed);
	return sum;
}

uint32_t expected_sum(const struct kernel_inputs *inputs, uint32_t group)
{
	uint32_t first_item = group * inputs->local_size;

	switch (inputs->type) {
	case STEP_ALU:
		return alu_sum(inputs, first_item);
	case STEP_MEMORY:
		return memory_sum(inputs, group);
	case STEP_LOCAL:
		return local_sum(inputs, first_item);
	case STEP_CACHE:
		return cache_sum(inputs, first_item);
	default:
		return inputs->seed + group;
	}
}

void expected_fill(uint32_t *words, size_t count)
{
	for (size_t i = 0; i < count; i++)
		words[i] = expected_word(i);
}
