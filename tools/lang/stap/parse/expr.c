// SPDX-License-Identifier: GPL-2.0
/* Parses SystemTap's expressions. */
#include <string.h>

#include "lang/stap/parse/parser.h"

enum level {
	LEVEL_ASSIGN,
	LEVEL_OR,
	LEVEL_AND,
	LEVEL_BIT_OR,
	LEVEL_BIT_XOR,
	LEVEL_BIT_AND,
	LEVEL_IN,
	LEVEL_COMPARE,
	LEVEL_SHIFT,
	LEVEL_CONCAT,
	LEVEL_SUM,
	LEVEL_PRODUCT,
};

static const struct infix {
	const char *text;
	enum level level;
	enum node_kind kind;
	unsigned int op;
} infixes[] = {
	{ "=", LEVEL_ASSIGN, NODE_ASSIGN, 0 },
	{ ".=", LEVEL_ASSIGN, NODE_APPEND, 0 },
	{ "<<<", LEVEL_ASSIGN, NODE_SAMPLE, 0 },
	{ "+=", LEVEL_ASSIGN, NODE_UPDATE, IR_ADD },
	{ "-=", LEVEL_ASSIGN, NODE_UPDATE, IR_SUB },
	{ "*=", LEVEL_ASSIGN, NODE_UPDATE, IR_MUL },
	{ "/=", LEVEL_ASSIGN, NODE_UPDATE, IR_DIV },
	{ "%=", LEVEL_ASSIGN, NODE_UPDATE, IR_MOD },
	{ "&=", LEVEL_ASSIGN, NODE_UPDATE, IR_AND },
	{ "|=", LEVEL_ASSIGN, NODE_UPDATE, IR_OR },
	{ "^=", LEVEL_ASSIGN, NODE_UPDATE, IR_XOR },
	{ "<<=", LEVEL_ASSIGN, NODE_UPDATE, IR_SHL },
	{ ">>=", LEVEL_ASSIGN, NODE_UPDATE, IR_SHR },
	{ "||", LEVEL_OR, NODE_OR, 0 },
	{ "&&", LEVEL_AND, NODE_AND, 0 },
	{ "|", LEVEL_BIT_OR, NODE_BINARY, IR_OR },
	{ "^", LEVEL_BIT_XOR, NODE_BINARY, IR_XOR },
	{ "&", LEVEL_BIT_AND, NODE_BINARY, IR_AND },
	{ "in", LEVEL_IN, NODE_IN, 0 },
	{ "==", LEVEL_COMPARE, NODE_COMPARE, IR_EQ },
	{ "!=", LEVEL_COMPARE, NODE_COMPARE, IR_NE },
	{ "<", LEVEL_COMPARE, NODE_COMPARE, IR_LT },
	{ "<=", LEVEL_COMPARE, NODE_COMPARE, IR_LE },
	{ ">", LEVEL_COMPARE, NODE_COMPARE, IR_GT },
	{ ">=", LEVEL_COMPARE, NODE_COMPARE, IR_GE },
	{ "=~", LEVEL_COMPARE, NODE_MATCH, IR_EQ },
	{ "!~", LEVEL_COMPARE, NODE_MATCH, IR_NE },
	{ "<<", LEVEL_SHIFT, NODE_BINARY, IR_SHL },
	{ ">>", LEVEL_SHIFT, NODE_BINARY, IR_SHR },
	{ ">>>", LEVEL_SHIFT, NODE_BINARY, IR_SHR_UNSIGNED },
	{ ".", LEVEL_CONCAT, NODE_CONCAT, 0 },
	{ "+", LEVEL_SUM, NODE_BINARY, IR_ADD },
	{ "-", LEVEL_SUM, NODE_BINARY, IR_SUB },
	{ "*", LEVEL_PRODUCT, NODE_BINARY, IR_MUL },
	{ "/", LEVEL_PRODUCT, NODE_BINARY, IR_DIV },
	{ "%", LEVEL_PRODUCT, NODE_BINARY, IR_MOD },
};

static const char *const extractors[] = {
	[SONDE_FIELD_COUNT] = "@count", [SONDE_FIELD_SUM] = "@sum",
	[SONDE_FIELD_MIN] = "@min",	[SONDE_FIELD_MAX] = "@max",
	[SONDE_FIELD_AVG] = "@avg",	[SONDE_FIELD_VARIANCE] = "@variance",
};

