// SPDX-License-Identifier: GPL-2.0
/*
 * The operator =~, and the state that it keeps for matched().
 *
 * The last match lives in two variables of the handler, so it takes no lock and
 * no hit sees another's. Functions that share it are therefore always inlined.
 * The library's own tests leave it alone.
 */
#include "lang/stap/regex/regex.h"

#include "lang/stap/lower/lower.h"

static struct ir_table *shared_table(struct compiler *c)
{
	struct ir_table *table = ir_named_table(c->unit, "=~");

	if (!table->count)
		vec_push(c->arena, table, ir_number(0));
	return table;
}

static struct regex *regex_of(struct compiler *c, const struct node *literal)
{
	struct regex *regex = map_get(&c->regexes, literal->text);

	if (regex)
		return regex;
	regex = arena_new(c->arena, struct regex);
	regex->unit = c->unit;
	regex->table = shared_table(c);
	regex->at = literal->at;
	regex_parse(regex, literal->text);
	regex->search = regex_automaton(regex, regex->root,
					REGEX_ANYWHERE | REGEX_FIRST);
	map_put(c->arena, &c->regexes, literal->text, regex);
	return regex;
}

static struct function *searcher(struct compiler *c)
{
	return library_function(c, "__regex_search", 3);
}

void check_pattern(struct compiler *c, const struct node *literal)
{
	if (literal->kind != NODE_STRING)
		fail(&c->failure, literal->at,
		     "pass it as an argument and write @1; isinstr() finds text that is computed",
		     "a regular expression must be in quotes");
	regex_of(c, literal);
	use_function(c, searcher(c));
}

static struct ir_value last_match(struct lowering *l, enum last_match part)
{
	if (!l->last_match[part].var)
		l->last_match[part] = ir_new_var(
			&l->b, part == LAST_TEXT ? IR_TEXT : IR_LONG);
	return l->last_match[part];
}

struct ir_value lower_match(struct lowering *l, const struct node *node)
{
	struct regex *regex = regex_of(l->c, node->right);
	/* Convert a stack to text once, and not again for each of its bytes. */
	struct ir_value text =
		concatenate(l, IR_VALUES(lower_value(l, node->left)));
	struct ir_value found = call_function(
		l, searcher(l->c),
		IR_VALUES(text, ir_number(regex->classes),
			  ir_number(*regex_entry(regex, regex->search + 1))));

	if (l->c->reads_matches && !in_library(node->at)) {
		regex->plan = regex->plan ?: regex_plan(regex);
		ir_move(&l->b, last_match(l, LAST_TEXT), text);
		ir_move(&l->b, last_match(l, LAST_PLAN),
			ir_binary(&l->b, IR_MUL, found,
				  ir_number(regex->plan)));
	}
	return ir_binary(&l->b, IR_XOR, found, ir_number(node->op == IR_NE));
}

struct ir_value lower_last_match(const struct intrinsic_call *call)
{
	return ir_copy(call->b, last_match(lowering_of(call), call->self->n));
}

struct ir_value lower_regex_entry(const struct intrinsic_call *call)
{
	return ir_lookup(call->b, shared_table(lowering_of(call)->c),
			 call->args.items[0]);
}
