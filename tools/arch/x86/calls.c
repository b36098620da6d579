// SPDX-License-Identifier: GPL-2.0
/* The System V calling convention of x86-64: "Parameter Passing" in its psABI. */
#include <sys/param.h>

#include "arch/arch.h"

#define INTEGER_REGISTERS 6
#define SSE_REGISTERS 8

const char arch_compat_argument_hint[] =
	"on entry, argument N is user_int(u_register(\"esp\") + 4 * N)";

int arch_argument_in(unsigned int dwarf_register)
{
	/* rdi, rsi, rdx, rcx, r8 and r9 */
	static const uint8_t numbers[INTEGER_REGISTERS] = { 5, 4, 1, 2, 8, 9 };

	for (int i = 0; i < INTEGER_REGISTERS; i++)
		if (numbers[i] == dwarf_register)
			return i;
	return ARCH_NO_WORD;
}

/* A call pushes the return address, so the arguments start a word higher. */
unsigned int arch_return_pop(bool compat)
{
	return compat ? 4 : 8;
}

unsigned int arch_stack_argument(unsigned int word)
{
	return 8 * (word - INTEGER_REGISTERS + 1);
}

unsigned int arch_compat_argument(unsigned int n)
{
	return 4 * (n + 1);
}

static bool has_class_memory(const struct arch_type *type)
{
	return type->size > 16 || type->misaligned;
}

/* Fails, and takes none, unless there are registers for all of the value. */
static bool take_registers(struct arch_call *call, const struct arch_type *type,
			   struct arch_location *location)
{
	struct arch_call after = *call;

	for (int half = 0; half < 2; half++) {
		uint8_t scalars = 0;

		for (int i = 0; i < 8; i++)
			scalars |= type->bytes[8 * half + i];
		location->words[half] = ARCH_NO_WORD;
		if (scalars & ARCH_INTEGER)
			location->words[half] = (int)after.integers++;
		else if (scalars)
			after.floats++;
	}
	if (after.integers > INTEGER_REGISTERS || after.floats > SSE_REGISTERS)
		return false;
	location->kind = ARCH_IN_REGISTERS;
	if (after.integers == call->integers && after.floats > call->floats)
		location->kind = ARCH_IN_FLOAT_REGISTERS;
	*call = after;
	return true;
}

struct arch_location arch_locate_param(struct arch_call *call,
				       const struct arch_type *type)
{
	static const struct arch_type pointer = { .size = 8,
						  .bytes = { ARCH_INTEGER } };
	struct arch_location location = { .indirect = type->by_reference };

	if (type->by_reference)
		type = &pointer;
	if (type->scalars & ARCH_WIDE_FLOAT)
		return location;
	if (!has_class_memory(type) && !(type->scalars & ARCH_LONG_DOUBLE) &&
	    take_registers(call, type, &location))
		return location;
	call->stack = roundup(call->stack, MAX(type->align / 8, 1));
	location.kind = ARCH_ON_STACK;
	location.words[0] = INTEGER_REGISTERS + (int)call->stack;
	call->stack += howmany(type->size, 8);
	return location;
}

/* The caller passes the address of a result in memory as the first argument. */
static struct arch_location result_in_memory(struct arch_call *call)
{
	call->integers++;
	return (struct arch_location){ .kind = ARCH_IN_REGISTERS,
				       .indirect = true };
}

struct arch_location arch_locate_result(struct arch_call *call,
					const struct arch_type *type)
{
	bool x87 = type->scalars & ARCH_LONG_DOUBLE;
	struct arch_location location = { .kind = ARCH_UNKNOWN };

	if (type->by_reference)
		return result_in_memory(call);
	if (type->scalars & ARCH_WIDE_FLOAT)
		return location;
	if (x87 && !type->composite)
		location.kind = ARCH_IN_FLOAT_REGISTERS;
	else if (has_class_memory(type))
		return result_in_memory(call);
	else if (!x87)
		take_registers(&(struct arch_call){}, type, &location);
	return location;
}
