/* Follows buffers and images, and tells which bytes a call names. */
#include "clgantt/watch/layer/calls/calls.h"

#include <unistd.h>

enum { HOST_OBJECT, OUTPUT_OBJECT };

static _Atomic uint64_t last_object = OUTPUT_OBJECT;

/* From this flag on, vendors make a host pointer mean something else, such as a file to import. */
#define FIRST_IMPORT_FLAG ((cl_mem_flags)1 << 29)

static uintptr_t heap_start;

/* A little of the heap may be in use before the layer is loaded. */
__attribute__((constructor)) static void find_heap(void)
{
	heap_start = MAX((uintptr_t)sbrk(0), MIB) - MIB;
}

bool memory_may_be_handle(const void *value)
{
	uint64_t address = (uintptr_t)value;

	if (address % sizeof(void *) || address >> 56)
		return false;
	/* Small numbers are common as arguments. With 64 bits, only the brk heap lies that low. */
	return address > UINT32_MAX || (address >= heap_start && (UINTPTR_MAX == UINT32_MAX ||
								  address < (uintptr_t)sbrk(0)));
}

uint64_t memory_new_object(void)
{
	return ++last_object;
}

struct access memory_output(void)
{
	return memory_piece(
		(struct access){OUTPUT_OBJECT, .memory = MEMORY_OUTPUT, .is_precaution = true}, 0,
		1);
}

