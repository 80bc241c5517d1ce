/* Bound by global memory: each group sums its own part of a table larger than the caches. */
kernel void memory(ARGUMENTS)
{
	GROUP_BEGIN();
	uint size = get_local_size(0);
	/* Evenly apart, so that no group finds in the cache what another has just read. */
	uint apart = table_mask / (uint)get_num_groups(0) + 1;
	uint at = seed + (uint)get_group_id(0) * apart + (uint)get_local_id(0);
	uint4 sum = 0;

	for (uint i = 0; i < iterations; i++, at += size)
		sum += table[at & table_mask];
	GROUP_END(sum.x + sum.y + sum.z + sum.w);
}
