/* Finds kernels by name, and long gaps, and moves the viewport there. */
#ifndef CLGANTT_UI_SEARCH_H
#define CLGANTT_UI_SEARCH_H

#include "clgantt/ui/common/view_context.h"

/* Zeroed, it is new. */
struct search {
	bool asking; /* for a name; until it has one, search_type gets every key */
	char name[64];
	bool has_visited_gap;
};

/* Each returns whether it has moved the viewport to something that it found. */
bool search_type(struct search *search, struct view_context *context, int key);
bool search_next_match(const struct search *search, struct view_context *context, int direction);
bool search_next_gap(struct search *search, struct view_context *context, int direction);

#endif
