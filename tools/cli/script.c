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
#include "lang/shebang.h"
#include "run/launch.h"

struct script_line {
	struct tool *tool;
	int argc;
	char **argv;
	bool named; /* its first operand is the name of a session */

	/* What the scan has found. */
	const struct language *language; /* or NULL if nothing shows it */
	const char *word; /* the operand that is in the script's place, or NULL */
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

const struct option_spec version_options[] = { { 'V', "version", NULL,
						 "print sonde's version",
						 .take = print_version },
					       {} };

/* The ready scripts' options, and then those that each language shows in --help. */
static struct command_syntax every_option(struct arena *arena,
					  size_t *ready_count)
{
	VEC(struct option_spec) all = {};
	option_rows rows = {};

	options_expand(arena, &rows, ready_options, 0);
	*ready_count = rows.count;
	vec_for_each(row, &rows)
		vec_push(arena, &all, row->spec);
	for (const struct language *const *l = languages; *l; l++) {
		rows.count = 0;
		options_expand(arena, &rows, (*l)->syntax->options, 0);
		vec_for_each(row, &rows)
			if (row->spec.help)
				vec_push(arena, &all, row->spec);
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
					 &tokens.rows.items[ready_count].spec ||
				 !strcmp(token->spec->name ?: "", "help"));
			if (token->spec)
				scan_option(line, token);
		} else if (operands++ == line->named && !line->language) {
			line->word = token->value;
			line->may_be_ready = only_ready_options &&
					     !token->after_options;
			line->language = language_of_file(
				arena, line->word,
				shebang_peek(arena, line->word));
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
 * Takes the flags on the #! line of @head, and then the user's. Returns NULL and
 * sets @status if that ends the command.
 */
static struct run_options *parse(const struct script_line *line,
				 const struct command_syntax *syntax,
				 const char *head, int *status)
{
	struct tool *tool = line->tool;
	struct run_options *options = line->language->new_options(&tool->arena);
	struct command_line parsed;

	*status = language_take_shebang(tool, options, head);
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

static const char *head_of_script(const struct script_line *line)
{
	return line->word_is_script ?
		       shebang_peek(&line->tool->arena, line->word) :
		       "";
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
	line.word_is_script &= line.language == *language &&
			       !line.has_claimed_option;
	line.language = *language;
	options = parse(&line, line.language->syntax, head_of_script(&line),
			&status);
	return options ? launch(tool, options) : status;
}

static int report_unknown_name(struct tool *tool, const char *word)
{
	ready_vec all = ready_all(tool);
	struct suggestion near = { .wanted = word };

	vec_for_each(ready, &all)
		suggest(&near, ready->name);
	diag_error(&tool->diag, NOWHERE,
		   "there is no ready script or file '%s'", word);
	if (near.best)
		diag_hint(&tool->diag, "did you mean '%s'?", near.best);
	else
		diag_hint(&tool->diag,
			  "'sonde run --list' names the ready ones");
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
	diag_error(
		&tool->diag, NOWHERE,
		"there is no file '%s', and ready scripts have no %s version",
		word, suffix);
	diag_hint(&tool->diag, "drop the '%s' to run the ready script %s",
		  suffix, ready.name);
	return EXIT_FAILURE;
}

/*
 * Nothing has shown the script's language so far. A pipe still can, by a #! line
 * that the scan could not look at. Reports a failure and returns NULL.
 */
static const struct source *read_unmarked_script(struct tool *tool,
						 struct run_options *options)
{
	const struct source *script = read_script(tool, options);

	if (!script || language_of_file(&tool->arena, options->file,
					script->text) == options->language)
		return script;
	diag_error(
		&tool->diag, NOWHERE,
		"%s has no .stp ending or .d ending, and no #! line that names stap or dtrace",
		script->name);
	if (options->name)
		diag_hint(&tool->diag, "give it the ending of its language");
	else
		diag_hint(
			&tool->diag,
			"run 'sonde stap %s', or if it is D, 'sonde dtrace -s %s'",
			options->file, options->file);
	return NULL;
}

static int run_in_default_language(const struct script_line *line,
				   const struct command_syntax *syntax,
				   struct run_options *options)
{
	struct tool *tool = line->tool;
	const struct source *script;
	int status;

	if (line->named && (!options->file || !strcmp(options->file, "-")))
		return launch(tool, options);
	if (!options->file) {
		tool_error(tool, "-e, -l and -L are for 'sonde stap'",
			   "'sonde run' takes a file");
		return EXIT_FAILURE;
	}
	script = read_unmarked_script(tool, options);
	if (!script)
		return EXIT_FAILURE;
	options = parse(line, syntax, script->text, &status);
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
	options = parse(&line, &syntax, head_of_script(&line), &status);
	if (!options)
		return status;
	return is_default ? run_in_default_language(&line, &syntax, options) :
			    launch(tool, options);
}
