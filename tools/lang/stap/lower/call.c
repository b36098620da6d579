// SPDX-License-Identifier: GPL-2.0
/* Calls. */
#include "lang/stap/lower/lower.h"

struct ir_value call_intrinsic(struct lowering *l,
			       const struct intrinsic *intrinsic,
			       struct ir_values args)
{
	return intrinsic_lower(&(struct intrinsic_call){
		intrinsic, args, &l->b, l->c->env, &l->c->tables });
}

struct ir_value lower_call(struct lowering *l, const struct node *call)
{
	struct callee callee = find_callee(l->c, call);
	struct ir_values args;

	if (callee.printer)
		return lower_print(l, callee.printer, call);
	args = lower_list(l, call->list.items, call->list.count, NULL);
	if (callee.function)
		return call_function(l, callee.function, args);
	return call_intrinsic(l, callee.builtin, args);
}
