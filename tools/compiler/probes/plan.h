/* SPDX-License-Identifier: GPL-2.0 */
/* The code that a site, or the plan for one of its variables, comes to. */
#ifndef SONDE_COMPILER_PROBES_PLAN_H
#define SONDE_COMPILER_PROBES_PLAN_H

#include "compiler/ir/ir.h"
#include "compiler/probes/points.h"

/*
 * The 1 to 9 @bytes at @address, less their lowest @shift bits. It touches no
 * others, since a packed struct may end with them, and a mapping with it.
 */
struct ir_value plan_read(struct ir_builder *b, bool user,
			  struct ir_value address, uint32_t bytes,
			  uint32_t shift);

/* Takes @plan's steps from @x. @indexes has the values for TARGET_INDEX. */
struct ir_value plan_lower(struct ir_builder *b, struct ir_value x,
			   const struct target_plan *plan,
			   const struct ir_value *indexes);

/* Jumps to @skip unless the process runs the program that @site asks for. */
void site_test_program(struct ir_builder *b, const struct site *site,
		       struct ir_label *skip);

#endif
