// SPDX-License-Identifier: GPL-2.0
/* Calls. */
#include "lang/stap/lower/lower.h"

struct ir_value lower_call(struct lowering *l, const struct node *call)
{
	struct callee callee = find_callee(l->c, call);
	const struct builtin *builtin = callee.builtin;
	struct ir_type type = IR_LONG;
	struct ir_values args;

	if (callee.printer)
		return lower_print(l, callee.printer, call);
	args = lower_list(l, call->list.items, call->list.count, NULL);
	if (callee.function)
		return call_function(l, callee.function, args);
	if (builtin->lower)
		return builtin->lower(l, builtin, args);
	type.kind = signature_kind(*builtin->signature);
	return ir_compute(&l->b, type, builtin->op, builtin->n, args);
}
