/* Captures the return addresses of each call, and keeps each different stack once. */
#include "clgantt/watch/layer/trial_calls.h"
#include "clgantt/watch/layer/unwind.h"

#include <errno.h>
#include <string.h>

enum { PLACES = 2 * SHARED_STACKS, KNOWN_CALLS = 1 << 13, MODULE_SHIFT = 48 };

/* What is known of a return address. */
struct call {
	struct unwind_rule rule;
	uint64_t location; /* the module's number, and the address as in its file; 0 in the layer */
};

/* Two hash tables, which are read without the lock. */
static struct {
	pthread_mutex_t lock;
	struct place {
		_Atomic uint64_t hash; /* 0 in a free place */
		uint16_t number;
	} places[PLACES];
	/* Only of modules that cannot be unloaded: another could come to lie at the same address.
	 */
	struct known_call {
		const void *_Atomic return_address;
		struct call call;
	} calls[KNOWN_CALLS];
	atomic_uint call_count;
} stacks = {PTHREAD_MUTEX_INITIALIZER};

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

/* The same for a return address. */
static struct known_call *known_call_of(const void *address)
{
	size_t at = ((uintptr_t)address * UINT64_C(0x9e3779b97f4a7c15) >> 40) % KNOWN_CALLS;

	while (stacks.calls[at].return_address && stacks.calls[at].return_address != address)
		at = (at + 1) % KNOWN_CALLS;
	return &stacks.calls[at];
}

__attribute__((noinline)) static struct call learn_call(struct shared_memory *shared,
							const void *address)
{
	int kept_errno = errno;
	struct module module = modules_find(address);
	bool is_own = module.load_address == modules_find(&stacks).load_address;
	struct call call = {unwind_find_rule(address)};

	if (module.name && !is_own)
		call.location = (uint64_t)modules_number(shared, module.name) << MODULE_SHIFT |
				((uintptr_t)address - module.load_address);
	errno = kept_errno;
	if (!(module.is_permanent || is_own) || stacks.call_count >= KNOWN_CALLS / 2)
		return call;
	pthread_mutex_lock(&stacks.lock);

	struct known_call *known = known_call_of(address);

	if (!known->return_address) {
		known->call = call;
		known->return_address = address;
		stacks.call_count++;
	}
	pthread_mutex_unlock(&stacks.lock);
	return call;
}

static uint16_t add_stack(struct shared_memory *shared, uint64_t hash, uint16_t call,
			  const uint64_t *locations, uint16_t depth)
{
	pthread_mutex_lock(&stacks.lock);

	struct place *place = place_of(hash);

	if (!place->hash && shared->stack_count + 1 < SHARED_STACKS) {
		struct shared_stack *stack = &shared->stacks[shared->stack_count + 1];

		stack->call = call;
		stack->depth = depth;
		for (int i = 0; i < depth; i++) {
			stack->modules[i] = (uint16_t)(locations[i] >> MODULE_SHIFT);
			stack->addresses[i] = locations[i] % (UINT64_C(1) << MODULE_SHIFT);
		}
		place->number = ++shared->stack_count;
		place->hash = hash;
	}

	uint16_t number = place->number;

	pthread_mutex_unlock(&stacks.lock);
	if (!number)
		connection_note_full(FULL_STACKS);
	return number;
}

__attribute__((noinline)) uint16_t stacks_capture(uint16_t call)
{
	struct unwind_frame frame = UNWIND_CALLER;
	struct shared_memory *shared = trial_is_timed() ? NULL : connection_memory();
	uint64_t locations[SHARED_FRAMES];
	uint64_t hash = (uint64_t)call << 32;
	uint16_t depth = 0;

	for (bool more = shared; more && depth < SHARED_FRAMES;) {
		const struct known_call *known = known_call_of(frame.return_address);
		struct call own = known->return_address == frame.return_address
					  ? known->call
					  : learn_call(shared, frame.return_address);

		if (own.location) {
			locations[depth++] = own.location;
			hash = hash_word(hash, own.location) | 1;
		}
		more = unwind_step(&frame, own.rule);
	}
	if (!depth)
		return 0;

	const struct place *place = place_of(hash);

	return place->hash == hash ? place->number
				   : add_stack(shared, hash, call, locations, depth);
}
