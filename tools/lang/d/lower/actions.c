// SPDX-License-Identifier: GPL-2.0
/* The actions: calls that are statements, and send a record to the tool. */
#include <string.h>

#include "lang/d/lower/action.h"

static void printf_action(struct compiler *c, const struct expr *call)
{
	d_printf(c, call, FORMAT_OUTPUT);
}

static void system_action(struct compiler *c, const struct expr *call)
{
	if (!c->options[D_DESTRUCTIVE])
		d_fail(c, call->at,
		       "allow it with -w, or '#pragma D option destructive'",
		       "system() is a destructive action");
	d_printf(c, call, FORMAT_COMMAND);
}

static void show(struct compiler *c, const struct expr *e)
{
	struct value value = d_value(c, e);
	struct piece_list pieces = {};

	d_warn_single_quotes(c, e);
	if (value.type->kind == CTYPE_ARRAY && d_is_text(value.type))
		value = d_to_string(c, value);
	if (value.type->kind == CTYPE_VOID ||
	    value.storage == STORAGE_TRANSLATION ||
	    (d_is_compound(value.type) && !d_size_of(c, value.type)))
		d_fail(c, e->at,
		       value.storage == STORAGE_TRANSLATION ?
			       "trace its members, or use print()" :
			       NULL,
		       "a value of type %s cannot be traced", value.type->name);
	if (d_is_compound(value.type)) {
		d_dump_bytes(c, value, ir_number(d_size_of(c, value.type)));
		return;
	}
	d_default_pieces(c, value.type, false, &pieces);
	pieces.items[1].name = d_value_name(e);
	d_print(c, pieces.items[0], IR_NO_VALUES);
	d_print(c, pieces.items[1], IR_VALUES(d_record_value(c, value)));
}

static void trace(struct compiler *c, const struct expr *call)
{
	show(c, call->list.items[0]);
}

static void print(struct compiler *c, const struct expr *call)
{
	struct value value = d_value(c, call->list.items[0]);
	unsigned int kind = value.type->kind;

	d_warn_single_quotes(c, call->list.items[0]);
	if (kind == CTYPE_VOID || kind == CTYPE_STACK || kind == CTYPE_SYMBOL)
		d_fail(c, call->list.items[0]->at, "use trace()",
		       "print() cannot show a value of type %s",
		       value.type->name);
	d_dump_typed(c, value);
}

/* tracemem(address, size [, count]): the first count of size bytes */
static void tracemem(struct compiler *c, const struct expr *call)
{
	struct expr *const *args = call->list.items;
	struct value object = d_decay(c, d_value(c, args[0]));
	int64_t size = d_constant(c, args[1], "the size for tracemem()");
	struct ir_builder *b = d_builder(c);
	struct ir_value count = ir_new_var(b, IR_LONG);
	struct ir_label *fits = ir_new_label(b);

	if (!d_is_scalar(object.type))
		d_fail(c, args[0]->at, "cast a string with (char *)",
		       "tracemem() takes an address, and this is %s",
		       object.type->name);
	if (size < 1 || size > SONDE_MAX_SCRATCH)
		d_fail(c, args[1]->at, NULL, "tracemem() takes 1 to %d bytes",
		       SONDE_MAX_SCRATCH);
	if (call->list.count > 2) {
		ir_move(b, count, d_integer(c, args[2], "the count").ir);
		ir_branch(b, IR_LE, d_rvalue(&d_ulong, count).ir,
			  ir_number(size), fits);
	}
	ir_move(b, count, ir_number(size));
	ir_place(b, fits);
	object.space = object.type->user ? SPACE_USER : object.space;
	object.type = d_array_of(c, &d_char, size);
	object.storage = STORAGE_MEMORY;
	d_dump_bytes(c, object, count);
}

static void lower_exit(struct compiler *c, const struct output *output)
{
	d_emit_record(c, output);
	ir_add(d_builder(c), SONDE_OP_EXIT, IR_VALUES(output->values.items[0]));
	ir_move(d_builder(c), c->code.exited, ir_number(1));
}

