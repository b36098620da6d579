/* SPDX-License-Identifier: GPL-2.0 */
/* The limits that follow from the processes that a session is about. */
#ifndef SONDE_SESSION_TARGET_H
#define SONDE_SESSION_TARGET_H

#include <sys/types.h>

#include "session/settings.h"

/*
 * Has the module follow the family of @target, which may be 0, if the program
 * asks about that. Makes room for what process.begin prints at the start.
 */
void target_fit_limits(struct sonde_limits *limits,
		       const struct program *program,
		       const struct settings *settings, pid_t target);

#endif
