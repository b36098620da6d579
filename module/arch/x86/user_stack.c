// SPDX-License-Identifier: GPL-2.0
/*
 * Reads the current task's user stack. The process can forge all of it, so its
 * words are used only as numbers, or as addresses for safe reads.
 */
#include <linux/uaccess.h>
#include <linux/uprobes.h>
#include <asm/ucontext.h>
#include <asm/vdso.h>

#include "arch/arch.h"

enum {
	DWARF_BX = 3,
	DWARF_BP = 6,
	DWARF_SP = 7
};

#define REGISTER(name)                                    \
	{                                                 \
		offsetof(struct pt_regs, name),           \
			offsetof(struct sigcontext, name) \
	}

/* By DWARF's numbers. */
static const struct {
	u8 in_regs, in_signal;
} registers[SONDE_UNWIND_REGISTERS] = {
	REGISTER(ax),  REGISTER(dx),  REGISTER(cx),  REGISTER(bx),
	REGISTER(si),  REGISTER(di),  REGISTER(bp),  REGISTER(sp),
	REGISTER(r8),  REGISTER(r9),  REGISTER(r10), REGISTER(r11),
	REGISTER(r12), REGISTER(r13), REGISTER(r14), REGISTER(r15),
};

static bool read_word(unsigned long address, size_t size, unsigned long *value)
{
	*value = 0;
	return sonde_safe_read_user(value, address, size);
}

static size_t word_size(struct pt_regs *regs)
{
	return sonde_compat_regs(regs) ? sizeof(u32) : sizeof(u64);
}

unsigned long sonde_vdso(unsigned long *start)
{
	const mm_context_t *context = &current->mm->context;
	const struct vdso_image *image = READ_ONCE(context->vdso_image);

	*start = (unsigned long)READ_ONCE(context->vdso);
	if (!image || sonde_compat_regs(task_pt_regs(current)))
		return 0;
	return image->size;
}

void sonde_user_args(u64 *args, unsigned int count, struct pt_regs *regs)
{
	size_t word = word_size(regs);
	unsigned long at = regs->sp, value;
	unsigned int i = 0;

	if (word == sizeof(u64)) {
		sonde_function_args(args, SONDE_REGISTER_ARGS, regs);
		i = SONDE_REGISTER_ARGS;
	}
	for (; i < count; i++) {
		at += word;
		read_word(at, word, &value);
		args[i] = value;
	}
}

unsigned long sonde_caller_sp(struct pt_regs *regs)
{
	return regs->sp + word_size(regs);
}

void sonde_user_walk_start(struct sonde_user_walk *walk, struct pt_regs *regs)
{
	const struct uprobe_task *uprobes = current->utask;

	*walk = (struct sonde_user_walk){
		.ip = regs->ip,
		.sp = regs->sp,
		.bp.value = regs->bp,
		.bx.value = regs->bx,
		.regs = regs,
		.word = word_size(regs),
	};
	/* A probed instruction is about to run from a copy. */
	if (uprobes && uprobes->active_uprobe && walk->ip == uprobes->xol_vaddr)
		walk->ip = uprobes->vaddr;
}

/* Most frames save these and few need them, so they are read late. */
static bool fetch(struct sonde_saved *saved, unsigned long *value)
{
	if (!saved->address) {
		*value = saved->value;
		return true;
	}
	if (!read_word(saved->address, sizeof(u64), value))
		return false;
	*saved = (struct sonde_saved){ .value = *value };
	return true;
}

static bool get(struct sonde_user_walk *walk, u32 number, unsigned long *value)
{
	if (number == DWARF_SP) {
		*value = walk->sp;
		return true;
	}
	if (number == DWARF_BP || number == DWARF_BX)
		return fetch(number == DWARF_BP ? &walk->bp : &walk->bx, value);
	if (walk->regs) {
		*value = regs_get_register(walk->regs,
					   registers[number].in_regs);
		return true;
	}
	return walk->signal &&
	       read_word(walk->signal + registers[number].in_signal,
			 sizeof(u64), value);
}

static enum sonde_step arrive(struct sonde_user_walk *walk, unsigned long ip,
			      unsigned long sp, unsigned long signal)
{
	walk->ip = ip;
	walk->sp = sp;
	walk->regs = NULL;
	walk->signal = signal;
	walk->chained = false;
	return ip && ip < TASK_SIZE_MAX ? SONDE_STEP_MORE : SONDE_STEP_BROKEN;
}

