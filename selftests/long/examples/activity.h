/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SONDE_CHORE_H
#define SONDE_CHORE_H

#include "selftests/support/workloads/workload.h"

#define PAGE 4096L

struct chore {
	const char *name;
	void (*run)(void);
};

/* Each ends with an empty row. */
extern const struct chore io_chores[], memory_chores[], net_chores[],
	task_chores[];

/* Leaves NAME=VALUE in the file "truth", once the chores are done. */
void tell(const char *name, long value);

void be_named(const char *name);
void move_to_cpu(int cpu);
void nap(long milliseconds);

/* Returns the new process, or 0 in it. */
int spawn(void);
void reap(int child);

#endif
