/* SPDX-License-Identifier: GPL-2.0 */
/* The module's checks of what the tool makes. Each aborts where it refuses. */
#ifndef SONDE_FUZZ_JUDGE_H
#define SONDE_FUZZ_JUDGE_H

#include "uapi/sonde.h"

/* A program may be refused for its size. */
void judge_program(const struct sonde_table *tables, __u32 nesting);
void judge_unwind_table(const struct sonde_unwind_table *table);

#endif
