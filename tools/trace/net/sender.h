/* SPDX-License-Identifier: GPL-2.0 */
/* record -N */
#ifndef SONDE_TRACE_NET_REMOTE_H
#define SONDE_TRACE_NET_REMOTE_H

#include "trace/dat/dat.h"

/* Runs an open recording into its listener. Reports a failure and returns -1. */
int remote_record(struct recording *recording);

/* Adds the running tasks' names: the kernel has yet to save those that matter. */
void remote_name_tasks(struct recording *recording, struct dat_head *head);
/* What follows the tables, up to where the listener goes on. */
struct buffer remote_head_end(struct arena *arena, const struct dat_head *head,
			      int cpus);

#endif
