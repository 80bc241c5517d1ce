/* A slice that encloses others on its track, such as a frame round its kernels, is no command. */
#ifndef CLGANTT_FORMATS_CHROME_GROUPS_H
#define CLGANTT_FORMATS_CHROME_GROUPS_H

#include "clgantt/formats/chrome/chrome_slices.h"

/* Sets `is_group` on the chosen tracks, and returns on how many slices. */
uint64_t chrome_groups_mark(struct chrome_slices *slices);

#endif