static struct node *number_node(struct parser *p, int64_t number)
{
	struct node *node = start_node(p, NODE_NUMBER);

	node->number = number;
	return node;
}

/* literal: ["-"] NUMBER | STRING... */
struct node *parse_literal(struct parser *p)
{
	struct node *node = start_node(p, NODE_NUMBER);
	struct buffer text = { 0 };
	bool negative;

	if (p->token->kind == TOKEN_STRING) {
		while (p->token->kind == TOKEN_STRING)
			buffer_puts(p->arena, &text, p->token++->text);
		if (text.length > MAX_STRING)
			fail(p->failure, node->at, NULL,
			     "a string can have %d bytes at most", MAX_STRING);
		node->kind = NODE_STRING;
		node->text = buffer_text(&text);
		return finish_node(p, node);
	}
	negative = consume(p, "-");
	if (p->token->kind != TOKEN_NUMBER)
		unexpected(p, "a number or a string");
	node->number = p->token++->number;
	if (negative)
		node->number = (int64_t)(0 - (uint64_t)node->number);
	return finish_node(p, node);
}

struct node *parse_constant(struct parser *p, enum node_kind kind)
{
	if (kind == NODE_STRING ?
		    p->token->kind != TOKEN_STRING :
		    p->token->kind != TOKEN_NUMBER && !peek(p, "-"))
		unexpected(p, kind == NODE_STRING ? "a string in quotes" :
						    "a plain number");
	return parse_literal(p);
}

static struct node *parse_any(struct parser *p, struct node *slice)
{
	struct node *node = start_node(p, NODE_ANY);

	p->token++;
	slice->sliced = true;
	return finish_node(p, node);
}

/* list: item {"," item} END	item: expression, or before a "]" also "*" */
static void parse_list(struct parser *p, struct node *node, const char *end)
{
	do
		vec_push(p->arena, &node->list,
			 *end == ']' && peek(p, "*") ? parse_any(p, node) :
						       parse_expression(p));
	while (consume(p, ","));
	if (!consume(p, end))
		unexpected(p, arena_printf(p->arena, "',' or '%s'", end));
}

struct node *parse_name(struct parser *p, const char *what)
{
	struct node *node = start_node(p, NODE_VARIABLE);

	node->text = expect_name(p, what)->text;
	return finish_node(p, node);
}

/* slice: NAME ["[" list] */
struct node *parse_slice(struct parser *p, const char *what)
{
	struct node *node = parse_name(p, what);

	if (consume(p, "["))
		parse_list(p, node, "]");
	return finish_node(p, node);
}

/* variable: slice, with no "*" */
static struct node *parse_variable(struct parser *p)
{
	struct node *node = parse_slice(p, "a variable");

	if (node->sliced)
		fail(p->failure, node->at, "loop over it with foreach",
		     "a slice is only for 'in', 'foreach' and 'delete'");
	return node;
}

/* call: NAME "(" (")" | list) */
static struct node *parse_call(struct parser *p)
{
	struct node *node = parse_name(p, "a function");

	node->kind = NODE_CALL;
	expect(p, "(");
	if (!consume(p, ")"))
		parse_list(p, node, ")");
	return finish_node(p, node);
}

/* Takes the "$" or "$$" off the end of @name, and records it in @node. */
static const char *strip_pretty(struct parser *p, struct node *node,
				const char *name)
{
	size_t length = strlen(name);

	for (; length && name[length - 1] == '$' && node->pretty < 2; length--)
		node->pretty++;
	return arena_strndup(p->arena, name, length);
}

/* accesses: {"->" NAME | "[" expression "]"} ["$" | "$$"] */
static struct node *parse_accesses(struct parser *p, struct node *node)
{
	for (;;) {
		struct node *access;

		if (!node->pretty && (peek(p, "$") || peek(p, "$$")))
			node->pretty = strlen(p->token++->text);
		if (node->pretty)
			return finish_node(p, node);
		if (consume(p, "[")) {
			access = parse_expression(p);
			expect(p, "]");
		} else if (consume(p, "->")) {
			if (p->token->kind != TOKEN_NAME &&
			    p->token->kind != TOKEN_KEYWORD)
				unexpected(p, "the name of a member");
			access = start_node(p, NODE_MEMBER);
			access->text = strip_pretty(p, node, p->token++->text);
			finish_node(p, access);
		} else {
			return finish_node(p, node);
		}
		vec_push(p->arena, &node->list, access);
	}
}

