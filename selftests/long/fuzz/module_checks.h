/* SPDX-License-Identifier: GPL-2.0 */
/* The module's checks of what the tool makes. Each aborts on a rejection. */
#ifndef SONDE_FUZZ_MODULE_CHECKS_H
#define SONDE_FUZZ_MODULE_CHECKS_H

#include "uapi/sonde.h"

/* A program may be rejected for its size. */
void assert_program_verifies(const struct sonde_table *tables, __u32 nesting);
void assert_unwind_table_valid(const struct sonde_unwind_table *table);

#endif
