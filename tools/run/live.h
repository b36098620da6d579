/* SPDX-License-Identifier: GPL-2.0 */
/* A loaded session, from its start to its last line of output. */
#ifndef SONDE_RUN_LIVE_H
#define SONDE_RUN_LIVE_H

#include "host/kernel/kernel.h"
#include "host/process/child.h"
#include "lang/language.h"
#include "output/printer.h"
#include "run/report.h"
#include "session/session.h"
#include "session/unwind_loader.h"

struct live {
	struct diag *diag;
	const struct run_options *options;
	const char *label; /* of the script; NULL for a profile */
	struct kernel *kernel;
	struct session session;
	struct child child;
	int target_fd; /* from process_watch(), if its end is the session's; or 0 */
	/* These may be NULL. The first is called ten times a second or more. */
	void (*tick)(struct live *live);
	/* After the end probes, while frames can be named. Returns 0 or -1. */
	int (*collect)(struct live *live);
	record_fn *take; /* in place of the printer; its context is this */
	void *context;
	uint64_t cgroup; /* the id of the target, if that is a cgroup */

	struct unwind_loader unwind_loader;
	struct printer printer;
	struct outfile outfile;
	struct commands commands;
	uint64_t faults; /* reported so far */
	struct reported_drops drops;
	uint64_t drops_due_ms;
	struct reported_losses json_losses;
	bool joined; /* another tool loaded it */
	bool command_ended; /* or the target did, and so ended the session */
};

static inline const struct language_hints *live_hints(const struct live *live)
{
	return live->options->language->hints;
}

/* Loads @program into the open session. Reports a failure and returns -1. */
int live_load(struct live *live, const struct program *program);
/* These four return the exit status. This one runs a session from start to end. */
int live_run(struct live *live);
/* Starts a named session and leaves it running, unless it failed at once. */
int live_start(struct live *live);
/* Prints a named session's output, until it ends or a signal comes. */
int live_attach(struct live *live);
/* Stops a named session, and frees it once all its output is written. */
int live_collect(struct live *live);
/* Readies the printer and its symbol resolver for the session's program. */
void live_prepare(struct live *live, int fd);
/* Ends the session and the command, however far they came. */
void live_close(struct live *live);

/* signals.c. From here on SIGINT, SIGTERM and SIGHUP only wake poll(). */
void signals_catch(void);
/* The first that came, or 0. */
int signals_caught(void);

/*
 * daemon.c. Returns -1 in the daemon. The parent prints its pid and gets 0 once
 * that calls daemon_ready(); or, if it exits first, gets its exit status.
 */
int daemon_fork(struct diag *diag, int *ready);
/* Lets the parent return. The daemon keeps stderr, to report losses there. */
void daemon_ready(int ready);

#endif