/* target: $NAME accesses */
static struct node *parse_target(struct parser *p)
{
	static const char *const special[] = { "name", "provider", "parms",
					       "vars", "return",   NULL };
	struct node *node = start_node(p, NODE_TARGET);

	node->text = strip_pretty(p, node, p->token->text + 1);
	if (*node->text == '$' && !word_among(node->text + 1, special))
		fail(p->failure, node->at,
		     "$$parms has the parameters; a function's local variables cannot be read",
		     "'$%s' is not supported", node->text);
	p->token++;
	if (*node->text == '$')
		return finish_node(p, node);
	return parse_accesses(p, node);
}

/* cast: "@cast" "(" expression "," STRING ["," STRING] ")" accesses */
static struct node *parse_cast(struct parser *p)
{
	struct node *node = start_node(p, NODE_CAST);

	p->token++;
	expect(p, "(");
	node->left = parse_expression(p);
	expect(p, ",");
	node->text = parse_constant(p, NODE_STRING)->text;
	if (consume(p, ","))
		node->module = parse_constant(p, NODE_STRING)->text;
	expect(p, ")");
	return parse_accesses(p, node);
}

/* var: "@var" "(" STRING ["," STRING] ")" accesses */
static struct node *parse_var(struct parser *p)
{
	struct node *node = start_node(p, NODE_TARGET);

	node->op = TARGET_BY_VAR;
	p->token++;
	expect(p, "(");
	node->text = parse_constant(p, NODE_STRING)->text;
	if (!*node->text || strchr("$@", *node->text))
		fail(p->failure, p->token[-1].at, NULL,
		     "expected \"NAME\" or \"NAME@FILE\"");
	if (consume(p, ","))
		node->module = parse_constant(p, NODE_STRING)->text;
	expect(p, ")");
	return parse_accesses(p, node);
}

/* enclosed: "(" expression ")" */
struct node *parse_enclosed(struct parser *p)
{
	struct node *node;

	expect(p, "(");
	node = parse_expression(p);
	expect(p, ")");
	return node;
}

/* wrapper: ("@defined" | "@entry") enclosed */
static struct node *parse_wrapper(struct parser *p)
{
	struct node *node =
		start_node(p, peek(p, "@entry") ? NODE_ENTRY : NODE_DEFINED);

	p->token++;
	node->left = parse_enclosed(p);
	return finish_node(p, node);
}

/* choice: "@choose_defined" "(" expression "," expression ")" */
static struct node *parse_choose_defined(struct parser *p)
{
	struct node *node = start_node(p, NODE_CHOICE);

	p->token++;
	expect(p, "(");
	node->left = parse_expression(p);
	node->cond = finish_node(p, extend_node(p, NODE_DEFINED, node->left));
	expect(p, ",");
	node->right = parse_expression(p);
	expect(p, ")");
	if (node->left->kind != NODE_TARGET && node->left->kind != NODE_CAST &&
	    node->left->kind != NODE_ENTRY)
		fail(p->failure, node->left->at, NULL,
		     "expected a $variable or a @cast()");
	if (node->left->size > MAX_CHOICE_NODES)
		fail(p->failure, node->left->at,
		     "put the pointer or index in a variable first",
		     "this is too complex for @choose_defined()");
	return finish_node(p, node);
}

int parse_extractor(struct parser *p)
{
	for (int i = 0; i < (int)ARRAY_SIZE(extractors); i++)
		if (consume(p, extractors[i]))
			return i;
	return -1;
}

/* histogram: ("@hist_log" | "@hist_linear") "(" variable {"," NUMBER} ")" */
struct node *parse_histogram(struct parser *p)
{
	struct node *node = start_node(p, NODE_HISTOGRAM);
	int numbers = peek(p, "@hist_linear") ? 3 : 0;

	p->token++;
	expect(p, "(");
	node->left = parse_variable(p);
	while (numbers--) {
		expect(p, ",");
		vec_push(p->arena, &node->list, parse_constant(p, NODE_NUMBER));
	}
	expect(p, ")");
	return finish_node(p, node);
}

