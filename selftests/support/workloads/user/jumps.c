// SPDX-License-Identifier: GPL-2.0
/* Calls functions that return twice, or switch stacks. */
#include <setjmp.h>
#include <stdio.h>
#include <ucontext.h>
#include <unistd.h>

#include "selftests/support/workloads/workload.h"

static void coroutine(void)
{
	puts("switched");
}

int main(void)
{
	static ucontext_t here, there;
	static char stack[1 << 16];
	static jmp_buf mark;

	if (!setjmp(mark))
		longjmp(mark, 1);
	if (!vfork()) /* NOLINT */
		_exit(0);
	must(getcontext(&there), "getcontext");
	there.uc_stack = (stack_t){ .ss_sp = stack, .ss_size = sizeof(stack) };
	there.uc_link = &here;
	makecontext(&there, coroutine, 0);
	must(swapcontext(&here, &there), "swapcontext");
	puts("unharmed");
	return 0;
}
