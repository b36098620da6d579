// SPDX-License-Identifier: GPL-2.0
/*
 * The subcommands that take a script. "sonde stap" and "sonde dtrace" name its
 * language. For "sonde run" and "sonde start", one scan of the command line finds
 * the language, and then that language's table of options parses it.
 */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli/cli.h"
#include "run/launch.h"

struct script_line {
	struct tool *tool;
	int argc;
	char **argv;
	bool named; /* its first operand is the name of a session */

	/* What the scan has found. */
	const struct language *language; /* or NULL if nothing shows it */
	const char *word; /* the operand that is in the script's place, or NULL */
	const char *head; /* the start of the file that it names */
	bool word_is_script; /* it is a file in @language */
	bool may_be_ready; /* only a ready script's options come before it */
	bool has_claimed_option; /* see claims_option() */
	bool wants_list;
};

static int print_version(const struct option_use *use)
{
	(void)use;
	puts(VERSION_LINE);
	return OPTION_ANSWERED;
}

/* clang-format off */
const struct option_spec version_options[] = {
	{ 'V', "version", NULL, "print sonde's version", .take = print_version },
	{}
};
/* clang-format on */

/* The ready scripts' options, and then those that each language shows in --help. */
static struct command_syntax every_option(struct arena *arena,
					  size_t *ready_count)
{
	option_rows all = {}, rows = {};

	options_expand(arena, &all, ready_options, 0);
	*ready_count = all.count;
	for (const struct language *const *l = languages; *l; l++) {
		rows.count = 0;
		options_expand(arena, &rows, (*l)->syntax->options, 0);
		vec_for_each(row, &rows)
			if (row->help)
				vec_push(arena, &all, *row);
	}
	vec_add(arena, &all);
	return (struct command_syntax){ .options = all.items };
}

static void scan_option(struct script_line *line,
			const struct option_token *token)
{
	const struct option_spec *spec = token->spec;

	line->wants_list |= !line->word && !strcmp(spec->name ?: "", "list");
	for (const struct language *const *l = languages; *l; l++) {
		if (!token->value || !(*l)->claims_option ||
		    !(*l)->claims_option(&line->tool->arena, spec->letter,
					 token->value))
			continue;
		line->language = *l;
		line->has_claimed_option = true;
	}
}

static void scan(struct script_line *line)
{
	struct arena *arena = &line->tool->arena;
	/* A request for completion ends with a word that is not finished. */
	bool completing = completion_requested(line->argc, line->argv);
	size_t ready_count, operands = 0;
	struct command_syntax syntax = every_option(arena, &ready_count);
	struct option_tokens tokens = options_scan(arena, &syntax,
						   line->argc - 2 * completing,
						   line->argv + completing);
	bool only_ready_options = true;

	vec_for_each(token, &tokens) {
		if (token->kind != TOKEN_IS_OPERAND) {
			only_ready_options &=
				token->spec &&
				(token->spec <
					 tokens.rows.items + ready_count ||
				 !strcmp(token->spec->name ?: "", "help"));
			if (token->spec)
				scan_option(line, token);
		} else if (operands++ == line->named && !line->language) {
			line->word = token->value;
			line->may_be_ready = only_ready_options &&
					     !token->after_options;
			line->head = shebang_peek(arena, line->word);
			line->language =
				language_of_file(arena, line->word, line->head);
			line->word_is_script = line->language;
		}
	}
}

static int take_session_name(struct tool *tool, struct run_options *options)
{
	size_t needed = options->text || options->file ? 1 : 2;

	if (options->args.count < needed)
		return tool_error(
			tool,
			arena_printf(&tool->arena,
				     "as in 'sonde start web top%s'",
				     options->language->suffix),
			"'sonde start' takes a name, and then a script");
	options->name = *options->args.items++;
	options->args.count--;
	return check_session_name(tool, options->name);
}

/*
 * Takes the flags on the script's #! line, and then the user's. Returns NULL and
 * sets @status if that ends the command.
 */
static struct run_options *parse(const struct script_line *line,
				 const struct command_syntax *syntax,
				 int *status)
{
	struct tool *tool = line->tool;
	struct run_options *options = line->language->new_options(&tool->arena);
	struct command_line parsed;

	*status = language_take_shebang(tool, options,
					line->word_is_script ? line->head : "");
	if (*status)
		return NULL;
	parsed = options_parse(tool, syntax, options, line->argc, line->argv);
	*status = parsed.status;
	if (parsed.done)
		return NULL;
	for (char **operand = parsed.operands; *operand; operand++)
		vec_push(&tool->arena, &options->args, *operand);
	if ((!line->named || !take_session_name(tool, options)) &&
	    !line->language->finish_options(
		    tool, options, line->word_is_script && options->args.count))
		return options;
	*status = syntax->usage_status ?: EXIT_FAILURE;
	return NULL;
}

