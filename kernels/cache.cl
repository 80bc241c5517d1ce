/*
 * Bound by the cache: it reads at random from its stream's own table. Alone, it finds part of that
 * table in the cache; beside other streams, it finds less. Each word of the table is its index times
 * `factor`, so `errors` stays 0 if every read is right.
 */
kernel void cache(ARGUMENTS)
{
	GROUP_BEGIN();
	global const uint *words = (global const uint *)table;
	uint random = (uint)get_global_id(0) * 2654435761u + seed;
	uint errors = 0;

	for (uint i = 0; i < iterations; i++) {
		random = random * factor + seed;

		uint at = mul_hi(random, 4 * (table_mask + 1));

		errors += words[at] ^ at * factor;
	}
	GROUP_END(random + errors);
}
