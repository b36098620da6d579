// SPDX-License-Identifier: GPL-2.0
/*
 * Loads, stores and copies objects, in memory or in D variables. A struct or an
 * array in a variable is stored as 64-bit words, keyed by their offsets.
 */
#include "lang/d/compiler.h"

#define WORD 8L
#define WORD_BITS 64
#define UNROLLED_PARTS 8

static struct ir_value operate(struct compiler *c, enum ir_operator op,
			       struct ir_value x, struct ir_value y)
{
	x.type = IR_ULONG;
	return ir_binary(d_builder(c), op, x, y);
}

struct value d_subobject(struct compiler *c, struct value object,
			 const struct ctype *type, struct ir_value offset)
{
	if (offset.var)
		object.strides |= d_size_of(c, type) % WORD;
	else
		object.fixed = (object.fixed + (uint64_t)offset.number) % WORD;
	object.type = type;
	object.ir = operate(c, IR_ADD, object.ir, offset);
	return object;
}

struct value d_member(struct compiler *c, struct value object,
		      const struct member *member)
{
	object = d_subobject(c, object, member->type,
			     ir_number((int64_t)member->offset / 8));
	object.shift = member->offset % 8;
	object.bits = member->bits;
	return object;
}

static bool is_whole_variable(struct value object)
{
	return object.storage != STORAGE_MEMORY &&
	       (!object.variable || !d_is_compound(object.variable->type));
}

static unsigned int bits_of(struct value object)
{
	return object.bits ?: object.type->size * 8;
}

static unsigned int bytes_of(struct value object)
{
	return ctype_bytes_spanned(object.shift, bits_of(object));
}

/* Whether a number in a compound variable can reach into the next word. */
static bool may_straddle(struct value object)
{
	unsigned int step = 1u << __builtin_ctz(object.strides | WORD);
	unsigned int latest = WORD - step + object.fixed % step;

	return latest + bytes_of(object) > WORD;
}

bool d_is_word(struct value object)
{
	return object.storage == STORAGE_VARIABLE &&
	       (is_whole_variable(object) ||
		(bits_of(object) == WORD_BITS && !may_straddle(object)));
}

/* The bit at which a number starts, in its first word of a variable. */
static struct ir_value shift_of(struct compiler *c, struct value object)
{
	struct ir_value byte =
		operate(c, IR_AND, object.ir, ir_number(WORD - 1));

	return operate(c, IR_ADD, operate(c, IR_SHL, byte, ir_number(3)),
		       ir_number(object.shift));
}

/* How many of its bits that word holds. Jumps to @all if it holds them all. */
static struct ir_value bits_in_first_word(struct compiler *c,
					  struct value object,
					  struct ir_label *all)
{
	struct ir_value held =
		operate(c, IR_SUB, ir_number(WORD_BITS), shift_of(c, object));

	ir_branch(d_builder(c), IR_GE, held, ir_number(bits_of(object)), all);
	return held;
}

static struct value next_word(struct compiler *c, struct value object)
{
	return d_subobject(c, object, &d_ulong, ir_number(WORD));
}

/* A number in a compound variable. The result has other bits above it. */
static struct ir_value load_from_words(struct compiler *c, struct value object)
{
	struct ir_builder *b = d_builder(c);
	struct ir_value x = d_get(c, object), held, rest;
	struct ir_label *done;

	x = operate(c, IR_SHR, x, shift_of(c, object));
	if (!may_straddle(object))
		return x;
	/* No other CPU may write between the reads of the two halves. */
	d_lock_variable(object);
	x = ir_copy(b, x);
	done = ir_new_label(b);
	held = bits_in_first_word(c, object, done);
	rest = operate(c, IR_SHL, d_get(c, next_word(c, object)), held);
	ir_move(b, x, operate(c, IR_OR, x, rest));
	ir_place(b, done);
	return x;
}

static struct ir_value load_from_memory(struct compiler *c, struct value object)
{
	return ctype_read(d_builder(c), d_reads_user(object), object.ir,
			  bytes_of(object), object.shift);
}

static struct ir_value load_number(struct compiler *c, struct value object)
{
	struct ir_value x;

	if (object.storage != STORAGE_VARIABLE)
		x = load_from_memory(c, object);
	else if (d_is_word(object))
		x = d_get(c, object);
	else
		x = load_from_words(c, object);
	return ctype_extract(d_builder(c), x, 0, bits_of(object),
			     object.type->is_signed);
}

static struct ir_value load_text(struct compiler *c, struct value object)
{
	if (object.storage == STORAGE_VARIABLE)
		return d_get(c, object);
	object.type = d_array_of(c, &d_char, c->options[D_STRSIZE]);
	return d_to_string(c, object).ir;
}

