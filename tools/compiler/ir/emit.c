// SPDX-License-Identifier: GPL-2.0
/* Writing the module's tables. Operands follow the letters in uapi/opcodes.h. */
#include <string.h>

#include "base/map.h"
#include "compiler/ir/passes.h"

struct emitter {
	struct ir_unit *unit;
	struct arena *arena;
	VEC(struct sonde_insn) insns;
	VEC(uint32_t) operands;
	VEC(struct sonde_function_desc) functions;
	VEC(struct sonde_type) slots;
	VEC(int64_t) numbers;
	VEC(uint32_t) texts;
	struct buffer chars;
	VEC(int64_t) globals;
	VEC(struct sonde_array_desc) arrays;
	VEC(struct sonde_probe_desc) probes;

	VEC(struct program_array) array_names;
	VEC(struct program_probe) probe_names;
	VEC(struct program_variable) variables;
	VEC(struct format) formats;
	VEC(struct position) origins;

	struct map number_index;
	struct map text_index;
	struct map origin_index;
};

/* The index that @key has in @map. A new key gets @next. */
static uint32_t intern(struct emitter *e, struct map *map, const void *key,
		       size_t size, uint32_t next)
{
	void **index = map_slot(e->arena, map, key, size);

	if (!*index)
		*index = arena_dup(e->arena, &next);
	return *(uint32_t *)*index;
}

static uint32_t number_index(struct emitter *e, int64_t number)
{
	uint32_t index = intern(e, &e->number_index, &number, sizeof(number),
				e->numbers.count);

	if (index == e->numbers.count)
		vec_push(e->arena, &e->numbers, number);
	return index;
}

static uint32_t text_index(struct emitter *e, const char *text)
{
	size_t size = strlen(text) + 1;
	uint32_t index = intern(e, &e->text_index, text, size, e->texts.count);

	if (index == e->texts.count) {
		vec_push(e->arena, &e->texts, e->chars.length);
		buffer_add(e->arena, &e->chars, text, size);
	}
	return index;
}

static uint32_t origin_index(struct emitter *e, struct position at)
{
	uint32_t index =
		intern(e, &e->origin_index, &at, sizeof(at), e->origins.count);

	if (index == e->origins.count)
		vec_push(e->arena, &e->origins, at);
	return index;
}

/*
 * A table's entries must be adjacent, but texts can share their characters. The
 * module cuts those that are too long, so that it counts them.
 */
static void place_table(struct emitter *e, struct ir_table *table)
{
	if (table->placed)
		return;
	table->placed = true;
	if (!table->items[0].text) {
		table->first = e->numbers.count;
		vec_for_each(item, table)
			vec_push(e->arena, &e->numbers, item->number);
		return;
	}
	vec_for_each(item, table)
		text_index(e, item->uncut ?: item->text);
	table->first = e->texts.count;
	vec_for_each(item, table) {
		uint32_t index = text_index(e, item->uncut ?: item->text);

		vec_push(e->arena, &e->texts, e->texts.items[index]);
	}
}

static void put(struct emitter *e, uint32_t operand)
{
	vec_push(e->arena, &e->operands, operand);
}

static void put_values(struct emitter *e, struct ir_values *left, size_t count)
{
	for (; count && left->count; count--, left->count--) {
		const struct ir_value *value = left->items++;

		if (value->var)
			put(e, value->var->slot);
		else if (value->text)
			put(e, SONDE_OPERAND_TEXT | text_index(e, value->text));
		else
			put(e, SONDE_OPERAND_NUMBER |
				       number_index(e, value->number));
	}
}

static void put_operand(struct emitter *e, const struct ir_insn *insn,
			char letter, struct ir_values *left)
{
	switch (letter) {
	case 'C':
		put(e, insn->n);
		/* fallthrough */
	case 'I':
	case 'S':
	case 'A':
	case 'K':
	case 'V':
		put(e, insn->dst->slot);
		break;
	case 'L':
		put(e, insn->label->index);
		break;
	case 'g':
	case 'a':
		put(e, insn->global->index);
		break;
	case 'x':
		put_values(e, left, insn->global->columns);
		break;
	case 'w':
		put(e, insn->walk->number);
		break;
	case 'f':
		put(e, insn->callee->id);
		if (insn->dst)
			put(e, insn->dst->slot);
		/* fallthrough */
	case '*':
		put_values(e, left, left->count);
		break;
	case 'N':
	case 'T':
		place_table(e, insn->table);
		put(e, insn->table->first);
		put(e, insn->table->count);
		break;
	case 'r':
	case 'z':
	case 'n':
		put(e, insn->n);
		break;
	default:
		put_values(e, left, 1);
	}
}

static void emit_insn(struct emitter *e, struct ir_insn *insn)
{
	struct ir_values left = insn->args;
	size_t first = e->operands.count;
	struct sonde_insn *out;

	if (ir_prints(insn) && ir_has_operand(insn, 'n')) {
		insn->n = (int64_t)e->formats.count;
		vec_push(e->arena, &e->formats, *insn->format);
	}
	for (const char *letter = ir_opcodes[insn->op].operands; *letter;
	     letter++)
		put_operand(e, insn, *letter, &left);
	out = vec_add(e->arena, &e->insns);
	out->op = insn->op;
	out->count = e->operands.count - first;
	out->origin = origin_index(e, insn->at);
	if (insn->rescue && ir_may_fault(insn))
		out->rescue = insn->rescue->index;
}

