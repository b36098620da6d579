// SPDX-License-Identifier: GPL-2.0
#include "compiler/probes/plan.h"

static struct ir_value extract_bits(struct ir_builder *b, struct ir_value x,
				    const struct target_step *step)
{
	x.type = IR_ULONG;
	x = ir_binary(b, IR_SHR, x, ir_number(step->n));
	x = ir_convert(b, x,
		       IR_INTEGER(step->m, step->op == TARGET_SIGNED_BITS));
	return ir_convert(b, x, IR_LONG);
}

struct ir_value plan_read(struct ir_builder *b, bool user,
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
	x.type = IR_LONG;
	return x;
}

static struct ir_value lower_step(struct ir_builder *b, struct ir_value x,
				  const struct target_step *step,
				  const struct ir_value *indexes)
{
	struct ir_value n = ir_number(step->n);

	switch (step->op) {
	case TARGET_ARG:
		return ir_compute(b, IR_LONG, SONDE_OP_ARG, step->n,
				  IR_NO_VALUES);
	case TARGET_ARG_HIGH:
		n = ir_compute(b, IR_LONG, SONDE_OP_ARG, step->n, IR_NO_VALUES);
		return ir_binary(b, IR_OR, x,
				 ir_binary(b, IR_SHL, n, ir_number(32)));
	case TARGET_CONTEXT:
		return ir_compute(b, IR_LONG, SONDE_OP_CONTEXT, step->n,
				  IR_NO_VALUES);
	case TARGET_ADD:
		return ir_binary(b, IR_ADD, x, n);
	case TARGET_SCALE:
		return ir_binary(b, IR_MUL, x, n);
	case TARGET_INDEX:
		return ir_binary(b, IR_ADD, x,
				 ir_binary(b, IR_MUL, indexes[step->m], n));
	case TARGET_READ:
	case TARGET_READ_USER:
		return plan_read(b, step->op == TARGET_READ_USER, x, step->n,
				 step->m);
	case TARGET_REGISTER:
		n = ir_compute(b, IR_LONG, SONDE_OP_REGISTER, step->n,
			       IR_NO_VALUES);
		return ir_binary(b, IR_ADD,
				 ir_binary(b, IR_MUL, n, ir_number(step->m)),
				 x);
	default:
		return extract_bits(b, x, step);
	}
}

struct ir_value plan_lower(struct ir_builder *b, struct ir_value x,
			   const struct target_plan *plan,
			   const struct ir_value *indexes)
{
	for (uint32_t i = 0; i < plan->count; i++)
		x = lower_step(b, x, &plan->steps[i], indexes);
	return x;
}

/* 0 if the context's @item is @wanted. */
static struct ir_value mismatch(struct ir_builder *b,
				enum sonde_context_item item, int64_t wanted)
{
	struct ir_value x =
		ir_compute(b, IR_LONG, SONDE_OP_CONTEXT, item, IR_NO_VALUES);

	return ir_binary(b, IR_XOR, x, ir_number(wanted));
}

/* Not by device: on btrfs and overlayfs, stat() gives another than the inode's. */
void site_test_program(struct ir_builder *b, const struct site *site,
		       struct ir_label *skip)
{
	const struct site_program *program = site->program;
	struct ir_value differs;

	if (!program)
		return;
	differs = mismatch(b, SONDE_CONTEXT_PROGRAM_INODE, program->inode);
	differs = ir_binary(b, IR_OR, differs,
			    mismatch(b, SONDE_CONTEXT_PROGRAM_SIZE,
				     program->size));
	ir_branch(b, program->unwanted ? IR_EQ : IR_NE, differs, ir_number(0),
		  skip);
}
