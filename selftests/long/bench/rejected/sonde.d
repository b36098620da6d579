/* SPDX-License-Identifier: GPL-2.0 */
BEGIN { @["measured"] = sum(0); }

fbt::__do_sys_getppid:entry /pid == $target/ { @[execname] = sum(1); }
