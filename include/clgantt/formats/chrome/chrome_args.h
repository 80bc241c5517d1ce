/* What clgantt's own Chrome traces say beyond a name and a span, for the export and the reader. */
#ifndef CLGANTT_FORMATS_CHROME_ARGS_H
#define CLGANTT_FORMATS_CHROME_ARGS_H

#include "clgantt/formats/chrome/chrome_events.h"

/* Each member with a comma before it. */
void chrome_args_write(const struct command *command, struct id_list waits, FILE *stream);
/* The command has its kind, and the event's span as the driver's. */
void chrome_args_read(const json_t *args, struct command *command, struct loaded_trace *loaded);

/* The caller frees it. */
json_t *chrome_args_of_segment(const struct segment *segment, const struct health *health,
			       bool complete);
bool chrome_args_read_segment(const json_t *args, struct loaded_trace *loaded, uint32_t index,
			      struct error *error);

#endif
