// SPDX-License-Identifier: GPL-2.0
/* Decodes an instruction's operands by the letters of its row, and checks them. */
#include "program/decode.h"
#include "program/ops.h"

static const struct sonde_opcode_row rows[SONDE_OP_END] = { SONDE_OPCODES(
	SONDE_OPCODE_ROW) };

static struct sonde_operand *next(struct sonde_decoded *d, enum sonde_role role)
{
	struct sonde_operand *operand;

	if (d->count == d->insn->count) {
		sonde_bad_insn(d, "too few operands");
		return NULL;
	}
	operand = &d->operands[d->count];
	*operand = (struct sonde_operand){ .role = role,
					   .index = d->raw[d->count++] };
	return operand;
}

/* An operand that must be at least @first, and less than @first + @count. */
static int take_index(struct sonde_decoded *d, enum sonde_role role,
		      const char *what, u64 first, u64 count)
{
	const struct sonde_operand *operand = next(d, role);

	if (!operand)
		return -EINVAL;
	if (operand->index - first >= count)
		return sonde_bad_insn(d, "there is no %s %u", what,
				      operand->index);
	return 0;
}

static u32 last_index(const struct sonde_decoded *d)
{
	return d->operands[d->count - 1].index;
}

static bool resolve(const struct sonde_decoded *d, struct sonde_operand *value)
{
	const struct sonde_program *program = d->program;
	u32 class = value->index & SONDE_OPERAND_CLASS;
	u32 index = value->index & ~SONDE_OPERAND_CLASS;

	value->index = index;
	value->constant = class != SONDE_OPERAND_SLOT;
	if (class == SONDE_OPERAND_SLOT &&
	    index < program->functions[d->function].slots)
		value->type =
			program->slots[program->info[d->function].first_slot +
				       index];
	if (class == SONDE_OPERAND_NUMBER &&
	    index < sonde_entries(program, NUMBERS))
		value->type = (struct sonde_type){ SONDE_INT };
	if (class == SONDE_OPERAND_TEXT &&
	    index < sonde_entries(program, TEXTS))
		value->type =
			(struct sonde_type){ SONDE_STRING,
					     program->text_info[index].size };
	return value->type.kind;
}

/* An integer, string or stack; any of them if @kind is 0. */
static int take_value(struct sonde_decoded *d, enum sonde_role role, u32 kind)
{
	struct sonde_operand *value = next(d, role);

	if (!value)
		return -EINVAL;
	if (!resolve(d, value))
		return sonde_bad_insn(d, "operand %u is no slot or constant",
				      d->count);
	if (kind && value->type.kind != kind)
		return sonde_bad_insn(d, "operand %u has the wrong type",
				      d->count);
	if ((role & SONDE_WRITE) && value->constant)
		return sonde_bad_insn(d, "operand %u is a constant", d->count);
	return 0;
}

static int take_keys(struct sonde_decoded *d)
{
	u32 i;

	for (i = 0; i < d->array->columns; i++) {
		struct sonde_type column = d->array->keys[i];
		int err = take_value(d, SONDE_KEY, column.kind);

		if (err)
			return err;
		if (d->operands[d->count - 1].type.size > column.size)
			return sonde_bad_insn(d, "key %u does not fit", i + 1);
	}
	return 0;
}

static int take_call(struct sonde_decoded *d)
{
	const struct sonde_program *program = d->program;
	const struct sonde_function_desc *callee;
	const struct sonde_type *slot;
	u32 i;
	int err = take_index(d, SONDE_PLAIN, "function", 0,
			     sonde_entries(program, FUNCTIONS));

	if (err)
		return err;
	callee = &program->functions[last_index(d)];
	slot = &program->slots[program->info[last_index(d)].first_slot];
	if (callee->flags & SONDE_FUNCTION_HANDLER)
		return sonde_bad_insn(d, "a handler cannot be called");
	if (callee->flags & SONDE_FUNCTION_RESULT)
		err = take_value(d, SONDE_WRITE, slot++->kind);
	for (i = 0; !err && i < callee->params; i++)
		err = take_value(d, SONDE_READ, slot++->kind);
	return err;
}

static int take_run(struct sonde_decoded *d, enum sonde_role role, u32 entries)
{
	return take_index(d, role, "constant", 0, entries) ?:
		       take_index(d, SONDE_PLAIN, "run of length", 1,
				  entries - last_index(d));
}

static int take_rest(struct sonde_decoded *d)
{
	int err = 0;

	if (d->insn->count - d->count > SONDE_MAX_VALUES)
		return sonde_bad_insn(d, "more than %u values",
				      SONDE_MAX_VALUES);
	while (!err && d->count < d->insn->count)
		err = take_value(d, SONDE_READ, 0);
	return err;
}

