/* SPDX-License-Identifier: GPL-2.0 WITH Linux-syscall-note */
/*
 * Selects the numbers that differ among architectures. Each one's header defines:
 *
 * SONDE_REGISTERS		the words in struct pt_regs, for REGISTER
 * SONDE_MAX_SYSCALLS		every system call's number is below this
 * SONDE_SCRATCH_BASE		where scratch addresses start; no real memory is there
 * SONDE_UNWIND_REGISTERS	a rule may name the DWARF registers below this
 * SONDE_DWARF_SP		the DWARF number of the stack pointer,
 * SONDE_DWARF_FP		of the frame pointer,
 * SONDE_DWARF_AUX		of the other saved register that rules track,
 * SONDE_DWARF_RA		and of the return address
 * SONDE_UNWIND_RA_OFFSET	where a call saves the return address, from the CFA
 */
#ifndef _UAPI_SONDE_ARCH_NUMBERS_H
#define _UAPI_SONDE_ARCH_NUMBERS_H

#if defined(__x86_64__)
#include "x86.h"
#else
#error "sonde does not support this architecture"
#endif

#endif
