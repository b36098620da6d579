// SPDX-License-Identifier: GPL-2.0
/* Builds an NFA from a pattern's terms, then a DFA by subset construction. */
#include <string.h>

#include "base/map.h"
#include "compiler/ir/passes.h"
#include "lang/stap/regex/regex.h"

#define MAX_ENTRIES (1 << 17) /* for one pattern */
#define MAX_TABLE (SONDE_MAX_CONSTANTS / 2)
#define MAX_STEPS (1 << 25) /* for one pattern */
#define ACCEPT 0 /* the accepting node, which is made first */

/* An automaton starts from the near edge of the text, or towards the far one. */
enum edge {
	NEAR = 1,
	FAR = 2
};

/* Without @bytes it consumes nothing, and leads to both @next and @other. */
struct nfa_node {
	const bool *bytes;
	unsigned int edge; /* it can be passed only at this edge; or 0 */
	uint32_t next;
	uint32_t other;
};

struct state {
	int64_t code;
	const uint64_t *nodes; /* a set of bits */
};

struct builder {
	struct regex *regex;
	struct arena *arena;
	unsigned int mode;
	VEC(struct nfa_node) nodes;
	size_t words; /* in a set of nodes */
	uint64_t *reached;
	uint64_t *consuming; /* of those, the ones that consume a byte */
	VEC(uint32_t) stack;
	VEC(uint32_t) at_far_edge; /* the nodes that the far edge would add */
	/* The nodes of the state whose row is being filled. */
	VEC(struct nfa_node) active;
	struct map known; /* states, by their nodes and their bits */
	VEC(struct state *) states;
};

uint32_t regex_reserve(struct regex *regex, size_t count)
{
	struct ir_table *table = regex->table;
	size_t offset = table->count;

	regex->entries += count;
	if (regex->entries > MAX_ENTRIES)
		regex_too_large(regex);
	if (offset + count > MAX_TABLE)
		fail(regex->unit->failure, regex->at,
		     "split it into several scripts",
		     "the script's regular expressions are too large together");
	while (count--)
		vec_push(regex->unit->arena, table, ir_number(0));
	return offset;
}

static void spend(struct regex *regex, size_t steps)
{
	regex->steps += steps;
	if (regex->steps > MAX_STEPS)
		regex_too_large(regex);
	ir_spend(regex->unit, steps);
}

static bool same_class(const struct regex *regex, uint8_t x, uint8_t y)
{
	vec_for_each(set, &regex->sets)
		if ((*set)[x] != (*set)[y])
			return false;
	return true;
}

static void find_classes(struct regex *regex)
{
	regex->classes = regex_reserve(regex, REGEX_BYTES);
	for (int c = 0; c < REGEX_BYTES; c++) {
		uint32_t i = 0;

		while (i < regex->samples.count &&
		       !same_class(regex, c, regex->samples.items[i]))
			i++;
		if (i == regex->samples.count)
			vec_push(regex->unit->arena, &regex->samples, c);
		*regex_entry(regex, regex->classes + c) = i;
	}
	spend(regex, REGEX_BYTES * (regex->samples.count + regex->sets.count));
}

static uint32_t add_node(struct builder *b, const bool *bytes,
			 unsigned int edge, uint32_t next, uint32_t other)
{
	vec_push(b->arena, &b->nodes,
		 (struct nfa_node){ bytes, edge, next, other });
	return b->nodes.count - 1;
}

static uint32_t add_term(struct builder *b, const struct term *term,
			 uint32_t next);

static uint32_t add_repeat(struct builder *b, const struct term *term,
			   uint32_t next)
{
	uint32_t first = next;
	int needed = term->least;

	if (term->most == REGEX_UNBOUNDED) {
		uint32_t again = add_node(b, NULL, 0, next, next);

		first = add_term(b, term->left, again);
		b->nodes.items[again].other = first;
		if (!needed--)
			return again;
	}
	for (int i = term->least; i < term->most; i++)
		first = add_node(b, NULL, 0, add_term(b, term->left, first),
				 next);
	while (needed--)
		first = add_term(b, term->left, first);
	return first;
}

/* Returns the node from which @term leads to @next. */
static uint32_t add_term(struct builder *b, const struct term *term,
			 uint32_t next)
{
	bool backwards = b->mode & REGEX_BACKWARDS;
	uint32_t left;

	switch (term->kind) {
	case TERM_BYTE:
		return add_node(b, term->bytes, 0, next, next);
	case TERM_BEGIN:
	case TERM_END:
		return add_node(b, NULL,
				(term->kind == TERM_END) == backwards ? NEAR :
									FAR,
				next, next);
	case TERM_GROUP:
		return add_term(b, term->left, next);
	case TERM_SEQUENCE:
		if (backwards)
			return add_term(b, term->right,
					add_term(b, term->left, next));
		return add_term(b, term->left, add_term(b, term->right, next));
	case TERM_EITHER:
		left = add_term(b, term->left, next);
		return add_node(b, NULL, 0, left,
				add_term(b, term->right, next));
	case TERM_REPEAT:
		return add_repeat(b, term, next);
	default:
		return next;
	}
}

