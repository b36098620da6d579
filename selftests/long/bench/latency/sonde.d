/* SPDX-License-Identifier: GPL-2.0 */
fbt::__do_sys_getppid:entry { self->since = timestamp; }

fbt::__do_sys_getppid:return
/this->start = self->since/
{
	@ = quantize(timestamp - this->start);
	self->since = 0;
}
