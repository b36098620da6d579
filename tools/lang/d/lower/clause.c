// SPDX-License-Identifier: GPL-2.0
/* Clauses and their statements. */
#include "lang/d/lower/action.h"

static void lower_statement(struct compiler *c, const struct stmt *stmt);

/* In a clause, dtrace makes each branch a clause with a line of its own. */
static void end_branch(struct compiler *c)
{
	if (!c->code.expansion.done)
		d_end_output(c);
}

static void lower_if(struct compiler *c, const struct stmt *stmt)
{
	struct ir_builder *b = d_builder(c);
	struct ir_label *otherwise = ir_new_label(b), *done = ir_new_label(b);

	end_branch(c);
	d_branch(c, stmt->expr, false, otherwise);
	lower_statement(c, stmt->body);
	end_branch(c);
	ir_jump(b, done);
	ir_place(b, otherwise);
	if (stmt->otherwise)
		lower_statement(c, stmt->otherwise);
	end_branch(c);
	ir_place(b, done);
}

static void lower_while(struct compiler *c, const struct stmt *stmt)
{
	struct ir_builder *b = d_builder(c);
	struct ir_label *again = ir_new_label(b), *done = ir_new_label(b);

	ir_place(b, again);
	d_branch(c, stmt->expr, false, done);
	lower_statement(c, stmt->body);
	ir_jump(b, again);
	ir_place(b, done);
}

static void lower_return(struct compiler *c, const struct stmt *stmt)
{
	struct expansion *function = &c->code.expansion;
	struct value value =
		d_value_as(c, stmt->expr, function->result.type, "the result");

	ir_move(d_builder(c), function->result.ir, value.ir);
	function->result.space = value.space;
	ir_jump(d_builder(c), function->done);
}

static void lower_local(struct compiler *c, const struct stmt *stmt)
{
	const struct ctype *type = d_resolve(c, stmt->local.type);
	struct value value = d_value_as(c, stmt->expr, type, stmt->local.name);

	d_add_local(c, stmt->local.name, d_new_local(c, value));
}

static bool is_known(struct compiler *c, const struct expr *e)
{
	struct code outer = d_begin_dry_run(c);
	struct value value = d_value(c, e);

	c->code = outer;
	return d_is_scalar(value.type) && d_is_constant(value);
}

/* In "OPTION ? printf(...) : 1;" a constant test compiles only the chosen arm. */
static void lower_expression(struct compiler *c, const struct expr *e)
{
	while (e->kind == EXPR_CHOICE && is_known(c, e->test))
		e = d_value(c, e->test).ir.number ? e->left : e->right;
	if (!d_lower_aggregation(c, e) && !d_lower_action(c, e))
		d_effect(c, e);
}

static void lower_statement(struct compiler *c, const struct stmt *stmt)
{
	if (!c->code.expansion.done && stmt->kind != STMT_BLOCK)
		d_rescue(c, stmt->at, ++c->code.actions);
	switch (stmt->kind) {
	case STMT_BLOCK:
		d_lower_statements(c, stmt->body);
		break;
	case STMT_IF:
		lower_if(c, stmt);
		break;
	case STMT_WHILE:
		lower_while(c, stmt);
		break;
	case STMT_RETURN:
		lower_return(c, stmt);
		break;
	case STMT_LOCAL:
		lower_local(c, stmt);
		break;
	default:
		lower_expression(c, stmt->expr);
	}
}

void d_lower_statements(struct compiler *c, const struct stmt *first)
{
	const struct local *locals = c->code.expansion.locals;

	for (const struct stmt *stmt = first; stmt; stmt = stmt->next)
		lower_statement(c, stmt);
	c->code.expansion.locals = locals;
}

static void start_clause(struct compiler *c, const struct enabling *enabling)
{
	struct ir_builder *b = d_builder(c);

	c->code.enabling = enabling;
	c->code.clause_end = ir_new_label(b);
	c->code.timestamp = ir_new_var(b, IR_ULONG);
	c->code.actions = 0;
	b->at = enabling->description->at;
}

static void lower_predicate(struct compiler *c, const struct expr *predicate)
{
	if (!predicate)
		return;
	d_rescue(c, predicate->at, 0);
	d_branch(c, predicate, false, c->code.clause_end);
}

static void lower_body(struct compiler *c, const struct stmt *body)
{
	if (!body)
		d_default_action(c);
	d_lower_statements(c, body);
	d_end_output(c);
}

void d_lower_clause(struct compiler *c, const struct enabling *enabling)
{
	start_clause(c, enabling);
	lower_predicate(c, enabling->clause->predicate);
	lower_body(c, enabling->clause->body);
	d_builder(c)->rescue = NULL;
	ir_place(d_builder(c), c->code.clause_end);
}

/*
 * A predicate may test a variable that only its own clause assigns to. But it
 * may also assign to one that the clause uses, so it is tried first.
 */
void d_check_clause(struct compiler *c, struct enabling *enabling)
{
	const struct clause *clause = enabling->clause;
	struct code outer = d_open_function(c, IR_HOT);
	bool body_first;
	struct enabling *checked = c->checked;
	struct handler handler = { .probes = enabling->probes };

	if (handler.probes.count) {
		handler.probe = handler.probes.items[0];
		handler.probe_site = handler.probe->sites.items;
		c->code.handler = &handler;
	}
	c->checked = enabling;
	start_clause(c, enabling);
	body_first = clause->predicate && !d_compiles(c, clause->predicate);
	if (body_first)
		lower_body(c, clause->body);
	lower_predicate(c, clause->predicate);
	if (!body_first)
		lower_body(c, clause->body);
	c->checked = checked;
	c->code = outer;
}
