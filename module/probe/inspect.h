/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Using an array from outside while handlers may be using it too. Process
 * context, and never beside a begin, end or error handler.
 *
 * Each call is one short turn at the array's lock. It gives 0 if the job is done,
 * -EAGAIN if it has got as far as it could, or -ENOMEM on a CPU with no share.
 */
#ifndef SONDE_PROBE_INSPECT_H
#define SONDE_PROBE_INSPECT_H

#include "runtime/context.h"

int sonde_inspect_merge(struct sonde_run *run, struct sonde_array *array,
			struct sonde_merge *at);
int sonde_inspect_dump(struct sonde_run *run, struct sonde_array *array,
		       u32 *cursor, u64 *rows, size_t *words);

#endif
