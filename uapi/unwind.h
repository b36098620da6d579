/* SPDX-License-Identifier: GPL-2.0 WITH Linux-syscall-note */
/*
 * Unwind tables for 64-bit user code: .eh_frame, worked out ahead of time.
 *
 * A table has a row for each offset in its file where the rule changes, and the
 * distinct rules once. A rule tells how to find the CFA, which is the caller's
 * stack pointer, and from there the return address and the caller's rbp and rbx.
 * The other registers are known only in the first frame, and in one that a
 * signal interrupted. Registers have their DWARF numbers.
 *
 * A wrong table gives wrong frames, and nothing worse.
 */
#ifndef _UAPI_SONDE_UNWIND_H
#define _UAPI_SONDE_UNWIND_H

#include <linux/types.h>

#include "arch/numbers.h"

enum sonde_rule_kind {
	SONDE_RULE_NONE, /* no CFI here: follow the frame pointer */
	SONDE_RULE_END, /* the outermost frame */
	SONDE_RULE_UNKNOWN, /* CFI that no rule can express: the stack is broken */
	SONDE_RULE_OFFSET, /* CFA = base + offset */
	SONDE_RULE_LOAD, /* CFA = *(base + offset) + addend */
	SONDE_RULE_PLT, /* CFA = base + offset, and 8 more if (rip & 15) >= addend */
	SONDE_RULE_SIGNAL, /* rsp points to a ucontext_t */
	SONDE_RULE_KINDS
};

/* @bp is from the value that rbp has in this frame, not from the CFA. */
#define SONDE_RULE_BP_FROM_BP 1
#define SONDE_RULE_BX_FROM_BP 2 /* likewise @bx */

/**
 * struct sonde_unwind_rule - how to leave a frame
 * @kind: enum sonde_rule_kind; the rest matters for OFFSET, LOAD and PLT
 * @base: a register
 * @return_in: 0 if the return address is at CFA - 8; else 1 + its register
 * @flags: SONDE_RULE_BP_FROM_BP, SONDE_RULE_BX_FROM_BP
 * @offset: see the kind
 * @addend: see the kind
 * @bp: where the caller's rbp is saved; 0 without its flag if it is unchanged
 * @bx: likewise
 * @zero: padding
 */
struct sonde_unwind_rule {
	__u8 kind;
	__u8 base;
	__u8 return_in;
	__u8 flags;
	__s32 offset;
	__s16 addend;
	__s16 bp;
	__s16 bx;
	__u16 zero;
};

/**
 * struct sonde_unwind_table - SONDE_IOC_UNWIND
 * @starts: address of a __u32 for each row: file offsets, in ascending order.
 *	A row holds up to the next; before the first, the rule is NONE.
 * @choices: address of a __u16 for each row: the index of its rule
 * @rules: address of the struct sonde_unwind_rule
 * @file: a number from SONDE_IOC_NUMBER or SONDE_IOC_FILE, or SONDE_FILE_VDSO
 * @row_count: 0 says that the file has no CFI, so nothing waits for a table
 * @rule_count: at most 65536
 * @zero: padding
 *
 * It may come at any time after SONDE_IOC_LOAD, and stays to the session's end.
 * EEXIST: the file has one. ENOSPC: the pool has no SONDE_UNWIND_BYTES() left.
 */
struct sonde_unwind_table {
	__u64 starts;
	__u64 choices;
	__u64 rules;
	__u32 file;
	__u32 row_count;
	__u32 rule_count;
	__u32 zero;
};

#define SONDE_UNWIND_BYTES(rows, rules) \
	((rows) ? (16 + 16ull * (rules) + 6ull * (rows) + 7) & ~7ull : 0)

#endif
