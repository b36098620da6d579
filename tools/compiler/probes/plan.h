/* SPDX-License-Identifier: GPL-2.0 */
/*
 * An access plan: the steps that fetch a value at a site. It is data rather than
 * IR so that a front end can compare the plans of a wildcard's sites, and give
 * those with equal plans one handler.
 */
#ifndef SONDE_COMPILER_PROBES_PLAN_H
#define SONDE_COMPILER_PROBES_PLAN_H

#include "compiler/ir/ir.h"
#include "compiler/probes/site.h"

/* Each step changes one integer, x. A variable's plan starts with x = 0. */
enum plan_op {
	PLAN_ARG, /* x = ARG n; n may be SONDE_ARG_RESULT */
	PLAN_CONTEXT, /* x = CONTEXT n */
	PLAN_ARG_HIGH, /* x |= ARG n << 32 */
	PLAN_ADD, /* x += n */
	PLAN_INDEX, /* x += n * indexes[m] */
	PLAN_READ, /* x = the n bytes of kernel memory at x, >> m */
	PLAN_BITS, /* x = the m bits of x from bit n up, zero-extended */
	PLAN_SIGNED_BITS, /* likewise, sign-extended */
	PLAN_REGISTER, /* x += m * REGISTER n */
	PLAN_READ_USER, /* x = the n bytes of user memory at x, >> m */
	PLAN_SCALE, /* x *= n */
};

struct plan_step {
	int64_t n;
	uint32_t m;
	uint32_t op; /* enum plan_op */
};

#define PLAN_MAX_STEPS 40

struct access_plan {
	uint32_t count;
	bool too_long; /* steps were dropped, so it must not be used */
	struct plan_step steps[PLAN_MAX_STEPS];
};

void plan_add(struct access_plan *plan, enum plan_op op, int64_t n, uint32_t m);

/* Emits @plan's steps, starting from @x. @indexes is for PLAN_INDEX. */
struct ir_value plan_lower(struct ir_builder *b, struct ir_value x,
			   const struct access_plan *plan,
			   const struct ir_value *indexes);

/* Emits a jump to @skip for hits in a program that @site is not meant for. */
void site_test_program(struct ir_builder *b, const struct site *site,
		       struct ir_label *skip);

#endif
