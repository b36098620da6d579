// SPDX-License-Identifier: GPL-2.0
/*
 * The built-ins that depend on D's types or probes: scratch memory, stacks,
 * symbols, and what a clause knows of its probe. shared.c calls all the rest.
 */
#include <string.h>

#include "arch/arch.h"
#include "lang/d/lower/action.h"

struct use;

/*
 * A signature is as in struct intrinsic, with more letters: u for an unsigned
 * long, a for an address and n for a constant. Parameters after a '?' may be
 * left out.
 */
struct builtin {
	const char *name;
	const char *signature; /* NULL if @lower takes the call as it is */
	unsigned int op;
	int64_t n;
	struct value (*lower)(struct compiler *c, struct use *u);
};

/* One call of a built-in. */
struct use {
	struct builtin how;
	const struct expr *call;
	struct value args[3]; /* unless it has no signature */
};

const struct ctype *d_signature_type(char letter)
{
	return letter == 'v' ? &d_void :
	       letter == 's' ? &d_string :
	       letter == 'd' ? &d_int :
	       letter == 'i' ? &d_long :
			       &d_ulong;
}

/* The built-in's instruction, on its first @count arguments. */
static struct value compute(struct compiler *c, const struct use *u,
			    const struct ctype *type, size_t count)
{
	struct ir_value values[ARRAY_SIZE(u->args)];
	struct ir_type result = {};

	if (type != &d_void)
		result = d_ir_type(type);
	for (size_t i = 0; i < count; i++)
		values[i] = u->args[i].ir;
	return d_rvalue(type,
			ir_compute(d_builder(c), result, u->how.op, u->how.n,
				   (struct ir_values){ values, count }));
}

static struct value fact(struct compiler *c, struct use *u)
{
	return d_rvalue(&d_string, d_fact(c, u->how.n));
}

static struct value probe_id(struct compiler *c, struct use *u)
{
	const struct enabling *enabling = c->code.enabling;
	int64_t offset = u->how.n && enabling ? enabling->epid_offset : 0;

	return d_rvalue(&d_int, ir_binary(d_builder(c), IR_ADD, d_probe_id(c),
					  ir_number(offset)));
}

static struct value argument(struct compiler *c, struct use *u)
{
	return d_raw_argument(c, u->args[0].ir.number);
}

static struct value user_register(struct compiler *c, struct use *u)
{
	u->how.n = u->args[0].ir.number;
	if (u->how.n < 0 || u->how.n >= arch_register_count)
		d_fail(c, u->call->at, "use a name such as R_PC",
		       "uregs has the elements 0 to %u",
		       arch_register_count - 1);
	return compute(c, u, &d_ulong, 0);
}

/* timestamp is constant within a clause. */
static struct value timestamp(struct compiler *c, struct use *u)
{
	struct ir_builder *b = d_builder(c);
	struct ir_label *known = ir_new_label(b);

	ir_branch(b, IR_NE, c->code.timestamp, ir_number(0), known);
	ir_move(b, c->code.timestamp, compute(c, u, &d_ulong, 0).ir);
	ir_place(b, known);
	return d_rvalue(&d_ulong, ir_copy(b, c->code.timestamp));
}

static struct value thread_fact(struct compiler *c, struct use *u)
{
	return u->how.n == HIDDEN_CLOCK ? d_virtual_time(c) : d_last_errno(c);
}

static struct value allocate(struct compiler *c, struct use *u)
{
	struct value memory = compute(c, u, d_pointer_to(c, &d_void), 1);

	c->allocates = true;
	memory.space = SPACE_SCRATCH;
	return memory;
}

/* (from, to, size) */
static struct value copy(struct compiler *c, struct use *u)
{
	struct value from = u->args[0];

	if (from.space == SPACE_USER || from.space == SPACE_SCRATCH)
		u->how.op = SONDE_OP_COPY_USER;
	u->args[0] = u->args[1];
	u->args[1] = from;
	return compute(c, u, &d_void, 3);
}

static struct value copyin(struct compiler *c, struct use *u)
{
	struct use allocation = { .how.op = SONDE_OP_ALLOCATE,
				  .args = { u->args[1] } };
	struct value memory = allocate(c, &allocation);

