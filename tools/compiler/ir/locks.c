// SPDX-License-Identifier: GPL-2.0
/*
 * Decides which locks each handler takes, and where.
 *
 * The module requires an array's lock for walking and clearing it, and for
 * reading per-CPU values. Apart from that each access is atomic by itself, so a
 * shared global is guarded by a lock only where a race could be observed:
 *
 *  - a transaction writes it: a handler that reads a guarded global, and then
 *    writes a shared one;
 *  - a handler walks or clears it;
 *  - a handler reads it jointly with another that its writer also writes.
 *
 * A handler that writes a guarded global takes its lock exclusively.
 * Transactions and joint readers take it shared. Begin and end handlers run
 * alone, so they are left out.
 */
#include <stdlib.h>
#include <string.h>

#include "compiler/ir/passes.h"

/* The steps charged for sorting and storing a usage. It bounds memory too. */
#define KEEP_STEPS 16

/* How code uses a global: an instruction's effects, and what a handler adds. */
enum use {
	USE_READ = SONDE_EFFECT_READS,
	USE_STORE = SONDE_EFFECT_STORES,
	USE_WRITE = SONDE_EFFECT_ADDS | SONDE_EFFECT_STORES,
	USE_WHOLE = SONDE_EFFECT_WHOLE,
	USE_READ_AGAIN = 1 << 28,
	USE_READ_THEN_WRITE = 1 << 29, /* of any contended global */
	USE_JOINTLY = 1 << 30,
};

/* How some code uses one global. */
struct usage {
	uint32_t global;
	uint32_t use;
};

/* In the order of the globals' ids. Most functions use few of them. */
struct usages {
	struct usage *items;
	size_t count;
};

struct transaction {
	const struct usages *uses;
	size_t reads; /* of guarded globals, with a write after them */
};

/* What is known of one global. */
struct state {
	bool changes; /* while probes fire */
	/* Mask of the columns with keys other than the thread id. */
	uint32_t other_keys;
	bool contended; /* shared, changing, and not private to each thread */
	bool guarded;
	bool numbered; /* it has been given a lock */
	unsigned int needs; /* how many reasons there are to guard it */
	VEC(struct transaction *) transactions; /* that begin by reading it */
	/* The handlers that write it, and other contended globals too. */
	VEC(const struct usages *) writers;

	/* Of the current function. */
	unsigned int use;
	unsigned int locked; /* the uses that must wait for the locks */
};

struct locking {
	struct ir_unit *unit;
	struct state *states; /* by global */
	struct usages *uses; /* by function, with those of callees */
	VEC(struct usage) found; /* in the current function */
	size_t reads; /* of contended globals, likewise */
	VEC(struct ir_function *) handlers;
	VEC(const struct usages *) former_transactions;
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
	return ir_opcodes[insn->op].effects &
	       (USE_READ | USE_WRITE | USE_WHOLE);
}

static bool is_tid(struct ir_value value)
{
	const struct ir_var *var = value.var;

	return var && var->writes == 1 && !var->read_unset && var->writer &&
	       var->writer->op == SONDE_OP_TID;
}

