/* Turns what a run left in its memory and its streams into a time and lists of results. */
#include "clgantt/try/program_run.h"

#include "clgantt/watch/watched_process.h"

#include <stdlib.h>
#include <string.h>

static int compare_starts(const void *a, const void *b)
{
	const struct working_time *first = a;
	const struct working_time *second = b;

	return (first->first_ns > second->first_ns) - (first->first_ns < second->first_ns);
}

int64_t working_time_combine(const struct working_time *each, size_t count)
{
	struct working_time *sorted = memory_copy(each, count, sizeof(*each));
	int64_t until_ns = 0;
	double length_ns = 0;

	qsort(sorted, count, sizeof(*sorted), compare_starts);
	for (const struct working_time *own = sorted; own < sorted + count; own++) {
		if (own->first_ns <= 0 || own->last_ns <= MAX(own->first_ns, until_ns) ||
		    own->length_ns <= 0 || own->length_ns > own->last_ns - own->first_ns)
			continue;
		length_ns +=
			(double)own->length_ns * ratio(own->last_ns - MAX(own->first_ns, until_ns),
						       own->last_ns - own->first_ns);
		until_ns = own->last_ns;
	}
	free(sorted);
	return (int64_t)length_ns;
}

static uint16_t resolve_site(const struct trial_site *shared, struct launcher *launcher)
{
	struct call_site site = {""};
	struct resolved_stack stack;

	shared_text_copy(site.call, sizeof(site.call), shared->call, sizeof(shared->call));
	symbols_resolve(&launcher->symbols, &shared->stack, &stack);
	own_line_choose(&stack, &site);
	return call_sites_add(&launcher->sites, &site);
}

static void list_reads(struct run_outcome *outcome, const struct trial_memory *memory,
		       struct launcher *launcher)
{
	struct result_list *list = &outcome->results.lists[RESULT_READ];
	uint16_t sites[TRIAL_SITES + 1] = {0};

	list->extent = outcome->end == RUN_EXITED && outcome->reads <= TRIAL_READS ? LIST_WHOLE
										   : LIST_CUT_SHORT;
	for (uint32_t i = 0; i < MIN(outcome->reads, TRIAL_READS); i++) {
		struct trial_read read = memory->reads[i];
		unsigned index = read.site <= TRIAL_SITES ? read.site : 0;

		if (index && !sites[index])
			sites[index] = resolve_site(&memory->sites[index - 1], launcher);
		result_list_add(list, (struct result_value){(read.source >> 1) + sites[index],
							    read.checksum, read.bytes, i + 1,
							    sites[index]});
	}
}

static void list_output(struct result_list *list, const struct captured_output *output, bool whole)
{
	/* The end of the text may fall inside a line, which a list that is cut short leaves out. */
	list->extent = whole && !output->rest ? LIST_WHOLE : LIST_CUT_SHORT;
	result_list_add_words(list, output->text);
	if (whole && output->rest)
		result_list_add(list, (struct result_value){UINT64_MAX - 1, output->rest});
}

void run_outcome_read(struct run_outcome *outcome, const struct trial_memory *memory,
		      struct launcher *launcher)
{
	struct result_list *lists = outcome->results.lists;
	uint64_t processes = memory->process_count;
	bool exited = outcome->end == RUN_EXITED;

	outcome->working_ns =
		working_time_combine(memory->processes, MIN(processes, TRIAL_PROCESSES));
	outcome->commands = memory->commands;
	outcome->awaited_commands = memory->awaited_commands;
	outcome->reads = memory->read_count;
	if (!memory->is_timed)
		list_reads(outcome, memory, launcher);
	list_output(&lists[RESULT_OUTPUT], &outcome->streams[STREAM_OUTPUT], exited);
	list_output(&lists[RESULT_ERRORS], &outcome->streams[STREAM_ERRORS], exited);
	/* A run that was stopped had not failed so far, which counts as status 0. */
	lists[RESULT_STATUS].extent = LIST_WHOLE;
	result_list_add(&lists[RESULT_STATUS],
			(struct result_value){.value = (uint64_t)outcome->status + 1, .place = 1});
}
