// SPDX-License-Identifier: GPL-2.0
/*
 * If a script uses only the start of a string in memory, reads no more than
 * that. A long string then costs less, and does not count as cut.
 */
#include "compiler/ir/passes.h"

static void read_at_most(struct ir_value text, int64_t length)
{
	const struct ir_var *var = text.var;
	struct ir_value *most;

	if (!var || var->reads != 1 || var->writes != 1 || !var->writer ||
	    ir_result_bound(var->writer) != SONDE_RESULT_PREFIX)
		return;
	most = &var->writer->args.items[var->writer->args.count - 1];
	if (!most->var && length > 0 &&
	    (uint64_t)length < (uint64_t)most->number)
		most->number = length;
}

static bool is_small(struct ir_value value)
{
	return !value.var && (uint64_t)value.number < SONDE_MAX_STRING;
}

static void follow_precisions(const struct ir_insn *insn)
{
	const struct ir_value *arg = insn->args.items;

	for (size_t i = 0; i < insn->format->count; i++) {
		const struct piece *piece = &insn->format->pieces[i];
		struct ir_value precision = ir_number(piece->precision);

		arg += piece->width == PIECE_STAR;
		if (piece->precision == PIECE_STAR)
			precision = *arg++;
		if (piece->kind == PIECE_STRING &&
		    piece->flags & SONDE_FORMAT_PRECISION &&
		    is_small(precision))
			read_at_most(*arg, precision.number);
		arg += ir_values_taken(piece);
	}
}

void ir_read_prefixes(struct ir_function *function)
{
	ir_for_each_insn(insn, function) {
		const struct ir_value *args = insn->args.items;

		if (insn->op == SONDE_OP_STR_SLICE && is_small(args[1]) &&
		    is_small(args[2]))
			read_at_most(args[0], args[1].number + args[2].number);
		else if (ir_has_operand(insn, '*') &&
			 !format_is_request(insn->format))
			follow_precisions(insn);
	}
}