	d_check_user_pointer(c, u->call->list.items[0]);
	u->args[2] = u->args[1];
	u->args[1] = memory;
	copy(c, u);
	return memory;
}

static struct value copyinstr(struct compiler *c, struct use *u)
{
	d_check_user_pointer(c, u->call->list.items[0]);
	if (u->call->list.count < 2)
		u->args[1] = d_number(&d_long, INT32_MAX);
	return compute(c, u, &d_string, 2);
}

/* ([frames [, size of strings]]) */
static struct value stack(struct compiler *c, struct use *u)
{
	bool user = u->how.op == SONDE_OP_USER_STACK;
	struct ctype type = { .kind = CTYPE_STACK,
			      .name = user ? "ustack" : "stack",
			      .user = user };
	const struct expr *call = u->call;

	d_check_arity(c, call, 0, 1 + user);
	u->how.n = (int64_t)c->options[user ? D_USTACKFRAMES : D_STACKFRAMES];
	for (size_t i = call->list.count; i--;)
		u->how.n = d_constant(c, call->list.items[i],
				      d_argument_name(c, call, i));
	if (u->how.n < 1 || u->how.n > SONDE_MAX_FRAMES)
		d_fail(c, call->at, NULL, "a stack has from 1 to %d frames",
		       SONDE_MAX_FRAMES);
	return compute(c, u, d_copy_type(c, &type), 0);
}

/* (stack, index) */
static struct value frame(struct compiler *c, struct use *u)
{
	for (size_t i = 0; i < 2; i++)
		u->args[i] = d_value(c, u->call->list.items[i]);
	return compute(c, u, &d_ulong, 2);
}

/* (stack) */
static struct value depth(struct compiler *c, struct use *u)
{
	struct ir_builder *b = d_builder(c);
	struct ir_label *again = ir_new_label(b);
	struct ir_value n = ir_new_var(b, IR_LONG);

	u->args[0] = d_value(c, u->call->list.items[0]);
	u->args[1] = d_rvalue(&d_long, n);
	ir_move(b, n, ir_number(-1));
	ir_place(b, again);
	ir_update(b, IR_ADD, n, ir_number(1));
	ir_branch(b, IR_NE, compute(c, u, &d_ulong, 2).ir, ir_number(0), again);
	return u->args[1];
}

/* The tool looks the name up. A user address first becomes a file and offset. */
static struct value symbol(struct compiler *c, struct use *u)
{
	struct ctype *type = d_copy_type(c, &d_ulong);

	type->kind = CTYPE_SYMBOL;
	type->name = arena_printf(c->arena, "%s()", u->how.name);
	type->user = u->how.op;
	type->style = u->how.n;
	return type->user ? compute(c, u, type, 1) :
			    d_rvalue(type, u->args[0].ir);
}

/* As printf(), into a string. */
static struct value format(struct compiler *c, struct use *u)
{
	const struct expr *call = u->call;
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
static struct value either(struct compiler *c, struct use *u)
{
	const struct expr *call = u->call;
	struct expr *const *choice = call->list.items;

