// SPDX-License-Identifier: GPL-2.0
/*
 * The built-ins that depend on D's types or probes: scratch memory, stacks,
 * symbols, and what a clause knows of its probe. shared.c calls all the rest.
 */
#include <string.h>

#include "arch/arch.h"
#include "lang/d/lower/action.h"

/* One call of a built-in. */
struct use {
	const struct expr *call;
	int n; /* from its row in builtins[] */
};

static struct value address(struct compiler *c, struct use u, size_t i)
{
	return d_argument(c, u.call, i, &d_ulong, true);
}

static struct ir_value size(struct compiler *c, struct use u, size_t i)
{
	return d_argument(c, u.call, i, &d_ulong, false).ir;
}

static int64_t constant(struct compiler *c, struct use u, size_t i)
{
	return d_constant(c, u.call->list.items[i],
			  d_argument_name(c, u.call, i));
}

static struct value fact(struct compiler *c, struct use u)
{
	return d_rvalue(&d_string, d_fact(c, u.n));
}

static struct value probe_id(struct compiler *c, struct use u)
{
	const struct enabling *enabling = c->code.enabling;
	int64_t offset = u.n && enabling ? enabling->epid_offset : 0;

	return d_rvalue(&d_int, ir_binary(d_builder(c), IR_ADD, d_probe_id(c),
					  ir_number(offset)));
}

static struct value argument(struct compiler *c, struct use u)
{
	return d_raw_argument(c, constant(c, u, 0));
}

static struct value user_register(struct compiler *c, struct use u)
{
	int64_t n = constant(c, u, 0);

	if (n < 0 || n >= arch_register_count)
		d_fail(c, u.call->at, "use a name such as R_PC",
		       "uregs has the elements 0 to %u",
		       arch_register_count - 1);
	return d_compute(c, &d_ulong, SONDE_OP_USER_REGISTER, n, IR_NO_VALUES);
}

/* timestamp is constant within a clause. */
static struct value timestamp(struct compiler *c, struct use u)
{
	struct ir_builder *b = d_builder(c);
	struct ir_label *known = ir_new_label(b);

	ir_branch(b, IR_NE, c->code.timestamp, ir_number(0), known);
	ir_move(b, c->code.timestamp, ir_fetch(b, SONDE_OP_CLOCK, u.n));
	ir_place(b, known);
	return d_rvalue(&d_ulong, ir_copy(b, c->code.timestamp));
}

static struct value thread_fact(struct compiler *c, struct use u)
{
	return u.n == HIDDEN_VTIMESTAMP ? d_virtual_time(c) : d_last_errno(c);
}

static struct value allocate(struct compiler *c, struct use u)
{
	return d_scratch(c, size(c, u, 0));
}

/* (from, to, size) */
static struct value copy(struct compiler *c, struct use u)
{
	const struct expr *e = u.call->list.items[0];
	struct value from = d_value(c, e), to;

	if (from.type->kind == CTYPE_STRING)
		from = d_string_pointer(c, from);
	if (from.type->target)
		from = d_convert(c, from, &d_ulong);
	from = d_coerce(c, e, from, &d_ulong, d_argument_name(c, u.call, 0));
	to = address(c, u, 1);
	ir_add(d_builder(c), d_reads_user(from) ? SONDE_OP_COPY_USER : u.n,
	       IR_VALUES(to.ir, from.ir, size(c, u, 2)));
	return d_number(&d_void, 0);
}

static struct value copyin(struct compiler *c, struct use u)
{
	struct ir_value from = address(c, u, 0).ir, bytes = size(c, u, 1);
	struct value memory = d_scratch(c, bytes);

	d_check_user_pointer(c, u.call->list.items[0]);
	ir_add(d_builder(c), SONDE_OP_COPY_USER,
	       IR_VALUES(memory.ir, from, bytes));
	return memory;
}

static struct value copyinstr(struct compiler *c, struct use u)
{
	struct ir_value from = address(c, u, 0).ir, most = ir_number(INT32_MAX);

