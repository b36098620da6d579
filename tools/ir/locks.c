// SPDX-License-Identifier: GPL-2.0
/*
 * Which handlers lock what, and where.
 *
 * The module wants an array's lock for walking and clearing it, and for any
 * look at per-CPU values. Beyond that each access is atomic by itself, so a
 * shared global is guarded only where a race could show:
 *
 *  - a transaction writes it: a handler that reads a guarded global, and then
 *    writes a shared one;
 *  - a handler walks or clears it;
 *  - a handler reads it together with something that its writer also writes.
 *
 * Whoever writes a guarded global owns its lock, and transactions and joint
 * readers share it. Begin and end handlers run alone, and do not count.
 */
#include <string.h>

#include "ir/passes.h"

enum use {
	USE_READ = 1,
	USE_READ_AGAIN = 2,
	USE_READ_THEN_WRITE = 4, /* of any contended global */
	USE_ADD = 8,
	USE_STORE = 16,
	USE_WHOLE = 32, /* walked or cleared */
	USE_JOINTLY = 64,
	USE_WRITE = USE_ADD | USE_STORE,
};

struct state {
	bool changes; /* while probes fire */
	uint32_t other_keys; /* the columns that hold more than tid() */
	bool contended; /* shared, changing, and not private to each thread */
	bool pinned; /* guarded, whatever the transactions do */
	bool guarded;
	bool numbered;
};

struct locking {
	struct ir_unit *unit;
	size_t count; /* of globals */
	struct state *states; /* by global */
	uint8_t **uses; /* by function and global, with those of callees */
	VEC(struct ir_function *) handlers;
	struct ir_property walks;
	struct ir_property prints;
	unsigned int next_lock;
};

static bool is_percpu(const struct ir_global *global)
{
	return global->flags & SONDE_ARRAY_PERCPU;
}

static unsigned int use_of(const struct ir_insn *insn)
{
	switch (insn->op) {
	case SONDE_OP_ARRAY_ADD:
		return USE_ADD;
	case SONDE_OP_ARRAY_SET:
	case SONDE_OP_ARRAY_DELETE:
		return USE_STORE;
	case SONDE_OP_ARRAY_CLEAR:
		return USE_STORE | USE_WHOLE;
	case SONDE_OP_WALK_START ... SONDE_OP_WALK_KEY:
		return USE_READ | USE_WHOLE;
	default:
		return USE_READ;
	}
}

static bool is_tid(struct ir_value value)
{
	const struct ir_var *var = value.var;

	return var && var->writes == 1 && !var->read_unset && var->writer &&
	       var->writer->op == SONDE_OP_TID;
}

static void survey(struct locking *l, struct ir_function *function,
		   bool *visited)
{
	if (visited[function->id])
		return;
	visited[function->id] = true;
	ir_for_each_insn(insn, function) {
		struct state *state;

		if (insn->op == SONDE_OP_CALL)
			survey(l, insn->callee, visited);
		if (!insn->global)
			continue;
		state = &l->states[insn->global->id];
		state->changes |= ir_writes_global(insn);
		for (unsigned int i = 0; i < insn->global->columns; i++)
			if (use_of(insn) & USE_WHOLE ||
			    !is_tid(insn->args.items[i]))
				state->other_keys |= 1U << i;
	}
}

static void find_contended(struct locking *l)
{
	bool *visited =
		arena_array(l->unit->arena, bool, l->unit->functions.count);

	vec_for_each(handler, &l->handlers)
		survey(l, *handler, visited);
	for (size_t i = 0; i < l->count; i++) {
		const struct ir_global *global = l->unit->globals.items[i];
		struct state *state = &l->states[i];

		state->contended = state->changes && !is_percpu(global) &&
				   state->other_keys ==
					   (1U << global->columns) - 1;
	}
}

static unsigned int use_by(const struct locking *l, const struct ir_insn *insn,
			   size_t global)
{
	if (insn->op == SONDE_OP_CALL)
		return l->uses[insn->callee->id][global];
	return insn->global && insn->global->id == global ? use_of(insn) : 0;
}

