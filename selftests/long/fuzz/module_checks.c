// SPDX-License-Identifier: GPL-2.0
/* Runs the module's verifier and its check of unwind tables on the tool's output. */
#include <linux/kernel.h>

#include "program/program.h"
#include "runtime/memory.h"
#include "store/cfi.h"

#include "module_checks.h"

static void *copy(void *to, u64 from, size_t size)
{
	return size ? memcpy(to, (const void *)from, size) : to;
}

void assert_program_verifies(const struct sonde_table *tables, __u32 nesting)
{
	struct sonde_reason reason = {};
	struct sonde_program program = {
		.reason = &reason,
		.limits = { .maxaction = SONDE_DEFAULT_MAXACTION,
			    .maxstringlen = SONDE_DEFAULT_MAXSTRINGLEN,
			    .maxnesting = nesting,
			    .ring_bytes = SONDE_MAX_RING,
			    .report_bytes = SONDE_MAX_RING },
	};
	int err;

	for (u32 i = 0; i < SONDE_TABLE_END; i++) {
		size_t size = (size_t)tables[i].count * tables[i].entry_size;

		program.tables[i] =
			copy(sonde_alloc(size), tables[i].address, size);
		program.counts[i] = tables[i].count;
	}
	err = sonde_verify(&program);
	if (err && err != -E2BIG) {
		fprintf(stderr, "the verifier refuses table %u, entry %u: %s\n",
			reason.table, reason.index, reason.text);
		abort();
	}
	sonde_program_release(&program);
	for (u32 i = 0; i < SONDE_TABLE_END; i++)
		sonde_free(program.tables[i]);
}

void assert_unwind_table_valid(const struct sonde_unwind_table *table)
{
	u32 rows = table->row_count, rules = table->rule_count;
	struct sonde_cfi *cfi;

	if (!rows)
		return;
	cfi = sonde_alloc(SONDE_UNWIND_BYTES(rows, rules));
	cfi->row_count = rows;
	cfi->rule_count = rules;
	copy(cfi->rules, table->rules, rules * sizeof(*cfi->rules));
	copy(sonde_cfi_starts(cfi), table->starts, rows * sizeof(u32));
	copy(sonde_cfi_choices(cfi), table->choices, rows * sizeof(u16));
	if (rules > 1 << 16 || !sonde_cfi_is_valid(cfi)) {
		fputs("the module refuses the unwind table\n", stderr);
		abort();
	}
	sonde_free(cfi);
}
