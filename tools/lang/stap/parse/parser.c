// SPDX-License-Identifier: GPL-2.0
/* The parser's helpers: matching tokens, and making and walking nodes. */
#include "lang/stap/parse/parser.h"

#include <string.h>

bool peek(const struct parser *p, const char *text)
{
	return p->token->kind != TOKEN_STRING && *p->token->text == *text &&
	       !strcmp(p->token->text, text);
}

bool consume(struct parser *p, const char *text)
{
	if (!peek(p, text))
		return false;
	p->token++;
	return true;
}

void reject_invalid_token(struct parser *p)
{
	const struct token *token = p->token;

	if (token->kind != TOKEN_INVALID)
		return;
	if (peek(p, "%{"))
		fail(p->failure, token->at,
		     "@cast() and the kernel_*() functions read kernel data safely",
		     "embedded C is not supported");
	fail(p->failure, token->at,
	     "arguments follow the script, and count from 1",
	     "there is no argument %s: the script was given %zu", token->text,
	     p->options->args.count);
}

void unexpected(struct parser *p, const char *wanted)
{
	const struct token *token = p->token;

	reject_invalid_token(p);
	if (token->kind == TOKEN_END)
		fail(p->failure, token->at, NULL,
		     "expected %s, but the script ends here", wanted);
	if (token->kind == TOKEN_STRING)
		fail(p->failure, token->at, NULL, "expected %s, not a string",
		     wanted);
	fail(p->failure, token->at, NULL, "expected %s, not %s'%s'", wanted,
	     token->kind == TOKEN_KEYWORD ? "the keyword " : "", token->text);
}

void expect(struct parser *p, const char *text)
{
	if (!consume(p, text))
		unexpected(p, arena_printf(p->arena, "'%s'", text));
}

const struct token *expect_name(struct parser *p, const char *what)
{
	if (p->token->kind != TOKEN_NAME || strchr("$@", *p->token->text))
		unexpected(p, what);
	return p->token++;
}

static _Noreturn void too_deep(struct parser *p)
{
	fail(p->failure, p->token->at, "split it into several statements",
	     "this is nested more than %d deep", MAX_DEPTH);
}

void descend(struct parser *p)
{
	if (++p->depth > MAX_DEPTH)
		too_deep(p);
}

struct node *start_node(struct parser *p, enum node_kind kind)
{
	struct node *node = arena_new(p->arena, struct node);

	node->kind = kind;
	node->size = 1;
	node->at = p->token->at;
	return node;
}

struct node *extend_node(struct parser *p, enum node_kind kind,
			 struct node *left)
{
	struct node *node = start_node(p, kind);

	node->at = left->at;
	node->left = left;
	return node;
}

static void walk_parts(const struct node *node, node_visitor *visit,
		       void *context)
{
	node_walk(node->cond, visit, context);
	node_walk(node->left, visit, context);
	node_walk(node->right, visit, context);
	vec_for_each(item, &node->list)
		node_walk(*item, visit, context);
	node_walk(node->body, visit, context);
	node_walk(node->other, visit, context);
}

void node_walk(const struct node *node, node_visitor *visit, void *context)
{
	if (node && visit(node, context))
		walk_parts(node, visit, context);
}

void probe_walk(const struct probe *probe, node_visitor *visit, void *context)
{
	vec_for_each(point, &probe->points)
		node_walk(point->condition, visit, context);
	node_walk(probe->prologue, visit, context);
	node_walk(probe->epilogue, visit, context);
}

static bool inherit(const struct node *part, void *context)
{
	struct node *node = context;

	node->assigns |= part->assigns;
	node->size += part->size;
	if (node->height <= part->height)
		node->height = part->height + 1;
	return false;
}

struct node *finish_node(struct parser *p, struct node *node)
{
	node->at = position_span(node->at, p->token[-1].at);
	node->assigns = is_assignment(node);
	node->size =
		1 + (node->text ? strlen(node->text) / NODE_CHARACTERS : 0);
	walk_parts(node, inherit, node);
	if (node->height > MAX_DEPTH)
		too_deep(p);
	return node;
}
