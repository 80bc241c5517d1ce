/* Captures the frames of each call, native and Python's, and keeps each different stack once. */
#include "clgantt/watch/layer/python.h"
#include "clgantt/watch/layer/trial_calls.h"
#include "clgantt/watch/layer/unwind.h"

#include <errno.h>
#include <string.h>

enum { PLACES = 2 * SHARED_STACKS, KNOWN_CALLS = 1 << 14 };

/* No address has this bit, so a key that has it cannot be taken for one. */
#define NO_ADDRESS (UINT64_C(1) << 63)

/* What is known of a return address, or of a place in a script. */
struct call {
	struct unwind_rule rule;
	uint64_t location; /* as in struct shared_stack; 0 in the layer */
	bool in_interpreter;
};

/* Two hash tables, which are read without the lock. */
static struct {
	pthread_mutex_t lock;
	struct place {
		_Atomic uint64_t hash; /* 0 in a free place */
		uint16_t number;
	} places[PLACES];
	/*
	 * The key is the return address. In a module that can be unloaded, another could come to
	 * lie there, so the module's identity is mixed in. A script's key is python_key's.
	 */
	struct known_call {
		uint64_t key;
		struct call call;
		// cppcheck-suppress unusedStructMember ; it does not follow _Atomic
		struct known_call *_Atomic caller; /* in the last stack that had it */
	} * _Atomic index[KNOWN_CALLS];
	/* In the order in which they were met, so that a walk touches few cache lines and pages. */
	struct known_call calls[KNOWN_CALLS / 2];
	atomic_uint call_count;
} stacks = {PTHREAD_MUTEX_INITIALIZER};

/* A walk up the calling thread's stack. */
struct walk {
	struct shared_memory *shared;
	struct module module; /* the last that had to be looked up */
	struct call learnt;
	uint64_t hash;
	uint16_t depth;
	uint64_t locations[SHARED_FRAMES];
};

static void forget_stacks(void)
{
	if (stacks.call_count)
		memset(&stacks, 0, sizeof(stacks));
	pthread_mutex_init(&stacks.lock, NULL);
}

ON_FORK(forget_stacks)

/* The place that has the hash, or is free for it. */
static struct place *place_of(uint64_t hash)
{
	size_t at = hash % PLACES;

	while (stacks.places[at].hash && stacks.places[at].hash != hash)
		at = (at + 1) % PLACES;
	return &stacks.places[at];
}

/* The same for a call's key. */
static inline struct known_call *_Atomic *index_of(uint64_t key)
{
	size_t at = (key * UINT64_C(0x9e3779b97f4a7c15) >> 40) % KNOWN_CALLS;

	while (stacks.index[at] && stacks.index[at]->key != key)
		at = (at + 1) % KNOWN_CALLS;
	return &stacks.index[at];
}

/* NULL if it is not known. Another thread may have just filled the free place. */
static inline struct known_call *known_call_of(uint64_t key)
{
	struct known_call *known = *index_of(key);

	return known && known->key == key ? known : NULL;
}

/* As known_call_of, but first tries the caller that `callee` had last time. It may be NULL. */
static inline struct known_call *known_caller_of(struct known_call *callee, uint64_t key)
{
	struct known_call *caller = callee ? callee->caller : NULL;

	if (caller && caller->key == key)
		return caller;
	caller = known_call_of(key);
	if (caller && callee)
		atomic_store_explicit(&callee->caller, caller, memory_order_release);
	return caller;
}

/* Returns the table's copy, or else `call` if the table is full. */
static const struct call *keep_call(uint64_t key, const struct call *call)
{
	if (stacks.call_count >= COUNT_OF(stacks.calls))
		return call;
	pthread_mutex_lock(&stacks.lock);

	struct known_call *_Atomic *place = index_of(key);

	if (!*place && stacks.call_count < COUNT_OF(stacks.calls)) {
		struct known_call *known = &stacks.calls[stacks.call_count++];

		known->key = key;
		known->call = *call;
		*place = known;
	}
	call = *place ? &(*place)->call : call;
	pthread_mutex_unlock(&stacks.lock);
	return call;
}

