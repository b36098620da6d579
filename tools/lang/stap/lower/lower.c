// SPDX-License-Identifier: GPL-2.0
/* Handlers and functions, and the choice between calling and inlining. */
#include "lang/stap/lower/lower.h"

/* A function with one caller is inlined up to this many AST nodes. */
#define SINGLE_CALL_WEIGHT 600
/* The module takes about 3,000 bytecode instructions in one function. */
#define LARGE_FUNCTION_INSNS 1200
#define TINY_WEIGHT 16
#define MAX_INLINE_DEPTH 16

struct position set_position(struct lowering *l, struct position at)
{
	struct position before = l->b.at;

	/* A fault inside the library is shown at the script's call. */
	if (!in_library(at) || !before.source || in_library(before))
		l->b.at = at;
	return before;
}

static struct ir_type result_type(struct function *function)
{
	if (!function->returns_value)
		return (struct ir_type){ .kind = IR_VOID };
	return ir_type_of(&function->result);
}

static struct frame new_frame(struct lowering *l, struct scope *scope,
			      struct function *function)
{
	struct frame frame = {
		.scope = scope,
		.locals = arena_array(l->c->arena, struct ir_value,
				      scope->variables.count),
		.done = ir_new_label(&l->b),
		.function = function,
		.depth = l->frame ? l->frame->depth + 1 : 0,
	};

	vec_for_each(local, &scope->variables)
		frame.locals[(*local)->index] =
			ir_new_var(&l->b, ir_type_of(&(*local)->type));
	if (function && l->frame)
		frame.height = l->frame->height + function->decl->body->height;
	if (function && function->returns_value)
		frame.result = ir_new_var(&l->b, result_type(function));
	return frame;
}

/* The next overload gets the arguments as they came, and is outside any 'try'. */
static void lower_overloaded(struct lowering *l, struct frame *frame)
{
	const struct function *function = frame->function;
	size_t count = function->decl->params.count;
	struct ir_value *args =
		arena_array(l->c->arena, struct ir_value, count);
	struct ir_value result;

	for (size_t i = 0; i < count; i++)
		args[i] = ir_copy(&l->b, frame->locals[i]);
	frame->on_next = ir_new_label(&l->b);
	lower_statement(l, function->decl->body);
	ir_jump(&l->b, frame->done);
	ir_place(&l->b, frame->on_next);
	if (!function->next) {
		ir_add(&l->b, SONDE_OP_FAIL,
		       IR_VALUES(ir_text("all functions exhausted")));
		return;
	}
	result = call_function(l, function->next,
			       (struct ir_values){ args, count });
	if (function->returns_value)
		ir_move(&l->b, frame->result, result);
}

static void lower_body(struct lowering *l, struct frame *frame)
{
	struct frame *caller = l->frame;

	l->frame = frame;
	if (frame->function->decl->calls_next)
		lower_overloaded(l, frame);
	else
		lower_statement(l, frame->function->decl->body);
	ir_place(&l->b, frame->done);
	l->frame = caller;
}

static struct ir_value inline_call(struct lowering *l,
				   struct function *function,
				   struct ir_values args)
{
	struct frame frame = new_frame(l, &function->scope, function);

	/* In a loop, the last call's values are still there. */
	vec_for_each(local, &function->scope.variables) {
		struct ir_value *value = &frame.locals[(*local)->index];

		if ((*local)->index >= args.count)
			ir_move(&l->b, *value, ir_zero(value->type));
		else if ((*local)->written)
			ir_move(&l->b, *value, args.items[(*local)->index]);
		else
			*value = args.items[(*local)->index];
	}
	if (frame.result.var)
		ir_move(&l->b, frame.result, ir_zero(frame.result.type));
	lower_body(l, &frame);
	return frame.result;
}

