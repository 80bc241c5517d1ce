/*
 * Finds a frame's caller from the call frame information that compilers emit. The C runtime's own
 * unwinder takes as long as a launch and needs kilobytes of stack, which a coroutine may not have.
 * This one gives a rule that can be kept. It reads only the saved return address and frame pointer.
 */
#include "clgantt/watch/layer/unwind.h"

#include <dwarf.h>
#include <string.h>

/* DWARF's numbers of the stack pointer and the frame pointer. Elsewhere no rule is found. */
#if defined __x86_64__
enum { STACK_REGISTER = 7, FRAME_REGISTER = 6 };
#elif defined __aarch64__
enum { STACK_REGISTER = 31, FRAME_REGISTER = 29 };
#else
enum { STACK_REGISTER = -1, FRAME_REGISTER = -2 };
#endif

enum { REMEMBERED_MAX = 4 };

/* From the C runtime, which has no header for it. It takes no lock from glibc 2.35 on. */
struct eh_bases {
	// cppcheck-suppress unusedStructMember ; the runtime fills them in
	void *text, *data, *function;
};
// NOLINTNEXTLINE(bugprone-reserved-identifier)
const uint8_t *_Unwind_Find_FDE(const void *address, struct eh_bases *bases);

/* Runs a function's instructions up to one address in it. */
struct interpreter {
	const uint8_t *at, *end;
	int64_t code_unit, data_unit, return_register;
	int64_t left; /* bytes of code until that address */
	struct unwind_rule rule, initial, remembered[REMEMBERED_MAX];
	int depth;
};

static uint32_t read_fixed(struct interpreter *own, size_t bytes)
{
	uint32_t value = 0;

	memcpy(&value, own->at, bytes);
	own->at += bytes;
	return value;
}

static int64_t read_leb128(struct interpreter *own, bool is_signed)
{
	uint64_t value = 0;
	unsigned shift = 0;

	do {
		value |= (uint64_t)(*own->at & 0x7f) << shift;
		shift += 7;
	} while (*own->at++ & 0x80 && shift < 63);
	return (int64_t)(is_signed && own->at[-1] & 0x40 ? value | ~UINT64_C(0) << shift : value);
}

static void skip_block(struct interpreter *own)
{
	int64_t length = read_leb128(own, false);

	own->at += length;
}

static void set_saved(struct interpreter *own, int64_t number, int64_t offset)
{
	if (number == FRAME_REGISTER)
		own->rule.frame_pointer_at = (int32_t)offset;
	else if (number == own->return_register)
		own->rule.return_address_at = (int32_t)offset;
}

static void restore(struct interpreter *own, int64_t number)
{
	set_saved(own, number,
		  number == FRAME_REGISTER ? own->initial.frame_pointer_at
					   : own->initial.return_address_at);
}

static void set_base(struct interpreter *own, int64_t number)
{
	own->rule.base = number == STACK_REGISTER   ? UNWIND_FROM_STACK
			 : number == FRAME_REGISTER ? UNWIND_FROM_FRAME
						    : UNWIND_NONE;
}

/* The instructions that begin with a register's number. False for any other. */
static bool run_on_register(struct interpreter *own, uint8_t code)
{
	int64_t number = read_leb128(own, false);

	if (code == DW_CFA_def_cfa || code == DW_CFA_def_cfa_register)
		set_base(own, number);
	if (code == DW_CFA_def_cfa)
		own->rule.frame_bytes = (int32_t)read_leb128(own, false);
	else if (code == DW_CFA_offset_extended || code == DW_CFA_offset_extended_sf)
		set_saved(own, number,
			  read_leb128(own, code == DW_CFA_offset_extended_sf) * own->data_unit);
	else if (code == DW_CFA_restore_extended)
		restore(own, number);
	else if (code == DW_CFA_same_value || code == DW_CFA_undefined)
		set_saved(own, number, code == DW_CFA_same_value ? UNWIND_UNCHANGED : UNWIND_LOST);
	else
		return code == DW_CFA_def_cfa_register;
	return true;
}

