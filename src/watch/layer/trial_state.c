/* Opens the memory of a run of `try`. */
#include "clgantt/watch/layer/trial_calls.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>

static struct trial_memory *memory;
static atomic_bool has_looked;

static void open_memory(void)
{
	int kept_errno = errno;
	const char *path = getenv(TRIAL_VARIABLE);
	int file = path ? open(path, O_RDWR | O_CLOEXEC) : -1;
	void *mapped = MAP_FAILED;
	struct stat status;

	if (file >= 0 && fstat(file, &status) == 0 && status.st_size == sizeof(*memory))
		mapped = mmap(NULL, sizeof(*memory), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
	if (file >= 0)
		close(file);
	memory = mapped == MAP_FAILED ? NULL : mapped;
	has_looked = true;
	errno = kept_errno;
}

struct trial_memory *trial_memory(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	if (!has_looked)
		pthread_once(&once, open_memory);
	return memory;
}

bool trial_is_timed(void)
{
	return trial_memory() && memory->is_timed;
}

struct trial_memory *trial_checked(void)
{
	return trial_memory() && !memory->is_timed && !memory->stopped ? memory : NULL;
}
