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
	uint16_t function_count; /* of those */
	uint64_t hashes[SHARED_MODULES];
} numbered = {PTHREAD_MUTEX_INITIALIZER};

/* The load addresses of those that the process started with, which are never unloaded. */
static uintptr_t permanent[PERMANENT_MAX];
static size_t permanent_count;

static void forget_modules(void)
{
	numbered.count = numbered.function_count = 0;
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

/* Linkers put the headers and the notes in the first page, which is sure to be readable. */
static uint64_t build_id_at(uintptr_t start)
{
	enum { FIRST_PAGE = 4096, NAME_BYTES = sizeof(ELF_NOTE_GNU) };
	// NOLINTNEXTLINE(performance-no-int-to-ptr): ELF gives addresses as numbers
	const ElfW(Ehdr) *header = (const void *)start;
	const ElfW(Phdr) *parts = (const void *)(header + 1);
	uint64_t id = 0;

	if (memcmp(header->e_ident, ELFMAG, SELFMAG) != 0 || header->e_phoff != sizeof(*header) ||
	    sizeof(*header) + header->e_phnum * sizeof(*parts) > FIRST_PAGE)
		return 0;
	for (const ElfW(Phdr) *part = parts; part < parts + header->e_phnum; part++) {
		size_t end = MIN(part->p_offset + part->p_filesz, FIRST_PAGE);

		for (size_t at = part->p_offset;
		     part->p_type == PT_NOTE && !id &&
		     at + sizeof(ElfW(Nhdr)) + NAME_BYTES + sizeof(id) <= end;) {
			const ElfW(Nhdr) *note = (const void *)((const char *)header + at);

			if (note->n_type == NT_GNU_BUILD_ID && note->n_descsz >= sizeof(id) &&
			    memcmp(note + 1, ELF_NOTE_GNU, NAME_BYTES) == 0)
				memcpy(&id, (const char *)(note + 1) + NAME_BYTES, sizeof(id));
			at += sizeof(*note) + (note->n_namesz + 3UL) / 4 * 4 +
			      (note->n_descsz + 3UL) / 4 * 4;
		}
	}
	return id;
}

static bool locate(const void *address, struct module *module)
{
#ifdef DLFO_EH_SEGMENT_TYPE /* glibc 2.35 can do it without any lock */
	struct dl_find_object found;

	if (_dl_find_object((void *)address, &found) != 0)
		return false;
	*module = (struct module){found.dlfo_link_map->l_name, found.dlfo_link_map->l_addr,
				  (uintptr_t)found.dlfo_map_start,
				  (uintptr_t)found.dlfo_map_end - (uintptr_t)found.dlfo_map_start,
				  .identity = (uintptr_t)found.dlfo_eh_frame};
#else
	struct module_search search = {address};

	if (!dl_iterate_phdr(holds_address, &search))
		return false;
	*module = (struct module){search.found.dlpi_name, search.found.dlpi_addr};
	for (const ElfW(Phdr) *part = search.found.dlpi_phdr;
	     part < search.found.dlpi_phdr + search.found.dlpi_phnum; part++) {
		uintptr_t start = module->load_address + part->p_vaddr;

		if (part->p_type == PT_GNU_EH_FRAME)
			module->identity = start;
		if (part->p_type == PT_LOAD && !module->start)
			module->start = start;
		if (part->p_type == PT_LOAD)
			module->size = start + part->p_memsz - module->start;
	}
#endif
	return true;
}

static uint64_t hash_of(const struct module *module)
{
	return hash_bytes(hash_word(1, module->build_id), module->name, strlen(module->name));
}

/* Two builds without an id are told apart by their sizes, and by where their frame tables lie. */
bool modules_find(const void *address, struct module *module)
{
	if (!locate(address, module))
		return false;
	for (size_t i = 0; i < permanent_count && !module->is_permanent; i++)
		module->is_permanent = permanent[i] == module->load_address;
	module->build_id = build_id_at(module->start);
	module->identity = hash_word(hash_word(hash_of(module), module->identity), module->size);
	return true;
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

	while (number && numbered.hashes[number] != hash)
		number--;
	return number;
}

static uint16_t number_by(struct shared_memory *shared, uint64_t hash, bool is_function,
			  module_describer *describe, const void *code)
{
	uint16_t number = number_of(hash);

	if (number)
		return number;
	pthread_mutex_lock(&numbered.lock);

	bool has_room = is_function ? numbered.function_count < SHARED_FUNCTIONS
				    : numbered.count - numbered.function_count < SHARED_LIBRARIES;

	if (!(number = number_of(hash)) && has_room) {
		numbered.function_count += is_function;
		number = (uint16_t)(numbered.count + 1);
		describe(code, &shared->modules[number]);
		numbered.hashes[number] = hash;
		numbered.count = number;
	}
	pthread_mutex_unlock(&numbered.lock);
	if (!number)
		connection_note_full(is_function ? FULL_FUNCTIONS : FULL_LIBRARIES);
	return number;
}

static void describe_module(const void *code, struct shared_module *entry)
{
	const struct module *module = code;

	write_path(entry->path, module->name);
	entry->build_id = module->build_id;
}

uint16_t modules_number(struct shared_memory *shared, const struct module *module)
{
	return number_by(shared, hash_of(module), false, describe_module, module);
}

uint16_t modules_number_function(struct shared_memory *shared, uint64_t hash,
				 module_describer *describe, const void *code)
{
	return number_by(shared, hash, true, describe, code);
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
	struct module module;

	if (!modules_find(address, &module) || module.is_permanent ||
	    !dl_iterate_phdr(holds_address, &search))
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