struct access memory_new_bytes(enum memory_kind memory, uint64_t bytes, uint16_t stack)
{
	return memory_piece((struct access){++last_object, .site = stack, .mode = ACCESS_UNDECLARED,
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

/* All the bytes of a memory object that has no parent. */
static struct access bytes_of(cl_mem memory, cl_mem_flags flags, enum memory_kind kind,
			      size_t bytes, uint16_t stack)
{
	void *host = NULL;

	if (!(flags & CL_MEM_USE_HOST_PTR))
		return memory_new_bytes(kind, bytes, stack);
	below.clGetMemObjectInfo(memory, CL_MEM_HOST_PTR, sizeof(host), &host, NULL);
	if (!host || flags >= FIRST_IMPORT_FLAG)
		return UNKNOWN_MEMORY;

	struct access access = memory_at(host, bytes);

	uploads_note_lent(address_range_at(host, bytes));
	access.site = stack;
	access.mode = ACCESS_UNDECLARED;
	access.memory = MEMORY_HOST_BUFFER;
	return access;
}

/* Only an image in a buffer or in the host's memory has pitches; others count as having no gaps. */
static struct memory_facts describe_image(cl_mem image, cl_mem_object_type type, cl_mem_flags flags,
					  cl_mem parent, uint16_t stack)
{
	bool of_rows = type == CL_MEM_OBJECT_IMAGE1D_ARRAY;
	bool has_layout = parent || flags & CL_MEM_USE_HOST_PTR;
	size_t rows = image_size(image, of_rows ? CL_IMAGE_ARRAY_SIZE : CL_IMAGE_HEIGHT);
	size_t slices = image_size(image, type == CL_MEM_OBJECT_IMAGE2D_ARRAY ? CL_IMAGE_ARRAY_SIZE
									      : CL_IMAGE_DEPTH);
	size_t row_pitch = has_layout ? image_size(image, CL_IMAGE_ROW_PITCH) : 0;
	size_t slice_pitch = has_layout ? image_size(image, CL_IMAGE_SLICE_PITCH) : 0;
	struct memory_facts facts = {.pixel_bytes = image_size(image, CL_IMAGE_ELEMENT_SIZE)};
	struct memory_facts outer = facts_of(parent);
	cl_uint levels = 0;

	/* The layers of an array of rows count as its rows, but lie a slice apart. */
	facts.row_pitch = MAX(facts.pixel_bytes * image_size(image, CL_IMAGE_WIDTH),
			      of_rows ? MAX(row_pitch, slice_pitch) : row_pitch);
	facts.slice_pitch = MAX(facts.row_pitch * MAX(rows, 1), slices ? slice_pitch : 0);

	size_t bytes = facts.slice_pitch * MAX(slices, 1);

	facts.whole = parent ? memory_piece(outer.whole, 0, bytes)
			     : bytes_of(image, flags, MEMORY_IMAGE, bytes, stack);
	below.clGetImageInfo(image, CL_IMAGE_NUM_MIP_LEVELS, sizeof(levels), &levels, NULL);
	if (levels > 1 || outer.pixel_bytes || !bytes)
		facts.whole = UNKNOWN_MEMORY;
	return facts;
}

/* What the call that made a memory object says of its bytes. */
struct origin {
	bool is_imported; /* from another API, so it may be the same as any other memory */
	/* Of a sub-buffer. If asked, Intel's CPU runtime names another parent for one over SVM. */
	cl_mem parent;
	const cl_buffer_region *region;
};

#define NEW_MEMORY ((struct origin){false})
#define IMPORTED ((struct origin){true})
#define WITH(properties) ((struct origin){(properties) && *(properties)})
#define PART_OF(parent, region) ((struct origin){false, parent, region})

/* A pipe stays unknown: its reader and its writer may need each other, in either order. */
static struct memory_facts describe(cl_mem memory, struct origin origin, uint16_t stack)
{
	struct memory_facts facts = {UNKNOWN_MEMORY};
	cl_mem_object_type type = CL_MEM_OBJECT_PIPE;
	cl_mem_flags flags = 0;
	cl_mem parent = NULL;
	size_t bytes = 0;

	if (origin.is_imported)
		return facts;
	below.clGetMemObjectInfo(memory, CL_MEM_TYPE, sizeof(type), &type, NULL);
	below.clGetMemObjectInfo(memory, CL_MEM_FLAGS, sizeof(flags), &flags, NULL);
	below.clGetMemObjectInfo(memory, CL_MEM_SIZE, sizeof(bytes), &bytes, NULL);
	below.clGetMemObjectInfo(memory, CL_MEM_ASSOCIATED_MEMOBJECT, sizeof(cl_mem), &parent,
				 NULL);
	if (origin.region)
		facts.whole = memory_range(origin.parent, origin.region->origin, bytes);
	else if (type == CL_MEM_OBJECT_BUFFER)
		facts.whole = bytes_of(memory, flags, MEMORY_BUFFER, bytes, stack);
	else if (type != CL_MEM_OBJECT_PIPE)
		facts = describe_image(memory, type, flags, parent, stack);
	if (flags & (CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY))
		facts.whole.mode = (flags & CL_MEM_READ_ONLY) ? ACCESS_READ : ACCESS_WRITE;
	return facts;
}

/* A sub-buffer, or an image in a buffer, adds no bytes, but keeps those of its parent alive. */
static void note_storage(struct object *object, struct shared_record *record)
{
	const struct access *whole = &object->memory.whole;
	bool has_number = whole->memory == MEMORY_BUFFER || whole->memory == MEMORY_IMAGE;
	cl_mem memory = (cl_mem)object->handle;
	cl_mem parent = NULL;
	size_t bytes = 0;

	below.clGetMemObjectInfo(memory, CL_MEM_ASSOCIATED_MEMOBJECT, sizeof(cl_mem), &parent,
				 NULL);
	if (!parent)
		below.clGetMemObjectInfo(memory, CL_MEM_SIZE, sizeof(bytes), &bytes, NULL);
	object->storage = has_number ? whole->object
			  : parent   ? objects_storage(parent, OBJECT_MEMORY, false)
				     : memory_new_object();
	record->detail.storage = object->storage;
	record->amount = bytes + 1;
}

static void memory_created(cl_mem memory, struct origin origin, struct shared_record *record)
{
	struct object object = {memory, OBJECT_MEMORY, record->stack, .end = mappings_disown,
				.memory = describe(memory, origin, record->stack)};

	note_storage(&object, record);
	objects_add(&object);
}

#define MAKE_MEMORY(type, name, parameters, arguments, origin)                                     \
	SETUP_WRAPPER(type, name, parameters, arguments,                                           \
		      result ? memory_created(result, origin, &call.report.record) : (void)0)
MEMORY_MAKERS(MAKE_MEMORY)

struct access memory_range(cl_mem buffer, size_t offset, size_t bytes)
{
	return memory_piece(facts_of(buffer).whole, offset, bytes);
}

struct access memory_rectangle(struct access base, const size_t *origin, const size_t *region,
			       size_t row_pitch, size_t slice_pitch)
{
	if (!region)
		return UNKNOWN_MEMORY;
	row_pitch = row_pitch ? row_pitch : region[0];
	slice_pitch = slice_pitch ? slice_pitch : row_pitch * region[1];
	/* The driver may not have seen the call yet, and would refuse such a rectangle. */
	if (!region[1] || !region[2] || (region[1] | region[2]) > UINT32_MAX ||
	    row_pitch < region[0] || (region[2] > 1 && slice_pitch / region[1] < row_pitch))
		return UNKNOWN_MEMORY;

	struct access access = memory_piece(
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

	if (!origin || !region)
		return UNKNOWN_MEMORY;
	return memory_rectangle(facts.whole,
				(size_t[]){origin[0] * facts.pixel_bytes, origin[1], origin[2]},
				(size_t[]){region[0] * facts.pixel_bytes, region[1], region[2]},
				facts.row_pitch, facts.slice_pitch);
}

struct access memory_at(const void *address, size_t bytes)
{
	struct access svm = svm_bytes_from(address);

	return svm.memory == MEMORY_SVM
		       ? memory_piece(svm, 0, bytes)
		       : memory_piece((struct access){HOST_OBJECT}, (uintptr_t)address, bytes);
}
