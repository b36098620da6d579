/* SPDX-License-Identifier: GPL-2.0 */
/* A process's arguments. */

/* Like ps, this puts the name in brackets if there are no arguments to be had. */
string __command_line(struct task_struct *task)
{
	string text = __task_args_trimmed((uintptr_t)task);

	return text != "" ? text : __format("[%s]", stringof(task->comm));
}

/* A program starts with argc, argv[] and envp[] on its stack, in words of its own size. */
uintptr_t __first_stack(struct task_struct *task)
{
	struct mm_struct *mm = task->mm;

	return mm ? mm->start_stack : 0;
}

int __word_size(struct task_struct *task)
{
	uintptr_t stack = __first_stack(task);

	return stack && !(stack >> 32) ? 4 : 8;
}

int __argc(struct task_struct *task)
{
	uintptr_t stack = __first_stack(task);

	return stack ? __task_user32((uintptr_t)task, stack) : 0;
}

uintptr_t __stack_word(struct task_struct *task, int n)
{
	uintptr_t stack = __first_stack(task);

	return stack ? stack + n * __word_size(task) : 0;
}

inline string execargs = __command_line(curthread);
