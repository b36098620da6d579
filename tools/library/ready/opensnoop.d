/* SPDX-License-Identifier: GPL-2.0 */
/* Each file that is opened, and the result. 'sonde run opensnoop --help' says more. */

#pragma D option quiet
#pragma D option strsize=4096

BEGIN { printf("PID     COMM               FD ERROR    PATH\n"); }

/* Plus one, since a variable that is 0 is not there. */
syscall::open:entry, syscall::creat:entry /targeted()/ { self->at = arg0 + 1; }
syscall::openat:entry, syscall::openat2:entry /targeted()/ { self->at = arg1 + 1; }

syscall::open:return, syscall::creat:return, syscall::openat:return, syscall::openat2:return
/self->at/
{
	this->at = self->at - 1;
	self->at = 0;
	this->fd = arg0;
	this->error = errno ? errno_str(errno) : "-";
	/* By now the kernel has read the path, so it is in memory. */
	this->path = errno == EFAULT ? "" : mark_if_cut(copyinstr(this->at));
	printf("%-7d %-16S %4d %-8s %S\n", pid, execname, this->fd, this->error, this->path);
}