/* False for an instruction that it cannot follow. */
static bool run_instruction(struct interpreter *own)
{
	uint8_t code = *own->at++;

	switch (code & 0xc0 ? code & 0xc0 : code) {
	case DW_CFA_advance_loc:
		own->left -= (code & 0x3f) * own->code_unit;
		return true;
	case DW_CFA_advance_loc1:
	case DW_CFA_advance_loc2:
	case DW_CFA_advance_loc4:
		own->left -= read_fixed(own, 1U << (code - DW_CFA_advance_loc1)) * own->code_unit;
		return true;
	case DW_CFA_offset:
		set_saved(own, code & 0x3f, read_leb128(own, false) * own->data_unit);
		return true;
	case DW_CFA_restore:
		restore(own, code & 0x3f);
		return true;
	case DW_CFA_def_cfa_offset:
		own->rule.frame_bytes = (int32_t)read_leb128(own, false);
		return true;
	case DW_CFA_remember_state:
		own->remembered[own->depth % REMEMBERED_MAX] = own->rule;
		return ++own->depth <= REMEMBERED_MAX;
	case DW_CFA_restore_state:
		own->rule = own->remembered[own->depth ? own->depth - 1 : 0];
		return own->depth--;
	case DW_CFA_GNU_args_size:
		read_leb128(own, false);
		return true;
	case DW_CFA_GNU_window_save: /* on Arm: the return address is signed */
	case DW_CFA_nop:
		return true;
	default:
		return run_on_register(own, code);
	}
}

static bool run(struct interpreter *own)
{
	while (own->at < own->end && own->left >= 0)
		if (!run_instruction(own))
			return false;
	return true;
}

/* Of an address in one of the DW_EH_PE encodings. */
static size_t encoded_bytes(uint8_t encoding)
{
	return (encoding & 7) == DW_EH_PE_udata4 ? 4 : 8;
}

/* Runs the entry that many functions share. Returns the size of an address, or 0 on failure. */
static size_t run_common_entry(struct interpreter *own)
{
	uint32_t length = read_fixed(own, 4);
	const char *letters = (const char *)own->at + 5;
	size_t address_bytes = sizeof(void *);

	own->end = own->at + length;
	own->at += 5 + strlen(letters) + 1;
	own->code_unit = read_leb128(own, false);
	own->data_unit = read_leb128(own, true);
	own->return_register = read_leb128(own, false);
	/* S marks a signal's frame, whose caller may be on another stack. */
	if (*letters++ != 'z' || strchr(letters, 'S'))
		return 0;

	const uint8_t *data = own->at + 1;

	skip_block(own);
	for (; *letters; letters++) {
		address_bytes = *letters == 'R' ? encoded_bytes(*data) : address_bytes;
		data += *letters == 'P' ? 1 + encoded_bytes(*data) : *letters != 'B';
	}
	return run(own) ? address_bytes : 0;
}

struct unwind_rule unwind_find_rule(const void *return_address)
{
	const char *call = (const char *)return_address - 1;
	struct eh_bases bases = {0};
	struct interpreter own = {_Unwind_Find_FDE(call, &bases)};

	if (!own.at)
		return own.rule;

	const uint8_t *entry = own.at;
	uint32_t length = read_fixed(&own, 4);
	uint32_t back = read_fixed(&own, 4);

	own.at = entry + 4 - back;

	size_t address_bytes = run_common_entry(&own);

	if (!address_bytes)
		return (struct unwind_rule){0};
	own.initial = own.rule;
	own.left = call - (const char *)bases.function;
	own.at = entry + 8 + 2 * address_bytes;
	own.end = entry + 4 + length;
	skip_block(&own);
	return run(&own) && own.rule.return_address_at < 0 ? own.rule : (struct unwind_rule){0};
}
