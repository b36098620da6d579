// SPDX-License-Identifier: GPL-2.0
/* Emits the IR that loads an integer or a bit-field, however it is aligned. */
#include <sys/param.h>

#include "compiler/ctype/ctype.h"

struct ir_value ctype_read(struct ir_builder *b, bool user,
			   struct ir_value address, uint32_t bytes,
			   uint32_t shift)
{
	unsigned int op = user ? SONDE_OP_READ_USER : SONDE_OP_READ_KERNEL;
	uint32_t size = sizeof(uint64_t);
	struct ir_value x = {};

	for (uint32_t at = 0; at < bytes; at += size) {
		struct ir_value part = address;

		while (size > bytes - at)
			size /= 2;
		if (at)
			part = ir_binary(b, IR_ADD, address, ir_number(at));
		part = ir_compute(b, IR_ULONG, op, size, IR_VALUES(part));
		if (at)
			x = ir_binary(b, IR_OR, x,
				      ir_binary(b, IR_SHL, part,
						ir_number(at * 8 - shift)));
		else if (shift)
			x = ir_binary(b, IR_SHR, part, ir_number(shift));
		else
			x = part;
	}
	x.type = IR_INTEGER(MIN(bytes * 8 - shift, 64), false);
	return x;
}

struct ir_value ctype_extract(struct ir_builder *b, struct ir_value x,
			      uint32_t shift, uint32_t bits, bool is_signed)
{
	if (shift) {
		x.type = IR_ULONG;
		x = ir_binary(b, IR_SHR, x, ir_number(shift));
	}
	return ir_convert(b, x, IR_INTEGER(bits, is_signed));
}