int command_language(struct tool *tool, int argc, char **argv)
{
	struct script_line line = { tool, argc, .argv = argv };
	const struct language *const *language = languages;
	struct run_options *options;
	int status;

	while (strcmp((*language)->syntax->name, basename(argv[0])) != 0)
		language++;
	if ((*language)->script_needs_flag)
		scan(&line);
	line.word_is_script &= line.language && line.language == *language &&
			       !line.has_claimed_option;
	line.language = *language;
	options = parse(&line, line.language->syntax, &status);
	return options ? launch(tool, options) : status;
}

static int report_unknown_name(struct tool *tool, const char *word)
{
	ready_vec all = ready_all(tool);
	struct suggestion near = { .wanted = word };

	vec_for_each(ready, &all)
		suggest(&near, ready->name);
	tool_error(tool,
		   did_you_mean(&tool->arena, &near) ?:
			   "'sonde run --list' names the ready ones",
		   "there is no ready script or file '%s'", word);
	return EXIT_FAILURE;
}

/* Returns the exit status, or -1 if the line is not about a ready script. */
static int try_ready_script(const struct script_line *line)
{
	struct tool *tool = line->tool;
	const char *word = line->word, *suffix = strchrnul(word, '.');
	bool exists = !access(word, F_OK);
	struct ready ready;

	/* A bare name never means a file, which anyone may have put in this folder. */
	if (*suffix &&
	    (exists || !line->word_is_script || suffix != strrchr(word, '.')))
		return -1;
	if (!ready_find(tool, arena_strndup(&tool->arena, word, suffix - word),
			&ready)) {
		/* In start's line, it may be an argument of a script that a flag gives. */
		bool is_script = line->named ? line->argc == 3 :
					       word == line->argv[1];

		return is_script && !exists && !strpbrk(word, "./{-") ?
			       report_unknown_name(tool, word) :
			       -1;
	}
	if (!*suffix || line->language == default_language)
		return run_ready_script(tool, &ready, line->named, line->argc,
					line->argv);
	tool_error(
		tool, NULL,
		"there is no file '%s', and ready scripts have no %s version",
		word, suffix);
	diag_hint(&tool->diag, "drop the '%s' to run the ready script %s",
		  suffix, ready.name);
	return EXIT_FAILURE;
}

static int report_unmarked(struct tool *tool, const struct run_options *options)
{
	const char *hint = "give it the ending of its language";

	if (!options->name)
		hint = arena_printf(
			&tool->arena,
			"run 'sonde stap %s', or if it is D, 'sonde dtrace -s %s'",
			options->file, options->file);
	return tool_error(
		tool, hint,
		"%s has no .stp ending or .d ending, and no #! line that names stap or dtrace",
		options->script->name);
}

/* Nothing has shown the language yet, but the #! line of a pipe still can. */
static int run_in_default_language(struct script_line *line,
				   const struct command_syntax *syntax,
				   struct run_options *options)
{
	struct tool *tool = line->tool;
	const struct source *script;
	int status;

	if (line->named && (!options->file || !strcmp(options->file, "-")))
		return launch(tool, options);
	if (!options->file)
		return tool_error(tool, "-e, -l and -L are for 'sonde stap'",
				  "'sonde run' takes a file");
	script = read_script(tool, options);
	if (!script)
		return EXIT_FAILURE;
	if (language_of_file(&tool->arena, options->file, script->text) !=
	    options->language)
		return report_unmarked(tool, options);
	line->head = script->text;
	line->word_is_script = true;
	options = parse(line, syntax, &status);
	if (!options)
		return status;
	options->script = script;
	return launch(tool, options);
}

/* The language's syntax, with the help of @own, whose options come first. */
static struct command_syntax combine(struct arena *arena,
				     const struct command_syntax *own,
				     const struct command_syntax *language)
{
	const struct option_spec both[] = { { .include = own->options },
					    { .include = language->options },
					    {} };
	struct command_syntax syntax = *own;

	syntax.name = language->name;
	syntax.usage_status = language->usage_status;
	syntax.options = arena_copy(arena, both, sizeof(both));
	return syntax;
}

int run_any_script(struct tool *tool, const struct command_syntax *own,
		   bool named, int argc, char **argv)
{
	struct script_line line = { tool, argc, argv, .named = named };
	struct command_syntax syntax;
	struct run_options *options;
	bool is_default;
	int status;

	scan(&line);
	if (line.wants_list && !named)
		return list_ready_scripts(tool, argc, argv);
	status = line.may_be_ready ? try_ready_script(&line) : -1;
	if (status >= 0)
		return status;
	is_default = !line.language;
	line.language = line.language ?: default_language;
	syntax = combine(&tool->arena, own, line.language->syntax);
	options = parse(&line, &syntax, &status);
	if (!options)
		return status;
	return is_default ? run_in_default_language(&line, &syntax, options) :
			    launch(tool, options);
}