/* The globals that @insn can touch are those from *@first to the result. */
static size_t span_of(const struct locking *l, const struct ir_insn *insn,
		      size_t *first)
{
	*first = insn->global ? insn->global->id : 0;
	if (insn->op == SONDE_OP_CALL)
		return l->count;
	return insn->global ? *first + 1 : 0;
}

static bool writes_contended(const struct locking *l,
			     const struct ir_insn *insn)
{
	for (size_t g, end = span_of(l, insn, &g); g < end; g++)
		if (l->states[g].contended && use_by(l, insn, g) & USE_WRITE)
			return true;
	return false;
}

static bool summarize(struct locking *l, struct ir_function *function)
{
	struct arena *arena = l->unit->arena;
	bool *writes = arena_array(arena, bool, function->insns.count);
	uint8_t *uses = arena_alloc(arena, l->count);
	bool changed;

	for (size_t i = 0; i < function->insns.count; i++)
		writes[i] = writes_contended(l, function->insns.items[i]);
	writes = ir_spread(l->unit, function, writes, IR_SOMETIMES_AFTER);
	for (size_t i = 0; i < function->insns.count; i++) {
		const struct ir_insn *insn = function->insns.items[i];

		for (size_t g, end = span_of(l, insn, &g); g < end; g++) {
			unsigned int use = use_by(l, insn, g);

			if (use & USE_READ && writes[i])
				use |= USE_READ_THEN_WRITE;
			if (use & uses[g] & USE_READ)
				use |= USE_READ_AGAIN;
			uses[g] |= use;
		}
	}
	changed = memcmp(uses, l->uses[function->id], l->count) != 0;
	l->uses[function->id] = uses;
	return changed;
}

static void find_uses(struct locking *l)
{
	size_t count = l->unit->functions.count;
	bool again = true;

	l->uses = arena_array(l->unit->arena, uint8_t *, count);
	for (size_t i = 0; i < count; i++)
		l->uses[i] = arena_alloc(l->unit->arena, l->count);
	while (again) {
		again = false;
		for (size_t i = count; i--;)
			again |= summarize(l, l->unit->functions.items[i]);
	}
}

/* How many separate looks @reader takes at what @writer changes in @g. */
static unsigned int looks(const struct locking *l, const uint8_t *reader,
			  const uint8_t *writer, size_t g)
{
	if (!l->states[g].contended || !(reader[g] & USE_READ) ||
	    !(writer[g] & USE_WRITE))
		return 0;
	return 1 + (reader[g] & USE_READ_AGAIN &&
		    l->unit->globals.items[g]->columns);
}

static void pin_joint_reads(struct locking *l, uint8_t *reader,
			    const uint8_t *writer)
{
	unsigned int total = 0;

	for (size_t g = 0; g < l->count; g++)
		total += looks(l, reader, writer, g);
	for (size_t g = 0; total > 1 && g < l->count; g++) {
		if (looks(l, reader, writer, g)) {
			reader[g] |= USE_JOINTLY;
			l->states[g].pinned = true;
		}
	}
}

static bool is_transaction(const struct locking *l, const uint8_t *uses)
{
	for (size_t g = 0; g < l->count; g++)
		if (uses[g] & USE_READ_THEN_WRITE && l->states[g].guarded)
			return true;
	return false;
}

/* Returns whether any guard turned out to be needless. */
static bool drop_guards(struct locking *l)
{
	bool *needed = arena_array(l->unit->arena, bool, l->count);
	bool dropped = false;

	vec_for_each(handler, &l->handlers) {
		const uint8_t *uses = l->uses[(*handler)->id];
		unsigned int telling = USE_WHOLE;

		if (is_transaction(l, uses))
			telling |= USE_WRITE;
		for (size_t g = 0; g < l->count; g++)
			needed[g] |= (uses[g] & telling) != 0;
	}
	for (size_t g = 0; g < l->count; g++) {
		struct state *state = &l->states[g];

		if (state->guarded && !needed[g] && !state->pinned) {
			state->guarded = false;
			dropped = true;
		}
	}
	return dropped;
}

static void find_guarded(struct locking *l)
{
	vec_for_each(reader, &l->handlers)
		vec_for_each(writer, &l->handlers)
			pin_joint_reads(l, l->uses[(*reader)->id],
					l->uses[(*writer)->id]);
	for (size_t g = 0; g < l->count; g++)
		l->states[g].guarded = l->states[g].contended;
	while (drop_guards(l))
		;
}