	while (choice < call->list.items + call->list.count - 1 &&
	       !d_compiles(c, *choice))
		choice++;
	return d_value(c, *choice);
}

static const struct builtin builtins[] = {
	{ "alloca", "a:u", SONDE_OP_ALLOCATE, 0, allocate },
	{ "bcopy", "v:aau", SONDE_OP_COPY_KERNEL, 0, copy },
	{ "copyin", "a:au", SONDE_OP_COPY_USER, 0, copyin },
	{ "copyinstr", "s:a?u", SONDE_OP_READ_USER_STR, 0, copyinstr },
	{ "stack", NULL, SONDE_OP_KERNEL_STACK, 0, stack },
	{ "ustack", NULL, SONDE_OP_USER_STACK, 0, stack },
	{ "jstack", NULL, SONDE_OP_USER_STACK, 0, stack },
	{ "sym", "a:a", 0, SYMBOL_QUALIFIED, symbol },
	{ "func", "a:a", 0, SYMBOL_QUALIFIED, symbol },
	{ "mod", "a:a", 0, SYMBOL_QUALIFIED_MODULE, symbol },
	{ "usym", "a:a", SONDE_OP_USER_FRAME, SYMBOL_QUALIFIED, symbol },
	{ "ufunc", "a:a", SONDE_OP_USER_FRAME, SYMBOL_QUALIFIED, symbol },
	{ "umod", "a:a", SONDE_OP_USER_FRAME, SYMBOL_QUALIFIED_MODULE, symbol },
	{ "uaddr", "a:a", SONDE_OP_USER_FRAME, SYMBOL_QUALIFIED_OFFSET,
	  symbol },
	{ "__either", NULL, 0, 0, either },
	{ "__format", NULL, 0, 0, format },
	{ "__frame", NULL, SONDE_OP_STACK_FRAME, 0, frame },
	{ "__depth", NULL, SONDE_OP_STACK_FRAME, 0, depth },
	{ "__copy_user", "v:aau", SONDE_OP_COPY_USER, 0, copy },
	{ "__arg", "i:n", 0, 0, argument },
	{ "__user_register", "u:n", SONDE_OP_USER_REGISTER, 0, user_register },
	{ "__provider", "s:", 0, D_PROVIDER, fact },
	{ "__module", "s:", 0, D_MODULE, fact },
	{ "__function", "s:", 0, D_FUNCTION, fact },
	{ "__name", "s:", 0, D_NAME, fact },
	{ "__id", "d:", 0, false, probe_id },
	{ "__epid", "d:", 0, true, probe_id },
	{ "__timestamp", "u:", SONDE_OP_CLOCK, SONDE_CLOCK_MONOTONIC,
	  timestamp },
	{ "__vtimestamp", "u:", 0, HIDDEN_CLOCK, thread_fact },
	{ "__errno", "d:", 0, HIDDEN_ERRNO, thread_fact },
};

static const struct builtin *find_builtin(const struct expr *call)
{
	if (!strncmp(call->text, "__", 2) && !call->at.source->library)
		return NULL;
	for (size_t i = 0; i < ARRAY_SIZE(builtins); i++)
		if (!strcmp(builtins[i].name, call->text))
			return &builtins[i];
	return NULL;
}

static struct value take(struct compiler *c, const struct expr *call, size_t i,
			 char letter)
{
	const struct expr *e = call->list.items[i];
	const char *what = d_argument_name(c, call, i);
	struct value value;

	if (letter == 'n')
		return d_number(&d_long, d_constant(c, e, what));
	value = d_value(c, e);
	if (letter == 'a' && value.type->kind == CTYPE_STRING &&
	    !strcmp(call->text, "bcopy") && !i)
		value = d_string_pointer(c, value);
	if (letter == 'a' && value.type->target)
		return d_convert(c, value, &d_ulong);
	return d_coerce(c, e, value, d_signature_type(letter), what);
}

bool d_call_builtin(struct compiler *c, const struct expr *call,
		    struct value *result)
{
	const struct builtin *self = find_builtin(call);
	struct use u = { .call = call };
	const char *letter;
	size_t least;

	if (!self)
		return false;
	u.how = *self;
	if (!self->signature) {
		*result = self->lower(c, &u);
		return true;
	}
	letter = self->signature + 2;
	least = strcspn(letter, "?");
	d_check_arity(c, call, least, strlen(letter) - !!letter[least]);
	for (size_t i = 0; i < call->list.count; i++)
		u.args[i] = take(c, call, i, letter[i + (i >= least)]);
	*result = self->lower(c, &u);
	return true;
}

bool d_is_builtin(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(builtins); i++)
		if (*name != '_' && !strcmp(builtins[i].name, name))
			return true;
	return false;
}

bool d_prints_as_statement(const struct expr *e)
{
	const struct builtin *self = e->kind == EXPR_CALL ? find_builtin(e) :
							    NULL;

	return self && (self->lower == stack || self->lower == symbol);
}

void d_suggest_builtins(struct suggestion *near)
{
	for (size_t i = 0; i < ARRAY_SIZE(builtins); i++)
		if (*builtins[i].name != '_')
			suggest(near, builtins[i].name);
}