static void emit_function(struct emitter *e, struct ir_function *function)
{
	struct sonde_function_desc *desc = vec_add(e->arena, &e->functions);

	ir_for_each_insn(insn, function) {
		if (insn->op == IR_LABEL)
			insn->label->index = e->insns.count + desc->insns;
		else
			desc->insns++;
	}
	ir_for_each_insn(insn, function)
		if (insn->op != IR_LABEL)
			emit_insn(e, insn);
	vec_for_each(slot, &function->slots)
		vec_push(e->arena, &e->slots, *slot);
	desc->slots = function->slots.count;
	desc->params = function->params.count;
	if (function->role != IR_CALLED)
		desc->flags = SONDE_FUNCTION_HANDLER;
	else if (function->result)
		desc->flags = SONDE_FUNCTION_RESULT;
}

static void emit_array(struct emitter *e, struct ir_global *global)
{
	struct sonde_array_desc desc = {
		.rows = global->columns ? global->rows : 1,
		.flags = global->flags,
		.lock = global->lock,
		.walks = global->walks,
		.stats = global->stats,
		.value = ir_storage_type(e->unit, global->value.kind,
					 global->value.shape),
		.columns = global->columns,
	};

	if (global->stats & (SONDE_STAT_LOG | SONDE_STAT_LINEAR)) {
		desc.buckets = global->histogram.buckets;
		desc.low = global->histogram.low;
		desc.step = global->histogram.step;
	}
	for (unsigned int i = 0; i < global->columns; i++)
		desc.keys[i] = ir_storage_type(e->unit, global->keys[i].kind,
					       global->keys[i].shape);
	global->index = e->arrays.count;
	vec_push(e->arena, &e->arrays, desc);
	vec_push(e->arena, &e->array_names, global->about);
}

static struct program_column describe_column(const struct ir_column *column)
{
	static const enum piece_kind kinds[] = {
		[FORM_EMPTY] = PIECE_STRING,
		[FORM_TEXT] = PIECE_STRING,
		[FORM_STACK] = PIECE_STACK,
		[FORM_SYMBOL] = PIECE_USER_SYMBOL,
	};

	if (column->kind != IR_STRING)
		return (struct program_column){ PIECE_INT, 0, column->name };
	return (struct program_column){ kinds[column->shape.form],
					column->shape.style, column->name };
}

static void describe_variable(struct emitter *e, const struct ir_global *global)
{
	struct program_variable *variable = vec_add(e->arena, &e->variables);

	variable->name = global->about.name;
	variable->plain = ir_is_plain_global(global);
	variable->counter = global->counter;
	variable->index = global->index;
	variable->value = describe_column(&global->value);
	for (unsigned int i = 0; i < global->columns; i++)
		variable->keys[i] = describe_column(&global->keys[i]);
}

static void emit_global(struct emitter *e, struct ir_global *global)
{
	const struct source *source = global->about.at.source;

	if (ir_is_plain_global(global)) {
		global->index = e->globals.count;
		vec_push(e->arena, &e->globals, global->initial);
	} else {
		emit_array(e, global);
	}
	if (source && !source->library)
		describe_variable(e, global);
}

static void emit_probe(struct emitter *e, const struct ir_probe *probe)
{
	struct sonde_probe_desc desc = probe->desc;

	desc.handler = probe->handler->id;
	if (probe->tracepoint)
		desc.value = text_index(e, probe->tracepoint);
	vec_push(e->arena, &e->probes, desc);
	vec_push(e->arena, &e->probe_names, probe->about);
}

#define TABLE(vec)                                                  \
	((struct sonde_table){ (uintptr_t)(vec).items, (vec).count, \
			       sizeof(*(vec).items) })

static void publish(const struct emitter *e, struct program *program)
{
	struct sonde_table *tables = program->tables;

	tables[SONDE_TABLE_INSNS] = TABLE(e->insns);
	tables[SONDE_TABLE_OPERANDS] = TABLE(e->operands);
	tables[SONDE_TABLE_FUNCTIONS] = TABLE(e->functions);
	tables[SONDE_TABLE_SLOTS] = TABLE(e->slots);
	tables[SONDE_TABLE_NUMBERS] = TABLE(e->numbers);
	tables[SONDE_TABLE_TEXTS] = TABLE(e->texts);
	tables[SONDE_TABLE_CHARS] =
		(struct sonde_table){ (uintptr_t)e->chars.data, e->chars.length,
				      1 };
	tables[SONDE_TABLE_GLOBALS] = TABLE(e->globals);
	tables[SONDE_TABLE_ARRAYS] = TABLE(e->arrays);
	tables[SONDE_TABLE_PROBES] = TABLE(e->probes);
	program->arrays = e->array_names.items;
	program->probes = e->probe_names.items;
	program->variables = e->variables.items;
	program->variable_count = e->variables.count;
	program->formats = e->formats.items;
	program->format_count = e->formats.count;
	program->origins = e->origins.items;
	program->origin_count = e->origins.count;
}

void ir_emit(struct ir_unit *unit, struct program *program)
{
	struct emitter e = { .unit = unit, .arena = unit->arena };

	origin_index(&e, NOWHERE);
	text_index(&e, "");
	vec_for_each(global, &unit->globals)
		if ((*global)->used)
			emit_global(&e, *global);
	vec_for_each(function, &unit->functions)
		emit_function(&e, *function);
	vec_for_each(probe, &unit->probes)
		emit_probe(&e, probe);
	publish(&e, program);
}
