/* A set of names, numbered in the order in which they were added. Zeroed, it is empty. */
#ifndef CLGANTT_BASE_NAMES_H
#define CLGANTT_BASE_NAMES_H

#include "clgantt/base/common.h"

/* A longer name is cut, and ends in a hash of the whole so that it stays distinct. */
enum { NAMES_MAX = 16384, NAME_BYTES_MAX = 240 };

struct names {
	char **texts;
	size_t count, capacity;
	uint16_t *slots; /* a hash table of each name's number plus 1; 0 is free */
};

/* The same text always gets the same number; -1 if there is no room for a new one. */
int names_add(struct names *names, const char *text);

/* The number of a text as another set holds it; -1 if this one lacks it. */
int names_find(const struct names *names, const char *text);
/* Nothing may be added to the copy, or found in it. */
void names_copy(struct names *copy, const struct names *names);
void names_free(struct names *names);

#endif
