// SPDX-License-Identifier: GPL-2.0
/* Parses SystemTap's declarations and probe points. */
#include "lang/stap/parse/parser.h"

static bool peek_word(const struct parser *p)
{
	return p->token->kind == TOKEN_NAME ||
	       p->token->kind == TOKEN_KEYWORD || peek(p, "*");
}

/* part: (NAME | "*")... ["(" literal ")"] */
static void parse_part(struct parser *p, struct probe_point *point)
{
	struct point_part part = { 0 };
	struct position at = p->token->at;
	struct buffer name = { 0 };

	if (!peek_word(p))
		unexpected(p, "a probe point");
	do
		buffer_puts(p->arena, &name, p->token++->text);
	while (p->token->adjacent &&
	       (peek_word(p) || p->token->kind == TOKEN_NUMBER));
	if (name.length > MAX_WORD)
		fail(p->failure, at, NULL,
		     "a part of a probe point can have %d characters at most",
		     MAX_WORD);
	part.name = buffer_text(&name);
	if (consume(p, "(")) {
		const struct node *literal = parse_literal(p);

		part.argument = literal->text ? POINT_STRING : POINT_NUMBER;
		part.string = literal->text;
		part.number = literal->number;
		expect(p, ")");
	}
	vec_push(p->arena, &point->parts, part);
	vec_push(p->arena, &point->positions,
		 position_span(at, p->token[-1].at));
}

static void count_copy(struct parser *p, const struct probe_point *point)
{
	p->copied += point->parts.count;
	if (p->copied > MAX_BRACE_PARTS)
		fail(p->failure, p->token[-1].at, "use wildcards",
		     "the script's braces make more than %d parts of probe points",
		     MAX_BRACE_PARTS);
}

static void append_parts(struct parser *p, struct probe_point *to,
			 const struct probe_point *from)
{
	vec_for_each(part, &from->parts)
		vec_push(p->arena, &to->parts, *part);
	vec_for_each(position, &from->positions)
		vec_push(p->arena, &to->positions, *position);
	to->optional |= from->optional;
	to->sufficient |= from->sufficient;
	if (to->parts.count > MAX_PARTS)
		fail(p->failure, p->token[-1].at, NULL,
		     "a probe point can have %d parts at most", MAX_PARTS);
}

/* Each of @heads, followed by each of @tails. */
static struct point_list combine(struct parser *p, struct point_list heads,
				 struct point_list tails)
{
	struct point_list all = { 0 };

	if (heads.count == 1 && tails.count == 1) {
		append_parts(p, heads.items, tails.items);
		return heads;
	}
	if (heads.count * tails.count > MAX_BRACE_POINTS)
		fail(p->failure, p->token[-1].at, "use a wildcard",
		     "these braces make more than %d probe points",
		     MAX_BRACE_POINTS);
	vec_for_each(head, &heads) {
		vec_for_each(tail, &tails) {
			struct probe_point *point = vec_add(p->arena, &all);

			append_parts(p, point, head);
			append_parts(p, point, tail);
			count_copy(p, point);
		}
	}
	return all;
}

static struct point_list parse_path(struct parser *p);

/* marked: path ["?" | "!"] */
static struct point_list parse_marked(struct parser *p)
{
	struct position at = p->token->at;
	struct point_list paths = parse_path(p);
	bool sufficient, optional;

	at = position_span(at, p->token[-1].at);
	sufficient = consume(p, "!");
	optional = sufficient || consume(p, "?");
	vec_for_each(path, &paths) {
		path->at = at;
		path->optional |= optional;
		path->sufficient |= sufficient;
	}
	return paths;
}

/* step: part | "{" marked {"," marked} "}" */
static struct point_list parse_step(struct parser *p)
{
	struct point_list choices = { 0 };

	if (!consume(p, "{")) {
		parse_part(p, vec_add(p->arena, &choices));
		return choices;
	}
	descend(p);
	do {
		struct point_list paths = parse_marked(p);

		vec_for_each(path, &paths) {
			count_copy(p, path);
			vec_push(p->arena, &choices, *path);
		}
	} while (consume(p, ","));
	p->depth--;
	expect(p, "}");
	return choices;
}

/* path: step {"." step} */
static struct point_list parse_path(struct parser *p)
{
	struct point_list paths = parse_step(p);

	while (consume(p, "."))
		paths = combine(p, paths, parse_step(p));
	return paths;
}

/* points: point {"," point}	point: marked ["if" "(" expression ")"] */
static struct point_list parse_points(struct parser *p)
{
	struct point_list points = { 0 };

	do {
		struct point_list paths = parse_marked(p);
		struct node *condition = consume(p, "if") ? parse_enclosed(p) :
							    NULL;

		vec_for_each(path, &paths) {
			path->condition = condition;
			vec_push(p->arena, &points, *path);
		}
	} while (consume(p, ","));
	return points;
}

