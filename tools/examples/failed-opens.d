/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Prints each openat() that fails in a process or its descendants.
 *
 *   sonde dtrace -s failed-opens.d -c 'git status'
 *
 * Shows thread-local variables. Only the entry probe has the path, and only the
 * return probe has the result, so self->path carries one to the other.
 */
#pragma D option quiet

syscall::openat:entry
/progenyof($target)/
{
	/* Save the address: the string may not be in memory until the kernel reads it. */
	self->path = arg1;
}

syscall::openat:return
/self->path && errno != 0 && errno != EFAULT/
{
	printf("%S: errno %d: %S\n", execname, errno, copyinstr(self->path));
}

/* Assigning 0 frees the variable. */
syscall::openat:return
{
	self->path = 0;
}
