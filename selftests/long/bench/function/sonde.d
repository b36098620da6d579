/* SPDX-License-Identifier: GPL-2.0 */
fbt::__do_sys_getppid:entry { @[execname] = count(); }