/* The address space that a pointer stored in @object may point into. */
static enum space space_within(struct value object)
{
	const struct variable *variable = object.variable;

	if (is_whole_variable(object) && !variable)
		return object.space;
	if (is_whole_variable(object) && variable->assigned &&
	    variable->space != SPACE_KERNEL)
		return variable->space;
	if (variable || object.space >= SPACE_SCRATCH)
		return SPACE_WRITABLE;
	return object.space;
}

struct value d_load(struct compiler *c, struct value object)
{
	const struct ctype *type = object.type;
	struct value value;

	if (object.storage == STORAGE_NONE ||
	    object.storage == STORAGE_TRANSLATION || d_is_compound(type))
		return object;
	if (type->kind == CTYPE_FLOAT)
		d_fail(c, c->code.b.at, "read its bytes through a cast",
		       "D cannot compute with %s", type->name);
	if (object.storage == STORAGE_LOCAL)
		value = d_rvalue(type, ir_copy(d_builder(c), object.ir));
	else if (d_ir_type(type).kind == IR_STRING)
		value = d_rvalue(type, load_text(c, object));
	else
		value = d_rvalue(object.bits && object.bits < 32 ? &d_int :
								   type,
				 load_number(c, object));
	value.space = space_within(object);
	return value;
}

/* Stores a whole word of a variable, or a whole number in memory. */
static void store_unit(struct compiler *c, struct value unit, struct ir_value x)
{
	if (unit.storage == STORAGE_VARIABLE)
		d_set(c, unit, x);
	else
		ir_add(d_builder(c), SONDE_OP_WRITE, IR_VALUES(unit.ir, x))->n =
			unit.type->size;
}

/* Shifts the low @bits of @x by @count, and replaces those bits of @unit. */
static void merge(struct compiler *c, struct value unit, struct ir_value x,
		  unsigned int bits, enum ir_operator shift,
		  struct ir_value count)
{
	struct ir_value ones =
		ir_number((int64_t)(~0ull >> (WORD_BITS - bits)));
	struct ir_value mask = operate(c, shift, ones, count), rest;

	if (unit.storage == STORAGE_VARIABLE) {
		rest = d_get(c, unit);
		/* Another CPU may be writing the other bits, as in counts[cpu]++. */
		d_lock_variable(unit);
	} else {
		rest = load_from_memory(c, unit);
	}
	rest = operate(c, IR_AND, rest,
		       operate(c, IR_XOR, mask, ir_number(-1)));
	x = operate(c, IR_AND, operate(c, shift, x, count), mask);
	store_unit(c, unit, operate(c, IR_OR, rest, x));
}

static void store_in_words(struct compiler *c, struct value object,
			   struct ir_value x)
{
	struct ir_label *done;
	struct ir_value held;

	merge(c, object, x, bits_of(object), IR_SHL, shift_of(c, object));
	if (!may_straddle(object))
		return;
	done = ir_new_label(d_builder(c));
	held = bits_in_first_word(c, object, done);
	merge(c, next_word(c, object), x, bits_of(object), IR_SHR, held);
	ir_place(d_builder(c), done);
}

static void store_in_bytes(struct compiler *c, struct value field,
			   struct ir_value x)
{
	for (int64_t at = 0; at < bytes_of(field); at++) {
		struct value byte =
			d_subobject(c, field, &d_char, ir_number(at));

		byte.shift = 0;
		byte.bits = 0;
		merge(c, byte, x, field.bits, at ? IR_SHR : IR_SHL,
		      ir_number(at ? at * 8 - field.shift : field.shift));
	}
}

struct value d_scratch(struct compiler *c, struct ir_value bytes)
{
	struct value pointer = d_compute(c, d_pointer_to(c, &d_void),
					 SONDE_OP_ALLOCATE, 0,
					 IR_VALUES(bytes));

	c->allocates = true;
	pointer.space = SPACE_SCRATCH;
	return pointer;
}

struct value d_allocate(struct compiler *c, const struct ctype *type)
{
	uint32_t size = d_size_of(c, type);

	if (size >= c->options[D_SCRATCHSIZE])
		d_fail(c, c->code.b.at, "raise it with -x scratchsize",
		       "%s takes %u bytes, which is more than scratch has",
		       type->name, size);
	return (struct value){ .type = type,
			       .storage = STORAGE_MEMORY,
			       .space = SPACE_SCRATCH,
			       .ir = d_scratch(c, ir_number(size)).ir };
}

struct value d_snapshot(struct compiler *c, struct value object)
{
	struct value copy = d_allocate(c, object.type);

	d_store(c, copy, object);
	return copy;
}

