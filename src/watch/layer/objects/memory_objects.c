/* Follows buffers, images and shared virtual memory, and tells which bytes a call names. */
#include "clgantt/watch/layer/calls/calls.h"

#include <search.h>
#include <stdlib.h>

/* The host's own memory is object 0. */
static _Atomic uint64_t last_object;

struct svm_allocation {
	uintptr_t start;
	struct access whole;
};

static void *svm_allocations; /* a search tree, under the objects' lock */

static struct access piece(struct access base, uint64_t offset, uint64_t bytes)
{
	base.start += offset;
	base.width = bytes;
	base.rows = base.slices = 1;
	return base;
}

static struct access new_object(enum memory_kind memory, uint64_t bytes, uint16_t stack)
{
	return piece((struct access){++last_object, .site = stack, .mode = ACCESS_UNDECLARED,
				     .memory = (uint8_t)memory},
		     0, bytes);
}

struct access memory_whole(cl_mem memory)
{
	const struct object *object = objects_find(memory, OBJECT_MEMORY);

	return object ? object->memory.whole : UNKNOWN_MEMORY;
}

static struct memory_facts facts_of(cl_mem memory)
{
	objects_lock();

	const struct object *object = objects_find(memory, OBJECT_MEMORY);
	struct memory_facts facts = object ? object->memory : (struct memory_facts){UNKNOWN_MEMORY};

	objects_unlock();
	return facts;
}

static size_t image_size(cl_mem image, cl_image_info name)
{
	size_t size = 0;

	below.clGetImageInfo(image, name, sizeof(size), &size, NULL);
	return size;
}

/* An image is taken to lie in rows without gaps, unless it lies in a buffer. */
static struct memory_facts describe_image(cl_mem image, cl_mem_object_type type, cl_mem parent,
					  uint16_t stack)
{
	bool of_rows = type == CL_MEM_OBJECT_IMAGE1D_ARRAY;
	size_t rows = image_size(image, of_rows ? CL_IMAGE_ARRAY_SIZE : CL_IMAGE_HEIGHT);
	size_t slices = image_size(image, type == CL_MEM_OBJECT_IMAGE2D_ARRAY ? CL_IMAGE_ARRAY_SIZE
									      : CL_IMAGE_DEPTH);
	struct memory_facts facts = {.pixel_bytes = image_size(image, CL_IMAGE_ELEMENT_SIZE)};
	struct memory_facts outer = facts_of(parent);
	cl_uint levels = 0;

	facts.row_pitch = MAX(facts.pixel_bytes * image_size(image, CL_IMAGE_WIDTH),
			      parent ? image_size(image, CL_IMAGE_ROW_PITCH) : 0);
	facts.slice_pitch = facts.row_pitch * MAX(rows, 1);

	size_t bytes = facts.slice_pitch * MAX(slices, 1);

	facts.whole =
		parent ? piece(outer.whole, 0, bytes) : new_object(MEMORY_IMAGE, bytes, stack);
	below.clGetImageInfo(image, CL_IMAGE_NUM_MIP_LEVELS, sizeof(levels), &levels, NULL);
	if (levels > 1 || outer.pixel_bytes || !bytes)
		facts.whole = UNKNOWN_MEMORY;
	return facts;
}

static void memory_created(cl_mem memory, uint16_t stack)
{
	const struct access unknown = UNKNOWN_MEMORY;
	struct object object = {memory, OBJECT_MEMORY, stack, .memory = {unknown}};
	struct access *whole = &object.memory.whole;
	cl_mem_object_type type = CL_MEM_OBJECT_PIPE;
	cl_mem_flags flags = 0;
	cl_mem parent = NULL;
	size_t offset = 0;
	size_t bytes = 0;

	if (!memory)
		return;
	below.clGetMemObjectInfo(memory, CL_MEM_TYPE, sizeof(type), &type, NULL);
	below.clGetMemObjectInfo(memory, CL_MEM_FLAGS, sizeof(flags), &flags, NULL);
	below.clGetMemObjectInfo(memory, CL_MEM_SIZE, sizeof(bytes), &bytes, NULL);
	below.clGetMemObjectInfo(memory, CL_MEM_OFFSET, sizeof(offset), &offset, NULL);
	below.clGetMemObjectInfo(memory, CL_MEM_ASSOCIATED_MEMOBJECT, sizeof(cl_mem), &parent,
				 NULL);
	if (type == CL_MEM_OBJECT_BUFFER && parent)
		*whole = memory_range(parent, offset, bytes);
	else if (type == CL_MEM_OBJECT_BUFFER)
		*whole = new_object((flags & CL_MEM_USE_HOST_PTR) ? MEMORY_HOST_BUFFER
								  : MEMORY_BUFFER,
				    bytes, stack);
	else if (type != CL_MEM_OBJECT_PIPE)
		object.memory = describe_image(memory, type, parent, stack);
	if (flags & (CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY))
		whole->mode = (flags & CL_MEM_READ_ONLY) ? ACCESS_READ : ACCESS_MAY_WRITE;
	objects_add(&object);
}

