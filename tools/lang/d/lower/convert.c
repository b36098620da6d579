// SPDX-License-Identifier: GPL-2.0
/* From one type to another. NULL, as a string, is "". */
#include <string.h>

#include "lang/d/compiler.h"

struct value d_literal(struct compiler *c, const char *text)
{
	return d_rvalue(&d_string, ir_string(&c->unit, text));
}

struct value d_decay(struct compiler *c, struct value value)
{
	struct value pointer;

	value = d_load(c, value);
	if (value.storage == STORAGE_TRANSLATION && value.type->target &&
	    d_is_scalar(value.input->type))
		return d_rvalue(value.type, value.input->ir);
	if (value.type->kind != CTYPE_ARRAY)
		return value;
	if (value.storage != STORAGE_MEMORY)
		value = d_snapshot(c, value);
	pointer = d_rvalue(d_pointer_to(c, value.type->target), value.ir);
	pointer.space = value.space;
	return pointer;
}

struct value d_to_string(struct compiler *c, struct value value)
{
	uint32_t most = c->options[D_STRSIZE];
	bool user;

	if (value.type->kind == CTYPE_STRING)
		return d_load(c, value);
	if (d_is_null(value))
		return d_literal(c, "");
	if (value.type->kind == CTYPE_ARRAY && value.type->count)
		most = d_size_of(c, value.type);
	value = d_decay(c, value);
	user = d_reads_user(value) || value.type->user;
	return d_compute(c, &d_string,
			 user ? SONDE_OP_READ_USER_STR :
				SONDE_OP_READ_KERNEL_STR,
			 0, IR_VALUES(value.ir, ir_number(most)));
}

static bool points_alike(const struct ctype *a, const struct ctype *b)
{
	return a->kind == CTYPE_VOID || b->kind == CTYPE_VOID ||
	       d_same_type(a, b);
}

bool d_converts(struct value value, const struct ctype *to)
{
	const struct ctype *from = value.type;

	switch (to->kind) {
	case CTYPE_INT:
		return from->kind == CTYPE_INT;
	case CTYPE_STRING:
		return d_is_text(from) || d_is_null(value);
	case CTYPE_POINTER:
		return d_is_null(value) ||
		       (from->target && points_alike(from->target, to->target));
	case CTYPE_ARRAY:
		return d_same_type(from, to) || d_is_null(value) ||
		       (d_is_text(to) && d_is_text(from));
	case CTYPE_RECORD:
		return d_same_type(from, to);
	case CTYPE_STACK:
	case CTYPE_SYMBOL:
		return d_same_type(from, to) || d_is_null(value);
	default:
		return false;
	}
}

struct value d_convert(struct compiler *c, struct value value,
		       const struct ctype *to)
{
	if (value.storage == STORAGE_TRANSLATION && d_same_type(value.type, to))
		return value;
	if (to->kind == CTYPE_STRING ||
	    (to->kind == CTYPE_ARRAY && !d_is_null(value) &&
	     !d_same_type(value.type, to)))
		return d_to_string(c, value);
	if (to->kind == CTYPE_STACK && d_is_null(value))
		return d_rvalue(to, ir_text(""));
	if (!d_is_scalar(to))
		return value;
	value = d_decay(c, value);
	return (struct value){ .type = to,
			       .space = value.space,
			       .ir = ir_convert(d_builder(c), value.ir,
						d_ir_type(to)) };
}

const char *d_string_hint(struct compiler *c, const struct expr *e)
{
	const char *text = d_source_text(c, e->at);

	if (e->kind == EXPR_NUMBER && *text == '\'')
		return arena_printf(c->arena,
				    "a string takes double quotes: \"%.*s\"",
				    (int)strlen(text) - 2, text + 1);
	if (e->kind == EXPR_NUMBER && *text == '$')
		return arena_printf(c->arena,
				    "write $%s to take it as a string", text);
	if (d_undeclared(c, e) == e && !e->scope)
		return arena_printf(
			c->arena, "a string takes double quotes: \"%s\"", text);
	if (d_argument_number(e) >= 0)
		return arena_printf(
			c->arena,
			"read a process's string with copyinstr(%s), and the kernel's with stringof(%s)",
			text, text);
	return NULL;
}

void d_warn_single_quotes(struct compiler *c, const struct expr *e)
{
	if (e->quoted)
		d_warn(c, e->at, d_string_hint(c, e),
		       "characters in single quotes make a number");
}

struct value d_coerce(struct compiler *c, const struct expr *from,
		      struct value value, const struct ctype *to,
		      const char *what)
{
	const char *hint = NULL;

	if (d_converts(value, to))
		return d_convert(c, value, to);
	if (d_is_text(to))
		hint = d_string_hint(c, from);
	if (!hint && d_is_scalar(to) && d_is_scalar(value.type))
		hint = arena_printf(c->arena, "cast it with (%s)", to->name);
	d_fail(c, from->at, hint, "%s is of type %s, and this is %s", what,
	       to->name, value.type->name);
}

struct value d_value_as(struct compiler *c, const struct expr *e,
			const struct ctype *to, const char *what)
{
	return d_coerce(c, e, d_value(c, e), to, what);
}

struct value d_string_pointer(struct compiler *c, struct value string)
{
	struct value copy =
		d_allocate(c, d_array_of(c, &d_char, c->options[D_STRSIZE]));

	d_store(c, copy, string);
	return d_decay(c, copy);
}

struct value d_cast(struct compiler *c, const struct expr *e)
{
	const struct ctype *to = d_resolve(c, e->type);
	struct value value = d_value(c, e->left);
	const struct ctype *from = value.type;
	bool address = d_is_scalar(from) || from->kind == CTYPE_ARRAY;

	if (to->kind == CTYPE_VOID)
		return d_number(to, 0);
	if (to->kind == CTYPE_STRING && address)
		return d_to_string(c, value);
	if (to->kind == CTYPE_POINTER && from->kind == CTYPE_STRING)
		return d_convert(c, d_string_pointer(c, value), to);
	if (!(d_is_scalar(to) && address) && !d_same_type(from, to))
		d_fail(c, e->at,
		       from->kind == CTYPE_STRING && to->kind == CTYPE_INT ?
			       "strtoll() reads a number from a string" :
			       NULL,
		       "%s cannot be cast to %s", from->name, to->name);
	return d_convert(c, value, to);
}
