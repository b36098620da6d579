// SPDX-License-Identifier: GPL-2.0
/* Parses SystemTap's statements. Each rule starts after its keyword. */
#include "lang/stap/parse/parser.h"

static struct node *parse_statement(struct parser *p);

/* if: "(" expression ")" statement ["else" statement] */
static void parse_if(struct parser *p, struct node *node)
{
	node->cond = parse_enclosed(p);
	node->body = parse_statement(p);
	if (consume(p, "else"))
		node->other = parse_statement(p);
}

static void parse_loop_body(struct parser *p, struct node *node)
{
	expect(p, ")");
	p->loops++;
	node->body = parse_statement(p);
	p->loops--;
}

/* while: "(" expression ")" statement */
static void parse_while(struct parser *p, struct node *node)
{
	expect(p, "(");
	node->cond = parse_expression(p);
	parse_loop_body(p, node);
}

/* for: "(" [expression] ";" [expression] ";" [expression] ")" statement */
static void parse_for(struct parser *p, struct node *node)
{
	expect(p, "(");
	if (!peek(p, ";"))
		node->left = parse_expression(p);
	expect(p, ";");
	if (!peek(p, ";"))
		node->cond = parse_expression(p);
	expect(p, ";");
	if (!peek(p, ")"))
		node->right = parse_expression(p);
	parse_loop_body(p, node);
}

/* order: ["+" | "-"] */
static bool parse_order(struct parser *p, struct node *node, unsigned int by)
{
	if (!peek(p, "+") && !peek(p, "-"))
		return false;
	if (node->op)
		fail(p->failure, p->token->at, "keep one '+' or '-'",
		     "a loop can be sorted in one way only");
	node->op = by | (peek(p, "-") ? SONDE_SORT_DESCENDING : 0);
	p->token++;
	return true;
}

/* keys: key | "[" key {"," key} "]"	key: NAME order */
static void parse_loop_keys(struct parser *p, struct node *node)
{
	bool several = consume(p, "[");

	do {
		unsigned int column = node->list.count % SONDE_MAX_KEYS;

		vec_push(p->arena, &node->list, parse_name(p, "a variable"));
		parse_order(p, node, SONDE_SORT_KEY(column));
	} while (several && consume(p, ","));
	if (several)
		expect(p, "]");
}

/* rows: histogram | slice [EXTRACTOR] order */
static void parse_loop_rows(struct parser *p, struct node *node)
{
	int field;

	if (peek(p, "@hist_log") || peek(p, "@hist_linear")) {
		node->left = parse_histogram(p);
		parse_order(p, node, SONDE_SORT_VALUE(0));
		return;
	}
	node->left = parse_slice(p, "an array");
	field = parse_extractor(p);
	if (field < 0)
		parse_order(p, node, SONDE_SORT_VALUE(0));
	else if (!parse_order(p, node, SONDE_SORT_VALUE(field)))
		unexpected(p, "'+' or '-'");
}

/* foreach: "(" [key "="] keys "in" rows ["limit" expression] ")" statement */
static void parse_foreach(struct parser *p, struct node *node)
{
	bool plain;

	expect(p, "(");
	plain = !peek(p, "[");
	parse_loop_keys(p, node);
	if (plain && consume(p, "=")) {
		node->right = node->list.items[--node->list.count];
		if (node->op)
			node->op ^= SONDE_SORT_KEY(0) ^ SONDE_SORT_VALUE(0);
		parse_loop_keys(p, node);
	}
	expect(p, "in");
	parse_loop_rows(p, node);
	if (consume(p, "limit"))
		node->cond = parse_expression(p);
	parse_loop_body(p, node);
}

/* try: block "catch" ["(" NAME ")"] block */
static void parse_try(struct parser *p, struct node *node)
{
	node->body = parse_block(p);
	expect(p, "catch");
	if (consume(p, "(")) {
		node->left = parse_name(p, "a variable");
		expect(p, ")");
	}
	node->other = parse_block(p);
}

/* delete: slice | "(" slice ")" */
static void parse_delete(struct parser *p, struct node *node)
{
	bool enclosed = consume(p, "(");

	node->left = parse_slice(p, "a variable");
	if (enclosed)
		expect(p, ")");
}

/* return: [expression] */
static void parse_return(struct parser *p, struct node *node)
{
	if (!p->function)
		fail(p->failure, node->at, "'next' leaves a probe's handler",
		     "'return' is only for functions");
	if (peek(p, ";") || peek(p, "}") || p->token->kind == TOKEN_KEYWORD)
		return;
	node->left = parse_expression(p);
	p->function->returns_value = true;
}

static void parse_next(struct parser *p, struct node *node)
{
	(void)node;
	if (p->function)
		p->function->calls_next = true;
}

static void parse_loop_exit(struct parser *p, struct node *node)
{
	if (!p->loops)
		fail(p->failure, node->at, NULL, "'%s' is not inside a loop",
		     p->token[-1].text);
}

static const struct {
	const char *keyword;
	enum node_kind kind;
	void (*parse)(struct parser *p, struct node *node);
} statements[] = {
	{ "break", NODE_BREAK, parse_loop_exit },
	{ "continue", NODE_CONTINUE, parse_loop_exit },
	{ "delete", NODE_DELETE, parse_delete },
	{ "for", NODE_LOOP, parse_for },
	{ "foreach", NODE_FOREACH, parse_foreach },
	{ "if", NODE_IF, parse_if },
	{ "next", NODE_NEXT, parse_next },
	{ "return", NODE_RETURN, parse_return },
	{ "try", NODE_TRY, parse_try },
	{ "while", NODE_LOOP, parse_while },
};

static void parse_keyword(struct parser *p, struct node *node)
{
	for (size_t i = 0; i < ARRAY_SIZE(statements); i++) {
		if (!consume(p, statements[i].keyword))
			continue;
		node->kind = statements[i].kind;
		statements[i].parse(p, node);
		return;
	}
	if (peek(p, "probe") || peek(p, "function") || peek(p, "global"))
		fail(p->failure, p->token->at, "is a '}' missing before it?",
		     "'%s' cannot be inside a block", p->token->text);
	unexpected(p, "a statement");
}

/* statement: ";" | (block | KEYWORD ... | expression) [";"] */
static struct node *parse_statement(struct parser *p)
{
	struct node *node = start_node(p, NODE_EVALUATE);

	if (consume(p, ";")) {
		node->kind = NODE_BLOCK;
		return node;
	}
	descend(p);
	if (peek(p, "{"))
		node = parse_block(p);
	else if (p->token->kind == TOKEN_KEYWORD)
		parse_keyword(p, node);
	else
		node->left = parse_expression(p);
	p->depth--;
	finish_node(p, node);
	consume(p, ";");
	return node;
}

/* block: "{" {statement} "}" */
struct node *parse_block(struct parser *p)
{
	struct node *node = start_node(p, NODE_BLOCK);

	expect(p, "{");
	while (!consume(p, "}")) {
		if (p->token->kind == TOKEN_END)
			fail(p->failure, node->at, "add a '}' at its end",
			     "this block is never closed");
		vec_push(p->arena, &node->list, parse_statement(p));
	}
	return finish_node(p, node);
}
