/* A closed archive in the formats of other tools. */
#ifndef CLGANTT_REPORT_EXPORT_H
#define CLGANTT_REPORT_EXPORT_H

#include "clgantt/analysis/archive.h"

/* Chrome's trace JSON, for Perfetto: a process for each device, and a track for each sub-lane. */
void export_chrome(const struct archive *archive, FILE *stream);

/* A chart for slides: a panel for each segment. */
void export_svg(const struct archive *archive, FILE *stream);

#endif
