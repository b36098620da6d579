// SPDX-License-Identifier: GPL-2.0
/* The x86 instructions and functions that matter to a probe in a user program. */
#include <fnmatch.h>

#include "arch/arch.h"

#define NOP 0x90
#define VEX3_PREFIX 0xc4
#define VEX2_PREFIX 0xc5
#define EVEX_PREFIX 0x62

bool arch_is_usdt_nop(struct arch_insn insn)
{
	return insn.bytes[0] == NOP;
}

/* The kernel mistakes some of these for jumps, and emulates the jump. */
const char *arch_uprobe_hazard(struct arch_insn insn)
{
	uint8_t first = insn.bytes[0];

	if (first == VEX3_PREFIX || first == VEX2_PREFIX ||
	    first == EVEX_PREFIX)
		return "it starts with an AVX instruction, which the kernel may get wrong";
	return NULL;
}

/* Retpoline thunks are jumped to, and 32-bit PIC code calls one to learn eip. */
const char *arch_uretprobe_hazard(const char *name)
{
	if (!fnmatch("x86_*_thunk*", name, 0))
		return "it is not called, so it has no return address";
	if (!fnmatch("x86.get_pc_thunk.*", name, 0))
		return "it looks at its return address";
	return NULL;
}
