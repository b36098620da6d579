/* SPDX-License-Identifier: GPL-2.0 */
/* The rows of host/kernel/syscall_styles.c that only x86 has. */
#ifndef SONDE_ARCH_X86_SYSCALL_CONSTANTS_H
#define SONDE_ARCH_X86_SYSCALL_CONSTANTS_H

#include <asm/prctl.h>

/* The C library defines it as 0 for 64-bit programs, which do not need it. */
#define ARCH_O_LARGEFILE 0100000

/* clang-format off */
#define ARCH_MAP_FLAGS BIT(MAP_32BIT),
#define ARCH_PTRACE_REQUESTS ONE(PTRACE_GETREGS), ONE(PTRACE_SETREGS),
#define ARCH_STYLES \
	STYLE("arch_prctl"), ONE(ARCH_SET_GS), ONE(ARCH_SET_FS), \
	ONE(ARCH_GET_FS), ONE(ARCH_GET_GS),
/* clang-format on */

#endif
