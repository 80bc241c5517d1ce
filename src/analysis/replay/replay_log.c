/* Fills pages with records, and thins them out as the run grows. */
#include "clgantt/analysis/replay/replay_log.h"

#include <stdlib.h>
#include <string.h>

/* A page is also full with so many entries of lists. */
enum { PAGE_EDGES = 9 * PAGE_RECORDS, PAGE_ACCESSES = 2 * PAGE_RECORDS };

static void release(struct log_page *page)
{
	if (--page->references)
		return;
	free(page->records);
	free(page->edges);
	free(page->accesses);
	free(page);
}

static bool is_full(const struct log_page *page)
{
	return page->count == PAGE_RECORDS || page->edge_count >= PAGE_EDGES ||
	       page->access_count >= PAGE_ACCESSES;
}

static int64_t stands_for_ns(const struct log_entry *entry)
{
	return span_length(entry->page->span) + entry->dropped_ns;
}

/* The error that letting one page stand for two may bring. It is greater if their paces differ. */
static double merging_cost(const struct log_entry *pair)
{
	double first = (double)span_length(pair[0].page->span) + 1;
	double second = (double)span_length(pair[1].page->span) + 1;

	return (double)(stands_for_ns(pair) + stands_for_ns(pair + 1)) *
	       MIN(MAX(first / second, second / first), LOG_PAGES);
}

/*
 * Of the two neighbours that are cheapest to merge, one takes the other's place. Its chance is
 * its share of their time, drawn from a hash so that the same records give the same log.
 */
static void drop_page(struct replay_log *log)
{
	struct log_entry *end = log->entries + log->page_count;
	struct log_entry *pair = log->entries + 1;

	/* The first page and the last, with start-up and the latest work, stand for themselves. */
	for (struct log_entry *each = pair; each + 2 < end; each++)
		if (merging_cost(each) < merging_cost(pair))
			pair = each;

	double draw = (double)(log->records * UINT64_C(0x9e3779b97f4a7c15) >> 40) / (1 << 24);
	bool keeps_first = draw * (double)(stands_for_ns(pair) + stands_for_ns(pair + 1)) <
			   (double)stands_for_ns(pair);
	struct log_entry dropped = pair[keeps_first];

	*pair = pair[!keeps_first];
	pair->dropped_ns += stands_for_ns(&dropped);
	pair->dropped_records += dropped.page->count + dropped.dropped_records;
	release(dropped.page);
	memmove(pair + 1, pair + 2, (size_t)(end - pair - 2) * sizeof(*pair));
	log->page_count--;
}

static struct log_page *new_page(uint64_t first, int64_t start_ns)
{
	struct log_page *page = memory_zeroed(1, sizeof(*page));

	*page = (struct log_page){1,
				  first,
				  {start_ns, start_ns},
				  memory_resize(NULL, PAGE_RECORDS, sizeof(struct logged))};
	return page;
}

static struct log_page *open_page(struct replay_log *log, int64_t now_ns)
{
	struct log_page *last = log->page_count ? log->entries[log->page_count - 1].page : NULL;

	if (last && !is_full(last))
		return last;
	last = new_page(log->records, last ? last->span.end_ns : now_ns);
	if (log->page_count == LOG_PAGES)
		drop_page(log);
	log->entries[log->page_count++] = (struct log_entry){last};
	return last;
}

static void append(struct log_page *page, unsigned device, const struct command *command,
		   struct edge_list edges, struct access_list accesses)
{
	if (page->edge_count + edges.count > page->edge_capacity)
		page->edges =
			memory_room(page->edges, page->edge_count + edges.count + PAGE_RECORDS / 2,
				    &page->edge_capacity, sizeof(*page->edges));
	if (page->access_count + accesses.count > page->access_capacity)
		page->accesses = memory_room(page->accesses,
					     page->access_count + accesses.count + PAGE_RECORDS / 2,
					     &page->access_capacity, sizeof(*page->accesses));
	for (size_t i = 0; i < edges.count; i++)
		page->edges[page->edge_count++] = edges.each[i];
	for (size_t i = 0; i < accesses.count; i++)
		page->accesses[page->access_count++] = accesses.each[i];
	page->records[page->count++] =
		(struct logged){*command, (uint32_t)page->edge_count, (uint32_t)page->access_count,
				(uint8_t)device};
	page->span.end_ns = MAX(page->span.end_ns, command_life(command).end_ns);
}

void replay_log_add(struct replay_log *log, const struct ordered *ordered)
{
	const struct command *command = &ordered->command;

	if (!command_placed(command))
		return;
	append(open_page(log, command_life(command).start_ns), ordered->device->index, command,
	       ordered->edges, ordered->accesses);
	log->records++;
	if (command->kind != COMMAND_KERNEL)
		return;
	log->first_kernel = log->first_kernel ? log->first_kernel : log->records;
	log->last_kernel = log->records;
}

struct edge_list log_page_edges(const struct log_page *page, size_t index)
{
	size_t first = index ? page->records[index - 1].edges_end : 0;
	size_t count = page->records[index].edges_end - first;

	return count ? (struct edge_list){count, page->edges + first} : (struct edge_list){0};
}

struct access_list log_page_accesses(const struct log_page *page, size_t index)
{
	size_t first = index ? page->records[index - 1].accesses_end : 0;
	size_t count = page->records[index].accesses_end - first;

	return count ? (struct access_list){count, page->accesses + first} : NO_ACCESSES;
}

static struct log_page *copy_page(const struct log_page *page)
{
	struct log_page *copy = new_page(page->first, page->span.start_ns);

	for (size_t i = 0; i < page->count; i++)
		append(copy, page->records[i].device, &page->records[i].command,
		       log_page_edges(page, i), log_page_accesses(page, i));
	return copy;
}

struct replay_log replay_log_copy(const struct replay_log *log)
{
	struct replay_log copy = *log;

	for (struct log_entry *entry = copy.entries; entry < copy.entries + copy.page_count;
	     entry++)
		if (is_full(entry->page))
			entry->page->references++;
		else
			entry->page = copy_page(entry->page);
	return copy;
}

void replay_log_free(struct replay_log *log)
{
	for (unsigned i = 0; i < log->page_count; i++)
		release(log->entries[i].page);
	*log = (struct replay_log){0};
}

unsigned replay_log_unbroken(const struct replay_log *log, unsigned first)
{
	unsigned end = first + 1;

	while (!log->entries[first].dropped_records && end < log->page_count &&
	       !log->entries[end].dropped_records)
		end++;
	return end;
}
