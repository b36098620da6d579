// SPDX-License-Identifier: GPL-2.0
/* Validates an unwind table, and finds the rule for an offset. */
#include <linux/kernel.h>
#include <linux/sched.h>

#include "store/cfi.h"

static_assert(sizeof(struct sonde_cfi) == 16 &&
	      sizeof(struct sonde_unwind_rule) == 16);

static bool rule_is_valid(const struct sonde_unwind_rule *rule)
{
	return rule->kind < SONDE_RULE_KINDS &&
	       rule->base < SONDE_UNWIND_REGISTERS &&
	       rule->return_in <= SONDE_UNWIND_REGISTERS && !rule->zero &&
	       !(rule->flags &
		 ~(SONDE_RULE_FP_FROM_FP | SONDE_RULE_AUX_FROM_FP));
}

bool sonde_cfi_is_valid(const struct sonde_cfi *cfi)
{
	const u32 *starts = sonde_cfi_starts(cfi);
	const u16 *choices = sonde_cfi_choices(cfi);
	u32 i;

	for (i = 0; i < cfi->rule_count; i++)
		if (!rule_is_valid(&cfi->rules[i]))
			return false;
	for (i = 0; i < cfi->row_count; i++) {
		if (choices[i] >= cfi->rule_count ||
		    (i && starts[i] < starts[i - 1]))
			return false;
		if (!(u16)i)
			cond_resched();
	}
	return true;
}

const struct sonde_unwind_rule *sonde_cfi_find(const struct sonde_cfi *cfi,
					       u64 offset)
{
	static const struct sonde_unwind_rule none = { SONDE_RULE_NONE };
	const u32 *starts = sonde_cfi_starts(cfi), *row = starts;
	u32 rows = cfi->row_count;

	if (!rows || offset < *row || offset > U32_MAX)
		return &none;
	/* With no branch but the loop's, since none could be predicted. */
	for (; rows > 1; rows -= rows / 2)
		row += row[rows / 2] <= offset ? rows / 2 : 0;
	return &cfi->rules[sonde_cfi_choices(cfi)[row - starts]];
}
