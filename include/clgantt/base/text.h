/*
 * UTF-8 text. Whatever a user or a driver wrote reaches a terminal through text_next or
 * text_print, which turn control characters and broken bytes into '?'. Writing into a buffer
 * always ends it with a NUL, and cuts what does not fit.
 */
#ifndef CLGANTT_BASE_TEXT_H
#define CLGANTT_BASE_TEXT_H

#include "clgantt/base/common.h"

#include <stdarg.h>
#include <stdio.h>
#include <wchar.h>

#define TEXT_SET(array, ...) text_format(array, sizeof(array), __VA_ARGS__)
#define TEXT_APPEND(array, ...) text_append(array, sizeof(array), __VA_ARGS__)

/* Formats the calling function's own variable arguments. */
#define TEXT_VFORMAT(buffer, size, format)                                                         \
	do {                                                                                       \
		va_list arguments;                                                                 \
		va_start(arguments, format);                                                       \
		vsnprintf(buffer, size, format, arguments);                                        \
		va_end(arguments);                                                                 \
	} while (0)

/* Adopts the user's locale, and returns whether their terminal shows UTF-8. Call it first. */
bool text_start(void);

void text_format(char *buffer, size_t size, const char *format, ...) PRINTF_LIKE(3);
void text_append(char *buffer, size_t size, const char *format, ...) PRINTF_LIKE(3);

/* Appends an item to a comma-separated list. */
void text_list(char *buffer, size_t size, const char *item);

/* Removes the last letter, with all its bytes. */
void text_erase_letter(char *text);
/* Strips white space from both ends, in place. */
char *text_trim(char *text);

/* Whether two names are equal, ignoring case and treating '_' and ' ' as '-'. */
bool text_same_name(const char *a, const char *b);

/* The next printable character, or 0 at the end; moves the cursor past it. */
wchar_t text_next(const char **cursor);

/* The width in terminal columns. */
int text_width(const char *text);

/* The bytes of the first line when wrapped at `width` columns; `rest` is where the next begins. */
size_t text_wrap(const char *text, int width, const char **rest);

/* Prints text safely, keeping its line breaks. */
void text_print(FILE *stream, const char *text);

/* A copy that holds only printable UTF-8. */
void text_clean(char *buffer, size_t size, const char *text);

#endif
