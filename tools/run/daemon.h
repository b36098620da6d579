/* SPDX-License-Identifier: GPL-2.0 */
/* Going into the background, for -F with -o. */
#ifndef SONDE_RUN_DAEMON_H
#define SONDE_RUN_DAEMON_H

#include "base/diag.h"

/*
 * Returns -1 in the daemon. The caller's own process gets an exit status: 0 with
 * the daemon's pid printed, once that has called daemon_ready(), or else its own.
 */
int daemon_fork(struct diag *diag, int *ready);
/* It keeps stderr, for its losses. */
void daemon_ready(int ready);

#endif
