// SPDX-License-Identifier: GPL-2.0
/* Parses a command line by its table of options, with getopt_long(). */
#include "base/options.h"

#include <ctype.h>
#include <errno.h>
#include <getopt.h>
#include <stdlib.h>
#include <string.h>

/* What getopt_long() returns for an operand, and for the long name of row 0. */
#define GETOPT_OPERAND 1
#define GETOPT_ROW 256

int option_flag(const struct option_use *use)
{
	*(bool *)use->field = true;
	return 0;
}

int option_text(const struct option_use *use)
{
	if (!*use->value)
		return tool_error(use->tool, NULL, "%s needs a value",
				  use->flag);
	*(const char **)use->field = use->value;
	return 0;
}

int option_list(const struct option_use *use)
{
	string_vec list;

	/* Each VEC() is a type of its own, so it cannot be reached by a cast. */
	memcpy(&list, use->field, sizeof(list));
	vec_push(&use->tool->arena, &list, use->value);
	memcpy(use->field, &list, sizeof(list));
	return 0;
}

int option_read_number(const struct option_use *use, const char *text,
		       const char *unit, long long least, long long most,
		       long long *number)
{
	char *end;

	errno = 0;
	*number = strtoll(text, &end, 10);
	if (isdigit((unsigned char)text[*text == '-']) && !*end && !errno &&
	    *number >= least && *number <= most)
		return 0;
	return tool_error(use->tool, NULL,
			  "%s takes %s from %lld to %lld, not '%s'", use->flag,
			  unit ?: "a number", least, most, text);
}

static int store_integer(const struct option_use *use, long long number)
{
	int32_t narrow = (int32_t)number;

	memcpy(use->field,
	       use->spec->size == sizeof(narrow) ? (void *)&narrow : &number,
	       use->spec->size);
	return 0;
}

int option_number(const struct option_use *use)
{
	const struct option_spec *spec = use->spec;
	long long number;

	return option_read_number(use, use->value, NULL, spec->least, spec->most, &number) ?:
		       store_integer(use, number);
}

int option_choice(const struct option_use *use)
{
	const char *const *choices = use->spec->choices;
	struct buffer all = {};

	for (int i = 0; choices[i]; i++) {
		if (!strcmp(use->value, choices[i]))
			return store_integer(use, i);
		if (i)
			buffer_puts(&use->tool->arena, &all,
				    choices[i + 1] ? ", " : " or ");
		buffer_puts(&use->tool->arena, &all, choices[i]);
	}
	return tool_error(use->tool, NULL, "%s takes %s, not '%s'", use->flag,
			  buffer_text(&all), use->value);
}

void options_expand(struct arena *arena, option_rows *rows,
		    const struct option_spec *table, size_t base)
{
	for (const struct option_spec *spec = table;
	     spec && (spec->letter || spec->name || spec->include); spec++) {
		struct option_spec row = *spec;

		if (spec->include) {
			options_expand(arena, rows, spec->include,
				       base + spec->offset);
			continue;
		}
		vec_for_each(earlier, rows) {
			if (earlier->letter == spec->letter)
				row.letter = 0;
			if (spec->name &&
			    !strcmp(earlier->name ?: "", spec->name))
				row.name = NULL;
		}
		row.base = base;
		if (row.letter || row.name)
			vec_push(arena, rows, row);
	}
}

static int argument_kind(const struct option_spec *spec)
{
	if (!spec->value)
		return no_argument;
	return strchr("[=", *spec->value) ? optional_argument :
					    required_argument;
}

static const struct option_spec *find_row(const struct option_tokens *tokens,
					  int code)
{
	if (code >= GETOPT_ROW)
		return &tokens->rows.items[code - GETOPT_ROW];
	vec_for_each(row, &tokens->rows)
		if (row->letter == code)
			return row;
	return NULL;
}

/* Makes a token of what getopt_long() has just returned. */
static struct option_token read_token(const struct option_tokens *tokens,
				      int code, int argc, char **argv)
{
	struct option_token token = { .value = optarg };

	if (code == GETOPT_OPERAND) {
		token.kind = TOKEN_IS_OPERAND;
	} else if (code == '?') {
		token.kind = TOKEN_IS_UNKNOWN;
		token.letter = optopt < GETOPT_ROW ? optopt : 0;
	} else if (code == ':') {
		token.kind = TOKEN_LACKS_VALUE;
		token.spec = find_row(tokens, optopt);
		token.value = token.spec->if_last;
	} else {
		token.spec = find_row(tokens, code);
		if (!optarg && *(token.spec->value ?: "") == '[' &&
		    optind < argc && *argv[optind] != '-')
			token.value = argv[optind++];
	}
	return token;
}

