// SPDX-License-Identifier: GPL-2.0
/* What is true of each kind of instruction. */
#include <string.h>

#include "compiler/ir/passes.h"

const char *ir_operands(unsigned int op)
{
	static const char *const letters[SONDE_OP_END] = {
#define LETTERS(number, name, operands) [number] = (operands),
		SONDE_OPCODES(LETTERS)
#undef LETTERS
	};

	return op < SONDE_OP_END ? letters[op] : "";
}

bool ir_falls_through(const struct ir_insn *insn)
{
	return insn->op != SONDE_OP_JUMP && insn->op != SONDE_OP_RETURN &&
	       insn->op != SONDE_OP_HALT && insn->op != SONDE_OP_FAIL;
}

bool ir_appends(const struct ir_insn *insn)
{
	return ir_operands(insn->op)[0] == 'A';
}

bool ir_may_fault(const struct ir_insn *insn)
{
	const struct ir_value *args = insn->args.items;

	switch (insn->op) {
	case SONDE_OP_DIV ... SONDE_OP_MODU:
		return args[1].var || !args[1].number;
	case SONDE_OP_STAT_GET:
		return insn->n > SONDE_FIELD_SUM;
	case SONDE_OP_CALL:
	case SONDE_OP_FAIL:
	case SONDE_OP_ARRAY_ADD:
	case SONDE_OP_ARRAY_SET:
	case SONDE_OP_STAT_BUCKET:
	case SONDE_OP_STAT_EMIT:
	case SONDE_OP_ARRAY_EMIT:
	case SONDE_OP_STR_TO_INT:
	case SONDE_OP_ARG:
	case SONDE_OP_REGISTER:
	case SONDE_OP_USER_REGISTER:
	case SONDE_OP_READ_KERNEL ... SONDE_OP_COPY_USER:
	case SONDE_OP_READ_TASK:
	case SONDE_OP_TASK_ARGS:
		return true;
	default:
		return false;
	}
}

bool ir_is_removable(const struct ir_insn *insn)
{
	if (insn->op == SONDE_OP_ARG)
		return true;
	return insn->dst && !ir_may_fault(insn) &&
	       insn->op != SONDE_OP_STR_TOKEN && insn->op != SONDE_OP_WALK_NEXT;
}

bool ir_writes_global(const struct ir_insn *insn)
{
	return insn->op == SONDE_OP_ARRAY_ADD ||
	       insn->op == SONDE_OP_ARRAY_SET ||
	       insn->op == SONDE_OP_ARRAY_DELETE ||
	       insn->op == SONDE_OP_ARRAY_CLEAR;
}

bool ir_prints(const struct ir_insn *insn)
{
	return insn->op == SONDE_OP_EMIT || insn->op == SONDE_OP_STAT_EMIT ||
	       insn->op == SONDE_OP_ARRAY_EMIT ||
	       (insn->op >= SONDE_OP_TRACE_INT &&
		insn->op <= SONDE_OP_TRACE_OFF);
}

bool ir_has_argument(const struct ir_insn *insn, const struct ir_var *var)
{
	vec_for_each(arg, &insn->args)
		if (arg->var == var)
			return true;
	return false;
}

static uint64_t divide(unsigned int op, uint64_t x, uint64_t y)
{
	switch (op) {
	case SONDE_OP_DIV:
		return y == UINT64_MAX ? -x :
					 (uint64_t)((int64_t)x / (int64_t)y);
	case SONDE_OP_MOD:
		return y == UINT64_MAX ? 0 : (int64_t)x % (int64_t)y;
	case SONDE_OP_DIVU:
		return x / y;
	default:
		return x % y;
	}
}

/* A jump's value is whether it is taken. */
static uint64_t evaluate(unsigned int op, uint64_t x, uint64_t y)
{
	switch (op) {
	case SONDE_OP_JEQ:
		return x == y;
	case SONDE_OP_JNE:
		return x != y;
	case SONDE_OP_JLT:
		return (int64_t)x < (int64_t)y;
	case SONDE_OP_JLE:
		return (int64_t)x <= (int64_t)y;
	case SONDE_OP_JLTU:
		return x < y;
	case SONDE_OP_JLEU:
		return x <= y;
	case SONDE_OP_ADD:
		return x + y;
	case SONDE_OP_SUB:
		return x - y;
	case SONDE_OP_MUL:
		return x * y;
	case SONDE_OP_AND:
		return x & y;
	case SONDE_OP_OR:
		return x | y;
	case SONDE_OP_XOR:
		return x ^ y;
	case SONDE_OP_SHL:
		return x << (y & 63);
	case SONDE_OP_SHR:
		return x >> (y & 63);
	case SONDE_OP_SAR:
		return (int64_t)x >> (y & 63);
	default:
		return divide(op, x, y);
	}
}

static bool is_identity(unsigned int op, int64_t y)
{
	switch (op) {
	case SONDE_OP_ADD:
	case SONDE_OP_SUB:
	case SONDE_OP_OR ... SONDE_OP_SAR:
		return y == 0;
	case SONDE_OP_MUL:
	case SONDE_OP_DIV:
	case SONDE_OP_DIVU:
		return y == 1;
	default:
		return false;
	}
}

static bool fold_integers(unsigned int op, struct ir_value x, struct ir_value y,
			  struct ir_value *result)
{
	if (y.var || (op >= SONDE_OP_DIV && op <= SONDE_OP_MODU && !y.number))
		return false;
	*result = x.var ? x :
			  ir_number((int64_t)evaluate(op, x.number, y.number));
	return !x.var || is_identity(op, y.number);
}

bool ir_fold(unsigned int op, struct ir_values args, struct ir_value *result)
{
	const struct ir_value *x = args.items;
	int order;

	switch (op) {
	case SONDE_OP_JEQ ... SONDE_OP_JLEU:
	case SONDE_OP_ADD ... SONDE_OP_SAR:
		return args.count == 2 && fold_integers(op, x[0], x[1], result);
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
		return false;
	}
}
