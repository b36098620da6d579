// SPDX-License-Identifier: GPL-2.0
/* Runs the lines that start with '#': pragmas, and errors for the rest. */
#include <string.h>

#include "lang/d/parse/lexer.h"

static const char *next_word(char **rest)
{
	return strtok_r(NULL, " \t", rest) ?: "";
}

static void set_option(struct parse_context *ctx, struct position at,
		       char **rest)
{
	const char *option = next_word(rest);
	struct d_option_error error;

	if (!*option || *next_word(rest))
		fail(ctx->failure, at,
		     "write '#pragma D option NAME' or '#pragma D option NAME=VALUE', without spaces around the '='",
		     "this pragma takes one option");
	error = d_options_set(ctx->arena, ctx->request->options, option, false);
	if (error.text)
		fail(ctx->failure, at, error.hint, "%s", error.text);
}

/* As in C, a pragma for some other compiler is not an error. */
static void run_pragma(struct parse_context *ctx, struct position at,
		       char **rest)
{
	/* These only describe the stability of interfaces. */
	static const char *const ignored[] = { "attributes", "binding",
					       "depends_on", "ident", NULL };
	const char *word = next_word(rest);

	if (!strcmp(word, "d") || !strcmp(word, "option"))
		fail(ctx->failure, at, "write '#pragma D option NAME'",
		     "this pragma needs a capital D");
	if (strcmp(word, "D") != 0)
		return;
	word = next_word(rest);
	if (!strcmp(word, "option"))
		set_option(ctx, at, rest);
	else if (!strcmp(word, "error"))
		fail(ctx->failure, at, NULL, "#error: %s", *rest ?: "");
	else if (!word_among(word, ignored))
		fail(ctx->failure, at,
		     "options are set by '#pragma D option NAME'",
		     "there is no pragma '%s'", word);
}

void d_run_directive(struct parse_context *ctx, struct position at)
{
	static const char *const cpp_directives[] = {
		"define", "undef", "include", "if",    "ifdef", "ifndef",
		"elif",	  "else",  "endif",   "error", NULL
	};
	char *rest, *line = arena_strndup(ctx->arena,
					  at.source->text + at.offset + 1,
					  at.length - 1);
	const char *word;

	if ((rest = strstr(line, "/*")) || (rest = strstr(line, "//")))
		*rest = '\0';
	/* These two hold free text, which may have any character. */
	if (!strstr(line, "ident \"") && !strstr(line, "error "))
		d_reject_lookalikes(ctx,
				    (struct position){ at.source, at.offset + 1,
						       strlen(line) });
	word = strtok_r(line, " \t<\"(", &rest) ?: "";
	if (!strcmp(word, "pragma"))
		run_pragma(ctx, at, &rest);
	else if (word_among(word, cpp_directives))
		fail(ctx->failure, at, "give -C", "#%s needs the preprocessor",
		     word);
	else if (*word == '!')
		fail(ctx->failure, at, "take out what comes before it",
		     "'#!' must start the file");
	else if (*word && strcmp(word, "ident") != 0)
		fail(ctx->failure, at, "comments are /* like this */",
		     "there is no directive #%s", word);
}
