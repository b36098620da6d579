/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Using an array from outside while handlers may be using it too. Process
 * context, and never beside a begin, end or error handler.
 *
 * Each call holds the array's lock for one short turn. It returns 0 if the job
 * is done, -EAGAIN if it must be called again, or -ENOMEM on a CPU with no
 * block.
 */
#ifndef SONDE_PROBE_INSPECT_H
#define SONDE_PROBE_INSPECT_H

#include "runtime/context.h"

int sonde_inspect_merge(struct sonde_run *run, struct sonde_array *array,
			struct sonde_merge *at);
int sonde_inspect_dump(struct sonde_run *run, struct sonde_array *array,
		       u32 *cursor, u64 *rows, size_t *words);

#endif