static enum sonde_step by_frame_pointer(struct sonde_user_walk *walk)
{
	unsigned long bp, next, ip;
	enum sonde_step result;

	if (!fetch(&walk->bp, &bp))
		return SONDE_STEP_BROKEN;
	/* Code without frame pointers keeps anything in bp, 0 too. */
	if (!bp && walk->chained)
		return SONDE_STEP_END;
	if (bp < walk->sp || !IS_ALIGNED(bp, walk->word) ||
	    !read_word(bp, walk->word, &next) ||
	    !read_word(bp + walk->word, walk->word, &ip))
		return SONDE_STEP_BROKEN;
	walk->bp.value = next;
	result = arrive(walk, ip, bp + 2 * walk->word, 0);
	walk->chained = true;
	return result;
}

static enum sonde_step through_signal(struct sonde_user_walk *walk)
{
	unsigned long saved = walk->sp + offsetof(struct ucontext, uc_mcontext);
	unsigned long ip, sp;

	if (!read_word(saved + offsetof(struct sigcontext, ip), sizeof(u64),
		       &ip) ||
	    !read_word(saved + registers[DWARF_SP].in_signal, sizeof(u64), &sp))
		return SONDE_STEP_BROKEN;
	walk->bp.address = saved + registers[DWARF_BP].in_signal;
	walk->bx.address = saved + registers[DWARF_BX].in_signal;
	return arrive(walk, ip, sp, saved);
}

static bool find_cfa(struct sonde_user_walk *walk,
		     const struct sonde_unwind_rule *rule, unsigned long *cfa)
{
	if (!get(walk, rule->base, cfa))
		return false;
	*cfa += rule->offset;
	if (rule->kind == SONDE_RULE_PLT &&
	    (long)(walk->ip & 15) >= rule->addend)
		*cfa += sizeof(u64);
	if (rule->kind == SONDE_RULE_LOAD) {
		if (!read_word(*cfa, sizeof(u64), cfa))
			return false;
		*cfa += rule->addend;
	}
	/* A stack that does not unwind upwards is garbage, unless it was switched. */
	return *cfa >= walk->sp || rule->base != DWARF_BP;
}

static enum sonde_step by_rule(struct sonde_user_walk *walk,
			       const struct sonde_unwind_rule *rule)
{
	unsigned long cfa, ip, bp = 0;

	if (!find_cfa(walk, rule, &cfa) ||
	    (rule->flags && !fetch(&walk->bp, &bp)))
		return SONDE_STEP_BROKEN;
	if (rule->return_in ? !get(walk, rule->return_in - 1, &ip) :
			      !read_word(cfa - sizeof(u64), sizeof(u64), &ip))
		return SONDE_STEP_BROKEN;
	if (rule->flags & SONDE_RULE_FP_FROM_FP)
		walk->bp.address = bp + rule->fp;
	else if (rule->fp)
		walk->bp.address = cfa + rule->fp;
	if (rule->flags & SONDE_RULE_AUX_FROM_FP)
		walk->bx.address = bp + rule->aux;
	else if (rule->aux)
		walk->bx.address = cfa + rule->aux;
	/* Some coroutines start with a return address of 0. */
	return ip ? arrive(walk, ip, cfa, 0) : SONDE_STEP_END;
}

enum sonde_step sonde_user_walk_step(struct sonde_user_walk *walk,
				     const struct sonde_unwind_rule *rule)
{
	switch (rule ? rule->kind : SONDE_RULE_NONE) {
	case SONDE_RULE_NONE:
		return by_frame_pointer(walk);
	case SONDE_RULE_END:
		return SONDE_STEP_END;
	case SONDE_RULE_UNKNOWN:
		return SONDE_STEP_BROKEN;
	case SONDE_RULE_SIGNAL:
		return through_signal(walk);
	default:
		return by_rule(walk, rule);
	}
}

/* The task may have been interrupted while it frees these: read fault-safely. */
bool sonde_user_walk_unhook(struct sonde_user_walk *walk)
{
	const struct return_instance *at =
		current->utask ? READ_ONCE(current->utask->return_instances) :
				 NULL;
	struct return_instance call;
	u32 i;

	for (i = 0; at && i < MAX_URETPROBE_DEPTH; i++, at = call.next) {
		if (copy_from_kernel_nofault(&call, at, sizeof(call)))
			break;
		if (call.stack == walk->sp - walk->word) {
			walk->ip = call.orig_ret_vaddr;
			return true;
		}
	}
	return false;
}
