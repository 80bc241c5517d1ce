/* Turns the tables of kernels and call sites, and the peak of memory, into JSON. */
#include "clgantt/report/bugs_json.h"
#include "clgantt/report/tables.h"

#include <math.h>

/* Null if it is negative. */
static json_t *known(int64_t number)
{
	return number < 0 ? json_null() : json_integer(number);
}

static json_t *sizes_json(const int64_t *sizes, int64_t dimensions)
{
	json_t *list = *sizes ? json_array() : json_null();

	for (int i = 0; *sizes && i < dimensions; i++)
		json_array_append_new(list, json_integer(sizes[i]));
	return list;
}

/* Other sources give at most the number of work-groups and of the items in each. */
static json_t *shape_json(const struct kernel_shape *own, const struct launch_shape *given)
{
	struct launch_shape flat = {1,
				    {(int64_t)own->groups * own->local_size},
				    {own->local_size},
				    .local_bytes = -1,
				    .private_bytes = -1};
	const struct launch_shape *shape = given ? given : &flat;

	return json_pack("{s:o, s:o, s:o, s:o, s:o}", "global_size",
			 sizes_json(shape->global, shape->dimensions), "local_size",
			 sizes_json(shape->local, shape->dimensions), "local_memory_bytes",
			 known(shape->local_bytes), "private_memory_bytes",
			 known(shape->private_bytes), "preferred_multiple",
			 known(shape->preferred_multiple ? shape->preferred_multiple : -1));
}

static json_t *kernels_json(const struct result *result)
{
	const struct figures *figures = &result->figures;
	json_t *list = json_array();

	for (unsigned i = 0; i < MIN(figures->kernel_names, KERNELS_LISTED); i++) {
		const struct kernel_figures *kernel = &figures->by_kernel[i];
		const char *name = history_name_of(&result->device->history, kernel->name);
		json_t *object = json_pack(
			"{s:o?, s:I, s:I, s:I, s:o, s:o, s:o, s:I, s:o}", "name",
			*name ? json_string(name) : NULL, "total_ns", (json_int_t)kernel->total_ns,
			"overlapped_ns", (json_int_t)kernel->overlapped_ns, "count",
			(json_int_t)kernel->count, "p50_ns", known(kernel->lengths.p50_ns),
			"p99_ns", known(kernel->lengths.p99_ns), "max_ns",
			known(kernel->lengths.max_ns), "timed", (json_int_t)kernel->lengths.count,
			"share", isfinite(kernel->share) ? json_real(kernel->share) : json_null());

		json_object_update_new(
			object,
			shape_json(&kernel->shape,
				   launch_shapes_find(result->run.shapes, kernel->shape.number)));
		json_array_append_new(list, object);
	}
	return list;
}

static json_t *sites_json(const struct run_figures *run)
{
	static const struct call_site flushes = {"clFlush"};
	json_t *list = json_array();

	for (unsigned i = 0; i < run->by_site.site_count; i++) {
		const struct site_row *row = &run->by_site.sites[i];
		const struct call_site *site =
			row->site ? call_sites_find(run->sites, row->site) : &flushes;

		if (!site)
			continue;

		json_t *object = site_json(site);

		json_object_update_new(object, json_pack("{s:I, s:I, s:I, s:I, s:I}", "count",
							 (json_int_t)row->calls, "host_ns",
							 (json_int_t)row->host_ns, "device_ns",
							 (json_int_t)row->device_ns, "bytes",
							 (json_int_t)MAX(row->bytes, 0), "errors",
							 (json_int_t)row->errors));
		json_array_append_new(list, object);
	}
	return list;
}

static json_t *host_code_json(const struct run_figures *run)
{
	json_t *list = json_array();

	for (unsigned i = 0; i < run->by_site.code_count; i++) {
		const struct host_code_row *row = &run->by_site.code[i];

		json_array_append_new(
			list,
			json_pack("{s:o, s:o, s:I, s:I, s:I}", "after",
				  site_json(call_sites_find(run->sites, row->after)), "before",
				  site_json(call_sites_find(run->sites, row->before)), "count",
				  (json_int_t)row->count, "host_ns", (json_int_t)row->host_ns,
				  "idle_ns", (json_int_t)row->idle_ns));
	}
	return list;
}

static json_t *memory_json(const struct run_figures *run)
{
	const struct memory_figures *memory = &run->memory;
	double repeated = 0;

	for (unsigned i = 0; i < run->repeats.count; i++)
		repeated += run->repeats.each[i].bytes;
	return json_pack("{s:o, s:o, s:o}", "peak_bytes",
			 known(memory->known ? memory->peak_bytes : -1), "peak_released_bytes",
			 known(memory->known ? memory->held.bytes : -1), "reuploaded_bytes",
			 known(memory->known ? (int64_t)fmin(repeated, 9e18) : -1));
}

void tables_json_add(json_t *object, const struct result *result)
{
	json_object_set_new(object, "per_kernel", kernels_json(result));
	json_object_set_new(object, "per_site", sites_json(&result->run));
	json_object_set_new(object, "host_code", host_code_json(&result->run));
	json_object_set_new(object, "memory", memory_json(&result->run));
}
