/* SPDX-License-Identifier: GPL-2.0 */
/* Runs the instructions of a CIE or FDE, for the registers that rules use. */
#ifndef SONDE_OBJECT_CFI_PROGRAM_H
#define SONDE_OBJECT_CFI_PROGRAM_H

#include <stdbool.h>
#include <stdint.h>

#include "uapi/unwind.h"

/* A read past the end gives 0 and sets @bad. */
struct cfi_bytes {
	const uint8_t *at, *end;
	bool bad;
};

uint64_t cfi_uleb(struct cfi_bytes *bytes);
/* A number in the format of the low bits of a DW_EH_PE_* @encoding. */
uint64_t cfi_number(struct cfi_bytes *bytes, uint8_t encoding);

/* Where the caller's value of a register is. */
struct cfi_location {
	enum {
		CFI_SAME,
		CFI_UNDEFINED,
		CFI_AT_CFA, /* + value */
		CFI_AT_FP, /* + value */
		CFI_IN_REGISTER, /* value */
		CFI_ELSEWHERE,
	} how;
	int32_t value;
};

struct cfi_state {
	struct sonde_unwind_rule cfa; /* its kind, base, offset and addend */
	struct cfi_location sp, fp, aux, ra;
};

struct cfi_cie {
	uint64_t code_factor;
	int64_t data_factor;
	uint8_t encoding; /* of its FDEs' addresses */
	bool sized; /* FDEs have augmentation data, with its length first */
	bool signal;
	struct cfi_state initial;
};

#define CFI_REMEMBERED 8

struct cfi_program {
	const struct cfi_cie *cie;
	struct cfi_bytes code;
	struct cfi_state state;
	struct cfi_state remembered[CFI_REMEMBERED];
	unsigned int depth;
};

void cfi_program_start(struct cfi_program *program, const struct cfi_cie *cie,
		       struct cfi_bytes code);
/*
 * Runs to the end of the next row. Returns how many bytes of code the row
 * covers, or UINT64_MAX for the last.
 */
uint64_t cfi_program_step(struct cfi_program *program);
struct sonde_unwind_rule cfi_program_rule(const struct cfi_program *program);

#endif
