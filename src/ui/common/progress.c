/* Draws the spinner. */
#include "clgantt/ui/common/view.h"

#include <wchar.h>

wchar_t progress_spinner(const struct view_context *context, const struct canvas *canvas)
{
	const wchar_t *frames = canvas->ascii ? L"|/-\\" : L"⠋⠙⠸⠴⠦⠇";

	return frames[(uint64_t)(context->now_ns / (100 * MS)) % wcslen(frames)];
}

void progress_draw(struct area area, const struct view_context *context)
{
	const struct source *source = context->source;
	const char *doing = source->state == SOURCE_PREPARING && *source->detail
				    ? source->detail
				    : "waiting for the first kernels";
	int x = MAX((area.box.width - text_width(doing) - 2) / 2, 0);

	area_put(area, x, area.box.height / 2, ROLE_TITLE, progress_spinner(context, area.canvas));
	area_text(area, x + 2, area.box.height / 2, ROLE_TEXT, "%s", doing);
}