static bool holds_strings(struct compiler *c, const struct ctype *type)
{
	if (type->kind == CTYPE_ARRAY)
		return holds_strings(c, type->target);
	if (type->kind == CTYPE_RECORD && d_complete(c, type)->declaration)
		vec_for_each(member, &type->record->members)
			if (holds_strings(c, member->type))
				return true;
	return type->kind == CTYPE_STRING;
}

static void copy_part(struct compiler *c, struct value to, struct value from,
		      const struct ctype *type, struct ir_value offset)
{
	if (!d_is_null(from))
		from = d_load(c, d_subobject(c, from, type, offset));
	d_store(c, d_subobject(c, to, type, offset), d_convert(c, from, type));
}

/* Copies an object as if it were an array of @type. */
static void copy_each(struct compiler *c, struct value to, struct value from,
		      const struct ctype *type)
{
	int64_t size = d_size_of(c, to.type), step = d_size_of(c, type);
	struct ir_builder *b = d_builder(c);
	struct ir_label *again;
	struct ir_value at;

	if (size <= UNROLLED_PARTS * step) {
		for (int64_t i = 0; i < size; i += step)
			copy_part(c, to, from, type, ir_number(i));
		return;
	}
	again = ir_new_label(b);
	at = ir_new_copy(b, ir_number(0));
	ir_place(b, again);
	copy_part(c, to, from, type, at);
	ir_update(b, IR_ADD, at, ir_number(step));
	ir_branch(b, IR_LT, at, ir_number(size), again);
}

static void copy_members(struct compiler *c, struct value to, struct value from)
{
	vec_for_each(member, &to.type->record->members) {
		struct value part = from;

		if (!d_is_null(from))
			part = d_load(c, d_member(c, from, member));
		d_store(c, d_member(c, to, member),
			d_convert(c, part, member->type));
	}
}

static void copy(struct compiler *c, struct value to, struct value from)
{
	/* A packed struct's size need not be a multiple of its alignment. */
	uint32_t unit = 1u << __builtin_ctz(d_alignment_of(c, to.type) |
					    d_size_of(c, to.type) | WORD);

	if (to.storage == STORAGE_MEMORY && from.storage == STORAGE_MEMORY)
		ir_add(d_builder(c),
		       d_reads_user(from) ? SONDE_OP_COPY_USER :
					    SONDE_OP_COPY_KERNEL,
		       IR_VALUES(to.ir, from.ir,
				 ir_number(d_size_of(c, to.type))));
	else if (!holds_strings(c, to.type))
		copy_each(c, to, from, d_integer_type(unit, false));
	else if (to.type->kind == CTYPE_ARRAY)
		copy_each(c, to, from, to.type->target);
	else
		copy_members(c, to, from);
}

/* The members that the translator leaves out are 0. */
static void store_translation(struct compiler *c, struct value to,
			      struct value from)
{
	struct value whole = d_allocate(c, to.type);

	vec_for_each(field, &from.translator->members) {
		struct member member =
			d_find_member(c, to.type, field->name, field->at);

		d_store(c, d_member(c, whole, &member),
			d_translated_member(c, from, field->name, field->at));
	}
	copy(c, to, whole);
}

static void store_text(struct compiler *c, struct value to, struct value text)
{
	struct value bytes = to;

	if (to.storage == STORAGE_VARIABLE && !d_is_compound(to.type)) {
		d_set(c, to, text.ir);
		return;
	}
	if (to.storage == STORAGE_VARIABLE)
		bytes = d_allocate(c, to.type);
	ir_add(d_builder(c), SONDE_OP_WRITE_STR,
	       IR_VALUES(bytes.ir, text.ir, ir_number(d_size_of(c, to.type))));
	if (to.storage == STORAGE_VARIABLE)
		copy(c, to, bytes);
}

static void note_space(struct variable *variable, struct value value)
{
	if (d_is_constant(value))
		return;
	if (!variable->assigned)
		variable->space = value.space;
	else if (variable->space != value.space)
		variable->space = SPACE_WRITABLE;
	variable->assigned = true;
}

void d_store(struct compiler *c, struct value object, struct value value)
{
	if (object.variable && is_whole_variable(object))
		note_space(object.variable, value);
	if (object.storage == STORAGE_LOCAL)
		ir_move(d_builder(c), object.ir, value.ir);
	else if (value.storage == STORAGE_TRANSLATION)
		store_translation(c, object, value);
	else if (d_ir_type(value.type).kind == IR_STRING)
		store_text(c, object, value);
	else if (d_is_compound(object.type))
		copy(c, object, value);
	else if (object.storage == STORAGE_VARIABLE && !d_is_word(object))
		store_in_words(c, object, value.ir);
	else if (object.storage != STORAGE_VARIABLE && object.bits)
		store_in_bytes(c, object, value.ir);
	else
		store_unit(c, object, value.ir);
}