/* probe: "probe" [points ("=" | "+=")] points block ["," block] */
static void parse_probe(struct parser *p, struct script *script)
{
	struct probe probe = { .at = p->token[-1].at };
	bool epilogue;

	probe.points = parse_points(p);
	epilogue = consume(p, "+=");
	if (!epilogue && !consume(p, "=")) {
		probe.prologue = parse_block(p);
		vec_push(p->arena, &script->probes, probe);
		return;
	}
	probe.names = probe.points;
	p->aliases += probe.names.count;
	if (p->aliases > MAX_ALIASES)
		fail(p->failure, probe.at, NULL,
		     "a script can have %d aliases at most", MAX_ALIASES);
	probe.points = parse_points(p);
	if (!epilogue)
		probe.prologue = parse_block(p);
	if (epilogue || consume(p, ","))
		probe.epilogue = parse_block(p);
	vec_push(p->arena, &script->aliases, probe);
}

/* typed: NAME [":" ("long" | "string")] */
static struct parameter parse_typed(struct parser *p, const char *what)
{
	const struct token *name = expect_name(p, what);
	struct parameter typed = { name->text, name->at, IR_VOID };

	if (!consume(p, ":"))
		return typed;
	if (consume(p, "long"))
		typed.kind = IR_INT;
	else if (consume(p, "string"))
		typed.kind = IR_STRING;
	else
		unexpected(p, "'long' or 'string'");
	return typed;
}

/* function: "function" typed "(" [typed {"," typed}] ")" [":" NUMBER] block */
static void parse_function(struct parser *p, struct script *script,
			   bool private)
{
	struct function_decl *function = vec_add(p->arena, &script->functions);

	function->private = private;
	function->result = parse_typed(p, "the function's name");
	function->returns_value = function->result.kind != IR_VOID;
	expect(p, "(");
	if (!peek(p, ")")) {
		do
			vec_push(p->arena, &function->params,
				 parse_typed(p, "a parameter"));
		while (consume(p, ","));
	}
	expect(p, ")");
	if (function->params.count > SONDE_MAX_VALUES)
		fail(p->failure, function->result.at, NULL,
		     "a function can have %d parameters at most",
		     SONDE_MAX_VALUES);
	if (consume(p, ":")) {
		if (p->token->kind != TOKEN_NUMBER || p->token->number < 1)
			fail(p->failure, p->token->at,
			     "the result's type follows the name, as in f:long()",
			     "expected a priority, which is a number from 1 up");
		function->priority = p->token++->number;
	}
	p->function = function;
	function->body = parse_block(p);
	p->function = NULL;
}

static uint32_t parse_rows(struct parser *p)
{
	const struct node *size = parse_literal(p);

	if (size->number < 1 || size->number > SONDE_MAX_ROWS)
		fail(p->failure, size->at, NULL,
		     "an array's size must be a number from 1 to %d",
		     SONDE_MAX_ROWS);
	expect(p, "]");
	return size->number;
}

/* global: NAME (["%"] ["[" [NUMBER] "]"] | "=" literal) */
static void parse_global(struct parser *p, struct script *script, bool private)
{
	const struct token *name = expect_name(p, "the global's name");
	struct global_decl *global = vec_add(p->arena, &script->globals);

	if (script->globals.count > SONDE_MAX_GLOBALS)
		fail(p->failure, name->at, "keep the values in an array",
		     "a script can have %d globals at most", SONDE_MAX_GLOBALS);
	global->name = name->text;
	global->at = name->at;
	global->private = private;
	if (consume(p, "=")) {
		global->initial = parse_literal(p);
		return;
	}
	global->wraps = consume(p, "%");
	if (consume(p, "[") && !consume(p, "]"))
		global->rows = parse_rows(p);
}

/* declaration: probe | ["private"] (function | "global" global {"," global}) */
static void parse_declaration(struct parser *p, struct script *script)
{
	bool private = consume(p, "private");

	if (consume(p, "function")) {
		parse_function(p, script, private);
	} else if (consume(p, "global") || private) {
		do
			parse_global(p, script, private);
		while (consume(p, ","));
	} else if (consume(p, "probe")) {
		parse_probe(p, script);
	} else if (!consume(p, ";")) {
		unexpected(p, "'probe', 'global' or 'function'");
	}
}

void parse_script(struct arena *arena, struct failure *failure,
		  const struct stap_options *options,
		  const struct source *source, struct script *script)
{
	struct parser p = start_parser(arena, failure, options, source);

	while (p.token->kind != TOKEN_END)
		parse_declaration(&p, script);
}

struct point_list parse_point_text(struct arena *arena, struct failure *failure,
				   const struct stap_options *options)
{
	struct parser p =
		start_parser(arena, failure, options, options->script);
	struct point_list points = parse_points(&p);

	if (p.token->kind != TOKEN_END)
		unexpected(&p, "the end of the probe point");
	return points;
}