static void exit_action(struct compiler *c, const struct expr *call)
{
	struct value status =
		d_integer(c, call->list.items[0], "the status for exit()");
	struct output *output = d_queue(c, lower_exit);

	output->destination = FORMAT_STATUS;
	vec_push(c->arena, &output->values, status.ir);
}

static void lower_tracing_off(struct compiler *c, const struct output *output
			      __attribute__((unused)))
{
	ir_add(d_builder(c), SONDE_OP_TRACE_OFF, IR_NO_VALUES);
}

/* It is queued, so that it follows what the clause has printed. */
static void tracing_off(struct compiler *c, const struct expr *call)
{
	d_queue(c, lower_tracing_off)->at = call->at;
	c->code.mid_line = false;
}

/* Only the options that the tool reads while printing can change. */
static void setopt(struct compiler *c, const struct expr *call)
{
	struct d_option_error error;
	struct d_options options;
	struct buffer text = {};
	struct output *output;
	int which = 0;

	vec_for_each(item, &call->list) {
		if ((*item)->kind != EXPR_STRING)
			d_fail(c, (*item)->at, NULL,
			       "setopt() takes strings in double quotes");
		buffer_printf(c->arena, &text, "%s%s", text.length ? "=" : "",
			      (*item)->text);
	}
	d_options_init(&options);
	error = d_options_set(c->arena, &options, buffer_text(&text), false);
	if (error.text)
		d_fail(c, call->at, error.hint, "%s", error.text);
	while (which < D_OPTIONS && !options.given[which])
		which++;
	d_add_heading(c);
	if (which == D_OPTIONS)
		return;
	if (which >= ORDER_SETTINGS)
		d_fail(c, call->at, "set it with -x, or '#pragma D option'",
		       "setopt() can change only the order of aggregations");
	output = d_queue_record(c, FORMAT_ORDER);
	vec_push(c->arena, &output->values, ir_number(which));
	vec_push(c->arena, &output->values,
		 ir_number((int64_t)options.values[which]));
}

static const struct action {
	const char *name;
	size_t least, most; /* arguments */
	void (*lower)(struct compiler *c, const struct expr *call);
} actions[] = {
	{ "clear", 1, 1, d_clear },
	{ "denormalize", 1, 1, d_trunc_or_normalize },
	{ "exit", 1, 1, exit_action },
	{ "normalize", 2, 2, d_trunc_or_normalize },
	{ "print", 1, 1, print },
	{ "printa", 1, SIZE_MAX, d_printa },
	{ "printf", 1, SIZE_MAX, printf_action },
	{ "setopt", 1, 2, setopt },
	{ "system", 1, SIZE_MAX, system_action },
	{ "trace", 1, 1, trace },
	{ "tracemem", 2, 3, tracemem },
	{ "tracing_off", 0, 0, tracing_off },
	{ "trunc", 1, 2, d_trunc_or_normalize },
};

static const struct action *find_action(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(actions); i++)
		if (!strcmp(actions[i].name, name))
			return &actions[i];
	return NULL;
}

bool d_is_action(const char *name)
{
	return find_action(name);
}

bool d_lower_action(struct compiler *c, const struct expr *e)
{
	const struct action *action =
		e->kind == EXPR_CALL ? find_action(e->text) : NULL;

	if (action) {
		d_check_arity(c, e, action->least, action->most);
		action->lower(c, e);
	} else if (d_prints_as_statement(e)) {
		show(c, e);
	} else {
		return false;
	}
	return true;
}

void d_reject_action_as_value(struct compiler *c, const struct expr *call)
{
	if (find_action(call->text))
		d_fail(c, call->at,
		       "make it a statement of its own, after an 'if' if need be",
		       "%s() is an action, and has no value", call->text);
	if (d_is_aggregating(call->text))
		d_fail(c, call->at,
		       arena_printf(c->arena, "write @name[key] = %s;",
				    d_source_text(c, call->at)),
		       "%s() can only be assigned to an aggregation",
		       call->text);
}

void d_suggest_actions(struct suggestion *near)
{
	for (size_t i = 0; i < ARRAY_SIZE(actions); i++)
		suggest(near, actions[i].name);
}