__attribute__((noinline)) static const struct call *learn_call(struct walk *walk, uint64_t key,
							       const void *address)
{
	int kept_errno = errno;
	const struct module *module = &walk->module;
	bool is_own = modules_holds(module, &stacks); /* the layer is never unloaded */

	walk->learnt = (struct call){unwind_find_rule(address),
				     .in_interpreter = modules_holds(module, python_interpreter())};
	if (!is_own)
		walk->learnt.location = shared_location(modules_number(walk->shared, module),
							(uintptr_t)address - module->load_address);
	errno = kept_errno;
	return keep_call(is_own ? (uintptr_t)address : key, &walk->learnt);
}

/* For an address that is new, or lies in a module that can be unloaded. NULL if it lies in none. */
__attribute__((noinline)) static const struct call *call_in_module(struct walk *walk,
								   const void *address)
{
	if (!modules_holds(&walk->module, address) && !modules_find(address, &walk->module))
		return NULL;

	uint64_t key = (uintptr_t)address ^
		       (walk->module.is_permanent ? 0 : walk->module.identity | NO_ADDRESS);
	const struct known_call *known = known_call_of(key);

	return known ? &known->call : learn_call(walk, key, address);
}

static inline void add_frame(struct walk *walk, uint64_t location)
{
	walk->locations[walk->depth++] = location;
	walk->hash = hash_word(walk->hash, location);
}

__attribute__((noinline)) static const struct call *learn_line(struct walk *walk, uint64_t key,
							       struct python_place place)
{
	uint64_t function = python_function_key(place);
	uint16_t number =
		modules_number_function(walk->shared, function, python_describe, place.code);

	walk->learnt = (struct call){.location = shared_location(number, python_line(place))};
	return keep_call(key, &walk->learnt);
}

__attribute__((noinline)) static void walk_script(struct walk *walk, const char *frame)
{
	while (frame && walk->depth < SHARED_FRAMES) {
		struct python_place place = python_read_frame(&frame);

		if (place.offset < 0 || python_is_generated(place))
			continue;

		uint64_t key = python_key(place) | NO_ADDRESS;
		const struct known_call *known = known_call_of(key);

		add_frame(walk, (known ? &known->call : learn_line(walk, key, place))->location);
	}
}

static uint16_t add_stack(const struct walk *walk, uint16_t call)
{
	struct shared_memory *shared = walk->shared;

	pthread_mutex_lock(&stacks.lock);

	struct place *place = place_of(walk->hash);

	if (!place->hash && shared->stack_count + 1 < SHARED_STACKS) {
		struct shared_stack *stack = &shared->stacks[shared->stack_count + 1];

		stack->call = call;
		stack->depth = walk->depth;
		memcpy(stack->locations, walk->locations, walk->depth * sizeof(*walk->locations));
		place->number = ++shared->stack_count;
		place->hash = walk->hash;
	}

	uint16_t number = place->number;

	pthread_mutex_unlock(&stacks.lock);
	if (!number)
		connection_note_full(FULL_STACKS);
	return number;
}

/* Where a script runs, its frames take the place of the interpreter's and of all beyond them. */
__attribute__((noinline)) uint16_t stacks_capture(uint16_t call)
{
	struct unwind_frame frame = UNWIND_CALLER;
	struct walk walk; /* most of it need not be cleared */

	if (!(walk.shared = trial_is_timed() ? NULL : connection_memory()))
		return 0;
	walk.module = (struct module){0};
	walk.depth = 0;
	walk.hash = (uint64_t)call << 32;

	const char *script = python_top_frame();
	struct known_call *known = NULL;

	for (bool more = true; more && walk.depth < SHARED_FRAMES;) {
		known = known_caller_of(known, (uintptr_t)frame.return_address);

		const struct call *own =
			known ? &known->call : call_in_module(&walk, frame.return_address);

		if (!own || (script && own->in_interpreter))
			break;
		if (own->location)
			add_frame(&walk, own->location);
		more = unwind_step(&frame, own->rule);
	}
	if (script)
		walk_script(&walk, script);
	if (!walk.depth)
		return 0;
	walk.hash |= 1;

	const struct place *place = place_of(walk.hash);

	return place->hash == walk.hash ? place->number : add_stack(&walk, call);
}
