// SPDX-License-Identifier: GPL-2.0
/* The names by which scripts know the registers of x86-64. */
#include "arch/x86/registers.h"

#include <string.h>

#include "arch/arch.h"

const unsigned int arch_register_count = PT_REGS_WORDS;
const unsigned int arch_register_ip = RIP;
const unsigned int arch_register_sp = RSP;

const char arch_register_hint[] =
	"there are rax to rdx, rsi, rdi, rbp, rsp, rip, r8 to r15, and eax and its like";

/* clang-format off */
const struct arch_constant arch_uregs[] = {
	{ "R_R15", R15 }, { "R_R14", R14 }, { "R_R13", R13 }, { "R_R12", R12 },
	{ "R_RBP", RBP }, { "R_RBX", RBX }, { "R_R11", R11 }, { "R_R10", R10 },
	{ "R_R9", R9 }, { "R_R8", R8 }, { "R_RAX", RAX }, { "R_RCX", RCX },
	{ "R_RDX", RDX }, { "R_RSI", RSI }, { "R_RDI", RDI },
	{ "R_ORIG_RAX", ORIG_RAX }, { "R_RIP", RIP }, { "R_CS", CS },
	{ "R_RFL", RFLAGS }, { "R_RSP", RSP }, { "R_SS", SS },
	/* For 32-bit programs */
	{ "R_EBP", RBP }, { "R_EBX", RBX }, { "R_EAX", RAX }, { "R_ECX", RCX },
	{ "R_EDX", RDX }, { "R_ESI", RSI }, { "R_EDI", RDI }, { "R_EIP", RIP },
	{ "R_EFL", RFLAGS }, { "R_ESP", RSP },
	/* On every architecture */
	{ "R_PC", RIP }, { "R_SP", RSP }, { "R_FP", RBP }, { "R_PS", RFLAGS },
	{ "R_R0", RAX }, { "R_R1", RDX },
	{}
};

/* Without the 'r', 'e' or 'x' that SystemTap allows before each. */
static const char *const stems[PT_REGS_WORDS] = {
	[R15] = "15", [R14] = "14", [R13] = "13", [R12] = "12", [RBP] = "bp",
	[RBX] = "bx", [R11] = "11", [R10] = "10", [R9] = "9", [R8] = "8",
	[RAX] = "ax", [RCX] = "cx", [RDX] = "dx", [RSI] = "si", [RDI] = "di",
	[ORIG_RAX] = "orig_ax", [RIP] = "ip", [CS] = "cs", [RFLAGS] = "flags",
	[RSP] = "sp", [SS] = "ss",
};
/* clang-format on */

bool arch_find_register(const char *name, struct arch_register *found)
{
	uint8_t bits = *name == 'e' && strcmp(name, "eflags") != 0 ? 32 : 64;

	if (!strcmp(name, "orig_rax"))
		name = "orig_ax";
	else if (*name == 'r' || *name == 'e' || *name == 'x')
		name++;
	for (unsigned int word = 0; word < PT_REGS_WORDS; word++) {
		if (!strcmp(name, stems[word])) {
			*found = (struct arch_register){ word, bits, 0 };
			return true;
		}
	}
	return false;
}