#define MAKE_MEMORY(type, name, parameters, arguments, ...)                                        \
	SETUP_WRAPPER(type, name, parameters, arguments,                                           \
		      memory_created(result, call.report.record.stack))
MEMORY_MAKERS(MAKE_MEMORY)

struct access memory_range(cl_mem buffer, size_t offset, size_t bytes)
{
	return piece(facts_of(buffer).whole, offset, bytes);
}

struct access memory_rectangle(struct access base, const size_t *origin, const size_t *region,
			       size_t row_pitch, size_t slice_pitch)
{
	row_pitch = row_pitch ? row_pitch : region[0];
	slice_pitch = slice_pitch ? slice_pitch : row_pitch * region[1];

	struct access access = piece(
		base, origin ? origin[0] + origin[1] * row_pitch + origin[2] * slice_pitch : 0,
		region[0]);

	/* Rows or slices without gaps between them are one piece. */
	if (region[1] == 1 || row_pitch == access.width) {
		access.width *= region[1];
	} else {
		access.rows = (uint32_t)region[1];
		access.row_pitch = row_pitch;
	}
	if (region[2] == 1 || (access.rows == 1 && slice_pitch == access.width)) {
		access.width *= region[2];
	} else {
		access.slices = (uint32_t)region[2];
		access.slice_pitch = slice_pitch;
	}
	return access;
}

struct access memory_pixels(cl_mem image, const size_t *origin, const size_t *region)
{
	struct memory_facts facts = facts_of(image);

	return memory_rectangle(facts.whole,
				(size_t[]){origin[0] * facts.pixel_bytes, origin[1], origin[2]},
				(size_t[]){region[0] * facts.pixel_bytes, region[1], region[2]},
				facts.row_pitch, facts.slice_pitch);
}

/* Allocations that overlap are equal. */
static int compare_allocations(const void *a, const void *b)
{
	const struct svm_allocation *first = a;
	const struct svm_allocation *second = b;

	return (first->start >= second->start + second->whole.width) -
	       (second->start >= first->start + first->whole.width);
}

struct access memory_svm_from(const void *address)
{
	const struct svm_allocation wanted = {(uintptr_t)address, {.width = 1}};
	struct access access = UNKNOWN_MEMORY;

	objects_lock();

	struct svm_allocation *const *found = tfind(&wanted, &svm_allocations, compare_allocations);

	if (found) {
		uint64_t offset = wanted.start - (*found)->start;

		access = piece((*found)->whole, offset, (*found)->whole.width - offset);
	}
	objects_unlock();
	return access;
}

struct access memory_at(const void *address, size_t bytes)
{
	struct access svm = memory_svm_from(address);

	return svm.memory == MEMORY_SVM ? piece(svm, 0, bytes)
					: piece((struct access){0}, (uintptr_t)address, bytes);
}

static void remove_overlapping(const struct svm_allocation *range)
{
	for (struct svm_allocation **found = NULL;
	     (found = tfind(range, &svm_allocations, compare_allocations));) {
		struct svm_allocation *old = *found;

		tdelete(old, &svm_allocations, compare_allocations);
		free(old);
	}
}

/* What lay there before was freed by clEnqueueSVMFree. */
void memory_svm_allocated(const void *start, size_t bytes, uint16_t stack)
{
	struct svm_allocation *allocation = start ? malloc(sizeof(*allocation)) : NULL;

	if (!allocation)
		return;
	*allocation =
		(struct svm_allocation){(uintptr_t)start, new_object(MEMORY_SVM, bytes, stack)};
	objects_lock();
	remove_overlapping(allocation);
	if (!tsearch(allocation, &svm_allocations, compare_allocations))
		free(allocation);
	objects_unlock(); // NOLINT(clang-analyzer-unix.Malloc): the tree holds it
}

void memory_svm_freed(const void *start)
{
	objects_lock();
	remove_overlapping(&(struct svm_allocation){(uintptr_t)start, {.width = 1}});
	objects_unlock();
}
