/* Numbers call sites, and puts them into words. */
#include "clgantt/trace/call_site.h"

#include "clgantt/base/text.h"

#include <stdlib.h>
#include <string.h>

uint64_t frame_hash(const struct frame *frame)
{
	return id_map_hash(id_map_hash(id_map_hash(frame->line, frame->function), frame->file),
			   frame->module);
}

static uint64_t hash_of(const struct call_site *site)
{
	const char *const texts[] = {site->call, site->function, site->file, site->module,
				     site->caller};
	/* Sites that read the same should not be told apart by a library's lines. */
	uint64_t hash = site->line + (site->names_library ? frame_hash(&site->library)
							  : id_map_hash(0, site->library.function));

	for (size_t i = 0; i < COUNT_OF(texts); i++)
		hash = id_map_hash(hash, texts[i]);
	return hash;
}

uint16_t call_sites_add(struct call_sites *sites, const struct call_site *site)
{
	sites->numbers.value_size = sizeof(uint16_t);

	uint16_t *number = id_map_add(&sites->numbers, hash_of(site));

	if (!*number && sites->count < CALL_SITES_MAX) {
		sites->each =
			memory_room(sites->each, sites->count, &sites->capacity, sizeof(*site));
		sites->each[sites->count++] = *site;
		*number = (uint16_t)sites->count;
	}
	return *number;
}

void call_sites_put(struct call_sites *sites, uint16_t number, const struct call_site *site)
{
	while (sites->count < number) {
		sites->each =
			memory_room(sites->each, sites->count, &sites->capacity, sizeof(*site));
		sites->each[sites->count++] = (struct call_site){.line = 0};
	}
	sites->each[number - 1] = *site;
}

const struct call_site *call_sites_find(const struct call_sites *sites, unsigned number)
{
	return number && number <= sites->count && *sites->each[number - 1].call
		       ? &sites->each[number - 1]
		       : NULL;
}

void call_sites_free(struct call_sites *sites)
{
	id_map_clear(&sites->numbers);
	free(sites->each);
	*sites = (struct call_sites){0};
}

static struct site_text place_of(const char *function, const char *file, uint32_t line,
				 const char *module)
{
	struct site_text place = {""};
	const char *in = *function ? " in " : "";

	if (*file)
		TEXT_SET(place.text, "%s:%u%s%s", basename(file), line, in, function);
	else
		TEXT_SET(place.text, "%s%s%s", function, *module ? in : "", basename(module));
	return place;
}

struct site_text frame_place(const struct frame *frame)
{
	return place_of(frame->function, frame->file, frame->line, frame->module);
}

struct site_text call_site_place(const struct call_site *site)
{
	return place_of(site->function, site->file, site->line, site->module);
}

struct site_text call_site_describe(const struct call_site *site)
{
	struct site_text place = call_site_place(site);
	struct site_text whole = {""};

	TEXT_SET(whole.text, "%s%s%s", site->call,
		 !*place.text  ? ""
		 : *site->file ? " at "
			       : " from ",
		 place.text);
	if (*site->caller)
		TEXT_APPEND(whole.text, ", called at %s", site->caller);
	if (site->names_library)
		TEXT_APPEND(whole.text, ", through %s", frame_place(&site->library).text);
	return whole;
}
