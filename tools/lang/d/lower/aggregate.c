// SPDX-License-Identifier: GPL-2.0
/* @name[keys] = function(...) */
#include <string.h>
#include <sys/param.h>

#include "lang/d/lower/action.h"

static const struct function {
	const char *name;
	enum aggregating function;
	size_t least, most; /* arguments; a histogram's last is its weight */
	uint32_t stats;
} functions[] = {
	{ "avg", AGGREGATING_AVG, 1, 1, SONDE_STAT_SUM },
	{ "count", AGGREGATING_COUNT, 0, 0, 0 },
	{ "llquantize", AGGREGATING_HISTOGRAM, 4, 6, 0 },
	{ "lquantize", AGGREGATING_HISTOGRAM, 3, 5, 0 },
	{ "max", AGGREGATING_MAX, 1, 1, SONDE_STAT_MAX },
	{ "min", AGGREGATING_MIN, 1, 1, SONDE_STAT_MIN },
	{ "quantize", AGGREGATING_HISTOGRAM, 1, 2, 0 },
	{ "stddev", AGGREGATING_STDDEV, 1, 1,
	  SONDE_STAT_SUM | SONDE_STAT_SQUARES },
	{ "sum", AGGREGATING_SUM, 1, 1, 0 },
};

static const struct function *find_function(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(functions); i++)
		if (!strcmp(functions[i].name, name))
			return &functions[i];
	return NULL;
}

bool d_is_aggregating(const char *name)
{
	return find_function(name);
}

static const struct function *function_of(struct compiler *c,
					  const struct expr *call)
{
	const char *all =
		"they are count, sum, avg, min, max, stddev, quantize, lquantize and llquantize";
	bool is_call = call->kind == EXPR_CALL;
	struct suggestion near = { .wanted = call->text };

	if (is_call && find_function(call->text))
		return find_function(call->text);
	for (size_t i = 0; is_call && i < ARRAY_SIZE(functions); i++)
		suggest(&near, functions[i].name);
	d_fail(c, call->at, did_you_mean(c->arena, &near) ?: all,
	       "an aggregation can only be assigned an aggregating function");
}

static const char *canonical_name(const char *name)
{
	return strcmp(name, "@_") ? name : "@";
}

struct aggregation *d_find_aggregation(struct compiler *c, const char *name)
{
	return map_get(&c->aggregation_index, canonical_name(name));
}

static struct aggregation *new_aggregation(struct compiler *c,
					   const struct expr *e,
					   const struct function *f,
					   const struct value *keys)
{
	struct aggregation *a = arena_new(c->arena, struct aggregation);
	struct ir_global *global = ir_new_global(&c->unit);

	*a = (struct aggregation){ .name = canonical_name(e->left->text),
				   .number = c->aggregations.count,
				   .function_name = f->name,
				   .function = f->function,
				   .storage = global };
	global->about.name = a->name;
	global->flags = SONDE_ARRAY_PERCPU | SONDE_ARRAY_DROP;
	global->stats = f->stats;
	global->value.kind = f->stats ? IR_STAT : IR_INT;
	for (size_t i = 0; i < e->left->list.count; i++) {
		vec_push(c->arena, &a->keys, keys[i].type);
		global->keys[global->columns++].kind = keys[i].ir.type.kind;
	}
	if (f->function == AGGREGATING_HISTOGRAM) {
		d_make_buckets(c, e->right, &a->buckets);
		global->keys[global->columns++].kind = IR_INT;
	}
	vec_push(c->arena, &c->aggregations, a);
	map_put(c->arena, &c->aggregation_index, a->name, a);
	return a;
}

static void check_function(struct compiler *c, const struct aggregation *a,
			   const struct expr *call)
{
	const char *hint = "give this aggregation another name";
	struct buckets buckets = {};

	if (strcmp(a->function_name, call->text) != 0)
		d_fail(c, call->at, hint,
		       "%s is a %s(), and cannot be a %s() too", a->name,
		       a->function_name, call->text);
	if (a->function != AGGREGATING_HISTOGRAM)
		return;
	d_read_buckets(c, call, &buckets);
	if (memcmp(buckets.parameters, a->buckets.parameters,
		   sizeof(buckets.parameters)) != 0)
		d_fail(c, call->at, hint, "%s has other buckets elsewhere",
		       a->name);
}

/* An integer key is shown as the widest that it is ever given. */
static void check_keys(struct compiler *c, struct aggregation *a,
		       const struct expr *target, struct value *keys)
{
	if (target->list.count != a->keys.count)
		d_fail(c, target->at, "give this aggregation another name",
		       "%s has %zu key%s elsewhere, and %zu here", a->name,
		       a->keys.count, a->keys.count == 1 ? "" : "s",
		       target->list.count);
	for (size_t i = 0; i < a->keys.count; i++) {
		const struct ctype **type = &a->keys.items[i];

		if ((*type)->kind != CTYPE_INT ||
		    keys[i].type->kind != CTYPE_INT)
			keys[i] = d_coerce(
				c, target->list.items[i], keys[i], *type,
				arena_printf(c->arena, "key %zu of %s", i + 1,
					     a->name));
		else if (keys[i].type->size > (*type)->size)
			*type = keys[i].type;
	}
}

