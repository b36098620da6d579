// SPDX-License-Identifier: GPL-2.0
/* Bounds on the statements, the call depth and the output of each handler. */
#include <sys/param.h>

#include "compiler/ir/passes.h"

/* More than any ring buffer holds, and small enough to add up safely. */
#define UNBOUNDED (1ULL << 40)
#define MIN_LOOP_RECORDS 10000

/* The cost of one function, with those that it calls. */
struct cost {
	enum {
		UNSEEN,
		OPEN,
		DONE
	} state;
	uint64_t bytes;
	uint64_t burst; /* the most bytes that one instruction prints */
	uint64_t actions;
	uint64_t calls; /* in progress at once */
};

struct measure {
	struct ir_unit *unit;
	struct cost *costs; /* by function */
	uint64_t largest; /* record seen so far */
	uint64_t burst; /* the largest seen so far */
};

static uint64_t capped_product(uint64_t a, uint64_t b)
{
	return a && b > UNBOUNDED / a ? UNBOUNDED : a * b;
}

static uint64_t trips(const struct ir_loop *loop)
{
	uint64_t total = 1;

	for (; loop; loop = loop->outer) {
		uint64_t rows = loop->walked ? loop->walked->rows : UINT64_MAX;

		total = capped_product(total, MIN(loop->trips, rows));
	}
	return total;
}

/* Text that a recording does not take becomes a record, with its padding. */
static uint64_t padding_bytes(struct ir_value spec)
{
	uint64_t width = spec.number >> 16 & 0xffff;
	uint64_t precision = spec.number >> 32 & 0xffff;

	return spec.var ? SONDE_LINE_BYTES :
			  roundup(MAX(width, precision), SONDE_STRING_UNIT);
}

static uint64_t record_bytes(const struct ir_unit *unit,
			     const struct ir_insn *insn)
{
	uint64_t bytes = sizeof(struct sonde_record);

	if (insn->op == SONDE_OP_STAT_EMIT)
		return bytes + insn->global->histogram.buckets * sizeof(__u64);
	if (insn->op == SONDE_OP_ARRAY_EMIT)
		return bytes + ir_row_bytes(unit, insn->global);
	if (ir_uses(insn) & SONDE_USES_RECORDING && insn->args.count)
		bytes += padding_bytes(insn->args.items[1]);
	vec_for_each(arg, &insn->args)
		bytes +=
			ir_value_bytes(unit, arg->type.kind, ir_shape_of(*arg));
	return bytes;
}

static struct cost function_cost(struct measure *m,
				 const struct ir_function *function);

static struct cost insn_cost(struct measure *m, const struct ir_insn *insn)
{
	struct cost cost = { 0 };

	if (insn->op == SONDE_OP_CALL) {
		cost = function_cost(m, insn->callee);
		cost.calls++;
	} else if (insn->op == SONDE_OP_CHARGE) {
		cost.actions = insn->n;
	} else if (ir_prints(insn)) {
		uint64_t record = record_bytes(m->unit, insn);
		bool each_row = ir_scans(insn) && insn->global->columns;

		cost.bytes = capped_product(record,
					    each_row ? insn->global->rows : 1);
		cost.burst = cost.bytes;
		m->largest = MAX(m->largest, record);
		m->burst = MAX(m->burst, cost.burst);
	}
	return cost;
}

static struct cost function_cost(struct measure *m,
				 const struct ir_function *function)
{
	struct cost *total = &m->costs[function->id];

	if (total->state == OPEN)
		return (struct cost){ .actions = UNBOUNDED,
				      .calls = UNBOUNDED };
	if (total->state == DONE)
		return *total;
	total->state = OPEN;
	ir_for_each_insn(insn, function) {
		struct cost cost = insn_cost(m, insn);

		total->bytes += capped_product(cost.bytes, trips(insn->loop));
		total->actions +=
			capped_product(cost.actions, trips(insn->loop));
		total->burst = MAX(total->burst, cost.burst);
		total->calls = MAX(total->calls, cost.calls);
	}
	total->state = DONE;
	return *total;
}

static struct measure new_measure(struct ir_unit *unit)
{
	return (struct measure){
		.unit = unit,
		.costs = arena_array(unit->arena, struct cost,
				     unit->functions.count),
	};
}

static uint64_t actions_allowed(const struct ir_unit *unit,
				const struct ir_function *handler)
{
	return (uint64_t)(unit->limits.maxaction ?: PROGRAM_DEFAULT_ACTIONS) *
	       (handler->role == IR_CONTROL ? SONDE_CONTROL_ACTIONS : 1);
}

static void measure_handler(struct measure *m, struct program *program,
			    const struct ir_function *handler, bool prints)
{
	struct cost cost = function_cost(m, handler);
	bool unbounded;

	program->nesting = MAX(program->nesting,
			       MIN(cost.calls, m->unit->limits.maxnesting));
	if (!handler->reports || !prints)
		return;
	/* With recursion, the sums miss the functions that were still open. */
	if (cost.calls >= UNBOUNDED) {
		cost.bytes = UNBOUNDED;
		cost.burst = m->burst;
	}
	unbounded = cost.bytes >= UNBOUNDED;
	/* Each burst costs a statement, and statements are limited. */
	if (cost.actions)
		cost.bytes =
			MIN(cost.bytes,
			    capped_product(cost.burst,
					   actions_allowed(m->unit, handler)));
	/* The default limit says nothing about how much a loop will print. */
	if (cost.actions && unbounded && !m->unit->limits.maxaction)
		cost.bytes =
			capped_product(cost.burst, MAX(m->unit->loop_records,
						       MIN_LOOP_RECORDS));
	program->report_bytes = MAX(program->report_bytes, cost.bytes);
}

void ir_measure(struct ir_unit *unit, struct program *program)
{
	struct ir_property prints = ir_find_property(unit, ir_prints);
	struct measure m = new_measure(unit);

	program->nesting = 1;
	vec_for_each(function, &unit->functions)
		function_cost(&m, *function);
	program->record_bytes = m.largest;
	vec_for_each(function, &unit->functions)
		if ((*function)->role != IR_CALLED)
			measure_handler(&m, program, *function,
					prints.functions[(*function)->id]);
}

/* Leaves one CHARGE in each basic block, or none at all. */
static void merge_charges(struct ir_function *function, bool needed)
{
	struct ir_insn *first = NULL;

	vec_for_each(place, &function->insns) {
		struct ir_insn *insn = *place;

		if (insn->label)
			first = NULL;
		if (insn->op != SONDE_OP_CHARGE)
			continue;
		if (first)
			first->n += insn->n;
		if (first || !needed)
			*place = NULL;
		else
			first = insn;
	}
	ir_compact(function);
}

static void need_charges(const struct ir_function *function, bool *needed)
{
	if (needed[function->id])
		return;
	needed[function->id] = true;
	ir_for_each_insn(insn, function)
		if (insn->op == SONDE_OP_CALL)
			need_charges(insn->callee, needed);
}

void ir_merge_charges(struct ir_unit *unit)
{
	bool *needed = arena_array(unit->arena, bool, unit->functions.count);
	struct measure m = new_measure(unit);

	vec_for_each(function, &unit->functions)
		if ((*function)->role != IR_CALLED &&
		    function_cost(&m, *function).actions >
			    actions_allowed(unit, *function))
			need_charges(*function, needed);
	vec_for_each(function, &unit->functions)
		merge_charges(*function, needed[(*function)->id]);
}
