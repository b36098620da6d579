/* SPDX-License-Identifier: GPL-2.0 */
/* Going into the background, for -F with -o. */
#ifndef SONDE_RUN_DAEMON_H
#define SONDE_RUN_DAEMON_H

#include "base/diag.h"

/*
 * Returns -1 in the daemon. The parent waits until that calls daemon_ready(),
 * prints its pid and gets 0; or, if the daemon exits first, gets its exit status.
 */
int daemon_fork(struct diag *diag, int *ready);
/* Lets the parent return. The daemon keeps stderr, to report losses there. */
void daemon_ready(int ready);

#endif
