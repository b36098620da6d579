/* SPDX-License-Identifier: GPL-2.0 */
/* Each system call, with its arguments and its result. 'sonde run truss --help' says more. */

#pragma D option quiet
#pragma D option strsize=4096
#pragma D option bufsize=4m

inline long result = errno ? -errno : arg0;
inline string error = errno ? strjoin(strjoin(" (", errno_str(errno)), ")") : "";

syscall:::entry
/targeted()/
{
	self->calling = 1;
	self->first = arg0;
	self->second = arg1;
	self->third = arg2;
	self->fourth = arg3;
}

syscall::exit:entry, syscall::exit_group:entry, syscall::rt_sigreturn:entry
/self->calling/
{
	this->syscall = probefunc;
	printf("%-7d %s(%#x) = ?\n", tid, this->syscall, self->first);
	self->calling = 0;
}

/* The calls that take a path. By their return, the kernel has had it in memory. */
syscall::open:return, syscall::creat:return, syscall::access:return, syscall::*stat:return,
syscall::chdir:return, syscall::mkdir:return, syscall::rmdir:return, syscall::unlink:return,
syscall::readlink:return, syscall::rename:return, syscall::chmod:return, syscall::statfs:return
/self->calling && errno != EFAULT && probefunc != "fstat" && probefunc != "ustat"/
{
	this->syscall = probefunc;
	this->path = mark_if_cut(copyinstr(self->first));
	printf("%-7d %s(\"%S\", %#x, %#x) = %d%s\n", tid, this->syscall, this->path, self->second,
	       self->third, result, error);
	self->calling = 0;
}

syscall::openat*:return, syscall::faccessat*:return, syscall::*fstatat*:return, syscall::statx:return,
syscall::mkdirat:return, syscall::unlinkat:return, syscall::readlinkat:return, syscall::renameat*:return
/self->calling && errno != EFAULT && self->second/
{
	this->syscall = probefunc;
	this->path = mark_if_cut(copyinstr(self->second));
	printf("%-7d %s(%d, \"%S\", %#x, %#x) = %d%s\n", tid, this->syscall, (int)self->first, this->path,
	       self->third, self->fourth, result, error);
	self->calling = 0;
}

syscall:::return
/self->calling/
{
	this->syscall = probefunc;
	printf("%-7d %s(%#x, %#x, %#x, %#x) = %d%s\n", tid, this->syscall, self->first, self->second,
	       self->third, self->fourth, result, error);
	self->calling = 0;
}
