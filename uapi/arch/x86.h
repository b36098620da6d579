/* SPDX-License-Identifier: GPL-2.0 WITH Linux-syscall-note */
/*
 * The numbers of x86-64, as listed in numbers.h.
 *
 * SONDE_RULE_PLT: CFA = base + offset, and 8 more if (rip & 15) >= addend, since
 * a stub pushes the symbol's index at that point.
 * SONDE_RULE_SIGNAL: rsp points to a ucontext_t.
 */
#ifndef _UAPI_SONDE_ARCH_X86_H
#define _UAPI_SONDE_ARCH_X86_H

#define SONDE_REGISTERS 21
#define SONDE_MAX_SYSCALLS 1024
#define SONDE_SCRATCH_BASE 0x5c00000000000000ull /* not canonical */

#define SONDE_UNWIND_REGISTERS 16

/* rbx: the dynamic loader's resolver computes its CFA from it. */
#define SONDE_DWARF_AUX 3
#define SONDE_DWARF_FP 6 /* rbp */
#define SONDE_DWARF_SP 7 /* rsp */
#define SONDE_DWARF_RA 16 /* rip */

#define SONDE_UNWIND_RA_OFFSET (-8)

#endif
