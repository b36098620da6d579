// SPDX-License-Identifier: GPL-2.0
/* Builds access plans, and emits the IR for them and for a site's filter. */
#include "compiler/probes/plan.h"

#include "compiler/ctype/ctype.h"

void plan_add(struct access_plan *plan, enum plan_op op, int64_t n, uint32_t m)
{
	if (plan->count == PLAN_MAX_STEPS)
		plan->too_long = true;
	else
		plan->steps[plan->count++] = (struct plan_step){ n, m, op };
}

static struct ir_value lower_step(struct ir_builder *b, struct ir_value x,
				  const struct plan_step *step,
				  const struct ir_value *indexes)
{
	struct ir_value n = ir_number(step->n);

	switch (step->op) {
	case PLAN_ARG:
		return ir_fetch(b, SONDE_OP_ARG, step->n);
	case PLAN_ARG_HIGH:
		n = ir_fetch(b, SONDE_OP_ARG, step->n);
		return ir_binary(b, IR_OR, x,
				 ir_binary(b, IR_SHL, n, ir_number(32)));
	case PLAN_CONTEXT:
		return ir_fetch(b, SONDE_OP_CONTEXT, step->n);
	case PLAN_ADD:
		return ir_binary(b, IR_ADD, x, n);
	case PLAN_SCALE:
		return ir_binary(b, IR_MUL, x, n);
	case PLAN_INDEX:
		return ir_binary(b, IR_ADD, x,
				 ir_binary(b, IR_MUL, indexes[step->m], n));
	case PLAN_READ:
	case PLAN_READ_USER:
		x = ctype_read(b, step->op == PLAN_READ_USER, x, step->n,
			       step->m);
		break;
	case PLAN_REGISTER:
		n = ir_fetch(b, SONDE_OP_REGISTER, step->n);
		return ir_binary(b, IR_ADD,
				 ir_binary(b, IR_MUL, n, ir_number(step->m)),
				 x);
	default:
		x = ctype_extract(b, x, step->n, step->m,
				  step->op == PLAN_SIGNED_BITS);
	}
	x.type = IR_LONG;
	return x;
}

struct ir_value plan_lower(struct ir_builder *b, struct ir_value x,
			   const struct access_plan *plan,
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
	struct ir_value x = ir_fetch(b, SONDE_OP_CONTEXT, item);

	return ir_binary(b, IR_XOR, x, ir_number(wanted));
}

/* Ignores the device: on btrfs and overlayfs, stat() does not give the inode's. */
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
	ir_branch(b, program->excluded ? IR_EQ : IR_NE, differs, ir_number(0),
		  skip);
}
