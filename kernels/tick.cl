/* Records two successive values of the clock, or the same twice if it is too slow to change. */
#if defined(WITNESS_PTX) || defined(WITNESS_KHR) || defined(WITNESS_AMD)
kernel void tick(FRAME_ARGUMENTS)
{
	ulong first = witness_clock();
	ulong next;
	uint reads = 0;

	do
		next = witness_clock();
	while (next == first && ++reads < 1 << 20);

	group_record record = {first, next, 0, seed};

	*records = record;
}
#endif
