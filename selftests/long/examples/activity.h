/* SPDX-License-Identifier: GPL-2.0 */
/* What the parts of the program `activity` share. */
#ifndef SONDE_ACTIVITY_H
#define SONDE_ACTIVITY_H

#include "selftests/support/workloads/workload.h"

#define PAGE 4096L

struct activity {
	const char *name;
	void (*run)(void);
};

/* Each ends with an empty row. */
extern const struct activity io_activities[], memory_activities[],
	net_activities[], task_activities[];

/* Leaves NAME=VALUE in the file "truth", once the activities are done. */
void record_truth(const char *name, long value);

void be_named(const char *name);
void move_to_cpu(int cpu);
void nap(long milliseconds);

/* Returns the new process, or 0 in it. */
int spawn(void);
void reap(int child);

#endif
