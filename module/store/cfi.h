/* SPDX-License-Identifier: GPL-2.0 */
/* One file's unwind table, as uapi/unwind.h describes it. Any context. */
#ifndef SONDE_STORE_CFI_H
#define SONDE_STORE_CFI_H

#include <linux/types.h>

#include "uapi/sonde.h"

/* SONDE_UNWIND_BYTES() in all: the rules, then the starts, then the choices. */
struct sonde_cfi {
	u32 row_count;
	u32 rule_count;
	u64 unused;
	struct sonde_unwind_rule rules[];
};

static inline u32 *sonde_cfi_starts(const struct sonde_cfi *cfi)
{
	return (u32 *)(cfi->rules + cfi->rule_count);
}

static inline u16 *sonde_cfi_choices(const struct sonde_cfi *cfi)
{
	return (u16 *)(sonde_cfi_starts(cfi) + cfi->row_count);
}

/* Process context. Nothing may be looked up in a table that fails this. */
bool sonde_cfi_is_valid(const struct sonde_cfi *cfi);
const struct sonde_unwind_rule *sonde_cfi_find(const struct sonde_cfi *cfi,
					       u64 offset);

#endif
