/* A column called Queue holds either the queues or the QUEUED times. */
#ifndef CLGANTT_FORMATS_QUEUE_COLUMN_H
#define CLGANTT_FORMATS_QUEUE_COLUMN_H

#include "clgantt/formats/loaded_trace.h"
#include "clgantt/formats/table/table_layout.h"
#include "clgantt/formats/text_file.h"

/*
 * Looks at the rows that follow a header, without taking them, and changes the layout if they hold
 * times. Fails where they could be either.
 */
bool queue_column_settle(const struct text_file *input, struct table_layout *layout,
			 struct loaded_trace *loaded, struct error *error);

/* Whether a number called "queue" is of a size with the START beside it, and not after it. */
bool queue_number_is_time(uint64_t number, uint64_t start);

#endif