static void find_accesses(struct locking *l, struct ir_function *function,
			  bool *visited)
{
	if (visited[function->id])
		return;
	visited[function->id] = true;
	ir_for_each_insn(insn, function) {
		struct state *state;

		if (insn->op == SONDE_OP_CALL)
			find_accesses(l, insn->callee, visited);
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
		find_accesses(l, *handler, visited);
	for (size_t i = 0; i < l->unit->globals.count; i++) {
		const struct ir_global *global = l->unit->globals.items[i];
		struct state *state = &l->states[i];

		state->contended = state->changes && !global->independent &&
				   !is_percpu(global) &&
				   state->other_keys ==
					   (1U << global->columns) - 1;
	}
}

/* @own provides the storage for a single usage. */
static struct usages uses_of(const struct locking *l,
			     const struct ir_insn *insn, struct usage *own)
{
	if (insn->op == SONDE_OP_CALL) {
		ir_spend(l->unit, l->uses[insn->callee->id].count);
		return l->uses[insn->callee->id];
	}
	*own = (struct usage){ insn->global ? insn->global->id : 0,
			       use_of(insn) };
	return (struct usages){ own, insn->global != NULL };
}

static bool contends(const struct locking *l, const struct usage *usage,
		     unsigned int use)
{
	return usage->use & use && l->states[usage->global].contended;
}

static size_t count_contended(const struct locking *l, struct usages uses,
			      unsigned int use)
{
	size_t count = 0;

	vec_for_each(usage, &uses)
		count += contends(l, usage, use);
	return count;
}

static void collect_uses(struct locking *l, struct usages uses,
			 bool write_follows)
{
	vec_for_each(usage, &uses) {
		struct state *state = &l->states[usage->global];
		unsigned int use = usage->use;

		if (use & USE_READ && write_follows)
			use |= USE_READ_THEN_WRITE;
		if (use & state->use & USE_READ)
			use |= USE_READ_AGAIN;
		if (!state->use)
			vec_push(l->unit->arena, &l->found, *usage);
		state->use |= use;
	}
}

static int by_global(const void *left, const void *right)
{
	const struct usage *a = left, *b = right;

	return (int)a->global - (int)b->global;
}

/* Moves the usages found to @uses, and returns whether that changes them. */
static bool keep_uses(struct locking *l, struct usages *uses)
{
	size_t count = l->found.count, size = count * sizeof(struct usage);

	vec_for_each(usage, &l->found) {
		usage->use = l->states[usage->global].use;
		l->states[usage->global].use = 0;
	}
	l->found.count = 0;
	if (!count)
		return false;
	ir_spend(l->unit, count * KEEP_STEPS);
	qsort(l->found.items, count, sizeof(struct usage), by_global);
	if (count == uses->count && !memcmp(uses->items, l->found.items, size))
		return false;
	*uses = (struct usages){
		arena_copy(l->unit->arena, l->found.items, size), count
	};
	return true;
}

static bool summarize(struct locking *l, struct ir_function *function)
{
	bool *writes = arena_array(l->unit->arena, bool, function->insns.count);
	struct ir_insn **insns = function->insns.items;
	struct usage own;

	for (size_t i = 0; i < function->insns.count; i++)
		writes[i] = count_contended(l, uses_of(l, insns[i], &own),
					    USE_WRITE);
	writes = ir_spread(l->unit, function, writes, IR_SOMETIMES_AFTER);
	for (size_t i = 0; i < function->insns.count; i++)
		collect_uses(l, uses_of(l, insns[i], &own), writes[i]);
	return keep_uses(l, &l->uses[function->id]);
}

static void find_uses(struct locking *l)
{
	size_t count = l->unit->functions.count;
	bool again = true;

	l->uses = arena_array(l->unit->arena, struct usages, count);
	while (again) {
		again = false;
		for (size_t i = count; i--;)
			again |= summarize(l, l->unit->functions.items[i]);
	}
}

static void list_writer(struct locking *l, const struct usages *writer)
{
	if (count_contended(l, *writer, USE_WRITE) < 2)
		return;
	vec_for_each(usage, writer)
		if (contends(l, usage, USE_WRITE))
			vec_push(l->unit->arena,
				 &l->states[usage->global].writers, writer);
}

/* Whether @writer changes both @global and another that is read here. */
static bool writes_pair(const struct locking *l, const struct usages *writer,
			uint32_t global)
{
	vec_for_each(usage, writer) {
		ir_spend(l->unit, 1);
		if (usage->global != global && contends(l, usage, USE_WRITE) &&
		    l->states[usage->global].use & USE_READ)
			return true;
	}
	return false;
}

/* Whether a writer could run between @read and another read of @reader's. */
static bool is_joint(const struct locking *l, const struct usages *reader,
		     const struct usage *read)
{
	if (read->use & USE_READ_AGAIN &&
	    l->unit->globals.items[read->global]->columns)
		return true;
	/* The likeliest writer is the reader itself, on another CPU. */
	if (read->use & USE_WRITE && writes_pair(l, reader, read->global))
		return true;
	if (l->reads < 2)
		return false;
	vec_for_each(writer, &l->states[read->global].writers)
		if (writes_pair(l, *writer, read->global))
			return true;
	return false;
}

static void mark_joint_reads(struct locking *l, const struct usages *reader)
{
	l->reads = count_contended(l, *reader, USE_READ);
	vec_for_each(usage, reader)
		l->states[usage->global].use = usage->use;
	vec_for_each(usage, reader) {
		if (contends(l, usage, USE_READ) &&
		    is_joint(l, reader, usage)) {
			usage->use |= USE_JOINTLY;
			l->states[usage->global].needs++;
		}
	}
	vec_for_each(usage, reader)
		l->states[usage->global].use = 0;
}

static bool is_transaction(const struct locking *l, const struct usages *uses)
{
	vec_for_each(usage, uses)
		if (usage->use & USE_READ_THEN_WRITE &&
		    l->states[usage->global].guarded)
			return true;
	return false;
}

static void count_needs(struct locking *l, const struct usages *uses)
{
	struct arena *arena = l->unit->arena;
	struct transaction *t = arena_new(arena, struct transaction);

	t->uses = uses;
	vec_for_each(usage, uses) {
		if (!contends(l, usage, USE_READ_THEN_WRITE))
			continue;
		vec_push(arena, &l->states[usage->global].transactions, t);
		t->reads++;
	}
	vec_for_each(usage, uses)
		l->states[usage->global].needs +=
			!!(usage->use & USE_WHOLE) +
			(t->reads && usage->use & USE_WRITE);
}

static void drop_if_needless(struct locking *l, struct state *state)
{
	if (!state->guarded || state->needs)
		return;
	state->guarded = false;
	vec_for_each(t, &state->transactions)
		if (!--(*t)->reads)
			vec_push(l->unit->arena, &l->former_transactions,
				 (*t)->uses);
}

static void find_guarded(struct locking *l)
{
	vec_for_each(writer, &l->handlers)
		list_writer(l, &l->uses[(*writer)->id]);
	vec_for_each(reader, &l->handlers)
		mark_joint_reads(l, &l->uses[(*reader)->id]);
	vec_for_each(handler, &l->handlers)
		count_needs(l, &l->uses[(*handler)->id]);
	for (size_t g = 0; g < l->unit->globals.count; g++) {
		l->states[g].guarded = l->states[g].contended;
		drop_if_needless(l, &l->states[g]);
	}
	/* Dropping a guard can end a transaction, and make others needless. */
	while (l->former_transactions.count) {
		const struct usages *uses =
			l->former_transactions
				.items[--l->former_transactions.count];

		vec_for_each(usage, uses) {
			l->states[usage->global].needs -=
				!!(usage->use & USE_WRITE);
			drop_if_needless(l, &l->states[usage->global]);
		}
	}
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
};

static struct lock_set choose_locks(struct locking *l,
				    const struct usages *uses)
{
	bool transaction = is_transaction(l, uses);
	struct lock_set set = { 0 };

	vec_for_each(usage, uses) {
		struct state *state = &l->states[usage->global];
		unsigned int owned = USE_WHOLE;

		if (is_percpu(l->unit->globals.items[usage->global]))
			owned |= USE_READ | USE_STORE;
		if (state->guarded)
			owned |= USE_WRITE;
		state->locked = owned;
		if (state->guarded && (transaction || usage->use & USE_JOINTLY))
			state->locked |= USE_READ;
		if (usage->use & owned)
			set.own |= lock_bit(l, usage->global);
		else if (usage->use & state->locked)
			set.share |= lock_bit(l, usage->global);
	}
	return set;
}

static bool *mark_needs(struct locking *l, struct ir_function *handler)
{
	bool *needs = ir_mark(l->unit, handler, l->prints);
	bool *walk_ahead = ir_spread(l->unit, handler,
				     ir_mark(l->unit, handler, l->walks),
				     IR_SOMETIMES_AFTER);

	for (size_t i = 0; i < handler->insns.count; i++) {
		struct usage own;
		struct usages uses = uses_of(l, handler->insns.items[i], &own);

		/* A report's heading goes to the same ring as its rows. */
		needs[i] &= walk_ahead[i];
		for (size_t u = 0; u < uses.count; u++)
			if (uses.items[u].use &
			    l->states[uses.items[u].global].locked)
				needs[i] = true;
	}
	return needs;
}

static void lock_handler(struct locking *l, struct ir_function *handler)
{
	struct lock_set set = choose_locks(l, &l->uses[handler->id]);
	struct ir_function before = *handler;
	bool *needs, *held;

	if (!set.own && !set.share)
		return;
	handler->reports = l->walks.functions[handler->id] &&
			   l->prints.functions[handler->id];
	if (handler->reports)
		set.own |= 1ULL << SONDE_LOCK_REPORT;
	handler->locks = set.own | set.share;
	set.share &= ~set.own;
	needs = mark_needs(l, handler);
	held = ir_spread(l->unit, handler, needs, IR_ALWAYS_BEFORE);

	memset(&handler->insns, 0, sizeof(handler->insns));
	for (size_t i = 0; i < before.insns.count; i++) {
		struct ir_insn *insn = before.insns.items[i];
		struct ir_builder b = { l->unit, handler, insn->at, NULL,
					insn->loop };

		if (needs[i] && !held[i])
			ir_add(&b, SONDE_OP_LOCK,
			       IR_VALUES(ir_number((int64_t)set.share),
					 ir_number((int64_t)set.own)));
		vec_push(l->unit->arena, &handler->insns, insn);
	}
}

/*
 * Under a lock that hits take, per-CPU values are merged with interrupts off.
 * So the worker merges them in advance, to keep that short.
 */
static void request_premerges(struct locking *l, uint64_t hit_locks)
{
	vec_for_each(handler, &l->handlers) {
		if (!((*handler)->locks & hit_locks))
			continue;
		vec_for_each(usage, &l->uses[(*handler)->id]) {
			struct ir_global *global =
				l->unit->globals.items[usage->global];

			if (is_percpu(global) && global->columns &&
			    usage->use & (USE_READ | USE_STORE))
				global->flags |= SONDE_ARRAY_PREMERGE;
		}
	}
}

void ir_place_locks(struct ir_unit *unit, struct program *program)
{
	struct locking l = {
		.unit = unit,
		.states = arena_array(unit->arena, struct state,
				      unit->globals.count),
		.walks = ir_find_property(unit, ir_scans),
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
	vec_for_each(handler, &l.handlers) {
		lock_handler(&l, *handler);
		if (!(*handler)->timer_flags)
			program->hit_locks |= (*handler)->locks;
	}
	request_premerges(&l, program->hit_locks);
}
