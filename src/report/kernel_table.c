/* The table of kernels. */
#include "clgantt/report/tables.h"

#include "clgantt/chart/gantt.h"

#include <inttypes.h>
#include <math.h>

enum { SHARE, COUNT, TOTAL, MEDIAN, P99, LONGEST, OVERLAPPED, GLOBAL, LOCAL, SHARED, PRIVATE };

static const struct table_column columns[] = {[SHARE] = {"share"},
					      [COUNT] = {"count"},
					      [TOTAL] = {"total"},
					      [MEDIAN] = {"median", 1},
					      [P99] = {"p99", 5},
					      [LONGEST] = {"longest", 6},
					      [OVERLAPPED] = {"overlapped", 4},
					      [GLOBAL] = {"global", 3},
					      [LOCAL] = {"local", 2},
					      [SHARED] = {"local mem", 7},
					      [PRIVATE] = {"private", 8},
					      {NULL}};

static struct report_cell time_cell(int64_t time_ns)
{
	return (struct report_cell){units_time(time_ns), (double)time_ns};
}

static struct report_cell memory_cell(int64_t bytes)
{
	return (struct report_cell){units_label("%s", bytes < 0 ? "" : units_bytes(bytes).text),
				    (double)bytes};
}

/* Other sources give at most the number of work-groups and of the items in each. */
static void add_sizes(struct report_cell *cells, const struct kernel_shape *own,
		      const struct launch_shape *shape)
{
	uint64_t items = (uint64_t)own->groups * own->local_size;

	cells[GLOBAL].value = shape ? launch_shape_items(shape) : (double)items;
	cells[LOCAL].value = own->local_size;
	if (shape) {
		cells[GLOBAL].label = launch_shape_text(shape, shape->global);
		cells[LOCAL].label = launch_shape_text(shape, shape->local);
		cells[SHARED] = memory_cell(shape->local_bytes);
		cells[PRIVATE] = memory_cell(shape->private_bytes);
	} else if (items) {
		cells[GLOBAL].label = units_label("%" PRIu64, items);
		cells[LOCAL].label = units_label("%u", own->local_size);
	}
}

static void fill_row(struct report_row *row, const struct kernel_figures *kernel,
		     const struct figures *figures)
{
	struct report_cell *cells = row->cells;
	double overlapped = ratio(kernel->overlapped_ns, kernel->total_ns);

	row->subject = (struct row_subject){true, kernel->name};
	cells[SHARE] = (struct report_cell){units_percent(kernel->share), (double)kernel->total_ns};
	cells[COUNT] =
		(struct report_cell){units_label("%" PRIu64, kernel->count), (double)kernel->count};
	cells[TOTAL] = (struct report_cell){
		units_label("%s%s", kernel->lengths.count < kernel->count ? "~" : "",
			    units_time(kernel->total_ns).text),
		(double)kernel->total_ns};
	cells[MEDIAN] = time_cell(kernel->lengths.p50_ns);
	cells[P99] = time_cell(kernel->lengths.p99_ns);
	cells[LONGEST] = time_cell(kernel->lengths.max_ns);
	if (figures->concurrency.peak > 1)
		cells[OVERLAPPED] = (struct report_cell){
			gantt_estimate(figures, units_percent(overlapped)), fmax(overlapped, 0)};
}

static void describe(struct report_row *row)
{
	static const struct {
		int column;
		const char *name;
	} parts[] = {{GLOBAL, "global"},          {LOCAL, "local"}, {SHARED, "local memory"},
		     {PRIVATE, "private memory"}, {P99, "p99"},     {LONGEST, "longest"}};
	const char *before = ":";

	TEXT_SET(row->more, "%s", row->title);
	for (size_t i = 0; i < COUNT_OF(parts); i++) {
		const char *value = row->cells[parts[i].column].label.text;

		if (*value) {
			TEXT_APPEND(row->more, "%s %s %s", before, parts[i].name, value);
			before = ",";
		}
	}
}

struct report_table kernel_table(const struct history *history, const struct figures *figures,
				 const struct launch_shapes *shapes)
{
	struct report_table table = {"kernel", columns, MIN(figures->kernel_names, KERNELS_LISTED)};

	table.unlisted = figures->kernel_names - table.count;
	table.rows = memory_zeroed(table.count, sizeof(*table.rows));
	for (unsigned i = 0; i < table.count; i++) {
		const struct kernel_figures *kernel = &figures->by_kernel[i];
		struct report_row *row = &table.rows[i];

		row->place = i;
		row->mark = gantt_kernel_role(history, kernel->name);
		TEXT_SET(row->title, "%s", history_name_of(history, kernel->name));
		fill_row(row, kernel, figures);
		add_sizes(row->cells, &kernel->shape,
			  launch_shapes_find(shapes, kernel->shape.number));
		describe(row);
	}
	return table;
}
