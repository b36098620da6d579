// SPDX-License-Identifier: GPL-2.0
/*
 * Known chains of calls, for stacks that start where code has no frame. Writing N
 * to a parameter makes repeat() call outer(), and that a leaf with N:
 *
 *	direct		framed_leaf(), then bare_leaf()
 *	indirect	bare_leaf(), through a pointer
 *	stale		stale_leaf()
 *
 * A leaf counts N down in a loop. They are in assembly, to have known offsets.
 */
#include <linux/module.h>
#include <asm/ibt.h>

void framed_leaf(long turns);
void bare_leaf(long turns);
void stale_leaf(long turns, void *stale);

#define LEAF(name, code)                                                      \
	asm(".pushsection .text\n.balign 16\n.globl " #name "\n"              \
	    ".type " #name ", @function\n" #name ":\n" ASM_ENDBR code ASM_RET \
	    ".size " #name ", . - " #name "\n.popsection")

#define LOOP "1: dec %rdi\njg 1b\n"

LEAF(framed_leaf, "push %rbp\nmov %rsp, %rbp\n" LOOP "pop %rbp\nnop\n");
LEAF(bare_leaf, LOOP);
/* The top of its stack looks like a return address, and is none. */
LEAF(stale_leaf,
     "push %rbp\nmov %rsp, %rbp\npush %rsi\n" LOOP "pop %rsi\npop %rbp\n");

static __attribute__((__noipa__)) void *return_address(void)
{
	return __builtin_return_address(0);
}

static __attribute__((__noipa__)) void *bystander(void)
{
	void *address = return_address();

	barrier();
	return address;
}

static __attribute__((__noipa__)) void outer(const char *how, long turns)
{
	void (*leaf)(long turns) = bare_leaf;

	OPTIMIZER_HIDE_VAR(leaf);
	if (*how == 'd') {
		framed_leaf(turns);
		bare_leaf(turns);
	} else if (*how == 'i') {
		leaf(turns);
	} else {
		stale_leaf(turns, bystander());
	}
	barrier();
}

static int repeat(const char *text, const struct kernel_param *parameter)
{
	long turns;
	int err = kstrtol(text, 0, &turns);

	if (!err)
		outer(parameter->name, turns);
	return err;
}

module_param_call(direct, repeat, NULL, NULL, 0200);
module_param_call(indirect, repeat, NULL, NULL, 0200);
module_param_call(stale, repeat, NULL, NULL, 0200);

MODULE_DESCRIPTION("Known chains of calls, for sonde's tests");
MODULE_LICENSE("GPL");
