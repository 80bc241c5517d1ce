/* Bounded string formatting, and measuring, wrapping and sanitising UTF-8 for a terminal. */
#include "clgantt/base/text.h"

#include <ctype.h>
#include <langinfo.h>
#include <limits.h>
#include <locale.h>
#include <string.h>
#include <wctype.h>

bool text_start(void)
{
	if (setlocale(LC_CTYPE, "") && strcmp(nl_langinfo(CODESET), "UTF-8") == 0)
		return true;
	/* Files and sources are UTF-8 whatever the terminal is. */
	setlocale(LC_CTYPE, "C.UTF-8");
	return false;
}

void text_format(char *buffer, size_t size, const char *format, ...)
{
	TEXT_VFORMAT(buffer, size, format);
}

void text_append(char *buffer, size_t size, const char *format, ...)
{
	size_t used = strlen(buffer);

	TEXT_VFORMAT(buffer + used, size - used, format);
}

void text_list(char *buffer, size_t size, const char *item)
{
	text_append(buffer, size, "%s%s", *buffer ? ", " : "", item);
}

void text_erase_letter(char *text)
{
	size_t length = strlen(text);

	while (length && (text[--length] & 0xc0) == 0x80)
		;
	text[length] = '\0';
}

char *text_trim(char *text)
{
	size_t length = strlen(text);

	while (length && isspace((unsigned char)text[length - 1]))
		text[--length] = '\0';
	while (isspace((unsigned char)*text))
		text++;
	return text;
}

static int fold(char letter)
{
	return letter == '_' || letter == ' ' ? '-' : tolower((unsigned char)letter);
}

bool text_same_name(const char *a, const char *b)
{
	while (*a && fold(*a) == fold(*b)) {
		a++;
		b++;
	}
	return !*a && !*b;
}

/* Unicode's bidirectional controls, which would reorder the text around them. */
static bool sets_direction(wchar_t letter)
{
	return (letter >= 0x202a && letter <= 0x202e) || (letter >= 0x2066 && letter <= 0x2069);
}

wchar_t text_next(const char **cursor)
{
	mbstate_t state = {0};
	wchar_t letter = 0;
	size_t length = mbrtowc(&letter, *cursor, MB_LEN_MAX, &state);

	if (length == 0)
		return 0;
	if (length > MB_LEN_MAX) {
		++*cursor;
		return L'?';
	}
	*cursor += length;
	if (letter == L'\t')
		return L' ';
	return iswprint((wint_t)letter) && !sets_direction(letter) ? letter : L'?';
}

int text_width(const char *text)
{
	int width = 0;

	while (*text)
		width += wcwidth(text_next(&text));
	return width;
}

size_t text_wrap(const char *text, int width, const char **rest)
{
	const char *end = text;
	const char *space = NULL;

	for (int used = 0; *end && *end != '\n';) {
		const char *next = end;

		if (*end == ' ')
			space = end;
		used += wcwidth(text_next(&next));
		if (used > width && end > text) {
			end = space ? space : end;
			break;
		}
		end = next;
	}
	*rest = *end == ' ' || *end == '\n' ? end + 1 : end;
	return (size_t)(end - text);
}

void text_print(FILE *stream, const char *text)
{
	while (*text) {
		if (*text == '\n')
			fputc(*text++, stream);
		else
			fprintf(stream, "%lc", (wint_t)text_next(&text));
	}
}

void text_clean(char *buffer, size_t size, const char *text)
{
	size_t used = 0;

	while (*text) {
		char bytes[MB_LEN_MAX];
		mbstate_t state = {0};
		size_t length = wcrtomb(bytes, text_next(&text), &state);

		if (length >= size - used)
			break;
		memcpy(buffer + used, bytes, length);
		used += length;
	}
	buffer[used] = '\0';
}