/* bucket: histogram ["[" expression "]"] */
static struct node *parse_bucket(struct parser *p)
{
	struct node *node = parse_histogram(p);

	if (!consume(p, "["))
		return node;
	node = extend_node(p, NODE_BUCKET, node);
	node->right = parse_expression(p);
	expect(p, "]");
	return finish_node(p, node);
}

static const struct {
	const char *name;
	struct node *(*parse)(struct parser *p);
	const char *hint; /* if it is not supported */
} at_operators[] = {
	{ "@cast", parse_cast, NULL },
	{ "@choose_defined", parse_choose_defined, NULL },
	{ "@defined", parse_wrapper, NULL },
	{ "@entry", parse_wrapper, NULL },
	{ "@hist_linear", parse_bucket, NULL },
	{ "@hist_log", parse_bucket, NULL },
	{ "@const", parse_const, NULL },
	{ "@kderef", NULL, "use kernel_long() or a similar function" },
	{ "@kregister", NULL, "use register()" },
	{ "@perf", NULL, "get_cycles() reads the cycle counter" },
	{ "@probewrite", NULL, "have the probe set a flag" },
	{ "@uderef", NULL, "use user_long() or a similar function" },
	{ "@uregister", NULL, "use register()" },
	{ "@var", parse_var, NULL },
};

static struct node *parse_at_operator(struct parser *p)
{
	struct suggestion near = { .wanted = p->token->text };

	for (size_t i = 0; i < ARRAY_SIZE(at_operators); i++) {
		if (!peek(p, at_operators[i].name))
			suggest(&near, at_operators[i].name);
		else if (at_operators[i].parse)
			return at_operators[i].parse(p);
		else
			fail(p->failure, p->token->at, at_operators[i].hint,
			     "%s is not supported", near.wanted);
	}
	for (size_t i = 0; i < ARRAY_SIZE(extractors); i++)
		suggest(&near, extractors[i]);
	fail(p->failure, p->token->at, did_you_mean(p->arena, &near),
	     "unknown operator '%s'", near.wanted);
}

/* statistic: EXTRACTOR "(" variable ["," NUMBER] ")" */
static struct node *parse_statistic(struct parser *p)
{
	struct node *node = start_node(p, NODE_STAT);
	int field = parse_extractor(p);

	if (field < 0)
		return parse_at_operator(p);
	node->op = field;
	expect(p, "(");
	node->left = parse_variable(p);
	/* The number asks for more precision, but the variance is exact. */
	if (field == SONDE_FIELD_VARIANCE && consume(p, ","))
		parse_constant(p, NODE_NUMBER);
	expect(p, ")");
	return finish_node(p, node);
}

/* primary: literal | enclosed | target | statistic | call | variable */
static struct node *parse_primary(struct parser *p)
{
	const struct token *token = p->token;

	if (token->kind == TOKEN_NUMBER || token->kind == TOKEN_STRING)
		return parse_literal(p);
	if (peek(p, "("))
		return parse_enclosed(p);
	if (token->kind != TOKEN_NAME)
		unexpected(p, "an expression");
	if (*token->text == '$')
		return parse_target(p);
	if (*token->text == '@')
		return parse_statistic(p);
	if (token[1].kind == TOKEN_OPERATOR && *token[1].text == '(')
		return parse_call(p);
	return parse_variable(p);
}

static struct node *assignable(struct parser *p, struct node *node)
{
	if (node->kind == NODE_TARGET || node->kind == NODE_CAST)
		fail(p->failure, node->at,
		     "sonde only observes; copy the value to a variable of the script",
		     "writing to the kernel's variables is not supported");
	if (node->kind != NODE_VARIABLE)
		fail(p->failure, node->at, NULL,
		     "only a variable or an array element can be assigned to");
	return node;
}

/* postfix: primary ["->" NAME accesses] ["++" | "--"] */
static struct node *parse_postfix(struct parser *p)
{
	struct node *node = parse_primary(p);

	if (peek(p, "->"))
		node = parse_accesses(p, extend_node(p, NODE_CAST, node));
	/* In "f() ++x", a new statement starts. */
	if ((!peek(p, "++") && !peek(p, "--")) || node->kind == NODE_CALL ||
	    node->kind == NODE_NUMBER || node->kind == NODE_STRING)
		return node;
	node = extend_node(p, NODE_UPDATE, assignable(p, node));
	node->op = peek(p, "++") ? IR_ADD : IR_SUB;
	node->right = number_node(p, 1);
	node->postfix = true;
	p->token++;
	return finish_node(p, node);
}

