/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A cache of the kernel's unwind rules. Any context, NMIs included.
 *
 * The kernel searches its ORC tables at each frame, and exports none of them.
 * So a rule is learnt by watching its unwinder, and is then applied to the same
 * unwind_state just as the kernel would. Whatever is not a plain call from
 * known code is left to the kernel, one step at a time.
 */
#ifndef SONDE_ARCH_X86_ORC_H
#define SONDE_ARCH_X86_ORC_H

#include <linux/hash.h>
#include <asm/unwind.h>

#define SONDE_ORC_BITS 13
/* The return address, and the most registers that a function saves. */
#define SONDE_ORC_SAVED_WORDS 8

enum sonde_orc_kind {
	SONDE_ORC_NONE, /* not cached */
	SONDE_ORC_UNTRIED,
	SONDE_ORC_OPAQUE, /* only the kernel can step from here */
	SONDE_ORC_ENTRY, /* from user mode, whose registers lie at sp */
	SONDE_ORC_FROM_SP,
	SONDE_ORC_FROM_BP,
};

/* One word, so that CPUs can share the cache without a lock. */
union sonde_orc {
	struct {
		s32 key;
		u16 offset; /* from the base register to the caller's sp */
		u8 bp_depth; /* words below that where its bp is; 0 if in bp */
		u8 kind;
	};
	u64 word;
};

/*
 * Only an address that the kernel's unwinder gave has a rule, of any kind. So it
 * is kernel text, and not a return probe's trampoline. It can be the graph
 * tracer's, so a task with frames of that tracer must not use the cache.
 */
extern u64 sonde_orcs[1 << SONDE_ORC_BITS];

static __always_inline u64 *sonde_orc_slot(long key)
{
	return &sonde_orcs[hash_32(key, SONDE_ORC_BITS)];
}

#ifdef CONFIG_UNWINDER_ORC

/* Step by @rule, and put the next one there. False leaves all as it was. */
static __always_inline bool sonde_orc_step(struct unwind_state *state,
					   union sonde_orc *rule)
{
	union sonde_orc next;
	unsigned long *sp, ip;

	if (likely(rule->kind == SONDE_ORC_FROM_SP))
		sp = (unsigned long *)(state->sp + rule->offset);
	else if (rule->kind == SONDE_ORC_FROM_BP && state->bp >= state->sp)
		sp = (unsigned long *)(state->bp + rule->offset);
	else
		return false;
	if (sp > state->stack_info.end ||
	    sp < state->stack_info.begin + SONDE_ORC_SAVED_WORDS)
		return false;

	ip = READ_ONCE_NOCHECK(sp[-1]);
	next.word = READ_ONCE(*sonde_orc_slot(ip));
	/* Only a return address has a negative key. */
	if ((long)ip >= 0 || next.key != (long)ip)
		return false;
	if (rule->bp_depth)
		state->bp = READ_ONCE_NOCHECK(sp[-rule->bp_depth]);
	state->ip = ip;
	state->sp = (unsigned long)sp;
	state->regs = NULL;
	state->signal = false;
	*rule = next;
	return true;
}

/*
 * As __unwind_start(), but without its first step. False if @regs are not on
 * the task's own stack.
 */
bool sonde_orc_start(struct unwind_state *state, union sonde_orc *rule,
		     struct pt_regs *regs);
/* As unwind_next_frame(), and fills in @rule in the cache if it is untried. */
void sonde_orc_learn(struct unwind_state *state, union sonde_orc rule);
/* As unwind_get_return_address(), and finds the @rule for the next step. */
unsigned long sonde_orc_arrive(struct unwind_state *state,
			       union sonde_orc *rule);

#else /* Frame pointers are quick to follow as they are. */

static inline bool sonde_orc_step(struct unwind_state *state,
				  union sonde_orc *rule)
{
	return false;
}

static inline bool sonde_orc_start(struct unwind_state *state,
				   union sonde_orc *rule, struct pt_regs *regs)
{
	return false;
}

static inline void sonde_orc_learn(struct unwind_state *state,
				   union sonde_orc rule)
{
	unwind_next_frame(state);
}

static inline unsigned long sonde_orc_arrive(struct unwind_state *state,
					     union sonde_orc *rule)
{
	return unwind_get_return_address(state);
}

#endif
#endif
