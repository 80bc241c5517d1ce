/* The Sites view: what each line of a watched program costs. */
#include "clgantt/ui/common/table_page.h"

static void fill(void *state, struct view_context *context)
{
	if (context->measured.valid)
		table_page_fill(state, site_table(&context->measured.result));
}

static void draw(void *state, struct view_context *context, struct area area)
{
	const struct result *result = &context->measured.result;
	const struct memory_figures *memory = &result->run.memory;
	char note[128] = "";

	if (!result->run.by_site.site_count)
		TEXT_SET(note, "No call with a known site was made in this time.");
	else if (memory->known)
		TEXT_SET(note, "Peak of memory objects: %s.", units_bytes(memory->peak_bytes).text);
	fill(state, context);
	table_page_draw(state, area, note);
}

static bool suits(const struct source *source)
{
	return source->state != SOURCE_ENDED || source->trace.sites.count;
}

const struct view sites_view = {"Sites",
				IN_WATCH | IN_FILE,
				sizeof(struct table_page),
				.is_text = true,
				.needs_room = true,
				.suits = suits,
				.open = fill,
				.draw = draw,
				.key = table_page_key,
				.click = table_page_click,
				.free = table_page_free};
