// SPDX-License-Identifier: GPL-2.0
/* Describes a table of options: to people in --help, and to the shell. */
#include <string.h>

#include "base/options.h"

#define HELP_COLUMN 17
#define HELP_WIDTH 80

static void add_synopsis(struct arena *arena, struct buffer *line,
			 const struct option_spec *spec)
{
	buffer_puts(arena, line, line->length ? ", " : "  ");
	if (spec->letter)
		buffer_printf(arena, line, "-%c%s", spec->letter,
			      spec->name ? ", " : "");
	if (spec->name)
		buffer_printf(arena, line, "--%s", spec->name);
	if (spec->value)
		buffer_printf(arena, line, "%s%s",
			      *spec->value == '=' ? "" : " ", spec->value);
}

static const char *description(struct arena *arena,
			       const struct option_spec *spec)
{
	struct buffer text = {};
	const char *name;

	buffer_puts(arena, &text, spec->help);
	for (size_t i = 0; spec->names && (name = spec->names(arena, i)); i++)
		buffer_printf(arena, &text, "%s %.*s", i ? "," : "",
			      (int)strcspn(name, "="), name);
	return text.data;
}

static void print_wrapped(const char *synopsis, const char *text)
{
	if (strlen(synopsis) >= HELP_COLUMN) {
		puts(synopsis);
		synopsis = "";
	}
	for (; *text; synopsis = "") {
		size_t length = strlen(text);

		if (length > HELP_WIDTH - HELP_COLUMN) {
			const char *space = memrchr(
				text, ' ', HELP_WIDTH - HELP_COLUMN + 1);

			length = space ? (size_t)(space - text) : length;
		}
		printf("%-*s%.*s\n", HELP_COLUMN, synopsis, (int)length, text);
		text += length + strspn(text + length, " ");
	}
}

void options_print_help(struct arena *arena,
			const struct command_syntax *syntax)
{
	option_rows rows = {};
	struct buffer synopsis = {};
	bool listed = false;

	printf("%s\n", syntax->usage);
	options_expand(arena, &rows, syntax->options, 0);
	vec_for_each(row, &rows) {
		if (!row->help || syntax->usage_lists_options)
			continue;
		add_synopsis(arena, &synopsis, row);
		if (!*row->help)
			continue;
		print_wrapped(synopsis.data, description(arena, row));
		synopsis.length = 0;
		listed = true;
	}
	printf("%s%s", listed ? "\n" : "", syntax->examples);
}

static void ask_shell(enum completion kind)
{
	static const char *const requests[] = {
		[COMPLETE_FILE] = ":file",
		[COMPLETE_FOLDER] = ":folder",
		[COMPLETE_COMMAND] = ":command",
		[COMPLETE_PID] = ":pid",
	};

	if (kind)
		puts(requests[kind]);
}

/* @flag is what stands before the value in @word, as the "-D" of "-DMAX". */
static void offer_values(struct arena *arena, const struct option_spec *spec,
			 const char *flag, const char *word)
{
	const char *name;

	for (size_t i = 0; spec->choices && (name = spec->choices[i]); i++)
		completion_offer(word, arena_printf(arena, "%s%s", flag, name));
	for (size_t i = 0; spec->names && (name = spec->names(arena, i)); i++)
		if (strcmp(name, word + strlen(flag)) != 0 ||
		    !strchr(name, '='))
			completion_offer(word, arena_printf(arena, "%s%s", flag,
							    name));
	if (!*flag)
		ask_shell(spec->complete);
}

static void offer_flag(struct arena *arena, const struct command_syntax *syntax,
		       const struct option_spec *spec, const char *flag,
		       const char *word)
{
	size_t length = strlen(flag);
	bool is_long = flag[1] == '-';

	if (strstr(syntax->not_offered ?: "",
		   arena_printf(arena, " %s ", flag)))
		return;
	completion_offer(word, flag);
	if (!spec->value || strncmp(word, flag, length) != 0 || !word[length])
		return;
	/* To the shell, what follows an '=' is a word of its own. */
	if (is_long && word[length] == '=')
		offer_values(arena, spec, "", word + length + 1);
	else if (!is_long)
		offer_values(arena, spec, flag, word);
}

static void offer_flags(struct arena *arena,
			const struct command_syntax *syntax,
			const struct option_tokens *tokens, const char *word)
{
	completion_offer(word, "--help");
	vec_for_each(spec, &tokens->rows) {
		if (spec->help && spec->letter)
			offer_flag(arena, syntax, spec,
				   arena_printf(arena, "-%c", spec->letter),
				   word);
		if (spec->help && spec->name)
			offer_flag(arena, syntax, spec,
				   arena_printf(arena, "--%s", spec->name),
				   word);
	}
}

void options_complete(struct tool *tool, const struct command_syntax *syntax,
		      int argc, char **argv)
{
	struct arena *arena = &tool->arena;
	struct option_tokens tokens =
		options_scan(arena, syntax, argc - 1, argv);
	bool after_options = !strcmp(argv[argc - 2], "--");
	const char *word = argv[argc - 1];
	size_t operands = 0;

	vec_for_each(token, &tokens) {
		if (token->kind == TOKEN_LACKS_VALUE) {
			offer_values(arena, token->spec, "", word);
			return;
		}
		operands += token->kind == TOKEN_IS_OPERAND;
		after_options |= token->after_options;
	}
	if (*word == '-' && !after_options)
		offer_flags(arena, syntax, &tokens, word);
	else if (syntax->runs_command)
		ask_shell(operands ? COMPLETE_FILE : COMPLETE_COMMAND);
	else if (syntax->complete_operand)
		ask_shell(syntax->complete_operand(tool, operands, word));
	else if (operands < (size_t)syntax->most_operands)
		ask_shell(syntax->complete);
}
