// SPDX-License-Identifier: GPL-2.0
/* A library for "frames plugin". */

static __attribute__((noinline)) void plugin_inner(void (*callee)(void))
{
	callee();
}

void plugin_call(void (*callee)(void))
{
	plugin_inner(callee);
}
