// SPDX-License-Identifier: GPL-2.0
/*
 * Recognizes x86 instructions: ftrace sites, breakpoints, and those that
 * uprobes get wrong.
 */
#include <linux/mm.h>
#include <asm/nops.h>
#include <asm/text-patching.h>

#include "arch/arch.h"

#define ENDBR64 0xfa1e0ff3
/* What the kernel leaves of one that no indirect call needs. */
#define ENDBR_SEALED 0x001f0f66
#define ENDBR_SEALED_UD 0xd6401f0f

/* Hooks go after an ENDBR. 0 if there is no code. */
static unsigned long hook_address(unsigned long address)
{
	u32 first;

	if (!sonde_safe_read_kernel(&first, address, sizeof(first)))
		return 0;
	if (first == ENDBR64 || first == ENDBR_SEALED ||
	    first == ENDBR_SEALED_UD)
		address += sizeof(first);
	return address;
}

bool sonde_has_breakpoint(unsigned long address)
{
	u8 opcode;

	address = hook_address(address);
	return address &&
	       sonde_safe_read_kernel(&opcode, address, sizeof(opcode)) &&
	       opcode == INT3_INSN_OPCODE;
}

unsigned long sonde_ftrace_site(unsigned long function)
{
	static const u8 nop[] = { BYTES_NOP5 };
	u8 code[sizeof(nop)];

	function = hook_address(function);
	if (!function || !sonde_safe_read_kernel(code, function, sizeof(code)))
		return 0;
	/* A site is an int3 for the moment that someone else patches it. */
	if (code[0] == CALL_INSN_OPCODE || code[0] == INT3_INSN_OPCODE)
		return function;
	return memcmp(code, nop, sizeof(nop)) ? 0 : function;
}

bool sonde_ftrace_hooks(unsigned long function)
{
	unsigned long site = sonde_ftrace_site(function);
	u8 opcode;

	return site && sonde_safe_read_kernel(&opcode, site, sizeof(opcode)) &&
	       (opcode == CALL_INSN_OPCODE || opcode == INT3_INSN_OPCODE);
}

bool sonde_insn_is_frameless(kprobe_opcode_t opcode)
{
	return opcode == SONDE_PUSH_BP || opcode == RET_INSN_OPCODE;
}

#define IS_AMONG(byte, set) memchr(set, byte, sizeof(set) - 1)

/* Counts the leading prefixes that uprobes allow. */
static size_t count_prefixes(const u8 *code, size_t size)
{
	size_t count = 0;

	while (count < size &&
	       IS_AMONG(code[count], "\x64\x65\x66\x67\xf2\xf3"))
		count++;
	return count;
}

static bool is_branch(const u8 *code, size_t size)
{
	if (code[0] == 0x0f)
		return size > 1 && (code[1] & 0xf0) == 0x80;
	return (code[0] & 0xf0) == 0x70 || code[0] == CALL_INSN_OPCODE ||
	       code[0] == JMP32_INSN_OPCODE || code[0] == JMP8_INSN_OPCODE;
}

bool sonde_uprobe_refuses(const u8 *code, size_t size)
{
	/* LOCK and the old segments; port I/O; traps, HLT, CLI and STI; REX2. */
	static const char refused[] =
		"\xf0\x26\x2e\x36\x3e"
		"\x6c\x6d\x6e\x6f\xe4\xe5\xe6\xe7\xec\xed\xee\xef"
		"\xcc\xcd\xce\xcf\xf1\xf4\xfa\xfb\xd5";
	size_t at = count_prefixes(code, size);

	if (at == size || IS_AMONG(code[at], refused))
		return true;
	if (!memchr(code, 0x66, at))
		return false;
	/* A branch with that prefix, as the call for a thread's variable has. */
	at += at + 1 < size && (code[at] & 0xf0) == 0x40;
	return is_branch(code + at, size - at);
}

/*
 * Uprobes look at the opcode of a VEX, EVEX or XOP instruction without its
 * opcode map, and so emulate some as jumps or no-ops, or fix up the wrong
 * register.
 */
bool sonde_uprobe_misreads(const u8 *code, size_t size)
{
	size_t at = count_prefixes(code, size);

	if (at + 1 >= size)
		return false;
	return IS_AMONG(code[at], "\xc4\xc5\x62") ||
	       (code[at] == 0x8f && (code[at + 1] & 0x1f) >= 8);
}

bool sonde_uprobe_emulates(const u8 *code, size_t size)
{
	u8 op = code[size > 1 && code[0] == 0x41];

	/* PUSH, short conditional jumps, NOP, CALL and JMP. */
	return (op & 0xf8) == 0x50 || (op & 0xf0) == 0x70 || op == 0x90 ||
	       op == CALL_INSN_OPCODE || op == JMP32_INSN_OPCODE ||
	       op == JMP8_INSN_OPCODE;
}

bool sonde_insn_is_usdt_nop(const u8 *code, size_t size)
{
	return size && code[0] == 0x90;
}
