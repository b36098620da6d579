/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Who may use sonde, and for what. Process context.
 *
 * Root is whoever has CAP_SYS_ADMIN in the initial user namespace. Users in the
 * module's group are called unprivileged, and are restricted in four ways:
 * allowlist.c has what their programs may do, runtime/unpriv.h whose hits they
 * get, probe/checks/unpriv_uprobe.c where their uprobes may be, and
 * runtime/quota.h how much memory and how many sessions they may have.
 */
#ifndef SONDE_SESSION_ACCESS_H
#define SONDE_SESSION_ACCESS_H

#include "runtime/unpriv.h"

struct sonde_program;
struct sonde_run;

struct sonde_owner {
	kuid_t uid;
	bool admin;
	struct sonde_unpriv unpriv; /* unless @admin */
};

/* The module parameter "group". With INVALID_GID, only root has access. */
extern kgid_t sonde_group;

/* Fills @owner in from the current task, or returns -EPERM. */
int sonde_owner_init(struct sonde_owner *owner);
bool sonde_owner_may_see(const struct sonde_owner *viewer,
			 const struct sonde_owner *owner);
/* A descriptor can be passed on or inherited, but its rights cannot. */
bool sonde_caller_may_use(const struct sonde_owner *owner);

/* allowlist.c. Rejects a verified program that needs root's rights. */
int sonde_check_allowlist(const struct sonde_unpriv *unpriv,
			  struct sonde_program *program);
/* Sets sonde_probe.taskless, in an unprivileged session. */
void sonde_mark_taskless_probes(struct sonde_run *run);

#endif
