// SPDX-License-Identifier: GPL-2.0
/* The stubs that linkers put in the procedure linkage table (PLT) on x86-64. */
#include <elf.h>
#include <string.h>

#include "arch/arch.h"

#define ENDBR64 "\xf3\x0f\x1e\xfa"
#define BND_PREFIX 0xf2
#define JUMP "\xff\x25" /* jmp *disp32(%rip) */
#define JUMP_SIZE 6
#define STUB_SIZE 16

enum arch_relocation arch_relocation_kind(uint32_t type)
{
	if (type == R_X86_64_JUMP_SLOT || type == R_X86_64_GLOB_DAT)
		return ARCH_RELOC_SYMBOL;
	return type == R_X86_64_IRELATIVE ? ARCH_RELOC_IFUNC : ARCH_RELOC_OTHER;
}

/* clang-format off */
#define ONLY_JUMPS \
	{ .kind = SONDE_RULE_OFFSET, .base = SONDE_DWARF_SP, .offset = 8 }
/* A stub for lazy binding has pushed its symbol's index by this byte. */
#define PUSHED_AT(byte) \
	{ .kind = SONDE_RULE_PLT, .base = SONDE_DWARF_SP, .offset = 8, .addend = (byte) }
/* clang-format on */

/* With indirect branch tracking, each stub's jump moves to .plt.sec. */
const struct arch_plt_section *arch_plt_sections(bool split)
{
	static const struct arch_plt_section plain[] = {
		{ ".plt.got", 0, ONLY_JUMPS },
		{ ".plt", STUB_SIZE, PUSHED_AT(11) },
		{}
	};
	static const struct arch_plt_section with_ibt[] = {
		{ ".plt.got", 0, ONLY_JUMPS },
		{ ".plt.sec", 0, ONLY_JUMPS },
		{ ".plt", STUB_SIZE, PUSHED_AT(9) },
		{}
	};

	return split ? with_ibt : plain;
}

size_t arch_plt_stub_size(uint64_t entry_size)
{
	return entry_size == 8 ? 8 : STUB_SIZE;
}

uint64_t arch_plt_slot(const uint8_t *stub, size_t size, uint64_t address)
{
	size_t at = memcmp(stub, ENDBR64, 4) ? 0 : 4;
	int32_t distance;

	at += stub[at] == BND_PREFIX;
	if (at + JUMP_SIZE > size || memcmp(stub + at, JUMP, 2) != 0)
		return 0;
	memcpy(&distance, stub + at + 2, sizeof(distance));
	return address + at + JUMP_SIZE + distance;
}
