// SPDX-License-Identifier: GPL-2.0
/* Finds the caller of kernel code that has no frame. */
#include <linux/mm.h>
#include <linux/sizes.h>
#include <asm/text-patching.h>

#include "arch/arch.h"

#ifdef CONFIG_UNWINDER_FRAME_POINTER

/* How far from its start a function makes calls, and goes without a frame. */
#define CALLER_BYTES SZ_16K
#define FRAMELESS_BYTES SZ_256

/*
 * To the unwinder, an ip of 0 is a call through a null pointer, whose return
 * address is on top of the stack. It also undoes any hook on that address.
 */
static void start_at_slot(struct unwind_state *state, unsigned long slot,
			  unsigned long bp)
{
	struct pt_regs regs = { .cs = __KERNEL_CS, .sp = slot, .bp = bp };

	__unwind_start(state, current, &regs, (unsigned long *)slot - 1);
}

/* The target of the direct call that returns to @address, or 0. */
static unsigned long callee_before(unsigned long address)
{
	struct {
		u8 opcode;
		s32 distance;
	} __packed call;

	if (!address ||
	    !sonde_safe_read_kernel(&call, address - sizeof(call),
				    sizeof(call)) ||
	    call.opcode != CALL_INSN_OPCODE)
		return 0;
	return address + call.distance;
}

/*
 * Whether the code at @ip returns to @top, which could as well be a stale word
 * in its frame. The frame at bp returns to @outer, so the call before that names
 * the frame's owner. If the code has no frame, the owner is its caller.
 */
static bool returns_to(unsigned long ip, unsigned long top, unsigned long outer)
{
	unsigned long owner = callee_before(outer), past_owner = ip - owner;

	if (top > owner && top - owner < min(past_owner, CALLER_BYTES + 0ul))
		return true;
	return ip - callee_before(top) < min(past_owner, FRAMELESS_BYTES + 0ul);
}

/* Whether the instruction alone shows that there is no frame. */
static bool is_at_edge(unsigned long ip, bool pushed)
{
	u8 code[2];

	if (!sonde_safe_read_kernel(code, ip - 1, sizeof(code)))
		return false;
	return pushed ? code[0] == SONDE_PUSH_BP :
			sonde_insn_is_frameless(code[1]);
}

/* @state is at the caller that frame pointers give. */
static void find_nearer_caller(struct unwind_state *state,
			       const struct pt_regs *regs)
{
	struct unwind_state nearer;
	unsigned long words[2], top;
	bool pushed;

	if (!sonde_safe_read_kernel(words, regs->sp, sizeof(words)))
		return;
	/* The prologue has pushed bp, and is about to set it. */
	pushed = words[0] == regs->bp;
	if (words[pushed] < __START_KERNEL_map)
		return;
	start_at_slot(&nearer, regs->sp + pushed * sizeof(long), regs->bp);
	top = unwind_get_return_address(&nearer);
	if (top &&
	    (is_at_edge(regs->ip, pushed) ||
	     returns_to(regs->ip, top, unwind_get_return_address(state))))
		*state = nearer;
}

void sonde_frame_start(struct unwind_state *state, struct pt_regs *regs,
		       enum sonde_code_state code)
{
	if (code == SONDE_CODE_FRAMELESS) {
		start_at_slot(state, regs->sp, regs->bp);
		return;
	}
	__unwind_start(state, current, regs, (unsigned long *)regs->sp);
	if (code == SONDE_CODE_ANYWHERE)
		find_nearer_caller(state, regs);
}

bool sonde_frame_leave_interrupted(struct unwind_state *state)
{
	struct pt_regs *regs = state->regs;

	if (unwind_done(state) || !regs || user_mode(regs))
		return false;
	unwind_next_frame(state);
	find_nearer_caller(state, regs);
	return true;
}

#endif
