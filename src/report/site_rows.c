/* The table of call sites, with the host's own code among them. */
#include "clgantt/report/tables.h"

#include <inttypes.h>
#include <string.h>

/* The host's code between two calls gets a row from this share of the run's time on. */
#define CODE_SHARE_LEAST 0.002

enum { CALLS, HOST, DEVICE, BYTES, ERRORS };

static const struct table_column columns[] = {
	[CALLS] = {"calls"},    [HOST] = {"host"},     [DEVICE] = {"device"},
	[BYTES] = {"bytes", 1}, [ERRORS] = {"errors"}, {NULL}};

static struct report_cell count_cell(uint64_t count)
{
	return (struct report_cell){count ? units_label("%" PRIu64, count) : (struct label){""},
				    (double)count};
}

static struct report_cell time_cell(int64_t time_ns)
{
	return (struct report_cell){units_time(time_ns), (double)time_ns};
}

/* Such as "solver.c:41", or else the function or the library. */
static struct site_text line_of(const struct call_site *site)
{
	struct site_text line = {""};

	if (site && *site->file)
		TEXT_SET(line.text, "%s:%" PRIu32, basename(site->file), site->line);
	else if (site)
		TEXT_SET(line.text, "%s",
			 *site->function ? site->function : basename(site->module));
	return line;
}

/* Without "cl" or "clEnqueue". */
static const char *short_call(const struct call_site *site)
{
	static const char *const prefixes[] = {"clEnqueue", "cl"};

	for (size_t i = 0; site && i < COUNT_OF(prefixes); i++)
		if (strncmp(site->call, prefixes[i], strlen(prefixes[i])) == 0)
			return site->call + strlen(prefixes[i]);
	return site ? site->call : "?";
}

/* Whether another row is of the same call on the same line, and so differs only in its caller. */
static bool has_twin(const struct call_site *site, const struct run_figures *run)
{
	for (unsigned i = 0; i < run->by_site.site_count; i++) {
		const struct call_site *other =
			call_sites_find(run->sites, run->by_site.sites[i].site);

		if (other && other != site && other->line == site->line &&
		    strcmp(other->call, site->call) == 0 && strcmp(other->file, site->file) == 0 &&
		    strcmp(other->function, site->function) == 0)
			return true;
	}
	return false;
}

/* A launch goes by its kernel's name, if the site launches no other. */
static void name_site(struct report_row *row, const struct site_row *own,
		      const struct result *result)
{
	const struct call_site *site = call_sites_find(result->run.sites, own->site);
	bool has_kernel = own->kind == COMMAND_KERNEL && !own->has_other_names &&
			  own->device == result->device->index;
	const char *kernel = has_kernel ? history_name_of(&result->device->history, own->name) : "";
	struct site_text from = {""};

	if (!site) {
		TEXT_SET(row->title, "%s", own->site ? "unknown" : "clFlush, anywhere");
		return;
	}
	if (*site->caller && has_twin(site, &result->run))
		TEXT_SET(from.text, " from %.*s", (int)strcspn(site->caller, " "), site->caller);
	TEXT_SET(row->more, "%s%s%s", kernel, has_kernel ? ": " : "",
		 call_site_describe(site).text);
	TEXT_SET(row->title, "%s %s%s", has_kernel ? kernel : site->call,
		 call_site_place(site).text, from.text);
	TEXT_SET(row->brief, "%.28s %s%s", has_kernel ? kernel : short_call(site),
		 line_of(site).text, from.text);
}

static void fill_site(struct report_row *row, const struct site_row *own,
		      const struct result *result)
{
	name_site(row, own, result);
	row->subject.number = own->site;
	row->cells[CALLS] = count_cell(own->calls);
	row->cells[ERRORS] = count_cell(own->errors);
	if (own->calls)
		row->cells[HOST] = time_cell(own->host_ns);
	if (own->kind <= COMMAND_OTHER)
		row->cells[DEVICE] = time_cell(own->device_ns);
	if (own->bytes > 0)
		row->cells[BYTES] =
			(struct report_cell){units_bytes(own->bytes), (double)own->bytes};
}

static void fill_code(struct report_row *row, const struct host_code_row *own,
		      const struct call_sites *sites)
{
	const struct call_site *after = call_sites_find(sites, own->after);
	const struct call_site *before = call_sites_find(sites, own->before);

	TEXT_SET(row->title, "own code from %s %s to %s %s", short_call(after), line_of(after).text,
		 short_call(before), line_of(before).text);
	bool in_one_file =
		after && before && *after->file && strcmp(after->file, before->file) == 0;

	if (in_one_file && after->line == before->line)
		TEXT_SET(row->brief, "own code in %s after %s", line_of(after).text,
			 short_call(after));
	else if (in_one_file)
		TEXT_SET(row->brief, "own code from %s to :%" PRIu32, line_of(after).text,
			 before->line);
	else
		TEXT_SET(row->brief, "own code from %s to %s", line_of(after).text,
			 line_of(before).text);
	TEXT_SET(row->more, "%s; the device idled for %s of that", row->title,
		 units_time(own->idle_ns).text);
	row->subject = (struct row_subject){false, own->before, own->after};
	row->cells[CALLS] = count_cell(own->count);
	row->cells[HOST] = time_cell(own->host_ns);
}

/*
 * Both lists are in order, and are merged. The host's code weighs by the time for which the device
 * idled meanwhile, and so does not count where the host merely runs ahead.
 */
struct report_table site_table(const struct result *result)
{
	const struct site_table *all = &result->run.by_site;
	const struct site_row *site = all->sites;
	const struct host_code_row *code = all->code;
	unsigned sites_left = all->site_count;
	unsigned code_left = all->code_count;
	struct report_table table = {
		"call site", columns,
		.rows = memory_zeroed(sites_left + code_left, sizeof(*table.rows))};

	while (sites_left || code_left) {
		struct report_row *row = &table.rows[table.count];

		row->place = table.count;
		if (sites_left && (!code_left || site_row_weight_ns(site) >= code->idle_ns)) {
			fill_site(row, site++, result);
			sites_left--;
		} else {
			if (ratio(code->host_ns, result->run.time.total_ns) >= CODE_SHARE_LEAST)
				fill_code(row, code, result->run.sites);
			code++;
			code_left--;
		}
		table.count += *row->title != '\0';
	}
	return table;
}

struct site_text memory_describe(const struct memory_figures *memory)
{
	struct site_text text = {""};

	if (memory->known)
		TEXT_SET(text.text, "at most %s in memory objects at once",
			 units_bytes(memory->peak_bytes).text);
	if (memory->known && memory->peak_bytes > memory->peak_owned_bytes)
		TEXT_APPEND(text.text, "; %s without those that only queued commands held",
			    units_bytes(memory->peak_owned_bytes).text);
	return text;
}
