// SPDX-License-Identifier: GPL-2.0
/*
 * Keeps an unprivileged user's uprobes from harming other users.
 *
 * A uprobe belongs to a file, not to a process. The filter keeps the user's
 * breakpoints in their own processes, but the kernel has one record for all who
 * probe an instruction, and the user must not corrupt that. A file that they
 * own needs no check, since they already control what it does to whoever runs
 * it.
 */
#include <linux/fs.h>

#include "arch/arch.h"
#include "compat/compat.h"
#include "probe/checks/checks.h"
#include "runtime/unpriv.h"

static int refuse(const struct sonde_probe *probe, struct sonde_reason *reason,
		  const char *why)
{
	return sonde_refuse(reason, -EPERM, SONDE_TABLE_PROBES, probe->index,
			    "%s; probe a copy of your own, or run it as root",
			    why);
}

/* The kernel reads a probed file while it holds up every fork on the host. */
static bool is_served_by_a_process(const struct inode *inode)
{
	return str_has_prefix(inode->i_sb->s_type->name, "fuse");
}

/* The first to probe an instruction chooses its semaphore for all. */
static int check_semaphore(const struct sonde_probe *probe,
			   struct sonde_reason *reason)
{
	const struct sonde_probe_desc *desc = &probe->desc;
	u64 given = desc->kind == SONDE_PROBE_USER ? desc->extra : desc->event;
	loff_t at = desc->value;
	u64 declared = 0;
	u8 code[SONDE_MAX_INSN_BYTES];
	ssize_t size = kernel_read(probe->file, code, sizeof(code), &at);

	if (size <= 0 ||
	    (sonde_insn_is_usdt_nop(code, size) &&
	     sonde_usdt_semaphore(probe->file, desc->value, &declared)))
		return refuse(
			probe, reason,
			"the file is another user's, and cannot be read as a 64-bit program");
	if (given != declared)
		return refuse(
			probe, reason,
			"the file is another user's, and does not declare that semaphore");
	return 0;
}

int sonde_check_unpriv_uprobe(const struct sonde_probe *probe,
			      struct sonde_reason *reason)
{
	const struct sonde_probe_desc *desc = &probe->desc;

	if (desc->kind != SONDE_PROBE_USER &&
	    desc->kind != SONDE_PROBE_USER_RETURN)
		return 0;
	if (is_served_by_a_process(probe->inode) ||
	    is_served_by_a_process(file_inode(probe->file)))
		return refuse(probe, reason,
			      "only root can probe a file on FUSE");
	if (uid_eq(probe->inode->i_uid, probe->run->unpriv->uid))
		return 0;
	if (desc->kind == SONDE_PROBE_USER_RETURN && !SONDE_UPROBE_CAN_DECLINE)
		return refuse(
			probe, reason,
			"the file is another user's, and before Linux 6.13 a return probe there could reach into others' processes");
	return check_semaphore(probe, reason);
}
