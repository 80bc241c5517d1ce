/* Follows which segment a table's rows belong to. */
#include "clgantt/formats/table/table.h"

#include "clgantt/base/text.h"
#include "clgantt/base/units.h"

#include <string.h>

struct loaded_segment *table_segments_current(const struct table_segments *segments)
{
	return &segments->loaded->segments[segments->current];
}

bool table_segments_begin(struct table_segments *segments, bool same_device, struct error *error)
{
	struct loaded_trace *loaded = segments->loaded;

	if (!loaded_trace_add_segment(loaded, same_device ? table_segments_current(segments) : NULL,
				      error))
		return false;
	segments->current = loaded->segment_count - 1;
	segments->rows_before = loaded->count;
	segments->found_count = 0;
	return true;
}

bool table_segments_has_rows(const struct table_segments *segments)
{
	return segments->loaded->count > segments->rows_before;
}

void table_segments_begin_recording(struct table_segments *segments)
{
	segments->recordings++;
	memset(segments->labels, 0, segments->loaded->segment_count * sizeof(segments->labels[0]));
}

bool table_segments_select(struct table_segments *segments, const char *value, struct error *error)
{
	int64_t label = 0;

	if (!units_parse_count(value, 1, UINT32_MAX, &label, error))
		return error_within(error, "segment");
	for (size_t i = segments->loaded->segment_count; i--;)
		if (segments->labels[i] == label) {
			segments->current = i;
			return true;
		}
	if ((table_segments_has_rows(segments) || segments->labels[segments->current]) &&
	    !table_segments_begin(segments, false, error))
		return false;
	segments->labels[segments->current] = (uint32_t)label;
	table_segments_current(segments)->recording = segments->recordings;
	return true;
}

static bool is_device(const struct loaded_segment *entry, const char *name)
{
	return strcmp(entry->segment.device.id, name) == 0 ||
	       strcmp(entry->segment.device.name, name) == 0;
}

uint32_t table_segments_find(struct table_segments *segments, const char *text, struct error *error)
{
	struct loaded_trace *loaded = segments->loaded;
	char name[sizeof(loaded->segments->segment.device.name)];

	if (!*text || is_device(table_segments_current(segments), text))
		return (uint32_t)segments->current + 1;
	text_clean(name, sizeof(name), text);
	for (unsigned i = 0; i < segments->found_count; i++)
		if (is_device(&loaded->segments[segments->found[i]], name))
			return segments->found[i] + 1;
	for (uint32_t index = (uint32_t)loaded->segment_count; index--;)
		if (is_device(&loaded->segments[index], name)) {
			if (segments->found_count < COUNT_OF(segments->found))
				segments->found[segments->found_count++] = index;
			return index + 1;
		}
	if ((table_segments_has_rows(segments) ||
	     *table_segments_current(segments)->segment.device.id) &&
	    !table_segments_begin(segments, false, error))
		return 0;

	struct device_facts *device = &table_segments_current(segments)->segment.device;

	if (*device->name && strlen(name) < sizeof(device->id))
		TEXT_SET(device->id, "%s", name);
	else
		TEXT_SET(device->name, "%s", name);
	return (uint32_t)segments->current + 1;
}
