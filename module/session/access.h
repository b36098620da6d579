/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Who may use sonde, and for what. Process context.
 *
 * Root is whoever has CAP_SYS_ADMIN in the first user namespace. A member of the
 * group is confined in four places: permit.c has what their programs may do,
 * runtime/unpriv.h whose hits they get, probe/checks/unpriv_uprobe.c where their uprobes may
 * be, and runtime/quota.h how much they may take.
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

/* The module's parameter. INVALID_GID leaves sonde to root. */
extern kgid_t sonde_group;

/* Fill in the caller, or refuse them. */
int sonde_owner_init(struct sonde_owner *owner);
bool sonde_owner_may_see(const struct sonde_owner *viewer,
			 const struct sonde_owner *owner);
/* A descriptor can be passed on or inherited, but its rights cannot. */
bool sonde_caller_may_use(const struct sonde_owner *owner);

/* permit.c. Refuse a verified program that does more than a member may. */
int sonde_check_allowlist(const struct sonde_unpriv *unpriv,
			  struct sonde_program *program);
/* Set sonde_probe.blind, in a member's session. */
void sonde_mark_taskless_probes(struct sonde_run *run);

#endif
