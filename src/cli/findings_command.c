/* clgantt findings: what each finding means, and its cure. */
#include "clgantt/cli/subcommands.h"

#include "clgantt/chart/canvas.h"

enum { WIDTH = 80, ROWS_EACH = 32, INDENT = 10 };

bool findings_command(struct invocation *call, struct error *error)
{
	struct canvas canvas = {.ascii = true, .plain = true};

	for (unsigned number = 0; finding_kind_at(number); number++) {
		const struct finding_kind *kind = finding_kind_at(number);
		struct area area = canvas_reset(&canvas, WIDTH, ROWS_EACH);
		int y = area_paragraph(area, 0, number > 0, ROLE_TEXT, kind->id);

		y = area_entry(area, y, ROLE_TEXT, "  sign:", INDENT, kind->sign);
		y = area_entry(area, y, ROLE_TEXT, "  cure:", INDENT, kind->advice);
		if (kind->example)
			y = area_entry(area, y, ROLE_TEXT, "  see it:", INDENT, kind->example);
		canvas_print(&canvas, y, NULL, call->out);
	}
	canvas_free(&canvas);
	return true;
}