	if (u.call->list.count > 1)
		most = size(c, u, 1);
	d_check_user_pointer(c, u.call->list.items[0]);
	return d_compute(c, &d_string, SONDE_OP_READ_USER_STR, 0,
			 IR_VALUES(from, most));
}

/* ([frames [, size of strings]]) */
static struct value stack(struct compiler *c, struct use u)
{
	bool user = u.n == SONDE_OP_USER_STACK;
	struct ctype type = { .kind = CTYPE_STACK,
			      .name = user ? "ustack" : "stack",
			      .user = user };
	int64_t frames = c->options[user ? D_USTACKFRAMES : D_STACKFRAMES];

	for (size_t i = u.call->list.count; i--;)
		frames = constant(c, u, i);
	if (frames < 1 || frames > SONDE_MAX_FRAMES)
		d_fail(c, u.call->at, NULL, "a stack has from 1 to %d frames",
		       SONDE_MAX_FRAMES);
	return d_compute(c, arena_dup(c->arena, &type), u.n, frames,
			 IR_NO_VALUES);
}

/* (stack, index) */
static struct value frame(struct compiler *c, struct use u)
{
	struct ir_value frames = d_value(c, u.call->list.items[0]).ir;

	return d_compute(c, &d_ulong, SONDE_OP_STACK_FRAME, 0,
			 IR_VALUES(frames, size(c, u, 1)));
}

/* (stack) */
static struct value depth(struct compiler *c, struct use u)
{
	struct ir_builder *b = d_builder(c);
	struct ir_label *again = ir_new_label(b);
	struct ir_value n = ir_new_var(b, IR_LONG), found;
	struct ir_value frames = d_value(c, u.call->list.items[0]).ir;

	ir_move(b, n, ir_number(-1));
	ir_place(b, again);
	ir_update(b, IR_ADD, n, ir_number(1));
	found = ir_compute(b, IR_ULONG, SONDE_OP_STACK_FRAME, 0,
			   IR_VALUES(frames, n));
	ir_branch(b, IR_NE, found, ir_number(0), again);
	return d_rvalue(&d_long, n);
}

/* The tool looks the name up. For usym() and its like, it needs a file and offset. */
static struct value symbol(struct compiler *c, struct use u)
{
	struct ctype *type = arena_dup(c->arena, &d_ulong);
	struct ir_value at = address(c, u, 0).ir;

	type->kind = CTYPE_SYMBOL;
	type->name = arena_printf(c->arena, "%s()", u.call->text);
	type->user = *u.call->text == 'u';
	type->style = u.n;
	if (!type->user)
		return d_rvalue(type, at);
	return d_compute(c, type, SONDE_OP_USER_FRAME, u.n, IR_VALUES(at));
}

/* As printf(), into a string. */
static struct value format(struct compiler *c, struct use u)
{
	const struct expr *call = u.call;
	struct piece_list pieces = d_parse_format(c, call->list.items[0]);
	struct format *format = arena_new(c->arena, struct format);
	struct expr *const *next = call->list.items + 1;
	VEC(struct ir_value) values = {};
	struct ir_insn *insn;

	vec_for_each(piece, &pieces) {
		struct value value;

		if (piece->kind == PIECE_TEXT)
			continue;
		value = d_value(c, *next);
		*piece = d_fit_piece(c, *piece, value.type, *next++, NULL);
		piece->flags &= 2 * SONDE_FORMAT_PRECISION - 1;
		vec_push(c->arena, &values, value.ir);
	}
	*format = (struct format){ .destination = FORMAT_OUTPUT,
				   .pieces = pieces.items,
				   .count = pieces.count };
	insn = ir_add(d_builder(c), IR_FORMAT,
		      (struct ir_values){ values.items, values.count });
	insn->format = format;
	return d_rvalue(&d_string, ir_result(d_builder(c), insn, IR_TEXT));
}

