/* SPDX-License-Identifier: GPL-2.0 */
/* Converts a file's call frame information (CFI) to a table of uapi/unwind.h. */
#ifndef SONDE_OBJECT_CFI_CFI_H
#define SONDE_OBJECT_CFI_CFI_H

#include <libelf.h>
#include <stdint.h>

#include "base/arena.h"
#include "uapi/unwind.h"

struct cfi_table {
	uint32_t *starts;
	uint16_t *choices;
	struct sonde_unwind_rule *rules;
	uint32_t row_count;
	uint32_t rule_count;
};

/*
 * Safe on malformed input: what cannot be parsed is left out. The table is
 * empty if @elf is NULL or is not 64-bit code for this machine.
 */
struct cfi_table cfi_read(struct arena *arena, Elf *elf);
const struct sonde_unwind_rule *cfi_find(const struct cfi_table *table,
					 uint64_t offset);

static inline uint64_t cfi_bytes(const struct cfi_table *table)
{
	return SONDE_UNWIND_BYTES(table->row_count, table->rule_count);
}

#endif