static struct node *apply_prefix(struct parser *p, const char *prefix,
				 struct node *node, struct node *operand)
{
	node->left = operand;
	if (*prefix == '!') {
		node->kind = NODE_NOT;
	} else if (prefix[1]) {
		node->kind = NODE_UPDATE;
		node->op = *prefix == '+' ? IR_ADD : IR_SUB;
		node->left = assignable(p, operand);
		node->right = number_node(p, 1);
	} else if (*prefix == '&') {
		if (operand->kind != NODE_TARGET && operand->kind != NODE_CAST)
			fail(p->failure, operand->at, NULL,
			     "only part of a $variable or a @cast() has an address");
		operand->address = true;
		return operand;
	} else {
		node->op = *prefix == '~' ? IR_XOR : IR_MUL;
		node->right = number_node(p, *prefix == '+' ? 1 : -1);
	}
	return finish_node(p, node);
}

/* unary: {"!" | "~" | "-" | "+" | "&" | "++" | "--"} postfix */
static struct node *parse_unary(struct parser *p)
{
	static const char *const prefixes[] = { "!", "~",  "-",	 "+",
						"&", "++", "--", NULL };
	const char *prefix = p->token->text;
	struct node *node, *operand;

	if (peek(p, "-") && p->token[1].kind == TOKEN_NUMBER)
		return parse_literal(p);
	if (p->token->kind != TOKEN_OPERATOR || !word_among(prefix, prefixes))
		return parse_postfix(p);
	node = start_node(p, NODE_BINARY);
	p->token++;
	descend(p);
	operand = parse_unary(p);
	p->depth--;
	return apply_prefix(p, prefix, node, operand);
}

/* membership: ("[" list | expression) "in" NAME */
static struct node *parse_membership(struct parser *p, struct node *key)
{
	struct node *element = start_node(p, NODE_VARIABLE);

	if (key) {
		element->at = key->at;
		vec_push(p->arena, &element->list, key);
	} else {
		expect(p, "[");
		parse_list(p, element, "]");
	}
	expect(p, "in");
	element->text = expect_name(p, "an array")->text;
	return finish_node(p, extend_node(p, NODE_IN, finish_node(p, element)));
}

static const struct infix *peek_infix(const struct parser *p)
{
	if (p->token->kind != TOKEN_OPERATOR && p->token->kind != TOKEN_KEYWORD)
		return NULL;
	for (size_t i = 0; i < ARRAY_SIZE(infixes); i++)
		if (peek(p, infixes[i].text))
			return &infixes[i];
	return NULL;
}

/* binary: unary {INFIX unary}, of operators at @level and above */
static struct node *parse_binary(struct parser *p, unsigned int level)
{
	struct node *node = level <= LEVEL_IN && peek(p, "[") ?
				    parse_membership(p, NULL) :
				    parse_unary(p);

	for (;;) {
		const struct infix *infix = peek_infix(p);

		if (!infix || infix->level < level)
			return node;
		if (infix->kind == NODE_IN) {
			node = parse_membership(p, node);
			continue;
		}
		p->token++;
		node = extend_node(p, infix->kind, node);
		node->op = infix->op;
		node->right = parse_binary(p, infix->level + 1);
		finish_node(p, node);
	}
}

/* expression: binary ["?" expression ":" expression | ASSIGN expression] */
struct node *parse_expression(struct parser *p)
{
	const struct infix *infix;
	struct node *node;

	descend(p);
	node = parse_binary(p, LEVEL_OR);
	infix = peek_infix(p);
	if (consume(p, "?")) {
		node = extend_node(p, NODE_CHOICE, node);
		node->cond = node->left;
		node->left = parse_expression(p);
		expect(p, ":");
		node->right = parse_expression(p);
		finish_node(p, node);
	} else if (infix) {
		p->token++;
		node = extend_node(p, infix->kind, assignable(p, node));
		node->op = infix->op;
		node->right = parse_expression(p);
		finish_node(p, node);
	}
	p->depth--;
	return node;
}
