/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A process's arguments. They lie in its own memory, and probes are often about
 * another process than the current one, so they are read through its page tables.
 */

extern unsigned long page_offset_base;
extern unsigned int pgdir_shift;

/* Where the kernel sees a process's address, or 0 if that page is not in memory. */
uintptr_t __in_direct_map(struct mm_struct *mm, uintptr_t address)
{
	uintptr_t base = __either(`page_offset_base, 0xffff888000000000);
	uint64_t frame = __either(*(uint64_t *)&`physical_mask, (1UL << 52) - 1) & ~4095UL;
	int shift = __either(`pgdir_shift, 39);
	uint64_t entry = ((uint64_t *)mm->pgd)[address >> shift & 511];

	/* Bit 0 says present, and bit 7 a huge page. */
	while (entry & 1 && shift > 12 && !(entry & 128)) {
		shift -= 9;
		entry = ((uint64_t *)(base + (entry & frame)))[address >> shift & 511];
	}
	if (!(entry & 257))
		return 0;
	/* NUMA balancing hides a page with bit 8 for bit 0, and inverts its address. */
	if (!(entry & 1))
		entry = ~entry;
	return base + ((entry & frame) >> shift << shift) + (address & (1UL << shift) - 1);
}

/*
 * Joined by spaces, as far as they are in memory and fit in a string. A join costs
 * as much as its result is long, so a few at a time are gathered in a short part.
 */
string __arguments(struct mm_struct *mm)
{
	uintptr_t at = mm->arg_start;
	uintptr_t end = mm->arg_end;
	char *seen = NULL;
	string text = "";
	string part = "";
	long before = -1;
	long grown = 0;
	long room = 0;
	long step = 0;
	long kept = 0;

	while (at < end && __strlen(text) > before && (seen = (char *)__in_direct_map(mm, at))) {
		before = __strlen(text);
		room = (at | 4095) < end ? 4096 - at % 4096 : end - at;
		part = "";
		grown = -1;
		while (room && __strlen(part) > grown && (grown = __strlen(part)) < 128) {
			part = strjoin(part, kernel_string_n(seen, room));
			step = __strlen(part) - grown;
			if (step)
				kept = before + grown + step;
			if (step < room && at + ++step < end)
				part = strjoin(part, " ");
			at += step;
			seen += step;
			room -= step;
		}
		text = strjoin(text, part);
	}
	kept = kept < __strlen(text) ? kept : __strlen(text);
	while (kept && text[kept - 1] == ' ')
		kept--;
	return __substr(text, 0, kept);
}

/* Like ps, this puts the name in brackets if there are no arguments to be had. */
string __command_line(struct task_struct *task)
{
	struct mm_struct *mm = task->mm;
	string text = mm ? __arguments(mm) : "";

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

	return stack ? *(int *)__in_direct_map(task->mm, stack) : 0;
}

uintptr_t __stack_word(struct task_struct *task, int n)
{
	uintptr_t stack = __first_stack(task);

	return stack ? stack + n * __word_size(task) : 0;
}

inline string execargs = __command_line(curthread);
