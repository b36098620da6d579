// SPDX-License-Identifier: GPL-2.0
/* What follows from an instruction's row, and constant folding. */
#include <string.h>

#include "compiler/ir/passes.h"

/* clang-format off */
const struct sonde_opcode_row ir_opcodes[IR_OP_END] = {
	SONDE_OPCODES(SONDE_OPCODE_ROW)
#define IR_OPCODE_ROW(name, ...) SONDE_OPCODE_ROW(IR_##name, name, __VA_ARGS__)
	IR_OPCODES(IR_OPCODE_ROW)
#undef IR_OPCODE_ROW
};
/* clang-format on */

bool ir_has_operand(const struct ir_insn *insn, char letter)
{
	return strchr(ir_opcodes[insn->op].operands, letter);
}

unsigned int ir_uses(const struct ir_insn *insn)
{
	return ir_opcodes[insn->op].uses |
	       sonde_operand_uses(insn->op, insn->n);
}

bool ir_appends(const struct ir_insn *insn)
{
	return ir_opcodes[insn->op].operands[0] == 'A';
}

bool ir_may_fault(const struct ir_insn *insn)
{
	const struct ir_value *args = insn->args.items;

	switch (ir_opcodes[insn->op].faults) {
	case SONDE_FAULTS_NEVER:
	case SONDE_FAULTS_IF_BAD_FORMAT: /* the compiler writes only valid ones */
		return false;
	case SONDE_FAULTS_IF_ZERO:
		return args[1].var || !args[1].number;
	case SONDE_FAULTS_IF_EMPTY:
		return sonde_field_needs_samples(insn->n);
	case SONDE_FAULTS_MAYBE:
		break;
	}
	return true;
}

bool ir_is_removable(const struct ir_insn *insn)
{
	return insn->dst && !ir_may_fault(insn) &&
	       !ir_has_effect(insn, ~(SONDE_EFFECT_READS | SONDE_EFFECT_WHOLE));
}

bool ir_writes_global(const struct ir_insn *insn)
{
	return ir_has_effect(insn, SONDE_EFFECT_ADDS | SONDE_EFFECT_STORES);
}

bool ir_prints(const struct ir_insn *insn)
{
	return ir_has_effect(insn, SONDE_EFFECT_PRINTS);
}

bool ir_scans(const struct ir_insn *insn)
{
	return ir_has_effect(insn, SONDE_EFFECT_SCANS);
}

bool ir_has_argument(const struct ir_insn *insn, const struct ir_var *var)
{
	vec_for_each(arg, &insn->args)
		if (arg->var == var)
			return true;
	return false;
}

struct folding {
	uint64_t value; /* of a jump, whether it is taken */
	enum {
		FOLD_NEVER,
		FOLD_CONSTANTS,
		FOLD_IDENTITY /* the result is @x, even if that is a variable */
	} when;
};

static struct folding folds(uint64_t value, bool identity)
{
	return (struct folding){ value,
				 identity ? FOLD_IDENTITY : FOLD_CONSTANTS };
}

static struct folding evaluate(unsigned int op, uint64_t x, uint64_t y)
{
	switch (op) {
	case SONDE_OP_JEQ:
		return folds(x == y, false);
	case SONDE_OP_JNE:
		return folds(x != y, false);
	case SONDE_OP_JLT:
		return folds((int64_t)x < (int64_t)y, false);
	case SONDE_OP_JLE:
		return folds((int64_t)x <= (int64_t)y, false);
	case SONDE_OP_JLTU:
		return folds(x < y, false);
	case SONDE_OP_JLEU:
		return folds(x <= y, false);
	case SONDE_OP_ADD:
		return folds(x + y, y == 0);
	case SONDE_OP_SUB:
		return folds(x - y, y == 0);
	case SONDE_OP_MUL:
		return folds(x * y, y == 1);
	case SONDE_OP_DIV: /* C's division traps on INT64_MIN / -1 */
		return folds(y == UINT64_MAX ?
				     -x :
				     (uint64_t)((int64_t)x / (int64_t)y),
			     y == 1);
	case SONDE_OP_MOD:
		return folds(y == UINT64_MAX ? 0 : (int64_t)x % (int64_t)y,
			     false);
	case SONDE_OP_DIVU:
		return folds(x / y, y == 1);
	case SONDE_OP_MODU:
		return folds(x % y, false);
	case SONDE_OP_AND:
		return folds(x & y, false);
	case SONDE_OP_OR:
		return folds(x | y, y == 0);
	case SONDE_OP_XOR:
		return folds(x ^ y, y == 0);
	case SONDE_OP_SHL:
		return folds(x << (y & 63), y == 0);
	case SONDE_OP_SHR:
		return folds(x >> (y & 63), y == 0);
	case SONDE_OP_SAR:
		return folds((int64_t)x >> (y & 63), y == 0);
	default:
		return (struct folding){ .when = FOLD_NEVER };
	}
}

static bool fold_integers(unsigned int op, struct ir_value x, struct ir_value y,
			  struct ir_value *result)
{
	struct folding folding;

	if (y.var ||
	    (ir_opcodes[op].faults == SONDE_FAULTS_IF_ZERO && !y.number))
		return false;
	folding = evaluate(op, x.number, y.number);
	*result = x.var ? x : ir_number((int64_t)folding.value);
	return x.var ? folding.when == FOLD_IDENTITY :
		       folding.when != FOLD_NEVER;
}

bool ir_fold(unsigned int op, struct ir_values args, struct ir_value *result)
{
	const struct ir_value *x = args.items;
	int order;

	switch (op) {
	case SONDE_OP_STR_LENGTH:
		if (args.count != 1 || !x[0].text)
			return false;
		*result = ir_number((int64_t)strlen(x[0].text));
		return true;
	case SONDE_OP_STR_COMPARE:
	case IR_DIFFER:
		if (args.count != 2 || !x[0].text || !x[1].text)
			return false;
		order = strcmp(x[0].text, x[1].text);
		*result = ir_number((order > 0) - (order < 0));
		return true;
	default:
		return args.count == 2 && fold_integers(op, x[0], x[1], result);
	}
}
