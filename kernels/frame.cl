/*
 * What every built-in kernel shares: its arguments, and the record that each work-group leaves.
 * The host defines one of the WITNESS_ macros, or none to leave the clock unread.
 */

#if defined(WITNESS_PTX) || defined(WITNESS_CYCLES) || defined(WITNESS_KHR) || defined(WITNESS_AMD)
typedef ulong clock_value;
#else
/* The same size, for embedded-profile devices that have no 64-bit integers. */
typedef uint2 clock_value;
#endif

/* Mirrors struct group_record in the host's witness.h. */
typedef struct {
	clock_value begin, end;
	uint unit, sum;
} group_record;

#if defined(WITNESS_PTX)
ulong witness_clock(void)
{
	ulong ticks;

	__asm__ volatile("mov.u64 %0, %%globaltimer;" : "=l"(ticks)::"memory");
	return ticks;
}

uint witness_unit(local const uint *scratch)
{
	uint unit;

	__asm__ volatile("mov.u32 %0, %%smid;" : "=r"(unit));
	return unit;
}
#elif defined(WITNESS_CYCLES)
#define witness_clock() __builtin_readcyclecounter()
/* Each thread of a CPU driver has local memory of its own; this is its address in KiB. */
#define witness_unit(scratch) ((uint)((size_t)(scratch) >> 10))
#elif defined(WITNESS_KHR)
#define witness_clock() clock_read_device()
#define witness_unit(scratch) 0
#elif defined(WITNESS_AMD)
/* Each reads the same counter, whose rate is fixed. The host's amd_witness.c chooses among them. */
#if defined(AMD_CLOCK_MEMORY)
#define witness_clock() __builtin_amdgcn_s_memrealtime()
#elif defined(AMD_CLOCK_MESSAGE)
#define witness_clock() __builtin_amdgcn_s_sendmsg_rtnl(0x83)
#else
#define witness_clock() __builtin_readsteadycounter()
#endif

#define amd_register(number) __builtin_amdgcn_s_getreg(31 << 11 | (number))

/* The unit's place on the chip, in 12 bits. Not every place has a unit. */
uint witness_unit(local const uint *scratch)
{
#if defined(AMD_UNIT_HW_ID)
	/* The compute unit, shader array and shader engine lie side by side. */
	uint place = amd_register(4) >> 8 & 0xff;

#if defined(AMD_UNIT_XCC_ID)
	place |= (amd_register(20) & 0xf) << 8;
#endif
	return place;
#elif defined(AMD_UNIT_HW_ID1)
	/* The work-group processor, which ROCm counts as one unit; the shader array; the engine. */
	uint id = amd_register(23);

	return (id >> 10 & 0xf) | (id >> 16 & 1) << 4 | (id >> 18 & 7) << 5;
#else
	return 0;
#endif
}
#else
#define witness_clock() ((uint2)(0))
#define witness_unit(scratch) 0
#endif

/* `scratch` holds a word per work-item and one more, for the group's sum. */
#define FRAME_ARGUMENTS global group_record *records, uint seed, local uint *scratch
#define ARGUMENTS \
	FRAME_ARGUMENTS, uint iterations, uint factor, global const uint4 *table, uint table_mask

/*
 * A CPU driver runs the code between two barriers for all work-items in turn, so only barriers make
 * the two clock readings enclose the whole group's work. The barriers stay when the witness is off,
 * because they also change how such a driver compiles the kernel.
 */
#define GROUP_BEGIN() \
	clock_value begin = 0; \
	if (get_local_id(0) == 0) { \
		begin = witness_clock(); \
		scratch[get_local_size(0)] = 0; \
	} \
	barrier(CLK_LOCAL_MEM_FENCE)

/* Every work-item's value goes into the checksum, so the compiler cannot drop any of the work. */
#define GROUP_END(value) \
	atomic_add(&scratch[get_local_size(0)], value); \
	barrier(CLK_LOCAL_MEM_FENCE); \
	if (get_local_id(0) == 0) \
		leave_record(records, begin, scratch[get_local_size(0)], witness_unit(scratch))

void leave_record(global group_record *records, clock_value begin, uint sum, uint unit)
{
	group_record record = {begin, witness_clock(), unit, sum};

	records[get_group_id(0)] = record;
}
