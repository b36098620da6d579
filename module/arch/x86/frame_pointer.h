/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What the kernel's frame-pointer unwinder would miss. Any context.
 *
 * Code has no frame before its prologue and after its epilogue, and a leaf may
 * never have one. There bp is still the caller's, so a walk by frame pointers
 * leaves the caller out. The return address is then on top of the stack.
 */
#ifndef SONDE_ARCH_X86_FRAME_POINTER_H
#define SONDE_ARCH_X86_FRAME_POINTER_H

#include <asm/unwind.h>

#include "arch/base.h"

#ifdef CONFIG_UNWINDER_FRAME_POINTER

/* As __unwind_start(): @state is at the caller of the code at @regs. */
void sonde_frame_start(struct unwind_state *state, struct pt_regs *regs,
		       enum sonde_code_state code);
/* Take the step out of interrupted kernel code. False if @state is elsewhere. */
bool sonde_frame_leave_interrupted(struct unwind_state *state);

#else

static inline void sonde_frame_start(struct unwind_state *state,
				     struct pt_regs *regs,
				     enum sonde_code_state code)
{
	__unwind_start(state, current, regs, (unsigned long *)regs->sp);
}

static inline bool sonde_frame_leave_interrupted(struct unwind_state *state)
{
	return false;
}

#endif
#endif