struct option_tokens options_scan(struct arena *arena,
				  const struct command_syntax *syntax, int argc,
				  char **argv)
{
	static const struct option_spec help[] = { { 'h', .name = "help" },
						   {} };
	struct option_tokens tokens = {};
	VEC(struct option) names = {};
	struct buffer letters = {};
	int code;

	options_expand(arena, &tokens.rows, syntax->options, 0);
	options_expand(arena, &tokens.rows, help, 0);
	/* Either way getopt_long() leaves the words in their order. */
	buffer_puts(arena, &letters, syntax->runs_command ? "+:" : "-:");
	for (size_t i = 0; i < tokens.rows.count; i++) {
		const struct option_spec *spec = &tokens.rows.items[i];
		struct option name = { spec->name, argument_kind(spec), NULL,
				       GETOPT_ROW + (int)i };

		if (spec->letter)
			buffer_printf(arena, &letters, "%c%.*s", spec->letter,
				      name.has_arg, "::");
		if (name.name)
			vec_push(arena, &names, name);
		name.name = spec->alias;
		if (name.name)
			vec_push(arena, &names, name);
	}
	vec_add(arena, &names);
	optind = 0;
	for (int word = 1; (code = getopt_long(argc, argv, letters.data,
					       names.items, NULL)) != -1;
	     word = optind) {
		struct option_token token =
			read_token(&tokens, code, argc, argv);

		token.word = argv[word];
		vec_push(arena, &tokens, token);
	}
	for (int i = optind; i < argc; i++)
		vec_push(arena, &tokens,
			 (struct option_token){ .kind = TOKEN_IS_OPERAND,
						.value = argv[i],
						.word = argv[i],
						.after_options = true });
	return tokens;
}

struct option_parser {
	struct tool *tool;
	const struct command_syntax *syntax;
	void *target;
	struct option_tokens tokens;
	const char *see_help;
	VEC(char *) operands;
};

static int report_unknown(struct option_parser *p,
			  const struct option_token *token)
{
	struct suggestion near = { .wanted = token->word +
					     strspn(token->word, "-") };
	const char *flag = token->word, *hint = p->see_help;
	struct arena *arena = &p->tool->arena;

	if (!isascii(token->letter))
		return tool_error(
			p->tool, hint,
			"unknown flag, with a character that is not ASCII");
	if (token->letter)
		flag = arena_printf(arena, "-%c", token->letter);
	vec_for_each(row, &p->tokens.rows)
		if (row->name && !token->letter)
			suggest(&near, row->name);
	if (near.best)
		hint = arena_printf(arena, "did you mean --%s?", near.best);
	if (isdigit(token->letter))
		hint = "put '--' before a negative argument";
	if (p->syntax->is_subset)
		return tool_error(p->tool, hint,
				  "'sonde %s' does not support %s",
				  p->syntax->name, flag);
	return tool_error(p->tool, hint, "unknown flag %s", flag);
}

static bool is_set(const void *field, size_t size)
{
	static const long long zero;

	return memcmp(field, &zero, size) != 0;
}

static int take_option(struct option_parser *p,
		       const struct option_token *token)
{
	const struct option_spec *spec = token->spec;
	struct arena *arena = &p->tool->arena;
	struct option_use use = {
		.tool = p->tool,
		.spec = spec,
		.flag = spec->letter ?
				arena_printf(arena, "-%c", spec->letter) :
				arena_printf(arena, "--%s", spec->name),
		.value = token->value,
	};

	if (token->kind == TOKEN_LACKS_VALUE && !token->value)
		return tool_error(p->tool, p->see_help, "%s needs a value",
				  use.flag);
	if (!strcmp(spec->name ?: "", "help")) {
		options_print_help(arena, p->syntax);
		return OPTION_ANSWERED;
	}
	if (!spec->take)
		return 0;
	use.target = (char *)p->target + spec->base;
	use.field = (char *)use.target + spec->offset;
	if (spec->once && is_set(use.field, spec->size))
		return tool_error(p->tool, NULL, "only one %s may be given",
				  use.flag);
	return spec->take(&use);
}

static int take_token(struct option_parser *p, const struct option_token *token)
{
	if (token->kind == TOKEN_IS_UNKNOWN)
		return report_unknown(p, token);
	if (token->kind != TOKEN_IS_OPERAND)
		return take_option(p, token);
	if (!p->syntax->runs_command &&
	    p->operands.count == (size_t)p->syntax->most_operands)
		return tool_error(p->tool, p->see_help, "unexpected '%s'",
				  token->value);
	vec_push(&p->tool->arena, &p->operands, (char *)token->value);
	return 0;
}

struct command_line options_parse(struct tool *tool,
				  const struct command_syntax *syntax,
				  void *target, int argc, char **argv)
{
	struct option_parser p = { tool, syntax, .target = target };
	struct command_line line = { .done = true };

	if (completion_requested(argc, argv)) {
		options_complete(tool, syntax, argc - 1, argv + 1);
		return line;
	}
	p.tokens = options_scan(&tool->arena, syntax, argc, argv);
	p.see_help = arena_printf(&tool->arena,
				  "'sonde %s --help' lists the flags",
				  syntax->name);
	vec_for_each(token, &p.tokens) {
		int result = take_token(&p, token);

		if (result == OPTION_INVALID)
			line.status = syntax->usage_status ?: EXIT_FAILURE;
		if (result == OPTION_FAILED)
			line.status = EXIT_FAILURE;
		if (result)
			return line;
	}
	vec_add(&tool->arena, &p.operands);
	return (struct command_line){ .operands = p.operands.items,
				      .count = p.operands.count - 1 };
}
