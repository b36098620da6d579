/* SPDX-License-Identifier: GPL-2.0 */
syscall::openat:entry { printf("%d %s %s\n", pid, execname, copyinstr(arg1)); }
