// SPDX-License-Identifier: GPL-2.0
/* Rejects programs that expose kernel data under lockdown=confidentiality. */
#include <linux/security.h>

#include "session/session.h"

/* What a probe would show of the kernel, or NULL. */
static const char *probe_exposure(const struct sonde_probe_desc *desc, u32 uses)
{
	switch (desc->kind) {
	case SONDE_PROBE_FUNCTION:
	case SONDE_PROBE_KPROBE:
	case SONDE_PROBE_RETURN:
	case SONDE_PROBE_TRACEPOINT:
		return "probes in the kernel";
	case SONDE_PROBE_TIMER:
	case SONDE_PROBE_PROFILE:
	case SONDE_PROBE_PERF:
		if (uses & (SONDE_USES_REGISTERS | SONDE_USES_HIT_ADDRESS))
			return "the registers of interrupted code";
	}
	return NULL;
}

const char *sonde_kernel_exposure(const struct sonde_program *program)
{
	const char *what = NULL;
	u32 i;

	for (i = 0; !what && i < sonde_entries(program, PROBES); i++)
		what = probe_exposure(&program->probes[i], program->uses);
	if (what)
		return what;
	if (program->uses & SONDE_USES_RECORDING)
		return "ftrace's recordings";
	if (program->uses & SONDE_USES_KERNEL_STACK)
		return "kernel stacks";
	if (program->uses & SONDE_USES_KERNEL_MEMORY)
		return "the kernel's memory and addresses";
	return NULL;
}

int sonde_check_lockdown(const char *lockdown_reason,
			 struct sonde_reason *reason)
{
	/*
	 * The kernel logs each denial, so ask only if the program exposes
	 * something.
	 */
	if (!lockdown_reason || !security_locked_down(LOCKDOWN_BPF_READ_KERNEL))
		return 0;
	return sonde_refuse(
		reason, -EPERM, SONDE_NO_TABLE, 0,
		"the kernel's lockdown (confidentiality) forbids %s; system calls and user programs can still be traced, or boot with lockdown=integrity",
		lockdown_reason);
}
