/* The functions below the layer. entry.c fills them in, and nearly every other file calls them. */
#include "clgantt/watch/layer/layer.h"

cl_icd_dispatch below;
