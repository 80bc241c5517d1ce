/* Draws letters, text and frames into a grid, and prints it. */
#include "clgantt/chart/canvas.h"

#include <stdlib.h>
#include <string.h>

static const struct {
	const wchar_t *letters;
	wchar_t ascii;
} stand_ins[] = {
	{L"█▇▉▊▋▌■", L'#'},   {L"▏│┊", L'|'}, {L"▎▍▆▅▒", L'='}, {L"▄▃─–", L'-'}, {L"▂▁", L'_'},
	{L"╭╮╰╯├┤┬┴±", L'+'}, {L"░", L'~'},   {L"▓", L'%'},     {L"·…⡀⣀", L'.'}, {L"⣄⣤⣦", L':'},
	{L"⣶⣷⣿●", L'*'},      {L"µ", L'u'},   {L"×", L'x'},     {L"▲↑", L'^'},   {L"▼↓", L'v'},
	{L"▶→↳", L'>'},       {L"←≤", L'<'},  {L"○", L'o'},     {L"◆", L'@'},    {L"▚", L'/'},
	{L"≈", L'?'},
};

static wchar_t in_ascii(wchar_t letter)
{
	if (letter < 0x80)
		return letter;
	for (size_t i = 0; i < COUNT_OF(stand_ins); i++)
		if (wcschr(stand_ins[i].letters, letter))
			return stand_ins[i].ascii;
	return L'?';
}

struct area canvas_reset(struct canvas *canvas, int width, int height)
{
	size_t row = (size_t)width;

	if (!canvas->glyphs || width != canvas->width || height != canvas->height)
		canvas->glyphs = memory_resize(canvas->glyphs, row * (size_t)height + 1,
					       sizeof(struct glyph));
	canvas->width = width;
	canvas->height = height;
	for (size_t x = 0; height && x < row; x++)
		canvas->glyphs[x] = (struct glyph){L' ', ROLE_TEXT};
	for (size_t y = 1; y < (size_t)height; y++)
		memcpy(canvas->glyphs + y * row, canvas->glyphs, row * sizeof(struct glyph));
	return (struct area){canvas, {0, 0, width, height}};
}

void canvas_free(struct canvas *canvas)
{
	free(canvas->glyphs);
	canvas->glyphs = NULL;
}

bool look_has_colour(void)
{
	const char *refusal = getenv("NO_COLOR");

	return !refusal || !*refusal;
}

struct style look_style(const struct theme *theme, unsigned look)
{
	struct style style = theme_style(theme, look & LOOK_ROLE);

	style.attributes |= look >> 8;
	return style;
}

static void print_style(struct style style, FILE *stream)
{
	static const char *const codes[] = {";1", ";2", ";7", ";4"};

	fputs("\033[0", stream);
	for (size_t bit = 0; bit < COUNT_OF(codes); bit++)
		fputs((style.attributes & 1U << bit) ? codes[bit] : "", stream);
	if (style.ink.rich != COLOUR_DEFAULT)
		fprintf(stream, ";38;5;%d", style.ink.rich);
	if (style.paper.rich != COLOUR_DEFAULT)
		fprintf(stream, ";48;5;%d", style.paper.rich);
	fputc('m', stream);
}

void canvas_print(const struct canvas *canvas, int rows, const struct theme *theme, FILE *stream)
{
	for (int y = 0; y < MIN(rows, canvas->height); y++) {
		const struct glyph *row = &canvas->glyphs[(size_t)y * (size_t)canvas->width];
		int end = canvas->width;

		while (end && row[end - 1].letter == L' ' &&
		       !(theme && row[end - 1].look & LOOK_REVERSE))
			end--;
		for (int x = 0; x < end; x++) {
			if (theme && (!x || row[x].look != row[x - 1].look))
				print_style(look_style(theme, row[x].look), stream);
			if (row[x].letter)
				fprintf(stream, "%lc", (wint_t)row[x].letter);
		}
		fputs(theme ? "\033[K\033[0m\n" : "\n", stream);
	}
}

struct area area_part(struct area area, int x, int y, int width, int height)
{
	struct box box = area.box;

	x = CLAMP(x, 0, box.width);
	y = CLAMP(y, 0, box.height);
	area.box = (struct box){box.x + x, box.y + y, CLAMP(width, 0, box.width - x),
				CLAMP(height, 0, box.height - y)};
	return area;
}

static int letter_width(struct area area, wchar_t letter)
{
	return letter < 0x80 ? 1 : CLAMP(wcwidth(letter), 0, area.canvas->ascii ? 1 : 2);
}

void area_put(struct area area, int x, int y, unsigned look, wchar_t letter)
{
	const struct canvas *canvas = area.canvas;
	int width = letter_width(area, letter);

	if (!width || x < 0 || y < 0 || x + width > area.box.width || y >= area.box.height)
		return;

	struct glyph *glyph = &canvas->glyphs[(size_t)(area.box.y + y) * (size_t)canvas->width +
					      (size_t)(area.box.x + x)];

	/* Half of a wide letter cannot stay. */
	if (!glyph->letter)
		glyph[-1].letter = L' ';
	if (area.box.x + x + width < canvas->width && !glyph[width].letter)
		glyph[width].letter = L' ';
	glyph[width - 1] = (struct glyph){0, look};
	*glyph = (struct glyph){canvas->ascii ? in_ascii(letter) : letter, look};
}

void area_fill(struct area area, unsigned look, wchar_t letter)
{
	for (int y = 0; y < area.box.height; y++)
		for (int x = 0; x < area.box.width; x++)
			area_put(area, x, y, look, letter);
}

int area_text(struct area area, int x, int y, unsigned look, const char *format, ...)
{
	char text[2048];
	int start = x;

	TEXT_VFORMAT(text, sizeof(text), format);
	for (const char *cursor = text; *cursor;) {
		wchar_t letter = text_next(&cursor);

		area_put(area, x, y, look, letter);
		x += letter_width(area, letter);
	}
	if (x > area.box.width && start < area.box.width - 1)
		area_put(area, area.box.width - 1, y, look, L'…');
	return x;
}

int area_text_before(struct area area, int end, int y, unsigned look, const char *text)
{
	int x = end - text_width(text);

	area_text(area, x, y, look, "%s", text);
	return x;
}

int area_paragraph(struct area area, int x, int y, unsigned look, const char *text)
{
	while (*text) {
		const char *line = text;
		size_t length = text_wrap(line, area.box.width - x, &text);

		area_text(area, x, y++, look, "%.*s", (int)length, line);
	}
	return y;
}

void area_rule(struct area area, int y, wchar_t left, wchar_t right)
{
	for (int x = 0; x < area.box.width; x++)
		area_put(area, x, y, ROLE_FRAME, L'─');
	area_put(area, 0, y, ROLE_FRAME, left);
	area_put(area, area.box.width - 1, y, ROLE_FRAME, right);
}

struct area area_frame(struct area area)
{
	struct area inside = area_part(area, 1, 1, area.box.width - 2, area.box.height - 2);

	area_fill(area, ROLE_FRAME, L'│');
	area_fill(inside, ROLE_TEXT, L' ');
	area_rule(area, area.box.height - 1, L'╰', L'╯');
	area_rule(area, 0, L'╭', L'╮');
	return inside;
}

int area_entry(struct area area, int y, unsigned look, const char *term, int indent,
	       const char *text)
{
	area_text(area, 0, y, look, "%s", term);
	return area_paragraph(area, indent, y, ROLE_TEXT, text);
}
