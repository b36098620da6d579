/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What a recording has taken from the kernel, noted under /run before it is
 * taken, so that any process can give it back: the recorder, its guardian if
 * the recorder is killed, or a later command if both are.
 *
 * A lease is a file named as the instance, with a line "FILE\tVALUE" for each
 * write that restores the top level. The recorder and the guardian share one
 * flock() on it, so a lease that can be locked has no owner. That tells more
 * than a pid, which can be reused. A lock on the folder puts those who take
 * and give back in turn. Calls report a failure, and return -1.
 */
#ifndef SONDE_TRACE_RECORD_LEASE_H
#define SONDE_TRACE_RECORD_LEASE_H

#include "base/subcommand.h"

struct lease {
	struct tool *tool;
	const char *name;
	int fd; /* 0 if there is no lease */
};

/* Waits for the turn, and gives back what dead recorders left. */
int leases_lock(struct tool *tool);
void leases_unlock(int lock);

/* These need the turn. The first starts the guardian. */
int lease_take(struct tool *tool, const char *name, struct lease *lease);
int lease_borrow_top(struct lease *lease);
/* Makes room for more tasks' names, until the last lease ends. */
void leases_grow_names(struct tool *tool);

int lease_log_undo(struct lease *lease, const char *file, const char *undo);
/* Lets it outlive this process. */
int lease_make_persistent(struct lease *lease);
void lease_end(struct lease *lease);
/* Ends one that was kept. */
int lease_revoke(struct tool *tool, const char *name);

/* The name of the lease that has the top level, or "". */
const char *lease_top_level_owner(struct tool *tool);

#endif
