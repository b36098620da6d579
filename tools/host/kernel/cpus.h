/* SPDX-License-Identifier: GPL-2.0 */
/* Lists of CPUs, as the kernel writes them. */
#ifndef SONDE_HOST_KERNEL_CPUS_H
#define SONDE_HOST_KERNEL_CPUS_H

#include <stdbool.h>

#include "base/arena.h"

#define CPUS_LIST "a list of CPUs such as 0-3,7, in at most 127 characters"

/* Whether it has that form. The module checks what it says. */
bool cpus_is_list(const char *text);
/* Those of isolcpus= and nohz_full=, or NULL if there are none. */
const char *cpus_isolated(struct arena *arena);

#endif