/* The letters that follow an 'a'. */
static int take_of_array(struct sonde_decoded *d, char letter)
{
	const struct sonde_array_desc *array = d->array;

	if (!array)
		return sonde_bad_insn(d, "its signature lacks an array");
	switch (letter) {
	case 'x':
		return take_keys(d);
	case 'V':
		return take_value(d, SONDE_WRITE, array->value.kind);
	case 'v':
		return take_value(d, SONDE_READ, array->value.kind);
	case 'w':
		return take_index(d, SONDE_PLAIN, "walk", 0, array->walks);
	default:
		return take_index(d, SONDE_PLAIN, "column", 0, array->columns) ?:
			       take_value(d, SONDE_WRITE,
					  array->keys[last_index(d)].kind);
	}
}

static int take(struct sonde_decoded *d, char letter)
{
	const struct sonde_program *program = d->program;
	enum sonde_role role = letter & 0x20 ? SONDE_READ : SONDE_WRITE;
	int err;

	switch (letter) {
	case 'I':
	case 'i':
		return take_value(d, role, SONDE_INT);
	case 'S':
	case 's':
		return take_value(d, role, SONDE_STRING);
	case 'A':
		return take_value(d, SONDE_UPDATE, SONDE_STRING);
	case 'K':
	case 'k':
		return take_value(d, role, SONDE_STACK);
	case 'L':
		return take_index(d, SONDE_LABEL,
				  "instruction in this function numbered",
				  program->info[d->function].first_insn,
				  program->functions[d->function].insns);
	case 'g':
		return take_index(d, SONDE_GLOBAL, "global", 0,
				  sonde_entries(program, GLOBALS));
	case 'a':
		err = take_index(d, SONDE_ARRAY, "array", 0,
				 sonde_entries(program, ARRAYS));
		if (!err)
			d->array = &program->arrays[last_index(d)];
		return err;
	case 'f':
		return take_call(d);
	case 'r':
		return take_index(d, SONDE_PLAIN, "argument", 0,
				  SONDE_ARG_RESULT + 1);
	case 'z':
		err = take_index(d, SONDE_PLAIN, "size", 1, sizeof(u64));
		if (!err && (last_index(d) & (last_index(d) - 1)))
			err = sonde_bad_insn(d, "there is no size %u",
					     last_index(d));
		return err;
	case 'N':
		return take_run(d, SONDE_NUMBERS,
				sonde_entries(program, NUMBERS));
	case 'T':
		return take_run(d, SONDE_TEXTS, sonde_entries(program, TEXTS));
	case 'n':
		return take_index(d, SONDE_PLAIN, "choice", 0,
				  sonde_ops[d->insn->op].choices ?: U32_MAX);
	case '*':
		return take_rest(d);
	default:
		return take_of_array(d, letter);
	}
}

/* Helpers may write a string or stack while they still read the others. */
static int check_overlap(const struct sonde_decoded *d)
{
	const struct sonde_operand *a, *b, *end = d->operands + d->count;

	for (a = d->operands; a < end; a++) {
		if (!(a->role & SONDE_WRITE) || a->type.kind == SONDE_INT)
			continue;
		for (b = d->operands; b < end; b++)
			if (a != b && (b->role & SONDE_READ) && !b->constant &&
			    a->index == b->index)
				return sonde_bad_insn(
					d, "slot %u is both read and written",
					a->index);
	}
	return 0;
}

void sonde_decode_start(struct sonde_decoded *d, struct sonde_program *program,
			u32 function)
{
	d->program = program;
	d->function = function;
	d->index = program->info[function].first_insn - 1;
	d->raw = program->operands + program->info[function].first_operand;
	d->count = 0;
}

int sonde_decode_next(struct sonde_decoded *d)
{
	const struct sonde_program *program = d->program;
	u32 end = program->info[d->function].first_insn +
		  program->functions[d->function].insns;
	const char *letter;
	int err = 0;

	if (++d->index == end)
		return 0;
	d->insn = &program->insns[d->index];
	d->raw += d->count;
	d->count = 0;
	d->array = NULL;
	if (d->insn->op >= SONDE_OP_END || !rows[d->insn->op].name)
		return sonde_refuse(
			program->reason, -EINVAL, SONDE_TABLE_INSNS, d->index,
			"unknown opcode %u; upgrade the module if it is older than the tool",
			d->insn->op);
	d->row = &rows[d->insn->op];
	for (letter = d->row->operands; *letter && !err; letter++)
		err = take(d, *letter);
	if (err)
		return err;
	if (d->count != d->insn->count)
		return sonde_bad_insn(d, "too many operands");
	/* Only jumps may go backwards, since only they check the budget. */
	if (d->insn->rescue &&
	    (d->insn->rescue <= d->index || d->insn->rescue >= end))
		return sonde_bad_insn(
			d, "its rescue is not later in its function");
	return check_overlap(d) ?: 1;
}
