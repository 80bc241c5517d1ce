/* Feeds and reads the parts of a run's figures together, and copies and frees those. */
#include "clgantt/analysis/figures/run_figures.h"

#include <stdlib.h>

void run_figures_free(struct run_figures *run)
{
	free(run->calls.each);
	site_table_free(&run->by_site);
	free(run->iterations.bounds);
	for (int strength = 0; strength < RACE_STRENGTH_COUNT; strength++)
		free(run->hazards.races.by_strength[strength].pairs);
	*run = (struct run_figures){0};
}

void run_figures_copy(struct run_figures *to, const struct run_figures *from)
{
	struct race_list *lists = to->hazards.races.by_strength;

	run_figures_free(to);
	*to = *from;
	iterations_copy(&to->iterations, &from->iterations);
	to->calls.each = memory_copy(to->calls.each, to->calls.count, sizeof(*to->calls.each));
	to->by_site = site_table_copy(&from->by_site);
	for (struct race_list *list = lists; list < lists + RACE_STRENGTH_COUNT; list++)
		list->pairs = memory_copy(list->pairs, list->count, sizeof(*list->pairs));
}

void run_builder_add(struct run_builder *builder, const struct ordered *ordered)
{
	time_division_add(&builder->division, ordered);
	device_turns_add(&builder->turns, ordered);
	call_stats_add(&builder->calls, ordered);
	site_stats_add(&builder->sites, ordered);
	site_table_add(&builder->by_site, ordered, builder->division.time.parts[TIME_HOST].ns);
}

void run_builder_read(const struct run_builder *builder, struct run_figures *run)
{
	run->time = time_division_read(&builder->division);
	device_turns_read(&builder->turns, &run->devices);
	call_stats_read(&builder->calls, &run->calls);
	site_stats_read(&builder->sites, &run->site_uses);
	site_table_read(&builder->by_site, run->outcome, &run->by_site);
}

void run_builder_clear(struct run_builder *builder)
{
	time_division_clear(&builder->division);
	device_turns_clear(&builder->turns);
	call_stats_clear(&builder->calls);
	site_stats_clear(&builder->sites);
	site_table_builder_clear(&builder->by_site);
}
