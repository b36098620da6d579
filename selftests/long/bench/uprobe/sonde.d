/* SPDX-License-Identifier: GPL-2.0 */
pid$target:a.out:call_getppid:entry { @[execname] = count(); }
