/* SPDX-License-Identifier: GPL-2.0 */
/* A loaded session, from its start to its last line of output. */
#ifndef SONDE_RUN_LIVE_H
#define SONDE_RUN_LIVE_H

#include "host/kernel/kernel.h"
#include "host/process/child.h"
#include "lang/d/drops.h"
#include "lang/stap/flags.h"
#include "output/printer.h"
#include "run/summary.h"
#include "session/session.h"
#include "session/unwind_loader.h"

struct live {
	struct diag *diag;
	const struct flags *flags;
	const char *label; /* of the script; NULL for a profile */
	struct kernel *kernel;
	struct session session;
	struct child child;
	int target_fd; /* from process_watch(), if its end is the session's; or 0 */
	const char *greeting; /* for stderr once the probes are live, or NULL */
	/* These may be NULL. The first is called ten times a second or more. */
	void (*tick)(struct live *live);
	/* After the end probes, while frames can be named. Returns 0 or -1. */
	int (*collect)(struct live *live);
	record_fn *take; /* in place of the printer; its context is this */
	void *context;
	uint64_t cgroup; /* the id of the target, if that is a cgroup */
	bool done; /* tick() may set it */

	struct unwind_loader unwind_loader;
	struct printer printer;
	struct outfile outfile;
	struct commands commands;
	uint64_t faults; /* reported so far */
	struct drops drops;
	struct losses_told told;
	bool joined; /* another tool loaded it */
	bool command_ended; /* or the target did, and so ended the session */
};

/* Into the open session. Reports a failure and returns -1. */
int live_load(struct live *live, const struct program *program);
/* These four return the exit status. This one is for a session's whole life. */
int live_run(struct live *live);
/* A named session is left running, unless it failed at once. */
int live_start(struct live *live);
/* As its reader: until it ends, or a signal comes. */
int live_attach(struct live *live);
/* As its reader: end it, and forget it once all its output is written. */
int live_collect(struct live *live);
/* Readies the printer, with its names, for the session's program. */
void live_prepare(struct live *live, int fd);
/* Ends the session and the command, however far they came. */
void live_close(struct live *live);

#endif
