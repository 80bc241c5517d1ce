/* Closes descriptors without glibc's closefrom, which musl lacks. */
#include "clgantt/base/descriptors.h"

#include <sys/syscall.h>
#include <unistd.h>

void descriptors_close_from(int first)
{
#ifdef SYS_close_range
	if (syscall(SYS_close_range, first, ~0U, 0) == 0)
		return;
#endif
	/* Linux has close_range from 5.9 on, and many boards and phones run an older one. */
	for (long descriptor = first, end = sysconf(_SC_OPEN_MAX); descriptor < end; descriptor++)
		close((int)descriptor);
}