/* The first of its arguments that compiles against this kernel's types. */
static struct value either(struct compiler *c, struct use u)
{
	const struct expr *call = u.call;
	struct expr *const *choice = call->list.items;

	while (choice < call->list.items + call->list.count - 1 &&
	       !d_compiles(c, *choice))
		choice++;
	return d_value(c, *choice);
}

/* A name that starts with "__" is private to the library. */
static const struct builtin {
	const char *name;
	size_t least, most; /* arguments */
	struct value (*lower)(struct compiler *c, struct use u);
	int n;
} builtins[] = {
	{ "alloca", 1, 1, allocate, 0 },
	{ "bcopy", 3, 3, copy, SONDE_OP_COPY_KERNEL },
	{ "copyin", 2, 2, copyin, 0 },
	{ "copyinstr", 1, 2, copyinstr, 0 },
	{ "stack", 0, 1, stack, SONDE_OP_KERNEL_STACK },
	{ "ustack", 0, 2, stack, SONDE_OP_USER_STACK },
	{ "jstack", 0, 2, stack, SONDE_OP_USER_STACK },
	{ "sym", 1, 1, symbol, SYMBOL_QUALIFIED },
	{ "func", 1, 1, symbol, SYMBOL_QUALIFIED },
	{ "mod", 1, 1, symbol, SYMBOL_QUALIFIED_MODULE },
	{ "usym", 1, 1, symbol, SYMBOL_QUALIFIED },
	{ "ufunc", 1, 1, symbol, SYMBOL_QUALIFIED },
	{ "umod", 1, 1, symbol, SYMBOL_QUALIFIED_MODULE },
	{ "uaddr", 1, 1, symbol, SYMBOL_QUALIFIED_OFFSET },
	{ "__either", 1, SIZE_MAX, either, 0 },
	{ "__format", 1, SIZE_MAX, format, 0 },
	{ "__frame", 2, 2, frame, 0 },
	{ "__depth", 1, 1, depth, 0 },
	{ "__copy_user", 3, 3, copy, SONDE_OP_COPY_USER },
	{ "__arg", 1, 1, argument, 0 },
	{ "__user_register", 1, 1, user_register, 0 },
	{ "__provider", 0, 0, fact, D_PROVIDER },
	{ "__module", 0, 0, fact, D_MODULE },
	{ "__function", 0, 0, fact, D_FUNCTION },
	{ "__name", 0, 0, fact, D_NAME },
	{ "__id", 0, 0, probe_id, false },
	{ "__epid", 0, 0, probe_id, true },
	{ "__timestamp", 0, 0, timestamp, SONDE_CLOCK_MONOTONIC },
	{ "__vtimestamp", 0, 0, thread_fact, HIDDEN_VTIMESTAMP },
	{ "__errno", 0, 0, thread_fact, HIDDEN_ERRNO },
};

static const struct builtin *find_builtin(const char *name, bool in_library)
{
	for (size_t i = 0; i < ARRAY_SIZE(builtins); i++)
		if (!strcmp(builtins[i].name, name))
			return *name != '_' || in_library ? &builtins[i] : NULL;
	return NULL;
}

bool d_call_builtin(struct compiler *c, const struct expr *call,
		    struct value *result)
{
	const struct builtin *row =
		find_builtin(call->text, call->at.source->library);

	if (!row)
		return false;
	d_check_arity(c, call, row->least, row->most);
	*result = row->lower(c, (struct use){ call, row->n });
	return true;
}

bool d_is_builtin(const char *name)
{
	return find_builtin(name, false);
}

bool d_prints_as_statement(const struct expr *e)
{
	const struct builtin *row =
		e->kind == EXPR_CALL ? find_builtin(e->text, false) : NULL;

	return row && (row->lower == stack || row->lower == symbol);
}

void d_suggest_builtins(struct suggestion *near)
{
	for (size_t i = 0; i < ARRAY_SIZE(builtins); i++)
		if (*builtins[i].name != '_')
			suggest(near, builtins[i].name);
}
