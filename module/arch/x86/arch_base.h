/* SPDX-License-Identifier: GPL-2.0 */
/* x86-64's side of arch/base.h. Any context. */
#ifndef SONDE_ARCH_X86_ARCH_BASE_H
#define SONDE_ARCH_X86_ARCH_BASE_H

#include <linux/compiler.h>
#include <linux/types.h>
#include <asm/asm.h>

struct sonde_saved_frame {
	unsigned long ip, sp, bp;
};

/* The result is valid until the calling function returns. */
static __always_inline void
sonde_save_frame(struct sonde_saved_frame *saved_frame)
{
	/* This makes the compiler set the function's frame up first. */
	if (IS_ENABLED(CONFIG_UNWINDER_FRAME_POINTER))
		asm volatile("" : ASM_CALL_CONSTRAINT);
	asm volatile("mov %%rbp, %2\n\t"
		     "mov %%rsp, %1\n\t"
		     "lea (%%rip), %0"
		     : "=a"(saved_frame->ip), "=m"(saved_frame->sp),
		       "=m"(saved_frame->bp));
}

/* In assembly, since GCC spills an __int128 to the stack in a loop. */
static __always_inline u64 sonde_fold(u64 a, u64 b)
{
	u64 high;

	asm("mulq %2" : "+a"(a), "=d"(high) : "r"(b) : "cc");
	return a ^ high;
}

#endif
