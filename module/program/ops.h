/* SPDX-License-Identifier: GPL-2.0 */
/*
 * How the module implements each opcode. Its properties are in uapi/opcodes.h.
 */
#ifndef SONDE_OPS_H
#define SONDE_OPS_H

#include "program/decode.h"

/**
 * struct sonde_op - one opcode's implementation
 * @helper: does its work, as runtime/helpers.h says
 * @emit: writes its code, where a call to @helper is not all there is to it
 * @check: what the verifier must test besides the operands' types
 * @work: the part of its cost that its helper does not spend
 * @choices: its 'n' operand is less than this, if it is not 0
 * @code: the eBPF operation, for an @emit that serves several
 */
struct sonde_op {
	void *helper;
	void (*emit)(struct sonde_translator *t);
	int (*check)(struct sonde_decoded *d);
	u32 work;
	u32 choices;
	u8 code;
};

extern const struct sonde_op sonde_ops[SONDE_OP_END];

struct sonde_array;

/* The helper that does @op to this array. */
void *sonde_array_helper(enum sonde_opcode op, const struct sonde_array *array);

#endif
