/* Stands in for ROCm's device library, so that the kernels compile to assembly with no calls. */
#define get_local_id(dimension) __builtin_amdgcn_workitem_id_x()
#define get_group_id(dimension) __builtin_amdgcn_workgroup_id_x()
#define get_local_size(dimension) ((uint)__builtin_amdgcn_workgroup_size_x())
#define get_global_id(dimension) (get_group_id(0) * get_local_size(0) + get_local_id(0))
#define atomic_add(cell, value) __atomic_fetch_add(cell, value, __ATOMIC_RELAXED)
#define mul_hi(a, b) ((uint)((ulong)(a) * (b) >> 32))
#define barrier(flags) \
	(__builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup"), __builtin_amdgcn_s_barrier(), \
	 __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup"))
