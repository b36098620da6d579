/* SPDX-License-Identifier: GPL-2.0 WITH Linux-syscall-note */
/*
 * Unwind tables for 64-bit user code: .eh_frame, evaluated ahead of time.
 *
 * A table has a row for each offset in its file where the rule changes, and holds
 * each distinct rule once. A rule says how to find the canonical frame address
 * (CFA), which is the caller's stack pointer, and from there the return address
 * and the caller's values of two registers: the frame pointer (fp), and one other
 * that the architecture chooses (aux). The rest are known only in the first frame,
 * and in one that a signal interrupted. Registers have their DWARF numbers; see
 * arch/numbers.h.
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
	SONDE_RULE_PLT, /* as OFFSET, adjusted by the position in a PLT stub */
	SONDE_RULE_SIGNAL, /* the kernel's signal frame is on top of the stack */
	SONDE_RULE_KINDS
};

/* @fp is relative to this frame's frame pointer, and not to the CFA. */
#define SONDE_RULE_FP_FROM_FP 1
#define SONDE_RULE_AUX_FROM_FP 2 /* likewise @aux */

/**
 * struct sonde_unwind_rule - how to leave a frame
 * @kind: enum sonde_rule_kind; the rest matters for OFFSET, LOAD and PLT
 * @base: a register
 * @return_in: 1 + the register that holds the return address, or 0 if that is
 *	saved at CFA + SONDE_UNWIND_RA_OFFSET
 * @flags: SONDE_RULE_FP_FROM_FP, SONDE_RULE_AUX_FROM_FP
 * @offset: see the kind
 * @addend: see the kind
 * @fp: the offset at which the caller's frame pointer is saved; 0 without its flag
 *	means that the register is unchanged
 * @aux: the same for the register SONDE_DWARF_AUX
 * @zero: padding
 */
struct sonde_unwind_rule {
	__u8 kind;
	__u8 base;
	__u8 return_in;
	__u8 flags;
	__s32 offset;
	__s16 addend;
	__s16 fp;
	__s16 aux;
	__u16 zero;
};

/**
 * struct sonde_unwind_table - SONDE_IOC_UNWIND
 * @starts: address of a __u32 for each row: file offsets, in ascending order.
 *	A row holds up to the next; before the first, the rule is NONE.
 * @choices: address of a __u16 for each row: the index of its rule
 * @rules: address of the struct sonde_unwind_rule
 * @file: a number from SONDE_IOC_FILE_NUMBER or SONDE_IOC_FILE, or SONDE_FILE_VDSO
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
