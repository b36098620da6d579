/* SPDX-License-Identifier: GPL-2.0 */
/*
 * x86-64's inline side of arch/arch.h: registers, calling conventions and
 * unwinding. Any context.
 */
#ifndef SONDE_ARCH_X86_ARCH_INLINE_H
#define SONDE_ARCH_X86_ARCH_INLINE_H

#include <linux/compat.h>
#include <linux/ftrace.h>
#include <linux/hardirq.h>
#include <linux/kdebug.h>
#include <linux/ptrace.h>
#include <linux/sched/task_stack.h>
#include <asm/unwind.h>

#include "arch/base.h"
#include "arch/x86/frame_pointer.h"
#include "arch/x86/orc.h"
#include "compat/compat.h"

#define SONDE_MAX_INSN_BYTES 15
#define SONDE_PUSH_BP 0x55
#define SONDE_DIE_BREAKPOINT DIE_INT3
#define SONDE_DIE_SINGLE_STEP DIE_DEBUG
#define SONDE_REGISTER_ARGS 6
#define SONDE_REGISTER_IP (offsetof(struct pt_regs, ip) / sizeof(long))

/* Without FTRACE_OPS_FL_SAVE_REGS, only arguments, ip, sp and bp are filled. */
static inline struct pt_regs *sonde_ftrace_regs(struct ftrace_regs *fregs)
{
	return (struct pt_regs *)fregs;
}

/* The member of irq_stat that counts NMIs. */
#ifdef HAVE_IRQ_STAT_COUNTS
#define SONDE_NMI_COUNT counts[IRQ_COUNT_NMI]
#else
#define SONDE_NMI_COUNT __nmi_count
#endif

/*
 * The number of NMIs that this CPU has taken, to distinguish one from the next.
 */
static inline unsigned int sonde_nmis_taken(void)
{
	return raw_cpu_read(irq_stat.SONDE_NMI_COUNT);
}

void sonde_stack_args(u64 *args, unsigned int count, struct pt_regs *regs);

/* At a kernel function's first instruction. */
static __always_inline void sonde_function_args(u64 *args, unsigned int count,
						struct pt_regs *regs)
{
	args[0] = regs->di;
	args[1] = regs->si;
	args[2] = regs->dx;
	args[3] = regs->cx;
	args[4] = regs->r8;
	args[5] = regs->r9;
	if (unlikely(count > SONDE_REGISTER_ARGS))
		sonde_stack_args(args, count, regs);
}

static __always_inline void sonde_syscall_args(u64 *args,
					       const struct pt_regs *regs)
{
	if (unlikely(in_ia32_syscall())) {
		args[0] = (u32)regs->bx;
		args[1] = (u32)regs->cx;
		args[2] = (u32)regs->dx;
		args[3] = (u32)regs->si;
		args[4] = (u32)regs->di;
		args[5] = (u32)regs->bp;
		return;
	}
	args[0] = regs->di;
	args[1] = regs->si;
	args[2] = regs->dx;
	args[3] = regs->r10;
	args[4] = regs->r8;
	args[5] = regs->r9;
}

/* A 64-bit task can make a 32-bit call, with int $0x80. */
static inline bool sonde_compat_syscall(void)
{
	return in_ia32_syscall();
}

static inline bool sonde_compat_regs(struct pt_regs *user)
{
	return !user_64bit_mode(user);
}

/* Some perf events make up registers, of which only ip is right. */
static inline bool sonde_regs_are_real(const struct pt_regs *regs)
{
	return regs->flags & X86_EFLAGS_FIXED;
}

struct sonde_kernel_walk {
	struct unwind_state state;
	struct pt_regs regs;
	union sonde_orc rule; /* for the next step */
	bool cached; /* the caller's to set: whether to use the cache of rules */
	bool ahead; /* the next step is already taken */
};

unsigned long sonde_kernel_walk_slowly(struct sonde_kernel_walk *walk);

static __always_inline unsigned long
sonde_kernel_walk_step(struct sonde_kernel_walk *walk)
{
	if (likely(sonde_orc_step(&walk->state, &walk->rule)))
		return walk->state.ip;
	return sonde_kernel_walk_slowly(walk);
}

static inline bool sonde_kernel_walk_failed(struct sonde_kernel_walk *walk)
{
	struct unwind_state *state = &walk->state;

	/* A walk that reaches user mode is complete. */
	return unwind_error(state) ||
	       !(unwind_done(state) || (state->regs && user_mode(state->regs)));
}

/* A register's value, unless it is still to be read from an address. */
struct sonde_saved {
	unsigned long value, address;
};

/* Other registers are in @regs, or in the signal context at @signal, or lost. */
struct sonde_user_walk {
	unsigned long ip, sp;
	struct sonde_saved bp, bx;
	struct pt_regs *regs;
	unsigned long signal;
	size_t word; /* bytes in one: 4 in a compat process */
	bool chained; /* the last step was by frame pointer */
};

/* Whether ip is an interrupted instruction's, and not a return address. */
static inline bool sonde_user_walk_is_exact(const struct sonde_user_walk *walk)
{
	return walk->regs || walk->signal;
}

static inline bool sonde_user_walk_has_rules(const struct sonde_user_walk *walk)
{
	return walk->word == sizeof(u64);
}

#endif
