/* Follows SVM and USM from allocation to free. */
#include "clgantt/watch/layer/calls/calls.h"

void allocation_made(const void *memory, size_t bytes, enum object_kind kind,
		     cl_svm_mem_flags flags, struct shared_record *record)
{
	if (!memory)
		return;
	svm_add(memory, memory_new_bytes(MEMORY_SVM, bytes, record->stack));
	record->detail.storage = svm_bytes_from(memory).object;
	record->amount = bytes + 1;
	objects_add(&(struct object){memory, kind, record->stack, .svm_flags = flags});
	if (flags & CL_MEM_SVM_ATOMICS) {
		uploads_allow_signals();
		spread_forbid();
	}
}

void allocation_ends(const void *memory, struct shared_record *record)
{
	record->detail.storage = svm_bytes_from(memory).object;
	svm_remove(memory);
	objects_release(memory, OBJECT_SVM);
	objects_release(memory, OBJECT_USM);
}

uint16_t allocation_ends_later(cl_uint count, void *const *memories)
{
	for (cl_uint i = 0; memories && i < count; i++) {
		struct host_call call = host_call_begin_setup("SVM release");

		call.report.record.detail.storage = svm_bytes_from(memories[i]).object;
		objects_release(memories[i], OBJECT_SVM);
		host_call_end(&call);
	}
	return 0;
}

void *watch_clSVMAlloc(cl_context context, cl_svm_mem_flags flags, size_t size, cl_uint alignment)
{
	struct host_call call = host_call_begin_setup("clSVMAlloc");
	void *memory = below.clSVMAlloc(context, flags, size, alignment);

	allocation_made(memory, size, OBJECT_SVM, flags, &call.report.record);
	host_call_end(&call);
	return memory;
}

void watch_clSVMFree(cl_context context, void *memory)
{
	struct host_call call = host_call_begin_setup("clSVMFree");

	allocation_ends(memory, &call.report.record);
	below.clSVMFree(context, memory);
	host_call_end(&call);
}