static struct ir_value sample(struct compiler *c, const struct expr *call,
			      size_t index)
{
	struct value value;

	if (index >= call->list.count)
		return ir_number(1);
	value = d_decay(c, d_value(c, call->list.items[index]));
	if (!d_is_scalar(value.type))
		d_fail(c, call->list.items[index]->at, NULL,
		       "%s must be a number, and this is %s",
		       d_argument_name(c, call, index), value.type->name);
	return d_convert(c, value, &d_long).ir;
}

/* A queued printa() or trunc() must not see what comes after it. */
static void flush_if_queued(struct compiler *c, const struct aggregation *a)
{
	bool queued = false;

	vec_for_each(output, &c->code.queue)
		vec_for_each(subject, &(*output)->subjects)
			queued |= *subject == a->number;
	if (queued)
		d_flush(c);
}

bool d_lower_aggregation(struct compiler *c, const struct expr *e)
{
	struct ir_value args[SONDE_MAX_KEYS + 1], value;
	struct value keys[SONDE_MAX_KEYS];
	const struct function *f;
	struct aggregation *a;
	size_t count;

	if (e->kind != EXPR_ASSIGN || *e->op ||
	    e->left->kind != EXPR_AGGREGATION)
		return false;
	f = function_of(c, e->right);
	d_check_arity(c, e->right, f->least, f->most);
	count = e->left->list.count;
	if (count >= SONDE_MAX_KEYS)
		d_fail(c, e->left->at, NULL,
		       "an aggregation has %d keys at most",
		       SONDE_MAX_KEYS - 1);
	for (size_t i = 0; i < count; i++)
		keys[i] = d_key(c, e->left->list.items[i]);
	a = d_find_aggregation(c, e->left->text);
	if (!a)
		a = new_aggregation(c, e, f, keys);
	check_function(c, a, e->right);
	check_keys(c, a, e->left, keys);
	for (size_t i = 0; i < count; i++) {
		struct ir_column *key = &a->storage->keys[i];

		key->name = key->name ?: d_value_name(e->left->list.items[i]);
		args[i] = keys[i].ir;
	}
	value = sample(c, e->right, 0);
	if (f->function == AGGREGATING_HISTOGRAM) {
		args[count++] = d_bucket_of(c, &a->buckets, value);
		value = sample(c, e->right, f->most - 1);
	}
	args[count++] = value;
	flush_if_queued(c, a);
	/* A full aggregation counts a drop, and never faults. */
	ir_access(d_builder(c), SONDE_OP_ARRAY_ADD, a->storage,
		  (struct ir_values){ args, count })
		->rescue = NULL;
	return true;
}

void d_size_aggregations(struct compiler *c)
{
	uint64_t rows = c->options[D_MAXMAPENTRIES];
	size_t sharers = 0;

	vec_for_each(a, &c->aggregations)
		sharers += (*a)->keys.count > 0;
	vec_for_each(item, &c->aggregations) {
		const struct aggregation *a = *item;
		struct ir_global *global = a->storage;

		if (!a->keys.count) {
			global->rows = MAX(a->buckets.bounds.count, 1);
		} else if (rows) {
			global->rows = rows;
		} else {
			global->budget =
				MAX(c->options[D_AGGSIZE] / (sharers ?: 1), 1);
			global->rows = SONDE_MAX_ROWS;
			if (!c->request->options->given[D_AGGSIZE])
				ir_size_by_default(&c->unit, global);
		}
	}
}

static struct program_aggregation describe(struct compiler *c,
					   const struct aggregation *a)
{
	struct piece_list layout = d_default_layout(c, &a->number, 1);
	const struct ir_table *table = &a->buckets.bounds;
	int64_t *bounds = arena_array(c->arena, int64_t, table->count + 1);

	for (size_t i = 0; i < table->count; i++)
		bounds[i] = table->items[i].number;
	return (struct program_aggregation){
		.name = a->name,
		.function = a->function,
		.array = a->storage->used ? a->storage->index :
					    PROGRAM_NO_ARRAY,
		.layout = { .destination = FORMAT_TABLE,
			    .pieces = layout.items,
			    .count = layout.count,
			    .subjects = &a->number,
			    .subject_count = 1 },
		.bounds = bounds,
		.buckets = table->count,
		.open_ended = a->buckets.scale != BUCKETS_POWERS,
	};
}

void d_describe_aggregations(struct compiler *c)
{
	VEC(struct program_aggregation) all = {};

	vec_for_each(a, &c->aggregations)
		vec_push(c->arena, &all, describe(c, *a));
	c->program->aggregations = all.items;
	c->program->aggregation_count = all.count;
}
