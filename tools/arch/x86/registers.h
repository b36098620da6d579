/* SPDX-License-Identifier: GPL-2.0 */
/* The layout of the kernel's struct pt_regs on x86-64, by word. */
#ifndef SONDE_ARCH_X86_REGISTERS_H
#define SONDE_ARCH_X86_REGISTERS_H

/* clang-format off */
enum {
	R15, R14, R13, R12, RBP, RBX, R11, R10, R9, R8, RAX, RCX, RDX, RSI, RDI,
	ORIG_RAX, RIP, CS, RFLAGS, RSP, SS, PT_REGS_WORDS
};
/* clang-format on */

#endif
