/* SPDX-License-Identifier: GPL-2.0 */
/* Lists of CPUs, as the kernel writes them. */
#ifndef SONDE_HOST_KERNEL_CPUS_H
#define SONDE_HOST_KERNEL_CPUS_H

#include <stdbool.h>

#include "base/arena.h"

#define CPUS_LIST "a list of CPUs such as 0-3,7, in at most 127 characters"

/* Checks only the syntax of CPUS_LIST. The module checks the numbers. */
bool cpus_is_list(const char *text);
/* The CPUs of isolcpus= and nohz_full=, for a message; or NULL. */
const char *cpus_isolated(struct arena *arena);

#endif