static bool has(const uint64_t *set, uint32_t i)
{
	return set[i / 64] >> i % 64 & 1;
}

static void put(uint64_t *set, uint32_t i)
{
	set[i / 64] |= 1ULL << i % 64;
}

static void push(struct builder *b, uint32_t node)
{
	if (has(b->reached, node))
		return;
	put(b->reached, node);
	vec_push(b->arena, &b->stack, node);
}

/* The epsilon closure of the pushed nodes, at these @edges of the text. */
static void follow_epsilons(struct builder *b, unsigned int edges)
{
	while (b->stack.count) {
		uint32_t i = b->stack.items[--b->stack.count];
		const struct nfa_node *node = &b->nodes.items[i];

		spend(b->regex, 1);
		if (node->bytes) {
			put(b->consuming, i);
		} else if (!(node->edge & ~edges)) {
			push(b, node->next);
			push(b, node->other);
		} else if (node->edge == FAR) {
			vec_push(b->arena, &b->at_far_edge, node->next);
		}
	}
}

static unsigned int acceptance(struct builder *b, unsigned int edges)
{
	if (has(b->reached, ACCEPT))
		return REGEX_ACCEPTS | REGEX_ACCEPTS_AT_EDGE;
	vec_for_each(next, &b->at_far_edge)
		push(b, *next);
	follow_epsilons(b, edges | FAR);
	return has(b->reached, ACCEPT) ? REGEX_ACCEPTS_AT_EDGE : 0;
}

/* Finds or makes the pushed nodes' state. Its key ends with its accept bits. */
static int64_t intern_state(struct builder *b, unsigned int edges)
{
	size_t size = b->words * sizeof(uint64_t);
	uint64_t key[b->words + 1], any = 0;
	struct state **state;

	follow_epsilons(b, edges);
	memcpy(key, b->consuming, size);
	key[b->words] = acceptance(b, edges);
	b->at_far_edge.count = 0;
	memset(b->reached, 0, size);
	memset(b->consuming, 0, size);
	if (b->mode & REGEX_FIRST && key[b->words] & REGEX_ACCEPTS)
		return (int64_t)key[b->words];
	for (size_t i = 0; i <= b->words; i++)
		any |= key[i];
	if (!any)
		return 0;
	state = (struct state **)map_slot(b->arena, &b->known, key,
					  sizeof(key));
	if (!*state) {
		uint64_t row = regex_reserve(b->regex, b->regex->samples.count);

		*state = arena_new(b->arena, struct state);
		(*state)->code = (int64_t)(row << 2 | key[b->words]);
		(*state)->nodes = arena_copy(b->arena, key, size);
		vec_push(b->arena, &b->states, *state);
	}
	return (*state)->code;
}

static void fill_row(struct builder *b, const struct state *state,
		     uint32_t first)
{
	struct regex *regex = b->regex;
	uint32_t offset = state->code >> 2;

	spend(regex, b->nodes.count);
	b->active.count = 0;
	for (uint32_t i = 0; i < b->nodes.count; i++)
		if (has(state->nodes, i))
			vec_push(b->arena, &b->active, b->nodes.items[i]);
	vec_for_each(byte, &regex->samples) {
		int64_t next;

		spend(regex, b->active.count + b->words);
		vec_for_each(node, &b->active)
			if (node->bytes[*byte])
				push(b, node->next);
		if (b->mode & REGEX_ANYWHERE)
			push(b, first);
		next = intern_state(b, 0);
		*regex_entry(regex, offset++) = next;
	}
}

uint32_t regex_automaton(struct regex *regex, const struct term *term,
			 unsigned int mode)
{
	struct builder b = { .regex = regex,
			     .arena = regex->unit->arena,
			     .mode = mode };
	uint32_t first, offset;

	if (!regex->classes)
		find_classes(regex);
	first = add_term(&b, term, add_node(&b, NULL, 0, ACCEPT, ACCEPT));
	spend(regex, b.nodes.count * sizeof(struct nfa_node));
	b.words = b.nodes.count / 64 + 1;
	b.reached = arena_array(b.arena, uint64_t, b.words);
	b.consuming = arena_array(b.arena, uint64_t, b.words);
	offset = regex_reserve(regex, 2);
	for (unsigned int edges = 0; edges <= NEAR; edges++) {
		int64_t state;

		push(&b, first);
		state = intern_state(&b, edges);
		*regex_entry(regex, offset + edges) = state;
	}
	for (size_t i = 0; i < b.states.count; i++)
		fill_row(&b, b.states.items[i], first);
	return offset;
}
