// SPDX-License-Identifier: GPL-2.0
/* Evaluates the condition of a %( ... %) conditional. */
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#include "arch/arch.h"
#include "host/kernel/kconfig.h"
#include "host/kernel/kernel.h"
#include "lang/stap/parse/parser.h"

#define CONFIG_PREFIX "CONFIG_"

enum operand_kind {
	OPERAND_NUMBER,
	OPERAND_TEXT,
	OPERAND_VERSION, /* is ordered by its numbers, and matches globs */
	OPERAND_SETTING, /* matches globs */
	OPERAND_CONFIG, /* likewise, and may be a number */
};

struct operand {
	enum operand_kind kind;
	const char *text;
	int64_t number;
};

/* The names whose value is the same for every script. */
static const struct {
	const char *name;
	struct operand value;
} constants[] = {
	{ "arch", { OPERAND_SETTING, arch_name, 0 } },
	{ "guru_mode", { OPERAND_NUMBER, NULL, 0 } },
	{ "runtime", { OPERAND_SETTING, "kernel", 0 } },
	{ "systemtap_privilege", { OPERAND_SETTING, "stapdev", 0 } },
	{ "systemtap_v", { OPERAND_VERSION, STAP_VERSION, 0 } },
};

static struct operand config_operand(struct parser *p, const struct token *name)
{
	const char *config = kernel_config(p->options->env.points->kernel);
	const char *value;

	if (!config)
		fail(p->failure, name->at,
		     "it is looked for in /proc/config.gz, in /boot and with the kernel's headers",
		     "cannot evaluate %s: the kernel's configuration is not installed",
		     name->text);
	value = kconfig_value(p->arena, config, name->text + strlen(CONFIG_PREFIX)) ?:
			"";
	return (struct operand){ OPERAND_CONFIG, value,
				 strtoll(value, NULL, 0) };
}

static struct operand release_operand(struct parser *p, const char *ends)
{
	const char *release = kernel_release(p->options->env.points->kernel);

	return (struct operand){
		.kind = OPERAND_VERSION,
		.text = arena_strndup(p->arena, release,
				      strcspn(release, ends)),
	};
}

static struct operand parse_named_operand(struct parser *p)
{
	const struct token *name = p->token++;

	if (!strncmp(name->text, CONFIG_PREFIX, strlen(CONFIG_PREFIX)))
		return config_operand(p, name);
	if (!strcmp(name->text, "kernel_v"))
		return release_operand(p, "-+");
	if (!strcmp(name->text, "kernel_vr"))
		return release_operand(p, "");
	for (size_t i = 0; i < ARRAY_SIZE(constants); i++)
		if (!strcmp(name->text, constants[i].name))
			return constants[i].value;
	fail(p->failure, name->at,
	     "there are kernel_v, kernel_vr, arch, systemtap_v, systemtap_privilege, runtime, guru_mode and CONFIG_*",
	     "a conditional cannot ask about '%s'", name->text);
}

/* operand: NAME | literal */
static struct operand parse_operand(struct parser *p)
{
	const struct node *literal;

	reject_invalid_token(p);
	if (p->token->kind == TOKEN_NAME)
		return parse_named_operand(p);
	literal = parse_literal(p);
	return (struct operand){ literal->text ? OPERAND_TEXT : OPERAND_NUMBER,
				 literal->text, literal->number };
}

static enum ir_relation parse_relation(struct parser *p)
{
	for (enum ir_relation relation = 0; ir_relation_signs[relation];
	     relation++)
		if (consume(p, ir_relation_signs[relation]))
			return relation;
	unexpected(p, "a comparison such as '==' or '<'");
}

static bool is_numeric(struct operand operand)
{
	char *rest;

	if (operand.kind != OPERAND_CONFIG)
		return operand.kind == OPERAND_NUMBER;
	strtoll(operand.text, &rest, 0);
	return !*rest;
}

/* Negative, zero or positive, as from strcmp(). */
static int order_of(struct parser *p, struct position at, struct operand left,
		    struct operand right, bool ordered)
{
	if (is_numeric(left) && is_numeric(right))
		return (left.number > right.number) -
		       (left.number < right.number);
	if (!left.text || !right.text)
		fail(p->failure, at,
		     "a version goes in quotes; @1 is a string, and $1 a number",
		     "this compares a string with a number");
	if (left.kind == OPERAND_TEXT || right.kind == OPERAND_CONFIG)
		return strcmp(left.text, right.text);
	if (!ordered)
		return fnmatch(right.text, left.text, FNM_NOESCAPE) != 0;
	if (left.kind != OPERAND_VERSION || strpbrk(right.text, "*?["))
		fail(p->failure, at, NULL,
		     "these can only be compared with '==' or '!='");
	return strverscmp(left.text, right.text);
}

/* comparison: operand RELATION operand */
static bool parse_comparison(struct parser *p)
{
	struct position at = p->token->at;
	struct operand left = parse_operand(p);
	enum ir_relation relation = parse_relation(p);
	struct operand right = parse_operand(p);
	int order = order_of(p, position_span(at, p->token[-1].at), left, right,
			     relation != IR_EQ && relation != IR_NE);

	return ir_holds(relation, ir_number(order), ir_number(0));
}

/* condition: all {"||" all}	all: comparison {"&&" comparison} */
bool parse_condition(struct parser *p)
{
	bool any = false;

	do {
		bool all = true;

		do
			all &= parse_comparison(p);
		while (consume(p, "&&"));
		any |= all;
	} while (consume(p, "||"));
	return any;
}
