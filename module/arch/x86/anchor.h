/* SPDX-License-Identifier: GPL-2.0 */
/* A place to unwind from, where the kernel gives no registers. Any context. */
#ifndef SONDE_ANCHOR_H
#define SONDE_ANCHOR_H

#include <linux/compiler.h>
#include <linux/types.h>

#define SONDE_REGISTERS 21 /* words in struct pt_regs */

struct sonde_anchor {
	unsigned long ip, sp, bp;
};

/* It holds for as long as the calling function has not returned. */
static __always_inline void sonde_drop_anchor(struct sonde_anchor *anchor)
{
	asm volatile("mov %%rbp, %2\n\t"
		     "mov %%rsp, %1\n\t"
		     "lea (%%rip), %0"
		     : "=a"(anchor->ip), "=m"(anchor->sp), "=m"(anchor->bp));
}

#endif
