/* Progress on standard error: on a terminal one line that is rewritten, in a log a line a step. */
#ifndef CLGANTT_CLI_PROGRESS_LINE_H
#define CLGANTT_CLI_PROGRESS_LINE_H

#include "clgantt/base/common.h"

/* `bar` comes first. `left_ns` may be NO_TIME. */
void progress_show(const char *bar, unsigned done, unsigned steps, int64_t left_ns,
		   const char *doing);
void progress_erase(void);
bool progress_is_on_terminal(void);

#endif
