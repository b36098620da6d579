/* SPDX-License-Identifier: GPL-2.0 */
/* args: -F -c 'calls 1 1 getsid' */

syscall::getsid:entry, syscall::getsid:return,
fbt::__x64_sys_getsid:entry, fbt::__x64_sys_getsid:return
/pid == $target/
{
}
