/* SPDX-License-Identifier: GPL-2.0 */
sdt:::sys_enter { @[execname] = count(); }
