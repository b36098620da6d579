/* SPDX-License-Identifier: GPL-2.0 */
/*
 * All that the module needs of a processor architecture, with base.h and
 * safe_read.h. Any context. Kbuild takes the folder arch/$(SRCARCH), which has:
 *
 * objects.mk: its list of objects
 * arch_base.h: see base.h
 * arch_denylist.h: its rows for probe/checks/denylist.c
 * arch_inline.h: what is needed on hot paths, or differs in type:
 *	SONDE_MAX_INSN_BYTES, SONDE_REGISTER_ARGS, SONDE_REGISTER_IP
 *	SONDE_DIE_BREAKPOINT, SONDE_DIE_SINGLE_STEP: the die notifier's events
 *	sonde_ftrace_regs(), sonde_regs_are_real(), sonde_nmis_taken()
 *	sonde_function_args(), sonde_syscall_args()
 *	sonde_compat_syscall(), sonde_compat_regs()
 *	struct sonde_kernel_walk, with a member "cached" that the caller sets,
 *	sonde_kernel_walk_step(), sonde_kernel_walk_failed()
 *	struct sonde_user_walk, with a member "ip",
 *	sonde_user_walk_is_exact(), sonde_user_walk_has_rules()
 *
 * Its objects define the functions below.
 */
#ifndef SONDE_ARCH_ARCH_H
#define SONDE_ARCH_ARCH_H

#include <linux/kprobes.h>

#include "arch/base.h"
#include "arch/safe_read.h"
#include "arch_inline.h"
#include "uapi/unwind.h"

/* Kernel code. */

/* Where a function's ftrace site would be, or 0 if it clearly has none. */
unsigned long sonde_ftrace_site(unsigned long function);
/* Whether any tracer has a hook on the function's ftrace site. */
bool sonde_ftrace_hooks(unsigned long function);
/* Whether a kprobe there is a trap, rather than a jump or ftrace's call. */
bool sonde_has_breakpoint(unsigned long address);
/*
 * In a kernel with frame pointers: whether the function has no frame yet, or no
 * longer, at an instruction with this opcode.
 */
bool sonde_insn_is_frameless(kprobe_opcode_t opcode);

/* User code. Each of these takes the first @size bytes at an instruction. */

/* Whether uprobes would reject it. */
bool sonde_uprobe_refuses(const u8 *code, size_t size);
/* Whether uprobes may decode it wrongly, and so run another instruction. */
bool sonde_uprobe_misreads(const u8 *code, size_t size);
/* Whether uprobes emulate it, which saves the trap of a single step. */
bool sonde_uprobe_emulates(const u8 *code, size_t size);
/* Whether it is the no-op that a USDT probe compiles to. */
bool sonde_insn_is_usdt_nop(const u8 *code, size_t size);

/* Returns the size of the current task's 64-bit vDSO, or 0, and sets @start. */
unsigned long sonde_vdso(unsigned long *start);

/* At a user function's entry. @args has room for SONDE_REGISTER_ARGS at least. */
void sonde_user_args(u64 *args, unsigned int count, struct pt_regs *regs);
/* At a user function's entry: the stack pointer after it has returned. */
unsigned long sonde_caller_sp(struct pt_regs *regs);

/*
 * Starts to unwind the kernel stack at @ip, with the other registers from @regs.
 * Unless @full, only the stack and frame pointers are valid. The first step gives
 * the caller of the code at @ip, and a step gives 0 at the end.
 */
void sonde_kernel_walk_start(struct sonde_kernel_walk *walk, unsigned long ip,
			     const struct pt_regs *regs, bool full,
			     enum sonde_code_state code);
void sonde_kernel_walk_from(struct sonde_kernel_walk *walk,
			    const struct sonde_saved_frame *saved_frame);

enum sonde_step {
	SONDE_STEP_MORE,
	SONDE_STEP_END,
	SONDE_STEP_BROKEN,
};

void sonde_user_walk_start(struct sonde_user_walk *walk, struct pt_regs *regs);
/* Goes to the caller by the @rule for ip, or by frame pointer if that is NULL. */
enum sonde_step sonde_user_walk_step(struct sonde_user_walk *walk,
				     const struct sonde_unwind_rule *rule);
/* If a uretprobe has replaced this return address, puts the real one in ip. */
bool sonde_user_walk_unhook(struct sonde_user_walk *walk);

#endif
