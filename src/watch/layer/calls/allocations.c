/* Follows SVM and USM from allocation to free. */
#include "clgantt/watch/layer/calls/calls.h"

void allocation_made(const void *memory, size_t bytes, enum object_kind kind,
		     cl_svm_mem_flags flags, uint16_t stack)
{
	if (!memory)
		return;
	memory_svm_allocated(memory, bytes, stack);
	objects_add(&(struct object){memory, kind, stack, .svm_flags = flags});
	if (flags & CL_MEM_SVM_ATOMICS) {
		uploads_allow_signals();
		spread_forbid();
	}
}

void allocation_ends(const void *memory)
{
	memory_svm_freed(memory);
	objects_release(memory, OBJECT_SVM);
	objects_release(memory, OBJECT_USM);
}

uint16_t allocation_ends_later(cl_uint count, void *const *memories)
{
	for (cl_uint i = 0; memories && i < count; i++)
		objects_release(memories[i], OBJECT_SVM);
	return 0;
}

void *watch_clSVMAlloc(cl_context context, cl_svm_mem_flags flags, size_t size, cl_uint alignment)
{
	struct host_call call = host_call_begin_setup("clSVMAlloc");
	void *memory = below.clSVMAlloc(context, flags, size, alignment);

	host_call_end(&call);
	allocation_made(memory, size, OBJECT_SVM, flags, call.report.record.stack);
	return memory;
}

void watch_clSVMFree(cl_context context, void *memory)
{
	struct host_call call = host_call_begin_setup("clSVMFree");

	allocation_ends(memory);
	below.clSVMFree(context, memory);
	host_call_end(&call);
}