static uint64_t lock_bit(struct locking *l, size_t g)
{
	struct ir_global *global = l->unit->globals.items[g];

	if (!l->states[g].numbered)
		global->lock = l->next_lock++ % SONDE_LOCK_REPORT;
	l->states[g].numbered = true;
	return 1ULL << global->lock;
}

struct lock_set {
	uint64_t share;
	uint64_t own;
	uint8_t *before; /* by global: the uses that must wait for the locks */
};

static struct lock_set choose_locks(struct locking *l, const uint8_t *uses)
{
	struct lock_set set = { 0, 0, arena_alloc(l->unit->arena, l->count) };
	bool transaction = is_transaction(l, uses);

	for (size_t g = 0; g < l->count; g++) {
		bool guarded = l->states[g].guarded;
		unsigned int owned = USE_WHOLE;

		if (is_percpu(l->unit->globals.items[g]))
			owned |= USE_READ | USE_STORE;
		if (guarded)
			owned |= USE_WRITE;
		set.before[g] = owned;
		if (guarded && (transaction || uses[g] & USE_JOINTLY))
			set.before[g] |= USE_READ;
		if (uses[g] & owned)
			set.own |= lock_bit(l, g);
		else if (uses[g] & set.before[g])
			set.share |= lock_bit(l, g);
	}
	return set;
}

static bool *mark_needs(struct locking *l, struct ir_function *handler,
			const struct lock_set *set)
{
	bool *needs = ir_mark(l->unit, handler, l->prints);
	bool *walk_ahead = ir_spread(l->unit, handler,
				     ir_mark(l->unit, handler, l->walks),
				     IR_SOMETIMES_AFTER);

	for (size_t i = 0; i < handler->insns.count; i++) {
		const struct ir_insn *insn = handler->insns.items[i];

		/* A report's heading goes to the same ring as its rows. */
		needs[i] &= walk_ahead[i];
		for (size_t g, end = span_of(l, insn, &g); g < end; g++)
			needs[i] |= (use_by(l, insn, g) & set->before[g]) != 0;
	}
	return needs;
}

static void lock_handler(struct locking *l, struct ir_function *handler)
{
	struct lock_set set = choose_locks(l, l->uses[handler->id]);
	struct ir_function before = *handler;
	bool *needs, *held;

	if (!set.own && !set.share)
		return;
	handler->reports = l->walks.functions[handler->id] &&
			   l->prints.functions[handler->id];
	if (handler->reports)
		set.own |= 1ULL << SONDE_LOCK_REPORT;
	needs = mark_needs(l, handler, &set);
	held = ir_spread(l->unit, handler, needs, IR_ALWAYS_BEFORE);

	memset(&handler->insns, 0, sizeof(handler->insns));
	for (size_t i = 0; i < before.insns.count; i++) {
		struct ir_insn *insn = before.insns.items[i];
		struct ir_builder b = { l->unit, handler, insn->at, NULL,
					insn->loop };

		if (needs[i] && !held[i])
			ir_add(&b, SONDE_OP_LOCK,
			       IR_VALUES(ir_number((int64_t)(set.share &
							     ~set.own)),
					 ir_number((int64_t)set.own)));
		vec_push(l->unit->arena, &handler->insns, insn);
	}
}

void ir_place_locks(struct ir_unit *unit)
{
	struct locking l = {
		.unit = unit,
		.count = unit->globals.count,
		.states = arena_array(unit->arena, struct state,
				      unit->globals.count),
		.walks = ir_find_property(unit, ir_starts_walk),
		.prints = ir_find_property(unit, ir_prints),
	};

	vec_for_each(function, &unit->functions) {
		if ((*function)->role == IR_CONTROL)
			(*function)->reports = true;
		else if ((*function)->role != IR_CALLED)
			vec_push(unit->arena, &l.handlers, *function);
	}
	find_contended(&l);
	find_uses(&l);
	find_guarded(&l);
	vec_for_each(handler, &l.handlers)
		lock_handler(&l, *handler);
}
