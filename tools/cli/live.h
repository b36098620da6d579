/* SPDX-License-Identifier: GPL-2.0 */
/* A loaded session, from its start to its last line of output. */
#ifndef SONDE_CLI_LIVE_H
#define SONDE_CLI_LIVE_H

#include "cli/flags.h"
#include "output/printer.h"
#include "session/session.h"
#include "system/child.h"
#include "system/kernel.h"

struct live {
	struct diag *diag;
	const struct flags *flags;
	struct kernel *kernel;
	struct session session;
	struct child child;

	struct printer printer;
	uint64_t faults; /* reported so far */
	bool command_ended; /* by itself, and so ended the session */
};

/* Returns the exit status. */
int live_run(struct live *live);

#endif
