/* Finds out whether a process still lives, and copies text from its shared memory. */
#include "clgantt/watch/watched_process.h"

#include "clgantt/base/clock.h"
#include "clgantt/base/text.h"
#include "clgantt/watch/viewer_socket.h"

#include <errno.h>
#include <glob.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>

/* Reading a process's list of mappings slows it, so that is done only this often. */
#define ALIVE_FOR_NS (250 * MS)

enum listing { LISTED, NOT_LISTED, THREAD_ENDED };

/* If reading the list is forbidden, the process is still there, so that counts as listed. */
static enum listing find_mapping(const char *path, const char *inode)
{
	FILE *maps = fopen(path, "re");
	enum listing listing = THREAD_ENDED;
	char text[256];

	if (!maps)
		return errno == ENOENT || errno == ESRCH ? THREAD_ENDED : LISTED;
	while (listing != LISTED && fgets(text, sizeof(text), maps))
		listing =
			strstr(text, "memfd:clgantt") && strstr(text, inode) ? LISTED : NOT_LISTED;
	if (ferror(maps))
		listing = THREAD_ENDED;
	fclose(maps);
	return listing;
}

/*
 * /proc/PID/task has two links, and one more for each thread. The main thread is among those even
 * after it has ended, until the process is reaped.
 */
static bool has_other_threads(const struct watched_process *process)
{
	char path[64];
	struct stat tasks;

	TEXT_SET(path, "/proc/%d/task", (int)process->id);
	return stat(path, &tasks) == 0 && tasks.st_nlink > 3;
}

/*
 * Any living thread's list of mappings will do. If all the threads that were found have ended, they
 * may have started others meanwhile, so the threads are counted again.
 */
static bool maps_its_memory(const struct watched_process *process)
{
	char pattern[64];
	char inode[32];
	glob_t lists = {0};
	enum listing listing = THREAD_ENDED;

	TEXT_SET(pattern, "/proc/%d/task/*/maps", (int)process->id);
	TEXT_SET(inode, " %ju ", (uintmax_t)process->inode);
	glob(pattern, GLOB_NOSORT, NULL, &lists);
	for (size_t i = 0; i < lists.gl_pathc && listing == THREAD_ENDED; i++)
		listing = find_mapping(lists.gl_pathv[i], inode);
	globfree(&lists);
	return listing == THREAD_ENDED ? has_other_threads(process) : listing == LISTED;
}

bool process_has_ended(struct watched_process *process)
{
	if (!viewer_socket_has_hung_up(process->socket) ||
	    clock_now_ns() - process->seen_alive_ns < ALIVE_FOR_NS)
		return false;
	process->seen_alive_ns = clock_now_ns();
	return !maps_its_memory(process);
}

void process_free(struct watched_process *process)
{
	if (process->shared)
		munmap(process->shared, sizeof(*process->shared));
	close(process->socket);
	free(process);
}

void shared_text_copy(char *buffer, size_t size, const char *text, size_t room)
{
	char raw[SHARED_NAME_SIZE + 1] = "";

	memcpy(raw, text, MIN(room, SHARED_NAME_SIZE));
	text_clean(buffer, size, text_trim(raw));
}

void process_name(const struct watched_process *process, unsigned number, char *name, size_t size)
{
	shared_text_copy(name, size, process->shared->names[number % SHARED_NAMES],
			 SHARED_NAME_SIZE);
}
