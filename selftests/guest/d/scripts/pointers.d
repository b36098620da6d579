/* SPDX-License-Identifier: GPL-2.0 */
#pragma D option quiet

struct node { int value; struct node *next; };
int g[5], grid[2][3];
self short t[4];
this int c[5];
char letters[8];

BEGIN
{
	i = 3; g[0] = 10; g[i] = 13; g[4] = -1; g[i]++;
	self->t[i] = -7; self->t[2] = 2;
	this->c = g; this->c[1] = 11;
	grid[1][2] = 12; grid[0][i - 1] = 2;
	printf("global array %d %d %d %d, size %d\n", g[0], g[1], g[3], g[4], sizeof (g));
	printf("a thread's array %d %d\n", self->t[2], self->t[3]);
	printf("a clause's copy %d %d %d\n", this->c[0], this->c[1], this->c[i]);
	printf("two dimensions %d %d %d %d\n", grid[0][2], grid[1][2], grid[1][0], sizeof (grid[0]));
	printf("an array as a pointer %d %d\n", *g, *(g + 3));
	letters[0] = 'h'; letters[1] = 'i';
	printf("an array of char %s %d\n", letters, letters == "hi");
}

BEGIN
{
	this->p = (int *)alloca(4 * sizeof (int));
	printf("alloca is aligned and zeroed %d %d\n", (uintptr_t)this->p % 8, this->p[3]);
	*this->p = 1; this->p[1] = 2; *(this->p + 2) = 3; this->p[3] = -4;
	this->q = &this->p[3];
	printf("arithmetic %d %d %d %d %d\n", *this->q, this->q[-1], *(1 + this->p), this->q - this->p, this->p - this->q);
	printf("comparison %d%d%d%d\n", this->p < this->q, this->p + 3 == this->q, this->p == NULL, !this->p);
	this->q--; this->q -= 1; (*this->q)++;
	printf("steps %d", *this->q++);
	printf(" %d\n", (char *)this->q - (char *)this->p);
	printf("casts %x %d\n", *(long *)this->p, ((unsigned char *)this->p)[12]);
	printf("scaling %d %d %d\n", (long)((short *)0 + 3), (long)((struct node *)0 + 2), (long)&((struct node *)0)->next);
	this->n = (struct node *)alloca(2 * sizeof (struct node));
	this->n->next = this->n + 1; this->n->next->value = 42; (*this->n).value = 41;
	printf("members %d %d %d\n", this->n[0].value, this->n[1].value, this->n->next->next == NULL);
	this->s = (char *)alloca(8);
	bcopy("abcdef", this->s, 4);
	printf("bcopy of a string %s %c\n", stringof(this->s), this->s[3]);
	bcopy(`linux_banner, this->s, 7);
	printf("bcopy from the kernel %s\n", (string)this->s);
}

BEGIN
{
	printf("backticks %d %s %d\n", `init_task.pid, `init_task.comm, `max_pfn > 0);
	printf("with a module %d\n", &vmlinux`init_task == &`init_task);
	printf("kernel types %d %d %d\n", sizeof (struct list_head), offsetof(struct list_head, prev), sizeof (atomic_t));
	printf("a kernel's enumerator %d\n", (enum pid_type)PIDTYPE_TGID);
	printf("chains %d %d\n", curthread->real_parent->tgid == ppid, `init_task.tasks.next->prev == &`init_task.tasks);
	head = `init_task.tasks;
	printf("a copy of the kernel's struct %d\n", head.next == `init_task.tasks.next);
	printf("symbols %a %a\n", &`vfs_read, (uintptr_t)&`vfs_read + 4);
	@f[func((uintptr_t)&`vfs_read + 4), mod((uintptr_t)&`vfs_read)] = count();
	@f[func((uintptr_t)&`vfs_read + 8), mod((uintptr_t)&`vfs_write)] = count();
	printa("func and mod as keys %a %a %@d\n", @f);
	exit(0);
}
