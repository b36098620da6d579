// SPDX-License-Identifier: GPL-2.0
/*
 * The intrinsics that depend on SystemTap's probes, its output or its way of
 * holding a stack in a string. The rest are in compiler/front/intrinsics.c.
 */
#include "host/kernel/syscalls.h"
#include "lang/stap/lower/lower.h"

static struct ir_value site(const struct intrinsic_call *call)
{
	return lower_site_fact(lowering_of(call), call->self->n, "");
}

/* A string for the tool; @n says what it is to do with that. */
static struct ir_value message(const struct intrinsic_call *call)
{
	struct lowering *l = lowering_of(call);
	static const struct piece piece = { .kind = PIECE_STRING };
	struct format format = { call->self->n, &piece,
				 .count = call->args.count };

	ir_add(&l->b, call->self->op, call->args)->format =
		arena_dup(l->c->arena, &format);
	return (struct ir_value){ 0 };
}

/* In a function that is called, the probe is not known. */
static bool may_be(const struct lowering *l, unsigned int kinds)
{
	return !l->handler || kinds & 1U << l->handler->site->desc.kind;
}

static struct ir_value returned(const struct intrinsic_call *call)
{
	struct lowering *l = lowering_of(call);

	if (!may_be(l, 1U << SONDE_PROBE_RETURN |
			       1U << SONDE_PROBE_USER_RETURN |
			       1U << SONDE_PROBE_SYSCALL_RETURN))
		return intrinsic_reject(
			call, "nothing is being returned in this probe",
			"add .return to the probe point");
	return ir_compute(&l->b, IR_LONG, call->self->op, call->self->n,
			  call->args);
}

/* The operand of ARG is fixed, so a computed index needs a test for each. */
static struct ir_value any_argument(struct ir_builder *b, struct ir_value index)
{
	struct ir_value result = ir_new_var(b, IR_LONG);
	struct ir_label *end = ir_new_label(b);

	for (int i = 0; i < SYSCALL_MAX_ARGS; i++) {
		ir_move(b, result, ir_fetch(b, SONDE_OP_ARG, i));
		ir_branch(b, IR_EQ, index, ir_number(i + 1), end);
	}
	ir_add(b, SONDE_OP_FAIL,
	       IR_VALUES(ir_text("a computed argument number must be 1 to 6")));
	ir_place(b, end);
	return result;
}

/* A call that comes by socketcall() has its arguments in user memory. */
static struct ir_value socket_argument(struct ir_builder *b,
				       struct ir_value index)
{
	struct ir_value at = ir_fetch(b, SONDE_OP_ARG, 1);

	index = ir_binary(b, IR_SUB, index, ir_number(1));
	at = ir_binary(b, IR_ADD, at,
		       ir_binary(b, IR_MUL, index, ir_number(4)));
	return ir_compute(b, IR_LONG, SONDE_OP_READ_USER, 4, IR_VALUES(at));
}

/* @n is whether the register is meant in any case. */
static struct ir_value argument(const struct intrinsic_call *call)
{
	struct lowering *l = lowering_of(call);
	struct ir_value index = call->args.items[0];

	if (!may_be(l, SONDE_KINDS_WITH_ARGS))
		return intrinsic_reject(
			call, "this probe has no arguments",
			"probes on functions, tracepoints and system calls do");
	if (l->handler && l->handler->site->foreign)
		return intrinsic_reject(
			call,
			"32-bit and Go functions have calling conventions of their own",
			"use register(\"NAME\"), and user_int() for the stack");
	if (l->handler && l->handler->site->subcall && !call->self->n)
		return socket_argument(&l->b, index);
	if (index.var)
		return any_argument(&l->b, index);
	if (index.number < 1 || index.number > SONDE_MAX_ARGS)
		return intrinsic_reject(call, "there is no such argument",
					"arguments count from 1 to 12");
	return ir_fetch(&l->b, call->self->op, index.number - 1);
}

/* scripts/make-reference reads the "##" comments: "(PARAMETERS) Sentence." */
/* clang-format off */
const struct intrinsic stap_intrinsics[] = {
	{ "__halt", "v:", SONDE_OP_HALT, 0, NULL },
	{ "__exit", "v:i", SONDE_OP_EXIT, 0, NULL },
	/* ## (message) Prints a warning on stderr. */
	{ "warn", "v:s", SONDE_OP_EMIT, FORMAT_WARNING, message },
	{ "__system", "v:s", SONDE_OP_EMIT, FORMAT_COMMAND, message },
	{ "__switch_file", "v:", SONDE_OP_EMIT, FORMAT_NEXT_FILE, message },
	/* ## Freezes the recording of `sonde trace` that the script runs beside. */
	{ "tracing_off", "v:", SONDE_OP_TRACE_OFF, 0, NULL },

	/* ## The probe point, with aliases and wildcards resolved. */
	{ "pp", "s:", 0, SITE_PP, site },
	/* ## The probe point, by the name that the script used. */
	{ "pn", "s:", 0, SITE_PN, site },
	/* ## The function that the probe point names, or "". */
	{ "ppfunc", "s:", 0, SITE_FUNCTION, site },
	/* ## The kernel module that the probe is in. */
	{ "probemod", "s:", 0, SITE_MODULE, site },
	/* ## Whether this is a return probe. */
	{ "is_return", "i:", 0, SITE_RETURNS, site },
	{ "__in_named_function", "i:", 0, SITE_HAS_FUNCTION, site },
	{ "__arg", "i:i", SONDE_OP_ARG, 0, argument },
	{ "__register_arg", "i:i", SONDE_OP_ARG, true, argument },
	/* ## What the function or system call returns. */
	{ "returnval", "i:", SONDE_OP_ARG, SONDE_ARG_RESULT, returned },

	{ "__regex_at", "i:i", 0, 0, lower_regex_entry },
	{ "__last_text", "s:", 0, LAST_TEXT, lower_last_match },
	{ "__last_plan", "i:", 0, LAST_PLAN, lower_last_match },

	/* ## The current kernel stack. */
	{ "backtrace", "s:", SONDE_OP_KERNEL_STACK, 0, NULL },
	/* ## The current user stack. */
	{ "ubacktrace", "s:", SONDE_OP_USER_STACK, 0, NULL },
	{ "__frame", "i:si", SONDE_OP_STACK_FRAME, 0, NULL },
	{ "__kernel_lines", "s:s", IR_KERNEL_LINES, STACK_FULL, NULL },
	/* ## (stack) A kernel stack, a symbol on each line. */
	{ "sprint_syms", "s:s", IR_KERNEL_LINES, STACK_SYMBOLS, NULL },
	{ "__user_lines", "s:s", IR_USER_LINES, STACK_FULL, NULL },
	{ "__brief_user_lines", "s:s", IR_USER_LINES, STACK_BRIEF, NULL },
	/* ## (stack) A user stack, a symbol on each line. */
	{ "sprint_usyms", "s:s", IR_USER_LINES, STACK_SYMBOLS, NULL },
	{ 0 }
};
/* clang-format on */