static bool should_inline(const struct lowering *l,
			  const struct function *function)
{
	bool can = !function->recursive && l->frame->depth < MAX_INLINE_DEPTH &&
		   l->frame->height + function->decl->body->height <= MAX_DEPTH;
	bool must = function->shares_match && l->c->reads_matches;

	if (must && !can)
		fail(&l->c->failure, l->b.at,
		     "do the matching in the probe, or use a loop",
		     "in a script that uses matched() or its like, a function that matches cannot be recursive or nested this deep");
	if (must || !can)
		return can;
	if (l->b.function->insns.count > LARGE_FUNCTION_INSNS)
		return function->weight <= TINY_WEIGHT;
	return is_small(function) ||
	       (function->calls == 1 && function->weight <= SINGLE_CALL_WEIGHT);
}

struct ir_value call_function(struct lowering *l, struct function *function,
			      struct ir_values args)
{
	struct ir_insn *call;

	summarize(l->c, function);
	if (should_inline(l, function))
		return inline_call(l, function, args);
	if (!function->code) {
		function->code = ir_new_function(l->b.unit, IR_CALLED,
						 function->decl->result.at);
		vec_push(l->c->arena, &l->c->called, function);
	}
	call = ir_add(&l->b, SONDE_OP_CALL, args);
	call->callee = function->code;
	return ir_result(&l->b, call, result_type(function));
}

struct ir_value call_library(struct lowering *l, const char *name,
			     struct ir_values args)
{
	return call_function(l, library_function(l->c, name, args.count), args);
}

static void lower_function(struct compiler *c, struct function *function)
{
	struct ir_function *code = function->code;
	struct lowering l = { .c = c,
			      .b = { c->unit, code, code->at, NULL, NULL } };
	struct frame frame = new_frame(&l, &function->scope, function);

	code->result = frame.result.var;
	for (size_t i = 0; i < function->decl->params.count; i++)
		vec_push(c->arena, &code->params, frame.locals[i].var);
	lower_body(&l, &frame);
	ir_return(&l.b);
}

/* Lowering one can add more to the list. */
void lower_functions(struct compiler *c)
{
	while (c->lowered_functions < c->called.count)
		lower_function(c, c->called.items[c->lowered_functions++]);
}

/* Preset variables are loaded lazily, since most hits leave by an early 'next'. */
static void lower_block(struct lowering *l, const struct link *link,
			const struct node *block)
{
	if (!block)
		return;
	l->frame->in_alias = link->outer;
	vec_for_each(statement, &block->list) {
		lower_presets(l, *statement);
		lower_statement(l, *statement);
	}
}

static void lower_links(struct lowering *l, const struct link *link)
{
	if (!link)
		return;
	lower_block(l, link, link->probe->prologue);
	lower_links(l, link->outer);
	lower_block(l, link, link->probe->epilogue);
}

static void lower_probe(struct lowering *l, const struct match *match)
{
	lower_entry_restore(l);
	for (const struct link *link = match->link; link; link = link->outer) {
		const struct node *condition = link->point->condition;

		lower_presets(l, condition);
		if (condition)
			lower_branch(l, condition, false, l->frame->done);
	}
	lower_links(l, match->link);
}

struct ir_function *lower_handler(struct compiler *c, struct handler *handler)
{
	const struct match *match = handler->match;
	struct ir_function *code = ir_new_function(
		c->unit, ir_role_of(handler->site->desc.kind), match->at);
	struct lowering l = {
		.c = c,
		.b = { c->unit, code, match->at, NULL, NULL },
		.handler = handler,
	};
	struct frame frame = new_frame(&l, &handler->scope, NULL);

	l.frame = &frame;
	lower_site_filter(&l, frame.done);
	if (handler->saves_entry)
		lower_entry_save(&l);
	else
		lower_probe(&l, match);
	ir_place(&l.b, frame.done);
	if (handler->match->timing.oneshot)
		ir_add(&l.b, SONDE_OP_EXIT, IR_VALUES(ir_number(0)));
	ir_return(&l.b);
	return code;
}
