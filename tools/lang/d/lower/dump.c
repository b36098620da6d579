// SPDX-License-Identifier: GPL-2.0
/*
 * tracemem() and print(). The object is copied to scratch at once, where a fault
 * can still abandon the clause, and read from there when the clause ends.
 */
#include "lang/d/lower/action.h"

#define LINE_BYTES 16
#define INDENT 2

static struct ir_value word_at(struct compiler *c, struct value object,
			       struct ir_value offset)
{
	return d_load(c, d_subobject(c, object, &d_ulong, offset)).ir;
}

static void lower_bytes(struct compiler *c, const struct output *output)
{
	struct ir_builder *b = d_builder(c);
	struct ir_value at = ir_new_copy(b, ir_number(0)), left;
	struct ir_label *again = ir_new_label(b), *done = ir_new_label(b);
	struct ir_label *last = ir_new_label(b);
	struct output line = {};
	struct ir_value low, high;

	ir_enter_loop(b, NULL, output->object.type->count / LINE_BYTES);
	ir_place(b, again);
	left = ir_copy(b, ir_binary(b, IR_SUB, output->values.items[0], at));
	ir_branch(b, IR_LE, left, ir_number(0), done);
	ir_branch(b, IR_LE, left, ir_number(LINE_BYTES), last);
	ir_move(b, left, ir_number(LINE_BYTES));
	ir_place(b, last);
	low = word_at(c, output->object, at);
	high = word_at(c, output->object,
		       ir_binary(b, IR_ADD, at, ir_number(LINE_BYTES / 2)));
	d_append(c, &line, (struct piece){ .kind = PIECE_BYTES },
		 IR_VALUES(at, left, low, high));
	d_emit_record(c, &line);
	ir_update(b, IR_ADD, at, ir_number(LINE_BYTES));
	ir_leave_loop(b, again, done);
}

void d_dump_bytes(struct compiler *c, struct value object,
		  struct ir_value count)
{
	uint32_t lines = (d_size_of(c, object.type) - 1) / LINE_BYTES + 1;
	struct value copy =
		d_allocate(c, d_array_of(c, &d_char, lines * LINE_BYTES));
	struct output *output;

	d_store(c, d_subobject(c, copy, object.type, ir_number(0)), object);
	output = d_queue(c, lower_bytes);
	output->object = copy;
	vec_push(c->arena, &output->values, count);
}

struct dump {
	struct compiler *c;
	struct output record;
};

static void emit(struct dump *d)
{
	if (d->record.pieces.count)
		d_emit_record(d->c, &d->record);
	d->record = (struct output){};
}

static void add_text(struct dump *d, const char *text)
{
	d_append_text(d->c, &d->record, text);
}

static void add_value(struct dump *d, struct value value)
{
	const struct ctype *type = value.type;
	struct piece piece = { .kind = PIECE_INT,
			       .conversion = 'x',
			       .flags = SONDE_FORMAT_ALT };
	bool text = type->kind == CTYPE_STRING;

	if (d->record.values.count == SONDE_MAX_VALUES)
		emit(d);
	if (text)
		piece = (struct piece){ .kind = PIECE_ESCAPED,
					.conversion = 'S' };
	else
		value = d_convert(d->c, value,
				  d_integer_type(type->size, false));
	add_text(d, text ? "\"" : "");
	d_append(d->c, &d->record, piece, IR_VALUES(value.ir));
	add_text(d, text ? "\"" : "");
}

static void add_object(struct dump *d, struct value object, int depth);

static void add_members(struct dump *d, struct value object, int depth)
{
	struct compiler *c = d->c;
	const struct member_list *members = ctype_members(
		&c->env->points->types, d_complete(c, object.type));

	add_text(d, "{\n");
	vec_for_each(member, members) {
		add_text(d, arena_printf(c->arena, "%*s%s%s", depth + INDENT,
					 "", member->name ?: "",
					 member->name ? " = " : ""));
		add_object(d, d_member(c, object, member), depth + INDENT);
		add_text(d, "\n");
	}
	add_text(d, arena_printf(c->arena, "%*s}", depth, ""));
}

static void add_elements(struct dump *d, struct value array, int depth)
{
	const struct ctype *type = array.type->target;
	struct ir_builder *b = d_builder(d->c);
	struct ir_value at = ir_new_var(b, IR_LONG);
	struct ir_label *again = ir_new_label(b), *done = ir_new_label(b);
	int64_t step = d_size_of(d->c, type);

	add_text(d, "[ ");
	emit(d);
	ir_move(b, at, ir_number(0));
	ir_enter_loop(b, NULL, array.type->count);
	ir_place(b, again);
	add_object(d, d_subobject(d->c, array, type, at), depth);
	emit(d);
	ir_update(b, IR_ADD, at, ir_number(step));
	ir_branch(b, IR_GE, at, ir_number(step * array.type->count), done);
	add_text(d, ", ");
	emit(d);
	ir_leave_loop(b, again, done);
	add_text(d, " ]");
}

static void add_object(struct dump *d, struct value object, int depth)
{
	const struct ctype *type = object.type;

	d_count_steps(d->c, D_EXPRESSION_STEPS + depth);
	if (type->kind == CTYPE_RECORD)
		add_members(d, object, depth);
	else if (type->kind == CTYPE_FLOAT)
		add_text(d, "?");
	else if (type->kind != CTYPE_ARRAY)
		add_value(d, d_load(d->c, object));
	else if (!d_size_of(d->c, type))
		add_text(d, "[ ]");
	else if (d_is_text(type))
		add_value(d, d_to_string(d->c, object));
	else
		add_elements(d, object, depth);
}

static void lower_typed(struct compiler *c, const struct output *output)
{
	struct dump d = { .c = c };

	add_text(&d, arena_printf(c->arena, "%s ", output->object.type->name));
	add_object(&d, output->object, 0);
	emit(&d);
}

void d_dump_typed(struct compiler *c, struct value value)
{
	if (value.type->kind == CTYPE_POINTER &&
	    value.type->target->kind == CTYPE_RECORD)
		value = d_dereference(c, value, c->code.b.at);
	if (d_is_compound(value.type))
		value = d_snapshot(c, value);
	d_queue(c, lower_typed)->object = value;
}
