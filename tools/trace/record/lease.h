/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A lease records what a recording has taken from the kernel. It is written
 * under /run before anything is taken, so that any process can undo it: the
 * recorder; its guardian, a process that waits for the recorder to be killed;
 * or a later command if both are killed.
 *
 * It is a file with the instance's name. It holds an undo log, with a line
 * "FILE\tVALUE" for each write that restores the top level. The recorder and
 * the guardian share one flock() on it, so a lease that can be locked has no
 * owner. That is more reliable than a pid, which can be reused. A lock on the
 * folder serializes taking and releasing.
 *
 * Functions that can fail report the error and return -1.
 */
#ifndef SONDE_TRACE_RECORD_LEASE_H
#define SONDE_TRACE_RECORD_LEASE_H

#include "base/subcommand.h"

struct lease {
	struct tool *tool;
	const char *name;
	int fd; /* 0 if there is no lease */
};

/* Locks the folder, and releases dead recorders' leases. Returns the lock. */
int leases_lock(struct tool *tool);
void leases_unlock(int lock);

/* These three need the folder's lock. The first starts the guardian. */
int lease_take(struct tool *tool, const char *name, struct lease *lease);
int lease_borrow_top(struct lease *lease);
/* Enlarges the kernel's table of task names, until the last lease ends. */
void leases_grow_names(struct tool *tool);

/* Logs that @undo must be written to the top level's @file in the end. */
int lease_log_undo(struct lease *lease, const char *file, const char *undo);
/* Lets the lease outlive this process. */
int lease_make_persistent(struct lease *lease);
void lease_end(struct lease *lease);
/* Ends a persistent lease. */
int lease_revoke(struct tool *tool, const char *name);

/* The name of the lease that has the top level, or "". */
const char *lease_top_level_owner(struct tool *tool);

#endif
