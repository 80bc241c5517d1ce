/*
 * The program and its shared libraries. The dynamic linker holds a lock while a library's
 * constructors and destructors run, and those may wait for a thread that calls OpenCL, so nothing
 * here uses dladdr, dlopen or dlsym.
 */
#include "clgantt/watch/layer/layer.h"

#include <dlfcn.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>

enum { PERMANENT_MAX = 256 };

// NOLINTNEXTLINE(bugprone-reserved-identifier)
int __cxa_atexit(void (*function)(void *), void *data, const void *library);

static struct {
	pthread_mutex_t lock; /* for numbering */
	_Atomic uint16_t count;
	uint64_t name_hashes[SHARED_MODULES];
} numbered = {PTHREAD_MUTEX_INITIALIZER};

/* The load addresses of those that the process started with, which are never unloaded. */
static uintptr_t permanent[PERMANENT_MAX];
static size_t permanent_count;

static void forget_modules(void)
{
	numbered.count = 0;
	pthread_mutex_init(&numbered.lock, NULL);
}

ON_FORK(forget_modules)

/* Whatever dlopen has added comes after the dynamic linker in the list. */
static int list_permanent(struct dl_phdr_info *module, size_t size, void *unused)
{
	permanent[permanent_count++] = module->dlpi_addr;
	return !getauxval(AT_BASE) || module->dlpi_addr == getauxval(AT_BASE) ||
	       permanent_count == PERMANENT_MAX;
}

__attribute__((constructor)) static void find_permanent(void)
{
	dl_iterate_phdr(list_permanent, NULL);
}

struct module_search {
	const void *address;
	struct dl_phdr_info found;
};

static int holds_address(struct dl_phdr_info *module, size_t size, void *context)
{
	struct module_search *search = context;

	for (const ElfW(Phdr) *part = module->dlpi_phdr;
	     part < module->dlpi_phdr + module->dlpi_phnum; part++)
		if (part->p_type == PT_LOAD &&
		    (uintptr_t)search->address - module->dlpi_addr - part->p_vaddr <
			    part->p_memsz) {
			memcpy(&search->found, module, MIN(size, sizeof(*module)));
			return true;
		}
	return false;
}

struct module modules_find(const void *address)
{
#ifdef DLFO_EH_SEGMENT_TYPE /* glibc 2.35 can do it without any lock */
	struct dl_find_object found;

	if (_dl_find_object((void *)address, &found) != 0)
		return (struct module){0};

	struct module module = {found.dlfo_link_map->l_name, found.dlfo_link_map->l_addr};
#else
	struct module_search search = {address};

	if (!dl_iterate_phdr(holds_address, &search))
		return (struct module){0};

	struct module module = {search.found.dlpi_name, search.found.dlpi_addr};
#endif
	for (size_t i = 0; i < permanent_count && !module.is_permanent; i++)
		module.is_permanent = permanent[i] == module.load_address;
	return module;
}

/* The viewer has another working folder. A path that does not fit is left empty. */
static void write_path(char path[SHARED_PATH_SIZE], const char *name)
{
	size_t length = 0;

	if (!*name && readlink("/proc/self/exe", path, SHARED_PATH_SIZE - 1) > 0)
		return;
	if (*name != '/' && getcwd(path, SHARED_PATH_SIZE - 1)) {
		length = strlen(path);
		path[length++] = '/';
	}
	if (!*name || !memccpy(path + length, name, '\0', SHARED_PATH_SIZE - length))
		*path = '\0';
}

static uint16_t number_of(uint64_t hash)
{
	uint16_t number = numbered.count;

	while (number && numbered.name_hashes[number] != hash)
		number--;
	return number;
}

uint16_t modules_number(struct shared_memory *shared, const char *name)
{
	uint64_t hash = hash_bytes(1, name, strlen(name));
	uint16_t number = number_of(hash);

	if (number)
		return number;
	pthread_mutex_lock(&numbered.lock);
	if (!(number = number_of(hash)) && numbered.count + 1 < SHARED_MODULES) {
		number = (uint16_t)(numbered.count + 1);
		write_path(shared->modules[number], name);
		numbered.name_hashes[number] = hash;
		numbered.count = number;
	}
	pthread_mutex_unlock(&numbered.lock);
	if (!number)
		connection_note_full(FULL_MODULES);
	return number;
}

static atomic_bool exiting;

static void note_exit(void)
{
	exiting = true;
}

static void run_unless_exiting(void *hook)
{
	if (!exiting)
		((const struct unload_hook *)hook)->run();
}

/*
 * As a library is unloaded, it runs the exit functions that were registered under its handle. By
 * the C++ ABI that handle is a word in the library's data which holds its own address.
 */
void modules_on_unload(const void *address, const struct unload_hook *hook)
{
	struct module_search search = {address};

	if (modules_find(address).is_permanent || !dl_iterate_phdr(holds_address, &search))
		return;
	for (const ElfW(Phdr) *part = search.found.dlpi_phdr;
	     part < search.found.dlpi_phdr + search.found.dlpi_phnum; part++) {
		uintptr_t start = search.found.dlpi_addr + part->p_vaddr;
		// NOLINTNEXTLINE(performance-no-int-to-ptr): ELF gives addresses as numbers
		void *const *words = (void *const *)(start - start % sizeof(void *));
		bool is_data = part->p_type == PT_LOAD && part->p_flags & PF_W;

		for (size_t i = 0; is_data && i < part->p_filesz / sizeof(void *) + 1; i++)
			if ((uintptr_t)&words[i + 1] <= start + part->p_filesz &&
			    words[i] == &words[i])
				__cxa_atexit(run_unless_exiting, (void *)hook, &words[i]);
	}
	/* exit() runs them too, the latest first. */
	atexit(note_exit);
}
