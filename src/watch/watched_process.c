/* Reads what a process is doing: whether it lives, its processor time, its names and its stacks. */
#include "clgantt/watch/watched_process.h"

#include "clgantt/base/clock.h"
#include "clgantt/base/text.h"

#include <errno.h>
#include <glob.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <time.h>

/* Reading a process's list of mappings slows it, so that is done only this often. */
#define ALIVE_FOR_NS (250 * MS)

enum listing { LISTED, NOT_LISTED, THREAD_ENDED };

/* A list that may not be read is that of a process which is still there. */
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

/* The folder has two links, and one for each thread. The main thread counts until it is reaped. */
static bool has_other_threads(const struct watched_process *process)
{
	char path[64];
	struct stat tasks;

	TEXT_SET(path, "/proc/%d/task", (int)process->id);
	return stat(path, &tasks) == 0 && tasks.st_nlink > 3;
}

/* Any living thread can tell. Those that have ended may have started others meanwhile. */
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

uint16_t process_site(struct watched_process *process, unsigned stack, struct symbols *symbols,
		      struct trace *trace)
{
	if (!stack || stack >= SHARED_STACKS)
		return 0;
	if (process->sites[stack])
		return (uint16_t)(process->sites[stack] - 1);

	struct whole_stack captured;
	struct resolved_stack resolved;
	struct call_site site = {""};

	shared_copy_stack(process->shared, stack, &captured);
	process_name(process, process->shared->stacks[stack].call, site.call, sizeof(site.call));
	symbols_resolve(symbols, &captured, &resolved);
	own_line_choose(&resolved, &site);
	process->stacks[stack] = call_stacks_add(&trace->stacks, resolved.frames, resolved.depth);
	process->sites[stack] = (uint16_t)(call_sites_add(&trace->sites, &site) + 1);
	if (process->sites[stack] == 1)
		trace_caveat(trace,
			     "the program has more than %d call sites; the others go unnamed",
			     CALL_SITES_MAX);
	return (uint16_t)(process->sites[stack] - 1);
}

void process_take_detail(struct watched_process *process, struct shared_record *record,
			 struct trace *trace)
{
	union command_detail *detail = &record->detail;

	if (record->kind == COMMAND_KERNEL) {
		unsigned own = detail->shape % SHARED_SHAPES;

		if (own && !process->shapes[own]) {
			struct launch_shape shape = process->shared->shapes[own];

			process->shapes[own] = launch_shapes_add(&trace->shapes, &shape);
		}
		*detail = (union command_detail){0};
		detail->shape = process->shapes[own];
	} else if (record->kind == COMMAND_SETUP && detail->storage) {
		detail->storage = process_object(process, detail->storage);
	} else if (record->kind != COMMAND_TRANSFER) {
		*detail = (union command_detail){0};
	}
}

/* What it has used since the last call. That is nothing the first time, and once it has ended. */
static int64_t newly_used_ns(struct watched_process *process)
{
	int64_t before_ns = process->processor_ns;
	struct timespec used;
	clockid_t clock = 0;

	if (clock_getcpuclockid(process->id, &clock) != 0 || clock_gettime(clock, &used) != 0)
		return 0;
	process->processor_ns = used.tv_sec * SECOND + used.tv_nsec;
	return before_ns ? process->processor_ns - before_ns : 0;
}

double other_load_measure(struct other_load *load, struct watched_process *const *processes,
			  unsigned count)
{
	int64_t sampled_ns = load->load.sampled_ns;

	for (unsigned i = 0; i < count; i++)
		load->watched_ns += newly_used_ns(processes[i]);

	double cores =
		count ? cpu_load_measure(&load->load, clock_now_ns(), load->watched_ns, true) : 0;

	if (sampled_ns && sampled_ns != load->load.sampled_ns) {
		load->sum += cores;
		load->samples++;
	}
	cores = load->sum / MAX(load->samples, 1);
	return cores >= OTHER_CORES_LEAST ? round(10 * cores) / 10 : 0;
}
