// SPDX-License-Identifier: GPL-2.0
/* Learns unwind rules from the kernel's unwinder. */
#include <linux/module.h>
#include <linux/sched/task_stack.h>

#include "arch/base.h"
#include "arch/x86/orc.h"

#ifdef CONFIG_UNWINDER_ORC

u64 sonde_orcs[1 << SONDE_ORC_BITS];

/* The top of a fake frame. Each word holds its own distance from the top. */
static const unsigned long fake_frame[SONDE_ORC_SAVED_WORDS] = { 8, 7, 6, 5,
								 4, 3, 2, 1 };

/* Code whose rules outlive the cache. Another module's could be replaced. */
static bool is_permanent_text(unsigned long ip)
{
	return (ip >= __START_KERNEL_map && ip < MODULES_VADDR) ||
	       within_module_core(ip, THIS_MODULE);
}

static void remember(union sonde_orc rule)
{
	WRITE_ONCE(*sonde_orc_slot(rule.key), rule.word);
}

/* The rule for where @state is, which must be kernel text. */
static union sonde_orc rule_at(const struct unwind_state *state)
{
	/* A return address has the rule of the call before it: another key. */
	long key = state->signal ? ~state->ip : state->ip;
	union sonde_orc rule = { .word = READ_ONCE(*sonde_orc_slot(key)) };

	if (likely(rule.key == key))
		return rule;
	rule.word = 0;
	if (is_permanent_text(state->ip)) {
		rule.key = key;
		rule.kind = SONDE_ORC_UNTRIED;
		remember(rule);
	}
	return rule;
}

/*
 * Whether the kernel finds the caller's sp at @offset from the register that
 * @kind names, whatever is on the stack. Its unwinder is run on the fake frame,
 * with the other register 0. Under any other rule it would read outside every
 * stack, and give up.
 */
static bool try_rule(union sonde_orc *rule,
		     const struct sonde_saved_frame *from, bool signal,
		     enum sonde_orc_kind kind, unsigned long offset)
{
	const unsigned long *top = fake_frame + ARRAY_SIZE(fake_frame);
	unsigned long base = (unsigned long)top - offset;
	unsigned long bp = kind == SONDE_ORC_FROM_BP ? base : 0;
	struct unwind_state state = {
		.stack_info = { .type = STACK_TYPE_TASK,
				.begin = (unsigned long *)fake_frame,
				.end = (unsigned long *)top },
		.task = current,
		.signal = signal,
		.ip = from->ip,
		.sp = kind == SONDE_ORC_FROM_SP ? base : 0,
		.bp = bp,
	};

	if (!offset || offset > THREAD_SIZE || offset > U16_MAX ||
	    !unwind_next_frame(&state) || state.error || state.signal ||
	    state.sp != (unsigned long)top || state.ip != 1 ||
	    (state.bp != bp && state.bp > ARRAY_SIZE(fake_frame)))
		return false;
	rule->kind = kind;
	rule->offset = offset;
	rule->bp_depth = state.bp == bp ? 0 : state.bp;
	return true;
}

/* Only a plain call is tried: the kernel complains of registers it cannot read. */
static noinline void learn_rule(union sonde_orc rule,
				const struct sonde_saved_frame *from,
				bool signal, struct unwind_state *to)
{
	rule.kind = SONDE_ORC_OPAQUE;
	if (!unwind_done(to) && to->regs == task_pt_regs(current) &&
	    (unsigned long)to->regs == from->sp && to->full_regs)
		rule.kind = SONDE_ORC_ENTRY;
	else if (!unwind_done(to) && !to->regs &&
		 !try_rule(&rule, from, signal, SONDE_ORC_FROM_SP,
			   to->sp - from->sp))
		try_rule(&rule, from, signal, SONDE_ORC_FROM_BP,
			 to->sp - from->bp);
	remember(rule);
}

void sonde_orc_learn(struct unwind_state *state, union sonde_orc rule)
{
	struct sonde_saved_frame from = { state->ip, state->sp, state->bp };
	struct pt_regs *user = task_pt_regs(current);
	bool signal = state->signal;

	if (rule.kind == SONDE_ORC_ENTRY && state->sp == (unsigned long)user &&
	    user_mode(user)) {
		state->regs = user;
		state->ip = user->ip;
		return;
	}
	unwind_next_frame(state);
	if (rule.kind == SONDE_ORC_UNTRIED)
		learn_rule(rule, &from, signal, state);
}

unsigned long sonde_orc_arrive(struct unwind_state *state,
			       union sonde_orc *rule)
{
	unsigned long ip;

	rule->word = 0;
	if (state->regs && user_mode(state->regs))
		return 0;
	ip = unwind_get_return_address(state);
	/*
	 * An interrupt can come at any address, and caching those would crowd
	 * out the rest.
	 */
	if (ip && !state->regs && !state->signal)
		*rule = rule_at(state);
	return ip;
}

bool sonde_orc_start(struct unwind_state *state, union sonde_orc *rule,
		     struct pt_regs *regs)
{
	unsigned long *begin = task_stack_page(current);

	if (regs->sp - (unsigned long)begin >= THREAD_SIZE)
		return false;
	*state = (struct unwind_state){
		.stack_info = { .type = STACK_TYPE_TASK,
				.begin = begin,
				.end = begin + THREAD_SIZE / sizeof(long) },
		.stack_mask = BIT(STACK_TYPE_TASK),
		.task = current,
		.signal = true,
		.full_regs = true,
		.ip = regs->ip,
		.sp = regs->sp,
		.bp = regs->bp,
		.regs = regs,
	};
	*rule = rule_at(state);
	return true;
}

#endif
