/* SPDX-License-Identifier: GPL-2.0 */
/*
 * One instruction with its operands checked and typed. The verifier and the
 * translator both see a program through this, so they cannot disagree on it.
 */
#ifndef SONDE_DECODE_H
#define SONDE_DECODE_H

#include "program/program.h"

/* The longest are a call with a result, and an EMIT. */
#define SONDE_MAX_DECODED (SONDE_MAX_VALUES + 2)

enum sonde_role {
	SONDE_READ = 1,
	SONDE_WRITE = 2,
	SONDE_UPDATE = SONDE_READ | SONDE_WRITE,
	SONDE_KEY = SONDE_READ | 4, /* of the instruction's array */
	/* The rest are not values, and have only an index. */
	SONDE_PLAIN = 8,
	SONDE_LABEL = 16,
	SONDE_GLOBAL = 24,
	SONDE_ARRAY = 32,
	SONDE_NUMBERS = 40,
	SONDE_TEXTS = 48,
};

struct sonde_operand {
	enum sonde_role role;
	bool constant;
	u32 index; /* of a slot, from the function's first */
	struct sonde_type type;
};

struct sonde_decoded {
	struct sonde_program *program;
	u32 function;
	u32 index;
	const struct sonde_insn *insn;
	const struct sonde_opcode_row *row;
	const u32 *raw;
	const struct sonde_array_desc *array;
	u32 count;
	struct sonde_operand operands[SONDE_MAX_DECODED];
};

/* Prepare to decode a function whose own entry has been checked. */
void sonde_decode_start(struct sonde_decoded *d, struct sonde_program *program,
			u32 function);
/* Returns 1 for the next instruction, 0 after the last, or an error. */
int sonde_decode_next(struct sonde_decoded *d);

/* Reject the instruction, with a reason. Returns -EINVAL. */
__printf(2, 3) int sonde_bad_insn(const struct sonde_decoded *d,
				  const char *format, ...);

#endif
