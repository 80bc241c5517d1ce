/* The events of a Chrome trace, one at a time, even from a file that is cut short. */
#ifndef CLGANTT_FORMATS_CHROME_EVENTS_H
#define CLGANTT_FORMATS_CHROME_EVENTS_H

#include "clgantt/base/units.h"
#include "clgantt/formats/loaded_trace.h"
#include "clgantt/formats/text_file.h"

#include <jansson.h>

/* Whether the input's first bytes are those of a Chrome trace. Call text_file_start first. */
bool chrome_recognises(const struct text_file *input);

/* Every number in the event is a string, as it was written: a double would lose digits. */
typedef bool chrome_event_taker(void *context, const json_t *event, struct error *error);

/* A failure of `take` gets the event's line. `loaded` is for notes. */
bool chrome_events_read(struct text_file *input, struct loaded_trace *loaded,
			chrome_event_taker *take, void *context, struct error *error);

/* "" if there is none. */
const char *chrome_text(const json_t *object, const char *key);
/* A pid, a tid or an id, spelt the same however it was written. `room` may hold the text. */
const char *chrome_id(const json_t *object, const char *key, struct label *room);
/* A number of units of `unit_ns`, in nanoseconds; NO_TIME if it is missing or beyond `most_ns`. */
int64_t chrome_time(const json_t *object, const char *key, int64_t unit_ns, int64_t most_ns);

/* The `args` of clgantt's own exports. The writer puts a comma before each member. */

/* The category of an exported slice that only marks where untimed commands ran. */
#define CHROME_STRETCH "untimed-stretch"

void chrome_args_write(const struct command *command, struct id_list waits, FILE *stream);
/* The command must have its kind already, and the event's span as its START and END. */
void chrome_args_read(const json_t *args, struct command *command, struct loaded_trace *loaded);

/* The caller frees it. */
json_t *chrome_args_of_segment(const struct segment *segment, const struct health *health,
			       bool complete);
bool chrome_args_read_segment(const json_t *args, struct loaded_trace *loaded, uint32_t number,
			      struct error *error);

#endif
